#include "outputs.h"

#include "base/os.h"
#include "console.h"

#include <errno.h>
#include <stdlib.h>

#define LEFT_ALONE "the field is not finite, so %s is left as it was"

bool outputs_want_every_frame(const output_settings *settings)
{
    return output_is_numbered(settings->frames) || *settings->video;
}

static fsc_status send_frame(outputs *o, failure *why)
{
    char path[OS_PATH_MAX];
    why->text[0] = '\0';
    TRY(viewer_read(o->viewer, &o->picture));
    if (*o->settings->video)
        TRY(video_add(&o->video, o->settings->video, &o->picture, why));
    if (!output_is_numbered(o->settings->frames))
        return FSC_OK;
    TRY(file_list_path(o->files, OUT_FRAMES, o->journal->frame, path, why));
    if (!o->queue)
        o->queue = frame_queue_open();
    return o->queue ? frame_queue_add(o->queue, path, &o->picture, why) : png_write(path, &o->picture, why);
}

static fsc_status write_vertices(outputs *o, const char *path, failure *why)
{
    const coverage drawn = pane_summarise(viewer_pane(o->viewer))->drawn;
    if (drawn.rows == 0)
        return FSC_OK;
    fsc_vertex *vertices = malloc((size_t)drawn.rows * (size_t)drawn.columns * sizeof *vertices);
    if (!vertices)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the vertices");
    const float_array array = {{3, {(uint64_t)drawn.rows, (uint64_t)drawn.columns, 4}}, (float *)vertices};
    fsc_status status = viewer_read_vertices(o->viewer, vertices);
    if (status == FSC_OK)
        status = npy_write(path, &array, why);
    free(vertices);
    return status;
}

/* Before a state goes back into its --init file, that is set aside if it holds what the state does not. */
static fsc_status keep_fuller_input(const simulation *s, const char *path, failure *why)
{
    const simulation_info info = simulation_describe(s);
    char real[OS_PATH_MAX], backup[OS_PATH_MAX];
    if (!info.loss.coarse && !info.loss.overflowed && !info.dropped_channel && !info.started_from_part)
        return FSC_OK;
    os_file_resolve(path, real);
    output_backup_name(path, backup);
    if (!os_file_replace(real, backup))
        return FAIL(why, FSC_ERROR_IO, "cannot keep %s as %s: %s", path, backup, strerror(errno));
    complain(0, "%s held more than the state does, and is kept as %s", path, backup);
    return FSC_OK;
}

static fsc_status write_array(outputs *o, output_id id, failure *why)
{
    simulation *s = subject_first_simulation(o->subject);
    const dataset *d = subject_first_dataset(o->subject);
    char path[OS_PATH_MAX];
    bool ruinous = false;
    TRY(file_list_path(o->files, id, o->journal->frame, path, why));
    if (id == OUT_VERTICES)
        return write_vertices(o, path, why);
    const bool writes_back = s && file_list_is_input(o->files, path);
    if (writes_back)
        TRY(simulation_has_blown_up(s, &ruinous));
    if (ruinous) {
        complain(0, LEFT_ALONE, path);
        return FSC_OK;
    }
    if (writes_back)
        TRY(keep_fuller_input(s, path, why));
    const float_array array = id == OUT_FIELD ? (s ? simulation_state(s) : dataset_all(d))
                                              : (s ? simulation_shown(s) : dataset_shown(d));
    return npy_write(path, &array, why);
}

/* A name with a number in it is for every frame, and any other is for the end. */
static fsc_status write_array_if_due(outputs *o, output_id id, bool at_end)
{
    const char *name = o->files->outputs[id].path;
    failure why = {""};
    return *name && output_is_numbered(name) != at_end
               ? journal_fail(o->journal, write_array(o, id, &why), &why)
               : FSC_OK;
}

fsc_status outputs_start(outputs *o, bool resumed)
{
    failure why;
    if (!*o->settings->series)
        return FSC_OK;
    const simulation *s = subject_simulation(o->subject);
    /* With a checkpoint already there, --resume may have been forgotten. */
    const bool has_past = *o->settings->checkpoint && os_file_stat(o->settings->checkpoint).bytes > 0;
    const series_mode mode = resumed ? SERIES_CONTINUE : has_past ? SERIES_KEEP : SERIES_REPLACE;
    return journal_fail(o->journal, series_file_open(&o->series, o->settings->series, s, mode, &why), &why);
}

