/* From bins to vertices: arithmetic that the CPU and the GPU share. */
#ifndef FSC_VERTEX_H
#define FSC_VERTEX_H

#include "detail.h"
#include "strided.h"

/* A ray through the unit box of the mesh: x, y, and the place in the colour range. */
#define FSC_RAY_SAMPLES 4096
typedef struct {
    float start[3], step[3];
    fsc_totals *totals;
} fsc_ray;

FSC_INLINE float fsc_bin_centre(int index, int cells, int bins)
{
    return 0.5F *
           ((float)fsc_bin_start(index, cells, bins) + (float)(fsc_bin_start(index + 1, cells, bins) - 1));
}

FSC_INLINE float fsc_slope(const fsc_mesh *m, float before, float after, float distance)
{
    return distance > 0 ? m->relief * (fsc_level(m->range, after) - fsc_level(m->range, before)) / distance
                        : 0;
}

FSC_INLINE float fsc_light(const fsc_mesh *m, float own, const int *columns, const int *rows)
{
    const float dx = fsc_slope(
        m, fsc_plain_value_or(m, columns[0], rows[1], own), fsc_plain_value_or(m, columns[2], rows[1], own),
        fsc_bin_centre(columns[2], m->width, m->columns) - fsc_bin_centre(columns[0], m->width, m->columns));
    const float dy = fsc_slope(
        m, fsc_plain_value_or(m, columns[1], rows[0], own), fsc_plain_value_or(m, columns[1], rows[2], own),
        fsc_bin_centre(rows[2], m->height, m->rows) - fsc_bin_centre(rows[0], m->height, m->rows));
    const float up = 1.0F / sqrtf(dx * dx + dy * dy + 1);
    const float diffuse = fsc_larger((m->sun[2] - dx * m->sun[0] - dy * m->sun[1]) * up, 0);
    float gloss = fsc_larger((m->halfway[2] - dx * m->halfway[0] - dy * m->halfway[1]) * up, 0);
    FSC_UNROLL
    for (int i = 0; i < 5; i++)
        gloss *= gloss;
    return 0.3F + 0.14F * up + 0.6F * diffuse + 0.26F * gloss;
}

/* A bin's share of absent cells; but most of it where few bins around have any, as along a thin wall. */
FSC_INLINE float fsc_absent_share(const fsc_mesh *m, const int *columns, const int *rows)
{
    const float share = -m->bins[rows[1] * m->columns + columns[1]].missing;
    int whole = 0;
    if (share <= 0)
        return 0;
    FSC_UNROLL
    for (int i = 0; i < 9; i++)
        whole += m->bins[rows[i / 3] * m->columns + columns[i % 3]].missing == 0;
    return whole >= 4 ? fsc_larger(share, 0.9F) : share;
}

FSC_INLINE fsc_vertex fsc_make_vertex(const fsc_mesh *m, int index)
{
    const int row = index / m->columns, column = index - row * m->columns;
    const int columns[3] = {fsc_neighbour(column - 1, m->columns, 1), column,
                            fsc_neighbour(column + 1, m->columns, 1)};
    const int rows[3] = {fsc_neighbour(row - 1, m->rows, 1), row, fsc_neighbour(row + 1, m->rows, 1)};
    const fsc_shown shown = fsc_show_bin(m, column, row);
    fsc_vertex vertex = {fsc_bin_centre(column, m->width, m->columns),
                         fsc_bin_centre(row, m->height, m->rows), shown.value, FSC_LIGHT_NOT_FINITE};
    const float absent = fsc_absent_share(m, columns, rows);
    if (absent > 0 && !fsc_finite(shown.value)) {
        vertex.light = FSC_LIGHT_ABSENT;
    } else if (shown.tint < 1) {
        const float light = m->relief > 0 ? fsc_light(m, fsc_plain_value(m, column, row), columns, rows) : 1;
        vertex.light = fsc_pack_light(light, shown.tint, absent);
    } else if (fsc_finite(vertex.value)) {
        vertex.value = fsc_float_of_bits(0x7FC00000U);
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
           fsc_level(m->range, fsc_plain_value(m, column, row));
}

#endif
