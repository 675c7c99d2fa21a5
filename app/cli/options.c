#include "options.h"

#include "io/data.h"
#include "io/output.h"
#include "run/console.h"
#include "serve/server.h"
#include "view/display.h"

#include <ctype.h>
#include <float.h>

enum { COMPUTE_AUTO, COMPUTE_CUDA, COMPUTE_CPU };

typedef struct {
    run_settings *settings;
    int compute;    /* goes into the transfer, once both are known */
    char **sources; /* the first of the arguments, which are used again once they have been read */
    int source_count;
} options;

/* Each reader returns what it expects if the text is not that, and otherwise NULL. */

static const char *read_text(reading *r, char *to, size_t size)
{
    if (*r->text && strlen(r->text) < size) {
        text_format(to, size, "%s", r->text);
        return NULL;
    }
    TEXT_SET(r->expected, "1 to %zu bytes", size - 1);
    return r->expected;
}

static const char *read_size(reading *r, options *o)
{
    return simulation_read_size(r, o->settings->simulation.size);
}

static const char *read_setting(reading *r, options *o)
{
    const char *equals = strchr(r->text, '=');
    double value;
    if (!equals || equals == r->text || !parse_number(equals + 1, &value) || fabs(value) > FLT_MAX)
        return "NAME=VALUE with a finite number, such as feed=0.03";
    simulation_settings *s = &o->settings->simulation;
    if (s->param_count == MAX_PARAMETER_VALUES)
        return "fewer settings";
    parameter_value *given = &s->params[s->param_count++];
    TEXT_SET(given->name, "%.*s", (int)(equals - r->text), r->text);
    given->value = (float)value;
    return NULL;
}

/* The length of the NAME in NAME=FILE; 0 if the text is not that, or is itself the name of a file. */
static size_t name_before_file(const char *text)
{
    char path[OS_PATH_MAX];
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    data_spec_path(text, path);
    return text[length] == '=' && os_file_stat(path).kind == OS_MISSING ? length : 0;
}

static const char *read_init(reading *r, options *o)
{
    simulation_settings *s = &o->settings->simulation;
    const size_t length = name_before_file(r->text);
    if (length == 0)
        return read_text(r, s->init, sizeof s->init);
    if (s->starts.count == MOST_STARTS)
        return "no more files than a field has channels and inputs";
    reading file = {r->text + length + 1};
    if (read_text(&file, s->starts.items[s->starts.count].file, sizeof s->starts.items[0].file)) {
        TEXT_SET(r->expected, "NAME=FILE, with a path of %s", file.expected);
        return r->expected;
    }
    text_format(s->starts.items[s->starts.count++].name, sizeof s->starts.items[0].name, "%.*s", (int)length,
                r->text);
    return NULL;
}

static const char *read_raw(reading *r, options *o)
{
    return raw_read_layout(r, &o->settings->simulation.raw);
}

static const char *read_panes(reading *r, options *o)
{
    const char *expected = pane_list_read(r, &o->settings->panes);
    TEXT_SET(o->settings->simulation.show, "%s", o->settings->panes.names[0]);
    return expected;
}

static const char *read_arrows(reading *r, options *o)
{
    return companion_list_read(r, ARROW_X, &o->settings->with);
}

static const char *read_tracers(reading *r, options *o)
{
    return companion_list_read(r, TRACER_X, &o->settings->with);
}

static const char *read_height(reading *r, options *o)
{
    return companion_list_read(r, HEIGHT, &o->settings->with);
}

static const char *read_mask(reading *r, options *o)
{
    return companion_list_read(r, MASK, &o->settings->with);
}

static const char *read_kind(reading *r, options *o)
{
    int choice = 0;
    const char *expected = READ_ONE_OF(r, &choice, "scalar", "rgb", "vector", "points");
    o->settings->read_as = (data_kind)(DATA_NUMBERS + choice);
    return expected;
}

static const char *read_until(reading *r, options *o)
{
    return until_read(r, &o->settings->until);
}

