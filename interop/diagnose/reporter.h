/* Turns a broken rule into a diagnostic and calls the user's callback. It alone counts repeats. */
#ifndef FSC_REPORTER_H
#define FSC_REPORTER_H

#include "base/support.h"
#include "rules.h"

typedef struct {
    rule_id rule;
    const char *label, *where, *earlier, *driver_error; /* any may be NULL */
    const char *fix;                                    /* NULL for the rule's own */
} finding;

/* Zeroed prints to stderr. It never allocates, so it works when memory has run out. */
typedef struct {
    fsc_diagnostic_fn callback;
    void *user;
    const char *where; /* the call in progress, for findings that name no other */
    size_t distinct;
    struct {
        uint64_t key, count;
        rule_id rule;
        char where[112]; /* a copy, since the path of a field file does not last */
    } seen[256];
} reporter;

/* Returns the status that a call refused under this rule should return. */
fsc_status report(reporter *r, finding what, const char *format, ...) PRINTF_LIKE(3);
#define REPORT(r, id, object, before, ...)                                                                   \
    report(r, (finding){.rule = (id), .label = (object), .earlier = (before)}, __VA_ARGS__)
fsc_status report_failure(reporter *r, fsc_status status, const failure *why);

/* An fsc_diagnostic_fn whose `user` is a reporter. Several sources then share that one's count. */
void reporter_relay(void *user, const fsc_diagnostic *diagnostic);
void reporter_print_repeats(const reporter *r);

/* A place that does not fit loses its start, since its end has the file's name and the line. */
void place_copy(char *to, size_t size, const char *place);

uint64_t diagnostic_key(const fsc_diagnostic *d); /* the same for repeats, and only for them */
rule_id diagnostic_rule(const fsc_diagnostic *d);
void diagnostic_print(const fsc_diagnostic *d); /* to stderr, unless it is a repeat */

#endif
