/* The values of a .npy file. They are converted a block at a time, so only the result is ever whole. */
#include "npy.h"

#include "grid.h"
#include "output.h"

#include <math.h>
#include <stdlib.h>

#define BLOCK_ITEMS 8192
#define FETCH_FLOATS (4 << 20)

static fsc_status check_type(const npy_header *h, const char *name, failure *why)
{
    const size_t size = h->item_bytes;
    const bool usual = size == 1 || size == 2 || size == 4 || size == 8;
    if (usual &&
        ((h->kind == 'f' && size > 1) || h->kind == 'i' || h->kind == 'u' || (h->kind == 'b' && size == 1)))
        return FSC_OK;
    if (h->kind == 'c' && (size == 8 || size == 16))
        return FSC_OK;
    if (h->kind == 'V')
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is a structured (record) array; save one of its fields",
                    name);
    if (h->kind == 'O')
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds pickled Python objects, which are never loaded; save a numeric array", name);
    const char *kind = h->kind == 'U' || h->kind == 'S'   ? "strings"
                       : h->kind == 'M' || h->kind == 'm' ? "dates or times"
                                                          : "values";
    return FAIL(why, FSC_ERROR_ARGUMENT,
                "%s holds %s of type '%s'; the types that can be read are float16, 32 and 64, complex64 and "
                "128, integers and bool",
                name, kind, h->descr);
}

static size_t read_from_file(void *file, void *to, size_t bytes)
{
    return fread(to, 1, bytes, file);
}

npy_stream npy_stream_of_file(FILE *file, uint64_t bytes, const char *name, const char *index)
{
    return (npy_stream){read_from_file, file, bytes, name, index, file};
}

static void swap_bytes(unsigned char *items, size_t size, size_t count)
{
    for (; count > 0; count--, items += size)
        for (size_t i = 0; i < size / 2; i++) {
            const unsigned char held = items[i];
            items[i] = items[size - 1 - i];
            items[size - 1 - i] = held;
        }
}

static int type_of(const npy_header *h)
{
    if (h->kind == 'c')
        return element_type_of('f', h->item_bytes / 2);
    return h->kind == 'b' ? FSC_U8 : element_type_of(h->kind, h->item_bytes);
}

static fsc_status read_items(npy_stream *in, const npy_header *h, unsigned char *items, size_t count,
                             failure *why)
{
    TRY(npy_read_bytes(in, items, count * h->item_bytes, why));
    const size_t parts = h->kind == 'c' ? 2 : 1;
    if (h->big_endian)
        swap_bytes(items, h->item_bytes / parts, count * parts);
    for (size_t i = 0; h->kind == 'b' && i < count; i++)
        items[i] = items[i] != 0;
    return FSC_OK;
}

/* In Fortran order the first axis runs fastest. */
static void scatter(data *d, size_t first, const unsigned char *items, size_t count)
{
    const size_t slices = (size_t)d->slices, height = (size_t)d->height, width = (size_t)d->width;
    const size_t bytes = (size_t)element_types[d->type].bytes;
    size_t slice = first % slices, y = first / slices % height, x = first / slices / height;
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)d->values + ((slice * height + y) * width + x) * bytes, items + i * bytes, bytes);
        slice = slice + 1 < slices ? slice + 1 : 0;
        if (slice == 0)
            y = y + 1 < height ? y + 1 : 0;
        if (slice == 0 && y == 0)
            x++;
    }
}

static fsc_status read_values(npy_stream *in, const npy_header *h, unsigned char *items, data *out,
                              failure *why)
{
    const size_t total = (size_t)out->slices * (size_t)out->height * (size_t)out->width;
    const size_t bytes = (size_t)element_types[out->type].bytes;
    float floats[BLOCK_ITEMS] = {0};
    rounding rounded = ROUNDING_START;
    for (size_t done = 0; done < total; done += BLOCK_ITEMS) {
        const size_t count = MIN(BLOCK_ITEMS, total - done);
        TRY(read_items(in, h, items, count, why));
        if (type_of(h) != FSC_F32)
            data_narrow(type_of(h), items, count, floats, &rounded, &out->loss);
        const void *kept = out->type == type_of(h) ? (const void *)items : floats;
        if (h->fortran)
            scatter(out, done, kept, count);
        else
            memcpy((char *)out->values + done * bytes, kept, count * bytes);
    }
    return FSC_OK;
}

typedef struct {
    npy_stream *in;
    const npy_header *header;
} open_array;

