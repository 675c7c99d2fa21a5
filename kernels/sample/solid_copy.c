#include "solid_copy.h"

#include <stdlib.h>

#define SPARE_ROOM 1.25 /* times the copy must be free, so that it does not take the last of the memory */
#define MOST_ITEMS (1 << 30) /* in one launch */

void solid_copy_free(solid_copy *c, const device *d)
{
    if (c->array)
        device_wait(d);
    if (c->texture)
        DRIVER(d->io, cuTexObjectDestroy, c->texture);
    if (c->surface)
        DRIVER(d->io, cuSurfObjectDestroy, c->surface);
    if (c->array)
        DRIVER(d->io, cuArrayDestroy, c->array);
    scratch_free(&c->dense, d);
    *c = (solid_copy){0};
}

static fsc_status make_texture(solid_copy *c, const device *d)
{
    const size_t width = ((size_t)c->size[0] + FSC_SURVEYED - 1) / FSC_SURVEYED * FSC_SURVEYED;
    const cu_array_desc shape = {width, (size_t)c->size[1], (size_t)c->size[2], CUFORMAT_F16,
                                 1,     CUARRAY_SURFACE};
    const cuda_driver *cu = interop_cuda_of(d->io).cu;
    if (!cu->cuArray3DCreate || !cu->cuTexObjectCreate)
        return FSC_OK;
    const cu_result made = interop_call_begin(d->io, FSC_HERE)->cuArray3DCreate(&c->array, &shape);
    /* The second is for a side that is longer than a texture's can be. */
    TRY(interop_call_end(d->io, made == CUE_OUT_OF_MEMORY || made == CUE_INVALID_VALUE ? 0 : made,
                         "cuArray3DCreate"));
    if (made) {
        c->array = NULL;
        return FSC_OK;
    }
    const cu_resource_desc resource = {.array = c->array};
    const cu_texture_desc reading = {{CUADDRESS_CLAMP, CUADDRESS_CLAMP, CUADDRESS_CLAMP}, CUFILTER_LINEAR};
    TRY(DRIVER(d->io, cuSurfObjectCreate, &c->surface, &resource));
    return DRIVER(d->io, cuTexObjectCreate, &c->texture, &resource, &reading, NULL);
}

static fsc_status make_copy(solid_copy *c, const device *d)
{
    const char *allowed = getenv("FIELDSCOPE_VOLUME_COPY");
    const double bytes =
        (double)c->size[0] * c->size[1] * c->size[2] * (d->traits->own_memory ? 2.0 : (double)sizeof(float));
    failure why;
    if (allowed && strcmp(allowed, "0") == 0)
        return FSC_OK;
    const fsc_status room = device_check_room(d, SPARE_ROOM * bytes, "a copy", c->size, &why);
    if (room != FSC_OK)
        return why.text[0] ? FSC_OK : room;
    return d->traits->own_memory ? make_texture(c, d)
                                 : scratch_fit(&c->dense, d, "copy of a volume", (size_t)bytes);
}

fsc_status solid_copy_fit(solid_copy *c, const device *d, fsc_solid *solid)
{
    if (memcmp(c->size, solid->size, sizeof c->size) != 0) {
        solid_copy_free(c, d);
        memcpy(c->size, solid->size, sizeof c->size);
        TRY(make_copy(c, d));
    }
    solid->texture = c->texture;
    solid->surface = c->surface;
    solid->dense = c->dense.memory.pointer;
    return FSC_OK;
}

fsc_status solid_survey(painter_set *painters, const fsc_solid *solid, scratch *room, fsc_marks *out)
{
    const device *d = painters->device;
    const int across = (int)(((long long)solid->size[0] + FSC_SURVEYED - 1) / FSC_SURVEYED);
    const int bands = (solid->size[1] + FSC_SURVEYED - 1) / FSC_SURVEYED * solid->size[2];
    const fsc_layout *l = &solid->cells;
    const uintptr_t steps = (uintptr_t)l->data | (uintptr_t)l->row_stride | (uintptr_t)l->layer_stride;
    TRY(scratch_fit(room, d, "marks", sizeof *out));
    fsc_survey job = {*solid, room->memory.pointer,
                      .is_dense = fsc_is_plain(solid) && solid->warp.kind == FSC_LINEAR &&
                                  l->column_stride == sizeof(float) && steps % sizeof(fsc_run) == 0};
    TRY(device_fill(d, job.found, 0, sizeof *out / 4));
    while (job.first_band < bands) {
        const int count = MIN(bands - job.first_band, MOST_ITEMS / across);
        TRY(painter_run(painters, PAINT_survey_cells, &job, 0, count * across));
        job.first_band += count;
    }
    TRY(device_copy(d, out, job.found, sizeof *out));
    return device_wait(d);
}
