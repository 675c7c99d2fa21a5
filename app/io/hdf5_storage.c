#include "hdf5_storage.h"

#include "base/files.h"

#include <string.h>

#define MOST_NESTING 16
#define SELECT_AND 2
#define SELECTED_ALL 3
#define UNLIMITED UINT64_MAX
#ifdef _WIN32
#define LIST_SEPARATOR ";"
#else
#define LIST_SEPARATOR ":"
#endif

typedef struct {
    hid set, creation, access;
    const char *name; /* of the dataset that was asked for */
    int depth;
    char last_path[OS_PATH_MAX], last_member[OS_PATH_MAX]; /* the source that was opened last */
    array_shape last_shape;
} stored;

static fsc_status check(hid set, const selection *part, const char *name, int depth, failure *why);

static bool is_absolute(const char *path)
{
    return *path && (strchr(OS_SEPARATORS, *path) || path[1] == ':');
}

/* A missing file is left to HDF5, which does report that. */
static fsc_status check_external(const stored *s, failure *why)
{
    const int count = hdf5.H5Pget_external_count(s->creation);
    if (count <= 0)
        return FSC_OK;
    const hid space = hdf5.H5Dget_space(s->set), type = hdf5.H5Dget_type(s->set);
    uint64_t left = (uint64_t)hdf5.H5Sget_select_npoints(space) * hdf5.H5Tget_size(type);
    hdf5_release((hid[]){space, type}, 2);
    char prefix[OS_PATH_MAX] = "", path[OS_PATH_MAX];
    hdf5.H5Pget_efile_prefix(s->access, prefix, sizeof prefix);
    for (int i = 0; i < count && left > 0; i++) {
        char name[OS_PATH_MAX] = "";
        int64_t offset = 0;
        uint64_t room = 0;
        hdf5.H5Pget_external(s->creation, (unsigned)i, sizeof name - 1, name, &offset, &room);
        const bool prefixed = *prefix && !is_absolute(name);
        TEXT_SET(path, "%s%s%s", prefixed ? prefix : "", prefixed ? "/" : "", name);
        const os_file_info file = os_file_stat(path);
        const uint64_t end = (uint64_t)offset + MIN(room, left);
        if (file.kind == OS_FILE && file.bytes < end)
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s keeps its values in %s, which is truncated: it has %llu bytes of %llu", s->name,
                        path, (unsigned long long)file.bytes, (unsigned long long)end);
        left -= MIN(room, left);
    }
    return FSC_OK;
}

static hid open_in(const char *folder, size_t length, const char *name)
{
    char path[OS_PATH_MAX];
    TEXT_SET(path, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
    return hdf5.H5Fopen(path, 0, 0);
}

/* In HDF5's own order: as named, then in the prefix's folders, beside the file that names it, in the working
 * folder, and beside what that file is a link to. */
static hid open_source_file(const stored *s, const char *name)
{
    if (strcmp(name, ".") == 0)
        return hdf5.H5Iget_file_id(s->set);
    char prefixes[OS_PATH_MAX] = "", own[OS_PATH_MAX] = "", real[OS_PATH_MAX];
    hid file = is_absolute(name) ? open_in("", 0, name) : -1;
    name = is_absolute(name) ? path_last_part(name) : name;
    hdf5.H5Pget_virtual_prefix(s->access, prefixes, sizeof prefixes);
    for (const char *at = prefixes; file < 0 && *(at += strspn(at, LIST_SEPARATOR));
         at += strcspn(at, LIST_SEPARATOR))
        file = open_in(at, strcspn(at, LIST_SEPARATOR), name);
    hdf5.H5Fget_name(s->set, own, sizeof own);
    os_file_resolve(own, real);
    const char *const neighbours[] = {own, "", real};
    for (size_t i = 0; file < 0 && i < COUNT(neighbours); i++)
        file = open_in(neighbours[i], (size_t)(path_last_part(neighbours[i]) - neighbours[i]), name);
    return file;
}

/* False for a pattern, which stands for however many files there are. */
static bool unescape(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (from[0] == '%' && from[1] == 'b')
            return false;
        from += from[0] == '%' && from[1] == '%';
        *to++ = *from;
    }
    *to = '\0';
    return true;
}

