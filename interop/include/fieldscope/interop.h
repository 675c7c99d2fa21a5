/* Buffers and images shared by CUDA and OpenGL or Direct3D, with every step checked.
 *
 * Zero is the default of every struct member. Any call that fails has reported a diagnostic. A refused call
 * changes nothing, with one exception: an unmap or release that reports buffer-deleted-first or
 * buffer-reallocated has taken effect. Every call leaves your GL bindings and CUDA context as it found them.
 * Call each function NAME_at through its macro NAME, which fills in `where` and the size of a struct. The
 * other arguments are passed on as they are written, and evaluated once.
 *
 * Threads: calls on one fsc_interop take turns, but none may overlap its close. Calls on buffers and images,
 * and the close, need the GL context of the open, or one that shares objects with it, to be current, or, with
 * Direct3D, to come from the thread of the open. Between two GL contexts, order the unmap and the draw with a
 * fence. */
#ifndef FIELDSCOPE_INTEROP_H
#define FIELDSCOPE_INTEROP_H

#include <fieldscope/diagnostics.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles. They may be copied; one that outlives its object is refused, never followed. */
typedef struct fsc_interop fsc_interop;
typedef struct fsc_buffer {
    uint64_t id;
} fsc_buffer;
typedef struct fsc_image {
    uint64_t id;
} fsc_image;
typedef struct fsc_allocation {
    uint64_t id;
    void *pointer;
} fsc_allocation;

typedef enum fsc_graphics {
    FSC_GRAPHICS_DEFAULT = 0, /* OpenGL; for a view on Windows, Direct3D 11 */
    FSC_GRAPHICS_GL,
    FSC_GRAPHICS_D3D11,
    FSC_GRAPHICS_D3D9,
    FSC_GRAPHICS_NONE /* checked allocations and launches only */
} fsc_graphics;

typedef enum fsc_transfer {
    FSC_TRANSFER_AUTO = 0,  /* the first of the next three that works; a map may then give host memory */
    FSC_TRANSFER_ZERO_COPY, /* a map gives the graphics buffer itself */
    FSC_TRANSFER_STAGED,    /* a map gives device memory, which the unmap copies through the host */
    FSC_TRANSFER_HOST,      /* a map gives host memory; CUDA is not loaded */
    FSC_TRANSFER_CUDA       /* zero-copy or else staged: a map always gives device memory */
} fsc_transfer;

/* Deep checks wait for the whole CUDA context, which CUDA forbids while any of its streams is being captured
 * into a graph. A checked launch into the captured stream is safe; make other calls before or after the
 * capture. */
typedef enum fsc_checks {
    FSC_CHECKS_BASIC = 0, /* state, thread, context, size and handle: always on */
    FSC_CHECKS_DEEP       /* also contents, and a wait after each launch; FIELDSCOPE_CHECKS=deep forces it */
} fsc_checks;

/* Hears each step that reaches the back end, in order: "register", "map", "unmap", "unregister",
 * "delete-buffer", "delete-image", "free", "finish" and "release-cuda". It must not call the library. */
typedef void (*fsc_event_fn)(void *user, const char *event);

typedef struct fsc_interop_desc {
    fsc_graphics graphics;
    fsc_transfer transfer; /* an explicit path never falls back */
    fsc_checks checks;
    int device;       /* FSC_DEVICE(ordinal); by default the one that the graphics context is on */
    void *d3d_device; /* your ID3D11Device or IDirect3DDevice9Ex */
    fsc_diagnostic_fn on_diagnostic;
    fsc_event_fn on_event;
    void *user;
    int min_driver;       /* what your kernels need: a CUDA version such as 13000, */
    int min_architecture; /* and a compute capability such as 75 */
    size_t any_thread;    /* nonzero: you keep Direct3D calls from overlapping, so skip the thread check */
} fsc_interop_desc;
#define FSC_DEVICE(...) ((__VA_ARGS__) + 1)

