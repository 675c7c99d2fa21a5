/* Particles that a flow carries, and the streaks that they are drawn as. The CPU and the GPU share this.
 *
 * Half of the streaks lighten the picture and half darken it. So they show on any colour, and any number of
 * them leaves an area's colour close to what it was. */
#ifndef FSC_TRACING_H
#define FSC_TRACING_H

#include "vertex.h"

#define FSC_TRACER_LIFE 120 /* moves */
#define FSC_TRACER_FADE 10
#define FSC_MOST_SUBSTEPS 64
#define FSC_FULL_INK 256.0F

typedef struct {
    float x, y;
} fsc_pair;

typedef struct {
    fsc_layout flow[2];
    fsc_layout mask;    /* as in fsc_strided */
    double per_unit[2]; /* from the flow's values to cells, such that a usual speed is 1 */
    int width, height;  /* of the flow */
    fsc_region region;
    fsc_pair *places; /* in cells from the region's corner */
    int count, homes_across;
    int *ink; /* columns x rows, over the region */
    int columns, rows;
    unsigned moves; /* so far, this one included */
    int restart;    /* all go to their homes */
    float time;     /* of this move: the cells that a usual speed covers */
    float stride;   /* the most cells in one substep */
    float streak;   /* pixels, at a usual speed */
    int smooth;
} fsc_tracers;

FSC_INLINE unsigned fsc_scramble(unsigned a, unsigned b)
{
    unsigned h = a * 0x9E3779B1U + b * 0x85EBCA77U;
    h = (h ^ (h >> 16)) * 0x7FEB352DU;
    h = (h ^ (h >> 15)) * 0x846CA68BU;
    return h ^ (h >> 16);
}

FSC_INLINE float fsc_flow_part(const fsc_tracers *t, int axis, int x, int y)
{
    if (t->flow[axis].type == FSC_F32)
        return *(const float *)fsc_element_at(&t->flow[axis], x, y) * (float)t->per_unit[axis];
    return (float)(fsc_number_at(&t->flow[axis], x, y) * t->per_unit[axis]);
}

/* Between the four nearest cells' centres. Those that are masked stand still. */
FSC_INLINE fsc_pair fsc_flow_at(const fsc_tracers *t, fsc_pair place)
{
    const float x = fsc_smaller(fsc_larger(place.x, 0), (float)t->region.width) - 0.5F;
    const float y = fsc_smaller(fsc_larger(place.y, 0), (float)t->region.height) - 0.5F;
    const float across = x - floorf(x), down = y - floorf(y);
    const int left = t->region.x + (int)floorf(x), top = t->region.y + (int)floorf(y);
    const int x0 = fsc_fold(left, t->width, 1), x1 = fsc_fold(left + 1, t->width, 1);
    const int y0 = fsc_fold(top, t->height, 1), y1 = fsc_fold(top + 1, t->height, 1);
    fsc_pair flow = {0, 0};
    FSC_UNROLL
    for (int i = 0; i < 4; i++) {
        const int column = i % 2 ? x1 : x0, row = i / 2 ? y1 : y0;
        const float weight = (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down);
        const fsc_pair own = {fsc_flow_part(t, 0, column, row), fsc_flow_part(t, 1, column, row)};
        if (!fsc_is_masked(&t->mask, column, row)) {
            flow.x += weight * own.x;
            flow.y += weight * own.y;
        }
    }
    return flow;
}

FSC_INLINE fsc_pair fsc_along(fsc_pair from, fsc_pair way, float times)
{
    const fsc_pair to = {from.x + times * way.x, from.y + times * way.y};
    return to;
}

FSC_INLINE float fsc_length(fsc_pair p)
{
    return sqrtf(p.x * p.x + p.y * p.y);
}

/* False for NaN. */
FSC_INLINE int fsc_is_in_region(const fsc_tracers *t, fsc_pair p)
{
    return p.x >= 0 && p.x <= (float)t->region.width && p.y >= 0 && p.y <= (float)t->region.height;
}

FSC_INLINE int fsc_is_in_open_flow(const fsc_tracers *t, fsc_pair p)
{
    return fsc_is_in_region(t, p) && !fsc_is_masked(&t->mask, fsc_fold(t->region.x + (int)p.x, t->width, 1),
                                                    fsc_fold(t->region.y + (int)p.y, t->height, 1));
}

/* By the midpoint rule. */
FSC_INLINE fsc_pair fsc_carry(const fsc_tracers *t, fsc_pair place, float left)
{
    FSC_NO_UNROLL
    for (int i = 0; i < FSC_MOST_SUBSTEPS && left > 0 && fsc_is_in_region(t, place); i++) {
        const fsc_pair flow = fsc_flow_at(t, place);
        const float time = fsc_smaller(t->stride / fsc_length(flow), left);
        place = fsc_along(place, fsc_flow_at(t, fsc_along(place, flow, time / 2)), time);
        left -= time;
    }
    return place;
}

/* Each has a patch of its own to start from, which spreads them evenly, and keeps a warp's reads together. */
FSC_INLINE fsc_pair fsc_home(const fsc_tracers *t, int index)
{
    const unsigned bits = fsc_scramble((unsigned)index, t->moves + 1);
    const int row = index / t->homes_across, first = row * t->homes_across;
    const int in_row = t->count - first < t->homes_across ? t->count - first : t->homes_across;
    const fsc_pair home = {
        (float)t->region.width * ((float)(index - first) + (float)(bits & 0xFFFFU) / 65536) / (float)in_row,
        (float)t->region.height * ((float)first + (float)in_row * (float)(bits >> 16) / 65536) /
            (float)t->count};
    return home;
}

