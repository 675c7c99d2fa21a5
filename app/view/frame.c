/* One frame: sample, map, write, unmap, draw. */
#include "viewer_state.h"

#include "base/os.h"
#include "io/output.h"
#include "pane_hud.h"

#include <stdlib.h>

#define MOST_PANES_IN_FULL_TEXT 4

static fsc_status renderer_failed(const viewer *v)
{
    return REPORT(v->display->reporter, RULE_DRIVER_ERROR, NULL, NULL, "%s", v->display->renderer->error);
}

static fsc_status out_of_memory(const viewer *v, const char *what)
{
    return REPORT(v->display->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for %s",
                  what);
}

fsc_status viewer_map_ahead(viewer *v)
{
    const fsc_interop_info *path = &v->display->device.info;
    /* Copies and deep checks need the number of vertices, which is not known yet. */
    if (v->hook || path->transfer != FSC_TRANSFER_ZERO_COPY || path->checks == FSC_CHECKS_DEEP)
        return FSC_OK;
    v->vertices.rows = 0; /* the map discards the last frame's */
    return display_map(v->display, v->display->capacity);
}

/* The heart of a frame. */
static fsc_status transfer(display *d, const pane_grid *sampled, vertex_source *out)
{
    TRY(display_map(d, (size_t)pane_grid_vertex_count(sampled, sampled->count)));
    const fsc_status written = pane_grid_write(sampled, d->mapped);
    TRY(display_unmap(d));
    TRY(written);
    out->buffer = d->buffer;
    return fsc_buffer_for_draw(d->device.io, d->buffer, &out->native);
}

static fsc_status write_vertices(viewer *v)
{
    vertex_source *out = &v->vertices;
    TRY(pane_grid_sample(&v->grid, v->pointer.inside ? v->pointer.pixel : NULL));
    out->rows = pane_summarise(v->grid.panes[0])->drawn.rows;
    v->first_pane_alone = v->hook != NULL;
    const fsc_status status =
        v->hook ? v->hook(v->hook_user, v->grid.panes[0], out) : transfer(v->display, &v->grid, out);
    if (status != FSC_OK)
        out->rows = 0;
    return status;
}

static bool awaits_sample(const pane_grid *g)
{
    bool any = false;
    for (int i = 0; i < g->count; i++)
        any = any || pane_awaits_sample(g->panes[i]);
    return any;
}

static void draw_overlay(viewer *v, const frame_desc *frame, const hud_layout *layout, const scene *s)
{
    pane_hud_draw(layout, &v->grid, s);
    dashboard_draw(v->dashboard, layout);
    if (layout->bars)
        hud_draw_bars(layout, &(hud_content){.title = frame->title,
                                             .subtitle = frame->subtitle,
                                             .display = v->display,
                                             .grid = &v->grid,
                                             .paused = v->pacer.paused,
                                             .times = v->smoothed,
                                             .frame_period = v->frame_period});
    /* Without a source, there is no value to give. */
    if (layout->bars && frame->inputs && layout->field_drawn && !layout->help && !layout->reproducible)
        pane_hud_draw_cursor(layout, &v->grid, v->pointer.pixel);
    if (frame->decorate)
        frame->decorate(frame->user, layout);
    if (!frame->reproducible && v->hud && v->toast[0] && os_seconds() <= v->toast_until)
        hud_draw_toast(layout, v->toast);
    if (frame->warning)
        hud_draw_warning(layout, 0, frame->warning);
    if (frame->between_shows && awaits_sample(&v->grid))
        hud_draw_warning(layout, frame->warning != NULL, "The change waits for the next show");
    if (layout->help)
        hud_draw_help(&v->overlay, frame->help);
}

static fsc_status draw(viewer *v, const frame_desc *frame, const hud_layout *layout)
{
    const overlay *o = &v->overlay;
    renderer *r = v->display->renderer;
    const pane_grid *g = &v->grid;
    scene s = {.width = v->size[0], .height = v->size[1], .light = o->light, .layer_count = g->count};
    for (int i = 0; i < g->count; i++) {
        const int rows =
            v->vertices.rows > 0 && !v->first_pane_alone ? pane_summarise(g->panes[i])->drawn.rows : 0;
        if (!pane_layer(g->panes[i], i == 0 ? v->vertices.rows : rows, &s.layers[i]))
            return out_of_memory(v, "the mesh");
        s.layers[i].tile = g->tiles[i];
        s.layers[i].first = pane_grid_vertex_count(g, i);
    }
    draw_overlay(v, frame, layout, &s);
    if (o->incomplete)
        return out_of_memory(v, "the overlay");
    s.vertices = v->vertices.native;
    s.atlas = (scene_data){o->atlas, (size_t)o->atlas_side, o->atlas_version};
    s.overlay = o->vertices;
    s.overlay_count = o->count;
    v->fetched = false;
    v->drawn_at = os_seconds();
    return r->api->draw(r, &s) ? FSC_OK : renderer_failed(v);
}

