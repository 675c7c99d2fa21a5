#include "view/renderer.h"

#include <math.h>
#include <stdlib.h>

const renderer_api *renderer_find(fsc_graphics graphics)
{
#ifdef _WIN32
    if (graphics == FSC_GRAPHICS_DEFAULT || graphics == FSC_GRAPHICS_D3D11)
        return &renderer_d3d11;
#endif
    return graphics == FSC_GRAPHICS_DEFAULT || graphics == FSC_GRAPHICS_GL ? &renderer_gl : NULL;
}

fsc_status renderer_open(const renderer_api *api, const canvas *c, renderer **out, failure *why)
{
    renderer *r = *out = calloc(1, api->size);
    if (!r)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the renderer");
    r->api = api;
    r->canvas = c;
    if (api->open(r))
        return FSC_OK;
    TEXT_SET(why->text, "the %s renderer cannot start: %s", api->name, r->error);
    renderer_close(r);
    *out = NULL;
    return FSC_ERROR_UNAVAILABLE;
}

void renderer_close(renderer *r)
{
    if (r)
        r->api->close(r);
    free(r);
}

int renderer_samples(const renderer *r)
{
    return r->software || r->canvas->desc.headless ? 1 : 4;
}

void renderer_dot_corners(float corners[DOT_CORNERS][2])
{
    /* A strip zigzags across the polygon. */
    for (int i = 0; i < DOT_CORNERS; i++) {
        const int pair = i / 2;
        const float angle = ((float)pair + 0.5F) * (i % 2 ? -6.2831853F : 6.2831853F) / DOT_CORNERS;
        corners[i][0] = cosf(angle);
        corners[i][1] = sinf(angle);
    }
}
