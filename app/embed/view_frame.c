/* view.h: reading and saving the last frame. */
#include "calls.h"
#include "io/output.h"

typedef struct {
    const char *where, *path;
    unsigned char *rgb;
    size_t bytes;
    int width, height;
    fsc_status status;
} frame_call;

static fsc_status copy_pixels(embedded *e, const frame_call *call)
{
    const size_t pixels = (size_t)call->width * (size_t)call->height;
    const finding at = {.rule = RULE_BAD_ARGUMENT, .where = call->where};
    if (call->bytes < 3 * pixels)
        return report(&e->reporter, at, "a frame of %dx%d takes %zu bytes, not %zu", call->width,
                      call->height, 3 * pixels, call->bytes);
    return viewer_read_into(e->viewer, call->rgb, 3);
}

static bool last_show_was_skipped(const embedded *e)
{
    view_state state;
    return hub_peek(e->id, &state) && (state.notes & NOTE_SKIPPED);
}

static fsc_status take_frame(embedded *e, frame_call *call)
{
    viewer *v = e->viewer;
    failure why;
    TRY(check_reachable(e));
    if (!e->has_frame)
        return report(
            &e->reporter,
            (finding){.rule = RULE_BAD_ARGUMENT, .where = call->where, .fix = "Show an array first."},
            "there is no frame yet");
    if (last_show_was_skipped(e) && (call->path || call->rgb))
        return report(&e->reporter,
                      (finding){.rule = RULE_BAD_ARGUMENT,
                                .where = call->where,
                                .fix = "Call fsc_view_request_frame before the show that you want to keep, "
                                       "or open the view with every_frame."},
                      "the window skipped the last show to save time, so its frame is of an older array");
    if (call->path && output_check(call->path, &why) != FSC_OK)
        return report_failure(&e->reporter, FSC_ERROR_IO, &why);
    if (e->state.live || !e->frame_is_for_file || dashboard_has_changed(viewer_dashboard(v))) {
        const bool changed = viewer_needs_draw(v);
        TRY(viewer_draw(v, &(frame_desc){.title = e->title, .subtitle = e->subtitle, .reproducible = true}));
        e->remote.unsent = e->remote.unsent || changed;
        e->frame_is_for_file = true;
    }
    int size[2];
    viewer_picture_size(v, size);
    call->width = size[0];
    call->height = size[1];
    return call->path ? viewer_save(v, call->path) : call->rgb ? copy_pixels(e, call) : FSC_OK;
}

static void frame_job(embedded *e, void *argument)
{
    frame_call *call = argument;
    begin_call(e, call->where);
    e->state.status = call->status = take_frame(e, call);
}

fsc_status fsc_view_save(fsc_view *view, const char *path)
{
    frame_call call = {.where = "fsc_view_save", .path = path ? path : ""};
    return hub_run((uintptr_t)view, frame_job, &call) ? call.status
                                                      : report_missing(view, RULE_STALE_HANDLE, call.where);
}

fsc_status fsc_view_read(fsc_view *view, unsigned char *rgb, size_t bytes, int *width, int *height)
{
    frame_call call = {.where = "fsc_view_read", .bytes = bytes};
    call.rgb = rgb;
    if (!hub_run((uintptr_t)view, frame_job, &call))
        return report_missing(view, RULE_STALE_HANDLE, call.where);
    if (width)
        *width = call.width;
    if (height)
        *height = call.height;
    return call.status;
}
