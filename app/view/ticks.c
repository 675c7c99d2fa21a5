#include "ticks.h"

#include "base/support.h"

#include <math.h>
#include <stdlib.h>

static int first_digit(number value)
{
    return (int)floorl(log10l(fabsl(value)));
}

/* Down to the digit for 10^last: in full, unless values as large as `size` are easier read with an exponent.
 */
static number_text spell(number value, int last, number size, bool with_sign)
{
    const char *sign = with_sign && value > 0 ? "+" : "";
    number_text out = {"0"};
    if (value == 0)
        return out;
    if (size >= 1e-3 && (size < 1e7 || (last < 4 && size < 1e20))) {
        TEXT_SET(out.text, "%s%.*Lf", sign, CLAMP(-last, 0, 19), value);
        return out;
    }
    char digits[sizeof out.text];
    TEXT_SET(digits, "%.*Le", CLAMP(first_digit(value * (1 + 1e-18L)) - last, 0, 19), value);
    const int exponent = (int)strcspn(digits, "e");
    int length = exponent;
    while (strchr("0.,", digits[length - 1]))
        length--;
    TEXT_SET(out.text, "%s%.*se%ld", sign, length, digits, strtol(digits + exponent + 1, NULL, 10));
    return out;
}

/* At multiples of the least step of 1, 2 or 5 times a power of ten that makes few enough. False if a label is
 * too long. */
static bool place_ticks(tick_set *t, number low, number high, int most)
{
    static const int multiples[] = {1, 2, 5};
    const number half = high / 2 - low / 2, size = fmaxl(fabsl(low), fabsl(high));
    /* A range that was typed as 0.1:0.7 has ticks at its ends, though neither is exact. */
    const number slack = 1e-5L;
    const int finest = first_digit(half) - 1;
    for (int attempt = 0;; attempt++) {
        t->last_digit = finest + attempt / 3;
        const number step = multiples[attempt % 3] * powl(10, t->last_digit);
        const number first = ceill(low / step - slack), count = floorl(high / step + slack) - first + 1;
        if (count > most)
            continue;
        bool fit = size / step < 1e10;
        t->count = (int)count;
        for (int i = 0; i < t->count; i++) {
            const number value = (first + i) * step;
            t->at[i] = (tick){CLAMP((double)((value / 2 - low / 2) / half), 0, 1),
                              spell(value, t->last_digit, size, t->base != 0)};
            fit = fit && strlen(t->at[i].label.text) <= TICK_CHARACTERS;
        }
        return fit;
    }
}

tick_set ticks_choose(number low, number high, int most)
{
    tick_set t = {0};
    if (place_ticks(&t, low, high, most))
        return t;
    /* The base is the roundest number in the range. */
    int digit = first_digit(fmaxl(fabsl(low), fabsl(high))) + 1;
    do {
        const number unit = powl(10, --digit);
        t.base = roundl((low / 2 + high / 2) / unit) * unit;
    } while (t.base < low || t.base > high);
    place_ticks(&t, low - t.base, high - t.base, most);
    t.base_label = spell(t.base, t.last_digit < 4 ? MIN(digit, 0) : digit, fabsl(t.base), false);
    return t;
}

number_text ticks_spell(number value, int digits)
{
    const number size = fabsl(value) * (1 + 1e-12L);
    /* From 10,000 on, zeros are harder to count than an exponent is to read. */
    return value == 0 ? (number_text){"0"}
                      : spell(value, first_digit(size) - digits + 1, size >= 1e4 ? 1e20 : size, false);
}

number_text ticks_label(const tick_set *ticks, number value)
{
    const number from_base = value - ticks->base;
    if (ticks->in_decades)
        return ticks_spell(value, 4);
    if (from_base == 0)
        return (number_text){"0"};
    number_text out;
    /* A value far smaller than the range still gets digits of its own. */
    int last = MIN(ticks->last_digit - 2, first_digit(from_base) - (ticks->base == 0 ? 3 : 0));
    do
        out = spell(from_base, last++, fabsl(from_base), ticks->base != 0);
    while (strlen(out.text) > TICK_CHARACTERS + 2);
    return out;
}

void ticks_label_whole(const tick_set *ticks, int index, char *text, size_t size)
{
    const char *label = ticks->at[index].label.text;
    text_format(text, size, "%s%s", ticks->base_label.text,
                ticks->base != 0 && strcmp(label, "0") == 0 ? "" : label);
}

number_text ticks_spell_within(number value, number span)
{
    const int more = span > 0 && fabsl(value) > span ? first_digit(value) - first_digit(span) : 0;
    number_text out;
    TEXT_SET(out.text, "%.*Lg", MIN(5 + more, 19), value);
    return out;
}
