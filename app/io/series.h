/* Numbers against steps, as a CSV file that is whole after every row. */
#ifndef FSC_SERIES_H
#define FSC_SERIES_H

#include "base/files.h"
#include "base/support.h"

typedef struct {
    FILE *file;
    const char *path;
    bool continued;            /* it ends with the row of the step that the run resumes from */
    char kept_as[OS_PATH_MAX]; /* where the old file went, if it held rows that this one does not */
} series;

/* With a `resumed_step` of 0 or more, it goes on with a file that has this header and a row of that step. */
fsc_status series_open(series *s, const char *path, const char *header, long long resumed_step, failure *why);
fsc_status series_add(series *s, const char *row, failure *why); /* neither line has its end */
fsc_status series_close(series *s, failure *why);                /* accepts a zeroed one */

#define SERIES_LINE_BYTES 2048

#endif
