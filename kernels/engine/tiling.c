/* Cuts a field into the tiles of a fused pass.
 *
 * A tile spends twice the reach in rows filling its pipeline, so tall tiles waste least; but all should
 * finish together, in whole waves of as many as the device holds. */
#include "tiling.h"

#define EDGE_COST 3       /* the time of an edge tile's row, in rows of an inner tile */
#define TALLEST 2048      /* past this, another wave costs nothing that shows */
#define BLOCK_START 3     /* what it costs to start a 3D block, in layers */
#define STREAMING_ROWS 32 /* one step a pass is bound by memory, which prefers many small tiles */

static long long divide_up(long long a, long long b)
{
    return (a + b - 1) / b;
}

static fsc_band band(int first_strip, int end_strip, int top, int bottom, int rows, bool edge)
{
    const int strips = end_strip - first_strip;
    const long long tiles = strips * divide_up(bottom - top, rows);
    return (fsc_band){(int)MIN(tiles, INT32_MAX), first_strip, MAX(strips, 1), top, bottom, rows, edge};
}

static fsc_tiling lay_out(const fsc_pass *p, tiling_needs needs, int rows)
{
    const int columns = needs.columns, reach = needs.reach, halo = FSC_HALO(reach, columns),
              useful = 32 * columns - 2 * halo;
    const int strips = (int)divide_up(p->width, useful);
    const bool sides = p->clamp || p->width % columns != 0;
    /* Inner strips, with their halos, keep clear of the first and last column. */
    const int left = sides ? 1 : 0, right = sides ? MAX((p->width - halo - 1) / useful, left) : strips;
    const int top = p->clamp ? MIN(reach, p->height) : 0, bottom = MAX(p->height - top, top);
    const fsc_band inner = band(left, right, top, bottom, rows, false),
                   upper = band(left, right, 0, top, reach, true),
                   lower = band(left, right, bottom, p->height, reach, true);
    if (needs.edges_apart) {
        const long long places = MAX(needs.resident - upper.tiles - lower.tiles, needs.resident / 2) /
                                 MAX(left + strips - right, 1);
        const int edge_rows = (int)MAX(divide_up(p->height, MAX(places, 1)), MIN(rows, reach));
        return (fsc_tiling){{band(0, left, 0, p->height, edge_rows, true),
                             band(right, strips, 0, p->height, edge_rows, true), upper, lower, inner}};
    }
    const int edge_rows = MAX((rows + 2 * reach) / EDGE_COST - 2 * reach, MIN(rows, reach));
    /* Blocks start in this order. The thin top and bottom take the places of whichever tiles finish first. */
    return (fsc_tiling){{band(0, left, 0, p->height, edge_rows, true),
                         band(right, strips, 0, p->height, edge_rows, true), inner, upper, lower}};
}

static long long main_tiles(const fsc_pass *p, tiling_needs needs, int rows)
{
    const fsc_tiling t = lay_out(p, needs, rows);
    return needs.edges_apart ? t.bands[FSC_BANDS - 1].tiles
                             : (long long)t.bands[0].tiles + t.bands[1].tiles + t.bands[2].tiles;
}

fsc_tiling tiling_plan(const fsc_pass *pass, tiling_needs needs)
{
    int low = 1, high = needs.depth == 1 ? STREAMING_ROWS * needs.reach : TALLEST;
    const long long places =
        needs.resident * MAX(divide_up(main_tiles(pass, needs, high), needs.resident), 1);
    while (low < high) {
        const int rows = (low + high) / 2;
        if (main_tiles(pass, needs, rows) <= places)
            high = rows;
        else
            low = rows + 1;
    }
    /* On a small field, fewer and taller tiles repeat less of each other's work. */
    return lay_out(pass, needs, MAX(low, needs.reach / 2));
}

static int count_tiles(int size, int span, int halo, bool clamp)
{
    return (int)divide_up(clamp ? size - 2 * halo : size, span - 2 * halo);
}

/* Cuts z so that the last wave of blocks ends soonest. Each block spends twice the reach in filling its
 * pipeline. */
unsigned tiling_plan_3d(const fsc_pass *pass, tiling_needs needs, int tile_rows, fsc_tiling_3d *out)
{
    *out = (fsc_tiling_3d){
        count_tiles(pass->width, FSC_LANES * needs.columns, FSC_HALO(needs.reach, needs.columns), false),
        count_tiles(pass->layer_height, tile_rows, needs.reach, pass->clamp),
        .cap = pass->clamp ? MIN(needs.reach, pass->depth) : 0};
    const int depth = pass->depth - 2 * out->cap;
    const long long tiles = (long long)out->strips * out->bands;
    long long soonest = INT64_MAX;
    for (int cuts = 1; cuts <= MIN(depth, 4 * needs.resident); cuts++) {
        const long long layers = divide_up(depth, cuts);
        const long long time = divide_up(tiles * divide_up(depth, layers), needs.resident) *
                               (layers + 2LL * needs.reach + BLOCK_START);
        if (time < soonest) {
            soonest = time;
            out->layers = (int)layers;
            out->cuts = (int)divide_up(depth, layers);
        }
    }
    return (unsigned)(tiles * (out->cuts + (pass->clamp ? 2 : 0)));
}
