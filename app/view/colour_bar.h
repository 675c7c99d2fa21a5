/* The colour bar, with the data's extremes and the count of values that are not finite. */
#ifndef FSC_COLOUR_BAR_H
#define FSC_COLOUR_BAR_H

#include "pane.h"
#include "render/overlay.h"

float colour_bar_width(const overlay *o);
/* `area` is left, top, right and bottom. Long captions reach out of it to the left. */
void colour_bar_draw(overlay *o, const float area[4], const pane_summary *summary, const look *l,
                     const uint8_t (*colours)[4]);
/* In its place, what a colour image's channels run between. */
void colour_bar_draw_for_image(overlay *o, const float area[4], const pane_summary *summary, const look *l,
                               bool has_alpha);

#endif
