/* PNG frames and height maps. */
#ifndef FSC_PNG_FILE_H
#define FSC_PNG_FILE_H

#include "array.h"

#include <stdio.h>

typedef struct {
    int width, height;
    uint8_t *rgba; /* from the top left; alpha is ignored */
} picture;

static inline const uint8_t *picture_row(const picture *p, int y)
{
    return p->rgba + 4 * (size_t)y * (size_t)p->width;
}

fsc_status png_write(const char *path, const picture *frame, failure *why);
fsc_status png_write_to(FILE *file, const void *frame);
fsc_status png_load_picture(const char *path, picture *out, failure *why); /* free out->rgba */

/* Values are as stored, 0 to 255 or 0 to 65535; colour becomes luminance. Free out->values, after a failure
 * too. */
fsc_status png_load_heights(FILE *file, const char *name, uint64_t file_bytes, data *out, failure *why);

#endif
