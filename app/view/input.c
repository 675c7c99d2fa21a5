/* What each input event does. */
#include "viewer_state.h"

#include "base/os.h"
#include "box_steering.h"
#include "colormap.h"

#include <stdio.h>

#define TOAST_SECONDS 3
#define DASHBOARD_SECONDS 0.25 /* that a change to it waits for a frame that would come anyway */
#define MOTION_SECONDS 0.3
#define BRUSH_SHARE 0.03 /* its radius, over the longer side of what is visible */

void viewer_invalidate(viewer *v)
{
    v->out_of_date = true;
}

void viewer_toast(viewer *v, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(v->toast, sizeof v->toast, format, arguments);
    va_end(arguments);
    v->toast_until = os_seconds() + TOAST_SECONDS;
    v->out_of_date = true;
}

bool viewer_needs_draw(viewer *v)
{
    if (v->toast[0] && os_seconds() > v->toast_until) {
        v->toast[0] = '\0';
        v->out_of_date = true;
    }
    return v->out_of_date || (v->hurried && os_seconds() > v->moving_until) ||
           (os_seconds() > v->drawn_at + DASHBOARD_SECONDS && dashboard_has_changed(v->dashboard));
}

void viewer_set_paused(viewer *v, bool paused)
{
    v->pacer.paused = paused;
    v->last_frame_at = 0;
}

void viewer_set_remote(viewer *v)
{
    v->remote = true;
}

int viewer_pointed_pane(const viewer *v)
{
    return v->pointer.inside ? pane_grid_find(&v->grid, v->pointer.pixel) : -1;
}

static bool has_layers(const pane *p)
{
    return pane_volume(p) || pane_slice(p, &(int){0}) >= 0 || pane_given(p)->has_more_slices;
}

/* The line view is among them only for a source that is a line, and those of 3D for one that has layers. */
static fsc_view_mode next_mode(const pane *p)
{
    const int *size = pane_stage(p)->field;
    fsc_view_mode next = pane_look(p).mode + 1;
    if (next == FSC_VIEW_LINE && MIN(size[0], size[1]) > 1)
        next++;
    return next > (has_layers(p) ? FSC_VIEW_SLICES : FSC_VIEW_LINE) ? FSC_VIEW_SURFACE : next;
}

static bool is_always_flat(const pane *p)
{
    return pane_given(p)->kind == FSC_KIND_RGB || (pane_cloud(p) && pane_given(p)->count == 2);
}

/* What the pane does in place of that view; NULL if it takes it. */
static const char *exception_to(fsc_view_mode mode, const pane *p)
{
    if (mode == FSC_VIEW_FLAT)
        return NULL;
    if (is_always_flat(p))
        return pane_cloud(p) ? "points with no z stay flat" : "a colour image stays flat";
    if (pane_cloud(p))
        return mode == FSC_VIEW_LINE ? "points stay flat" : "points are dots in a box";
    return mode_is_3d(mode) && !has_layers(p) ? "a 2D array stays flat" : NULL;
}

static void change_view(viewer *v)
{
    pane *first = v->grid.panes[0];
    look l = pane_look(first);
    const char *exception = NULL;
    bool all_flat = true;
    l.mode = next_mode(first);
    for (int i = 0; i < v->grid.count; i++) {
        exception = exception ? exception : exception_to(l.mode, v->grid.panes[i]);
        all_flat = all_flat && is_always_flat(v->grid.panes[i]);
    }
    if (all_flat) {
        viewer_toast(v, "%s", exception_to(FSC_VIEW_SURFACE, first));
        return;
    }
    viewer_toast(v, "view: %s%s%s", view_mode_names[l.mode], exception ? "; " : "",
                 exception ? exception : "");
    pane_set_look(first, &l);
    pane_grid_share_look(&v->grid, 0);
}

