/* The fault lab: makes each mistake for real, through the calls that a user would make. Nothing here tells
 * the checks what to expect. */
#ifndef FSC_LAB_H
#define FSC_LAB_H

#include "view/viewer.h"

#define KEYED_FAULTS 9

typedef struct {
    cu_module module;
    kernel smooth, scatter, dawdle;
} fault_kernels;

/* Zeroed, with `viewer` set, is a lab with nothing switched on. */
typedef struct {
    viewer *viewer;
    bool on[FAULT_COUNT];
    uint64_t age[FAULT_COUNT]; /* frames drawn since it was switched on */
    fault_kernels kernels;

    /* A buffer of the lab's own, to draw from when the mistake is in how the buffer is set up. */
    fsc_native native;
    size_t native_bytes;
    fsc_buffer buffer;
    fsc_buffer left_mapped;
} lab;

bool fault_needs_cuda(rule_id fault);
int fault_frames(rule_id fault); /* that it takes to show */

bool lab_any_on(const lab *l);
void lab_switch(lab *l, rule_id fault, bool on);
void lab_close(lab *l);

/* Each frame, in this order. `state` is NULL when data is shown. */
void lab_before_draw(lab *l, field *state);
fsc_status lab_transfer(lab *l, fsc_native *out, int *rows);
void lab_after_draw(lab *l);

fsc_status fault_kernels_load(fault_kernels *k, const compute *c); /* once; later calls do nothing */
launch_shape smoothing_shape(int columns, int rows);

/* unguarded.c: makes the mistake on the bare driver in a child process, and says what came of it. */
fsc_status unguarded_run(const viewer *v, rule_id fault, failure *outcome);

#endif
