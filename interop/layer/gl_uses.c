#include "gl_uses.h"

#include "gl_contents.h"
#include "gl_views.h"

bool gl_use_begin(const call *c, gl_use *out)
{
    const bool reads_contents = findings_board->deep && c->hook->shape;
    bool matters = false;
    EACH_SHARED (s)
        matters = matters || ((s->state.mapped || s->storage.mapped || reads_contents) && !s->blame.muted);
    *out = (gl_use){c, matters ? contexts_current() : NULL};
    if (out->group)
        out->context = gl_open();
    return out->context.version > 0;
}

void gl_use_check(const gl_use *use, share_kind kind, unsigned name, const char *how)
{
    shared *s = shared_by_name(use->group, kind, name);
    if (!s && kind == SHARE_TEXTURE)
        s = shared_by_name(use->group, kind, gl_views_original(use->group, name));
    if (!s || !(s->state.mapped || s->storage.mapped))
        return;
    char text[160];
    TEXT_SET(text, "%s %s", use->call->hook->symbol, how);
    track_check_graphics_use(shared_tracker(s), &s->state, s->storage.mapped, s->graphics_mapped_at, text);
}

static void check_attachment(const gl_use *use, GLenum target, GLenum attachment)
{
    GLint type = GL_NONE, name = 0;
    if (attachment != GL_NONE)
        gl.GetFramebufferAttachmentParameteriv(target, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                               &type);
    if (type == GL_NONE)
        return;
    gl.GetFramebufferAttachmentParameteriv(target, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &name);
    gl_use_check(use, type == GL_TEXTURE ? SHARE_TEXTURE : SHARE_RENDERBUFFER, (unsigned)name,
                 target == GL_READ_FRAMEBUFFER ? "reads it through a framebuffer" : "draws into it");
}

static unsigned bound_framebuffer(GLenum target)
{
    return gl_integer(target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING
                                                    : GL_DRAW_FRAMEBUFFER_BINDING);
}

enum { EVERY_DRAW_BUFFER = -1 };

static void check_framebuffer(const gl_use *use, GLenum target, unsigned name, int draw_buffer)
{
    const bool reading = target == GL_READ_FRAMEBUFFER;
    const unsigned before = bound_framebuffer(target);
    if (!name || !gl.IsFramebuffer(name))
        return;
    if (name != before)
        gl.BindFramebuffer(target, name);
    for (int i = 0, count = reading ? 1 : (int)gl_integer(GL_MAX_DRAW_BUFFERS); i < count; i++)
        if (draw_buffer == EVERY_DRAW_BUFFER || draw_buffer == i)
            check_attachment(use, target, gl_integer(reading ? GL_READ_BUFFER : GL_DRAW_BUFFER0 + (GLenum)i));
    if (name != before)
        gl.BindFramebuffer(target, before);
}

void gl_use_check_framebuffer(const gl_use *use, GLenum target)
{
    check_framebuffer(use, target, bound_framebuffer(target), EVERY_DRAW_BUFFER);
}

static void reading_pixels(call *c)
{
    const GLenum format = call_unsigned(c, 5);
    gl_use use;
    if (!gl_use_begin(c, &use))
        return;
    if (format != GL_DEPTH_COMPONENT && format != GL_STENCIL_INDEX && format != GL_DEPTH_STENCIL)
        gl_use_check_framebuffer(&use, GL_READ_FRAMEBUFFER);
    gl_use_check(&use, SHARE_BUFFER, gl_bound(GL_PIXEL_PACK_BUFFER), "writes to it");
}

static void drawing_pixels(call *c)
{
    gl_use use;
    if (!gl_use_begin(c, &use))
        return;
    gl_use_check_framebuffer(&use, GL_DRAW_FRAMEBUFFER);
    gl_use_check(&use, SHARE_BUFFER, gl_bound(GL_PIXEL_UNPACK_BUFFER), "uploads from it");
    gl_contents_check_upload(&use);
}

