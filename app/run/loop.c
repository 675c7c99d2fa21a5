/* The frame loop. */
#include "run/run.h"

#define SHORTEST_FRAME (1.0 / 75) /* where there is no vertical blank to wait for */
#define IDLE_SECONDS 0.1          /* between looks at the field file and for signals */

/* Steps between looks for a signal: about a tenth of a second's worth, in whole passes of any depth. */
static long long steps_at_a_time(const field *f)
{
    const double updates = (double)f->pass.width * f->pass.height * f->rule->info.channel_count;
    const double steps = (f->compute->device ? 1e11 : 2e8) / updates;
    return steps >= 24 ? 24 * (long long)fmin(steps / 24, 4000) : MAX(f->depth, 1);
}

static bool through_lab(const run *r)
{
    return lab_any_on(&r->lab) || r->lab.native_bytes;
}

static fsc_status advance(run *r, long long steps)
{
    field *f = &r->subject->field;
    while (steps > 0 && !os_caught_signal()) {
        const long long now = MIN(steps, steps_at_a_time(f));
        const long long before = f->pass.step;
        const fsc_status status = field_advance(f, now);
        r->journal.steps += f->pass.step - before;
        if (status == FSC_ERROR_ARGUMENT && f->rule->guard && f->rule->guard->cause)
            return FSC_OK; /* for survive_crash */
        TRY(status);
        TRY(compute_wait(f->compute));
        steps -= now;
    }
    return FSC_OK;
}

static fsc_status begin_frame(run *r, long long steps)
{
    if (!through_lab(r))
        TRY(viewer_map_ahead(r->viewer));
    const fsc_status status = advance(r, steps);
    if (status != FSC_OK)
        viewer_unmap(r->viewer);
    return status;
}

static fsc_status transfer_through_lab(void *user, viewer *v, fsc_native *out, int *rows)
{
    (void)v;
    return lab_transfer(&((run *)user)->lab, out, rows);
}

static void describe(const run *r, char *text, size_t size)
{
    const subject *s = r->subject;
    const source shown = subject_source(s);
    const long long speed = s->wanted.steps_per_frame;
    if (s->rule)
        text_format(text, size, "%s  %d x %d  step %lld  %lld step%s a frame",
                    rule_quantity_name(&s->rule->info, s->field.pass.shown), shown.width, shown.height,
                    s->field.pass.step, speed, speed == 1 ? "" : "s");
    else
        text_format(text, size, "%d x %d", shown.width, shown.height);
    if (!s->rule && s->data.slices > 1)
        text_append(text, size, "  slice %d (0 to %d)", s->slice, s->data.slices - 1);
}

/* The reduction for the colour range has already looked at every cell of the state. */
static void check_health(run *r)
{
    subject *s = r->subject;
    viewer *v = r->viewer;
    const long long step = s->field.pass.step;
    if (s->healthy && !v->totals.healthy)
        report(
            &v->reporter, (finding){.rule = RULE_NON_FINITE, .label = s->name, .where = s->rule->path},
            "at step %lld, the cell at row %d, column %d is NaN or infinite; all were finite at step %lld%s",
            step, v->totals.bad_y, v->totals.bad_x, s->healthy_step,
            subject_strayed(s, v->totals.bad_x, v->totals.bad_y)
                ? ". There, an AT had an offset other than -1, 0 or 1"
                : "");
    s->healthy = v->totals.healthy;
    s->healthy_step = step;
}

fsc_status run_draw(run *r, bool with_source, bool reproducible)
{
    char subtitle[160];
    describe(r, subtitle, sizeof subtitle);
    const source shown = subject_source(r->subject);
    r->reproducible = reproducible;
    const frame_desc frame = {.source = with_source ? &shown : NULL,
                              .title = r->subject->name,
                              .subtitle = subtitle,
                              .reproducible = reproducible,
                              .help = controls_help,
                              .transfer = through_lab(r) ? transfer_through_lab : NULL,
                              .decorate = panels_draw,
                              .user = r};
    return viewer_draw(r->viewer, &frame);
}

/* Sorts out a failed step or draw. False if the run cannot go on. */
static bool carry_on(run *r, fsc_status status)
{
    if (status == FSC_ERROR_LOST && !r->lost) {
        r->lost = r->viewer->dirty = true;
        if (!r->frame_limit)
            snapshot_write_for_restart(r);
    }
    /* A misuse has been refused and explained; the frame merely lacks its field. */
    return r->lost || status == FSC_ERROR_MISUSE || run_fail(r, status, NULL) == FSC_OK;
}

