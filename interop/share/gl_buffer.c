/* OpenGL buffers: making, measuring, writing and reading them, whatever their storage. */
#include "gl.h"

#include <string.h>

enum {
    GL_MAP_READ_BIT = 0x0001,
    GL_MAP_PERSISTENT_BIT = 0x0040,
    GL_DYNAMIC_STORAGE_BIT = 0x0100,
    GL_BUFFER_IMMUTABLE_STORAGE = 0x821F,
    GL_BUFFER_STORAGE_FLAGS = 0x8220,
    GL_BUFFER_SIZE = 0x8764,
    GL_BUFFER_MAPPED = 0x88BC,
    GL_STREAM_DRAW = 0x88E0,
    GL_STREAM_READ = 0x88E1,
    GL_DYNAMIC_DRAW = 0x88E8,
    GL_COPY_READ_BUFFER = 0x8F36, /* these two are also the names of their bindings */
    GL_COPY_WRITE_BUFFER = 0x8F37,
    GL_BUFFER_ACCESS_FLAGS = 0x911F
};

/* The two binding points that no draw depends on. */
enum { SHARED = GL_COPY_WRITE_BUFFER, TEMPORARY = GL_COPY_READ_BUFFER };

/* Binds a buffer, and returns the caller's binding, to be put back. */
static unsigned bind(gl_graphics *gl, unsigned target, unsigned name)
{
    int before = 0;
    gl->GetIntegerv(target, &before);
    gl->BindBuffer(target, name);
    return (unsigned)before;
}

/* Sets aside the caller's errors, so that none is taken for the next call's. */
static unsigned begin_checked(gl_graphics *gl, unsigned name)
{
    const unsigned pending = gl_take_error(gl);
    if (pending)
        gl->base.stray_error = pending;
    return bind(gl, SHARED, name);
}

/* Of the buffer that is bound as SHARED. */
static int64_t parameter(gl_graphics *gl, unsigned which)
{
    int64_t value = 0;
    gl->GetBufferParameteri64v(SHARED, which, &value);
    return value;
}

static bool is_immutable(gl_graphics *gl)
{
    return gl->has_immutable_storage && parameter(gl, GL_BUFFER_IMMUTABLE_STORAGE);
}

