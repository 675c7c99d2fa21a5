#include "look.h"

#include "colormap.h"

const char *const view_mode_names[8] = {"surface", "flat",   "wire", "points",
                                        "line",    "volume", "iso",  "slices"};
const char *const reduce_names[4] = {"auto", "mean", "max", "min"};
const char *const scale_names[3] = {"linear", "log", "symlog"};
const char *const profile_names[3] = {"off", "row", "column"};

const char *look_read_mode(reading *r, look_choices *out)
{
    int mode = 0;
    const char *expected = read_choice(r, view_mode_names, COUNT(view_mode_names), &mode);
    out->look.mode = (fsc_view_mode)mode;
    out->has_mode = true;
    return expected;
}

const char *look_read_colormap(reading *r, look_choices *out)
{
    colormap_names(r->expected, sizeof r->expected);
    out->look.colormap = colormap_find(r->text);
    out->has_colormap = true;
    return out->look.colormap < 0 ? r->expected : NULL;
}

const char *look_read_range(reading *r, look_choices *out)
{
    double ends[2] = {0, 0}, percents[2] = {0, 0};
    char bare[64] = "";
    const bool shared = strcmp(r->text, "shared") == 0,
               shared_percents = strncmp(r->text, "shared:p", 8) == 0;
    const char *first = shared_percents ? r->text + 7 : r->text, *second = strstr(first, ":p");
    if (*first == 'p' && second)
        TEXT_SET(bare, "%.*s:%s", (int)(second - first - 1), first + 1, second + 2);
    const bool understood = *bare ? parse_numbers(bare, ":", 2, percents) && percents[0] >= 0 &&
                                        percents[0] < percents[1] && percents[1] <= 100
                                  : shared || strcmp(r->text, "auto") == 0 ||
                                        (parse_numbers(r->text, ":", 2, ends) && ends[0] < ends[1]);
    if (!understood)
        return "LO:HI with LO below HI, such as -1:1; percentiles, such as p1:p99; auto; or for one range in "
               "all panes, shared or shared:p1:p99";
    out->has_range = true;
    out->look.shares_range = shared || shared_percents;
    out->look.low = ends[0];
    out->look.high = ends[1];
    memcpy(out->look.percents, percents, sizeof percents);
    return NULL;
}

const char *look_read_scale(reading *r, look_choices *out)
{
    double threshold = 0;
    const bool with_threshold = strncmp(r->text, "symlog:", 7) == 0;
    int kind = FSC_SYMLOG;
    if (with_threshold ? !parse_number(r->text + 7, &threshold) || threshold <= 0
                       : read_choice(r, scale_names, COUNT(scale_names), &kind) != NULL)
        return "linear, log, symlog, or symlog:T, which is nearly linear under a positive T";
    out->look.scale = (colour_scale){kind, threshold};
    out->has_scale = true;
    return NULL;
}

/* Up to three of A:B, with commas between. Returns how many, or 0 if the text is not that. */
static int parse_spans(const char *text, double spans[3][2])
{
    for (int count = 0; count < 3; count++) {
        char span[128];
        const size_t length = strcspn(text, ",");
        TEXT_SET(span, "%.*s", (int)length, text);
        if (!parse_numbers(span, ":", 2, spans[count]) || spans[count][0] == spans[count][1])
            return 0;
        if (!text[length])
            return count + 1;
        text += length + 1;
    }
    return 0;
}

const char *look_read_extent(reading *r, look_choices *out)
{
    double ends[3][2] = {{0}};
    const bool cells = strcmp(r->text, "cells") == 0;
    if (!cells && strcmp(r->text, "none") != 0 && !parse_spans(r->text, ends))
        return "X0:X1,Y0:Y1 with ends that differ, such as -180:180,90:-90; X0:X1 alone, or in 3D Z0:Z1 too; "
               "cells; or none";
    memcpy(out->look.extent, ends, sizeof ends);
    out->look.counts_cells = cells;
    return NULL;
}

