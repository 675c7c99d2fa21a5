#include "cloud.h"

#define LONGER_SIDE (1 << 20) /* cells, which sets how far the camera can zoom */
#define MARGIN 0.04           /* round the points, as a share of their span */
#define MOST_ELONGATION 5     /* beyond which two axes are taken to have unlike units */
#define UNSEEN_STRETCH 0.005  /* as a share of a side */
#define LARGEST_DOT 4.5       /* its radius in pixels, at the text's usual size */

source cloud_values(const pane_input *in)
{
    return blend_combine(in, in->count == 2 ? FSC_COLUMN_NUMBER : FSC_ALONE, &in->parts[in->count - 1], NULL);
}

sample_request cloud_request(const pane_input *in, size_t capacity)
{
    const int count = in->parts[0].width;
    return (sample_request){{0, 0, count, 1}, (int)MIN((size_t)count / 256 + 1, capacity), 1, PLAIN_UNITS};
}

static void widen(double ends[2], double share)
{
    const double half = ends[1] / 2 - ends[0] / 2;
    const double more = half > 0 ? 2 * share * half : fmax(fabs(ends[0]) / 100, 0.5);
    ends[0] -= more;
    ends[1] += more;
}

/* An axis that is far shorter than the longest is stretched, since its units are probably others. */
static void shape_stage(cloud *c, const double box[3], stage *out)
{
    const int axes = stage_is_flat(out) ? 2 : 3;
    double spans[3], longest = 0;
    for (int axis = 0; axis < axes; axis++) {
        spans[axis] = fabs(c->extent[axis][1] / 2 - c->extent[axis][0] / 2);
        longest = fmax(longest, spans[axis]);
    }
    out->field[2] = 0;
    c->stretched = false;
    for (int axis = 0; axis < axes; axis++) {
        out->sides[axis] = spans[axis] * MOST_ELONGATION >= longest ? spans[axis] / longest : 0.75;
        if (axes == 3 && box[axis] > 0)
            out->sides[axis] = box[axis];
        out->field[axis] = (int)(LONGER_SIDE * out->sides[axis]);
        c->stretched |= fabs(out->sides[axis] - spans[axis] / longest) > UNSEEN_STRETCH * out->sides[axis];
    }
}

fsc_status cloud_measure(cloud *c, sampler *s, const pane_input *in, const look *l, stage *out)
{
    const sample_request request = cloud_request(in, s->capacity);
    c->count = in->parts[0].width;
    c->unplaced = 0;
    c->pointed = -1;
    c->cut_off = false;
    for (int axis = 0; axis < (stage_is_flat(out) ? 2 : 3); axis++) {
        const source along = blend_combine(in, FSC_ALONE, &in->parts[axis], NULL);
        const double *ends = l->extent[axis];
        const bool given = ends[0] != ends[1], from_top = axis == 1 && stage_is_flat(out) && !l->counts_cells;
        sample_totals totals;
        TRY(sampler_gather(s, &along, &request, &totals));
        double bounds[2] = {(double)totals.low, (double)totals.high};
        c->unplaced += totals.not_finite;
        c->cut_off |= given && (bounds[0] < fmin(ends[0], ends[1]) || bounds[1] > fmax(ends[0], ends[1]));
        widen(bounds, MARGIN);
        /* A box's axes all rise, since one that fell would turn a right-handed helix into a left-handed one.
         */
        const bool mirrors = !stage_is_flat(out) && ends[0] > ends[1];
        for (int end = 0; end < 2; end++)
            c->extent[axis][end] = given ? ends[end != mirrors] : bounds[end != from_top];
    }
    shape_stage(c, l->box, out);
    return FSC_OK;
}

/* These two go from the unit box of what is visible to the grid's pixels. */
static void aim_flat(fsc_dots *job, const look *l, const stage *on, coverage grid)
{
    scene_constants camera = {0};
    camera_constants(&l->camera, on, grid, &camera);
    for (int axis = 0; axis < 2; axis++) {
        const float shrink = (float)(axis ? grid.rows : grid.columns) / (float)on->picture[axis];
        job->transform[axis][axis] = (camera.rectangle[axis + 2] - camera.rectangle[axis]) * shrink;
        job->transform[3][axis] = camera.rectangle[axis] * shrink;
    }
    job->transform[3][3] = 1;
}

