/* The kernels that do one thing for each item of a range: a vertex, a tracer, a point or a ray. The GPU's
 * entries, the CPU's loops and the host's table are all made from this list. */
#ifndef FSC_PAINTERS_H
#define FSC_PAINTERS_H

#include "composite.h"
#include "dots.h"
#include "rays.h"
#include "tracing.h"

/* The function, less its fsc_; what it is given; whether its items write to places of their own. */
#define FSC_EACH_PAINTER(X)                                                                                  \
    X(write_raised, fsc_raised, 1)                                                                           \
    X(write_colours, fsc_colours, 1)                                                                         \
    X(average_angles, fsc_angles, 1)                                                                         \
    X(move_tracer, fsc_tracers, 0)                                                                           \
    X(write_traced, fsc_traced, 1)                                                                           \
    X(draw_dot, fsc_dots, 0)                                                                                 \
    X(write_dots, fsc_dots, 1)                                                                               \
    X(survey_cells, fsc_survey, 1)                                                                           \
    X(cast_ray, fsc_cast, 1)                                                                                 \
    X(pick_cell, fsc_cast, 1)

typedef struct {
    int first, count;
} fsc_items;

#endif
