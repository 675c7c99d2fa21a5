/* Files that the build embeds: fields, device code, shaders, colour maps, the font and the page. */
#ifndef FSC_ASSETS_H
#define FSC_ASSETS_H

#include <stddef.h>

typedef struct {
    const char *name;          /* such as "fields/heat.field" */
    const unsigned char *data; /* followed by a zero byte */
    size_t size;
} asset;

extern const asset *const assets[]; /* ends with NULL */

const asset *asset_find(const char *folder, const char *name, const char *suffix); /* NULL if there is none */

#endif
