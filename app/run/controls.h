/* The program's own keys. */
#ifndef FSC_CONTROLS_H
#define FSC_CONTROLS_H

#include "faults.h"
#include "outputs.h"

typedef struct {
    fault_board *faults; /* through which it reaches the viewer and the subject too */
    outputs *outputs;
    int keys[64];
    size_t key_count;

    uint64_t steered; /* for steering_exchange */
    bool panel;
    bool asking;                    /* whether to make the wild write */
    bool wants_step, wants_restart; /* for the frame loop to act on */
} controls;

extern const char controls_question[];
extern const help_line controls_help[];

bool controls_hear_key(void *c, int key); /* for viewer_settings */
void controls_steer(controls *c);         /* brings the sliders and the parameters into step */
void controls_act(controls *c);           /* on the keys that were heard, and the sliders that were moved */

#endif
