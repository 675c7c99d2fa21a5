/* The mistakes that are made in a frame's own map, write and unmap. side_faults.c makes the others. */
#include "lab/lab.h"

#include "assets.h"
#include "block.h"
#include "lab/fault_kernels.h"
#include "platform/os.h"

bool fault_needs_cuda(rule_id fault)
{
    return fault == RULE_DIVERGENT_BARRIER || fault == RULE_ILLEGAL_ADDRESS || fault == RULE_BAD_LAUNCH ||
           fault == RULE_KERNEL_TIMEOUT;
}

int fault_frames(rule_id fault)
{
    return fault == RULE_REGISTER_EVERY_FRAME ? 3 : fault == RULE_WRITE_AFTER_UNMAP ? 2 : 1;
}

bool lab_any_on(const lab *l)
{
    return memchr(l->on, true, sizeof l->on) != NULL;
}

void lab_switch(lab *l, rule_id fault, bool on)
{
    viewer *v = l->viewer;
    l->on[fault] = on;
    l->age[fault] = 0;
    fsc_interop_set_checks(v->io, lab_any_on(l) ? FSC_CHECKS_DEEP : v->desc.view.checks);
    fsc_interop_query(v->io, &v->info);
}

fsc_status fault_kernels_load(fault_kernels *k, const compute *c)
{
    if (k->dawdle.function)
        return FSC_OK;
    if (!k->module)
        TRY(DRIVER(c->io, cuModuleLoadData, &k->module, asset_find("device", "faults", ".fatbin")->data));
    TRY(compute_find(c, k->module, "fsc_smooth_rows", &k->smooth));
    TRY(compute_find(c, k->module, "fsc_scatter", &k->scatter));
    return compute_find(c, k->module, "fsc_dawdle", &k->dawdle);
}

launch_shape smoothing_shape(int columns, int rows)
{
    const unsigned block = columns % 97 ? 97 : columns % 101 ? 101 : 103; /* never a whole number to a row */
    return (launch_shape){{((unsigned)columns + block - 1) / block, (unsigned)MIN(rows, 65535)}, {block, 1}};
}

static void release_own(lab *l)
{
    fsc_buffer_release(l->viewer->io, l->buffer);
    l->buffer = (fsc_buffer){0};
}

static void delete_own(lab *l)
{
    release_own(l);
    if (l->native_bytes)
        l->viewer->renderer->api->delete_buffer(l->viewer->renderer, &l->native);
    l->native_bytes = 0;
}

void lab_close(lab *l)
{
    if (!l->viewer)
        return;
    delete_own(l);
    compute_unload(&l->viewer->compute, &l->kernels.module);
}

/* Too small for the frame, but by no more than the guard band can take. */
static size_t short_of(const fsc_mesh *mesh)
{
    const size_t all = (size_t)mesh->count * sizeof(fsc_vertex),
                 row = (size_t)mesh->columns * sizeof(fsc_vertex);
    return all - MIN(mesh->rows > 1 ? (size_t)MAX(mesh->rows / 6, 1) * row : all / 2, GUARD_BYTES);
}

static fsc_status choose_buffer(lab *l, fsc_buffer *out, size_t *bytes)
{
    viewer *v = l->viewer;
    *bytes = l->on[RULE_BUFFER_OVERRUN] ? short_of(&v->mesh) : (size_t)v->mesh.count * sizeof(fsc_vertex);
    if (!l->on[RULE_BUFFER_OVERRUN] && !l->on[RULE_REGISTER_EVERY_FRAME]) {
        delete_own(l);
        *out = v->buffer;
        return fsc_buffer_use(v->io, v->buffer, *bytes);
    }
    if (l->native_bytes != *bytes) {
        delete_own(l);
        if (!v->renderer->api->allocate_buffer(v->renderer, &l->native, *bytes))
            return report(&v->reporter, (finding){.rule = RULE_DRIVER_ERROR, .where = FSC_HERE}, "%s",
                          v->renderer->error);
        l->native_bytes = *bytes;
    }
    if (!l->buffer.id)
        TRY(fsc_buffer_register(v->io, &l->buffer,
                                &(fsc_buffer_desc){.label = "lab vertices", .native = l->native}));
    *out = l->buffer;
    return FSC_OK;
}

typedef struct {
    fsc_interop *io;
    fsc_buffer buffer;
} errand;

static void map_elsewhere(void *argument)
{
    errand *e = argument;
    void *pointer;
    if (fsc_buffer_map(e->io, e->buffer, NULL, &pointer) == FSC_OK)
        fsc_buffer_unmap(e->io, e->buffer);
}

