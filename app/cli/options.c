#include "cli/options.h"

#include "view/colormap.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_STEPS 1000000000000LL

int exit_status_of(fsc_status status)
{
    return status == FSC_OK ? 0 : status == FSC_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_MACHINE;
}

/* ---- Values ---- */

/* Reads `count` numbers with one of `separators` between each two. */
static bool parse_numbers(const char *text, const char *separators, int count, double *out)
{
    for (int i = 0; i < count; i++) {
        /* strtod alone would read the "0x5" of a size as hexadecimal. */
        char digits[64], *end;
        const size_t length = strspn(text, "0123456789+-.eE");
        TEXT_SET(digits, "%.*s", (int)length, text);
        out[i] = strtod(digits, &end);
        text += length;
        if (length == 0 || length >= sizeof digits || *end || !isfinite(out[i]))
            return false;
        if (i + 1 < count && !(*text && strchr(separators, *text++)))
            return false;
    }
    return *text == '\0';
}

bool parse_number(const char *text, double *out)
{
    return parse_numbers(text, "", 1, out);
}

static bool whole_within(double value, double low, double high)
{
    return value >= low && value <= high && value == floor(value);
}

/* Each reader returns what it expects if the text is not that, and otherwise NULL. */
typedef struct {
    options *o;
    const char *text;
    char expected[512];
} reading;

static const char *read_whole(reading *r, long long low, long long high, long long *out)
{
    double value;
    if (parse_number(r->text, &value) && whole_within(value, (double)low, (double)high)) {
        *out = (long long)value;
        return NULL;
    }
    TEXT_SET(r->expected, "a whole number from %lld to %lld", low, high);
    return r->expected;
}

static const char *read_pair(reading *r, const char *separators, const char *example, int low, int high,
                             int *out)
{
    double sides[2];
    if (parse_numbers(r->text, separators, 2, sides) && whole_within(sides[0], low, high) &&
        whole_within(sides[1], low, high)) {
        out[0] = (int)sides[0];
        out[1] = (int)sides[1];
        return NULL;
    }
    TEXT_SET(r->expected, "two whole numbers from %d to %d, such as %s", low, high, example);
    return r->expected;
}

static const char *read_choice(reading *r, const char *const *names, int count, int *out)
{
    r->expected[0] = '\0';
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], r->text) == 0) {
            *out = i;
            return NULL;
        }
        TEXT_ADD(r->expected, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    }
    return r->expected;
}

#define CHOOSE(r, out, ...)                                                                                  \
    read_choice(r, (const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})), out)

/* ---- Options ---- */

static const char *read_size(reading *r)
{
    return read_pair(r, "xX", "512x256", 1, FIELD_MAX_SIDE, r->o->wanted.size);
}

static const char *read_setting(reading *r)
{
    const char *equals = strchr(r->text, '=');
    double value;
    if (!equals || equals == r->text || !parse_number(equals + 1, &value) || fabs(value) > FLT_MAX)
        return "NAME=VALUE with a finite number, such as feed=0.03";
    if (r->o->setting_count == MAX_SETTINGS)
        return "fewer settings";
    r->o->settings[r->o->setting_count++] = r->text;
    return NULL;
}

static const char *read_seed(reading *r)
{
    return read_whole(r, 0, UINT32_MAX, &r->o->seed);
}

static const char *read_slice(reading *r)
{
    return read_whole(r, 0, FIELD_MAX_SIDE, &r->o->slice);
}

static const char *read_boundary(reading *r)
{
    return CHOOSE(r, &r->o->boundary, "periodic", "clamp");
}

static const char *read_frames(reading *r)
{
    return read_whole(r, 1, MOST_STEPS, &r->o->frames);
}

static const char *read_steps(reading *r)
{
    return read_whole(r, 0, MOST_STEPS, &r->o->wanted.steps_per_frame);
}

static const char *read_compute(reading *r)
{
    int choice = 0;
    const char *expected = CHOOSE(r, &choice, "auto", "cuda", "cpu");
    r->o->compute = (compute_choice)choice;
    return expected;
}

static const char *read_transfer(reading *r)
{
    int choice = 0;
    const char *expected = CHOOSE(r, &choice, "auto", "zero-copy", "staged");
    r->o->transfer = (fsc_transfer)choice;
    return expected;
}

