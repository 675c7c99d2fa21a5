/* The rules of the lifecycle, broken with images. */
#include "images.h"

#include <GL/glew.h>
#include <limits.h>

#define assert_misuse(call, rule) assert_refused(call, FSC_ERROR_MISUSE, rule)
#define assert_bad(call, words)                                                                              \
    (assert_refused(call, FSC_ERROR_ARGUMENT, "bad-argument"), assert_contains(heard.message, words))
#define assert_wrong_kind(call) assert_refused(call, FSC_ERROR_ARGUMENT, "wrong-resource-kind")

static fsc_native mine, drawn;
static fsc_image image, other;
static fsc_pixels pixels;
static char read[MOST_BYTES];

static int register_mine(void **state)
{
    const int failed = open_interop(state);
    texture_allocate(&mine, FSC_FORMAT_RGBA8, WIDTH, HEIGHT, NULL);
    const fsc_image_desc desc = texture_desc(&mine);
    return failed || fsc_image_register(io, &image, &desc);
}

static int release_mine(void **state)
{
    assert_ok(fsc_image_release(io, image));
    rig_delete_texture(&mine);
    return close_interop(state);
}

static void calls_out_of_order_are_refused(void **state)
{
    (void)state;
    assert_misuse(fsc_image_unmap(io, image), "unmap-unmapped");
    assert_ok(fsc_image_map_at(io, image, NULL, &pixels, sizeof pixels, "first.c:1"));
    heard.events[0] = '\0';
    assert_misuse(fsc_image_map(io, image, NULL, &pixels), "double-map");
    assert_string_equal(heard.earlier, "first.c:1");
    assert_misuse(fsc_image_for_draw(io, image, &drawn), "draw-while-mapped");
    assert_misuse(fsc_image_read(io, image, read, sizeof read), "draw-while-mapped");
    assert_misuse(fsc_image_resize(io, image, 2, 2), "unregister-while-mapped");
    assert_misuse(fsc_image_release(io, image), "unregister-while-mapped");
    assert_heard(events, "");
    assert_ok(fsc_image_unmap(io, image));

    assert_misuse(fsc_image_register(io, &other, &(fsc_image_desc){.native = mine}), "double-register");
    assert_contains(heard.message, "this texture is already registered, as 'mine'");
    other = new_image(FSC_FORMAT_R8, 1, 1);
    assert_ok(fsc_image_release(io, other));
    assert_misuse(fsc_image_release(io, other), "double-release");
    assert_misuse(fsc_image_map(io, other, NULL, &pixels), "stale-handle");
}

static void a_reallocation_is_noticed_and_a_resize_mends_it(void **state)
{
    (void)state;
    texture_allocate(&mine, FSC_FORMAT_RGBA8, HEIGHT, WIDTH, NULL); /* the same number of bytes */
    if (is_gl() &&
        glGetError() == GL_INVALID_OPERATION) { /* NVIDIA's keeps a texture that CUDA has registered */
        draw_frame(image, 2);
        assert_shows(image, FSC_FORMAT_RGBA8, WIDTH, HEIGHT, 2);
        assert_ok(fsc_image_resize(io, image, 3, 2));
        draw_frame(image, 1);
        assert_shows(image, FSC_FORMAT_RGBA8, 3, 2, 1);
        return;
    }
    assert_misuse(fsc_image_map(io, image, NULL, &pixels), "buffer-reallocated");
    assert_string_equal(heard.message,
                        "the texture was registered at 13 x 7, and has since been reallocated at 7 x 13");
    assert_ok(fsc_image_resize(io, image, HEIGHT, WIDTH));
    texture_allocate(&mine, FSC_FORMAT_R32F, HEIGHT, WIDTH, NULL);
    assert_misuse(fsc_image_for_draw(io, image, &drawn), "buffer-reallocated");
    assert_contains(heard.message, "in another format");
    assert_ok(fsc_image_resize(io, image, 3, 2));
    draw_frame(image, 1);
    assert_shows(image, FSC_FORMAT_RGBA8, 3, 2, 1);
}

static void an_early_deletion_is_noticed(void **state)
{
    (void)state;
    rig_delete_texture(&mine);
    assert_misuse(fsc_image_map(io, image, NULL, &pixels), "buffer-deleted-first");
    assert_contains(heard.message, "texture was deleted");
    assert_misuse(fsc_image_release(io, image), "buffer-deleted-first");
    image = (fsc_image){0};
}

static void map_there(void *status)
{
    *(fsc_status *)status = fsc_image_map(io, image, NULL, &pixels);
}

static void another_thread_is_refused(void **state)
{
    (void)state;
    fsc_status status = FSC_OK;
    rig_on_other_thread(map_there, &status);
    assert_misuse(status, "wrong-thread");
}

static void registering_every_frame_is_reported(void **state)
{
    (void)state;
    for (unsigned frame = 0; frame < 3; frame++) {
        assert_heard(rules, "");
        other = new_image(FSC_FORMAT_R8, WIDTH, HEIGHT);
        draw_frame(other, frame);
        assert_ok(fsc_image_release(io, other));
    }
    assert_heard(rules, "register-every-frame ");
}

static void close_releases_a_mapped_image_in_order(void **state)
{
    (void)state;
    assert_ok(fsc_image_map(io, new_image(FSC_FORMAT_R8, WIDTH, HEIGHT), NULL, &pixels));
    assert_ok(fsc_interop_close(io));
    io = NULL;
    assert_heard(rules, "leaked-registration ");
    assert_contains(heard.message, "the texture registered at");
    assert_contains(heard.events, "finish unmap unregister delete-image ");
}

