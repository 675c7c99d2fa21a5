/* A ray for each pixel, through a 3D array. The CPU and the GPU share this. */
#ifndef FSC_RAYS_H
#define FSC_RAYS_H

#include "solid.h"

#define FSC_MOST_SAMPLES 4096 /* along one ray */
#define FSC_MOST_ACROSS 32    /* samples of a slice, each way across one pixel */
#define FSC_TINTS 256

enum { FSC_CAST_VOLUME, FSC_CAST_MEAN, FSC_CAST_MAX, FSC_CAST_MIN, FSC_CAST_ISO, FSC_CAST_SLICES };

/* An entry of the colour map, and how much of a ray it takes for each unit of length. */
typedef struct FSC_ONE_LOAD {
    float rgb[3], density;
} fsc_tint;

/* Places are in cells from the array's corner. Lengths are in units of the box's longest side. */
typedef struct {
    fsc_solid solid;
    int style;
    int reduce;                                 /* of the cells under a slice's pixel */
    float eye[3], ahead[3], across[3], down[3]; /* a pixel's ray goes ahead + column * across + row * down */
    float cell[3];                              /* its sides, as lengths */
    float pixel;                                /* its width, at a length of 1 from the eye */
    float low[3], high[3];                      /* of what is not clipped */
    int cuts[3];                                /* the slices' cells */
    float sun[3];                               /* a unit vector */
    float stride;                               /* cells between samples */
    int has_gaps;                               /* cells that are absent, or not finite */
    const fsc_tint *tints;
    float background[3];
    int columns, rows;
    int in_patches; /* items go through the pixels in patches, which suits caches, and not row by row */
    fsc_vertex *vertices;
    int *picked; /* a cell's x, y and z */
} fsc_cast;

/* Its points are eye + t * way. */
typedef struct {
    float way[3];
    float length;       /* of `way` */
    float enter, leave; /* the two t at which it meets the box */
} fsc_line;

typedef struct {
    float rgb[3], clear; /* what it has gathered, and the share of the background that still shows */
    float fog;           /* the length that it has run through cells that are not finite */
    float strongest;     /* the t of what is seen most; negative for nothing */
    float absent;        /* how strongly it is striped */
} fsc_sight;

FSC_INLINE fsc_line fsc_line_through(const fsc_cast *job, int column, int row)
{
    fsc_line line = {{0, 0, 0}, 0, 0, INFINITY};
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float way = line.way[axis] =
            job->ahead[axis] + (float)column * job->across[axis] + (float)row * job->down[axis];
        const float a = (job->low[axis] - job->eye[axis]) / way, b = (job->high[axis] - job->eye[axis]) / way;
        line.enter = fsc_larger(fsc_smaller(a, b), line.enter);
        line.leave = fsc_smaller(fsc_larger(a, b), line.leave);
        line.length += way * job->cell[axis] * way * job->cell[axis];
    }
    line.length = sqrtf(line.length);
    return line;
}

FSC_INLINE void fsc_point_on(const fsc_cast *job, const fsc_line *line, float t, float at[3])
{
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        at[axis] = fmaf(t, line->way[axis], job->eye[axis]);
}

