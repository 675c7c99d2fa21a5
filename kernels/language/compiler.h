/* Compiling a user's equation at run time, and the cache of the results. */
#ifndef FSC_COMPILER_H
#define FSC_COMPILER_H

#include "assets/assets.h"
#include "base/files.h"
#include "base/os.h"
#include "equation.h"

fsc_status compile_for_cpu(equation *e, failure *why);
fsc_status compile_for_cuda(equation *e, equation_target target, equation_part part, failure *why);

/* The headers that a translated equation includes. */
#define MAX_RUNTIME_HEADERS 16
int runtime_headers(const char **names, const char **texts);

/* Rewrites a compiler's log as errors at the user's own file and lines. */
fsc_status explain_log(const equation *e, const char *log, failure *why);

/* Ends with a zero byte. NULL, with errno set, on failure or past `limit` bytes. */
char *read_whole_file(const char *path, size_t limit, size_t *length);

/* The cache file for an equation and `settings`, which must hold all else that shapes the result. */
bool cache_path(const equation *e, const char *settings, const char *suffix, char *out);
/* An entry ends with its own hash, so a damaged one is compiled again rather than run. */
char *cache_read(const char *path, size_t *length);
bool cache_write(const char *path, const void *bytes, size_t length);
void cache_scratch_name(const char *path, const char *suffix, char *out); /* unique to this thread */

#endif
