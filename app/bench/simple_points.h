/* The baseline's vertex writer, in the manner of NVIDIA's simpleGL sample: one float4 for every cell. */
#ifndef FSC_SIMPLE_POINTS_H
#define FSC_SIMPLE_POINTS_H

#include "vertex.h"

FSC_INLINE fsc_vertex fsc_simple_point(const fsc_pass *p, int x, int y)
{
    const fsc_vertex vertex = {(float)x, (float)y, p->in[y * p->pitch + x], 1};
    return vertex;
}

#endif