/* The framebuffer whose name is at `place`, or with 0 the one that is bound. */
static void check_argument(const gl_use *use, GLenum target, int place, int draw_buffer)
{
    check_framebuffer(use, target, place ? call_unsigned(use->call, place) : bound_framebuffer(target),
                      draw_buffer);
}

/* at: the mask; the names of the two framebuffers. */
static void blitting(call *c)
{
    const int *at = c->hook->at;
    gl_use use;
    if (!(call_unsigned(c, at[0]) & GL_COLOR_BUFFER_BIT) || !gl_use_begin(c, &use))
        return;
    check_argument(&use, GL_READ_FRAMEBUFFER, at[1], EVERY_DRAW_BUFFER);
    check_argument(&use, GL_DRAW_FRAMEBUFFER, at[2], EVERY_DRAW_BUFFER);
}

/* at: the kind of attachment, which its number follows; the framebuffer's name. */
static void clearing_one(call *c)
{
    const int *at = c->hook->at;
    gl_use use;
    if (call_unsigned(c, at[0]) == GL_COLOR && gl_use_begin(c, &use))
        check_argument(&use, GL_DRAW_FRAMEBUFFER, at[1], (int)call_unsigned(c, at[0] + 1));
}

static void clearing(call *c)
{
    gl_use use;
    if ((call_unsigned(c, 1) & GL_COLOR_BUFFER_BIT) && gl_use_begin(c, &use))
        gl_use_check_framebuffer(&use, GL_DRAW_FRAMEBUFFER);
}

/* at: the texture's target; or else its name; the buffer target that it also uses; 1 if it reads the
 * framebuffer. */
static void using_texture(call *c)
{
    const int *at = c->hook->at;
    gl_use use;
    if (!gl_use_begin(c, &use))
        return;
    gl_use_check(&use, SHARE_TEXTURE, at[0] ? gl_bound(call_unsigned(c, at[0])) : call_unsigned(c, at[1]),
                 "uses it");
    gl_use_check(&use, SHARE_BUFFER, gl_bound((GLenum)at[2]),
                 at[2] == GL_PIXEL_PACK_BUFFER ? "writes to it" : "uploads from it");
    gl_contents_check_upload(&use);
    if (at[3])
        gl_use_check_framebuffer(&use, GL_READ_FRAMEBUFFER);
}

static void copying_image(call *c)
{
    gl_use use;
    if (!gl_use_begin(c, &use))
        return;
    for (int name = 1; name <= 7; name += 6)
        gl_use_check(&use, call_unsigned(c, name + 1) == GL_RENDERBUFFER ? SHARE_RENDERBUFFER : SHARE_TEXTURE,
                     call_unsigned(c, name), name == 1 ? "reads it" : "writes to it");
}

/* at: one or two buffers; 1 if they are names and not targets. */
static void using_buffers(call *c)
{
    const int *at = c->hook->at;
    gl_use use;
    if (!gl_use_begin(c, &use))
        return;
    for (int i = 0; i < 2; i++)
        gl_use_check(&use, SHARE_BUFFER, at[2] ? call_unsigned(c, at[i]) : gl_bound(call_unsigned(c, at[i])),
                     "uses it");
}

