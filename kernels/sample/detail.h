/* Rare detail, which a mean would hide: a spike, a thin line, a NaN.
 *
 * A bin's excess is how far its colour would move if it showed its extreme. The mean excess around a bin is
 * then the error in that area's colour if all of them did, and extremes are shown only while that error is
 * small. */
#ifndef FSC_DETAIL_H
#define FSC_DETAIL_H

#include "mesh.h"

#define FSC_TILE 16 /* bins a side; an area is three tiles across */
/* These are shares of the colour range. A line across an area makes an error of 1/48. */
#define FSC_NOTABLE (1.0F / 32)
#define FSC_RARE 0.025F
#define FSC_COMMON 0.075F
#define FSC_FAINT 0.02F

/* For shares, whose last bits do not matter. */
FSC_INLINE float fsc_divide(float a, float b)
{
#ifdef __CUDACC__
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

FSC_INLINE int fsc_tiles(int bins)
{
    return (int)(((unsigned)bins + FSC_TILE - 1) / FSC_TILE);
}

/* Signed. It is 0 unless the extreme stands clear of all the means around it, which a slope's does not. */
FSC_INLINE float fsc_excess(const fsc_mesh *m, int column, int row)
{
    const fsc_bin bin = m->bins[row * m->columns + column];
    const float high = fsc_level(m->range, bin.high), low = fsc_level(m->range, bin.low);
    if (m->reduce != FSC_AUTO || high - low < FSC_NOTABLE)
        return 0;
    const int columns[3] = {column - (column > 0), column, column + (column + 1 < m->columns)};
    const int rows[3] = {row - (row > 0), row, row + (row + 1 < m->rows)};
    float ceiling = bin.mean, floor = bin.mean;
    FSC_UNROLL
    for (int i = 0; i < 9; i++) {
        const float mean = m->bins[rows[i / 3] * m->columns + columns[i % 3]].mean;
        const float finite = mean * 0 + mean; /* NaN otherwise, which neither comparison takes */
        ceiling = fsc_larger(finite, ceiling);
        floor = fsc_smaller(finite, floor);
    }
    const float above = high - fsc_level(m->range, ceiling), below = fsc_level(m->range, floor) - low;
    if (fsc_larger(above, below) < FSC_NOTABLE)
        return 0;
    return (above >= below ? high : low) - fsc_level(m->range, bin.mean);
}

/* Of a bin that is partly finite: whether those cells are the rarity, as in a track across a map of gaps. */
FSC_INLINE int fsc_is_island(const fsc_mesh *m, int column, int row)
{
    float finite = 0, bins = 0;
    for (int j = row > 0 ? row - 1 : 0; j <= row + 1 && j < m->rows; j++)
        for (int i = column > 0 ? column - 1 : 0; i <= column + 1 && i < m->columns; i++) {
            finite += 1 - fsc_larger(m->bins[j * m->columns + i].missing, 0);
            bins++;
        }
    return finite < 0.25F * bins;
}

/* Stores a bin's excess, and returns its part in its tile's sums. */
FSC_INLINE fsc_crowd fsc_find_excess(const fsc_mesh *m, int column, int row)
{
    const float excess = fsc_excess(m, column, row), missing = m->bins[row * m->columns + column].missing;
    fsc_crowd part = {fabsf(excess), excess * excess * excess * excess, 0, 1};
    if (missing > 0 && missing < 1)
        part.tint = fsc_is_island(m, column, row) ? missing : 1 - missing;
    m->excess[row * m->columns + column] = excess;
    return part;
}

FSC_INLINE void fsc_add_crowd(fsc_crowd *to, fsc_crowd part, float weight)
{
    to->excess += weight * part.excess;
    to->excess4 += weight * part.excess4;
    to->tint += weight * part.tint;
    to->bins += weight * part.bins;
}

/* The four tiles along one axis that the area around a bin touches. Those at its rim count in part, so that
 * no tile's edge shows. */
FSC_INLINE void fsc_tiles_around(int bin, int bins, int tiles[4], float weights[4])
{
    const unsigned middle = (unsigned)bin + FSC_TILE / 2;
    const float last_part = ((float)(middle % FSC_TILE) + 0.5F) / FSC_TILE;
    FSC_UNROLL
    for (int i = 0; i < 4; i++) {
        const int tile = (int)(middle / FSC_TILE) - 2 + i, exists = tile >= 0 && tile * FSC_TILE < bins;
        tiles[i] = exists ? tile : 0;
        weights[i] = !exists ? 0 : i == 0 ? 1 - last_part : i == 3 ? last_part : 1;
    }
}

FSC_INLINE fsc_crowd fsc_crowd_around(const fsc_mesh *m, int column, int row)
{
    int xs[4], ys[4];
    float x_weights[4], y_weights[4];
    fsc_tiles_around(column, m->columns, xs, x_weights);
    fsc_tiles_around(row, m->rows, ys, y_weights);
    fsc_crowd sum = {0, 0, 0, 0};
    FSC_UNROLL
    for (int i = 0; i < 16; i++)
        fsc_add_crowd(&sum, m->crowds[ys[i / 4] * fsc_tiles(m->columns) + xs[i % 4]],
                      x_weights[i % 4] * y_weights[i / 4]);
    return sum;
}

/* Inside a patch of fine texture, which may be too small to weigh in its area. */
FSC_INLINE int fsc_is_surrounded(const fsc_mesh *m, int column, int row, float size)
{
    int alike = 0;
    for (int j = row > 0 ? row - 1 : 0; j <= row + 1 && j < m->rows; j++)
        for (int i = column > 0 ? column - 1 : 0; i <= column + 1 && i < m->columns; i++)
            alike += fabsf(m->excess[j * m->columns + i]) >= 0.5F * size;
    return alike > 6;
}

/* How much of a bin's excess to show, from 0 to 1, if each is drawn `copies` times. */
FSC_INLINE float fsc_share_shown(const fsc_mesh *m, int column, int row, fsc_crowd crowd, float copies)
{
    const fsc_bin bin = m->bins[row * m->columns + column];
    const float size = fabsf(m->excess[row * m->columns + column]), cube = size * size * size;
    /* Fourth powers leave out much smaller detail, so that faint noise does not hide a tall spike. */
    const float error =
        fsc_divide(copies * fsc_smaller(cube * crowd.excess, crowd.excess4), cube * crowd.bins);
    const float rare = error < FSC_COMMON && !fsc_is_surrounded(m, column, row, size)
                           ? fsc_smaller((FSC_COMMON - error) * (1 / (FSC_COMMON - FSC_RARE)), 1)
                           : 0;
    if (copies > 1)
        return rare;
    /* Specks that are common, but too few to move their means, stay faintly. Otherwise an area would get
     * darker as more of them are added. */
    const float lopsided = fsc_divide(size, fsc_level(m->range, bin.high) - fsc_level(m->range, bin.low));
    return fsc_larger(rare,
                      fsc_unit_clamp(4 * lopsided - 2.5F) * fsc_smaller(fsc_divide(FSC_FAINT, error), 1));
}

typedef struct {
    float value;
    float tint; /* toward the colour for values that are not finite */
} fsc_shown;

/* The bins whose detail a vertex may show: its own, and those that are spread to it. */
typedef struct {
    int left, top, right, bottom;
} fsc_reach;

FSC_INLINE fsc_reach fsc_reach_of(const fsc_mesh *m, int column, int row)
{
    /* The last ones have no room to the right or below, and spread the other way. */
    const fsc_reach reach = {column > m->spread ? column - m->spread : 0,
                             row > m->spread ? row - m->spread : 0,
                             column + m->spread + 1 < m->columns ? column : m->columns - 1,
                             row + m->spread + 1 < m->rows ? row : m->rows - 1};
    return reach;
}

FSC_INLINE int fsc_has_gaps(const fsc_mesh *m, int column, int row)
{
    const float missing = m->bins[row * m->columns + column].missing;
    return missing > 0 && missing < 1;
}

FSC_INLINE int fsc_any_detail(const fsc_mesh *m, fsc_reach reach)
{
    FSC_NO_UNROLL
    for (int j = reach.top; j <= reach.bottom; j++) {
        FSC_NO_UNROLL
        for (int i = reach.left; i <= reach.right; i++)
            if (m->excess[j * m->columns + i] != 0 || fsc_has_gaps(m, i, j))
                return 1;
    }
    return 0;
}

/* A vertex's tint so far, given a bin with gaps. Common gaps and islands fade, but never to nothing. */
FSC_INLINE float fsc_tint_with(const fsc_mesh *m, int column, int row, fsc_crowd crowd, float copies,
                               float missing, float tint)
{
    const float share = fsc_smaller(fsc_divide(FSC_RARE * crowd.bins, copies * crowd.tint), 1);
    if (fsc_is_island(m, column, row))
        return copies > 1 ? tint : missing * (1 - share);
    return fsc_larger(tint, share < 1 ? missing + share * (1 - missing) : 1);
}

FSC_INLINE fsc_shown fsc_show_bin(const fsc_mesh *m, int column, int row)
{
    const float plain = fsc_plain_value(m, column, row);
    const float missing = fsc_larger(m->bins[row * m->columns + column].missing, 0);
    const fsc_reach reach = fsc_reach_of(m, column, row);
    fsc_shown shown = {plain, missing};
    if (!m->excess || !fsc_finite(plain) || !fsc_any_detail(m, reach))
        return shown;
    const fsc_crowd crowd = fsc_crowd_around(m, column, row);
    float best = 0;
    FSC_NO_UNROLL
    for (int j = reach.top; j <= reach.bottom; j++) {
        FSC_NO_UNROLL
        for (int i = reach.left; i <= reach.right; i++) {
            const float excess = m->excess[j * m->columns + i], size = fabsf(excess);
            const float copies = i == column && j == row ? 1 : (float)((m->spread + 1) * (m->spread + 1));
            if (fsc_has_gaps(m, i, j))
                shown.tint = fsc_tint_with(m, i, j, crowd, copies, missing, shown.tint);
            const float share = size > best ? fsc_share_shown(m, i, j, crowd, copies) : 0;
            if (share * size <= best)
                continue;
            const fsc_bin from = m->bins[j * m->columns + i];
            const float extreme = excess > 0 ? from.high : from.low, level = fsc_level(m->range, plain);
            best = share * size;
            shown.value =
                share < 1
                    ? fsc_value_at_level(m->range, level + share * (fsc_level(m->range, extreme) - level))
                    : extreme;
        }
    }
    return shown;
}

#endif
