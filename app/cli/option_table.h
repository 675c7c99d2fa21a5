/* Each option of a run: its name, its help, and how its value is read. */
#ifndef FSC_OPTION_TABLE_H
#define FSC_OPTION_TABLE_H

#include "run/settings.h"

enum { COMPUTE_AUTO, COMPUTE_CUDA, COMPUTE_CPU };

/* What has been read so far. */
typedef struct {
    run_settings *settings;
    int compute;    /* goes into the transfer, once both are known */
    char **sources; /* the first of the arguments, which are used again once they have been read */
    int source_count;
} options;

/* An option has one of the readers, or else stores its text, or with no value `true`, at `member`. An entry
 * with no name is a heading of the help, and its `value` is a note or NULL. */
typedef struct {
    const char *name, *value, *help;
    const char *(*read)(reading *, options *);
    const char *(*read_look)(reading *, look_choices *);
    size_t member, size;
} option;

extern const option option_table[];
extern const size_t option_count;

const option *option_find(const char *name, size_t length); /* NULL if there is none */
/* These two return what they expect if the text is not that, and otherwise NULL. */
const char *option_apply(const option *opt, reading *r, options *o);
const char *option_read_text(reading *r, char *to, size_t size);

/* The length of the NAME in NAME=FILE; 0 if the text is not that, or is itself the name of a file. */
size_t name_before_file(const char *text);

#endif
