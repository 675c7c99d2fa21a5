/* What the calls of view.h and field.h have in common. */
#ifndef FSC_CALLS_H
#define FSC_CALLS_H

#include "hub.h"

#define SHORTEST_REST (1.0 / 60)         /* between a window's frames */
#define SHORTEST_SERVED_FRAME (1.0 / 66) /* from the start of one to that of the next */

#define FORK_MESSAGE "this view was opened before a fork, and belongs to the parent process"
#define FORK_FIX                                                                                             \
    "Start the child with spawn, not fork (in Python, multiprocessing.get_context(\"spawn\")), or fork "     \
    "before the first view is opened."

fsc_status check_reachable(embedded *e);
void begin_call(embedded *e, const char *where); /* first in each job that can fail */

/* Says why the hub has no such view. `rule` is the one broken if that was closed. */
fsc_status report_missing(fsc_view *view, rule_id rule, const char *where);

/* The device of the caller's current context, without starting CUDA for a host that has not. */
int callers_device(void);

#endif