/* The steps between its ends. */
FSC_INLINE int fsc_count_steps(const fsc_cast *job, const fsc_line *line)
{
    const float *way = line->way;
    const float cells =
        (line->leave - line->enter) * sqrtf(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
    return (int)fsc_smaller(cells / job->stride + 1, FSC_MOST_SAMPLES);
}

FSC_INLINE float fsc_fill_gap(const fsc_cast *job, const float at[3], float place)
{
    return job->has_gaps && !fsc_finite(place) ? fsc_place_beside_gaps(&job->solid, at) : place;
}

/* NaN if it has no value there, and then it may add to the fog. */
FSC_INLINE float fsc_sample_at(const fsc_cast *job, const fsc_line *line, float t, float step,
                               fsc_sight *sight)
{
    float at[3];
    fsc_point_on(job, line, t, at);
    const float place = fsc_sample(&job->solid, at);
    if (!job->has_gaps || fsc_finite(place))
        return place;
    const float beside = fsc_place_beside_gaps(&job->solid, at);
    sight->fog += fsc_finite(beside) || fsc_is_absent(beside) ? 0 : step * line->length;
    return beside;
}

FSC_INLINE fsc_tint fsc_tint_at(const fsc_cast *job, float place)
{
    return job->tints[(int)fmaf(fsc_unit_clamp(place), FSC_TINTS - 1, 0.5F)];
}

FSC_INLINE void fsc_see_opaque(const fsc_cast *job, fsc_sight *sight, float t, float place, float light,
                               float gloss)
{
    const fsc_tint tint = fsc_tint_at(job, place);
    FSC_UNROLL
    for (int i = 0; i < 3; i++)
        sight->rgb[i] = tint.rgb[i] * light + gloss;
    sight->clear = 0;
    sight->strongest = t;
}

FSC_INLINE void fsc_cast_volume(const fsc_cast *job, const fsc_line *line, fsc_sight *sight)
{
    const int steps = fsc_count_steps(job, line);
    const float step = (line->leave - line->enter) / (float)steps, length = step * line->length;
    float most = 0;
    for (int i = 0; i < steps && sight->clear > 0.004F; i++) {
        const float t = fmaf((float)i + 0.5F, step, line->enter),
                    place = fsc_sample_at(job, line, t, step, sight);
        const fsc_tint tint = fsc_tint_at(job, place);
        const float thickness = fsc_finite(place) ? tint.density * length : 0;
        /* 1 - exp(-thickness), closely enough. */
        const float taken = sight->clear * fsc_smaller(fsc_divide(thickness, fmaf(0.5F, thickness, 1)), 1);
        FSC_UNROLL
        for (int c = 0; c < 3; c++)
            sight->rgb[c] = fmaf(taken, tint.rgb[c], sight->rgb[c]);
        sight->clear -= taken;
        sight->strongest = taken > most ? t : sight->strongest;
        most = fsc_larger(taken, most);
    }
}

/* A thin sheet's peak lies between two samples. Gives sign * place there, and moves `t` to it. */
FSC_INLINE float fsc_climb(const fsc_cast *job, const fsc_line *line, float sign, float step, float best,
                           float *t)
{
    float middle = *t;
    FSC_NO_UNROLL
    for (int i = 0; i < 10; i++) {
        float at[3];
        step *= i % 2 ? -1.0F : 0.5F;
        middle = i % 2 ? middle : *t;
        const float tried = fsc_smaller(fsc_larger(middle + step, line->enter), line->leave);
        fsc_point_on(job, line, tried, at);
        const float height = sign * fsc_fill_gap(job, at, fsc_sample(&job->solid, at));
        *t = height > best ? tried : *t;
        best = fsc_larger(height, best);
    }
    return best;
}

FSC_INLINE void fsc_cast_projection(const fsc_cast *job, const fsc_line *line, fsc_sight *sight)
{
    const int steps = fsc_count_steps(job, line);
    const float step = (line->leave - line->enter) / (float)steps,
                sign = job->style == FSC_CAST_MIN ? -1.0F : 1.0F;
    float best = -INFINITY, best_t = 0, sum = 0, count = 0;
    for (int i = 0; i < steps; i++) {
        const float t = fmaf((float)i + 0.5F, step, line->enter),
                    place = fsc_sample_at(job, line, t, step, sight);
        best_t = sign * place > best ? t : best_t;
        best = fsc_larger(sign * place, best);
        sum += fsc_finite(place) ? place : 0;
        count += (float)fsc_finite(place);
    }
    if (count == 0)
        return;
    const float place =
        job->style == FSC_CAST_MEAN ? sum / count : sign * fsc_climb(job, line, sign, step, best, &best_t);
    fsc_see_opaque(job, sight, best_t, place, 1, 0);
}

/* From the array itself, since a copy's rounding would show as bands. Both sides are lit alike. */
FSC_INLINE void fsc_see_surface(const fsc_cast *job, const fsc_line *line, float t, fsc_sight *sight)
{
    float slope[3] = {0, 0, 0}, sides[3] = {0, 0, 0}, squared = 0, toward_eye = 0, toward_sun = 0,
          eye_to_sun = 0;
    FSC_NO_UNROLL
    for (int i = 0; i < 6; i++) {
        const float side = i % 2 ? 1.0F : -1.0F;
        float at[3];
        fsc_point_on(job, line, t, at);
        FSC_UNROLL
        for (int axis = 0; axis < 3; axis++)
            at[axis] += axis == i / 2 ? side : 0;
        const float place = fsc_fill_gap(job, at, fsc_place_between(&job->solid, at));
        FSC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int counts = axis == i / 2 && fsc_finite(place);
            slope[axis] += counts ? side * place / job->cell[axis] : 0;
            sides[axis] += (float)counts;
        }
    }
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        slope[axis] *= sides[axis] == 1 ? 2.0F : 1.0F; /* from the surface itself, whose place is 0 */
    const float steepest =
        fsc_larger(fsc_larger(fabsf(slope[0]), fabsf(slope[1])), fsc_larger(fabsf(slope[2]), 2e-38F));
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float back = -line->way[axis] * job->cell[axis] / line->length;
        slope[axis] /= steepest; /* or its square may be too small for a float */
        squared += slope[axis] * slope[axis];
        toward_eye += slope[axis] * back;
        toward_sun += slope[axis] * job->sun[axis];
        eye_to_sun += back * job->sun[axis];
    }
    const float unit = squared > 0 ? copysignf(1 / sqrtf(squared), toward_eye) : 0;
    float gloss = fsc_larger((toward_eye + toward_sun) * unit / sqrtf(2 + 2 * eye_to_sun), 0);
    FSC_UNROLL
    for (int i = 0; i < 5; i++)
        gloss *= gloss;
    fsc_see_opaque(job, sight, t, job->solid.zero,
                   0.2F + 0.25F * toward_eye * unit + 0.7F * fsc_larger(toward_sun * unit, 0), 0.25F * gloss);
}

