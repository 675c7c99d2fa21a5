/* Opening a viewer on the best path, and tearing it down in order. */
#include "view/viewer.h"

#include "platform/os.h"
#include "view/colormap.h"

#include <omp.h>
#include <stdlib.h>

#define GPU_DETAIL 512
#define SOFTWARE_DETAIL 256 /* in a window, where the frame rate matters more */

const char *const view_mode_names[4] = {"surface", "flat", "wire", "points"};

static void event(const viewer *v, const char *name)
{
    if (v->desc.on_event)
        v->desc.on_event(v->desc.view.user, name);
}

static fsc_status read_look(viewer *v, failure *why)
{
    const fsc_view_desc *d = &v->desc.view;
    v->look = (look){
        d->mode,    d->colormap ? colormap_find(d->colormap) : 0, d->low, d->high, DEFAULT_RELIEF, !d->no_hud,
        CAMERA_HOME};
    v->loaded_colormap = -1;
    v->width = d->width ? d->width : DEFAULT_WIDTH;
    v->height = d->height ? d->height : DEFAULT_HEIGHT;
    if (v->look.colormap < 0) {
        char names[128];
        colormap_names(names, sizeof names);
        return FAIL(why, FSC_ERROR_ARGUMENT, "there is no colour map '%s'; there are %s", d->colormap, names);
    }
    if ((unsigned)d->mode >= COUNT(view_mode_names))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%d is no fsc_view_mode", (int)d->mode);
    if (MIN(v->width, v->height) < 1 || MAX(v->width, v->height) > MAX_PICTURE_SIDE)
        return FAIL(why, FSC_ERROR_ARGUMENT, "a picture has 1 to %d pixels a side, not %dx%d",
                    MAX_PICTURE_SIDE, v->width, v->height);
    if (!(d->low <= d->high) || !isfinite(d->low) || !isfinite(d->high))
        return FAIL(why, FSC_ERROR_ARGUMENT, "the colour range %g to %g must be finite and rising", d->low,
                    d->high);
    return FSC_OK;
}

static int wanted_device(const viewer *v)
{
    return v->desc.view.device ? v->desc.view.device : v->desc.preferred_device;
}

static fsc_status open_graphics(viewer *v, failure *why)
{
    const fsc_view_desc *d = &v->desc.view;
    const renderer_api *api = renderer_find(d->graphics);
    if (!api)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s",
                    d->graphics == FSC_GRAPHICS_D3D11 ? "Direct3D 11 needs the Windows build; use OpenGL here"
                                                      : "a view draws with OpenGL or Direct3D 11");
    char title[256];
    TEXT_SET(title, "%s%sfieldscope", d->title ? d->title : "", d->title ? " - " : "");
    const canvas_desc wanted = {.gl = api->graphics == FSC_GRAPHICS_GL,
                                .headless = d->headless != 0,
                                .vsync = v->desc.vsync,
                                .scale_to_monitor = d->width == 0,
                                .title = title,
                                .width = v->width,
                                .height = v->height,
                                .position = v->desc.position,
                                .cuda_ordinal =
                                    d->transfer == FSC_TRANSFER_HOST ? -1 : MAX(wanted_device(v) - 1, 0)};
    TRY(canvas_open(&v->canvas, &wanted, why));
    TRY(renderer_open(api, &v->canvas, &v->renderer, why));
    if (MAX(v->width, v->height) > v->renderer->max_side)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "this renderer draws at most %d pixels a side",
                    v->renderer->max_side);
    viewer_listen(v);
    viewer_measure(v);
    return FSC_OK;
}

