/* From settings to a simulation that is ready to start. */
#include "simulation_state.h"

#include "dataset.h"
#include "io/data.h"

#include <stdlib.h>

#define DEFAULT_SIDE 256
#define DEFAULT_SIDE_IN_3D 64

const char *simulation_read_size(reading *r, int size[3])
{
    double sides[3];
    size[2] = 0;
    if (!parse_numbers(r->text, "xX", 3, sides))
        return read_pair(r, "xX", "512x256; or for a 3D field, three", 1, FIELD_MAX_SIDE, size);
    TEXT_SET(r->expected, "whole numbers from 1, with the width and the height times the depth each up to %d",
             FIELD_MAX_SIDE);
    for (int axis = 0; axis < 3; axis++) {
        if (!is_whole_within(sides[axis], 1, FIELD_MAX_SIDE))
            return r->expected;
        size[axis] = (int)sides[axis];
    }
    return size_rows(size) <= FIELD_MAX_SIDE ? NULL : r->expected;
}

static const char *misfit_of(const equation *e, const int size[3])
{
    return size[0] == 0 || (size[2] > 0) == e->info.is_3d ? NULL
           : e->info.is_3d                                ? "WxHxD, since the field is 3D"
                           : "WxH, since the field is 2D; a 3D one says DIMENSIONS(3)";
}

const char *simulation_read_steps(reading *r, long long *steps)
{
    return read_whole(r, 0, MOST_STEPS, steps);
}

const char *simulation_read_boundary(reading *r, int *clamp)
{
    return READ_ONE_OF(r, clamp, "periodic", "clamp");
}

fsc_status simulation_read_hints(const equation *e, simulation_settings *suggested, failure *why)
{
    reading size = {e->info.hints[HINT_SIZE]}, steps = {e->info.hints[HINT_STEPS_PER_FRAME]};
    reading boundary = {e->info.hints[HINT_BOUNDARY]};
    const char *show = e->info.hints[HINT_SHOW];
    *suggested = (simulation_settings){.size = {DEFAULT_SIDE, DEFAULT_SIDE}, .steps_per_frame = 1};
    for (int axis = 0; axis < 3 && e->info.is_3d; axis++)
        suggested->size[axis] = DEFAULT_SIDE_IN_3D;
    if (*size.text)
        TRY(equation_refuse_hint(e, HINT_SIZE, simulation_read_size(&size, suggested->size), why));
    TRY(equation_refuse_hint(e, HINT_SIZE, misfit_of(e, suggested->size), why));
    if (*steps.text)
        TRY(equation_refuse_hint(e, HINT_STEPS_PER_FRAME,
                                 simulation_read_steps(&steps, &suggested->steps_per_frame), why));
    if (*boundary.text)
        TRY(equation_refuse_hint(e, HINT_BOUNDARY, simulation_read_boundary(&boundary, &suggested->boundary),
                                 why));
    if (*show && equation_find_quantity(&e->info, show) < 0)
        return equation_refuse_hint(e, HINT_SHOW, "the name of a channel or a SHOW", why);
    TEXT_SET(suggested->show, "%s", *show ? show : equation_quantity_name(&e->info, 0));
    return FSC_OK;
}

static fsc_status refuse_source(const char *source, bool embedded, failure *why)
{
    char names[256] = "";
    for (const builtin_field *each = builtin_fields; each->name; each++)
        TEXT_ADD(names, "%s%s", each == builtin_fields ? "" : ", ", each->name);
    return FAIL(why, FSC_ERROR_ARGUMENT, "'%s' is neither a built-in field (%s) nor a .field%s file", source,
                names, embedded ? "" : " or data");
}

static const char *size_option(const simulation *s)
{
    return s->settings.embedded ? "the size" : "--size";
}

static fsc_status take_size_from_start(simulation *s, const char *name, failure *why)
{
    TRY(check_size(&s->start, s->settings.size, size_option(s), name, why));
    const source first = data_as_source(&s->start, 0);
    source_size(&first, s->settings.size);
    return FSC_OK;
}

static bool start_has_channels(simulation *s, int channels)
{
    return data_as_channels(&s->start, channels) || s->start.slices == channels;
}

static void lay_out_for_equation(simulation *s)
{
    s->init_channel_count = s->equation->info.channel_count;
    memcpy(s->init_channels, s->equation->info.channels, sizeof s->init_channels);
}

