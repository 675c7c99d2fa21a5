/* A simulation on its device. */
#include "simulation_state.h"

#include <stdlib.h>

#define SECONDS_BETWEEN_INTERRUPTIONS 0.1

fsc_status simulation_look_at_health(simulation *s)
{
    const source whole = simulation_source(s);
    sample_totals totals;
    TRY(sampler_gather(&s->totals, &whole, NULL, &totals));
    s->healthy = totals.healthy;
    s->healthy_step = field_describe(s->field).step;
    return FSC_OK;
}

/* Names what differs from the field's own settings, if anything does. */
static const char *advise(const simulation *s, char *fix, size_t size)
{
    const equation_info *info = &s->equation->info;
    const field_settings now = field_get_settings(s->field);
    const int *cells = s->settings.size;
    simulation_settings suggested;
    char changes[256] = "";
    for (int i = 0; i < info->param_count; i++)
        if (now.params[i] != info->params[i].value)
            TEXT_ADD(changes, "%s%s from %g back toward %g", *changes ? ", " : "", info->params[i].name,
                     now.params[i], info->params[i].value);
    if (*changes && *info->hints[HINT_SIZE] &&
        simulation_read_hints(s->equation, &suggested, &(failure){""}) == FSC_OK &&
        (cells[0] < suggested.size[0] || cells[1] < suggested.size[1]))
        TEXT_ADD(changes, ", the size from %s back toward %s", text_size(cells).text,
                 text_size(suggested.size).text);
    text_format(fix, size, "Move %s, and reset the field.", changes);
    return *changes ? fix : NULL;
}

void simulation_check_health(simulation *s, const sample_totals *totals, reporter *r)
{
    const long long step = field_describe(s->field).step;
    const int reach = s->equation->info.plan.reach;
    char fix[320],
        too_far[128] = ". There, an AT had an offset other than -1, 0 or 1; for more, declare REACH(n)";
    if (reach > 1)
        TEXT_SET(too_far, ". There, an AT had an offset past the reach of %d; REACH(n) declares up to %d",
                 reach, FSC_MAX_REACH);
    char layer[32] = "";
    const int rows = s->settings.size[1];
    if (s->equation->info.is_3d)
        TEXT_SET(layer, "slice %d, ", totals->bad_y / rows);
    const bool blew_up = s->healthy && !totals->healthy;
    const bool overreached = blew_up && field_cell_reached_too_far(s->field, totals->bad_x, totals->bad_y);
    if (blew_up)
        report(r,
               (finding){.rule = RULE_NON_FINITE,
                         .label = s->equation->name,
                         .where = s->equation->path,
                         .fix = overreached
                                    ? "Keep computed offsets within the reach, or declare a larger one."
                                    : advise(s, fix, sizeof fix)},
               "at step %lld, the cell at %srow %d, column %d is NaN or infinite; all were finite at step "
               "%lld%s",
               step, layer, totals->bad_y % rows, totals->bad_x, s->healthy_step, overreached ? too_far : "");
    s->healthy = totals->healthy;
    s->healthy_step = step;
}

fsc_status simulation_look_for_blow_up(simulation *s, reporter *r)
{
    const source whole = simulation_source(s);
    sample_totals totals;
    TRY(sampler_gather(&s->totals, &whole, NULL, &totals));
    simulation_check_health(s, &totals, r);
    return FSC_OK;
}

static fsc_status write_start(const simulation *s, uint64_t given)
{
    const data *start = &s->start;
    const equation_info *info = &s->equation->info;
    const long long slice = starts_slice(s), planes = slice == UNSET ? start->slices : 1;
    for (long long plane = 0; plane < planes; plane++)
        for (int channel = 0; channel < info->channel_count; channel++)
            if (!(given >> channel & 1) && strcmp(info->channels[channel], s->init_channels[plane]) == 0)
                TRY(field_write(
                    s->field, (long long)channel * start->height, start->height,
                    data_element(start, (size_t)((plane + MAX(slice, 0)) * start->height * start->width))));
    return FSC_OK;
}

