#include "loop.h"

#include "base/os.h"
#include "console.h"
#include "io/output.h"
#include "steering.h"

#define IDLE_SECONDS 0.1 /* between looks at the field file and for signals */
#define MOST_NAN_FRAMES 100
#define PROGRESS_SECONDS 0.1
#define MEASURE_SECONDS 1.0              /* between looks for a blow-up, while nothing is drawn */
#define SHORTEST_SERVED_FRAME (1.0 / 90) /* under a window's, so that only a run with --frames meets it */

static fsc_status map_and_step(const fault_board *b, long long steps, bool drawing)
{
    simulation *s = subject_simulation(b->subject);
    if (drawing)
        TRY(viewer_map_ahead(b->viewer));
    if (steps == 0)
        return FSC_OK;
    const long long before = simulation_describe(s).field.step;
    const fsc_status status = simulation_advance(s, steps, os_caught_signal);
    b->journal->steps += simulation_describe(s).field.step - before;
    if (status != FSC_OK)
        display_unmap(viewer_display(b->viewer));
    return status;
}

/* For the overlay, its plots, the series and --until. */
static fsc_status measure(const frame_loop *l, simulation *s, bool drawing)
{
    dashboard *d = viewer_dashboard(l->faults->viewer);
    const bool wanted = (drawing && viewer_has_hud(l->faults->viewer)) || dashboard_shows(d, PART_PLOTS) ||
                        *l->settings->outputs.series || l->settings->until.count;
    if (!s || l->faults->journal->lost)
        return FSC_OK;
    if (wanted)
        TRY(simulation_measure(s));
    steering_plot(d, s, wanted);
    return FSC_OK;
}

/* A run that nothing else would end also stops where the condition can no longer be met. */
static bool goes_on_until(frame_loop *l, simulation *s)
{
    journal *j = l->faults->journal;
    const condition_list *until = &l->settings->until;
    if (until->count == 0 || j->lost || !subject_is_first(l->faults->subject))
        return true;
    const condition *met = until_met(until, s);
    const simulation_info now = simulation_describe(s);
    if (met) {
        TEXT_SET(j->facts.until, "%s", met->text);
        return false;
    }
    bool blown_up = false;
    l->nan_frames = until_sees_only_nan(until, s) ? MIN(l->nan_frames + 1, MOST_NAN_FRAMES) : 0;
    if (l->frame_limit != UNTIL_MET || (!now.healthy && simulation_has_blown_up(s, &blown_up) != FSC_OK) ||
        (!blown_up && l->nan_frames < MOST_NAN_FRAMES))
        return true;
    if (blown_up)
        complain(0, "the field is not finite at step %lld, so the run ends without meeting --until",
                 now.field.step);
    else
        complain(
            0,
            "'%s' has been NaN for %d frames, so the run ends without meeting --until; look for a gap "
            "in the data, the root of a negative number, an AT past the REACH or a probe outside the field",
            until->items[0].name, MOST_NAN_FRAMES);
    j->faulted = true;
    return false;
}

static fsc_status draw(frame_loop *l, bool with_source, bool reproducible)
{
    const fault_board *b = l->faults;
    pane_input shown[MOST_PANES];
    panel_content panels = {l->controls};
    char subtitle[160];
    subject_fill_panes(b->subject, shown);
    subject_describe(b->subject, subtitle, sizeof subtitle);
    if (b->journal->lost && !l->frame_limit)
        panels.way_out = *l->restart->snapshot
                             ? "Press R to restart in a new process, from the last snapshot."
                             : "Press R to restart in a new process, from the beginning.";
    return viewer_draw(b->viewer, &(frame_desc){.inputs = with_source ? shown : NULL,
                                                .title = subject_title(b->subject),
                                                .subtitle = subtitle,
                                                .reproducible = reproducible,
                                                .help = controls_help,
                                                .decorate = panels_draw,
                                                .user = &panels});
}

fsc_status loop_redraw_for_file(frame_loop *l)
{
    TRY(measure(l, subject_simulation(l->faults->subject), true));
    /* With a fault on, every frame has been drawn. */
    return draw(l, l->watchers && !l->faults->journal->lost && !lab_any_on(l->faults->lab), true);
}

/* Sorts out a failed step or draw. False if the run cannot go on. */
static bool carry_on(frame_loop *l, fsc_status status)
{
    journal *j = l->faults->journal;
    if (status == FSC_ERROR_LOST && !j->lost) {
        j->lost = true;
        viewer_invalidate(l->faults->viewer);
        if (!l->frame_limit)
            restart_save_snapshot(l->restart, subject_simulation(l->faults->subject));
    }
    /* A misuse has been refused and explained; the frame merely lacks its field. */
    return j->lost || status == FSC_ERROR_MISUSE || journal_fail(j, status, NULL) == FSC_OK;
}

