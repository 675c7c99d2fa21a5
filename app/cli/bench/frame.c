/* A whole headless frame: one step of heat, the vertices, and the draw, with no read-back. */
#include "bench.h"
#include "simple_points.h"

#include <stdlib.h>

#define MOST_BENCH_PANES 4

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
    const pane_grid *panes = viewer_panes(d->viewer);
    pane_input shown[MOST_BENCH_PANES];
    look wanted = DEFAULT_LOOK;
    wanted.mode = d->mode;
    for (int i = 0; i < panes->count; i++) {
        shown[i] = pane_input_of(source_of_field(d->field));
        pane_set_look(panes->panes[i], &wanted);
    }
    return viewer_draw(d->viewer, &(frame_desc){.inputs = shown, .title = "heat", .subtitle = "benchmark"});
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

/* The background and the text are grey, and the last colour bar is in the right third. */
static bool drew_something(viewer *v)
{
    picture frame = {0};
    long long coloured = 0;
    const bool read = viewer_read(v, &frame) == FSC_OK;
    const long long pixels = read ? (long long)frame.width * frame.height : 0;
    for (long long i = 0; i < pixels; i++) {
        const uint8_t *p = frame.rgba + 4 * i;
        coloured += i % frame.width < 2 * frame.width / 3 &&
                    MAX(MAX(p[0], p[1]), p[2]) - MIN(MIN(p[0], p[1]), p[2]) > 30;
    }
    free(frame.rgba);
    return coloured > pixels / 100;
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

typedef struct {
    int size[3];
    int panes;
    bool ridged; /* all over; tall ridges hide one another, and so cost several times the pixels */
    bool with_baseline;
} frame_case;

static fsc_status race_views(bench *b, viewer *v, field *f, const frame_case *c)
{
    const display *d = viewer_display(v);
    const bool is_3d = c->size[2] > 0;
    drawing ways[] = {{v, f, is_3d ? FSC_VIEW_VOLUME : FSC_VIEW_FLAT},
                      {v, f, is_3d ? FSC_VIEW_ISO : FSC_VIEW_SURFACE},
                      {v, f, FSC_VIEW_SLICES}};
    contender contenders[] = {
        {is_3d ? "volume" : "flat", our_frame, &ways[0]},
        {is_3d ? "iso" : "surface", our_frame, &ways[1]},
        {is_3d ? "slices" : "a point for every cell", is_3d ? our_frame : simple_frame, &ways[2]}};
    const int count = is_3d || c->with_baseline ? 3 : 2;
    char name[48];
    TEXT_SET(name, "%s %s%s", is_3d ? "heat-3d" : "heat", text_size(c->size).text,
             c->ridged ? " ridged" : "");
    if (c->panes > 1)
        TEXT_ADD(name, ", %d panes", c->panes);
    if (c->ridged)
        TRY(bench_roughen(&d->device, f));
    TRY(viewer_set_pane_count(v, c->panes, &DEFAULT_LOOK));
    fsc_status status = c->with_baseline ? prepare_baseline(&ways[2]) : FSC_OK;
    for (int i = 0; i < count && status == FSC_OK; i++)
        if ((status = contenders[i].once(contenders[i].context)) == FSC_OK)
            bench_verify(b, name, drew_something(v));
    if (status == FSC_OK)
        status = bench_race(b, name, contenders, count, d->renderer->software ? 9 : 100);
    fsc_buffer_release(d->device.io, ways[2].buffer);
    device_unload(&d->device, &ways[2].module);
    return status;
}

static fsc_status race_cases(bench *b, viewer *v)
{
    static const frame_case gpu_cases[] = {{{4096, 4096}, 1, .with_baseline = true},
                                           {{4096, 4096}, 1, .ridged = true},
                                           {{16384, 16384}, 1},
                                           {{4096, 4096}, MOST_BENCH_PANES},
                                           {{512, 512, 512}, 1},
                                           {{1024, 1024, 1024}, 1},
                                           {{0}}};
    static const frame_case cpu_cases[] = {{{1024, 1024}, 1, .with_baseline = true}, {{0}}};
    static const frame_case quick_cases[] = {
        {{256, 256}, 1, .with_baseline = true}, {{64, 64}, 2}, {{24, 24, 24}, 1}, {{0}}};
    const display *d = viewer_display(v);
    const bool gpu = d->device.kind == DEVICE_CUDA;
    fsc_status status = FSC_OK;
    for (const frame_case *c = b->quick ? quick_cases
                               : gpu    ? gpu_cases
                                        : cpu_cases;
         c->panes && status == FSC_OK; c++) {
        if (gpu && (double)d->device.cuda.memory < 4 * field_plane_bytes(c->size))
            continue;
        equation *heat = NULL;
        field *f = NULL;
        status = bench_open_field(d, c->size[2] ? "heat-3d" : "heat", c->size, &heat, &f);
        if (status == FSC_OK)
            status = race_views(b, v, f, c);
        field_close(f);
        equation_close(heat);
    }
    return status;
}

fsc_status bench_frame(bench *b)
{
    display d;
    viewer *v;
    TRY(bench_open_display(b, &d));
    fsc_status status = viewer_open(&v, &d, &(viewer_settings){DEFAULT_LOOK});
    if (status == FSC_OK)
        status = race_cases(b, v);
    viewer_close(v);
    display_close(&d);
    return status;
}
