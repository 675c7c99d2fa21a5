/* OpenGL textures and renderbuffers: making, measuring, writing and reading them. */
#include "gl_pixels.h"
#include "pixel_format.h"
#include "track/tracker.h"

enum {
    GL_LIST_INDEX = 0x0B33,
    GL_TEXTURE_WIDTH = 0x1000,
    GL_TEXTURE_HEIGHT = 0x1001,
    GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
    GL_NEAREST = 0x2600,
    GL_TEXTURE_MAG_FILTER = 0x2800,
    GL_TEXTURE_MIN_FILTER = 0x2801,
    GL_TEXTURE_WRAP_S = 0x2802,
    GL_TEXTURE_WRAP_T = 0x2803,
    GL_TEXTURE_RED_SIZE = 0x805C,
    GL_CLAMP_TO_EDGE = 0x812F,
    GL_TEXTURE_MAX_LEVEL = 0x813D,
    GL_RENDERBUFFER_SAMPLES = 0x8CAB,
    GL_RENDERBUFFER_WIDTH = 0x8D42,
    GL_RENDERBUFFER_HEIGHT = 0x8D43,
    GL_RENDERBUFFER_INTERNAL_FORMAT = 0x8D44,
    GL_RENDERBUFFER_RED_SIZE = 0x8D50,
    GL_CONTEXT_PROFILE_MASK = 0x9126,
    GL_TEXTURE_IMMUTABLE_FORMAT = 0x912F
};

#define COPY_IT "Copy it to a GL_TEXTURE_2D, and register that."
#define NAME_IT "Name the object's target in `gl_target`, which is GL_TEXTURE_2D by default."

/* The first three are those that can be shared. */
static const struct {
    unsigned target, binding;
    const char *name, *fix;
} targets[] = {
    {TARGET_RENDERBUFFER, 0x8CA7, "GL_RENDERBUFFER", NAME_IT},
    {TARGET_2D, 0x8069, "GL_TEXTURE_2D", NAME_IT},
    {TARGET_RECTANGLE, 0x84F6, "GL_TEXTURE_RECTANGLE", NAME_IT},
    {0x0DE0, 0x8068, "GL_TEXTURE_1D", COPY_IT},
    {0x806F, 0x806A, "GL_TEXTURE_3D", COPY_IT},
    {0x8513, 0x8514, "GL_TEXTURE_CUBE_MAP", COPY_IT},
    {0x8C1A, 0x8C1D, "GL_TEXTURE_2D_ARRAY", COPY_IT},
    {0x9100, 0x9104, "GL_TEXTURE_2D_MULTISAMPLE", "Resolve it into a plain texture, and register that."}};

static size_t place_of(unsigned target)
{
    size_t i = 0;
    while (i < COUNT(targets) - 1 && targets[i].target != target)
        i++;
    return i;
}

/* Bindings and uploads would then be recorded in the caller's list, and not carried out. */
static bool is_compiling_a_list(gl_graphics *gl)
{
    enum { COMPATIBILITY = 2 };
    int profile = 0, list = 0;
    if (!gl->es)
        gl->GetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    if (profile & COMPATIBILITY)
        gl->GetIntegerv(GL_LIST_INDEX, &list);
    return list != 0;
}

/* What was the caller's before `bind`. */
typedef struct {
    unsigned target, name, error;
    bool replaced; /* false if the texture was made for another target */
} binding;

static void set_binding(gl_graphics *gl, unsigned target, unsigned name)
{
    if (target == TARGET_RENDERBUFFER)
        gl->BindRenderbuffer(target, name);
    else
        gl->BindTexture(target, name);
}

static binding bind(gl_graphics *gl, unsigned target, unsigned name)
{
    const unsigned error = gl_take_error(gl);
    int before = 0;
    gl->GetIntegerv(targets[place_of(target)].binding, &before);
    set_binding(gl, target, name);
    const bool replaced = gl_succeeded(gl, "binding the image");
    return (binding){target, (unsigned)before, error, replaced};
}

static void unbind(gl_graphics *gl, binding before)
{
    if (before.replaced)
        set_binding(gl, before.target, before.name);
    gl_put_back_error(gl, before.error);
}

/* Of the image that is bound. */
static int parameter(gl_graphics *gl, unsigned target, unsigned of_texture, unsigned of_renderbuffer)
{
    int value = 0;
    if (target == TARGET_RENDERBUFFER)
        gl->GetRenderbufferParameteriv(target, of_renderbuffer, &value);
    else
        gl->GetTexLevelParameteriv(target, 0, of_texture, &value);
    return value;
}

