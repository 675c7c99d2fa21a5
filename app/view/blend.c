#include "blend.h"

void blend_close(blend *b)
{
    for (size_t i = 0; i < COUNT(b->more); i++)
        sampler_close(&b->more[i].sampler);
    sampler_close(&b->height.sampler);
}

source blend_combine(const pane_input *in, int combine, const source *first, const source *second)
{
    source out = *first;
    out.array.combine = combine;
    out.array.second = second ? second->array.first : (fsc_layout){0};
    out.array.mask = in->with[MASK].array.first;
    return out;
}

static fsc_status gather_beside(reduction *r, const reduction *main, const source *from,
                                sample_request request)
{
    TRY(reduction_open(r, main->sampler.device, main->sampler.capacity));
    return reduction_gather(r, from, request);
}

static bool is_whole(const pane_input *in)
{
    const char kind = element_types[in->parts[0].array.first.type].kind;
    return in->was_whole || kind == 'u' || kind == 'i';
}

static void join_totals(sample_totals *all, const sample_totals *more)
{
    if (more->any_finite) {
        all->low = all->any_finite ? MIN(all->low, more->low) : more->low;
        all->high = all->any_finite ? MAX(all->high, more->high) : more->high;
    }
    all->any_finite = all->any_finite || more->any_finite;
    all->not_finite += more->not_finite;
    all->absent = MAX(all->absent, more->absent);
}

static void choose_colour_range(pane_summary *s, const pane_input *in, const look *l)
{
    const number white = is_whole(in) ? 255 : 1;
    const bool fixed = l->low < l->high;
    s->low = fixed ? l->low : MIN(s->totals.low, 0);
    s->high = fixed ? l->high : MAX(s->totals.high, white);
}

/* A block's colour is the mean of what each cell adds, so a transparent cell's own colour counts for nothing.
 */
static fsc_status weigh_by_alpha(blend *b, reduction *const *channels, const pane_input *in,
                                 sample_request request)
{
    const sample_totals *alpha = &channels[3]->summary.totals;
    b->colours.opaque = alpha->high > 255 ? 65535.0F : is_whole(in) || alpha->high > 2 ? 255.0F : 1;
    b->colours.alpha = channels[3]->sampler.bins.pointer;
    channels[0]->summary.totals.not_finite += alpha->not_finite;
    request.region_only = true;
    request.units = PLAIN_UNITS;
    for (int i = 0; i < 3; i++) {
        const source weighed = blend_combine(in, FSC_PRODUCT, &in->parts[i], &in->parts[3]);
        TRY(sampler_gather(&channels[i]->sampler, &weighed, &request, &(sample_totals){0}));
    }
    return FSC_OK;
}

fsc_status blend_sample_colours(blend *b, reduction *main, const pane_input *in, sample_request request,
                                const look *l)
{
    reduction *const channels[] = {main, &b->more[0], &b->more[1], &b->more[2]};
    pane_summary *s = &main->summary;
    *s = (pane_summary){.units = PLAIN_UNITS};
    b->colours = (fsc_colours){.opaque = 1};
    for (int i = 0; i < MIN(in->count, MOST_COMPONENTS); i++) {
        const source channel = blend_combine(in, FSC_ALONE, &in->parts[i], NULL);
        TRY(gather_beside(channels[i], main, &channel, request));
        b->probes[i] = channels[i]->summary.totals.probe;
    }
    for (int i = 1; i < 3; i++)
        join_totals(&s->totals, &channels[i]->summary.totals);
    choose_colour_range(s, in, l);
    b->colours.low = (float)s->low;
    b->colours.scale = s->low < s->high ? (float)(1 / (s->high - s->low)) : 0;
    for (int i = 0; i < 3; i++) {
        b->colours.channels[i] = channels[i]->sampler.bins.pointer;
        b->colours.background[i] = scene_background(l->light)[i];
    }
    return in->count == 4 ? weigh_by_alpha(b, channels, in, request) : FSC_OK;
}

fsc_status blend_average_angles(blend *b, const reduction *main, const pane_input *in, painter_set *painters)
{
    sample_request request = main->request;
    if (request.columns == request.region.width && request.rows == request.region.height)
        return FSC_OK;
    request.region_only = true;
    for (int i = 0; i < 2; i++) {
        const source part = blend_combine(in, i ? FSC_SINE : FSC_COSINE, &in->parts[0], &in->parts[1]);
        TRY(gather_beside(&b->more[i], main, &part, request));
    }
    const fsc_angles job = {main->sampler.bins.pointer, b->more[0].sampler.bins.pointer,
                            b->more[1].sampler.bins.pointer, main->request.units};
    return painter_run(painters, PAINT_average_angles, &job, 0, request.columns * request.rows);
}

fsc_status blend_sample_height(blend *b, const reduction *main, const pane_input *in, const look *l,
                               const stage *on)
{
    const source masked = blend_combine(in, FSC_ALONE, &in->with[HEIGHT], NULL), *from = &masked;
    const look plain = {.camera = l->camera, .reduce = l->reduce};
    TRY(gather_beside(&b->height, main, from, main->request));
    TRY(reduction_find_range(&b->height, from, &plain));
    if (reduction_fit_units(&b->height))
        TRY(reduction_gather(&b->height, from, main->request));
    return reduction_finish(&b->height, main->summary.drawn, &plain, on);
}