static const char *read_seed(reading *r, options *o)
{
    return read_whole(r, 0, UINT32_MAX, &o->settings->simulation.seed);
}

static const char *read_slice(reading *r, options *o)
{
    return read_whole(r, 0, FIELD_MAX_SIDE, &o->settings->simulation.slice);
}

static const char *read_boundary(reading *r, options *o)
{
    return simulation_read_boundary(r, &o->settings->simulation.boundary);
}

static const char *read_frames(reading *r, options *o)
{
    return read_whole(r, 1, MOST_STEPS, &o->settings->frames);
}

static const char *read_steps(reading *r, options *o)
{
    return simulation_read_steps(r, &o->settings->simulation.steps_per_frame);
}

static const char *read_compute(reading *r, options *o)
{
    return READ_ONE_OF(r, &o->compute, "auto", "cuda", "cpu");
}

static const char *read_transfer(reading *r, options *o)
{
    int choice = 0;
    const char *expected = READ_ONE_OF(r, &choice, "auto", "zero-copy", "staged");
    o->settings->transfer = (fsc_transfer)choice;
    return expected;
}

static const char *read_graphics(reading *r, options *o)
{
    int choice = 0;
    const char *expected = READ_ONE_OF(r, &choice, "gl", "d3d11");
    o->settings->graphics = choice ? FSC_GRAPHICS_D3D11 : FSC_GRAPHICS_GL;
    return expected;
}

static const char *read_device(reading *r, options *o)
{
    long long ordinal = 0;
    const char *expected = read_whole(r, 0, 9999, &ordinal);
    o->settings->device = FSC_DEVICE((int)ordinal);
    return expected;
}

static const char *read_checks(reading *r, options *o)
{
    int choice = 0;
    const char *expected = READ_ONE_OF(r, &choice, "basic", "deep");
    o->settings->checks = choice ? FSC_CHECKS_DEEP : FSC_CHECKS_BASIC;
    return expected;
}

static const char *read_port(reading *r, options *o)
{
    o->settings->headless = true;
    return read_whole(r, 0, MOST_PORT, &o->settings->serve_port);
}

static const char *read_resolution(reading *r, options *o)
{
    return read_pair(r, "xX", "1920x1080", 1, MAX_PICTURE_SIDE, o->settings->resolution);
}

static const char *read_position(reading *r, options *o)
{
    o->settings->has_position = true;
    return read_pair(r, ",", "100,50", -32000, 32000, o->settings->position);
}

static const char *read_detail(reading *r, options *o)
{
    long long side = 0;
    const char *expected = read_whole(r, 2, 4096, &side);
    o->settings->detail = (int)side;
    return expected;
}

static const char *read_pattern(reading *r, options *o)
{
    char path[8];
    bool numbered;
    return output_frame_path(r->text, 1, path, sizeof path, &numbered)
               ? read_text(r, o->settings->outputs.frames, OS_PATH_MAX)
               : "a path with at most one %d or %04d; write %% for a percent sign";
}

static const char *read_interval(reading *r, options *o)
{
    return parse_number(r->text, &o->settings->outputs.checkpoint_seconds) &&
                   o->settings->outputs.checkpoint_seconds >= 0
               ? NULL
               : "seconds, or 0 for never";
}

static const char *read_fault(reading *r, options *o)
{
    char name[64];
    const size_t length = strcspn(r->text, "@");
    double frame = 1;
    TEXT_SET(name, "%.*s", (int)length, r->text);
    const fsc_rule *fault = fsc_rule_find(name);
    if (!fault)
        return "one of the faults that `fieldscope list faults` names";
    if (!rule_is_fault((rule_id)(fault - fsc_rule_at(0))))
        return "one of the faults that `fieldscope list faults` names; that rule is diagnosed, but cannot be "
               "injected";
    if (r->text[length] &&
        !(parse_number(r->text + length + 1, &frame) && is_whole_within(frame, 1, MOST_STEPS)))
        return "FAULT or FAULT@FRAME, with frames counted from 1";
    o->settings->inject_at[fault - fsc_rule_at(0)] = (long long)frame;
    return NULL;
}

