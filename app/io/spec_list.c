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

#define DIGITS "0123456789"

/* The length of the number at `at`, or 0. A minus is a sign only after a separator, and 1.2.3 is no fraction.
 */
static size_t number_at(const char *name, const char *at)
{
    const char *digits = at + (*at == '-' && (at == name || strchr("_=/ ", at[-1])));
    const char *end = digits + strspn(digits, DIGITS);
    if (end == digits)
        return 0;
    const char *fraction_end = *end == '.' ? end + 1 + strspn(end + 1, DIGITS) : end;
    const bool dotted = (at - name > 1 && at[-1] == '.' && isdigit((unsigned char)at[-2])) ||
                        (*fraction_end == '.' && isdigit((unsigned char)fraction_end[1]));
    end = fraction_end > end + 1 && !dotted ? fraction_end : end;
    if ((*end == 'e' || *end == 'E') && (end[1] == '-' || end[1] == '+') && isdigit((unsigned char)end[2]))
        end += 2 + strspn(end + 2, DIGITS);
    return (size_t)(end - at);
}

static long double value_of(const char *at, size_t length)
{
    char text[256];
    TEXT_SET(text, "%.*s", (int)length, at);
    return strtold(text, NULL);
}

static int compare_names(const char *first, const char *second, bool with_numbers)
{
    const char *a = first, *b = second;
    while (*a || *b) {
        const size_t lengths[2] = {number_at(first, a), number_at(second, b)};
        int order = (lengths[0] ? '0' : (unsigned char)*a) - (lengths[1] ? '0' : (unsigned char)*b);
        if (lengths[0] && lengths[1] && with_numbers) {
            const long double x = value_of(a, lengths[0]), y = value_of(b, lengths[1]);
            order = (x > y) - (x < y);
        }
        if (order)
            return order;
        a += MAX(lengths[0], 1);
        b += MAX(lengths[1], 1);
    }
    return 0;
}

static int naturally(const void *first, const void *second)
{
    const int order = compare_names(*(char *const *)first, *(char *const *)second, true);
    return order ? order : by_bytes(first, second);
}

static bool is_slice_number(const char *text)
{
    return strspn(text, "-" DIGITS) == strlen(text);
}

bool spec_part_names_member(const char *text)
{
    return *text != '[' && !is_slice_number(text);
}

/* Cuts the spec's member down to the group that holds a named part. A path is from the file's root. */
static void find_group(spec_parts *spec, spec_part part)
{
    char *slash = strrchr(spec->member, '/');
    if (*part.text == '/' || (part.is_beside && (!slash || strchr(part.text, '/'))))
        spec->member[0] = '\0';
    else if (part.is_beside)
        slash[1] = '\0';
}

/* What follows the path. */
static fsc_status join_part(spec_parts *spec, spec_part chosen, char *rest, failure *why)
{
    const char *part = chosen.text + (*chosen.text == '/');
    const bool is_number = is_slice_number(part);
    const int name_length = is_number ? 0 : (int)strcspn(part, "[");
    if (!is_number && strspn(part, "-:" DIGITS) == strlen(part))
        return FAIL(why, FSC_ERROR_ARGUMENT, "'%s' is not one pane; list the slices, as in 0,1,2", part);
    if (chosen.is_beside && name_length && part[name_length])
        spec->index[0] = '\0';
    if (*spec->index && part[name_length])
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "'%s' and the source both have an index; give all of it in one of them", part);
    if (name_length)
        find_group(spec, chosen);
    text_format(rest, OS_PATH_MAX, "%s%s%s%.*s", *spec->member || name_length ? ":" : "", spec->member,
                *spec->member && name_length && !text_ends_with(spec->member, "/") ? "/" : "", name_length,
                part);
    if (*spec->index || is_number)
        text_append(rest, OS_PATH_MAX, "[%s]", is_number ? part : spec->index);
    else
        text_append(rest, OS_PATH_MAX, "%s", part + name_length);
    return FSC_OK;
}

fsc_status spec_list_fill(spec_list *l, const char *const *specs, int count, spec_part part, failure *why)
{
    for (int i = 0; i < count; i++) {
        spec_parts parts;
        spec_split(specs[i], &parts);
        char rest[OS_PATH_MAX];
        if (*part.text)
            TRY(join_part(&parts, part, rest, why));
        l->shares_index = *parts.index && spec_part_names_member(part.text);
        adding a = {l, *part.text ? rest : specs[i] + strlen(parts.path)};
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
    /* In `--dump-shown u_*.npy`, the shell makes an output of the series' first file. */
    if (l->count > 1 && compare_names(real, l->real_paths[0], false) == 0)
        return true;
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
