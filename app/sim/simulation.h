/* An equation's field with all that a user expects around it: a start from files, a check on its health, a
 * new equation while it runs, snapshots and checkpoints. It knows nothing of graphics.
 *
 * Where a call fails with an empty `why`, the failure has been reported as a diagnostic. */
#ifndef FSC_SIMULATION_H
#define FSC_SIMULATION_H

#include "base/files.h"
#include "base/parse.h"
#include "io/data.h"
#include "io/npy.h"
#include "sample/sampler.h"

#define DEFAULT_FIELD "gray-scott"
#define MOST_STEPS 1000000000000LL
#define MAX_PARAMETER_VALUES 64

typedef struct {
    char name[64];
    float value;
} parameter_value;

#define MOST_STARTS (FSC_MAX_CHANNELS + FSC_MAX_INPUTS)

/* Values for single channels and inputs. */
typedef struct {
    struct {
        char name[64];
        char file[1024]; /* as for data_load; empty for an array in memory */
    } items[MOST_STARTS];
    int count;
} start_list;

/* Empty strings, a size of 0 and UNSET leave the choice to the checkpoint, the field file or the default. */
typedef struct {
    char source[OS_PATH_MAX]; /* a built-in field's name, or a field file */
    char init[OS_PATH_MAX], resume[OS_PATH_MAX];
    char show[64];
    int size[3]; /* the depth is 0 in 2D */
    long long seed, slice, steps_per_frame;
    int boundary; /* 1 to clamp */
    parameter_value params[MAX_PARAMETER_VALUES];
    int param_count;
    start_list starts;
    raw_layout raw;
    bool embedded; /* so messages name no option */
} simulation_settings;

#define SIMULATION_DEFAULTS                                                                                  \
    ((simulation_settings){.seed = UNSET, .slice = UNSET, .steps_per_frame = UNSET, .boundary = UNSET})

/* As people spell them. These return what they expect if the text is not that, and otherwise NULL. */
const char *simulation_read_size(reading *r, int size[3]);
const char *simulation_read_steps(reading *r, long long *steps);
const char *simulation_read_boundary(reading *r, int *clamp);

typedef struct simulation simulation;

/* Reads and checks all files and settings; it touches no device. */
fsc_status simulation_load(const simulation_settings *settings, simulation **out, failure *why);
/* The same with arrays[i] for each start that has no file. They are read by simulation_start. */
fsc_status simulation_load_arrays(const simulation_settings *settings, const source *arrays, simulation **out,
                                  failure *why);
/* Has a name if the equation would run on the CPU, but not on this machine's GPU. */
obstacle simulation_cuda_obstacle(const simulation *s);
/* Compiles, allocates and sets the state. The device must outlive the simulation. */
fsc_status simulation_start(simulation *s, const device *d, failure *why);
void simulation_close(simulation *s); /* accepts NULL */

typedef struct {
    const equation *equation; /* until it is replaced */
    field_info field;         /* before the start, only the size */
    field_settings settings;
    long long steps_per_frame;
    bool healthy;    /* the state was finite when last seen */
    float_loss loss; /* of the initial state */
    float_loss start_losses[MOST_STARTS];
    bool started_from_part; /* of its file */
    bool dropped_channel;   /* of the initial state, by a change of the equation */
    const double *measures; /* as simulation_measure last found them */
} simulation_info;

simulation_info simulation_describe(const simulation *s);
source simulation_source(const simulation *s);
/* Settings that start this simulation again with its present parameters, quantity and speed. */
simulation_settings simulation_current_settings(const simulation *s);

void simulation_set_parameter(simulation *s, int index, float value);
/* The index of a parameter that can take that value. */
fsc_status simulation_check_parameter(const simulation *s, const parameter_value *given, int *index,
                                      failure *why);
fsc_status simulation_find_quantity(const simulation *s, const char *option, const char *name, int *out,
                                    failure *why);
void simulation_show(simulation *s, int quantity);
void simulation_set_steps_per_frame(simulation *s, long long steps);

/* Waits for the steps, and stops early once `interrupted`, which may be NULL, returns nonzero. It also stops,
 * with FSC_OK, at a step that crashes; the state is then that of the step before. */
fsc_status simulation_advance(simulation *s, long long steps, int (*interrupted)(void));
long long simulation_steps_at_a_time(const simulation *s); /* that take about a tenth of a second */
fsc_status simulation_measure(simulation *s);
/* FSC_ERROR_ARGUMENT, once, if the equation has crashed on the CPU since the last call. */
fsc_status simulation_take_crash(simulation *s, failure *why);
/* Reports a blow-up. The totals are those of a sample of the present state, which has seen every cell. */
void simulation_check_health(simulation *s, const sample_totals *totals, reporter *r);
fsc_status simulation_look_for_blow_up(simulation *s, reporter *r); /* the same, with a sample of its own */

fsc_status simulation_reset(simulation *s, failure *why); /* reads any files again */
/* The same from other starts. Inputs that have been given, and are not among them, stay as they are. */
fsc_status simulation_reset_from(simulation *s, const start_list *starts, const source *arrays, failure *why);
/* Sets one channel or input. */
fsc_status simulation_write(simulation *s, const char *name, const source *array, failure *why);
fsc_status simulation_paint(simulation *s, int layer, const double from[2], const double to[2], double radius,
                            float ink);
fsc_status simulation_write_cell(simulation *s, int x, int y, float value); /* of the first channel */

/* Takes `next`, which is compiled, unless this fails. Channels and inputs that remain, or are only renamed,
 * keep their values, and new ones start from INIT. If no channel remains, the field is reset. */
fsc_status simulation_replace_equation(simulation *s, equation *next, bool *kept_state, failure *why);

/* For writing to files. They read the live state. */
float_array simulation_state(simulation *s);
float_array simulation_shown(simulation *s);

/* ---- checkpoints.c ---- */

/* The state is no longer finite, and so of no use to go on from. Gaps that it started with do not count. */
fsc_status simulation_has_blown_up(simulation *s, bool *out);

typedef struct {
    bool refused;              /* the state has blown up, and the file is as it was */
    char kept_as[OS_PATH_MAX]; /* where the old file went, if it held work that this does not carry on */
} save_outcome;

/* The one place that decides whether a checkpoint may be replaced. */
fsc_status simulation_save(simulation *s, const char *path, save_outcome *out, failure *why);

/* Keeps a recent copy of the state where it outlives a kernel fault, if the device needs that. Returns the
 * seconds that it took. */
double simulation_snapshot_when_due(simulation *s);
bool simulation_has_snapshot(const simulation *s);
fsc_status simulation_save_snapshot(simulation *s, const char *path, failure *why); /* as a checkpoint */

void simulation_mark(simulation *s);                          /* keeps a copy of the state, memory allowing */
fsc_status simulation_roll_back(simulation *s, failure *why); /* to that copy, or else to the start */

#endif