static void misuse_while_unmapped(lab *l, fsc_buffer buffer)
{
    fsc_interop *io = l->viewer->io;
    fsc_native native;
    fsc_buffer twin;
    if (l->on[RULE_WRONG_THREAD])
        os_thread_join(os_thread_start(map_elsewhere, &(errand){io, buffer}));
    if (l->on[RULE_UNMAP_UNMAPPED])
        fsc_buffer_unmap(io, buffer);
    if (l->on[RULE_DOUBLE_REGISTER] && fsc_buffer_for_draw(io, buffer, &native) == FSC_OK &&
        fsc_buffer_register(io, &twin, &(fsc_buffer_desc){.label = "vertices again", .native = native}) ==
            FSC_OK)
        fsc_buffer_release(io, twin);
}

/* Two runs of a job that keeps its vertices in a work area. The second fills in only half of it. */
static fsc_status write_through_stale_memory(viewer *v, fsc_vertex *vertices, int count)
{
    const size_t bytes = (size_t)count * sizeof *vertices;
    fsc_status status = FSC_OK;
    for (int run = 1; run <= 2 && status == FSC_OK; run++) {
        fsc_allocation area;
        TRY(fsc_alloc(v->io, &area, &(fsc_alloc_desc){.label = "work area", .bytes = bytes}));
        status = viewer_write(v, area.pointer, 0, count / run);
        if (status == FSC_OK)
            status = compute_copy(&v->compute, vertices, area.pointer, bytes);
        if (status == FSC_OK)
            status = compute_wait(&v->compute);
        fsc_free(v->io, area);
    }
    return status;
}

/* The vertices that write-after-unmap leaves for too late. */
static int late_count(const fsc_mesh *mesh)
{
    return (mesh->count + 3) / 4;
}

static fsc_status write_while_mapped(lab *l, fsc_vertex *vertices)
{
    viewer *v = l->viewer;
    const fsc_mesh *mesh = &v->mesh;
    const int skipped = l->on[RULE_UNWRITTEN_VERTICES] ? (mesh->count + 2) / 3 : 0,
              count = mesh->count - skipped;
    if (l->on[RULE_STALE_STATE] && count > 0)
        TRY(write_through_stale_memory(v, vertices, count));
    else
        TRY(viewer_write(v, vertices, 0, count));
    /* With both on, the launch that stops short must still be the one that overruns. */
    if (skipped && l->on[RULE_BUFFER_OVERRUN])
        TRY(viewer_write(v, vertices, mesh->count - 1, 1));
    if (l->on[RULE_WRITE_AFTER_UNMAP])
        TRY(compute_fill(&v->compute, vertices, 0, (size_t)late_count(mesh) * sizeof *vertices / 4));
    if (!l->on[RULE_DIVERGENT_BARRIER])
        return FSC_OK;
    fsc_smoothing job = {vertices, mesh->columns, NULL};
    TRY(fault_kernels_load(&l->kernels, &v->compute));
    TRY(fsc_barrier_log_get(v->io, &job.log));
    return compute_launch(&v->compute, l->kernels.smooth,
                          smoothing_shape(mesh->columns, MAX(count / mesh->columns, 1)), &job, NULL);
}

fsc_status lab_transfer(lab *l, fsc_native *out, int *rows)
{
    viewer *v = l->viewer;
    fsc_buffer buffer = {0};
    size_t bytes;
    void *vertices, *again;
    TRY(choose_buffer(l, &buffer, &bytes));
    *rows = (int)(bytes / sizeof(fsc_vertex)) / v->mesh.columns;
    misuse_while_unmapped(l, buffer);

    TRY(fsc_buffer_map(v->io, buffer, v->compute.stream, &vertices));
    if (l->on[RULE_DOUBLE_MAP])
        fsc_buffer_map(v->io, buffer, v->compute.stream, &again);
    if (l->on[RULE_UNREGISTER_WHILE_MAPPED])
        fsc_buffer_release(v->io, buffer);
    const fsc_status written = write_while_mapped(l, vertices);
    if (l->on[RULE_DRAW_WHILE_MAPPED])
        l->left_mapped = buffer;
    else
        TRY(fsc_buffer_unmap(v->io, buffer));
    TRY(written);

    if (l->on[RULE_WRITE_AFTER_UNMAP] && !l->left_mapped.id)
        TRY(viewer_write(v, vertices, 0, late_count(&v->mesh)));
    return fsc_buffer_for_draw(v->io, buffer, out);
}

void lab_after_draw(lab *l)
{
    if (l->left_mapped.id)
        fsc_buffer_unmap(l->viewer->io, l->left_mapped);
    l->left_mapped = (fsc_buffer){0};
    if (l->on[RULE_REGISTER_EVERY_FRAME])
        release_own(l);
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        l->age[fault] += l->on[fault];
}