fsc_status outputs_frame(outputs *o)
{
    failure why;
    const bool of_source = subject_is_first(o->subject) && !o->journal->lost;
    if (of_source && *o->settings->series)
        TRY(journal_fail(o->journal, series_file_add(&o->series, subject_simulation(o->subject), &why),
                         &why));
    for (output_id id = OUT_FIELD; of_source && id <= OUT_VERTICES; id++)
        TRY(write_array_if_due(o, id, false));
    return outputs_want_every_frame(o->settings) ? journal_fail(o->journal, send_frame(o, &why), &why)
                                                 : FSC_OK;
}

/* `said` is the reason for a failure, and otherwise what became of the file. */
static fsc_status save(simulation *s, const char *path, failure *said)
{
    save_outcome outcome;
    TRY(simulation_save(s, path, &outcome, said));
    if (outcome.refused)
        TEXT_SET(said->text, LEFT_ALONE, path);
    else if (*outcome.kept_as)
        TEXT_SET(said->text, "%s held a later step or other work, which is kept as %s", path,
                 outcome.kept_as);
    else
        TEXT_SET(said->text, "saved %s", path);
    if (outcome.refused || *outcome.kept_as)
        complain(0, "%s", said->text);
    return FSC_OK;
}

void outputs_checkpoint_now(outputs *o, failure *said)
{
    char unused[64];
    output_unused_name("fieldscope-", ".npz", unused, sizeof unused);
    const char *path =
        *o->settings->checkpoint && subject_is_first(o->subject) ? o->settings->checkpoint : unused;
    /* A failed write leaves the last checkpoint whole, and the run is worth more than it, so that goes on. */
    if (save(subject_simulation(o->subject), path, said) != FSC_OK && said->text[0])
        complain(0, "%s", said->text);
}

void outputs_checkpoint_when_due(outputs *o)
{
    simulation *s = subject_simulation(o->subject);
    const double interval = o->settings->checkpoint_seconds;
    bool blown_up;
    failure unused;
    if (!*o->settings->checkpoint || interval <= 0 || !s || os_seconds() < o->next_checkpoint)
        return;
    /* A blow-up has been diagnosed, and needs no reminder each minute. */
    if (o->next_checkpoint > 0 && subject_is_first(o->subject) &&
        simulation_has_blown_up(s, &blown_up) == FSC_OK && !blown_up)
        outputs_checkpoint_now(o, &unused);
    o->next_checkpoint = os_seconds() + interval;
}

void outputs_write_state(outputs *o)
{
    failure why;
    if (*o->settings->checkpoint)
        journal_fail(o->journal, save(subject_first_simulation(o->subject), o->settings->checkpoint, &why),
                     &why);
    write_array_if_due(o, OUT_FIELD, true);
    write_array_if_due(o, OUT_SHOWN, true);
}

bool outputs_want_last_frame(const outputs *o)
{
    int size[2];
    viewer_picture_size(o->viewer, size);
    return size[0] > 0 && *o->settings->frames && !output_is_numbered(o->settings->frames);
}

fsc_status outputs_write_last_frame(outputs *o, char *path, failure *why)
{
    TRY(file_list_path(o->files, OUT_FRAMES, 0, path, why));
    why->text[0] = '\0';
    TRY(viewer_read(o->viewer, &o->picture));
    return png_write(path, &o->picture, why);
}

void outputs_close(outputs *o)
{
    failure why = {""};
    if (!o->journal->lost)
        write_array_if_due(o, OUT_VERTICES, true);
    journal_fail(o->journal, series_close(&o->series.csv, &why), &why);
    journal_fail(o->journal, video_close(&o->video, &why), &why);
    const fsc_status queued = frame_queue_close(o->queue, &why);
    if (queued != FSC_OK && strcmp(why.text, o->journal->error.text) != 0)
        journal_fail(o->journal, queued, &why);
    free(o->picture.rgba);
}
