#include "options.h"

#include "io/data.h"
#include "option_table.h"
#include "run/console.h"

static fsc_status take_source(char *argument, options *o, failure *why)
{
    simulation_settings *s = &o->settings->simulation;
    reading r = {argument};
    o->sources[o->source_count++] = argument;
    if (*s->source)
        return FSC_OK;
    const char *expected = option_read_text(&r, s->source, sizeof s->source);
    return expected ? FAIL(why, FSC_ERROR_ARGUMENT, "the source '%.80s': expected %s", argument, expected)
                    : FSC_OK;
}

static fsc_status refuse_unknown(const char *argument, size_t length, failure *why)
{
    const char *name = argument + strspn(argument, "-"), *nearest = NULL;
    size_t best = 2;
    for (size_t i = 0; i < option_count; i++) {
        size_t shared = 0;
        while (option_table[i].name && name[shared] && name[shared] == option_table[i].name[shared])
            shared++;
        if (shared > best) {
            best = shared;
            nearest = option_table[i].name;
        }
    }
    return FAIL(why, FSC_ERROR_ARGUMENT, "unknown option %.*s; %s%s%s", (int)length, argument,
                nearest ? "did you mean --" : "see fieldscope --help", nearest ? nearest : "",
                nearest ? "?" : "");
}

/* As usual the last value counts, but a file is not dropped in silence. */
static fsc_status check_repeat(const option *opt, const char *text, const run_settings *s, failure *why)
{
    const char *before = (const char *)s + opt->member;
    if (opt->size != OS_PATH_MAX || !*before || strcmp(before, text) == 0)
        return FSC_OK;
    if (before == s->simulation.init && name_before_file(text))
        return FSC_OK;
    if (before == s->simulation.init || before == s->simulation.resume)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s is given twice, as %s and %s; give one", opt->name, before,
                    text);
    complain(0, "--%s is given twice; %s is written, and %s is not", opt->name, text, before);
    return FSC_OK;
}

static fsc_status parse_one(int count, char **arguments, int *index, options *o, failure *why)
{
    char *argument = arguments[(*index)++];
    if (argument[0] != '-')
        return take_source(argument, o, why);
    const size_t length = strcspn(argument, "=");
    const option *opt = argument[1] == '-' ? option_find(argument + 2, length - 2) : NULL;
    if (!opt)
        return refuse_unknown(argument, length, why);
    reading r = {.text = argument[length] ? argument + length + 1 : NULL};
    if (opt->value && !r.text && *index < count && strncmp(arguments[*index], "--", 2) != 0)
        r.text = arguments[(*index)++];
    if (!opt->value != !r.text)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s %s%s", opt->name,
                    opt->value ? "needs a value: " : "takes no value", opt->value ? opt->value : "");
    TRY(check_repeat(opt, r.text, o->settings, why));
    const char *expected = option_apply(opt, &r, o);
    return expected ? FAIL(why, FSC_ERROR_ARGUMENT, "--%s '%.300s': expected %s", opt->name, r.text, expected)
                    : FSC_OK;
}

static fsc_status check_sources(const options *o, failure *why)
{
    run_settings *s = o->settings;
    if (s->panes.of_files && o->source_count)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--show names files, so there can be no other source; move '%s' into its list",
                    s->simulation.source);
    if (s->panes.of_files)
        TEXT_SET(s->simulation.source, "%s", s->panes.names[0]);
    for (companion i = 0; i < COMPANIONS; i++) {
        if (s->panes.of_files && *s->with.names[i] && !s->with.is_file[i])
            return FAIL(why, FSC_ERROR_ARGUMENT, "--show names files, so --%s must too, such as %s",
                        companion_options[i], i < HEIGHT ? "u.npy,v.npy" : "land.npy");
        if (s->with.is_file[i] && !run_shows_data(s))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "--%s names files, so the source must be data too, such as speed.npy; a field takes "
                        "them as an INPUT",
                        companion_options[i]);
    }
    bool any_raw = run_shows_data(s) && !data_has_known_extension(s->simulation.source);
    for (int i = 1; i < o->source_count; i++) {
        const char *other = o->sources[i];
        if (!run_shows_data(s) || equation_is_builtin(other) || text_ends_with(other, ".field"))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "'%s' and '%s' are two sources; give one, or a series of data files",
                        s->simulation.source, other);
    }
    if (o->source_count > 1) {
        s->sources = (const char *const *)o->sources;
        s->source_count = o->source_count;
    }
    any_raw = any_raw || (*s->simulation.init && !data_has_known_extension(s->simulation.init));
    for (int i = 0; i < s->simulation.starts.count; i++)
        any_raw = any_raw || !data_has_known_extension(s->simulation.starts.items[i].file);
    if (s->simulation.raw.size[0] && !any_raw)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--raw is for a file with no header, and the run has none: those named like a format are "
                    "read as it");
    return FSC_OK;
}

static fsc_status check_together(const run_settings *o, int compute, failure *why)
{
    bool injects = false;
    for (int i = 0; i < RULE_COUNT; i++)
        injects = injects || o->inject_at[i];
    if (compute == COMPUTE_CPU && (o->transfer != FSC_TRANSFER_AUTO || o->device))
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s is for CUDA, and cannot go with --compute cpu",
                    o->device ? "device" : "transfer");
    const look *l = &o->look.look;
    if (l->scale.kind == FSC_LOG && l->low < l->high &&
        (l->low <= 0 || l->low < l->high * powl(10, -MOST_DECADES)))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--scale log needs a --range above 0, of at most %d decades; symlog takes any",
                    MOST_DECADES);
    if (l->profile != PROFILE_OFF && (o->read_as == DATA_COLOURS || o->read_as == DATA_POINTS))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--profile is of one number in each cell, and not of colours or points");
    if (*o->serve_host && o->serve_port == UNSET)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--serve-host needs --serve PORT");
    if (*o->simulation.init && *o->simulation.resume)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--init and --resume both set the state; give one");
    if (o->unguarded && !injects && (!run_is_live(o) || o->frames != UNSET))
        return FAIL(why, FSC_ERROR_ARGUMENT, "--unguarded needs a fault to make: add --inject FAULT");
    return FSC_OK;
}

fsc_status options_parse(int count, char **arguments, run_settings *out, failure *why)
{
    options o = {out, COMPUTE_AUTO, arguments};
    fsc_status status = FSC_OK;
    failure later;
    run_settings_init(out);
    for (int index = 0; index < count;) {
        const fsc_status one = parse_one(count, arguments, &index, &o, status == FSC_OK ? why : &later);
        status = status == FSC_OK ? one : status;
    }
    TRY(status);
    TRY(check_sources(&o, why));
    TRY(check_together(out, o.compute, why));
    const bool has_flow =
        *out->with.names[ARROW_X] || *out->with.names[TRACER_X] || out->read_as == DATA_VECTORS;
    if ((has_flow || *out->with.names[HEIGHT]) && !out->look.has_mode) {
        out->look.look.mode = *out->with.names[HEIGHT] ? FSC_VIEW_SURFACE : FSC_VIEW_FLAT;
        out->look.has_mode = true;
    }
    if (out->look.look.has_level && !out->look.has_mode) {
        out->look.look.mode = FSC_VIEW_ISO;
        out->look.has_mode = true;
    }
    if (o.compute != COMPUTE_AUTO && out->transfer == FSC_TRANSFER_AUTO)
        out->transfer = o.compute == COMPUTE_CPU ? FSC_TRANSFER_HOST : FSC_TRANSFER_CUDA;
    return FSC_OK;
}
