/* The mistakes that are made in a frame's own map, write and unmap. side_faults.c makes the others. */
#include "lab_state.h"

#include "base/os.h"
#include "fault_kernels.h"
#include "host_buffer.h"
#include "view/transfer_hook.h"

#include <stdlib.h>

bool fault_needs_cuda(rule_id fault)
{
    return fault == RULE_DIVERGENT_BARRIER || fault == RULE_ILLEGAL_ADDRESS || fault == RULE_BAD_LAUNCH ||
           fault == RULE_KERNEL_TIMEOUT || fault == RULE_UNORDERED_STREAM;
}

int fault_frames(rule_id fault)
{
    return fault == RULE_REGISTER_EVERY_FRAME ? 3 : fault == RULE_WRITE_AFTER_UNMAP ? 2 : 1;
}

bool lab_any_on(const lab *l)
{
    return memchr(l->on, true, sizeof l->on) != NULL;
}

bool lab_is_on(const lab *l, rule_id fault)
{
    return l->on[fault];
}

const char *lab_blocker(const lab *l, rule_id fault, const simulation *s)
{
    if (fault_needs_cuda(fault) && l->display->device.kind != DEVICE_CUDA)
        return "needs CUDA, and this run computes on the CPU";
    if (fault == RULE_MAPPED_BY_GRAPHICS && l->display->renderer->api->graphics != FSC_GRAPHICS_GL)
        return "needs OpenGL, and this run draws with Direct3D";
    if (fault == RULE_NON_FINITE && !l->on[fault] && !(s && simulation_describe(s).healthy))
        return "needs a computed field that is finite so far";
    return NULL;
}

static void release_own(lab *l)
{
    fsc_buffer_release(l->display->device.io, l->buffer);
    l->buffer = (fsc_buffer){0};
}

static void delete_own(lab *l)
{
    release_own(l);
    if (l->native_bytes)
        host_buffer_delete(&l->native);
    l->native_bytes = 0;
}

lab *lab_open(viewer *v)
{
    lab *l = malloc(sizeof *l);
    if (l)
        *l = (lab){.viewer = v, .display = viewer_display(v)};
    return l;
}

void lab_close(lab *l)
{
    if (!l)
        return;
    viewer_set_transfer_hook(l->viewer, NULL, NULL);
    fsc_buffer_release(l->display->device.io, l->one_value);
    delete_own(l);
    device_unload(&l->display->device, &l->kernels.module);
    fsc_free(l->display->device.io, l->target);
    free(l);
}

/* Too small for the frame, but by no more than the guard band can take. */
static size_t short_of(coverage drawn)
{
    const size_t row = (size_t)drawn.columns * sizeof(fsc_vertex), all = row * (size_t)drawn.rows;
    return all - MIN(drawn.rows > 1 ? (size_t)MAX(drawn.rows / 6, 1) * row : all / 2, GUARD_BYTES);
}

static fsc_status choose_buffer(lab *l, const pane *p, fsc_buffer *out, size_t *bytes)
{
    display *d = l->display;
    *bytes = l->on[RULE_BUFFER_OVERRUN] ? short_of(pane_summarise(p)->drawn)
                                        : (size_t)pane_vertex_count(p) * sizeof(fsc_vertex);
    if (!l->on[RULE_BUFFER_OVERRUN] && !l->on[RULE_REGISTER_EVERY_FRAME]) {
        delete_own(l);
        *out = d->buffer;
        return fsc_buffer_use(d->device.io, d->buffer, *bytes);
    }
    if (l->native_bytes != *bytes) {
        delete_own(l);
        if (!host_buffer_allocate(d->renderer, &l->native, *bytes))
            return report(d->reporter, (finding){.rule = RULE_DRIVER_ERROR, .where = FSC_HERE}, "%s",
                          d->renderer->error);
        l->native_bytes = *bytes;
    }
    if (!l->buffer.id)
        TRY(fsc_buffer_register(d->device.io, &l->buffer,
                                &(fsc_buffer_desc){.label = "lab vertices", .native = l->native}));
    *out = l->buffer;
    return FSC_OK;
}

typedef struct {
    fsc_interop *io;
    fsc_buffer buffer;
} map_attempt;

static void map_elsewhere(void *argument)
{
    map_attempt *e = argument;
    void *pointer;
    if (fsc_buffer_map(e->io, e->buffer, NULL, &pointer) == FSC_OK)
        fsc_buffer_unmap(e->io, e->buffer);
}

static void misuse_while_unmapped(lab *l, fsc_buffer buffer)
{
    fsc_interop *io = l->display->device.io;
    fsc_native native;
    fsc_buffer twin;
    if (l->on[RULE_WRONG_THREAD])
        os_thread_join(os_thread_start(map_elsewhere, &(map_attempt){io, buffer}));
    if (l->on[RULE_UNMAP_UNMAPPED])
        fsc_buffer_unmap(io, buffer);
    if (l->on[RULE_DOUBLE_REGISTER] && fsc_buffer_for_draw(io, buffer, &native) == FSC_OK &&
        fsc_buffer_register(io, &twin, &(fsc_buffer_desc){.label = "vertices again", .native = native}) ==
            FSC_OK)
        fsc_buffer_release(io, twin);
}

