#include "lifecycle.h"

#include <stdlib.h>

/* With `b` NULL, only the context. */
static observation observe(session *s, const buffer *b)
{
    graphics *g = s->graphics;
    observation seen = {.context = g->api->context(g), .error = g->error};
    seen.on_its_thread = seen.context == CONTEXT_USABLE || os_thread_id() == g->thread;
    seen.unrelated_context = g->unrelated_context;
    if (b && seen.context == CONTEXT_USABLE)
        storage_calls(g, &b->storage)->inspect(g, &b->storage, &seen);
    return seen;
}

static fsc_status find(session *s, share_handle handle, rule_id stale_rule, buffer **out, observation *seen)
{
    resource *found;
    TRY(track_find(&s->tracker, handle.id, stale_rule, &found));
    TRY(track_check_kind(&s->tracker, found, handle.image));
    *out = (buffer *)found;
    *seen = observe(s, *out);
    return FSC_OK;
}

fsc_status lifecycle_find(session *s, share_handle handle, buffer **out, observation *seen)
{
    return find(s, handle, RULE_STALE_HANDLE, out, seen);
}

static void drop_storage(session *s, buffer *b)
{
    if (b->storage.ours)
        session_event(s, is_image(b) ? "delete-image" : "delete-buffer");
    storage_calls(s->graphics, &b->storage)->drop(s->graphics, &b->storage);
}

/* Makes the graphics object, or takes hold of the caller's. Nothing is held after a failure. */
static fsc_status acquire_storage(session *s, buffer *b, const share_request *request)
{
    graphics *g = s->graphics;
    const storage_api *calls = storage_calls(g, &b->storage);
    if (!b->storage.ours && !calls->adopt(g, &b->storage)) {
        g->unsuitable = true;
        return session_graphics_failed(s, &b->state);
    }
    fsc_status status = request->check(s, b, request->desc);
    if (status == FSC_OK && b->storage.ours && !calls->allocate(g, &b->storage, request->size))
        status = session_graphics_failed(s, &b->state);
    if (status != FSC_OK)
        calls->drop(g, &b->storage);
    return status;
}

static fsc_status acquire_and_register(session *s, buffer *b, const share_request *request)
{
    TRY(acquire_storage(s, b, request));
    const fsc_status status = transfer_register(s, b);
    if (status != FSC_OK)
        drop_storage(s, b);
    return status;
}

fsc_status lifecycle_may_register(session *s, const void *out, const char *label)
{
    if (out && s->graphics)
        return FSC_OK;
    REPORT(&s->reporter, RULE_BAD_ARGUMENT, label, NULL, "%s",
           out ? "this fsc_interop was opened with FSC_GRAPHICS_NONE" : "`out` is NULL");
    return FSC_ERROR_ARGUMENT;
}

fsc_status lifecycle_register(session *s, const share_request *request, uint64_t *id)
{
    graphics_buffer storage = request->storage;
    const char *label = request->label ? request->label : share_kind_name(storage.kind);
    storage.ours = !storage.native.gl && !storage.native.d3d && !storage.variable;
    if (storage.variable)
        storage.native.d3d = *storage.variable;
    const observation seen = observe(s, NULL);
    TRY(track_check_context(&s->tracker, &seen, request->label, s->opened_at));
    if (!storage.ours) {
        const name_observation named = storage_calls(s->graphics, &storage)->identify(s->graphics, &storage);
        TRY(track_check_register(&s->tracker, storage.native, &named, label));
    }

    buffer *b = calloc(1, sizeof *b);
    if (!b || !track_add(&s->tracker, &b->state, label)) {
        free(b);
        return REPORT(&s->reporter, RULE_OUT_OF_MEMORY, request->label, NULL, "no host memory is left");
    }
    b->storage = storage;
    track_shaped(&b->state, storage.kind, 0, 0);
    if (!storage.ours)
        track_name_known(&b->state);
    b->keep_contents = request->keep_contents;
    const fsc_status status = acquire_and_register(s, b, request);
    if (status == FSC_OK) {
        *id = b->state.id;
    } else {
        track_remove(&s->tracker, &b->state);
        free(b);
    }
    return status;
}

fsc_status lifecycle_resize(session *s, buffer *b, share_size size)
{
    if (b->storage.native.d3d && !b->storage.ours && !b->storage.variable)
        return REPORT(&s->reporter, RULE_BAD_ARGUMENT, b->state.label, b->state.registered_at,
                      "resizing replaces a Direct3D %s, so register yours through `d3d_variable`",
                      share_kind_name(b->storage.kind));
    TRY(transfer_check_can_copy(s, b));
    transfer_check_untouched(s, b);
    transfer_unregister(s, b, true);
    if (!storage_calls(s->graphics, &b->storage)->allocate(s->graphics, &b->storage, size))
        return session_graphics_failed(s, &b->state);
    return transfer_register(s, b);
}

/* Takes it apart in the right order, as far as what is left of its context allows. */
static fsc_status destroy(session *s, buffer *b, const observation *seen)
{
    resource *state = &b->state;
    const fsc_status status = track_check_intact(&s->tracker, state, seen);
    const bool alive = seen->context != CONTEXT_MISSING && seen->context != CONTEXT_DESTROYED;
    if (alive && state->mapped)
        transfer_unmap(s, &state, 1, NULL);
    transfer_check_untouched(s, b);
    const double start = os_seconds();
    transfer_unregister(s, b, alive);
    if (status == FSC_OK)
        track_released_cleanly(&s->tracker, state, b->storage.ours, os_seconds() - start);
    if (alive)
        drop_storage(s, b);
    track_remove(&s->tracker, state);
    free(b);
    return status;
}

fsc_status lifecycle_release(session *s, share_handle handle)
{
    buffer *b;
    observation seen;
    TRY(find(s, handle, RULE_DOUBLE_RELEASE, &b, &seen));
    TRY(track_check_release(&s->tracker, &b->state, &seen));
    return destroy(s, b, &seen);
}

bool lifecycle_may_close(session *s)
{
    const resource *left = handles_any(&s->tracker.resources);
    if (!left)
        return true;
    const observation seen = observe(s, NULL);
    return seen.context != CONTEXT_ELSEWHERE || track_check_release(&s->tracker, left, &seen) == FSC_OK;
}

void lifecycle_close(session *s)
{
    for (buffer *b; (b = handles_any(&s->tracker.resources));) {
        const observation seen = observe(s, b);
        if (seen.context == CONTEXT_USABLE)
            track_report_leak(&s->tracker, &b->state);
        destroy(s, b, &seen);
    }
}
