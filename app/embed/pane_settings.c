#include "pane_settings.h"

_Static_assert(FSC_MAX_PANES == MOST_PANES, "view.h states the limit");

enum { COLORMAP, RANGE, SCALE, LABEL };
static const char *const names[OWN_SETTINGS] = {"colormap", "range", "scale", "label"};

static const char *text_of(const fsc_pane *p, int setting)
{
    const char *const texts[OWN_SETTINGS] = {p->colormap, p->range, p->scale, p->label};
    static const char *const for_angles[OWN_SETTINGS] = {"twilight", "-3.141592653589793:3.141592653589793",
                                                         "linear", "radians"};
    return texts[setting] && *texts[setting] ? texts[setting]
           : p->kind == FSC_KIND_PHASE       ? for_angles[setting]
                                             : "";
}

/* Gives one setting the view's value again. */
static void restore(look *l, const look *base, int setting)
{
    const look_choices of_view = look_all_chosen(*base);
    look_choices kept = look_all_chosen(*l);
    kept.has_colormap = setting != COLORMAP;
    kept.has_range = setting != RANGE;
    kept.has_scale = setting != SCALE;
    kept.has_label = setting != LABEL;
    *l = look_combine(&kept, &of_view);
}

static fsc_status read_pane(const host_looks *h, reporter *r, const fsc_pane *p, int index, look *l)
{
    const char *title = p->title ? p->title : "";
    for (int setting = 0; setting < OWN_SETTINGS; setting++) {
        reading given = {text_of(p, setting)};
        look_choices changed = {*l};
        if (strcmp(given.text, h->said[index][setting]) == 0)
            continue;
        const char *expected = *given.text ? look_find_reader(names[setting])(&given, &changed) : NULL;
        if (expected)
            return REPORT(r, RULE_BAD_ARGUMENT, NULL, NULL, "pane %d%s%s%s: %s '%.300s': expected %s", index,
                          *title ? " (" : "", title, *title ? ")" : "", names[setting], given.text, expected);
        *l = changed.look;
        if (!*given.text)
            restore(l, &h->base, setting);
    }
    return FSC_OK;
}

fsc_status host_looks_apply(host_looks *h, viewer *v, const fsc_pane *panes, const pane_input *inputs,
                            int count)
{
    const pane_grid *g = viewer_panes(v);
    look looks[MOST_PANES];
    for (int i = 0; i < count; i++) {
        looks[i] = i < g->count ? pane_look(g->panes[i]) : h->base;
        TRY(read_pane(h, viewer_display(v)->reporter, &panes[i], i, &looks[i]));
    }
    TRY(viewer_set_pane_count(v, count, &h->base));
    memset(h->said, 0, sizeof h->said);
    for (const pane_input *in = inputs; in < inputs + count && !h->has_mode; in++) {
        const bool has_flow =
            pane_input_has(in, ARROW_X) || pane_input_has(in, TRACER_X) || in->kind == FSC_KIND_VECTOR;
        h->has_mode = has_flow || in->parts[0].layers;
        if (h->has_mode && !pane_input_has(in, HEIGHT))
            looks[0].mode = h->base.mode = has_flow ? FSC_VIEW_FLAT : FSC_VIEW_VOLUME;
    }
    for (int i = 0; i < count; i++) {
        pane_set_look(g->panes[i], &looks[i]);
        pane_set_title(g->panes[i], panes[i].title ? panes[i].title : "");
        for (int setting = 0; setting < OWN_SETTINGS; setting++)
            TEXT_SET(h->said[i][setting], "%s", text_of(&panes[i], setting));
    }
    return FSC_OK;
}

static bool has_own(const host_looks *h, int index, const char *name)
{
    for (int setting = 0; setting < OWN_SETTINGS; setting++)
        if (strcmp(name, names[setting]) == 0)
            return *h->said[index][setting];
    return false;
}

const char *host_looks_set(host_looks *h, viewer *v, const char *name, reading *value)
{
    const pane_grid *g = viewer_panes(v);
    const look_reader read = look_find_reader(name);
    look_choices changed = {h->base};
    const char *expected = read(value, &changed);
    if (expected)
        return expected;
    h->base = changed.look;
    h->has_mode = h->has_mode || changed.has_mode;
    for (int i = 0; i < g->count; i++) {
        changed.look = pane_look(g->panes[i]);
        read(value, &changed);
        if (!has_own(h, i, name))
            pane_set_look(g->panes[i], &changed.look);
    }
    return NULL;
}
