#include "pane.h"

#include "colormap.h"
#include "render/indices.h"

#include <stdlib.h>

typedef struct {
    number low, high;
} span;
#define NO_SPAN ((span){INFINITY, -INFINITY})

struct pane {
    look look;
    char title[PANE_TITLE_SIZE];
    int detail;
    sampler sampler;
    stage stage;
    pane_summary last;
    span own,
        ranked; /* what it brings to a shared range: its range alone, and its percentiles, even if equal */
    coverage cover; /* these three are of the sample in hand */
    sample_request request;
    int probed_cell[2];
    fsc_mesh mesh;
    curve curve;
    arrow_grid arrows;
    mesh_indices indices;
    int loaded_colormap;
    uint8_t colours[COLORMAP_ENTRIES][4];
};

fsc_status pane_open(pane **out, const device *d, const pane_settings *settings)
{
    *out = NULL;
    pane *p = malloc(sizeof *p);
    if (!p)
        return REPORT(d->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a pane");
    *p = (pane){
        .look = settings->look, .detail = settings->detail, .last.units = PLAIN_UNITS, .loaded_colormap = -1};
    const fsc_status status = sampler_open(&p->sampler, d, settings->capacity);
    if (status == FSC_OK)
        *out = p;
    else
        free(p);
    return status;
}

void pane_close(pane *p)
{
    if (!p)
        return;
    sampler_close(&p->sampler);
    free(p->indices.values);
    free(p->curve.points);
    free(p->arrows.bins);
    free(p);
}

look pane_look(const pane *p)
{
    return p->look;
}

void pane_set_look(pane *p, const look *l)
{
    p->look = *l;
}

const char *pane_title(const pane *p)
{
    return p->title;
}

void pane_set_title(pane *p, const char *title)
{
    TEXT_SET(p->title, "%s", title);
}

void pane_set_area(pane *p, const int picture[2], const int margin[4])
{
    memcpy(p->stage.picture, picture, sizeof p->stage.picture);
    memcpy(p->stage.margin, margin, sizeof p->stage.margin);
    p->stage.relief = p->look.relief;
}

void pane_drag(pane *p, const double moved[2], bool may_orbit)
{
    if (p->stage.field[0] == 0)
        return;
    if (may_orbit && !stage_is_flat(&p->stage))
        camera_orbit(&p->look.camera, &p->stage, moved);
    else
        camera_pan(&p->look.camera, &p->stage, moved);
}

void pane_zoom(pane *p, double factor, const double pixel[2])
{
    if (p->stage.field[0] > 0)
        camera_zoom(&p->look.camera, &p->stage, factor, pixel);
}

fsc_status pane_locate(pane *p, const double pixel[2], field_place *out)
{
    double *cell = out->cell;
    out->on_field = false;
    if (stage_is_flat(&p->stage)) {
        camera_flat_place(&p->look.camera, &p->stage, pixel, cell);
        if (p->stage.mode == FSC_VIEW_LINE) /* several rows have no one value there */
            cell[1] = p->stage.field[1] == 1 ? 0.5 : -1;
    } else {
        const fsc_region region = p->last.drawn.region;
        fsc_ray ray;
        int sample = -1;
        if (p->mesh.count > 0 && camera_ray(&p->look.camera, &p->stage, p->last.drawn, pixel, &ray))
            TRY(sampler_pick(&p->sampler, p->mesh, ray, &sample));
        if (sample < 0)
            return FSC_OK;
        cell[0] = region.x + (ray.start[0] + (double)sample * ray.step[0]) * region.width;
        cell[1] = region.y + (ray.start[1] + (double)sample * ray.step[1]) * region.height;
    }
    out->on_field =
        cell[0] >= 0 && cell[0] < p->stage.field[0] && cell[1] >= 0 && cell[1] < p->stage.field[1];
    return FSC_OK;
}

void pane_project(const pane *p, const double cell[2], double pixel[2])
{
    camera_project(&p->look.camera, &p->stage, p->last.drawn.region, cell, pixel);
}

const stage *pane_stage(const pane *p)
{
    return &p->stage;
}

static bool is_fixed(const look *l)
{
    return l->low < l->high && (l->scale.kind != FSC_LOG || l->high > 0);
}

/* Fits a range, whose ends are now known, to the scale and the colour map. */
static void settle_range(const look *l, bool diverging, pane_summary *s)
{
    s->centred = diverging && !is_fixed(l) && s->low < 0 && s->high > 0;
    if (l->scale.kind == FSC_LOG) {
        s->low = fmaxl(s->low, s->high * powl(10, -MOST_DECADES));
    } else if (s->centred) {
        s->high = MAX(s->high, -s->low);
        s->low = -s->high;
    }
    s->scale = scale_for(l->scale, s->low, s->high);
}

/* `found` is NULL unless there are percentiles to go by. */
static void choose_range(const look *l, const percentiles *found, pane_summary *s)
{
    const bool fixed = is_fixed(l);
    s->by_percentiles = !fixed && l->percents[0] < l->percents[1] && found && found->ends[0] < found->ends[1];
    s->low = fixed ? l->low : s->by_percentiles ? found->ends[0] : s->totals.low;
    s->high = fixed ? l->high : s->by_percentiles ? found->ends[1] : s->totals.high;
    s->not_positive = found ? found->not_positive : 0;
    s->shared = false;
    if (l->scale.kind == FSC_LOG) {
        s->high = s->high > 0 ? s->high : 1;
        if (s->low <= 0)
            s->low = found && found->counted && found->ends[0] <= s->high ? found->ends[0] : s->high / 10;
    }
    settle_range(l, colormap_at(l->colormap)->diverging, s);
}

static bool is_sharing(const look *l)
{
    return l->shares_range && !is_fixed(l);
}

/* Otherwise one range would not mean the same colours, or not what each bar says of it. */
static bool are_ranged_alike(const look *a, const look *b)
{
    return a->scale.kind == b->scale.kind &&
           (a->scale.kind != FSC_SYMLOG || a->scale.threshold == b->scale.threshold) &&
           a->percents[0] == b->percents[0] && a->percents[1] == b->percents[1];
}

static span join(span a, span b)
{
    return (span){fminl(a.low, b.low), fmaxl(a.high, b.high)};
}

void pane_share_range(pane *p, pane *const *all, int count)
{
    span own = NO_SPAN, ranked = NO_SPAN;
    int members = 0;
    bool diverging = false;
    for (int i = 0; i < count && is_sharing(&p->look); i++) {
        const pane *other = all[i];
        if (!is_sharing(&other->look) || !are_ranged_alike(&p->look, &other->look))
            continue;
        members++;
        diverging = diverging || colormap_at(other->look.colormap)->diverging;
        own = join(own, other->own);
        ranked = join(ranked, other->ranked);
    }
    if (members < 2 || own.low > own.high)
        return;
    pane_summary *s = &p->last;
    s->shared = true;
    s->by_percentiles = ranked.low < ranked.high;
    s->low = s->by_percentiles ? ranked.low : own.low;
    s->high = s->by_percentiles ? ranked.high : own.high;
    settle_range(&p->look, diverging, s);
}

static fsc_status find_range(pane *p, const source *from)
{
    const look *l = &p->look;
    const bool has_percents = l->low == l->high && l->percents[0] < l->percents[1],
               is_log = l->scale.kind == FSC_LOG;
    const bool counts =
        has_percents || (is_log && (p->last.totals.low <= 0 || (l->low < l->high && l->low <= 0)));
    percentiles found = {.counted = 0};
    if (counts)
        TRY(sampler_percentiles(&p->sampler, from, has_percents ? l->percents : (double[]){0, 100}, is_log,
                                &found));
    choose_range(l, counts ? &found : NULL, &p->last);
    /* With no value on the scale, its range is made up, and must widen no other. */
    const bool has_values = p->last.totals.any_finite && (!is_log || p->last.totals.high > 0);
    p->own = has_values ? (span){p->last.low, p->last.high} : NO_SPAN;
    p->ranked = has_percents && found.counted ? (span){found.ends[0], found.ends[1]} : NO_SPAN;
    return FSC_OK;
}

/* Along the visible part of one row or column. */
static fsc_status gather_profile(pane *p, const source *from, sample_request request)
{
    const bool of_column = p->look.profile == PROFILE_COLUMN;
    const int lines = of_column ? from->width : from->height,
              most = (int)MIN((size_t)p->stage.picture[0], p->sampler.capacity);
    const int at = p->last.profile_at =
        p->look.profile_at < 0 ? lines / 2 : MIN(p->look.profile_at, lines - 1);
    const fsc_region r = request.region;
    sample_totals unused;
    request =
        of_column
            ? (sample_request){{at, r.y, 1, r.height}, 1, MIN(r.height, most), request.units, NULL, true}
            : (sample_request){{r.x, at, r.width, 1}, MIN(r.width, most), 1, request.units, NULL, true};
    TRY(sampler_gather(&p->sampler, from, &request, &unused));
    return curve_read(&p->curve, &p->sampler, &request, of_column);
}

/* The profile comes first, since the picture's bins must stay. */
static fsc_status gather_all(pane *p, const source *from, const sample_request *request)
{
    const bool is_line = p->stage.mode == FSC_VIEW_LINE;
    p->curve.count = 0;
    if (p->look.profile != PROFILE_OFF && !is_line)
        TRY(gather_profile(p, from, *request));
    TRY(sampler_gather(&p->sampler, from, request, &p->last.totals));
    return is_line ? curve_read(&p->curve, &p->sampler, request, p->last.upright) : FSC_OK;
}

void pane_prepare(pane *p, const source *from)
{
    const bool upright = p->last.upright = p->look.mode == FSC_VIEW_LINE && from->width == 1;
    p->stage.mode = p->look.mode;
    p->stage.field[upright] = from->width;
    p->stage.field[!upright] = from->height;
}

fsc_status pane_sample(pane *p, const source *from, field_place probe)
{
    const bool upright = p->last.upright;
    const coverage cover = p->cover =
        camera_cover(&p->look.camera, &p->stage, p->detail, p->sampler.capacity);
    const fsc_region r = cover.region;
    p->probed_cell[0] = probe.on_field ? (int)probe.cell[upright] : -1;
    p->probed_cell[1] = probe.on_field ? (int)probe.cell[!upright] : -1;
    const int *cell = probe.on_field ? p->probed_cell : NULL;
    p->request = upright ? (sample_request){{0, r.x, 1, r.width}, 1, cover.columns, p->last.units, cell}
                         : (sample_request){r, cover.columns, cover.rows, p->last.units, cell};
    TRY(gather_all(p, from, &p->request));
    return find_range(p, from);
}

/* The units follow from the range, and that from the gather, so a change of them takes a second one. */
static fsc_status rescale(pane *p, const source *from)
{
    pane_summary *s = &p->last;
    sample_request *request = &p->request;
    s->units = scale_units(s->scale, s->low, s->high);
    if (s->units.origin != request->units.origin || s->units.scale != request->units.scale) {
        request->units = s->units;
        TRY(gather_all(p, from, request));
    }
    return s->scale.kind == FSC_LINEAR
               ? FSC_OK
               : sampler_warp(&p->sampler, scale_warp(s->scale, s->units), request->columns * request->rows);
}

fsc_status pane_finish_sample(pane *p, const source *from)
{
    const coverage cover = p->cover;
    TRY(rescale(p, from));
    p->last.reduce = p->look.reduce;
    p->last.drawn = cover;
    p->mesh = (fsc_mesh){.columns = cover.columns,
                         .rows = cover.rows,
                         .width = cover.region.width,
                         .height = cover.region.height,
                         .reduce = p->look.reduce,
                         .range = scale_range(p->last.scale, p->last.units, p->last.low, p->last.high),
                         .count = cover.columns * cover.rows};
    camera_set_lighting(&p->look.camera, &p->stage, &p->mesh);
    return sampler_find_detail(&p->sampler, &p->mesh);
}

const pane_summary *pane_summarise(const pane *p)
{
    return &p->last;
}

fsc_status pane_sample_arrows(pane *p, const source parts[2], double spacing)
{
    const coverage cover = camera_cover(&p->look.camera, &p->stage, p->detail, p->sampler.capacity);
    return arrows_sample(&p->arrows, &p->sampler, parts, &p->look, &p->stage, cover.region, spacing);
}

const arrow_grid *pane_arrows(const pane *p)
{
    return &p->arrows;
}

const curve *pane_curve(const pane *p)
{
    return &p->curve;
}

int pane_vertex_count(const pane *p)
{
    return p->mesh.count;
}

fsc_status pane_write(const pane *p, void *vertices, int first, int count)
{
    fsc_mesh part = p->mesh;
    part.vertices = vertices;
    part.first = first;
    part.count = count;
    return sampler_write(&p->sampler, part);
}

static scene_shape shape_of(fsc_view_mode mode, int columns, int rows)
{
    if (rows == 0 || mode == FSC_VIEW_LINE) /* which the overlay draws */
        return SHAPE_NONE;
    if (mode == FSC_VIEW_FLAT)
        return SHAPE_FLAT;
    if (mode == FSC_VIEW_POINTS || columns * rows == 1)
        return SHAPE_DOTS;
    return mode == FSC_VIEW_WIRE || columns == 1 || rows == 1 ? SHAPE_LINES : SHAPE_STRIP;
}

bool pane_layer(pane *p, int rows, scene_layer *out)
{
    if (p->loaded_colormap != p->look.colormap)
        colormap_load(p->look.colormap, p->colours);
    p->loaded_colormap = p->look.colormap;
    coverage shown = p->last.drawn;
    const int *picture = p->stage.picture;
    *out = (scene_layer){.shape = shape_of(p->stage.mode, shown.columns, rows),
                         .columns = shown.columns,
                         .rows = rows,
                         .cells = {shown.region.width, shown.region.height},
                         .constants = {.range = {p->mesh.range.offset, p->mesh.range.scale},
                                       .grid = {0, 0, (float)picture[0], (float)picture[1]}},
                         .colormap = {p->colours, COLORMAP_ENTRIES, (uint64_t)p->look.colormap + 1}};
    if (out->shape != SHAPE_NONE) {
        /* Rows that are not drawn leave a gap; the rest stay where they belong. */
        shown.region.height = fsc_bin_start(rows, shown.region.height, shown.rows);
        shown.rows = rows;
        camera_constants(&p->look.camera, &p->stage, shown, &out->constants);
    }
    return indices_update(&p->indices, out, p->look.camera.azimuth);
}
