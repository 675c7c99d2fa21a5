/* Reading a 3D array as places in the colour range, and surveying it. The CPU and the GPU share this. */
#ifndef FSC_SOLID_H
#define FSC_SOLID_H

#include "vertex.h"

/* For a long function with many callers. Inlined on the CPU, it gains nothing and takes minutes to compile.
 */
#if defined(__GNUC__) && !defined(__CUDACC__)
#define FSC_CALLED static __attribute__((noinline, unused))
#else
#define FSC_CALLED FSC_INLINE
#endif

/* What a half-precision copy can hold. Places keep their signs in it, since those make an isosurface. */
#define FSC_FARTHEST_PLACE 1000.0F
#define FSC_LEAST_PLACE 6.2e-5F

typedef struct {
    fsc_layout cells, mask; /* with no `layer_rows`, and their `layer_stride` filled in */
    int size[3];
    fsc_units units;
    fsc_warp warp;
    fsc_scale range;  /* for an isosurface it starts at the level, so that places are most precise there */
    float zero;       /* the true place of that start */
    float lowest_log; /* the least place on a log scale, where a zero's would swamp its neighbours' */
    int is_unbounded; /* places may pass FSC_FARTHEST_PLACE, so there is no copy */
    /* A faster copy, if there is one: a 3D texture of halves on the GPU, or dense floats on the CPU. */
    unsigned long long texture, surface;
    float *dense;
} fsc_solid;

FSC_INLINE const void *fsc_voxel(const fsc_layout *array, int x, int y, int z)
{
    return (const char *)array->data + z * array->layer_stride + y * array->row_stride +
           x * array->column_stride;
}

FSC_INLINE float fsc_linear_place(const fsc_solid *s, float value)
{
    const float past = fmaf(0.0625F, value, -s->range.offset);
    const float farthest = s->is_unbounded ? 1e30F : FSC_FARTHEST_PLACE; /* a ray's sum stays finite */
    return fsc_smaller(fsc_larger(past * s->range.scale, -farthest), past < 0 ? -1e-36F : farthest);
}

/* On a linear scale. NaN unless it is finite. */
FSC_INLINE float fsc_plain_place(const fsc_solid *s, float value)
{
    return fmaf(0, value, fsc_linear_place(s, value));
}

FSC_INLINE float fsc_place_of(const fsc_solid *s, float value)
{
    if (!fsc_finite(value))
        return fsc_float_of_bits(fsc_is_absent(value) ? FSC_ABSENT : 0x7FC00000U);
    const float place = fsc_linear_place(s, s->warp.kind == FSC_LINEAR ? value : fsc_warped(s->warp, value));
    return s->warp.kind == FSC_LOG ? fsc_larger(place, s->lowest_log) : place;
}

FSC_INLINE int fsc_is_plain(const fsc_solid *s)
{
    return s->cells.type == FSC_F32 && !s->mask.data && s->units.origin == 0 && s->units.scale == 1;
}

FSC_INLINE float fsc_value_in_units(const fsc_solid *s, const void *at)
{
    fsc_extremes unused = {0, 0};
    if (fsc_is_wide(s->cells.type))
        return fsc_wide_element(s->cells.type, at, s->units, &unused);
    const float value = fsc_narrow_element(s->cells.type, at);
    return fsc_finite(value) ? fsc_saturate((value - s->units.origin) * s->units.scale) : value;
}

/* FSC_ABSENT for a cell that is absent. */
FSC_INLINE float fsc_value_at(const fsc_solid *s, int x, int y, int z)
{
    const void *at = fsc_voxel(&s->cells, x, y, z);
    if (s->mask.data && fsc_number_of(s->mask.type, fsc_voxel(&s->mask, x, y, z)) != 0)
        return fsc_float_of_bits(FSC_ABSENT);
    return fsc_is_plain(s) ? *(const float *)at : fsc_value_in_units(s, at);
}

/* NaN for a cell that is not finite, and FSC_ABSENT for one that is absent. */
FSC_CALLED float fsc_place_at(const fsc_solid *s, int x, int y, int z)
{
    return fsc_place_of(s, fsc_value_at(s, x, y, z));
}

