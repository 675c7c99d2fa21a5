/* Compiling a user's rule at run time, and the cache of the results. */
#ifndef FSC_COMPILER_H
#define FSC_COMPILER_H

#include "assets.h"
#include "platform/files.h"
#include "platform/os.h"
#include "rule.h"

fsc_status compile_for_cpu(rule *r, failure *why);
fsc_status compile_for_cuda(rule *r, rule_target target, rule_part part, failure *why);

/* The headers that a translated rule includes. */
#define MAX_RULE_HEADERS 12
int rule_headers(const char **names, const char **texts);

/* Rewrites a compiler's log as errors at the user's own file and lines. */
fsc_status explain_log(const rule *r, const char *log, failure *why);

/* Ends with a zero byte. NULL, with errno set, on failure or past `limit` bytes. */
char *read_whole_file(const char *path, size_t limit, size_t *length);

/* The cache file for a rule and `settings`, which must hold all else that shapes the result. */
bool cache_path(const rule *r, const char *settings, const char *suffix, char *out);
/* An entry ends with its own hash, so a damaged one is compiled again rather than run. */
char *cache_read(const char *path, size_t *length);
bool cache_write(const char *path, const void *bytes, size_t length);
void cache_scratch_name(const char *path, const char *suffix, char *out); /* unique to this thread */

#endif
