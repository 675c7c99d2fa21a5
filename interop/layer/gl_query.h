/* Questions to the program's current context. None changes its state or leaves it an error. */
#ifndef FSC_GL_QUERY_H
#define FSC_GL_QUERY_H

#include "track/observation.h"

#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>
#include <stddef.h>

#define LAYER_GL(X)                                                                                          \
    X(const GLubyte *, GetString, (GLenum))                                                                  \
    X(void, GetIntegerv, (GLenum, GLint *))                                                                  \
    X(void, GetIntegeri_v, (GLenum, GLuint, GLint *))                                                        \
    X(void, GetInteger64i_v, (GLenum, GLuint, GLint64 *))                                                    \
    X(void, GetPointerv, (GLenum, void **))                                                                  \
    X(void, GetVertexAttribPointerv, (GLuint, GLenum, void **))                                              \
    X(void, GetBufferSubData, (GLenum, GLintptr, GLsizeiptr, void *))                                        \
    X(GLboolean, IsEnabled, (GLenum))                                                                        \
    X(GLboolean, IsBuffer, (GLuint))                                                                         \
    X(GLboolean, IsTexture, (GLuint))                                                                        \
    X(GLboolean, IsRenderbuffer, (GLuint))                                                                   \
    X(GLboolean, IsFramebuffer, (GLuint))                                                                    \
    X(void, GetObjectLabel, (GLenum, GLuint, GLsizei, GLsizei *, GLchar *))                                  \
    X(void, BindFramebuffer, (GLenum, GLuint))                                                               \
    X(void, BindBuffer, (GLenum, GLuint))                                                                    \
    X(void, BindTexture, (GLenum, GLuint))                                                                   \
    X(void, BindRenderbuffer, (GLenum, GLuint))                                                              \
    X(void, ActiveTexture, (GLenum))                                                                         \
    X(void, GetBufferParameteriv, (GLenum, GLenum, GLint *))                                                 \
    X(void, GetBufferParameteri64v, (GLenum, GLenum, GLint64 *))                                             \
    X(void, GetTexLevelParameteriv, (GLenum, GLint, GLenum, GLint *))                                        \
    X(void, GetTexParameteriv, (GLenum, GLenum, GLint *))                                                    \
    X(void, GetRenderbufferParameteriv, (GLenum, GLenum, GLint *))                                           \
    X(void, GetVertexAttribiv, (GLuint, GLenum, GLint *))                                                    \
    X(void, GetProgramiv, (GLuint, GLenum, GLint *))                                                         \
    X(void, GetActiveAttrib, (GLuint, GLuint, GLsizei, GLsizei *, GLint *, GLenum *, GLchar *))              \
    X(GLint, GetAttribLocation, (GLuint, const GLchar *))                                                    \
    X(void, GetActiveUniform, (GLuint, GLuint, GLsizei, GLsizei *, GLint *, GLenum *, GLchar *))             \
    X(GLint, GetUniformLocation, (GLuint, const GLchar *))                                                   \
    X(void, GetUniformiv, (GLuint, GLint, GLint *))                                                          \
    X(void, GetProgramInterfaceiv, (GLuint, GLenum, GLenum, GLint *))                                        \
    X(void, GetProgramResourceiv,                                                                            \
      (GLuint, GLenum, GLuint, GLsizei, const GLenum *, GLsizei, GLsizei *, GLint *))                        \
    X(void, GetFramebufferAttachmentParameteriv, (GLenum, GLenum, GLenum, GLint *))

#define GL_MEMBER(result, name, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    LAYER_GL(GL_MEMBER)
} gl_functions;

extern gl_functions gl;

typedef struct {
    int version; /* 46 for 4.6; 0 if nothing may be asked, as under OpenGL ES or before 3.0 */
    bool fixed_function;
} gl_context;

gl_context gl_open(void); /* before any of the others, on a thread with a context */

typedef struct {
    size_t bytes;  /* of a buffer */
    bool mapped;   /* by OpenGL, and not persistently */
    GLint size[2]; /* of an image */
    GLint format;
} gl_storage;

unsigned gl_integer(GLenum name);
unsigned gl_bound(GLenum target); /* the object that is bound there; 0 for a target that is not known */
bool gl_exists(share_kind kind, unsigned name);
/* The object must exist, and a texture be of that target. Where it cannot be asked, the first gives false,
 * and the second zeros. */
bool gl_try_describe(share_kind kind, GLenum target, unsigned name, gl_storage *out);
gl_storage gl_describe(share_kind kind, GLenum target, unsigned name);
/* A copy for the caller to free. NULL if the buffer is shorter, or OpenGL has it mapped. */
void *gl_read_buffer(unsigned name, size_t offset, size_t bytes);

#endif
