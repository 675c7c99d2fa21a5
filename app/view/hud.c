#include "hud.h"

/* Of the pane with the largest blocks. */
static void draw_reduction(overlay *o, float left, float top, float right, const pane_grid *g)
{
    static const char *const words[] = {[FSC_AUTO] = "mean or rare extreme",
                                        [FSC_MEAN] = "mean",
                                        [FSC_MAX] = "maximum",
                                        [FSC_MIN] = "minimum"};
    double block[2] = {0, 0};
    bool differ = false;
    for (int i = 0; i < g->count; i++) {
        const double *own = pane_summarise(g->panes[i])->block;
        differ = differ || (i > 0 && own[0] * own[1] != block[0] * block[1]);
        if (own[0] * own[1] > block[0] * block[1])
            memcpy(block, own, sizeof block);
    }
    if (block[0] * block[1] <= 1)
        return;
    const int reduce = pane_summarise(g->panes[0])->reduce;
    const bool is_line = pane_stage(g->panes[0])->mode == FSC_VIEW_LINE;
    char text[96];
    TEXT_SET(text, "%s of %s%.*f x %.*f cells", is_line ? "mean and extremes" : words[reduce],
             differ ? "up to " : "", block[0] < 2 && block[0] > 1, block[0], block[1] < 2 && block[1] > 1,
             block[1]);
    left = fmaxf(left + 2 * o->advance, right - overlay_width(o, text));
    overlay_text(o, FONT_BODY, left, top, right + 1, reduce >= FSC_MAX && !is_line ? INK_WARNING : INK_DIM,
                 text);
}

static void draw_top(const hud_layout *layout, const hud_content *content)
{
    overlay *o = layout->overlay;
    const float pad = hud_padding(o), right = (float)o->width - pad, top = roundf(13 * o->scale);
    float x =
        overlay_text(o, FONT_TITLE, pad, 6.4F * o->scale, right, INK_BRIGHT, content->title) + 2 * o->advance;
    if (content->paused && !layout->reproducible)
        x = overlay_text(o, FONT_BODY, x, top, right, INK_WARNING, "paused  ");
    x = overlay_text(o, FONT_BODY, x, top, right, INK_PLAIN, content->subtitle);
    draw_reduction(o, x, top, right, content->grid);
}

static void draw_bottom(const hud_layout *layout, const hud_content *content)
{
    overlay *o = layout->overlay;
    const float pad = hud_padding(o), right = (float)o->width - pad;
    const float top =
        (float)o->height - fminf((float)layout->margin[3], floorf(hud_bottom_height(o))) + pad / 2;
    const device *d = &content->display->device;
    const bool fastest = d->info.transfer == FSC_TRANSFER_ZERO_COPY;
    char text[600];
    float x = overlay_text(o, FONT_BODY, pad, top, right, fastest ? INK_GOOD : INK_WARNING,
                           fsc_transfer_name(d->info.transfer));
    TEXT_SET(text, "  %s  %s%s", d->info.device_name, content->display->renderer->api->name,
             d->info.checks == FSC_CHECKS_DEEP ? "  deep checks" : "");
    x = overlay_text(o, FONT_BODY, x, top, right, INK_PLAIN, text);
    overlay_text(o, FONT_BODY, x + 2 * o->advance, top, right, INK_DIM, d->obstacle.reason);
    if (layout->reproducible)
        return;

    const stage_times *t = &content->times;
    text[0] = '\0';
    if (!content->paused && content->frame_period > 0)
        TEXT_ADD(text, "%5.1f fps  ", 1 / content->frame_period);
    if (t->step > 0)
        TEXT_ADD(text, "step %.2f ms  ", 1e3 * t->step);
    if (t->draw > 0)
        TEXT_ADD(text, "write %.2f ms  draw %.2f ms", 1e3 * t->write, 1e3 * t->draw);
    const float hint = right - overlay_width(o, "H help");
    overlay_text(o, FONT_BODY, pad, top + o->line, hint - o->advance, INK_DIM, text);
    overlay_text(o, FONT_BODY, hint, top + o->line, right + 1, INK_ACCENT, "H help");
}

