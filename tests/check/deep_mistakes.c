/* Mistakes that show only in the contents of memory. */
#include "cases.h"

enum { INFINITE = 0x7F800000, NOT_A_NUMBER = 0x7FC00000 };

static void draw_and_release(shared buffer)
{
    draw();
    release_buffer(buffer);
}

/* ---- These end before the write unless it lands in a guard band. ---- */

CASE(write_past_the_end)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL)); // earlier
    const CUdeviceptr words = pointer_of(buffer.resource);
    expect_room(words, words, words + 64 + BYTES);
    OK(FILL(words + 64, WORDS, HALF, NULL)); // here: buffer-overrun
    OK(FILL(words, WORDS, HALF, NULL));
    OK(UNMAP(buffer.resource, NULL));
    draw_and_release(buffer);
}

CASE(write_before_the_start)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    expect_room(words, words - 16, words + BYTES);
    OK(FILL(words - 16, WORDS, HALF, NULL)); // here: buffer-overrun
    OK(UNMAP(buffer.resource, NULL));
    draw_and_release(buffer);
}

CASE(clear_one_byte_too_many_of_a_buffer_object)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    CUdeviceptr words;
    size_t bytes;
    gl.BufferData(GL_ARRAY_BUFFER, 333, NULL, GL_DYNAMIC_DRAW);
    OK(cu.GLRegisterBufferObject(buffer));
    OK(cu.GLMapBufferObject(&words, &bytes, buffer)); // earlier
    expect_room(words, words, words + bytes + 1);
    OK(cu.MemsetD8(words, 0, bytes + 1)); // here: buffer-overrun
    OK(cu.GLUnmapBufferObject(buffer));
    OK(cu.GLUnregisterBufferObject(buffer));
}

/* ---- What a discarding map leaves unwritten ---- */

CASE(leave_doubles_unwritten)
{
    start(CORE);
    const shared buffer = share_part(WORDS - 1);
    gl.VertexAttribPointer(0, 2, GL_DOUBLE, GL_FALSE, 0, NULL);
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(leave_the_tail_unwritten)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(cu.GraphicsResourceSetMapFlags(buffer.resource, WRITE_DISCARD));
    for (int frame = 0; frame < 3; frame++) {
        OK(MAP(buffer.resource, NULL));
        OK(FILL(pointer_of(buffer.resource), WORDS - 40, HALF, NULL)); // earlier
        OK(UNMAP(buffer.resource, NULL));
        gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    }
    release_buffer(buffer);
}

CASE(leave_w_unwritten_for_the_fixed_pipeline)
{
    start(COMPATIBILITY);
    shared buffer = {new_buffer(GL_ARRAY_BUFFER)};
    OK(cu.GraphicsGLRegisterBuffer(&buffer.resource, buffer.name, WRITE_DISCARD));
    OK(MAP(buffer.resource, NULL));
    OK(FILL(pointer_of(buffer.resource), WORDS - 1, HALF, NULL)); // earlier
    OK(UNMAP(buffer.resource, NULL));
    gl.VertexPointer(4, GL_FLOAT, 0, NULL);
    gl.EnableClientState(GL_VERTEX_ARRAY);
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(leave_packed_colours_unwritten)
{
    start(COMPATIBILITY);
    const shared colours = share_part(WORDS / 8);
    gl.ColorPointer(4, GL_UNSIGNED_BYTE, 0, NULL);
    gl.EnableClientState(GL_COLOR_ARRAY);
    new_buffer(GL_ARRAY_BUFFER);
    gl.VertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    release_buffer(colours);
}

CASE(index_an_unwritten_vertex)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    new_indices((const unsigned short[]){60, 0, 1, 30, 2}, 5);
    gl.DrawElementsBaseVertex(GL_POINTS, 4, GL_UNSIGNED_SHORT, (void *)2, 10); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(draw_an_unwritten_instance)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    gl.VertexAttribDivisor(0, 2);
    gl.DrawArraysInstancedBaseInstance(GL_POINTS, 0, 1, 5, 30); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(draw_unwritten_vertices_indirectly)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    new_buffer(GL_DRAW_INDIRECT_BUFFER);
    gl.BufferSubData(GL_DRAW_INDIRECT_BUFFER, 16, 16, (const unsigned[]){5, 1, 30, 0});
    gl.DrawArraysIndirect(GL_POINTS, (void *)16); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(draw_unwritten_vertices_among_several_ranges)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    const GLint firsts[] = {50, 0}, counts[] = {2, 8};
    gl.MultiDrawArrays(GL_POINTS, firsts, counts, 2); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(upload_unwritten_rows)
{
    start(CORE);
    new_texture(GL_RGBA8);
    const shared buffer = share_part(WORDS - 2 * SIDE);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name);
    const GLenum type = GL_UNSIGNED_BYTE;
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, type, NULL); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(leave_a_column_of_a_matrix_unwritten)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    use_matrix(buffer.name);
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    release_buffer(buffer);
}

