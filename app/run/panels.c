#include "panels.h"

#define LIST_CHARACTERS 31
#define CARD_CHARACTERS 46 /* the least that reads well */

static void draw_parameters(const hud_layout *layout, const simulation *s, int chosen_param, float right)
{
    const simulation_info now = simulation_describe(s);
    overlay *o = layout->overlay;
    const equation_info *info = &now.equation->info;
    const float top = hud_second_line(o);
    char texts[FSC_MAX_PARAMS][64];
    for (int i = 0; i < info->param_count; i++)
        TEXT_SET(texts[i], "%s %.5g", info->params[i].name, now.settings.params[i]);
    /* Start late enough for the chosen one to fit. */
    chosen_param = MIN(chosen_param, MAX(info->param_count - 1, 0));
    int first = chosen_param;
    for (float width = info->param_count ? overlay_width(o, texts[first]) : 0; first > 0; first--) {
        width += overlay_width(o, texts[first - 1]) + 3 * o->advance;
        if (width > right - hud_padding(o))
            break;
    }
    float x = hud_padding(o);
    for (int i = first; i < info->param_count; i++) {
        const bool chosen = i == chosen_param && !layout->reproducible;
        if (chosen)
            overlay_box(o, x - o->advance / 2, top, x + overlay_width(o, texts[i]) + o->advance / 2,
                        top + o->line, FILL_SELECTED);
        x = overlay_text(o, FONT_BODY, x, top, right, chosen ? INK_BRIGHT : INK_DIM, texts[i]) +
            3 * o->advance;
    }
}

/* A column in the top left corner, no more than half as tall as the picture. */
static void draw_measures(const hud_layout *layout, const simulation *s)
{
    const simulation_info now = simulation_describe(s);
    const equation_info *info = &now.equation->info;
    overlay *o = layout->overlay;
    const float pad = hud_padding(o), top = (float)layout->margin[1] + pad / 2;
    const int room = (int)((float)(o->height - layout->margin[1] - layout->margin[3]) / 2 / o->line);
    const int lines = MIN(info->measure_count, room), listed = lines - (lines < info->measure_count);
    int longest = 0;
    for (int i = 0; i < listed; i++)
        longest = MAX(longest, (int)strlen(info->measures[i].name));
    const float values = 2 * pad + (float)(longest + 1) * o->advance, right = values + 14 * o->advance + pad;
    if (listed <= 0 || right > (float)(o->width - layout->margin[2]))
        return;
    overlay_box(o, pad, top, right, top + (float)lines * o->line + pad, FILL_PANEL);
    char text[48];
    float y = top + pad / 2;
    for (int i = 0; i < listed; i++) {
        TEXT_SET(text, isnan(now.measures[i]) ? " nan" : "% .7g", now.measures[i]);
        overlay_text(o, FONT_BODY, 2 * pad, y, values, INK_DIM, info->measures[i].name);
        overlay_text(o, FONT_BODY, values, y, right, isfinite(now.measures[i]) ? INK_BRIGHT : INK_ERROR,
                     text);
        y += o->line;
    }
    TEXT_SET(text, "and %d more", info->measure_count - listed);
    if (listed < lines)
        overlay_text(o, FONT_BODY, 2 * pad, y, right, INK_DIM, text);
}

/* Where the corner is taken, as many as fit in the right half of the parameters' line. Returns where they
 * begin. */
static float draw_measures_in_line(overlay *o, const simulation *s)
{
    const simulation_info now = simulation_describe(s);
    const equation_info *info = &now.equation->info;
    const float right = (float)o->width - hud_padding(o);
    char line[512] = "", longer[sizeof line];
    for (int i = 0; i < info->measure_count; i++) {
        TEXT_SET(longer, isnan(now.measures[i]) ? "%s   %s nan" : "%s   %s %.7g", line,
                 info->measures[i].name, now.measures[i]);
        if (overlay_width(o, longer) > right / 2)
            break;
        TEXT_SET(line, "%s", longer);
    }
    overlay_text(o, FONT_BODY, right - overlay_width(o, line), hud_second_line(o), right + 1, INK_PLAIN,
                 line);
    return right - overlay_width(o, line);
}

