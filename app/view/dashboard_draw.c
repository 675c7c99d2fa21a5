/* The dashboard's rows are drawn in its own tile. */
#include "chart.h"
#include "dashboard_state.h"

#define LEAST_PLOT_LINES 5.5F
#define MOST_PLOT_LINES 12
#define LOG_RATIO 1000 /* of a positive plot's extremes, from which its scale is logarithmic */
#define BAND_OPACITY 0.45F

static float slider_height(const overlay *o)
{
    return roundf(2.3F * o->line);
}

static pixel_box in_picture(const overlay *o, float left, float top, float right, float bottom)
{
    return (pixel_box){o->corner[0] + (int)left, o->corner[1] + (int)top, o->corner[0] + (int)right,
                       o->corner[1] + (int)bottom};
}

/* A name, and at the right a value, which is never cut short. */
static void draw_caption(overlay *o, float top, uint32_t name_ink, const char *name, uint32_t value_ink,
                         const char *value)
{
    const float pad = hud_padding(o), left = fmaxf((float)o->width - pad - overlay_width(o, value), 0);
    overlay_text(o, FONT_BODY, pad, top, left - o->advance, name_ink, name);
    overlay_text(o, FONT_BODY, left, top, left + overlay_width(o, value) + 1, value_ink, value);
}

static void draw_slider(dashboard *d, const hud_layout *layout, int index, float top)
{
    overlay *o = layout->overlay;
    slider_row *row = &d->sliders[index];
    const slider *s = &row->settings;
    const bool chosen = index == d->chosen && !layout->reproducible, typing = chosen && d->typing;
    const float pad = hud_padding(o), right = (float)o->width - pad, middle = roundf(top + 1.5F * o->line);
    char text[48];
    if (typing) {
        TEXT_SET(text, "%s_", d->typed);
        overlay_box(o, pad / 2, top, right + pad / 2, top + o->line, FILL_SELECTED);
    } else {
        TEXT_SET(text, "%s", ticks_spell_within(s->value, s->high - s->low).text);
    }
    draw_caption(o, top, chosen ? INK_BRIGHT : INK_DIM, s->name, typing ? INK_ACCENT : INK_BRIGHT, text);
    const double place = scale_place((colour_scale){slider_is_logarithmic(s) ? FSC_LOG : FSC_LINEAR}, s->low,
                                     s->high, s->value);
    const float knob = roundf(pad + (right - pad) * (float)CLAMP(place, 0, 1)),
                unit = fmaxf(roundf(o->scale), 1);
    overlay_box(o, pad, middle - unit, knob, middle + 2 * unit, INK_ACCENT);
    overlay_box(o, knob, middle - unit, right, middle + 2 * unit, INK_OFF);
    overlay_box(o, knob - 3 * unit, middle - 6 * unit, knob + 3 * unit, middle + 7 * unit,
                place < 0 || place > 1 ? INK_WARNING : INK_BRIGHT);
    row->caption = in_picture(o, 0, top, (float)o->width, top + o->line);
    row->track = in_picture(o, pad, top + o->line, right, top + slider_height(o));
}

static void draw_plot(overlay *o, const plot_row *row, float top, float height)
{
    const history *h = &row->values;
    chart c = {{chart_left_margin(o), roundf(top + 1.4F * o->line), (float)o->width - hud_padding(o),
                roundf(top + height - chart_bottom_margin(o) - o->line / 3)},
               {h->first_x, h->last_x},
               .low = NAN,
               .high = NAN};
    for (int i = 0; i < h->count; i++)
        if (!isnan(h->points[i].mean)) {
            c.low = fminl(c.low, h->points[i].low);
            c.high = fmaxl(c.high, h->points[i].high);
        }
    c.scale.kind = c.low > 0 && c.high >= LOG_RATIO * c.low ? FSC_LOG : FSC_LINEAR;
    char name[DASHBOARD_NAME_SIZE + 8], value[48];
    TEXT_SET(name, "%s%s", row->name, c.scale.kind == FSC_LOG ? " (log)" : "");
    TEXT_SET(value, "%s",
             isnan(h->last)   ? "nan"
             : isinf(h->last) ? (h->last > 0 ? "inf" : "-inf")
                              : ticks_spell_within(h->last, c.high - c.low).text);
    draw_caption(o, top, INK_BRIGHT, name, isfinite(h->last) ? INK_BRIGHT : INK_ERROR, value);
    chart_draw_axes(o, &c, h->first_x, h->last_x);
    chart_draw_curve(o, &c, h->points, h->count, BAND_OPACITY);
}

static void draw_rows(dashboard *d, const hud_layout *layout)
{
    overlay *o = layout->overlay;
    const int sliders = dashboard_rows(d, PART_SLIDERS), plots = dashboard_rows(d, PART_PLOTS),
              rows = sliders + plots;
    const float pad = hud_padding(o), room = (float)o->height - pad - o->line;
    const float spare = (room - (float)sliders * slider_height(o)) / (float)MAX(plots, 1);
    const float plot_height =
        floorf(fminf(CLAMP(spare, LEAST_PLOT_LINES * o->line, MOST_PLOT_LINES * o->line), room));
    int furthest = rows; /* the first row, when the last is in sight */
    for (float used = 0; furthest > 0; furthest--) {
        used += furthest > sliders ? plot_height : slider_height(o);
        if (used > room)
            break;
    }
    if (d->reveals_chosen && sliders > 0)
        d->scrolled = CLAMP(d->scrolled, d->chosen + 1 - MAX((int)(room / slider_height(o)), 1), d->chosen);
    d->reveals_chosen = false;
    d->scrolled = CLAMP(d->scrolled, 0, furthest);
    int row = d->scrolled;
    for (float used = 0; row < rows; row++) {
        const float height = row < sliders ? slider_height(o) : plot_height;
        if (used + height > room)
            break;
        if (row < sliders)
            draw_slider(d, layout, row, pad + used);
        else
            draw_plot(o, &d->plots[row - sliders], pad + used, height);
        used += height;
    }
    char text[64];
    TEXT_SET(text, "%d more; the wheel scrolls", rows - row + d->scrolled);
    if (row < rows || d->scrolled > 0)
        overlay_text(o, FONT_BODY, pad, (float)o->height - o->line, (float)o->width, INK_DIM, text);
}

void dashboard_draw(dashboard *d, const hud_layout *layout)
{
    overlay *o = layout->overlay;
    os_lock(&d->lock);
    d->changed = false;
    d->box = layout->dashboard;
    for (int i = 0; i < d->counts[PART_SLIDERS]; i++)
        d->sliders[i].caption = d->sliders[i].track = (pixel_box){0};
    if (d->box.left < d->box.right) {
        overlay_enter(o, d->box);
        overlay_box(o, 0, 0, (float)o->width, (float)o->height, FILL_PANEL);
        draw_rows(d, layout);
        overlay_leave(o);
    }
    os_unlock(&d->lock);
}
