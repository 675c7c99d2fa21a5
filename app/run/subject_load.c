/* From options to a subject that is ready to start. */
#include "run/subject.h"

#include "platform/files.h"

#include <stdlib.h>

static fsc_status refuse_source(const char *source, failure *why)
{
    char names[256] = "";
    for (const builtin_field *each = builtin_fields; each->name; each++)
        TEXT_ADD(names, "%s%s", each == builtin_fields ? "" : ", ", each->name);
    return FAIL(why, FSC_ERROR_ARGUMENT,
                "'%s' is neither a built-in field (%s) nor a .field, .npy, .npz or .png file", source, names);
}

static fsc_status check_slice(const subject *s, const char *name, failure *why)
{
    if (s->options.slice < s->data.slices)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "--slice %lld: %s has shape %s, so its slices are 0 to %d",
                s->options.slice, name, shape_format(&s->data.stored).text, s->data.slices - 1);
}

static fsc_status take_size_from_data(subject *s, const char *name, failure *why)
{
    const int *asked = s->options.wanted.size;
    if (asked[0] && (asked[0] != s->data.width || asked[1] != s->data.height))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--size %dx%d disagrees with %s, which is %dx%d; leave --size out", asked[0], asked[1],
                    name, s->data.width, s->data.height);
    s->wanted.size[0] = s->data.width;
    s->wanted.size[1] = s->data.height;
    return FSC_OK;
}

static fsc_status load_data(subject *s, failure *why)
{
    const options *o = &s->options;
    const char *misplaced = o->init                         ? "init"
                            : o->resume                     ? "resume"
                            : o->checkpoint                 ? "checkpoint"
                            : o->setting_count              ? "set"
                            : o->wanted.show                ? "show"
                            : o->inject_at[RULE_NON_FINITE] ? "inject non-finite"
                                                            : NULL;
    if (misplaced)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s is for a computed field, and %s is data to look at",
                    misplaced, o->source);
    TRY(data_load(o->source, &s->data, why));
    TRY(check_slice(s, o->source, why));
    const char *name = o->source + strlen(o->source);
    while (name > o->source && !strchr(OS_SEPARATORS, name[-1]))
        name--;
    TEXT_SET(s->name, "%s", name);
    s->wanted.steps_per_frame = 0;
    return take_size_from_data(s, o->source, why);
}

fsc_status subject_load_init(subject *s, failure *why)
{
    const options *o = &s->options;
    const int channels = s->rule->info.channel_count;
    TRY(data_load(o->init, &s->data, why));
    TRY(check_slice(s, o->init, why));
    if (o->slice == UNSET && !data_as_channels(&s->data, channels) && s->data.slices != 1 &&
        s->data.slices != channels)
        return FAIL(
            why, FSC_ERROR_ARGUMENT,
            "%s has shape %s, but %s has %d channel%s: give (H, W) or (%d, H, W), or choose one with --slice",
            o->init, shape_format(&s->data.stored).text, s->name, channels, channels == 1 ? "" : "s",
            channels);
    return take_size_from_data(s, o->init, why);
}

static fsc_status check_resumed(subject *s, failure *why)
{
    const options *o = &s->options;
    const checkpoint *c = &s->resumed;
    const rule_info *info = &s->rule->info;
    bool same_channels = c->channel_count == info->channel_count;
    for (int i = 0; same_channels && i < c->channel_count; i++)
        same_channels = strcmp(c->channels[i], info->channels[i]) == 0;
    if (strcmp(c->field, s->name) != 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is a checkpoint of the field '%s', not of '%s'", o->resume,
                    c->field, s->name);
    if (!same_channels)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s was saved when the field '%s' had other channels", o->resume,
                    c->field);
    if ((o->boundary != UNSET && o->boundary != c->clamp) || (o->seed != UNSET && o->seed != c->seed))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s was run with --boundary %s and --seed %lld, which a resumed run keeps", o->resume,
                    c->clamp ? "clamp" : "periodic", c->seed);
    return take_size_from_data(s, o->resume, why);
}

