#include "indices.h"

#include <math.h>
#include <stdlib.h>

/* Strips go from the eye's side to the far one, so that the depth test rejects what is hidden before it is
 * shaded. `side` counts quarter turns from the last row toward the last column. */
static uint32_t *strips(uint32_t *out, uint32_t columns, uint32_t rows, unsigned side)
{
    const bool across = side % 2 == 0, backward = side < 2;
    const uint32_t count = across ? rows : columns, length = across ? columns : rows;
    const uint32_t next_strip = across ? columns : 1, along = across ? 1 : columns;
    for (uint32_t i = 0; i + 1 < count; i++) {
        const uint32_t start = (backward ? count - 2 - i : i) * next_strip;
        /* Repeating the ends joins the strips with triangles of no area. */
        *out++ = start;
        for (uint32_t j = 0; j < length; j++) {
            *out++ = start + j * along;
            *out++ = start + j * along + next_strip;
        }
        *out++ = start + (length - 1) * along + next_strip;
    }
    return out;
}

static uint32_t *add_line(uint32_t *out, uint32_t from, uint32_t to)
{
    out[0] = from;
    out[1] = to;
    return out + 2;
}

static uint32_t *lines(uint32_t *out, uint32_t columns, uint32_t rows)
{
    for (uint32_t row = 0, i = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++, i++) {
            if (column + 1 < columns)
                out = add_line(out, i, i + 1);
            if (row + 1 < rows)
                out = add_line(out, i, i + columns);
        }
    return out;
}

bool indices_update(mesh_indices *m, scene_layer *s, double azimuth)
{
    if (s->shape != SHAPE_STRIP && s->shape != SHAPE_LINES)
        return true;
    const uint32_t columns = (uint32_t)s->columns, rows = (uint32_t)s->rows;
    const unsigned side = s->shape == SHAPE_STRIP ? (unsigned)lround(azimuth / 90) % 4 : 4;
    const uint64_t key = (uint64_t)columns << 34 | (uint64_t)rows << 4 | side;
    if (key != m->key) {
        const size_t most = s->shape == SHAPE_STRIP ? 2 * ((size_t)columns + 1) * ((size_t)rows + 1)
                                                    : 4 * (size_t)columns * rows;
        if (most > m->capacity) {
            uint32_t *larger = realloc(m->values, most * sizeof *larger);
            if (!larger)
                return false;
            m->values = larger;
            m->capacity = most;
        }
        const uint32_t *end = s->shape == SHAPE_STRIP ? strips(m->values, columns, rows, side)
                                                      : lines(m->values, columns, rows);
        m->count = (size_t)(end - m->values);
        m->key = key;
    }
    s->indices = (scene_data){m->values, m->count, key};
    return true;
}

void dot_corners(float corners[DOT_CORNERS][2])
{
    /* A strip zigzags across the polygon. */
    for (int i = 0; i < DOT_CORNERS; i++) {
        const int pair = i / 2;
        const float angle = ((float)pair + 0.5F) * (i % 2 ? -6.2831853F : 6.2831853F) / DOT_CORNERS;
        corners[i][0] = cosf(angle);
        corners[i][1] = sinf(angle);
    }
}
