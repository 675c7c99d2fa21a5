/* A new equation for a running simulation, with as much as possible carried over. */
#include "simulation_state.h"

/* A value that the user has dialled in stays, unless the edit was to that parameter's default. */
static field_settings carry_settings(const equation_info *old, const field_settings *from,
                                     const equation_info *info)
{
    field_settings to = *from;
    for (int i = 0; i < info->param_count; i++) {
        const equation_param *param = &info->params[i];
        const int before = equation_find_param(old, param->name);
        const bool kept = before >= 0 && old->params[before].value == param->value;
        to.params[i] = kept ? CLAMP(from->params[before], param->low, param->high) : param->value;
    }
    const int shown = equation_find_quantity(info, equation_quantity_name(old, from->shown));
    to.shown = MAX(shown, 0);
    return to;
}

/* Among the channels, or among the inputs. */
static int find_like(const equation_info *info, const char *name, bool input)
{
    const int plane = equation_find_plane(info, name);
    return plane < equation_stored_count(info) && (plane >= info->channel_count) == input ? plane : -1;
}

static bool is_stored(const equation_info *info, const char *name)
{
    return find_like(info, name, false) >= 0 || find_like(info, name, true) >= 0;
}

/* The old channel or input that a new one carries on, or -1. A new name in the place of one that is gone is a
 * renaming. */
static int plane_before(const equation_info *old, const equation_info *info, int plane)
{
    const char *name = equation_plane_name(info, plane);
    if (is_stored(old, name))
        return equation_find_plane(old, name);
    const bool input = plane >= info->channel_count;
    const int same_place = input ? plane - info->channel_count + old->channel_count : plane;
    const bool existed = same_place < (input ? equation_stored_count(old) : old->channel_count);
    return existed && !is_stored(info, equation_plane_name(old, same_place)) ? same_place : -1;
}

/* The new planes that carry on any of those old ones. */
static uint64_t carried_planes(const equation_info *old, const equation_info *info, uint64_t old_planes)
{
    uint64_t planes = 0;
    for (int plane = 0; plane < equation_stored_count(info); plane++) {
        const int before = plane_before(old, info, plane);
        planes |= before >= 0 ? (old_planes >> before & 1) << plane : 0;
    }
    return planes;
}

/* An input stays as it is given, and so does one that the new INIT could not make again. */
static uint64_t carried_inputs(const simulation *s, const equation_info *info)
{
    const equation_info *old = &s->equation->info;
    const uint64_t unset =
        carried_planes(old, info, UINT64_MAX) & ~(info->set_by_init << info->channel_count);
    return (carried_planes(old, info, s->given_inputs) | unset) & planes_of_inputs(info);
}

static fsc_status copy_planes(const simulation *s, const equation_info *info, field *to, uint64_t planes)
{
    const size_t bytes = (size_t)field_pitch(to) * (size_t)field_describe(to).height * sizeof(float);
    for (int plane = 0; plane < equation_stored_count(info); plane++)
        if (planes >> plane & 1)
            TRY(device_copy(s->device, (float *)field_row(to, plane, 0),
                            field_row(s->field, plane_before(&s->equation->info, info, plane), 0), bytes));
    return FSC_OK;
}

/* `given` gains the inputs that files have just set. */
static fsc_status fill_field(simulation *s, const equation *next, field *fresh, uint64_t *given,
                             bool *kept_any, failure *why)
{
    const equation_info *info = &next->info;
    const uint64_t carried = carried_planes(&s->equation->info, info, UINT64_MAX),
                   inputs = planes_of_inputs(info);
    uint64_t from_files = 0;
    *kept_any = (carried & ~inputs) != 0;
    TRY(starts_load(s, next, carried, why));
    why->text[0] = '\0';
    TRY(field_clear(fresh, 0));
    TRY(starts_write(s, info, fresh, &from_files));
    TRY(copy_planes(s, info, fresh, carried & inputs));
    TRY(field_initialise(fresh, from_files | (carried & inputs)));
    TRY(field_take_crash(fresh, why));
    TRY(copy_planes(s, info, fresh, carried & ~inputs));
    *given |= from_files & inputs;
    field_set_step(fresh, *kept_any ? field_describe(s->field).step : 0);
    return device_wait(s->device);
}

static void follow_renaming(const equation_info *old, const equation_info *info, char *name, size_t size)
{
    for (int plane = 0; is_stored(old, name) && plane < equation_stored_count(info); plane++)
        if (plane_before(old, info, plane) == equation_find_plane(old, name)) {
            text_format(name, size, "%s", equation_plane_name(info, plane));
            return;
        }
}

static void follow_starts(simulation *s, const equation_info *info)
{
    const equation_info *old = &s->equation->info;
    start_list *starts = &s->settings.starts;
    for (int i = 0; i < starts->count; i++)
        follow_renaming(old, info, starts->items[i].name, sizeof starts->items[i].name);
    for (int i = 0; i < s->init_channel_count; i++) {
        follow_renaming(old, info, s->init_channels[i], sizeof s->init_channels[i]);
        s->dropped_channel = s->dropped_channel || find_like(info, s->init_channels[i], false) < 0;
    }
}

static fsc_status change_channels(simulation *s, const equation *next, const field_settings *settings,
                                  uint64_t *given, bool *kept_any, failure *why)
{
    field *fresh;
    TRY(simulation_check_room(s, next, why));
    TRY(field_open(&fresh, s->device, next, s->settings.size));
    field_set_settings(fresh, settings);
    const fsc_status status = fill_field(s, next, fresh, given, kept_any, why);
    starts_drop(s);
    field_close(status == FSC_OK ? s->field : fresh);
    TRY(status);
    s->field = fresh;
    s->latest.valid = s->marked.valid = false;
    s->next_snapshot = 0;
    follow_starts(s, &next->info);
    return FSC_OK;
}

fsc_status simulation_replace_equation(simulation *s, equation *next, bool *kept_state, failure *why)
{
    const field_settings before = field_get_settings(s->field);
    field_settings carried = carry_settings(&s->equation->info, &before, &next->info);
    uint64_t given = carried_inputs(s, &next->info);
    simulation_settings suggested;
    if (next->info.is_3d != s->equation->info.is_3d)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s: error: a running field cannot change its DIMENSIONS; start it again", next->path);
    TRY(simulation_read_hints(next, &suggested, why));
    TRY(starts_check_inputs(s, next, given, why));
    const bool edited = strcmp(s->equation->info.hints[HINT_BOUNDARY], next->info.hints[HINT_BOUNDARY]) != 0;
    if (edited && s->settings.boundary == UNSET)
        carried.clamp = suggested.boundary;
    why->text[0] = '\0';
    *kept_state = equation_same_storage(&s->equation->info, &next->info);
    TRY(*kept_state ? field_use_equation(s->field, next)
                    : change_channels(s, next, &carried, &given, kept_state, why));
    field_set_settings(s->field, &carried);
    s->ancestor = 0; /* that checkpoint is of another equation, so this one does not carry it on */
    equation_close(s->equation);
    s->equation = next;
    s->given_inputs = given;
    for (int i = 0; i < s->settings.starts.count; i++)
        equation_withdraw_warnings(&next->info, s->settings.starts.items[i].name);
    failure misplaced = {""};
    if (field_measure(s->field, s->measures, &misplaced) != FSC_OK && *misplaced.text &&
        strlen(next->info.warnings) + strlen(misplaced.text) + 2 < sizeof next->info.warnings)
        TEXT_ADD(next->info.warnings, "%s\n", misplaced.text);
    return FSC_OK;
}
