/* Where the user is looking, and from that, which cells are visible and where they fall on screen. */
#ifndef FSC_CAMERA_H
#define FSC_CAMERA_H

#include "render/renderer.h"
#include "sample/sampler.h"

#include <fieldscope/view.h>

typedef struct {
    double azimuth, elevation; /* degrees */
    double zoom;               /* 1 fits the field */
    double centre[2];          /* the point looked at, as fractions of the width and height */
} camera;

#define CAMERA_HOME ((camera){24, 38, 1, {0.5, 0.5}})

static inline bool camera_shows_all(const camera *c)
{
    return c->zoom <= 1 && c->centre[0] == 0.5 && c->centre[1] == 0.5;
}

/* What the camera is applied to. */
typedef struct {
    fsc_view_mode mode;
    int field[3];      /* cells; the third is 0 unless it is seen as a box */
    double sides[3];   /* of a box, of which the longest is 1 */
    int picture[2];    /* pixels */
    int margin[4];     /* left, top, right, bottom: pixels that the overlay takes */
    double relief;     /* the height of the colour range, as a fraction of the field's longer side */
    double text_scale; /* of the overlay, which arrows, streaks and dots grow with */
} stage;

static inline bool stage_is_box(const stage *s)
{
    return s->field[2] > 0;
}

static inline bool mode_is_3d(fsc_view_mode mode)
{
    return mode >= FSC_VIEW_VOLUME;
}

static inline double stage_side(const stage *s, int axis) /* of the area within the margins */
{
    return fmax(s->picture[axis] - s->margin[axis] - s->margin[axis + 2], 1);
}

static inline double stage_centre(const stage *s, int axis)
{
    return s->margin[axis] + stage_side(s, axis) / 2;
}

static inline bool stage_is_flat(const stage *s)
{
    return s->mode == FSC_VIEW_FLAT || s->mode == FSC_VIEW_LINE;
}

/* The visible cells, and the vertices that they are reduced to. */
typedef struct {
    fsc_region region;
    int columns, rows;
} coverage;

/* A surface has at least detail x detail vertices where there are that many cells, and never over `capacity`.
 */
coverage camera_cover(const camera *c, const stage *s, int detail, size_t capacity);
/* The same region with a vertex for each pixel of its flat picture, or else of the tile, as far as they fit.
 */
coverage camera_cover_pixels(const camera *c, const stage *s, coverage bins, bool whole_tile,
                             size_t capacity);
size_t camera_most_vertices(int detail);

void camera_constants(const camera *c, const stage *s, coverage drawn, scene_constants *out);
void camera_set_lighting(const camera *c, const stage *s, fsc_mesh *mesh); /* sets its lighting and spread */

/* The pixel of a place in the field, at the foot of the colour range. */
void camera_project(const camera *c, const stage *s, fsc_region drawn, const double cell[2], double pixel[2]);

void camera_orbit(camera *c, const stage *s, const double moved[2]);
void camera_pan(camera *c, const stage *s, const double moved[2]);
void camera_zoom(camera *c, const stage *s, double factor, const double pixel[2]);

/* Flat and line: the place in the field under a pixel, in cells. */
void camera_flat_place(const camera *c, const stage *s, const double pixel[2], double place[2]);
/* Otherwise: the part of a pixel's ray that is inside the mesh's box. False if there is none. */
bool camera_ray(const camera *c, const stage *s, coverage drawn, const double pixel[2], fsc_ray *ray);

#endif
