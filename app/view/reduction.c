#include "reduction.h"

#include "colormap.h"

#define NO_SPAN ((span){INFINITY, -INFINITY})

fsc_status reduction_open(reduction *r, const device *d, size_t capacity)
{
    if (r->sampler.device)
        return FSC_OK;
    r->summary.units = PLAIN_UNITS;
    return sampler_open(&r->sampler, d, capacity);
}

fsc_status reduction_gather(reduction *r, const source *from, sample_request request)
{
    r->request = request;
    r->request.units = r->summary.units;
    return sampler_gather(&r->sampler, from, &r->request, &r->summary.totals);
}

fsc_status reduction_probe(reduction *r, const source *from, int x, int y)
{
    const sample_request one = {{x, y, 1, 1}, 1, 1, PLAIN_UNITS, (int[]){x, y}, true};
    sample_totals totals;
    TRY(sampler_gather(&r->sampler, from, &one, &totals));
    r->summary.totals.probe = totals.probe;
    r->summary.totals.probed_absent = totals.probed_absent;
    r->summary.totals.probed = true;
    return FSC_OK;
}

static bool is_fixed(const look *l)
{
    return l->low < l->high && (l->scale.kind != FSC_LOG || l->high > 0);
}

/* Fits a range, whose ends are now known, to the scale and the colour map. */
static void settle_range(const look *l, bool diverging, pane_summary *s)
{
    s->centred = diverging && !is_fixed(l) && s->low < 0 && s->high > 0;
    if (l->scale.kind == FSC_LOG) {
        s->low = fmaxl(s->low, s->high * powl(10, -MOST_DECADES));
    } else if (s->centred) {
        s->high = MAX(s->high, -s->low);
        s->low = -s->high;
    }
    s->scale = scale_for(l->scale, s->low, s->high);
}

bool reduction_suits_colormap(const reduction *r, const look *sampled, int colormap)
{
    return is_fixed(sampled) || !(r->summary.low < 0 && r->summary.high > 0) ||
           colormap_at(colormap)->diverging == colormap_at(sampled->colormap)->diverging;
}

/* `found` is NULL unless there are percentiles to go by. */
static void choose_range(const look *l, const percentiles *found, pane_summary *s)
{
    const bool fixed = is_fixed(l);
    s->by_percentiles = !fixed && l->percents[0] < l->percents[1] && found && found->ends[0] < found->ends[1];
    s->low = fixed ? l->low : s->by_percentiles ? found->ends[0] : s->totals.low;
    s->high = fixed ? l->high : s->by_percentiles ? found->ends[1] : s->totals.high;
    s->not_positive = found ? found->not_positive : 0;
    s->shared = false;
    if (l->scale.kind == FSC_LOG) {
        s->high = s->high > 0 ? s->high : 1;
        if (s->low <= 0)
            s->low = found && found->counted && found->ends[0] <= s->high ? found->ends[0] : s->high / 10;
    }
    settle_range(l, colormap_at(l->colormap)->diverging, s);
}

static bool is_sharing(const look *l)
{
    return l->shares_range && !is_fixed(l);
}

/* Otherwise one range would not mean the same colours, or not what each bar says of it. */
static bool are_ranged_alike(const look *a, const look *b)
{
    return a->scale.kind == b->scale.kind &&
           (a->scale.kind != FSC_SYMLOG || a->scale.threshold == b->scale.threshold) &&
           a->percents[0] == b->percents[0] && a->percents[1] == b->percents[1];
}

static span join(span a, span b)
{
    return (span){fminl(a.low, b.low), fmaxl(a.high, b.high)};
}

void reduction_share_range(reduction *r, const look *l, const reduction *const *all, const look *const *looks,
                           int count)
{
    span own = NO_SPAN, ranked = NO_SPAN;
    int members = 0;
    bool diverging = false;
    for (int i = 0; i < count && is_sharing(l); i++) {
        if (!is_sharing(looks[i]) || !are_ranged_alike(l, looks[i]))
            continue;
        members++;
        diverging = diverging || colormap_at(looks[i]->colormap)->diverging;
        own = join(own, all[i]->own);
        ranked = join(ranked, all[i]->ranked);
    }
    if (members < 2 || own.low > own.high)
        return;
    pane_summary *s = &r->summary;
    s->shared = true;
    s->by_percentiles = ranked.low < ranked.high;
    s->low = s->by_percentiles ? ranked.low : own.low;
    s->high = s->by_percentiles ? ranked.high : own.high;
    settle_range(l, diverging, s);
}

fsc_status reduction_find_range(reduction *r, const source *from, const look *l)
{
    const bool has_percents = l->low == l->high && l->percents[0] < l->percents[1],
               is_log = l->scale.kind == FSC_LOG;
    const bool counts =
        has_percents || (is_log && (r->summary.totals.low <= 0 || (l->low < l->high && l->low <= 0)));
    percentiles found = {.counted = 0};
    if (counts)
        TRY(sampler_percentiles(&r->sampler, from, has_percents ? l->percents : (double[]){0, 100}, is_log,
                                &found));
    choose_range(l, counts ? &found : NULL, &r->summary);
    /* With no value on the scale, its range is made up, and must widen no other. */
    const bool has_values = r->summary.totals.any_finite && (!is_log || r->summary.totals.high > 0);
    r->own = has_values ? (span){r->summary.low, r->summary.high} : NO_SPAN;
    r->ranked = has_percents && found.counted ? (span){found.ends[0], found.ends[1]} : NO_SPAN;
    return FSC_OK;
}

bool reduction_fit_units(reduction *r)
{
    pane_summary *s = &r->summary;
    s->units = scale_units(s->scale, s->low, s->high);
    return s->units.origin != r->request.units.origin || s->units.scale != r->request.units.scale;
}

fsc_status reduction_finish(reduction *r, coverage cover, const look *l, const stage *on)
{
    pane_summary *s = &r->summary;
    if (s->scale.kind != FSC_LINEAR)
        TRY(sampler_warp(&r->sampler, scale_warp(s->scale, s->units), cover.columns * cover.rows));
    s->reduce = l->reduce;
    s->drawn = cover;
    s->block[0] = (double)cover.region.width / cover.columns;
    s->block[1] = (double)cover.region.height / cover.rows;
    r->mesh = (fsc_mesh){.columns = cover.columns,
                         .rows = cover.rows,
                         .width = cover.region.width,
                         .height = cover.region.height,
                         .reduce = l->reduce,
                         .range = scale_range(s->scale, s->units, s->low, s->high),
                         .count = cover.columns * cover.rows};
    camera_set_lighting(&l->camera, on, &r->mesh);
    return sampler_find_detail(&r->sampler, &r->mesh);
}