/* A rule that crashed has left the last good state in place. A window waits for the file to be mended. */
static bool survive_crash(run *r, bool stepped)
{
    failure why;
    const fsc_status status = subject_take_crash(r->subject, &why);
    if (status != FSC_OK && r->frame_limit)
        return run_fail(r, status, &why) == FSC_OK;
    if (status == FSC_OK && stepped)
        r->crash.text[0] = '\0';
    if (status == FSC_OK)
        return true;
    r->viewer->paused = true;
    if (strcmp(why.text, r->crash.text) != 0) {
        fprintf(stderr, "fieldscope: %s\n", why.text);
        r->crash = why;
        r->viewer->dirty = true;
    }
    return true;
}

/* A frame that is not `counted` only shows a change, while the field stands still. */
static bool frame(run *r, long long steps, bool counted)
{
    viewer *v = r->viewer;
    subject *s = r->subject;
    const double start = os_seconds();
    const uint64_t heard = r->journal.heard;
    r->journal.frame += counted;
    for (rule_id fault = 0; counted && fault < FAULT_COUNT; fault++)
        if (r->options.inject_at[fault] == r->journal.frame && fault_switch(r, fault, true) != FSC_OK)
            return false;
    if (!r->lost && !carry_on(r, begin_frame(r, steps)))
        return false;
    v->times.step = steps ? os_seconds() - start : 0;

    const bool reproducible = r->options.headless || (counted && outputs_want_every_frame(r));
    if (!r->lost) {
        controls_paint(r);
        lab_before_draw(&r->lab, s->rule ? &s->field : NULL);
    }
    const bool alive = !r->lost;
    if (!alive && r->frame_limit)
        return false;
    const fsc_status drawn = run_draw(r, alive, reproducible);
    if (alive && drawn == FSC_OK)
        check_health(r);
    lab_after_draw(&r->lab);
    if (!carry_on(r, drawn) || !survive_crash(r, steps > 0))
        return false;
    if (alive && r->lost)
        return true;
    v->dirty =
        v->dirty || (r->journal.heard != heard && !lab_any_on(&r->lab)); /* to show what was just diagnosed */
    if ((counted && outputs_frame(r) != FSC_OK) || !carry_on(r, viewer_present(v)))
        return false;

    v->times.frame = os_seconds() - start;
    if (counted) {
        viewer_count_frame(v);
        journal_frame(&r->journal, &v->times);
        if (r->journal.frames == 1)
            r->journal.first_frame_seconds = os_seconds() - r->started_at;
    }
    return true;
}

static bool in_motion(const run *r)
{
    const bool changes =
        r->frame_limit || r->subject->wanted.steps_per_frame > 0 || lab_any_on(&r->lab) || r->options.record;
    bool awaited = false;
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        awaited = awaited || r->options.inject_at[fault] > r->journal.frame;
    return !r->lost && !r->viewer->paused && (changes || awaited || r->journal.frame == 0);
}

static void wait_for_turn(run *r, double last_frame)
{
    viewer *v = r->viewer;
    if (!in_motion(r) && !viewer_needs_draw(v) && r->key_count == 0)
        canvas_wait_events(IDLE_SECONDS);
    const double due = last_frame + (r->frame_limit        ? 0
                                     : viewer_minimised(v) ? 4 * SHORTEST_FRAME
                                                           : SHORTEST_FRAME);
    do
        canvas_wait_events(due - os_seconds());
    while (os_seconds() < due);
}

static void keep_work(run *r)
{
    failure why;
    const double interval = r->options.checkpoint_seconds;
    snapshot_when_due(r);
    if (!r->options.checkpoint || interval <= 0 || r->lost || !r->subject->rule ||
        os_seconds() < r->next_checkpoint)
        return;
    /* A failed write leaves the last checkpoint whole, and the run is worth more than it: go on, and try
     * again. */
    if (r->next_checkpoint > 0 && r->subject->healthy && r->field_turn == 0 &&
        outputs_checkpoint(r, r->options.checkpoint, &why) != FSC_OK)
        fprintf(stderr, "%sfieldscope: %s\n", r->progress_shown ? CLEAR_LINE : "", why.text);
    r->next_checkpoint = os_seconds() + interval;
}

void run_loop(run *r)
{
    viewer *v = r->viewer;
    double last_frame = 0;
    while (!os_caught_signal() && !(r->frame_limit && (r->lost || r->journal.frames >= r->frame_limit))) {
        keep_work(r);
        if (!r->options.headless) {
            wait_for_turn(r, last_frame);
            controls_act(r);
            reload_poll(r);
            if (v->closed || r->restart || r->status != FSC_OK)
                break;
        }
        const bool moving = in_motion(r), stepping = r->step_once && !r->lost;
        r->step_once = false;
        if (!moving && !stepping && !viewer_needs_draw(v))
            continue;
        last_frame = os_seconds();
        if (!frame(r, moving ? r->subject->wanted.steps_per_frame : stepping, moving || stepping))
            break;
        outputs_progress(r);
    }
}
