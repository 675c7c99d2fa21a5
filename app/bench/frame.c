/* A whole headless frame: one step of heat, the vertices, and the draw, with no read-back. */
#include "assets.h"
#include "bench/bench.h"
#include "bench/simple_points.h"

#include <stdlib.h>

typedef struct {
    viewer *viewer;
    field *field;
    fsc_view_mode mode;
    /* The baseline's. */
    fsc_buffer buffer;
    cu_module module;
    kernel writer;
} drawing;

static fsc_status our_frame(void *context)
{
    drawing *d = context;
    TRY(viewer_map_ahead(d->viewer));
    TRY(field_advance(d->field, 1));
    TRY(compute_wait(d->field->compute));
    const source shown = source_of_field(d->field);
    d->viewer->look.mode = d->mode;
    return viewer_draw(d->viewer, &(frame_desc){.source = &shown, .title = "heat", .subtitle = "benchmark"});
}

static fsc_status write_every_cell(const drawing *d, fsc_vertex *vertices)
{
    const fsc_pass *p = &d->field->pass;
    if (d->module)
        return compute_launch(d->field->compute, d->writer, shape_for_cells(p->width, p->height), p,
                              &vertices);
#pragma omp parallel for
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            vertices[y * p->width + x] = fsc_simple_point(p, x, y);
    return FSC_OK;
}

/* With no overlay, no lighting and a fixed colour range, all of which only helps it. */
static fsc_status simple_frame(void *context)
{
    drawing *d = context;
    viewer *v = d->viewer;
    const fsc_pass *p = &d->field->pass;
    void *vertices;
    TRY(field_advance(d->field, 1));
    TRY(fsc_buffer_map(v->io, d->buffer, v->compute.stream, &vertices));
    const fsc_status written = write_every_cell(d, vertices);
    TRY(fsc_buffer_unmap(v->io, d->buffer));
    TRY(written);
    const fsc_scale range = scale_for_range(0, 1);
    scene s = {.width = v->width,
               .height = v->height,
               .shape = SHAPE_PIXELS,
               .columns = p->width,
               .rows = p->height,
               .cells = {p->width, p->height},
               .constants.range = {range.offset, range.scale}};
    TRY(fsc_buffer_for_draw(v->io, d->buffer, &s.vertices));
    const stage whole = {FSC_VIEW_POINTS, {p->width, p->height}, {v->width, v->height}, {0}, DEFAULT_RELIEF};
    camera_constants(&v->look.camera, &whole, (coverage){{0, 0, p->width, p->height}, p->width, p->height},
                     &s.constants);
    return v->renderer->api->draw(v->renderer, &s)
               ? FSC_OK
               : (complain(0, "%s", v->renderer->error), FSC_ERROR_DRIVER);
}

/* A frame that drew its field has a tenth of its pixels in colour; the background and the text are grey. */
static bool drew_something(viewer *v)
{
    const size_t pixels = (size_t)v->width * (size_t)v->height;
    picture frame = {0};
    size_t coloured = 0;
    if (viewer_read(v, &frame) == FSC_OK)
        for (const uint8_t *p = frame.rgba; p < frame.rgba + 4 * pixels; p += 4)
            coloured += MAX(MAX(p[0], p[1]), p[2]) - MIN(MIN(p[0], p[1]), p[2]) > 30;
    free(frame.rgba);
    return coloured > pixels / 20;
}

static fsc_status prepare_baseline(drawing *d)
{
    viewer *v = d->viewer;
    const size_t cells = (size_t)d->field->pass.width * (size_t)d->field->pass.height;
    TRY(fsc_buffer_register(v->io, &d->buffer,
                            &(fsc_buffer_desc){.label = "every cell", .bytes = cells * sizeof(fsc_vertex)}));
    if (!v->compute.device)
        return FSC_OK;
    TRY(DRIVER(v->io, cuModuleLoadData, &d->module, asset_find("device", "simple_points", ".fatbin")->data));
    return compute_find(&v->compute, d->module, "fsc_simple_points", &d->writer);
}

static fsc_status race_size(bench *b, viewer *v, int side, bool ridged, bool with_baseline)
{
    rule *heat = NULL;
    field f;
    drawing ways[] = {{.viewer = v, .field = &f, .mode = FSC_VIEW_FLAT},
                      {.viewer = v, .field = &f},
                      {.viewer = v, .field = &f}};
    contender contenders[] = {{.name = "flat", .once = our_frame, .context = &ways[0]},
                              {.name = "surface", .once = our_frame, .context = &ways[1]},
                              {.name = "a point for every cell", .once = simple_frame, .context = &ways[2]}};
    const int count = with_baseline ? 3 : 2;
    char name[32];
    TEXT_SET(name, "heat %dx%d%s", side, side, ridged ? " ridged" : "");
    fsc_status status = bench_open_field(v, "heat", (int[]){side, side}, &heat, &f);
    if (status == FSC_OK && ridged)
        status = bench_roughen(&f);
    if (status == FSC_OK && with_baseline)
        status = prepare_baseline(&ways[2]);
    for (int i = 0; i < count && status == FSC_OK; i++)
        if ((status = contenders[i].once(contenders[i].context)) == FSC_OK)
            bench_verify(b, name, drew_something(v));
    if (status == FSC_OK)
        status = bench_race(b, name, contenders, count, v->renderer->software ? 9 : 100);
    fsc_buffer_release(v->io, ways[2].buffer);
    compute_unload(&v->compute, &ways[2].module);
    field_close(&f);
    rule_close(heat);
    return status;
}

fsc_status bench_frame(bench *b)
{
    viewer *v;
    TRY(bench_open_viewer(b, options_transfer(&b->options), &v));
    const bool full = v->compute.device && !b->quick;
    fsc_status status = race_size(b, v, full ? 4096 : b->quick ? 256 : 1024, false, true);
    /* Tall ridges all over hide one another, and so cost several times the pixels. */
    if (status == FSC_OK && full)
        status = race_size(b, v, 4096, true, false);
    if (status == FSC_OK && full && (double)v->compute.device->memory > 2 * field_bytes(1, 16384, 16384))
        status = race_size(b, v, 16384, false, false);
    viewer_close(v);
    return status;
}
