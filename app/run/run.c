#include "run.h"

#include "base/os.h"
#include "loop.h"
#include "report.h"
#include "serve/server.h"

#include <stdlib.h>

#define FALLBACK_FRAMES 240       /* the picture made for lack of a display is as after this many */
#define SHORTEST_FRAME (1.0 / 75) /* where there is no vertical blank to wait for */

/* It owns the parts, and lends each what that needs. */
struct run {
    run_settings settings;
    file_list files;
    spec_list data_files[MOST_PARTS];
    bool chose_picture;     /* nothing was to be written, and there was no display */
    bool started, measured; /* the second: at the end */
    journal journal;
    display display;
    stream *watchers;
    server *server;
    viewer *viewer;
    subject *subject;
    fault_board faults;
    controls controls;
    outputs outputs;
    restart_files restart;
    frame_loop loop;
};

/* With no display to open a window on, one picture is the next best thing. */
static void go_without_display(run *r)
{
    output_settings *o = &r->settings.outputs;
    r->settings.headless = true;
    r->chose_picture = !*o->frames && !*o->video && !*o->field && !*o->shown && !*o->vertices &&
                       !*o->checkpoint && !*o->series;
    if (r->chose_picture)
        output_unused_name("fieldscope-", ".png", o->frames, sizeof o->frames);
    complain(
        0,
        "there is no display to open a window on, so this run is headless; --serve 0 shows it in a browser");
}

static long long frame_limit_of(const run_settings *s)
{
    long long limit = s->frames != UNSET ? s->frames : run_is_live(s) ? 0 : s->until.count ? UNTIL_MET : 1;
    for (rule_id fault = 0; fault < RULE_COUNT && limit; fault++)
        if (s->inject_at[fault])
            limit = MAX(limit, s->inject_at[fault] + fault_frames(fault) - 1);
    return limit;
}

/* So that the one picture has something in it. */
static void lengthen_frames(const run *r, simulation *field)
{
    const long long steps = FALLBACK_FRAMES * subject_steps_per_frame(r->subject);
    simulation_set_steps_per_frame(field, steps);
    if (steps > 0)
        complain(
            0,
            "the run takes %lld steps, %d times as many as with --headless; that or --frames N gives control",
            steps * frame_limit_of(&r->settings), FALLBACK_FRAMES);
}

static fsc_status check_measures(const run_settings *s, const simulation *field, failure *why)
{
    TRY(until_check(&s->until, field, why));
    if (frame_limit_of(s) == UNTIL_MET && simulation_describe(field).steps_per_frame == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "with 0 steps a frame nothing changes, so --until could never end the run");
    const equation *e = simulation_describe(field).equation;
    if (s->plot && e->info.measure_count == 0)
        complain(0, "--plot has nothing to show, since %s has no MEASURE or PROBE", e->name);
    return *s->outputs.series ? series_file_check(field, why) : FSC_OK;
}

static fsc_status list_data_files(run *r, failure *why)
{
    const run_settings *s = &r->settings;
    if (!run_shows_data(s))
        return s->play ? FAIL(why, FSC_ERROR_ARGUMENT,
                              "--play is for a 3D array or a series of files; a field runs by itself")
                       : FSC_OK;
    const char *const *sources = s->source_count ? s->sources : &(const char *){s->simulation.source};
    r->files.series = r->data_files;
    r->files.series_count = MOST_PARTS;
    for (int i = 0; i < MAX(s->panes.count, 1); i++)
        TRY(pane_list_files((spec_part){s->panes.names[i]}, s->panes.of_files, sources,
                            MAX(s->source_count, 1), &r->data_files[i], why));
    const bool source_is_shown = !spec_part_names_member(s->panes.names[0]);
    for (companion i = 0; i < COMPANIONS; i++)
        if (*s->with.names[i])
            TRY(pane_list_files((spec_part){s->with.names[i], source_is_shown}, s->with.is_file[i], sources,
                                MAX(s->source_count, 1), &r->data_files[MOST_PANES + i], why));
    return FSC_OK;
}

static fsc_status plan_play(run *r, failure *why)
{
    const dataset_info info = dataset_describe(subject_dataset(r->subject));
    if (info.places == 1)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--play is for a 3D array or a series of files, and %s is one picture", info.name);
    if (!run_is_live(&r->settings) && r->settings.frames == UNSET)
        r->settings.frames = info.places - info.place;
    return FSC_OK;
}