/* The strings last until close. */
typedef struct fsc_interop_info {
    fsc_transfer transfer; /* zero-copy, staged or host */
    fsc_checks checks;
    int device;                  /* the CUDA ordinal; -1 on the host path */
    int lost;                    /* nonzero once CUDA is poisoned */
    const char *device_name;     /* "CPU" on the host path */
    const char *renderer;        /* the graphics API's name for its device */
    const char *fallback_reason; /* why a faster path was not taken, or "" */
    const char *fallback_cure;
} fsc_interop_info;

/* Attaches to the current GL context (or `d3d_device`) and the device's primary CUDA context; for Direct3D
 * 9Ex, to your current one, which must have been made for that device and must outlive the close. `desc` may
 * be NULL. Fails with FSC_ERROR_UNAVAILABLE when the path asked for cannot be had; *out is then NULL.
 * Its rule is wrong-device if zero-copy was asked for and the graphics context is not on the CUDA device. */
#define fsc_interop_open(...) fsc_interop_open_at(__VA_ARGS__, sizeof(fsc_interop_desc), FSC_HERE)
FSC_API fsc_status fsc_interop_open_at(fsc_interop **out, const fsc_interop_desc *desc, size_t desc_size,
                                       const char *where);

/* Finishes work, then unmaps, unregisters, deletes and frees what is left, reporting each as a leak, and
 * releases CUDA. Call it before destroying the graphics context. It accepts NULL and carries on past errors;
 * only from the wrong thread, with buffers or images left, does it refuse and stay open. */
#define fsc_interop_close(...) fsc_interop_close_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_interop_close_at(fsc_interop *io, const char *where);

#define fsc_interop_query(...) fsc_interop_query_at(__VA_ARGS__, sizeof(fsc_interop_info), FSC_HERE)
FSC_API fsc_status fsc_interop_query_at(fsc_interop *io, fsc_interop_info *info, size_t info_size,
                                        const char *where);

/* Takes effect from each buffer's or image's next map, and for allocations made afterwards. */
#define fsc_interop_set_checks(...) fsc_interop_set_checks_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_interop_set_checks_at(fsc_interop *io, fsc_checks checks, const char *where);

FSC_API const char *fsc_transfer_name(fsc_transfer transfer);

/* ---- Buffers ---- */

/* A buffer or an image as the graphics API knows it. */
typedef struct fsc_native {
    unsigned gl; /* the name of a GL buffer, texture or renderbuffer */
    void *d3d; /* an ID3D11Buffer, ID3D11Texture2D or IDirect3DVertexBuffer9; no reference is added for you */
} fsc_native;

typedef struct fsc_buffer_desc {
    const char *label; /* copied */
    size_t bytes;      /* to have a buffer made; with one of yours, 0 or the least that it must hold */
    fsc_native native; /* or yours, which stays yours to delete after the release */
    /* Or the address of the variable that holds your Direct3D buffer, valid until the release. The library
     * then notices when you put another buffer there, and can resize it. */
    void **d3d_variable;
    /* Nonzero: a map shows the old contents, and you may write any part. By default every map promises to
     * overwrite all the bytes in use, which is faster, and lets deep checks find what you missed. */
    size_t keep_contents;
} fsc_buffer_desc;

/* Do this once, not every frame. */
#define fsc_buffer_register(...) fsc_buffer_register_at(__VA_ARGS__, sizeof(fsc_buffer_desc), FSC_HERE)
FSC_API fsc_status fsc_buffer_register_at(fsc_interop *io, fsc_buffer *out, const fsc_buffer_desc *desc,
                                          size_t desc_size, const char *where);

/* Says that the next maps write, and draws read, only the first `bytes`. At first that is the whole buffer.
 * Refused while mapped, and past the buffer's size. */
#define fsc_buffer_use(...) fsc_buffer_use_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffer_use_at(fsc_interop *io, fsc_buffer buffer, size_t bytes, const char *where);

