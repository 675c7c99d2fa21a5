/* Turns a broken rule into a diagnostic, counts repeats and calls the user's callback. */
#ifndef FSC_REPORTER_H
#define FSC_REPORTER_H

#include "rules.h"
#include "support.h"

typedef struct {
    rule_id rule;
    const char *label, *where, *earlier, *driver_error; /* any may be NULL */
    const char *fix;                                    /* NULL for the rule's own */
} finding;

/* Zeroed prints to stderr. It never allocates, so it works when memory has run out. */
typedef struct {
    fsc_diagnostic_fn callback;
    void *user;
    size_t distinct;
    struct {
        uint64_t key, count;
        rule_id rule;
        const char *where;
    } seen[256];
} reporter;

/* Returns the status that a call refused under this rule should return. */
fsc_status report(reporter *r, finding what, const char *format, ...) PRINTF_LIKE(3);
fsc_status report_failure(reporter *r, fsc_status status, const failure *why, const char *where);
void reporter_finish(reporter *r); /* totals the repeats, if printing */

#endif
