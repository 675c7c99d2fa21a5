/* What a pane is given to show. */
#ifndef FSC_PANE_INPUT_H
#define FSC_PANE_INPUT_H

#include "sample/sampler.h"

#include <fieldscope/view.h>

#define MOST_COMPONENTS 4

/* The arrays that may go with a pane's own, each of the same size. A vector's y follows its x. */
typedef enum { ARROW_X, ARROW_Y, TRACER_X, TRACER_Y, HEIGHT, MASK, COMPANIONS } companion;

typedef struct {
    fsc_kind kind;
    int count;                     /* of components, which are all of one size, type and memory */
    source parts[MOST_COMPONENTS]; /* those of points are single rows */
    source with[COMPANIONS];       /* zeroed where there is none */
    const char *height_name;       /* may be NULL */
    double clock;                  /* steps or frames so far, which tracers move by */
    double tracer_step;            /* if the look has none */
    bool flow_is_own;     /* of a field that says which way it goes: its y is up, whatever the axes */
    bool was_whole;       /* its floats were integers, in their file or before a mask was filled in */
    bool has_more_slices; /* its owner would give them all, for a 3D view */
    /* These two are the viewer's. */
    bool is_alone;   /* no other pane reads the same field */
    bool is_hurried; /* rays may be fewer than pixels */
} pane_input;

static inline pane_input pane_input_of(source plain)
{
    return (pane_input){.count = 1, .parts = {plain}};
}

static inline bool pane_input_has(const pane_input *in, companion which)
{
    return in->with[which].width > 0;
}

/* Drops the arrows, tracers and height. */
static inline void pane_input_keep_only_mask(pane_input *in)
{
    for (companion i = 0; i < COMPANIONS; i++)
        if (i != MASK)
            in->with[i] = (source){0};
}

/* NULL if a pane of that kind can have such a companion, and otherwise why it cannot. */
static inline const char *companion_obstacle(fsc_kind kind, companion which)
{
    return kind == FSC_KIND_POINTS && which != MASK ? "points lie on no grid"
           : kind == FSC_KIND_RGB && which != MASK && which > ARROW_Y
               ? "a colour image is flat, and keeps its own colours"
               : NULL;
}

#endif
