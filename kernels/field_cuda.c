/* Loads a rule's kernels, chooses the fusion depth, and launches the passes. */
#include "field.h"

/* Bytes a thread may spill before a deeper pass costs more than it saves. A few are harmless: they are in the
 * code for edge tiles, which has more to keep. */
#define SPILL_ALLOWANCE 128

#define DEPTH_ENTRY(depth) {depth, "fsc_step_" #depth},
static const struct {
    int depth;
    const char *name;
} candidates[] = {FSC_DEPTHS(DEPTH_ENTRY)};

/* Takes ever deeper kernels, until one no longer fits in registers. */
static fsc_status choose_depths(const field *f, int channels, cu_module module, field_code *code, int *depth)
{
    const compute *c = f->compute;
    int own_bytes; /* local memory that the rule itself uses */
    TRY(DRIVER(c->io, cuFuncGetAttribute, &own_bytes, CUFUNC_LOCAL_BYTES, code->plain.function));
    for (size_t i = 0; i < COUNT(candidates) && FSC_MAY_FIT(candidates[i].depth, channels); i++) {
        fused_pass pass = {.resident = 0};
        int local_bytes, blocks;
        TRY(compute_find(c, module, candidates[i].name, &pass.kernel));
        TRY(DRIVER(c->io, cuFuncGetAttribute, &local_bytes, CUFUNC_LOCAL_BYTES, pass.kernel.function));
        if (local_bytes > own_bytes + SPILL_ALLOWANCE)
            break;
        TRY(DRIVER(c->io, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, pass.kernel.function, 32, 0));
        pass.resident = MAX(blocks, 1) * c->device->multiprocessors;
        *depth = candidates[i].depth;
        code->fused[*depth] = pass;
    }
    return FSC_OK;
}

static fsc_status load(const field *f, const rule *r, field_code *code, int *depth)
{
    const compute *c = f->compute;
    TRY(DRIVER(c->io, cuModuleLoadData, &code->modules[PART_PLAIN], r->image[PART_PLAIN]));
    cu_module module = code->modules[PART_PLAIN];
    TRY(compute_find(c, module, "fsc_init", &code->init));
    TRY(compute_find(c, module, "fsc_step_plain", &code->plain));
    TRY(compute_find(c, module, "fsc_brush", &code->brush));
    TRY(compute_find(c, module, "fsc_gather_state", &code->gather));
    TRY(compute_find(c, module, "fsc_show", &code->show));
    if (!r->image[PART_FUSED])
        return FSC_OK;
    if (r->image[PART_FUSED] != r->image[PART_PLAIN]) {
        TRY(DRIVER(c->io, cuModuleLoadData, &code->modules[PART_FUSED], r->image[PART_FUSED]));
        module = code->modules[PART_FUSED];
    }
    return choose_depths(f, r->info.channel_count, module, code, depth);
}

fsc_status field_cuda_load(const field *f, const rule *r, field_code *out, int *depth)
{
    *out = (field_code){0};
    *depth = 0;
    fsc_status status = load(f, r, out, depth);
    if (status != FSC_OK)
        field_cuda_unload(f, out);
    return status;
}

void field_cuda_unload(const field *f, field_code *code)
{
    for (int part = 0; part < RULE_PARTS; part++)
        compute_unload(f->compute, &code->modules[part]);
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

fsc_status field_cuda_pass(field *f, long long most, int *done)
{
    const fsc_pass *p = &f->pass;
    if (f->plain_only || f->depth == 0) {
        *done = 1;
        return compute_launch(f->compute, f->code.plain, shape_for_cells(p->width, p->height), p, NULL);
    }
    *done = next_depth(f, most);
    fused_pass *fused = &f->code.fused[*done];
    if (fused->tiles == 0 || fused->clamp != p->clamp) {
        fused->tiling = tiling_plan(p, f->rule->info.channel_count, *done, fused->resident);
        fused->clamp = p->clamp;
        fused->tiles = 0;
        for (int i = 0; i < FSC_BANDS; i++)
            fused->tiles += (unsigned)fused->tiling.bands[i].tiles;
    }
    return compute_launch(f->compute, fused->kernel, ((launch_shape){{fused->tiles, 1}, {32, 1}}), p,
                          &fused->tiling);
}
