/* A host's panes, taken apart into plain arrays that can be checked one by one. */
#ifndef FSC_PANE_ARRAYS_H
#define FSC_PANE_ARRAYS_H

#include "array.h"
#include "view/pane_input.h"

#define ARRAYS_A_PANE (MOST_COMPONENTS + COMPANIONS) /* its components, and then its companions */

typedef struct {
    bool given[ARRAYS_A_PANE];
    fsc_array arrays[ARRAYS_A_PANE];
} pane_arrays;

/* Which array was refused, and why. `fix` is NULL unless the rule's own does not suit. */
typedef struct {
    int slot;
    array_verdict verdict;
    const char *fix;
} pane_verdict;

/* Copies them, and checks their shapes. It takes nanoseconds. */
bool pane_arrays_describe(const fsc_pane *p, size_t array_size, pane_arrays *out, pane_verdict *refused);
const char *pane_arrays_name(int slot); /* for the start of a message; "" for the pane's own */
source *pane_arrays_place(pane_input *in, int slot);

#endif
