#include "suggestions.h"

static const equation_hint companion_hints[COMPANIONS] = {HINT_ARROWS,  HINT_ARROWS, HINT_TRACERS,
                                                          HINT_TRACERS, HINT_HEIGHT, HINT_MASK};

int suggested_companion(const equation_info *info, companion which)
{
    const char *text = info->hints[companion_hints[which]];
    char name[sizeof info->hints[0]];
    if ((which == ARROW_Y || which == TRACER_Y) && *text)
        text = strchr(text, ',') + 1;
    TEXT_SET(name, "%.*s", (int)strcspn(text, ","), text);
    return equation_find_quantity(info, name);
}

double suggested_tracer_step(const equation_info *info, const float *params)
{
    const int param = equation_find_param(info, info->hints[HINT_TRACER_STEP]);
    double step = 0;
    if (param >= 0)
        return params[param];
    return parse_number(info->hints[HINT_TRACER_STEP], &step) ? step : 0;
}

static fsc_status check_companions(const equation *e, failure *why)
{
    const equation_info *info = &e->info;
    const char *step = info->hints[HINT_TRACER_STEP];
    for (companion i = 0; i < COMPANIONS; i++)
        if (*info->hints[companion_hints[i]] && suggested_companion(info, i) < 0)
            return equation_refuse_hint(e, companion_hints[i],
                                        "what can be shown: a channel, INPUT, LET or SHOW", why);
    if (*step && equation_find_param(info, step) < 0 && !(suggested_tracer_step(info, NULL) > 0))
        return equation_refuse_hint(e, HINT_TRACER_STEP, "a positive number, or a parameter's name", why);
    return FSC_OK;
}

fsc_status suggestions_read(const equation *e, int quantity, look_choices *out, failure *why)
{
    static const equation_hint hints[] = {HINT_VIEW,   HINT_COLORMAP, HINT_RANGE,
                                          HINT_RELIEF, HINT_SCALE,    HINT_LEVEL};
    const equation_info *info = &e->info;
    *out = (look_choices){.look.mode = FSC_VIEW_VOLUME, .has_mode = info->is_3d};
    TRY(check_companions(e, why));
    for (size_t i = 0; i < COUNT(hints); i++) {
        reading r = {info->hints[hints[i]]};
        if (*r.text)
            TRY(equation_refuse_hint(e, hints[i], look_find_reader(equation_hint_names[hints[i]])(&r, out),
                                     why));
    }
    /* A range, scale or level with no name is for the quantity that the file shows first. */
    if (quantity != (*info->hints[HINT_SHOW] ? equation_find_quantity(info, info->hints[HINT_SHOW]) : 0))
        out->has_range = out->has_scale = out->has_level = false;
    for (const equation_own_hint *h = info->own_hints; h < info->own_hints + info->own_hint_count; h++) {
        look_choices unused;
        reading r = {h->value};
        const char *expected = look_find_reader(h->key)(
            &r, equation_find_quantity(info, h->quantity) == quantity ? out : &unused);
        if (expected)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s:%d: error: DEFAULT(%s.%s, %s): expected %s", e->path,
                        h->line, h->quantity, h->key, h->value, expected);
    }
    return FSC_OK;
}

void suggestions_follow(const equation *e, int before, int next, const look_choices *asked, look *l)
{
    look_choices old, suggested;
    failure unused; /* they have all been read before */
    suggestions_read(e, before, &old, &unused);
    suggestions_read(e, next, &suggested, &unused);
    /* A colour map that the user chose stays. Whatever was said of the last quantity's values does not. */
    look_choices kept = {*l, .has_mode = true, .has_relief = true,
                         .has_colormap = asked->has_colormap || l->colormap != old.look.colormap};
    look_forget_values(&kept.look);
    suggested.has_colormap = true;
    *l = look_combine(&kept, &suggested);
}