void hud_draw_label(overlay *o, float x, float y, uint32_t colour, const char *text)
{
    const float width = overlay_width(o, text) + 2 * o->advance, height = roundf(1.4F * o->line);
    x = fmaxf(fminf(x, (float)o->width - width), 0);
    y = fmaxf(fminf(y, (float)o->height - height), 0);
    overlay_box(o, x, y, x + width, y + height, FILL_PANEL);
    overlay_text(o, FONT_BODY, x + o->advance, y + 0.2F * o->line, (float)o->width, colour, text);
}

static const help_line own_help[] = {{"Space", "pause"},
                                     {"drag", "orbit; in the flat view, pan"},
                                     {"right drag", "pan"},
                                     {"wheel", "zoom, down to single cells"},
                                     {"Z", "reset the camera"},
                                     {"V", "next view"},
                                     {"C", "next colour map"},
                                     {"A", "hold or free the colour range"},
                                     {"P", "range by percentiles, or not"},
                                     {"L", "linear, log or symlog scale"},
                                     {"M", "blocks as auto, mean, max or min"},
                                     {"W", "tracers on or off"},
                                     {"U, J", "in 3D: level or opacity up; down"},
                                     {"[ ], E", "in 3D: slice or clip; its axis"},
                                     {"X", "profile of a row, a column, or off"},
                                     {"T, G", "sliders; plots"},
                                     {"Up Down", "choose a parameter"},
                                     {"Left Right", "change it; Enter types a value"},
                                     {"O", "overlay on or off"},
                                     {"S", "save a screenshot"},
                                     {"H", "this help"},
                                     {"Q", "quit; in a window, Esc too"},
                                     {0}};

void hud_draw_help(overlay *o, const help_line *more)
{
    const help_line *lists[] = {own_help, more};
    const int list_count = more ? 2 : 1;
    int lengths[2] = {0, 0};
    for (int i = 0; i < list_count; i++)
        while (lists[i][lengths[i]].keys)
            lengths[i]++;
    const float pad = 1.5F * hud_padding(o), column = 48 * o->advance;
    const bool beside = list_count == 2 && 2 * column + 2 * pad <= (float)o->width;
    const float width = (beside ? 2.0F : 1.0F) * column;
    const int wanted = beside ? MAX(lengths[0], lengths[1]) : lengths[0] + lengths[1];
    const int rows = CLAMP((int)(((float)o->height - 2 * pad) / o->line), 1, wanted);
    const float height = (float)rows * o->line;
    const float left = fmaxf(((float)o->width - width) / 2, pad), top = ((float)o->height - height) / 2;
    overlay_box(o, left - pad, top - pad, left + width + pad, top + height + pad, FILL_PANEL);
    for (int i = 0; i < list_count; i++)
        for (int line = 0; line < lengths[i]; line++) {
            const int row = line + (beside ? 0 : i * lengths[0]);
            const float x = left + (beside ? (float)i * column : 0), y = top + (float)row * o->line;
            const float right = fminf(x + column, (float)o->width);
            if (rows < wanted && row >= rows - 1)
                break;
            overlay_text(o, FONT_BODY, x, y, right, INK_ACCENT, lists[i][line].keys);
            overlay_text(o, FONT_BODY, x + 13 * o->advance, y, right, INK_PLAIN, lists[i][line].action);
        }
    if (rows < wanted)
        overlay_text(o, FONT_BODY, left, top + height - o->line, (float)o->width, INK_DIM,
                     "A taller window shows the rest.");
}

void hud_draw_bars(const hud_layout *layout, const hud_content *content)
{
    draw_top(layout, content);
    draw_bottom(layout, content);
}

void hud_draw_toast(const hud_layout *layout, const char *text)
{
    overlay *o = layout->overlay;
    hud_draw_label(o, ((float)o->width - overlay_width(o, text)) / 2,
                   (float)layout->margin[1] + hud_padding(o), INK_ACCENT, text);
}

void hud_draw_warning(const hud_layout *layout, int below, const char *text)
{
    overlay *o = layout->overlay;
    hud_draw_label(o, ((float)o->width - overlay_width(o, text)) / 2,
                   (float)(o->height - layout->margin[3]) - (2 + 1.5F * (float)below) * o->line, INK_WARNING,
                   text);
}