static void change_look(viewer *v, pane *p, int key)
{
    look l = pane_look(p);
    const pane_summary *last = pane_summarise(p);
    const bool was_held = l.low < l.high;
    steering_note said;
    switch (key) {
    case 'c':
        l.colormap = (l.colormap % colormap_count + 1) % colormap_count;
        viewer_toast(v, "colour map: %s", colormaps[l.colormap].name);
        break;
    case 'm':
        l.reduce = (l.reduce + 1) % (int)COUNT(reduce_names);
        viewer_toast(v, "%s is drawn as: %s", l.mode == FSC_VIEW_VOLUME ? "a ray" : "a block of cells",
                     reduce_names[l.reduce]);
        break;
    case 'a':
        l.low = was_held ? 0 : last->low;
        l.high = was_held ? 0 : last->high;
        viewer_toast(v, "colour range: %s", l.low < l.high ? "held" : "automatic");
        break;
    case 'p':
        l.low = l.high = 0;
        l.percents[0] = l.percents[1] > 0 ? 0 : 1;
        l.percents[1] = 99 * l.percents[0];
        viewer_toast(v, "colour range: %s",
                     l.percents[1] > 0 ? "from percentile 1 to 99" : "from the extremes");
        break;
    case 'l':
        l.scale.kind = (l.scale.kind + 1) % (int)COUNT(scale_names);
        viewer_toast(v, "scale: %s", scale_names[l.scale.kind]);
        break;
    case 'x':
        l.profile = (l.profile + 1) % COUNT(profile_names);
        l.profile_at = -1;
        viewer_toast(v, "profile: %s",
                     pane_given(p)->kind == FSC_KIND_RGB || pane_cloud(p) ? "not of colours or points"
                     : pane_volume(p)                                     ? "not in a 3D view"
                                                                          : profile_names[l.profile]);
        break;
    case 'w':
        l.hides_tracers = !l.hides_tracers;
        viewer_toast(v, "tracers: %s",
                     !pane_input_has(pane_given(p), TRACER_X) ? "none were given"
                     : l.hides_tracers                        ? "off"
                                                              : "on");
        break;
    case 'z':
    case KEY_HOME:
        l.camera = CAMERA_HOME;
        break;
    default:
        if (steer_box(p, key, &l, &said))
            viewer_toast(v, "%s", said.text);
        break;
    }
    pane_set_look(p, &l);
}

/* Colours and scales are each pane's own, and change for the one that is pointed at, if any. */
static void change_looks(viewer *v, int key)
{
    const int pointed =
        key == 'c' || key == 'a' || key == 'p' || key == 'l' ||
                ((key == 'u' || key == 'j') && pane_look(v->grid.panes[0]).mode == FSC_VIEW_ISO)
            ? viewer_pointed_pane(v)
            : -1;
    for (int i = v->grid.count - 1; i >= 0; i--)
        if (pointed < 0 || i == pointed)
            change_look(v, v->grid.panes[i], key);
    pane_grid_share_look(&v->grid, 0);
}

static void press_key(viewer *v, int key)
{
    switch (key) {
    case KEY_ESCAPE:
        v->help = v->help && !v->remote;
        v->closed = v->closed || !v->remote;
        break;
    case 'q':
        v->closed = true;
        break;
    case ' ':
        viewer_set_paused(v, !v->pacer.paused);
        break;
    case 'b':
        v->brush = v->can_paint && !v->brush;
        viewer_toast(v, "the left button %s", v->brush ? "paints" : "moves the camera");
        break;
    case 'h':
    case '?':
        v->help = !v->help;
        break;
    case 'v':
        change_view(v);
        break;
    case 'o':
        v->hud = !v->hud;
        break;
    case 's':
        v->wants_screenshot = true;
        break;
    default:
        change_looks(v, key);
        break;
    }
}

static void move_pointer(viewer *v, const double to[2])
{
    pointer_state *p = &v->pointer;
    const double moved[2] = {to[0] - p->pixel[0], to[1] - p->pixel[1]};
    memcpy(p->pixel, to, sizeof p->pixel);
    p->inside = to[0] >= 0 && to[1] >= 0 && to[0] < v->size[0] && to[1] < v->size[1];
    if (p->held == BUTTON_NONE || p->painting)
        return;
    pane *under = v->grid.panes[MAX(p->pane, 0)];
    if (p->slides)
        slide_box(under, moved);
    else
        pane_drag(under, moved, p->held == BUTTON_LEFT);
    v->moving_until = os_seconds() + MOTION_SECONDS;
    pane_grid_share_look(&v->grid, MAX(p->pane, 0));
}

static void zoom(viewer *v, double turns)
{
    const int index = v->grid.count == 1 ? 0 : pane_grid_find(&v->grid, v->pointer.pixel);
    double in_tile[2];
    if (index < 0)
        return;
    pane_grid_localise(&v->grid, index, v->pointer.pixel, in_tile);
    pane_zoom(v->grid.panes[index], pow(1.25, turns), in_tile);
    pane_grid_share_look(&v->grid, index);
    v->moving_until = os_seconds() + MOTION_SECONDS;
}