fsc_status simulation_load_init(simulation *s, failure *why)
{
    const char *init = s->settings.init;
    const int channels = s->equation->info.channel_count;
    TRY(data_load_as(init, &s->settings.raw, AS_FLOAT32, starts_kind(s), &s->start, why));
    TRY(check_slice(&s->start, starts_slice(s), init, why));
    if (starts_slice(s) == UNSET && !start_has_channels(s, s->init_channel_count) && s->start.slices != 1) {
        if (!start_has_channels(s, channels))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s has shape %s, but %s has %d channel%s: give (%sH, W) or (%d, %sH, W)%s", init,
                        shape_format(&s->start.stored).text, s->equation->name, channels,
                        channels == 1 ? "" : "s", s->start.layers ? "D, " : "", channels,
                        s->start.layers ? "D, " : "", s->start.layers ? "" : ", or choose one with --slice");
        lay_out_for_equation(s); /* the file has been edited along with the equation */
    }
    return take_size_from_start(s, init, why);
}

/* A checkpoint holds Unicode, so a byte of a file's name that is not UTF-8 comes back as '?'. */
static bool same_name(const char *a, const char *b)
{
    while (*a && *b)
        if (text_next_character(&a) != text_next_character(&b))
            return false;
    return *a == *b;
}

static fsc_status take_checkpoint(simulation *s, const checkpoint *c, failure *why)
{
    const simulation_settings *asked = &s->settings;
    const equation_info *info = &s->equation->info;
    bool same_channels = c->channel_count == info->channel_count;
    for (int i = 0; same_channels && i < c->channel_count; i++)
        same_channels = strcmp(c->channels[i], info->channels[i]) == 0;
    if (!same_name(c->field, s->equation->name))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is a checkpoint of the field '%s', not of '%s'",
                    asked->resume, c->field, s->equation->name);
    if ((s->start.layers > 0) != info->is_3d)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s was saved when the field '%s' was %s", asked->resume,
                    c->field, info->is_3d ? "2D" : "3D");
    if (!same_channels)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s was saved when the field '%s' had other channels",
                    asked->resume, c->field);
    if ((asked->boundary != UNSET && asked->boundary != c->clamp) ||
        (asked->seed != UNSET && asked->seed != c->seed))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    asked->embedded
                        ? "%s was run with the boundary %s and the seed %lld, which a resumed run keeps"
                        : "%s was run with --boundary %s and --seed %lld, which a resumed run keeps",
                    asked->resume, c->clamp ? "clamp" : "periodic", c->seed);
    s->initial.clamp = c->clamp;
    s->initial.seed = (unsigned)c->seed;
    s->initial_step = c->step;
    s->ancestor = asked->starts.count ? 0 : c->fingerprint; /* other inputs make another run */
    return take_size_from_start(s, asked->resume, why);
}

fsc_status simulation_check_parameter(const simulation *s, const parameter_value *given, int *index,
                                      failure *why)
{
    const equation_info *info = &s->equation->info;
    const char *option = s->settings.embedded ? "" : "--set ";
    *index = equation_find_param(info, given->name);
    if (*index < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s%s=%.7g: %s has no parameter '%s'; it has %s", option,
                    given->name, given->value, s->equation->name, given->name,
                    equation_list_params(info).text);
    const equation_param *param = &info->params[*index];
    if (!isfinite(given->value))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s must be a finite number that a float can hold", given->name);
    if (given->value < param->low || given->value > param->high)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s%s=%.7g: %s takes %s from %g to %g", option, given->name,
                    given->value, s->equation->name, given->name, param->low, param->high);
    return FSC_OK;
}

static fsc_status choose_parameters(simulation *s, const checkpoint *resumed, failure *why)
{
    const equation_info *info = &s->equation->info;
    for (int i = 0; i < info->param_count; i++) {
        s->initial.params[i] = info->params[i].value;
        for (int saved = 0; saved < resumed->param_count; saved++)
            if (strcmp(resumed->param_names[saved], info->params[i].name) == 0)
                s->initial.params[i] = resumed->params[saved];
    }
    for (int i = 0, index; i < s->settings.param_count; i++) {
        TRY(simulation_check_parameter(s, &s->settings.params[i], &index, why));
        s->initial.params[index] = s->settings.params[i].value;
    }
    return FSC_OK;
}

fsc_status simulation_find_quantity(const simulation *s, const char *option, const char *name, int *out,
                                    failure *why)
{
    const equation_info *info = &s->equation->info;
    *out = equation_find_quantity(info, name);
    if (*out >= 0)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "--%s '%s': %s can show %s", option, name, s->equation->name,
                equation_list_quantities(info, 0, equation_quantity_count(info)).text);
}

