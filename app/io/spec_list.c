#include "spec_list.h"

#include "spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FILES 1000000

typedef struct {
    spec_list *list;
    const char *rest; /* the member and the index */
    bool failed;
} adding;

static bool grow(spec_list *l)
{
    const size_t capacity = 2 * l->capacity + 16;
    char **specs = realloc(l->specs, capacity * sizeof *specs);
    l->specs = specs ? specs : l->specs;
    char **paths = specs ? realloc(l->real_paths, capacity * sizeof *paths) : NULL;
    l->real_paths = paths ? paths : l->real_paths;
    l->capacity = paths ? capacity : l->capacity;
    return paths != NULL;
}

static void add_file(void *user, const char *path)
{
    adding *a = user;
    spec_list *l = a->list;
    char spec[OS_PATH_MAX], real[OS_PATH_MAX];
    a->failed = a->failed || l->count == MOST_FILES || (l->count == l->capacity && !grow(l));
    if (a->failed)
        return;
    TEXT_SET(spec, "%s%s", path, a->rest);
    os_file_resolve(path, real);
    l->specs[l->count] = strdup(spec);
    l->real_paths[l->count] = strdup(real);
    a->failed = !l->specs[l->count] || !l->real_paths[l->count];
    l->count++;
}

static int by_bytes(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static int naturally(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    while (*a && *b) {
        size_t lengths[2] = {1, 1};
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            lengths[0] = strspn(a, "0123456789");
            lengths[1] = strspn(b, "0123456789");
        }
        const int order = lengths[0] != lengths[1] ? (lengths[0] > lengths[1]) - (lengths[0] < lengths[1])
                                                   : memcmp(a, b, lengths[0]);
        if (order)
            return order;
        a += lengths[0];
        b += lengths[1];
    }
    return *a || *b ? !*b - !*a : by_bytes(first, second);
}

fsc_status spec_list_fill(spec_list *l, const char *const *specs, int count, failure *why)
{
    for (int i = 0; i < count; i++) {
        spec_parts parts;
        spec_split(specs[i], &parts);
        adding a = {l, specs[i] + strlen(parts.path)};
        const size_t before = l->count;
        if (strpbrk(parts.path, "*?") && os_file_stat(parts.path).kind == OS_MISSING)
            os_file_match(parts.path, add_file, &a);
        else
            add_file(&a, parts.path);
        if (a.failed)
            return FAIL(why, FSC_ERROR_MEMORY,
                        "a series has at most %d files, and as many as memory can list", MOST_FILES);
        if (l->count == before)
            return FAIL(why, FSC_ERROR_ARGUMENT, "no file matches %s", parts.path);
    }
    if (l->count > 1) {
        qsort(l->specs, l->count, sizeof *l->specs, naturally);
        qsort(l->real_paths, l->count, sizeof *l->real_paths, by_bytes);
    }
    return FSC_OK;
}

bool spec_list_has_file(const spec_list *l, const char *path)
{
    char real[OS_PATH_MAX];
    os_file_resolve(path, real);
    return l->count &&
           bsearch(&(const char *){real}, l->real_paths, l->count, sizeof *l->real_paths, by_bytes);
}

void spec_list_close(spec_list *l)
{
    for (size_t i = 0; i < l->count; i++) {
        free(l->specs[i]);
        free(l->real_paths[i]);
    }
    free(l->specs);
    free(l->real_paths);
    *l = (spec_list){0};
}
