/* The parts of a picture that a scene draws on. Clearing only those matters on compute GPUs, whose few raster
 * units take a quarter of a millisecond to clear 1080p. */
#ifndef FSC_FOOTPRINT_H
#define FSC_FOOTPRINT_H

#include "renderer.h"

typedef struct {
    int count;
    pixel_box boxes[MOST_LAYERS + 15]; /* the layers' come first */
} footprint;

footprint footprint_of(const scene *s);
footprint footprint_everything(const scene *s);
/* Whether a flat layer of the scene, whose footprint that is, hides all of the box. */
bool footprint_hides(const footprint *f, const scene *s, pixel_box box);

#endif