static fsc_status open_equation(simulation *s, const checkpoint *resumed, failure *why)
{
    const char *source = s->settings.source, *resume = s->settings.resume;
    if (!*source) {
        source = *resume ? resumed->field : DEFAULT_FIELD;
        if (!equation_is_builtin(source) && s->settings.embedded)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s is a checkpoint of '%s'; name its file %s.field too",
                        resume, source, source);
        if (!equation_is_builtin(source))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s is a checkpoint of '%s'; name its file too: fieldscope %s.field --resume %s",
                        resume, source, source, resume);
    }
    if (equation_is_builtin(source))
        return equation_open_builtin(source, &s->equation, why);
    return text_ends_with(source, ".field") ? equation_open_file(source, &s->equation, why)
                                            : refuse_source(source, s->settings.embedded, why);
}

static fsc_status load(simulation *s, failure *why)
{
    simulation_settings *asked = &s->settings, suggested;
    if (*asked->resume)
        TRY(checkpoint_read(asked->resume, &s->resumed, &s->start, &s->resumed_inputs, why));
    TRY(open_equation(s, &s->resumed, why));
    if (misfit_of(s->equation, asked->size))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s %s does not suit %s: expected %s", size_option(s),
                    text_size(asked->size).text, s->equation->name, misfit_of(s->equation, asked->size));
    lay_out_for_equation(s);
    TRY(simulation_read_hints(s->equation, &suggested, why));
    TRY(choose_parameters(s, &s->resumed, why));
    TRY(simulation_find_quantity(s, "show", *asked->show ? asked->show : suggested.show, &s->initial.shown,
                                 why));
    if (starts_slice(s) != UNSET && !*asked->init && asked->starts.count == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--slice needs a 3D array, as the source or in --init");
    s->initial.clamp = (asked->boundary == UNSET ? suggested.boundary : asked->boundary) > 0;
    s->initial.seed = (unsigned)MAX(asked->seed, 0);
    if (*asked->resume)
        TRY(take_checkpoint(s, &s->resumed, why));
    else if (*asked->init)
        TRY(simulation_load_init(s, why));
    TRY(starts_check_names(s, why));
    TRY(starts_load(s, s->equation, 0, why));
    TRY(starts_check_inputs(s, s->equation, starts_resumed_inputs(s), why));
    if (asked->size[0] == 0)
        memcpy(asked->size, suggested.size, sizeof asked->size);
    if (asked->size[2] && asked->slice >= asked->size[2])
        return FAIL(why, FSC_ERROR_ARGUMENT, "--slice %lld: the field's slices are 0 to %d", asked->slice,
                    asked->size[2] - 1);
    if (asked->steps_per_frame == UNSET)
        asked->steps_per_frame = suggested.steps_per_frame;
    return FSC_OK;
}

fsc_status simulation_load(const simulation_settings *settings, simulation **out, failure *why)
{
    return simulation_load_arrays(settings, NULL, out, why);
}

fsc_status simulation_load_arrays(const simulation_settings *settings, const source *arrays, simulation **out,
                                  failure *why)
{
    simulation *s = *out = calloc(1, sizeof *s);
    if (!s)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left");
    s->settings = *settings;
    s->arrays = arrays;
    const fsc_status status = load(s, why);
    if (status != FSC_OK) {
        simulation_close(s);
        *out = NULL;
    }
    return status;
}

obstacle simulation_cuda_obstacle(const simulation *s)
{
    cuda_driver cu;
    obstacle why = {0}, other;
    if (s->equation->builtin || !device_requirements(&(fsc_interop_desc){0}, &other) ||
        !cuda_load(&cu, &other))
        return why;
    /* Which GPU draws is not known yet, so it is enough that NVRTC serves one. */
    cuda_device gpu;
    failure cause;
    for (int ordinal = 0; ordinal < cu.device_count && cuda_describe(&cu, ordinal, &gpu) == 0; ordinal++) {
        if (equation_try_nvrtc((equation_target){gpu.architecture, cu.version}, &cause) == FSC_OK)
            return (obstacle){0};
        (void)OBSTRUCT(&why, "no-nvrtc", NVRTC_CURE, "%s", cause.text);
    }
    return why;
}

void simulation_close(simulation *s)
{
    if (!s)
        return;
    field_close(s->field);
    sampler_close(&s->totals);
    converter_close(&s->converter);
    equation_close(s->equation);
    starts_drop(s);
    free(s->latest.values);
    free(s->marked.values);
    free(s);
}
