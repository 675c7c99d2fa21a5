/* Calls that look as if they used or changed a shared object, and do not. */
#include "cases.h"

static void expect_refusal(void)
{
    EXPECT(gl.GetError() == GL_INVALID_OPERATION);
}

CASE(be_refused_a_new_size_for_fixed_storage)
{
    start(CORE);
    shared buffer = {new_buffer(GL_ARRAY_BUFFER)}, texture = {new_fixed_texture()};
    gl.BufferStorage(GL_ARRAY_BUFFER, BYTES, NULL, GL_DYNAMIC_STORAGE_BIT);
    OK(REGISTER(buffer.resource, buffer.name));
    OK(REGISTER_IMAGE(texture.resource, texture.name, GL_TEXTURE_2D));
    gl.BufferData(GL_ARRAY_BUFFER, 2L * BYTES, NULL, GL_DYNAMIC_DRAW);
    expect_refusal();
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_FLOAT, NULL);
    expect_refusal();
    write_buffer(buffer.resource, HALF);
    release_buffer(buffer);
    release_texture(texture);
}

CASE(draw_nothing_while_mapped)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    gl.DrawArrays(GL_POINTS, 0, 0);
    gl.DrawArraysInstanced(GL_POINTS, 0, VERTICES, 0);
    gl.MultiDrawArrays(GL_POINTS, (const GLint[]){0, 1}, (const GLint[]){0, 0}, 2);
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(use_only_depth_beside_a_mapped_colour)
{
    start(CORE);
    shared image = share_renderbuffer();
    const GLuint framebuffer = new_framebuffer(GL_RENDERBUFFER, image.name), depths = new_renderbuffer();
    float depth = 0.5F;
    gl.RenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT32F, SIDE, SIDE);
    gl.FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depths);
    OK(MAP(image.resource, NULL));
    gl.ClearBufferfv(GL_DEPTH, 0, &depth);
    gl.ClearNamedFramebufferfv(framebuffer, GL_COLOR, 1, (const float[4]){0});
    gl.ClearNamedFramebufferfv(main_framebuffer, GL_COLOR, 0, (const float[4]){1});
    gl.BlitNamedFramebuffer(framebuffer, main_framebuffer, 0, 0, 1, 1, 0, 0, 1, 1, GL_DEPTH_BUFFER_BIT,
                            GL_NEAREST);
    gl.BlitNamedFramebuffer(main_framebuffer, main_framebuffer, 0, 0, 1, 1, 1, 1, 2, 2, GL_COLOR_BUFFER_BIT,
                            GL_NEAREST);
    gl.ReadPixels(0, 0, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    OK(UNMAP(image.resource, NULL));
    GLint bound[2];
    gl.GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &bound[0]);
    gl.GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &bound[1]);
    EXPECT(depth == 0.5F && bound[0] == (GLint)framebuffer && bound[1] == (GLint)framebuffer);
    OK(UNREGISTER(image.resource));
}

CASE(draw_while_feedback_is_off_or_paused)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared buffer = share_buffer(GL_TRANSFORM_FEEDBACK_BUFFER);
    gl.BindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 1, buffer.name);
    use_feedback_shader();
    OK(MAP(buffer.resource, NULL));
    draw();
    gl.BeginTransformFeedback(GL_POINTS);
    gl.PauseTransformFeedback();
    draw();
    gl.EndTransformFeedback();
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

/* A compatibility context lets a program choose its names. */
CASE(use_the_name_of_a_view_that_was_deleted)
{
    start(COMPATIBILITY);
    shared texture = {new_fixed_texture()};
    const GLuint view = new_view(texture.name);
    gl.DeleteTextures(1, &view);
    gl.BindTexture(GL_TEXTURE_2D, view);
    gl.TexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, SIDE, SIDE);
    OK(REGISTER_IMAGE(texture.resource, texture.name, GL_TEXTURE_2D));
    OK(MAP(texture.resource, NULL));
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, (const float[4]){0});
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
}

CASE(draw_one_picture_in_each_of_several_contexts)
{
    start(CORE);
    for (int picture = 0; picture < 6; picture++) {
        void *context = new_context(CORE, NULL);
        make_current(context);
        const shared buffer = share_vertices();
        write_buffer(buffer.resource, HALF);
        release_buffer(buffer);
        make_current(main_context);
        destroy_context(context);
    }
}

CASE(allocate_where_a_released_buffer_was)
{
    start(CORE);
    const shared buffer = share_vertices();
    write_buffer(buffer.resource, HALF);
    release_buffer(buffer);
    for (size_t extra = 0; extra <= 8192; extra += 4096)
        OK(FILL(new_memory(BYTES + extra), WORDS, HALF, NULL));
}
