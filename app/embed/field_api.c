/* field.h: stepping, asking, saving and closing. */
#include "hosted.h"
#include "io/format.h"
#include "io/output.h"

#define STEPS_BETWEEN_LOOKS 256 /* for a blow-up, which costs a pass over the state */

void fsc_field_close(fsc_field *handle)
{
    hosted *h = handle && !hosted_is_inherited(handle) ? hosted_enter(handle, "fsc_field_close") : NULL;
    if (!h)
        return;
    const uint64_t id = h->id;
    hosted_close(h);
    hosted_leave(h, FSC_OK);
    delivery_end(id);
}

static fsc_status query(hosted *h, fsc_field_info *out, size_t size)
{
    const simulation_info now = simulation_describe(h->simulation);
    const bool on_gpu = h->device.kind == DEVICE_CUDA;
    const fsc_field_info info = {.name = now.equation->name,
                                 .width = now.field.width,
                                 .height = now.field.height / MAX(now.field.layers, 1),
                                 .depth = now.field.layers,
                                 .steps = now.field.step,
                                 .boundary = now.settings.clamp ? FSC_BOUNDARY_CLAMP : FSC_BOUNDARY_PERIODIC,
                                 .seed = now.settings.seed,
                                 .compute = on_gpu ? FSC_COMPUTE_CUDA : FSC_COMPUTE_CPU,
                                 .device = on_gpu ? h->device.info.device : -1,
                                 .fusion_depth = now.field.fusion_depth,
                                 .shown = equation_quantity_name(&now.equation->info, now.settings.shown),
                                 .warnings = h->warnings};
    if (!out)
        return HOSTED_REFUSE(h, "there is no fsc_field_info to fill in");
    copy_versioned(out, size, &info, sizeof info);
    return FSC_OK;
}

fsc_status fsc_field_query_at(fsc_field *handle, fsc_field_info *out, size_t out_size)
{
    hosted *h = hosted_enter(handle, "fsc_field_query");
    return h ? hosted_leave(h, query(h, out, out_size)) : FSC_ERROR_MISUSE;
}

static const char *name_at(const equation_info *info, fsc_names kind, size_t index)
{
    switch (kind) {
    case FSC_NAMES_CHANNELS:
        return index < (size_t)info->channel_count ? info->channels[index] : NULL;
    case FSC_NAMES_INPUTS:
        return index < (size_t)info->input_count ? info->inputs[index] : NULL;
    case FSC_NAMES_QUANTITIES:
        return index < (size_t)equation_quantity_count(info) ? equation_quantity_name(info, (int)index)
                                                             : NULL;
    case FSC_NAMES_PARAMETERS:
        return index < (size_t)info->param_count ? info->params[index].name : NULL;
    case FSC_NAMES_MEASURES:
        return index < (size_t)info->measure_count ? info->measures[index].name : NULL;
    default:
        return NULL;
    }
}

const char *fsc_field_name(fsc_field *handle, fsc_names kind, size_t index)
{
    hosted *h = hosted_enter(handle, "fsc_field_name");
    if (!h)
        return NULL;
    const char *name = name_at(&simulation_describe(h->simulation).equation->info, kind, index);
    hosted_leave(h, FSC_OK);
    return name;
}

static fsc_status step(hosted *h, int64_t steps)
{
    if (steps < 0 || steps > MOST_STEPS)
        return HOSTED_REFUSE(h, "a call takes 0 to %lld steps, not %lld", MOST_STEPS, (long long)steps);
    if (steps)
        TRY(loans_detach(h, false));
    while (steps > 0 && !(h->stop && *h->stop)) {
        const long long now = MIN(steps, simulation_steps_at_a_time(h->simulation));
        TRY(simulation_advance(h->simulation, now, NULL));
        h->unchecked_steps += now;
        steps -= now;
    }
    if (h->unchecked_steps < STEPS_BETWEEN_LOOKS)
        return FSC_OK;
    h->unchecked_steps = 0;
    return simulation_look_for_blow_up(h->simulation, &h->reporter);
}

