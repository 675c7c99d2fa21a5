#include "layout.h"

#include "axes.h"
#include "chart.h"
#include "colour_bar.h"

#define DASHBOARD_CHARACTERS 40

float hud_second_line(const overlay *o)
{
    return roundf(36 * o->scale);
}

static float top_height(const overlay *o)
{
    return hud_second_line(o) + o->line + 0.6F * hud_padding(o);
}

float hud_bottom_height(const overlay *o)
{
    return 2 * o->line + hud_padding(o);
}

int hud_profile_height(const overlay *o, int tile_height)
{
    return (int)fminf(CLAMP(0.35F * (float)tile_height, 6 * o->line, 12 * o->line),
                      0.5F * (float)tile_height);
}

/* For what stands round a pane. */
static void add_pane_margins(const overlay *o, const pane_grid *g, const look *l, fsc_view_mode mode,
                             float margins[4])
{
    const float pad = hud_padding(o);
    margins[0] += pad;
    if (mode == FSC_VIEW_LINE) {
        margins[0] += chart_left_margin(o);
        margins[1] += 1.5F * o->line;
        margins[2] += 2 * pad;
        margins[3] += chart_bottom_margin(o);
        return;
    }
    bool captioned = false;
    for (int i = 0; i < g->count; i++)
        captioned = captioned || pane_has_caption(g->panes[i]);
    margins[2] += colour_bar_width(o);
    margins[3] += captioned ? 1.3F * o->line : 0;
    if (look_has_axes(l) || mode_is_3d(mode))
        axes_add_margins(o, margins);
    if (l->profile != PROFILE_OFF)
        margins[0] = fmaxf(margins[0], chart_left_margin(o));
}

/* The number that makes the pictures largest. `shape` is a picture's width and height. */
static int choose_columns(int count, pixel_box area, const float margins[4], const double shape[2])
{
    int best = 1;
    double largest = -INFINITY;
    for (int columns = 1; columns <= count; columns++) {
        const int rows = (count + columns - 1) / columns;
        const double size =
            fmin(((double)(area.right - area.left) / columns - margins[0] - margins[2]) / shape[0],
                 ((double)(area.bottom - area.top) / rows - margins[1] - margins[3]) / shape[1]);
        /* Full rows read better, and are worth a little size. */
        const double worth = size + (count % columns == 0 ? 0.15 * fabs(size) : 0);
        if (worth > largest) {
            largest = worth;
            best = columns;
        }
    }
    return best;
}

static void arrange_tiles(const hud_layout *layout, pane_grid *g, const look *l, const stage *first)
{
    const overlay *o = layout->overlay;
    const pixel_box area = {0, layout->margin[1], layout->dashboard.left, o->height - layout->margin[3]};
    const bool is_line = first->mode == FSC_VIEW_LINE,
               is_flat = first->mode == FSC_VIEW_FLAT && first->field[0] > 0;
    const double shape[2] = {is_flat ? first->field[0] : is_line ? 3 : 1.4, is_flat ? first->field[1] : 1};
    float wanted[4] = {0, is_line ? 0 : 1.3F * o->line, 0, hud_padding(o) / 2};
    add_pane_margins(o, g, l, first->mode, wanted);
    const bool has_profile = l->profile != PROFILE_OFF && !is_line;
    const float taken[4] = {wanted[0], wanted[1], wanted[2], wanted[3] + (has_profile ? 8 * o->line : 0)};
    const int columns = choose_columns(g->count, area, taken, shape),
              rows = (g->count + columns - 1) / columns;
    const int size[2] = {(area.right - area.left) / columns, (area.bottom - area.top) / rows};
    int margin[4];
    for (int i = 0; i < 4; i++)
        margin[i] = MIN((int)wanted[i], i == 2 ? size[0] / 2 : size[i % 2] / 3);
    if (has_profile)
        margin[3] += hud_profile_height(o, size[1]);
    pane_grid_arrange(g, area, columns, margin, o->scale);
}

void layout_arrange(hud_layout *layout, pane_grid *g, bool with_dashboard)
{
    const overlay *o = layout->overlay;
    const stage first = *pane_stage(g->panes[0]);
    look l = pane_drawn_look(g->panes[0]);
    for (int i = 1; i < g->count; i++) { /* all tiles leave room for what any of them has */
        const look other = pane_drawn_look(g->panes[i]);
        l.counts_cells = l.counts_cells || look_has_axes(&other);
        l.profile = MAX(l.profile, other.profile);
    }
    const bool tiled = pane_grid_is_tiled(g);
    if (!layout->bars) {
        pane_grid_arrange(g, (pixel_box){0, 0, o->width, o->height}, g->count, layout->margin, o->scale);
        return;
    }
    const int side = with_dashboard ? MIN((int)(DASHBOARD_CHARACTERS * o->advance), 2 * o->width / 5) : 0;
    const int width = o->width - side;
    float wanted[4] = {0, top_height(o), 0, hud_bottom_height(o)};
    layout->dashboard = (pixel_box){width, MIN((int)wanted[1], o->height / 3), o->width,
                                    o->height - MIN((int)wanted[3], o->height / 3)};
    layout->crowded = tiled || first.mode == FSC_VIEW_LINE;
    if (!tiled)
        add_pane_margins(o, g, &l, first.mode, wanted);
    int margin[4];
    for (int i = 0; i < 4; i++)
        layout->margin[i] = margin[i] = MIN((int)wanted[i], (i % 2 ? o->height : width) / 3);
    layout->margin[2] += side;
    if (tiled) {
        arrange_tiles(layout, g, &l, &first);
        return;
    }
    if (l.profile != PROFILE_OFF && first.mode != FSC_VIEW_LINE)
        margin[3] += hud_profile_height(o, o->height);
    pane_grid_arrange(g, (pixel_box){0, 0, width, o->height}, 1, margin, o->scale);
}
