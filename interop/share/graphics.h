/* What the lifecycle needs from a graphics API. Back ends make the calls and hold no rules. */
#ifndef FSC_GRAPHICS_H
#define FSC_GRAPHICS_H

#include "cuda/driver.h"
#include "track/observation.h"

#include <fieldscope/interop.h>

typedef struct {
    int width, height;
    fsc_format format;      /* FSC_FORMAT_DEFAULT if it is none of them */
    unsigned native_format; /* OpenGL's internal format, or a DXGI_FORMAT */
    unsigned gl_target;
} graphics_image;

/* A graphics buffer or image that the lifecycle holds. */
typedef struct {
    fsc_native native;
    share_kind kind;
    graphics_image image; /* zero for a buffer */
    size_t bytes;         /* of an image, with no gap between its rows */
    bool ours;            /* made by the library */
    void **variable;      /* where the caller keeps a Direct3D object, if they said */
    long references;      /* Direct3D: those on it that are not the caller's */
} graphics_buffer;

typedef struct graphics graphics;

/* A buffer has the first, and an image the other two. */
typedef struct {
    size_t bytes;
    int width, height;
} share_size;

/* The calls on buffers, or those on images, which are always copied whole. Here and below, functions that
 * return bool leave the API's error in graphics.error when they fail. */
typedef struct {
    name_observation (*identify)(graphics *g, const graphics_buffer *b);
    bool (*adopt)(graphics *g, graphics_buffer *b); /* the caller's; fills in its size and format */
    bool (*allocate)(graphics *g, graphics_buffer *b,
                     share_size size);             /* makes it, or gives it new storage */
    void (*drop)(graphics *g, graphics_buffer *b); /* deletes it if it is ours */
    void (*inspect)(graphics *g, const graphics_buffer *b,
                    observation *seen); /* fills in the object's part */
    /* Whether it could be allocated or copied at this moment. NULL if it always can. */
    bool (*can_copy)(graphics *g, const graphics_buffer *b);
    bool (*upload)(graphics *g, const graphics_buffer *b, const void *from, size_t bytes);
    /* An upload loses the bytes past those that it writes. NULL if none does. */
    bool (*upload_discards)(const graphics_buffer *b);
    bool (*download)(graphics *g, const graphics_buffer *b, void *to, size_t bytes);
    cu_result (*cuda_register)(graphics *g, const cuda_driver *cu, graphics_buffer *b, cu_resource *out);
    cu_result (*cuda_unregister)(graphics *g, const cuda_driver *cu, graphics_buffer *b,
                                 cu_resource resource);
} storage_api;

typedef struct {
    const char *name;
    size_t size; /* of the back end's own struct, which starts with a `graphics` */
    bool (*attach)(graphics *g, const fsc_interop_desc *desc);
    void (*detach)(graphics *g, bool usable);
    context_state (*context)(graphics *g);
    /* The CUDA device that the context is on, or what keeps the two from sharing memory. */
    bool (*cuda_device)(graphics *g, const cuda_driver *cu, int *device, obstacle *why);
    const storage_api *buffers, *images; /* the second is NULL only if graphics.no_images says why */
} graphics_api;

struct graphics {
    const graphics_api *api;
    uint64_t thread;        /* where the context was last seen in use */
    bool unrelated_context; /* OpenGL: at the last look, a context outside the share group was current */
    cu_context
        bound_context; /* Direct3D 9: the caller's CUDA context, which alone can share with the device */
    char renderer[160];
    char error[200];
    bool out_of_memory;    /* goes with `error` */
    bool unsuitable;       /* goes with `error`: the way that the caller made the buffer rules the call out */
    const char *no_images; /* why it cannot share them, or NULL */
    int max_image_side;
    unsigned stray_error; /* one that the caller's own calls had left pending */
};

static inline const storage_api *storage_calls(const graphics *g, const graphics_buffer *b)
{
    return b->kind == SHARE_BUFFER ? g->api->buffers : g->api->images;
}

extern const graphics_api graphics_gl;
#ifdef _WIN32
extern const graphics_api graphics_d3d11, graphics_d3d9;
#endif

bool graphics_is_software(const char *renderer);

#endif
