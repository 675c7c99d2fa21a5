/* The CUDA, OpenGL, EGL and GLX functions that the cases call. They go through tables, so that one case can
 * be run with each way that a program has of reaching them. CUDA's are declared here, to need no toolkit. */
#ifndef RAW_CALLS_H
#define RAW_CALLS_H

#define GL_GLEXT_PROTOTYPES
#define GLX_GLXEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <stdbool.h>
#include <stdint.h>

typedef unsigned CUresult;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUlib_st *CUlibrary;
typedef struct CUfunc_st *CUfunction;
typedef struct CUarray_st *CUarray;
typedef struct CUgraphicsResource_st *CUgraphicsResource;

#define LEGACY_STREAM ((CUstream)1)
#define PER_THREAD_STREAM ((CUstream)2)
enum { BLOCKING, NON_BLOCKING };
enum { READ_WRITE, READ_ONLY, WRITE_DISCARD };
enum { HOST = 1, DEVICE, ARRAY, UNIFIED };
enum { NOT_READY = 600 };

typedef struct {
    size_t x_bytes, y;
    unsigned type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t pitch;
} copy_side;

typedef struct {
    copy_side from, to;
    size_t row_bytes, rows;
} CUDA_MEMCPY2D;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    CUstream stream;
    void *attributes;
    unsigned attribute_count;
} CUlaunchConfig;

enum { ARRAY_RESOURCE, LINEAR_RESOURCE = 2 };
enum { FLOAT_FORMAT = 0x20 };

typedef struct {
    unsigned type;
    union {
        CUarray array;
        struct {
            CUdeviceptr start;
            unsigned format, channels;
            size_t bytes;
        } linear;
        int reserved[32];
    };
    unsigned flags;
} CUDA_RESOURCE_DESC;