/* One that has left comes in again, at a place on the rim that is the likelier the more flows in there.
 * Otherwise an inlet would run bare. Outside the region if next to nothing flows in. */
FSC_INLINE fsc_pair fsc_inlet(const fsc_tracers *t, int index)
{
    const float width = (float)t->region.width, height = (float)t->region.height;
    const unsigned bits = fsc_scramble((unsigned)index, ~t->moves);
    fsc_pair chosen = {-1, -1};
    float total = 0;
    FSC_NO_UNROLL
    for (int i = 0; i < 8; i++) { /* two on each side */
        const int far = i % 2, upright = i / 2 % 2, second = i / 4;
        const float along = ((float)second + (float)(bits & 0xFFFFU) / 65536) / 2;
        const fsc_pair place = {(upright ? (float)far : along) * width,
                                (upright ? along : (float)far) * height};
        const fsc_pair flow = fsc_flow_at(t, place);
        const float inward =
            fsc_larger((far ? -1.0F : 1.0F) * (upright ? flow.x * height : flow.y * width), 0);
        total += inward;
        if (total * (float)(fsc_scramble(bits, (unsigned)i) >> 8) < 16777216 * inward)
            chosen = place;
    }
    if (total < 0.05F * fsc_smaller(width, height))
        chosen.x = -1;
    return fsc_carry(t, chosen, t->time * (float)(bits >> 16) / 65536);
}

FSC_INLINE void fsc_add_ink(const fsc_tracers *t, int column, int row, float amount)
{
    if (column < 0 || column >= t->columns || row < 0 || row >= t->rows)
        return;
#ifdef __CUDACC__
    atomicAdd(&t->ink[row * t->columns + column], (int)amount);
#else
    t->ink[row * t->columns + column] += (int)amount;
#endif
}

FSC_INLINE void fsc_ink_pixel(const fsc_tracers *t, fsc_pair pixel, float amount)
{
    if (!t->smooth) {
        fsc_add_ink(t, (int)floorf(pixel.x), (int)floorf(pixel.y), amount);
        return;
    }
    const float x = floorf(pixel.x - 0.5F), y = floorf(pixel.y - 0.5F);
    const float across = pixel.x - 0.5F - x, down = pixel.y - 0.5F - y;
    FSC_UNROLL
    for (int i = 0; i < 4; i++)
        fsc_add_ink(t, (int)x + i % 2, (int)y + i / 2,
                    amount * (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down));
}

/* Back along the present flow, fading toward its tail. */
FSC_INLINE void fsc_draw_streak(const fsc_tracers *t, fsc_pair place, float amount)
{
    const fsc_pair pixels = {(float)t->columns / (float)t->region.width,
                             (float)t->rows / (float)t->region.height};
    fsc_pair flow = fsc_flow_at(t, place), way = flow;
    const float speed = fsc_length(flow), length = t->streak * 2 * speed / (speed + 1);
    FSC_NO_UNROLL
    for (int i = 0; (float)i < length && fsc_is_in_region(t, place); i++) {
        if (i % 4 == 0) { /* the next four pixels go the way of the flow at their middle */
            const fsc_pair before = {flow.x * pixels.x, flow.y * pixels.y};
            flow = fsc_flow_at(t, fsc_along(place, flow, -2 / fsc_length(before)));
            const fsc_pair now = {flow.x * pixels.x, flow.y * pixels.y}, zero = {0, 0};
            way = fsc_along(zero, flow, -1 / fsc_length(now));
        }
        const fsc_pair pixel = {place.x * pixels.x, place.y * pixels.y};
        fsc_ink_pixel(t, pixel, amount * (1 - (float)i / length) * fsc_smaller(length, 1));
        place = fsc_along(place, way, 1);
    }
}

FSC_INLINE void fsc_move_tracer(const fsc_tracers *t, int index)
{
    const unsigned own = fsc_scramble((unsigned)index, 0), age = (t->moves + (own >> 8)) % FSC_TRACER_LIFE;
    fsc_pair place = t->places[index];
    if (!t->restart)
        place = fsc_carry(t, place, t->time);
    if (!t->restart && !fsc_is_in_region(t, place) && fsc_finite(place.x + place.y))
        place = fsc_inlet(t, index);
    if (t->restart || !fsc_is_in_open_flow(t, place) || (age == 0 && t->time > 0))
        place = fsc_home(t, index);
    t->places[index] = place;
    const float fade = fsc_smaller(
        (float)(age < FSC_TRACER_LIFE / 2 ? age + 1 : FSC_TRACER_LIFE - age) / FSC_TRACER_FADE, 1);
    fsc_draw_streak(t, place, (own & 1 ? FSC_FULL_INK : -FSC_FULL_INK) * fade);
}

/* A flat mesh with a vertex for each pixel of ink. */
typedef struct {
    fsc_mesh mesh;
    const int *ink;
    int columns, rows;
    float contrast;
} fsc_traced;

FSC_INLINE void fsc_write_traced(const fsc_traced *job, int index)
{
    const fsc_mesh *m = &job->mesh;
    const int row = index / job->columns, column = index - row * job->columns;
    const int bin_column = fsc_bin_start(2 * column + 1, m->columns, 2 * job->columns);
    const int bin_row = fsc_bin_start(2 * row + 1, m->rows, 2 * job->rows);
    fsc_vertex v = fsc_make_vertex(m, bin_row * m->columns + bin_column);
    const float ink = (float)job->ink[index] * job->contrast / FSC_FULL_INK;
    if (v.light == 1)
        v.light += (ink > 0 ? 0.42F : 0.75F) * ink / sqrtf(1 + ink * ink);
    m->vertices[index] = v;
}

#endif
