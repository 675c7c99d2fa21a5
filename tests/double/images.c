/* The double's textures, renderbuffers and arrays. Like the driver, it registers formats that are not on
 * NVIDIA's list, such as RGB8; their contents do not cross between the image and its array. */
#include "raw.h"
#include "registration.h"

#include "../../interop/share/gl_pixels.h"
#include "../../interop/share/pixel_format.h"

enum { ALL_IMAGE_FLAGS = 15 };

cu_result enrol_image(cu_resource *out, const graphics_api *api, void *device, graphics_buffer image,
                      unsigned flags)
{
    const cu_result result = enrol(out, api, device, image);
    if (result)
        return result;
    cu_resource r = *out;
    const graphics_image *shape = &r->buffer.image;
    const pixel_format *f = pixel_format_of(shape->format ? shape->format : FSC_FORMAT_RGBA8);
    const cu_array_desc desc = {(size_t)shape->width, (size_t)shape->height, .format = f->cuda,
                                .channels = f->channels,
                                .flags = flags & CUREGISTER_SURFACE ? CUARRAY_SURFACE : 0};
    r->array = (struct CUarray_st){r->memory, r->buffer.bytes / desc.height, desc.height, desc};
    set_access(r, flags & (FLAG_READ_ONLY | CUMAP_WRITE_DISCARD));
    return 0;
}

cu_result cuGraphicsGLRegisterImage(cu_resource *out, unsigned name, unsigned target, unsigned flags)
{
    if ((target != TARGET_2D && target != TARGET_RECTANGLE && target != TARGET_RENDERBUFFER) ||
        flags > ALL_IMAGE_FLAGS)
        return CUE_INVALID_VALUE;
    const graphics_buffer image = {.native.gl = name,
                                   .kind = target == TARGET_RENDERBUFFER ? SHARE_RENDERBUFFER : SHARE_TEXTURE,
                                   .image.gl_target = target};
    return enrol_image(out, &graphics_gl, NULL, image, flags);
}

static size_t channel_bytes(unsigned format)
{
    switch (format) {
    case CUFORMAT_U8:
    case CUFORMAT_I8:
        return 1;
    case CUFORMAT_U16:
    case CUFORMAT_I16:
    case CUFORMAT_F16:
        return 2;
    case CUFORMAT_U32:
    case CUFORMAT_I32:
    case CUFORMAT_F32:
        return 4;
    default:
        return 0;
    }
}

cu_result cuArray3DCreate_v2(cu_array *out, const cu_array_desc *desc)
{
    BEGIN(IN_CONTEXT);
    const size_t row_bytes = desc->width * desc->channels * channel_bytes(desc->format);
    if (!row_bytes || desc->channels == 3 || desc->channels > 4)
        return CUE_INVALID_VALUE;
    if (desc->depth) /* so rays, which the CPU's code plays, read the volume in place */
        return CUE_OUT_OF_MEMORY;
    if (!desc->height)
        return NOT_SUPPORTED;
    char *memory = object_new(DEVICE_MEMORY, row_bytes * desc->height);
    if (!memory)
        return CUE_OUT_OF_MEMORY;
    *out = object_new(ARRAY, sizeof **out);
    **out = (struct CUarray_st){memory, row_bytes, desc->height, *desc};
    return 0;
}

cu_result cuArrayDestroy(cu_array array)
{
    if (object_exists(ARRAY, array))
        object_delete(DEVICE_MEMORY, array->memory);
    return release_call(ARRAY, array);
}

EXPORT cu_result cuArray3DGetDescriptor_v2(cu_array_desc *desc, cu_array array)
{
    *desc = array->desc;
    return begin_call(IN_CONTEXT);
}

cu_result cuGraphicsSubResourceGetMappedArray(cu_array *array, cu_resource r, unsigned layer, unsigned level)
{
    BEGIN(IN_CONTEXT);
    if (!r->mapped)
        return NOT_MAPPED;
    if (!r->array.memory)
        return NOT_MAPPED_AS_ARRAY;
    if (layer || level)
        return CUE_INVALID_VALUE;
    *array = &r->array;
    return 0;
}

cu_result cuImportExternalMemory(void **memory, const void *description)
{
    (void)memory, (void)description;
    BEGIN(IN_CONTEXT);
    return CUE_INVALID_VALUE;
}
