#include "surfaces.h"

#include "cuda_uses.h"
#include "driver_query.h"
#include "streams.h"

#include <stdlib.h>

typedef enum { SURFACE, TEXTURE } view_kind;
static const char *const kind_names[] = {"surface object", "texture object"};

typedef struct view {
    struct view *next;
    view_kind kind;
    word handle;
    uint64_t resource; /* 0 if it shows ordinary memory */
    bool used_in_a_map;
    board_post *doubt;
} view;

static view *views;

/* A CUDA_RESOURCE_DESC has its array or pointer in its second word. */
static shared *subject_of(const call *c)
{
    const word *description = call_pointer(c, 2);
    return description ? cuda_owner_of(description[1]) : NULL;
}

static void forget(view_kind kind, word handle)
{
    view **link = &views;
    while (*link && ((*link)->kind != kind || (*link)->handle != handle))
        link = &(*link)->next;
    view *found = *link;
    *link = found ? found->next : NULL;
    free(found);
}

static void creating(call *c)
{
    enum { LAST_ARRAY_KIND = 1 }; /* CU_RESOURCE_TYPE_MIPMAPPED_ARRAY */
    const word *description = call_pointer(c, 2);
    shared *s = subject_of(c);
    if (s && !s->state.mapped)
        cuda_check_use(s, description[1], c->hook->name, NULL);
    if (!s && description && (unsigned)description[0] <= LAST_ARRAY_KIND)
        shared_check_released_array(description[1], c->hook->name);
}

/* at: the kind. */
static void created(call *c)
{
    if (call_error(c))
        return;
    const shared *s = subject_of(c);
    const view made = {NULL, (view_kind)c->hook->at[0], *(const word *)call_pointer(c, 1),
                       s && s->state.mapped ? s->state.id : 0};
    forget(made.kind, made.handle); /* one that went with its context */
    view *v = malloc(sizeof *v);
    if (!v)
        return;
    *v = made;
    v->next = views;
    views = v;
}

static void destroyed(call *c)
{
    if (!call_error(c))
        forget((view_kind)c->hook->at[0], call_word(c, 1));
}

static shared *resource_of(const view *v)
{
    return handles_find(&findings_tracker.resources, v->resource);
}

typedef enum { OUT_OF_REACH, IN_A_MAP, NOT_SHARED } view_state;

static view_state state_of(const view *v)
{
    const shared *s = resource_of(v);
    if (s)
        return s->state.mapped ? IN_A_MAP : OUT_OF_REACH;
    return shared_was_released(v->resource) ? OUT_OF_REACH : NOT_SHARED;
}

/* A surface and a texture object can have the same handle. If using one of them is no mistake, that one is
 * taken to be meant. */
static view *find(word handle)
{
    view *found = NULL;
    for (view *v = views; v; v = v->next)
        if (v->handle == handle && (!found || state_of(v) > state_of(found)))
            found = v;
    return found;
}

/* `s` is NULL if the object has been unregistered. */
static void report_use(const signature *kernel, const view *v, shared *s)
{
    char text[LABEL_SIZE + 64];
    TEXT_SET(text, "kernel '%s'", kernel->name);
    if (!s) {
        shared_report_released(v->resource, text, kind_names[v->kind]);
        return;
    }
    TEXT_ADD(text, " is handed its %s", kind_names[v->kind]);
    track_report_late_use(shared_tracker(s), &s->state, text);
}

static void use_outside_a_map(signature *kernel, unsigned index, view *v, shared *s)
{
    const bool certain = kernel->handles_in_a_map >> index & 1;
    if (!certain && (v->used_in_a_map || kernel->doubt))
        return;
    board_post **doubt = certain ? NULL : &kernel->doubt;
    findings_hold_back(doubt);
    report_use(kernel, v, s);
    findings_hold_back(NULL);
    if (doubt) {
        kernel->doubted_word = index;
        v->doubt = *doubt;
    }
}

void surfaces_check_argument(signature *kernel, word value, unsigned index, cu_stream stream)
{
    const uint64_t bit = index < 64 ? (uint64_t)1 << index : 0;
    if (!bit || (kernel->not_handles & bit))
        return;
    view *v = find(value);
    shared *s = v ? resource_of(v) : NULL;
    const bool doubted = kernel->doubt && kernel->doubted_word == index;
    if (!v) {
        kernel->not_handles |= bit;
        findings_withdraw(doubted ? kernel->doubt : NULL);
    }
    if (!v || state_of(v) == NOT_SHARED)
        return;
    if (!s || (!s->state.mapped && !driver_is_capturing(stream))) {
        use_outside_a_map(kernel, index, v, s);
        return;
    }
    findings_withdraw(doubted ? NULL : v->doubt);
    kernel->handles_in_a_map |= bit;
    v->used_in_a_map = true;
    if (!driver_is_capturing(stream))
        streams_use(s, stream);
}

static void gave_level(call *c)
{
    shared *s = call_error(c) ? NULL : cuda_owner_of(call_word(c, 2));
    if (!call_error(c))
        shared_note_array(s, *(void **)call_pointer(c, 1));
}

/* Its handle may be that of an array which a map once gave. */
static void made_array(call *c)
{
    if (!call_error(c))
        shared_note_array(NULL, *(void **)call_pointer(c, 1));
}

CUDA_HOOK(cuSurfObjectCreate, , 5000, .before = creating, .after = created, .at = {SURFACE})
CUDA_HOOK(cuTexObjectCreate, , 5000, .before = creating, .after = created, .at = {TEXTURE})
CUDA_HOOK(cuSurfObjectDestroy, , 5000, .after = destroyed, .at = {SURFACE})
CUDA_HOOK(cuTexObjectDestroy, , 5000, .after = destroyed, .at = {TEXTURE})
CUDA_HOOK(cuMipmappedArrayGetLevel, , 5000, .after = gave_level)
CUDA_HOOK(cuArrayCreate, _v2, 3020, .after = made_array)
CUDA_HOOK(cuArray3DCreate, _v2, 3020, .after = made_array)
CUDA_HOOK(cuMipmappedArrayCreate, , 5000, .after = made_array)
CUDA_HOOK(cuExternalMemoryGetMappedMipmappedArray, , 10000, .after = made_array)
