#include "field.h"

#include <math.h>
#include <string.h>

/* Rows are padded to whole vectors, and long ones to whole cache lines. */
static long long pitch_for(int width)
{
    const long long unit = width >= 256 ? 32 : 4;
    return (width + unit - 1) / unit * unit;
}

/* Keeps the planes of a power-of-two field from falling into the same cache sets. */
#define PLANE_GAP 96

double field_bytes(int channels, int width, int height)
{
    return 2.0 * sizeof(float) * channels * ((double)pitch_for(width) * height + PLANE_GAP);
}

static void swap(field *f)
{
    float *written = f->pass.out;
    f->pass.out = (float *)f->pass.in;
    f->pass.in = written;
}

static fsc_status allocate(field *f)
{
    const double bytes = field_bytes(f->rule->info.channel_count, f->pass.width, f->pass.height) / 2;
    for (int i = 0; i < 2; i++)
        TRY(fsc_alloc(f->compute->io, &f->copies[i],
                      &(fsc_alloc_desc){.label = "field state", .bytes = (size_t)fmin(bytes, 0x1p62)}));
    f->pass.in = f->copies[0].pointer;
    f->pass.out = f->copies[1].pointer;
    return f->compute->device ? FSC_OK : field_cpu_prepare(f);
}

fsc_status field_open(field *f, const compute *c, const rule *r, int width, int height)
{
    *f = (field){
        .compute = c, .rule = r, .pass = {.width = width, .height = height, .pitch = pitch_for(width)}};
    f->pass.plane = f->pass.pitch * height + PLANE_GAP;
    for (int i = 0; i < r->info.param_count; i++)
        f->pass.params[i] = r->info.params[i].value;
    fsc_status status = allocate(f);
    if (status == FSC_OK)
        status = field_use_rule(f, r);
    if (status != FSC_OK)
        field_close(f);
    return status;
}

void field_close(field *f)
{
    if (!f->compute)
        return;
    compute_wait(f->compute);
    field_cuda_unload(f, &f->code);
    fsc_free(f->compute->io, f->copies[0]);
    fsc_free(f->compute->io, f->copies[1]);
    fsc_free(f->compute->io, f->rings);
    *f = (field){0};
}

fsc_status field_use_rule(field *f, const rule *r)
{
    if (f->compute->device) {
        field_code code;
        int depth;
        TRY(compute_wait(f->compute));
        TRY(field_cuda_load(f, r, &code, &depth));
        field_cuda_unload(f, &f->code);
        f->code = code;
        f->depth = depth;
    }
    f->rule = r;
    return FSC_OK;
}

fsc_status field_reset(field *f)
{
    f->pass.step = 0;
    if (f->compute->device)
        TRY(compute_launch(f->compute, f->code.init, shape_for_cells(f->pass.width, f->pass.height), &f->pass,
                           NULL));
    else
        field_cpu_fill(f, f->rule->cpu->init);
    swap(f);
    return FSC_OK;
}

fsc_status field_advance(field *f, long long steps)
{
    while (steps > 0) {
        int done = 0;
        if (f->compute->device)
            TRY(field_cuda_pass(f, steps, &done));
        else if ((done = field_cpu_pass(f, steps)) == 0 && (done = field_cpu_pass(f, 1)) == 0)
            return FSC_ERROR_ARGUMENT;
        swap(f);
        f->pass.step += done;
        steps -= done;
    }
    return FSC_OK;
}