static graphics_image measure(gl_graphics *gl, unsigned target)
{
    const unsigned internal =
        (unsigned)parameter(gl, target, GL_TEXTURE_INTERNAL_FORMAT, GL_RENDERBUFFER_INTERNAL_FORMAT);
    const fsc_format format = format_from_gl(internal);
    /* With no size in its format, the driver has chosen one. */
    const bool as_named = format != FSC_FORMAT_DEFAULT &&
                          (unsigned)parameter(gl, target, GL_TEXTURE_RED_SIZE, GL_RENDERBUFFER_RED_SIZE) ==
                              8 * pixel_format_of(format)->channel_bytes;
    return (graphics_image){.width = parameter(gl, target, GL_TEXTURE_WIDTH, GL_RENDERBUFFER_WIDTH),
                            .height = parameter(gl, target, GL_TEXTURE_HEIGHT, GL_RENDERBUFFER_HEIGHT),
                            .format = as_named ? format : FSC_FORMAT_DEFAULT,
                            .native_format = internal,
                            .gl_target = target};
}

static bool is_immutable(gl_graphics *gl, unsigned target)
{
    int immutable = 0;
    if (gl->has_immutable_textures && target != TARGET_RENDERBUFFER)
        gl->GetTexParameteriv(target, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
    return immutable;
}

void gl_image_inspect(graphics *g, const graphics_buffer *b, observation *seen)
{
    gl_graphics *gl = (gl_graphics *)g;
    const graphics_image *was = &b->image;
    seen->native = NATIVE_DELETED;
    if (!(b->kind == SHARE_TEXTURE ? gl->IsTexture(b->native.gl) : gl->IsRenderbuffer(b->native.gl)))
        return;
    if (is_compiling_a_list(gl)) {
        seen->native = NATIVE_INTACT;
        return;
    }
    const binding before = bind(gl, was->gl_target, b->native.gl);
    if (before.replaced) {
        const graphics_image now = measure(gl, was->gl_target);
        seen->width = now.width;
        seen->height = now.height;
        seen->other_format = now.format != was->format;
        seen->fixed_size = is_immutable(gl, was->gl_target);
        seen->native = now.width == was->width && now.height == was->height && !seen->other_format
                           ? NATIVE_INTACT
                           : NATIVE_REPLACED;
    }
    unbind(gl, before);
}

static void name_true_target(gl_graphics *gl, unsigned texture, name_observation *named)
{
    TEXT_SET(named->other_kinds, "a texture of another target");
    named->fix = COPY_IT;
    for (size_t i = 1; i < COUNT(targets); i++) {
        const binding before = bind(gl, targets[i].target, texture);
        unbind(gl, before);
        if (before.replaced) {
            TEXT_SET(named->other_kinds, "a %s", targets[i].name);
            named->fix = targets[i].fix;
            return;
        }
    }
}

name_observation gl_image_identify(graphics *g, const graphics_buffer *b)
{
    gl_graphics *gl = (gl_graphics *)g;
    name_observation named = gl_identify(g, b);
    observation seen = {0};
    gl_image_inspect(g, b, &seen);
    if (!named.is_that_kind && (gl->IsTexture(b->native.gl) || gl->IsRenderbuffer(b->native.gl)))
        named.fix = NAME_IT;
    if (named.is_that_kind && seen.native == NATIVE_DELETED) {
        named.is_that_kind = false;
        named.target = targets[place_of(b->image.gl_target)].name;
        name_true_target(gl, b->native.gl, &named);
    }
    return named;
}

bool gl_image_can_copy(graphics *g, const graphics_buffer *b)
{
    gl_graphics *gl = (gl_graphics *)g;
    const char *obstacle =
        b->kind == SHARE_RENDERBUFFER && !gl->CopyImageSubData
            ? "a renderbuffer needs OpenGL 4.3, ARB_copy_image or OpenGL ES 3.2; use a texture"
        : gl->es && b->image.gl_target == TARGET_RECTANGLE
            ? "OpenGL ES has no GL_TEXTURE_RECTANGLE; use GL_TEXTURE_2D"
        : is_compiling_a_list(gl) ? "a display list is being compiled; make this call after glEndList"
                                  : NULL;
    if (obstacle)
        TEXT_SET(gl->base.error, "%s", obstacle);
    gl->base.unsuitable = obstacle != NULL;
    return !obstacle;
}

bool gl_image_adopt(graphics *g, graphics_buffer *b)
{
    gl_graphics *gl = (gl_graphics *)g;
    const unsigned target = b->image.gl_target;
    observation seen = {0};
    gl_image_inspect(g, b, &seen);
    if (!b->native.gl)
        TEXT_SET(g->error, "a Direct3D texture was given, but this fsc_interop was opened for OpenGL");
    else if (seen.native == NATIVE_DELETED)
        TEXT_SET(g->error, "%u names no %s in this GL context; bind it and give it storage first",
                 b->native.gl, share_kind_name(b->kind));
    if (seen.native == NATIVE_DELETED || !gl_image_can_copy(g, b))
        return false;
    const binding before = bind(gl, target, b->native.gl);
    const int samples = b->kind == SHARE_RENDERBUFFER ? parameter(gl, target, 0, GL_RENDERBUFFER_SAMPLES) : 0;
    b->image = measure(gl, target);
    b->bytes = image_bytes(&b->image);
    unbind(gl, before);
    if (samples > 0)
        TEXT_SET(g->error, "CUDA cannot share a multisampled renderbuffer; resolve it into a plain one");
    return samples == 0;
}

/* The defaults ask for mipmaps, and for filtering that integers cannot have. */
static void make_complete(gl_graphics *gl, unsigned target)
{
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    if (target == TARGET_2D)
        gl->TexParameteri(target, GL_TEXTURE_MAX_LEVEL, 0);
}

static bool give_storage(gl_graphics *gl, const graphics_image *image, bool is_new)
{
    if (image->gl_target == TARGET_RENDERBUFFER) {
        gl->RenderbufferStorage(image->gl_target, image->native_format, image->width, image->height);
        return gl_succeeded(gl, "glRenderbufferStorage");
    }
    if (is_new)
        make_complete(gl, image->gl_target);
    /* The tracker lets an immutable one through only at the size that it has. */
    return is_immutable(gl, image->gl_target) || gl_define_pixels(gl, image);
}

bool gl_image_allocate(graphics *g, graphics_buffer *b, share_size size)
{
    gl_graphics *gl = (gl_graphics *)g;
    const bool is_new = !b->native.gl;
    if (!gl_image_can_copy(g, b))
        return false;
    if (is_new) {
        (b->kind == SHARE_TEXTURE ? gl->GenTextures : gl->GenRenderbuffers)(1, &b->native.gl);
        if (!gl_remember_made(gl, b))
            return false;
    }
    b->image.width = size.width;
    b->image.height = size.height;
    b->bytes = image_bytes(&b->image);
    const binding before = bind(gl, b->image.gl_target, b->native.gl);
    const bool made = before.replaced && give_storage(gl, &b->image, is_new);
    const bool as_asked = made && measure(gl, b->image.gl_target).format == b->image.format;
    unbind(gl, before);
    if (made && !as_asked)
        TEXT_SET(g->error, "the driver stores %s in another format", pixel_format_of(b->image.format)->name);
    return as_asked;
}

void gl_image_drop(graphics *g, graphics_buffer *b)
{
    gl_graphics *gl = (gl_graphics *)g;
    if (!b->ours || !b->native.gl)
        return;
    gl_forget_made(gl, b);
    (b->kind == SHARE_TEXTURE ? gl->DeleteTextures : gl->DeleteRenderbuffers)(1, &b->native.gl);
}

static bool copy_image(gl_graphics *gl, const graphics_buffer *to, const graphics_buffer *from)
{
    gl->CopyImageSubData(from->native.gl, from->image.gl_target, 0, 0, 0, 0, to->native.gl,
                         to->image.gl_target, 0, 0, 0, 0, to->image.width, to->image.height, 1);
    return gl_succeeded(gl, "glCopyImageSubData");
}

/* A renderbuffer goes through a texture. Unlike a blit, that copy depends on none of the caller's state. */
static bool move_through_texture(gl_graphics *gl, const graphics_buffer *b, const void *from, void *to)
{
    graphics_buffer texture = {.image = b->image};
    texture.image.gl_target = TARGET_2D;
    gl->GenTextures(1, &texture.native.gl);
    const binding before = bind(gl, TARGET_2D, texture.native.gl);
    const bool done =
        before.replaced && give_storage(gl, &texture.image, true) &&
        (to ? copy_image(gl, &texture, b) && gl_read_pixels(gl, &texture.image, texture.native.gl, to)
            : gl_write_pixels(gl, &texture.image, from) && copy_image(gl, b, &texture));
    unbind(gl, before);
    gl->DeleteTextures(1, &texture.native.gl);
    return done;
}

/* One of `from` and `to` is NULL. */
static bool move(gl_graphics *gl, const graphics_buffer *b, const void *from, void *to)
{
    if (!gl_image_can_copy(&gl->base, b))
        return false;
    if (b->kind == SHARE_RENDERBUFFER)
        return move_through_texture(gl, b, from, to);
    const binding before = bind(gl, b->image.gl_target, b->native.gl);
    const bool done = before.replaced && (to ? gl_read_pixels(gl, &b->image, b->native.gl, to)
                                             : gl_write_pixels(gl, &b->image, from));
    unbind(gl, before);
    return done;
}

bool gl_image_upload(graphics *g, const graphics_buffer *b, const void *from, size_t bytes)
{
    (void)bytes;
    return move((gl_graphics *)g, b, from, NULL);
}

bool gl_image_download(graphics *g, const graphics_buffer *b, void *to, size_t bytes)
{
    (void)bytes;
    return move((gl_graphics *)g, b, NULL, to);
}
