#include "resident.h"

fsc_status scratch_fit(scratch *s, const device *d, const char *label, size_t bytes)
{
    if (bytes <= s->bytes)
        return FSC_OK;
    scratch_free(s, d);
    TRY(fsc_alloc(d->io, &s->memory, &(fsc_alloc_desc){.label = label, .bytes = bytes}));
    s->bytes = bytes;
    return FSC_OK;
}

void scratch_free(scratch *s, const device *d)
{
    if (s->memory.id) {
        device_wait(d);
        fsc_free(d->io, s->memory);
    }
    *s = (scratch){0};
}

bool source_is_resident(const source *from)
{
    return from->field || from->on_device;
}

static fsc_status compute(source *s, const device *d, scratch *room)
{
    const float *plane;
    if (room && field_needs_room(s->field, s->quantity))
        TRY(scratch_fit(room, d, "shown quantity",
                        (size_t)field_pitch(s->field) * (size_t)s->height * sizeof(float)));
    TRY(field_compute(s->field, s->quantity, room ? room->memory.pointer : NULL, &plane));
    s->array =
        (fsc_strided){{plane, field_pitch(s->field) * (long long)sizeof(float), sizeof(float), FSC_F32}};
    s->field = NULL;
    return FSC_OK;
}

static fsc_status upload(source *s, const device *d, scratch *room)
{
    const fsc_layout *from = &s->array.first;
    const size_t item = (size_t)element_types[from->type].bytes, row = item * (size_t)s->width;
    const size_t bytes = row * (size_t)s->height;
    fsc_allocation dense;
    TRY(scratch_fit(room, d, "copy of a host array", bytes));
    TRY(fsc_alloc(d->io, &dense, &(fsc_alloc_desc){"array in transit", FSC_MEMORY_HOST, bytes}));
    const int run = from->column_stride == (long long)item ? s->width : 1;
    for (int y = 0; y < s->height; y++)
        for (int x = 0; x < s->width; x += run)
            memcpy((char *)dense.pointer + (size_t)y * row + (size_t)x * item, fsc_element_at(from, x, y),
                   (size_t)run * item);
    fsc_status status = device_copy(d, room->memory.pointer, dense.pointer, bytes);
    if (status == FSC_OK)
        status = device_wait(d);
    fsc_free(d->io, dense);
    s->array.first = (fsc_layout){room->memory.pointer, (long long)row, (long long)item, from->type};
    return status;
}

fsc_status source_make_resident(source *s, const device *d, scratch *room)
{
    if (s->field)
        TRY(compute(s, d, room));
    else if (d->traits->own_memory && !s->on_device)
        TRY(upload(s, d, room));
    s->on_device = d->traits->own_memory;
    return FSC_OK;
}
