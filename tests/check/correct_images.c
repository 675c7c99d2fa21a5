/* Correct uses of textures and renderbuffers. */
#include "cases.h"

CASE(texture_frame)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    const shared texture = share_texture();
    use_sampler(0);
    write_image(texture.resource, HALF);
    draw();
    print_picture();
    expect_texture(texture.name, HALF);
    release_texture(texture);
}

CASE(texture_with_direct_state_access)
{
    start(CORE);
    shared texture;
    gl.CreateTextures(GL_TEXTURE_2D, 1, &texture.name);
    gl.TextureStorage2D(texture.name, 1, GL_RGBA8, SIDE, SIDE);
    OK(cu.GraphicsGLRegisterImage(&texture.resource, texture.name, GL_TEXTURE_2D, WRITE_DISCARD));
    CUstream stream = new_stream(NON_BLOCKING);
    OK(MAP(texture.resource, stream));
    const CUDA_MEMCPY2D copy = copy_to_array(array_of(texture.resource), HALF, SIDE);
    OK(cu.Memcpy2DAsync(&copy, stream));
    OK(UNMAP(texture.resource, stream));
    expect_texture(texture.name, HALF);
    release_texture(texture);
}

CASE(renderbuffer_frame)
{
    start(CORE);
    const shared image = share_renderbuffer();
    new_framebuffer(GL_RENDERBUFFER, image.name);
    unsigned pixel = 0;
    write_image(image.resource, HALF);
    gl.ReadPixels(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    EXPECT(pixel == HALF);
    OK(UNREGISTER(image.resource));
    gl.DeleteRenderbuffers(1, &image.name);
}

CASE(pixel_buffer_frame)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8);
    const shared buffer = share_buffer(GL_PIXEL_UNPACK_BUFFER);
    write_buffer(buffer.resource, HALF);
    gl.TextureSubImage2D(texture, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    expect_texture(texture, HALF);
    release_buffer(buffer);
}

CASE(every_kind_of_listed_format)
{
    start(CORE);
    const GLenum formats[] = {GL_R8,      GL_RG16, GL_R32F, GL_RG16F, GL_RGBA32F,
                              GL_RGBA8UI, GL_R32I, GL_RGBA, GL_RED};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        shared texture = {new_texture(formats[i])};
        OK(REGISTER_IMAGE(texture.resource, texture.name, GL_TEXTURE_2D));
        release_texture(texture);
    }
}

CASE(mapped_and_attached_to_an_idle_framebuffer)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = share_texture();
    new_framebuffer(GL_TEXTURE_2D, texture.name);
    draw();
    gl.BindFramebuffer(GL_FRAMEBUFFER, main_framebuffer);
    OK(MAP(texture.resource, NULL));
    gl.Clear(GL_COLOR_BUFFER_BIT);
    draw();
    OK(UNMAP(texture.resource, NULL));
    print_picture();
    release_texture(texture);
}

CASE(mapped_and_attached_for_reading)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = share_texture();
    new_framebuffer(GL_TEXTURE_2D, texture.name);
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, main_framebuffer);
    OK(MAP(texture.resource, NULL));
    draw();
    OK(UNMAP(texture.resource, NULL));
    print_picture();
    release_texture(texture);
}

CASE(mapped_and_bound_but_not_sampled)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = share_texture();
    OK(MAP(texture.resource, NULL));
    draw();
    OK(UNMAP(texture.resource, NULL));
    print_picture();
    release_texture(texture);
}

CASE(sample_the_other_unit)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = share_texture();
    gl.ActiveTexture(GL_TEXTURE1);
    new_texture(GL_RGBA8);
    use_sampler(1);
    gl.ActiveTexture(GL_TEXTURE0);
    OK(MAP(texture.resource, NULL));
    draw();
    OK(UNMAP(texture.resource, NULL));
    print_picture();
    release_texture(texture);
}

CASE(mapped_with_texturing_disabled)
{
    start(COMPATIBILITY);
    shared texture = share_texture();
    gl.Enable(GL_TEXTURE_2D);
    OK(MAP(texture.resource, NULL));
    gl.Disable(GL_TEXTURE_2D);
    gl.Begin(GL_POINTS);
    gl.Vertex2f(0, 0);
    gl.End();
    OK(UNMAP(texture.resource, NULL));
    print_picture();
    release_texture(texture);
}

/* Each kind of object is numbered on its own. */
CASE(one_number_for_three_objects)
{
    start(CORE);
    shared buffer = share_vertices(), texture = share_texture();
    EXPECT(buffer.name == texture.name); /* and the renderbuffer that is drawn to */
    OK(MAP(texture.resource, NULL));
    draw();
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
    write_buffer(buffer.resource, HALF);
    gl.RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 2 * SIDE, SIDE);
    release_buffer(buffer);
}

CASE(write_a_registered_texture_from_opengl)
{
    start(CORE);
    const shared texture = share_texture();
    static const unsigned texels[WORDS];
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    release_texture(texture);
}
