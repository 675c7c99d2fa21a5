/* A run, saved as a .npz archive. docs/files.md lists the members. */
#ifndef FSC_CHECKPOINT_H
#define FSC_CHECKPOINT_H

#include "npy.h"
#include "output.h"

/* Version 2 adds inputs, and more than 16 channels, and version 3 is of a 3D field. What needs none of that
 * is still written as version 1, which earlier releases open. */
#define CHECKPOINT_VERSION 3
#define CHECKPOINT_1_MAX_CHANNELS 16
#define CHECKPOINT_NAME_SIZE 128
#define CHECKPOINT_WORD_SIZE 32 /* the name of a channel or parameter */
#define CHECKPOINT_MAX_CHANNELS 32
#define CHECKPOINT_MAX_INPUTS 16
#define CHECKPOINT_MAX_PARAMS 32

/* Everything but the arrays. */
typedef struct {
    char field[CHECKPOINT_NAME_SIZE];
    bool clamp;
    long long step, seed;
    int channel_count, param_count;
    char channels[CHECKPOINT_MAX_CHANNELS][CHECKPOINT_WORD_SIZE];
    char param_names[CHECKPOINT_MAX_PARAMS][CHECKPOINT_WORD_SIZE];
    float params[CHECKPOINT_MAX_PARAMS];
    int input_count, given_count; /* inputs are given where they did not come from INIT */
    char inputs[CHECKPOINT_MAX_INPUTS][CHECKPOINT_WORD_SIZE],
        given[CHECKPOINT_MAX_INPUTS][CHECKPOINT_WORD_SIZE];
    uint64_t fingerprint; /* of all the members, by their CRCs; reading sets it, and it is never 0 */
} checkpoint;

/* Between output_begin and output_end. */
fsc_status checkpoint_write(const output *to, const checkpoint *c, const float_array *state,
                            const float_array *inputs, failure *why);
/* `state` and `inputs` may both be NULL. */
fsc_status checkpoint_read(const char *path, checkpoint *c, data *state, data *inputs, failure *why);

#endif
