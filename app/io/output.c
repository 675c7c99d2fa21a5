#include "output.h"

#include "base/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void output_begin(output *o, const char *path)
{
    o->keep_as = NULL;
    o->direct = os_file_stat(path).kind == OS_SPECIAL;
    if (o->direct) {
        TEXT_SET(o->path, "%s", path);
        TEXT_SET(o->scratch, "%s", path);
        return;
    }
    os_file_resolve(path, o->path);
    const char *name = path_last_part(o->path);
    const char *extension = strrchr(name, '.');
    TEXT_SET(o->scratch, "%.*s.fieldscope-%u-%08x%.8s", (int)(name - o->path), o->path, os_process_id(),
             (unsigned)hash_bytes(os_thread_id(), name, strlen(name)), extension ? extension : "");
}

fsc_status output_failed(const output *o, failure *why)
{
    return FAIL(why, FSC_ERROR_IO, "cannot write %s: %s", o->path, strerror(errno));
}

fsc_status output_end(output *o, fsc_status status, bool durable, failure *why)
{
    if (o->direct)
        return status;
    if (status == FSC_OK &&
        ((durable && !os_file_sync(o->scratch)) || (o->keep_as && !os_file_replace(o->path, o->keep_as)) ||
         !os_file_replace(o->scratch, o->path)))
        status = output_failed(o, why);
    if (status != FSC_OK)
        os_file_remove(o->scratch);
    return status;
}

fsc_status output_write(const char *path, fsc_status (*write)(FILE *file, const void *what), const void *what,
                        failure *why)
{
    output o;
    output_begin(&o, path);
    FILE *file = os_file_open(o.scratch, "w");
    if (!file)
        return output_failed(&o, why);
    fsc_status status = write(file, what);
    if (status == FSC_ERROR_IO)
        output_failed(&o, why);
    else if (status != FSC_OK)
        TEXT_SET(why->text, "%s was not written: %s", path, fsc_status_name(status));
    if (fclose(file) != 0 && status == FSC_OK)
        status = output_failed(&o, why);
    return output_end(&o, status, false, why);
}

fsc_status output_check(const char *path, failure *why)
{
    if (!*path)
        return FAIL(why, FSC_ERROR_ARGUMENT, "an output path is empty");
    const os_file_kind kind = os_file_stat(path).kind;
    if (kind == OS_MISSING && errno != ENOENT)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: %s", path, strerror(errno));
    if (kind == OS_FOLDER || strchr(OS_SEPARATORS, path[strlen(path) - 1]))
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: it is a folder; name a file in it", path);
    if (kind != OS_MISSING && !os_file_writable(path))
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: %s", path, strerror(errno));
    if (kind == OS_SPECIAL)
        return FSC_OK;
    output o;
    output_begin(&o, path);
    FILE *file = os_file_open(o.scratch, "w");
    if (!file)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: %s", path,
                    errno == ENOENT ? "its folder does not exist, or takes no files" : strerror(errno));
    fclose(file);
    os_file_remove(o.scratch);
    return FSC_OK;
}

void output_unused_name(const char *prefix, const char *suffix, char *path, size_t size)
{
    int number = 0;
    do
        text_format(path, size, "%s%d%s", prefix, ++number, suffix);
    while (os_file_stat(path).kind != OS_MISSING);
}

void output_backup_name(const char *path, char *out)
{
    char prefix[OS_PATH_MAX];
    os_file_resolve(path, prefix);
    TEXT_ADD(prefix, ".");
    output_unused_name(prefix, ".bak", out, OS_PATH_MAX);
}

bool output_frame_path(const char *pattern, long long frame, char *path, size_t size, bool *numbered)
{
    *numbered = false;
    for (path[0] = '\0'; *pattern; pattern++) {
        if (*pattern != '%' || *++pattern == '%') {
            text_append(path, size, "%c", *pattern);
            continue;
        }
        const size_t digits = strspn(pattern, "0123456789");
        if (*numbered || digits > 3 || pattern[digits] != 'd' || (digits > 0 && *pattern != '0'))
            return false;
        text_append(path, size, "%0*lld", (int)strtol(pattern, NULL, 10), frame);
        pattern += digits;
        *numbered = true;
    }
    return true;
}

bool output_is_numbered(const char *pattern)
{
    char unused[8];
    bool numbered;
    return output_frame_path(pattern, 1, unused, sizeof unused, &numbered) && numbered;
}