const char *look_read_clip(reading *r, look_choices *out)
{
    double ends[3][2] = {{0, 1}, {0, 1}, {0, 1}};
    bool understood = strcmp(r->text, "none") == 0 || parse_spans(r->text, ends) == 3;
    for (int axis = 0; axis < 3; axis++)
        understood = understood && ends[axis][0] >= 0 && ends[axis][0] < ends[axis][1] && ends[axis][1] <= 1;
    if (!understood)
        return "X0:X1,Y0:Y1,Z0:Z1 as rising shares of each side, such as 0:1,0.5:1,0:1; or none";
    memcpy(out->look.clip, ends, sizeof ends);
    return NULL;
}

const char *look_read_cuts(reading *r, look_choices *out)
{
    double n[3];
    if (!parse_numbers(r->text, ",", 3, n) || fmin(fmin(n[0], n[1]), n[2]) < 0 ||
        fmax(fmax(n[0], n[1]), n[2]) > 1)
        return "X,Y,Z as shares of each side from 0 to 1, such as 0.5,0.5,0";
    memcpy(out->look.cuts, n, sizeof n);
    return NULL;
}

const char *look_read_box(reading *r, look_choices *out)
{
    double n[3] = {0};
    const bool is_given = strcmp(r->text, "auto") != 0,
               parses = is_given && parse_numbers(r->text, ",", 3, n);
    const double longest = fmax(fmax(n[0], n[1]), n[2]), shortest = fmin(fmin(n[0], n[1]), n[2]);
    if (is_given && (!parses || shortest <= 0 || 100 * shortest < longest))
        return "auto, or X,Y,Z as proportions within 100 times of each other, such as 2,1,0.5";
    for (int axis = 0; axis < 3; axis++)
        out->look.box[axis] = is_given ? n[axis] / longest : 0;
    return NULL;
}

const char *look_read_level(reading *r, look_choices *out)
{
    out->has_level = true;
    out->look.has_level = strcmp(r->text, "auto") != 0;
    return !out->look.has_level || parse_number(r->text, &out->look.level) ? NULL
                                                                           : "a finite number, or auto";
}

const char *look_read_opacity(reading *r, look_choices *out)
{
    double *opacity = &out->look.opacity;
    return parse_number(r->text, opacity) && *opacity >= 1 / MOST_OPACITY && *opacity <= MOST_OPACITY
               ? NULL
               : "a number from 0.001 to 1000";
}

const char *look_read_label(reading *r, look_choices *out)
{
    TEXT_SET(r->expected, "at most %zu bytes", sizeof out->look.label - 1);
    TEXT_SET(out->look.label, "%s", r->text);
    out->has_label = true;
    return strlen(r->text) < sizeof out->look.label ? NULL : r->expected;
}

const char *look_read_theme(reading *r, look_choices *out)
{
    int light = 0;
    const char *expected = READ_ONE_OF(r, &light, "dark", "light");
    out->look.light = light;
    return expected;
}

static const char *read_positive_or_auto(const reading *r, double *out)
{
    *out = 0;
    return strcmp(r->text, "auto") == 0 || (parse_number(r->text, out) && *out > 0)
               ? NULL
               : "a positive number, or auto";
}

const char *look_read_arrow_scale(reading *r, look_choices *out)
{
    return read_positive_or_auto(r, &out->look.arrow_scale);
}

const char *look_read_tracer_step(reading *r, look_choices *out)
{
    return read_positive_or_auto(r, &out->look.tracer_step);
}

const char *look_read_tracer_count(reading *r, look_choices *out)
{
    double count;
    TEXT_SET(r->expected, "a whole number from 1 to %d, or auto", MOST_TRACERS);
    if (read_positive_or_auto(r, &count) || !is_whole_within(count, 0, MOST_TRACERS))
        return r->expected;
    out->look.tracer_count = (int)count;
    return NULL;
}