/* An option has one of the readers, or else stores its text, or with no value `true`, at `member`. */
typedef struct {
    const char *name, *value, *help;
    const char *(*read)(reading *, options *);
    const char *(*read_look)(reading *, look_choices *);
    size_t member, size;
} option;

#define HEADING(text)                                                                                        \
    {                                                                                                        \
        .help = (text)                                                                                       \
    }
#define LOOK(reader) .read_look = (reader)
#define STORED(name) .member = offsetof(run_settings, name), .size = sizeof((run_settings *)0)->name

static const option table[] = {
    HEADING("The field"),
    {"size", "WxH[xD]", "cells, from 1x1 (256x256 or 64x64x64, or the field's own)", read_size},
    {"set", "NAME=VALUE", "a parameter; `fieldscope list fields` shows them", read_setting},
    {"seed", "N", "the random start (0)", read_seed},
    {"init", "[NAME=]FILE", "the initial state, or one channel or input; it also sets the size", read_init,
     STORED(simulation.init)},
    {"slice", "N", "which slice of a 3D array, from 0 (0)", read_slice},
    {"raw", "TYPE:WxH[xD]", "how to read a file with no header, such as float32:640x480", read_raw},
    {"as", "scalar|rgb|vector|points", "how to read data: (H, W), (H, W, 3 or 4), (H, W, 2) or (N, 2 to 4)",
     read_kind},
    {"play", NULL, "a slice, or a file of a series, for each frame", STORED(play)},
    {"boundary", "periodic|clamp", "what lies past the edge (periodic, or the field's own)", read_boundary},
    {"frames", "N", "stop after N frames (1 when headless; otherwise never)", read_frames},
    {"until", "NAME<VALUE|NAME>VALUE", "stop at the first frame where a measure or probe is so; quote it",
     read_until},
    {"steps-per-frame", "K", "steps before each draw; may be 0 (1, or the field's own)", read_steps},
    HEADING("The path"),
    {"compute", "auto|cuda|cpu", "where steps run (auto)", read_compute},
    {"transfer", "auto|zero-copy|staged", "how vertices get to the graphics buffer (auto)", read_transfer},
    {"graphics", "gl|d3d11", "(d3d11 on Windows; otherwise gl)", read_graphics},
    {"device", "N", "the CUDA device (the one that draws)", read_device},
    HEADING("The picture"),
    {"headless", NULL, "no window and no display", STORED(headless)},
    {"serve", "PORT", "watch in a browser instead of a window; 0 for any free port", read_port},
    {"serve-host", "ADDRESS", "where that listens (127.0.0.1)", STORED(serve_host)},
    {"resolution", "WxH", "pixels (1280x720)", read_resolution},
    {"position", "X,Y", "where the window opens", read_position},
    {"view", "NAME", "surface, flat, wire, points, line; in 3D volume, iso, slices (the field's own)",
     LOOK(look_read_mode)},
    {"colormap", "NAME", "see `fieldscope list colormaps`; NAME_r reverses one (viridis, or the field's own)",
     LOOK(look_read_colormap)},
    {"range", "LO:HI|pLO:pHI|shared",
     "the colour range, its percentiles, or one for all panes (auto, or the field's)", LOOK(look_read_range)},
    {"scale", "linear|log|symlog[:T]", "of the colours and heights (linear, or the field's own)",
     LOOK(look_read_scale)},
    {"extent", "X0:X1[,Y0:Y1]|cells", "axes, from the first cell to the last; a third is z, in 3D",
     LOOK(look_read_extent)},
    {"label", "TEXT", "the colour bar's caption", LOOK(look_read_label)},
    {"profile", "row[:N]|column[:N]", "a curve along it, under the picture", LOOK(look_read_profile)},
    {"plot", NULL, "the measures and probes against the step, beside the picture", STORED(plot)},
    {"sliders", NULL, "for the parameters, likewise", STORED(sliders)},
    {"theme", "dark|light", "the background (dark)", LOOK(look_read_theme)},
    {"reduce", "auto|mean|max|min",
     "what stands for a block of cells (auto: the mean, but rare detail shows)", LOOK(look_read_reduce)},
    {"relief", "F", "the surface's height over its width (0.14, or the field's own)", LOOK(look_read_relief)},
    {"camera", "AZ,EL,ZOOM[,X,Y]", "angles, zoom and the point looked at (24,38,1,0.5,0.5)",
     LOOK(look_read_camera)},
    {"detail", "N", "the surface has about N x N vertices (512; 256 in a software window)", read_detail},
    {"no-hud", NULL, "no text and no colour bar", STORED(no_hud)},
    HEADING("Several quantities"),
    {"show", "A[,B...]", "a pane for each: quantities, arrays or slices of the source, or files", read_panes},
    {"arrows", "X,Y", "a vector field over the flat view, named likewise", read_arrows},
    {"arrow-scale", "V|auto", "the value of the longest arrow (auto)", LOOK(look_read_arrow_scale)},
    {"tracers", "X,Y|none", "likewise, as particles that it carries (the field's own)", read_tracers},
    {"tracer-count", "N|auto", "how many (auto)", LOOK(look_read_tracer_count)},
    {"tracer-step", "CELLS|auto", "how far a flow of 1 goes in a step, or a frame of data (the field's own)",
     LOOK(look_read_tracer_step)},
    {"height", "NAME", "the surface's height, where its colour is something else", read_height},
    {"mask", "NAME|none", "cells where it is not 0 are solid or missing (the field's own)", read_mask},
    HEADING("3D"),
    {"level", "V|auto", "the isosurface's value (the middle of the colour range)", LOOK(look_read_level)},
    {"opacity", "F", "of the volume (1); --reduce max, min or mean projects it instead",
     LOOK(look_read_opacity)},
    {"clip", "X0:X1,Y0:Y1,Z0:Z1", "the part that is seen, as shares of each side (0:1,0:1,0:1)",
     LOOK(look_read_clip)},
    {"cuts", "X,Y,Z", "where the slices are, likewise (0.5,0.5,0.5)", LOOK(look_read_cuts)},
    {"box", "X,Y,Z|auto", "its proportions (those of the extent, or of the cells)", LOOK(look_read_box)},
    HEADING("Output"),
    {"dump-frames", "PATTERN", "a PNG for each frame with %d or %04d, else for the last", read_pattern,
     STORED(outputs.frames)},
    {"dump-field", "F.npy", "the state as (channels, H, W); at the end, or with %d for each frame",
     STORED(outputs.field)},
    {"dump-shown", "F.npy", "likewise, the shown quantity as (H, W)", STORED(outputs.shown)},
    {"dump-vertices", "F.npy", "likewise, (rows, columns, [x, y, value, light])", STORED(outputs.vertices)},
    {"series", "F.csv", "the measures and probes, at the start and for each frame", STORED(outputs.series)},
    {"record", "F.mp4", "a video, through ffmpeg", STORED(outputs.video)},
    {"checkpoint", "F", "save the run at intervals, on a signal and at the end", STORED(outputs.checkpoint)},
    {"checkpoint-every", "SECONDS", "that interval; 0 for never (60)", read_interval},
    {"resume", "F", "go on from a checkpoint", STORED(simulation.resume)},
    {"report", "F.json", "what happened, written on failure too", STORED(outputs.report)},
    HEADING("The fault lab"),
    {"inject", "FAULT[@FRAME]", "make a mistake from that frame (1) on, with deep checks", read_fault},
    {"unguarded", NULL, "also make it on the bare driver, in a child process", STORED(unguarded)},
    {"checks", "basic|deep", "(basic)", read_checks},
};