FSC_INLINE int fsc_crosses(float before, float after)
{
    return (before < 0 && after >= 0) || (before >= 0 && after < 0);
}

#define FSC_NEAR_MISS 1.7F /* a sample is so many times nearer to the level than the one beside it */
#define FSC_STRIDES 6

/* Passes over the samples from the i-th, if all keep well clear of the level. They are fetched together,
 * which hides the wait for each. */
FSC_INLINE int fsc_strides_on(const fsc_cast *job, const fsc_line *line, int i, float step, float *earlier,
                              float *before)
{
    float low = fsc_smaller(*earlier, *before), high = fsc_larger(*earlier, *before), sum = 0,
          places[FSC_STRIDES];
    FSC_UNROLL
    for (int k = 0; k < FSC_STRIDES; k++) {
        float at[3];
        fsc_point_on(job, line, fmaf((float)(i + k), step, line->enter), at);
        places[k] = fsc_sample(&job->solid, at);
    }
    FSC_UNROLL
    for (int k = 0; k < FSC_STRIDES; k++) {
        low = fsc_smaller(places[k], low);
        high = fsc_larger(places[k], high);
        sum += places[k];
    }
    if (!fsc_finite(sum) || !(FSC_NEAR_MISS * low > high || FSC_NEAR_MISS * high < low))
        return 0;
    *earlier = places[FSC_STRIDES - 2];
    *before = places[FSC_STRIDES - 1];
    return 1;
}

FSC_INLINE void fsc_cast_iso(const fsc_cast *job, const fsc_line *line, fsc_sight *sight)
{
    const int steps = fsc_count_steps(job, line);
    const float step = (line->leave - line->enter) / (float)steps;
    float before = fsc_sample_at(job, line, line->enter, 0, sight), earlier = before, crossing = -1;
    for (int i = 1; i <= steps && crossing < 0; i++) {
        if (job->solid.texture && i % FSC_STRIDES == 1 &&
            fsc_strides_on(job, line, i, step, &earlier, &before)) {
            i += FSC_STRIDES - 1;
            continue;
        }
        const float t = fmaf((float)i, step, line->enter), place = fsc_sample_at(job, line, t, step, sight);
        const float gap = fabsf(before), left = fabsf(earlier), right = fabsf(place);
        if (fsc_crosses(before, place)) {
            crossing = t - step * place / (place - before);
        } else if (gap <= left && gap <= right && FSC_NEAR_MISS * gap < fsc_larger(left, right)) {
            float peak_t = t - step;
            const float peak = fsc_climb(job, line, before < 0 ? 1.0F : -1.0F, step, -gap, &peak_t);
            const int is_late = peak_t > t - step;
            const float from_t = t - (is_late ? step : 2 * step), from = is_late ? gap : left;
            crossing = peak > 0 ? from_t + (peak_t - from_t) * from / (from + peak) : -1;
        }
        earlier = before;
        before = place;
    }
    if (crossing >= 0)
        fsc_see_surface(job, line, crossing, sight);
}

/* How far the next pixel's point is from this one's, which is at `t` on a slice across the axis `met`. Gives
 * the samples that it takes to miss no cell on the way. */
FSC_INLINE int fsc_span_pixel(const fsc_line *line, const float next[3], int met, float t, float span[3])
{
    float slant = 0, cells = 0;
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        slant = axis == met ? next[axis] / line->way[axis] : slant;
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        span[axis] = axis == met ? 0 : t * (next[axis] - slant * line->way[axis]);
        cells = fsc_larger(fabsf(span[axis]), cells);
    }
    return cells > 1 ? (int)fsc_smaller(2 * cells + 1, FSC_MOST_ACROSS) : 1;
}