/* The kernel drops what is outside its unit box, so that is made the clip's. */
static void clip_box(fsc_dots *job, const double clip[3][2])
{
    for (int axis = 0; axis < 3; axis++) {
        const double kept = clip[axis][1] - clip[axis][0];
        job->origin[axis] += clip[axis][0] / job->scale[axis];
        job->scale[axis] /= kept;
        for (int i = 0; i < 4; i++) {
            job->transform[3][i] += (float)(clip[axis][0] * job->transform[axis][i]);
            job->transform[axis][i] *= (float)kept;
        }
    }
}

static void aim_at_box(fsc_dots *job, const look *l, const stage *on)
{
    const lens through = lens_of(&l->camera, on);
    job->transform[3][2] = -1; /* over the distance, which then rises with it */
    for (int axis = 0; axis < 3; axis++) {
        const double ahead = through.ahead[axis];
        const double rows[4] = {
            (through.centre[0] * ahead + through.focus * through.right[axis]) * job->columns / on->picture[0],
            (through.centre[1] * ahead - through.focus * through.up[axis]) * job->rows / on->picture[1], 0,
            ahead};
        for (int i = 0; i < 4; i++) {
            job->transform[axis][i] = (float)(rows[i] * on->sides[axis]);
            job->transform[3][i] -= (float)(rows[i] * through.eye[axis]);
        }
    }
    clip_box(job, l->clip);
}

fsc_status cloud_draw(cloud *c, painter_set *painters, const pane_input *in, const pane_summary *values,
                      const look *l, const stage *on)
{
    const coverage grid = values->drawn;
    const size_t pixels = (size_t)grid.columns * (size_t)grid.rows;
    const int first[3] = {grid.region.x, grid.region.y},
              cells[3] = {grid.region.width, grid.region.height, on->field[2]};
    const double in_sight =
        c->count * (stage_is_box(on) ? 1 / (l->camera.zoom * l->camera.zoom)
                                     : (double)cells[0] / on->field[0] * cells[1] / on->field[1]);
    TRY(scratch_fit(&c->tops, painters->device, "dots", pixels * sizeof *c->job.tops));
    fsc_dots *job = &c->job;
    *job =
        (fsc_dots){.values = cloud_values(in).array,
                   .columns = grid.columns,
                   .rows = grid.rows,
                   .radius = (float)fmin(0.3 * sqrt((double)pixels / in_sight), LARGEST_DOT * on->text_scale),
                   .order = !stage_is_flat(on)     ? FSC_NEARER_ON_TOP
                            : l->reduce == FSC_MAX ? FSC_HIGHER_ON_TOP
                            : l->reduce == FSC_MIN ? FSC_LOWER_ON_TOP
                                                   : FSC_LATER_ON_TOP,
                   .tops = c->tops.memory.pointer,
                   .units = values->units,
                   .warp = scale_warp(values->scale, values->units)};
    for (int axis = 0; axis < (stage_is_box(on) ? 3 : 2); axis++) {
        const double cell = (c->extent[axis][1] - c->extent[axis][0]) / on->field[axis];
        job->axes[axis] = in->parts[axis].array.first;
        job->origin[axis] = c->extent[axis][0] + cell * first[axis];
        job->scale[axis] = 1 / (cell * cells[axis]);
    }
    if (stage_is_box(on))
        aim_at_box(job, l, on);
    else
        aim_flat(job, l, on, grid);
    TRY(device_fill(painters->device, job->tops, 0, pixels * sizeof *job->tops / 4));
    return painter_run(painters, PAINT_draw_dot, job, 0, c->count);
}

fsc_status cloud_probe(cloud *c, reduction *values, const pane_input *in, const stage *on,
                       const double pixel[2])
{
    const device *d = values->sampler.device;
    const int column = CLAMP((int)(pixel[0] * c->job.columns / on->picture[0]), 0, c->job.columns - 1);
    const int row = CLAMP((int)(pixel[1] * c->job.rows / on->picture[1]), 0, c->job.rows - 1);
    unsigned long long top = 0;
    TRY(device_copy(d, &top, c->job.tops + (size_t)row * (size_t)c->job.columns + column, sizeof top));
    TRY(device_wait(d));
    c->pointed = fsc_point_of_top(top);
    const source from = cloud_values(in);
    return c->pointed < 0 ? FSC_OK : reduction_probe(values, &from, c->pointed, 0);
}
