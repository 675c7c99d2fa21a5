/* view.h: opening, closing and asking how things stand. */
#include "base/handles.h"
#include "base/os.h"
#include "calls.h"
#include "view/colormap.h"

#undef fsc_view_open

#define FRAME_SHARE 0.03         /* of the host's time, that frames may take */
#define SERVED_FRAME_SHARE 0.025 /* since the read-back costs the host some more */

/* What the function that is not told a size may read. It stays as it is when the struct grows. */
#define FIRST_DESC_SIZE (offsetof(fsc_view_desc, user) + sizeof(void *))

_Static_assert(FSC_REDUCE_MEAN == (int)FSC_MEAN && FSC_REDUCE_MAX == (int)FSC_MAX &&
                   FSC_REDUCE_MIN == (int)FSC_MIN,
               "the kernels take an fsc_reduce");

static void on_diagnostic(void *user, const fsc_diagnostic *diagnostic)
{
    embedded *e = user;
    if (e->silent)
        return;
    fsc_diagnostic_format(diagnostic, e->message, sizeof e->message);
    if (!e->host.callback)
        diagnostic_print(diagnostic);
    else if (!e->muted)
        delivery_queue(&e->undelivered, diagnostic);
}

/* ---- Open and close ---- */

typedef struct {
    fsc_view_desc desc;
    const char *where;
    int callers_device;
    char *message;
    size_t size;
    bool ran;
} open_call;

static fsc_status read_look(reporter *r, const fsc_view_desc *d, look *out)
{
    *out = DEFAULT_LOOK;
    out->mode = d->mode;
    out->colormap = d->colormap ? colormap_find(d->colormap) : 0;
    const bool precise = d->range[0] != 0 || d->range[1] != 0;
    out->low = precise ? d->range[0] : d->low;
    out->high = precise ? d->range[1] : d->high;
    out->reduce = (int)d->reduce;
    if (out->colormap < 0) {
        char names[256];
        colormap_names(names, sizeof names);
        return REPORT(r, RULE_BAD_ARGUMENT, NULL, NULL, "there is no colour map '%s'; there are %s",
                      d->colormap, names);
    }
    if ((unsigned)d->mode >= COUNT(view_mode_names))
        return REPORT(r, RULE_BAD_ARGUMENT, NULL, NULL, "%d is no fsc_view_mode", (int)d->mode);
    if ((unsigned)d->reduce >= COUNT(reduce_names))
        return REPORT(r, RULE_BAD_ARGUMENT, NULL, NULL, "%d is no fsc_reduce", (int)d->reduce);
    if (!(out->low <= out->high) || !isfinite(out->low) || !isfinite(out->high))
        return REPORT(r, RULE_BAD_ARGUMENT, NULL, NULL,
                      "the colour range %Lg to %Lg must be finite and rising", out->low, out->high);
    return FSC_OK;
}

static fsc_status start_serving(embedded *e, const fsc_view_desc *d, failure *why)
{
    if (d->serve < FSC_SERVE_LINKS || d->serve > FSC_SERVE(MOST_PORT))
        return FAIL(why, FSC_ERROR_ARGUMENT, "a port to serve on is 0 to %d, not %lld", MOST_PORT,
                    d->serve - 1LL);
    if (d->serve_host && d->serve <= 0)
        return FAIL(why, FSC_ERROR_ARGUMENT, "`serve_host` needs a port in `serve`");
    e->state.served = d->serve != 0;
    if (d->serve)
        TRY(hub_open_stream(e, why));
    return d->serve > 0 ? server_open(&e->remote.server, e->remote.stream, d->serve_host, d->serve - 1, why)
                        : FSC_OK;
}

static fsc_status open_viewer(embedded *e, const open_call *call)
{
    const fsc_view_desc *d = &call->desc;
    viewer_settings settings = {.no_hud = d->no_hud};
    failure why;
    e->every_frame = d->every_frame;
    if (d->serve && !d->every_frame)
        settings.pacing = (pacing){.share = SERVED_FRAME_SHARE, .period = SHORTEST_SERVED_FRAME};
    else if (!d->headless && !d->every_frame)
        settings.pacing = (pacing){.share = FRAME_SHARE, .rest = SHORTEST_REST};
    TRY(read_look(&e->reporter, d, &settings.look));
    e->looks.base = settings.look;
    e->looks.has_mode = d->mode != FSC_VIEW_SURFACE;
    const fsc_status serving = start_serving(e, d, &why);
    if (serving != FSC_OK)
        return report_failure(&e->reporter, serving, &why);
    const display_settings wanted = {.headless = d->headless || d->serve,
                                     .served = d->serve,
                                     .size = {d->width, d->height},
                                     .device = {.transfer = d->transfer,
                                                .checks = d->checks,
                                                .ordinal = d->device,
                                                .preferred_ordinal = call->callers_device,
                                                .graphics = d->graphics}};
    TRY(display_open(&e->display, &wanted, d->title, &e->reporter));
    const fsc_status status = viewer_open(&e->viewer, &e->display, &settings);
    if (status != FSC_OK)
        display_close(&e->display);
    else if (d->serve)
        viewer_set_remote(e->viewer);
    if (status == FSC_OK && e->remote.server)
        server_announce(e->remote.server);
    return status;
}

