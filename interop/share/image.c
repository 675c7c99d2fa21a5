/* interop.h's image and batch calls. Their arguments are checked here; lifecycle.c and frame.c do the rest.
 */
#include "frame.h"
#include "gl_pixels.h"
#include "pixel_format.h"
#include "track/formats.h"

#define REFUSE(s, label, ...) REPORT(&(s)->reporter, RULE_BAD_ARGUMENT, label, NULL, __VA_ARGS__)

static share_handle handle_of(fsc_image handle)
{
    return (share_handle){handle.id, true};
}

static bool is_gl(const session *s)
{
    return s->graphics->api == &graphics_gl;
}

static bool driver_has_images(const session *s)
{
    const cuda_driver *cu = &s->cu;
    const bool can_register =
        s->transfer != FSC_TRANSFER_ZERO_COPY || !is_gl(s) || cu->cuGraphicsGLRegisterImage;
    return can_register && cu->cuArray3DCreate && cu->cuArrayDestroy && cu->cuMemcpy2DAsync &&
           cu->cuGraphicsSubResourceGetMappedArray;
}

static fsc_status check_support(session *s, const char *label)
{
    if (s->graphics->no_images)
        return report(
            &s->reporter,
            (finding){RULE_UNAVAILABLE, label, .fix = "Share a buffer, and copy from that to the texture."},
            "%s", s->graphics->no_images);
    if (s->context && !driver_has_images(s))
        return report(&s->reporter, (finding){RULE_UNAVAILABLE, label, .fix = "Update NVIDIA's driver."},
                      "the NVIDIA driver lacks the functions for images");
    return FSC_OK;
}

static fsc_status check_desc(session *s, const fsc_image_desc *desc)
{
    const pixel_format *f = pixel_format_of(desc->format);
    const unsigned target = desc->gl_target;
    if (!f && desc->format != FSC_FORMAT_DEFAULT)
        return REFUSE(s, desc->label,
                      "%d is no fsc_format; those are named as FSC_FORMAT_RGBA8 is, not GL_RGBA8",
                      (int)desc->format);
    if (f && is_gl(s) && !f->gl_internal)
        return REFUSE(s, desc->label, "OpenGL has no format %s; use FSC_FORMAT_RGBA8", f->name);
    if (target && !is_gl(s))
        return REFUSE(s, desc->label, "`gl_target` is for OpenGL");
    if (target && target != TARGET_2D && target != TARGET_RECTANGLE && target != TARGET_RENDERBUFFER)
        return REFUSE(
            s, desc->label,
            "`gl_target` is 0x%04X; it takes GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER", target);
    return FSC_OK;
}

static fsc_status check_size(session *s, const buffer *b, int width, int height)
{
    const int most = s->graphics->max_image_side;
    if (width >= 1 && height >= 1 && width <= most && height <= most)
        return FSC_OK;
    return REFUSE(s, b->state.label, "a %s cannot be %d x %d; on this device each side is 1 to %d",
                  share_kind_name(b->storage.kind), width, height, most);
}

static fsc_status refuse_format(session *s, const buffer *b)
{
    const unsigned format = b->storage.image.native_format;
    if (!is_gl(s))
        return track_report_dxgi_format(&s->tracker, b->state.label, format);
    TRY(track_check_gl_format(&s->tracker, b->state.label, format));
    return REFUSE(s, b->state.label,
                  "its format, 0x%04X, is no fsc_format; use a sized one with red, such as GL_R8 or GL_RGBA8",
                  format);
}

static fsc_status check_storage(session *s, const buffer *b, const void *given)
{
    const fsc_image_desc *desc = given;
    const graphics_image *has = &b->storage.image;
    const char *label = b->state.label, *kind = share_kind_name(b->storage.kind);
    if (b->storage.ours)
        return check_size(s, b, desc->width, desc->height);
    if (has->width < 1 || has->height < 1)
        return REFUSE(s, label, "the %s has no storage yet; give it a size before registering it", kind);
    if (has->format == FSC_FORMAT_DEFAULT)
        return refuse_format(s, b);
    if ((desc->width && desc->width != has->width) || (desc->height && desc->height != has->height))
        return REFUSE(s, label, "the %s is %d x %d, not %d x %d", kind, has->width, has->height,
                      desc->width ? desc->width : has->width, desc->height ? desc->height : has->height);
    if (desc->format != FSC_FORMAT_DEFAULT && desc->format != has->format)
        return REFUSE(s, label, "the %s's format is %s, not %s", kind, pixel_format_of(has->format)->name,
                      pixel_format_of(desc->format)->name);
    return FSC_OK;
}