/* Writes the starts, runs INIT, lays any loaded state over that, and lets go of them all. */
static fsc_status set_state(simulation *s, long long step)
{
    const equation_info *info = &s->equation->info;
    uint64_t given = s->given_inputs;
    s->latest.valid = s->marked.valid = false;
    s->next_snapshot = 0;
    TRY(field_clear(s->field, given));
    TRY(starts_write(s, info, s->field, &given));
    s->given_inputs = given & planes_of_inputs(info);
    TRY(starts_write_resumed(s, &given));
    TRY(field_initialise(s->field, given));
    if (s->start.values)
        TRY(write_start(s, given));
    starts_drop(s);
    field_set_step(s->field, step);
    TRY(simulation_look_at_health(s));
    s->started_healthy = s->healthy;
    return FSC_OK;
}

fsc_status simulation_check_room(const simulation *s, const equation *e, failure *why)
{
    const int *size = s->settings.size;
    const int planes = 2 * e->info.channel_count + e->info.input_count;
    return device_check_room(s->device, planes * field_plane_bytes(size), e->name, size, why);
}

/* NaN or infinite inputs would pass for a blow-up, or vanish in a comparison. */
static fsc_status warn_of_gaps(simulation *s)
{
    equation_info *info = &s->equation->info;
    source whole = simulation_source(s);
    for (int input = 0; input < info->input_count; input++) {
        sample_totals totals;
        whole.quantity = info->show_count + info->channel_count + input;
        TRY(sampler_gather(&s->totals, &whole, NULL, &totals));
        if (totals.not_finite)
            equation_warn(info, s->equation->path, info->input_lines[input],
                          "the input '%s' is NaN or infinite in %llu cell%s", info->inputs[input],
                          totals.not_finite, totals.not_finite == 1 ? "" : "s");
    }
    return FSC_OK;
}

fsc_status simulation_start(simulation *s, const device *d, failure *why)
{
    s->device = s->converter.device = d;
    TRY(simulation_check_room(s, s->equation, why));
    for (equation_part part = 0; part < EQUATION_PARTS; part++)
        TRY(equation_compile(s->equation, field_target(d), part, why));
    why->text[0] = '\0';
    TRY(sampler_open(&s->totals, d, 0));
    TRY(field_open(&s->field, d, s->equation, s->settings.size));
    field_set_settings(s->field, &s->initial);
    TRY(set_state(s, s->initial_step));
    TRY(warn_of_gaps(s));
    TRY(field_measure(s->field, s->measures, why));
    return field_take_crash(s->field, why);
}

fsc_status simulation_reset(simulation *s, failure *why)
{
    fsc_status status = *s->settings.init ? simulation_load_init(s, why) : FSC_OK;
    if (status == FSC_OK)
        status = starts_load(s, s->equation, 0, why);
    if (status == FSC_OK) {
        why->text[0] = '\0';
        s->ancestor = 0;
        status = set_state(s, 0);
    }
    starts_drop(s);
    return status;
}

fsc_status simulation_reset_from(simulation *s, const start_list *starts, const source *arrays, failure *why)
{
    s->settings.starts = *starts;
    TRY(starts_check_names(s, why));
    s->arrays = arrays;
    return simulation_reset(s, why);
}

fsc_status simulation_write(simulation *s, const char *name, const source *array, failure *why)
{
    const equation_info *info = &s->equation->info;
    const int plane = equation_find_plane(info, name);
    TRY(check_plane_name(s, name, why));
    TRY(check_plane_size(s, s->equation, plane, "the array", array, why));
    why->text[0] = '\0';
    s->given_inputs |= 1ULL << plane & planes_of_inputs(info);
    s->ancestor = 0;
    return converter_write(&s->converter, array, s->field, plane);
}

fsc_status simulation_measure(simulation *s)
{
    return field_measure(s->field, s->measures, NULL);
}