static const option *find_option(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT(table); i++)
        if (table[i].name && strlen(table[i].name) == length && strncmp(table[i].name, name, length) == 0)
            return &table[i];
    return NULL;
}

static const char *apply(const option *opt, reading *r, options *o)
{
    char *member = (char *)o->settings + opt->member;
    if (opt->read)
        return opt->read(r, o);
    if (opt->read_look)
        return opt->read_look(r, &o->settings->look);
    if (opt->value)
        return read_text(r, member, opt->size);
    *(bool *)member = true;
    return NULL;
}

static fsc_status take_source(char *argument, options *o, failure *why)
{
    simulation_settings *s = &o->settings->simulation;
    reading r = {argument};
    o->sources[o->source_count++] = argument;
    if (*s->source)
        return FSC_OK;
    const char *expected = read_text(&r, s->source, sizeof s->source);
    return expected ? FAIL(why, FSC_ERROR_ARGUMENT, "the source '%.80s': expected %s", argument, expected)
                    : FSC_OK;
}

static fsc_status refuse_unknown(const char *argument, size_t length, failure *why)
{
    const char *name = argument + strspn(argument, "-"), *nearest = NULL;
    size_t best = 2;
    for (size_t i = 0; i < COUNT(table); i++) {
        size_t shared = 0;
        while (table[i].name && name[shared] && name[shared] == table[i].name[shared])
            shared++;
        if (shared > best) {
            best = shared;
            nearest = table[i].name;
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
    const option *opt = argument[1] == '-' ? find_option(argument + 2, length - 2) : NULL;
    if (!opt)
        return refuse_unknown(argument, length, why);
    reading r = {.text = argument[length] ? argument + length + 1 : NULL};
    if (opt->value && !r.text && *index < count && strncmp(arguments[*index], "--", 2) != 0)
        r.text = arguments[(*index)++];
    if (!opt->value != !r.text)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s %s%s", opt->name,
                    opt->value ? "needs a value: " : "takes no value", opt->value ? opt->value : "");
    TRY(check_repeat(opt, r.text, o->settings, why));
    const char *expected = apply(opt, &r, o);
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

void options_print_help(void)
{
    puts("fieldscope shows a 2D or 3D field live from GPU memory, and explains CUDA-graphics mistakes.\n\n"
         "Usage\n"
         "  fieldscope [SOURCE] [options]    SOURCE is a built-in field (" DEFAULT_FIELD "), a .field file,\n"
         "                                   or data to look at: X.npy, X.png, X.tif, X.npz[:NAME], "
         "X.h5[:NAME],\n"
         "                                   X.nc[:NAME], X.mat[:NAME]. 'X.npy[3, ::2]' takes a part, and "
         "several\n"
         "                                   files or a quoted pattern make a series\n"
         "  fieldscope new NAME.field        write a starter for an equation of your own\n"
         "  fieldscope list fields|faults|colormaps [--json]\n"
         "  fieldscope doctor [--json]       test this machine, and say how to get the fastest path\n"
         "  fieldscope check [--checks basic|deep] [--leaks] [--ignore RULE[,RULE]] [--report F.json] -- "
         "PROGRAM [ARGS]\n"
         "                                   name the CUDA-OpenGL mistakes of any program (Linux)\n"
         "  fieldscope explain RULE          the cause and the fix behind a diagnostic\n"
         "  fieldscope compare A B [--tolerance T] [--diff OUT.png]    two frames, or two arrays\n"
         "  fieldscope bench [transfer|frame|stencil] [--json] [--quick]\n"
         "  fieldscope --help | --version\n\n"
         "Defaults are in parentheses. In the window, H lists the keys.");
    for (size_t i = 0; i < COUNT(table); i++) {
        char usage[64];
        if (!table[i].name) {
            printf("\n%s\n", table[i].help);
        } else {
            TEXT_SET(usage, "--%s %s", table[i].name, table[i].value ? table[i].value : "");
            printf("  %-33s%s\n", usage, table[i].help);
        }
    }
    puts("\nExit status\n"
         "  2  a bad option, input or output path    3  this machine cannot do it\n"
         "  4  a fault was diagnosed in a run with --frames or --headless\n"
         "  1  compare found a difference            128 + N  stopped by signal N");
}
