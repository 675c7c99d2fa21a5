/* Colour scales: how a value becomes a place on the bar, and the ticks of those that are not linear. */
#ifndef FSC_VIEW_SCALE_H
#define FSC_VIEW_SCALE_H

#include "sample/units.h"
#include "ticks.h"

#define MOST_DECADES 60 /* that the floats behind a picture can tell apart */

typedef struct {
    int kind;         /* FSC_LINEAR, FSC_LOG or FSC_SYMLOG */
    number threshold; /* of a symlog scale, under which it is nearly linear; 0 to have one chosen */
} colour_scale;

/* Ranges must suit the scale. The others take a scale that the first has given. */
colour_scale scale_for(colour_scale asked, number low, number high);
fsc_units scale_units(colour_scale s, number low, number high); /* for the bins */
fsc_warp scale_warp(colour_scale s, fsc_units units);
fsc_scale scale_range(colour_scale s, fsc_units units, number low, number high);
fsc_scale scale_range_from(colour_scale s, fsc_units units, fsc_scale range, number start); /* as wide */
number scale_undo(colour_scale s, fsc_units units, float vertex_value);
/* From 0 at `low` to 1 at `high`, and at most a thousand beyond. An empty range has it all at a half. */
double scale_place(colour_scale s, number low, number high, number value);
tick_set scale_ticks(colour_scale s, number low, number high, int most);

#endif
