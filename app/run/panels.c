/* The program's part of the overlay: parameters, diagnostics, compile errors and the fault panel. */
#include "run/run.h"

#define LIST_CHARACTERS 31
#define CARD_CHARACTERS 46 /* the least that reads well */

static void draw_parameters(const run *r, viewer *v)
{
    overlay *o = &v->overlay;
    const rule_info *info = &r->subject->rule->info;
    const float top = hud_second_line(v), right = (float)v->width - hud_padding(v);
    char texts[FSC_MAX_PARAMS][64];
    for (int i = 0; i < info->param_count; i++)
        TEXT_SET(texts[i], "%s %.5g", info->params[i].name, r->subject->field.pass.params[i]);
    /* Start late enough for the chosen one to fit. */
    int first = MIN(r->chosen_param, MAX(info->param_count - 1, 0));
    for (float width = info->param_count ? overlay_width(o, texts[first]) : 0; first > 0; first--)
        if ((width += overlay_width(o, texts[first - 1]) + 3 * o->advance) > right - hud_padding(v))
            break;
    float x = hud_padding(v);
    for (int i = first; i < info->param_count; i++) {
        const bool chosen = i == r->chosen_param && !r->reproducible;
        if (chosen)
            overlay_box(o, x - o->advance / 2, top, x + overlay_width(o, texts[i]) + o->advance / 2,
                        top + o->line, FILL_SELECTED);
        x = overlay_text(o, FONT_BODY, x, top, right, chosen ? INK_BRIGHT : INK_DIM, texts[i]) +
            3 * o->advance;
    }
}

/* A box of labelled paragraphs, standing on `bottom`. */
typedef struct {
    char heading[160];
    uint32_t colour;
    struct {
        const char *label, *text;
        uint32_t colour;
    } lines[8];
    int count;
} card;

static void add_line(card *c, const char *label, uint32_t colour, const char *text)
{
    if (text && *text && c->count < (int)COUNT(c->lines)) {
        c->lines[c->count].label = label;
        c->lines[c->count].colour = colour;
        c->lines[c->count++].text = text;
    }
}

static float draw_card(viewer *v, const card *c, float left, float bottom)
{
    overlay *o = &v->overlay;
    const float pad = hud_padding(v), colour_bar = (float)(v->width - v->stage.margin[2]);
    const float edge = colour_bar - left >= CARD_CHARACTERS * o->advance
                           ? fminf(colour_bar, (float)v->width - pad)
                           : (float)v->width - pad;
    const float right = fminf(edge, left + 112 * o->advance);
    const float text_left = left + pad + (c->lines[0].label[0] ? 10 * o->advance : 0);
    const int most = c->count == 1 ? 10 : 4;
    float height = o->line + 1.5F * pad;
    for (int i = 0; i < c->count; i++)
        height = overlay_paragraph(o, text_left, height, right - pad, most, 0, c->lines[i].text);
    const float top = fmaxf(bottom - height, 0);
    overlay_box(o, left, top, right, top + height, FILL_PANEL);
    overlay_box(o, left, top, left + 3 * o->scale, top + height, c->colour);
    overlay_text(o, FONT_BODY, left + pad, top + pad / 2, right - pad, c->colour, c->heading);
    float y = top + o->line + 0.75F * pad;
    for (int i = 0; i < c->count; i++) {
        overlay_text(o, FONT_BODY, left + pad, y, text_left, INK_DIM, c->lines[i].label);
        y = overlay_paragraph(o, text_left, y, right - pad, most, c->lines[i].colour, c->lines[i].text);
    }
    return top - pad / 2;
}

static float draw_rule(const run *r, viewer *v, rule_id id, float left, float bottom)
{
    const fsc_rule *about = fsc_rule_at(id);
    const journal_entry *heard = journal_latest(&r->journal, (int)id);
    const bool injectable = id < FAULT_COUNT, on = injectable && r->lab.on[id];
    const char *blocker = injectable && !on ? fault_blocker(r, id) : NULL;
    card c = {.colour = !heard                                    ? INK_ACCENT
                        : about->severity == FSC_SEVERITY_WARNING ? INK_WARNING
                                                                  : INK_ERROR};
    char said[1700] = "", place[800] = "";
    TEXT_SET(c.heading, "%s", about->name);
    if (heard) {
        if (heard->count > 1)
            TEXT_ADD(c.heading, "   %llu times", (unsigned long long)heard->count);
        TEXT_SET(said, "%s%s%s%s", *heard->label ? "'" : "", heard->label, *heard->label ? "': " : "",
                 heard->message);
        TEXT_SET(place, "%s%s%s%s%s", heard->where, *heard->earlier ? ", after " : "", heard->earlier,
                 *heard->driver_error ? "; " : "", heard->driver_error);
    } else {
        TEXT_ADD(c.heading, "   %s",
                 on        ? "on; nothing has been diagnosed yet"
                 : blocker ? blocker
                           : "off; Enter switches it on");
    }
    add_line(&c, "mistake", INK_PLAIN, about->mistake);
    add_line(&c, "why", INK_DIM, r->panel && !heard ? about->cause : NULL);
    /* That one's message holds a timing, which a dump leaves out. */
    add_line(&c, "caught", INK_BRIGHT, r->reproducible && id == RULE_REGISTER_EVERY_FRAME ? NULL : said);
    add_line(&c, "at", INK_DIM, place);
    add_line(&c, "unguarded", INK_PLAIN, injectable && !r->reproducible ? r->journal.unguarded[id] : NULL);
    add_line(&c, "fix", INK_GOOD, heard ? heard->fix : about->fix);
    if (r->lost && !r->frame_limit)
        add_line(&c, "now", INK_WARNING,
                 r->restart_file[0] ? "Press R to restart in a new process, from the last snapshot."
                                    : "Press R to restart in a new process, from the beginning.");
    return draw_card(v, &c, left, bottom);
}

