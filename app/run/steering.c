#include "steering.h"

#include <float.h>

_Static_assert(FSC_MAX_PARAMS <= MOST_SLIDERS && EQUATION_MAX_MEASURES <= MOST_PLOTS,
               "the dashboard holds them all");

static uint64_t hash_name(uint64_t seed, const char *name)
{
    return hash_bytes(seed, name, strlen(name) + 1);
}

static uint64_t hash_names(const subject *s)
{
    const simulation *field = subject_simulation(s);
    if (!field)
        return 0;
    const equation_info *info = &simulation_describe(field).equation->info;
    uint64_t hash = hash_name(1, subject_name(s));
    for (int i = 0; i < info->param_count; i++)
        hash = hash_name(hash, info->params[i].name);
    for (int i = 0; i < info->measure_count; i++)
        hash = hash_name(hash, info->measures[i].name);
    return hash;
}

/* Where a parameter has no limit, its track reaches as far again as its default is from 0. */
static slider slider_for(const equation_param *p, float value)
{
    const double reach = p->value != 0 ? fabsf(p->value) : 1;
    slider s = {.value = value,
                .low = isfinite(p->low) ? p->low : p->value - reach,
                .high = isfinite(p->high) ? p->high : p->value + reach,
                .least = p->low,
                .most = p->high,
                .usual = p->value};
    TEXT_SET(s.name, "%s", p->name);
    return s;
}

void steering_exchange(dashboard *d, const subject *s, uint64_t *known)
{
    simulation *field = subject_simulation(s);
    const uint64_t names = hash_names(s);
    if (names != *known)
        dashboard_clear(d);
    *known = names;
    if (!field)
        return;
    const simulation_info now = simulation_describe(field);
    for (int i = 0; i < now.equation->info.param_count; i++) {
        const equation_param *p = &now.equation->info.params[i];
        double value = now.settings.params[i];
        if (dashboard_take_change(d, p->name, &value)) {
            value = CLAMP(value, -FLT_MAX, FLT_MAX);
            simulation_set_parameter(field, i, (float)value);
        }
        const slider shown = slider_for(p, (float)value);
        dashboard_set_slider(d, &shown);
    }
}

void steering_plot(dashboard *d, const simulation *s, bool measured)
{
    if (!measured) {
        dashboard_clear_plots(d);
        return;
    }
    const simulation_info now = simulation_describe(s);
    for (int i = 0; i < now.equation->info.measure_count; i++)
        dashboard_plot(d, now.equation->info.measures[i].name, (double)now.field.step, now.measures[i]);
}
