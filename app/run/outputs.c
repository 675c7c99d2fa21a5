/* Everything that a run writes, apart from the report. */
#include "run/run.h"

#include <stdlib.h>

#define PROGRESS_CELLS 30

/* True if the pattern gives `file` for some frame, whose number would then be in its name. */
static bool numbers_file(const char *pattern, const char *file)
{
    char path[OS_PATH_MAX];
    bool numbered;
    for (const char *start = file; *start; start++) {
        long long frame = 0;
        for (int i = 0; i < 13 && start[i] >= '0' && start[i] <= '9'; i++) {
            frame = 10 * frame + (start[i] - '0');
            if (frame > 0 && options_frame_path(pattern, frame, path, sizeof path, &numbered) &&
                output_same_file(path, file))
                return true;
        }
    }
    return false;
}

static fsc_status check_one(const options *o, const char *path, output_format format, failure *why)
{
    TRY(output_check_as(path, format, why));
    /* A run may write its state back to where that came from. */
    const char *const inputs[] = {o->source && !rule_is_builtin(o->source) ? o->source : NULL,
                                  path == o->dump_field ? NULL : o->init,
                                  path == o->checkpoint ? NULL : o->resume};
    for (size_t i = 0; i < COUNT(inputs); i++) {
        char file[OS_PATH_MAX];
        if (!inputs[i])
            continue;
        data_spec_path(inputs[i], file);
        const bool hit =
            output_same_file(file, path) || (format == FORMAT_PNG && numbers_file(o->dump_frames, file));
        if (hit && os_file_stat(file).kind == OS_FILE)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s is an input of this run, so it will not be written over",
                        file);
    }
    return FSC_OK;
}

fsc_status outputs_check(run *r, failure *why)
{
    const options *o = &r->options;
    char first_frame[OS_PATH_MAX];
    if (o->dump_frames)
        options_frame_path(o->dump_frames, 1, first_frame, sizeof first_frame, &r->numbered_frames);
    const struct {
        const char *path;
        output_format format;
    } all[] = {{o->dump_frames ? first_frame : NULL, FORMAT_PNG},
               {o->dump_field, FORMAT_NPY},
               {o->dump_shown, FORMAT_NPY},
               {o->dump_vertices, FORMAT_NPY},
               {o->record, FORMAT_VIDEO},
               {o->checkpoint, FORMAT_NPZ},
               {o->report, FORMAT_JSON}};
    for (size_t i = 0; i < COUNT(all); i++) {
        const char *path = all[i].path;
        if (!path)
            continue;
        TRY(check_one(o, path, all[i].format, why));
        const bool special = os_file_stat(path).kind == OS_SPECIAL;
        if (special && path == o->checkpoint)
            return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: a checkpoint must be a regular file",
                        path);
        for (size_t j = 0; j < i && !special; j++)
            if (all[j].path && output_same_file(path, all[j].path))
                return FAIL(why, FSC_ERROR_ARGUMENT, "two outputs would both be written to %s", path);
    }
    return FSC_OK;
}

bool outputs_may_report(const run *r)
{
    failure unused;
    return check_one(&r->options, r->options.report, FORMAT_JSON, &unused) == FSC_OK;
}

bool outputs_want_every_frame(const run *r)
{
    return r->numbered_frames || r->options.record;
}

static fsc_status read_picture(run *r, failure *why)
{
    why->text[0] = '\0';
    return viewer_read(r->viewer, &r->picture);
}

static fsc_status send_frame(run *r, failure *why)
{
    char path[OS_PATH_MAX];
    TRY(read_picture(r, why));
    if (r->options.record)
        TRY(video_add(&r->video, r->options.record, &r->picture, why));
    if (!r->numbered_frames)
        return FSC_OK;
    options_frame_path(r->options.dump_frames, r->journal.frame, path, sizeof path, &r->numbered_frames);
    if (!r->queue)
        r->queue = frame_queue_open();
    return r->queue ? frame_queue_add(r->queue, path, &r->picture, why) : png_write(path, &r->picture, why);
}

fsc_status outputs_frame(run *r)
{
    failure why;
    return outputs_want_every_frame(r) ? run_fail(r, send_frame(r, &why), &why) : FSC_OK;
}

void outputs_progress(run *r)
{
    const double now = os_seconds();
    if (!r->frame_limit || now < r->next_progress)
        return;
    r->next_progress = now + 0.1;
    if (!os_is_terminal(stderr))
        return;
    const double done = (double)r->journal.frames / (double)r->frame_limit;
    const double spent = now - r->started_at - r->journal.first_frame_seconds;
    char bar[PROGRESS_CELLS + 1] = "";
    for (int i = 0; i < PROGRESS_CELLS; i++)
        bar[i] = i < done * PROGRESS_CELLS ? '#' : '.';
    fprintf(stderr, CLEAR_LINE "[%s] %3.0f%%  frame %lld of %lld", bar, floor(100 * done), r->journal.frames,
            r->frame_limit);
    if (spent > 0.5)
        fprintf(stderr, "  %.0f s left", spent * (1 - done) / done);
    r->progress_shown = true;
}

