/* Puts the LETs in order, and works out what a step must keep as it goes down the rows. */
#ifndef FSC_STAGES_H
#define FSC_STAGES_H

#include "reads.h"

/* What a 3D kernel keeps of a plane in shared memory; runtime/fsc_slabs.cuh has the layout. */
typedef struct {
    int reach, slots, first;
    bool at_once; /* its newest layer is read there */
} ring_needs;

/* When a step makes row y, the newest row of a plane is y + margin, and it needs that many `rows` from there
 * up. A plane that STEP does not need has no rows. */
typedef struct {
    int margins[EQUATION_MAX_PLANES], rows[EQUATION_MAX_PLANES];
    int live_rows; /* that outlast a row of the step, over all planes */
    ring_needs rings[EQUATION_MAX_PLANES];
} row_windows;

/* Fills in the rest of the plan. */
fsc_status plan_stages(const field_text *file, const read_sets *reads, equation_info *info, row_windows *out);

#endif
