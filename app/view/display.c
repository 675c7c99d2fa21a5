#include "display.h"

#include "camera.h"
#include "served_size.h"

#define GPU_DETAIL 512
#define SOFTWARE_DETAIL 256 /* in a window, where the frame rate matters more */

_Static_assert(sizeof(fsc_vertex) == SCENE_VERTEX_BYTES, "the renderers read what the sampler writes");

static void announce(const display *d, const char *event)
{
    if (d->settings.device.on_event)
        d->settings.device.on_event(d->reporter, event);
}

static fsc_status open_graphics(display *d, const char *title, failure *why)
{
    display_settings *s = &d->settings;
    const bool size_given = s->size[0] != 0;
    const int width = s->size[0] = s->size[0] ? s->size[0] : DEFAULT_WIDTH;
    const int height = s->size[1] = s->size[1] ? s->size[1] : DEFAULT_HEIGHT;
    if (MIN(width, height) < 1 || MAX(width, height) > MAX_PICTURE_SIDE)
        return FAIL(why, FSC_ERROR_ARGUMENT, "a picture has 1 to %d pixels a side, not %dx%d",
                    MAX_PICTURE_SIDE, width, height);
    const renderer_api *api = renderer_find(s->device.graphics);
    if (!api)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s",
                    s->device.graphics == FSC_GRAPHICS_D3D11
                        ? "Direct3D 11 needs the Windows build; use OpenGL here"
                        : "a view draws with OpenGL or Direct3D 11");
    const int ordinal = s->device.ordinal ? s->device.ordinal : s->device.preferred_ordinal;
    const canvas_desc wanted = {.gl = api->graphics == FSC_GRAPHICS_GL,
                                .headless = s->headless,
                                .vsync = s->vsync,
                                .smooth = s->served,
                                .scale_to_monitor = !size_given,
                                .title = title,
                                .width = width,
                                .height = height,
                                .position = s->has_position ? s->position : NULL,
                                .cuda_ordinal =
                                    s->device.transfer == FSC_TRANSFER_HOST ? -1 : MAX(ordinal - 1, 0)};
    TRY(canvas_open(&d->canvas, &wanted, why));
    TRY(renderer_open(api, &d->canvas, &d->renderer, why));
    if (MAX(width, height) > d->renderer->max_side)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "this renderer draws at most %d pixels a side",
                    d->renderer->max_side);
    s->device.graphics = api->graphics;
    s->device.d3d_device = d->renderer->d3d_device;
    return FSC_OK;
}

static fsc_status open_path(display *d, const device_settings *settings)
{
    TRY(device_open(&d->device, settings, d->reporter));
    return fsc_buffer_register(
        d->device.io, &d->buffer,
        &(fsc_buffer_desc){.label = "vertices", .bytes = d->capacity * sizeof(fsc_vertex)});
}

void display_close_path(display *d)
{
    if (!d->device.io)
        return;
    announce(d, "finish");
    device_wait(&d->device);
    display_unmap(d);
    fsc_buffer_release(d->device.io, d->buffer);
    device_close(&d->device);
    d->buffer = (fsc_buffer){0};
}

static fsc_status open_best_path(display *d, device_settings settings)
{
    fsc_status status = open_path(d, &settings);
    if (status != FSC_ERROR_DRIVER || d->device.info.transfer != FSC_TRANSFER_ZERO_COPY ||
        settings.transfer == FSC_TRANSFER_ZERO_COPY)
        return status;
    display_close_path(d);
    settings.transfer = FSC_TRANSFER_STAGED;
    status = open_path(d, &settings);
    (void)OBSTRUCT(&d->device.obstacle, "registration-failed",
                   "Check that the graphics and CUDA drivers are of one version.",
                   "CUDA would not register a graphics buffer");
    return status;
}

fsc_status display_open_path(display *d, int ordinal)
{
    device_settings settings = d->settings.device;
    settings.ordinal = FSC_DEVICE(ordinal);
    return open_best_path(d, settings);
}

void display_swap_path(display *d, display_path *aside)
{
    const display_path current = {d->device, d->buffer};
    d->device = aside->device;
    d->buffer = aside->buffer;
    *aside = current;
}

static fsc_status start(display *d, const char *title)
{
    display_settings *s = &d->settings;
    failure why;
    fsc_status status = open_graphics(d, title, &why);
    if (status != FSC_OK)
        return report_failure(d->reporter, status, &why);

    if (s->detail == 0)
        s->detail = d->renderer->software && !s->headless ? SOFTWARE_DETAIL : GPU_DETAIL;
    /* Enough for any view at any size that the window can take, so that the buffer is registered only once.
     */
    const size_t screen = s->served ? SERVED_MOST_PIXELS : canvas_screen_pixels(&d->canvas);
    const size_t pixels = MAX((size_t)s->size[0] * (size_t)s->size[1], screen);
    d->capacity = MAX(pixels, camera_most_vertices(s->detail));
    return open_best_path(d, s->device);
}

fsc_status display_open(display *d, const display_settings *settings, const char *title, reporter *r)
{
    *d = (display){.settings = *settings, .reporter = r};
    const fsc_status status = start(d, title);
    if (status != FSC_OK)
        display_close(d);
    return status;
}

void display_close(display *d)
{
    display_close_path(d);
    if (d->renderer)
        announce(d, "destroy-context");
    renderer_close(d->renderer);
    canvas_close(&d->canvas);
    *d = (display){0};
}

fsc_status display_check_window(const display *d)
{
    const char *loss = canvas_loss(&d->canvas);
    const finding lost = {.rule = RULE_UNAVAILABLE,
                          .fix = "Open a new window when the display is back. For long work over a link that "
                                 "may drop, go headless."};
    return loss ? report(d->reporter, lost, "%s", loss) : FSC_OK;
}

fsc_status display_map(display *d, size_t vertex_count)
{
    void *vertices;
    if (d->mapped)
        return FSC_OK;
    TRY(fsc_buffer_use(d->device.io, d->buffer, vertex_count * sizeof(fsc_vertex)));
    TRY(fsc_buffer_map(d->device.io, d->buffer, d->device.stream, &vertices));
    d->mapped = vertices;
    return FSC_OK;
}

fsc_status display_unmap(display *d)
{
    if (!d->mapped)
        return FSC_OK;
    d->mapped = NULL;
    return fsc_buffer_unmap(d->device.io, d->buffer);
}
