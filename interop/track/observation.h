/* What the graphics side looks like at the moment of a call. */
#ifndef FSC_OBSERVATION_H
#define FSC_OBSERVATION_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CONTEXT_USABLE,
    CONTEXT_ELSEWHERE, /* alive for all we know, but not for this thread to use now */
    CONTEXT_MISSING, /* no longer current on its own thread, and the API cannot say whether it still exists */
    CONTEXT_DESTROYED,
    CONTEXT_DISOWNED, /* Direct3D: only our own references keep the device alive */
    CONTEXT_LOST      /* Direct3D: removed or reset */
} context_state;

typedef enum { SHARE_BUFFER, SHARE_TEXTURE, SHARE_RENDERBUFFER } share_kind;

typedef enum { NATIVE_INTACT, NATIVE_DELETED, NATIVE_REPLACED } native_state;

typedef struct {
    context_state context;
    bool on_its_thread;     /* the call comes from the thread where the context was last in use */
    bool unrelated_context; /* the current GL context is outside the share group */
    const char *error;      /* the API's own, with CONTEXT_LOST */
    native_state native;
    size_t bytes;            /* the buffer's size now, with NATIVE_REPLACED or `fixed_size` */
    int width, height;       /* likewise, an image's */
    bool other_format;       /* than an image was registered in */
    bool fixed_size;         /* it was made by glBufferStorage or glTexStorage2D */
    bool mapped_by_graphics; /* by glMapBuffer or its kin, and not persistently */
} observation;

/* What a name that is about to be registered stands for. OpenGL numbers each kind of object on its own, so
 * one name can be a buffer's and a texture's. */
typedef struct {
    share_kind wanted;
    bool is_that_kind;
    bool made_by_library; /* that object was made by some fsc_interop */
    char other_kinds[96]; /* such as "a texture or a program"; may be empty */
    const char *target;   /* the texture target that was asked for, if the texture has another */
    const char *fix;      /* or NULL for the rule's own */
} name_observation;

#endif
