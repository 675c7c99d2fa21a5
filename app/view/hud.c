/* What the overlay says: a bar above and below, the colour bar, the value under the pointer, and the help. */
#include "view/viewer.h"

#include "platform/os.h"

#define TICKS 5
#define TICK_CHARACTERS 10

float hud_padding(const viewer *v)
{
    return roundf(12 * v->overlay.scale);
}

float hud_second_line(const viewer *v)
{
    return roundf(36 * v->overlay.scale);
}

void hud_margins(const viewer *v, int margin[4])
{
    const overlay *o = &v->overlay;
    const float pad = hud_padding(v);
    const float wanted[4] = {pad, hud_second_line(v) + o->line + 0.6F * pad,
                             3.5F * pad + TICK_CHARACTERS * o->advance, 2 * o->line + pad};
    for (int i = 0; i < 4; i++)
        margin[i] = v->look.hud ? MIN((int)wanted[i], (i % 2 ? v->height : v->width) / 3) : 0;
}

static void draw_top(viewer *v, const frame_desc *frame)
{
    overlay *o = &v->overlay;
    const float pad = hud_padding(v), right = (float)v->width - pad, top = roundf(13 * o->scale);
    overlay_box(o, 0, 0, (float)v->width, (float)v->stage.margin[1], FILL_BAR);
    float x =
        overlay_text(o, FONT_TITLE, pad, 6.4F * o->scale, right, INK_BRIGHT, frame->title) + 2 * o->advance;
    if (v->paused && !frame->reproducible)
        x = overlay_text(o, FONT_BODY, x, top, right, INK_WARNING, "paused  ");
    overlay_text(o, FONT_BODY, x, top, right, INK_PLAIN, frame->subtitle);
}

static void draw_bottom(viewer *v, const frame_desc *frame)
{
    overlay *o = &v->overlay;
    const float pad = hud_padding(v), top = (float)(v->height - v->stage.margin[3]) + pad / 2,
                right = (float)v->width - pad;
    const bool fastest = v->info.transfer == FSC_TRANSFER_ZERO_COPY;
    char text[600];
    overlay_box(o, 0, (float)(v->height - v->stage.margin[3]), (float)v->width, (float)v->height, FILL_BAR);
    float x = overlay_text(o, FONT_BODY, pad, top, right, fastest ? INK_GOOD : INK_WARNING,
                           fsc_transfer_name(v->info.transfer));
    TEXT_SET(text, "  %s  %s%s", v->info.device_name, v->renderer->api->name,
             v->info.checks == FSC_CHECKS_DEEP ? "  deep checks" : "");
    x = overlay_text(o, FONT_BODY, x, top, right, INK_PLAIN, text);
    overlay_text(o, FONT_BODY, x + 2 * o->advance, top, right, INK_DIM, v->obstacle.reason);
    if (frame->reproducible)
        return;

    const stage_times *t = &v->smoothed;
    text[0] = '\0';
    if (!v->paused && v->frame_period > 0)
        TEXT_ADD(text, "%5.1f fps  ", 1 / v->frame_period);
    if (t->step > 0)
        TEXT_ADD(text, "step %.2f ms  ", 1e3 * t->step);
    if (t->draw > 0)
        TEXT_ADD(text, "write %.2f ms  draw %.2f ms", 1e3 * t->write, 1e3 * t->draw);
    const float hint = right - overlay_width(o, "H help");
    overlay_text(o, FONT_BODY, pad, top + o->line, hint - o->advance, INK_DIM, text);
    overlay_text(o, FONT_BODY, hint, top + o->line, right + 1, INK_ACCENT, "H help");
}

/* As few digits as tell the ticks apart. */
static void format_tick(char *text, size_t size, double value, double span)
{
    const double largest = fmax(fabs(value), span);
    if (span <= 0) {
        text_format(text, size, "%.4g", value);
    } else if (largest >= 1e6 || largest < 1e-3) {
        text_format(text, size, "%.*g", (int)CLAMP(log10(largest / span) + 3, 3, 5),
                    fabs(value) < 1e-4 * span ? 0 : value);
    } else {
        const int decimals = (int)CLAMP(2 - floor(log10(span)), 0, 7);
        text_format(text, size, "%.*f", decimals, fabs(value) < 0.5 * pow(10, -decimals) ? 0 : value);
    }
}

