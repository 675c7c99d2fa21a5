#include "dashboard_state.h"

#include <stdlib.h>

dashboard *dashboard_open(void)
{
    dashboard *d = calloc(1, sizeof *d);
    if (d)
        d->lock = (os_mutex)OS_MUTEX_INIT;
    return d;
}

void dashboard_close(dashboard *d)
{
    free(d);
}

void dashboard_clear_plots(dashboard *d)
{
    os_lock(&d->lock);
    d->counts[PART_PLOTS] = 0;
    os_unlock(&d->lock);
}

void dashboard_clear(dashboard *d)
{
    os_lock(&d->lock);
    d->counts[PART_SLIDERS] = d->counts[PART_PLOTS] = d->chosen = d->scrolled = 0;
    d->dragging = d->typing = false;
    os_unlock(&d->lock);
}

void dashboard_show(dashboard *d, dashboard_part part, bool shown)
{
    os_lock(&d->lock);
    d->hidden[part] = !shown;
    os_unlock(&d->lock);
}

bool dashboard_shows(dashboard *d, dashboard_part part)
{
    os_lock(&d->lock);
    const bool shown = !d->hidden[part];
    os_unlock(&d->lock);
    return shown;
}

bool dashboard_is_visible(dashboard *d)
{
    os_lock(&d->lock);
    const bool visible = dashboard_rows(d, PART_SLIDERS) + dashboard_rows(d, PART_PLOTS) > 0;
    os_unlock(&d->lock);
    return visible;
}

bool dashboard_has_changed(dashboard *d)
{
    os_lock(&d->lock);
    const bool changed = d->changed;
    os_unlock(&d->lock);
    return changed;
}

static slider_row *find_slider(dashboard *d, const char *name)
{
    for (int i = 0; i < d->counts[PART_SLIDERS]; i++)
        if (strcmp(d->sliders[i].settings.name, name) == 0)
            return &d->sliders[i];
    return NULL;
}

bool dashboard_set_slider(dashboard *d, const slider *s)
{
    os_lock(&d->lock);
    slider_row *row = find_slider(d, s->name);
    const bool differs = !row || row->settings.value != s->value || row->settings.low != s->low ||
                         row->settings.high != s->high;
    if (!row && d->counts[PART_SLIDERS] < MOST_SLIDERS) {
        row = &d->sliders[d->counts[PART_SLIDERS]++];
        *row = (slider_row){0};
    }
    if (row)
        row->settings = *s;
    d->changed = d->changed || (differs && !d->hidden[PART_SLIDERS]);
    os_unlock(&d->lock);
    return row != NULL;
}

static history *find_or_add_plot(dashboard *d, const char *name)
{
    for (int i = 0; i < d->counts[PART_PLOTS]; i++)
        if (strcmp(d->plots[i].name, name) == 0)
            return &d->plots[i].values;
    if (d->counts[PART_PLOTS] == MOST_PLOTS)
        return NULL;
    plot_row *row = &d->plots[d->counts[PART_PLOTS]++];
    TEXT_SET(row->name, "%s", name);
    row->values = (history){0};
    return &row->values;
}

bool dashboard_plot(dashboard *d, const char *name, double x, double value)
{
    os_lock(&d->lock);
    history *h = find_or_add_plot(d, name);
    if (h && x < h->last_x)
        *h = (history){0};
    if (h && (h->added == 0 || x != h->last_x)) {
        history_add(h, !isnan(x) ? x : h->added ? h->last_x + 1 : 0, value);
        d->changed = d->changed || !d->hidden[PART_PLOTS];
    }
    os_unlock(&d->lock);
    return h != NULL;
}

bool dashboard_slider_value(dashboard *d, const char *name, double *out)
{
    os_lock(&d->lock);
    const slider_row *row = find_slider(d, name);
    if (row)
        *out = row->settings.value;
    os_unlock(&d->lock);
    return row != NULL;
}

bool dashboard_take_change(dashboard *d, const char *name, double *out)
{
    os_lock(&d->lock);
    slider_row *row = find_slider(d, name);
    const bool moved = row && row->moved;
    if (moved) {
        *out = row->settings.value;
        row->moved = false;
    }
    os_unlock(&d->lock);
    return moved;
}

int dashboard_chosen(dashboard *d)
{
    os_lock(&d->lock);
    const int chosen = d->chosen;
    os_unlock(&d->lock);
    return chosen;
}

bool dashboard_is_typing(dashboard *d)
{
    os_lock(&d->lock);
    const bool typing = d->typing;
    os_unlock(&d->lock);
    return typing;
}
