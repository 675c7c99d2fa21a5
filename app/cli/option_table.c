#include "option_table.h"

#include "io/data.h"
#include "io/output.h"
#include "serve/server.h"
#include "view/display.h"

#include <ctype.h>
#include <float.h>

/* Each reader returns what it expects if the text is not that, and otherwise NULL. */

const char *option_read_text(reading *r, char *to, size_t size)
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

size_t name_before_file(const char *text)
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
        return option_read_text(r, s->init, sizeof s->init);
    if (s->starts.count == MOST_STARTS)
        return "no more files than a field has channels and inputs";
    reading file = {r->text + length + 1};
    if (option_read_text(&file, s->starts.items[s->starts.count].file, sizeof s->starts.items[0].file)) {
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
               ? option_read_text(r, o->settings->outputs.frames, OS_PATH_MAX)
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

#define HEADING(title, note)                                                                                 \
    {                                                                                                        \
        .help = (title), .value = (note)                                                                     \
    }
#define LOOK(reader) .read_look = (reader)
#define STORED(name) .member = offsetof(run_settings, name), .size = sizeof((run_settings *)0)->name

/* A help text has at most 65 characters, so that its line fits 100 columns. */
const option option_table[] = {
    HEADING("The field", NULL),
    {"size", "WxH[xD]", "cells along each axis, from 1x1 (256x256*; in 3D 64x64x64*)", read_size},
    {"set", "NAME=VALUE", "set a parameter; `fieldscope list fields` shows them", read_setting},
    {"seed", "N", "the seed of the random numbers (0)", read_seed},
    {"init", "[NAME=]FILE", "the initial state, or one channel or input; it sets the size too", read_init,
     STORED(simulation.init)},
    {"boundary", "periodic|clamp", "what lies past the edge (periodic*)", read_boundary},
    {"steps-per-frame", "K", "steps before each frame; may be 0 (1*)", read_steps},
    {"frames", "N", "stop after N frames (1 when headless, otherwise no limit)", read_frames},
    {"until", "NAME<VALUE|NAME>VALUE", "stop once a measure or probe passes that value; put it in quotes",
     read_until},
    HEADING(
        "Data from files",
        "A scalar array is (H, W), rgb is (H, W, 3 or 4), vector is (H, W, 2), and points is (N, 2 to 4)."),
    {"as", "scalar|rgb|vector|points", "what the array holds (scalar)", read_kind},
    {"raw", "TYPE:WxH[xD]", "how to read a file with no header, such as float32:640x480", read_raw},
    {"slice", "N", "which slice of a 3D array, counted from 0 (0)", read_slice},
    {"play", NULL, "show the next slice, or the next file of a series, in each frame", STORED(play)},
    HEADING("The path", NULL),
    {"compute", "auto|cuda|cpu", "where the steps run (auto)", read_compute},
    {"transfer", "auto|zero-copy|staged", "how vertices get to the graphics buffer (auto)", read_transfer},
    {"graphics", "gl|d3d11", "the graphics API (d3d11 on Windows, otherwise gl)", read_graphics},
    {"device", "N", "the CUDA device (the one that draws)", read_device},
    HEADING("The window", NULL),
    {"headless", NULL, "run with no window and no display", STORED(headless)},
    {"serve", "PORT", "watch in a browser instead of a window; 0 for any free port", read_port},
    {"serve-host", "ADDRESS", "the address that --serve listens on (127.0.0.1)", STORED(serve_host)},
    {"resolution", "WxH", "the picture's size in pixels (1280x720)", read_resolution},
    {"position", "X,Y", "where the window opens", read_position},
    {"theme", "dark|light", "the background (dark)", LOOK(look_read_theme)},
    {"no-hud", NULL, "leave out all text and the colour bar", STORED(no_hud)},
    {"plot", NULL, "plot the measures and probes beside the picture", STORED(plot)},
    {"sliders", NULL, "show a slider for each parameter beside the picture", STORED(sliders)},
    HEADING("The picture", NULL),
    {"view", "NAME", "surface, flat, wire, points or line; for 3D, see below (surface*)",
     LOOK(look_read_mode)},
    {"colormap", "NAME", "see `fieldscope list colormaps`; NAME_r reverses one (viridis*)",
     LOOK(look_read_colormap)},
    {"range", "LO:HI|pLO:pHI|shared", "colour range: values, percentiles, or one for all panes (auto*)",
     LOOK(look_read_range)},
    {"scale", "linear|log|symlog[:T]", "the scale of the colours and heights (linear*)",
     LOOK(look_read_scale)},
    {"label", "TEXT", "the colour bar's caption", LOOK(look_read_label)},
    {"extent", "X0:X1[,Y0:Y1]|cells", "draw axes, from the first cell to the last; in 3D add ,Z0:Z1",
     LOOK(look_read_extent)},
    {"profile", "row[:N]|column[:N]", "plot one row or column under the picture", LOOK(look_read_profile)},
    {"reduce", "auto|mean|max|min", "how a block of cells is drawn (auto: its mean, or a rare extreme)",
     LOOK(look_read_reduce)},
    {"relief", "F", "the surface's height over its width (0.14*)", LOOK(look_read_relief)},
    {"camera", "AZ,EL,ZOOM[,X,Y]", "azimuth, elevation, zoom and point looked at (24,38,1,0.5,0.5)",
     LOOK(look_read_camera)},
    {"detail", "N", "about N x N vertices in a surface (512; 256 in a software window)", read_detail},
    HEADING(
        "Several quantities",
        "Each of A, B, X, Y and NAME is a quantity of the field, an array or slice of the data, or a file."),
    {"show", "A[,B...]", "show each in a pane of its own", read_panes},
    {"arrows", "X,Y|none", "draw a vector field as arrows on the flat view (none*)", read_arrows},
    {"arrow-scale", "V|auto", "the value of the longest arrow (auto)", LOOK(look_read_arrow_scale)},
    {"tracers", "X,Y|none", "draw a vector field as moving particles on the flat view (none*)", read_tracers},
    {"tracer-count", "N|auto", "the number of particles (auto)", LOOK(look_read_tracer_count)},
    {"tracer-step", "CELLS|auto", "how far a flow of 1 goes in a step, or in a frame of data (auto*)",
     LOOK(look_read_tracer_step)},
    {"height", "NAME|none", "take the surface's height from another quantity (none*)", read_height},
    {"mask", "NAME|none", "leave blank the cells where this is not 0 (none*)", read_mask},
    HEADING(
        "Three dimensions",
        "Use --view volume, iso or slices; the other views show one slice. A 3D field starts as a volume*."),
    {"level", "V|auto", "the isosurface's value (auto*: the middle of the colour range)",
     LOOK(look_read_level)},
    {"opacity", "F", "the volume's opacity (1); --reduce max, min or mean projects it",
     LOOK(look_read_opacity)},
    {"clip", "X0:X1,Y0:Y1,Z0:Z1", "the part that is seen, as fractions of each side (0:1,0:1,0:1)",
     LOOK(look_read_clip)},
    {"cuts", "X,Y,Z", "where the slices are, as fractions of each side (0.5,0.5,0.5)", LOOK(look_read_cuts)},
    {"box", "X,Y,Z|auto", "the box's proportions (auto: those of the extent or the cells)",
     LOOK(look_read_box)},
    HEADING("Output", "A dump is written at the end, or for each frame if its name has %d or %04d in it."),
    {"dump-frames", "F.png", "the picture", read_pattern, STORED(outputs.frames)},
    {"dump-field", "F.npy", "the state, as (channels, H, W)", STORED(outputs.field)},
    {"dump-shown", "F.npy", "the shown quantity, as (H, W)", STORED(outputs.shown)},
    {"dump-vertices", "F.npy", "the vertices, as (rows, columns, [x, y, value, light])",
     STORED(outputs.vertices)},
    {"series", "F.csv", "the measures and probes, at the start and for each frame", STORED(outputs.series)},
    {"record", "F.mp4", "a video, through ffmpeg", STORED(outputs.video)},
    {"report", "F.json", "what happened; it is written after a failure too", STORED(outputs.report)},
    {"checkpoint", "F", "save the run at intervals, on a signal and at the end", STORED(outputs.checkpoint)},
    {"checkpoint-every", "SECONDS", "the interval between checkpoints; 0 for never (60)", read_interval},
    {"resume", "F", "go on from a checkpoint", STORED(simulation.resume)},
    HEADING("The fault lab", NULL),
    {"inject", "FAULT[@FRAME]", "make a mistake from that frame (1) on, with deep checks", read_fault},
    {"unguarded", NULL, "also make the mistake on the bare driver, in a child process", STORED(unguarded)},
    {"checks", "basic|deep", "how closely each interop call is checked (basic)", read_checks},
};
const size_t option_count = COUNT(option_table);

const option *option_find(const char *name, size_t length)
{
    for (size_t i = 0; i < option_count; i++)
        if (option_table[i].name && strlen(option_table[i].name) == length &&
            strncmp(option_table[i].name, name, length) == 0)
            return &option_table[i];
    return NULL;
}

const char *option_apply(const option *opt, reading *r, options *o)
{
    char *member = (char *)o->settings + opt->member;
    if (opt->read)
        return opt->read(r, o);
    if (opt->read_look)
        return opt->read_look(r, &o->settings->look);
    if (opt->value)
        return option_read_text(r, member, opt->size);
    *(bool *)member = true;
    return NULL;
}