simulation_info simulation_describe(const simulation *s)
{
    simulation_info info = {.equation = s->equation,
                            .field = {.width = s->settings.size[0],
                                      .height = (int)size_rows(s->settings.size),
                                      .layers = s->settings.size[2]},
                            .settings = s->initial,
                            .steps_per_frame = s->settings.steps_per_frame,
                            .healthy = s->healthy,
                            .loss = s->start.loss,
                            .started_from_part = s->start.is_part,
                            .dropped_channel = s->dropped_channel,
                            .measures = s->measures};
    for (int i = 0; i < s->settings.starts.count; i++)
        info.start_losses[i] = s->files[i].loss;
    if (s->field) {
        info.field = field_describe(s->field);
        info.settings = field_get_settings(s->field);
    }
    return info;
}

source simulation_source(const simulation *s)
{
    return source_of_field(s->field);
}

simulation_settings simulation_current_settings(const simulation *s)
{
    const equation *e = s->equation;
    const field_settings now = field_get_settings(s->field);
    simulation_settings settings = s->settings;
    TEXT_SET(settings.source, "%s", e->builtin ? e->name : e->path);
    TEXT_SET(settings.show, "%s", equation_quantity_name(&e->info, now.shown));
    settings.param_count = e->info.param_count;
    for (int i = 0; i < e->info.param_count; i++) {
        TEXT_SET(settings.params[i].name, "%s", e->info.params[i].name);
        settings.params[i].value = now.params[i];
    }
    return settings;
}

void simulation_set_parameter(simulation *s, int index, float value)
{
    field_settings settings = field_get_settings(s->field);
    settings.params[index] = value;
    field_set_settings(s->field, &settings);
}

void simulation_show(simulation *s, int quantity)
{
    field_settings settings = field_get_settings(s->field);
    settings.shown = quantity;
    field_set_settings(s->field, &settings);
}

void simulation_set_steps_per_frame(simulation *s, long long steps)
{
    s->settings.steps_per_frame = steps;
}

/* 24 steps make whole passes of any depth. */
long long simulation_steps_at_a_time(const simulation *s)
{
    const field_info f = field_describe(s->field);
    const equation_info *info = &s->equation->info;
    const double values = (double)f.width * f.height * (f.channels + info->let_count) * info->plan.reach;
    const double steps = SECONDS_BETWEEN_INTERRUPTIONS * s->device->traits->values_a_second / values;
    return steps >= 24 ? 24 * (long long)fmin(steps / 24, 4000) : MAX(f.fusion_depth, 1);
}

fsc_status simulation_advance(simulation *s, long long steps, int (*interrupted)(void))
{
    while (steps > 0 && !(interrupted && interrupted())) {
        const long long now = MIN(steps, simulation_steps_at_a_time(s));
        const fsc_status status = field_advance(s->field, now);
        if (status == FSC_ERROR_ARGUMENT && field_has_crashed(s->field))
            return FSC_OK;
        TRY(status);
        TRY(device_wait(s->device));
        steps -= now;
    }
    return FSC_OK;
}

fsc_status simulation_take_crash(simulation *s, failure *why)
{
    return field_take_crash(s->field, why);
}

fsc_status simulation_paint(simulation *s, int layer, const double from[2], const double to[2], double radius,
                            float ink)
{
    s->painted = true;
    return field_paint(s->field, layer, from, to, radius, ink);
}

fsc_status simulation_write_cell(simulation *s, int x, int y, float value)
{
    return field_write_cell(s->field, x, y, value);
}

static fsc_status fetch_state(void *from, long long first_row, long long rows, float *to)
{
    return field_read(from, first_row, rows, to);
}

static fsc_status fetch_shown(void *from, long long first_row, long long rows, float *to)
{
    return field_read_shown(from, first_row, rows, to);
}

/* After the axes that it already has. */
static array_shape with_field_axes(const simulation *s, array_shape shape)
{
    for (int axis = s->settings.size[2] ? 2 : 1; axis >= 0; axis--)
        shape.length[shape.axes++] = (uint64_t)s->settings.size[axis];
    return shape;
}

float_array simulation_state(simulation *s)
{
    const array_shape channels = {1, {(uint64_t)field_describe(s->field).channels}};
    return (float_array){with_field_axes(s, channels), NULL, fetch_state, s->field};
}

float_array simulation_shown(simulation *s)
{
    return (float_array){with_field_axes(s, (array_shape){0}), NULL, fetch_shown, s->field};
}