/* Maps up to FSC_MAX_BATCH buffers, all or none, in one driver call. Work in `stream` (a cudaStream_t or
 * CUstream; NULL is the legacy default stream) may use the pointers until the unmap, and no longer. */
#define FSC_MAX_BATCH 32
#define fsc_buffer_map(...) fsc_buffer_map_at(__VA_ARGS__, FSC_HERE)
#define fsc_buffers_map(...) fsc_buffers_map_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffers_map_at(fsc_interop *io, size_t count, const fsc_buffer *buffers, void *stream,
                                      void **pointers, const char *where);
static inline fsc_status fsc_buffer_map_at(fsc_interop *io, fsc_buffer buffer, void *stream, void **pointer,
                                           const char *where)
{
    return fsc_buffers_map_at(io, 1, &buffer, stream, pointer, where);
}

/* Hands buffers back to the graphics API, after the work in the stream that they were mapped on. Damage that
 * deep checks find is reported, and the unmap still succeeds. */
#define fsc_buffer_unmap(...) fsc_buffer_unmap_at(__VA_ARGS__, FSC_HERE)
#define fsc_buffers_unmap(...) fsc_buffers_unmap_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffers_unmap_at(fsc_interop *io, size_t count, const fsc_buffer *buffers,
                                        const char *where);
static inline fsc_status fsc_buffer_unmap_at(fsc_interop *io, fsc_buffer buffer, const char *where)
{
    return fsc_buffers_unmap_at(io, 1, &buffer, where);
}

/* Gives the buffer to draw from. Ask before every draw: this is the call that notices a missing unmap. */
#define fsc_buffer_for_draw(...) fsc_buffer_for_draw_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffer_for_draw_at(fsc_interop *io, fsc_buffer buffer, fsc_native *out,
                                          const char *where);

/* Reads the first `bytes` back through the graphics API. Refused while mapped. */
#define fsc_buffer_read(...) fsc_buffer_read_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffer_read_at(fsc_interop *io, fsc_buffer buffer, void *to, size_t bytes,
                                      const char *where);

/* Unregisters, reallocates and registers again; the contents are lost and the handle stays good. It also
 * mends a buffer that was reallocated behind the library's back. After a failure, resize again or release.
 * Refused for any other size than its own, if the buffer was made by glBufferStorage. */
#define fsc_buffer_resize(...) fsc_buffer_resize_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffer_resize_at(fsc_interop *io, fsc_buffer buffer, size_t bytes, const char *where);

/* Unregisters, then deletes the buffer if the library made it. Accepts a zeroed handle. Refused while mapped.
 */
#define fsc_buffer_release(...) fsc_buffer_release_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_buffer_release_at(fsc_interop *io, fsc_buffer buffer, const char *where);

/* ---- Images ----
 *
 * An image is level 0 of a 2D texture, or an OpenGL renderbuffer. It lives like a buffer, under the same
 * rules. Rows are in the graphics API's order: row 0 is at texture coordinate 0. These calls also leave your
 * pixel-store settings and a pending GL error as they found them. */

/* Named as in OpenGL. Without a letter, channels are unsigned integers that a shader sees as 0 to 1. */
// clang-format off
typedef enum fsc_format {
    FSC_FORMAT_DEFAULT = 0, /* RGBA8, or whatever an image of yours has */
    FSC_FORMAT_R8,    FSC_FORMAT_RG8,    FSC_FORMAT_RGBA8,
    FSC_FORMAT_R16,   FSC_FORMAT_RG16,   FSC_FORMAT_RGBA16,
    FSC_FORMAT_R16F,  FSC_FORMAT_RG16F,  FSC_FORMAT_RGBA16F,
    FSC_FORMAT_R32F,  FSC_FORMAT_RG32F,  FSC_FORMAT_RGBA32F,
    FSC_FORMAT_R8UI,  FSC_FORMAT_RG8UI,  FSC_FORMAT_RGBA8UI,
    FSC_FORMAT_R16UI, FSC_FORMAT_RG16UI, FSC_FORMAT_RGBA16UI,
    FSC_FORMAT_R32UI, FSC_FORMAT_RG32UI, FSC_FORMAT_RGBA32UI,
    FSC_FORMAT_R8I,   FSC_FORMAT_RG8I,   FSC_FORMAT_RGBA8I,
    FSC_FORMAT_R16I,  FSC_FORMAT_RG16I,  FSC_FORMAT_RGBA16I,
    FSC_FORMAT_R32I,  FSC_FORMAT_RG32I,  FSC_FORMAT_RGBA32I,
    FSC_FORMAT_BGRA8 /* Direct3D 11 only */
} fsc_format;
// clang-format on

