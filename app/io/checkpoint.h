/* A run, saved as a .npz archive. docs/files.md lists the members. */
#ifndef FSC_CHECKPOINT_H
#define FSC_CHECKPOINT_H

#include "io/npy.h"
#include "translate.h"

#define CHECKPOINT_VERSION 1
#define CHECKPOINT_NAME_SIZE 128

/* Everything but the state. */
typedef struct {
    char field[CHECKPOINT_NAME_SIZE];
    bool clamp;
    long long step, seed;
    int channel_count, param_count;
    char channels[FSC_MAX_CHANNELS][RULE_NAME_SIZE];
    char param_names[FSC_MAX_PARAMS][RULE_NAME_SIZE];
    float params[FSC_MAX_PARAMS];
} checkpoint;

/* Any earlier file at `path` stays whole until the new one is on the disk; it then moves to `keep_as`, unless
 * that is NULL. */
fsc_status checkpoint_write(const char *path, const char *keep_as, const checkpoint *c,
                            const float_array *state, failure *why);
fsc_status checkpoint_read(const char *path, checkpoint *c, data *state,
                           failure *why); /* `state` may be NULL */

#endif
