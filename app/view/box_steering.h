/* What the keys and the mouse do to a 3D input: its slices, its clip, its level and its opacity. */
#ifndef FSC_BOX_STEERING_H
#define FSC_BOX_STEERING_H

#include "pane.h"

typedef struct {
    char text[96];
} steering_note;

/* False, with nothing changed, unless the key is one of those and the pane has such an input. */
bool steer_box(const pane *p, int key, look *l, steering_note *said);
void slide_box(pane *p, const double moved[2]); /* so that the slice or the clip follows the pointer */

#endif