/* Two runs of a job that keeps its vertices in a work area. The second fills in only half of it. */
static fsc_status write_through_stale_memory(display *d, pane *p, fsc_vertex *vertices, int count)
{
    const size_t bytes = (size_t)count * sizeof *vertices;
    fsc_status status = FSC_OK;
    for (int run = 1; run <= 2 && status == FSC_OK; run++) {
        fsc_allocation area;
        TRY(fsc_alloc(d->device.io, &area, &(fsc_alloc_desc){.label = "work area", .bytes = bytes}));
        status = pane_write(p, area.pointer, 0, count / run);
        if (status == FSC_OK)
            status = device_copy(&d->device, vertices, area.pointer, bytes);
        if (status == FSC_OK)
            status = device_wait(&d->device);
        fsc_free(d->device.io, area);
    }
    return status;
}

/* The vertices that write-after-unmap leaves for too late. */
static int late_count(const pane *p)
{
    return (pane_vertex_count(p) + 3) / 4;
}

static fsc_status write_while_mapped(lab *l, pane *p, fsc_vertex *vertices)
{
    display *d = l->display;
    const int all = pane_vertex_count(p), columns = pane_summarise(p)->drawn.columns;
    const int skipped = l->on[RULE_UNWRITTEN_VERTICES] ? (all + 2) / 3 : 0, count = all - skipped;
    if (l->on[RULE_STALE_STATE] && count > 0)
        TRY(write_through_stale_memory(d, p, vertices, count));
    else
        TRY(pane_write(p, vertices, 0, count));
    /* With both on, the launch that stops short must still be the one that overruns. */
    if (skipped && l->on[RULE_BUFFER_OVERRUN])
        TRY(pane_write(p, vertices, all - 1, 1));
    if (l->on[RULE_WRITE_AFTER_UNMAP])
        TRY(device_fill(&d->device, vertices, 0, (size_t)late_count(p) * sizeof *vertices / 4));
    if (!l->on[RULE_DIVERGENT_BARRIER])
        return FSC_OK;
    fsc_smoothing job = {vertices, columns, NULL};
    TRY(fault_kernels_load(&l->kernels, &d->device));
    TRY(fsc_barrier_log_get(d->device.io, &job.log));
    return device_launch(&d->device, l->kernels.smooth, smoothing_shape(columns, MAX(count / columns, 1)),
                         &job, NULL);
}

static fsc_status transfer(void *user, pane *p, vertex_source *out)
{
    lab *l = user;
    display *d = l->display;
    fsc_buffer buffer = {0};
    size_t bytes;
    void *vertices, *again;
    TRY(choose_buffer(l, p, &buffer, &bytes));
    out->buffer = buffer;
    out->rows = (int)(bytes / sizeof(fsc_vertex)) / pane_summarise(p)->drawn.columns;
    misuse_while_unmapped(l, buffer);

    TRY(fsc_buffer_map(d->device.io, buffer, d->device.stream, &vertices));
    if (l->on[RULE_DOUBLE_MAP])
        fsc_buffer_map(d->device.io, buffer, d->device.stream, &again);
    if (l->on[RULE_UNREGISTER_WHILE_MAPPED])
        fsc_buffer_release(d->device.io, buffer);
    const fsc_status written = write_while_mapped(l, p, vertices);
    if (l->on[RULE_DRAW_WHILE_MAPPED])
        l->left_mapped = buffer;
    else
        TRY(fsc_buffer_unmap(d->device.io, buffer));
    TRY(written);

    if (l->on[RULE_WRITE_AFTER_UNMAP] && !l->left_mapped.id)
        TRY(pane_write(p, vertices, 0, late_count(p)));
    return fsc_buffer_for_draw(d->device.io, buffer, &out->native);
}

/* The lab's own buffer is still drawn from after its fault is off, so it takes one more frame to delete. */
static void hook_if_needed(lab *l)
{
    viewer_set_transfer_hook(l->viewer, lab_any_on(l) || l->native_bytes ? transfer : NULL, l);
}

void lab_switch(lab *l, rule_id fault, bool on)
{
    l->on[fault] = on;
    l->age[fault] = 0;
    device_set_checks(&l->display->device,
                      lab_any_on(l) ? FSC_CHECKS_DEEP : l->display->settings.device.checks);
    hook_if_needed(l);
}

void lab_after_draw(lab *l)
{
    if (l->left_mapped.id)
        fsc_buffer_unmap(l->display->device.io, l->left_mapped);
    l->left_mapped = (fsc_buffer){0};
    if (l->on[RULE_REGISTER_EVERY_FRAME])
        release_own(l);
    for (int fault = 0; fault < RULE_COUNT; fault++)
        l->age[fault] += l->on[fault];
    hook_if_needed(l);
}