/* The size of one pixel; 0 for FSC_FORMAT_DEFAULT and for what is no fsc_format. Any thread may call it. */
FSC_API size_t fsc_format_bytes(fsc_format format);

typedef struct fsc_image_desc {
    const char *label; /* copied */
    int width, height; /* to have an image made; with one of yours, 0 or what it must have, */
    fsc_format format; /* and likewise */
    /* OpenGL: GL_TEXTURE_2D, which is the default, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER. */
    unsigned gl_target;
    fsc_native native; /* or yours, which stays yours to delete after the release */
    /* Or the address of the variable that holds your ID3D11Texture2D, as in fsc_buffer_desc. */
    void **d3d_variable;
    /* Nonzero: a map shows the old pixels, and you may read them and write any. By default every map promises
     * to overwrite all of them. */
    size_t keep_contents;
} fsc_image_desc;

/* Makes an image, or takes yours, and registers it. Do this once, not every frame. A GL texture that the
 * library makes has one level, nearest filtering and clamped edges; a Direct3D one is a shader resource.
 *
 * Fails with FSC_ERROR_ARGUMENT for a format that CUDA cannot share (image-format), an object of another kind
 * (wrong-resource-kind), a multisampled image, and a side below 1 or above the device's limit. Fails with
 * FSC_ERROR_UNAVAILABLE under Direct3D 9 and OpenGL ES 3.0. After a failure *out is zero. */
#define fsc_image_register(...) fsc_image_register_at(__VA_ARGS__, sizeof(fsc_image_desc), FSC_HERE)
FSC_API fsc_status fsc_image_register_at(fsc_interop *io, fsc_image *out, const fsc_image_desc *desc,
                                         size_t desc_size, const char *where);

/* What a map of an image gives. It lasts until the unmap, and may differ at each map. */
typedef struct fsc_pixels {
    /* On the zero-copy and staged paths, a CUarray or cudaArray_t, for 2D copies and for surface and texture
     * objects. NULL on the host path. */
    void *array;
    void *pointer; /* on the host path, row 0; otherwise NULL */
    size_t pitch;  /* on the host path, the bytes from one row to the next; otherwise 0 */
    int width, height;
    fsc_format format;
    int pixel_bytes;
} fsc_pixels;

/* Gives the image to the work in `stream`, as fsc_buffer_map does. A failure leaves *pixels alone. */
#define fsc_image_map(...) fsc_image_map_at(__VA_ARGS__, sizeof(fsc_pixels), FSC_HERE)
FSC_API fsc_status fsc_image_map_at(fsc_interop *io, fsc_image image, void *stream, fsc_pixels *pixels,
                                    size_t pixels_size, const char *where);

/* Hands the image back to the graphics API, after the work in the stream that it was mapped on. Damage that
 * deep checks find is reported, and the unmap still succeeds. */
#define fsc_image_unmap(...) fsc_image_unmap_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_image_unmap_at(fsc_interop *io, fsc_image image, const char *where);

/* Buffers and images that are mapped in one driver call, which takes no longer for many than for one. There
 * must be 1 to FSC_MAX_BATCH in all. */
