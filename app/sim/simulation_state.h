/* What a simulation is, for the files of this folder. */
#ifndef FSC_SIMULATION_STATE_H
#define FSC_SIMULATION_STATE_H

#include "io/checkpoint.h"
#include "sample/convert.h"
#include "simulation.h"

/* A copy of the state and the inputs in host memory. */
typedef struct {
    float *values;
    size_t capacity;
    bool valid;
    long long step;
} snapshot;

struct simulation {
    simulation_settings settings; /* with the size and the steps a frame filled in */
    equation *equation;
    field_settings initial;
    long long initial_step;
    data start; /* from `init` or `resume`, until it is on the device */
    /* The channels that `init` is laid out for, whatever the equation has become since. */
    char init_channels[FSC_MAX_CHANNELS][EQUATION_NAME_SIZE];
    int init_channel_count;
    bool dropped_channel; /* one of them has been taken out at some time */
    /* For each of the settings' starts, until it is on the device. */
    data files[MOST_STARTS];
    const source *arrays;
    checkpoint resumed;
    data resumed_inputs;
    uint64_t given_inputs; /* a bit for each plane that is an input which INIT must leave alone */
    uint64_t ancestor;     /* the fingerprint of the checkpoint that the state goes on from, or 0 */

    const device *device;
    field *field;
    sampler totals;
    converter converter;
    double measures[EQUATION_MAX_MEASURES];
    bool healthy; /* the state was finite when last seen, which was at: */
    long long healthy_step;
    bool started_healthy;

    snapshot latest, marked;
    double next_snapshot;
    bool painted; /* since the latest */
};

/* simulation_load.c */
fsc_status simulation_load_init(simulation *s, failure *why);
fsc_status simulation_read_hints(const equation *e, simulation_settings *suggested, failure *why);

/* starts.c */
data_kind starts_kind(const simulation *s);
long long starts_slice(const simulation *s); /* UNSET for a 3D field, whose slice is the one to look at */
fsc_status starts_check_names(simulation *s, failure *why);
/* Reads the files of the starts that the equation has, less those of some planes, and checks all sizes. */
fsc_status starts_load(simulation *s, const equation *e, uint64_t skipped, failure *why);
/* Writes them, and adds their planes to `given`. */
fsc_status starts_write(simulation *s, const equation_info *info, field *to, uint64_t *given);
void starts_drop(simulation *s);
/* That each input is `given`, or has a start, or is set by INIT. */
fsc_status starts_check_inputs(const simulation *s, const equation *e, uint64_t given, failure *why);
uint64_t starts_resumed_inputs(const simulation *s);
fsc_status starts_write_resumed(simulation *s, uint64_t *given);
uint64_t planes_of_inputs(const equation_info *info);
fsc_status check_plane_name(const simulation *s, const char *name, failure *why);
fsc_status check_plane_size(const simulation *s, const equation *e, int plane, const char *from,
                            const source *array, failure *why);

/* simulation.c */
fsc_status simulation_look_at_health(simulation *s); /* after the state was replaced */
fsc_status simulation_check_room(const simulation *s, const equation *e, failure *why);

#endif