static fsc_status register_image(session *s, fsc_image *out, const fsc_image_desc *given, size_t size)
{
    fsc_image_desc desc;
    TRY(session_take_desc(s, &desc, sizeof desc, given, size));
    TRY(lifecycle_may_register(s, out, desc.label));
    if (!given)
        return REFUSE(s, NULL, "`desc` is NULL");
    TRY(check_support(s, desc.label));
    TRY(check_desc(s, &desc));
    const fsc_format format = desc.format != FSC_FORMAT_DEFAULT ? desc.format : FSC_FORMAT_RGBA8;
    const pixel_format *f = pixel_format_of(format);
    const share_request request = {
        .label = desc.label,
        .storage = {.native = desc.native,
                    .kind = desc.gl_target == TARGET_RENDERBUFFER ? SHARE_RENDERBUFFER : SHARE_TEXTURE,
                    .image = {.format = format,
                              .native_format = is_gl(s) ? f->gl_internal : f->dxgi,
                              .gl_target = desc.gl_target ? desc.gl_target : TARGET_2D},
                    .variable = desc.d3d_variable},
        .size = {.width = desc.width, .height = desc.height},
        .keep_contents = desc.keep_contents != 0,
        .check = check_storage,
        .desc = &desc};
    return lifecycle_register(s, &request, &out->id);
}

fsc_status fsc_image_register_at(fsc_interop *io, fsc_image *out, const fsc_image_desc *desc,
                                 size_t desc_size, const char *where)
{
    if (out)
        out->id = 0;
    WITH_SESSION(io, where, register_image(s, out, desc, desc_size));
}

fsc_status fsc_image_release_at(fsc_interop *io, fsc_image image, const char *where)
{
    if (image.id == 0)
        return FSC_OK;
    WITH_SESSION(io, where, lifecycle_release(s, handle_of(image)));
}

static fsc_status resize(session *s, fsc_image handle, int width, int height)
{
    buffer *b;
    observation seen;
    TRY(lifecycle_find(s, handle_of(handle), &b, &seen));
    TRY(track_check_image_resize(&s->tracker, &b->state, width, height, &seen));
    TRY(check_size(s, b, width, height));
    return lifecycle_resize(s, b, (share_size){.width = width, .height = height});
}

fsc_status fsc_image_resize_at(fsc_interop *io, fsc_image image, int width, int height, const char *where)
{
    WITH_SESSION(io, where, resize(s, image, width, height));
}

static fsc_status take_batch(session *s, fsc_batch *batch, const fsc_batch *given, size_t size)
{
    TRY(session_take_desc(s, batch, sizeof *batch, given, size));
    const size_t buffers = batch->buffer_count, images = batch->image_count;
    if (buffers > FSC_MAX_BATCH || images > FSC_MAX_BATCH - buffers || buffers + images == 0)
        return REFUSE(s, NULL, "a batch has 1 to %d members; this one has %zu buffers and %zu images",
                      FSC_MAX_BATCH, buffers, images);
    if ((buffers && !batch->buffers) || (images && !batch->images))
        return REFUSE(s, NULL, "`%s` is NULL", images && !batch->images ? "images" : "buffers");
    return FSC_OK;
}

static fsc_status map(session *s, const fsc_batch *given, void *stream, size_t batch_size, size_t pixels_size)
{
    fsc_batch batch;
    TRY(take_batch(s, &batch, given, batch_size));
    if (batch.buffer_count && !batch.pointers)
        return REFUSE(s, NULL, "`pointers` is NULL");
    if (batch.image_count && !batch.pixels)
        return REFUSE(s, NULL, "`pixels` is NULL");
    return frame_map(s, &batch, stream, pixels_size);
}

fsc_status fsc_batch_map_at(fsc_interop *io, const fsc_batch *batch, void *stream, size_t batch_size,
                            size_t pixels_size, const char *where)
{
    WITH_SESSION(io, where, map(s, batch, stream, batch_size, pixels_size));
}

static fsc_status unmap(session *s, const fsc_batch *given, size_t batch_size)
{
    fsc_batch batch;
    TRY(take_batch(s, &batch, given, batch_size));
    return frame_unmap(s, &batch);
}

fsc_status fsc_batch_unmap_at(fsc_interop *io, const fsc_batch *batch, size_t batch_size, const char *where)
{
    WITH_SESSION(io, where, unmap(s, batch, batch_size));
}

fsc_status fsc_image_map_at(fsc_interop *io, fsc_image image, void *stream, fsc_pixels *pixels,
                            size_t pixels_size, const char *where)
{
    const fsc_batch one = {.image_count = 1, .images = &image, .pixels = pixels};
    return fsc_batch_map_at(io, &one, stream, sizeof one, pixels_size, where);
}

fsc_status fsc_image_unmap_at(fsc_interop *io, fsc_image image, const char *where)
{
    const fsc_batch one = {.image_count = 1, .images = &image};
    return fsc_batch_unmap_at(io, &one, sizeof one, where);
}

fsc_status fsc_image_for_draw_at(fsc_interop *io, fsc_image image, fsc_native *out, const char *where)
{
    if (out)
        *out = (fsc_native){0};
    WITH_SESSION(io, where, frame_for_draw(s, handle_of(image), out));
}

fsc_status fsc_image_read_at(fsc_interop *io, fsc_image image, void *to, size_t bytes, const char *where)
{
    WITH_SESSION(io, where, frame_read(s, handle_of(image), to, bytes));
}
