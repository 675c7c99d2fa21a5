#include "file_list.h"

#include "data.h"
#include "output.h"

#include <ctype.h>
#include <string.h>

#define FRAMES_CHECKED_AHEAD 10000

void file_list_add_input(file_list *l, const char *option, const char *spec)
{
    if (!*spec)
        return;
    l->inputs[l->input_count].option = option;
    data_spec_path(spec, l->inputs[l->input_count++].path);
}

static bool is_planned(const planned_output *o)
{
    return o->path && *o->path;
}

static void path_for(const planned_output *o, long long frame, char *path)
{
    bool numbered;
    /* Only a picture's name is a pattern even with no number in it. */
    if (o->format == FORMAT_PNG || output_is_numbered(o->path)) {
        if (output_frame_path(o->path, frame, path, OS_PATH_MAX, &numbered))
            return;
    }
    text_format(path, OS_PATH_MAX, "%s", o->path);
}

/* True if the output is `file` for a frame whose number is in `name`. */
static bool numbers_file(const planned_output *o, const char *file, const char *name)
{
    char path[OS_PATH_MAX];
    for (const char *start = name; *start; start++) {
        long long frame = 0;
        for (int i = 0; i < 13 && isdigit((unsigned char)start[i]); i++) {
            frame = 10 * frame + (start[i] - '0');
            path_for(o, frame, path);
            if (frame > 0 && os_file_same(path, file))
                return true;
        }
    }
    return false;
}

static bool may_write(const planned_output *o, const char *file)
{
    char path[OS_PATH_MAX];
    if (!output_is_numbered(o->path)) {
        path_for(o, 0, path);
        return os_file_same(path, file);
    }
    os_file_resolve(file, path);
    return numbers_file(o, file, file) || numbers_file(o, file, path);
}

static fsc_status refuse_input(const char *path, failure *why)
{
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s is an input of this run, so it will not be written over", path);
}

bool file_list_is_input(const file_list *l, const char *path)
{
    for (int i = 0; i < l->input_count; i++)
        if (os_file_same(l->inputs[i].path, path))
            return true;
    return false;
}

fsc_status file_list_path(const file_list *l, int output, long long frame, char *path, failure *why)
{
    const planned_output *o = &l->outputs[output];
    path_for(o, frame, path);
    const os_file_kind kind = os_file_stat(path).kind;
    for (int i = 0; i < l->input_count && kind == OS_FILE; i++) {
        const bool allowed = o->may_replace && strcmp(o->may_replace, l->inputs[i].option) == 0 &&
                             !output_is_numbered(o->path);
        if (!allowed && os_file_same(l->inputs[i].path, path))
            return refuse_input(l->inputs[i].path, why);
    }
    for (int i = 0; i < l->series_count && kind == OS_FILE; i++)
        if (spec_list_has_file(&l->series[i], path))
            return refuse_input(path, why);
    for (const planned_output *other = l->outputs; other < l->outputs + MOST_OUTPUTS && kind != OS_SPECIAL;
         other++)
        if (other != o && is_planned(other) && may_write(other, path))
            return FAIL(why, FSC_ERROR_ARGUMENT, "two outputs, --%s and --%s, would both be written to %s",
                        o->option, other->option, path);
    if (format_check_contents(path, o->format, why) == FSC_OK)
        return format_check_name(path, o->format, why);
    TEXT_ADD(why->text, "; is an option's value missing?");
    return FSC_ERROR_ARGUMENT;
}

fsc_status file_list_check(const file_list *l, int output, long long frames, failure *why)
{
    const planned_output *o = &l->outputs[output];
    char path[OS_PATH_MAX];
    if (!is_planned(o))
        return FSC_OK;
    const bool numbered = output_is_numbered(o->path);
    if (numbered && o->format > FORMAT_NPY)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s writes one file, so %s cannot have a frame's number in it",
                    o->option, o->path);
    path_for(o, 1, path);
    TRY(output_check(path, why));
    if (o->format == FORMAT_NPZ && os_file_stat(path).kind == OS_SPECIAL)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: a checkpoint must be a regular file", path);
    TRY(file_list_path(l, output, 1, path, why));
    if (!numbered)
        return FSC_OK;
    for (int i = 0; i < l->input_count; i++)
        if (os_file_stat(l->inputs[i].path).kind == OS_FILE && may_write(o, l->inputs[i].path))
            return refuse_input(l->inputs[i].path, why);
    for (long long frame = 2; frame <= (frames ? MIN(frames, FRAMES_CHECKED_AHEAD) : FRAMES_CHECKED_AHEAD);
         frame++) {
        path_for(o, frame, path);
        if (os_file_stat(path).kind != OS_MISSING)
            TRY(file_list_path(l, output, frame, path, why));
    }
    return FSC_OK;
}
