#include "renderer.h"

#include <string.h>

void renderer_copy_row(uint8_t *to, int channels, const uint8_t *rgba, size_t width)
{
    if (channels == 4) {
        memcpy(to, rgba, 4 * width);
        return;
    }
    /* Each pixel but the last is stored whole, and the next one covers its alpha. */
#pragma GCC unroll 8
    for (size_t x = 0; x < width - 1; x++)
        memcpy(to + 3 * x, rgba + 4 * x, 4);
    memcpy(to + 3 * (width - 1), rgba + 4 * (width - 1), 3);
}
