#include "chart.h"

#define DOT_SPACING 12 /* pixels between points, from which each is marked */

float tick_length(const overlay *o)
{
    return roundf(5 * o->scale);
}

float chart_left_margin(const overlay *o)
{
    return roundf(TICK_CHARACTERS * o->advance + 2 * tick_length(o));
}

float chart_bottom_margin(const overlay *o)
{
    return roundf(o->line + 2 * tick_length(o));
}

static float stroke_width(const overlay *o)
{
    return 1.8F * o->scale;
}

/* The range's ends lie a little inside the box, so that a curve along one is drawn whole. */
static double y_of_place(const overlay *o, const chart *c, double place)
{
    const double inset = fminf(2 * stroke_width(o), (c->box[3] - c->box[1]) / 4);
    return c->box[3] - inset - place * (c->box[3] - c->box[1] - 2 * inset);
}

static double y_of(const overlay *o, const chart *c, number value)
{
    return y_of_place(o, c, scale_place(c->scale, c->low, c->high, value));
}

static double x_of(const chart *c, double x)
{
    const double span = c->across[1] - c->across[0];
    return c->box[0] + (span > 0 ? (x - c->across[0]) / span : 0.5) * (c->box[2] - c->box[0]);
}

/* One tick says nothing of a scale, so there may be a few more than was wanted. */
static tick_set choose_ticks(colour_scale scale, number low, number high, float wanted)
{
    if (!(low < high))
        return (tick_set){1, {{0.5, ticks_spell(low, 7)}}};
    tick_set ticks = {0};
    for (int most = CLAMP((int)wanted + 1, 2, MOST_TICKS); most <= MOST_TICKS && ticks.count < 2; most++)
        ticks = scale_ticks(scale, low, high, most);
    return ticks;
}

static void draw_value_ticks(overlay *o, chart *c, float thickness)
{
    float labelled = INFINITY; /* the y of the last label */
    const tick_set ticks =
        choose_ticks(c->scale, c->low, c->high, (c->box[3] - c->box[1]) / (1.5F * o->line));
    if (ticks.base != 0) {
        char text[64];
        TEXT_SET(text, "%s plus", ticks.base_label.text);
        overlay_text(o, FONT_BODY, fmaxf(c->box[0] - overlay_width(o, text), o->advance),
                     c->box[1] - 0.2F * o->line, (float)o->width, INK_BRIGHT, text);
        c->box[1] += roundf(o->line);
    }
    for (int i = 0; i < ticks.count; i++) {
        const float y = floorf((float)y_of_place(o, c, ticks.at[i].place)), tip = c->box[0] - tick_length(o);
        const float left = tip - 0.6F * tick_length(o) - overlay_width(o, ticks.at[i].label.text);
        overlay_box(o, c->box[0], y, c->box[2], y + thickness, overlay_faded(o, INK_OFF, 0.35F));
        overlay_box(o, tip, y, c->box[0], y + thickness, INK_DIM);
        if (fabsf(y - labelled) < 0.8F * o->line)
            continue;
        overlay_text(o, FONT_BODY, fmaxf(left, 0), y - o->line / 2, (float)o->width, INK_PLAIN,
                     ticks.at[i].label.text);
        labelled = y;
    }
}

static void draw_place_ticks(overlay *o, const chart *c, number first, number last, float thickness)
{
    const float width = c->box[2] - c->box[0], foot = c->box[3] + thickness;
    const tick_set ticks = choose_ticks((colour_scale){FSC_LINEAR}, fminl(first, last), fmaxl(first, last),
                                        width / (10 * o->advance));
    for (int i = 0; i < ticks.count; i++) {
        char text[2 * sizeof ticks.base_label.text];
        const float x =
            floorf(c->box[0] +
                   (width - thickness) * (float)(first <= last ? ticks.at[i].place : 1 - ticks.at[i].place));
        ticks_label_whole(&ticks, i, text, sizeof text);
        const float length = overlay_width(o, text);
        overlay_box(o, x, foot, x + thickness, foot + tick_length(o), INK_DIM);
        if (ticks.base == 0 || i % 2 == 0)
            overlay_text(o, FONT_BODY, fmaxf(fminf(x - length / 2, (float)o->width - length), 0),
                         foot + 1.4F * tick_length(o), (float)o->width + 1, INK_PLAIN, text);
    }
}

