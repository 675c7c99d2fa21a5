/* NetCDF, through its library. Values are masked and scaled as Python's netCDF4 does it. */
#include "formats.h"

#include "reader_library.h"

#define FUNCTIONS(X)                                                                                         \
    X(int, nc_open, (const char *, int, int *))                                                              \
    X(int, nc_close, (int))                                                                                  \
    X(const char *, nc_strerror, (int))                                                                      \
    X(int, nc_inq, (int, int *, int *, int *, int *))                                                        \
    X(int, nc_inq_grps, (int, int *, int *))                                                                 \
    X(int, nc_inq_grpname, (int, char *))                                                                    \
    X(int, nc_inq_grp_full_ncid, (int, const char *, int *))                                                 \
    X(int, nc_inq_dim, (int, int, char *, size_t *))                                                         \
    X(int, nc_inq_varid, (int, const char *, int *))                                                         \
    X(int, nc_inq_var, (int, int, char *, int *, int *, int *, int *))                                       \
    X(int, nc_inq_var_fill, (int, int, int *, void *))                                                       \
    X(int, nc_inq_att, (int, int, const char *, int *, size_t *))                                            \
    X(int, nc_get_att, (int, int, const char *, void *))                                                     \
    X(int, nc_get_vars, (int, int, const size_t *, const size_t *, const ptrdiff_t *, void *))

static struct {
    FUNCTIONS(LIBRARY_MEMBER)
} lib;
static const char *const symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static reader_library library = {
    "netCDF",
    "Install libnetcdf-dev from your system, or netCDF4 beside a fieldscope from pip",
    "FIELDSCOPE_LIBNETCDF",
    "libnetcdf.so libnetcdf.so.22 libnetcdf.so.19 libnetcdf.so.18 libnetcdf.so.15 libnetcdf.dll netcdf.dll",
    symbols,
    COUNT(symbols)};

#define NAME_BYTES 257
#define MOST_GROUPS 1024
#define MOST_GROUP_DEPTH 16
#define TYPE_TEXT 2

static int type_of(int stored)
{
    static const int types[] = {-1,      FSC_I8, -1,      FSC_I16, FSC_I32, FSC_F32,
                                FSC_F64, FSC_U8, FSC_U16, FSC_U32, FSC_I64, FSC_U64};
    return stored >= 0 && stored < (int)COUNT(types) ? types[stored] : -1;
}

static fsc_status check(int result, const char *name, failure *why)
{
    return result ? FAIL(why, FSC_ERROR_ARGUMENT,
                         "%s is truncated or damaged, or cannot be read (netCDF says: %s)", name,
                         lib.nc_strerror(result))
                  : FSC_OK;
}

typedef struct {
    int group, id;
    char own_name[NAME_BYTES];
    grid grid;
} variable;

static fsc_status read_values(void *file, const selection *s, void *to, failure *why)
{
    const variable *v = file;
    size_t start[MAX_AXES], count[MAX_AXES];
    ptrdiff_t step[MAX_AXES];
    for (int axis = 0; axis < s->axes; axis++) {
        start[axis] = (size_t)s->start[axis];
        count[axis] = (size_t)s->count[axis];
        step[axis] = (ptrdiff_t)s->step[axis];
    }
    return check(lib.nc_get_vars(v->group, v->id, start, count, step, to), v->grid.name, why);
}

static void describe(int group, int id, variable *v)
{
    int stored = 0, axes = 0, dimensions[MAX_AXES];
    *v = (variable){group, id, .grid = {.type = -1, .read = read_values, .file = v}};
    if (lib.nc_inq_var(group, id, v->own_name, &stored, &axes, NULL, NULL) || axes > MAX_AXES ||
        lib.nc_inq_var(group, id, NULL, NULL, NULL, dimensions, NULL))
        return;
    v->grid.type = type_of(stored);
    for (v->grid.shape.axes = 0; v->grid.shape.axes < axes; v->grid.shape.axes++) {
        char name[NAME_BYTES] = "";
        size_t length = 0;
        lib.nc_inq_dim(group, dimensions[v->grid.shape.axes], name, &length);
        v->grid.shape.length[v->grid.shape.axes] = length;
        TEXT_ADD(v->grid.axis_names, "%s%s", v->grid.shape.axes ? ", " : "", name);
    }
}

/* Returns how many, and 0 if there are more than `most`. */
static int read_numbers(const variable *v, const char *name, number *out, int most, int *type)
{
    int stored;
    size_t count;
    uint64_t items[MOST_MISSING];
    if (lib.nc_inq_att(v->group, v->id, name, &stored, &count) || type_of(stored) < 0 ||
        count > (size_t)most || lib.nc_get_att(v->group, v->id, name, items))
        return 0;
    *type = type_of(stored);
    for (size_t i = 0; i < count; i++)
        out[i] = element_value(*type, (const char *)items + i * (size_t)element_types[*type].bytes);
    return (int)count;
}

/* How classic files, which lack such types, mark them. */
static bool is_marked_unsigned(const variable *v)
{
    char text[8] = "";
    int stored;
    size_t count;
    return lib.nc_inq_att(v->group, v->id, "_Unsigned", &stored, &count) == 0 && stored == TYPE_TEXT &&
           count < sizeof text && lib.nc_get_att(v->group, v->id, "_Unsigned", text) == 0 &&
           text_ends_with(text, "true");
}

/* As read_numbers. For a variable of integers, fractions are in other units than its values, and are ignored.
 */