fsc_status fsc_field_step(fsc_field *handle, int64_t steps)
{
    hosted *h = hosted_enter(handle, "fsc_field_step");
    return h ? hosted_leave(h, step(h, steps)) : FSC_ERROR_MISUSE;
}

static fsc_status set_parameter(hosted *h, const char *name, double value)
{
    parameter_value given = {.value = (float)value};
    failure why;
    int index;
    TEXT_SET(given.name, "%s", name ? name : "");
    TRY(hosted_explain(h, simulation_check_parameter(h->simulation, &given, &index, &why), &why));
    simulation_set_parameter(h->simulation, index, given.value);
    return FSC_OK;
}

fsc_status fsc_field_set_parameter(fsc_field *handle, const char *name, double value)
{
    hosted *h = hosted_enter(handle, "fsc_field_set_parameter");
    return h ? hosted_leave(h, set_parameter(h, name, value)) : FSC_ERROR_MISUSE;
}

static fsc_status get_parameter(hosted *h, const char *name, double *value)
{
    const simulation_info now = simulation_describe(h->simulation);
    const int index = equation_find_param(&now.equation->info, name);
    if (index < 0)
        return HOSTED_REFUSE(h, "%s has no parameter '%s'; it has %s", now.equation->name, name,
                             equation_list_params(&now.equation->info).text);
    if (!value)
        return HOSTED_REFUSE(h, "there is no place for the value");
    *value = now.settings.params[index];
    return FSC_OK;
}

fsc_status fsc_field_get_parameter(fsc_field *handle, const char *name, double *value)
{
    hosted *h = hosted_enter(handle, "fsc_field_get_parameter");
    return h ? hosted_leave(h, get_parameter(h, name ? name : "", value)) : FSC_ERROR_MISUSE;
}

static fsc_status measure(hosted *h, const char *name, double *value)
{
    const equation *e = simulation_describe(h->simulation).equation;
    const int index = equation_find_measure(&e->info, name);
    failure why = {""};
    if (index < 0)
        return HOSTED_REFUSE(h, "%s has no MEASURE or PROBE '%s'; it has %s", e->name, name,
                             equation_list_measures(&e->info).text);
    if (!value)
        return HOSTED_REFUSE(h, "there is no place for the value");
    TRY(loans_settle(h));
    return hosted_explain(h, field_measure_one(simulation_source(h->simulation).field, index, value, &why),
                          &why);
}

fsc_status fsc_field_measure(fsc_field *handle, const char *name, double *value)
{
    hosted *h = hosted_enter(handle, "fsc_field_measure");
    return h ? hosted_leave(h, measure(h, name ? name : "", value)) : FSC_ERROR_MISUSE;
}

static fsc_status save(hosted *h, const char *path, save_outcome *outcome)
{
    failure why = {""};
    if (!path || !*path || strlen(path) >= OS_PATH_MAX)
        return HOSTED_REFUSE(h, "a checkpoint's path has 1 to %d bytes", OS_PATH_MAX - 1);
    TRY(hosted_explain(h, output_check(path, &why), &why));
    TRY(hosted_explain(h, format_check_contents(path, FORMAT_NPZ, &why), &why));
    TRY(loans_settle(h));
    TRY(hosted_explain(h, simulation_save(h->simulation, path, outcome, &why), &why));
    if (outcome->refused)
        return report(&h->reporter,
                      (finding){RULE_WRITE_FAILED, .fix = "To keep this state too, give it a new name."},
                      "the field is not finite, so %s is left as it was", path);
    return FSC_OK;
}

fsc_status fsc_field_save(fsc_field *handle, const char *path, char *kept_as, size_t size)
{
    hosted *h = hosted_enter(handle, "fsc_field_save");
    save_outcome outcome = {0};
    const fsc_status status = h ? hosted_leave(h, save(h, path, &outcome)) : FSC_ERROR_MISUSE;
    if (kept_as && size)
        text_format(kept_as, size, "%s", outcome.kept_as);
    return status;
}
