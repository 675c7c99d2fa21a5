/* Where a field's planes lie, and how those that are computed get there. */
#include "engine.h"

#include <math.h>

/* Keeps the planes of a power-of-two field from falling into the same cache sets. */
#define PLANE_GAP 96

/* For fsc_pad_rows: the widest halo of a 3D tile, on each side. Narrower rows than this get none. */
#define WRAPPED_COLUMNS 32

bool field_rows_suit_tiles(const fsc_pass *p)
{
    return !p->depth || p->width % 4 == 0 || p->width >= WRAPPED_COLUMNS;
}

/* Rows are padded to whole vectors, and long ones to whole cache lines. */
void field_lay_out(fsc_pass *p)
{
    const long long unit = p->width >= 256 ? 32 : 4;
    p->pitch = (p->width + unit - 1) / unit * unit;
    if (p->depth && p->width % 4 != 0 && field_rows_suit_tiles(p))
        p->pitch += WRAPPED_COLUMNS;
    p->plane = p->pitch * p->height + PLANE_GAP;
}

double field_plane_bytes(const int size[3])
{
    fsc_pass p = {.width = size[0], .height = (int)size_rows(size), .depth = size[2]};
    field_lay_out(&p);
    return sizeof(float) * (double)p.plane;
}

fsc_status field_allocate(field *f, fsc_allocation *out, const char *label, int planes)
{
    const double bytes = (double)planes * sizeof(float) * (double)f->pass.plane;
    return fsc_alloc(f->device->io, out,
                     &(fsc_alloc_desc){.label = label, .bytes = (size_t)fmin(bytes, 0x1p62)});
}

long long field_pitch(const field *f)
{
    return f->pass.pitch;
}

const float *field_row(const field *f, int plane, int y)
{
    const equation_info *info = &f->equation->info;
    return fsc_plane_start(&f->pass, plane, info->channel_count, info->input_count) + y * f->pass.pitch;
}

fsc_status field_compute_lets(field *f, uint64_t lets)
{
    const equation_info *info = &f->equation->info;
    fsc_status crashed = FSC_OK;
    if (lets && !f->stages.id) {
        TRY(field_allocate(f, &f->stages, "field stages", info->let_count));
        f->pass.stages = f->stages.pointer;
    }
    for (int place = 0; place < info->let_count; place++) {
        const int let = info->plan.order[place], plane = equation_stored_count(info) + let;
        if (!(lets >> let & 1))
            continue;
        fsc_pass pass = f->pass;
        pass.shown = info->show_count + plane;
        pass.out = (float *)field_row(f, plane, 0);
        const fsc_status status = f->engine->show(f, &pass);
        if (status != FSC_OK && !f->crash.cause)
            return status;
        crashed = status == FSC_OK ? crashed : status;
    }
    return crashed;
}

static fsc_status unless_crash(const field *f, fsc_status status)
{
    return status == FSC_ERROR_ARGUMENT && f->crash.cause ? FSC_OK : status;
}

fsc_status field_prepare(field *f, int block)
{
    return unless_crash(f, field_compute_lets(f, f->equation->info.plan.needs[block]));
}

bool field_needs_room(const field *f, int quantity)
{
    return quantity < f->equation->info.show_count;
}

fsc_status field_compute(field *f, int quantity, float *room, const float **plane)
{
    TRY(field_prepare(f, quantity));
    if (!field_needs_room(f, quantity)) {
        *plane = field_row(f, quantity - f->equation->info.show_count, 0);
        return FSC_OK;
    }
    fsc_pass pass = f->pass;
    pass.shown = quantity;
    *plane = pass.out = room ? room : f->pass.out; /* between steps, the state's other copy is free */
    return unless_crash(f, f->engine->show(f, &pass));
}

fsc_allocation field_storage(const field *f, bool inputs)
{
    return inputs ? f->inputs : f->state;
}

size_t field_storage_bytes(const field *f, bool inputs)
{
    const equation_info *info = &f->equation->info;
    return (size_t)(inputs ? info->input_count : info->channel_count) * (size_t)f->pass.plane * sizeof(float);
}

fsc_status field_move_storage(field *f, bool inputs, fsc_allocation fresh)
{
    fsc_allocation *storage = inputs ? &f->inputs : &f->state;
    TRY(device_copy(f->device, fresh.pointer, storage->pointer, field_storage_bytes(f, inputs)));
    TRY(device_wait(f->device));
    *storage = fresh;
    *(inputs ? &f->pass.inputs : &f->pass.in) = fresh.pointer;
    return FSC_OK;
}