static void draw_colour_bar(viewer *v)
{
    overlay *o = &v->overlay;
    const float pad = hud_padding(v), left = (float)(v->width - v->stage.margin[2]) + pad;
    const float room = (float)(v->height - v->stage.margin[1] - v->stage.margin[3]);
    const float height = roundf(fminf(0.8F * room - o->line, 340 * o->scale));
    const float top = roundf((float)v->stage.margin[1] + (room - height) / 2),
                right = left + roundf(1.2F * pad);
    if (height < 2 * o->line)
        return;
    overlay_box(o, left - pad / 2, top - o->line, (float)v->width, top + height + o->line, FILL_BAR);
    const int bands = MIN((int)height, 128);
    for (int i = 0; i < bands; i++) {
        const uint8_t *c = v->colours[(COLORMAP_ENTRIES - 1) * (bands - 1 - i) / (bands - 1)];
        overlay_box(o, left, top + height * (float)i / (float)bands, right,
                    top + height * (float)(i + 1) / (float)bands,
                    (uint32_t)c[0] << 24 | (uint32_t)c[1] << 16 | (uint32_t)c[2] << 8 | 255);
    }
    const double span = (double)v->high - v->low;
    for (int i = 0; i < TICKS; i++) {
        if ((span == 0 && i != TICKS / 2) || (height < TICKS * o->line && i % 2))
            continue;
        char text[32] = "no data";
        const float y = top + (height - 1) * (float)i / (TICKS - 1);
        if (v->totals.any_finite || span > 0)
            format_tick(text, sizeof text, v->high - span * i / (TICKS - 1), span);
        overlay_box(o, right, y, right + pad / 3, y + fmaxf(1, o->scale), INK_PLAIN);
        overlay_text(o, FONT_BODY, right + 0.7F * pad, y - o->line / 2, (float)v->width, INK_PLAIN, text);
    }
}

static void draw_label(overlay *o, float x, float y, uint32_t colour, const char *text)
{
    const float width = overlay_width(o, text) + 2 * o->advance, height = roundf(1.4F * o->line);
    x = fmaxf(fminf(x, (float)o->width - width), 0);
    y = fmaxf(fminf(y, (float)o->height - height), 0);
    overlay_box(o, x, y, x + width, y + height, FILL_PANEL);
    overlay_text(o, FONT_BODY, x + o->advance, y + 0.2F * o->line, (float)o->width, colour, text);
}

static void draw_pointer(viewer *v)
{
    const pointer_state *p = &v->pointer;
    char text[96];
    TEXT_SET(text, "%.7g  at row %d, column %d", v->totals.probe, (int)p->place[1], (int)p->place[0]);
    draw_label(&v->overlay, (float)p->pixel[0] + hud_padding(v), (float)p->pixel[1] + 1.5F * hud_padding(v),
               INK_BRIGHT, text);
}

static const help_line own_help[] = {{"Space", "pause"},
                                     {"drag", "orbit; in the flat view, pan"},
                                     {"right drag", "pan"},
                                     {"wheel", "zoom, down to single cells"},
                                     {"Z", "reset the camera"},
                                     {"V", "next view"},
                                     {"C", "next colour map"},
                                     {"A", "hold or free the colour range"},
                                     {"O", "overlay on or off"},
                                     {"S", "save a screenshot"},
                                     {"H", "this help"},
                                     {"Esc, Q", "quit"},
                                     {0}};

static void draw_help(viewer *v, const frame_desc *frame)
{
    overlay *o = &v->overlay;
    const help_line *lists[] = {own_help, frame->help};
    const int list_count = frame->help ? 2 : 1;
    int lengths[2] = {0, 0};
    for (int i = 0; i < list_count; i++)
        while (lists[i][lengths[i]].keys)
            lengths[i]++;
    const float pad = 1.5F * hud_padding(v), column = 48 * o->advance;
    const bool beside = list_count == 2 && 2 * column + 2 * pad <= (float)v->width;
    const float width = (beside ? 2.0F : 1.0F) * column;
    const int wanted = beside ? MAX(lengths[0], lengths[1]) : lengths[0] + lengths[1];
    const int rows = CLAMP((int)(((float)v->height - 2 * pad) / o->line), 1, wanted);
    const float height = (float)rows * o->line;
    const float left = fmaxf(((float)v->width - width) / 2, pad), top = ((float)v->height - height) / 2;
    overlay_box(o, left - pad, top - pad, left + width + pad, top + height + pad, FILL_PANEL);
    for (int i = 0; i < list_count; i++)
        for (int line = 0; line < lengths[i]; line++) {
            const int row = line + (beside ? 0 : i * lengths[0]);
            const float x = left + (beside ? (float)i * column : 0), y = top + (float)row * o->line;
            const float right = fminf(x + column, (float)v->width);
            if (rows < wanted && row >= rows - 1)
                break;
            overlay_text(o, FONT_BODY, x, y, right, INK_ACCENT, lists[i][line].keys);
            overlay_text(o, FONT_BODY, x + 13 * o->advance, y, right, INK_PLAIN, lists[i][line].action);
        }
    if (rows < wanted)
        overlay_text(o, FONT_BODY, left, top + height - o->line, (float)v->width, INK_DIM,
                     "A taller window shows the rest.");
}

void hud_draw(viewer *v, const frame_desc *frame)
{
    overlay *o = &v->overlay;
    if (v->look.hud) {
        draw_colour_bar(v);
        draw_top(v, frame);
        draw_bottom(v, frame);
        if (v->pointer.on_field && v->pointer.inside && !v->help && !frame->reproducible)
            draw_pointer(v);
    }
    if (frame->decorate)
        frame->decorate(frame->user, v);
    if (frame->reproducible)
        return;
    if (v->toast[0] && os_seconds() <= v->toast_until && v->look.hud)
        draw_label(o, ((float)v->width - overlay_width(o, v->toast)) / 2,
                   (float)v->stage.margin[1] + hud_padding(v), INK_ACCENT, v->toast);
    if (v->help)
        draw_help(v, frame);
}
