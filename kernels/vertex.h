/* From an array to bins, and from bins to vertices: arithmetic that the CPU and the GPU share. */
#ifndef FSC_VERTEX_H
#define FSC_VERTEX_H

#include "rule/fsc_abi.h"

#include <math.h>
#include <string.h>

/* In the order of fsc_type in view.h. */
enum { FSC_F32, FSC_F64, FSC_F16, FSC_I32, FSC_U8 };

typedef struct {
    const void *data;
    long long row_stride, column_stride; /* bytes */
    int type;
} fsc_strided;

typedef struct {
    float x, y; /* the centre of its cells, counted from the visible region's first cell */
    float value;
    float
        light; /* 0 to 1 scales the colour, more adds a highlight, and -1 marks a value that is not finite */
} fsc_vertex;

/* A value's place in the colour range is (value / 2 - half_low) * scale. Halving keeps differences finite. */
typedef struct {
    float half_low, scale;
} fsc_scale;

typedef struct {
    const fsc_bin *bins;
    int columns, rows;
    int width, height; /* of the region, in cells */
    fsc_scale range;
    float relief;             /* the height of the whole range, in cells; 0 for no lighting */
    float sun[3], halfway[3]; /* unit vectors: along x, along y, up */
    int first, count;         /* the vertices to write */
    fsc_vertex *vertices;
} fsc_mesh;

/* A ray through the unit box of the mesh: x, y, and the place in the colour range. */
#define FSC_RAY_SAMPLES 4096
typedef struct {
    float start[3], step[3];
    fsc_totals *totals;
} fsc_ray;

FSC_INLINE float fsc_half_to_float(unsigned short half)
{
    const unsigned exponent = (half >> 10) & 31U, fraction = half & 1023U;
    const unsigned bits = (exponent == 31 ? 255U : exponent + 112U) << 23 | fraction << 13;
    float size;
    memcpy(&size, &bits, sizeof size);
    if (exponent == 0)
        size = (float)fraction * (1.0F / 16777216);
    return half >> 15 ? -size : size;
}

FSC_INLINE float fsc_element(const fsc_strided *array, int type, int x, int y)
{
    const char *at = (const char *)array->data + y * array->row_stride + x * array->column_stride;
    switch (type) {
    case FSC_F32:
        return *(const float *)at;
    case FSC_F64:
        return (float)*(const double *)at;
    case FSC_F16:
        return fsc_half_to_float(*(const unsigned short *)at);
    case FSC_I32:
        return (float)*(const int *)at;
    default:
        return (float)*(const unsigned char *)at;
    }
}

FSC_INLINE float fsc_larger(float a, float b)
{
    return a > b ? a : b;
}

FSC_INLINE float fsc_smaller(float a, float b)
{
    return a < b ? a : b;
}

/* From 0 to 1; 0 for NaN. */
FSC_INLINE float fsc_level(fsc_scale range, float value)
{
    return fsc_smaller(fsc_larger((0.5F * value - range.half_low) * range.scale, 0), 1);
}

FSC_INLINE float fsc_bin_centre(int index, int cells, int bins)
{
    return 0.5F *
           ((float)fsc_bin_start(index, cells, bins) + (float)(fsc_bin_start(index + 1, cells, bins) - 1));
}

FSC_INLINE float fsc_mean_or(const fsc_mesh *m, int column, int row, float otherwise)
{
    const float mean = m->bins[row * m->columns + column].mean;
    return fsc_finite(mean) ? mean : otherwise;
}

/* A bin shows its mean, which keeps smooth fields smooth, unless one of its extremes stands clear of all the
 * means around: that is a detail which averaging would hide. */
FSC_INLINE float fsc_representative(const fsc_mesh *m, fsc_bin bin, const int *columns, const int *rows)
{
    const float mean = fsc_smaller(fsc_larger(bin.mean, bin.low), bin.high);
    if (bin.low == bin.high)
        return mean;
    float ceiling = mean, floor = mean;
    FSC_UNROLL
    for (int i = 0; i < 9; i++) {
        const float around = fsc_mean_or(m, columns[i % 3], rows[i / 3], mean);
        ceiling = fsc_larger(ceiling, around);
        floor = fsc_smaller(floor, around);
    }
    const float above = fsc_level(m->range, bin.high) - fsc_level(m->range, ceiling);
    const float below = fsc_level(m->range, floor) - fsc_level(m->range, bin.low);
    return fsc_larger(above, below) < 1.0F / 32 ? mean : above >= below ? bin.high : bin.low;
}

FSC_INLINE float fsc_slope(const fsc_mesh *m, float before, float after, float distance)
{
    return distance > 0 ? m->relief * (fsc_level(m->range, after) - fsc_level(m->range, before)) / distance
                        : 0;
}

FSC_INLINE float fsc_light(const fsc_mesh *m, float mean, const int *columns, const int *rows)
{
    const float dx = fsc_slope(
        m, fsc_mean_or(m, columns[0], rows[1], mean), fsc_mean_or(m, columns[2], rows[1], mean),
        fsc_bin_centre(columns[2], m->width, m->columns) - fsc_bin_centre(columns[0], m->width, m->columns));
    const float dy =
        fsc_slope(m, fsc_mean_or(m, columns[1], rows[0], mean), fsc_mean_or(m, columns[1], rows[2], mean),
                  fsc_bin_centre(rows[2], m->height, m->rows) - fsc_bin_centre(rows[0], m->height, m->rows));
    const float up = 1.0F / sqrtf(dx * dx + dy * dy + 1);
    const float diffuse = fsc_larger((m->sun[2] - dx * m->sun[0] - dy * m->sun[1]) * up, 0);
    float gloss = fsc_larger((m->halfway[2] - dx * m->halfway[0] - dy * m->halfway[1]) * up, 0);
    FSC_UNROLL
    for (int i = 0; i < 5; i++)
        gloss *= gloss;
    return 0.3F + 0.14F * up + 0.6F * diffuse + 0.26F * gloss;
}

FSC_INLINE fsc_vertex fsc_make_vertex(const fsc_mesh *m, int index)
{
    const int row = index / m->columns, column = index - row * m->columns;
    const int columns[3] = {fsc_neighbour(column - 1, m->columns, 1), column,
                            fsc_neighbour(column + 1, m->columns, 1)};
    const int rows[3] = {fsc_neighbour(row - 1, m->rows, 1), row, fsc_neighbour(row + 1, m->rows, 1)};
    const fsc_bin bin = m->bins[index];
    fsc_vertex vertex = {fsc_bin_centre(column, m->width, m->columns),
                         fsc_bin_centre(row, m->height, m->rows), bin.mean, -1};
    if (fsc_finite(bin.mean)) {
        vertex.value = fsc_representative(m, bin, columns, rows);
        vertex.light = m->relief > 0 ? fsc_light(m, bin.mean, columns, rows) : 1;
    }
    return vertex;
}

FSC_INLINE int fsc_ray_is_under(const fsc_mesh *m, const fsc_ray *ray, int sample)
{
    const float x = ray->start[0] + (float)sample * ray->step[0],
                y = ray->start[1] + (float)sample * ray->step[1];
    const int column = fsc_fold((int)(x * (float)m->columns), m->columns, 1);
    const int row = fsc_fold((int)(y * (float)m->rows), m->rows, 1);
    return ray->start[2] + (float)sample * ray->step[2] <=
           fsc_level(m->range, m->bins[row * m->columns + column].mean);
}

#endif