/* Passes over at least some of that many items. Returns how many. */
static uint64_t skip(const open_array *a, uint64_t items)
{
    const uint64_t step = MIN(items, 1U << 27); /* since a long may have 32 bits */
    return a->in->seekable && fseek(a->in->seekable, (long)(step * a->header->item_bytes), SEEK_CUR) == 0
               ? step
               : 0;
}

static fsc_status read_part(void *file, const selection *s, void *to, failure *why)
{
    const open_array *a = file;
    const npy_header *h = a->header;
    picker p = {s, &h->shape, .item_bytes = h->item_bytes, .to = to};
    uint64_t block[BLOCK_ITEMS], first, end;
    for (int i = 0; i < s->axes; i++)
        p.order[i] = h->fortran ? s->axes - 1 - i : i;
    picker_span(&p, &first, &end);
    for (uint64_t at = 0, count; at < end; at += count) {
        count = at < first ? skip(a, first - at) : 0;
        if (count > 0)
            continue;
        count = MIN(sizeof block / h->item_bytes, end - at);
        TRY(read_items(a->in, h, (unsigned char *)block, (size_t)count, why));
        picker_take(&p, at, block, (size_t)count);
    }
    return FSC_OK;
}

fsc_status npy_load_values(npy_stream *in, const npy_header *h, data *out, failure *why)
{
    if ((in->index && *in->index) || h->kind == 'c' || out->kind > DATA_NUMBERS ||
        (out->kind == DATA_SOLIDS && h->fortran)) {
        grid g = {.shape = h->shape,
                  .type = type_of(h),
                  .is_complex = h->kind == 'c',
                  .read = read_part,
                  .file = &(open_array){in, h}};
        TEXT_SET(g.name, "%s", in->name);
        return grid_load(&g, in->index ? in->index : "", out, why);
    }
    out->stored = h->shape;
    out->type = out->precision == AS_EXACT && fsc_is_wide(type_of(h)) ? type_of(h) : FSC_F32;
    TRY(data_allocate(out, in->name, why));
    unsigned char *items = malloc(BLOCK_ITEMS * h->item_bytes);
    const fsc_status status = items ? read_values(in, h, items, out, why)
                                    : FAIL(why, FSC_ERROR_MEMORY, "no memory is left to read %s", in->name);
    free(items);
    return status;
}

fsc_status npy_load(npy_stream *in, data *out, failure *why)
{
    npy_header h;
    TRY(npy_read_header(in, &h, why));
    TRY(check_type(&h, in->name, why));
    double needed = (double)h.item_bytes;
    for (int i = 0; i < h.shape.axes; i++)
        needed *= (double)h.shape.length[i];
    if (needed > (double)in->remaining)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is truncated, or its header is wrong: shape %s of '%s' needs %.0f bytes, and only "
                    "%llu follow",
                    in->name, shape_format(&h.shape).text, h.descr, needed,
                    (unsigned long long)in->remaining);
    return npy_load_values(in, &h, out, why);
}

fsc_status float_cursor_next(float_cursor *c, const void **bytes, size_t *count)
{
    const float_array *a = c->array;
    const long long width = (long long)a->shape.length[a->shape.axes - 1],
                    batch = MAX(FETCH_FLOATS / MAX(width, 1), 1);
    long long total = 1;
    for (int i = 0; i + 1 < a->shape.axes; i++)
        total *= (long long)a->shape.length[i];
    const long long first = c->next_row, rows = MIN(batch, total - first);
    c->next_row += rows;
    *count = (size_t)(rows * width) * sizeof(float);
    if (a->values || *count == 0) {
        *bytes = a->values ? a->values + first * width : NULL;
        return FSC_OK;
    }
    if (!c->buffer && !(c->buffer = malloc(*count)))
        return FSC_ERROR_MEMORY;
    *bytes = c->buffer;
    return a->fetch(a->from, first, rows, c->buffer);
}

static fsc_status write_array(FILE *file, const void *what)
{
    char header[NPY_HEADER_BYTES];
    float_cursor cursor = {.array = what};
    npy_make_header(header, "<f4", &cursor.array->shape);
    const void *bytes = header;
    fsc_status status = FSC_OK;
    for (size_t count = sizeof header; count > 0 && status == FSC_OK;)
        status = fwrite(bytes, 1, count, file) == count ? float_cursor_next(&cursor, &bytes, &count)
                                                        : FSC_ERROR_IO;
    free(cursor.buffer);
    return status;
}

fsc_status npy_write(const char *path, const float_array *array, failure *why)
{
    return output_write(path, write_array, array, why);
}
