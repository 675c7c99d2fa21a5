/* Numbers against steps, as a CSV file that is whole after every row. */
#ifndef FSC_SERIES_H
#define FSC_SERIES_H

#include "base/files.h"
#include "base/support.h"

typedef struct {
    FILE *file;
    const char *path;
    char kept_as[OS_PATH_MAX]; /* where the old file went, if it held rows that this one does not */
} series;

typedef enum {
    SERIES_REPLACE, /* an earlier series; any other file is kept */
    SERIES_KEEP,    /* any earlier file */
    SERIES_CONTINUE /* one that has this header and this row; later rows, or any other file, are kept */
} series_mode;

/* A path of "-" is the standard output. */
fsc_status series_open(series *s, const char *path, const char *header, const char *first_row,
                       series_mode mode, failure *why);
fsc_status series_add(series *s, const char *row, failure *why); /* neither line has its end */
fsc_status series_close(series *s, failure *why);                /* accepts a zeroed one */

#define SERIES_LINE_BYTES 2048

#endif
