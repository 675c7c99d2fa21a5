#include "formats.h"

#include "base/os.h"
#include "npz.h"
#include "png_file.h"

#include <errno.h>
#include <stdlib.h>

void data_spec_path(const char *spec, char *path)
{
    spec_parts parts;
    spec_split(spec, &parts);
    text_format(path, OS_PATH_MAX, "%s", parts.path);
}

bool data_has_known_extension(const char *spec)
{
    spec_parts parts;
    spec_split(spec, &parts);
    return spec_has_known_extension(parts.path);
}

typedef enum {
    FILE_FOREIGN,
    FILE_NPY,
    FILE_PNG,
    FILE_TIFF,
    FILE_NPZ,
    FILE_HDF5,
    FILE_MATLAB,
    FILE_NETCDF
} file_kind;

/* Its signature may follow a block of the user's. */
static bool is_hdf5(FILE *file)
{
    for (long offset = 0; offset <= 1 << 20; offset = MAX(2 * offset, 512)) {
        char magic[8];
        if (fseek(file, offset, SEEK_SET) != 0 || fread(magic, 1, sizeof magic, file) != sizeof magic)
            return false;
        if (memcmp(magic, "\x89HDF\r\n\x1A\n", sizeof magic) == 0)
            return true;
    }
    return false;
}

/* Goes by what the file holds, except that NetCDF 4 is also HDF5, and PyTorch's files are also archives. */
static file_kind kind_of(FILE *file, const char *path, const char *magic)
{
    static const struct {
        const char *magic;
        size_t bytes;
        file_kind kind;
    } known[] = {{"\x93NUMPY", 6, FILE_NPY}, {"\x89PNG", 4, FILE_PNG},       {"PK", 2, FILE_NPZ},
                 {"II*\0", 4, FILE_TIFF},    {"MM\0*", 4, FILE_TIFF},        {"II+\0", 4, FILE_TIFF},
                 {"MM\0+", 4, FILE_TIFF},    {"CDF\1", 4, FILE_NETCDF},      {"CDF\2", 4, FILE_NETCDF},
                 {"CDF\5", 4, FILE_NETCDF},  {"MATLAB 7.3", 10, FILE_MATLAB}};
    for (size_t i = 0; i < COUNT(known) && !text_ends_with(path, ".pt") && !text_ends_with(path, ".pth"); i++)
        if (memcmp(magic, known[i].magic, known[i].bytes) == 0)
            return known[i].kind;
    if (!is_hdf5(file))
        return FILE_FOREIGN;
    return text_ends_with(path, ".nc") || text_ends_with(path, ".nc4") || text_ends_with(path, ".cdf")
               ? FILE_NETCDF
               : FILE_HDF5;
}

const char *data_extension_by_contents(const char *path)
{
    static const char *const extensions[] = {
        [FILE_NPY] = ".npy", [FILE_PNG] = ".png",    [FILE_TIFF] = ".tif", [FILE_NPZ] = ".npz",
        [FILE_HDF5] = ".h5", [FILE_MATLAB] = ".mat", [FILE_NETCDF] = ".nc"};
    char magic[MAGIC_BYTES] = {0};
    FILE *file = os_file_open(path, "r");
    if (!file)
        return NULL;
    const file_kind kind = fread(magic, 1, sizeof magic, file) ? kind_of(file, path, magic) : FILE_FOREIGN;
    fclose(file);
    return extensions[kind];
}

static fsc_status load_with_library(file_kind kind, const spec_parts *spec, data *out, failure *why)
{
    static os_mutex turn = OS_MUTEX_INIT;
    os_lock(&turn);
    /* Models name their output as they like. */
    if (kind == FILE_HDF5 && !spec_has_known_extension(spec->path) && hdf5_is_netcdf(spec->path))
        kind = FILE_NETCDF;
    const fsc_status status = kind == FILE_TIFF     ? tiff_load(spec, out, why)
                              : kind == FILE_NETCDF ? netcdf_load(spec, out, why)
                                                    : hdf5_load(spec, kind == FILE_MATLAB, out, why);
    os_unlock(&turn);
    return status;
}

