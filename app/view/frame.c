/* One frame: gather, map, write, unmap, draw. */
#include "view/viewer.h"

#include "io/output.h"
#include "platform/os.h"
#include "view/colormap.h"

#include <stdlib.h>

static fsc_status renderer_failed(viewer *v)
{
    return report(&v->reporter, (finding){.rule = RULE_DRIVER_ERROR, .where = v->desc.where}, "%s",
                  v->renderer->error);
}

static fsc_status out_of_memory(viewer *v, const char *what)
{
    return report(&v->reporter, (finding){.rule = RULE_OUT_OF_MEMORY, .where = v->desc.where},
                  "no host memory is left for %s", what);
}

fsc_status viewer_write(viewer *v, void *vertices, int first, int count)
{
    fsc_mesh part = v->mesh;
    part.vertices = vertices;
    part.first = first;
    part.count = count;
    return sampler_write(&v->sampler, part);
}

static fsc_status map(viewer *v, size_t vertex_count)
{
    void *vertices;
    if (v->mapped)
        return FSC_OK;
    TRY(fsc_buffer_use(v->io, v->buffer, vertex_count * sizeof(fsc_vertex)));
    TRY(fsc_buffer_map(v->io, v->buffer, v->compute.stream, &vertices));
    v->mapped = vertices;
    return FSC_OK;
}

fsc_status viewer_map_ahead(viewer *v)
{
    /* Copies and deep checks need the number of vertices, which is not known yet. */
    if (v->info.transfer != FSC_TRANSFER_ZERO_COPY || v->info.checks == FSC_CHECKS_DEEP)
        return FSC_OK;
    v->rows_drawn = 0; /* the map discards the last frame's vertices */
    return map(v, v->sampler.capacity);
}

fsc_status viewer_unmap(viewer *v)
{
    if (!v->mapped)
        return FSC_OK;
    v->mapped = NULL;
    return fsc_buffer_unmap(v->io, v->buffer);
}

fsc_status viewer_transfer(viewer *v, fsc_native *out)
{
    TRY(map(v, (size_t)v->mesh.count));
    const fsc_status written = viewer_write(v, v->mapped, 0, v->mesh.count);
    TRY(viewer_unmap(v));
    TRY(written);
    return fsc_buffer_for_draw(v->io, v->buffer, out);
}

/* In perspective this takes the last frame's bins, which are still there. */
fsc_status viewer_locate_pointer(viewer *v)
{
    pointer_state *p = &v->pointer;
    fsc_ray ray;
    p->on_field = false;
    if (!p->inside)
        return FSC_OK;
    if (v->stage.mode == FSC_VIEW_FLAT) {
        camera_flat_place(&v->look.camera, &v->stage, p->pixel, p->place);
    } else {
        int sample = -1;
        if (v->mesh.count > 0 && camera_ray(&v->look.camera, &v->stage, v->drawn, p->pixel, &ray))
            TRY(sampler_pick(&v->sampler, v->mesh, ray, &sample));
        if (sample < 0)
            return FSC_OK;
        p->place[0] =
            v->drawn.region.x + (ray.start[0] + (double)sample * ray.step[0]) * v->drawn.region.width;
        p->place[1] =
            v->drawn.region.y + (ray.start[1] + (double)sample * ray.step[1]) * v->drawn.region.height;
    }
    p->on_field = p->place[0] >= 0 && p->place[0] < v->stage.field[0] && p->place[1] >= 0 &&
                  p->place[1] < v->stage.field[1];
    return FSC_OK;
}

static void choose_range(viewer *v)
{
    const bool fixed = v->look.low < v->look.high;
    v->low = fixed ? v->look.low : v->totals.low;
    v->high = fixed ? v->look.high : v->totals.high;
    if (!fixed && colormaps[v->look.colormap].diverging && v->low < 0 && v->high > 0) {
        v->high = MAX(v->high, -v->low);
        v->low = -v->high;
    }
}

static fsc_status write_vertices(viewer *v, const frame_desc *frame)
{
    v->stage.mode = v->look.mode;
    v->stage.field[0] = frame->source->width;
    v->stage.field[1] = frame->source->height;
    TRY(viewer_locate_pointer(v));
    const coverage cover = camera_cover(&v->look.camera, &v->stage, v->detail, v->sampler.capacity);
    const int probe[2] = {v->pointer.on_field ? (int)v->pointer.place[0] : -1,
                          v->pointer.on_field ? (int)v->pointer.place[1] : -1};
    TRY(sampler_gather(&v->sampler, frame->source, cover.region, cover.columns, cover.rows, probe,
                       &v->totals));
    choose_range(v);
    v->drawn = cover;
    v->mesh = (fsc_mesh){.columns = cover.columns,
                         .rows = cover.rows,
                         .width = cover.region.width,
                         .height = cover.region.height,
                         .range = scale_for_range(v->low, v->high),
                         .count = cover.columns * cover.rows};
    camera_dress_mesh(&v->look.camera, &v->stage, &v->mesh);

    int rows = cover.rows;
    v->rows_drawn = 0;
    TRY(frame->transfer ? frame->transfer(frame->user, v, &v->vertices, &rows)
                        : viewer_transfer(v, &v->vertices));
    v->rows_drawn = rows;
    return FSC_OK;
}