static fsc_status set_parameter(subject *s, const char *setting, failure *why)
{
    const rule_info *info = &s->rule->info;
    char name[64], names[1200] = "";
    double number = 0;
    const char *equals = strchr(setting, '=');
    TEXT_SET(name, "%.*s", (int)(equals - setting), setting);
    parse_number(equals + 1, &number);
    const int index = rule_find_param(info, name);
    const float value = (float)number;
    for (int i = 0; i < info->param_count; i++)
        TEXT_ADD(names, "%s%s", i ? ", " : "", info->params[i].name);
    if (index < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--set %s: %s has no parameter '%s'; it has %s", setting,
                    s->name, name, *names ? names : "none");
    const rule_param *param = &info->params[index];
    if (value < param->low || value > param->high)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--set %s: %s takes %s from %g to %g", setting, s->name, name,
                    param->low, param->high);
    s->params[index] = value;
    return FSC_OK;
}

static fsc_status choose_parameters(subject *s, failure *why)
{
    const rule_info *info = &s->rule->info;
    for (int i = 0; i < info->param_count; i++) {
        s->params[i] = info->params[i].value;
        for (int saved = 0; saved < s->resumed.param_count; saved++)
            if (strcmp(s->resumed.param_names[saved], info->params[i].name) == 0)
                s->params[i] = s->resumed.params[saved];
    }
    for (int i = 0; i < s->options.setting_count; i++)
        TRY(set_parameter(s, s->options.settings[i], why));
    if (!s->wanted.show || rule_find_quantity(info, s->wanted.show) >= 0)
        return FSC_OK;
    char names[1200] = "";
    for (int i = 0; i < rule_quantity_count(info); i++)
        TEXT_ADD(names, "%s%s", i ? ", " : "", rule_quantity_name(info, i));
    return FAIL(why, FSC_ERROR_ARGUMENT, "--show '%s': %s can show %s", s->wanted.show, s->name, names);
}

static fsc_status load_field(subject *s, failure *why)
{
    const options *o = &s->options;
    const char *source = o->source ? o->source : DEFAULT_FIELD;
    if (o->resume) {
        TRY(checkpoint_read(o->resume, &s->resumed, &s->data, why));
        source = o->source ? o->source : s->resumed.field;
        if (!o->source && !rule_is_builtin(source))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s is a checkpoint of '%s'; name its file too: fieldscope %s.field --resume %s",
                        o->resume, source, source, o->resume);
    }
    if (!rule_is_builtin(source) && !text_ends_with(source, ".field"))
        return refuse_source(source, why);
    TRY((rule_is_builtin(source) ? rule_open_builtin : rule_open_file)(source, &s->rule, why));
    TEXT_SET(s->name, "%s", s->rule->name);
    TRY(preferences_from_rule(&s->wanted, &s->rule->info, s->rule->path, why));
    TRY(choose_parameters(s, why));
    if (o->slice != UNSET && !o->init)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--slice needs a 3D array, as the source or in --init");
    return o->resume ? check_resumed(s, why) : o->init ? subject_load_init(s, why) : FSC_OK;
}

fsc_status subject_load(const options *o, subject **out, failure *why)
{
    subject *s = *out = calloc(1, sizeof *s);
    if (!s)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left");
    s->options = *o;
    s->wanted = o->wanted;
    s->slice = (int)MAX(o->slice, 0);
    const fsc_status status = o->source && data_is_spec(o->source) ? load_data(s, why) : load_field(s, why);
    if (status != FSC_OK) {
        subject_close(s);
        *out = NULL;
        return status;
    }
    preferences *p = &s->wanted;
    if (p->size[0] == 0)
        p->size[0] = p->size[1] = DEFAULT_SIDE;
    p->steps_per_frame = p->steps_per_frame == UNSET ? 1 : p->steps_per_frame;
    p->view = MAX(p->view, 0);
    p->colormap = MAX(p->colormap, 0);
    p->relief = p->relief < 0 ? DEFAULT_RELIEF : p->relief;
    return FSC_OK;
}
