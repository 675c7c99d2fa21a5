/* Loads an equation's kernels, chooses the fusion depth, and launches the passes. */
#include "engine.h"
#include "tiling.h"

/* To a multiprocessor. A kernel with so few has a long loop, which loses a fifth of its speed where the
 * edges' loop runs beside it. */
#define FEW_WARPS 8

/* Bytes a thread may spill before a deeper pass costs more than it saves. Some are harmless: they are in the
 * code for edge tiles, which has more to keep, and a deeper pass spreads their cost over more steps. One
 * kernel's spills differ by over 100 bytes between GPUs, so this keeps well clear of the built-in fields'.
 * A thread has more cells in 3D. */
static int spill_allowance(int depth, bool is_3d)
{
    return 128 + (is_3d ? 96 : 16) * depth;
}

#define DEPTH_ENTRY(depth) {depth, "fsc_step_" #depth},
static const struct {
    int depth;
    const char *name;
} candidates[] = {FSC_DEPTHS(DEPTH_ENTRY)};

static launch_shape fused_shape(const equation_info *info, int depth, unsigned tiles)
{
    const equation_plan *plan = &info->plan;
    const size_t vectors = (size_t)depth * (size_t)plan->ring_rows * (size_t)plan->threads;
    return (launch_shape){{tiles, 1},
                          {info->is_3d ? (unsigned)plan->threads : 32, 1},
                          vectors * (size_t)plan->columns * sizeof(float)};
}

/* Takes ever deeper kernels, until one no longer fits in registers or in shared memory. */
static fsc_status choose_depths(const field *f, const equation_info *info, cu_module module, field_code *code,
                                int *depth)
{
    const device *d = f->device;
    /* The 3D kernels count within a layer in 32 bits. */
    const int deepest =
        info->is_3d && f->pass.pitch * f->pass.layer_height > INT32_MAX ? 0 : info->plan.deepest;
    int own_bytes; /* local memory that the equation itself uses */
    TRY(DRIVER(d->io, cuFuncGetAttribute, &own_bytes, CUFUNC_LOCAL_BYTES, code->plain.function));
    for (size_t i = 0; i < COUNT(candidates) && candidates[i].depth <= deepest; i++) {
        fused_pass pass = {.resident = 0};
        const launch_shape shape = fused_shape(info, candidates[i].depth, 0);
        int local_bytes, blocks;
        TRY(device_find(d, module, candidates[i].name, NULL, &pass.kernel));
        TRY(DRIVER(d->io, cuFuncGetAttribute, &local_bytes, CUFUNC_LOCAL_BYTES, pass.kernel.function));
        if (local_bytes > own_bytes + spill_allowance(candidates[i].depth, info->is_3d) ||
            shape.shared_bytes > (size_t)d->cuda.shared_bytes)
            break;
        if (shape.shared_bytes)
            TRY(DRIVER(d->io, cuFuncSetAttribute, pass.kernel.function, CUFUNC_MOST_SHARED,
                       (int)shape.shared_bytes));
        TRY(DRIVER(d->io, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, pass.kernel.function,
                   (int)shape.block[0], shape.shared_bytes));
        pass.resident = MAX(blocks, 1) * d->cuda.multiprocessors;
        *depth = candidates[i].depth;
        code->fused[*depth] = pass;
    }
    return FSC_OK;
}

static fsc_status load(const field *f, const equation *e, field_code *code, int *depth)
{
    const device *d = f->device;
    TRY(DRIVER(d->io, cuModuleLoadData, &code->modules[PART_PLAIN], e->image[PART_PLAIN]));
    cu_module module = code->modules[PART_PLAIN];
    TRY(device_find(d, module, "fsc_init", NULL, &code->init));
    TRY(device_find(d, module, "fsc_step_plain", NULL, &code->plain));
    TRY(device_find(d, module, "fsc_brush", NULL, &code->brush));
    TRY(device_find(d, module, "fsc_gather_state", NULL, &code->gather));
    TRY(device_find(d, module, "fsc_show", NULL, &code->show));
    TRY(device_find(d, module, "fsc_measure", NULL, &code->measure));
    if (!e->image[PART_FUSED])
        return FSC_OK;
    if (e->image[PART_FUSED] != e->image[PART_PLAIN]) {
        TRY(DRIVER(d->io, cuModuleLoadData, &code->modules[PART_FUSED], e->image[PART_FUSED]));
        module = code->modules[PART_FUSED];
    }
    if (e->info.is_3d)
        TRY(device_find(d, module, "fsc_pad_rows", NULL, &code->pad_rows));
    return choose_depths(f, &e->info, module, code, depth);
}

static void unload(const field *f, field_code *code)
{
    for (int part = 0; part < EQUATION_PARTS; part++)
        device_unload(f->device, &code->modules[part]);
}

