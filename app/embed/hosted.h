/* A field of field.h: its handle, its lock, and how long it lives. */
#ifndef FSC_HOSTED_H
#define FSC_HOSTED_H

#include "base/os.h"
#include "delivery.h"
#include "sim/simulation.h"

#include <fieldscope/field.h>

typedef struct lent_memory lent_memory;

typedef struct {
    uint64_t id;
    unsigned process;
    int users; /* its handle, its loans and the calls under way; under the table's lock */
    os_mutex lock;
    bool closed;

    reporter reporter;
    recipient host;
    queued_diagnostic *undelivered;
    device device;
    simulation *simulation;
    const volatile int *stop;
    long long unchecked_steps;
    char warnings[8192];

    lent_memory *lent[2]; /* the channels and the inputs, while the field shares them with a loan */
    fsc_allocation spare; /* for the channels, from a loan that was returned */
    bool exposed;         /* the host may have queued work on the field's memory */
} hosted;

typedef struct {
    hosted *owner;
    lent_memory *memory;
    const float *first;
    fsc_pass layout;
} loan;

/* Each of these three begins a call and takes the lock, unless it gives NULL after a diagnostic. */
hosted *hosted_create(recipient host, const char *where);
hosted *hosted_enter(fsc_field *handle, const char *where);
loan *hosted_enter_loan(fsc_loan *handle, bool ends_it, const char *where);
/* Ends the call, delivers its diagnostics, and frees what is no longer used. Returns `status`. */
fsc_status hosted_leave(hosted *h, fsc_status status);

void hosted_close(hosted *h);
fsc_loan *hosted_add_loan(loan *l); /* NULL without memory */
bool hosted_is_inherited(const void *handle);

/* Reports `why`, unless the call succeeded or that is empty. Returns `status`. */
fsc_status hosted_explain(hosted *h, fsc_status status, const failure *why);
#define HOSTED_REFUSE(h, ...) REPORT(&(h)->reporter, RULE_BAD_ARGUMENT, NULL, NULL, __VA_ARGS__)

/* loans.c. Call one before reading the field's memory, and the other before changing it. */
fsc_status loans_settle(hosted *h);
fsc_status loans_detach(hosted *h, bool inputs);

#endif
