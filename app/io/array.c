#include "array.h"

#include "base/os.h"

#include <stdlib.h>
#include <string.h>

shape_text shape_format(const array_shape *shape)
{
    shape_text out = {"("};
    for (int i = 0; i < shape->axes; i++)
        TEXT_ADD(out.text, "%s%llu", i ? ", " : "", (unsigned long long)shape->length[i]);
    TEXT_ADD(out.text, "%s)", shape->axes == 1 ? "," : "");
    return out;
}

static void drop_axis(array_shape *s, int axis)
{
    memmove(&s->length[axis], &s->length[axis + 1], (size_t)(--s->axes - axis) * sizeof s->length[0]);
}

/* Leaves the shape of one component, as (slices, H, W). */
static fsc_status take_components(data *d, array_shape *s, const char *name, failure *why)
{
    static const struct {
        uint64_t fewest, most;
        int axes;
        const char *wanted;
    } kinds[] = {[DATA_COLOURS] = {3, 4, 3, "rgb takes (H, W, 3 or 4) or (3 or 4, H, W)"},
                 [DATA_VECTORS] = {2, 2, 3, "vector takes (H, W, 2) or (2, H, W)"},
                 [DATA_POINTS] = {2, 4, 2, "points takes (N, 2 to 4) or (2 to 4, N)"}};
    const int axes = kinds[d->kind].axes;
    if (d->is_complex)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds complex numbers, which are shown as magnitude and phase; leave --as out", name);
    while (s->axes > axes && s->length[0] == 1)
        drop_axis(s, 0);
    for (int planar = 0; planar < 2 && (s->axes == axes || s->axes == axes + 1); planar++) {
        const int axis = s->axes - (planar ? axes : 1);
        if (s->length[axis] < kinds[d->kind].fewest || s->length[axis] > kinds[d->kind].most)
            continue;
        d->components = (int)s->length[axis];
        d->planar = planar;
        drop_axis(s, axis);
        if (d->kind == DATA_POINTS)
            *s = (array_shape){3, {s->axes == 2 ? s->length[0] : 1, 1, s->length[s->axes - 1]}};
        return FSC_OK;
    }
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s has shape %s, and --as %s, after at most one axis of slices",
                name, shape_format(&d->stored).text, kinds[d->kind].wanted);
}

static fsc_status take_layers(data *d, array_shape *s, const char *name, failure *why)
{
    while (s->axes > 4 && s->length[0] == 1)
        drop_axis(s, 0);
    if (s->axes != 3 && s->axes != 4)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s has shape %s, and a 3D field takes (D, H, W) or (channels, D, H, W)", name,
                    shape_format(&d->stored).text);
    const uint64_t *sides = &s->length[s->axes - 3];
    d->layers = (int)MIN(sides[0], DATA_MAX_SIDE);
    *s = (array_shape){
        3, {s->axes == 4 ? s->length[0] : 1, MIN(sides[0], INT32_MAX) * MIN(sides[1], INT32_MAX), sides[2]}};
    return FSC_OK;
}

fsc_status data_choose_sides(data *d, const char *name, failure *why)
{
    array_shape kept = d->stored;
    d->components = d->is_complex ? 2 : 1;
    if (d->kind > DATA_NUMBERS)
        TRY(take_components(d, &kept, name, why));
    else if (d->is_complex && d->kind != DATA_NUMBERS)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds complex numbers, which can only be looked at; save its real part or its abs()",
                    name);
    if (d->kind == DATA_SOLIDS)
        TRY(take_layers(d, &kept, name, why));
    /* Axes of length 1 go, the first one first, for as long as there are more than two. */
    for (int i = 0; i < kept.axes && kept.axes > 2 && (d->kind == DATA_REALS || d->kind == DATA_NUMBERS);)
        if (kept.length[i] == 1)
            drop_axis(&kept, i);
        else
            i++;
    const shape_text shape = shape_format(&d->stored);
    if (kept.axes == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s has shape %s, a single number; fieldscope takes 1, 2 or 3 dimensions", name,
                    shape.text);
    if (kept.axes > 3)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s has shape %s; fieldscope takes 1, 2 or 3 dimensions, so choose from the others after "
                    "its name, as in [0] or [:, 0]%s",
                    name, shape.text,
                    kept.axes == 4 && d->kind == DATA_NUMBERS && MIN(kept.length[1], kept.length[3]) <= 4
                        ? ", or say --as rgb or --as vector"
                        : "");
    int sides[3] = {1, 1, 1};
    for (int i = 0; i < kept.axes; i++) {
        if (kept.length[i] == 0)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s is empty: its shape is %s", name, shape.text);
        if (kept.length[i] > DATA_MAX_SIDE)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s has shape %s, and the limit is %d a side", name,
                        shape.text, DATA_MAX_SIDE);
        sides[3 - kept.axes + i] = (int)kept.length[i];
    }
    d->slices = sides[0];
    d->height = sides[1];
    d->width = sides[2];
    return FSC_OK;
}

fsc_status data_allocate(data *d, const char *name, failure *why)
{
    TRY(data_choose_sides(d, name, why));
    const double bytes =
        (double)element_types[d->type].bytes * d->slices * d->height * d->width * d->components;
    const double available = (double)os_memory_available();
    if (bytes > available || !(d->values = malloc((size_t)bytes)))
        return FAIL(why, FSC_ERROR_MEMORY, "%s has shape %s, which takes %s of memory, and %s are free", name,
                    shape_format(&d->stored).text, text_bytes(bytes).text, text_bytes(available).text);
    return FSC_OK;
}

size_t data_slice_values(const data *d)
{
    return (size_t)d->width * (size_t)d->height * (size_t)d->components;
}

const void *data_element(const data *d, size_t index)
{
    return (const char *)d->values + index * (size_t)element_types[d->type].bytes;
}

bool data_as_channels(data *d, int channels)
{
    if (d->layers)
        return d->slices == channels;
    if (d->stored.axes != 3 || d->stored.length[0] != (uint64_t)channels)
        return false;
    d->slices = channels;
    d->height = (int)d->stored.length[1];
    d->width = (int)d->stored.length[2];
    return true;
}

void data_narrow(int type, const void *items, size_t count, float *out, rounding *r, float_loss *loss)
{
    for (size_t i = 0; i < count; i++) {
        const void *at = (const char *)items + i * (size_t)element_types[type].bytes;
        if (!fsc_is_wide(type)) {
            out[i] = fsc_narrow_element(type, at);
            continue;
        }
        /* Long doubles are very slow on values that are not finite. */
        if (type == FSC_F64 && !isfinite((float)*(const double *)at)) {
            out[i] = (float)*(const double *)at;
            loss->overflowed += isfinite(*(const double *)at) != 0;
            continue;
        }
        const number value = element_value(type, at);
        out[i] = (float)value;
        r->low = MIN(r->low, value);
        r->high = MAX(r->high, value);
        r->worst_error = MAX(r->worst_error, fabsl(value - out[i]));
    }
    loss->coarse = r->high > r->low && r->worst_error > (r->high - r->low) / 1000;
}