/* True if the file at `path` holds work that `next` does not carry on: a later step, or anything else. */
static bool would_lose_work(const char *path, const checkpoint *next)
{
    checkpoint old;
    failure unused;
    return os_file_stat(path).bytes > 0 && (checkpoint_read(path, &old, NULL, &unused) != FSC_OK ||
                                            strcmp(old.field, next->field) != 0 || old.step > next->step);
}

fsc_status outputs_checkpoint(run *r, const char *path, failure *why)
{
    const checkpoint saved = subject_checkpoint(r->subject);
    const float_array state = subject_state(r->subject);
    char prefix[OS_PATH_MAX], kept[OS_PATH_MAX];
    if (!would_lose_work(path, &saved))
        return checkpoint_write(path, NULL, &saved, &state, why);
    os_file_resolve(path, prefix);
    TEXT_ADD(prefix, ".");
    output_unused_name(prefix, ".bak", kept, sizeof kept);
    TRY(checkpoint_write(path, kept, &saved, &state, why));
    fprintf(stderr, "%sfieldscope: %s held a later step or other work, which is kept as %s\n",
            r->progress_shown ? CLEAR_LINE : "", path, kept);
    return FSC_OK;
}

static fsc_status write_last_frame(run *r, failure *why)
{
    char path[OS_PATH_MAX];
    options_frame_path(r->options.dump_frames, 0, path, sizeof path, &r->numbered_frames);
    why->text[0] = '\0';
    /* Again, without the timings, or with a diagnosis that came after the draw. */
    if (!r->options.headless || r->journal.entry_count)
        TRY(run_draw(r, false, true));
    TRY(read_picture(r, why));
    TRY(png_write(path, &r->picture, why));
    if (r->fallback_picture[0]) {
        char whole[OS_PATH_MAX];
        os_file_resolve(path, whole);
        printf("Wrote the picture to %s\n", whole);
    }
    return FSC_OK;
}

static fsc_status write_vertices(run *r, failure *why)
{
    viewer *v = r->viewer;
    fsc_native unused;
    why->text[0] = '\0';
    if (r->lab.native_bytes) /* the lab drew from a buffer of its own */
        TRY(viewer_transfer(v, &unused));
    const size_t bytes = (size_t)v->mesh.count * sizeof(fsc_vertex);
    float *values = malloc(bytes);
    if (!values)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the vertices");
    fsc_status status = fsc_buffer_read(v->io, v->buffer, values, bytes);
    if (status == FSC_OK)
        status =
            npy_write(r->options.dump_vertices,
                      &(float_array){.shape = {3, {(uint64_t)v->mesh.rows, (uint64_t)v->mesh.columns, 4}},
                                     .values = values},
                      why);
    free(values);
    return status;
}

/* Each output is tried even if another has failed, the most precious first. */
void outputs_finish(run *r)
{
    const options *o = &r->options;
    const float_array state = subject_state(r->subject), shown = subject_shown(r->subject);
    const bool drew = r->viewer->stage.picture[0] > 0 && !r->restart;
    failure why = {""};
    if (r->progress_shown)
        fputs(CLEAR_LINE, stderr);
    if (r->lost && !r->restart && (o->checkpoint || o->dump_field || o->dump_shown || o->dump_vertices))
        fputs("fieldscope: the state was lost with the device, so no checkpoint or array is written\n",
              stderr);
    if (!r->lost && o->checkpoint && r->field_turn == 0) {
        /* A state that has blown up cannot be resumed to any purpose, and the last good one can. */
        if (journal_latest(&r->journal, RULE_NON_FINITE) && !r->subject->healthy &&
            os_file_stat(o->checkpoint).kind == OS_FILE)
            fprintf(stderr, "fieldscope: the field is not finite, so %s is left as it was\n", o->checkpoint);
        else
            run_fail(r, outputs_checkpoint(r, o->checkpoint, &why), &why);
    }
    if (!r->lost && o->dump_field)
        run_fail(r, npy_write(o->dump_field, &state, &why), &why);
    if (!r->lost && o->dump_shown)
        run_fail(r, npy_write(o->dump_shown, &shown, &why), &why);
    const fsc_status pictured =
        drew && o->dump_frames && !r->numbered_frames ? write_last_frame(r, &why) : FSC_OK;
    /* A GPU that cannot draw after the fault is part of that fault, and has been reported. */
    run_fail(r, r->lost && !why.text[0] ? FSC_OK : pictured, &why);
    if (!r->lost && o->dump_vertices && r->viewer->mesh.count > 0)
        run_fail(r, write_vertices(r, &why), &why);
    run_fail(r, video_close(&r->video, &why), &why);
    const fsc_status queued = frame_queue_close(r->queue, &why);
    if (queued != FSC_OK && strcmp(why.text, r->journal.error.text) != 0)
        run_fail(r, queued, &why);
}
