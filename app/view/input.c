/* What each input event does. */
#include "viewer_state.h"

#include "base/os.h"
#include "colormap.h"

#include <stdio.h>

#define TOAST_SECONDS 3
#define BRUSH_SHARE 0.03 /* its radius, over the longer side of what is visible */

void viewer_invalidate(viewer *v)
{
    v->out_of_date = true;
}

void viewer_toast(viewer *v, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v->toast, sizeof v->toast, format, arguments);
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
    return v->out_of_date;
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

static void change_look(viewer *v, int key)
{
    look l = pane_look(v->pane);
    const pane_summary *last = pane_summarise(v->pane);
    const bool was_held = l.low < l.high;
    switch (key) {
    case 'v':
        l.mode = (l.mode + 1) % COUNT(view_mode_names);
        viewer_toast(v, "view: %s", view_mode_names[l.mode]);
        break;
    case 'c':
        l.colormap = (l.colormap % colormap_count + 1) % colormap_count;
        viewer_toast(v, "colour map: %s", colormaps[l.colormap].name);
        break;
    case 'm':
        l.reduce = (l.reduce + 1) % (int)COUNT(reduce_names);
        viewer_toast(v, "a block of cells is drawn as: %s", reduce_names[l.reduce]);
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
    case 'z':
    case KEY_HOME:
        l.camera = CAMERA_HOME;
        break;
    default:
        break;
    }
    pane_set_look(v->pane, &l);
}

static void press_key(viewer *v, int key)
{
    if (v->on_key && v->on_key(v->key_user, key))
        return;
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
    case 'o':
        v->hud = !v->hud;
        break;
    case 's':
        v->wants_screenshot = true;
        break;
    default:
        change_look(v, key);
        break;
    }
}

static void move_pointer(viewer *v, const double to[2])
{
    pointer_state *p = &v->pointer;
    const double moved[2] = {to[0] - p->pixel[0], to[1] - p->pixel[1]};
    memcpy(p->pixel, to, sizeof p->pixel);
    p->inside = to[0] >= 0 && to[1] >= 0 && to[0] < v->size[0] && to[1] < v->size[1];
    if (p->held != BUTTON_NONE && !p->painting)
        pane_drag(v->pane, moved, p->held == BUTTON_LEFT);
}

static void hold_button(viewer *v, pointer_button button, bool shift)
{
    pointer_state *p = &v->pointer;
    p->held = button;
    p->painting = v->can_paint && button == BUTTON_LEFT && (v->brush || shift);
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

void viewer_handle(viewer *v, const input_event *event)
{
    v->out_of_date = true; /* any event may change the picture */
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
        pane_zoom(v->pane, pow(1.25, event->turns), v->pointer.pixel);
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

bool viewer_take_stroke(viewer *v, brush_stroke *out)
{
    pointer_state *p = &v->pointer;
    const bool wanted =
        (p->painting || p->began_painting) && v->can_paint && p->inside && pane_vertex_count(v->pane) > 0;
    field_place place;
    /* The pointer may have come a long way since the press, where frames are slow. */
    if (wanted && p->began_painting) {
        p->continues = pane_locate(v->pane, p->pressed_at, &place) == FSC_OK && place.on_field;
        if (p->continues)
            memcpy(p->stroke_end, place.cell, sizeof p->stroke_end);
    }
    p->began_painting = false;
    if (!wanted || pane_locate(v->pane, p->pixel, &place) != FSC_OK || !place.on_field) {
        p->continues = false;
        return false;
    }
    const pane_summary *last = pane_summarise(v->pane);
    memcpy(out->from, p->continues ? p->stroke_end : place.cell, sizeof out->from);
    memcpy(out->to, place.cell, sizeof out->to);
    out->radius = fmax(BRUSH_SHARE * MAX(last->drawn.region.width, last->drawn.region.height), 0.8);
    out->ink = fsc_saturate((double)(last->high > last->low ? last->high : last->high + 1));
    memcpy(p->stroke_end, place.cell, sizeof p->stroke_end);
    p->continues = true;
    return true;
}
