/* Registering, mapping and releasing in the wrong order, or the wrong thing. */
#include "cases.h"

#include <signal.h>
#include <stdlib.h>

CASE(map_twice)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL)); // earlier
    MAP(buffer.resource, NULL);     // here: double-map
    OK(UNMAP(buffer.resource, NULL));
    draw();
    release_buffer(buffer);
}

CASE(map_an_image_twice)
{
    start(CORE);
    shared texture = share_texture();
    OK(MAP(texture.resource, NULL)); // earlier
    MAP(texture.resource, NULL);     // here: double-map
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
}

CASE(map_a_buffer_object_twice)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    CUdeviceptr words;
    size_t bytes;
    OK(cu.GLRegisterBufferObject(buffer));
    OK(cu.GLMapBufferObject(&words, &bytes, buffer));        // earlier
    cu.GLMapBufferObjectAsync(&words, &bytes, buffer, NULL); // here: double-map
    OK(cu.GLUnmapBufferObject(buffer));
    OK(cu.GLUnregisterBufferObject(buffer));
}

CASE(unmap_twice)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    OK(UNMAP(buffer.resource, NULL)); // earlier
    UNMAP(buffer.resource, NULL);     // here: unmap-unmapped
    release_buffer(buffer);
}

CASE(unmap_before_any_map)
{
    start(CORE);
    shared buffer = share_vertices();
    UNMAP(buffer.resource, NULL); // here: unmap-unmapped
    release_buffer(buffer);
}

CASE(register_twice)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    CUgraphicsResource first, second;
    OK(REGISTER(first, buffer));  // earlier
    OK(REGISTER(second, buffer)); // here: double-register
    write_buffer(second, HALF);
    OK(UNREGISTER(second));
    OK(UNREGISTER(first));
    gl.DeleteBuffers(1, &buffer);
}

CASE(register_twice_in_a_share_group)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8);
    CUgraphicsResource first, second;
    gl.Finish();
    OK(REGISTER_IMAGE(first, texture, GL_TEXTURE_2D)); // earlier
    make_current(new_context(CORE, main_context));
    OK(REGISTER_IMAGE(second, texture, GL_TEXTURE_2D)); // here: double-register
    OK(UNREGISTER(second));
    make_current(main_context);
    OK(UNREGISTER(first));
}

CASE(unregister_while_mapped)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL)); // earlier
    UNREGISTER(buffer.resource);    // here: unregister-while-mapped
    gl.DeleteBuffers(1, &buffer.name);
}

CASE(unregister_twice)
{
    start(CORE);
    const shared owner = share_vertices(), copy = owner;
    OK(UNREGISTER(owner.resource)); // earlier
    UNREGISTER(copy.resource);      // here: double-release
}

CASE(free_twice)
{
    start(CORE);
    const shared buffer = share_vertices();
    CUdeviceptr owner;
    OK(cu.MemAlloc(&owner, BYTES));
    const CUdeviceptr copy = owner;
    OK(cu.MemFree(owner)); // earlier
    cu.MemFree(copy);      // here: double-release
    release_buffer(buffer);
}

CASE(map_after_unregister)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(UNREGISTER(buffer.resource)); // earlier
    MAP(buffer.resource, NULL);      // here: stale-handle
}

CASE(register_every_frame)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    new_vertex_array(buffer);
    for (int frame = 0; frame < 20; frame++) {
        CUgraphicsResource resource;
        OK(REGISTER(resource, buffer)); // here: register-every-frame
        write_buffer(resource, HALF);
        OK(UNREGISTER(resource)); // earlier
        draw();
    }
}

CASE(register_hundreds_of_buffers_every_frame)
{
    start(CORE);
    GLuint buffers[300];
    for (int i = 0; i < 300; i++)
        buffers[i] = new_buffer(GL_ARRAY_BUFFER);
    for (int i = 0; i < 3 * 300; i++) {
        CUgraphicsResource resource;
        OK(REGISTER(resource, buffers[i % 300])); // here: register-every-frame
        write_buffer(resource, HALF);
        OK(UNREGISTER(resource)); // earlier
    }
}

CASE(leave_registered_at_exit)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // here: leaked-registration
    write_buffer(resource, HALF);
    exit(0);
}

CASE(give_up_after_a_mistake)
{
    start(CORE);
    shared buffer = share_vertices();
    share_texture();
    if (UNMAP(buffer.resource, NULL)) // here: unmap-unmapped
        exit(1);
}

CASE(leave_an_image_registered_at_exit)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER_IMAGE(resource, new_texture(GL_RGBA8), GL_TEXTURE_2D)); // here: leaked-registration
    exit(0);
}

CASE(destroy_the_context_and_never_unregister)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // here: leaked-registration
}

CASE(destroy_the_context_first)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER)));
    make_current(NULL);
    egl.DestroyContext(egl_display, main_context); // earlier
    main_context = NULL;
    UNREGISTER(resource); // here: context-destroyed-first
}

CASE(destroy_the_glx_context_first)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER)));
    make_current(NULL);
    glx.DestroyContext(x_display, main_context); // earlier
    main_context = NULL;
    UNREGISTER(resource); // here: context-destroyed-first
}

CASE(terminate_the_display_first)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER)));
    make_current(NULL);
    egl.Terminate(egl_display); // earlier
    main_context = NULL;
    UNREGISTER(resource); // here: context-destroyed-first
}

