/* How the picture is divided among the bars, the panes and the dashboard. */
#ifndef FSC_LAYOUT_H
#define FSC_LAYOUT_H

#include "pane_grid.h"
#include "render/overlay.h"

/* The overlay of the frame being drawn. */
typedef struct {
    overlay *overlay;
    bool bars;         /* they are switched on */
    bool help;         /* it is about to be drawn over everything */
    bool reproducible; /* timings and the pointer are left out */
    bool field_drawn;
    /* These are layout_arrange's. */
    int margin[4]; /* left, top, right, bottom: the pixels that the bars and the dashboard take */
    bool crowded;  /* the corners of what is within them hold titles or axes */
    pixel_box dashboard;
} hud_layout;

static inline float hud_padding(const overlay *o)
{
    return roundf(12 * o->scale);
}

float hud_second_line(const overlay *o); /* the top of the line under the title, which is the caller's */
float hud_bottom_height(const overlay *o);
int hud_profile_height(const overlay *o, int tile_height);

/* Places the panes too, by what they were last prepared for. */
void layout_arrange(hud_layout *layout, pane_grid *g, bool with_dashboard);

#endif