void chart_draw_axes(overlay *o, chart *c, number first, number last)
{
    const float thickness = fmaxf(roundf(o->scale), 1);
    if (c->box[3] - c->box[1] < o->line || c->box[2] <= c->box[0])
        return;
    if (!isnan(c->low))
        draw_value_ticks(o, c, thickness);
    draw_place_ticks(o, c, first, last, thickness);
    overlay_box(o, c->box[0] - thickness, c->box[1], c->box[0], c->box[3], INK_DIM);
    overlay_box(o, c->box[0] - thickness, c->box[3], c->box[2], c->box[3] + thickness, INK_DIM);
}

static void fill_within(overlay *o, const chart *c, const double box[4], uint32_t colour)
{
    const float left = (float)fmax(box[0], c->box[0]), top = (float)fmax(box[1], c->box[1]);
    const float right = (float)fmin(box[2], c->box[2]), bottom = (float)fmin(box[3], c->box[3]);
    if (left < right && top < bottom)
        overlay_box(o, left, top, right, bottom, colour);
}

/* The pixels that are nearer to a point than to its neighbours, and at least one that is in the box. */
static void find_columns(const chart *c, const curve_point *points, int count, int i, double edges[2])
{
    const double x = x_of(c, points[i].x);
    const double before = i > 0 ? (x + x_of(c, points[i - 1].x)) / 2 : c->box[0];
    const double after = i + 1 < count ? (x + x_of(c, points[i + 1].x)) / 2 : c->box[2];
    edges[0] = round(i > 0 || count == 1 ? before : 2 * x - after);
    edges[1] = round(i + 1 < count || count == 1 ? after : 2 * x - before);
    if (x <= c->box[2])
        edges[0] = fmin(edges[0], c->box[2] - 1);
    edges[1] = fmax(edges[1], edges[0] + 1);
}

/* Wider than the curve, and over it, or one spike would hide its own mark. */
static void mark_overflow(overlay *o, const chart *c, const curve_point *points, int count)
{
    const float width = stroke_width(o);
    for (int i = 0; i < count; i++) {
        double edges[2];
        if (isnan(points[i].mean))
            continue;
        find_columns(c, points, count, i, edges);
        const double left = edges[0] - 1.5 * width, right = edges[1] + 1.5 * width;
        if (y_of(o, c, points[i].high) < c->box[1])
            fill_within(o, c, (double[]){left, c->box[1], right, c->box[1] + width}, INK_WARNING);
        if (y_of(o, c, points[i].low) > c->box[3])
            fill_within(o, c, (double[]){left, c->box[3] - width, right, c->box[3]}, INK_WARNING);
    }
}

void chart_draw_curve(overlay *o, const chart *c, const curve_point *points, int count, float band_opacity)
{
    const float width = stroke_width(o);
    for (int i = 0; i < count; i++) {
        const curve_point *p = &points[i];
        double edges[2];
        find_columns(c, points, count, i, edges);
        if (p->has_gap || p->has_blank)
            fill_within(o, c, (double[]){edges[0], c->box[3] - 1.5F * tick_length(o), edges[1], c->box[3]},
                        p->has_gap ? INK_NOT_FINITE : INK_DIM);
        if (!isnan(p->mean) && p->low < p->high)
            fill_within(o, c,
                        (double[]){edges[0], y_of(o, c, p->high) - 0.5, edges[1], y_of(o, c, p->low) + 0.5},
                        overlay_faded(o, INK_ACCENT, band_opacity));
    }
    const bool sparse = count > 1 && x_of(c, points[1].x) - x_of(c, points[0].x) >= DOT_SPACING * o->scale;
    for (int i = 0; i < count; i++) {
        const double here[2] = {x_of(c, points[i].x), y_of(o, c, points[i].mean)};
        const bool has_before = i > 0 && !isnan(points[i - 1].mean),
                   has_after = i + 1 < count && !isnan(points[i + 1].mean);
        if (isnan(points[i].mean))
            continue;
        if (has_after)
            overlay_stroke(o, here, (double[]){x_of(c, points[i + 1].x), y_of(o, c, points[i + 1].mean)},
                           c->box, width, INK_ACCENT);
        if (sparse || !(has_before || has_after))
            fill_within(o, c,
                        (double[]){here[0] - 1.4 * width, here[1] - 1.4 * width, here[0] + 1.4 * width,
                                   here[1] + 1.4 * width},
                        INK_ACCENT);
    }
    mark_overflow(o, c, points, count);
}
