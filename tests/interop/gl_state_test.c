/* The caller's OpenGL state neither steers the image calls nor is changed by them. */
#include "contexts.h"
#include "images.h"

#include <GL/glew.h>

static const struct {
    GLenum name;
    GLint odd, usual;
} settings[] = {{GL_PACK_ALIGNMENT, 8, 4},     {GL_PACK_ROW_LENGTH, 19, 0}, {GL_PACK_SKIP_ROWS, 1, 0},
                {GL_PACK_SKIP_PIXELS, 2, 0},   {GL_PACK_SWAP_BYTES, 1, 0},  {GL_UNPACK_ALIGNMENT, 8, 4},
                {GL_UNPACK_ROW_LENGTH, 17, 0}, {GL_UNPACK_SKIP_ROWS, 2, 0}, {GL_UNPACK_SKIP_PIXELS, 1, 0},
                {GL_UNPACK_SWAP_BYTES, 1, 0}};

static GLint integer(GLenum name)
{
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

/* Every call there is, on an image that is left to be looked at. */
static fsc_image use_an_image(GLenum target)
{
    char expected[MOST_BYTES] = {0}, read[MOST_BYTES] = {0};
    fsc_image image;
    assert_ok(fsc_image_register(io, &image,
                                 &(fsc_image_desc){"", 2, 2, FSC_FORMAT_R16, target, .keep_contents = true}));
    assert_ok(fsc_image_resize(io, image, WIDTH, HEIGHT));
    draw_frame(image, 1);
    draw_frame(image, 2);
    make_pattern(expected, FSC_FORMAT_R16, WIDTH, HEIGHT, 2);
    assert_ok(fsc_image_read(io, image, read, sizeof read));
    assert_memory_equal(read, expected, sizeof read);
    return image;
}

static void bindings_and_pixel_settings_are_left_alone(void **state)
{
    (void)state;
    fsc_native texture = {0}, pixel_buffer = {0};
    GLuint renderbuffer, framebuffer;
    rig_allocate(&pixel_buffer, 4);
    glActiveTexture(GL_TEXTURE3);
    texture_allocate(&texture, FSC_FORMAT_R8, 1, 1, NULL);
    glGenRenderbuffers(1, &renderbuffer);
    glGenFramebuffers(1, &framebuffer);
    glBindTexture(GL_TEXTURE_2D, texture.gl);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixel_buffer.gl);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer.gl);
    for (size_t i = 0; i < COUNT(settings); i++)
        glPixelStorei(settings[i].name, settings[i].odd);

    assert_ok(fsc_image_release(io, use_an_image(GL_RENDERBUFFER)));
    const fsc_image image = use_an_image(GL_TEXTURE_2D);

    for (size_t i = 0; i < COUNT(settings); i++) {
        assert_int_equal(integer(settings[i].name), settings[i].odd);
        glPixelStorei(settings[i].name, settings[i].usual);
    }
    assert_int_equal(integer(GL_ACTIVE_TEXTURE), GL_TEXTURE3);
    assert_int_equal(integer(GL_TEXTURE_BINDING_2D), texture.gl);
    assert_int_equal(integer(GL_RENDERBUFFER_BINDING), renderbuffer);
    assert_int_equal(integer(GL_READ_FRAMEBUFFER_BINDING), framebuffer);
    assert_int_equal(integer(GL_DRAW_FRAMEBUFFER_BINDING), framebuffer);
    assert_int_equal(integer(GL_PIXEL_PACK_BUFFER_BINDING), pixel_buffer.gl);
    assert_int_equal(integer(GL_PIXEL_UNPACK_BUFFER_BINDING), pixel_buffer.gl);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &renderbuffer);
    rig_delete_texture(&texture);
    rig_delete(&pixel_buffer);
    glActiveTexture(GL_TEXTURE0);
    assert_shows(image, FSC_FORMAT_R16, WIDTH, HEIGHT, 2);
    assert_ok(fsc_image_release(io, image));
}

static void reads_are_not_turned_upside_down(void **state)
{
    (void)state;
    if (!GLEW_MESA_pack_invert)
        skip();
    glPixelStorei(GL_PACK_INVERT_MESA, 1);
    assert_ok(fsc_image_release(io, use_an_image(GL_TEXTURE_2D)));
    assert_int_equal(integer(GL_PACK_INVERT_MESA), 1);
    glPixelStorei(GL_PACK_INVERT_MESA, 0);
}

