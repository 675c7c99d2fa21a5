/* All the files that a run reads and writes, so that no output lands on another of them. They are compared by
 * identity, and not by spelling. */
#ifndef FSC_FILE_LIST_H
#define FSC_FILE_LIST_H

#include "base/files.h"
#include "format.h"
#include "spec_list.h"

#define MOST_INPUTS 52
#define MOST_OUTPUTS 8

typedef struct {
    const char *option; /* for messages */
    const char *path;   /* empty for none; with a %d, a file for each frame */
    output_format format;
    const char *may_replace; /* the option whose input this may be, or NULL */
} planned_output;

/* It starts zeroed, and borrows the outputs' strings. */
typedef struct {
    struct {
        const char *option;
        char path[OS_PATH_MAX];
    } inputs[MOST_INPUTS];
    int input_count;
    const spec_list *series; /* more inputs: so many lists */
    int series_count;
    planned_output outputs[MOST_OUTPUTS];
} file_list;

void file_list_add_input(file_list *l, const char *option, const char *spec); /* as for data_load, or empty */

/* FSC_ERROR_ARGUMENT unless that output can be written, and loses nothing. `frames` is 0 if it is not known.
 */
fsc_status file_list_check(const file_list *l, int output, long long frames, failure *why);
/* Where that output goes for a frame, checked again, since a pattern has no end. `path` holds OS_PATH_MAX. */
fsc_status file_list_path(const file_list *l, int output, long long frame, char *path, failure *why);
bool file_list_is_input(const file_list *l, const char *path);

#endif