static const char *read_graphics(reading *r)
{
    int choice = 0;
    const char *expected = CHOOSE(r, &choice, "gl", "d3d11");
    r->o->graphics = choice ? FSC_GRAPHICS_D3D11 : FSC_GRAPHICS_GL;
    return expected;
}

static const char *read_device(reading *r)
{
    long long ordinal = 0;
    const char *expected = read_whole(r, 0, 9999, &ordinal);
    r->o->device = FSC_DEVICE((int)ordinal);
    return expected;
}

static const char *read_checks(reading *r)
{
    int choice = 0;
    const char *expected = CHOOSE(r, &choice, "basic", "deep");
    r->o->deep = choice;
    return expected;
}

static const char *read_resolution(reading *r)
{
    return read_pair(r, "xX", "1920x1080", 1, MAX_PICTURE_SIDE, r->o->resolution);
}

static const char *read_position(reading *r)
{
    r->o->has_position = true;
    return read_pair(r, ",", "100,50", -32000, 32000, r->o->position);
}

static const char *read_view(reading *r)
{
    return read_choice(r, view_mode_names, COUNT(view_mode_names), &r->o->wanted.view);
}

static const char *read_colormap(reading *r)
{
    colormap_names(r->expected, sizeof r->expected);
    return (r->o->wanted.colormap = colormap_find(r->text)) < 0 ? r->expected : NULL;
}

static const char *read_range(reading *r)
{
    double ends[2] = {0, 0};
    preferences *p = &r->o->wanted;
    const bool automatic = strcmp(r->text, "auto") == 0;
    if (!automatic && !(parse_numbers(r->text, ":", 2, ends) &&
                        fmax(fabs(ends[0]), fabs(ends[1])) <= FLT_MAX && (float)ends[0] < (float)ends[1]))
        return "LO:HI with LO below HI, such as -1:1, or auto";
    p->has_range = true;
    p->range[0] = (float)ends[0];
    p->range[1] = (float)ends[1];
    return NULL;
}

static const char *read_relief(reading *r)
{
    double *relief = &r->o->wanted.relief;
    return parse_number(r->text, relief) && *relief >= 0.001 && *relief <= 1 ? NULL
                                                                             : "a number from 0.001 to 1";
}

static const char *read_detail(reading *r)
{
    long long side = 0;
    const char *expected = read_whole(r, 2, 4096, &side);
    r->o->detail = (int)side;
    return expected;
}

static const char *read_camera(reading *r)
{
    double n[5] = {0, 0, 0, 0.5, 0.5};
    if (!(parse_numbers(r->text, ",", 3, n) || parse_numbers(r->text, ",", 5, n)) || fabs(n[0]) > 720 ||
        n[1] < 2 || n[1] > 89 || n[2] < 0.1 || n[2] > FIELD_MAX_SIDE || fmin(n[3], n[4]) < 0 ||
        fmax(n[3], n[4]) > 1)
        return "AZIMUTH,ELEVATION,ZOOM[,X,Y]: degrees, 2 to 89 degrees, 0.1 or more, and fractions of the "
               "field";
    r->o->camera = (camera){n[0], n[1], n[2], {n[3], n[4]}};
    return NULL;
}

static const char *read_pattern(reading *r)
{
    char path[8];
    bool numbered;
    r->o->dump_frames = r->text;
    return options_frame_path(r->text, 1, path, sizeof path, &numbered)
               ? NULL
               : "a path with at most one %d or %04d; write %% for a percent sign";
}

static const char *read_interval(reading *r)
{
    return parse_number(r->text, &r->o->checkpoint_seconds) && r->o->checkpoint_seconds >= 0
               ? NULL
               : "seconds, or 0 for never";
}

static const char *read_fault(reading *r)
{
    char name[64];
    const size_t length = strcspn(r->text, "@");
    double frame = 1;
    TEXT_SET(name, "%.*s", (int)length, r->text);
    const fsc_rule *fault = fsc_rule_find(name);
    if (!fault || fault - fsc_rule_at(0) >= FAULT_COUNT)
        return "one of the faults that `fieldscope list faults` names";
    if (r->text[length] &&
        !(parse_number(r->text + length + 1, &frame) && whole_within(frame, 1, MOST_STEPS)))
        return "FAULT or FAULT@FRAME, with frames counted from 1";
    r->o->inject_at[fault - fsc_rule_at(0)] = (long long)frame;
    return NULL;
}

