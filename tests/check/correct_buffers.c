/* Correct uses of buffers that a careless checker would complain of. */
#include "cases.h"

#include <string.h>

CASE(three_frames)
{
    start(CORE);
    const shared buffer = share_vertices();
    for (int frame = 0; frame < 3; frame++) {
        write_buffer(buffer.resource, frame % 2 ? QUARTER : HALF);
        draw();
        print_picture();
    }
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(fixed_function_frame)
{
    start(COMPATIBILITY);
    const shared buffer = share_buffer(GL_ARRAY_BUFFER);
    write_buffer(buffer.resource, HALF);
    gl.VertexPointer(4, GL_FLOAT, 0, NULL);
    gl.EnableClientState(GL_VERTEX_ARRAY);
    draw();
    print_picture();
    release_buffer(buffer);
}

CASE(direct_state_access)
{
    start(CORE);
    shared buffer;
    gl.CreateBuffers(1, &buffer.name);
    gl.NamedBufferStorage(buffer.name, BYTES, NULL, 0);
    OK(cu.GraphicsGLRegisterBuffer(&buffer.resource, buffer.name, WRITE_DISCARD));
    GLuint array;
    gl.CreateVertexArrays(1, &array);
    gl.VertexArrayVertexBuffer(array, 0, buffer.name, 0, 16);
    gl.VertexArrayAttribFormat(array, 0, 4, GL_FLOAT, GL_FALSE, 0);
    gl.EnableVertexArrayAttrib(array, 0);
    gl.BindVertexArray(array);
    write_buffer(buffer.resource, HALF);
    draw();
    print_picture();
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(double_buffering)
{
    start(CORE);
    shared buffers[] = {share_buffer(GL_ARRAY_BUFFER), share_buffer(GL_ARRAY_BUFFER)};
    const GLuint arrays[] = {new_vertex_array(buffers[0].name), new_vertex_array(buffers[1].name)};
    for (int frame = 0; frame < 6; frame++) {
        shared *back = &buffers[frame % 2];
        OK(MAP(back->resource, NULL));
        OK(FILL(pointer_of(back->resource), WORDS, HALF, NULL));
        gl.BindVertexArray(arrays[1 - frame % 2]);
        draw();
        OK(UNMAP(back->resource, NULL));
    }
    print_picture();
    release_buffer(buffers[0]);
    release_buffer(buffers[1]);
}

CASE(point_the_attribute_elsewhere)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    new_buffer(GL_ARRAY_BUFFER);
    gl.VertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    draw();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(mapped_and_only_bound)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    OK(MAP(buffer.resource, NULL));
    GLint bytes = 0;
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name);
    gl.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer.name);
    gl.BindBuffer(GL_DRAW_INDIRECT_BUFFER, buffer.name);
    gl.GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &bytes);
    EXPECT(bytes == BYTES);
    draw();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(mapped_behind_a_disabled_attribute)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    gl.VertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    gl.EnableVertexAttribArray(1);
    OK(MAP(buffer.resource, NULL));
    gl.DisableVertexAttribArray(1);
    draw();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(mapped_behind_a_disabled_client_array)
{
    start(COMPATIBILITY);
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    gl.ColorPointer(4, GL_FLOAT, 0, NULL);
    gl.EnableClientState(GL_COLOR_ARRAY);
    new_buffer(GL_ARRAY_BUFFER);
    gl.VertexPointer(4, GL_FLOAT, 0, NULL);
    gl.EnableClientState(GL_VERTEX_ARRAY);
    OK(MAP(buffer.resource, NULL));
    gl.DisableClientState(GL_COLOR_ARRAY);
    draw();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(immediate_mode_reads_no_array)
{
    start(COMPATIBILITY);
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    gl.VertexPointer(4, GL_FLOAT, 0, NULL);
    gl.EnableClientState(GL_VERTEX_ARRAY);
    OK(MAP(buffer.resource, NULL));
    gl.Begin(GL_POINTS);
    gl.Vertex2f(0, 0);
    gl.End();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(mapped_block_that_no_shader_reads)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared buffer = share_buffer(GL_UNIFORM_BUFFER);
    gl.BindBufferBase(GL_UNIFORM_BUFFER, 0, buffer.name);
    gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer.name);
    OK(MAP(buffer.resource, NULL));
    draw();
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(clear_while_vertices_are_mapped)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    gl.Clear(GL_COLOR_BUFFER_BIT);
    OK(UNMAP(buffer.resource, NULL));
    print_picture();
    release_buffer(buffer);
}