const char *look_read_profile(reading *r, look_choices *out)
{
    const char *colon = strchr(r->text, ':');
    char name[16];
    double at = -1;
    int kind = PROFILE_OFF;
    TEXT_SET(name, "%.*s", (int)strcspn(r->text, ":"), r->text);
    if (read_choice(&(reading){name}, profile_names, COUNT(profile_names), &kind) ||
        (colon && !(kind && parse_number(colon + 1, &at) && is_whole_within(at, 0, FIELD_MAX_SIDE))))
        return "row, column, row:N or column:N, counted from 0; or off";
    out->look.profile = (profile_kind)kind;
    out->look.profile_at = (int)at;
    return NULL;
}

const char *look_read_reduce(reading *r, look_choices *out)
{
    return read_choice(r, reduce_names, COUNT(reduce_names), &out->look.reduce);
}

const char *look_read_relief(reading *r, look_choices *out)
{
    double *relief = &out->look.relief;
    out->has_relief = true;
    return parse_number(r->text, relief) && *relief >= 0.001 && *relief <= 1 ? NULL
                                                                             : "a number from 0.001 to 1";
}

const char *look_read_camera(reading *r, look_choices *out)
{
    double n[5] = {0, 0, 0, 0.5, 0.5};
    if (!(parse_numbers(r->text, ",", 3, n) || parse_numbers(r->text, ",", 5, n)) || fabs(n[0]) > 720 ||
        fabs(n[1]) > 89 || n[2] < 0.1 || n[2] > FIELD_MAX_SIDE || fmin(n[3], n[4]) < 0 ||
        fmax(n[3], n[4]) > 1)
        return "AZIMUTH,ELEVATION,ZOOM[,X,Y]: degrees, -89 to 89 degrees, 0.1 or more, and fractions of the "
               "field";
    out->look.camera = (camera){n[0], n[1], n[2], {n[3], n[4]}};
    return NULL;
}

look_reader look_find_reader(const char *name)
{
    static const struct {
        const char *name;
        look_reader read;
    } readers[] = {{"view", look_read_mode},
                   {"colormap", look_read_colormap},
                   {"range", look_read_range},
                   {"scale", look_read_scale},
                   {"reduce", look_read_reduce},
                   {"relief", look_read_relief},
                   {"box", look_read_box},
                   {"camera", look_read_camera},
                   {"extent", look_read_extent},
                   {"label", look_read_label},
                   {"theme", look_read_theme},
                   {"profile", look_read_profile},
                   {"arrow-scale", look_read_arrow_scale},
                   {"tracer-count", look_read_tracer_count},
                   {"tracer-step", look_read_tracer_step},
                   {"level", look_read_level},
                   {"opacity", look_read_opacity},
                   {"clip", look_read_clip},
                   {"cuts", look_read_cuts}};
    for (size_t i = 0; i < COUNT(readers); i++)
        if (strcmp(readers[i].name, name) == 0)
            return readers[i].read;
    return NULL;
}

bool look_has_axes(const look *l)
{
    return l->counts_cells || l->extent[0][0] != l->extent[0][1];
}

bool look_is_clipped(const look *l)
{
    bool clipped = false;
    for (int axis = 0; axis < 3; axis++)
        clipped = clipped || l->clip[axis][0] > 0 || l->clip[axis][1] < 1;
    return clipped;
}

static bool are_equal(const double *a, const double *b, int count)
{
    bool equal = true;
    for (int i = 0; i < count; i++)
        equal = equal && a[i] == b[i];
    return equal;
}

static bool colour_alike(const look *a, const look *b)
{
    return a->colormap == b->colormap && a->low == b->low && a->high == b->high &&
           are_equal(a->percents, b->percents, 2) && a->shares_range == b->shares_range &&
           a->scale.kind == b->scale.kind && a->scale.threshold == b->scale.threshold &&
           a->reduce == b->reduce && a->light == b->light && strcmp(a->label, b->label) == 0;
}

