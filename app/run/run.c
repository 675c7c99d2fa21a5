/* A run from start to finish: check, open, loop, write, tear down, report. */
#include "run/run.h"

#include "cli/commands.h"

#include <errno.h>
#include <stdlib.h>

#define FALLBACK_FRAMES 240 /* the picture made for lack of a display is as after this many */

fsc_status run_fail(run *r, fsc_status status, const failure *why)
{
    if (status == FSC_OK)
        return status;
    const bool explained = why && why->text[0];
    if (explained)
        fprintf(stderr, "%sfieldscope: %s\n", r->progress_shown ? CLEAR_LINE : "", why->text);
    if (r->status == FSC_OK) {
        const journal_entry *last = journal_latest(&r->journal, -1);
        r->status = status;
        TEXT_SET(r->journal.error.text, "%s",
                 explained ? why->text
                 : last    ? last->message
                           : fsc_status_name(status));
    }
    return status;
}

static void on_diagnostic(void *user, const fsc_diagnostic *diagnostic)
{
    journal_diagnostic(&((run *)user)->journal, diagnostic);
}

static void on_event(void *user, const char *event)
{
    journal_event(&((run *)user)->journal, event);
}

void run_state_replaced(run *r)
{
    r->latest.valid = r->before_blow_up.valid = false;
    r->next_snapshot = 0;
    r->crash.text[0] = '\0';
    journal_dismiss(&r->journal, RULE_NON_FINITE);
    r->viewer->dirty = true;
}

void run_adopt_subject(run *r)
{
    viewer *v = r->viewer;
    const preferences *p = &r->subject->wanted;
    v->look = (look){(fsc_view_mode)p->view,    p->colormap, p->range[0], p->range[1], p->relief, v->look.hud,
                     r->subject->options.camera};
    v->can_paint = r->subject->rule != NULL;
    viewer_retitle(v, r->subject->name);
    r->chosen_param = 0;
    run_state_replaced(r);
}

/* With no display to open a window on, one picture is the next best thing. */
static void go_without_display(run *r)
{
    options *o = &r->options;
    o->headless = true;
    if (!o->dump_frames && !o->record && !o->dump_field && !o->dump_shown && !o->dump_vertices &&
        !o->checkpoint) {
        output_unused_name("fieldscope-", ".png", r->fallback_picture, sizeof r->fallback_picture);
        o->dump_frames = r->fallback_picture;
    }
    complain(0, "there is no display to open a window on, so this run is headless");
}

static fsc_status prepare(run *r, failure *why)
{
    options *o = &r->options;
    TRY(options_parse(r->argument_count, r->arguments, o, why));
    const bool displaced = !o->headless && !canvas_has_display();
    if (displaced)
        go_without_display(r);
    TRY(outputs_check(r, why));
    TRY(subject_load(o, &r->subject, why));
    if (r->subject->data.overflowed)
        complain(0, "%zu values in %s are too large for float32, and become infinity",
                 r->subject->data.overflowed, o->init ? o->init : r->subject->name);
    if (o->checkpoint_seconds != DEFAULT_CHECKPOINT_SECONDS && !o->checkpoint)
        complain(0, "--checkpoint-every saves nothing without --checkpoint F");
    if (o->owns_resume)
        os_file_remove(o->resume);
    if (displaced && o->frames == UNSET && o->wanted.steps_per_frame == UNSET)
        r->subject->wanted.steps_per_frame *= FALLBACK_FRAMES;
    r->frame_limit = o->frames != UNSET ? o->frames : o->headless;
    for (rule_id fault = 0; fault < FAULT_COUNT && r->frame_limit; fault++)
        if (o->inject_at[fault])
            r->frame_limit = MAX(r->frame_limit, o->inject_at[fault] + fault_frames(fault) - 1);
    return o->record ? video_check(o->record, why) : FSC_OK;
}

/* A user's field cannot run on the GPU without NVRTC, but it can on the CPU. */
static bool lacks_nvrtc(const run *r, obstacle *why)
{
    cuda_driver cu;
    obstacle other;
    const rule *wanted = r->subject->rule;
    if (!wanted || wanted->builtin || options_transfer(&r->options) != FSC_TRANSFER_AUTO ||
        r->options.device || !compute_requirements(&(fsc_interop_desc){0}, &other) ||
        !cuda_load(&cu, &other) || rule_has_nvrtc(cu.version))
        return false;
    (void)OBSTRUCT(why, "no-nvrtc", "Install the CUDA toolkit.",
                   "NVRTC, which compiles field files for the GPU, was not found");
    return true;
}

