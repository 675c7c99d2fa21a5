#include "support.h"

#include "files.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A host may have chosen a locale with a decimal comma. */
#ifdef _WIN32
#define IN_C_LOCALE(statement) statement
#else
#define IN_C_LOCALE(statement)                                                                               \
    do {                                                                                                     \
        locale_t plain = newlocale(LC_ALL_MASK, "C", 0), hosts = uselocale(plain);                           \
        statement;                                                                                           \
        uselocale(hosts);                                                                                    \
        freelocale(plain);                                                                                   \
    } while (0)
#endif

void text_format_list(char *text, size_t size, const char *format, va_list arguments)
{
    IN_C_LOCALE(vsnprintf(text, size, format, arguments));
}

double text_to_double(const char *text, char **end)
{
    double value;
    IN_C_LOCALE(value = strtod(text, end));
    return value;
}

float text_to_float(const char *text)
{
    float value;
    IN_C_LOCALE(value = strtof(text, NULL));
    return value;
}

void text_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, size, format, arguments);
    va_end(arguments);
}

void text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text + used, size - used, format, arguments);
    va_end(arguments);
}

const char *path_last_part(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr(OS_SEPARATORS, name[-1]))
        name--;
    return name;
}

bool text_ends_with(const char *text, const char *lower_case_suffix)
{
    size_t length = strlen(text), tail = strlen(lower_case_suffix);
    if (tail > length)
        return false;
    for (size_t i = 0; i < tail; i++)
        if (tolower((unsigned char)text[length - tail + i]) != lower_case_suffix[i])
            return false;
    return true;
}

uint32_t text_next_character(const char **text)
{
    const unsigned char lead = (unsigned char)*(*text)++;
    if (lead < 0xC0 || lead >= 0xF8)
        return lead < 0x80 ? lead : '?';
    int following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t code = lead & (0x3FU >> following);
    for (; following > 0 && ((unsigned char)**text & 0xC0) == 0x80; following--)
        code = code << 6 | ((unsigned char)*(*text)++ & 0x3FU);
    return following ? '?' : code;
}

void text_to_utf32(const char *text, uint32_t *out)
{
    while (*text)
        *out++ = text_next_character(&text);
}

void text_from_utf32(const uint32_t *wide, size_t count, char *out, size_t size)
{
    size_t used = 0;
    for (size_t i = 0; i < count && wide[i]; i++) {
        const uint32_t code = wide[i] > 0x10FFFF ? '?' : wide[i];
        size_t following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        if (used + following + 1 >= size)
            break;
        out[used++] = (char)(following ? 0xFF80U >> following | code >> 6 * following : code);
        while (following--)
            out[used++] = (char)(0x80 | (code >> 6 * following & 0x3F));
    }
    out[used] = '\0';
}

short_text text_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT(units); unit++)
        bytes /= 1024;
    short_text result;
    TEXT_SET(result.text, "%.*f %s", unit ? 1 : 0, bytes, units[unit]);
    return result;
}

short_text text_size(const int size[3])
{
    short_text result;
    TEXT_SET(result.text, "%dx%d", size[0], size[1]);
    if (size[2])
        TEXT_ADD(result.text, "x%d", size[2]);
    return result;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_doubles(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_size);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t count)
{
    const unsigned char *next = bytes;
    uint64_t hash = mix(seed, count), word;
    for (; count >= sizeof word; count -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    memcpy(&word, next, count);
    return mix(hash, word);
}

bool copy_versioned(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    if (!from)
        return true;
    memcpy(to, from, MIN(to_size, from_size));
    for (size_t i = to_size; i < from_size; i++)
        if (((const unsigned char *)from)[i])
            return false;
    return true;
}
