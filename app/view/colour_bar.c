#include "colour_bar.h"

#include "colormap.h"
#include "layout.h"
#include "ticks.h"

typedef struct {
    float left, top, right, height;
} strip;

float colour_bar_width(const overlay *o)
{
    return 3.5F * hud_padding(o) + TICK_CHARACTERS * o->advance;
}

static void draw_colours(overlay *o, strip s, const uint8_t (*colours)[4])
{
    const int bands = MIN((int)s.height, 128);
    for (int i = 0; i < bands; i++) {
        const uint8_t *c = colours[(COLORMAP_ENTRIES - 1) * (bands - 1 - i) / (bands - 1)];
        overlay_swatch(o, s.left, s.top + s.height * (float)i / (float)bands, s.right,
                       s.top + s.height * (float)(i + 1) / (float)bands, colormap_ink(c));
    }
}

/* Text that would be cut short moves left instead, since part of a number is another number. */
static void draw_whole(overlay *o, float left, float top, uint32_t colour, const char *text)
{
    const float width = overlay_width(o, text), fitted = fmaxf((float)o->width - width - 2, 0);
    if (fitted < left) {
        left = fitted;
        overlay_box(o, left - hud_padding(o) / 2, top, (float)o->width, top + o->line, FILL_PANEL);
    }
    overlay_text(o, FONT_BODY, left, top, (float)o->width + 1, colour, text);
}

static void draw_tick(overlay *o, strip s, double place, const char *label)
{
    const float y = s.top + (s.height - 1) * (float)(1 - place);
    overlay_box(o, s.right, y, s.right + hud_padding(o) / 3, y + fmaxf(1, o->scale), INK_PLAIN);
    draw_whole(o, s.right + 0.7F * hud_padding(o), y - o->line / 2, INK_PLAIN, label);
}

static void draw_numbers(overlay *o, strip s, const pane_summary *summary)
{
    const sample_totals *totals = &summary->totals;
    char text[64];
    if (summary->scale.kind == FSC_LOG && !(totals->any_finite && totals->high > 0)) {
        draw_tick(o, s, 0.5, "none > 0");
        return;
    }
    if (summary->low == summary->high) {
        draw_tick(o, s, 0.5,
                  totals->any_finite ? element_format(totals->type, summary->low).text : "no data");
        return;
    }
    const tick_set ticks = scale_ticks(summary->scale, summary->low, summary->high,
                                       CLAMP((int)(s.height / (1.5F * o->line)) + 1, 2, MOST_TICKS));
    /* One tick gives no scale, and the data's extremes would be read as the bar's ends. */
    if (ticks.count < 2) {
        draw_tick(o, s, 0, ticks_label(&ticks, summary->low).text);
        draw_tick(o, s, 1, ticks_label(&ticks, summary->high).text);
    }
    for (int i = 0; i < ticks.count && ticks.count >= 2; i++)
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

typedef struct {
    int count;
    char text[8][sizeof(look){0}.label];
} lines;

#define ADD_LINE(to, ...) text_format((to).text[(to).count++], sizeof(to).text[0], __VA_ARGS__)

static lines notes_on(const pane_summary *summary, const look *l)
{
    lines notes = {0};
    if (summary->not_positive)
        ADD_LINE(notes, "%llu ≤ 0", summary->not_positive);
    if (summary->totals.absent)
        ADD_LINE(notes, "%llu blank", summary->totals.absent);
    if (summary->scale.kind == FSC_LOG)
        ADD_LINE(notes, "log scale");
    if (summary->scale.kind == FSC_SYMLOG)
        ADD_LINE(notes, "symlog %.3Lg", summary->scale.threshold);
    if (summary->shared)
        ADD_LINE(notes, "shared");
    if (summary->by_percentiles)
        ADD_LINE(notes, "p%g to p%g", l->percents[0], l->percents[1]);
    if (summary->by_percentiles && summary->centred)
        ADD_LINE(notes, "and centred");
    return notes;
}

static lines wrap(overlay *o, const char *text, float width)
{
    lines out = {0};
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        char joined[sizeof out.text[0]];
        length = strcspn(text, " ");
        TEXT_SET(joined, "%s %.*s", out.text[MAX(out.count - 1, 0)], (int)length, text);
        if (out.count == 0 || (out.count < (int)COUNT(out.text) && overlay_width(o, joined) > width))
            ADD_LINE(out, "%.*s", (int)length, text);
        else
            TEXT_SET(out.text[out.count - 1], "%s", joined);
    }
    return out;
}

static bool has_base(const pane_summary *s)
{
    return s->low < s->high && scale_ticks(s->scale, s->low, s->high, MOST_TICKS).base != 0;
}

