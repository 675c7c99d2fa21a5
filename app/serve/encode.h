/* A picture as a file's bytes in memory. */
#ifndef FSC_ENCODE_H
#define FSC_ENCODE_H

#include "io/png_file.h"

/* `bytes` is yours to free, and NULL if memory ran out. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} encoded;

fsc_status encode_check(failure *why); /* that this build can */
encoded encode_jpeg(const picture *frame);
encoded encode_png(const picture *frame);

#endif
