/* Files that are nothing but their values. */
#include "formats.h"

#include "npy.h"

#include <stdlib.h>

#define FORTRAN_MARKER 4 /* bytes, before and after a record */

/* float32, f32 or f4. A lone 8 counts bits for an integer, as in C and Rust. */
static int read_type(const char *text, size_t length)
{
    for (int type = 0; type < FSC_TYPES; type++) {
        const element_type *t = &element_types[type];
        char names[3][16];
        TEXT_SET(names[0], "%s", t->name);
        TEXT_SET(names[1], "%c%d", t->kind, 8 * t->bytes);
        TEXT_SET(names[2], "%c%d", t->kind, t->kind != 'f' && t->bytes == 8 ? 64 : t->bytes);
        for (size_t i = 0; type != FSC_BF16 && i < COUNT(names); i++)
            if (strlen(names[i]) == length && strncmp(names[i], text, length) == 0)
                return type;
    }
    return -1;
}

const char *raw_read_layout(reading *r, raw_layout *out)
{
    const char *text = r->text + (*r->text == '>' || *r->text == '<'), *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : 0;
    const bool suffixed =
        length > 2 && (strncmp(colon - 2, "be", 2) == 0 || strncmp(colon - 2, "le", 2) == 0);
    double sides[3] = {0, 0, 1};
    *out = (raw_layout){read_type(text, length - (suffixed ? 2 : 0)),
                        *r->text == '>' || (suffixed && colon[-2] == 'b')};
    bool good = colon && out->type >= 0 &&
                (parse_numbers(colon + 1, "xX", 2, sides) || parse_numbers(colon + 1, "xX", 3, sides));
    for (int i = 0; i < 3; i++) {
        good = good && is_whole_within(sides[i], 1, DATA_MAX_SIDE);
        out->size[i] = good ? (int)sides[i] : 0;
    }
    return good ? NULL
                : "TYPE:WxH or TYPE:WxHxD, such as float32:640x480; the types are such as uint8, int64 and "
                  "float32be, which is big-endian";
}

static bool has_markers(FILE *file, const raw_layout *layout, double bytes)
{
    unsigned char marker[FORTRAN_MARKER] = {0};
    double length = 0;
    const bool read = fread(marker, 1, sizeof marker, file) == sizeof marker;
    for (int i = 0; i < FORTRAN_MARKER; i++)
        length = 256 * length + marker[layout->big_endian ? i : FORTRAN_MARKER - 1 - i];
    return read && length == bytes;
}

static fsc_status refuse_length(const char *path, const raw_layout *layout, double length, double needed,
                                failure *why)
{
    const int *size = layout->size;
    const double cells = (double)size[0] * size[1] * size[2], slices = length / (needed / size[2]);
    TEXT_SET(why->text, "%s has %.0f bytes, and %dx%dx%d of %s takes %.0f", path, length, size[0], size[1],
             size[2], element_types[layout->type].name, needed);
    if (length / cells == 1 || length / cells == 2 || length / cells == 4 || length / cells == 8)
        TEXT_ADD(why->text, "; it would suit a type of %.0f bits", 8 * length / cells);
    if (slices >= 1 && slices == floor(slices))
        TEXT_ADD(why->text, "; it would suit %dx%dx%.0f", size[0], size[1], slices);
    return FSC_ERROR_ARGUMENT;
}

fsc_status raw_load(FILE *file, const spec_parts *spec, const raw_layout *layout, data *out, failure *why)
{
    const element_type *type = &element_types[layout->type];
    const uint64_t length = os_file_stat(spec->path).bytes;
    const double needed = (double)type->bytes * layout->size[0] * layout->size[1] * layout->size[2];
    if ((double)length != needed &&
        !((double)length == needed + 2 * FORTRAN_MARKER && has_markers(file, layout, needed)))
        return refuse_length(spec->path, layout, (double)length, needed, why);
    npy_header h = {.kind = type->kind, .item_bytes = (size_t)type->bytes, .big_endian = layout->big_endian};
    for (int i = layout->size[2] > 1 || out->kind == DATA_SOLIDS ? 2 : 1; i >= 0; i--)
        h.shape.length[h.shape.axes++] = (uint64_t)layout->size[i];
    npy_stream in = npy_stream_of_file(file, length, spec->path, spec->index);
    return npy_load_values(&in, &h, out, why);
}
