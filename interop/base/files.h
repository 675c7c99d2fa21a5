/* Files, by UTF-8 path. Failures set errno. */
#ifndef FSC_FILES_H
#define FSC_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define OS_PATH_MAX 4096
#ifdef _WIN32
#define OS_SEPARATORS "/\\"
#else
#define OS_SEPARATORS "/"
#endif

typedef enum { OS_MISSING, OS_FILE, OS_FOLDER, OS_SPECIAL } os_file_kind;
typedef struct {
    os_file_kind kind;
    uint64_t bytes;
} os_file_info;

os_file_info os_file_stat(const char *path);
FILE *os_file_open(const char *path, const char *mode); /* binary, and not inherited by child processes */
bool os_file_writable(const char *path);
bool os_file_sync(const char *path);
bool os_file_replace(const char *from, const char *to); /* atomically, keeping the permissions of `to` */
void os_file_remove(const char *path);
/* Follows links, also to a file that is yet to be made. `out` holds OS_PATH_MAX. */
void os_file_resolve(const char *path, char *out);
bool os_file_same(const char *a, const char *b); /* however they are spelt or linked; neither need exist */
/* Each path that a pattern with * and ? matches, in no order. On Windows these may be only in its last part.
 */
void os_file_match(const char *pattern, void (*found)(void *user, const char *path), void *user);
bool os_folder_make(const char *path); /* private to the user; true if it exists as theirs */
bool os_cache_folder(char *out);       /* the user's, made if need be */
bool os_is_terminal(FILE *stream);

#endif
