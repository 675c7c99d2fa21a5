/* Correct programs whose memory holds things that deep checks look for, but does not draw them. */
#include "cases.h"

enum { NOT_A_NUMBER = 0x7FC00000 };

static void print_and_release(shared buffer)
{
    print_picture();
    release_buffer(buffer);
}

CASE(draw_only_what_was_written_in_every_way)
{
    start(CORE);
    const shared buffer = share_part(WORDS / 2);
    gl.DrawArrays(GL_POINTS, 0, VERTICES / 2);
    gl.DrawArrays(GL_POINTS, VERTICES / 2, 0);
    gl.DrawArraysInstanced(GL_POINTS, 0, VERTICES, 0);
    gl.MultiDrawArrays(GL_POINTS, (const GLint[]){30, 40, 0}, (const GLint[]){2, 0, 8}, 3);
    new_indices((const unsigned short[]){60, 0, 21, 40, 2, 60}, 6);
    gl.Enable(GL_PRIMITIVE_RESTART);
    gl.PrimitiveRestartIndex(40);
    gl.DrawElementsBaseVertex(GL_LINE_STRIP, 4, GL_UNSIGNED_SHORT, (void *)2, 10);
    gl.VertexAttribDivisor(0, 2);
    gl.DrawArraysInstancedBaseInstance(GL_POINTS, 0, VERTICES, 4, 30);
    print_and_release(buffer);
}

CASE(index_around_a_hole)
{
    start(CORE);
    const shared buffer = share_part(4);
    gl.BufferSubData(GL_ARRAY_BUFFER, BYTES - 16, 16, (const float[]){0.25F, 0, 0, 1});
    new_indices((const unsigned short[]){VERTICES - 1, 0}, 2);
    gl.DrawElements(GL_LINES, 2, GL_UNSIGNED_SHORT, NULL);
    print_and_release(buffer);
}

CASE(draw_a_remainder_that_makes_no_triangle)
{
    start(CORE);
    const shared buffer = share_part(4 * 30);
    gl.DrawArrays(GL_TRIANGLES, 0, 32);
    gl.DrawArrays(GL_LINES, 0, 31);
    print_and_release(buffer);
}

CASE(let_opengl_write_the_rest_between_draws)
{
    start(CORE);
    const shared buffer = share_part(WORDS - 4);
    gl.DrawArrays(GL_POINTS, 0, VERTICES - 1);
    gl.BufferSubData(GL_ARRAY_BUFFER, BYTES - 16, 16, (const float[]){0.25F, 0, 0, 1});
    draw();
    print_and_release(buffer);
}

CASE(upload_nan_as_missing_data)
{
    start(CORE);
    new_texture(GL_R32F);
    const shared buffer = share_buffer(GL_PIXEL_UNPACK_BUFFER);
    write_buffer(buffer.resource, NOT_A_NUMBER);
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RED, GL_FLOAT, NULL);
    release_buffer(buffer);
}

CASE(leave_components_that_the_shader_ignores)
{
    start(CORE);
    const shared buffer = share_part(WORDS - 1);
    draw();
    gl.BufferSubData(GL_ARRAY_BUFFER, 8, 4, &(unsigned){NOT_A_NUMBER});
    use_shaders("layout(location = 0) in vec2 at; void main() { gl_Position = vec4(at, 0, 1); }", NULL);
    draw();
    use_shaders("void main() { gl_Position = vec4(gl_VertexID / 64.0, 0, 0, 1); }", NULL);
    gl.BufferSubData(GL_ARRAY_BUFFER, 0, 4, &(unsigned){NOT_A_NUMBER});
    draw();
    print_and_release(buffer);
}

CASE(draw_colours_that_look_like_nan)
{
    start(CORE);
    const shared buffer = share_vertices();
    write_buffer(buffer.resource, 0xFFFFFFFF);
    gl.VertexAttribPointer(0, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL);
    draw();
    print_and_release(buffer);
}

/* The low half of an ordinary double can hold any bits, even those that deep checks fill new memory with. */
CASE(draw_doubles_whose_low_words_look_unwritten)
{
    start(CORE);
    const shared buffer = share_part(WORDS);
    const uint64_t near_a_half[] = {0x3FE000007FFD7E01, 0x3FE000007FFB7D00};
    /* Without a wait, NVIDIA's driver 580 lets the kernel overwrite this upload, in spite of the unmap. */
    OK(cu.CtxSynchronize());
    gl.BufferSubData(GL_ARRAY_BUFFER, 0, sizeof near_a_half, near_a_half);
    gl.VertexAttribPointer(0, 2, GL_DOUBLE, GL_FALSE, 0, NULL);
    draw();
    print_and_release(buffer);
}

CASE(copy_spare_room_that_is_not_drawn)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUdeviceptr state = new_memory(BYTES);
    OK(FILL(state, WORDS / 2, QUARTER, NULL));
    OK(DOUBLE(state, state, WORDS - 8));
    OK(MAP(buffer.resource, NULL));
    OK(cu.MemcpyDtoD(pointer_of(buffer.resource), state, BYTES));
    OK(UNMAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES / 2);
    print_and_release(buffer);
}

CASE(upload_only_the_written_corner)
{
    start(CORE);
    new_texture(GL_RGBA8);
    const shared buffer = share_part(4 * SIDE + 4);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, SIDE);
    gl.PixelStorei(GL_UNPACK_SKIP_ROWS, 1);
    gl.PixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 4, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    release_buffer(buffer);
}

CASE(build_on_what_opengl_and_earlier_maps_left)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUdeviceptr kept = write_buffer(buffer.resource, QUARTER);
    for (int frame = 0; frame < 3; frame++) {
        unsigned words[2];
        gl.BufferSubData(GL_ARRAY_BUFFER, 4, 4, &(unsigned){QUARTER});
        OK(MAP(buffer.resource, NULL));
        EXPECT(pointer_of(buffer.resource) % 64 == 0);
        OK(DOUBLE(kept, kept, pointer_of(buffer.resource) == kept ? WORDS : 0));
        OK(UNMAP(buffer.resource, NULL));
        gl.GetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof words, words);
        printf("%08X %08X\n", words[0], words[1]);
        draw();
    }
    print_and_release(buffer);
}

/* Only the double knows this kernel, which there runs for as many nanoseconds as it is given. */
CASE(keep_a_stream_busy)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    OK(FILL(pointer_of(buffer.resource), WORDS, HALF, NULL));
    OK(LAUNCH(library_kernel("fsc_take_long"), NULL, (void *[]){&(long long){60000000000}}));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
    cuda_context = NULL; /* so that nothing waits for it */
}