static void open_job(embedded *e, void *argument)
{
    open_call *call = argument;
    call->ran = true;
    e->reporter.callback = on_diagnostic;
    e->reporter.user = e;
    e->reporter.where = call->where;
    e->host = (recipient){call->desc.on_diagnostic, call->desc.user};
    TEXT_SET(e->title, "%s", call->desc.title ? call->desc.title : "array");
    open_viewer(e, call);
    if (call->message && call->size)
        text_format(call->message, call->size, "%s", e->message);
}

/* For a failure before there is a view. */
static void on_early_diagnostic(void *user, const fsc_diagnostic *diagnostic)
{
    const open_call *call = user;
    fsc_diagnostic_format(diagnostic, call->message, call->size);
    if (call->desc.on_diagnostic)
        call->desc.on_diagnostic(call->desc.user, diagnostic);
    else
        diagnostic_print(diagnostic);
}

static fsc_view *open_view(const fsc_view_desc *desc, size_t desc_size, const char *where, open_call *call)
{
    fsc_view_desc *d = &call->desc;
    const bool understood = copy_versioned(d, sizeof *d, desc, desc_size);
    reporter early = {.callback = on_early_diagnostic, .user = call};
    if (!understood) {
        report(&early, (finding){.rule = RULE_BAD_ARGUMENT, .where = where},
               "the description sets a member that is newer than this library");
        return NULL;
    }
    if (hub_forked()) {
        report(&early, (finding){.rule = RULE_UNAVAILABLE, .where = where, .fix = FORK_FIX},
               "this process is a fork of one that had opened a view, and graphics drivers do not survive a "
               "fork");
        return NULL;
    }
    call->where = where;
    if (d->device == 0 && d->transfer != FSC_TRANSFER_HOST)
        call->callers_device = callers_device();
    const uint64_t id = hub_open(open_job, call);
    if (!call->ran)
        report(&early, (finding){.rule = RULE_UNAVAILABLE, .where = where},
               "the view's thread could not start: memory has run out");
    return handle_to_pointer(id);
}

fsc_view *fsc_view_open_at(const fsc_view_desc *desc, size_t desc_size, const char *where)
{
    return open_view(desc, desc_size, where, &(open_call){0});
}

fsc_view *fsc_view_open(const fsc_view_desc *desc)
{
    return fsc_view_open_at(desc, FIRST_DESC_SIZE, "fsc_view_open");
}

fsc_view *fsc_view_open_simple(const char *title, int headless, int width, int height, int mode,
                               const char *colormap, float low, float high, int no_hud, char *message,
                               size_t size)
{
    const fsc_view_desc desc = {.title = title && *title ? title : NULL,
                                .headless = headless,
                                .width = width,
                                .height = height,
                                .mode = (fsc_view_mode)mode,
                                .colormap = colormap && *colormap ? colormap : NULL,
                                .low = low,
                                .high = high,
                                .no_hud = no_hud};
    open_call call = {.size = size};
    call.message = message;
    return open_view(&desc, sizeof desc, "fsc_view_open_simple", &call);
}

void fsc_view_close(fsc_view *view)
{
    /* A forked child runs its parent's destructors, and has nothing of the view's to release. */
    if (view && !hub_close((uintptr_t)view) && !hub_forked())
        report_missing(view, RULE_DOUBLE_RELEASE, "fsc_view_close");
}

/* ---- Status ---- */

typedef struct {
    char *message;
    size_t size;
    fsc_status status;
    fsc_transfer transfer;
} status_call;

static void status_job(embedded *e, void *argument)
{
    status_call *call = argument;
    call->status = e->state.status;
    call->transfer = e->display.device.info.transfer;
    if (call->message && call->size)
        text_format(call->message, call->size, "%s",
                    !e->message[0] && call->status == FSC_ERROR_LOST
                        ? "fieldscope: CUDA is unusable until the process restarts\n"
                        : e->message);
}

fsc_status fsc_view_status(fsc_view *view, char *message, size_t size)
{
    status_call call = {message, size, FSC_ERROR_MISUSE, FSC_TRANSFER_AUTO};
    if (hub_run((uintptr_t)view, status_job, &call))
        return call.status;
    const bool inherited = hub_inherited((uintptr_t)view, &(recipient){0});
    if (message && size)
        text_format(message, size, "fieldscope: %s\n",
                    inherited ? FORK_MESSAGE ". " FORK_FIX : "this fsc_view is not open");
    return inherited ? FSC_ERROR_UNAVAILABLE : FSC_ERROR_MISUSE;
}

fsc_transfer fsc_view_transfer(fsc_view *view)
{
    status_call call = {0};
    hub_run((uintptr_t)view, status_job, &call);
    return call.transfer;
}
