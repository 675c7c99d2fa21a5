/* All that a run is asked to do. It can be copied, saved and loaded. */
#ifndef FSC_RUN_SETTINGS_H
#define FSC_RUN_SETTINGS_H

#include "pane_list.h"
#include "sim/simulation.h"
#include "until.h"
#include "view/look.h"

#define DEFAULT_CHECKPOINT_SECONDS 60

/* An empty path is not written. */
typedef struct {
    char frames[OS_PATH_MAX]; /* a pattern, for output_frame_path */
    char field[OS_PATH_MAX], shown[OS_PATH_MAX], vertices[OS_PATH_MAX];
    char video[OS_PATH_MAX], checkpoint[OS_PATH_MAX], report[OS_PATH_MAX], series[OS_PATH_MAX];
    double checkpoint_seconds;
} output_settings;

typedef struct {
    look_choices look;
    simulation_settings simulation; /* its source may also be data to look at */
    const char *const *sources;     /* all that were named, if there are several; borrowed */
    int source_count;
    bool play;
    bool resumes_snapshot; /* of a process that lost CUDA; the file is deleted once it is read */
    long long frames;      /* 0 for no limit; UNSET for no limit when live, and otherwise one */
    condition_list until;

    fsc_transfer transfer;
    fsc_graphics graphics;
    fsc_checks checks;
    int device; /* as in fsc_interop_desc */

    long long serve_port; /* UNSET if it does not serve; otherwise it is headless too */
    char serve_host[256];
    bool headless, no_hud, has_position;
    int resolution[2], position[2], detail;
    pane_list panes; /* the first is also the simulation's `show` */
    companion_list with;
    data_kind read_as; /* DATA_REALS if it was not said */
    bool plot, sliders;

    output_settings outputs;

    long long inject_at[RULE_COUNT]; /* the first frame, or 0 */
    bool unguarded;
} run_settings;

void run_settings_init(run_settings *s); /* as with no options */

/* Somebody may be looking, in a window or a browser. */
static inline bool run_is_live(const run_settings *s)
{
    return !s->headless || s->serve_port != UNSET;
}

bool run_shows_data(const run_settings *s); /* and not a field */

/* The file suits only the same build, and is for handing a run to a new process. */
fsc_status run_settings_save(const run_settings *s, const char *path, failure *why);
fsc_status run_settings_load(run_settings *s, const char *path, failure *why);

#endif
