/* The look that a field file suggests. */
#ifndef FSC_SUGGESTIONS_H
#define FSC_SUGGESTIONS_H

#include "sim/simulation.h"
#include "view/pane_grid.h"

/* For one quantity; a mistake in any of them is an error. */
fsc_status suggestions_read(const equation *e, int quantity, look_choices *out, failure *why);
/* Changes a look from that of one quantity to that of the next. */
void suggestions_follow(const equation *e, int before, int next, const look_choices *asked, look *l);
/* The quantity that the file suggests for it; -1 if there is none. */
int suggested_companion(const equation_info *info, companion which);
double suggested_tracer_step(const equation_info *info, const float *params); /* 0 if there is none */

#endif
