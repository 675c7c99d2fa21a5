/* The faster copy of a 3D array that rays go through. It is optional, so to have no room for one is no
 * failure. */
#ifndef FSC_SOLID_COPY_H
#define FSC_SOLID_COPY_H

#include "painter_set.h"
#include "resident.h"

/* Zeroed is empty. */
typedef struct {
    int size[3]; /* that it was last tried for */
    cu_array array;
    unsigned long long texture, surface;
    scratch dense;
} solid_copy;

/* Gives the solid a copy to fill, if there is room. FIELDSCOPE_VOLUME_COPY=0 forbids it. */
fsc_status solid_copy_fit(solid_copy *c, const device *d, fsc_solid *solid);
void solid_copy_free(solid_copy *c, const device *d);

/* Fills any copy, and finds the marks. It waits. */
fsc_status solid_survey(painter_set *painters, const fsc_solid *solid, scratch *room, fsc_marks *out);

#endif
