#include "spec.h"

#include <string.h>

/* The first CONTAINERS of these hold named arrays. */
static const char *const extensions[] = {".npz", ".h5",  ".hdf5", ".hdf", ".he5", ".mat", ".nc",
                                         ".nc4", ".cdf", ".npy",  ".png", ".tif", ".tiff"};
#define CONTAINERS 9

static bool ends_as(const char *path, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_ends_with(path, extensions[i]))
            return true;
    return false;
}

bool spec_has_known_extension(const char *path)
{
    return ends_as(path, COUNT(extensions));
}

static bool exists(const char *path)
{
    return os_file_stat(path).kind != OS_MISSING;
}

/* The last '[', since a file's name may have brackets too. In "a.npy[1][2]" and "a.npy[[1, 2]]" it is the
 * first, so that the brackets are refused, and not the file. */
static char *find_index(char *path)
{
    char *last = strrchr(path, '[');
    for (char *each = strchr(path, '['); each != last && strchr("[]", last[-1]);
         each = strchr(each + 1, '[')) {
        *each = '\0';
        const bool follows_file = spec_has_known_extension(path) && exists(path);
        *each = '[';
        if (follows_file)
            return each;
    }
    return last;
}

void spec_split(const char *spec, spec_parts *out)
{
    char *path = out->path;
    text_format(path, OS_PATH_MAX, "%s", spec);
    out->member[0] = out->index[0] = '\0';
    char *bracket = find_index(path);
    if (bracket && text_ends_with(path, "]") && !exists(path)) {
        TEXT_SET(out->index, "%.*s", (int)strlen(bracket) - 2, bracket + 1);
        *bracket = '\0';
    }
    for (char *colon = exists(path) ? NULL : strchr(path, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (ends_as(path, CONTAINERS) || os_file_stat(path).kind == OS_FILE) {
            TEXT_SET(out->member, "%s", colon + 1);
            return;
        }
        *colon = ':';
    }
}
