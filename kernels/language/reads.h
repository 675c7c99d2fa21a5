/* Finds which cells of which planes each block reads. It may find too many, but never too few. */
#ifndef FSC_READS_H
#define FSC_READS_H

#include "declarations.h"
#include "preprocess.h"

#define READ_ROWS (FSC_MAX_SPAN * FSC_MAX_SPAN)
#define READ_ROW(dy, dz) (((dz) + FSC_MAX_REACH) * FSC_MAX_SPAN + (dy) + FSC_MAX_REACH)
#define READ_DY(row) ((row) % FSC_MAX_SPAN - FSC_MAX_REACH)
#define READ_DZ(row) ((row) / FSC_MAX_SPAN - FSC_MAX_REACH)

typedef struct {
    /* A LET has an offset that is not known here; its readers then read its centre too. */
    bool lets_may_overreach;
    bool whole_box; /* every block is given all the channels and inputs within reach, whatever it names */
    /* Bit dx + FSC_MAX_REACH of columns[block][plane][READ_ROW(dy, dz)], for the blocks up to INIT. */
    uint16_t columns[][EQUATION_MAX_PLANES][READ_ROWS];
} read_sets;

/* `out` starts zeroed. It also sets the plan's `reach`, and `set_by_init`. */
fsc_status find_reads(const field_text *file, const preprocessed *seen, const outline *o, equation_info *info,
                      read_sets *out);

int reads_extent(const read_sets *r, int block,
                 int plane); /* the largest offset either way; -1 for no read */

#endif
