/* Mistakes with the surface and texture objects of a shared image. */
#include "cases.h"

#include <signal.h>

CASE(keep_a_surface_and_never_map_again)
{
    start(CORE);
    shared image = share_surface_texture();
    OK(MAP(image.resource, NULL));
    const CUdeviceptr surface = new_surface(array_of(image.resource));
    OK(UNMAP(image.resource, NULL)); // earlier
    for (int frame = 0; frame < 3; frame++)
        OK(FILL(surface, 0, HALF, NULL)); // here: write-after-unmap
    OK(cu.SurfObjectDestroy(surface));
    release_texture(image);
}

CASE(launch_on_a_surface_again_after_unmap)
{
    start(CORE);
    shared image = share_surface_texture();
    OK(MAP(image.resource, NULL));
    const job work = {.words = new_surface(array_of(image.resource))};
    OK(LAUNCH(fill_job, NULL, (void *[]){(void *)&work}));
    OK(UNMAP(image.resource, NULL));                       // earlier
    OK(LAUNCH(fill_job, NULL, (void *[]){(void *)&work})); // here: write-after-unmap
    release_texture(image);
}

CASE(keep_a_texture_object_and_be_killed)
{
    start(CORE);
    shared image = share_texture();
    OK(MAP(image.resource, NULL));
    const CUdeviceptr texture = new_texture_object((CUDA_RESOURCE_DESC){.array = array_of(image.resource)});
    OK(UNMAP(image.resource, NULL));  // earlier
    OK(FILL(texture, 0, HALF, NULL)); // here: write-after-unmap
    raise(SIGKILL);
}

CASE(write_a_surface_on_an_unordered_stream)
{
    start(CORE);
    shared image = share_surface_texture();
    CUstream stream = new_stream(NON_BLOCKING);
    OK(MAP(image.resource, NULL));
    const CUdeviceptr surface = new_surface(array_of(image.resource));
    OK(FILL(surface, 0, HALF, stream)); // earlier
    OK(UNMAP(image.resource, NULL));    // here: unordered-stream
    OK(cu.StreamSynchronize(stream));
    release_texture(image);
}

CASE(launch_on_a_surface_after_unregister)
{
    start(CORE);
    shared image = share_surface_texture();
    OK(MAP(image.resource, NULL));
    const CUdeviceptr surface = new_surface(array_of(image.resource));
    OK(FILL(surface, 0, HALF, NULL));
    OK(UNMAP(image.resource, NULL));
    OK(UNREGISTER(image.resource));   // earlier
    OK(FILL(surface, 0, HALF, NULL)); // here: write-after-unmap
}

static CUarray array_of_a_released_image(void)
{
    shared image = share_surface_texture();
    OK(MAP(image.resource, NULL));
    CUarray array = array_of(image.resource);
    OK(UNMAP(image.resource, NULL));
    OK(UNREGISTER(image.resource));
    return array;
}

CASE(copy_to_an_array_after_unregister)
{
    start(CORE);
    const CUDA_MEMCPY2D copy = copy_to_array(array_of_a_released_image(), HALF, 0);
    cu.Memcpy2D(&copy); // here: write-after-unmap
}

CASE(make_a_surface_after_unregister)
{
    start(CORE);
    const CUDA_RESOURCE_DESC description = {.array = array_of_a_released_image()};
    CUdeviceptr surface;
    cu.SurfObjectCreate(&surface, &description); // here: write-after-unmap
}
