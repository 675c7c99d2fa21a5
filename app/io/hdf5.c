/* HDF5 and MATLAB 7.3. */
#include "formats.h"

#include "hdf5_storage.h"

enum { CLASS_INTEGER = 0, CLASS_FLOAT = 1, CLASS_COMPOUND = 6, CLASS_ENUM = 8, ASCENDING = 1 };

typedef struct {
    hid set, space, stored_type, type; /* negative where they could not be had */
    grid grid;
    char matlab_class[64];
    bool is_empty;
} dataset;

static void close_dataset(const dataset *d)
{
    hdf5_release((hid[]){d->type, d->stored_type, d->space, d->set}, 4);
}

static fsc_status read_slab(void *file, const selection *s, void *to, failure *why)
{
    const dataset *d = file;
    TRY(hdf5_check_storage(d->set, s, d->grid.name, why));
    const hid dense = hdf5.H5Screate_simple(s->axes, s->count, NULL);
    const bool read = dense >= 0 &&
                      hdf5.H5Sselect_hyperslab(d->space, 0, s->start, s->step, s->count, NULL) >= 0 &&
                      hdf5.H5Dread(d->set, d->type, dense, d->space, 0, to) >= 0;
    const fsc_status status = read ? FSC_OK : hdf5_refuse(d->grid.name, why);
    hdf5_release(&dense, 1);
    return status;
}

static void read_matlab_class(dataset *d)
{
    const hid attribute = hdf5.H5Aopen(d->set, "MATLAB_class", 0), type = hdf5.H5Aget_type(attribute);
    if (type >= 0 && hdf5.H5Tis_variable_str(type) == 0 &&
        hdf5.H5Aget_storage_size(attribute) < sizeof d->matlab_class)
        hdf5.H5Aread(attribute, type, d->matlab_class);
    hdf5_release((hid[]){type, attribute}, 2);
}

/* MATLAB stores its text as integers, and an object as the integers that lead to it. */
static bool is_matlab_text_or_object(const dataset *d)
{
    return strcmp(d->matlab_class, "char") == 0 || hdf5.H5Aexists(d->set, "MATLAB_object_decode") > 0;
}

/* A sparse matrix is a group, which holds its values and their places. */
static bool is_sparse(hid file, const char *name)
{
    return hdf5.H5Aexists_by_name(file, name, "MATLAB_sparse", 0) > 0;
}

/* As h5py, MATLAB and others store them: a record of two floats, the real one first. */
static void recognise_complex(dataset *d)
{
    static const char *const names[][2] = {{"r", "i"}, {"real", "imag"}, {"re", "im"}};
    bool named = false;
    for (size_t i = 0; i < COUNT(names) && hdf5.H5Tget_nmembers(d->stored_type) == 2; i++)
        named = named || (hdf5.H5Tget_member_index(d->stored_type, names[i][0]) == 0 &&
                          hdf5.H5Tget_member_index(d->stored_type, names[i][1]) == 1);
    if (!named)
        return;
    d->type = hdf5.H5Tget_native_type(d->stored_type, ASCENDING);
    const hid parts[2] = {hdf5.H5Tget_member_type(d->type, 0), hdf5.H5Tget_member_type(d->type, 1)};
    const size_t bytes = hdf5.H5Tget_size(d->type) / 2;
    d->grid.is_complex = true;
    for (int i = 0; i < 2; i++)
        d->grid.is_complex = d->grid.is_complex && hdf5.H5Tget_class(parts[i]) == CLASS_FLOAT &&
                             hdf5.H5Tget_size(parts[i]) == bytes;
    d->grid.type = d->grid.is_complex ? element_type_of('f', bytes) : -1;
    hdf5_release(parts, 2);
}

