#include "pane_grid.h"

fsc_status pane_grid_open(pane_grid *g, const device *d, int count, const pane_settings *whole,
                          const pane_grid *like)
{
    *g = (pane_grid){0};
    for (; g->count < count; g->count++) {
        const pane *model = like && g->count < like->count ? like->panes[g->count] : NULL;
        const pane_settings share = {model ? pane_look(model) : whole->look,
                                     MAX((int)(whole->detail / sqrt(count)), 2),
                                     whole->capacity / (size_t)count};
        const fsc_status status = pane_open(&g->panes[g->count], d, &share);
        if (status != FSC_OK) {
            pane_grid_close(g);
            return status;
        }
        pane_set_title(g->panes[g->count], model ? pane_title(model) : "");
    }
    return FSC_OK;
}

void pane_grid_close(pane_grid *g)
{
    for (int i = 0; i < g->count; i++)
        pane_close(g->panes[i]);
    *g = (pane_grid){0};
}

bool pane_grid_is_tiled(const pane_grid *g)
{
    return g->count > 1 || *pane_title(g->panes[0]);
}

void pane_grid_share_look(const pane_grid *g, int from)
{
    const look model = pane_look(g->panes[from]);
    for (int i = 0; i < g->count; i++) {
        look l = pane_look(g->panes[i]);
        look_share(&l, &model);
        pane_set_look(g->panes[i], &l);
    }
}

void pane_grid_arrange(pane_grid *g, pixel_box area, int columns, const int margin[4], double text_scale)
{
    const int rows = (g->count + columns - 1) / columns;
    const int size[2] = {MAX((area.right - area.left) / columns, 1), MAX((area.bottom - area.top) / rows, 1)};
    for (int i = 0; i < g->count; i++) {
        /* In a picture with fewer pixels than panes, the last ones lie on each other. */
        const int left = MIN(area.left + i % columns * size[0], area.right - size[0]);
        const int top = MIN(area.top + i / columns * size[1], area.bottom - size[1]);
        g->tiles[i] = (pixel_box){left, top, left + size[0], top + size[1]};
        pane_set_area(g->panes[i], size, margin, text_scale);
    }
}

int pane_grid_find(const pane_grid *g, const double pixel[2])
{
    for (int i = 0; i < g->count; i++)
        if (pixel_box_holds(g->tiles[i], pixel))
            return i;
    return -1;
}

void pane_grid_localise(const pane_grid *g, int index, const double pixel[2], double in_tile[2])
{
    in_tile[0] = pixel[0] - g->tiles[index].left;
    in_tile[1] = pixel[1] - g->tiles[index].top;
}

/* Panes of other sizes cover the same ground, so they take the cell that holds the middle of the one pointed
 * at. */
static fsc_status place_cursor(pane_grid *g, int pointed, const double in_tile[2])
{
    field_place place;
    TRY(pane_locate(g->panes[pointed], in_tile, &place));
    for (int i = 0; i < g->count && place.on_field; i++) {
        const stage *own = pane_stage(g->panes[i]);
        look l = pane_look(g->panes[i]);
        for (int axis = 0; axis < 2; axis++)
            g->cursor[i].cell[axis] = (floor(place.cell[axis]) + 0.5) * own->field[axis] /
                                      pane_stage(g->panes[pointed])->field[axis];
        g->cursor[i].on_field =
            !pane_is_pixels(g->panes[i]) && (own->mode != FSC_VIEW_LINE || own->field[1] == 1);
        if (l.profile != PROFILE_OFF && own->mode != FSC_VIEW_LINE)
            l.profile_at = (int)g->cursor[i].cell[l.profile == PROFILE_ROW];
        pane_set_look(g->panes[i], &l);
    }
    return FSC_OK;
}

fsc_status pane_grid_prepare(pane_grid *g, const pane_input *inputs, bool hurried)
{
    for (int i = 0; i < g->count; i++) {
        pane_input in = inputs[i];
        in.is_alone = g->count == 1;
        in.is_hurried = hurried;
        g->cursor[i].on_field = false;
        TRY(pane_prepare(g->panes[i], &in));
    }
    return FSC_OK;
}

fsc_status pane_grid_sample(pane_grid *g, const double *pixel)
{
    const int pointed = pixel ? pane_grid_find(g, pixel) : -1;
    double in_tile[2];
    if (pointed >= 0) {
        pane_grid_localise(g, pointed, pixel, in_tile);
        TRY(place_cursor(g, pointed, in_tile));
    }
    for (int i = 0; i < g->count; i++)
        TRY(pane_sample(g->panes[i], g->cursor[i]));
    for (int i = 0; i < g->count; i++) {
        pane_share_range(g->panes[i], g->panes, g->count);
        TRY(pane_finish_sample(g->panes[i], i == pointed ? in_tile : NULL));
    }
    return FSC_OK;
}

int pane_grid_vertex_count(const pane_grid *g, int panes)
{
    int count = 0;
    for (int i = 0; i < panes; i++)
        count += pane_vertex_count(g->panes[i]);
    return count;
}

fsc_status pane_grid_write(const pane_grid *g, fsc_vertex *vertices)
{
    for (int i = 0; i < g->count; i++)
        TRY(pane_write(g->panes[i], vertices + pane_grid_vertex_count(g, i), 0,
                       pane_vertex_count(g->panes[i])));
    return FSC_OK;
}
