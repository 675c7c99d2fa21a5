#include "engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void swap(field *f)
{
    const fsc_allocation written = f->other;
    f->other = f->state;
    f->state = written;
    f->pass.in = f->state.pointer;
    f->pass.out = f->other.pointer;
}

equation_target field_target(const device *d)
{
    return (equation_target){d->cuda.architecture, d->driver_version};
}

static fsc_status allocate(field *f)
{
    const equation_info *info = &f->equation->info;
    TRY(field_allocate(f, &f->other, "field state", info->channel_count));
    TRY(field_allocate(f, &f->state, "field state", info->channel_count));
    swap(f);
    if (info->input_count)
        TRY(field_allocate(f, &f->inputs, "field inputs", info->input_count));
    f->pass.inputs = info->input_count ? f->inputs.pointer : f->pass.in;
    f->pass.stages = f->pass.in; /* never read, but rows are counted from it */
    return FSC_OK;
}

fsc_status field_open(field **out, const device *d, const equation *e, const int size[3])
{
    static const engine *const engines[DEVICE_KINDS] = {
        [DEVICE_CPU] = &engine_cpu, [DEVICE_CUDA] = &engine_cuda};
    field *f = *out = calloc(1, sizeof *f);
    if (!f)
        return REPORT(d->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a field");
    f->device = d;
    f->engine = engines[d->kind];
    f->equation = e;
    f->pass = (fsc_pass){
        .width = size[0], .height = (int)size_rows(size), .layer_height = size[1], .depth = size[2]};
    field_lay_out(&f->pass);
    for (int i = 0; i < e->info.param_count; i++)
        f->pass.params[i] = e->info.params[i].value;
    fsc_status status = allocate(f);
    if (status == FSC_OK)
        status = field_use_equation(f, e);
    if (status != FSC_OK) {
        field_close(f);
        *out = NULL;
    }
    return status;
}

void field_close(field *f)
{
    if (!f)
        return;
    device_wait(f->device);
    f->engine->close(f);
    const fsc_allocation all[] = {f->state, f->other, f->inputs, f->stages, f->partials, f->host_partials};
    for (size_t i = 0; i < COUNT(all); i++)
        fsc_free(f->device->io, all[i]);
    free(f);
}

/* A fused 3D tile must fit between clamped edges. */
static int usable_depth(const field *f)
{
    return !field_rows_suit_tiles(&f->pass) || (f->pass.clamp && f->pass.layer_height < f->tile_rows)
               ? 0
               : f->depth;
}

field_info field_describe(const field *f)
{
    return (field_info){f->pass.width, f->pass.height,  f->equation->info.channel_count,
                        f->pass.step,  usable_depth(f), f->equation->info.input_count,
                        f->pass.depth};
}

field_settings field_get_settings(const field *f)
{
    field_settings settings = {
        .shown = f->pass.shown, .seed = f->pass.seed, .clamp = f->pass.clamp, .plain_only = f->plain_only};
    memcpy(settings.params, f->pass.params, sizeof settings.params);
    return settings;
}

void field_set_settings(field *f, const field_settings *settings)
{
    memcpy(f->pass.params, settings->params, sizeof f->pass.params);
    f->pass.shown = settings->shown;
    f->pass.seed = settings->seed;
    f->pass.clamp = settings->clamp;
    f->plain_only = settings->plain_only;
}

void field_set_step(field *f, long long step)
{
    f->pass.step = step;
}

fsc_status field_use_equation(field *f, const equation *e)
{
    TRY(f->engine->use(f, e));
    if (e->info.let_count > f->equation->info.let_count) {
        fsc_free(f->device->io, f->stages);
        f->stages = (fsc_allocation){0};
    }
    f->equation = e;
    return FSC_OK;
}

fsc_status field_clear(field *f, uint64_t kept)
{
    for (int plane = 0; plane < equation_stored_count(&f->equation->info); plane++)
        if (!(kept >> plane & 1))
            TRY(device_fill(f->device, (float *)field_row(f, plane, 0), 0, (size_t)f->pass.plane));
    return FSC_OK;
}

/* A crash leaves NaN, and is there for field_take_crash. */
static fsc_status run_init(field *f, int quantity, uint64_t given)
{
    fsc_pass pass = f->pass;
    pass.shown = quantity;
    pass.given = given;
    const fsc_status status = f->engine->init(f, &pass);
    return status == FSC_ERROR_ARGUMENT && field_has_crashed(f) ? FSC_OK : status;
}

/* INIT runs once for each input that it sets, so that it sees the inputs before that one, and their
 * neighbours. Then it runs for the channels. */
fsc_status field_initialise(field *f, uint64_t given)
{
    const equation_info *info = &f->equation->info;
    const size_t bytes = (size_t)f->pass.pitch * (size_t)f->pass.height * sizeof(float);
    f->pass.step = 0;
    for (int plane = info->channel_count; plane < equation_stored_count(info); plane++) {
        if (given >> plane & 1)
            continue;
        TRY(run_init(f, info->show_count + plane, given));
        TRY(device_copy(f->device, (float *)field_row(f, plane, 0), f->pass.out, bytes));
    }
    TRY(run_init(f, -1, given));
    swap(f);
    return FSC_OK;
}

fsc_status field_reset(field *f)
{
    TRY(field_clear(f, 0));
    return field_initialise(f, 0);
}

static fsc_status step_plainly(field *f)
{
    const equation_info *info = &f->equation->info;
    TRY(field_compute_lets(f, info->plan.needs[equation_step_block(info)]));
    return f->engine->plain_step(f);
}

fsc_status field_advance(field *f, long long steps)
{
    while (steps > 0) {
        int done = 1;
        TRY(f->plain_only || usable_depth(f) == 0 ? step_plainly(f) : f->engine->pass(f, steps, &done));
        swap(f);
        f->pass.step += done;
        steps -= done;
    }
    return FSC_OK;
}

fsc_status field_paint(field *f, int layer, const double from[2], const double to[2], double radius,
                       float ink)
{
    const double size[2] = {f->pass.width, f->pass.layer_height};
    int low[2], extent[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = (int)fmin(fmax(fmin(from[axis], to[axis]) - radius, 0), size[axis]);
        extent[axis] = (int)fmin(fmax(ceil(fmax(from[axis], to[axis]) + radius), 0), size[axis]) - low[axis];
        if (extent[axis] <= 0)
            return FSC_OK;
    }
    const fsc_stroke stroke = {{low[0], layer * f->pass.layer_height + low[1], extent[0], extent[1]},
                               (float)(from[0] - low[0]),
                               (float)(from[1] - low[1]),
                               (float)(to[0] - low[0]),
                               (float)(to[1] - low[1]),
                               (float)radius,
                               ink};
    fsc_pass in_place = f->pass;
    in_place.out = (float *)in_place.in;
    return f->engine->paint(f, &in_place, &stroke);
}

fsc_status field_write_cell(field *f, int x, int y, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return device_fill(f->device, (float *)field_row(f, 0, y) + x, bits, 1);
}

fsc_status field_copy_state(field *f)
{
    return f->engine->copy(f,
                           (size_t)f->pass.plane * (size_t)f->equation->info.channel_count * sizeof(float));
}

fsc_status field_gather(field *f, int quantity, launch_shape shape, const fsc_gather *g, cpu_kernel on_cpu)
{
    const int shown = f->pass.shown;
    TRY(field_prepare(f, quantity));
    f->pass.shown = quantity;
    const fsc_status status = f->engine->gather(f, shape, g, on_cpu);
    f->pass.shown = shown;
    return status;
}

bool field_has_crashed(const field *f)
{
    return f->crash.cause != NULL;
}

fsc_status field_take_crash(field *f, failure *why)
{
    const char *cause = atomic_exchange(&f->crash.cause, NULL);
    return cause ? FAIL(why, FSC_ERROR_ARGUMENT, "%s: error: at step %lld, %s %s", f->equation->path,
                        f->pass.step, f->crash.block, cause)
                 : FSC_OK;
}

bool field_cell_reached_too_far(field *f, int x, int y)
{
    unsigned bits = 0;
    return device_copy(f->device, &bits, field_row(f, 0, y) + x, sizeof bits) == FSC_OK &&
           device_wait(f->device) == FSC_OK && bits == FSC_OUT_OF_REACH;
}
