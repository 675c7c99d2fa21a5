/* One source under one look: it turns the source into vertices, and says how they are to be drawn. It needs
 * no graphics context. */
#ifndef FSC_PANE_H
#define FSC_PANE_H

#include "arrows.h"
#include "cloud.h"
#include "curve.h"
#include "tracers.h"
#include "volume.h"

#define PANE_TITLE_SIZE 128

typedef struct pane pane;

typedef struct {
    look look;
    int detail;      /* vertices along a side of the surface */
    size_t capacity; /* the most vertices that it may write */
} pane_settings;

/* A place in the source, in cells. */
typedef struct {
    bool on_field;
    double cell[2];
} field_place;

/* The device must outlive the pane. */
fsc_status pane_open(pane **out, const device *d, const pane_settings *settings);
void pane_close(pane *p); /* accepts NULL */

look pane_look(const pane *p);
/* The look, as far as the last sample can follow it, and as it suits what is shown, which may have its own
 * view and axes. */
look pane_drawn_look(const pane *p);
look pane_flow_look(const pane *p);     /* the look that arrows and tracers go by */
bool pane_awaits_sample(const pane *p); /* for a change of look or tile that the last one cannot follow */
void pane_set_look(pane *p, const look *l);
const char *pane_title(const pane *p);
void pane_set_title(pane *p, const char *title);
/* Its tile's size, and the pixels at its left, top, right and bottom that the pane leaves free. */
void pane_set_area(pane *p, const int picture[2], const int margin[4], double text_scale);

/* Movements are in pixels. Before the first sample, these do nothing. */
void pane_drag(pane *p, const double moved[2], bool may_orbit);
void pane_zoom(pane *p, double factor, const double pixel[2]);
/* In perspective this goes by the last sample. */
fsc_status pane_locate(pane *p, const double pixel[2], field_place *out);

/* Where a place in the source is drawn: at the foot of the colour range, and in pixels. */
void pane_project(const pane *p, const double cell[2], double pixel[2]);
const stage *pane_stage(const pane *p); /* of the last sample */

/* Takes on the look's view and the input's size. It comes before a sample, and before locating its probe. The
 * input's memory must hold still until the vertices have been written. */
fsc_status pane_prepare(pane *p, const pane_input *in);
/* Reduces what is visible, and finds the colour range. The value at `probe` goes into the totals. */
fsc_status pane_sample(pane *p, field_place probe);
/* Once all are sampled, and before its finish: a range that is shared comes to span theirs. */
void pane_share_range(pane *p, pane *const *all, int count);
/* Takes the sample onto its range. `pixel` is the pointer's in the tile, or NULL. */
fsc_status pane_finish_sample(pane *p, const double *pixel);

/* Of the last sample. */
const pane_input *pane_given(const pane *p); /* whose sources and name must not be followed */
const arrow_grid *pane_arrows(const pane *p);
const tracers *pane_tracers(const pane *p);
const cloud *pane_cloud(const pane *p);   /* NULL unless it shows points */
const volume *pane_volume(const pane *p); /* NULL unless it is in a 3D view */
bool pane_is_pixels(const pane *p);       /* it has either of those, which fill its tile */
const blend *pane_blend(const pane *p);
bool pane_has_caption(const pane *p);   /* a line under its picture */
bool pane_is_raised(const pane *p);     /* by the blend's height */
int pane_slice(const pane *p, int *of); /* that a 2D view shows of a 3D input; otherwise -1 */
const char *pane_height_name(const pane *p);
const char *pane_left_out(const pane *p); /* says what was asked for that its view cannot show; or is empty */
/* The last sample's line, or else its profile; it may be empty. */
const curve *pane_curve(const pane *p);
const pane_summary *pane_summarise(const pane *p);
int pane_vertex_count(const pane *p);
/* Writes vertices [first, first + count) of the last sample, in the device's stream. */
fsc_status pane_write(pane *p, void *vertices, int first, int count);

/* Fills in all of a layer but its tile and first vertex, for the first `rows` rows of vertices. It lasts
 * until the next call. False when out of memory. */
bool pane_layer(pane *p, int rows, scene_layer *out);

#endif