static bool survive_crash(frame_loop *l, bool stepped)
{
    subject *s = l->faults->subject;
    failure why;
    if (!subject_simulation(s))
        return true;
    if (l->frame_limit && !os_caught_signal()) /* a block that a signal had to stop ends as that signal */
        return journal_fail(l->faults->journal, simulation_take_crash(subject_simulation(s), &why), &why) ==
               FSC_OK;
    subject_wait_out_crash(s, stepped);
    return true;
}

static bool inject_due_faults(frame_loop *l)
{
    for (rule_id fault = 0; fault < RULE_COUNT; fault++)
        if (l->settings->inject_at[fault] == l->faults->journal->frame &&
            fault_switch(l->faults, fault, true) != FSC_OK)
            return false;
    return true;
}

static bool is_awaited(const frame_loop *l)
{
    return l->watchers && os_seconds() >= l->next_served_frame && stream_wants_frame(l->watchers);
}

/* A served run steps on at its own pace, and draws only for a watcher with room, a file or a fault. */
static bool must_draw(const frame_loop *l)
{
    const output_settings *o = &l->settings->outputs;
    return !l->watchers || lab_any_on(l->faults->lab) || outputs_want_every_frame(o) ||
           output_is_numbered(o->vertices);
}

static fsc_status skip_drawing(frame_loop *l, simulation *s)
{
    const fault_board *b = l->faults;
    viewer_invalidate(b->viewer);
    if (!s || b->journal->lost || (os_seconds() < l->next_measure && b->journal->frame != l->frame_limit))
        return FSC_OK;
    l->next_measure = os_seconds() + MEASURE_SECONDS;
    const pane_input shown = subject_pane_input(b->subject, 0);
    TRY(viewer_measure(b->viewer, &shown));
    simulation_check_health(s, &pane_summarise(viewer_pane(b->viewer))->totals, &b->journal->reporter);
    return FSC_OK;
}

static fsc_status draw_and_check(frame_loop *l, simulation *s, bool counted)
{
    const fault_board *b = l->faults;
    const bool alive = !b->journal->lost;
    if (alive)
        lab_before_draw(b->lab, s);
    const bool for_file =
        !run_is_live(l->settings) || (counted && outputs_want_every_frame(&l->settings->outputs));
    const fsc_status drawn = draw(l, alive, for_file);
    if (alive && s && drawn == FSC_OK)
        simulation_check_health(s, &pane_summarise(viewer_pane(b->viewer))->totals, &b->journal->reporter);
    lab_after_draw(b->lab);
    return drawn;
}

static fsc_status present(frame_loop *l, bool awaited, double started_at)
{
    viewer *v = l->faults->viewer;
    if (l->watchers && !awaited)
        viewer_invalidate(v); /* for whoever has room next */
    TRY(viewer_present(v));
    if (!awaited)
        return FSC_OK;
    l->next_served_frame = started_at + SHORTEST_SERVED_FRAME;
    return stream_publish(l->watchers, v, subject_title(l->faults->subject));
}

/* A batch ends at a file that cannot be shown, and so leaves no gap in its frames. Otherwise the run pauses.
 */
static bool play_on(const frame_loop *l)
{
    const fault_board *b = l->faults;
    const dataset_info info = dataset_describe(subject_dataset(b->subject));
    failure why;
    const fsc_status status = subject_move(b->subject, (info.place + 1) % info.places, &why);
    if (status == FSC_OK || l->frame_limit || !why.text[0])
        return journal_fail(b->journal, status, &why) == FSC_OK;
    complain(0, "%s", why.text);
    viewer_toast(b->viewer, "%s", why.text);
    viewer_set_paused(b->viewer, true);
    return true;
}

/* A frame that is not `counted` only shows a change, while the field stands still. */
static bool frame(frame_loop *l, long long steps, bool counted)
{
    fault_board *b = l->faults;
    viewer *v = b->viewer;
    journal *j = b->journal;
    simulation *s = subject_simulation(b->subject);
    const double start = os_seconds();
    const uint64_t heard = j->heard;
    j->frame += counted;
    if (counted && !inject_due_faults(l))
        return false;
    if (counted && j->frame > 1 && !j->lost && subject_is_playing(b->subject) && !play_on(l))
        return false;
    const bool awaited = is_awaited(l), drawing = awaited || must_draw(l);
    if (!j->lost && !carry_on(l, map_and_step(b, steps, drawing)))
        return false;
    const double step_seconds = steps ? os_seconds() - start : 0;

    const bool alive = !j->lost;
    if (!alive && l->frame_limit)
        return false;
    if (alive)
        subject_paint(b->subject);
    fsc_status drawn = measure(l, s, drawing);
    if (drawn != FSC_OK)
        display_unmap(viewer_display(v));
    else
        drawn = drawing ? draw_and_check(l, s, counted) : skip_drawing(l, s);
    if (!carry_on(l, drawn) || !survive_crash(l, steps > 0))
        return false;
    if (alive && j->lost)
        return true;
    if (j->heard != heard && !lab_any_on(b->lab))
        viewer_invalidate(v); /* to show what was just diagnosed */
    if ((counted && outputs_frame(l->outputs) != FSC_OK) ||
        (drawing && !carry_on(l, present(l, awaited, start))))
        return false;

    const stage_times times = viewer_end_frame(v, start, step_seconds, counted);
    if (counted)
        journal_frame(j, &times);
    return !counted || goes_on_until(l, s);
}