/* Above and below the bar's own captions, as far as there is room. */
static void draw_notes(overlay *o, strip s, const float area[4], const pane_summary *summary,
                       const lines *notes, const lines *label)
{
    float top = s.top + s.height + (summary->totals.not_finite ? 2.5F : 1.5F) * o->line;
    for (int i = 0; i < notes->count && top + o->line <= area[3] + 1; i++) {
        draw_whole(o, s.left, top, i == 0 && summary->not_positive ? INK_WARNING : INK_DIM, notes->text[i]);
        top += o->line;
    }
    for (int i = 0; i < label->count; i++)
        draw_whole(o, s.left,
                   s.top - ((has_base(summary) ? 2.5F : 1.7F) + (float)(label->count - i)) * o->line,
                   INK_BRIGHT, label->text[i]);
}

/* With no room for ticks and captions: the range's two ends, and between them as many notes as fit. */
static void draw_compact(overlay *o, strip s, const pane_summary *summary, const lines *notes,
                         const uint8_t (*colours)[4])
{
    const float left = s.right + 0.7F * hud_padding(o), last = s.top + s.height - o->line;
    const number span = summary->scale.kind == FSC_LINEAR ? summary->high - summary->low : 0;
    const bool known = summary->totals.any_finite || summary->low < summary->high;
    float top = s.top + o->line;
    draw_colours(o, s, colours);
    draw_whole(o, left, s.top, INK_PLAIN, known ? ticks_spell_within(summary->high, span).text : "no data");
    draw_whole(o, left, last, INK_PLAIN, known ? ticks_spell_within(summary->low, span).text : "");
    char gaps[64];
    TEXT_SET(gaps, "%llu NaN/inf", summary->totals.not_finite);
    for (int i = summary->totals.not_finite ? -1 : 0; i < notes->count && top + o->line <= last + 1; i++) {
        draw_whole(o, left, top, i < 0 ? INK_NOT_FINITE : INK_DIM, i < 0 ? gaps : notes->text[i]);
        top += o->line;
    }
}

void colour_bar_draw(overlay *o, const float area[4], const pane_summary *summary, const look *l,
                     const uint8_t (*colours)[4])
{
    const float pad = hud_padding(o), room = area[3] - area[1];
    const bool tight = room < 12 * o->line && !summary->totals.not_finite && !has_base(summary);
    const float captions = (tight ? 1.5F : 2.5F) * o->line;
    const lines notes = notes_on(summary, l), label = wrap(o, l->label, (float)o->width - area[0] - pad - 2);
    const float more = (float)MAX(notes.count, label.count) * o->line;
    strip s = {.left = area[0] + pad, .height = roundf(fminf(room - 2 * (captions + more), 340 * o->scale))};
    s.top = roundf(area[1] + (room - s.height) / 2);
    s.right = s.left + roundf(1.2F * pad);
    if (s.height < 2 * o->line && room >= (summary->totals.not_finite ? 3.0F : 2.0F) * o->line) {
        draw_compact(o, (strip){s.left, area[1], s.right, floorf(room)}, summary, &notes, colours);
        return;
    }
    if (s.height >= 2 * o->line) {
        overlay_box(o, s.left - pad / 2, s.top - captions, fminf(area[0] + colour_bar_width(o), area[2]),
                    s.top + s.height + captions, FILL_BAR);
        draw_colours(o, s, colours);
        draw_numbers(o, s, summary);
        draw_notes(o, s, area, summary, &notes, &label);
    }
    if (summary->totals.not_finite && room >= o->line) {
        char text[64];
        TEXT_SET(text, "%llu NaN/inf", summary->totals.not_finite);
        draw_whole(o, s.left, s.top + s.height + captions - o->line, INK_NOT_FINITE, text);
    }
}

void colour_bar_draw_for_image(overlay *o, const float area[4], const pane_summary *summary, const look *l,
                               bool has_alpha)
{
    const number span = summary->high - summary->low;
    const lines label = wrap(o, l->label, (float)o->width - area[0] - hud_padding(o) - 2);
    char ends[128];
    TEXT_SET(ends, "%s to %s", ticks_spell_within(summary->low, span).text,
             ticks_spell_within(summary->high, span).text);
    lines notes = wrap(o, ends, (float)o->width - area[0] - hud_padding(o) - 2);
    ADD_LINE(notes, has_alpha ? "RGBA" : "RGB");
    if (summary->totals.absent)
        ADD_LINE(notes, "%llu blank", summary->totals.absent);
    if (summary->totals.not_finite)
        ADD_LINE(notes, "%llu NaN/inf", summary->totals.not_finite);
    const int count = MIN(label.count + notes.count, (int)((area[3] - area[1]) / o->line));
    const float top = roundf((area[1] + area[3] - (float)count * o->line) / 2);
    for (int i = 0; i < count; i++) {
        const bool warns = summary->totals.not_finite && i == label.count + notes.count - 1;
        draw_whole(o, area[0] + hud_padding(o), top + (float)i * o->line,
                   i < label.count ? INK_BRIGHT
                   : warns         ? INK_NOT_FINITE
                                   : INK_DIM,
                   i < label.count ? label.text[i] : notes.text[i - label.count]);
    }
}