typedef struct fsc_batch {
    size_t buffer_count;
    const fsc_buffer *buffers;
    void **pointers; /* the map fills in one for each buffer, */
    size_t image_count;
    const fsc_image *images;
    fsc_pixels *pixels; /* and one for each image; the unmap needs neither */
} fsc_batch;

/* Maps all or none. They may be unmapped together or one by one. */
#define fsc_batch_map(...) fsc_batch_map_at(__VA_ARGS__, sizeof(fsc_batch), sizeof(fsc_pixels), FSC_HERE)
FSC_API fsc_status fsc_batch_map_at(fsc_interop *io, const fsc_batch *batch, void *stream, size_t batch_size,
                                    size_t pixels_size, const char *where);

/* Refused unless all are mapped, and on one stream. If one has been deleted or reallocated, the call fails,
 * but the others keep what was written to them. */
#define fsc_batch_unmap(...) fsc_batch_unmap_at(__VA_ARGS__, sizeof(fsc_batch), FSC_HERE)
FSC_API fsc_status fsc_batch_unmap_at(fsc_interop *io, const fsc_batch *batch, size_t batch_size,
                                      const char *where);

/* Gives the image to draw from, or to. Ask before every draw: this is the call that notices a missing unmap.
 * After a failure *out is zero. */
#define fsc_image_for_draw(...) fsc_image_for_draw_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_image_for_draw_at(fsc_interop *io, fsc_image image, fsc_native *out,
                                         const char *where);

/* Reads the whole image back through the graphics API, with no gap between rows. `bytes` is the room at `to`.
 * Refused while mapped, and if the image does not fit. */
#define fsc_image_read(...) fsc_image_read_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_image_read_at(fsc_interop *io, fsc_image image, void *to, size_t bytes,
                                     const char *where);

/* Unregisters, reallocates in the same format and registers again; the pixels are lost and the handle stays
 * good. It also mends an image that was reallocated behind the library's back. A GL image keeps its name. A
 * Direct3D texture is replaced, so make its views again. Refused while mapped, and for any other size than
 * its own if the texture was made by glTexStorage2D. After any other failure, resize again or release. */
#define fsc_image_resize(...) fsc_image_resize_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_image_resize_at(fsc_interop *io, fsc_image image, int width, int height,
                                       const char *where);

/* Unregisters, then deletes the image if the library made it. Accepts a zeroed handle. Refused while mapped.
 */
#define fsc_image_release(...) fsc_image_release_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_image_release_at(fsc_interop *io, fsc_image image, const char *where);

/* ---- Allocations ---- */

typedef enum fsc_memory {
    FSC_MEMORY_COMPUTE = 0, /* device memory; host memory on the host path */
    FSC_MEMORY_PINNED,      /* page-locked host memory; plain host memory on the host path */
    FSC_MEMORY_HOST
} fsc_memory;

typedef struct fsc_alloc_desc {
    const char *label; /* copied */
    fsc_memory memory;
    size_t bytes;
} fsc_alloc_desc;

/* The memory is not cleared. Deep checks fill it with a poison value, and guard its end until it is freed. */
#define fsc_alloc(...) fsc_alloc_at(__VA_ARGS__, sizeof(fsc_alloc_desc), FSC_HERE)
FSC_API fsc_status fsc_alloc_at(fsc_interop *io, fsc_allocation *out, const fsc_alloc_desc *desc,
                                size_t desc_size, const char *where);

/* Accepts a zeroed handle. */
#define fsc_free(...) fsc_free_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_free_at(fsc_interop *io, fsc_allocation allocation, const char *where);

/* ---- Launches (FSC_ERROR_UNAVAILABLE on the host path) ----
 *
 * Under deep checks, a launch that writes to a buffer or image outside the stream of its map is reported at
 * the unmap, as unordered-stream, if nothing has ordered the two streams by then. To find that out, the
 * launch's stream is held back for up to 0.1 s. */