static const char *read_restart(reading *r)
{
    options *o = r->o;
    o->resume = *r->text ? r->text : o->resume;
    memset(o->inject_at, 0, sizeof o->inject_at);
    o->unguarded = false;
    o->setting_count = 0;
    o->source = NULL;
    if (*r->text)
        o->init = NULL, o->wanted.size[0] = 0, o->slice = o->seed = o->boundary = UNSET;
    o->owns_resume = *r->text != 0;
    return NULL;
}

/* The user had moved on to another field, which the first one's files are not for. */
static const char *read_elsewhere(reading *r)
{
    options *o = r->o;
    o->init = o->checkpoint = NULL;
    o->resume = o->owns_resume ? o->resume : NULL;
    o->slice = UNSET;
    return NULL;
}

/* An option has a reader, or else stores its text, or with no value `true`, at `member`. */
typedef struct {
    const char *name, *value, *help;
    const char *(*read)(reading *);
    size_t member;
} option;

#define HEADING(text)                                                                                        \
    {                                                                                                        \
        NULL, NULL, text, NULL, 0                                                                            \
    }
#define STORED(member) NULL, offsetof(options, member)

static const option table[] = {
    HEADING("The field"),
    {"size", "WxH", "cells, from 1x1 (256x256, or the field's own)", read_size, 0},
    {"set", "NAME=VALUE", "a parameter; `fieldscope list fields` shows them", read_setting, 0},
    {"seed", "N", "the random start (0)", read_seed, 0},
    {"init", "FILE", "the initial state, from data; it also sets the size", STORED(init)},
    {"slice", "N", "which slice of a 3D array, from 0 (0)", read_slice, 0},
    {"boundary", "periodic|clamp", "what lies past the edge (periodic)", read_boundary, 0},
    {"frames", "N", "stop after N frames (1 when headless; otherwise never)", read_frames, 0},
    {"steps-per-frame", "K", "steps before each draw; may be 0 (1, or the field's own)", read_steps, 0},
    HEADING("The path"),
    {"compute", "auto|cuda|cpu", "where steps run (auto)", read_compute, 0},
    {"transfer", "auto|zero-copy|staged", "how vertices get to the graphics buffer (auto)", read_transfer, 0},
    {"graphics", "gl|d3d11", "(d3d11 on Windows; otherwise gl)", read_graphics, 0},
    {"device", "N", "the CUDA device (the one that draws)", read_device, 0},
    HEADING("The picture"),
    {"headless", NULL, "no window and no display", STORED(headless)},
    {"resolution", "WxH", "pixels (1280x720)", read_resolution, 0},
    {"position", "X,Y", "where the window opens", read_position, 0},
    {"view", "surface|flat|wire|points", "(surface, or the field's own)", read_view, 0},
    {"show", "NAME", "a channel or quantity (the field's first)", STORED(wanted.show)},
    {"colormap", "NAME", "viridis, magma, grey or coolwarm (viridis, or the field's own)", read_colormap, 0},
    {"range", "LO:HI|auto", "the colour range (auto, or the field's own)", read_range, 0},
    {"relief", "F", "the surface's height over its width (0.14, or the field's own)", read_relief, 0},
    {"camera", "AZ,EL,ZOOM[,X,Y]", "angles, zoom and the point looked at (24,38,1,0.5,0.5)", read_camera, 0},
    {"detail", "N", "the surface has about N x N vertices (512; 256 in a software window)", read_detail, 0},
    {"no-hud", NULL, "no text and no colour bar", STORED(no_hud)},
    HEADING("Output"),
    {"dump-frames", "PATTERN", "a PNG for each frame with %d or %04d, else for the last", read_pattern, 0},
    {"dump-field", "F.npy", "at the end, the state as (channels, H, W)", STORED(dump_field)},
    {"dump-shown", "F.npy", "at the end, the shown quantity as (H, W)", STORED(dump_shown)},
    {"dump-vertices", "F.npy", "at the end, (rows, columns, [x, y, value, light])", STORED(dump_vertices)},
    {"record", "F.mp4", "a video, through ffmpeg", STORED(record)},
    {"checkpoint", "F", "save the run at intervals, on a signal and at the end", STORED(checkpoint)},
    {"checkpoint-every", "SECONDS", "that interval; 0 for never (60)", read_interval, 0},
    {"resume", "F", "go on from a checkpoint", STORED(resume)},
    {"report", "F.json", "what happened, written on failure too", STORED(report)},
    HEADING("The fault lab"),
    {"inject", "FAULT[@FRAME]", "make a mistake from that frame (1) on, with deep checks", read_fault, 0},
    {"unguarded", NULL, "also make it on the bare driver, in a child process", STORED(unguarded)},
    {"checks", "basic|deep", "(basic)", read_checks, 0},
    /* With no help, these are not listed. A restart appends them to cancel what it must not repeat. */
    {"restart", "SNAPSHOT", NULL, read_restart, 0},
    {"restart-elsewhere", NULL, NULL, read_elsewhere, 0},
};