/* Returns its right edge. */
static float draw_fault_list(const run *r, viewer *v, float top, float bottom)
{
    overlay *o = &v->overlay;
    const float pad = hud_padding(v), right = 3 * pad + LIST_CHARACTERS * o->advance;
    const int rows = CLAMP((int)((bottom - top - 2 * pad) / o->line) - 2, 1, FAULT_COUNT);
    const int first = CLAMP(r->chosen_fault - rows / 2, 0, FAULT_COUNT - rows);
    overlay_box(o, pad, top, right, top + (float)(rows + 2) * o->line + 2 * pad, FILL_PANEL);
    overlay_text(o, FONT_BODY, 2 * pad, top + pad / 2, right, INK_BRIGHT, "Fault lab");
    float y = top + pad + o->line;
    for (int id = first; id < first + rows; id++) {
        const bool on = r->lab.on[id];
        const uint32_t colour = on                               ? INK_ERROR
                                : !fault_blocker(r, (rule_id)id) ? INK_PLAIN
                                : id == r->chosen_fault          ? INK_DIM
                                                                 : INK_OFF;
        char text[64];
        TEXT_SET(text, "%c %-25s%s", id < KEYED_FAULTS ? '1' + id : ' ', fsc_rule_at((size_t)id)->name,
                 on ? "  on" : "");
        if (id == r->chosen_fault)
            overlay_box(o, pad, y, right, y + o->line, FILL_SELECTED);
        overlay_text(o, FONT_BODY, 2 * pad, y, right, colour, text);
        y += o->line;
    }
    overlay_text(o, FONT_BODY, 2 * pad, y + pad / 2, right, INK_DIM, "Up, Down, Enter; 0 clears");
    return right;
}

void panels_draw(void *user, viewer *v)
{
    const run *r = user;
    const float pad = hud_padding(v);
    float left = pad, bottom = (float)(v->height - v->stage.margin[3]) - pad;
    if (v->look.hud && r->subject->rule)
        draw_parameters(r, v);
    if (r->reproducible && !v->look.hud)
        return;
    if (v->help && !r->reproducible)
        return;
    if (v->look.hud && v->rows_drawn == 0 && lab_any_on(&r->lab) && !r->lost) {
        static const char text[] = "The field is not drawn: its buffer was refused.";
        overlay_text(&v->overlay, FONT_BODY,
                     fmaxf(((float)v->width - overlay_width(&v->overlay, text)) / 2, pad),
                     0.3F * (float)v->height, (float)v->width, INK_DIM, text);
    }
    /* With no room beside the list, the card goes under a short one. */
    const bool panel = r->panel && !r->reproducible;
    const float top = (float)v->stage.margin[1] + pad;
    const bool beside = (float)v->width >= 5 * pad + (LIST_CHARACTERS + CARD_CHARACTERS) * v->overlay.advance;
    if (panel && beside)
        left += draw_fault_list(r, v, top, bottom);
    else if (panel)
        bottom = (float)v->height - pad / 2;

    /* With several faults on, the one last touched stays in view, rather than whichever spoke last. */
    const journal_entry *heard = r->lost ? NULL : journal_latest(&r->journal, r->chosen_fault);
    heard = heard ? heard : journal_latest(&r->journal, -1);
    if (panel && !r->lost)
        bottom = draw_rule(r, v, (rule_id)r->chosen_fault, left, bottom);
    else if (heard && (v->look.hud || r->lost))
        bottom = draw_rule(r, v, heard->rule, left, bottom);
    if (panel && !beside && bottom > 3 * v->overlay.line + 2.5F * pad)
        draw_fault_list(r, v, pad / 2, bottom);

    if (r->crash.text[0] && !r->reloader.error.text[0]) {
        card c = {"The rule crashed; save a mended file to go on", INK_ERROR, .count = 0};
        add_line(&c, "", INK_BRIGHT, r->crash.text);
        draw_card(v, &c, left, bottom);
    }
    if (r->reloader.error.text[0]) {
        card c = {"The saved file does not work; the last good rule is still running", INK_ERROR, .count = 0};
        add_line(&c, "", INK_BRIGHT, r->reloader.error.text);
        draw_card(v, &c, left, bottom);
    }
}
