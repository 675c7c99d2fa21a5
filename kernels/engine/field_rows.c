/* A field's rows, to and from the host. */
#include "engine.h"

#include <string.h>

/* Moves rows of one plane between its padded layout and a dense one on the host. */
static fsc_status move_rows(const device *d, const fsc_pass *layout, float *padded, long long rows,
                            float *dense, bool to_host)
{
    enum { BATCH_FLOATS = 1 << 20 };
    const size_t width = (size_t)layout->width, pitch = (size_t)layout->pitch,
                 row_bytes = width * sizeof(float);
    if (pitch == width)
        return device_copy(d, to_host ? dense : padded, to_host ? padded : dense, (size_t)rows * row_bytes);
    if (!d->traits->own_memory || pitch > BATCH_FLOATS / 16) {
        for (; rows > 0; rows--, padded += pitch, dense += width)
            TRY(device_copy(d, to_host ? dense : padded, to_host ? padded : dense, row_bytes));
        return FSC_OK;
    }
    /* A driver call for each short row would take far longer than the copy. */
    fsc_allocation batch;
    TRY(fsc_alloc(d->io, &batch,
                  &(fsc_alloc_desc){"rows in transit", FSC_MEMORY_HOST, BATCH_FLOATS * sizeof(float)}));
    float *staged = batch.pointer;
    fsc_status status = FSC_OK;
    while (rows > 0 && status == FSC_OK) {
        const size_t count = MIN((size_t)rows, BATCH_FLOATS / pitch);
        for (size_t i = 0; !to_host && i < count; i++)
            memcpy(staged + i * pitch, dense + i * width, row_bytes);
        status = device_copy(d, to_host ? staged : padded, to_host ? padded : staged,
                             count * pitch * sizeof(float));
        if (status == FSC_OK)
            status = device_wait(d);
        for (size_t i = 0; to_host && i < count; i++)
            memcpy(dense + i * width, staged + i * pitch, row_bytes);
        rows -= (long long)count;
        padded += count * pitch;
        dense += count * width;
    }
    fsc_free(d->io, batch);
    return status;
}

static fsc_status move_planes(field *f, long long row, long long rows, float *dense, bool to_host)
{
    const fsc_pass *p = &f->pass;
    while (rows > 0) {
        const long long y = row % p->height, count = MIN(rows, p->height - y);
        TRY(move_rows(f->device, p, (float *)field_row(f, (int)(row / p->height), (int)y), count, dense,
                      to_host));
        row += count;
        rows -= count;
        dense += count * p->width;
    }
    return device_wait(f->device);
}

fsc_status field_read(field *f, long long first_row, long long rows, float *to)
{
    return move_planes(f, first_row, rows, to, true);
}

fsc_status field_write(field *f, long long first_row, long long rows, const float *from)
{
    return move_planes(f, first_row, rows, (float *)from, false);
}

fsc_status field_read_shown(field *f, long long first_row, long long rows, float *to)
{
    const int plane = f->pass.shown - f->equation->info.show_count;
    const float *computed;
    if (first_row == 0)
        TRY(field_compute(f, f->pass.shown, NULL, &computed));
    computed = plane < 0 ? f->pass.out : field_row(f, plane, 0);
    return rows_read(f->device, &f->pass, computed + first_row * f->pass.pitch, rows, to);
}

fsc_status rows_read(const device *d, const fsc_pass *layout, const float *first, long long rows, float *to)
{
    TRY(move_rows(d, layout, (float *)first, rows, to, true));
    return device_wait(d);
}
