/* What a pane is, for pane.c, which holds its look, and pane_sample.c, which turns its input into vertices.
 */
#ifndef FSC_PANE_STATE_H
#define FSC_PANE_STATE_H

#include "pane.h"
#include "render/indices.h"

struct pane {
    look look, sampled_look; /* what is asked for now, and what the sample in hand was taken with */
    char title[PANE_TITLE_SIZE];
    int detail;
    stage stage;
    painter_set painters;
    mesh_indices indices;
    int loaded_colormap;
    uint8_t colours[COLORMAP_ENTRIES][4];

    /* The sample in hand. */
    pane_input input; /* resident, where that is needed */
    scratch rooms[MOST_COMPONENTS + COMPANIONS];
    source shown;        /* what the colours are of */
    source state;        /* a field whose health `shown` no longer tells; or zeroed */
    stage sampled_stage; /* whose tile and margins may since have changed */
    char height_name[64], left_out[96];
    int slice, slices;
    coverage cover; /* of the bins */
    int probed_cell[2];
    reduction main;
    blend blend;
    curve curve;
    arrow_grid arrows;
    tracers tracers;
    cloud cloud;
    volume volume;
    source cells; /* that its rays go through */
};

#endif
