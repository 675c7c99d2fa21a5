/* What the host has said of each pane, over the view's own look. A setting is applied only when it changes,
 * so that what the user does with the keys stands until then. */
#ifndef FSC_PANE_SETTINGS_H
#define FSC_PANE_SETTINGS_H

#include "view/viewer.h"

#define OWN_SETTINGS 4

typedef struct {
    look base;
    bool has_mode; /* it was chosen, or has already followed a vector field or a 3D array */
    char said[MOST_PANES][OWN_SETTINGS][128];
} host_looks;

/* Gives the viewer those panes. A failure has been reported, and changes nothing. */
fsc_status host_looks_apply(host_looks *h, viewer *v, const fsc_pane *panes, const pane_input *inputs,
                            int count);
/* For every pane that has not been given its own. Returns what it expects of `value`, or NULL. */
const char *host_looks_set(host_looks *h, viewer *v, const char *name, reading *value);

#endif