/* The cell that holds a coordinate; the nearest if none does, and 0 for NaN. */
FSC_INLINE int fsc_cell_along(const fsc_solid *s, int axis, float at)
{
    const int cell = (int)fsc_smaller(fsc_larger(at, 0), 2e9F);
    return cell < s->size[axis] ? cell : s->size[axis] - 1;
}

FSC_INLINE float fsc_nearest_value(const fsc_solid *s, const float at[3])
{
    return fsc_value_at(s, fsc_cell_along(s, 0, at[0]), fsc_cell_along(s, 1, at[1]),
                        fsc_cell_along(s, 2, at[2]));
}

/* The two cells along each axis whose centres lie around a point, and how far it is from the first. */
typedef struct {
    int first[3], second[3];
    float part[3];
} fsc_corners;

/* Coordinates are in cells from the array's corner. */
FSC_INLINE fsc_corners fsc_corners_around(const fsc_solid *s, const float at[3])
{
    fsc_corners k;
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        k.first[axis] = fsc_cell_along(s, axis, at[axis] - 0.5F);
        k.second[axis] = k.first[axis] + (k.first[axis] + 1 < s->size[axis]);
        k.part[axis] = fsc_unit_clamp(at[axis] - 0.5F - (float)k.first[axis]);
    }
    return k;
}

FSC_INLINE int fsc_corner_along(const fsc_corners *k, int corner, int axis)
{
    return corner >> axis & 1 ? k->second[axis] : k->first[axis];
}

FSC_INLINE float fsc_weigh_corner(const fsc_corners *k, int corner, float place)
{
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        place *= corner >> axis & 1 ? k->part[axis] : 1 - k->part[axis];
    return place;
}

/* Between the eight nearest cells' centres, and NaN unless all are finite. Only the common cases are
 * unrolled: eight copies of every type and scale would make the kernels several times as large. */
FSC_CALLED float fsc_place_between(const fsc_solid *s, const float at[3])
{
    const fsc_corners k = fsc_corners_around(s, at);
    float sum = 0;
#define FSC_ADD_CORNERS(place)                                                                               \
    for (int i = 0; i < 8; i++) {                                                                            \
        const int x = fsc_corner_along(&k, i, 0), y = fsc_corner_along(&k, i, 1),                            \
                  z = fsc_corner_along(&k, i, 2);                                                            \
        sum += fsc_weigh_corner(&k, i, place);                                                               \
    }
#ifndef __CUDACC__
    if (s->dense) {
        FSC_UNROLL
        FSC_ADD_CORNERS(s->dense[((long long)z * s->size[1] + y) * s->size[0] + x])
        return sum;
    }
#endif
    if (fsc_is_plain(s) && s->warp.kind == FSC_LINEAR) {
        FSC_UNROLL
        FSC_ADD_CORNERS(fsc_plain_place(s, *(const float *)fsc_voxel(&s->cells, x, y, z)))
    } else {
        FSC_NO_UNROLL
        FSC_ADD_CORNERS(fsc_place_at(s, x, y, z))
    }
#undef FSC_ADD_CORNERS
    return sum;
}

/* Between those of the eight that are finite, so that a cell beside a gap keeps its full size. Within a cell
 * that is not finite, it is as fsc_place_at. */
FSC_CALLED float fsc_place_beside_gaps(const fsc_solid *s, const float at[3])
{
    const fsc_corners k = fsc_corners_around(s, at);
    const int own = (k.part[0] >= 0.5F) | (k.part[1] >= 0.5F) << 1 | (k.part[2] >= 0.5F) << 2;
    float sum = 0, weight = 0;
    FSC_NO_UNROLL
    for (int i = 0; i < 8; i++) {
        const int corner = i ^ own;
        const float place = fsc_place_at(s, fsc_corner_along(&k, corner, 0), fsc_corner_along(&k, corner, 1),
                                         fsc_corner_along(&k, corner, 2));
        if (i == 0 && !fsc_finite(place))
            return place;
        const float share = fsc_weigh_corner(&k, corner, 1);
        sum += fsc_finite(place) ? share * place : 0;
        weight += fsc_finite(place) ? share : 0;
    }
    return sum / weight;
}

