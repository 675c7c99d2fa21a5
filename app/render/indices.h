/* The order in which a mesh's vertices are joined. It changes only with the mesh's shape and the side that it
 * is seen from, so most frames keep the last one. */
#ifndef FSC_INDICES_H
#define FSC_INDICES_H

#include "renderer.h"

typedef struct {
    uint32_t *values; /* free() it */
    size_t count, capacity;
    uint64_t key;
} mesh_indices;

/* Sets s->indices, if its shape needs any. False when out of memory. */
bool indices_update(mesh_indices *m, scene_layer *s, double azimuth);
void dot_corners(float corners[DOT_CORNERS][2]); /* of a unit dot, as a strip */

#endif