static int read_limits(const variable *v, const char *name, number *out, int most)
{
    int type;
    const int count = read_numbers(v, name, out, most, &type);
    for (int i = 0; i < count && element_types[v->grid.type].kind != 'f'; i++)
        if (out[i] != floorl(out[i]))
            return 0;
    return count;
}

static void read_masks(const variable *v, packing *p)
{
    number range[2];
    uint64_t fill = 0;
    int unfilled = 0;
    p->missing_count = read_limits(v, "missing_value", p->missing, MOST_MISSING - 1);
    number *last = &p->missing[p->missing_count];
    if (read_limits(v, "_FillValue", last, 1)) {
        p->missing_count++;
    } else if (element_types[v->grid.type].bytes >
                   1 && /* bytes have no value to spare, says NetCDF's guide */
               lib.nc_inq_var_fill(v->group, v->id, &unfilled, &fill) == 0 &&
               !unfilled) {
        *last = element_value(v->grid.type, &fill);
        p->missing_count++;
    }
    p->has_low = read_limits(v, "valid_min", &p->low, 1);
    p->has_high = read_limits(v, "valid_max", &p->high, 1);
    if (read_limits(v, "valid_range", range, 2) == 2) {
        p->has_low = p->has_high = true;
        p->low = range[0];
        p->high = range[1];
    }
}

static void read_packing(variable *v)
{
    grid *g = &v->grid;
    packing *p = &g->packing;
    read_masks(v, p);
    /* A limit of another type means the stored value nearest to it. */
    const bool as_unsigned = element_types[g->type].kind == 'i' && is_marked_unsigned(v);
    number *limits[MOST_MISSING + 2] = {&p->low, &p->high};
    for (int i = 0; i < p->missing_count; i++)
        limits[2 + i] = &p->missing[i];
    for (int i = 0; i < 2 + p->missing_count; i++) {
        *limits[i] = g->type == FSC_F32 ? (float)*limits[i] : *limits[i];
        *limits[i] += as_unsigned && *limits[i] < 0 ? ldexpl(1, 8 * element_types[g->type].bytes) : 0;
    }
    if (as_unsigned)
        g->type = element_type_of('u', (size_t)element_types[g->type].bytes);
    number scale = 1, offset = 0;
    int scale_type = FSC_F32, offset_type = FSC_F32;
    read_numbers(v, "scale_factor", &scale, 1, &scale_type);
    read_numbers(v, "add_offset", &offset, 1, &offset_type);
    p->scaled = scale != 1 || offset != 0;
    p->in_float = !fsc_is_wide(g->type) && scale_type == FSC_F32 && offset_type == FSC_F32;
    p->scale = (double)scale;
    p->offset = (double)offset;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_GROUP_DEPTH bounds it
static void list_group(int group, const char *prefix, int depth, catalogue *c)
{
    char name[sizeof c->last_grid];
    int count = 0, groups[MOST_GROUPS];
    lib.nc_inq(group, NULL, &count, NULL, NULL);
    for (int id = 0; id < count; id++) {
        variable v;
        describe(group, id, &v);
        TEXT_SET(name, "%s%s", prefix, v.own_name);
        catalogue_add(c, name, &v.grid.shape, v.grid.type,
                      text_ends_with(name, "_bnds") || text_ends_with(name, "_bounds"));
    }
    if (depth == MOST_GROUP_DEPTH || lib.nc_inq_grps(group, &count, NULL) || count > MOST_GROUPS ||
        lib.nc_inq_grps(group, NULL, groups))
        return;
    for (int i = 0; i < count; i++) {
        char own[NAME_BYTES] = "";
        lib.nc_inq_grpname(groups[i], own);
        TEXT_SET(name, "%s%s/", prefix, own);
        list_group(groups[i], name, depth + 1, c);
    }
}

static bool find_variable(int file, const char *member, variable *v)
{
    member += *member == '/';
    const char *slash = strrchr(member, '/');
    char folder[OS_PATH_MAX];
    int group = file, id;
    TEXT_SET(folder, "/%.*s", slash ? (int)(slash - member) : 0, member);
    if ((slash && lib.nc_inq_grp_full_ncid(file, folder, &group)) ||
        lib.nc_inq_varid(group, slash ? slash + 1 : member, &id))
        return false;
    describe(group, id, v);
    return true;
}

static fsc_status load(int file, const spec_parts *spec, data *out, failure *why)
{
    catalogue c = {.count = 0};
    const char *member = spec->member;
    variable v = {.grid.type = -1};
    if (!*member || !find_variable(file, member, &v)) {
        list_group(file, "", 0, &c);
        TRY(catalogue_choose(&c, spec, &member, why));
        find_variable(file, member, &v);
    }
    TEXT_SET(v.grid.name, "%s:%s", spec->path, member);
    if (v.grid.type < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s holds text or records; only real numbers can be shown",
                    v.grid.name);
    read_packing(&v);
    return grid_load(&v.grid, spec->index, out, why);
}

fsc_status netcdf_load(const spec_parts *spec, data *out, failure *why)
{
    char whole[OS_PATH_MAX];
    int file;
    TRY(reader_library_load(&library, &lib, spec->path, why));
    os_file_resolve(spec->path, whole); /* so that the library cannot take it for a URL */
    TRY(check(lib.nc_open(whole, 0, &file), spec->path, why));
    const fsc_status status = load(file, spec, out, why);
    lib.nc_close(file);
    return status;
}