static void one_kind_is_not_taken_for_the_other(void **state)
{
    (void)state;
    const fsc_buffer buffer = new_buffer(BYTES), not_a_buffer = {image.id};
    const fsc_image not_an_image = {buffer.id};
    void *pointer;
    heard.events[0] = '\0';
    assert_wrong_kind(fsc_buffer_map(io, not_a_buffer, NULL, &pointer));
    assert_string_equal(heard.message, "it is a texture, and its handle was given as a buffer's");
    assert_wrong_kind(fsc_buffer_unmap(io, not_a_buffer));
    assert_wrong_kind(fsc_buffer_use(io, not_a_buffer, 4));
    assert_wrong_kind(fsc_buffer_for_draw(io, not_a_buffer, &drawn));
    assert_wrong_kind(fsc_buffer_read(io, not_a_buffer, read, 4));
    assert_wrong_kind(fsc_buffer_resize(io, not_a_buffer, 4));
    assert_wrong_kind(fsc_buffer_release(io, not_a_buffer));
    assert_wrong_kind(fsc_image_map(io, not_an_image, NULL, &pixels));
    assert_string_equal(heard.message, "it is a buffer, and its handle was given as an image's");
    assert_wrong_kind(fsc_image_unmap(io, not_an_image));
    assert_wrong_kind(fsc_image_for_draw(io, not_an_image, &drawn));
    assert_wrong_kind(fsc_image_read(io, not_an_image, read, sizeof read));
    assert_wrong_kind(fsc_image_resize(io, not_an_image, 1, 1));
    assert_wrong_kind(fsc_image_release(io, not_an_image));
    assert_heard(events, "");
    assert_ok(fsc_buffer_release(io, buffer));
}

static fsc_status try_register(fsc_image_desc desc)
{
    other.id = 1;
    const fsc_status status = fsc_image_register(io, &other, &desc);
    assert_int_equal(other.id, 0);
    return status;
}

static void bad_descriptions_are_named(void **state)
{
    (void)state;
    fsc_native texture = {0};
    texture_allocate(&texture, FSC_FORMAT_R16F, WIDTH, HEIGHT, NULL);
    assert_bad(fsc_image_register(io, &other, NULL), "`desc` is NULL");
    assert_bad(fsc_image_register(io, NULL, NULL), "`out`");
    assert_bad(try_register((fsc_image_desc){.width = -1, .height = 4}), "cannot be -1 x 4");
    assert_bad(try_register((fsc_image_desc){.width = 1, .height = INT_MAX}), "each side is 1 to");
    assert_bad(try_register((fsc_image_desc){"", 1, 1, (fsc_format)32}), "32 is no fsc_format");
    assert_bad(try_register((fsc_image_desc){"", 1, 1, .gl_target = 0x806F}), "`gl_target`");
    assert_bad(try_register((fsc_image_desc){.native = texture, .height = 8}), "is 13 x 7, not 13 x 8");
    assert_bad(try_register((fsc_image_desc){.native = texture, .format = FSC_FORMAT_R16}),
               "is R16F, not R16");
    assert_heard(events, "");
    assert_int_equal(fsc_format_bytes(FSC_FORMAT_DEFAULT) + fsc_format_bytes((fsc_format)32), 0);
    rig_delete_texture(&texture);
}

static void bad_arguments_change_nothing(void **state)
{
    (void)state;
    const fsc_buffer buffer = {1};
    draw_frame(image, 1);
    assert_bad(fsc_image_resize(io, image, 0, 4), "cannot be 0 x 4");
    assert_bad(fsc_image_resize(io, image, INT_MAX, INT_MAX), "each side is 1 to");
    assert_bad(fsc_image_read(io, image, read, 363), "13 x 7 pixels take 364 bytes");
    assert_bad(fsc_image_read(io, image, NULL, sizeof read), "NULL");
    assert_bad(fsc_image_map(io, image, NULL, NULL), "`pixels`");
    assert_bad(fsc_batch_map(io, NULL, NULL), "0 buffers and 0 images");
    assert_bad(fsc_batch_map(io, &(fsc_batch){1, &buffer}, NULL), "`pointers`");
    assert_bad(fsc_batch_unmap(io, &(fsc_batch){.image_count = 1}), "`images`");
    assert_bad(fsc_batch_unmap(io, &(fsc_batch){1, &buffer, NULL, FSC_MAX_BATCH, &image}), "1 to 32");
    assert_bad(fsc_batch_unmap(io, &(fsc_batch){2, &buffer, NULL, SIZE_MAX, &image}), "1 to 32");
    assert_shows(image, FSC_FORMAT_RGBA8, WIDTH, HEIGHT, 1);
}

#define WITH_TEXTURE(test) cmocka_unit_test_setup_teardown(test, register_mine, release_mine)

int image_rules_tests(void)
{
    const struct CMUnitTest tests[] = {WITH_TEXTURE(calls_out_of_order_are_refused),
                                       WITH_TEXTURE(a_reallocation_is_noticed_and_a_resize_mends_it),
                                       WITH_TEXTURE(an_early_deletion_is_noticed),
                                       WITH_TEXTURE(another_thread_is_refused),
                                       WITH_INTEROP(registering_every_frame_is_reported),
                                       WITH_INTEROP(close_releases_a_mapped_image_in_order),
                                       WITH_TEXTURE(one_kind_is_not_taken_for_the_other),
                                       WITH_INTEROP(bad_descriptions_are_named),
                                       WITH_TEXTURE(bad_arguments_change_nothing)};
    return cmocka_run_group_tests_name("the rules on images", tests, NULL, NULL);
}