static fsc_status prepare(run *r, failure *why)
{
    const run_settings *s = &r->settings;
    const bool displaced = !s->headless && !canvas_has_display();
    if (displaced)
        go_without_display(r);
    TRY(list_data_files(r, why));
    for (output_id id = 0; id < OUT_KINDS; id++)
        TRY(file_list_check(&r->files, id, s->play && s->frames == UNSET ? 0 : frame_limit_of(s), why));
    TRY(subject_load(s, r->files.series, &r->journal, &r->subject, why));
    if (s->play)
        TRY(plan_play(r, why));
    if (s->outputs.checkpoint_seconds != DEFAULT_CHECKPOINT_SECONDS && !*s->outputs.checkpoint)
        complain(0, "--checkpoint-every saves nothing without --checkpoint F");
    if (s->resumes_snapshot)
        os_file_remove(s->simulation.resume);
    simulation *field = subject_simulation(r->subject);
    if (field)
        TRY(check_measures(s, field, why));
    if (field && displaced && s->until.count == 0 && s->frames == UNSET &&
        s->simulation.steps_per_frame == UNSET)
        lengthen_frames(r, field);
    if (s->serve_port != UNSET) {
        TRY(stream_open(&r->watchers, true, (stream_alert){0}, why));
        TRY(server_open(&r->server, r->watchers, s->serve_host, (int)s->serve_port, why));
    }
    r->loop =
        (frame_loop){s, &r->controls, &r->faults, &r->outputs, &r->restart, r->watchers, frame_limit_of(s)};
    return *s->outputs.video ? video_check(s->outputs.video, why) : FSC_OK;
}

static fsc_status open_display(run *r)
{
    const run_settings *s = &r->settings;
    display_settings wanted = {.headless = s->headless,
                               .served = r->server != NULL,
                               .vsync = r->loop.frame_limit == 0,
                               .size = {s->resolution[0], s->resolution[1]},
                               .has_position = s->has_position,
                               .position = {s->position[0], s->position[1]},
                               .detail = s->detail,
                               .device = {.transfer = s->transfer,
                                          .checks = s->checks,
                                          .ordinal = s->device,
                                          .graphics = s->graphics,
                                          .on_event = journal_hear_event}};
    if (subject_simulation(r->subject) && s->transfer == FSC_TRANSFER_AUTO)
        wanted.device.against_cuda = simulation_cuda_obstacle(subject_simulation(r->subject));
    TRY(display_open(&r->display, &wanted, subject_name(r->subject), &r->journal.reporter));

    const device *d = &r->display.device;
    run_facts *facts = &r->journal.facts;
    facts->compute = d->traits->name;
    facts->transfer = fsc_transfer_name(d->info.transfer);
    facts->graphics = r->display.renderer->api->name;
    TEXT_SET(facts->device, "%s", d->info.device_name);
    TEXT_SET(facts->renderer, "%s", d->info.renderer);
    TEXT_SET(facts->fallback, "%s", d->obstacle.reason);
    return FSC_OK;
}

static fsc_status check_injections(const run *r, failure *why)
{
    const obstacle *no_cuda = &r->display.device.obstacle;
    for (rule_id fault = 0; fault < RULE_COUNT; fault++) {
        const char *blocker = r->settings.inject_at[fault] ? fault_blocker(&r->faults, fault) : NULL;
        const bool has_cause = fault_needs_cuda(fault) && no_cuda->name;
        if (blocker)
            return FAIL(why, FSC_ERROR_UNAVAILABLE, "--inject %s %s%s%s", fsc_rule_at(fault)->name, blocker,
                        has_cause ? ": " : "", has_cause ? no_cuda->reason : "");
    }
    return r->settings.unguarded ? unguarded_check(&r->display, why) : FSC_OK;
}

static void announce_path(const device *d)
{
    complain(0, "%s path: %s computes, %s draws%s%s", fsc_transfer_name(d->info.transfer),
             d->info.transfer == FSC_TRANSFER_HOST ? "the CPU" : d->info.device_name, d->info.renderer,
             d->obstacle.name ? "; " : "", d->obstacle.reason);
}

