/* A pane's curves: the line view, and the profile under a picture. The overlay must be in the pane's tile. */
#ifndef FSC_PANE_CURVES_H
#define FSC_PANE_CURVES_H

#include "layout.h"

void pane_draw_line(const hud_layout *layout, const pane *p);
void pane_draw_profile(const hud_layout *layout, const pane *p, const float area[4]);

#endif