void gl_inspect(graphics *g, const graphics_buffer *b, observation *seen)
{
    gl_graphics *gl = (gl_graphics *)g;
    if (!gl->IsBuffer(b->native.gl)) {
        seen->native = NATIVE_DELETED;
        return;
    }
    const unsigned before = bind(gl, SHARED, b->native.gl);
    seen->bytes = (size_t)parameter(gl, GL_BUFFER_SIZE);
    seen->native = seen->bytes == b->bytes ? NATIVE_INTACT : NATIVE_REPLACED;
    seen->fixed_size = is_immutable(gl);
    seen->mapped_by_graphics =
        parameter(gl, GL_BUFFER_MAPPED) && !(parameter(gl, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT);
    gl->BindBuffer(SHARED, before);
}

bool gl_adopt(graphics *g, graphics_buffer *b)
{
    observation seen = {0};
    gl_inspect(g, b, &seen);
    b->bytes = seen.bytes;
    if (seen.native != NATIVE_DELETED)
        return true;
    if (b->native.gl)
        TEXT_SET(g->error, "%u names no buffer in this GL context; bind it and call glBufferData first",
                 b->native.gl);
    else
        TEXT_SET(g->error, "a Direct3D buffer was given, but this fsc_interop was opened for OpenGL");
    return false;
}

static bool make_name(gl_graphics *gl, graphics_buffer *b)
{
    gl->GenBuffers(1, &b->native.gl);
    return gl_remember_made(gl, b);
}

bool gl_allocate(graphics *g, graphics_buffer *b, share_size size)
{
    gl_graphics *gl = (gl_graphics *)g;
    if (!b->native.gl && !make_name(gl, b))
        return false;
    const unsigned before = begin_checked(gl, b->native.gl);
    if (!is_immutable(gl)) /* which the tracker lets through only at the size that it has */
        gl->BufferData(SHARED, (ptrdiff_t)MIN(size.bytes, PTRDIFF_MAX), NULL, GL_DYNAMIC_DRAW);
    const bool made = gl_succeeded(gl, "glBufferData");
    b->bytes = (size_t)parameter(gl, GL_BUFFER_SIZE);
    gl->BindBuffer(SHARED, before);
    if (made && b->bytes != size.bytes) {
        TEXT_SET(g->error, "glBufferData made a buffer of another size");
        g->out_of_memory = true;
        return false;
    }
    return made;
}

void gl_drop(graphics *g, graphics_buffer *b)
{
    gl_graphics *gl = (gl_graphics *)g;
    if (!b->ours || !b->native.gl)
        return;
    gl_forget_made(gl, b);
    gl->DeleteBuffers(1, &b->native.gl);
}

/* A copy between two buffers is allowed whatever flags they were made with. */
static bool write_by_copy(gl_graphics *gl, const void *from, ptrdiff_t bytes)
{
    gl->BufferData(TEMPORARY, bytes, from, GL_STREAM_DRAW);
    if (!gl_succeeded(gl, "glBufferData"))
        return false;
    gl->CopyBufferSubData(TEMPORARY, SHARED, 0, 0, bytes);
    return gl_succeeded(gl, "glCopyBufferSubData");
}

/* Deleting the temporary buffer ends the map. */
static bool read_by_copy(gl_graphics *gl, void *to, ptrdiff_t bytes)
{
    gl->BufferData(TEMPORARY, bytes, NULL, GL_STREAM_READ);
    if (!gl_succeeded(gl, "glBufferData"))
        return false;
    gl->CopyBufferSubData(SHARED, TEMPORARY, 0, 0, bytes);
    if (!gl_succeeded(gl, "glCopyBufferSubData"))
        return false;
    const void *mapped = gl->MapBufferRange(TEMPORARY, 0, bytes, GL_MAP_READ_BIT);
    if (mapped)
        memcpy(to, mapped, (size_t)bytes);
    return gl_succeeded(gl, "glMapBufferRange") && mapped;
}

/* One of `from` and `to` is NULL. */
static bool copy_through_temporary(gl_graphics *gl, const void *from, void *to, size_t bytes)
{
    unsigned temporary = 0;
    gl->GenBuffers(1, &temporary);
    const unsigned before = bind(gl, TEMPORARY, temporary);
    const bool done = to ? read_by_copy(gl, to, (ptrdiff_t)bytes) : write_by_copy(gl, from, (ptrdiff_t)bytes);
    gl->BindBuffer(TEMPORARY, before);
    gl->DeleteBuffers(1, &temporary);
    return done;
}

bool gl_upload(graphics *g, const graphics_buffer *b, const void *from, size_t bytes)
{
    gl_graphics *gl = (gl_graphics *)g;
    const unsigned before = begin_checked(gl, b->native.gl);
    bool done;
    if (is_immutable(gl) && !(parameter(gl, GL_BUFFER_STORAGE_FLAGS) & GL_DYNAMIC_STORAGE_BIT)) {
        done = copy_through_temporary(gl, from, NULL, bytes);
    } else {
        gl->BufferSubData(SHARED, 0, (ptrdiff_t)bytes, from);
        done = gl_succeeded(gl, "glBufferSubData");
    }
    gl->BindBuffer(SHARED, before);
    return done;
}

bool gl_download(graphics *g, const graphics_buffer *b, void *to, size_t bytes)
{
    gl_graphics *gl = (gl_graphics *)g;
    const unsigned before = begin_checked(gl, b->native.gl);
    bool done;
    if (gl->GetBufferSubData) {
        gl->GetBufferSubData(SHARED, 0, (ptrdiff_t)bytes, to);
        done = gl_succeeded(gl, "glGetBufferSubData");
    } else {
        done = copy_through_temporary(gl, NULL, to, bytes);
    }
    gl->BindBuffer(SHARED, before);
    return done;
}
