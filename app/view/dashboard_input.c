/* What the keys and the mouse do to the dashboard. */
#include "dashboard_state.h"

#include <stdlib.h>

/* Through decimal digits, so that the caller gets 0.3, and not 3 times 0.1. */
static void set_chosen(dashboard *d, double value, int digits)
{
    slider_row *row = &d->sliders[d->chosen];
    char text[40];
    TEXT_SET(text, "%.*g", digits, value);
    row->settings.value = CLAMP(text_to_double(text, NULL), row->settings.least, row->settings.most);
    row->moved = true;
}

/* About a fiftieth of the value, in round numbers, so that presses step through 0.035, 0.036, 0.037. */
static void nudge(dashboard *d, int direction)
{
    const slider *s = &d->sliders[d->chosen].settings;
    const double value = s->value,
                 span = isfinite(s->most - s->least) && s->least < s->most ? s->most - s->least : 1;
    const double size = fmax(fabs(value * (1 + 1e-4 * direction * (value < 0 ? -1 : 1))),
                             s->usual != 0 ? fabs(s->usual) / 10 : span / 10);
    const double unit = pow(10, floor(log10(size)) - 1);
    set_chosen(d, unit * (direction > 0 ? floor(value / unit + 1.001) : ceil(value / unit - 1.001)), 15);
}

/* To a round number that is within a pixel or so. */
static void drag(dashboard *d, double x)
{
    const slider_row *row = &d->sliders[d->chosen];
    const slider *s = &row->settings;
    if (row->track.right <= row->track.left) /* it has been scrolled away, or hidden */
        return;
    const double place = (x - row->track.left) / (row->track.right - row->track.left);
    const double unit = pow(10, floor(log10(s->high / 100 - s->low / 100)));
    if (place <= 0 || place >= 1 || s->low == s->high)
        set_chosen(d, place <= 0 ? s->low : s->high, 17);
    else if (slider_is_logarithmic(s))
        set_chosen(d, pow(s->low, 1 - place) * pow(s->high, place), 3);
    else
        set_chosen(d, unit * round(((1 - place) * s->low + place * s->high) / unit), 15);
}

static void begin_typing(dashboard *d)
{
    d->typing = d->reveals_chosen = true;
    d->hidden[PART_SLIDERS] = false;
    d->typed[0] = '\0';
}

static void finish_typing(dashboard *d, failure *complaint)
{
    const slider *s = &d->sliders[d->chosen].settings;
    double value = s->value;
    if (*d->typed && !parse_number(d->typed, &value)) {
        TEXT_SET(complaint->text, "'%s' is not a finite number; Esc keeps the old one", d->typed);
    } else if (value < s->least - 1e-7 * fabs(s->least) || value > s->most + 1e-7 * fabs(s->most)) {
        TEXT_SET(complaint->text, "%s is from %g to %g; Esc keeps the old value", s->name, s->least, s->most);
    } else {
        set_chosen(d, value, 17);
        d->typing = false;
    }
}

static void type(dashboard *d, int key, failure *complaint)
{
    const size_t length = strlen(d->typed);
    if (key == KEY_ENTER)
        finish_typing(d, complaint);
    else if (key == KEY_ESCAPE)
        d->typing = false;
    else if (key == KEY_BACKSPACE)
        d->typed[length - (length > 0)] = '\0';
    else if (key > ' ' && key <= '~')
        TEXT_ADD(d->typed, "%c", key);
}

static bool press_key(dashboard *d, int key, failure *complaint)
{
    const int count = d->counts[PART_SLIDERS];
    if (d->typing) {
        type(d, key, complaint);
    } else if (key == 't' || key == 'g') {
        const dashboard_part part = key == 't' ? PART_SLIDERS : PART_PLOTS;
        d->hidden[part] = !d->hidden[part];
        if (d->counts[part] == 0)
            TEXT_SET(complaint->text, "there %s", key == 't' ? "are no sliders" : "is nothing to plot yet");
    } else if (count > 0 && (key == KEY_UP || key == KEY_DOWN)) {
        d->chosen = (d->chosen + (key == KEY_DOWN ? 1 : count - 1)) % count;
        d->reveals_chosen = true;
        d->dragging = false;
    } else if (count > 0 && (key == KEY_LEFT || key == KEY_RIGHT)) {
        nudge(d, key == KEY_RIGHT ? 1 : -1);
    } else if (count > 0 && key == KEY_ENTER) {
        begin_typing(d);
    } else {
        return false;
    }
    return true;
}

static void press_button(dashboard *d, const double pixel[2])
{
    for (int i = 0; i < d->counts[PART_SLIDERS]; i++) {
        const slider_row *row = &d->sliders[i];
        if (pixel_box_holds(row->caption, pixel)) {
            d->chosen = i;
            begin_typing(d);
        } else if (pixel_box_holds((pixel_box){d->box.left, row->track.top, d->box.right, row->track.bottom},
                                   pixel)) {
            d->chosen = i;
            d->dragging = true;
            drag(d, pixel[0]);
        }
    }
}

static bool handle(dashboard *d, const input_event *event, const double pixel[2], failure *complaint)
{
    const bool inside = pixel_box_holds(d->box, pixel);
    switch (event->kind) {
    case INPUT_KEY:
        return press_key(d, event->key, complaint);
    case INPUT_PRESS:
        d->typing = false;
        if (inside && event->button == BUTTON_LEFT)
            press_button(d, pixel);
        return inside;
    case INPUT_MOVE:
        if (d->dragging)
            drag(d, event->pixel[0]);
        return false;
    case INPUT_RELEASE:
        d->dragging = false;
        return false;
    case INPUT_SCROLL:
        if (inside)
            d->scrolled =
                CLAMP(d->scrolled + (event->turns < 0) - (event->turns > 0), 0, MOST_SLIDERS + MOST_PLOTS);
        return inside;
    default:
        return false;
    }
}

bool dashboard_handle(dashboard *d, const input_event *event, const double pixel[2], failure *complaint)
{
    complaint->text[0] = '\0';
    os_lock(&d->lock);
    const bool taken = handle(d, event, pixel, complaint);
    os_unlock(&d->lock);
    return taken;
}
