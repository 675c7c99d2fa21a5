/* The panes of one picture. They share a camera and a cursor, and their vertices follow each other in one
 * buffer. */
#ifndef FSC_PANE_GRID_H
#define FSC_PANE_GRID_H

#include "pane.h"

#define MOST_PANES MOST_LAYERS

typedef struct {
    int count;
    pane *panes[MOST_PANES];
    pixel_box tiles[MOST_PANES];
    field_place cursor[MOST_PANES]; /* in the last sample */
} pane_grid;

/* `whole` is divided among the panes. They take the looks and titles of those of `like`, which may be NULL,
 * and beyond those, its look. A failure leaves nothing to close. */
fsc_status pane_grid_open(pane_grid *g, const device *d, int count, const pane_settings *whole,
                          const pane_grid *like);
void pane_grid_close(pane_grid *g);

bool pane_grid_is_tiled(const pane_grid *g); /* and not one picture with no title of its own */
void pane_grid_share_look(const pane_grid *g, int from);

/* In that many columns, row by row. Each tile leaves the same margins free. */
void pane_grid_arrange(pane_grid *g, pixel_box area, int columns, const int margin[4], double text_scale);
int pane_grid_find(const pane_grid *g, const double pixel[2]); /* -1 if no tile is there */
void pane_grid_localise(const pane_grid *g, int index, const double pixel[2], double in_tile[2]);

/* With an input for each pane. The panes are then arranged, and then sampled. */
fsc_status pane_grid_prepare(pane_grid *g, const pane_input *inputs, bool hurried);
/* With a `pixel`, every pane is probed at the place that is under it. */
fsc_status pane_grid_sample(pane_grid *g, const double *pixel);
int pane_grid_vertex_count(const pane_grid *g, int panes); /* of the first so many */
fsc_status pane_grid_write(const pane_grid *g, fsc_vertex *vertices);

#endif