static void *map_with_no_gl_context(void *resource)
{
    OK(cu.CtxSetCurrent(cuda_context));
    cu.GraphicsMapResources(1, resource, NULL); // here: wrong-thread
    return NULL;
}

CASE(map_on_another_thread)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // earlier
    on_other_thread(map_with_no_gl_context, &resource);
    OK(UNREGISTER(resource));
}

static void *map_with_no_context_at_all(void *resource)
{
    cu.GraphicsMapResources(1, resource, NULL); // here: wrong-thread
    return NULL;
}

CASE(map_on_a_bare_thread)
{
    start(CORE);
    CUgraphicsResource resource;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // earlier
    on_other_thread(map_with_no_context_at_all, &resource);
    OK(UNREGISTER(resource));
}

/* The map fails, so the calls after it do too. */
CASE(map_beside_a_global_capture)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream recording = new_stream(NON_BLOCKING), working = new_stream(NON_BLOCKING);
    void *graph;
    OK(cu.StreamBeginCapture(recording, 0));
    MAP(buffer.resource, working); // here: map-in-capture
    cu.StreamEndCapture(recording, &graph);
    release_buffer(buffer);
}

CASE(map_in_a_capture)
{
    enum { RELAXED = 2 };
    start(CORE);
    shared buffer = share_vertices();
    CUstream stream = new_stream(NON_BLOCKING);
    CUdeviceptr words;
    size_t bytes;
    void *graph;
    OK(cu.StreamBeginCapture(stream, RELAXED));
    MAP(buffer.resource, stream); // here: map-in-capture
    cu.GraphicsResourceGetMappedPointer(&words, &bytes, buffer.resource);
    UNMAP(buffer.resource, stream);
    cu.StreamEndCapture(stream, &graph);
    release_buffer(buffer);
}

/* Under DOUBLE_CUDA=unshared. It goes on with the handle that it never got. */
CASE(register_on_another_device)
{
    start(CORE);
    CUgraphicsResource resource = NULL;
    REGISTER(resource, new_buffer(GL_ARRAY_BUFFER)); // here: wrong-device
    MAP(resource, NULL);
    UNMAP(resource, NULL);
    UNREGISTER(resource);
}

CASE(register_three_channels)
{
    start(CORE);
    CUgraphicsResource resource;
    if (REGISTER_IMAGE(resource, new_texture(GL_RGB8), GL_TEXTURE_2D) == 0) // here: image-format
        OK(UNREGISTER(resource));
}

CASE(ask_an_image_for_a_pointer)
{
    start(CORE);
    CUgraphicsResource resource;
    CUdeviceptr words;
    size_t bytes;
    OK(REGISTER_IMAGE(resource, new_texture(GL_RGBA8), GL_TEXTURE_2D)); // earlier
    OK(MAP(resource, NULL));
    cu.GraphicsResourceGetMappedPointer(&words, &bytes, resource); // here: wrong-resource-kind
    OK(UNMAP(resource, NULL));
    OK(UNREGISTER(resource));
}

CASE(ask_a_buffer_for_an_array)
{
    start(CORE);
    CUgraphicsResource resource;
    CUarray array;
    OK(REGISTER(resource, new_buffer(GL_ARRAY_BUFFER))); // earlier
    OK(MAP(resource, NULL));
    cu.GraphicsSubResourceGetMappedArray(&array, resource, 0, 0); // here: wrong-resource-kind
    OK(UNMAP(resource, NULL));
    OK(UNREGISTER(resource));
}

CASE(register_a_texture_as_a_buffer)
{
    start(CORE);
    CUgraphicsResource resource;
    REGISTER(resource, new_texture(GL_RGBA8)); // here: wrong-resource-kind
}

CASE(register_a_buffer_as_a_texture)
{
    start(CORE);
    CUgraphicsResource resource;
    REGISTER_IMAGE(resource, new_buffer(GL_ARRAY_BUFFER), GL_TEXTURE_2D); // here: wrong-resource-kind
}

/* The contract names no rule for these failed calls, so "any" stands for the name. */

CASE(register_an_empty_buffer)
{
    start(CORE);
    CUgraphicsResource resource;
    GLuint buffer;
    gl.CreateBuffers(1, &buffer);
    REGISTER(resource, buffer); // here: any
}

CASE(register_a_name_of_nothing)
{
    start(CORE);
    CUgraphicsResource resource;
    REGISTER(resource, 987654); // here: any
}

CASE(ask_for_the_pointer_while_unmapped)
{
    start(CORE);
    const shared buffer = share_vertices();
    CUdeviceptr words;
    size_t bytes;
    cu.GraphicsResourceGetMappedPointer(&words, &bytes, buffer.resource); // here: any
    release_buffer(buffer);
}

CASE(set_flags_while_mapped)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    cu.GraphicsResourceSetMapFlags(buffer.resource, READ_ONLY); // here: any
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(crash_after_a_mistake)
{
    start(CORE);
    shared buffer = share_vertices();
    UNMAP(buffer.resource, NULL); // here: unmap-unmapped
    raise(SIGSEGV);
}

CASE(be_killed_after_a_mistake)
{
    start(CORE);
    shared buffer = share_vertices();
    UNMAP(buffer.resource, NULL); // here: unmap-unmapped
    raise(SIGKILL);
}