fsc_status field_paint(field *f, const double from[2], const double to[2], double radius, float ink)
{
    const double size[2] = {f->pass.width, f->pass.height};
    int low[2], extent[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = (int)fmin(fmax(fmin(from[axis], to[axis]) - radius, 0), size[axis]);
        extent[axis] = (int)fmin(fmax(ceil(fmax(from[axis], to[axis]) + radius), 0), size[axis]) - low[axis];
        if (extent[axis] <= 0)
            return FSC_OK;
    }
    const fsc_stroke stroke = {{low[0], low[1], extent[0], extent[1]},
                               (float)(from[0] - low[0]),
                               (float)(from[1] - low[1]),
                               (float)(to[0] - low[0]),
                               (float)(to[1] - low[1]),
                               (float)radius,
                               ink};
    fsc_pass in_place = f->pass;
    in_place.out = (float *)in_place.in;
    if (f->compute->device)
        return compute_launch(f->compute, f->code.brush, shape_for_cells(extent[0], extent[1]), &in_place,
                              &stroke);
    field_cpu_paint(f->rule, &in_place, &stroke);
    return FSC_OK;
}

/* Moves rows of one plane between its padded layout and a dense one on the host. */
static fsc_status move_rows(field *f, float *padded, long long rows, float *dense, bool to_host)
{
    enum { BATCH_FLOATS = 1 << 20 };
    const compute *c = f->compute;
    const size_t width = (size_t)f->pass.width, pitch = (size_t)f->pass.pitch,
                 row_bytes = width * sizeof(float);
    if (pitch == width)
        return compute_copy(c, to_host ? dense : padded, to_host ? padded : dense, (size_t)rows * row_bytes);
    if (!c->device || pitch > BATCH_FLOATS / 16) {
        for (; rows > 0; rows--, padded += pitch, dense += width)
            TRY(compute_copy(c, to_host ? dense : padded, to_host ? padded : dense, row_bytes));
        return FSC_OK;
    }
    /* A driver call for each short row would take far longer than the copy. */
    fsc_allocation batch;
    TRY(fsc_alloc(c->io, &batch,
                  &(fsc_alloc_desc){"rows in transit", FSC_MEMORY_HOST, BATCH_FLOATS * sizeof(float)}));
    float *staged = batch.pointer;
    fsc_status status = FSC_OK;
    while (rows > 0 && status == FSC_OK) {
        const size_t count = MIN((size_t)rows, BATCH_FLOATS / pitch);
        for (size_t i = 0; !to_host && i < count; i++)
            memcpy(staged + i * pitch, dense + i * width, row_bytes);
        status = compute_copy(c, to_host ? staged : padded, to_host ? padded : staged,
                              count * pitch * sizeof(float));
        if (status == FSC_OK)
            status = compute_wait(c);
        for (size_t i = 0; to_host && i < count; i++)
            memcpy(dense + i * width, staged + i * pitch, row_bytes);
        rows -= (long long)count;
        padded += count * pitch;
        dense += count * width;
    }
    fsc_free(c->io, batch);
    return status;
}

static fsc_status move_planes(field *f, const float *planes, long long row, long long rows, float *dense,
                              bool to_host)
{
    const fsc_pass *p = &f->pass;
    while (rows > 0) {
        const long long y = row % p->height, count = MIN(rows, p->height - y);
        TRY(move_rows(f, (float *)planes + row / p->height * p->plane + y * p->pitch, count, dense, to_host));
        row += count;
        rows -= count;
        dense += count * p->width;
    }
    return compute_wait(f->compute);
}

fsc_status field_read(field *f, long long first_row, long long rows, float *to)
{
    return move_planes(f, f->pass.in, first_row, rows, to, true);
}

fsc_status field_write(field *f, long long first_row, long long rows, const float *from)
{
    return move_planes(f, f->pass.in, first_row, rows, (float *)from, false);
}

fsc_status field_read_shown(field *f, long long first_row, long long rows, float *to)
{
    const int channel = f->pass.shown - f->rule->info.show_count;
    if (channel >= 0)
        return field_read(f, (long long)channel * f->pass.height + first_row, rows, to);
    /* Between steps, the state's other copy is free. */
    if (first_row == 0 && f->compute->device)
        TRY(compute_launch(f->compute, f->code.show, shape_for_cells(f->pass.width, f->pass.height), &f->pass,
                           NULL));
    else if (first_row == 0)
        field_cpu_fill(f, f->rule->cpu->show);
    return move_planes(f, f->pass.out, first_row, rows, to, true);
}
