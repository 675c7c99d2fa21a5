/* A vector field as arrows on a flat picture, each the mean of a block of cells. */
#ifndef FSC_ARROWS_H
#define FSC_ARROWS_H

#include "look.h"
#include "render/overlay.h"

typedef struct {
    float cell[2]; /* from the region's corner */
    float merit;
} arrow_place;

/* Zeroed is empty. */
typedef struct {
    bool given;        /* even if the view is not one that has arrows */
    fsc_region region; /* in blocks of about `block` cells a side, as far as the field goes */
    int columns, rows, block;
    fsc_units units[2];
    double automatic_scale;
    fsc_bin *bins;       /* all of the x parts, and then the y parts */
    arrow_place *places; /* in the same allocation */
} arrow_grid;

/* `parts` are as large as the stage's field, or else zeroed. It overwrites the sampler's bins. */
fsc_status arrows_sample(arrow_grid *a, sampler *s, const source parts[2], const look *l, const stage *on,
                         fsc_region visible);
/* `within` is left, top, right and bottom. */
void arrows_draw(overlay *o, const arrow_grid *a, const look *l, const stage *on, const float within[4]);
/* With a gap for other text to follow; 0 if there is no legend. */
float arrows_legend_width(const overlay *o, const arrow_grid *a, const look *l, const stage *on);
void arrows_draw_legend(overlay *o, const arrow_grid *a, const look *l, const stage *on, float left,
                        float top);

#endif
