/* libtiff, HDF5 and netCDF are loaded by name, when a file first needs one. */
#ifndef FSC_READER_LIBRARY_H
#define FSC_READER_LIBRARY_H

#include "base/support.h"

/* A list of X(result, name, parameters) makes a struct of function pointers, and the symbols to fill it from.
 */
#define LIBRARY_MEMBER(result, name, parameters)                                                             \
    result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
#define LIBRARY_SYMBOL(result, name, parameters) #name,

typedef struct {
    const char *what, *cure;
    const char *variable;       /* may name its file */
    const char *files;          /* otherwise these are tried, which are separated by spaces */
    const char *const *symbols; /* one that is missing is tried with a 2 after it, as HDF5 renames them */
    size_t symbol_count;
    bool loaded;
} reader_library;

/* Fills in `functions`, the first time. `path` is the file that needs it. Callers take turns. */
fsc_status reader_library_load(reader_library *l, void *functions, const char *path, failure *why);

#endif
