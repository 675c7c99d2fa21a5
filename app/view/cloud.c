#include "cloud.h"

#define LONGER_SIDE (1 << 20) /* cells, which sets how far the camera can zoom */
#define MARGIN 0.04           /* round the points, as a share of their span */
#define MOST_ELONGATION 5     /* beyond which x and y are taken to have unlike units */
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

static void shape_stage(cloud *c, const look *l)
{
    const double sides[2] = {fabs(c->extent[0][1] - c->extent[0][0]),
                             fabs(c->extent[1][1] - c->extent[1][0])};
    const double longer = fmax(sides[0], sides[1]), depth = (c->heights[1] - c->heights[0]) / longer;
    const bool to_scale = fmin(sides[0], sides[1]) * MOST_ELONGATION >= longer;
    for (int axis = 0; axis < 2; axis++)
        c->cells[axis] = (int)(LONGER_SIDE * (to_scale ? sides[axis] / longer : axis ? 0.75 : 1));
    c->relief = l->relief != DEFAULT_RELIEF ? l->relief : CLAMP(depth, DEFAULT_RELIEF, 1.25);
}

fsc_status cloud_measure(cloud *c, sampler *s, const pane_input *in, const look *l)
{
    const sample_request request = cloud_request(in, s->capacity);
    double bounds[3][2] = {{0}};
    c->count = in->parts[0].width;
    c->unplaced = 0;
    c->pointed = -1;
    c->cut_off = false;
    for (int axis = 0; axis < MIN(in->count, 3); axis++) {
        const source along = blend_combine(in, FSC_ALONE, &in->parts[axis], NULL);
        sample_totals totals;
        TRY(sampler_gather(s, &along, &request, &totals));
        bounds[axis][0] = (double)totals.low;
        bounds[axis][1] = (double)totals.high;
        c->unplaced += axis < 2 || in->count == 4 ? totals.not_finite : 0;
    }
    memcpy(c->heights, bounds[2], sizeof c->heights);
    for (int axis = 0; axis < 2; axis++) {
        const bool given = l->extent[axis][0] != l->extent[axis][1], rises_up = axis == 1 && !l->counts_cells;
        const double *ends = l->extent[axis];
        c->cut_off |=
            given && (bounds[axis][0] < fmin(ends[0], ends[1]) || bounds[axis][1] > fmax(ends[0], ends[1]));
        widen(bounds[axis], MARGIN);
        for (int end = 0; end < 2; end++)
            c->extent[axis][end] = given ? l->extent[axis][end] : bounds[axis][end != rises_up];
    }
    shape_stage(c, l);
    return FSC_OK;
}

/* From the unit box of the visible region to the grid's pixels. */
static void aim(fsc_dots *job, const look *l, const stage *on, coverage grid)
{
    scene_constants camera = {0};
    camera_constants(&l->camera, on, grid, &camera);
    const float sizes[3] = {(float)grid.region.width, (float)grid.region.height, 1};
    const float pixels[2] = {(float)grid.columns, (float)grid.rows};
    for (int axis = 0; axis < 2 && stage_is_flat(on); axis++) {
        const float shrink = pixels[axis] / (float)on->picture[axis];
        job->transform[axis][axis] = (camera.rectangle[axis + 2] - camera.rectangle[axis]) * shrink;
        job->transform[3][axis] = camera.rectangle[axis] * shrink;
        job->transform[3][3] = 1;
    }
    for (int column = 0; column < 4 && !stage_is_flat(on); column++) {
        float clip[4]; /* a mesh's x and y count from the first cell's centre */
        for (int i = 0; i < 4; i++)
            clip[i] = column < 3
                          ? camera.transform[column][i] * sizes[column]
                          : camera.transform[3][i] - (camera.transform[0][i] + camera.transform[1][i]) / 2;
        const float placed[4] = {pixels[0] * (clip[3] + clip[0]) / 2, pixels[1] * (clip[3] - clip[1]) / 2,
                                 clip[2], clip[3]};
        memcpy(job->transform[column], placed, sizeof placed);
    }
}

fsc_status cloud_draw(cloud *c, painter_set *painters, const pane_input *in, const pane_summary *values,
                      const look *l, const stage *on)
{
    const coverage grid = values->drawn;
    const size_t pixels = (size_t)grid.columns * (size_t)grid.rows;
    const int first[2] = {grid.region.x, grid.region.y}, cells[2] = {grid.region.width, grid.region.height};
    const double in_sight = c->count * ((double)cells[0] / c->cells[0]) * ((double)cells[1] / c->cells[1]);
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
    for (int axis = 0; axis < 2; axis++) {
        const double cell = (c->extent[axis][1] - c->extent[axis][0]) / c->cells[axis];
        job->axes[axis] = in->parts[axis].array.first;
        job->origin[axis] = c->extent[axis][0] + cell * first[axis];
        job->scale[axis] = 1 / (cell * cells[axis]);
    }
    if (!stage_is_flat(on)) {
        job->axes[2] = in->parts[2].array.first;
        job->origin[2] = c->heights[0];
        job->scale[2] = c->heights[1] > c->heights[0] ? 1 / (c->heights[1] - c->heights[0]) : 0;
    }
    aim(job, l, on, grid);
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
    c->pointed = (int)(uint32_t)top - 1;
    if (c->pointed < 0)
        return FSC_OK;
    const source from = cloud_values(in);
    const sample_request one = {{c->pointed, 0, 1, 1}, 1, 1, PLAIN_UNITS, (int[]){c->pointed, 0}, true};
    sample_totals totals;
    TRY(sampler_gather(&values->sampler, &from, &one, &totals));
    values->summary.totals.probe = totals.probe;
    values->summary.totals.probed = true;
    return FSC_OK;
}
