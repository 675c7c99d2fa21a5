#include "io/data.h"

#include "field.h"
#include "io/npz.h"
#include "io/png_file.h"
#include "platform/files.h"
#include "platform/os.h"

#include <errno.h>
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

fsc_status data_allocate(data *d, const char *name, failure *why)
{
    array_shape kept = d->stored;
    /* Axes of length 1 go, the first one first, for as long as there are more than two. */
    for (int i = 0; i < kept.axes && kept.axes > 2;)
        if (kept.length[i] == 1)
            memmove(&kept.length[i], &kept.length[i + 1], (size_t)(--kept.axes - i) * sizeof kept.length[0]);
        else
            i++;
    const shape_text shape = shape_format(&d->stored);
    if (kept.axes == 0 || kept.axes > 3)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s has shape %s%s; fieldscope takes 1, 2 or 3 dimensions", name,
                    shape.text, kept.axes ? "" : ", a single number");
    int sides[3] = {1, 1, 1};
    double bytes = sizeof(float);
    for (int i = 0; i < kept.axes; i++) {
        if (kept.length[i] == 0)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s is empty: its shape is %s", name, shape.text);
        if (kept.length[i] > FIELD_MAX_SIDE)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s has shape %s, and the limit is %d a side", name,
                        shape.text, FIELD_MAX_SIDE);
        sides[3 - kept.axes + i] = (int)kept.length[i];
        bytes *= (double)kept.length[i];
    }
    d->slices = sides[0];
    d->height = sides[1];
    d->width = sides[2];
    const double available = (double)os_memory_available();
    if (bytes > available || !(d->values = malloc((size_t)bytes)))
        return FAIL(why, FSC_ERROR_MEMORY, "%s has shape %s, which takes %s of memory, and %s are free", name,
                    shape.text, text_bytes(bytes).text, text_bytes(available).text);
    return FSC_OK;
}

/* The colon of "X.npz:MEMBER", or NULL. */
static const char *member_colon(const char *spec)
{
    char head[OS_PATH_MAX];
    for (const char *colon = spec; (colon = strchr(colon, ':')); colon++) {
        TEXT_SET(head, "%.*s", (int)(colon - spec), spec);
        if (text_ends_with(head, ".npz") && os_file_stat(spec).kind == OS_MISSING)
            return colon;
    }
    return NULL;
}

void data_spec_path(const char *spec, char *path)
{
    const char *colon = member_colon(spec);
    text_format(path, OS_PATH_MAX, "%.*s", colon ? (int)(colon - spec) : OS_PATH_MAX, spec);
}

bool data_is_spec(const char *spec)
{
    return text_ends_with(spec, ".npy") || text_ends_with(spec, ".npz") || text_ends_with(spec, ".png") ||
           member_colon(spec);
}

static size_t read_from_file(void *file, void *to, size_t bytes)
{
    return fread(to, 1, bytes, file);
}

/* Goes by what the file holds, whatever it is called. */
static fsc_status load_file(FILE *file, const char *path, const char *member, uint64_t bytes, data *out,
                            failure *why)
{
    unsigned char magic[8] = {0};
    if (fread(magic, 1, sizeof magic, file) == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is an empty file", path);
    rewind(file);
    if (memcmp(magic, "PK", 2) == 0)
        return npz_load(path, member, out, why);
    if (member)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is not a .npz (zip) archive, so it has no member '%s'", path,
                    member);
    if (memcmp(magic, "\x93NUMPY", 6) == 0)
        return npy_load(&(npy_stream){read_from_file, file, bytes, path}, out, why);
    if (memcmp(magic, "\x89PNG", 4) == 0)
        return png_load_heights(file, path, bytes, out, why);
    const char *guess = memcmp(magic, "\xFF\xD8\xFF", 3) == 0 ? "; it looks like a JPEG"
                        : memcmp(magic, "\x89HDF", 4) == 0    ? "; it looks like HDF5"
                        : memcmp(magic, "\x1F\x8B", 2) == 0   ? "; it looks gzipped"
                        : magic[0] == 0x80 && magic[1] <= 5   ? "; it looks like a Python pickle"
                                                              : "";
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s is not in the .npy, .npz or PNG format%s", path, guess);
}

fsc_status data_load(const char *spec, data *out, failure *why)
{
    char path[OS_PATH_MAX];
    const char *colon = member_colon(spec);
    *out = (data){0};
    data_spec_path(spec, path);
    const os_file_info about = os_file_stat(path);
    if (about.kind == OS_FOLDER || about.kind == OS_SPECIAL)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: it is %s", path,
                    about.kind == OS_FOLDER ? "a folder" : "not a regular file");
    FILE *file = os_file_open(path, "r");
    if (!file)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    fsc_status status = load_file(file, path, colon && colon[1] ? colon + 1 : NULL, about.bytes, out, why);
    fclose(file);
    if (status != FSC_OK) {
        free(out->values);
        *out = (data){0};
    }
    return status;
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