static const option *find_option(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT(table); i++)
        if (table[i].name && strlen(table[i].name) == length && strncmp(table[i].name, name, length) == 0)
            return &table[i];
    return NULL;
}

static const char *apply(const option *opt, reading *r)
{
    if (opt->read)
        return opt->read(r);
    if (opt->value)
        *(const char **)((char *)r->o + opt->member) = r->text;
    else
        *(bool *)((char *)r->o + opt->member) = true;
    return NULL;
}

static fsc_status refuse_unknown(const char *argument, size_t length, failure *why)
{
    const char *name = argument + strspn(argument, "-"), *nearest = NULL;
    size_t best = 2;
    for (size_t i = 0; i < COUNT(table); i++) {
        size_t shared = 0;
        while (table[i].name && table[i].help && name[shared] && name[shared] == table[i].name[shared])
            shared++;
        if (shared > best)
            best = shared, nearest = table[i].name;
    }
    return FAIL(why, FSC_ERROR_ARGUMENT, "unknown option %.*s; %s%s%s", (int)length, argument,
                nearest ? "did you mean --" : "see fieldscope --help", nearest ? nearest : "",
                nearest ? "?" : "");
}

static fsc_status parse_one(int count, char **arguments, int *index, options *o, failure *why)
{
    const char *argument = arguments[(*index)++];
    if (argument[0] != '-') {
        if (o->source)
            return FAIL(why, FSC_ERROR_ARGUMENT, "'%s' and '%s' are two sources; give one", o->source,
                        argument);
        o->source = argument;
        return FSC_OK;
    }
    const size_t length = strcspn(argument, "=");
    const option *opt = argument[1] == '-' ? find_option(argument + 2, length - 2) : NULL;
    if (!opt)
        return refuse_unknown(argument, length, why);
    reading r = {.o = o, .text = argument[length] ? argument + length + 1 : NULL};
    if (opt->value && !r.text && *index < count && strncmp(arguments[*index], "--", 2) != 0)
        r.text = arguments[(*index)++];
    if (!opt->value != !r.text)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s %s%s", opt->name,
                    opt->value ? "needs a value: " : "takes no value", opt->value ? opt->value : "");
    const char *expected = apply(opt, &r);
    return expected ? FAIL(why, FSC_ERROR_ARGUMENT, "--%s '%s': expected %s", opt->name, r.text, expected)
                    : FSC_OK;
}

static fsc_status check_together(const options *o, failure *why)
{
    bool injects = false;
    for (int i = 0; i < FAULT_COUNT; i++)
        injects = injects || o->inject_at[i];
    if (o->compute == COMPUTE_CPU && (o->transfer != FSC_TRANSFER_AUTO || o->device))
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s is for CUDA, and cannot go with --compute cpu",
                    o->device ? "device" : "transfer");
    if (o->init && o->resume)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--init and --resume both set the state; give one");
    if (o->unguarded && !injects && (o->headless || o->frames != UNSET))
        return FAIL(why, FSC_ERROR_ARGUMENT, "--unguarded needs a fault to make: add --inject FAULT");
    return FSC_OK;
}

#define NO_PREFERENCES                                                                                       \
    ((preferences){.steps_per_frame = UNSET, .view = UNSET, .colormap = UNSET, .relief = UNSET})

fsc_status options_parse(int count, char **arguments, options *o, failure *why)
{
    *o = (options){.wanted = NO_PREFERENCES,
                   .seed = UNSET,
                   .slice = UNSET,
                   .frames = UNSET,
                   .boundary = UNSET,
                   .camera = CAMERA_HOME,
                   .checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS};
    fsc_status status = FSC_OK;
    failure later;
    for (int index = 0; index < count;) {
        const fsc_status one = parse_one(count, arguments, &index, o, status == FSC_OK ? why : &later);
        status = status == FSC_OK ? one : status;
    }
    return status == FSC_OK ? check_together(o, why) : status;
}