static fsc_status start(run *r, failure *why)
{
    const run_settings *s = &r->settings;
    const bool limited = r->loop.frame_limit != 0;
    why->text[0] = '\0';
    TRY(open_display(r));
    TRY(viewer_open(&r->viewer, &r->display,
                    &(viewer_settings){.look = s->look.look,
                                       .no_hud = s->no_hud,
                                       .pacing.period = limited || !run_is_live(s) ? 0 : SHORTEST_FRAME,
                                       .on_key = controls_hear_key,
                                       .user = &r->controls}));
    r->faults = (fault_board){lab_open(r->viewer), r->viewer,    r->subject,
                              &r->journal,         s->unguarded, !(s->headless && limited)};
    r->controls = (controls){&r->faults, &r->outputs};
    r->outputs = (outputs){&s->outputs, &r->files, &r->journal, r->viewer, r->subject};
    if (!r->faults.lab)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left");
    TRY(subject_start(r->subject, r->viewer, why));
    dashboard_show(viewer_dashboard(r->viewer), PART_PLOTS, s->plot);
    dashboard_show(viewer_dashboard(r->viewer), PART_SLIDERS, s->sliders);
    controls_steer(&r->controls);
    TRY(check_injections(r, why));
    if (s->transfer == FSC_TRANSFER_AUTO || s->transfer == FSC_TRANSFER_CUDA)
        announce_path(&r->display.device);
    if (r->server) {
        viewer_set_remote(r->viewer);
        r->faults.remote = true;
        server_announce(r->server);
    }
    r->journal.teardown_count = 0;
    why->text[0] = '\0';
    return outputs_start(&r->outputs, *s->simulation.resume);
}

static run *new_run(const run_settings *settings)
{
    run *r = calloc(1, sizeof *r);
    if (r) {
        r->settings = *settings;
        run_files_list(&r->settings, &r->files);
        journal_start(&r->journal);
    }
    return r;
}

run *run_refuse(const run_settings *settings, fsc_status status, const failure *why)
{
    run *r = new_run(settings);
    if (r)
        journal_fail(&r->journal, status, why);
    return r;
}

run *run_open(const run_settings *settings)
{
    run *r = new_run(settings);
    failure why;
    if (r && journal_fail(&r->journal, prepare(r, &why), &why) == FSC_OK)
        r->started = journal_fail(&r->journal, start(r, &why), &why) == FSC_OK;
    return r;
}

void run_send(run *r, const input_event *event)
{
    if (r->started)
        viewer_handle(r->viewer, event);
}

bool run_turn(run *r)
{
    return r->started && loop_turn(&r->loop);
}

static fsc_status write_last_frame(run *r, failure *why)
{
    char path[OS_PATH_MAX], whole[OS_PATH_MAX];
    why->text[0] = '\0';
    /* Again, without the timings, or with a diagnosis that came after the draw. */
    if (run_is_live(&r->settings) || r->journal.entry_count)
        TRY(loop_redraw_for_file(&r->loop));
    TRY(outputs_write_last_frame(&r->outputs, path, why));
    if (r->chose_picture) {
        os_file_resolve(path, whole);
        printf("Wrote the picture to %s\n", whole);
    }
    return FSC_OK;
}

static void write_outputs(run *r)
{
    const output_settings *o = &r->settings.outputs;
    journal *j = &r->journal;
    const bool restarting = r->controls.wants_restart;
    failure why;
    progress_clear();
    if (r->settings.until.count && !*j->facts.until && j->frames == r->loop.frame_limit)
        complain(0, "--frames ended the run before --until was met");
    const bool watched = r->server && !j->lost && stream_is_watched(r->watchers);
    if (watched || (r->server && !j->lost && (*o->frames || *o->vertices)))
        journal_fail(j, loop_redraw_for_file(&r->loop), NULL);
    if (watched)
        stream_publish(r->watchers, r->viewer, subject_title(r->subject));
    if (!j->lost && *o->report && subject_simulation(r->subject))
        r->measured = simulation_measure(subject_simulation(r->subject)) == FSC_OK;
    if (!j->lost)
        outputs_write_state(&r->outputs);
    else if (!restarting && (*o->checkpoint || *o->field || *o->shown || *o->vertices))
        complain(0, "the state was lost with the device, so no checkpoint or array is written");
    if (!restarting && outputs_want_last_frame(&r->outputs)) {
        const fsc_status status = write_last_frame(r, &why);
        /* A GPU that cannot draw after the fault is part of that fault, and has been reported. */
        journal_fail(j, j->lost && !why.text[0] ? FSC_OK : status, &why);
    }
    outputs_close(&r->outputs);
    if (restarting && r->server)
        server_keep_address(r->server, &r->settings.serve_port);
    if (restarting)
        journal_fail(j, restart_save_settings(&r->restart, &r->settings, r->subject, r->viewer, &why), &why);
}

