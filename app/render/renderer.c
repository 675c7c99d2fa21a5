#include "renderer.h"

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
