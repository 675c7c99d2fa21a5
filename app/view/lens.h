/* How a camera sees a box. x, y and z are right-handed, z is up, and at an azimuth of 0 y points away.
 * Zooming lengthens the lens and panning slides the picture, so the eye is never inside. */
#ifndef FSC_LENS_H
#define FSC_LENS_H

#include "camera.h"

/* Places are lengths from the box's first corner. */
typedef struct {
    double eye[3], right[3], up[3], ahead[3];
    double sun[3];
    double focus;     /* pixels for each length, at a length of 1 ahead */
    double centre[2]; /* the pixel that lies straight ahead */
    double sides[3];
} lens;

lens lens_of(const camera *c, const stage *s);
/* `share` is of each of the box's sides. */
void lens_project(const lens *l, const double share[3], double pixel[2]);
bool lens_faces(const lens *l, int axis, bool far_end); /* that face of the box is turned toward the eye */

#endif