/* Reduces a pixel's cells. Taking one of them would break thin lines, and invent fringes. */
FSC_INLINE float fsc_value_in_pixel(const fsc_cast *job, const fsc_line *line, int met, float t,
                                    fsc_sight *sight)
{
    float across[3], down[3], mean = 0, low = INFINITY, high = -INFINITY;
    const int columns = fsc_span_pixel(line, job->across, met, t, across),
              rows = fsc_span_pixel(line, job->down, met, t, down);
    int finite = 0, absent = 0;
    FSC_NO_UNROLL
    for (int i = 0; i < columns * rows; i++) {
        const int row = i / columns;
        const float right = ((float)(i - row * columns) + 0.5F) / (float)columns - 0.5F,
                    below = ((float)row + 0.5F) / (float)rows - 0.5F;
        float at[3];
        fsc_point_on(job, line, t, at);
        FSC_UNROLL
        for (int axis = 0; axis < 3; axis++)
            at[axis] += right * across[axis] + below * down[axis];
        const float value = fsc_nearest_value(&job->solid, at);
        absent += fsc_is_absent(value);
        if (!fsc_finite(value))
            continue;
        const float share = fsc_divide(1, (float)++finite);
        mean += share * value - share * mean; /* a sum could overflow */
        low = fsc_smaller(value, low);
        high = fsc_larger(value, high);
    }
    const int faulty = columns * rows - finite - absent;
    /* The roots keep whichever is rarer in sight: a thin wall, or a thin sheet among blank cells. */
    const float blank = sqrtf((float)absent) / (sqrtf((float)absent) + sqrtf((float)finite));
    sight->absent = faulty ? 0 : finite ? fsc_smaller(blank, 0.5F) : 1;
    sight->fog = !faulty ? 0 : finite ? 1 : INFINITY;
    return !finite ? 0 : job->reduce == FSC_MAX ? high : job->reduce == FSC_MIN ? low : mean;
}

/* Cells in their own colours. A line marks where two slices meet. */
FSC_INLINE void fsc_cast_slices(const fsc_cast *job, const fsc_line *line, fsc_sight *sight)
{
    float nearest = INFINITY, at[3], light = 1;
    int met = 0;
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float t = ((float)job->cuts[axis] + 0.5F - job->eye[axis]) / line->way[axis];
        met = t >= line->enter && t <= line->leave && t < nearest ? axis : met;
        nearest = t >= line->enter && t <= line->leave ? fsc_smaller(t, nearest) : nearest;
    }
    if (!fsc_finite(nearest))
        return;
    fsc_point_on(job, line, nearest, at);
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis != met &&
            fabsf(at[axis] - (float)job->cuts[axis] - 0.5F) * job->cell[axis] < 0.7F * nearest * job->pixel)
            light = 0.45F;
    const float value = fsc_value_in_pixel(job, line, met, nearest, sight);
    fsc_see_opaque(job, sight, nearest, fsc_place_of(&job->solid, value), light, 0);
}

FSC_INLINE fsc_sight fsc_look_along(const fsc_cast *job, const fsc_line *line)
{
    fsc_sight sight = {{0, 0, 0}, 1, 0, -1, 0};
    if (!(line->enter < line->leave))
        return sight;
    if (job->style == FSC_CAST_VOLUME)
        fsc_cast_volume(job, line, &sight);
    else if (job->style == FSC_CAST_ISO)
        fsc_cast_iso(job, line, &sight);
    else if (job->style == FSC_CAST_SLICES)
        fsc_cast_slices(job, line, &sight);
    else
        fsc_cast_projection(job, line, &sight);
    return sight;
}

/* Writes a colour, as fsc_write_colours does. Any fog shows, and none hides what is behind it. */
FSC_INLINE void fsc_cast_ray(const fsc_cast *job, int index)
{
    const int high = job->in_patches ? 4 : 1, top = index / (high * job->columns) * high;
    const int rows = job->rows - top < high ? job->rows - top : high, within = index - top * job->columns;
    const int column = within / rows, row = top + within % rows;
    const fsc_line line = fsc_line_through(job, column, row);
    const fsc_sight sight = fsc_look_along(job, &line);
    fsc_vertex v = {(float)column, (float)row, 0, FSC_LIGHT_ABSENT};
    FSC_UNROLL
    for (int i = 0; i < 3; i++)
        v.value = 256 * v.value +
                  floorf(255 * fsc_unit_clamp(sight.rgb[i] + sight.clear * job->background[i]) + 0.5F);
    if (sight.absent < 1)
        v.light =
            !fsc_finite(sight.fog)
                ? FSC_LIGHT_NOT_FINITE
                : fsc_pack_light(1, sight.fog > 0 ? fsc_smaller(0.3F + sight.fog, 0.6F) : 0, sight.absent);
    job->vertices[row * job->columns + column] = v;
}

/* The item is a pixel, counted row by row. Its x is -1 if nothing is seen there. */
FSC_INLINE void fsc_pick_cell(const fsc_cast *job, int index)
{
    const fsc_line line = fsc_line_through(job, index % job->columns, index / job->columns);
    const float t = fsc_look_along(job, &line).strongest;
    float at[3];
    fsc_point_on(job, &line, t, at);
    FSC_UNROLL
    for (int axis = 0; axis < 3; axis++)
        job->picked[axis] = t < 0 ? -1 : fsc_cell_along(&job->solid, axis, at[axis]);
}

#endif
