/* A curve between two axes, drawn in the overlay. */
#ifndef FSC_CHART_H
#define FSC_CHART_H

#include "curve.h"
#include "render/overlay.h"
#include "scale.h"

typedef struct {
    float box[4];     /* left, top, right and bottom; the labels lie outside */
    double across[2]; /* the curve's x at its left and right edges */
    colour_scale scale;
    number low, high;
} chart;

float tick_length(const overlay *o); /* of the marks along any axis */
/* The room that the labels need. */
float chart_left_margin(const overlay *o);
float chart_bottom_margin(const overlay *o);

/* `first` and `last` are what the left and right edges are called. Labels that count from a base take the
 * box's top line for it. */
void chart_draw_axes(overlay *o, chart *c, number first, number last);
/* Where a point stands for several values, a band joins their extremes. Gaps, and values past the range, are
 * marked at the box's edge. */
void chart_draw_curve(overlay *o, const chart *c, const curve_point *points, int count, float band_opacity);

#endif
