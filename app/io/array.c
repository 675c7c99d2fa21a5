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

fsc_status data_choose_sides(data *d, const char *name, failure *why)
{
    array_shape kept = d->stored;
    /* Axes of length 1 go, the first one first, for as long as there are more than two. */
    for (int i = 0; i < kept.axes && kept.axes > 2;)
        if (kept.length[i] == 1)
            memmove(&kept.length[i], &kept.length[i + 1], (size_t)(--kept.axes - i) * sizeof kept.length[0]);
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
                    "its name, as in [0] or [:, 0]",
                    name, shape.text);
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
    const double bytes = (double)element_types[d->type].bytes * d->slices * d->height * d->width;
    const double available = (double)os_memory_available();
    if (bytes > available || !(d->values = malloc((size_t)bytes)))
        return FAIL(why, FSC_ERROR_MEMORY, "%s has shape %s, which takes %s of memory, and %s are free", name,
                    shape_format(&d->stored).text, text_bytes(bytes).text, text_bytes(available).text);
    return FSC_OK;
}

const void *data_element(const data *d, size_t index)
{
    return (const char *)d->values + index * (size_t)element_types[d->type].bytes;
}

bool data_as_channels(data *d, int channels)
{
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
