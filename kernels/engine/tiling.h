#ifndef FSC_TILING_H
#define FSC_TILING_H

#include "base/support.h"
#include "language/runtime/fsc_abi.h"

typedef struct {
    int columns;      /* that one lane owns */
    int depth;        /* steps in the pass */
    int reach;        /* of all those steps together */
    int resident;     /* tiles that the device works on at once */
    bool edges_apart; /* edge tiles get a short wave of their own, before the others */
} tiling_needs;

fsc_tiling tiling_plan(const fsc_pass *pass, tiling_needs needs);
/* For tiles of so many rows, halo included. Returns their number. */
unsigned tiling_plan_3d(const fsc_pass *pass, tiling_needs needs, int tile_rows, fsc_tiling_3d *out);

#endif
