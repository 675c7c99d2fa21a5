/* Joins a simulation to the viewer's dashboard: a slider for each parameter, and a plot for each measure. */
#ifndef FSC_STEERING_H
#define FSC_STEERING_H

#include "subject.h"

/* Gives the simulation what the user has changed, and the sliders its present values. `known` is kept between
 * calls, from 0, to notice another equation by. */
void steering_exchange(dashboard *d, const subject *s, uint64_t *known);
/* After each frame. A plot has no holes, so a frame that was not measured empties them. */
void steering_plot(dashboard *d, const simulation *s, bool measured);

#endif