fsc_status viewer_draw(viewer *v, const frame_desc *frame)
{
    const double start = os_seconds();
    v->out_of_date = false;
    if (!overlay_begin(&v->overlay, v->size[0], v->size[1],
                       (v->grid.count > MOST_PANES_IN_FULL_TEXT ? 0.8F : 1) * v->scale)) {
        display_unmap(v->display);
        return out_of_memory(v, "the overlay");
    }
    pane_grid_share_look(&v->grid, 0);
    const bool is_redrawn = !frame->inputs && v->vertices.rows > 0;
    v->overlay.light = (is_redrawn ? pane_drawn_look : pane_look)(v->grid.panes[0]).light;
    hud_layout layout = {.overlay = &v->overlay,
                         .bars = v->hud,
                         .help = v->help && !frame->reproducible,
                         .reproducible = frame->reproducible};
    v->hurried = start < v->moving_until && !frame->reproducible && v->display->device.kind == DEVICE_CPU &&
                 mode_is_3d(pane_look(v->grid.panes[0]).mode);
    v->vertices.rows = frame->inputs ? 0 : v->vertices.rows;
    fsc_status written = frame->inputs ? pane_grid_prepare(&v->grid, frame->inputs, v->hurried) : FSC_OK;
    layout_arrange(&layout, &v->grid, dashboard_is_visible(v->dashboard));
    if (!frame->vertices_only)
        memcpy(v->drawn_size, v->size, sizeof v->size);
    if (frame->inputs && written == FSC_OK)
        written = write_vertices(v);
    display_unmap(v->display); /* still mapped only if the frame failed before its vertices */
    /* On some drivers a kernel fault hangs the next draw, so that is left to callers who need one. */
    if (written == FSC_ERROR_LOST || frame->vertices_only)
        return written;
    const double middle = os_seconds();
    layout.field_drawn = v->vertices.rows > 0;
    TRY(draw(v, frame, &layout));
    v->times.write = middle - start;
    v->times.draw = os_seconds() - middle;
    return written;
}

fsc_status viewer_measure(viewer *v, const pane_input *first)
{
    pane *p = v->grid.panes[0];
    pane_input bare = *first;
    bare.is_alone = v->grid.count == 1;
    pane_input_keep_only_mask(&bare);
    v->vertices.rows = 0;
    v->out_of_date = true;
    TRY(pane_prepare(p, &bare));
    pane_set_area(p, v->size, (int[4]){0}, v->scale);
    TRY(pane_sample(p, (field_place){0}));
    return pane_finish_sample(p, NULL);
}

void viewer_picture_size(const viewer *v, int size[2])
{
    memcpy(size, v->drawn_size, sizeof v->drawn_size);
}

fsc_status viewer_fetch(viewer *v)
{
    renderer *r = v->display->renderer;
    v->fetched = v->fetched || r->api->fetch(r);
    return v->fetched ? FSC_OK : renderer_failed(v);
}

fsc_status viewer_read_into(viewer *v, uint8_t *to, int channels)
{
    renderer *r = v->display->renderer;
    TRY(viewer_fetch(v));
    return r->api->read(r, to, channels) ? FSC_OK : renderer_failed(v);
}

fsc_status viewer_read(viewer *v, picture *out)
{
    const int width = v->drawn_size[0], height = v->drawn_size[1];
    if (!out->rgba || out->width != width || out->height != height) {
        free(out->rgba);
        *out =
            (picture){.width = width, .height = height, .rgba = malloc(4 * (size_t)width * (size_t)height)};
    }
    if (!out->rgba)
        return out_of_memory(v, "the picture");
    return viewer_read_into(v, out->rgba, 4);
}

fsc_status viewer_save(viewer *v, const char *path)
{
    picture frame = {0};
    failure why;
    fsc_status status = viewer_read(v, &frame);
    if (status == FSC_OK && (status = png_write(path, &frame, &why)) != FSC_OK)
        report_failure(v->display->reporter, status, &why);
    free(frame.rgba);
    return status;
}

fsc_status viewer_read_vertices(viewer *v, fsc_vertex *out)
{
    display *d = v->display;
    const pane *first = v->grid.panes[0];
    if (v->vertices.buffer.id != d->buffer.id) /* a hook drew from a buffer of its own */
        TRY(transfer(d, &v->grid, &(vertex_source){0}));
    const size_t count = (size_t)pane_vertex_count(first);
    TRY(fsc_buffer_read(d->device.io, d->buffer, out, count * sizeof *out));
    for (size_t i = 0; i < count && !pane_summarise(first)->packed; i++)
        out[i].value =
            (float)scale_undo(pane_summarise(first)->scale, pane_summarise(first)->units, out[i].value);
    return FSC_OK;
}

fsc_status viewer_present(viewer *v)
{
    renderer *r = v->display->renderer;
    if (v->wants_screenshot) {
        char path[64];
        v->wants_screenshot = false;
        output_unused_name("fieldscope-", ".png", path, sizeof path);
        viewer_toast(v, "%s %s", viewer_save(v, path) == FSC_OK ? "saved" : "could not write", path);
    }
    TRY(display_check_window(v->display));
    if (v->display->settings.headless || v->pacer.minimised || r->api->present(r))
        return FSC_OK;
    TRY(display_check_window(v->display)); /* the cause, if it went meanwhile */
    return renderer_failed(v);
}

static void smooth(double *average, double value)
{
    *average += (*average > 0 ? 0.08 : 1) * (value - *average);
}

stage_times viewer_end_frame(viewer *v, double started_at, double step_seconds, bool counted)
{
    const double now = os_seconds();
    pacer_frame_done(&v->pacer, started_at, now);
    v->times.step = step_seconds;
    v->times.frame = now - started_at;
    if (!counted)
        return v->times;
    if (v->last_frame_at > 0 && !v->pacer.paused)
        smooth(&v->frame_period, now - v->last_frame_at);
    v->last_frame_at = v->pacer.paused ? 0 : now;
    smooth(&v->smoothed.step, v->times.step);
    smooth(&v->smoothed.write, v->times.write);
    smooth(&v->smoothed.draw, v->times.draw);
    return v->times;
}

void viewer_forget_frame_rate(viewer *v)
{
    v->last_frame_at = v->frame_period = 0;
}
