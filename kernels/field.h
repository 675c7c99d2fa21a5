/* A running field: a rule, its state, and the engine that steps it. Failures are reported as diagnostics. */
#ifndef FSC_FIELD_H
#define FSC_FIELD_H

#include "compute.h"
#include "rule.h"

#define FIELD_MAX_SIDE 2000000000
#define FIELD_MAX_DEPTH 12

typedef struct {
    kernel kernel; /* no function if this depth is not used */
    int resident;  /* warps that the device holds at once */
    fsc_tiling tiling;
    unsigned tiles; /* 0 until the tiling is planned */
    int clamp;      /* the boundary that it was planned for */
} fused_pass;

typedef struct {
    cu_module modules[RULE_PARTS];
    kernel init, plain, brush, gather, show;
    fused_pass fused[FIELD_MAX_DEPTH + 1];
} field_code;

typedef struct {
    const compute *compute;
    const rule *rule;
    /* The state is pass.in. Callers may change `params`, `shown`, `step`, `seed` and `clamp` between calls.
     */
    fsc_pass pass;
    int depth;       /* the most steps in one pass; 0 while there is only the plain kernel */
    bool plain_only; /* step with the reference kernel: for tests and benchmarks */
    int threads;     /* on the CPU */
    fsc_allocation copies[2], rings;
    field_code code;
} field;

/* The memory that such a field takes; a double, because it may be beyond any machine. */
double field_bytes(int channels, int width, int height);

/* The rule must be compiled for `c`, and both must outlive the field. The state is not set yet. */
fsc_status field_open(field *f, const compute *c, const rule *r, int width, int height);
void field_close(field *f); /* accepts a zeroed one */

/* Swaps in a rule with the same channels, or picks up the fused part of the current one. The state stays; so
 * do the old rule's code and parameters if this fails. */
fsc_status field_use_rule(field *f, const rule *r);

/* These are asynchronous on the GPU. */
fsc_status field_reset(field *f);
/* FSC_ERROR_ARGUMENT, with nothing reported, if the rule crashed; the state is that of the step before. */
fsc_status field_advance(field *f, long long steps);
/* Paints along a segment, in cells. Without a BRUSH block, the first channel moves toward `ink`. */
fsc_status field_paint(field *f, const double from[2], const double to[2], double radius, float ink);

/* Dense rows to and from the host. Rows are counted through all channels: channel * height + y. */
fsc_status field_read(field *f, long long first_row, long long rows, float *to);
fsc_status field_write(field *f, long long first_row, long long rows, const float *from);
/* The shown quantity. Read row 0 first: that is when it is computed. */
fsc_status field_read_shown(field *f, long long first_row, long long rows, float *to);

/* The engines, for field.c and sampler.c. */
fsc_status field_cuda_load(const field *f, const rule *r, field_code *out, int *depth);
void field_cuda_unload(const field *f, field_code *code);
fsc_status field_cuda_pass(field *f, long long most, int *done);
fsc_tiling tiling_plan(const fsc_pass *pass, int channels, int depth, int resident);

fsc_status field_cpu_prepare(field *f);
int field_cpu_pass(field *f, long long most); /* the steps done; 0 if the rule crashed */
/* `sweep` is the rule's init or show. Where it crashes, the cells are NaN. */
void field_cpu_sweep(const field *f, void (*sweep)(const fsc_pass *, const fsc_span *), const fsc_span *span);
void field_cpu_paint(const rule *r, const fsc_pass *pass, const fsc_stroke *stroke);
void field_cpu_fill(const field *f, void (*sweep)(const fsc_pass *, const fsc_span *));
fsc_span field_cpu_span(const fsc_pass *pass, int y, int first, int count, float *out);

#endif