static void nothing_goes_into_a_display_list(void **state)
{
    const gl_context home = context_current(), old = context_with_display_lists();
    context_use(old);
    assert_int_equal(open_interop(state), 0);
    const fsc_image image = use_an_image(GL_TEXTURE_2D);
    const GLuint list = glGenLists(1);
    char read[MOST_BYTES];
    fsc_native native;
    glNewList(list, GL_COMPILE);
    assert_ok(fsc_image_for_draw(io, image, &native));
    assert_refused(fsc_image_read(io, image, read, sizeof read), FSC_ERROR_ARGUMENT, "bad-argument");
    assert_contains(heard.message, "glEndList");
    glEndList();
    glBindTexture(GL_TEXTURE_2D, native.gl);
    glCallList(list);
    assert_int_equal(integer(GL_TEXTURE_BINDING_2D), native.gl);
    assert_ok(fsc_image_release(io, image));
    close_interop(state);
    context_use(home);
    context_destroy(old);
}

static void a_call_that_a_display_list_refuses_changes_nothing(void **state)
{
    const gl_context home = context_current(), old = context_with_display_lists();
    context_use(old);
    assert_int_equal(open_interop(state), 0);
    const fsc_image image = new_image(FSC_FORMAT_R8, WIDTH, HEIGHT);
    char pattern[MOST_BYTES];
    fsc_pixels pixels;
    make_pattern(pattern, FSC_FORMAT_R8, WIDTH, HEIGHT, 3);
    assert_ok(fsc_image_map(io, image, NULL, &pixels));
    put_rectangle(&pixels, pattern, 0, 0, WIDTH, HEIGHT);
    if (rig_desc().transfer != FSC_TRANSFER_ZERO_COPY) { /* which has no pixels to copy */
        glNewList(glGenLists(1), GL_COMPILE);
        assert_refused(fsc_image_unmap(io, image), FSC_ERROR_ARGUMENT, "bad-argument");
        glEndList();
    }
    assert_ok(fsc_image_unmap(io, image));
    glNewList(glGenLists(1), GL_COMPILE);
    assert_refused(fsc_image_resize(io, image, 2, 2), FSC_ERROR_ARGUMENT, "bad-argument");
    glEndList();
    assert_shows(image, FSC_FORMAT_R8, WIDTH, HEIGHT, 3);
    assert_ok(fsc_image_release(io, image));
    close_interop(state);
    context_use(home);
    context_destroy(old);
}

static void assert_error_survives(GLenum error)
{
    assert_ok(fsc_image_release(io, use_an_image(GL_TEXTURE_2D)));
    assert_ok(fsc_image_release(io, use_an_image(GL_RENDERBUFFER)));
    assert_int_equal(glGetError(), error);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void a_pending_error_stays_pending(void **state)
{
    (void)state;
    glEnable(0x1234);
    assert_error_survives(GL_INVALID_ENUM);
    glLineWidth(-1);
    assert_error_survives(GL_INVALID_VALUE);
    glEndQuery(GL_SAMPLES_PASSED);
    assert_error_survives(GL_INVALID_OPERATION);
}

static void an_error_that_cannot_be_put_back_is_reported(void **state)
{
    (void)state;
    GLuint empty;
    glGenFramebuffers(1, &empty);
    glBindFramebuffer(GL_FRAMEBUFFER, empty);
    glClear(GL_COLOR_BUFFER_BIT);
    glDeleteFramebuffers(1, &empty);
    assert_ok(fsc_image_release(io, new_image(FSC_FORMAT_R8, 1, 1)));
    assert_heard(rules, "unchecked-error ");
    assert_contains(heard.message, "0x0506");
}

int gl_state_tests(void)
{
    const struct CMUnitTest tests[] = {WITH_INTEROP(bindings_and_pixel_settings_are_left_alone),
                                       WITH_INTEROP(reads_are_not_turned_upside_down),
                                       cmocka_unit_test(nothing_goes_into_a_display_list),
                                       cmocka_unit_test(a_call_that_a_display_list_refuses_changes_nothing),
                                       WITH_INTEROP(a_pending_error_stays_pending),
                                       WITH_INTEROP(an_error_that_cannot_be_put_back_is_reported)};
    return cmocka_run_group_tests_name("the caller's OpenGL state", tests, NULL, NULL);
}