/* False if there is no dataset of that name. Close it in any case. */
static bool open_dataset(hid file, const char *name, dataset *d)
{
    *d = (dataset){hdf5.H5Dopen2(file, name, 0), .grid = {.type = -1, .read = read_slab, .file = d}};
    if (d->set < 0)
        return false;
    d->space = hdf5.H5Dget_space(d->set);
    d->stored_type = hdf5.H5Dget_type(d->set);
    const int axes = hdf5.H5Sget_simple_extent_dims(d->space, d->grid.shape.length, NULL),
              kind = hdf5.H5Tget_class(d->stored_type);
    d->grid.shape.axes = MAX(axes, 0);
    read_matlab_class(d);
    if (hdf5.H5Aexists(d->set, "MATLAB_empty") > 0) { /* what it holds is its shape */
        d->grid.shape = (array_shape){2, {0, 0}};
        d->is_empty = true;
        return true;
    }
    if (kind == CLASS_COMPOUND)
        recognise_complex(d);
    if ((kind != CLASS_INTEGER && kind != CLASS_FLOAT && kind != CLASS_ENUM) || is_matlab_text_or_object(d))
        return true;
    d->type = hdf5.H5Tget_native_type(d->stored_type, ASCENDING);
    d->grid.type = element_type_of((char)(kind == CLASS_FLOAT         ? 'f'
                                          : hdf5.H5Tget_sign(d->type) ? 'i'
                                                                      : 'u'),
                                   hdf5.H5Tget_size(d->type));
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
    char parent[OS_PATH_MAX];
    const char *slash = strrchr(name, '/');
    TEXT_SET(parent, "%.*s", slash ? (int)(slash - name) : 0, name);
    if (slash && is_sparse(group, parent))
        return 0;
    if (is_sparse(group, name)) {
        catalogue_add(&s->catalogue, name, NULL, -1, false);
        return 0;
    }
    if (open_dataset(group, name, &d)) {
        array_shape *shape = &d.grid.shape;
        if (s->from_matlab && shape->axes >= 2) {
            const uint64_t rows = shape->length[shape->axes - 1];
            shape->length[shape->axes - 1] = shape->length[shape->axes - 2];
            shape->length[shape->axes - 2] = rows;
        }
        catalogue_add(&s->catalogue, name, shape, d.grid.type, false);
    } else if (hdf5_is_unreadable()) {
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
    if (*member && is_sparse(file, member))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s:%s is a sparse matrix; in MATLAB, save full() of it",
                    spec->path, member);
    if (!*member || !open_dataset(file, member, d)) {
        if ((*member && hdf5_is_unreadable()) || hdf5.H5Lvisit(file, 0, 0, list_link, &s) < 0)
            return hdf5_refuse(spec->path, why);
        TRY(catalogue_choose(&s.catalogue, spec, &member, why));
        if (!open_dataset(file, member, d))
            return hdf5_refuse(spec->path, why);
    }
    TEXT_SET(d->grid.name, "%s:%s", spec->path, member);
    if (d->is_empty)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is an empty array", d->grid.name);
    if (is_matlab_text_or_object(d))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is of MATLAB's class %s; only numbers can be shown",
                    d->grid.name, d->matlab_class);
    if (d->grid.type < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds text, records or long doubles; only numbers of up to 64 bits can be shown",
                    d->grid.name);
    d->grid.transposed = from_matlab && d->grid.shape.axes >= 2;
    return grid_load(&d->grid, spec->index, out, why);
}

bool hdf5_is_netcdf(const char *path)
{
    hdf5_visit v = {0};
    failure ignored;
    if (hdf5_begin_visit(path, &v, &ignored) != FSC_OK)
        return false;
    const bool marked = v.file >= 0 && hdf5.H5Aexists(v.file, "_NCProperties") > 0;
    hdf5_end_visit(&v);
    return marked;
}

fsc_status hdf5_load(const spec_parts *spec, bool from_matlab, data *out, failure *why)
{
    hdf5_visit v = {0};
    dataset d = {0};
    TRY(hdf5_begin_visit(spec->path, &v, why));
    const fsc_status status =
        v.file < 0 ? hdf5_refuse(spec->path, why) : load(v.file, spec, from_matlab, &d, out, why);
    close_dataset(&d);
    hdf5_end_visit(&v);
    return status;
}
