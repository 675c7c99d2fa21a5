/* Call sites, and diagnostics on their way to the board. Unless it says otherwise, each function needs the
 * layer's lock. */
#ifndef FSC_FINDINGS_H
#define FSC_FINDINGS_H

#include "board.h"
#include "track/tracker.h"

extern board *findings_board; /* NULL if this process is not being checked */
extern tracker findings_tracker;

/* What has been said about one resource, so that the consequences of a mistake are not reported as well. */
typedef struct {
    bool blamed; /* other errors are left out until its next good map or unmap */
    bool muted;  /* they are left out for good */
    rule_id rule;
    const char *where;
    uint64_t call;
} blame;

/* These two are called without the lock. */
void findings_begin_call(void);
void findings_load_unwinder(void);

void findings_note_error(const char *driver_error); /* for every report in the rest of the call */
/* The stack of the call in progress, as a `where`. One stack always gives the same pointer. */
const char *findings_here(void);
/* For the rest of the call, reports are about that resource, or with NULL about none. */
reporter *findings_about(blame *subject);
bool findings_call_explained(void);  /* there has been a report in this call, even if it was held back */
bool findings_call_blamed(void);     /* and its rule is not ignored */
bool findings_include(rule_id rule); /* this process has been blamed for that */
void findings_silence(void);         /* for good */

/* The objects that one stack has made share a post, which describes one of those that are still there. */
typedef struct leak leak;
/* Posts a leak at the present call. The result may be NULL. */
leak *findings_post_leak(rule_id rule, const char *label, const char *message);
void findings_withdraw_leak(leak **posted); /* which may hold NULL, and does afterwards */
/* Until this is called with NULL, a report waits for the end of the run, and its post is put in `*doubt`. */
void findings_hold_back(board_post **doubt);
void findings_withdraw(board_post *doubt); /* which may be NULL */

#endif
