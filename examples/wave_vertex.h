/* The surface that own_window.cu and d3d9_wave.c draw, for the GPU and, where there is none, the CPU. */
#ifndef WAVE_VERTEX_H
#define WAVE_VERTEX_H

#include <math.h>

enum { SIDE = 128, VERTEX_COUNT = SIDE * SIDE };

typedef struct {
    float x, y, z;
    unsigned colour; /* 0xAARRGGBB */
} wave_vertex;

#ifdef __CUDACC__
__host__ __device__
#endif
    static inline wave_vertex
    wave_at(int index, float time)
{
    const int row = index / SIDE, column = index % SIDE;
    const float u = 2 * (float)column / SIDE - 1, v = 2 * (float)row / SIDE - 1;
    const float height = sinf(5 * u + time) * cosf(4 * v + time);
    const unsigned warmth = (unsigned)(127.5F + 127 * height);
    const wave_vertex vertex = {0.7F * u + 0.2F * v, 0.5F * v + 0.2F * height, 0.5F,
                                0xFF00C000U | warmth << 16 | (255 - warmth)};
    return vertex;
}

#endif
