#include "scale.h"

#include "base/support.h"

#define CHOSEN_DECADES 4 /* of a symlog scale, each way */
#define MOST_SYMLOG_DECADES 30

colour_scale scale_for(colour_scale asked, number low, number high)
{
    const number size = fmaxl(fabsl(low), fabsl(high)), decade = size > 0 ? ceill(log10l(size)) : 0;
    if (asked.kind == FSC_SYMLOG)
        asked.threshold = asked.threshold > 0 ? fmaxl(asked.threshold, powl(10, decade - MOST_SYMLOG_DECADES))
                                              : powl(10, decade - CHOSEN_DECADES);
    /* A curve this slight is within half a colour of a line, which floats draw in full detail. */
    const number nearest = low < 0 && high > 0 ? 0 : fminl(fabsl(low), fabsl(high));
    if (low < high && high - low < 0.01L * (nearest + (asked.kind == FSC_SYMLOG ? asked.threshold : 0)))
        asked.kind = FSC_LINEAR;
    return asked;
}

fsc_units scale_units(colour_scale s, number low, number high)
{
    if (s.kind == FSC_LINEAR)
        return units_for_range(low, high);
    /* Coarse, so that they hold while a range drifts. */
    const int middle = s.kind == FSC_LOG ? (ilogbl(low) + ilogbl(high)) / 2 : ilogbl(s.threshold);
    return (fsc_units){0, ldexp(1, -CLAMP(middle / 16 * 16, -1000, 1000))};
}

fsc_warp scale_warp(colour_scale s, fsc_units units)
{
    return (fsc_warp){s.kind, (float)-log10(units.scale), (float)(s.threshold * units.scale)};
}

static number forward(colour_scale s, number value)
{
    return s.kind == FSC_LOG ? log10l(value)
                             : copysignl(log1pl(fabsl(value) / s.threshold) / logl(10), value);
}

fsc_scale scale_range(colour_scale s, fsc_units units, number low, number high)
{
    return s.kind == FSC_LINEAR ? scale_for_range(units, low, high)
                                : scale_for_range(PLAIN_UNITS, forward(s, low), forward(s, high));
}

fsc_scale scale_range_from(colour_scale s, fsc_units units, fsc_scale range, number start)
{
    const number shown = s.kind == FSC_LINEAR              ? (start - units.origin) * units.scale
                         : s.kind == FSC_LOG && start <= 0 ? 2 * FSC_BELOW_ALL_LOGS
                                                           : forward(s, start);
    return (fsc_scale){fsc_saturate((double)(shown / 16)), range.scale};
}

number scale_undo(colour_scale s, fsc_units units, float vertex_value)
{
    if (s.kind == FSC_LINEAR || !isfinite(vertex_value))
        return units_undo(units, vertex_value);
    return s.kind == FSC_LOG ? powl(10, vertex_value)
                             : copysignl(s.threshold * expm1l(fabsl(vertex_value) * logl(10)), vertex_value);
}

double scale_place(colour_scale s, number low, number high, number value)
{
    const number far = 1000;
    if (s.kind == FSC_LOG && value <= 0)
        return (double)-far;
    if (!(low < high))
        return 0.5;
    const number place = s.kind == FSC_LINEAR
                             ? (value - low) / (high - low)
                             : (forward(s, value) - forward(s, low)) / (forward(s, high) - forward(s, low));
    return (double)CLAMP(place, -far, far);
}

typedef struct {
    colour_scale scale;
    number low, high;
    int count;
    tick at[MOST_TICKS];
} ruler;

/* Counts those that do not fit, too. */
static void mark(ruler *r, number value)
{
    const double slack = 1e-5, place = scale_place(r->scale, r->low, r->high, value);
    if (place >= -slack && place <= 1 + slack && r->count++ < MOST_TICKS)
        r->at[r->count - 1] = (tick){CLAMP(place, 0, 1), ticks_spell(value, 1)};
}

/* At every `stride`th power of ten, or with a stride of 0 at 1, 2 and 5 times each. */
static void mark_decades(ruler *r, int stride)
{
    static const int multiples[] = {1, 2, 5};
    const bool is_log = r->scale.kind == FSC_LOG;
    /* A symlog scale's first tick keeps as clear of 0 as of the next. */
    const int first = is_log ? (int)floorl(log10l(r->low))
                             : (int)ceill(log10l(r->scale.threshold) + MAX(stride - 1, 0) - 1e-6L);
    const int last = (int)ceill(log10l(fmaxl(fabsl(r->low), fabsl(r->high))));
    r->count = 0;
    if (!is_log)
        mark(r, 0);
    for (int decade = first; decade <= last; decade++)
        for (int i = 0; i < (stride ? decade % stride == 0 : 3); i++) {
            mark(r, multiples[i] * powl(10, decade));
            mark(r, -multiples[i] * powl(10, decade));
        }
}

tick_set scale_ticks(colour_scale s, number low, number high, int most)
{
    tick_set ticks = ticks_choose(low, high, most);
    if (s.kind == FSC_LINEAR)
        return ticks;
    ruler r = {s, low, high};
    int stride = s.kind == FSC_LOG ? 0 : 1;
    do
        mark_decades(&r, stride++);
    while (r.count > most);
    if (r.count >= 3 || forward(s, high) - forward(s, low) > 1) {
        ticks = (tick_set){.count = r.count, .in_decades = true};
        memcpy(ticks.at, r.at, sizeof r.at);
        return ticks;
    }
    /* Under a decade, round numbers read better. */
    for (int i = 0; i < ticks.count; i++)
        ticks.at[i].place = scale_place(s, low, high, low + ticks.at[i].place * (high - low));
    return ticks;
}
