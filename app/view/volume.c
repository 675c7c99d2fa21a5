#include "volume.h"

#include "colormap.h"

#include <stdlib.h>

#define DENSITY 40.0          /* at the end of the range, and at an opacity of 1 */
#define FEWEST_SAMPLES 192    /* along the longest side, where that has fewer cells */
#define UNDER_LOG_RANGE 0.25F /* of the range: as far below it as a value counts between cells */
#define THINNEST_SIDE 1e-4
#define MARK_REACH 7 /* pixels, within which the pointer is on one */

_Static_assert(FSC_TINTS == COLORMAP_ENTRIES, "a tint for each colour");

void volume_close(volume *v, const device *d)
{
    solid_copy_free(&v->copy, d);
    scratch_free(&v->tints, d);
    scratch_free(&v->found, d);
    scratch_free(&v->picked, d);
}

/* Along an axis with no extent, a cell is as long as it is along x. */
void volume_shape_stage(const source *cells, const look *l, stage *out)
{
    double longest = 0;
    source_size(cells, out->field);
    for (int axis = 0; axis < 3; axis++) {
        const double given = fabs(l->extent[axis][1] / 2 - l->extent[axis][0] / 2);
        out->sides[axis] = given > 0 ? given : out->field[axis] * (axis ? out->sides[0] / out->field[0] : 1);
        out->sides[axis] = l->box[axis] > 0 ? l->box[axis] : out->sides[axis];
        longest = fmax(longest, out->sides[axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        out->sides[axis] = fmax(out->sides[axis] / longest, THINNEST_SIDE);
}

int volume_cut(const look *l, int axis, int cells)
{
    return (int)fmin(l->cuts[axis] * cells, cells - 1);
}

static fsc_layout by_layers(fsc_layout array, int rows)
{
    array.layer_stride = array.layer_rows ? array.layer_stride : rows * array.row_stride;
    array.layer_rows = 0;
    return array;
}

/* The clearest value is the nearest to 0. A thin box is denser, so that it hides as much as a cube. */
static fsc_status send_tints(volume *v, const device *d, const pane_summary *s, const look *l,
                             const double sides[3])
{
    const double clearest = s->low < s->high ? CLAMP(scale_place(s->scale, s->low, s->high, 0), 0, 1) : 0;
    const double density = DENSITY * l->opacity * (1 / sides[0] + 1 / sides[1] + 1 / sides[2]) / 3;
    uint8_t colours[COLORMAP_ENTRIES][4];
    fsc_tint tints[FSC_TINTS];
    colormap_load(l->colormap, colours);
    for (int i = 0; i < FSC_TINTS; i++) {
        const double away = (i / (FSC_TINTS - 1.0) - clearest) / fmax(clearest, 1 - clearest);
        tints[i] =
            (fsc_tint){{(float)colours[i][0] / 255, (float)colours[i][1] / 255, (float)colours[i][2] / 255},
                       (float)(density * away * away)};
    }
    if (v->tints.bytes && memcmp((const char *)tints, (const char *)v->sent, sizeof tints) == 0)
        return FSC_OK;
    memcpy(v->sent, tints, sizeof tints);
    TRY(scratch_fit(&v->tints, d, "tints", sizeof tints));
    return device_copy(d, v->tints.memory.pointer, v->sent, sizeof tints);
}

static void aim_rays(fsc_cast *job, const look *l, const stage *on)
{
    const lens through = lens_of(&l->camera, on);
    const double pixel[2] = {on->picture[0] / (double)job->columns, on->picture[1] / (double)job->rows};
    const double left = (pixel[0] / 2 - through.centre[0]) / through.focus,
                 top = (pixel[1] / 2 - through.centre[1]) / through.focus;
    for (int axis = 0; axis < 3; axis++) {
        const double cell = on->sides[axis] / on->field[axis];
        job->cell[axis] = (float)cell;
        job->eye[axis] = (float)(through.eye[axis] / cell);
        job->ahead[axis] =
            (float)((through.ahead[axis] + left * through.right[axis] - top * through.up[axis]) / cell);
        job->across[axis] = (float)(pixel[0] * through.right[axis] / through.focus / cell);
        job->down[axis] = (float)(-pixel[1] * through.up[axis] / through.focus / cell);
        job->low[axis] = (float)(l->clip[axis][0] * on->field[axis]);
        job->high[axis] = (float)(l->clip[axis][1] * on->field[axis]);
        job->cuts[axis] = volume_cut(l, axis, on->field[axis]);
        job->sun[axis] = (float)through.sun[axis];
        job->background[axis] = scene_background(l->light)[axis];
    }
    job->pixel = (float)(pixel[0] / through.focus);
    job->stride = (float)fmin(MAX(MAX(on->field[0], on->field[1]), on->field[2]) / (double)FEWEST_SAMPLES, 1);
}

static int by_cell(const void *a, const void *b)
{
    return memcmp(((const fsc_mark *)a)->cell, ((const fsc_mark *)b)->cell, sizeof(int[3]));
}

/* In an order that does not depend on which thread found them. */
static void keep_rare_marks(volume *v, fsc_marks *found)
{
    v->mark_count = 0;
    for (int kind = FSC_MARK_KINDS - 1; kind >= 0; kind--) {
        const unsigned count = found->counts[kind] <= FSC_MOST_MARKS ? found->counts[kind] : 0;
        qsort(found->marks[kind], count, sizeof(fsc_mark), by_cell);
        for (const fsc_mark *m = found->marks[kind]; m < found->marks[kind] + count; m++) {
            bool in_sight = true;
            for (int axis = 0; axis < 3; axis++)
                in_sight = in_sight && (float)m->cell[axis] + 1 > v->job.low[axis] &&
                           (float)m->cell[axis] < v->job.high[axis];
            v->marks[v->mark_count] = *m;
            v->marks[v->mark_count].place += v->job.solid.zero;
            v->mark_count += in_sight;
        }
    }
}

static int style_of(const look *l)
{
    static const int by_reduce[] = {[FSC_AUTO] = FSC_CAST_VOLUME,
                                    [FSC_MEAN] = FSC_CAST_MEAN,
                                    [FSC_MAX] = FSC_CAST_MAX,
                                    [FSC_MIN] = FSC_CAST_MIN};
    return l->mode == FSC_VIEW_ISO      ? FSC_CAST_ISO
           : l->mode == FSC_VIEW_SLICES ? FSC_CAST_SLICES
                                        : by_reduce[l->reduce];
}

/* Cutting them to what a copy holds would change a mean, and even its sign. */
static bool has_far_values(const pane_summary *s)
{
    return s->scale.kind != FSC_LOG &&
           (scale_place(s->scale, s->low, s->high, s->totals.low) <= -FSC_FARTHEST_PLACE ||
            scale_place(s->scale, s->low, s->high, s->totals.high) >= FSC_FARTHEST_PLACE);
}

bool volume_has_cells_under_a_pixel(const volume *v)
{
    const fsc_cast *job = &v->job;
    double squared = 0, smallest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        squared += pow((job->eye[axis] - job->solid.size[axis] / 2.0) * job->cell[axis], 2);
        smallest = job->solid.size[axis] > 1 ? fmin(smallest, job->cell[axis]) : smallest;
    }
    return smallest < sqrt(squared) * job->pixel;
}

fsc_status volume_aim(volume *v, painter_set *painters, const source *cells, const pane_summary *values,
                      const look *l, const stage *on)
{
    const device *d = painters->device;
    const fsc_scale range = scale_range(values->scale, values->units, values->low, values->high);
    v->level =
        l->has_level ? l->level : scale_undo(values->scale, values->units, fsc_value_at_level(range, 0.5F));
    const double level_place = scale_place(values->scale, values->low, values->high, v->level);
    fsc_marks found;
    TRY(send_tints(v, d, values, l, on->sides));
    fsc_cast *job = &v->job;
    *job = (fsc_cast){.solid = {by_layers(cells->array.first, on->field[1]),
                                by_layers(cells->array.mask, on->field[1]),
                                {on->field[0], on->field[1], on->field[2]},
                                values->units,
                                scale_warp(values->scale, values->units),
                                l->mode == FSC_VIEW_ISO
                                    ? scale_range_from(values->scale, values->units, range, v->level)
                                    : range,
                                l->mode == FSC_VIEW_ISO ? (float)level_place : 0},
                      .style = style_of(l),
                      .reduce = l->reduce,
                      .has_gaps = values->totals.not_finite + values->totals.absent > 0,
                      .tints = v->tints.memory.pointer,
                      .columns = values->drawn.columns,
                      .rows = values->drawn.rows};
    aim_rays(job, l, on);
    job->solid.lowest_log =
        job->style == FSC_CAST_MEAN ? -FSC_FARTHEST_PLACE : fminf(-job->solid.zero, 0) - UNDER_LOG_RANGE;
    job->solid.is_unbounded = job->style == FSC_CAST_MEAN && has_far_values(values);
    if (l->mode != FSC_VIEW_SLICES && !job->solid.is_unbounded)
        TRY(solid_copy_fit(&v->copy, d, &job->solid));
    TRY(solid_survey(painters, &job->solid, &v->found, &found));
    keep_rare_marks(v, &found);
    return FSC_OK;
}

void volume_project_mark(const fsc_mark *mark, const lens *through, const stage *on, double pixel[2])
{
    double share[3];
    for (int axis = 0; axis < 3; axis++)
        share[axis] = (mark->cell[axis] + 0.5) / on->field[axis];
    lens_project(through, share, pixel);
}

static fsc_status pick(volume *v, painter_set *painters, const look *l, const stage *on,
                       const double pixel[2])
{
    const device *d = painters->device;
    const lens through = lens_of(&l->camera, on);
    for (int i = v->mark_count - 1; i >= 0; i--) {
        double at[2];
        volume_project_mark(&v->marks[i], &through, on, at);
        if (hypot(at[0] - pixel[0], at[1] - pixel[1]) < MARK_REACH * on->text_scale) {
            memcpy(v->pointed, v->marks[i].cell, sizeof v->pointed);
            return FSC_OK;
        }
    }
    const int column = CLAMP((int)(pixel[0] * v->job.columns / on->picture[0]), 0, v->job.columns - 1);
    const int row = CLAMP((int)(pixel[1] * v->job.rows / on->picture[1]), 0, v->job.rows - 1);
    TRY(scratch_fit(&v->picked, d, "picked cell", sizeof v->pointed));
    v->job.picked = v->picked.memory.pointer;
    TRY(painter_run(painters, PAINT_pick_cell, &v->job, row * v->job.columns + column, 1));
    TRY(device_copy(d, v->pointed, v->job.picked, sizeof v->pointed));
    return device_wait(d);
}

fsc_status volume_probe(volume *v, painter_set *painters, reduction *values, const source *cells,
                        const look *l, const stage *on, const double pixel[2])
{
    TRY(pick(v, painters, l, on, pixel));
    return v->pointed[0] < 0
               ? FSC_OK
               : reduction_probe(values, cells, v->pointed[0], v->pointed[2] * on->field[1] + v->pointed[1]);
}
