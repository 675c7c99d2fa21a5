/* HDF5 and MATLAB 7.3, through HDF5 1.10 or later. */
#include "formats.h"

#include "reader_library.h"

typedef int64_t hid;

typedef struct {
    hid error_class, major, minor;
    unsigned line;
    const char *function, *file, *text;
} error_entry;

typedef int (*error_printer)(hid, void *);

#define FUNCTIONS(X)                                                                                         \
    X(int, H5open, (void))                                                                                   \
    X(int, H5get_libversion, (unsigned *, unsigned *, unsigned *))                                           \
    X(int, H5Eget_auto2, (hid, error_printer *, void **))                                                    \
    X(int, H5Eset_auto2, (hid, error_printer, void *))                                                       \
    X(int, H5Ewalk2, (hid, int, int (*)(unsigned, const error_entry *, void *), void *))                     \
    X(hid, H5Fopen, (const char *, unsigned, hid))                                                           \
    X(int, H5Lvisit, (hid, int, int, int (*)(hid, const char *, const void *, void *), void *))              \
    X(int, H5Aexists, (hid, const char *))                                                                   \
    X(hid, H5Dopen2, (hid, const char *, hid))                                                               \
    X(hid, H5Dget_space, (hid))                                                                              \
    X(hid, H5Dget_type, (hid))                                                                               \
    X(int, H5Dread, (hid, hid, hid, hid, hid, void *))                                                       \
    X(int, H5Sget_simple_extent_dims, (hid, uint64_t *, uint64_t *))                                         \
    X(int, H5Sselect_hyperslab,                                                                              \
      (hid, int, const uint64_t *, const uint64_t *, const uint64_t *, const uint64_t *))                    \
    X(hid, H5Screate_simple, (int, const uint64_t *, const uint64_t *))                                      \
    X(hid, H5Tget_native_type, (hid, int))                                                                   \
    X(int, H5Tget_class, (hid))                                                                              \
    X(int, H5Tget_sign, (hid))                                                                               \
    X(size_t, H5Tget_size, (hid))                                                                            \
    X(int, H5Idec_ref, (hid))

static struct {
    FUNCTIONS(LIBRARY_MEMBER)
} lib;
static const char *const symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static reader_library library = {
    "HDF5",
    "Install libhdf5-dev from your system, or h5py beside a fieldscope from pip",
    "FIELDSCOPE_LIBHDF5",
    "libhdf5_serial.so libhdf5.so libhdf5_serial.so.310 libhdf5_serial.so.103 libhdf5.so.320 libhdf5.so.310 "
    "libhdf5.so.200 libhdf5.so.103 hdf5.dll",
    symbols,
    COUNT(symbols)};

enum { CLASS_INTEGER = 0, CLASS_FLOAT = 1, CLASS_ENUM = 8, WALK_OUTWARD = 0, ASCENDING = 1 };

#define CAUSE_BYTES 300

/* The innermost says most, unless a filter is missing. */
static int hear_error(unsigned depth, const error_entry *entry, void *text)
{
    if (entry->text && (depth == 0 || strstr(entry->text, "required filter")))
        text_format(text, CAUSE_BYTES, "%.*s", (int)strcspn(entry->text, "\n"), entry->text);
    return 0;
}

/* Straight after the call that failed. */
static fsc_status refuse(const char *name, failure *why)
{
    char cause[CAUSE_BYTES] = "";
    lib.H5Ewalk2(0, WALK_OUTWARD, hear_error, cause);
    const char *meaning = strstr(cause, "required filter")
                              ? "is compressed in a way that needs a plug-in; set HDF5_PLUGIN_PATH"
                          : strstr(cause, "lock") && !strstr(cause, "block")
                              ? "is being written; HDF5_USE_FILE_LOCKING=FALSE reads it all the same"
                          : strstr(cause, "external")    ? "links to a file that cannot be opened"
                          : strstr(cause, "bad version") ? "is damaged, or needs a later HDF5"
                                                         : "is truncated or damaged";
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s %s (HDF5 says: %s)", name, meaning, cause);
}

/* Straight after an open that failed: there is a dataset of that name, which is damaged, or too new. */
static bool is_unreadable(void)
{
    char cause[CAUSE_BYTES] = "";
    lib.H5Ewalk2(0, WALK_OUTWARD, hear_error, cause);
    return !strstr(cause, "not found") && !strstr(cause, "doesn't exist") && !strstr(cause, "not a dataset");
}

typedef struct {
    hid set, space, stored_type, type; /* negative where they could not be had */
    grid grid;
} dataset;

static void release(const hid *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] > 0)
            lib.H5Idec_ref(ids[i]);
}

static void close_dataset(const dataset *d)
{
    release((hid[]){d->type, d->stored_type, d->space, d->set}, 4);
}

