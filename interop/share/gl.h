/* OpenGL, through whichever of EGL, GLX and WGL the caller's context came from. Entry points are loaded by
 * name, so the library links to none of them and shares no loader with its host. */
#ifndef FSC_GL_H
#define FSC_GL_H

#include "base/os.h"
#include "graphics.h"

/* The result, the name without "gl", the parameters. OpenGL 3.2 and OpenGL ES 3.0 have all of them. */
#define GL_FUNCTIONS(X)                                                                                      \
    X(unsigned, GetError, (void))                                                                            \
    X(const char *, GetString, (unsigned))                                                                   \
    X(const char *, GetStringi, (unsigned, unsigned))                                                        \
    X(void, GetIntegerv, (unsigned, int *))                                                                  \
    X(unsigned, CreateShader, (unsigned))                                                                    \
    X(void, DeleteShader, (unsigned))                                                                        \
    X(void, ShaderSource, (unsigned, int, const char *const *, const int *))                                 \
    X(void, GetShaderSource, (unsigned, int, int *, char *))                                                 \
    X(void, GenBuffers, (int, unsigned *))                                                                   \
    X(void, DeleteBuffers, (int, const unsigned *))                                                          \
    X(void, BindBuffer, (unsigned, unsigned))                                                                \
    X(void, BufferData, (unsigned, ptrdiff_t, const void *, unsigned))                                       \
    X(void, BufferSubData, (unsigned, ptrdiff_t, ptrdiff_t, const void *))                                   \
    X(void, CopyBufferSubData, (unsigned, unsigned, ptrdiff_t, ptrdiff_t, ptrdiff_t))                        \
    X(void *, MapBufferRange, (unsigned, ptrdiff_t, ptrdiff_t, unsigned))                                    \
    X(void, GetBufferParameteri64v, (unsigned, unsigned, int64_t *))                                         \
    X(void, GenTextures, (int, unsigned *))                                                                  \
    X(void, DeleteTextures, (int, const unsigned *))                                                         \
    X(void, BindTexture, (unsigned, unsigned))                                                               \
    X(void, TexParameteri, (unsigned, unsigned, int))                                                        \
    X(void, GetTexParameteriv, (unsigned, unsigned, int *))                                                  \
    X(void, TexImage2D, (unsigned, int, int, int, int, int, unsigned, unsigned, const void *))               \
    X(void, TexSubImage2D, (unsigned, int, int, int, int, int, unsigned, unsigned, const void *))            \
    X(void, PixelStorei, (unsigned, int))                                                                    \
    X(void, GenRenderbuffers, (int, unsigned *))                                                             \
    X(void, DeleteRenderbuffers, (int, const unsigned *))                                                    \
    X(void, BindRenderbuffer, (unsigned, unsigned))                                                          \
    X(void, RenderbufferStorage, (unsigned, unsigned, int, int))                                             \
    X(void, GetRenderbufferParameteriv, (unsigned, unsigned, int *))                                         \
    X(void, GenFramebuffers, (int, unsigned *))                                                              \
    X(void, DeleteFramebuffers, (int, const unsigned *))                                                     \
    X(void, BindFramebuffer, (unsigned, unsigned))                                                           \
    X(void, FramebufferTexture2D, (unsigned, unsigned, unsigned, unsigned, int))                             \
    X(void, ReadPixels, (int, int, int, int, unsigned, unsigned, void *))                                    \
    X(void, GetProgramiv, (unsigned, unsigned, int *))                                                       \
    X(unsigned char, IsBuffer, (unsigned))                                                                   \
    X(unsigned char, IsTexture, (unsigned))                                                                  \
    X(unsigned char, IsRenderbuffer, (unsigned))                                                             \
    X(unsigned char, IsVertexArray, (unsigned))                                                              \
    X(unsigned char, IsFramebuffer, (unsigned))                                                              \
    X(unsigned char, IsProgram, (unsigned))                                                                  \
    X(unsigned char, IsShader, (unsigned))