HOOK(glClear, .before = clearing)
HOOK(glClearBufferfv, .before = clearing_one, .at = {1})
HOOK(glClearBufferiv, .before = clearing_one, .at = {1})
HOOK(glClearBufferuiv, .before = clearing_one, .at = {1})
HOOK(glClearNamedFramebufferfv, .before = clearing_one, .at = {2, 1})
HOOK(glClearNamedFramebufferiv, .before = clearing_one, .at = {2, 1})
HOOK(glClearNamedFramebufferuiv, .before = clearing_one, .at = {2, 1})
HOOK(glReadPixels, .before = reading_pixels)
HOOK(glReadnPixels, .before = reading_pixels)
HOOK(glDrawPixels, .before = drawing_pixels, .shape = "whftp")
HOOK(glBlitFramebuffer, .before = blitting, .at = {9})
HOOK(glBlitFramebufferEXT, .before = blitting, .at = {9})
HOOK(glBlitNamedFramebuffer, .before = blitting, .at = {11, 1, 2})
HOOK(glTexSubImage1D, .before = using_texture, .at = {1, 0, GL_PIXEL_UNPACK_BUFFER})
HOOK(glTexSubImage2D, .before = using_texture, .at = {1, 0, GL_PIXEL_UNPACK_BUFFER}, .shape = "....whftp")
HOOK(glTexSubImage2DEXT, .before = using_texture, .at = {1, 0, GL_PIXEL_UNPACK_BUFFER}, .shape = "....whftp")
HOOK(glTexSubImage3D, .before = using_texture, .at = {1, 0, GL_PIXEL_UNPACK_BUFFER})
HOOK(glTexSubImage3DEXT, .before = using_texture, .at = {1, 0, GL_PIXEL_UNPACK_BUFFER})
HOOK(glTextureSubImage1D, .before = using_texture, .at = {0, 1, GL_PIXEL_UNPACK_BUFFER})
HOOK(glTextureSubImage2D, .before = using_texture, .at = {0, 1, GL_PIXEL_UNPACK_BUFFER}, .shape = "....whftp")
HOOK(glTextureSubImage3D, .before = using_texture, .at = {0, 1, GL_PIXEL_UNPACK_BUFFER})
HOOK(glGetTexImage, .before = using_texture, .at = {1, 0, GL_PIXEL_PACK_BUFFER})
HOOK(glGetTextureImage, .before = using_texture, .at = {0, 1, GL_PIXEL_PACK_BUFFER})
HOOK(glGetnTexImage, .before = using_texture, .at = {1, 0, GL_PIXEL_PACK_BUFFER})
HOOK(glGetTextureSubImage, .before = using_texture, .at = {0, 1, GL_PIXEL_PACK_BUFFER})
HOOK(glCopyTexSubImage3D, .before = using_texture, .at = {1, 0, 0, 1})
HOOK(glCopyTextureSubImage3D, .before = using_texture, .at = {0, 1, 0, 1})
HOOK(glCopyTexSubImage2D, .before = using_texture, .at = {1, 0, 0, 1})
HOOK(glCopyTextureSubImage2D, .before = using_texture, .at = {0, 1, 0, 1})
HOOK(glGenerateMipmap, .before = using_texture, .at = {1})
HOOK(glGenerateMipmapEXT, .before = using_texture, .at = {1})
HOOK(glGenerateTextureMipmap, .before = using_texture, .at = {0, 1})
HOOK(glClearTexImage, .before = using_texture, .at = {0, 1})
HOOK(glClearTexSubImage, .before = using_texture, .at = {0, 1})
HOOK(glCopyImageSubData, .before = copying_image)
HOOK(glBufferSubData, .before = using_buffers, .at = {1})
HOOK(glBufferSubDataARB, .before = using_buffers, .at = {1})
HOOK(glGetBufferSubData, .before = using_buffers, .at = {1})
HOOK(glGetBufferSubDataARB, .before = using_buffers, .at = {1})
HOOK(glClearBufferData, .before = using_buffers, .at = {1})
HOOK(glClearBufferSubData, .before = using_buffers, .at = {1})
HOOK(glCopyBufferSubData, .before = using_buffers, .at = {1, 2})
HOOK(glNamedBufferSubData, .before = using_buffers, .at = {1, 0, 1})
HOOK(glNamedBufferSubDataEXT, .before = using_buffers, .at = {1, 0, 1})
HOOK(glGetNamedBufferSubData, .before = using_buffers, .at = {1, 0, 1})
HOOK(glGetNamedBufferSubDataEXT, .before = using_buffers, .at = {1, 0, 1})
HOOK(glClearNamedBufferData, .before = using_buffers, .at = {1, 0, 1})
HOOK(glClearNamedBufferSubData, .before = using_buffers, .at = {1, 0, 1})
HOOK(glCopyNamedBufferSubData, .before = using_buffers, .at = {1, 2, 1})