/* As fsc_place_between, and as fast as can be. */
FSC_INLINE float fsc_sample(const fsc_solid *s, const float at[3])
{
#ifdef __CUDACC__
    if (s->texture) {
        float4 texel;
        asm("tex.3d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
            : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
            : "l"(s->texture), "f"(at[0]), "f"(at[1]), "f"(at[2]));
        return texel.x;
    }
#endif
    return fsc_place_between(s, at);
}

/* Single cells that a ray could miss, or that others could hide. A kind is marked only while it is rare, so
 * spikes far beyond the range are counted apart from those that noise may make. */
enum { FSC_MARK_NOT_FINITE, FSC_MARK_FAR_SPIKE, FSC_MARK_SPIKE, FSC_MARK_KINDS };
#define FSC_MOST_MARKS 64
#define FSC_SPIKE 0.5F /* of the range, clear of all six neighbours */
#define FSC_FAR_SPIKE 2.0F

typedef struct {
    int cell[3];
    float place;
} fsc_mark;

typedef struct {
    unsigned counts[FSC_MARK_KINDS]; /* past FSC_MOST_MARKS, they say only that there are more */
    fsc_mark marks[FSC_MARK_KINDS][FSC_MOST_MARKS];
} fsc_marks;

#define FSC_SURVEYED 4 /* cells along x, and rows, by each item */
typedef struct {
    fsc_solid solid;
    fsc_marks *found;
    int first_band; /* of rows, counted on through the layers */
    int is_dense;   /* its cells are plain, on a linear scale, and can be loaded as runs */
} fsc_survey;

typedef struct FSC_ONE_LOAD {
    float cell[FSC_SURVEYED];
} fsc_run;

FSC_INLINE int fsc_is_common(const fsc_marks *found, int kind)
{
    return *(const volatile unsigned *)&found->counts[kind] > FSC_MOST_MARKS;
}

FSC_INLINE void fsc_add_mark(fsc_marks *found, int kind, fsc_mark mark)
{
    unsigned index;
    if (fsc_is_common(found, kind))
        return;
#ifdef __CUDACC__
    index = atomicAdd(&found->counts[kind], 1);
#else
#pragma omp atomic capture
    index = found->counts[kind]++;
#endif
    if (index < FSC_MOST_MARKS)
        found->marks[kind][index] = mark;
}

FSC_INLINE void fsc_mark_if_lone(const fsc_survey *job, fsc_mark mark)
{
    const fsc_solid *s = &job->solid;
    float highest = -INFINITY, lowest = INFINITY;
    if (!fsc_finite(mark.place)) {
        if (!fsc_is_absent(mark.place))
            fsc_add_mark(job->found, FSC_MARK_NOT_FINITE, mark);
        return;
    }
    FSC_NO_UNROLL
    for (int i = 0; i < 6; i++) {
        const int way = i % 2 ? 1 : -1, axis = i / 2;
        const int x = mark.cell[0] + (axis == 0) * way, y = mark.cell[1] + (axis == 1) * way,
                  z = mark.cell[2] + (axis == 2) * way;
        if (x < 0 || y < 0 || z < 0 || x >= s->size[0] || y >= s->size[1] || z >= s->size[2])
            continue;
        const float place = fsc_place_at(s, x, y, z);
        highest = fsc_larger(place, highest);
        lowest = fsc_smaller(place, lowest);
    }
    const float clear = fsc_larger(mark.place - highest, lowest - mark.place);
    if (lowest <= highest && clear > FSC_SPIKE)
        fsc_add_mark(job->found, clear > FSC_FAR_SPIKE ? FSC_MARK_FAR_SPIKE : FSC_MARK_SPIKE, mark);
}

FSC_INLINE float fsc_for_half(float place)
{
    return fabsf(place) < FSC_LEAST_PLACE && place != 0 ? copysignf(FSC_LEAST_PLACE, place) : place;
}