typedef struct {
    void *handle;
    uint64_t thread; /* where it was last seen current */
} known_context;

/* An object that only the contexts of one share group can see. No API says which contexts share, and a new
 * context can get a destroyed one's address. It is a shader, never compiled, so that it has no buffer's name
 * and can hold a text that no other has. */
typedef struct {
    unsigned shader;
    char text[80];
} group_marker;

#define GL_MEMBER(result, name, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    graphics base;
    void *library, *egl_display;
    void *(*current)(void);
    unsigned (*egl_query)(void *display, void *context, int attribute, int *value);
    os_function (*lookup)(const char *name);

    known_context opening, sharing; /* the second is the last other one of the group that made a call */
    group_marker marker;

    bool es, has_immutable_storage, has_immutable_textures;
    unsigned pack_invert; /* the name of an extension's setting that turns reads upside down, or 0 */
    GL_FUNCTIONS(GL_MEMBER)
    void (*GetBufferSubData)(unsigned, ptrdiff_t, ptrdiff_t, void *); /* NULL under OpenGL ES */
    void (*GetTexImage)(unsigned, int, unsigned, unsigned, void *);   /* likewise */
    void (*GetTexLevelParameteriv)(unsigned, int, unsigned, int *);   /* NULL under OpenGL ES 3.0 */
    /* NULL before OpenGL 4.3 and OpenGL ES 3.2, unless it is there as an extension. */
    void (*CopyImageSubData)(unsigned, unsigned, int, int, int, int, unsigned, unsigned, int, int, int, int,
                             int, int, int);
} gl_graphics;

/* gl_load.c: finds the current context, and what it can do. */
bool gl_load(gl_graphics *gl);

/* gl_context.c */
void gl_mark_group(gl_graphics *gl);
bool gl_sees_marker(const gl_graphics *gl, const group_marker *marker); /* from the current context */
context_state gl_context(graphics *g);

/* gl_errors.c */
bool gl_succeeded(gl_graphics *gl, const char *call);
unsigned gl_take_error(gl_graphics *gl); /* the caller's; none is pending afterwards */
/* Leaves an error pending that glGetError has taken from the caller. One that cannot be made at will goes to
 * graphics.stray_error. */
void gl_put_back_error(gl_graphics *gl, unsigned error);

/* gl_names.c */
bool gl_remember_made(gl_graphics *gl, const graphics_buffer *b);     /* false when out of memory */
void gl_forget_made(const gl_graphics *gl, const graphics_buffer *b); /* with NULL, all that it made */
name_observation gl_identify(graphics *g, const graphics_buffer *b);

/* gl_buffer.c */
bool gl_adopt(graphics *g, graphics_buffer *b);
bool gl_allocate(graphics *g, graphics_buffer *b, share_size size);
void gl_drop(graphics *g, graphics_buffer *b);
void gl_inspect(graphics *g, const graphics_buffer *b, observation *seen);
bool gl_upload(graphics *g, const graphics_buffer *b, const void *from, size_t bytes);
bool gl_download(graphics *g, const graphics_buffer *b, void *to, size_t bytes);

/* gl_image.c */
name_observation gl_image_identify(graphics *g, const graphics_buffer *b);
bool gl_image_adopt(graphics *g, graphics_buffer *b);
bool gl_image_allocate(graphics *g, graphics_buffer *b, share_size size);
void gl_image_drop(graphics *g, graphics_buffer *b);
void gl_image_inspect(graphics *g, const graphics_buffer *b, observation *seen);
bool gl_image_can_copy(graphics *g, const graphics_buffer *b);
bool gl_image_upload(graphics *g, const graphics_buffer *b, const void *from, size_t bytes);
bool gl_image_download(graphics *g, const graphics_buffer *b, void *to, size_t bytes);

#endif
