/* The double's surface and texture objects. As in the driver, each kind is numbered from 1. */
#include "raw.h"

static bool surfaces[16], textures[COUNT(surfaces)];

static cu_result create(bool *taken, unsigned long long *out, const void *description)
{
    BEGIN(IN_CONTEXT);
    unsigned long long handle = 1;
    while (handle < COUNT(surfaces) && taken[handle])
        handle++;
    if (!description || handle == COUNT(surfaces))
        return CUE_INVALID_VALUE;
    taken[handle] = true;
    *out = handle;
    return 0;
}

static cu_result destroy(bool *taken, unsigned long long handle)
{
    BEGIN(IN_CONTEXT);
    if (handle >= COUNT(surfaces) || !taken[handle])
        return CUE_INVALID_VALUE;
    taken[handle] = false;
    return 0;
}

cu_result cuSurfObjectCreate(unsigned long long *out, const cu_resource_desc *description)
{
    return create(surfaces, out, description);
}

cu_result cuTexObjectCreate(unsigned long long *out, const cu_resource_desc *description,
                            const cu_texture_desc *sampling, const struct CUDA_RESOURCE_VIEW_DESC_st *view)
{
    return sampling && !view ? create(textures, out, description) : CUE_INVALID_VALUE;
}

cu_result cuSurfObjectDestroy(unsigned long long handle)
{
    return destroy(surfaces, handle);
}

cu_result cuTexObjectDestroy(unsigned long long handle)
{
    return destroy(textures, handle);
}
