#include "footprint.h"

#include <math.h>

static bool box_contains(pixel_box outer, pixel_box inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

footprint footprint_everything(const scene *s)
{
    return (footprint){1, {{0, 0, s->width, s->height}}};
}

bool footprint_hides(const footprint *f, const scene *s, pixel_box box)
{
    for (int i = 0; i < s->layer_count; i++)
        if (s->layers[i].shape == SHAPE_FLAT && box_contains(f->boxes[i], box))
            return true;
    return false;
}

/* The edges are counted from the tile's corner. */
static pixel_box covering(pixel_box tile, float left, float top, float right, float bottom)
{
    const float width = (float)(tile.right - tile.left), height = (float)(tile.bottom - tile.top);
    return (pixel_box){
        tile.left + (int)floorf(CLAMP(left, 0, width)), tile.top + (int)floorf(CLAMP(top, 0, height)),
        tile.left + (int)ceilf(CLAMP(right, 0, width)), tile.top + (int)ceilf(CLAMP(bottom, 0, height))};
}

/* Around the eight corners of the box that the mesh lies in. */
static pixel_box mesh_box(const scene_layer *s)
{
    const scene_constants *c = &s->constants;
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        const float place[4] = {corner & 1 ? (float)s->cells[0] : 0, corner & 2 ? (float)s->cells[1] : 0,
                                corner & 4 ? 1 : 0, 1};
        float clip[4] = {0};
        for (int i = 0; i < 16; i++)
            clip[i % 4] += c->transform[i / 4][i % 4] * place[i / 4];
        if (!(clip[3] > 0.01F)) /* behind the eye */
            return s->tile;
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fminf(low[axis], (clip[axis] - c->range[2 + axis]) / clip[3]);
            high[axis] = fmaxf(high[axis], (clip[axis] + c->range[2 + axis]) / clip[3]);
        }
    }
    const float across = 0.5F * c->grid[2], down = 0.5F * c->grid[3], spare = 2;
    return covering(s->tile, across * (1 + low[0]) - spare, down * (1 - high[1]) - spare,
                    across * (1 + high[0]) + spare, down * (1 - low[1]) + spare);
}

static pixel_box quad_box(const scene *s, const overlay_vertex *quad)
{
    float left = quad->x, top = quad->y, right = left, bottom = top;
    for (int i = 1; i < 6; i++) {
        left = fminf(left, quad[i].x);
        top = fminf(top, quad[i].y);
        right = fmaxf(right, quad[i].x);
        bottom = fmaxf(bottom, quad[i].y);
    }
    return covering(footprint_everything(s).boxes[0], left, top, right, bottom);
}

footprint footprint_of(const scene *s)
{
    footprint f = {.count = s->layer_count};
    for (int i = 0; i < s->layer_count; i++) {
        const scene_layer *l = &s->layers[i];
        const float *flat = l->constants.rectangle;
        if (l->shape != SHAPE_NONE)
            f.boxes[i] =
                l->shape == SHAPE_FLAT ? covering(l->tile, flat[0], flat[1], flat[2], flat[3]) : mesh_box(l);
    }
    /* The overlay is quads of six vertices, mostly glyphs that lie within an earlier panel. */
    for (const overlay_vertex *quad = s->overlay; quad && quad < s->overlay + s->overlay_count; quad += 6) {
        const pixel_box box = quad_box(s, quad);
        int holder = f.count - 1;
        while (holder >= s->layer_count && !box_contains(f.boxes[holder], box))
            holder--;
        if (holder >= s->layer_count)
            continue;
        if (f.count == (int)COUNT(f.boxes))
            f.boxes[--f.count] = footprint_everything(s).boxes[0];
        else
            f.boxes[f.count] = box;
        f.count++;
    }
    return f;
}
