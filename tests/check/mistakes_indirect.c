/* OpenGL's less direct ways of reaching an object that CUDA has registered or mapped. */
#include "cases.h"

static const float black[4];

CASE(draw_the_last_column_of_a_matrix)
{
    start(CORE);
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    use_matrix(buffer.name);
    OK(MAP(buffer.resource, NULL));        // earlier
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: draw-while-mapped
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(draw_the_last_element_of_an_array)
{
    start(CORE);
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    use_matrix(buffer.name);
    use_shaders("layout(location = 2) in mat2 parts[2]; void main() { gl_Position = vec4(parts[1]); }", NULL);
    OK(MAP(buffer.resource, NULL));        // earlier
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: draw-while-mapped
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(sample_the_second_of_an_array)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = share_texture();
    gl.BindTexture(GL_TEXTURE_2D, 0);
    gl.BindTextureUnit(3, texture.name);
    use_shaders(NULL, "layout(binding = 2) uniform sampler2D images[2]; out vec4 colour;"
                      "void main() { colour = texture(images[0], vec2(0)) + texture(images[1], vec2(0)); }");
    OK(MAP(texture.resource, NULL));       // earlier
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: draw-while-mapped
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
}

CASE(sample_through_a_view_of_a_view)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared texture = {new_fixed_texture()};
    new_view(new_view(texture.name));
    use_sampler(0);
    OK(REGISTER_IMAGE(texture.resource, texture.name, GL_TEXTURE_2D));
    OK(MAP(texture.resource, NULL));       // earlier
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: draw-while-mapped
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
}

CASE(feed_back_into_a_mapped_buffer)
{
    start(CORE);
    new_vertex_array(new_buffer(GL_ARRAY_BUFFER));
    shared buffer = share_buffer(GL_TRANSFORM_FEEDBACK_BUFFER);
    gl.BindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 1, buffer.name);
    use_feedback_shader();
    OK(MAP(buffer.resource, NULL)); // earlier
    gl.BeginTransformFeedback(GL_POINTS);
    gl.DrawArrays(GL_POINTS, 0, VERTICES); // here: draw-while-mapped
    gl.EndTransformFeedback();
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(clear_a_mapped_attachment)
{
    start(CORE);
    shared image = share_renderbuffer();
    new_framebuffer(GL_RENDERBUFFER, image.name);
    OK(MAP(image.resource, NULL));        // earlier
    gl.ClearBufferfv(GL_COLOR, 0, black); // here: draw-while-mapped
    OK(UNMAP(image.resource, NULL));
    OK(UNREGISTER(image.resource));
}

CASE(clear_a_mapped_attachment_by_name)
{
    start(CORE);
    shared image = share_renderbuffer();
    const GLuint framebuffer = new_framebuffer(GL_RENDERBUFFER, image.name);
    gl.BindFramebuffer(GL_FRAMEBUFFER, main_framebuffer);
    OK(MAP(image.resource, NULL));                               // earlier
    gl.ClearNamedFramebufferfv(framebuffer, GL_COLOR, 0, black); // here: draw-while-mapped
    OK(UNMAP(image.resource, NULL));
    OK(UNREGISTER(image.resource));
}

CASE(blit_a_mapped_attachment_by_name)
{
    start(CORE);
    shared image = share_renderbuffer();
    const GLuint from = new_framebuffer(GL_RENDERBUFFER, image.name), to = main_framebuffer;
    const GLenum colour = GL_COLOR_BUFFER_BIT;
    gl.BindFramebuffer(GL_FRAMEBUFFER, to);
    OK(MAP(image.resource, NULL));                                                 // earlier
    gl.BlitNamedFramebuffer(from, to, 0, 0, 1, 1, 0, 0, 1, 1, colour, GL_NEAREST); // here: draw-while-mapped
    OK(UNMAP(image.resource, NULL));
    OK(UNREGISTER(image.resource));
}

CASE(clear_part_of_a_mapped_buffer)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));                                                 // earlier
    gl.ClearNamedBufferSubData(buffer.name, GL_R32F, 0, 4, GL_RED, GL_FLOAT, NULL); // here: draw-while-mapped
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(clear_part_of_a_mapped_texture)
{
    start(CORE);
    shared texture = share_texture();
    OK(MAP(texture.resource, NULL));                                                // earlier
    gl.ClearTexSubImage(texture.name, 0, 0, 0, 0, 1, 1, 1, GL_RED, GL_FLOAT, NULL); // here: draw-while-mapped
    OK(UNMAP(texture.resource, NULL));
    release_texture(texture);
}

CASE(give_a_registered_texture_another_format)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8), flat = GL_TEXTURE_2D;
    CUgraphicsResource resource;
    OK(REGISTER_IMAGE(resource, texture, flat));                                // earlier
    gl.TexImage2D(flat, 0, GL_RGBA32F, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, NULL); // here: buffer-reallocated
    UNREGISTER(resource);
}

CASE(define_a_registered_texture_at_the_same_size)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8), flat = GL_TEXTURE_2D;
    CUgraphicsResource resource;
    OK(REGISTER_IMAGE(resource, texture, flat));                             // earlier
    gl.TexImage2D(flat, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, NULL); // here: buffer-reallocated
    UNREGISTER(resource);
}

CASE(add_a_level_to_a_registered_texture)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8), flat = GL_TEXTURE_2D;
    CUgraphicsResource resource;
    OK(REGISTER_IMAGE(resource, texture, flat));                        // earlier
    gl.TexImage2D(flat, 1, GL_RGBA8, 8, 8, 0, GL_RGBA, GL_FLOAT, NULL); // here: buffer-reallocated
    UNREGISTER(resource);
}

CASE(give_a_registered_texture_fixed_storage)
{
    start(CORE);
    const GLuint texture = new_texture(GL_RGBA8);
    CUgraphicsResource resource;
    OK(REGISTER_IMAGE(resource, texture, GL_TEXTURE_2D)); // earlier
    gl.TextureStorage2D(texture, 1, GL_RGBA8, 5, 7);      // here: buffer-reallocated
    UNREGISTER(resource);
}
