/* A grid of bins, and how it is to become vertices. The CPU and the GPU share this. */
#ifndef FSC_MESH_H
#define FSC_MESH_H

#include "language/runtime/fsc_abi.h"

#include <math.h>

typedef struct {
    float x, y; /* the centre of its cells, counted from the visible region's first cell */
    float value;
    /* 0 to 1 scales the colour, and up to 2 adds a highlight. Each 2 beyond that mixes in 1/255 of the colour
     * for values that are not finite, and each 512 mixes in 1/15 of that for absent ones. */
    float light;
} fsc_vertex;

/* The light of a vertex that has no value, and is one of those two colours alone. */
#define FSC_LIGHT_NOT_FINITE (-1.0F)
#define FSC_LIGHT_ABSENT (-2.0F)

FSC_INLINE float fsc_pack_light(float light, float tint, float absent)
{
    return light + 2 * floorf(255 * tint + 0.5F) + 512 * ceilf(15 * absent);
}

/* A value's place in the colour range is (value / 16 - offset) * scale. Dividing first keeps the widest range
 * finite, and its scale a normal number, which shaders need. */
typedef struct {
    float offset, scale;
} fsc_scale;

/* What stands for a bin's cells, in the order of fsc_reduce in view.h. */
enum { FSC_AUTO, FSC_MEAN, FSC_MAX, FSC_MIN };

/* Sums over the bins of one tile, for detail.h. */
typedef struct FSC_ONE_LOAD {
    float excess, excess4; /* its size, and the fourth power of that */
    float tint; /* how far it would move, in those that are partly finite, if they showed the rarer part */
    float bins;
} fsc_crowd;

typedef struct {
    const fsc_bin *bins;
    float *excess;     /* for each bin; NULL if each is one cell */
    fsc_crowd *crowds; /* for each tile */
    int columns, rows;
    int width, height; /* of the region, in cells */
    int reduce;
    fsc_scale range;
    int spread; /* vertices to the right and below that share an extreme, so that it is wider than a pixel */
    float relief;             /* the height of the whole range, in cells; 0 for no lighting */
    float sun[3], halfway[3]; /* unit vectors: along x, along y, up */
    int first, count;         /* the vertices to write */
    fsc_vertex *vertices;
} fsc_mesh;

FSC_INLINE float fsc_larger(float a, float b)
{
    return a > b ? a : b;
}

FSC_INLINE float fsc_smaller(float a, float b)
{
    return a < b ? a : b;
}

FSC_INLINE float fsc_unit_clamp(float value)
{
    return fsc_smaller(fsc_larger(value, 0), 1);
}

/* In the order of the names of --scale. */
enum { FSC_LINEAR, FSC_LOG, FSC_SYMLOG };

/* From a bin's value v to log10(v) + shift, or to the sign of v times log10(1 + |v| / threshold). */
typedef struct {
    int kind;
    float shift, threshold;
} fsc_warp;

typedef struct {
    fsc_bin *first;
    int count;
} fsc_bin_list;

#define FSC_BELOW_ALL_LOGS (-1000.0F)

FSC_INLINE float fsc_warped(fsc_warp warp, float value)
{
    if (!fsc_finite(value))
        return value;
    if (warp.kind == FSC_LOG)
        return value > 0 ? log10f(value) + warp.shift : FSC_BELOW_ALL_LOGS;
    return copysignf(0.4342944819F * log1pf(fsc_smaller(fabsf(value) / warp.threshold, 3e38F)), value);
}

FSC_INLINE void fsc_warp_bin(fsc_warp warp, fsc_bin *bin)
{
    const fsc_bin plain = *bin;
    const fsc_bin warped = {fsc_warped(warp, plain.low), fsc_warped(warp, plain.high),
                            fsc_warped(warp, plain.mean), plain.missing};
    *bin = warped;
}

/* From 0 to 1; 0 for NaN. */
FSC_INLINE float fsc_level(fsc_scale range, float value)
{
    return fsc_unit_clamp((0.0625F * value - range.offset) * range.scale);
}

FSC_INLINE float fsc_value_at_level(fsc_scale range, float level)
{
    return 16 * (level / range.scale + range.offset);
}

/* A bin's value, apart from any rare detail. */
FSC_INLINE float fsc_plain_value(const fsc_mesh *m, int column, int row)
{
    const fsc_bin *bin = &m->bins[row * m->columns + column];
    if (m->reduce < FSC_MAX || !fsc_finite(bin->mean))
        return bin->mean;
    return m->reduce == FSC_MAX ? bin->high : bin->low;
}

FSC_INLINE float fsc_plain_value_or(const fsc_mesh *m, int column, int row, float otherwise)
{
    const float value = fsc_plain_value(m, column, row);
    return fsc_finite(value) ? value : otherwise;
}

#endif
