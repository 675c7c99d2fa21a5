/* The fused kernels trust their tiling: each cell in exactly one tile, and fast tiles clear of every edge. */
#include "engine/field.h"
#include "engine/tiling.h"

#include <setjmp.h>

#include <cmocka.h>

static void check(int width, int height, bool clamp, tiling_needs needs)
{
    const fsc_pass pass = {.width = width, .height = height, .clamp = clamp};
    const fsc_tiling tiling = tiling_plan(&pass, needs);
    const long long columns = needs.columns, halo = FSC_HALO(needs.reach, columns),
                    useful = 32 * columns - 2 * halo;
    long long cells = 0, tiles = 0;
    for (const fsc_band *b = tiling.bands; b < tiling.bands + FSC_BANDS; b++) {
        if (b->tiles == 0)
            continue;
        const long long left = b->first_strip * useful, right = left + b->strips * useful;
        assert_int_equal(b->tiles, b->strips * (((long long)b->bottom - b->top + b->rows - 1) / b->rows));
        assert_true(right - useful < width && b->top >= 0 && b->bottom <= height);
        if (!b->edge && (clamp || width % columns))
            assert_true(left - halo >= 0 && right + halo <= width);
        if (!b->edge && clamp)
            assert_true(b->top >= needs.reach && b->bottom + needs.reach <= height);
        for (const fsc_band *other = tiling.bands; other < b; other++)
            assert_true(other->tiles == 0 || other->top >= b->bottom || other->bottom <= b->top ||
                        other->first_strip >= b->first_strip + b->strips ||
                        other->first_strip + other->strips <= b->first_strip);
        cells += (MIN(right, width) - left) * (b->bottom - b->top);
        tiles += b->tiles;
    }
    assert_int_equal(cells, (long long)width * height);
    assert_in_range(tiles, 1, INT32_MAX);
}

static void tiles_cover_every_cell_once(void **state)
{
    (void)state;
    static const int sides[] = {1,   2,   3,   11,  12,  13,  24,   25,   103,  104,  105,
                                116, 117, 128, 220, 221, 257, 1023, 8191, 8192, 46341};
#define ENTRY(depth) depth,
    static const int depths[] = {FSC_DEPTHS(ENTRY)};
    for (size_t d = 0; d < COUNT(depths); d++)
        for (int variant = 0; variant < 24; variant++) {
            static const int step_reaches[] = {1, 2, 5};
            const tiling_needs needs = {variant / 2 % 2 ? 2 : 4, depths[d],
                                        depths[d] * step_reaches[variant / 4 % 3], 1584, variant >= 12};
            if (needs.reach > 8 * needs.columns)
                continue;
            for (size_t i = 0; i < COUNT(sides) * COUNT(sides); i++)
                check(sides[i % COUNT(sides)], sides[i / COUNT(sides)], variant % 2, needs);
            check(FIELD_MAX_SIDE, 2, variant % 2, needs);
            check(2, FIELD_MAX_SIDE, variant % 2, needs);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiles_cover_every_cell_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
