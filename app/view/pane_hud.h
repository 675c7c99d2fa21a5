/* What the overlay has for each pane: its title, colour bar, axes, curves and the value at the cursor. */
#ifndef FSC_PANE_HUD_H
#define FSC_PANE_HUD_H

#include "layout.h"

void pane_hud_draw(const hud_layout *layout, const pane_grid *g, const scene *s);
void pane_hud_draw_cursor(const hud_layout *layout, const pane_grid *g, const double pixel[2]);

#endif
