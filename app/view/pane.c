#include "pane_state.h"

#include "colormap.h"

#include <stdlib.h>

fsc_status pane_open(pane **out, const device *d, const pane_settings *settings)
{
    *out = NULL;
    pane *p = malloc(sizeof *p);
    if (!p)
        return REPORT(d->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a pane");
    *p = (pane){.look = settings->look,
                .sampled_look = settings->look,
                .detail = settings->detail,
                .painters.device = d,
                .loaded_colormap = -1,
                .slice = -1};
    const fsc_status status = reduction_open(&p->main, d, settings->capacity);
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
    const device *d = p->painters.device;
    sampler_close(&p->main.sampler);
    blend_close(&p->blend);
    tracers_close(&p->tracers, d);
    scratch_free(&p->cloud.tops, d);
    volume_close(&p->volume, d);
    for (size_t i = 0; i < COUNT(p->rooms); i++)
        scratch_free(&p->rooms[i], d);
    painter_set_close(&p->painters);
    free(p->indices.values);
    free(p->curve.points);
    free(p->arrows.bins);
    free(p);
}

/* That of the last sample, but for what its vertices can follow. Dots and rays are fixed to their camera,
 * rays hold their colours, and a diverging map has a range of its own. */
static look possible_look(const pane *p)
{
    look l = p->sampled_look;
    if (!pane_is_pixels(p))
        l.camera = p->look.camera;
    if (!pane_volume(p) && reduction_suits_colormap(&p->main, &l, p->look.colormap))
        l.colormap = p->look.colormap;
    return l;
}

look pane_drawn_look(const pane *p)
{
    const fsc_kind kind = p->input.kind;
    const bool is_points = kind == FSC_KIND_POINTS;
    look l = possible_look(p);
    if (kind == FSC_KIND_RGB ||
        (is_points ? p->input.count == 2 || l.mode == FSC_VIEW_LINE : mode_is_3d(l.mode) && !p->cells.layers))
        l.mode = FSC_VIEW_FLAT;
    if (kind == FSC_KIND_RGB || pane_is_pixels(p))
        l.profile = PROFILE_OFF;
    if (!is_points)
        return l;
    l.counts_cells = false;
    memcpy(l.extent, p->cloud.extent, sizeof l.extent);
    if (p->input.count == 2 && !*l.label)
        TEXT_SET(l.label, "point number");
    return l;
}

look pane_flow_look(const pane *p)
{
    look l = possible_look(p);
    if (p->input.flow_is_own) {
        memset(l.extent, 0, sizeof l.extent);
        l.counts_cells = false;
    }
    return l;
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

void pane_set_area(pane *p, const int picture[2], const int margin[4], double text_scale)
{
    memcpy(p->stage.picture, picture, sizeof p->stage.picture);
    memcpy(p->stage.margin, margin, sizeof p->stage.margin);
    p->stage.relief = p->sampled_look.relief;
    p->stage.text_scale = text_scale;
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
    if (pane_is_pixels(p))
        return FSC_OK;
    if (stage_is_flat(&p->stage)) {
        camera_flat_place(&p->look.camera, &p->stage, pixel, cell);
        if (p->stage.mode == FSC_VIEW_LINE) /* several rows have no one value there */
            cell[1] = p->stage.field[1] == 1 ? 0.5 : -1;
    } else {
        const fsc_mesh *mesh = pane_is_raised(p) ? &p->blend.height.mesh : &p->main.mesh;
        const fsc_region region = p->main.summary.drawn.region;
        fsc_ray ray;
        int sample = -1;
        if (mesh->count > 0 && camera_ray(&p->look.camera, &p->stage, p->main.summary.drawn, pixel, &ray))
            TRY(sampler_pick(&p->main.sampler, *mesh, ray, &sample));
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
    const camera c = possible_look(p).camera;
    camera_project(&c, &p->stage, p->main.summary.drawn.region, cell, pixel);
}

const stage *pane_stage(const pane *p)
{
    return &p->stage;
}

const pane_summary *pane_summarise(const pane *p)
{
    return &p->main.summary;
}

const pane_input *pane_given(const pane *p)
{
    return &p->input;
}

const tracers *pane_tracers(const pane *p)
{
    return &p->tracers;
}

const cloud *pane_cloud(const pane *p)
{
    return p->input.kind == FSC_KIND_POINTS ? &p->cloud : NULL;
}

const volume *pane_volume(const pane *p)
{
    return p->cells.layers ? &p->volume : NULL;
}

bool pane_is_pixels(const pane *p)
{
    return pane_cloud(p) || pane_volume(p);
}

const blend *pane_blend(const pane *p)
{
    return &p->blend;
}

bool pane_has_caption(const pane *p)
{
    const pane_input *in = &p->input;
    return in->kind == FSC_KIND_POINTS || p->slice >= 0 || pane_volume(p) || in->kind == FSC_KIND_VECTOR ||
           *p->left_out || pane_input_has(in, ARROW_X) || pane_input_has(in, HEIGHT) ||
           (pane_input_has(in, TRACER_X) && !p->sampled_look.hides_tracers);
}

bool pane_is_raised(const pane *p)
{
    return pane_input_has(&p->input, HEIGHT) && !stage_is_flat(&p->stage) && !pane_volume(p);
}

int pane_slice(const pane *p, int *of)
{
    *of = p->slices;
    return p->slice;
}

const char *pane_height_name(const pane *p)
{
    return p->height_name;
}

const char *pane_left_out(const pane *p)
{
    return p->left_out;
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
    return p->main.summary.drawn.columns * p->main.summary.drawn.rows;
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

/* Two points that keep their places among the dots or rays, whatever the tile and its margins. */
static void find_landmarks(const pane *p, const stage *on, double out[4])
{
    const camera *c = &p->sampled_look.camera;
    if (stage_is_box(on)) {
        const lens through = lens_of(c, on);
        for (int i = 0; i < 4; i++)
            out[i] = through.centre[i % 2] + (i < 2 ? 0 : through.focus);
        return;
    }
    scene_constants flat;
    camera_constants(c, on, p->main.summary.drawn, &flat);
    for (int i = 0; i < 4; i++)
        out[i] = flat.rectangle[i];
}

/* Where the tile that dots or rays were drawn for lies in the present one, so that they stay true to their
 * axes. Renderers need whole pixels. */
static void place_pixels(const pane *p, float out[4])
{
    double then[4], now[4];
    find_landmarks(p, &p->sampled_stage, then);
    find_landmarks(p, &p->stage, now);
    for (int axis = 0; axis < 2; axis++) {
        const double scale = (now[axis + 2] - now[axis]) / (then[axis + 2] - then[axis]);
        const double start = now[axis] - scale * then[axis];
        out[axis] = (float)round(start);
        out[axis + 2] = fmaxf((float)round(start + scale * p->sampled_stage.picture[axis]), out[axis] + 1);
    }
}

/* A larger tile may bare what a moved camera had cut off, and a smaller one skips dots of one pixel. */
static bool misses_pixels(const pane *p)
{
    float box[4];
    place_pixels(p, box);
    const bool has_gap = box[0] > 0 || box[1] > 0 || box[2] < (float)p->stage.picture[0] ||
                         box[3] < (float)p->stage.picture[1];
    return (has_gap && !camera_shows_all(&p->sampled_look.camera)) ||
           (pane_cloud(p) && p->cloud.job.radius < 1 && box[2] - box[0] < (float)p->cloud.job.columns);
}

/* A sample is of the cells that were in sight. */
static bool misses_cells(const pane *p)
{
    const fsc_region had = p->cover.region,
                     now =
                         camera_cover(&p->look.camera, &p->stage, p->detail, p->main.sampler.capacity).region;
    return now.x < had.x || now.y < had.y || now.x + now.width > had.x + had.width ||
           now.y + now.height > had.y + had.height;
}

bool pane_awaits_sample(const pane *p)
{
    const look possible = possible_look(p);
    return pane_vertex_count(p) > 0 && (!look_draws_alike(&possible, &p->look) ||
                                        (pane_is_pixels(p) ? misses_pixels(p) : misses_cells(p)));
}

bool pane_layer(pane *p, int rows, scene_layer *out)
{
    const look l = possible_look(p);
    if (p->loaded_colormap != l.colormap)
        colormap_load(l.colormap, p->colours);
    p->loaded_colormap = l.colormap;
    coverage shown = p->main.summary.drawn;
    const int *picture = p->stage.picture;
    *out = (scene_layer){
        .shape = shape_of(pane_is_pixels(p) ? FSC_VIEW_FLAT : p->stage.mode, shown.columns, rows),
        .rich = p->main.summary.packed || p->main.summary.totals.absent || pane_cloud(p),
        .columns = shown.columns,
        .rows = rows,
        .cells = {shown.region.width, shown.region.height},
        .constants = {.range = {p->main.mesh.range.offset, p->main.mesh.range.scale},
                      .style = {(float)(p->input.kind == FSC_KIND_RGB || pane_volume(p)), pane_is_raised(p)},
                      .absent = {ABSENT_COLOUR, ABSENT_STRIPES},
                      .grid = {0, 0, (float)picture[0], (float)picture[1]}},
        .colormap = {p->colours, COLORMAP_ENTRIES, (uint64_t)l.colormap + 1}};
    if (out->shape != SHAPE_NONE) {
        /* Rows that are not drawn leave a gap; the rest stay where they belong. */
        shown.region.height = fsc_bin_start(rows, shown.region.height, shown.rows);
        shown.rows = rows;
        camera_constants(&l.camera, &p->stage, shown, &out->constants);
    }
    if (out->shape != SHAPE_NONE && pane_is_pixels(p)) {
        float *box = out->constants.rectangle;
        place_pixels(p, box);
        box[3] = box[1] + (box[3] - box[1]) * (float)rows / (float)MAX(p->main.summary.drawn.rows, 1);
    }
    if (pane_cloud(p)) {
        memcpy(out->constants.absent, scene_background(l.light), 3 * sizeof(float));
        out->constants.absent[3] = 0;
    }
    return indices_update(&p->indices, out, l.camera.azimuth);
}