static void draw_numbers(const controls *c, const hud_layout *layout, const simulation *s)
{
    dashboard *d = viewer_dashboard(c->faults->viewer);
    const bool measures = !c->faults->journal->lost && !dashboard_shows(d, PART_PLOTS);
    const float right = measures && layout->crowded
                            ? draw_measures_in_line(layout->overlay, s)
                            : (float)layout->overlay->width - hud_padding(layout->overlay);
    draw_parameters(layout, s, dashboard_chosen(d), right);
    if (measures && !layout->crowded && (layout->reproducible || !c->panel))
        draw_measures(layout, s);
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

static float draw_card(const hud_layout *layout, const card *c, float left, float bottom)
{
    overlay *o = layout->overlay;
    const float pad = hud_padding(o), colour_bar = (float)(o->width - layout->margin[2]);
    const float edge = colour_bar - left >= CARD_CHARACTERS * o->advance
                           ? fminf(colour_bar, (float)o->width - pad)
                           : (float)o->width - pad;
    const float right = fminf(edge, left + 112 * o->advance);
    const float text_left = left + pad + (c->count && c->lines[0].label[0] ? 10 * o->advance : 0);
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

static float draw_rule(const panel_content *content, const hud_layout *layout, rule_id id, float left,
                       float bottom)
{
    const fault_board *b = content->controls->faults;
    const fsc_rule *about = fsc_rule_at(id);
    const journal_entry *heard = journal_latest(b->journal, (int)id);
    const bool injectable = rule_is_fault(id), on = injectable && lab_is_on(b->lab, (rule_id)id);
    const char *blocker = injectable && !on ? fault_blocker(b, id) : NULL;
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
    add_line(&c, "why", INK_DIM, content->controls->panel && !heard ? about->cause : NULL);
    /* The message of register-every-frame holds a timing, which a dump leaves out. */
    add_line(&c, "caught", INK_BRIGHT, layout->reproducible && id == RULE_REGISTER_EVERY_FRAME ? NULL : said);
    add_line(&c, "at", INK_DIM, place);
    add_line(&c, "unguarded", INK_PLAIN,
             injectable && !layout->reproducible ? b->journal->unguarded[id] : NULL);
    add_line(&c, "fix", INK_GOOD, heard ? heard->fix : about->fix);
    add_line(&c, "now", INK_WARNING, content->way_out);
    return draw_card(layout, &c, left, bottom);
}

/* Returns its right edge. */
static float draw_fault_list(const fault_board *b, overlay *o, float top, float bottom)
{
    const int chosen = fault_place(b->chosen);
    const float pad = hud_padding(o), right = 3 * pad + LIST_CHARACTERS * o->advance;
    const int rows = CLAMP((int)((bottom - top - 2 * pad) / o->line) - 2, 1, FAULT_COUNT);
    const int first = CLAMP(chosen - rows / 2, 0, FAULT_COUNT - rows);
    overlay_box(o, pad, top, right, top + (float)(rows + 2) * o->line + 2 * pad, FILL_PANEL);
    overlay_text(o, FONT_BODY, 2 * pad, top + pad / 2, right, INK_BRIGHT, "Fault lab");
    float y = top + pad + o->line;
    for (int place = first; place < first + rows; place++) {
        const rule_id id = fault_at(place);
        const bool on = lab_is_on(b->lab, id);
        const uint32_t colour = on                      ? INK_ERROR
                                : !fault_blocker(b, id) ? INK_PLAIN
                                : place == chosen       ? INK_DIM
                                                        : INK_OFF;
        char text[64];
        TEXT_SET(text, "%c %-25s%s", place < KEYED_FAULTS ? '1' + place : ' ', fsc_rule_at((size_t)id)->name,
                 on ? "  on" : "");
        if (place == chosen)
            overlay_box(o, pad, y, right, y + o->line, FILL_SELECTED);
        overlay_text(o, FONT_BODY, 2 * pad, y, right, colour, text);
        y += o->line;
    }
    overlay_text(o, FONT_BODY, 2 * pad, y + pad / 2, right, INK_DIM, "Up, Down, Enter; 0 clears");
    return right;
}

void panels_draw(const void *user, const hud_layout *layout)
{
    const panel_content *content = user;
    const fault_board *b = content->controls->faults;
    const simulation *s = subject_simulation(b->subject);
    overlay *o = layout->overlay;
    const float pad = hud_padding(o);
    float left = pad, bottom = (float)(o->height - layout->margin[3]) - pad;
    if (layout->bars && s)
        draw_numbers(content->controls, layout, s);
    if (layout->reproducible && !layout->bars)
        return;
    if (content->controls->asking && !layout->reproducible) {
        card c = {"Make a real kernel fault?", INK_WARNING, .count = 0};
        add_line(&c, "", INK_BRIGHT, controls_question);
        draw_card(layout, &c, left, bottom);
        return;
    }
    if (layout->help)
        return;
    if (layout->bars && !layout->field_drawn && lab_any_on(b->lab) && !b->journal->lost) {
        static const char text[] = "The field is not drawn: its buffer was refused.";
        overlay_text(o, FONT_BODY, fmaxf(((float)o->width - overlay_width(o, text)) / 2, pad),
                     0.3F * (float)o->height, (float)o->width, INK_DIM, text);
    }
    /* With no room beside the list, the card goes under a short one. */
    const bool panel = content->controls->panel && !layout->reproducible;
    const float top = (float)layout->margin[1] + pad;
    const bool beside = (float)o->width >= 5 * pad + (LIST_CHARACTERS + CARD_CHARACTERS) * o->advance;
    if (panel && beside)
        left += draw_fault_list(b, o, top, bottom);
    else if (panel)
        bottom = (float)o->height - pad / 2;

    /* With several faults on, the one last touched stays in view, rather than whichever spoke last. */
    const journal_entry *heard = b->journal->lost ? NULL : journal_latest(b->journal, (int)b->chosen);
    heard = heard ? heard : journal_latest(b->journal, ANY_RULE);
    if (panel && !b->journal->lost)
        bottom = draw_rule(content, layout, b->chosen, left, bottom);
    else if (heard && (layout->bars || b->journal->lost))
        bottom = draw_rule(content, layout, heard->rule, left, bottom);
    if (panel && !beside && bottom > 3 * o->line + 2.5F * pad)
        draw_fault_list(b, o, pad / 2, bottom);

    const equation_errors *errors = subject_errors(b->subject);
    if (errors->crash.text[0] && !errors->reload.text[0]) {
        card c = {"The equation crashed; save a mended file to go on", INK_ERROR, .count = 0};
        add_line(&c, "", INK_BRIGHT, errors->crash.text);
        draw_card(layout, &c, left, bottom);
    }
    if (errors->reload.text[0]) {
        card c = {"The saved file does not work; the last good equation is still running", INK_ERROR,
                  .count = 0};
        add_line(&c, "", INK_BRIGHT, errors->reload.text);
        draw_card(layout, &c, left, bottom);
    }
}
