/* The conditions of --until. */
#ifndef FSC_UNTIL_H
#define FSC_UNTIL_H

#include "sim/simulation.h"

#define MOST_CONDITIONS 8

typedef struct {
    char text[128], name[64];
    bool above, or_equal;
    double limit;
} condition;

typedef struct {
    condition items[MOST_CONDITIONS];
    int count;
} condition_list;

const char *until_read(reading *r, condition_list *list); /* what it expects, or NULL */
fsc_status until_check(const condition_list *list, const simulation *s, failure *why);

/* These two go by the last measures. The first gives the first condition that holds, or NULL. */
const condition *until_met(const condition_list *list, const simulation *s);
bool until_sees_only_nan(const condition_list *list, const simulation *s);

#endif
