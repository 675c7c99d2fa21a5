#include "parse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parse_numbers(const char *text, const char *separators, int count, double *out)
{
    for (int i = 0; i < count; i++) {
        /* strtod alone would read the "0x5" of a size as hexadecimal. */
        char digits[64], *end;
        const size_t length = strspn(text, "0123456789+-.eE");
        TEXT_SET(digits, "%.*s", (int)length, text);
        out[i] = text_to_double(digits, &end);
        text += length;
        if (length == 0 || length >= sizeof digits || *end || !isfinite(out[i]))
            return false;
        if (i + 1 == count)
            break;
        if (!*text || !strchr(separators, *text))
            return false;
        text++;
    }
    return *text == '\0';
}

bool parse_number(const char *text, double *out)
{
    return parse_numbers(text, "", 1, out);
}

bool is_whole_within(double value, double low, double high)
{
    return value >= low && value <= high && value == floor(value);
}

const char *read_whole(reading *r, long long low, long long high, long long *out)
{
    double value;
    if (parse_number(r->text, &value) && is_whole_within(value, (double)low, (double)high)) {
        *out = (long long)value;
        return NULL;
    }
    TEXT_SET(r->expected, "a whole number from %lld to %lld", low, high);
    return r->expected;
}

const char *read_pair(reading *r, const char *separators, const char *example, int low, int high, int *out)
{
    double sides[2];
    if (parse_numbers(r->text, separators, 2, sides) && is_whole_within(sides[0], low, high) &&
        is_whole_within(sides[1], low, high)) {
        out[0] = (int)sides[0];
        out[1] = (int)sides[1];
        return NULL;
    }
    TEXT_SET(r->expected, "two whole numbers from %d to %d, such as %s", low, high, example);
    return r->expected;
}

const char *read_choice(reading *r, const char *const *names, int count, int *out)
{
    r->expected[0] = '\0';
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], r->text) == 0) {
            *out = i;
            return NULL;
        }
        TEXT_ADD(r->expected, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    }
    return r->expected;
}
