/* What a field is, for this folder, and what each kind of device does with it. */
#ifndef FSC_ENGINE_H
#define FSC_ENGINE_H

#include "field.h"
#include "guard.h"

#define FIELD_MAX_DEPTH 12

typedef struct {
    kernel kernel; /* no function if this depth is not used */
    int resident;  /* blocks that the device holds at once */
    fsc_tiling tiling;
    fsc_tiling_3d tiling_3d; /* in its place, in 3D */
    unsigned tiles;          /* 0 until the tiling is planned */
    int clamp;               /* the boundary that it was planned for */
} fused_pass;

typedef struct {
    cu_module modules[EQUATION_PARTS];
    kernel init, plain, brush, gather, show, measure, pad_rows;
    fused_pass fused[FIELD_MAX_DEPTH + 1];
} field_code;

/* `init`, `show` and `pass` write to the pass's `out`. They return FSC_ERROR_ARGUMENT, with nothing reported,
 * where the equation crashes. */
typedef struct {
    fsc_status (*use)(field *f, const equation *e); /* a failure changes nothing */
    void (*close)(field *f);
    fsc_status (*init)(field *f, const fsc_pass *p);
    fsc_status (*show)(field *f, const fsc_pass *p); /* a SHOW or a LET */
    fsc_status (*measure)(field *f, const fsc_pass *p, const fsc_measuring *m);
    fsc_status (*plain_step)(field *f); /* from LETs that are in memory */
    fsc_status (*pass)(field *f, long long most, int *done);
    fsc_status (*paint)(field *f, const fsc_pass *in_place, const fsc_stroke *stroke);
    fsc_status (*copy)(field *f, size_t bytes);
    fsc_status (*gather)(const field *f, launch_shape shape, const fsc_gather *g, cpu_kernel on_cpu);
} engine;

extern const engine engine_cpu, engine_cuda;

struct field {
    const device *device;
    const engine *engine;
    const equation *equation;
    fsc_pass pass; /* the state is pass.in */
    int depth;
    int tile_rows; /* of a fused 3D tile, or 0 */
    bool plain_only;
    fsc_allocation state, other, inputs;            /* the first two take turns as pass.in and pass.out */
    fsc_allocation stages, partials, host_partials; /* made when they are first needed */

    field_code code; /* CUDA's */

    int threads; /* the CPU's */
    fsc_allocation rings;
    guard crash, *guard; /* which points at `crash` for a user's code, and is NULL for a built-in field's */
};

/* field_planes.c */
void field_lay_out(fsc_pass *p);               /* from its size */
bool field_rows_suit_tiles(const fsc_pass *p); /* false if fused kernels would need more padding */
fsc_status field_allocate(field *f, fsc_allocation *out, const char *label, int planes);
/* Puts those LETs into memory, in order. */
fsc_status field_compute_lets(field *f, uint64_t lets);
/* The same for those behind a block that is only looked at, where a crash leaves NaN and is no failure. */
fsc_status field_prepare(field *f, int block);

/* engine_cpu.c. `sweep` is the equation's init, show or step. False, with NaN in the cells, if it crashes. */
bool engine_cpu_fill(const field *f, const fsc_pass *p, fsc_sweep sweep);
void engine_cpu_measure(const field *f, const fsc_pass *p, const fsc_measuring *m);

/* cpu_bands.c */
fsc_status cpu_bands_plan(field *f, const equation *e);
fsc_status cpu_bands_pass(field *f, long long most, int *done);

/* A decaying field fills with subnormal numbers, which some processors take a hundred times longer over. */
unsigned cpu_flush_subnormals(void); /* returns what to restore */
void cpu_restore_subnormals(unsigned before);

#endif
