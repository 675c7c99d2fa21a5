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
    v->dashboard = dashboard_open();
    const pane_settings whole = {settings->look, d->settings.detail, d->capacity};
    const fsc_status status =
        v->dashboard ? pane_grid_open(&v->grid, &d->device, 1, &whole, NULL)
                     : REPORT(d->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left");
    if (status != FSC_OK) {
        dashboard_close(v->dashboard);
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
    pane_grid_close(&v->grid);
    dashboard_close(v->dashboard);
    overlay_free(&v->overlay);
    free(v);
}

static void take_panes(viewer *v, const pane_grid *next)
{
    pane_grid_close(&v->grid);
    v->grid = *next;
    v->vertices = (vertex_source){0};
    v->pointer.pane = -1;
    pane_grid_share_look(&v->grid, 0);
}

fsc_status viewer_set_pane_count(viewer *v, int count, const look *l)
{
    display *d = v->display;
    pane_grid next;
    if (count == v->grid.count)
        return FSC_OK;
    TRY(pane_grid_open(&next, &d->device, count, &(pane_settings){*l, d->settings.detail, d->capacity},
                       &v->grid));
    take_panes(v, &next);
    return FSC_OK;
}

fsc_status viewer_change_device(viewer *v, int ordinal)
{
    display *d = v->display;
    const pane_settings same = {.detail = d->settings.detail, .capacity = d->capacity};
    display_path kept = {0};
    pane_grid moved;
    display_swap_path(d, &kept);
    fsc_status status = display_open_path(d, ordinal);
    if (status == FSC_OK)
        status = pane_grid_open(&moved, &d->device, v->grid.count, &same, &v->grid);
    if (status == FSC_OK) {
        display_swap_path(d, &kept); /* the old panes must close on the old device */
        take_panes(v, &moved);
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
    return v->grid.panes[0];
}

const pane_grid *viewer_panes(const viewer *v)
{
    return &v->grid;
}

dashboard *viewer_dashboard(const viewer *v)
{
    return v->dashboard;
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