static bool place_alike(const look *a, const look *b)
{
    const camera *c = &a->camera, *d = &b->camera;
    bool alike = c->azimuth == d->azimuth && c->elevation == d->elevation && c->zoom == d->zoom &&
                 are_equal(c->centre, d->centre, 2) && are_equal(a->cuts, b->cuts, 3) &&
                 are_equal(a->box, b->box, 3) && a->relief == b->relief && a->counts_cells == b->counts_cells;
    for (int axis = 0; axis < 3; axis++)
        alike = alike && are_equal(a->clip[axis], b->clip[axis], 2) &&
                are_equal(a->extent[axis], b->extent[axis], 2);
    return alike;
}

bool look_draws_alike(const look *a, const look *b)
{
    return colour_alike(a, b) && place_alike(a, b) && a->mode == b->mode && a->profile == b->profile &&
           a->has_level == b->has_level && a->level == b->level && a->opacity == b->opacity &&
           a->arrow_scale == b->arrow_scale && a->hides_tracers == b->hides_tracers &&
           a->tracer_count == b->tracer_count && a->tracer_step == b->tracer_step;
}

double look_cells_per_unit(const look *l, const stage *on, int axis)
{
    if (l->extent[1][0] != l->extent[1][1])
        return on->field[axis] / (l->extent[axis][1] - l->extent[axis][0]);
    return (axis == 0 ? l->extent[0][0] > l->extent[0][1] : !l->counts_cells) ? -1 : 1;
}

void look_suit_angles(look *l)
{
    look_forget_values(l);
    l->colormap = colormap_find("twilight");
    l->high = acos(-1);
    l->low = -l->high;
    TEXT_SET(l->label, "radians");
}

void look_forget_values(look *l)
{
    l->low = l->high = 0;
    l->scale = (colour_scale){FSC_LINEAR};
    l->label[0] = '\0';
    l->has_level = false;
}

void look_share(look *l, const look *from)
{
    l->mode = from->mode;
    l->reduce = from->reduce;
    l->relief = from->relief;
    l->camera = from->camera;
    memcpy(l->extent, from->extent, sizeof l->extent);
    l->counts_cells = from->counts_cells;
    l->light = from->light;
    l->profile = from->profile;
    l->arrow_scale = from->arrow_scale;
    l->opacity = from->opacity;
    l->axis = from->axis;
    memcpy(l->box, from->box, sizeof l->box);
    memcpy(l->clip, from->clip, sizeof l->clip);
    memcpy(l->cuts, from->cuts, sizeof l->cuts);
    l->tracer_step = from->tracer_step;
    l->tracer_count = from->tracer_count;
    l->hides_tracers = from->hides_tracers;
}

look_choices look_all_chosen(look l)
{
    return (look_choices){l,
                          .has_mode = true,
                          .has_colormap = true,
                          .has_range = true,
                          .has_relief = true,
                          .has_scale = true,
                          .has_label = true,
                          .has_level = true};
}

look look_combine(const look_choices *asked, const look_choices *suggested)
{
    look result = asked->look;
    if (!asked->has_mode && suggested->has_mode)
        result.mode = suggested->look.mode;
    if (!asked->has_colormap && suggested->has_colormap)
        result.colormap = suggested->look.colormap;
    if (!asked->has_relief && suggested->has_relief)
        result.relief = suggested->look.relief;
    if (!asked->has_range && suggested->has_range) {
        result.low = suggested->look.low;
        result.high = suggested->look.high;
        result.shares_range = suggested->look.shares_range;
        memcpy(result.percents, suggested->look.percents, sizeof result.percents);
    }
    if (!asked->has_scale && suggested->has_scale)
        result.scale = suggested->look.scale;
    if (!asked->has_level && suggested->has_level) {
        result.has_level = suggested->look.has_level;
        result.level = suggested->look.level;
    }
    if (!asked->has_label && suggested->has_label)
        memcpy(result.label, suggested->look.label, sizeof result.label);
    return result;
}
