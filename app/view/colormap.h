/* The colour maps of assets/colormaps. */
#ifndef FSC_COLORMAP_H
#define FSC_COLORMAP_H

#include "render/renderer.h"

typedef struct {
    const char *name, *summary;
    bool diverging; /* an automatic range that spans zero is centred on it */
} colormap;

extern const colormap colormaps[];
extern const int colormap_count;

/* An index from colormap_count on is of a map that is reversed, whose name ends in _r. */
int colormap_find(const char *name); /* -1 if there is none */
const colormap *colormap_at(int index);
void colormap_names(char *text, size_t size);
void colormap_load(int index, uint8_t rgba[COLORMAP_ENTRIES][4]);

/* An entry as the overlay takes a colour. */
static inline uint32_t colormap_ink(const uint8_t rgba[4])
{
    return (uint32_t)rgba[0] << 24 | (uint32_t)rgba[1] << 16 | (uint32_t)rgba[2] << 8 | 255;
}

#endif
