/* Axes round a pane, in the user's units. */
#ifndef FSC_AXES_H
#define FSC_AXES_H

#include "pane.h"
#include "render/overlay.h"

void axes_add_margins(const overlay *o, float margins[4]);
void axes_draw(overlay *o, const pane *p);
/* What a place along an axis of the source, in cells, is in those units. */
number axes_value(const pane *p, int axis, double cell);

#endif
