/* The mistakes that are made beside a frame, on objects of their own. */
#include "lab/fault_kernels.h"
#include "lab/lab.h"

#define SMALL_BYTES ((size_t)4096)
#define SLOW_FAULT_PERIOD 120 /* frames between repeats of one that stalls the window */

static fsc_status open_scratch(const viewer *v, const renderer *r, fsc_interop **out)
{
    const fsc_interop_desc desc = {.graphics = r->api->graphics,
                                   .transfer = v->info.transfer,
                                   .checks = FSC_CHECKS_DEEP,
                                   .device = FSC_DEVICE(v->info.device),
                                   .d3d_device = r->d3d_device,
                                   .on_diagnostic = v->desc.view.on_diagnostic,
                                   .user = v->desc.view.user};
    return fsc_interop_open(out, &desc);
}

static void destroy_context_first(viewer *v)
{
    canvas_desc desc = v->canvas.desc;
    desc.hidden = true;
    desc.headless = desc.headless || !desc.gl;
    canvas scratch;
    renderer *r = NULL;
    fsc_interop *io = NULL;
    fsc_buffer buffer;
    failure why;
    canvas_release(&v->canvas);
    fsc_status status = canvas_open(&scratch, &desc, &why);
    if (status == FSC_OK)
        status = renderer_open(v->renderer->api, &scratch, &r, &why);
    if (status != FSC_OK)
        report_failure(&v->reporter, status, &why, FSC_HERE);
    else if (open_scratch(v, r, &io) == FSC_OK)
        fsc_buffer_register(io, &buffer,
                            &(fsc_buffer_desc){.label = "scratch vertices", .bytes = SMALL_BYTES});
    renderer_close(r);
    canvas_close(&scratch);
    fsc_interop_close(io);
    canvas_activate(&v->canvas);
}

static void leak(viewer *v, rule_id fault)
{
    fsc_interop *io;
    fsc_buffer buffer;
    fsc_allocation allocation;
    if (open_scratch(v, v->renderer, &io) != FSC_OK)
        return;
    if (fault == RULE_LEAKED_REGISTRATION)
        fsc_buffer_register(io, &buffer,
                            &(fsc_buffer_desc){.label = "forgotten vertices", .bytes = SMALL_BYTES});
    else
        fsc_alloc(io, &allocation, &(fsc_alloc_desc){.label = "forgotten table", .bytes = SMALL_BYTES});
    fsc_interop_close(io);
}

static void release_twice(viewer *v)
{
    fsc_allocation original;
    if (fsc_alloc(v->io, &original, &(fsc_alloc_desc){.label = "shared table", .bytes = SMALL_BYTES}) !=
        FSC_OK)
        return;
    const fsc_allocation copy = original;
    fsc_free(v->io, original);
    fsc_free(v->io, copy);
}

static void change_behind_back(viewer *v, rule_id fault)
{
    renderer *r = v->renderer;
    fsc_native native = {0};
    fsc_buffer buffer;
    void *pointer;
    if (r->api->allocate_buffer(r, &native, SMALL_BYTES) &&
        fsc_buffer_register(v->io, &buffer,
                            &(fsc_buffer_desc){.label = "host's vertices",
                                               .native = native,
                                               .d3d_variable = native.d3d ? &native.d3d : NULL}) == FSC_OK) {
        if (fault == RULE_BUFFER_REALLOCATED)
            r->api->allocate_buffer(r, &native, 2 * SMALL_BYTES);
        else
            r->api->delete_buffer(r, &native);
        if (fsc_buffer_map(v->io, buffer, NULL, &pointer) == FSC_OK)
            fsc_buffer_unmap(v->io, buffer);
        fsc_buffer_release(v->io, buffer);
    }
    r->api->delete_buffer(r, &native);
}

static void allocate_too_much(viewer *v)
{
    fsc_allocation all;
    fsc_alloc(v->io, &all, &(fsc_alloc_desc){.label = "oversized field", .bytes = (size_t)1 << 50});
    fsc_free(v->io, all);
}

/* Stores what a division by zero would have, in the middle of the first channel. */
static void blow_up(field *state)
{
    const fsc_pass *p = &state->pass;
    compute_fill(state->compute, (float *)p->in + p->height / 2 * p->pitch + p->width / 2, 0x7F800000U, 1);
}

static void launch_badly(lab *l, rule_id fault)
{
    const compute *c = &l->viewer->compute;
    void *base = l->viewer->sampler.bins.pointer;
    const long long wild = WILD_INDEX, none = 0, nanoseconds = DAWDLE_NANOSECONDS;
    if (fault_kernels_load(&l->kernels, c) != FSC_OK)
        return;
    if (fault == RULE_ILLEGAL_ADDRESS)
        compute_launch(c, l->kernels.scatter, ((launch_shape){{1, 1}, {1, 1}}), &base, &wild);
    else if (fault == RULE_BAD_LAUNCH)
        compute_launch(c, l->kernels.scatter, ((launch_shape){{1, 1}, {64, 64}}), &base, &none);
    else
        fsc_launch(c->io, &(fsc_launch_desc){.name = l->kernels.dawdle.name,
                                             .function = l->kernels.dawdle.function,
                                             .grid = {1},
                                             .block = {1},
                                             .stream = c->stream,
                                             .arguments = (void *[]){(void *)&nanoseconds},
                                             .budget_ms = DAWDLE_BUDGET_MS});
}

static void commit(lab *l, rule_id fault, field *state)
{
    viewer *v = l->viewer;
    const bool due = l->age[fault] % SLOW_FAULT_PERIOD == 0;
    switch (fault) {
    case RULE_CONTEXT_DESTROYED_FIRST:
        /* Only once, since nothing can undo the registration that it strands. */
        if (l->age[fault] == 0)
            destroy_context_first(v);
        break;
    case RULE_LEAKED_REGISTRATION:
    case RULE_LEAKED_ALLOCATION:
        if (due)
            leak(v, fault);
        break;
    case RULE_DOUBLE_RELEASE:
        release_twice(v);
        break;
    case RULE_BUFFER_REALLOCATED:
    case RULE_BUFFER_DELETED_FIRST:
        change_behind_back(v, fault);
        break;
    case RULE_OUT_OF_MEMORY:
        if (due)
            allocate_too_much(v);
        break;
    case RULE_NON_FINITE:
        if (state)
            blow_up(state);
        break;
    case RULE_KERNEL_TIMEOUT:
    case RULE_BAD_LAUNCH:
        if (due || fault == RULE_BAD_LAUNCH)
            launch_badly(l, fault);
        break;
    default:
        break;
    }
}

void lab_before_draw(lab *l, field *state)
{
    for (rule_id fault = 0; fault < FAULT_COUNT; fault++)
        if (l->on[fault])
            commit(l, fault, state);
    /* Last, since nothing works after it. */
    if (l->on[RULE_ILLEGAL_ADDRESS])
        launch_badly(l, RULE_ILLEGAL_ADDRESS);
}