static void note_field(const simulation *s, bool measured, run_facts *facts)
{
    const simulation_info now = simulation_describe(s);
    const equation_info *info = &now.equation->info;
    facts->size[0] = now.field.width;
    facts->size[1] = now.field.height / MAX(now.field.layers, 1);
    facts->size[2] = now.field.layers;
    facts->fusion_depth = now.field.fusion_depth;
    facts->step = now.field.step;
    facts->has_field = true;
    facts->clamp = now.settings.clamp;
    facts->seed = now.settings.seed;
    facts->param_count = info->param_count;
    facts->measure_count = info->measure_count;
    for (int i = 0; i < info->param_count; i++) {
        TEXT_SET(facts->params[i].name, "%s", info->params[i].name);
        facts->params[i].value = now.settings.params[i];
    }
    for (int i = 0; i < info->measure_count; i++) {
        TEXT_SET(facts->measures[i].name, "%s", info->measures[i].name);
        facts->measures[i].value = measured ? now.measures[i] : NAN;
    }
}

static void note_last_facts(const run *r, run_facts *facts)
{
    facts->deep = r->display.device.info.checks == FSC_CHECKS_DEEP;
    facts->pane_count = r->viewer ? viewer_panes(r->viewer)->count : 0;
    for (int i = 0; i < facts->pane_count; i++) {
        const pane *p = viewer_panes(r->viewer)->panes[i];
        facts->panes[i].picture = *pane_summarise(p);
        TEXT_SET(facts->panes[i].title, "%s", pane_title(p));
    }
    if (!r->subject)
        return;
    TEXT_SET(facts->source, "%s", subject_name(r->subject));
    if (subject_dataset(r->subject)) {
        const dataset_info info = dataset_describe(subject_first_dataset(r->subject));
        facts->size[0] = info.width;
        facts->size[1] = info.height;
        return;
    }
    note_field(subject_simulation(r->subject), r->measured, facts);
}

static void tear_down(run *r)
{
    note_last_facts(r, &r->journal.facts);
    r->journal.tearing_down = true;
    server_close(r->server);
    stream_close(r->watchers);
    if (r->viewer)
        journal_event(&r->journal, "finish");
    lab_close(r->faults.lab);
    subject_close(r->subject);
    viewer_close(r->viewer);
    display_close(&r->display);
}

static int exit_status(const run *r)
{
    if (r->journal.status != FSC_OK)
        return exit_status_of(r->journal.status);
    if (r->loop.frame_limit && r->journal.faulted)
        return EXIT_FAULT;
    if (r->loop.frame_limit && r->journal.lost)
        return EXIT_MACHINE;
    return os_caught_signal() ? EXIT_SIGNAL + os_caught_signal() : 0;
}

int run_close(run *r)
{
    journal *j = &r->journal;
    failure why;
    if (r->started)
        write_outputs(r);
    tear_down(r);
    reporter_print_repeats(&j->reporter);
    if (*r->settings.outputs.report && file_list_check(&r->files, OUT_REPORT, 0, &why) == FSC_OK)
        journal_fail(j, report_write(j, exit_status(r), r->settings.outputs.report, &why), &why);
    if (*r->restart.settings && os_file_stat(r->restart.settings).kind == OS_FILE)
        journal_fail(j, restart_now(&r->restart, &why), &why);
    restart_discard(&r->restart);
    const int status = exit_status(r);
    for (int i = 0; i < r->files.series_count; i++)
        spec_list_close(&r->data_files[i]);
    free(r);
    return status;
}
