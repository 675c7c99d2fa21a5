#include "colour_bar.h"

#include "colormap.h"
#include "ticks.h"

typedef struct {
    float left, top, right, height;
} strip;

static float padding(const overlay *o)
{
    return roundf(12 * o->scale);
}

float colour_bar_width(const overlay *o)
{
    return 3.5F * padding(o) + TICK_CHARACTERS * o->advance;
}

static void draw_colours(overlay *o, strip s, const uint8_t (*colours)[4])
{
    const int bands = MIN((int)s.height, 128);
    for (int i = 0; i < bands; i++) {
        const uint8_t *c = colours[(COLORMAP_ENTRIES - 1) * (bands - 1 - i) / (bands - 1)];
        overlay_swatch(o, s.left, s.top + s.height * (float)i / (float)bands, s.right,
                       s.top + s.height * (float)(i + 1) / (float)bands,
                       (uint32_t)c[0] << 24 | (uint32_t)c[1] << 16 | (uint32_t)c[2] << 8 | 255);
    }
}

/* Text that would be cut short moves left instead, since part of a number is another number. */
static void draw_whole(overlay *o, float left, float top, uint32_t colour, const char *text)
{
    const float width = overlay_width(o, text), fitted = fmaxf((float)o->width - width - 2, 0);
    if (fitted < left) {
        left = fitted;
        overlay_box(o, left - padding(o) / 2, top, (float)o->width, top + o->line, FILL_PANEL);
    }
    overlay_text(o, FONT_BODY, left, top, (float)o->width + 1, colour, text);
}

static void draw_tick(overlay *o, strip s, double place, const char *label)
{
    const float y = s.top + (s.height - 1) * (float)(1 - place);
    overlay_box(o, s.right, y, s.right + padding(o) / 3, y + fmaxf(1, o->scale), INK_PLAIN);
    draw_whole(o, s.right + 0.7F * padding(o), y - o->line / 2, INK_PLAIN, label);
}

static void draw_numbers(overlay *o, strip s, const pane_summary *summary)
{
    const sample_totals *totals = &summary->totals;
    char text[64];
    if (summary->low == summary->high) {
        draw_tick(o, s, 0.5,
                  totals->any_finite ? element_format(totals->type, summary->low).text : "no data");
        return;
    }
    const tick_set ticks = scale_ticks(summary->scale, summary->low, summary->high,
                                       CLAMP((int)(s.height / (1.5F * o->line)) + 1, 2, MOST_TICKS));
    for (int i = 0; i < ticks.count; i++)
        draw_tick(o, s, ticks.at[i].place, ticks.at[i].label.text);
    TEXT_SET(text, "%s plus", ticks.base_label.text);
    if (ticks.base != 0)
        draw_whole(o, s.left, s.top - 2.5F * o->line, INK_BRIGHT, text);
    if (!totals->any_finite)
        return;
    TEXT_SET(text, "max %s", ticks_label(&ticks, totals->high).text);
    draw_whole(o, s.left, s.top - 1.5F * o->line, INK_DIM, text);
    TEXT_SET(text, "min %s", ticks_label(&ticks, totals->low).text);
    draw_whole(o, s.left, s.top + s.height + 0.5F * o->line, INK_DIM, text);
}

/* Above and below the bar's own captions, as far as there is room. */
static void draw_notes(overlay *o, strip s, const float area[4], const pane_summary *summary, const look *l)
{
    char notes[3][48];
    int count = 0;
    if (summary->not_positive)
        TEXT_SET(notes[count++], "%llu ≤ 0", summary->not_positive);
    if (summary->scale.kind != FSC_LINEAR)
        TEXT_SET(notes[count++], "%s scale", scale_names[summary->scale.kind]);
    if (summary->by_percentiles)
        TEXT_SET(notes[count++], "p%g to p%g", l->percents[0], l->percents[1]);
    float top = s.top + s.height + (summary->totals.not_finite ? 2.5F : 1.5F) * o->line;
    for (int i = 0; i < count && top + o->line <= area[3] + 1; i++) {
        draw_whole(o, s.left, top, i == 0 && summary->not_positive ? INK_WARNING : INK_DIM, notes[i]);
        top += o->line;
    }
    const bool has_base = summary->low < summary->high &&
                          scale_ticks(summary->scale, summary->low, summary->high, MOST_TICKS).base != 0;
    if (*l->label)
        draw_whole(o, s.left, s.top - (has_base ? 3.5F : 2.7F) * o->line, INK_BRIGHT, l->label);
}

void colour_bar_draw(overlay *o, const float area[4], const pane_summary *summary, const look *l,
                     const uint8_t (*colours)[4])
{
    const float pad = padding(o), room = area[3] - area[1], captions = 2.5F * o->line;
    const int notes =
        (summary->not_positive > 0) + (summary->scale.kind != FSC_LINEAR) + summary->by_percentiles;
    const float more = (float)MAX(notes, *l->label != 0) * o->line;
    strip s = {.left = area[0] + pad, .height = roundf(fminf(room - 2 * (captions + more), 340 * o->scale))};
    s.top = roundf(area[1] + (room - s.height) / 2);
    s.right = s.left + roundf(1.2F * pad);
    if (s.height >= 2 * o->line) {
        overlay_box(o, s.left - pad / 2, s.top - captions, fminf(area[0] + colour_bar_width(o), area[2]),
                    s.top + s.height + captions, FILL_BAR);
        draw_colours(o, s, colours);
        draw_numbers(o, s, summary);
        draw_notes(o, s, area, summary, l);
    }
    if (summary->totals.not_finite && room >= o->line) {
        char text[64];
        TEXT_SET(text, "%llu NaN/inf", summary->totals.not_finite);
        draw_whole(o, s.left, s.top + s.height + captions - o->line, INK_NOT_FINITE, text);
    }
}
