/* The command line of a run. */
#ifndef FSC_OPTIONS_H
#define FSC_OPTIONS_H

#include "view/viewer.h"

enum { EXIT_DIFFERENT = 1, EXIT_USAGE = 2, EXIT_MACHINE = 3, EXIT_FAULT = 4, EXIT_SIGNAL = 128 };

#define DEFAULT_FIELD "gray-scott"
#define DEFAULT_SIDE 256
#define DEFAULT_CHECKPOINT_SECONDS 60
#define MAX_SETTINGS 64
#define UNSET (-1)

typedef enum { COMPUTE_AUTO, COMPUTE_CUDA, COMPUTE_CPU } compute_choice;

/* What a field file may suggest with DEFAULT, and the command line may override. */
typedef struct {
    int size[2];               /* 0 when unset */
    long long steps_per_frame; /* UNSET, like the next two */
    int view, colormap;
    const char *show;
    bool has_range;
    float range[2]; /* equal for automatic */
    double relief;  /* negative when unset */
} preferences;

typedef struct {
    const char *source, *init, *resume;
    bool owns_resume; /* `resume` is the snapshot of a process that lost CUDA, and is deleted once read */
    preferences wanted;
    const char *settings[MAX_SETTINGS]; /* NAME=VALUE */
    int setting_count;
    long long seed, slice, frames; /* UNSET, like the boundary */
    int boundary;

    compute_choice compute;
    fsc_transfer transfer;
    fsc_graphics graphics;
    int device; /* as in fsc_interop_desc */
    bool deep;

    bool headless, no_hud, has_position;
    int resolution[2], position[2], detail;
    camera camera;

    const char *dump_frames, *dump_field, *dump_shown, *dump_vertices, *record, *checkpoint, *report;
    double checkpoint_seconds;

    long long inject_at[FAULT_COUNT]; /* the first frame, or 0 */
    bool unguarded;
} options;

/* Reads on past a mistake, so that --report is known in any case. */
fsc_status options_parse(int count, char **arguments, options *o, failure *why);
void options_print_help(void);

/* Fills what `p` leaves unset from a rule's DEFAULTs. A bad one is an error at its line of `path`. */
fsc_status preferences_from_rule(preferences *p, const rule_info *info, const char *path, failure *why);

fsc_transfer options_transfer(const options *o); /* --compute and --transfer together */
/* A frame's path. False, with no path, if the pattern has a % that is not %%, or one %d or %04d. */
bool options_frame_path(const char *pattern, long long frame, char *path, size_t size, bool *numbered);

bool parse_number(const char *text, double *out); /* finite, and all of the text */
int exit_status_of(fsc_status status);

#endif
