#include "lens.h"

#define DISTANCE 4.0 /* of the eye, in radii of the box */
#define RADIANS (3.14159265358979323846 / 180)

static void direction(double azimuth, double elevation, double out[3])
{
    out[0] = sin(azimuth * RADIANS) * cos(elevation * RADIANS);
    out[1] = -cos(azimuth * RADIANS) * cos(elevation * RADIANS);
    out[2] = sin(elevation * RADIANS);
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

lens lens_of(const camera *c, const stage *s)
{
    const double radius = sqrt(dot(s->sides, s->sides)) / 2;
    const double span = c->zoom * fmin(stage_side(s, 0), stage_side(s, 1));
    lens l = {.focus = span / 2 *
                       sqrt(DISTANCE * DISTANCE - 1)}; /* so that at zoom 1 it fits however it is turned */
    direction(c->azimuth + 180, -c->elevation, l.ahead);
    direction(c->azimuth + 90, 0, l.right);
    direction(c->azimuth, c->elevation + 90, l.up);
    for (int axis = 0; axis < 3; axis++) {
        l.sides[axis] = s->sides[axis];
        l.eye[axis] = s->sides[axis] / 2 - DISTANCE * radius * l.ahead[axis];
        l.sun[axis] =
            0.48 * l.up[axis] - 0.36 * l.right[axis] - 0.8 * l.ahead[axis]; /* over the left shoulder */
    }
    for (int axis = 0; axis < 2; axis++)
        l.centre[axis] = stage_centre(s, axis) + (0.5 - c->centre[axis]) * span;
    return l;
}

void lens_project(const lens *l, const double share[3], double pixel[2])
{
    double way[3];
    for (int axis = 0; axis < 3; axis++)
        way[axis] = share[axis] * l->sides[axis] - l->eye[axis];
    pixel[0] = l->centre[0] + l->focus * dot(way, l->right) / dot(way, l->ahead);
    pixel[1] = l->centre[1] - l->focus * dot(way, l->up) / dot(way, l->ahead);
}

bool lens_faces(const lens *l, int axis, bool far_end)
{
    return far_end ? l->eye[axis] > l->sides[axis] : l->eye[axis] < 0;
}