CASE(map_two_in_one_call)
{
    start(CORE);
    const shared first = share_vertices(), second = share_vertices();
    CUgraphicsResource both[] = {first.resource, second.resource};
    OK(cu.GraphicsMapResources(2, both, NULL));
    OK(FILL(pointer_of(both[0]), WORDS, HALF, NULL));
    OK(cu.MemcpyDtoD(pointer_of(both[1]), pointer_of(both[0]), BYTES));
    OK(UNMAP(both[1], NULL));
    draw();
    OK(UNMAP(both[0], NULL));
    expect_buffer(second.name, HALF);
    release_buffer(first);
    release_buffer(second);
}

CASE(register_again_at_each_resize)
{
    start(CORE);
    shared buffer = share_vertices();
    for (long size = 2; size < 10; size++) {
        OK(UNREGISTER(buffer.resource));
        gl.BufferData(GL_ARRAY_BUFFER, size * BYTES, NULL, GL_DYNAMIC_DRAW);
        OK(REGISTER(buffer.resource, buffer.name));
        write_buffer(buffer.resource, HALF);
        draw();
    }
    release_buffer(buffer);
}

/* Meshes that are made at start-up, and never change. */
CASE(fill_several_buffers_once_each)
{
    start(CORE);
    GLuint buffers[8];
    for (int i = 0; i < 8; i++) {
        CUgraphicsResource resource;
        buffers[i] = new_buffer(GL_ARRAY_BUFFER);
        OK(REGISTER(resource, buffers[i]));
        write_buffer(resource, HALF);
        OK(UNREGISTER(resource));
    }
    expect_buffer(buffers[7], HALF);
    gl.DeleteBuffers(8, buffers);
}

CASE(fill_several_buffers_twice_each)
{
    start(CORE);
    GLuint buffers[4];
    for (int i = 0; i < 4; i++)
        buffers[i] = new_buffer(GL_ARRAY_BUFFER);
    for (int i = 0; i < 8; i++) {
        CUgraphicsResource resource;
        OK(REGISTER(resource, buffers[i % 4]));
        write_buffer(resource, HALF);
        OK(UNREGISTER(resource));
    }
}

CASE(write_from_opengl_and_change_flags)
{
    start(CORE);
    shared buffer = share_vertices();
    unsigned words[WORDS];
    for (int frame = 0; frame < 3; frame++) {
        memset(words, frame, BYTES);
        gl.BufferSubData(GL_ARRAY_BUFFER, 0, BYTES, words);
        OK(cu.GraphicsResourceSetMapFlags(buffer.resource, READ_ONLY));
        OK(MAP(buffer.resource, NULL));
        OK(cu.MemcpyDtoH(words, pointer_of(buffer.resource), BYTES));
        OK(UNMAP(buffer.resource, NULL));
        printf("%08X\n", words[WORDS - 1]);
        OK(cu.GraphicsResourceSetMapFlags(buffer.resource, WRITE_DISCARD));
        write_buffer(buffer.resource, HALF);
        draw();
    }
    release_buffer(buffer);
}

CASE(fill_and_draw_a_part)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(cu.GraphicsResourceSetMapFlags(buffer.resource, WRITE_DISCARD));
    OK(MAP(buffer.resource, NULL));
    OK(FILL(pointer_of(buffer.resource), WORDS / 4, HALF, NULL));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES / 4);
    print_picture();
    release_buffer(buffer);
}

CASE(respecify_at_the_same_size)
{
    start(CORE);
    const shared buffer = share_vertices();
    static const unsigned words[WORDS];
    gl.BufferData(GL_ARRAY_BUFFER, BYTES, words, GL_DYNAMIC_DRAW);
    gl.NamedBufferData(buffer.name, BYTES, words, GL_DYNAMIC_DRAW);
    write_buffer(buffer.resource, HALF);
    release_buffer(buffer);
}

CASE(resize_and_delete_another_buffer)
{
    start(CORE);
    const shared buffer = share_vertices();
    const GLuint other = new_buffer(GL_COPY_WRITE_BUFFER);
    gl.BufferData(GL_COPY_WRITE_BUFFER, 2L * BYTES, NULL, GL_DYNAMIC_DRAW);
    gl.DeleteBuffers(2, (GLuint[]){other, 0});
    release_buffer(buffer);
}

