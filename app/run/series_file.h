/* The file of --series: a simulation's measures, a row at a time. */
#ifndef FSC_SERIES_FILE_H
#define FSC_SERIES_FILE_H

#include "io/series.h"
#include "sim/simulation.h"

/* Its columns stay those of the start, whatever a reload makes of the equation. */
typedef struct {
    series csv;
    char names[EQUATION_MAX_MEASURES][EQUATION_NAME_SIZE];
    int count;
    bool warned;
} series_file;

fsc_status series_file_check(const simulation *s, failure *why);
/* Both write the simulation's last measures. */
fsc_status series_file_open(series_file *f, const char *path, const simulation *s, series_mode mode,
                            failure *why);
fsc_status series_file_add(series_file *f, const simulation *s, failure *why);

#endif
