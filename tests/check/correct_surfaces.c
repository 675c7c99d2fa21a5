/* Correct programs in which a number looks like the handle of a shared image's surface. */
#include "cases.h"

static CUdeviceptr lasting_surface(CUgraphicsResource resource)
{
    OK(MAP(resource, NULL));
    const CUdeviceptr surface = new_surface(array_of(resource));
    OK(UNMAP(resource, NULL));
    return surface;
}

static void paint(CUgraphicsResource resource, CUdeviceptr surface)
{
    OK(MAP(resource, NULL));
    OK(FILL(surface, 0, HALF, NULL));
    OK(UNMAP(resource, NULL));
}

CASE(a_surface_for_each_frame)
{
    start(CORE);
    shared image = share_surface_texture();
    for (int frame = 0; frame < 3; frame++) {
        OK(MAP(image.resource, NULL));
        const CUdeviceptr surface = new_surface(array_of(image.resource));
        OK(FILL(surface, 0, HALF, NULL));
        OK(UNMAP(image.resource, NULL));
        OK(cu.CtxSynchronize());
        OK(cu.SurfObjectDestroy(surface));
        OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(surface, 0, HALF)));
    }
    release_texture(image);
}

CASE(a_seed_that_equals_a_handle)
{
    start(CORE);
    const shared image = share_surface_texture();
    const CUdeviceptr surface = lasting_surface(image.resource), seed = surface;
    for (int frame = 0; frame < 3; frame++) {
        OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(seed, 0, HALF)));
        paint(image.resource, surface);
    }
    release_texture(image);
}

CASE(a_count_that_passes_a_handle)
{
    start(CORE);
    const shared image = share_surface_texture();
    const CUdeviceptr surface = lasting_surface(image.resource);
    for (CUdeviceptr step = surface; step < surface + 3; step++)
        OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(step, 0, HALF)));
    release_texture(image);
}

CASE(an_ordinary_texture_object_beside_a_surface)
{
    start(CORE);
    shared image = share_surface_texture();
    const CUdeviceptr surface = lasting_surface(image.resource),
                      texture = new_texture_object((CUDA_RESOURCE_DESC){
                          .type = LINEAR_RESOURCE, .linear = {new_memory(BYTES), FLOAT_FORMAT, 1, BYTES}});
    OK(MAP(image.resource, NULL));
    OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(texture, 0, HALF)));
    OK(FILL(surface, 0, HALF, NULL));
    OK(UNMAP(image.resource, NULL));
    OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(texture, 0, HALF)));
    OK(cu.TexObjectDestroy(texture));
    release_texture(image);
}

/* As at a resize. The new array may get the old one's handle, and the old surface is never destroyed. */
CASE(replace_an_image_and_keep_its_surface)
{
    start(CORE);
    CUdeviceptr first = 0;
    for (int round = 0; round < 3; round++) {
        const shared image = share_surface_texture();
        const CUdeviceptr surface = lasting_surface(image.resource);
        first = round ? first : surface;
        paint(image.resource, surface);
        write_image(image.resource, HALF);
        release_texture(image);
        OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(first, 0, HALF))); /* a seed */
    }
}
