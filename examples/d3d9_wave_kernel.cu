/* The kernel of d3d9_wave.c: nvcc -fatbin d3d9_wave_kernel.cu -o d3d9_wave.fatbin */
#include "wave_vertex.h"

extern "C" __global__ void wave(wave_vertex *vertices, float time)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < VERTEX_COUNT)
        vertices[i] = wave_at(i, time);
}