/* The texture's rows are padded to whole items with their last cell. */
FSC_INLINE void fsc_keep_places(const fsc_solid *s, int x, int y, int z, const float places[FSC_SURVEYED])
{
#ifdef __CUDACC__
    if (s->surface)
        asm("{ .reg .b16 a, b, c, d;"
            "cvt.rn.f16.f32 a, %4; cvt.rn.f16.f32 b, %5; cvt.rn.f16.f32 c, %6; cvt.rn.f16.f32 d, %7;"
            "sust.b.3d.v4.b16.zero [%0, {%1, %2, %3, %3}], {a, b, c, d}; }" ::"l"(s->surface),
            "r"(2 * x), "r"(y), "r"(z), "f"(fsc_for_half(places[0])), "f"(fsc_for_half(places[1])),
            "f"(fsc_for_half(places[2])), "f"(fsc_for_half(places[3])));
#else
    for (int i = 0; s->dense && i < FSC_SURVEYED && x + i < s->size[0]; i++)
        s->dense[((long long)z * s->size[1] + y) * s->size[0] + x + i] = places[i];
#endif
}

/* Keeps a run of places. True if one of them may be lone. */
FSC_INLINE int fsc_take_run(const fsc_survey *job, int x, int y, int z, const float places[FSC_SURVEYED])
{
    float steepest = 0, sum = places[0];
    fsc_keep_places(&job->solid, x, y, z, places);
    FSC_UNROLL
    for (int i = 1; i < FSC_SURVEYED; i++) {
        steepest = fsc_larger(fabsf(places[i] - places[i - 1]), steepest);
        sum += places[i];
    }
    return !fsc_finite(sum) || steepest > FSC_FAR_SPIKE ||
           (steepest > FSC_SPIKE && !fsc_is_common(job->found, FSC_MARK_SPIKE));
}

FSC_INLINE void fsc_survey_row(const fsc_survey *job, int x, int y, int z)
{
    const fsc_solid *s = &job->solid;
    const int last = s->size[0] - 1 - x;
    float places[FSC_SURVEYED];
    FSC_UNROLL
    for (int i = 0; i < FSC_SURVEYED; i++)
        places[i] = fsc_place_at(s, x + (i < last ? i : last), y, z);
    if (!fsc_take_run(job, x, y, z, places) && last > 0)
        return;
    FSC_NO_UNROLL
    for (int i = 0; i < FSC_SURVEYED && i <= last; i++) {
        const fsc_mark mark = {{x + i, y, z}, fsc_place_at(s, x + i, y, z)};
        fsc_mark_if_lone(job, mark);
    }
}

/* With all its loads under way together. Gives a bit for each row that needs a closer look. */
FSC_INLINE int fsc_survey_dense_rows(const fsc_survey *job, int x, int y, int z)
{
    fsc_run runs[FSC_SURVEYED];
    int unsure = 0;
    FSC_UNROLL
    for (int row = 0; row < FSC_SURVEYED; row++)
        runs[row] = *(const fsc_run *)fsc_voxel(&job->solid.cells, x, y + row, z);
    FSC_UNROLL
    for (int row = 0; row < FSC_SURVEYED; row++) {
        float places[FSC_SURVEYED];
        FSC_UNROLL
        for (int i = 0; i < FSC_SURVEYED; i++)
            places[i] = fsc_plain_place(&job->solid, runs[row].cell[i]);
        unsure |= fsc_take_run(job, x, y + row, z, places) << row;
    }
    return unsure;
}

/* One pass makes the copy, and finds the marks. */
FSC_INLINE void fsc_survey_cells(const fsc_survey *job, int index)
{
    const int *size = job->solid.size;
    const unsigned across = ((unsigned)size[0] + FSC_SURVEYED - 1) / FSC_SURVEYED;
    const unsigned down = ((unsigned)size[1] + FSC_SURVEYED - 1) / FSC_SURVEYED;
    const unsigned band = (unsigned)job->first_band + (unsigned)index / across;
    const int x = (int)((unsigned)index % across) * FSC_SURVEYED, y = (int)(band % down) * FSC_SURVEYED,
              z = (int)(band / down);
    const int is_whole = job->is_dense && x + FSC_SURVEYED <= size[0] && y + FSC_SURVEYED <= size[1];
    const int unsure = is_whole ? fsc_survey_dense_rows(job, x, y, z) : (1 << FSC_SURVEYED) - 1;
    FSC_NO_UNROLL
    for (int row = 0; unsure >> row && y + row < size[1]; row++)
        if (unsure >> row & 1)
            fsc_survey_row(job, x, y + row, z);
}

#endif