static fsc_status read_slab(void *file, const selection *s, void *to, failure *why)
{
    const dataset *d = file;
    const hid dense = lib.H5Screate_simple(s->axes, s->count, NULL);
    const bool read = dense >= 0 &&
                      lib.H5Sselect_hyperslab(d->space, 0, s->start, s->step, s->count, NULL) >= 0 &&
                      lib.H5Dread(d->set, d->type, dense, d->space, 0, to) >= 0;
    const fsc_status status = read ? FSC_OK : refuse(d->grid.name, why);
    release(&dense, 1);
    return status;
}

/* False if there is no dataset of that name. Close it in any case. */
static bool open_dataset(hid file, const char *name, dataset *d)
{
    *d = (dataset){lib.H5Dopen2(file, name, 0), .grid = {.type = -1, .read = read_slab, .file = d}};
    if (d->set < 0)
        return false;
    d->space = lib.H5Dget_space(d->set);
    d->stored_type = lib.H5Dget_type(d->set);
    const int axes = lib.H5Sget_simple_extent_dims(d->space, d->grid.shape.length, NULL),
              kind = lib.H5Tget_class(d->stored_type);
    d->grid.shape.axes = MAX(axes, 0);
    if (kind != CLASS_INTEGER && kind != CLASS_FLOAT && kind != CLASS_ENUM)
        return true;
    d->type = lib.H5Tget_native_type(d->stored_type, ASCENDING);
    d->grid.type = element_type_of((char)(kind == CLASS_FLOAT        ? 'f'
                                          : lib.H5Tget_sign(d->type) ? 'i'
                                                                     : 'u'),
                                   lib.H5Tget_size(d->type));
    return true;
}

typedef struct {
    catalogue catalogue;
    bool from_matlab;
} survey;

static int list_link(hid group, const char *name, const void *link, void *user)
{
    const int hard = 0;
    survey *s = user;
    dataset d;
    /* A link's kind comes first. MATLAB keeps the insides of cells and objects under names with a #. */
    if (*(const int *)link != hard || (s->from_matlab && *name == '#'))
        return 0;
    if (open_dataset(group, name, &d)) {
        array_shape *shape = &d.grid.shape;
        if (s->from_matlab && shape->axes >= 2) {
            const uint64_t rows = shape->length[shape->axes - 1];
            shape->length[shape->axes - 1] = shape->length[shape->axes - 2];
            shape->length[shape->axes - 2] = rows;
        }
        catalogue_add(&s->catalogue, name, shape, d.grid.type, false);
    } else if (is_unreadable()) {
        catalogue_add(&s->catalogue, name, NULL, -1, false);
    }
    close_dataset(&d);
    return 0;
}

static fsc_status load(hid file, const spec_parts *spec, bool from_matlab, dataset *d, data *out,
                       failure *why)
{
    survey s = {.from_matlab = from_matlab};
    const char *member = spec->member;
    if (!*member || !open_dataset(file, member, d)) {
        if ((*member && is_unreadable()) || lib.H5Lvisit(file, 0, 0, list_link, &s) < 0)
            return refuse(spec->path, why);
        TRY(catalogue_choose(&s.catalogue, spec, &member, why));
        if (!open_dataset(file, member, d))
            return refuse(spec->path, why);
    }
    TEXT_SET(d->grid.name, "%s:%s", spec->path, member);
    if (d->grid.type < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds text, records, long doubles or complex numbers; only real numbers of up to 64 "
                    "bits can be shown",
                    d->grid.name);
    d->grid.transposed = from_matlab && d->grid.shape.axes >= 2;
    return grid_load(&d->grid, spec->index, out, why);
}

typedef struct {
    error_printer printer; /* which a host may have set */
    void *printer_data;
    hid file; /* negative if it could not be opened */
} visit;

static fsc_status begin_visit(const char *path, visit *v, failure *why)
{
    unsigned version[3] = {0};
    TRY(reader_library_load(&library, &lib, path, why));
    lib.H5get_libversion(&version[0], &version[1], &version[2]);
    if ((version[0] == 1 && version[1] < 10) || lib.H5open() < 0)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s needs HDF5 1.10 or later, and this is %u.%u", path,
                    version[0], version[1]);
    lib.H5Eget_auto2(0, &v->printer, &v->printer_data);
    lib.H5Eset_auto2(0, NULL, NULL);
    v->file = lib.H5Fopen(path, 0, 0);
    return FSC_OK;
}

static void end_visit(const visit *v)
{
    release(&v->file, 1);
    lib.H5Eset_auto2(0, v->printer, v->printer_data);
}

bool hdf5_is_netcdf(const char *path)
{
    visit v = {0};
    failure ignored;
    if (begin_visit(path, &v, &ignored) != FSC_OK)
        return false;
    const bool marked = v.file >= 0 && lib.H5Aexists(v.file, "_NCProperties") > 0;
    end_visit(&v);
    return marked;
}

fsc_status hdf5_load(const spec_parts *spec, bool from_matlab, data *out, failure *why)
{
    visit v = {0};
    dataset d = {0};
    TRY(begin_visit(spec->path, &v, why));
    const fsc_status status =
        v.file < 0 ? refuse(spec->path, why) : load(v.file, spec, from_matlab, &d, out, why);
    close_dataset(&d);
    end_visit(&v);
    return status;
}