static void hold_button(viewer *v, pointer_button button, bool shift)
{
    pointer_state *p = &v->pointer;
    p->held = button;
    if (button != BUTTON_NONE)
        p->pane = pane_grid_find(&v->grid, p->pixel);
    const bool in_3d = pane_volume(v->grid.panes[MAX(p->pane, 0)]);
    p->slides = in_3d && button == BUTTON_LEFT && shift;
    p->painting = v->can_paint && !in_3d && button == BUTTON_LEFT && (v->brush || shift);
    p->began_painting |= p->painting;
    if (p->painting)
        memcpy(p->pressed_at, p->pixel, sizeof p->pixel);
}

static void resize(viewer *v, const int size[2], float scale)
{
    /* A minimised window has no pixels; frames go on at the last size. */
    for (int axis = 0; axis < 2 && size[0] > 0 && size[1] > 0; axis++)
        v->size[axis] = MIN(size[axis], v->display->renderer->max_side);
    const float width = (float)v->size[0], height = (float)v->size[1];
    v->scale = scale > 0 ? scale : fmaxf(fminf(height / 864, width / 1536), width < 800 ? 0.8F : 1);
}

/* While a value is typed, keys are the dashboard's alone. Otherwise the viewer's owner hears them first. */
static bool is_taken(viewer *v, const input_event *event)
{
    failure complaint;
    if (event->kind == INPUT_KEY && !dashboard_is_typing(v->dashboard) && v->on_key &&
        v->on_key(v->key_user, event->key))
        return true;
    if (!dashboard_handle(v->dashboard, event, v->pointer.pixel, &complaint))
        return false;
    if (complaint.text[0])
        viewer_toast(v, "%s", complaint.text);
    v->hud = v->hud || dashboard_is_typing(v->dashboard);
    return true;
}

void viewer_handle(viewer *v, const input_event *event)
{
    v->out_of_date = true; /* any event may change the picture */
    if (is_taken(v, event))
        return;
    switch (event->kind) {
    case INPUT_KEY:
        press_key(v, event->key);
        break;
    case INPUT_MOVE:
        move_pointer(v, event->pixel);
        break;
    case INPUT_PRESS:
    case INPUT_RELEASE:
        hold_button(v, event->kind == INPUT_PRESS ? event->button : BUTTON_NONE, event->shift);
        break;
    case INPUT_SCROLL:
        zoom(v, event->turns);
        break;
    case INPUT_LEAVE:
        v->pointer.inside = false;
        break;
    case INPUT_RESIZE:
        resize(v, event->size, event->scale);
        break;
    case INPUT_MINIMISE:
    case INPUT_RESTORE:
        v->pacer.minimised = event->kind == INPUT_MINIMISE;
        break;
    case INPUT_CLOSE:
        v->closed = true;
        break;
    case INPUT_EXPOSE:
        break;
    }
}

void viewer_allow_painting(viewer *v, bool allowed)
{
    v->can_paint = allowed;
}

static bool locate_brush(const viewer *v, const double pixel[2], field_place *out)
{
    double in_tile[2];
    pane_grid_localise(&v->grid, v->pointer.pane, pixel, in_tile);
    return pane_locate(v->grid.panes[v->pointer.pane], in_tile, out) == FSC_OK && out->on_field;
}

bool viewer_take_stroke(viewer *v, brush_stroke *out)
{
    pointer_state *p = &v->pointer;
    const pane *under = p->pane >= 0 && p->pane == viewer_pointed_pane(v) ? v->grid.panes[p->pane] : NULL;
    const bool wanted = (p->painting || p->began_painting) && v->can_paint && under &&
                        pane_vertex_count(under) > 0 && pane_stage(under)->mode != FSC_VIEW_LINE;
    field_place place;
    /* The pointer may have come a long way since the press, where frames are slow. */
    if (wanted && p->began_painting) {
        p->continues = locate_brush(v, p->pressed_at, &place);
        if (p->continues)
            memcpy(p->stroke_end, place.cell, sizeof p->stroke_end);
    }
    p->began_painting = false;
    if (!wanted || !locate_brush(v, p->pixel, &place)) {
        p->continues = false;
        return false;
    }
    const pane_summary *last = pane_summarise(under);
    out->pane = p->pane;
    memcpy(out->from, p->continues ? p->stroke_end : place.cell, sizeof out->from);
    memcpy(out->to, place.cell, sizeof out->to);
    out->layer = MAX(pane_slice(under, &(int){0}), 0);
    out->radius = fmax(BRUSH_SHARE * MAX(last->drawn.region.width, last->drawn.region.height), 0.8);
    out->ink = fsc_saturate((double)(last->high > last->low ? last->high : last->high + 1));
    memcpy(p->stroke_end, place.cell, sizeof p->stroke_end);
    p->continues = true;
    return true;
}