static scene_shape shape_of(const viewer *v)
{
    const int columns = v->drawn.columns, rows = v->rows_drawn;
    if (rows == 0)
        return SHAPE_NONE;
    if (v->stage.mode == FSC_VIEW_FLAT)
        return SHAPE_FLAT;
    if (v->stage.mode == FSC_VIEW_POINTS || columns * rows == 1)
        return SHAPE_DOTS;
    return v->stage.mode == FSC_VIEW_WIRE || columns == 1 || rows == 1 ? SHAPE_LINES : SHAPE_STRIP;
}

static fsc_status draw(viewer *v, const frame_desc *frame)
{
    if (v->loaded_colormap != v->look.colormap)
        colormap_load(v->loaded_colormap = v->look.colormap, v->colours);
    hud_draw(v, frame);
    const overlay *o = &v->overlay;
    scene s = {.width = v->width,
               .height = v->height,
               .shape = shape_of(v),
               .vertices = v->vertices,
               .columns = v->drawn.columns,
               .rows = v->rows_drawn,
               .cells = {v->drawn.region.width, v->drawn.region.height},
               .constants = {.range = {v->mesh.range.offset, v->mesh.range.scale},
                             .grid = {0, 0, (float)v->width, (float)v->height}},
               .colormap = {v->colours, COLORMAP_ENTRIES, (uint64_t)v->look.colormap + 1},
               .atlas = {o->atlas, (size_t)o->atlas_side, o->atlas_version},
               .overlay = o->vertices,
               .overlay_count = o->count};
    if (s.shape != SHAPE_NONE) {
        /* Rows that are not drawn leave a gap; the rest stay where they belong. */
        coverage shown = v->drawn;
        shown.region.height = fsc_bin_start(v->rows_drawn, shown.region.height, shown.rows);
        shown.rows = v->rows_drawn;
        camera_constants(&v->look.camera, &v->stage, shown, &s.constants);
    }
    if (!indices_update(&v->indices, &s, v->look.camera.azimuth))
        return out_of_memory(v, "the mesh");
    return v->renderer->api->draw(v->renderer, &s) ? FSC_OK : renderer_failed(v);
}

fsc_status viewer_draw(viewer *v, const frame_desc *frame)
{
    const double start = os_seconds();
    v->dirty = false;
    viewer_measure(v);
    if (!overlay_begin(&v->overlay, v->width, v->height, v->scale)) {
        viewer_unmap(v);
        return out_of_memory(v, "the overlay");
    }
    v->stage.picture[0] = v->width;
    v->stage.picture[1] = v->height;
    v->stage.relief = v->look.relief;
    hud_margins(v, v->stage.margin);
    const fsc_status written = frame->source ? write_vertices(v, frame) : FSC_OK;
    viewer_unmap(v); /* still mapped only if the frame failed before its vertices */
    /* On some drivers a kernel fault hangs the next draw, so that is left to callers who need one. */
    if (written == FSC_ERROR_LOST)
        return written;
    const double middle = os_seconds();
    TRY(draw(v, frame));
    v->times.write = middle - start;
    v->times.draw = os_seconds() - middle;
    return written;
}

fsc_status viewer_read(viewer *v, picture *out)
{
    const int width = v->stage.picture[0], height = v->stage.picture[1];
    if (!out->rgba || out->width != width || out->height != height) {
        free(out->rgba);
        *out =
            (picture){.width = width, .height = height, .rgba = malloc(4 * (size_t)width * (size_t)height)};
    }
    if (!out->rgba)
        return out_of_memory(v, "the picture");
    out->bottom_up = v->renderer->api->reads_bottom_up;
    return v->renderer->api->read(v->renderer, out->rgba) ? FSC_OK : renderer_failed(v);
}

fsc_status viewer_save(viewer *v, const char *path)
{
    picture frame = {0};
    failure why;
    fsc_status status = viewer_read(v, &frame);
    if (status == FSC_OK && (status = png_write(path, &frame, &why)) != FSC_OK)
        report_failure(&v->reporter, status, &why, v->desc.where);
    free(frame.rgba);
    return status;
}

fsc_status viewer_present(viewer *v)
{
    if (v->canvas.desc.headless)
        return FSC_OK;
    if (v->wants_screenshot) {
        char path[64];
        v->wants_screenshot = false;
        output_unused_name("fieldscope-", ".png", path, sizeof path);
        viewer_toast(v, "%s %s", viewer_save(v, path) == FSC_OK ? "saved" : "could not write", path);
    }
    return viewer_minimised(v) || v->renderer->api->present(v->renderer) ? FSC_OK : renderer_failed(v);
}

static void smooth(double *average, double value)
{
    *average += (*average > 0 ? 0.08 : 1) * (value - *average);
}

void viewer_count_frame(viewer *v)
{
    const double now = os_seconds();
    if (v->last_frame_at > 0 && !v->paused)
        smooth(&v->frame_period, now - v->last_frame_at);
    v->last_frame_at = v->paused ? 0 : now;
    smooth(&v->smoothed.step, v->times.step);
    smooth(&v->smoothed.write, v->times.write);
    smooth(&v->smoothed.draw, v->times.draw);
}
