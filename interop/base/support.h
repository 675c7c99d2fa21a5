/* Small helpers that every folder uses. */
#ifndef FSC_SUPPORT_H
#define FSC_SUPPORT_H

#include <fieldscope/diagnostics.h>

#include <stdarg.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

/* Returns from the calling function if a call fails. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        fsc_status tried = (call);                                                                           \
        if (tried != FSC_OK)                                                                                 \
            return tried;                                                                                    \
    } while (0)

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at)
#endif

/* Why something failed, in words for the user. */
typedef struct {
    char text[4096];
} failure;

/* Fills in the failure, and yields `status`. */
#define FAIL(why, status, ...) (text_format((why)->text, sizeof(why)->text, __VA_ARGS__), (status))

/* strtod and strtof. Like the formatting below, they have a decimal point in any locale, except on Windows.
 */
double text_to_double(const char *text, char **end);
float text_to_float(const char *text);

/* These cut to fit. */
void text_format_list(char *text, size_t size, const char *format, va_list arguments);
void text_format(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
#define TEXT_SET(array, ...) text_format(array, sizeof(array), __VA_ARGS__)
#define TEXT_ADD(array, ...) text_append(array, sizeof(array), __VA_ARGS__)

bool text_ends_with(const char *text, const char *lower_case_suffix); /* in either case */
const char *path_last_part(const char *path);                         /* what follows its folders */

/* Steps over one UTF-8 character. A stray byte reads as '?'. */
uint32_t text_next_character(const char **text);
void text_to_utf32(const char *text, uint32_t *out); /* without the terminator */
void text_from_utf32(const uint32_t *wide, size_t count, char *out, size_t size);

typedef struct {
    char text[40];
} short_text;
short_text text_bytes(double bytes);     /* "1.5 GiB" */
short_text text_size(const int size[3]); /* "640x480", or if the third is not 0, "64x48x32" */

void sort_doubles(double *values, size_t count); /* rising; none may be NaN */

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t count);

/* Copies a public struct that the caller may have compiled shorter or longer than ours; `from` may be NULL.
 * False if theirs is longer and sets a member that we do not know. */
bool copy_versioned(void *to, size_t to_size, const void *from, size_t from_size);

#endif
