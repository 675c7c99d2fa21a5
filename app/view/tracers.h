/* A flow on a flat picture, as particles that it carries. They live on the device, within what is visible. */
#ifndef FSC_TRACERS_H
#define FSC_TRACERS_H

#include "blend.h"
#include "sample/resident.h"

/* Zeroed is empty. */
typedef struct {
    scratch places, ink;
    fsc_tracers last;
    double clock;
    double units; /* that keep the speeds within floats */
    float contrast;
    bool meets_nan;    /* in what is visible */
    bool drawn, timed; /* the second: they move as far as the flow does, and not merely its way */
} tracers;

void tracers_close(tracers *t, const device *d);

/* Moves them, and draws their streaks on `grid`. The flow must be resident. It overwrites the sampler's bins.
 */
fsc_status tracers_move(tracers *t, sampler *s, painter_set *painters, const pane_input *in, const look *l,
                        const stage *on, coverage grid);
/* What lays those streaks over a mesh. */
fsc_traced tracers_over(const tracers *t, fsc_mesh mesh);

#endif
