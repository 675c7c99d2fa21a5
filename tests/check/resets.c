/* Programs that end a CUDA context, and with it what was registered and allocated there. */
#include "cases.h"

#include <stdlib.h>

CASE(reset_the_device_and_start_again)
{
    start(CORE);
    shared kept = share_vertices(), dropped = share_buffer(GL_COPY_READ_BUFFER);
    new_memory(BYTES);
    write_buffer(kept.resource, QUARTER);
    OK(cu.DevicePrimaryCtxReset(0));
    gl.DeleteBuffers(1, &dropped.name);
    gl.BufferData(GL_ARRAY_BUFFER, 2L * BYTES, NULL, GL_DYNAMIC_DRAW);
    start_cuda();
    OK(REGISTER(kept.resource, kept.name));
    write_buffer(kept.resource, HALF);
    draw();
    release_buffer(kept);
}

CASE(destroy_a_context_and_leak_in_another)
{
    start(CORE);
    CUgraphicsResource resource;
    CUcontext own;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // here: leaked-registration
    OK(cu.CtxCreate(&own, 0, 0));
    const shared buffer = share_vertices();
    new_memory(BYTES);
    OK(cu.CtxDestroy(own));
    gl.DeleteBuffers(1, &buffer.name);
    exit(0);
}

CASE(reset_the_device_and_leak_in_another_context)
{
    start(CORE);
    CUgraphicsResource resource;
    CUcontext own;
    share_vertices();
    OK(cu.CtxCreate(&own, 0, 0));
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // here: leaked-registration
    OK(cu.DevicePrimaryCtxReset(0));
    exit(0);
}
