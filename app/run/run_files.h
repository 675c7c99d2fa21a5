/* The list of a run's inputs and outputs, from its settings. */
#ifndef FSC_RUN_FILES_H
#define FSC_RUN_FILES_H

#include "io/file_list.h"
#include "settings.h"

typedef enum {
    OUT_FRAMES,
    OUT_FIELD,
    OUT_SHOWN,
    OUT_VERTICES,
    OUT_VIDEO,
    OUT_CHECKPOINT,
    OUT_REPORT,
    OUT_SERIES,
    OUT_KINDS
} output_id;

void run_files_list(const run_settings *settings, file_list *out); /* which borrows from the settings */

#endif
