#include "viewer_state.h"

#include <stdlib.h>

static void on_window_event(void *user, const input_event *event)
{
    viewer_handle(user, event);
}

fsc_status viewer_open(viewer **out, display *d, const viewer_settings *settings)
{
    viewer *v = *out = malloc(sizeof *v);
    if (!v)
        return REPORT(d->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left");
    *v = (viewer){.display = d,
                  .pacer = {settings->pacing},
                  .on_key = settings->on_key,
                  .key_user = settings->user,
                  .hud = !settings->no_hud};
    const fsc_status status =
        pane_open(&v->pane, &d->device, &(pane_settings){settings->look, d->settings.detail, d->capacity});
    if (status != FSC_OK) {
        free(v);
        *out = NULL;
        return status;
    }
    viewer_handle(v, &(input_event){INPUT_RESIZE, .size = {d->settings.size[0], d->settings.size[1]}});
    canvas_listen(&d->canvas, on_window_event, v);
    return FSC_OK;
}

void viewer_close(viewer *v)
{
    if (!v)
        return;
    canvas_listen(&v->display->canvas, NULL, NULL);
    pane_close(v->pane);
    overlay_free(&v->overlay);
    free(v);
}

fsc_status viewer_change_device(viewer *v, int ordinal)
{
    display *d = v->display;
    const pane_settings same = {pane_look(v->pane), d->settings.detail, d->capacity};
    display_path kept = {0};
    pane *moved = NULL;
    display_swap_path(d, &kept);
    fsc_status status = display_open_path(d, ordinal);
    if (status == FSC_OK)
        status = pane_open(&moved, &d->device, &same);
    if (status == FSC_OK) {
        display_swap_path(d, &kept); /* the old pane must close on the old device */
        pane_close(v->pane);
        v->pane = moved;
        v->vertices = (vertex_source){0};
    }
    display_close_path(d);
    display_swap_path(d, &kept);
    return status;
}

display *viewer_display(const viewer *v)
{
    return v->display;
}

pane *viewer_pane(const viewer *v)
{
    return v->pane;
}

const pacer *viewer_pacer(const viewer *v)
{
    return &v->pacer;
}

bool viewer_closed(const viewer *v)
{
    return v->closed;
}

bool viewer_has_hud(const viewer *v)
{
    return v->hud;
}

void viewer_set_hud(viewer *v, bool on)
{
    v->hud = on;
}

void viewer_set_transfer_hook(viewer *v, transfer_hook hook, void *user)
{
    v->hook = hook;
    v->hook_user = user;
}