typedef struct fsc_launch_desc {
    const char *name; /* copied */
    void *function;   /* a CUfunction */
    unsigned grid[3]; /* the second and third default to 1, as for the block */
    unsigned block[3];
    size_t shared_bytes;
    void *stream;
    void **arguments;
    /* If nonzero, the call waits for the kernel, and returns FSC_ERROR_TIMEOUT once it has run this long.
     * Nothing can stop a running kernel. */
    double budget_ms;
} fsc_launch_desc;

#define fsc_launch(...) fsc_launch_at(__VA_ARGS__, sizeof(fsc_launch_desc), FSC_HERE)
FSC_API fsc_status fsc_launch_at(fsc_interop *io, const fsc_launch_desc *desc, size_t desc_size,
                                 const char *where);

/* The same checks around a runtime-API launch, as an expression of type fsc_status:
 *     FSC_LAUNCH(io, stream, 0, advance<<<grid, block, 0, stream>>>(field));
 * The launch has to run between two calls, so here a bare comma in one of the first three arguments needs
 * parentheses around that argument. */
#if defined(__GNUC__)
#define FSC_LAUNCH(io, stream, budget_ms, ...)                                                               \
    (__extension__({                                                                                         \
        fsc_interop *const fsc_launch_io = (io);                                                             \
        void *const fsc_launch_stream = (stream);                                                            \
        const double fsc_launch_budget = (budget_ms);                                                        \
        FSC_AROUND_LAUNCH(fsc_launch_io, fsc_launch_stream, fsc_launch_budget, #__VA_ARGS__, __VA_ARGS__);   \
    }))
#elif defined(__cplusplus)
#define FSC_LAUNCH(io, stream, budget_ms, ...)                                                               \
    ([&](fsc_interop *fsc_launch_io, void *fsc_launch_stream, double fsc_launch_budget) {                    \
        return FSC_AROUND_LAUNCH(fsc_launch_io, fsc_launch_stream, fsc_launch_budget, #__VA_ARGS__,          \
                                 __VA_ARGS__);                                                               \
    }(io, stream, budget_ms))
#else /* An expression in standard C can declare nothing, so the first three are evaluated twice. */
#define FSC_LAUNCH(io, stream, budget_ms, ...)                                                               \
    FSC_AROUND_LAUNCH(io, stream, budget_ms, #__VA_ARGS__, __VA_ARGS__)
#endif
#define FSC_AROUND_LAUNCH(io, stream, budget_ms, text, ...)                                                  \
    (fsc_launch_begin_at(io, stream, budget_ms, FSC_RUNTIME_ERROR(), FSC_HERE), (void)(__VA_ARGS__),         \
     fsc_launch_end_at(io, stream, budget_ms, FSC_RUNTIME_ERROR(), text, FSC_HERE))
#define FSC_RUNTIME_ERROR() cudaGetErrorName(cudaGetLastError())
FSC_API void fsc_launch_begin_at(fsc_interop *io, void *stream, double budget_ms, const char *runtime_error,
                                 const char *where);
FSC_API fsc_status fsc_launch_end_at(fsc_interop *io, void *stream, double budget_ms,
                                     const char *runtime_error, const char *launch, const char *where);

/* Waits for a stream. An asynchronous error is blamed on the checked launches since the last good wait. On
 * the host path it does nothing. */
#define fsc_wait(...) fsc_wait_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_wait_at(fsc_interop *io, void *stream, const char *where);

/* Where FSC_SYNCTHREADS of barrier.cuh leaves its evidence, which the next wait reports. */
typedef struct fsc_barrier_log {
    unsigned failed, line, arrived, expected, block[3];
} fsc_barrier_log;

/* Gives the pointer to pass to your kernels. It lasts until close. */
#define fsc_barrier_log_get(...) fsc_barrier_log_get_at(__VA_ARGS__, FSC_HERE)
FSC_API fsc_status fsc_barrier_log_get_at(fsc_interop *io, fsc_barrier_log **out, const char *where);

#ifdef __cplusplus
}
#endif
#endif