/* The name without "cu", the suffix of its symbol, what the per-thread symbol adds, the parameters. */
#define CUDA_CALLS(X)                                                                                        \
    X(Init, , , (unsigned))                                                                                  \
    X(DriverGetVersion, , , (int *))                                                                         \
    X(GetProcAddress, _v2, , (const char *, void **, int, uint64_t, unsigned *))                             \
    X(DevicePrimaryCtxRetain, , , (CUcontext *, int))                                                        \
    X(DevicePrimaryCtxRelease, _v2, , (int))                                                                 \
    X(DevicePrimaryCtxReset, _v2, , (int))                                                                   \
    X(CtxCreate, _v2, , (CUcontext *, unsigned, int)) /* which a look-up by name gives in a later form */    \
    X(CtxDestroy, _v2, , (CUcontext))                                                                        \
    X(CtxSetCurrent, , , (CUcontext))                                                                        \
    X(CtxSynchronize, , , (void))                                                                            \
    X(ModuleLoadData, , , (CUmodule *, const void *))                                                        \
    X(ModuleGetFunction, , , (CUfunction *, CUmodule, const char *))                                         \
    X(LibraryLoadData, , ,                                                                                   \
      (CUlibrary *, const void *, void *, void **, unsigned, void *, void **, unsigned))                     \
    X(LibraryGetKernel, , , (CUfunction *, CUlibrary, const char *))                                         \
    X(LaunchKernel, , _ptsz,                                                                                 \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **,  \
       void **))                                                                                             \
    X(LaunchKernelEx, , _ptsz, (const CUlaunchConfig *, CUfunction, void **, void **))                       \
    X(MemAlloc, _v2, , (CUdeviceptr *, size_t))                                                              \
    X(MemFree, _v2, , (CUdeviceptr))                                                                         \
    X(MemcpyAsync, , _ptsz, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                    \
    X(MemcpyHtoD, _v2, _ptds, (CUdeviceptr, const void *, size_t))                                           \
    X(MemcpyDtoH, _v2, _ptds, (void *, CUdeviceptr, size_t))                                                 \
    X(MemcpyDtoD, _v2, _ptds, (CUdeviceptr, CUdeviceptr, size_t))                                            \
    X(MemcpyHtoDAsync, _v2, _ptsz, (CUdeviceptr, const void *, size_t, CUstream))                            \
    X(MemcpyDtoHAsync, _v2, _ptsz, (void *, CUdeviceptr, size_t, CUstream))                                  \
    X(MemcpyDtoDAsync, _v2, _ptsz, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                             \
    X(Memcpy2D, _v2, _ptds, (const CUDA_MEMCPY2D *))                                                         \
    X(Memcpy2DAsync, _v2, _ptsz, (const CUDA_MEMCPY2D *, CUstream))                                          \
    X(MemsetD8, _v2, _ptds, (CUdeviceptr, unsigned char, size_t))                                            \
    X(MemsetD32, _v2, _ptds, (CUdeviceptr, unsigned, size_t))                                                \
    X(MemsetD32Async, , _ptsz, (CUdeviceptr, unsigned, size_t, CUstream))                                    \
    X(PointerGetAttributes, , , (unsigned, unsigned *, void **, CUdeviceptr))                                \
    X(SurfObjectCreate, , , (CUdeviceptr *, const CUDA_RESOURCE_DESC *))                                     \
    X(SurfObjectDestroy, , , (CUdeviceptr))                                                                  \
    X(TexObjectCreate, , , (CUdeviceptr *, const CUDA_RESOURCE_DESC *, const void *, const void *))          \
    X(TexObjectDestroy, , , (CUdeviceptr))                                                                   \
    X(StreamCreate, , , (CUstream *, unsigned))                                                              \
    X(StreamDestroy, _v2, , (CUstream))                                                                      \
    X(StreamSynchronize, , _ptsz, (CUstream))                                                                \
    X(StreamQuery, , _ptsz, (CUstream))                                                                      \
    X(StreamWaitEvent, , _ptsz, (CUstream, CUevent, unsigned))                                               \
    X(StreamBeginCapture, _v2, _ptsz, (CUstream, unsigned))                                                  \
    X(StreamEndCapture, , _ptsz, (CUstream, void **))                                                        \
    X(EventCreate, , , (CUevent *, unsigned))                                                                \
    X(EventRecord, , _ptsz, (CUevent, CUstream))                                                             \
    X(EventQuery, , , (CUevent))                                                                             \
    X(EventSynchronize, , , (CUevent))                                                                       \
    X(ImportExternalMemory, , , (void **, const void *))                                                     \
    X(GraphicsGLRegisterBuffer, , , (CUgraphicsResource *, GLuint, unsigned))                                \
    X(GraphicsGLRegisterImage, , , (CUgraphicsResource *, GLuint, GLenum, unsigned))                         \
    X(GraphicsUnregisterResource, , , (CUgraphicsResource))                                                  \
    X(GraphicsResourceSetMapFlags, _v2, , (CUgraphicsResource, unsigned))                                    \
    X(GraphicsMapResources, , _ptsz, (unsigned, CUgraphicsResource *, CUstream))                             \
    X(GraphicsUnmapResources, , _ptsz, (unsigned, CUgraphicsResource *, CUstream))                           \
    X(GraphicsResourceGetMappedPointer, _v2, , (CUdeviceptr *, size_t *, CUgraphicsResource))                \
    X(GraphicsSubResourceGetMappedArray, , , (CUarray *, CUgraphicsResource, unsigned, unsigned))            \
    X(GLRegisterBufferObject, , , (GLuint))                                                                  \
    X(GLUnregisterBufferObject, , , (GLuint))                                                                \
    X(GLSetBufferObjectMapFlags, , , (GLuint, unsigned))                                                     \
    X(GLMapBufferObject, _v2, _ptds, (CUdeviceptr *, size_t *, GLuint))                                      \
    X(GLMapBufferObjectAsync, _v2, _ptsz, (CUdeviceptr *, size_t *, GLuint, CUstream))                       \
    X(GLUnmapBufferObject, , , (GLuint))                                                                     \
    X(GLUnmapBufferObjectAsync, , , (GLuint, CUstream))

// clang-format off
#define GL_CALLS(X) \
    X(ActiveTexture) X(AttachShader) X(Begin) X(BeginTransformFeedback) X(BindBuffer) X(BindBufferBase) \
    X(BindFramebuffer) X(BindRenderbuffer) X(BindTexture) X(BindTextureUnit) X(BindVertexArray) \
    X(BindVertexBuffer) X(BlitFramebuffer) X(BlitNamedFramebuffer) X(BufferData) X(BufferStorage) \
    X(BufferSubData) X(Clear) X(ClearBufferfv) X(ClearNamedBufferSubData) X(ClearNamedFramebufferfv) \
    X(ClearTexSubImage) X(ColorPointer) X(CompileShader) X(CopyBufferSubData) X(CopyImageSubData) \
    X(CreateBuffers) X(CreateProgram) X(CreateShader) X(CreateTextures) X(CreateVertexArrays) \
    X(DeleteBuffers) X(DeleteFramebuffers) X(DeleteRenderbuffers) X(DeleteTextures) X(Disable) \
    X(DisableClientState) X(DisableVertexAttribArray) X(DispatchCompute) X(DrawArrays) X(DrawArraysIndirect) \
    X(DrawArraysInstanced) X(DrawArraysInstancedBaseInstance) X(DrawElements) X(DrawElementsBaseVertex) \
    X(DrawPixels) X(Enable) X(EnableClientState) X(EnableVertexArrayAttrib) X(EnableVertexAttribArray) \
    X(End) X(EndTransformFeedback) X(Finish) X(FramebufferRenderbuffer) X(FramebufferTexture2D) \
    X(GenBuffers) X(GenFramebuffers) X(GenRenderbuffers) X(GenTextures) X(GenVertexArrays) X(GenerateMipmap) \
    X(GetBufferParameteriv) X(GetBufferSubData) X(GetError) X(GetIntegerv) X(GetNamedBufferSubData) \
    X(GetProgramiv) X(GetTexImage) X(GetTextureImage) X(LinkProgram) X(MapBuffer) X(MapBufferRange) \
    X(MapNamedBuffer) X(MultiDrawArrays) X(NamedBufferData) X(NamedBufferStorage) X(NamedBufferSubData) \
    X(ObjectLabel) X(PauseTransformFeedback) X(PixelStorei) X(PrimitiveRestartIndex) X(ReadPixels) \
    X(RenderbufferStorage) X(ShaderSource) X(TexImage2D) X(TexParameteri) X(TexStorage2D) X(TexSubImage2D) \
    X(TextureStorage2D) X(TextureSubImage2D) X(TextureView) X(Uniform1i) X(UnmapBuffer) X(UnmapNamedBuffer) \
    X(UseProgram) X(Vertex2f) X(VertexArrayAttribFormat) X(VertexArrayVertexBuffer) X(VertexAttribDivisor) \
    X(VertexAttribFormat) X(VertexAttribPointer) X(VertexPointer) X(Viewport)

#define EGL_CALLS(X) \
    X(BindAPI) X(ChooseConfig) X(CreateContext) X(DestroyContext) X(GetPlatformDisplay) X(GetProcAddress) \
    X(Initialize) X(MakeCurrent) X(Terminate)

#define GLX_CALLS(X) \
    X(ChooseFBConfig) X(CreatePbuffer) X(DestroyContext) X(GetProcAddress) X(MakeContextCurrent)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUDA_MEMBER(name, suffix, per_thread, parameters) CUresult(*name) parameters;
#define GL_MEMBER(name) __typeof__(gl##name) *name;
#define EGL_MEMBER(name) __typeof__(egl##name) *name;
#define GLX_MEMBER(name) __typeof__(glX##name) *name;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    CUDA_CALLS(CUDA_MEMBER)
} cuda_calls;
typedef struct {
    GL_CALLS(GL_MEMBER)
} gl_calls;
typedef struct {
    EGL_CALLS(EGL_MEMBER)
} egl_calls;
typedef struct {
    GLX_CALLS(GLX_MEMBER)
} glx_calls;

extern cuda_calls cu;
extern gl_calls gl;
extern egl_calls egl;
extern glx_calls glx;
extern bool uses_glx;

/* Fills the tables. Each program has its own; false if it does not know that way. */
bool reach(const char *way);

#endif
