/* What OpenGL does to a registered object itself: deleting it, giving it new storage or a label, and mapping
 * it. */
#include "gl_contents.h"
#include "gl_views.h"

/* That argument is the object's name if `named`, and otherwise its target. */
static shared *subject_of(const call *c, share_kind kind, int place, bool named)
{
    const share_group *group = shared_any() ? contexts_current() : NULL;
    if (!group || !(named || gl_open().version))
        return NULL;
    return shared_by_name(group, kind, named ? call_unsigned(c, place) : gl_bound(call_unsigned(c, place)));
}

/* at: the kind. */
static void deleting(call *c)
{
    const GLuint *names = call_pointer(c, 2);
    const share_group *group = shared_any() ? contexts_current() : NULL;
    for (int i = 0; names && i < (int)call_unsigned(c, 1); i++) {
        if (c->hook->at[0] == SHARE_TEXTURE)
            gl_views_forget(names[i]);
        for (shared *s; group && (s = shared_by_name(group, (share_kind)c->hook->at[0], names[i]));) {
            s->deleted = true;
            s->blame.blamed = false;
            track_check_intact(shared_tracker(s), &s->state, &(observation){.native = NATIVE_DELETED});
            if (findings_call_blamed())
                findings_withdraw_leak(&s->leak);
        }
    }
}

/* OpenGL gives back the spelling that it was given, but these mean the same storage. */
static GLint sized_format(GLint format)
{
    return format == GL_RGBA || format == 4 ? GL_RGBA8
           : format == GL_RG                ? GL_RG8
           : format == GL_RED               ? GL_R8
                                            : format;
}

/* New contents of the same size and format leave the registration good. */
static void compare_storage(shared *s, const gl_storage *now)
{
    const gl_storage *was = &s->storage;
    const observation seen = {.native = NATIVE_REPLACED,
                              .bytes = now->bytes,
                              .width = now->size[0],
                              .height = now->size[1],
                              .other_format = sized_format(now->format) != sized_format(was->format)};
    const bool known = was->bytes || was->size[0];
    if (known && (seen.bytes != was->bytes || seen.width != was->size[0] || seen.height != was->size[1] ||
                  seen.other_format))
        track_check_intact(shared_tracker(s), &s->state, &seen);
}

/* at: the kind; 1 if it goes by name; 1 if it reads the unpack buffer, or 2 the framebuffer. The object is
 * looked at afterwards, since OpenGL may have refused the call. */
static void filled(call *c)
{
    enum { UNPACKS = 1, COPIES };
    const int *at = c->hook->at;
    shared *s = subject_of(c, (share_kind)at[0], 1, at[1]);
    gl_storage now;
    gl_use use;
    if (s && gl_open().version && gl_try_describe(s->state.kind, s->target, s->name, &now)) {
        compare_storage(s, &now);
        s->storage.mapped = now.mapped;
    }
    if (!gl_use_begin(c, &use))
        return;
    if (s)
        gl_use_check(&use, s->state.kind, s->name, "writes to it");
    if (at[2] == UNPACKS)
        gl_use_check(&use, SHARE_BUFFER, gl_bound(GL_PIXEL_UNPACK_BUFFER), "uploads from it");
    if (at[2] == COPIES)
        gl_use_check_framebuffer(&use, GL_READ_FRAMEBUFFER);
    gl_contents_check_upload(&use);
}

/* As `filled`. NVIDIA's OpenGL refuses to define any level of a registered texture, even at the size that it
 * has, and says so only through glGetError. */
