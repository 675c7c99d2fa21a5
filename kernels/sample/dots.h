/* Any number of points, drawn as dots into a grid of pixels. The CPU and the GPU share this. */
#ifndef FSC_DOTS_H
#define FSC_DOTS_H

#include "vertex.h"

/* Which of two dots is seen. One whose value is not finite always is. */
enum { FSC_LATER_ON_TOP, FSC_HIGHER_ON_TOP, FSC_LOWER_ON_TOP, FSC_NEARER_ON_TOP };

typedef struct {
    fsc_layout axes[3]; /* of one row each; the third may have no data */
    fsc_strided values;
    double origin[3], scale[3]; /* take a point into the unit box, outside which it is not drawn */
    float transform[4][4];      /* columns; from there to pixels and depth, before the division */
    int columns, rows;
    float radius;
    int order;
    /* For each pixel, the greatest of these: a bit for "covers it wholly", 32 of rank, and 31 of the point's
     * number, counted from 1. */
    unsigned long long *tops;
    fsc_units units;
    fsc_warp warp;
    fsc_vertex *vertices;
} fsc_dots;

/* False if it is out of sight. */
FSC_INLINE int fsc_place_dot(const fsc_dots *job, int point, float place[3])
{
    float clip[4] = {job->transform[3][0], job->transform[3][1], job->transform[3][2], job->transform[3][3]};
    int inside = 1;
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float part =
            job->axes[axis].data
                ? (float)((fsc_number_at(&job->axes[axis], point, 0) - job->origin[axis]) * job->scale[axis])
                : 0;
        inside = inside && part >= -1e-6F && part <= 1 + 1e-6F;
        FSC_UNROLL
        for (int i = 0; i < 4; i++)
            clip[i] += job->transform[axis][i] * part;
    }
    FSC_UNROLL
    for (int i = 0; i < 3; i++)
        place[i] = clip[i] / clip[3];
    return inside && clip[3] > 0 && place[0] > -job->radius && place[0] < (float)job->columns + job->radius &&
           place[1] > -job->radius && place[1] < (float)job->rows + job->radius;
}

/* The share of a pixel that a dot covers, rounded up so that each dot has a pixel in its full colour. */
FSC_INLINE float fsc_dot_cover(const fsc_dots *job, const float place[3], int column, int row)
{
    const float dx = (float)column + 0.5F - place[0], dy = (float)row + 0.5F - place[1];
    return job->radius < 1 ? 1 : fsc_unit_clamp((job->radius + 0.5F - sqrtf(dx * dx + dy * dy)) / 0.75F);
}

FSC_INLINE unsigned fsc_rank_of(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

FSC_INLINE float fsc_dot_value(const fsc_dots *job, int point)
{
    const double value = fsc_derive(&job->values, point, 0);
    if (value * 0 != 0)
        return fsc_is_absent_wide(value) ? fsc_float_of_bits(FSC_ABSENT) : (float)value;
    return fsc_saturate((value - job->units.origin) * job->units.scale);
}

FSC_INLINE void fsc_raise_top(unsigned long long *top, unsigned long long key)
{
#ifdef __CUDACC__
    if (key > *(volatile unsigned long long *)top)
        atomicMax(top, key);
#else
    *top = key > *top ? key : *top;
#endif
}

FSC_INLINE void fsc_draw_dot(const fsc_dots *job, int point)
{
    float place[3];
    const float value = fsc_dot_value(job, point);
    if (!fsc_place_dot(job, point, place) || fsc_is_absent(value))
        return;
    const unsigned rank = !fsc_finite(value)                ? 0xFFFFFFFFU
                          : job->order == FSC_NEARER_ON_TOP ? fsc_rank_of(-place[2])
                          : job->order == FSC_LATER_ON_TOP
                              ? 0
                              : fsc_rank_of(job->order == FSC_HIGHER_ON_TOP ? value : -value);
    const int reach = job->radius < 1 ? 0 : (int)ceilf(job->radius);
    const int x = (int)floorf(place[0]), y = (int)floorf(place[1]);
    for (int row = y > reach ? y - reach : 0; row <= y + reach && row < job->rows; row++)
        for (int column = x > reach ? x - reach : 0; column <= x + reach && column < job->columns; column++) {
            /* A rim is mixed with the background, so over another dot it would show a false colour. Among
             * rims, the one that covers most wins. */
            const float cover = fsc_dot_cover(job, place, column, row);
            const unsigned long long claim =
                cover == 1 || !fsc_finite(value) ? 1ULL << 32 | rank : fsc_rank_of(cover);
            if (cover > 0.33F)
                fsc_raise_top(&job->tops[row * job->columns + column], claim << 31 | ((unsigned)point + 1));
        }
}

/* -1 where there is none. */
FSC_INLINE int fsc_point_of_top(unsigned long long top)
{
    return (int)(top & 0x7FFFFFFFU) - 1;
}

/* What no dot covers counts as absent. */
FSC_INLINE void fsc_write_dots(const fsc_dots *job, int index)
{
    const int row = index / job->columns, column = index - row * job->columns;
    const int point = fsc_point_of_top(job->tops[index]);
    fsc_vertex v = {(float)column, (float)row, fsc_float_of_bits(FSC_ABSENT), FSC_LIGHT_ABSENT};
    float place[3];
    if (point >= 0) {
        fsc_place_dot(job, point, place);
        v.value = fsc_dot_value(job, point);
        v.value = job->warp.kind == FSC_LINEAR ? v.value : fsc_warped(job->warp, v.value);
        v.light = fsc_finite(v.value) ? fsc_pack_light(1, 0, 1 - fsc_dot_cover(job, place, column, row))
                                      : FSC_LIGHT_NOT_FINITE;
    }
    job->vertices[index] = v;
}

#endif