CASE(copy_what_another_buffer_has_discarded)
{
    start(CORE);
    shared last = share_part(WORDS), next = share_part(WORDS);
    OK(MAP(last.resource, NULL)); // earlier
    OK(MAP(next.resource, NULL));
    OK(cu.MemcpyDtoD(pointer_of(next.resource), pointer_of(last.resource), BYTES));
    OK(UNMAP(next.resource, NULL));
    OK(UNMAP(last.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: unwritten-vertices
    release_buffer(last);
    release_buffer(next);
}

CASE(step_a_discarded_buffer_in_place)
{
    start(CORE);
    shared buffer = share_part(WORDS);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(DOUBLE(words, words, WORDS)); // earlier
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: non-finite
    release_buffer(buffer);
}

CASE(leave_one_vertex_of_a_large_buffer_unwritten)
{
    enum { MANY = 100000, HOLE = 65536 / 3 }; /* whose 12 bytes lie across a power of two */
    start(CORE);
    shared buffer = {new_buffer(GL_ARRAY_BUFFER)};
    new_vertex_array(buffer.name);
    gl.VertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    gl.BufferData(GL_ARRAY_BUFFER, 12L * MANY, NULL, GL_DYNAMIC_DRAW);
    OK(cu.GraphicsGLRegisterBuffer(&buffer.resource, buffer.name, WRITE_DISCARD));
    for (size_t hole = 0; hole < 2; hole++) {
        OK(MAP(buffer.resource, NULL));
        const CUdeviceptr words = pointer_of(buffer.resource);
        OK(cu.MemsetD32(words, HALF, 65537 - hole));
        OK(cu.MemsetD32(words + 4L * 65537, HALF, 3 * MANY - 65537));
        OK(UNMAP(buffer.resource, NULL));
        gl.DrawArrays(GL_POINTS, 0, HOLE);
        gl.DrawArrays(GL_POINTS, 0, MANY); // here: unwritten-vertices
    }
    release_buffer(buffer);
}

/* ---- Numbers that are not finite ---- */

CASE(draw_an_infinite_vertex)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    OK(FILL(pointer_of(buffer.resource) + 84, 1, INFINITE, NULL)); // earlier
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 2, 10); // here: non-finite
    release_buffer(buffer);
}

CASE(draw_an_infinite_half_from_a_binding)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    OK(FILL(pointer_of(buffer.resource) + 100 + 8 + 60, 1, 0xFC000000, NULL)); // earlier
    OK(UNMAP(buffer.resource, NULL));
    gl.VertexAttribFormat(0, 2, GL_HALF_FLOAT, GL_FALSE, 8);
    gl.BindVertexBuffer(0, buffer.name, 100, 20);
    gl.DrawArrays(GL_POINTS, 0, 10); // here: non-finite
    release_buffer(buffer);
}

CASE(draw_a_nan_from_an_allocation_with_spare_room)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUdeviceptr state = new_memory((size_t)4 * BYTES);
    OK(FILL(state, WORDS, HALF, NULL));
    OK(FILL(state, 1, NOT_A_NUMBER, NULL));
    OK(MAP(buffer.resource, NULL));
    OK(DOUBLE(pointer_of(buffer.resource), state, WORDS)); // earlier
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: non-finite
    release_buffer(buffer);
}

/* ---- Memory that nothing has written ---- */

CASE(copy_new_memory_into_vertices)
{
    start(CORE);
    shared buffer = share_vertices();
    CUdeviceptr state;
    new_memory(BYTES);
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(FILL(state, WORDS / 2, HALF, NULL));
    OK(MAP(buffer.resource, NULL));
    OK(cu.MemcpyDtoD(pointer_of(buffer.resource), state, BYTES));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: stale-state
    release_buffer(buffer);
}

CASE(copy_new_memory_into_pixels)
{
    start(COMPATIBILITY);
    shared buffer = share_buffer(GL_PIXEL_UNPACK_BUFFER);
    CUdeviceptr state;
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(MAP(buffer.resource, NULL));
    OK(cu.MemcpyDtoD(pointer_of(buffer.resource), state, BYTES));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawPixels(SIDE, SIDE, GL_RGB, GL_UNSIGNED_BYTE, NULL); // here: stale-state
    release_buffer(buffer);
}

CASE(compute_vertices_from_new_memory)
{
    start(CORE);
    shared buffer = share_vertices();
    CUdeviceptr state;
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(MAP(buffer.resource, NULL));
    OK(DOUBLE(pointer_of(buffer.resource), state, WORDS));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: stale-state
    release_buffer(buffer);
}

CASE(compute_float_pixels_from_new_memory)
{
    start(COMPATIBILITY);
    shared buffer = share_buffer(GL_PIXEL_UNPACK_BUFFER);
    CUdeviceptr state;
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(MAP(buffer.resource, NULL));
    OK(DOUBLE(pointer_of(buffer.resource), state, WORDS));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawPixels(8, 8, GL_RGBA, GL_FLOAT, NULL); // here: stale-state
    release_buffer(buffer);
}

CASE(step_partly_written_memory_in_place)
{
    start(CORE);
    shared buffer = share_vertices();
    CUdeviceptr state;
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(FILL(state, WORDS - 8, QUARTER, NULL));
    for (int step = 0; step < 20; step++)
        OK(DOUBLE(state, state, WORDS));
    OK(MAP(buffer.resource, NULL));
    OK(cu.MemcpyDtoD(pointer_of(buffer.resource), state, BYTES));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: stale-state
    release_buffer(buffer);
}

CASE(forget_to_write_on_the_second_run)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUdeviceptr first = new_memory(BYTES), next = new_memory(BYTES);
    OK(FILL(first, WORDS, HALF, NULL));
    OK(cu.MemFree(first));
    CUdeviceptr state;
    OK(cu.MemAlloc(&state, BYTES)); // earlier
    OK(DOUBLE(next, state, WORDS));
    OK(MAP(buffer.resource, NULL));
    OK(DOUBLE(pointer_of(buffer.resource), next, WORDS));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: stale-state
    release_buffer(buffer);
}
