#include "npz.h"

#include <string.h>

#define MOST_LISTED 40

fsc_status npz_open(npz_reader *r, const char *path, failure *why)
{
    int code = 0;
    *r = (npz_reader){.zip = zip_open(path, ZIP_RDONLY, &code), .path = path};
    if (r->zip)
        return FSC_OK;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    TEXT_SET(why->text, "%s is truncated, damaged, or not a .npz archive (%s)", path,
             zip_error_strerror(&error));
    zip_error_fini(&error);
    return FSC_ERROR_ARGUMENT;
}

uint64_t npz_fingerprint(const npz_reader *r)
{
    uint64_t hash = 0;
    zip_stat_t about;
    for (zip_uint64_t i = 0; zip_stat_index(r->zip, i, 0, &about) == 0; i++)
        hash = hash_bytes(hash, (uint64_t[]){about.size, about.crc}, 2 * sizeof(uint64_t));
    return hash | 1;
}

void npz_close(npz_reader *r)
{
    if (r->file)
        zip_fclose(r->file);
    zip_discard(r->zip);
}

long long npz_find(const npz_reader *r, const char *member)
{
    char name[OS_PATH_MAX];
    TEXT_SET(name, "%s.npy", member);
    const long long index = zip_name_locate(r->zip, name, 0);
    return index >= 0 ? index : zip_name_locate(r->zip, member, 0);
}

static size_t read_member(void *file, void *to, size_t bytes)
{
    const zip_int64_t count = zip_fread(file, to, bytes);
    return count > 0 ? (size_t)count : 0;
}

static int bare_length(const char *name)
{
    return (int)strlen(name) - (text_ends_with(name, ".npy") ? 4 : 0);
}

fsc_status npz_begin(npz_reader *r, long long index, failure *why)
{
    zip_stat_t about;
    if (r->file)
        zip_fclose(r->file);
    r->file = zip_stat_index(r->zip, (zip_uint64_t)index, 0, &about) == 0
                  ? zip_fopen_index(r->zip, (zip_uint64_t)index, 0)
                  : NULL;
    if (!r->file)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read a member of %s: %s", r->path, zip_strerror(r->zip));
    TEXT_SET(r->name, "%s:%.*s", r->path, bare_length(about.name), about.name);
    /* The archive's own sizes can lie too. */
    const uint64_t packed = MIN(about.comp_size, os_file_stat(r->path).bytes);
    const uint64_t possible = about.comp_method == ZIP_CM_STORE     ? packed
                              : about.comp_method == ZIP_CM_DEFLATE ? packed * DEFLATE_MAX_RATIO
                                                                    : about.size;
    r->stream = (npy_stream){read_member, r->file, MIN(about.size, possible), r->name};
    return FSC_OK;
}

fsc_status npz_verify(npz_reader *r, failure *why)
{
    char rest[4096];
    zip_int64_t count;
    while ((count = zip_fread(r->file, rest, sizeof rest)) > 0)
        ;
    return count == 0
               ? FSC_OK
               : FAIL(why, FSC_ERROR_ARGUMENT, "%s is damaged: %s", r->name, zip_file_strerror(r->file));
}

static bool is_two_dimensional(const npy_header *h)
{
    int long_axes = 0;
    for (int i = 0; i < h->shape.axes; i++)
        long_axes += h->shape.length[i] > 1;
    return long_axes == 2 && h->kind && strchr("fiubc", h->kind);
}

/* Lists the members, and returns the one to take when none is named, or -1. */
static long long survey(npz_reader *r, char *list, size_t size)
{
    const long long count = zip_get_num_entries(r->zip, 0);
    long long last_grid[2] = {-1, -1}, grids[2] = {0, 0}; /* of real numbers, and of complex ones */
    for (long long i = 0; i < count; i++) {
        failure ignored;
        npy_header h;
        const char *name = zip_get_name(r->zip, (zip_uint64_t)i, 0);
        const bool readable =
            npz_begin(r, i, &ignored) == FSC_OK && npy_read_header(&r->stream, &h, &ignored) == FSC_OK;
        if (readable && is_two_dimensional(&h)) {
            last_grid[h.kind == 'c'] = i;
            grids[h.kind == 'c']++;
        }
        if (name && i < MOST_LISTED)
            text_append(list, size, "\n  %-20.*s %s %s", bare_length(name), name,
                        readable ? shape_format(&h.shape).text : "not an array", readable ? h.descr : "");
    }
    if (count > MOST_LISTED)
        text_append(list, size, "\n  and %lld more", count - MOST_LISTED);
    if (count == 0)
        text_append(list, size, " none");
    const bool takes_complex = grids[0] == 0;
    return grids[takes_complex] == 1 ? last_grid[takes_complex] : count == 1 ? 0 : -1;
}

static fsc_status load(npz_reader *r, const spec_parts *spec, data *out, failure *why)
{
    const char *member = *spec->member ? spec->member : NULL;
    char list[3000] = "";
    const long long index = member ? npz_find(r, member) : survey(r, list, sizeof list);
    if (index < 0 && member) {
        survey(r, list, sizeof list);
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s has no member '%s'. Its members:%s", r->path, member, list);
    }
    if (index < 0 && npz_find(r, "fieldscope_checkpoint") >= 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is a checkpoint: go on from it with --resume %s, or take its array as %s:state",
                    r->path, r->path, r->path);
    if (index < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s does not have exactly one 2D array; choose with %s:MEMBER. Its members:%s", r->path,
                    r->path, list);
    TRY(npz_begin(r, index, why));
    r->stream.index = spec->index;
    TRY(npy_load(&r->stream, out, why));
    return npz_verify(r, why);
}

fsc_status npz_load(const spec_parts *spec, data *out, failure *why)
{
    npz_reader r;
    TRY(npz_open(&r, spec->path, why));
    fsc_status status = load(&r, spec, out, why);
    npz_close(&r);
    return status;
}
