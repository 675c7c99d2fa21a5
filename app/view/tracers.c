#include "tracers.h"

#include <stdlib.h>

#define SURVEY_SIDE 32        /* blocks, whose mean speeds give the usual one */
#define PIXELS_A_TRACER 240.0 /* unless their number is given */
#define STREAK_PIXELS 30.0    /* at the usual speed, while they are few */
#define SHORTEST_STREAK 8.0
#define MOST_SMOOTH_PIXELS 2e6 /* of all streaks together; more than that would hide each other's edges */
#define PIXELS_A_MOVE 1.5      /* at the usual speed, where the flow's own time is not known */

void tracers_close(tracers *t, const device *d)
{
    scratch_free(&t->places, d);
    scratch_free(&t->ink, d);
}

static int by_mean(const void *a, const void *b)
{
    const float first = ((const fsc_bin *)a)->mean, second = ((const fsc_bin *)b)->mean;
    return (first > second) - (first < second);
}

/* That three quarters of the moving blocks stay under; 0 if none moves. */
static fsc_status find_usual_speed(tracers *t, sampler *s, const pane_input *in, fsc_region region,
                                   double *out)
{
    const source speeds = blend_combine(in, FSC_MAGNITUDE, &in->with[TRACER_X], &in->with[TRACER_Y]);
    sample_request request = {region,
                              MIN(region.width, SURVEY_SIDE),
                              MIN(region.height, SURVEY_SIDE),
                              {0, t->units > 0 ? t->units : 1},
                              .region_only = true};
    sample_totals totals;
    TRY(sampler_gather(s, &speeds, &request, &totals));
    if (totals.high > 0 && fabsl(log2l(totals.high * request.units.scale)) > 60) {
        request.units.scale = t->units = ldexp(1, -CLAMP(ilogbl(totals.high), -1000, 1000));
        TRY(sampler_gather(s, &speeds, &request, &totals));
    }
    fsc_bin bins[SURVEY_SIDE * SURVEY_SIDE];
    size_t moving = 0;
    TRY(sampler_read_bins(s, bins, request.columns * request.rows));
    t->meets_nan = false;
    for (int i = 0; i < request.columns * request.rows; i++) {
        t->meets_nan = t->meets_nan || bins[i].missing > 0;
        if (bins[i].mean > 0 && isfinite(bins[i].mean))
            bins[moving++] = bins[i];
    }
    qsort(bins, moving, sizeof *bins, by_mean);
    *out = moving ? bins[moving * 3 / 4].mean / request.units.scale : 0;
    return FSC_OK;
}

static bool covers_the_same(const fsc_tracers *a, const fsc_tracers *b)
{
    return a->count == b->count && memcmp(&a->region, &b->region, sizeof a->region) == 0;
}

static void plan_streaks(tracers *t, fsc_tracers *job, const look *l, double scale)
{
    const double area = (double)job->columns * job->rows;
    job->count = l->tracer_count ? l->tracer_count : MAX((int)(area / (PIXELS_A_TRACER * scale * scale)), 1);
    const double across = sqrt((double)job->count * job->columns / job->rows);
    job->homes_across = (int)CLAMP(across, 1, job->count);
    job->streak = (float)CLAMP(4 * area / job->count, SHORTEST_STREAK, STREAK_PIXELS * scale);
    job->smooth = (double)job->count * job->streak < MOST_SMOOTH_PIXELS;
    /* Streaks of either sign add up as a random walk does. */
    t->contrast = (float)(1.6 / sqrt(1 + 5 * job->count * (double)job->streak / area));
}

fsc_status tracers_move(tracers *t, sampler *s, painter_set *painters, const pane_input *in, const look *l,
                        const stage *on, coverage grid)
{
    const device *d = s->device;
    fsc_tracers job = {.flow = {in->with[TRACER_X].array.first, in->with[TRACER_Y].array.first},
                       .mask = in->with[MASK].array.first,
                       .width = on->field[0],
                       .height = on->field[1],
                       .region = grid.region,
                       .columns = grid.columns,
                       .rows = grid.rows};
    double usual;
    TRY(find_usual_speed(t, s, in, grid.region, &usual));
    plan_streaks(t, &job, l, on->text_scale);
    const size_t pixels = (size_t)grid.columns * (size_t)grid.rows;
    job.restart = !covers_the_same(&job, &t->last) || in->clock < t->clock;
    t->last.count = 0; /* until their places are whole again */
    TRY(scratch_fit(&t->places, d, "tracers", (size_t)job.count * sizeof *job.places));
    TRY(scratch_fit(&t->ink, d, "streaks", pixels * sizeof *job.ink));
    job.places = t->places.memory.pointer;
    job.ink = t->ink.memory.pointer;

    const double step = l->tracer_step > 0 ? l->tracer_step : in->tracer_step;
    const double cells_a_pixel = (double)grid.region.width / grid.columns;
    const double elapsed = job.restart ? 0 : in->clock - t->clock;
    for (int axis = 0; axis < 2 && usual > 0; axis++)
        job.per_unit[axis] = look_cells_per_unit(l, on, axis) / fabs(look_cells_per_unit(l, on, 0)) / usual;
    job.time = (float)(step > 0      ? fmin(elapsed * step * usual, 1e30)
                       : elapsed > 0 ? PIXELS_A_MOVE * cells_a_pixel
                                     : 0);
    job.stride = (float)fmax(1, 3 * cells_a_pixel);
    job.moves = job.restart ? 0 : t->last.moves + (elapsed > 0);
    const bool can_follow = job.time < FSC_MOST_SUBSTEPS / 2.0 * job.stride;
    job.restart = job.restart || !can_follow;
    TRY(device_fill(d, job.ink, 0, pixels));
    TRY(painter_run(painters, PAINT_move_tracer, &job, 0, job.count));
    t->last = job;
    t->clock = in->clock;
    t->timed = step > 0 && can_follow;
    t->drawn = true;
    return FSC_OK;
}

fsc_traced tracers_over(const tracers *t, fsc_mesh mesh)
{
    return (fsc_traced){mesh, t->last.ink, t->last.columns, t->last.rows, t->contrast};
}