static fsc_status open_path(viewer *v, fsc_transfer transfer, size_t capacity)
{
    const fsc_view_desc *d = &v->desc.view;
    fsc_interop_desc desc = {.graphics = v->renderer->api->graphics,
                             .transfer = transfer,
                             .checks = d->checks,
                             .device = wanted_device(v),
                             .d3d_device = v->renderer->d3d_device,
                             .on_diagnostic = d->on_diagnostic,
                             .on_event = v->desc.on_event,
                             .user = d->user};
    if (transfer != FSC_TRANSFER_HOST && !compute_requirements(&desc, &v->obstacle)) {
        if (transfer != FSC_TRANSFER_AUTO || d->device)
            return report(
                &v->reporter,
                (finding){.rule = RULE_UNAVAILABLE, .where = v->desc.where, .fix = v->obstacle.cure},
                "CUDA is not available: %s", v->obstacle.reason);
        desc.transfer = FSC_TRANSFER_HOST;
    }
    TRY(fsc_interop_open_at(&v->io, &desc, sizeof desc, v->desc.where));
    TRY(fsc_interop_query(v->io, &v->info));
    if (!v->obstacle.name)
        v->obstacle = *interop_obstacle(v->io);
    TRY(compute_open(&v->compute, v->io));
    return fsc_buffer_register(
        v->io, &v->buffer, &(fsc_buffer_desc){.label = "vertices", .bytes = capacity * sizeof(fsc_vertex)});
}

static void close_path(viewer *v)
{
    if (!v->io)
        return;
    event(v, "finish");
    viewer_unmap(v);
    compute_close(&v->compute);
    sampler_close(&v->sampler);
    fsc_buffer_release(v->io, v->buffer);
    fsc_interop_close(v->io);
    v->io = NULL;
    v->buffer = (fsc_buffer){0};
}

static fsc_status start(viewer *v)
{
    failure why;
    fsc_status status = read_look(v, &why);
    if (status == FSC_OK)
        status = open_graphics(v, &why);
    if (status != FSC_OK)
        return report_failure(&v->reporter, status, &why, v->desc.where);

    /* Enough for any view at any size that the window can take, so that the buffer is registered only once.
     */
    const bool hurried = v->renderer->software && !v->desc.view.headless;
    v->detail = v->desc.detail ? v->desc.detail : hurried ? SOFTWARE_DETAIL : GPU_DETAIL;
    const size_t pixels = MAX((size_t)v->width * (size_t)v->height, canvas_screen_pixels(&v->canvas));
    const size_t capacity = MAX(pixels, camera_most_vertices(v->detail));

    const fsc_transfer asked = v->desc.view.transfer;
    status = open_path(v, asked, capacity);
    if (status == FSC_ERROR_DRIVER && v->info.transfer == FSC_TRANSFER_ZERO_COPY &&
        asked != FSC_TRANSFER_ZERO_COPY) {
        close_path(v);
        (void)OBSTRUCT(&v->obstacle, "registration-failed",
                       "Check that the graphics and CUDA drivers are of one version.",
                       "CUDA would not register a graphics buffer");
        status = open_path(v, FSC_TRANSFER_STAGED, capacity);
    }
    TRY(status);
    return sampler_open(&v->sampler, &v->compute, capacity);
}

fsc_status viewer_open(viewer **out, const viewer_desc *desc)
{
    /* OpenMP's idle threads would run on in unmapped code if it were unloaded with us. */
    os_library_pin((os_function)omp_get_max_threads);
    reporter early = {.callback = desc->view.on_diagnostic, .user = desc->view.user};
    viewer *v = *out = calloc(1, sizeof *v);
    if (!v) {
        report(&early, (finding){.rule = RULE_OUT_OF_MEMORY, .where = desc->where}, "no host memory is left");
        return FSC_ERROR_MEMORY;
    }
    v->desc = *desc;
    v->reporter = early;
    v->pointer.button = -1;
    v->dirty = true;
    fsc_status status = start(v);
    if (status != FSC_OK) {
        viewer_close(v);
        *out = NULL;
    }
    return status;
}

void viewer_close(viewer *v)
{
    if (!v)
        return;
    close_path(v);
    if (v->renderer)
        event(v, "destroy-context");
    renderer_close(v->renderer);
    canvas_close(&v->canvas);
    overlay_free(&v->overlay);
    free(v->indices.values);
    free(v);
}
