/* A whole headless frame: one step of heat, the vertices, and the draw, with no read-back. */
#include "bench.h"
#include "simple_points.h"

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
    TRY(device_wait(&viewer_display(d->viewer)->device));
    const pane_input shown = pane_input_of(source_of_field(d->field));
    look wanted = DEFAULT_LOOK;
    wanted.mode = d->mode;
    pane_set_look(viewer_pane(d->viewer), &wanted);
    return viewer_draw(d->viewer, &(frame_desc){.inputs = &shown, .title = "heat", .subtitle = "benchmark"});
}

static void write_every_cell_on_cpu(const void *plane, const void *vertices)
{
    const fsc_plane *p = plane;
    fsc_vertex *to = *(fsc_vertex *const *)vertices;
#pragma omp parallel for
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            to[y * p->width + x] = fsc_simple_point(p, x, y);
}

static fsc_plane plane_of(const field *f)
{
    const field_info info = field_describe(f);
    return (fsc_plane){field_row(f, 0, 0), field_row(f, 0, 1) - field_row(f, 0, 0), info.width, info.height};
}

/* With no overlay, no lighting and a fixed colour range, all of which only helps it. */
static fsc_status simple_frame(void *context)
{
    drawing *d = context;
    const display *v = viewer_display(d->viewer);
    void *vertices;
    TRY(field_advance(d->field, 1));
    const fsc_plane plane = plane_of(d->field), *p = &plane;
    TRY(fsc_buffer_map(v->device.io, d->buffer, v->device.stream, &vertices));
    const fsc_status written =
        device_launch(&v->device, d->writer, shape_for_cells(p->width, p->height), p, &vertices);
    TRY(fsc_buffer_unmap(v->device.io, d->buffer));
    TRY(written);
    const fsc_scale range = scale_for_range(PLAIN_UNITS, 0, 1);
    scene s = {.width = v->settings.size[0],
               .height = v->settings.size[1],
               .layers = {{.tile = {0, 0, v->settings.size[0], v->settings.size[1]},
                           .shape = SHAPE_PIXELS,
                           .columns = p->width,
                           .rows = p->height,
                           .cells = {p->width, p->height},
                           .constants.range = {range.offset, range.scale}}},
               .layer_count = 1};
    TRY(fsc_buffer_for_draw(v->device.io, d->buffer, &s.vertices));
    const stage whole = {
        FSC_VIEW_POINTS, {p->width, p->height}, {0}, {v->settings.size[0], v->settings.size[1]}, {0},
        DEFAULT_RELIEF};
    camera_constants(&CAMERA_HOME, &whole, (coverage){{0, 0, p->width, p->height}, p->width, p->height},
                     &s.layers[0].constants);
    return v->renderer->api->draw(v->renderer, &s)
               ? FSC_OK
               : REPORT(v->reporter, RULE_DRIVER_ERROR, NULL, NULL, "%s", v->renderer->error);
}

/* A frame that drew its field has a tenth of its pixels in colour; the background and the text are grey. */
static bool drew_something(viewer *v)
{
    picture frame = {0};
    size_t coloured = 0;
    const bool read = viewer_read(v, &frame) == FSC_OK;
    const size_t pixels = (size_t)frame.width * (size_t)frame.height;
    if (read)
        for (const uint8_t *p = frame.rgba; p < frame.rgba + 4 * pixels; p += 4)
            coloured += MAX(MAX(p[0], p[1]), p[2]) - MIN(MIN(p[0], p[1]), p[2]) > 30;
    free(frame.rgba);
    return coloured > pixels / 20;
}

static fsc_status prepare_baseline(drawing *d)
{
    const display *v = viewer_display(d->viewer);
    const fsc_plane plane = plane_of(d->field);
    const size_t cells = (size_t)plane.width * (size_t)plane.height;
    TRY(fsc_buffer_register(v->device.io, &d->buffer,
                            &(fsc_buffer_desc){.label = "every cell", .bytes = cells * sizeof(fsc_vertex)}));
    TRY(device_load(&v->device, "simple_points", &d->module));
    return device_find(&v->device, d->module, "fsc_simple_points", write_every_cell_on_cpu, &d->writer);
}

static fsc_status race_size(bench *b, viewer *v, int side, bool ridged, bool with_baseline)
{
    const display *d = viewer_display(v);
    equation *heat = NULL;
    field *f = NULL;
    fsc_status status = bench_open_field(d, "heat", (int[]){side, side, 0}, &heat, &f);
    drawing ways[] = {{.viewer = v, .field = f, .mode = FSC_VIEW_FLAT},
                      {.viewer = v, .field = f},
                      {.viewer = v, .field = f}};
    contender contenders[] = {{.name = "flat", .once = our_frame, .context = &ways[0]},
                              {.name = "surface", .once = our_frame, .context = &ways[1]},
                              {.name = "a point for every cell", .once = simple_frame, .context = &ways[2]}};
    const int count = with_baseline ? 3 : 2;
    char name[32];
    TEXT_SET(name, "heat %dx%d%s", side, side, ridged ? " ridged" : "");
    if (status == FSC_OK && ridged)
        status = bench_roughen(&d->device, f);
    if (status == FSC_OK && with_baseline)
        status = prepare_baseline(&ways[2]);
    for (int i = 0; i < count && status == FSC_OK; i++)
        if ((status = contenders[i].once(contenders[i].context)) == FSC_OK)
            bench_verify(b, name, drew_something(v));
    if (status == FSC_OK)
        status = bench_race(b, name, contenders, count, d->renderer->software ? 9 : 100);
    fsc_buffer_release(d->device.io, ways[2].buffer);
    device_unload(&d->device, &ways[2].module);
    field_close(f);
    equation_close(heat);
    return status;
}

static fsc_status race_sizes(bench *b, viewer *v)
{
    const device *d = &viewer_display(v)->device;
    if (b->quick || d->kind == DEVICE_CPU)
        return race_size(b, v, b->quick ? 256 : 1024, false, true);
    TRY(race_size(b, v, 4096, false, true));
    /* Tall ridges all over hide one another, and so cost several times the pixels. */
    TRY(race_size(b, v, 4096, true, false));
    return (double)d->cuda.memory > 4 * field_plane_bytes((int[]){16384, 16384, 0})
               ? race_size(b, v, 16384, false, false)
               : FSC_OK;
}

fsc_status bench_frame(bench *b)
{
    display d;
    viewer *v;
    TRY(bench_open_display(b, &d));
    fsc_status status = viewer_open(&v, &d, &(viewer_settings){DEFAULT_LOOK});
    if (status == FSC_OK)
        status = race_sizes(b, v);
    viewer_close(v);
    display_close(&d);
    return status;
}
