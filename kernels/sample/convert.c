#include "convert.h"

#include "cpu_kernels.h"

#define BATCH_FLOATS (1 << 20)

static fsc_status upload(const converter *c, const source *from, field *to, int plane)
{
    const int rows = CLAMP(BATCH_FLOATS / from->width, 1, from->height);
    fsc_allocation batch;
    TRY(fsc_alloc(c->device->io, &batch,
                  &(fsc_alloc_desc){"rows in transit", FSC_MEMORY_HOST,
                                    (size_t)rows * (size_t)from->width * sizeof(float)}));
    fsc_status status = FSC_OK;
    for (int y = 0; y < from->height && status == FSC_OK; y += rows) {
        const fsc_target dense = {batch.pointer, from->width, from->width, MIN(rows, from->height - y), y};
        convert_on_cpu(&from->array.first, &dense);
        status = field_write(to, (long long)plane * from->height + y, dense.height, dense.first);
    }
    fsc_free(c->device->io, batch);
    return status;
}

fsc_status converter_write(converter *c, const source *from, field *to, int plane)
{
    const device *d = c->device;
    const fsc_target target = {(float *)field_row(to, plane, 0), field_pitch(to), from->width, from->height};
    if (!from->on_device)
        return upload(c, from, to, plane);
    if (!c->module)
        TRY(device_load(d, "sampler", &c->module));
    if (!c->convert.function)
        TRY(device_find(d, c->module, "fsc_convert", convert_on_cpu, &c->convert));
    TRY(device_launch(d, c->convert, shape_for_cells(from->width, from->height), &from->array.first,
                      &target));
    return device_wait(d);
}

void converter_close(converter *c)
{
    if (c->device)
        device_unload(c->device, &c->module);
}