static bool has_new_frames(const frame_loop *l)
{
    const fault_board *b = l->faults;
    bool awaited = b->journal->frame == 0;
    for (int fault = 0; fault < RULE_COUNT; fault++)
        awaited = awaited || l->settings->inject_at[fault] > b->journal->frame;
    const bool changes = l->frame_limit || subject_steps_per_frame(b->subject) > 0 ||
                         subject_is_playing(b->subject) || subject_has_moving_tracers(b->subject) ||
                         lab_any_on(b->lab) || *l->settings->outputs.video;
    return !b->journal->lost && (changes || awaited);
}

static pace decide(const frame_loop *l)
{
    viewer *v = l->faults->viewer;
    const bool changed = viewer_needs_draw(v) && (!l->watchers || stream_wants_frame(l->watchers));
    return pacer_decide(viewer_pacer(v), has_new_frames(l), changed, os_seconds());
}

static void wait_for_input(const frame_loop *l, double seconds)
{
    if (!l->watchers) {
        canvas_wait_events(seconds);
        return;
    }
    stream_wait(l->watchers, seconds);
    stream_take_input(l->watchers, l->faults->viewer);
}

static void wait_for_user(const frame_loop *l)
{
    if (decide(l) == PACE_IDLE && l->controls->key_count == 0)
        wait_for_input(l, IDLE_SECONDS);
    const double due = pacer_due_at(viewer_pacer(l->faults->viewer), true);
    do
        wait_for_input(l, due - os_seconds());
    while (os_seconds() < due);
}

static void keep_work(frame_loop *l)
{
    simulation *s = subject_simulation(l->faults->subject);
    if (s && !l->frame_limit)
        l->faults->journal->snapshot_seconds += simulation_snapshot_when_due(s);
    outputs_checkpoint_when_due(l->outputs);
}

static void show_condition(const frame_loop *l)
{
    const simulation_info now = simulation_describe(subject_first_simulation(l->faults->subject));
    const condition *first = &l->settings->until.items[0];
    const int measure = equation_find_measure(&now.equation->info, first->name);
    char text[256];
    TEXT_SET(text, "until %s: step %lld", first->text, now.field.step);
    if (measure >= 0)
        TEXT_ADD(text, ", %s %.6g", first->name, now.measures[measure]);
    progress_say(text);
}

static void show_progress(frame_loop *l)
{
    const journal *j = l->faults->journal;
    const double now = os_seconds();
    if (!l->frame_limit || now < l->next_progress)
        return;
    l->next_progress = now + PROGRESS_SECONDS;
    if (l->frame_limit == UNTIL_MET)
        show_condition(l);
    else
        progress_show(j->frames, l->frame_limit, now - j->started_at - j->first_frame_seconds);
}

bool loop_turn(frame_loop *l)
{
    const fault_board *b = l->faults;
    const journal *j = b->journal;
    const bool batch = !run_is_live(l->settings) && l->frame_limit;
    if (os_caught_signal() || (l->frame_limit && (j->lost || j->frames >= l->frame_limit)))
        return false;
    if (!j->lost)
        keep_work(l);
    if (run_is_live(l->settings))
        wait_for_user(l);
    const display *d = viewer_display(b->viewer);
    /* A display that had to be cut off after a signal is no failure of the run. */
    if (os_caught_signal() || journal_fail(b->journal, display_check_window(d), NULL) != FSC_OK)
        return false;
    controls_act(l->controls);
    if (!j->lost && !batch)
        subject_follow_file(b->subject);
    controls_steer(l->controls); /* again, since the equation may now be another */
    if (viewer_closed(b->viewer) || l->controls->wants_restart || j->status != FSC_OK)
        return false;

    const pace next = decide(l);
    const bool single_step = l->controls->wants_step && !j->lost;
    l->controls->wants_step = false;
    if (next != PACE_ADVANCE && next != PACE_REDRAW && !single_step)
        return true;
    const long long steps = next == PACE_ADVANCE ? subject_steps_per_frame(b->subject) : single_step;
    if (!frame(l, steps, next == PACE_ADVANCE || single_step))
        return false;
    show_progress(l);
    return true;
}