static bool is_needed(const stored *s, size_t mapping, const selection *part)
{
    if (!part)
        return true;
    const hid space = hdf5.H5Pget_virtual_vspace(s->creation, mapping);
    const bool apart =
        hdf5.H5Sselect_hyperslab(space, SELECT_AND, part->start, part->step, part->count, NULL) >= 0 &&
        hdf5.H5Sget_select_npoints(space) == 0;
    hdf5_release(&space, 1);
    return !apart;
}

/* Whether a mapping asks for more than a source of that shape holds. One that grows with it never does. */
static bool outruns(const stored *s, size_t mapping, const array_shape *shape)
{
    const hid from = hdf5.H5Pget_virtual_srcspace(s->creation, mapping),
              to = hdf5.H5Pget_virtual_vspace(s->creation, mapping);
    uint64_t first[MAX_AXES], last[MAX_AXES] = {0}, held = 1;
    const bool whole = hdf5.H5Sget_select_type(from) == SELECTED_ALL;
    const bool bounded = !whole && hdf5.H5Sget_select_bounds(from, first, last) >= 0;
    bool beyond = false;
    for (int axis = 0; axis < shape->axes; axis++) {
        held *= shape->length[axis];
        beyond = beyond || (bounded && last[axis] != UNLIMITED && last[axis] >= shape->length[axis]);
    }
    beyond = beyond || (whole && hdf5.H5Sget_select_npoints(to) > (int64_t)held);
    hdf5_release((hid[]){from, to}, 2);
    return beyond;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTING bounds it
static fsc_status open_source(stored *s, const char *path, const char *member, failure *why)
{
    const hid file = open_source_file(s, path), set = hdf5.H5Dopen2(file, member, 0);
    const fsc_status status =
        set >= 0
            ? check(set, NULL, s->name, s->depth + 1, why)
            : FAIL(why, FSC_ERROR_ARGUMENT, "%s takes values from %s:%s, and that file %s. Restore it%s",
                   s->name, path, member, file < 0 ? "is missing or cannot be opened" : "has no such array",
                   s->depth ? "" : ", or choose in brackets a part that lies elsewhere");
    const hid space = status == FSC_OK ? hdf5.H5Dget_space(set) : -1;
    s->last_shape.axes = hdf5.H5Sget_simple_extent_dims(space, s->last_shape.length, NULL);
    TEXT_SET(s->last_path, "%s", path);
    TEXT_SET(s->last_member, "%s", member);
    hdf5_release((hid[]){space, set, file}, 3);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTING bounds it
static fsc_status check_source(stored *s, size_t mapping, failure *why)
{
    char path[OS_PATH_MAX] = "", member[OS_PATH_MAX] = "";
    hdf5.H5Pget_virtual_filename(s->creation, mapping, path, sizeof path - 1);
    hdf5.H5Pget_virtual_dsetname(s->creation, mapping, member, sizeof member - 1);
    if (!unescape(path) || !unescape(member))
        return FSC_OK;
    if (strcmp(path, s->last_path) != 0 || strcmp(member, s->last_member) != 0)
        TRY(open_source(s, path, member, why));
    if (outruns(s, mapping, &s->last_shape))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s takes more from %s:%s than its shape of %s holds; open that array itself to see what "
                    "was written",
                    s->name, path, member, shape_format(&s->last_shape).text);
    return FSC_OK;
}

/* `part` is NULL for all of it. */
// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTING bounds it
static fsc_status check(hid set, const selection *part, const char *name, int depth, failure *why)
{
    if (depth > MOST_NESTING)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s takes its values from itself, or through more than %d virtual datasets", name,
                    MOST_NESTING);
    stored s = {set, hdf5.H5Dget_create_plist(set), hdf5.H5Dget_access_plist(set), name, depth};
    size_t mappings = 0;
    hdf5.H5Pget_virtual_count(s.creation, &mappings); /* which fails unless it is virtual */
    fsc_status status = check_external(&s, why);
    for (size_t i = 0; i < mappings && status == FSC_OK; i++)
        if (is_needed(&s, i, part))
            status = check_source(&s, i, why);
    hdf5_release((hid[]){s.creation, s.access}, 2);
    return status;
}

fsc_status hdf5_check_storage(hid set, const selection *part, const char *name, failure *why)
{
    return check(set, part, name, 0, why);
}