fsc_status preferences_from_rule(preferences *p, const rule_info *info, const char *path, failure *why)
{
    static const char *const names[HINT_COUNT] = {"size",     "steps-per-frame", "show",  "view",
                                                  "colormap", "range",           "relief"};
    options suggested = {.wanted = NO_PREFERENCES};
    for (int i = 0; i < HINT_COUNT; i++) {
        reading r = {.o = &suggested, .text = info->hints[i]};
        const char *expected = *r.text ? apply(find_option(names[i], strlen(names[i])), &r) : NULL;
        if (i == HINT_SHOW && *r.text && rule_find_quantity(info, r.text) < 0)
            expected = "the name of a channel or a SHOW";
        if (expected)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s:%d: error: DEFAULT(%s, %s): expected %s", path,
                        info->hint_lines[i], rule_hint_names[i], r.text, expected);
    }
    const preferences *s = &suggested.wanted;
    /* A suggested range is for the quantity that the file shows by default. */
    const bool range_applies =
        !p->show || strcmp(p->show, s->show ? s->show : rule_quantity_name(info, 0)) == 0;
    if (p->size[0] == 0)
        memcpy(p->size, s->size, sizeof p->size);
    if (!p->has_range && range_applies)
        memcpy(p->range, s->range, sizeof p->range);
    p->steps_per_frame = p->steps_per_frame == UNSET ? s->steps_per_frame : p->steps_per_frame;
    p->view = p->view == UNSET ? s->view : p->view;
    p->colormap = p->colormap == UNSET ? s->colormap : p->colormap;
    p->relief = p->relief < 0 ? s->relief : p->relief;
    p->show = p->show ? p->show : s->show;
    return FSC_OK;
}

fsc_transfer options_transfer(const options *o)
{
    if (o->compute == COMPUTE_CPU)
        return FSC_TRANSFER_HOST;
    return o->compute == COMPUTE_CUDA && o->transfer == FSC_TRANSFER_AUTO ? FSC_TRANSFER_CUDA : o->transfer;
}

bool options_frame_path(const char *pattern, long long frame, char *path, size_t size, bool *numbered)
{
    *numbered = false;
    for (path[0] = '\0'; *pattern; pattern++) {
        if (*pattern != '%' || *++pattern == '%') {
            text_append(path, size, "%c", *pattern);
            continue;
        }
        const size_t digits = strspn(pattern, "0123456789");
        if (*numbered || digits > 3 || pattern[digits] != 'd' || (digits > 0 && *pattern != '0'))
            return false;
        text_append(path, size, "%0*lld", (int)strtol(pattern, NULL, 10), frame);
        pattern += digits;
        *numbered = true;
    }
    return true;
}

void options_print_help(void)
{
    puts("fieldscope shows a 2D field live from GPU memory, and explains CUDA-graphics mistakes.\n\n"
         "Usage\n"
         "  fieldscope [SOURCE] [options]    SOURCE is a built-in field (" DEFAULT_FIELD "), a .field file,\n"
         "                                   or data to look at: X.npy, X.npz[:MEMBER], X.png\n"
         "  fieldscope new NAME.field        write a starter for an equation of your own\n"
         "  fieldscope list fields|faults|colormaps [--json]\n"
         "  fieldscope doctor [--json]       test this machine, and say how to get the fastest path\n"
         "  fieldscope explain RULE          the cause and the fix behind a diagnostic\n"
         "  fieldscope compare A B [--tolerance T] [--diff OUT.png]    two frames, or two arrays\n"
         "  fieldscope bench [transfer|frame|stencil] [--json] [--quick]\n"
         "  fieldscope --help | --version\n\n"
         "Defaults are in parentheses. In the window, H lists the keys.");
    for (size_t i = 0; i < COUNT(table); i++) {
        char usage[64];
        if (!table[i].name) {
            printf("\n%s\n", table[i].help);
        } else if (table[i].help) {
            TEXT_SET(usage, "--%s %s", table[i].name, table[i].value ? table[i].value : "");
            printf("  %-33s%s\n", usage, table[i].help);
        }
    }
    puts("\nExit status\n"
         "  2  a bad option, input or output path    3  this machine cannot do it\n"
         "  4  a fault was diagnosed in a run with --frames or --headless\n"
         "  1  compare found a difference            128 + N  stopped by signal N");
}
