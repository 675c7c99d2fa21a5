#include "restart.h"

#include "base/os.h"
#include "base/process.h"
#include "console.h"

#include <errno.h>

static bool name_file(char *path, const char *extension)
{
    const bool found = os_cache_folder(path);
    text_append(path, OS_PATH_MAX, "/restart-%u.%s", os_process_id(), extension);
    if (!found)
        path[0] = '\0';
    return found;
}

void restart_save_snapshot(restart_files *f, simulation *s)
{
    failure why;
    if (s && simulation_has_snapshot(s) && name_file(f->snapshot, "npz") &&
        simulation_save_snapshot(s, f->snapshot, &why) != FSC_OK) {
        complain(0, "%s", why.text);
        f->snapshot[0] = '\0';
    }
}

static void carry_simulation(run_settings *next, const simulation *s, const char *snapshot)
{
    const simulation_settings now = simulation_current_settings(s);
    simulation_settings *to = &next->simulation;
    if (*snapshot) {
        *to = SIMULATION_DEFAULTS;
        TEXT_SET(to->resume, "%s", snapshot);
        next->resumes_snapshot = true;
    } else {
        to->starts = now.starts; /* which follow renamings */
    }
    TEXT_SET(to->source, "%s", now.source);
    TEXT_SET(to->show, "%s", now.show);
    to->steps_per_frame = now.steps_per_frame;
    to->param_count = now.param_count;
    memcpy(to->params, now.params, sizeof to->params);
}

/* Several panes keep what they share, and take their colours from the options again. */
static void carry_panes(run_settings *next, const subject *s, const viewer *v)
{
    const pane_grid *g = viewer_panes(v);
    const look now = pane_look(g->panes[0]);
    const bool is_field = subject_simulation(s) != NULL;
    next->plot = is_field && dashboard_shows(viewer_dashboard(v), PART_PLOTS);
    next->sliders = is_field && dashboard_shows(viewer_dashboard(v), PART_SLIDERS);
    if (g->count == 1) {
        next->look = look_all_chosen(now);
        return;
    }
    look_share(&next->look.look, &now);
    next->look.has_mode = next->look.has_relief = true;
    for (int i = 0; i < g->count && is_field; i++)
        TEXT_SET(next->panes.names[i], "%s", pane_title(g->panes[i]));
}

fsc_status restart_save_settings(restart_files *f, const run_settings *first, const subject *s,
                                 const viewer *v, failure *why)
{
    run_settings next = *first;
    simulation_settings *wanted = &next.simulation;
    memset(next.inject_at, 0, sizeof next.inject_at);
    next.unguarded = next.resumes_snapshot = false;
    if (first->resumes_snapshot || !subject_is_first(s))
        wanted->resume[0] = '\0';
    /* The first source's files are not for a field that the user has moved on to. */
    if (!subject_is_first(s)) {
        wanted->init[0] = next.outputs.checkpoint[0] = next.outputs.field[0] = next.outputs.shown[0] = '\0';
        wanted->slice = UNSET;
        next.outputs.series[0] = '\0';
        wanted->starts.count = next.until.count = next.source_count = 0;
        wanted->raw = (raw_layout){0};
        next.panes = (pane_list){0};
        next.with = (companion_list){0};
        next.read_as = DATA_REALS;
        next.play = false;
    }
    if (subject_dataset(s))
        wanted->slice = dataset_describe(subject_dataset(s)).slice;
    else
        carry_simulation(&next, subject_simulation(s), f->snapshot);

    carry_panes(&next, s, v);
    next.no_hud = !viewer_has_hud(v);
    next.has_position = true;
    canvas_place(&viewer_display(v)->canvas, next.position, next.resolution);
    if (!name_file(f->settings, "settings"))
        return FAIL(why, FSC_ERROR_IO, "cannot restart: there is no cache folder to keep the settings in");
    return run_settings_save(&next, f->settings, why);
}

fsc_status restart_now(const restart_files *f, failure *why)
{
    char program[OS_PATH_MAX] = "fieldscope";
    if (os_program_path(program))
        os_program_replace((const char *[]){program, "restart", f->settings, NULL});
    return FAIL(why, FSC_ERROR_UNAVAILABLE, "cannot restart %s: %s", program, strerror(errno));
}

void restart_discard(restart_files *f)
{
    if (*f->snapshot)
        os_file_remove(f->snapshot);
    if (*f->settings)
        os_file_remove(f->settings);
    *f = (restart_files){0};
}
