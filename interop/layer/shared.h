/* The objects that the program has registered. */
#ifndef FSC_SHARED_H
#define FSC_SHARED_H

#include "contexts.h"
#include "cuda_contexts.h"
#include "gl_query.h"
#include "hook.h"

#define MOST_USES 4   /* streams that use one resource within a map */
#define MOST_ARRAYS 8 /* levels and layers of one image */
#define MOST_FOLLOWERS 12

/* Work on a mapped resource that is not known to have finished. */
typedef struct {
    const char *where; /* NULL in a free place */
    int count;
    struct {
        word id;
        bool blocking;
    } followers[MOST_FOLLOWERS]; /* its own stream, then the streams and events that come after it */
} pending_use;

/* What deep checks give the program in place of the buffer. */
typedef struct {
    cu_pointer start; /* 0 if there is none */
    size_t bytes;
    uint32_t poison;            /* for a map that discards */
    bool open;                  /* it holds the contents, in this map */
    cu_pointer real;            /* which the driver gave for this map */
    const char *used_at;        /* the last launch or copy that was handed it */
    char user[LABEL_SIZE + 16]; /* of the call in progress, or empty */
} buffer_shadow;

/* What deep checks have read of the buffer since its last map. */
typedef struct {
    unsigned char **pages; /* NULL if nothing */
    size_t count;
    bool reported;
} host_copy;

enum { ACCESS_READ_ONLY = 1, ACCESS_DISCARD = 2 }; /* as the flags of a registration and of a map have them */

typedef struct {
    resource state;     /* first, so that what the tracker finds is this */
    cu_resource handle; /* NULL with the cuGL...BufferObject calls, which go by name */
    unsigned name;
    bool deleted;  /* by OpenGL, so the name may be another object's */
    GLenum target; /* of an image */
    share_group *group;
    cuda_context context;
    uint64_t thread;
    gl_storage storage;
    const char *graphics_mapped_at;
    blame blame;
    leak *leak;

    cu_pointer start, end; /* as last given to the program */
    cu_pointer real;       /* what the driver gave then */
    bool asked;            /* for that, in this map */
    unsigned access;
    buffer_shadow shadow;
    host_copy copy;
    void *arrays[MOST_ARRAYS];
    pending_use uses[MOST_USES];
} shared;

/* Visits each as `s`, which may be removed on the way. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_SHARED(s)                                                                                       \
    for (size_t slot = 0; slot < findings_tracker.resources.capacity; slot++)                                \
        for (shared *s = findings_tracker.resources.slots[slot].object; s; s = NULL)
// NOLINTEND(bugprone-macro-parentheses)

bool shared_any(void);
shared *shared_by_handle(cu_resource handle);
/* Of two registrations of one object, the one that is mapped. */
shared *shared_by_name(const share_group *group, share_kind kind, unsigned name);
shared *shared_by_legacy_name(unsigned name);
/* As shared_by_handle, but one that is null or was released is reported under `rule`. */
shared *shared_expect(cu_resource handle, rule_id rule);
void shared_note_failed_registration(void);
/* The program may hold a handle that is not listed here: its registration failed, or is of a kind that is not
 * watched. */
bool shared_may_be_unknown(void);

/* Its kind and number, and what the program calls it. */
void shared_label(share_kind kind, unsigned name, char label[LABEL_SIZE]);

void shared_remove(shared *s);
void shared_forget_context(cuda_context ended);
/* Those addresses now belong to something else. */
void shared_forget_memory(cu_pointer start, cu_pointer end);
bool shared_any_released(void);
/* Reports `user` if the value is the pointer of a buffer that has been unregistered. */
void shared_check_released_pointer(word value, const char *user);
/* Likewise for an image. It must be passed as an array, since any host pointer may take over that address. */
void shared_check_released_array(word array, const char *user);
bool shared_was_released(uint64_t id); /* lately, so that a use of it can still be reported */
void shared_report_released(uint64_t id, const char *user, const char *what); /* such as "surface object" */
void shared_note_array(shared *owner, void *array); /* with NULL, it belongs to something else */

/* Reports what the context has to do with a call's failure. */
void shared_judge_context(shared *s, const call *c);
/* The tracker, ready to report on `s` at the present call. */
tracker *shared_tracker(shared *s);

#endif
