#include "hud.h"

#include "axes.h"
#include "colour_bar.h"

float hud_padding(const overlay *o)
{
    return roundf(12 * o->scale);
}

float hud_second_line(const overlay *o)
{
    return roundf(36 * o->scale);
}

void hud_set_margins(hud_layout *layout)
{
    const overlay *o = layout->overlay;
    const float pad = hud_padding(o);
    float wanted[4] = {pad, hud_second_line(o) + o->line + 0.6F * pad, colour_bar_width(o),
                       2 * o->line + pad};
    if (layout->axes)
        axes_add_margins(o, wanted);
    for (int i = 0; i < 4; i++)
        layout->margin[i] = layout->bars ? MIN((int)wanted[i], (i % 2 ? o->height : o->width) / 3) : 0;
}

static void draw_reduction(overlay *o, float left, float top, float right, const pane_summary *s)
{
    static const char *const words[] = {[FSC_AUTO] = "mean or rare extreme",
                                        [FSC_MEAN] = "mean",
                                        [FSC_MAX] = "maximum",
                                        [FSC_MIN] = "minimum"};
    const coverage *c = &s->drawn;
    char text[96];
    if (c->columns == c->region.width && c->rows == c->region.height)
        return;
    const double block[2] = {(double)c->region.width / c->columns, (double)c->region.height / c->rows};
    TEXT_SET(text, "%s of %.*f x %.*f cells", words[s->reduce], block[0] < 2 && block[0] > 1, block[0],
             block[1] < 2 && block[1] > 1, block[1]);
    left = fmaxf(left + 2 * o->advance, right - overlay_width(o, text));
    overlay_text(o, FONT_BODY, left, top, right + 1, s->reduce >= FSC_MAX ? INK_WARNING : INK_DIM, text);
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
    draw_reduction(o, x, top, right, pane_summarise(content->pane));
}

static void draw_bottom(const hud_layout *layout, const hud_content *content)
{
    overlay *o = layout->overlay;
    const float pad = hud_padding(o), right = (float)o->width - pad;
    const float top = (float)o->height - fminf((float)layout->margin[3], floorf(2 * o->line + pad)) + pad / 2;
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

static void draw_label(overlay *o, float x, float y, uint32_t colour, const char *text)
{
    const float width = overlay_width(o, text) + 2 * o->advance, height = roundf(1.4F * o->line);
    x = fmaxf(fminf(x, (float)o->width - width), 0);
    y = fmaxf(fminf(y, (float)o->height - height), 0);
    overlay_box(o, x, y, x + width, y + height, FILL_PANEL);
    overlay_text(o, FONT_BODY, x + o->advance, y + 0.2F * o->line, (float)o->width, colour, text);
}

static void draw_pointer(overlay *o, const hud_content *content)
{
    const double *pixel = content->pointer_pixel, *cell = content->pointer.cell;
    char text[160];
    const sample_totals *totals = &pane_summarise(content->pane)->totals;
    TEXT_SET(text, "%s  at row %d, column %d", element_format(totals->type, totals->probe).text, (int)cell[1],
             (int)cell[0]);
    const look l = pane_look(content->pane);
    if (look_has_axes(&l) && !l.counts_cells)
        TEXT_ADD(text, "; x %.6Lg, y %.6Lg", axes_value(content->pane, 0, floor(cell[0]) + 0.5),
                 axes_value(content->pane, 1, floor(cell[1]) + 0.5));
    draw_label(o, (float)pixel[0] + hud_padding(o), (float)pixel[1] + 1.5F * hud_padding(o), INK_BRIGHT,
               text);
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

/* Beside a flat picture that leaves room, and otherwise in the margin. */
static float bar_left(const hud_layout *layout, const pane *p)
{
    const stage *s = pane_stage(p);
    double corner[2] = {INFINITY, 0};
    if (s->mode == FSC_VIEW_FLAT && pane_vertex_count(p) > 0)
        pane_project(p, (double[]){s->field[0], 0}, corner);
    return (float)fmin(corner[0] + hud_padding(layout->overlay), layout->overlay->width - layout->margin[2]);
}

void hud_draw_bars(const hud_layout *layout, const hud_content *content)
{
    if (!layout->bars)
        return;
    overlay *o = layout->overlay;
    const look l = pane_look(content->pane);
    const float beside[4] = {bar_left(layout, content->pane), (float)layout->margin[1], (float)o->width,
                             (float)(o->height - layout->margin[3])};
    colour_bar_draw(o, beside, pane_summarise(content->pane), &l, content->colours);
    overlay_box(o, 0, 0, (float)o->width, beside[1], FILL_BAR);
    overlay_box(o, 0, beside[3], (float)o->width, (float)o->height, FILL_BAR);
    if (layout->axes)
        axes_draw(o, content->pane);
    draw_top(layout, content);
    draw_bottom(layout, content);
    if (content->pointer.on_field && !layout->help && !layout->reproducible)
        draw_pointer(o, content);
}

void hud_draw_toast(const hud_layout *layout, const char *text)
{
    overlay *o = layout->overlay;
    draw_label(o, ((float)o->width - overlay_width(o, text)) / 2, (float)layout->margin[1] + hud_padding(o),
               INK_ACCENT, text);
}

void hud_draw_warning(const hud_layout *layout, const char *text)
{
    overlay *o = layout->overlay;
    draw_label(o, ((float)o->width - overlay_width(o, text)) / 2,
               (float)(o->height - layout->margin[3]) - 2 * o->line, INK_WARNING, text);
}