static fsc_status read_picture(void *file, const selection *s, void *to, failure *why)
{
    const data *whole = file;
    (void)why;
    picker_take(&(picker){s, &whole->stored, {0, 1, 2}, sizeof(float), to}, 0, whole->values,
                data_slice_values(whole));
    return FSC_OK;
}

static fsc_status load_png(FILE *file, const spec_parts *spec, uint64_t bytes, data *out, failure *why)
{
    out->was_whole = true;
    if (!*spec->index)
        return png_load_heights(file, spec->path, bytes, out, why);
    data whole = {.kind = out->kind == DATA_COLOURS ? DATA_COLOURS : DATA_REALS};
    fsc_status status = png_load_heights(file, spec->path, bytes, &whole, why);
    grid g = {.shape = whole.stored, .type = FSC_F32, .read = read_picture, .file = &whole};
    TEXT_SET(g.name, "%s", spec->path);
    if (status == FSC_OK)
        status = grid_load(&g, spec->index, out, why);
    free(whole.values);
    return status;
}

static fsc_status load_file(FILE *file, const spec_parts *spec, const raw_layout *raw, uint64_t bytes,
                            data *out, failure *why)
{
    const char *path = spec->path;
    const bool is_raw = raw && raw->size[0] && !spec_has_known_extension(path);
    char magic[MAGIC_BYTES] = {0};
    if (fread(magic, 1, sizeof magic, file) == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is an empty file", path);
    const file_kind kind = is_raw ? FILE_FOREIGN : kind_of(file, path, magic);
    rewind(file);
    if (kind == FILE_FOREIGN && !is_raw)
        return refuse_foreign(path, magic, why);
    if (*spec->member && kind < FILE_NPZ)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is not a .npz (zip) archive, HDF5 or NetCDF, so it has no member '%s'", path,
                    spec->member);
    out->is_part = is_raw || *spec->index;
    if (is_raw)
        return raw_load(file, spec, raw, out, why);
    if (kind == FILE_NETCDF && magic[0] == 'C')
        TRY(netcdf_check_classic(file, path, why));
    if (kind == FILE_NPZ)
        return npz_load(spec, out, why);
    npy_stream in = npy_stream_of_file(file, bytes, path, spec->index);
    if (kind == FILE_NPY)
        return npy_load(&in, out, why);
    return kind == FILE_PNG ? load_png(file, spec, bytes, out, why) : load_with_library(kind, spec, out, why);
}

fsc_status data_load_into(const char *spec, const raw_layout *raw, data *out, failure *why)
{
    spec_parts parts;
    spec_split(spec, &parts);
    const char *path = parts.path;
    const os_file_info about = os_file_stat(path);
    if (about.kind == OS_FOLDER && strstr(path, ".zarr"))
        return refuse_foreign(path, (char[MAGIC_BYTES]){0}, why);
    if (about.kind == OS_FOLDER || about.kind == OS_SPECIAL)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: it is %s", path,
                    about.kind == OS_FOLDER ? "a folder" : "not a regular file");
    FILE *file = os_file_open(path, "r");
    if (!file)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    fsc_status status = load_file(file, &parts, raw, about.bytes, out, why);
    fclose(file);
    if (status != FSC_OK) {
        free(out->values);
        *out = (data){0};
    }
    return status;
}

fsc_status data_load(const char *spec, const raw_layout *raw, data_precision precision, data *out,
                     failure *why)
{
    return data_load_as(spec, raw, precision, DATA_REALS, out, why);
}

fsc_status data_load_as(const char *spec, const raw_layout *raw, data_precision precision, data_kind kind,
                        data *out, failure *why)
{
    *out = (data){.precision = precision, .kind = kind};
    return data_load_into(spec, raw, out, why);
}
