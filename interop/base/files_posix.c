#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

os_file_info os_file_stat(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return (os_file_info){OS_MISSING, 0};
    os_file_kind kind = S_ISREG(about.st_mode) ? OS_FILE : S_ISDIR(about.st_mode) ? OS_FOLDER : OS_SPECIAL;
    return (os_file_info){kind, (uint64_t)about.st_size};
}

FILE *os_file_open(const char *path, const char *mode)
{
    char flags[8];
    snprintf(flags, sizeof flags, "%se", mode);
    return fopen(path, flags);
}

bool os_file_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

bool os_file_sync(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool synced = fsync(file) == 0;
    close(file);
    return synced;
}

bool os_file_replace(const char *from, const char *to)
{
    struct stat old;
    if (stat(to, &old) == 0)
        chmod(from, old.st_mode & 0777);
    return rename(from, to) == 0;
}

void os_file_remove(const char *path)
{
    int before = errno;
    unlink(path);
    errno = before;
}

void os_file_resolve(const char *path, char *out)
{
    enum { MOST_LINKS = 40 };
    char now[2 * OS_PATH_MAX], folder[OS_PATH_MAX], target[OS_PATH_MAX];
    snprintf(now, sizeof now, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        if (realpath(now, out))
            return;
        const char *slash = strrchr(now, '/'), *name = slash ? slash + 1 : now;
        snprintf(target, sizeof target, "%.*s.", (int)(name - now), now);
        if (!realpath(target, folder) ||
            snprintf(out, OS_PATH_MAX, "%s/%s", folder[1] ? folder : "", name) >= OS_PATH_MAX)
            break;
        const ssize_t length = readlink(out, target, sizeof target - 1);
        if (length <= 0)
            return;
        snprintf(now, sizeof now, "%s/%.*s", target[0] == '/' ? "" : folder, (int)length, target);
    }
    snprintf(out, OS_PATH_MAX, "%s", path);
}

bool os_file_same(const char *a, const char *b)
{
    struct stat about[2];
    char resolved[2][OS_PATH_MAX];
    const int existing = (stat(a, &about[0]) == 0) + (stat(b, &about[1]) == 0);
    if (existing > 0)
        return existing == 2 && about[0].st_dev == about[1].st_dev && about[0].st_ino == about[1].st_ino;
    os_file_resolve(a, resolved[0]);
    os_file_resolve(b, resolved[1]);
    return strcmp(resolved[0], resolved[1]) == 0;
}

bool os_folder_make(const char *path)
{
    struct stat about;
    mkdir(path, 0700);
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
           access(path, W_OK) == 0;
}

static bool cache_under(const char *root, const char *middle, char *out)
{
    if (!root || root[0] != '/' || strlen(root) > OS_PATH_MAX / 2)
        return false;
    snprintf(out, OS_PATH_MAX, "%s%s", root, middle);
    mkdir(out, 0700);
    snprintf(out, OS_PATH_MAX, "%s%s/fieldscope", root, middle);
    return os_folder_make(out);
}

bool os_cache_folder(char *out)
{
    if (cache_under(getenv("XDG_CACHE_HOME"), "", out) || cache_under(getenv("HOME"), "/.cache", out))
        return true;
    snprintf(out, OS_PATH_MAX, "/tmp/fieldscope-%u", (unsigned)geteuid());
    return os_folder_make(out);
}

bool os_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

void os_file_match(const char *pattern, void (*found)(void *user, const char *path), void *user)
{
    glob_t matches = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            found(user, matches.gl_pathv[i]);
    globfree(&matches);
}
