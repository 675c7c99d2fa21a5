/* What a run shows: a field, or data from a file. */
#ifndef FSC_SUBJECT_H
#define FSC_SUBJECT_H

#include "cli/options.h"
#include "io/checkpoint.h"

typedef struct {
    options options;    /* those that it was loaded with */
    preferences wanted; /* with nothing left unset */
    char name[128];
    rule *rule; /* NULL for data */
    field field;
    float params[FSC_MAX_PARAMS]; /* to start with */

    data data; /* what is shown, or a field's initial state until it has started */
    checkpoint resumed;
    int slice;
    const compute *compute;
    fsc_allocation slice_copy;

    bool healthy; /* the state was finite when last seen, which was at: */
    long long healthy_step;
} subject;

/* Reads and checks all files and settings; it touches no device. */
fsc_status subject_load(const options *o, subject **out, failure *why);
fsc_status subject_load_init(subject *s, failure *why); /* reads --init again */
/* With an empty `why`, a failure has been reported as a diagnostic. */
fsc_status subject_start(subject *s, viewer *v, failure *why);
fsc_status subject_reset(subject *s, viewer *v, failure *why);
void subject_close(subject *s); /* accepts NULL */

source subject_source(const subject *s);
fsc_status subject_choose_slice(subject *s, int slice);
fsc_status subject_take_pulse(subject *s, viewer *v); /* sets `healthy` after the state was replaced */
/* FSC_ERROR_ARGUMENT, once, if the rule has crashed on the CPU since the last call. */
fsc_status subject_take_crash(subject *s, failure *why);
bool subject_strayed(subject *s, int x, int y); /* this cell is NaN because an AT reached too far */
rule_target subject_target(const viewer *v);
fsc_status subject_fits(const viewer *v, const rule *r, const int size[2], failure *why);

/* For writing to files. They read the live state. */
float_array subject_state(subject *s);
float_array subject_shown(subject *s);
checkpoint subject_checkpoint(const subject *s);

#endif