static void defined(call *c)
{
    shared *s = subject_of(c, SHARE_TEXTURE, 1, false);
    GLint immutable = 0; /* which is refused whether it is registered or not */
    filled(c);
    if (!s || findings_call_explained())
        return;
    if (gl_open().version >= 42)
        gl.GetTexParameteriv(s->target, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
    if (!immutable)
        report(findings_about(&s->blame),
               (finding){RULE_BUFFER_REALLOCATED, s->state.label, NULL, s->state.registered_at,
                         .fix = "Use glTexSubImage2D for new contents. For another size, format or level, "
                                "unregister the texture first, and register it again afterwards."},
               "the texture is registered at %d x %d, so NVIDIA's OpenGL refuses %s, and keeps it as it was",
               s->storage.size[0], s->storage.size[1], c->hook->symbol);
}

static void labelled(call *c)
{
    const GLenum identifier = call_unsigned(c, 1);
    const share_kind kind = identifier == GL_BUFFER    ? SHARE_BUFFER
                            : identifier == GL_TEXTURE ? SHARE_TEXTURE
                                                       : SHARE_RENDERBUFFER;
    shared *s =
        kind != SHARE_RENDERBUFFER || identifier == GL_RENDERBUFFER ? subject_of(c, kind, 2, true) : NULL;
    char label[LABEL_SIZE];
    if (!s)
        return;
    shared_label(kind, s->name, label);
    track_labelled(&s->state, label);
}

/* at: 1 if it goes by name; the access bits. */
static void mapped(call *c)
{
    shared *s = subject_of(c, SHARE_BUFFER, 1, c->hook->at[0]);
    if (!s || (call_unsigned(c, c->hook->at[1]) & GL_MAP_PERSISTENT_BIT))
        return;
    if (s->state.mapped)
        report(findings_about(&s->blame),
               (finding){RULE_MAPPED_BY_GRAPHICS, s->state.label, NULL, s->state.mapped_at,
                         .fix = "Call cudaGraphicsUnmapResources before OpenGL maps it."},
               "CUDA still has it mapped, and %s maps it too", c->hook->symbol);
    if (c->result) {
        s->storage.mapped = true;
        s->graphics_mapped_at = findings_here();
    }
}

static void unmapped(call *c)
{
    shared *s = subject_of(c, SHARE_BUFFER, 1, c->hook->at[0]);
    if (s)
        s->storage.mapped = false;
}

HOOK(glDeleteBuffers, .before = deleting, .at = {SHARE_BUFFER})
HOOK(glDeleteBuffersARB, .before = deleting, .at = {SHARE_BUFFER})
HOOK(glDeleteTextures, .before = deleting, .at = {SHARE_TEXTURE})
HOOK(glDeleteTexturesEXT, .before = deleting, .at = {SHARE_TEXTURE})
HOOK(glDeleteRenderbuffers, .before = deleting, .at = {SHARE_RENDERBUFFER})
HOOK(glDeleteRenderbuffersEXT, .before = deleting, .at = {SHARE_RENDERBUFFER})
HOOK(glBufferData, .after = filled, .at = {SHARE_BUFFER})
HOOK(glBufferDataARB, .after = filled, .at = {SHARE_BUFFER})
HOOK(glBufferStorage, .after = filled, .at = {SHARE_BUFFER})
HOOK(glNamedBufferData, .after = filled, .at = {SHARE_BUFFER, 1})
HOOK(glNamedBufferDataEXT, .after = filled, .at = {SHARE_BUFFER, 1})
HOOK(glNamedBufferStorage, .after = filled, .at = {SHARE_BUFFER, 1})
HOOK(glTexImage2D, .after = defined, .at = {SHARE_TEXTURE, 0, 1}, .shape = "...wh.ftp")
HOOK(glTexImage3D, .after = defined, .at = {SHARE_TEXTURE, 0, 1})
HOOK(glCopyTexImage2D, .after = defined, .at = {SHARE_TEXTURE, 0, 2})
HOOK(glTexStorage2D, .after = filled, .at = {SHARE_TEXTURE})
HOOK(glTexStorage3D, .after = filled, .at = {SHARE_TEXTURE})
HOOK(glTextureStorage2D, .after = filled, .at = {SHARE_TEXTURE, 1})
HOOK(glTextureStorage3D, .after = filled, .at = {SHARE_TEXTURE, 1})
HOOK(glRenderbufferStorage, .after = filled, .at = {SHARE_RENDERBUFFER})
HOOK(glRenderbufferStorageEXT, .after = filled, .at = {SHARE_RENDERBUFFER})
HOOK(glRenderbufferStorageMultisample, .after = filled, .at = {SHARE_RENDERBUFFER})
HOOK(glNamedRenderbufferStorage, .after = filled, .at = {SHARE_RENDERBUFFER, 1})
HOOK(glNamedRenderbufferStorageEXT, .after = filled, .at = {SHARE_RENDERBUFFER, 1})
HOOK(glNamedRenderbufferStorageMultisample, .after = filled, .at = {SHARE_RENDERBUFFER, 1})
HOOK(glObjectLabel, .after = labelled)
HOOK(glMapBuffer, .after = mapped)
HOOK(glMapBufferARB, .after = mapped)
HOOK(glMapBufferRange, .after = mapped, .at = {0, 4})
HOOK(glMapNamedBuffer, .after = mapped, .at = {1})
HOOK(glMapNamedBufferEXT, .after = mapped, .at = {1})
HOOK(glMapNamedBufferRange, .after = mapped, .at = {1, 4})
HOOK(glMapNamedBufferRangeEXT, .after = mapped, .at = {1, 4})
HOOK(glUnmapBuffer, .after = unmapped)
HOOK(glUnmapBufferARB, .after = unmapped)
HOOK(glUnmapBufferOES, .after = unmapped)
HOOK(glUnmapNamedBuffer, .after = unmapped, .at = {1})
HOOK(glUnmapNamedBufferEXT, .after = unmapped, .at = {1})
