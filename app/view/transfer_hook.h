/* The fault lab's way into a frame: it takes over the map, the write and the unmap, for the first pane. */
#ifndef FSC_TRANSFER_HOOK_H
#define FSC_TRANSFER_HOOK_H

#include "viewer.h"

/* What to draw from. */
typedef struct {
    fsc_buffer buffer;
    fsc_native native;
    int rows; /* of the pane's; it starts as all of them */
} vertex_source;

typedef fsc_status (*transfer_hook)(void *user, pane *sampled, vertex_source *out);

void viewer_set_transfer_hook(viewer *v, transfer_hook hook,
                              void *user); /* NULL for the viewer's own again */

#endif