/* The compatibility profile lets a program choose its own names. */
CASE(reuse_a_deleted_name)
{
    start(COMPATIBILITY);
    for (long size = 1; size <= 4; size++) {
        shared buffer = {7};
        gl.BindBuffer(GL_ARRAY_BUFFER, buffer.name);
        gl.BufferData(GL_ARRAY_BUFFER, size * BYTES, NULL, GL_DYNAMIC_DRAW);
        OK(REGISTER(buffer.resource, buffer.name));
        write_buffer(buffer.resource, HALF);
        release_buffer(buffer);
    }
}

CASE(map_in_opengl_between_frames)
{
    start(CORE);
    const shared buffer = share_vertices();
    write_buffer(buffer.resource, HALF);
    const unsigned *words = gl.MapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
    EXPECT(words && words[0] == HALF);
    gl.UnmapBuffer(GL_ARRAY_BUFFER);
    draw();
    write_buffer(buffer.resource, QUARTER);
    release_buffer(buffer);
}

CASE(map_persistently)
{
    start(CORE);
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT;
    shared buffer;
    gl.CreateBuffers(1, &buffer.name);
    new_vertex_array(buffer.name);
    gl.BufferStorage(GL_ARRAY_BUFFER, BYTES, NULL, access);
    EXPECT(gl.MapBufferRange(GL_ARRAY_BUFFER, 0, BYTES, access));
    OK(REGISTER(buffer.resource, buffer.name));
    write_buffer(buffer.resource, HALF);
    draw();
    print_picture();
    release_buffer(buffer);
}

CASE(buffer_objects)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    CUdeviceptr words;
    size_t bytes;
    new_vertex_array(buffer);
    OK(cu.GLRegisterBufferObject(buffer));
    OK(cu.GLSetBufferObjectMapFlags(buffer, WRITE_DISCARD));
    OK(cu.GLMapBufferObject(&words, &bytes, buffer));
    OK(FILL(words, WORDS, QUARTER, NULL));
    OK(cu.GLUnmapBufferObject(buffer));
    draw();
    CUstream stream = new_stream(NON_BLOCKING);
    OK(cu.GLMapBufferObjectAsync(&words, &bytes, buffer, stream));
    OK(FILL(words, WORDS, HALF, stream));
    OK(cu.GLUnmapBufferObjectAsync(buffer, stream));
    expect_buffer(buffer, HALF);
    OK(cu.GLUnregisterBufferObject(buffer));
    gl.DeleteBuffers(1, &buffer);
}

CASE(keep_a_pending_gl_error)
{
    start(CORE);
    shared buffer = share_vertices();
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    OK(MAP(buffer.resource, NULL));
    gl.Enable(GL_FLOAT);
    draw();
    gl.DeleteBuffers(1, &(GLuint){new_buffer(GL_COPY_READ_BUFFER)});
    EXPECT(gl.GetError() == GL_INVALID_ENUM);
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);

    gl.Enable(GL_FLOAT);
    buffer = share_vertices();
    write_buffer(buffer.resource, HALF);
    release_buffer(buffer);
    release_texture(share_texture());
    printf("after CUDA's calls, 0x%X\n", gl.GetError());
}

static void print_bindings(void)
{
    const GLenum bindings[] = {
        GL_ARRAY_BUFFER_BINDING, GL_COPY_READ_BUFFER_BINDING, GL_COPY_WRITE_BUFFER_BINDING,
        GL_VERTEX_ARRAY_BINDING, GL_ACTIVE_TEXTURE,           GL_TEXTURE_BINDING_2D,
        GL_RENDERBUFFER_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_CURRENT_PROGRAM};
    for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++) {
        GLint value = 0;
        gl.GetIntegerv(bindings[i], &value);
        printf("0x%X is %d\n", bindings[i], value);
    }
}

CASE(keep_bindings_and_names)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER), texture = new_texture(GL_RGBA8);
    CUgraphicsResource both[2];
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    gl.ActiveTexture(GL_TEXTURE2);
    new_texture(GL_RGBA8);
    use_sampler(2);
    gl.ActiveTexture(GL_TEXTURE5);
    OK(REGISTER(both[0], buffer));
    OK(REGISTER_IMAGE(both[1], texture, GL_TEXTURE_2D));
    OK(cu.GraphicsMapResources(2, both, NULL));
    draw();
    print_bindings();
    OK(cu.GraphicsUnmapResources(2, both, NULL));
    printf("the next names are %u and %u\n", new_buffer(GL_ARRAY_BUFFER), gl.CreateProgram());
    OK(UNREGISTER(both[0]));
    OK(UNREGISTER(both[1]));
}
