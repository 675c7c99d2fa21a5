#include "pane_curves.h"

#include "axes.h"
#include "chart.h"

#define ENVELOPE_OPACITY 0.3F /* of the extremes of many rows, whose mean must show through */

static chart chart_of(const pane *p, const float box[4])
{
    const pane_summary *s = pane_summarise(p);
    const bool has_range = s->totals.any_finite || s->low < s->high;
    return (chart){{box[0], box[1], box[2], box[3]}, {0, 0}, s->scale, has_range ? s->low : NAN, s->high};
}

/* The chart's x is then the cells under its edges. */
static void follow_camera(chart *c, const pane *p)
{
    const camera view = pane_drawn_look(p).camera;
    for (size_t side = 0; side < 2; side++) {
        double place[2];
        camera_flat_place(&view, pane_stage(p), (double[]){c->box[2 * side], 0}, place);
        c->across[side] = place[0];
    }
}

/* What a colour bar would say. A number is given whole or not at all. */
static void draw_caption(overlay *o, const pane *p, const chart *c)
{
    const pane_summary *s = pane_summarise(p);
    const look l = pane_drawn_look(p);
    const float top = c->box[1] - 1.3F * o->line, right = (float)o->width, gap = 2 * o->advance;
    float x = c->box[0];
    if (*pane_title(p))
        x = overlay_text(o, FONT_BODY, x, top, right, INK_BRIGHT, pane_title(p)) + gap;
    if (*l.label)
        x = overlay_text(o, FONT_BODY, x, top, right, *pane_title(p) ? INK_PLAIN : INK_BRIGHT, l.label) + gap;
    char notes[5][64] = {""};
    const uint32_t inks[COUNT(notes)] = {INK_NOT_FINITE, INK_WARNING, INK_DIM, INK_DIM, INK_DIM};
    if (s->totals.not_finite)
        TEXT_SET(notes[0], "%llu NaN/inf", s->totals.not_finite);
    if (s->not_positive)
        TEXT_SET(notes[1], "%llu ≤ 0", s->not_positive);
    if (s->scale.kind != FSC_LINEAR)
        TEXT_SET(notes[2], "%s scale", scale_names[s->scale.kind]);
    if (s->totals.any_finite) {
        TEXT_SET(notes[3], "min %s", ticks_spell_within(s->totals.low, s->totals.high - s->totals.low).text);
        TEXT_SET(notes[4], "max %s", ticks_spell_within(s->totals.high, s->totals.high - s->totals.low).text);
    }
    for (size_t i = 0; i < COUNT(notes); i++)
        if (*notes[i] && x + overlay_width(o, notes[i]) < right)
            x = overlay_text(o, FONT_BODY, x, top, right, inks[i], notes[i]) + gap;
    overlay_text(o, FONT_BODY, x, top, right, INK_PLAIN, pane_left_out(p));
}

void pane_draw_line(const hud_layout *layout, const pane *p)
{
    overlay *o = layout->overlay;
    const stage *s = pane_stage(p);
    chart c = chart_of(p, (float[]){(float)s->margin[0], (float)s->margin[1],
                                    (float)(o->width - s->margin[2]), (float)(o->height - s->margin[3])});
    follow_camera(&c, p);
    if (layout->bars) {
        draw_caption(o, p, &c);
        chart_draw_axes(o, &c, axes_value(p, 0, c.across[0]), axes_value(p, 0, c.across[1]));
    }
    chart_draw_curve(o, &c, pane_curve(p)->points, pane_curve(p)->count,
                     s->field[1] > 1 ? ENVELOPE_OPACITY : 1);
}

/* Where the profile is taken, on a flat picture. */
static void draw_cut(overlay *o, const pane *p, int axis)
{
    const stage *s = pane_stage(p);
    const float within[4] = {(float)s->margin[0], (float)s->margin[1], (float)(o->width - s->margin[2]),
                             (float)(o->height - s->margin[3])};
    double ends[2][2];
    for (int end = 0; end < 2; end++) {
        double cell[2];
        cell[axis] = end * s->field[axis];
        cell[!axis] = pane_summarise(p)->profile_at + 0.5;
        pane_project(p, cell, ends[end]);
    }
    overlay_stroke(o, ends[0], ends[1], within, 3 * o->scale, overlay_faded(o, FILL_BAR, 0.5F));
    overlay_stroke(o, ends[0], ends[1], within, o->scale, INK_BRIGHT);
}

/* A zoomed picture is sampled under its margins too. */
static void limit_to_sight(chart *c, const pane *p, int axis)
{
    const stage *s = pane_stage(p);
    const camera view = pane_drawn_look(p).camera;
    double first[2], last[2];
    camera_flat_place(&view, s, (double[]){s->margin[0], s->margin[1]}, first);
    camera_flat_place(&view, s, (double[]){s->picture[0] - s->margin[2], s->picture[1] - s->margin[3]}, last);
    c->across[0] = fmax(c->across[0], first[axis]);
    c->across[1] = fmin(c->across[1], last[axis]);
}

void pane_draw_profile(const hud_layout *layout, const pane *p, const float area[4])
{
    overlay *o = layout->overlay;
    const int axis = pane_drawn_look(p).profile == PROFILE_COLUMN;
    const fsc_region r = pane_summarise(p)->drawn.region;
    chart c =
        chart_of(p, (float[]){area[0], area[1] + 1.5F * o->line, area[2], area[3] - chart_bottom_margin(o)});
    c.across[0] = axis ? r.y : r.x;
    c.across[1] = c.across[0] + (axis ? r.height : r.width);
    if (pane_stage(p)->mode == FSC_VIEW_FLAT) {
        double left[2], right[2];
        draw_cut(o, p, axis);
        limit_to_sight(&c, p, axis);
        pane_project(p, (double[]){0, 0}, left);
        pane_project(p, (double[]){pane_stage(p)->field[0], 0}, right);
        /* A row stands under its own cells, unless the picture is too narrow for a chart. */
        if (axis == 0 && fmin(right[0], area[2]) - fmax(left[0], area[0]) > (area[2] - area[0]) / 4) {
            c.box[0] = (float)fmax(left[0], area[0]);
            c.box[2] = (float)fmin(right[0], area[2]);
            follow_camera(&c, p);
        }
    }
    char text[64];
    const bool fits = c.box[3] - c.box[1] >= 2 * o->line; /* in less, any curve looks flat */
    TEXT_SET(text, "%s %d%s", profile_names[PROFILE_ROW + axis], pane_summarise(p)->profile_at,
             fits ? "" : ": no room");
    overlay_text(o, FONT_BODY, c.box[0], c.box[1] - 1.2F * o->line, (float)o->width,
                 fits ? INK_BRIGHT : INK_WARNING, text);
    if (!fits)
        return;
    chart_draw_axes(o, &c, axes_value(p, axis, c.across[0]), axes_value(p, axis, c.across[1]));
    chart_draw_curve(o, &c, pane_curve(p)->points, pane_curve(p)->count, 1);
}