static fsc_status open_viewer(run *r)
{
    const options *o = &r->options;
    obstacle no_nvrtc;
    const bool forced_to_cpu = lacks_nvrtc(r, &no_nvrtc);
    const viewer_desc desc = {.view = {.title = r->subject->name,
                                       .headless = o->headless,
                                       .width = o->resolution[0],
                                       .height = o->resolution[1],
                                       .no_hud = o->no_hud,
                                       .graphics = o->graphics,
                                       .transfer = forced_to_cpu ? FSC_TRANSFER_HOST : options_transfer(o),
                                       .checks = o->deep ? FSC_CHECKS_DEEP : FSC_CHECKS_BASIC,
                                       .device = o->device,
                                       .on_diagnostic = on_diagnostic,
                                       .user = r},
                              .vsync = r->frame_limit == 0,
                              .position = o->has_position ? o->position : NULL,
                              .detail = o->detail,
                              .on_event = on_event,
                              .on_key = controls_hear_key};
    TRY(viewer_open(&r->viewer, &desc));
    viewer *v = r->lab.viewer = r->viewer;
    if (forced_to_cpu)
        v->obstacle = no_nvrtc;

    journal *j = &r->journal;
    j->transfer = fsc_transfer_name(v->info.transfer);
    j->graphics = v->renderer->api->name;
    j->on_gpu = v->compute.device != NULL;
    TEXT_SET(j->device, "%s", v->info.device_name);
    TEXT_SET(j->renderer, "%s", v->info.renderer);
    TEXT_SET(j->fallback, "%s", v->obstacle.reason);
    return FSC_OK;
}

static fsc_status start(run *r, failure *why)
{
    why->text[0] = '\0';
    TRY(open_viewer(r));
    const viewer *v = r->viewer;
    TRY(subject_start(r->subject, r->viewer, why));
    for (rule_id fault = 0; fault < FAULT_COUNT; fault++) {
        const char *blocker = r->options.inject_at[fault] ? fault_blocker(r, fault) : NULL;
        if (blocker)
            return FAIL(why, FSC_ERROR_UNAVAILABLE, "--inject %s %s%s%s", fsc_rule_at(fault)->name, blocker,
                        fault_needs_cuda(fault) && v->obstacle.name ? ": " : "",
                        fault_needs_cuda(fault) ? v->obstacle.reason : "");
    }
    if (r->options.unguarded && v->info.transfer != FSC_TRANSFER_ZERO_COPY)
        return unguarded_run(v, 0, why);
    if (r->options.transfer == FSC_TRANSFER_AUTO && r->options.compute != COMPUTE_CPU)
        complain(0, "%s path: %s computes, %s draws%s%s", r->journal.transfer,
                 v->compute.device ? v->info.device_name : "the CPU", v->info.renderer,
                 v->obstacle.name ? "; " : "", v->obstacle.reason);
    run_adopt_subject(r);
    r->journal.teardown_count = 0;
    return FSC_OK;
}

static void tear_down(run *r)
{
    journal *j = &r->journal;
    if (r->subject) {
        TEXT_SET(j->source, "%s", r->subject->name);
        memcpy(j->size, r->subject->wanted.size, sizeof j->size);
        j->depth = r->subject->field.depth;
        j->step = r->subject->field.pass.step;
    }
    j->deep = r->viewer && r->viewer->info.checks == FSC_CHECKS_DEEP;
    j->tearing_down = true;
    if (r->viewer)
        journal_event(j, "finish");
    lab_close(&r->lab);
    subject_close(r->subject);
    viewer_close(r->viewer);
    reload_close(&r->reloader);
    free(r->latest.values);
    free(r->before_blow_up.values);
    free(r->picture.rgba);
}

static int exit_status(const run *r)
{
    if (r->status != FSC_OK)
        return exit_status_of(r->status);
    if (r->frame_limit && r->journal.faulted)
        return EXIT_FAULT;
    if (r->frame_limit && r->lost)
        return EXIT_MACHINE;
    return os_caught_signal() ? EXIT_SIGNAL + os_caught_signal() : 0;
}

int command_run(int count, char **arguments)
{
    run *r = calloc(1, sizeof *r);
    if (!r)
        return complain(EXIT_MACHINE, "no memory is left");
    r->argument_count = count;
    r->arguments = arguments;
    r->started_at = os_seconds();
    os_catch_signals();
    guard_install();

    failure why;
    char **again = NULL;
    if (run_fail(r, prepare(r, &why), &why) == FSC_OK && run_fail(r, start(r, &why), &why) == FSC_OK) {
        run_loop(r);
        outputs_finish(r);
        again = r->restart ? restart_arguments(r) : NULL;
    }
    tear_down(r);
    journal_print_repeats(&r->journal);
    r->journal.run_seconds = os_seconds() - r->started_at;
    if (r->options.report && outputs_may_report(r))
        run_fail(r, journal_write_report(&r->journal, exit_status(r), r->options.report, &why), &why);

    if (again) {
        os_program_replace((const char *const *)again);
        run_fail(r, FAIL(&why, FSC_ERROR_UNAVAILABLE, "cannot restart %s: %s", again[0], strerror(errno)),
                 &why);
        free(again);
    }
    if (r->restart_file[0])
        os_file_remove(r->restart_file);
    const int status = exit_status(r);
    free(r);
    return status;
}