static fsc_status cuda_use(field *f, const equation *e)
{
    field_code code = {0};
    int depth = 0;
    TRY(device_wait(f->device));
    const fsc_status status = load(f, e, &code, &depth);
    unload(f, status == FSC_OK ? &f->code : &code);
    TRY(status);
    f->code = code;
    f->depth = depth;
    f->tile_rows = e->info.is_3d ? e->info.plan.threads / FSC_LANES * e->info.plan.rows : 0;
    return FSC_OK;
}

static void cuda_close(field *f)
{
    unload(f, &f->code);
}

/* The depth of the next pass. Shallow passes cost nearly as much as deep ones, so 16 is 8 + 8, not 12 + 4. */
static int next_depth(const field *f, long long steps)
{
    const long long passes = (steps + f->depth - 1) / f->depth;
    int depth = passes > 3 ? f->depth : (int)((steps + passes - 1) / passes);
    while (!f->code.fused[depth].kernel.function)
        depth += passes > 1 ? 1 : -1;
    return depth;
}

static fsc_status cuda_plain_step(field *f)
{
    return device_launch(f->device, f->code.plain, shape_for_cells(f->pass.width, f->pass.height), &f->pass,
                         NULL);
}

static void plan_tiles(const field *f, int depth, fused_pass *fused)
{
    const equation_plan *plan = &f->equation->info.plan;
    const bool has_few_warps = fused->resident <= FEW_WARPS * f->device->cuda.multiprocessors;
    const tiling_needs needs = {plan->columns, depth, depth * plan->step_reach, fused->resident,
                                has_few_warps};
    fused->clamp = f->pass.clamp;
    fused->tiles = 0;
    if (f->pass.depth) {
        fused->tiles = tiling_plan_3d(&f->pass, needs, f->tile_rows, &fused->tiling_3d);
        return;
    }
    fused->tiling = tiling_plan(&f->pass, needs);
    for (int i = 0; i < FSC_BANDS; i++)
        fused->tiles += (unsigned)fused->tiling.bands[i].tiles;
}

static fsc_status pad_rows(const field *f, int depth)
{
    const equation_plan *plan = &f->equation->info.plan;
    const int halo = f->pass.clamp ? 0 : FSC_HALO(depth * plan->step_reach, plan->columns);
    return device_launch(f->device, f->code.pad_rows,
                         shape_for_cells(2 * halo + plan->columns, f->pass.height), &f->pass, &halo);
}

static fsc_status cuda_pass(field *f, long long most, int *done)
{
    const fsc_pass *p = &f->pass;
    *done = next_depth(f, most);
    fused_pass *fused = &f->code.fused[*done];
    if (fused->tiles == 0 || fused->clamp != p->clamp)
        plan_tiles(f, *done, fused);
    if (p->depth && p->width % f->equation->info.plan.columns != 0)
        TRY(pad_rows(f, *done));
    return device_launch(f->device, fused->kernel, fused_shape(&f->equation->info, *done, fused->tiles), p,
                         p->depth ? (const void *)&fused->tiling_3d : &fused->tiling);
}

static fsc_status cuda_init(field *f, const fsc_pass *p)
{
    return device_launch(f->device, f->code.init, shape_for_cells(p->width, p->height), p, NULL);
}

static fsc_status cuda_show(field *f, const fsc_pass *p)
{
    return device_launch(f->device, f->code.show, shape_for_cells(p->width, p->height), p, NULL);
}

static fsc_status cuda_measure(field *f, const fsc_pass *p, const fsc_measuring *m)
{
    const launch_shape warps = {{((unsigned)m->parts + 3) / 4, 1}, {32, 4}}, one_thread = {{1, 1}, {1, 1}};
    return device_launch(f->device, f->code.measure, m->reduction == FSC_BY_PROBE ? one_thread : warps, p, m);
}

static fsc_status cuda_paint(field *f, const fsc_pass *in_place, const fsc_stroke *stroke)
{
    return device_launch(f->device, f->code.brush, shape_for_cells(stroke->box.width, stroke->box.height),
                         in_place, stroke);
}

static fsc_status cuda_copy(field *f, size_t bytes)
{
    return device_copy(f->device, f->pass.out, f->pass.in, bytes);
}

static fsc_status cuda_gather(const field *f, launch_shape shape, const fsc_gather *g, cpu_kernel on_cpu)
{
    (void)on_cpu;
    return device_launch(f->device, f->code.gather, shape, &f->pass, g);
}

const engine engine_cuda = {cuda_use,        cuda_close, cuda_init,  cuda_show, cuda_measure,
                            cuda_plain_step, cuda_pass,  cuda_paint, cuda_copy, cuda_gather};
