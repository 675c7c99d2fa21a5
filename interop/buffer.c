/* The buffer's state machine: every rule, once, for every path and graphics API. */
#include "buffer.h"

#include <stdlib.h>

/* Registrations in a row from one call site, each mapped once, that make a habit. */
#define CHURN_ROUNDS 3

static fsc_status report_context(session *s, context_state state, const char *label, const char *earlier)
{
    const char *api = s->graphics->api->name;
    switch (state) {
    case CONTEXT_USABLE:
        return FSC_OK;
    case CONTEXT_ELSEWHERE:
        return REPORT(s, RULE_WRONG_THREAD, label, earlier, "%s",
                      os_thread_id() == s->graphics->thread
                          ? "its graphics context is no longer current on this thread"
                          : "this call came from another thread than the one that has its graphics context");
    case CONTEXT_MISSING:
        return REPORT(s, RULE_CONTEXT_DESTROYED_FIRST, label, earlier,
                      "its %s context was destroyed, or is no longer current, while it is still registered",
                      api);
    case CONTEXT_LOST:
        return report(&s->reporter,
                      (finding){RULE_DEVICE_LOST, label, s->where, earlier, s->graphics->error, NULL},
                      "its %s device was lost, reset or removed", api);
    default:
        return REPORT(s, RULE_CONTEXT_DESTROYED_FIRST, label, earlier,
                      "its %s %s while it is still registered", api,
                      state == CONTEXT_DISOWNED ? "device was released" : "context was destroyed");
    }
}

static fsc_status report_native(session *s, const buffer *b, native_state state, size_t bytes)
{
    switch (state) {
    case NATIVE_INTACT:
        return FSC_OK;
    case NATIVE_DELETED:
        return REPORT(s, RULE_BUFFER_DELETED_FIRST, b->label, b->registered_at,
                      "the %s buffer was deleted while it is still registered", s->graphics->api->name);
    case NATIVE_REPLACED:
        return REPORT(s, RULE_BUFFER_REALLOCATED, b->label, b->registered_at,
                      "it was registered with %zu bytes, and has since been reallocated with %zu",
                      b->storage.bytes, bytes);
    default:
        return report_context(s, CONTEXT_DESTROYED, b->label, b->registered_at);
    }
}

static fsc_status find(session *s, fsc_buffer handle, buffer **out)
{
    *out = handles_find(&s->buffers, handle.id);
    if (*out)
        return FSC_OK;
    session_report_stale(s, handle.id, RULE_STALE_HANDLE);
    return FSC_ERROR_MISUSE;
}

/* A live handle, on the right thread, to a buffer that is as it was registered. */
static fsc_status find_usable(session *s, fsc_buffer handle, buffer **out)
{
    TRY(find(s, handle, out));
    buffer *b = *out;
    graphics *g = s->graphics;
    size_t bytes = 0;
    TRY(report_context(s, g->api->context(g), b->label, b->registered_at));
    if (!b->registered)
        return REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL,
                      "its last resize failed; resize it again or release it");
    native_state state = g->api->inspect(g, &b->storage, &bytes);
    return report_native(s, b, state, bytes);
}

/* ---- Register and release ---- */

static churn *churn_of(session *s, const buffer *b)
{
    for (size_t i = 0; i < COUNT(s->churn); i++)
        if (s->churn[i].where == b->registered_at && s->churn[i].bytes == b->storage.bytes)
            return &s->churn[i];
    return NULL;
}

static void note_churn(session *s, const buffer *b, double unregister_seconds)
{
    churn *habit = churn_of(s, b);
    if (b->maps != 1) {
        if (habit)
            *habit = (churn){0};
        return;
    }
    if (!habit) {
        habit = &s->churn[s->churn_count++ % COUNT(s->churn)];
        *habit = (churn){.where = b->registered_at, .bytes = b->storage.bytes};
    }
    /* The first registration also pays for starting the driver's interop, so it is left out. */
    if (habit->rounds++ > 0)
        habit->seconds += b->register_seconds + unregister_seconds;
    if (habit->rounds >= CHURN_ROUNDS)
        REPORT(
            s, RULE_REGISTER_EVERY_FRAME, b->label, b->registered_at,
            "it was registered, mapped once and released %u times in a row, at a cost of %.3f ms each time",
            habit->rounds, 1e3 * habit->seconds / (habit->rounds - 1));
}

static fsc_status refuse_twin(session *s, const buffer *b)
{
    for (size_t i = 0; i < s->buffers.capacity; i++) {
        const buffer *other = s->buffers.slots[i].object;
        if (other && other->storage.native.gl == b->storage.native.gl &&
            other->storage.native.d3d == b->storage.native.d3d)
            return REPORT(s, RULE_DOUBLE_REGISTER, b->label, other->registered_at,
                          "this buffer is already registered, as '%s'", other->label);
    }
    return FSC_OK;
}

/* Makes the graphics buffer, or takes hold of the caller's. Nothing is held after a failure. */
static fsc_status acquire_storage(session *s, buffer *b, size_t bytes)
{
    graphics *g = s->graphics;
    fsc_status status = FSC_OK;
    if (b->storage.ours) {
        if (bytes == 0)
            return REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL,
                          "give `bytes` to have a buffer made, or one of your own");
        if (!g->api->allocate(g, &b->storage, bytes))
            status = session_graphics_failed(s, b->label);
    } else {
        TRY(refuse_twin(s, b));
        if (!g->api->adopt(g, &b->storage))
            return REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL, "%s", g->error);
        if (b->storage.bytes < MAX(bytes, 1))
            status =
                REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL,
                       "the buffer holds %zu bytes, and needs at least %zu", b->storage.bytes, MAX(bytes, 1));
    }
    if (status != FSC_OK)
        g->api->drop(g, &b->storage);
    return status;
}

static fsc_status enrol(session *s, buffer *b, size_t bytes)
{
    TRY(acquire_storage(s, b, bytes));
    b->used = b->storage.bytes;
    double start = os_seconds();
    fsc_status status = transfer_register(s, b);
    b->register_seconds = os_seconds() - start;
    if (status == FSC_OK && !(b->id = handles_add(&s->buffers, b)))
        status = REPORT(s, RULE_OUT_OF_MEMORY, b->label, NULL, "no host memory is left");
    if (status != FSC_OK) {
        transfer_unregister(s, b, true);
        if (b->storage.ours)
            session_event(s, "delete-buffer");
        s->graphics->api->drop(s->graphics, &b->storage);
    }
    return status;
}

static fsc_status register_buffer(session *s, fsc_buffer *out, const fsc_buffer_desc *given, size_t size)
{
    fsc_buffer_desc desc;
    TRY(session_take_desc(s, &desc, sizeof desc, given, size));
    if (!out || !s->graphics)
        return REPORT(s, RULE_BAD_ARGUMENT, desc.label, NULL, "%s",
                      out ? "this fsc_interop was opened with FSC_GRAPHICS_NONE" : "`out` is NULL");
    TRY(report_context(s, s->graphics->api->context(s->graphics), desc.label, s->opened_at));
    buffer *b = calloc(1, sizeof *b);
    if (!b)
        return REPORT(s, RULE_OUT_OF_MEMORY, desc.label, NULL, "no host memory is left");
    TEXT_SET(b->label, "%s", desc.label ? desc.label : "buffer");
    b->registered_at = s->where;
    b->keep_contents = desc.keep_contents != 0;
    b->storage = (graphics_buffer){.native = desc.native, .variable = desc.d3d_variable};
    if (desc.d3d_variable)
        b->storage.native.d3d = *desc.d3d_variable;
    b->storage.ours = !desc.native.gl && !desc.native.d3d && !desc.d3d_variable;
    fsc_status status = enrol(s, b, desc.bytes);
    if (status == FSC_OK)
        out->id = b->id;
    else
        free(b);
    return status;
}

fsc_status fsc_buffer_register_at(fsc_interop *io, fsc_buffer *out, const fsc_buffer_desc *desc,
                                  size_t desc_size, const char *where)
{
    if (out)
        out->id = 0;
    WITH_SESSION(io, where, register_buffer(s, out, desc, desc_size));
}

/* Takes a buffer apart in the right order, as far as what is left of its context allows. */
static fsc_status destroy(session *s, buffer *b, context_state context)
{
    graphics *g = s->graphics;
    fsc_status status = report_context(s, context, b->label, b->registered_at);
    bool alive = context != CONTEXT_MISSING && context != CONTEXT_DESTROYED;
    if (context == CONTEXT_USABLE && b->registered) {
        size_t bytes = 0;
        native_state state = g->api->inspect(g, &b->storage, &bytes);
        status = report_native(s, b, state, bytes);
        alive = state != NATIVE_CONTEXT_REPLACED;
    }
    if (alive && b->mapped)
        transfer_unmap(s, &b, 1, false);
    deep_check_untouched(s, b);
    double start = os_seconds();
    transfer_unregister(s, b, alive);
    if (status == FSC_OK)
        note_churn(s, b, os_seconds() - start);
    if (alive) {
        if (b->storage.ours)
            session_event(s, "delete-buffer");
        g->api->drop(g, &b->storage);
    }
    session_bury(s, b->id, b->label);
    handles_remove(&s->buffers, b->id);
    free(b);
    return status;
}

static fsc_status release(session *s, fsc_buffer handle)
{
    buffer *b = handles_find(&s->buffers, handle.id);
    if (!b)
        return session_report_stale(s, handle.id, RULE_DOUBLE_RELEASE);
    context_state context = s->graphics->api->context(s->graphics);
    /* In both cases the context may yet come back, and the buffer with it. */
    if (context == CONTEXT_ELSEWHERE || context == CONTEXT_MISSING)
        return report_context(s, context, b->label, b->registered_at);
    if (b->mapped && context == CONTEXT_USABLE)
        return REPORT(s, RULE_UNREGISTER_WHILE_MAPPED, b->label, b->mapped_at,
                      "it is still mapped, so it was not released");
    return destroy(s, b, context);
}

fsc_status fsc_buffer_release_at(fsc_interop *io, fsc_buffer buffer, const char *where)
{
    if (buffer.id == 0)
        return FSC_OK;
    WITH_SESSION(io, where, release(s, buffer));
}

bool buffers_may_close(session *s)
{
    const buffer *b = handles_any(&s->buffers);
    if (!b || s->graphics->api->context(s->graphics) != CONTEXT_ELSEWHERE)
        return true;
    report_context(s, CONTEXT_ELSEWHERE, b->label, b->registered_at);
    return false;
}

void buffers_close(session *s)
{
    for (buffer *b; (b = handles_any(&s->buffers));) {
        context_state context = s->graphics->api->context(s->graphics);
        if (context == CONTEXT_USABLE)
            REPORT(s, RULE_LEAKED_REGISTRATION, b->label, b->registered_at,
                   "the buffer registered at %s was never released%s; releasing it now",
                   b->registered_at ? b->registered_at : "an unknown place",
                   b->mapped ? ", and is still mapped" : "");
        destroy(s, b, context);
    }
}

static fsc_status resize(session *s, fsc_buffer handle, size_t bytes)
{
    buffer *b;
    TRY(find(s, handle, &b));
    graphics *g = s->graphics;
    size_t now = 0;
    TRY(report_context(s, g->api->context(g), b->label, b->registered_at));
    native_state state = g->api->inspect(g, &b->storage, &now);
    if (state != NATIVE_REPLACED)
        TRY(report_native(s, b, state, now));
    if (b->mapped)
        return REPORT(s, RULE_UNREGISTER_WHILE_MAPPED, b->label, b->mapped_at,
                      "it is still mapped, so it was not resized");
    if (bytes == 0)
        return REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL, "a buffer cannot have 0 bytes");
    if (b->storage.native.d3d && !b->storage.ours && !b->storage.variable)
        return REPORT(s, RULE_BAD_ARGUMENT, b->label, b->registered_at,
                      "resizing replaces a Direct3D buffer, so register yours through `d3d_variable`");
    transfer_unregister(s, b, true);
    if (!g->api->allocate(g, &b->storage, bytes))
        return session_graphics_failed(s, b->label);
    b->used = bytes;
    return transfer_register(s, b);
}

fsc_status fsc_buffer_resize_at(fsc_interop *io, fsc_buffer buffer, size_t bytes, const char *where)
{
    WITH_SESSION(io, where, resize(s, buffer, bytes));
}

/* ---- Each frame ---- */

static fsc_status use(session *s, fsc_buffer handle, size_t bytes)
{
    buffer *b;
    TRY(find(s, handle, &b));
    if (b->mapped)
        return REPORT(s, RULE_BAD_ARGUMENT, b->label, b->mapped_at, "say how much is in use before the map");
    if (bytes > b->storage.bytes)
        return REPORT(s, RULE_BUFFER_OVERRUN, b->label, b->registered_at,
                      "it holds %zu bytes, and %zu would be written", b->storage.bytes, bytes);
    b->used = bytes;
    return FSC_OK;
}

fsc_status fsc_buffer_use_at(fsc_interop *io, fsc_buffer buffer, size_t bytes, const char *where)
{
    WITH_SESSION(io, where, use(s, buffer, bytes));
}

static fsc_status check_batch(session *s, size_t count, const void *handles)
{
    if (count >= 1 && count <= FSC_MAX_BATCH && handles)
        return FSC_OK;
    REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "give an array of 1 to %d buffers; this is %s of %zu",
           FSC_MAX_BATCH, handles ? "one" : "a NULL one", count);
    return FSC_ERROR_ARGUMENT;
}

static bool listed_before(buffer *const *batch, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (batch[i] == batch[index])
            return true;
    return false;
}

static fsc_status refuse_capture(session *s, const buffer *b, void *stream)
{
    return launches_capturing(s, stream)
               ? REPORT(s, RULE_MAP_IN_CAPTURE, b->label, NULL, "the stream is being captured into a graph")
               : FSC_OK;
}

static fsc_status map(session *s, size_t count, const fsc_buffer *handles, void *stream, void **pointers)
{
    buffer *batch[FSC_MAX_BATCH];
    void *mapped[FSC_MAX_BATCH];
    TRY(check_batch(s, count, handles));
    if (!pointers)
        return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "`pointers` is NULL");
    for (size_t i = 0; i < count; i++) {
        TRY(find_usable(s, handles[i], &batch[i]));
        if (batch[i]->mapped)
            return REPORT(s, RULE_DOUBLE_MAP, batch[i]->label, batch[i]->mapped_at, "it is already mapped");
        if (listed_before(batch, i))
            return REPORT(s, RULE_DOUBLE_MAP, batch[i]->label, NULL, "it is listed twice in this call");
    }
    if (s->lost)
        return FSC_ERROR_LOST;
    TRY(refuse_capture(s, batch[0], stream));
    TRY(transfer_map(s, batch, count, stream, mapped));
    for (size_t i = 0; i < count; i++) {
        batch[i]->mapped_at = s->where;
        batch[i]->maps++;
        pointers[i] = mapped[i];
    }
    return FSC_OK;
}

fsc_status fsc_buffers_map_at(fsc_interop *io, size_t count, const fsc_buffer *buffers, void *stream,
                              void **pointers, const char *where)
{
    WITH_SESSION(io, where, map(s, count, buffers, stream, pointers));
}

static fsc_status unmap(session *s, size_t count, const fsc_buffer *handles)
{
    buffer *batch[FSC_MAX_BATCH];
    fsc_status damage = FSC_OK;
    TRY(check_batch(s, count, handles));
    graphics *g = s->graphics;
    for (size_t i = 0; i < count; i++) {
        TRY(find(s, handles[i], &batch[i]));
        buffer *b = batch[i];
        TRY(report_context(s, g->api->context(g), b->label, b->registered_at));
        if (!b->mapped || listed_before(batch, i))
            return REPORT(s, RULE_UNMAP_UNMAPPED, b->label, b->unmapped_at, "%s",
                          b->mapped ? "it is listed twice in this call"
                          : b->maps ? "it is already unmapped"
                                    : "it has never been mapped");
        if (b->stream != batch[0]->stream)
            return REPORT(s, RULE_BAD_ARGUMENT, b->label, b->mapped_at,
                          "it was mapped on another stream than '%s'; unmap them in separate calls",
                          batch[0]->label);
        /* A buffer that was damaged while mapped is still unmapped, or it could never be released. */
        size_t bytes = 0;
        native_state state = g->api->inspect(g, &b->storage, &bytes);
        if (state != NATIVE_INTACT)
            damage = report_native(s, b, state, bytes);
    }
    TRY(refuse_capture(s, batch[0], batch[0]->stream));
    for (size_t i = 0; i < count; i++)
        batch[i]->unmapped_at = s->where;
    TRY(transfer_unmap(s, batch, count, damage == FSC_OK));
    return damage;
}

fsc_status fsc_buffers_unmap_at(fsc_interop *io, size_t count, const fsc_buffer *buffers, const char *where)
{
    WITH_SESSION(io, where, unmap(s, count, buffers));
}

static fsc_status find_readable(session *s, fsc_buffer handle, const void *destination, buffer **out)
{
    TRY(find_usable(s, handle, out));
    const buffer *b = *out;
    if (!b->mapped && destination)
        return FSC_OK;
    if (b->mapped)
        REPORT(s, RULE_DRAW_WHILE_MAPPED, b->label, b->mapped_at, "it is still mapped, so %s may not read it",
               s->graphics->api->name);
    else
        REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL, "the destination is NULL");
    return b->mapped ? FSC_ERROR_MISUSE : FSC_ERROR_ARGUMENT;
}

static fsc_status for_draw(session *s, fsc_buffer handle, fsc_native *out)
{
    buffer *b;
    TRY(find_readable(s, handle, out, &b));
    *out = b->storage.native;
    return FSC_OK;
}

fsc_status fsc_buffer_for_draw_at(fsc_interop *io, fsc_buffer buffer, fsc_native *out, const char *where)
{
    if (out)
        *out = (fsc_native){0};
    WITH_SESSION(io, where, for_draw(s, buffer, out));
}

static fsc_status read_back(session *s, fsc_buffer handle, void *to, size_t bytes)
{
    buffer *b;
    TRY(find_readable(s, handle, to, &b));
    if (bytes > b->storage.bytes)
        return REPORT(s, RULE_BAD_ARGUMENT, b->label, NULL, "it holds %zu bytes, and %zu were asked for",
                      b->storage.bytes, bytes);
    if (bytes && !s->graphics->api->download(s->graphics, &b->storage, to, bytes))
        return session_graphics_failed(s, b->label);
    return FSC_OK;
}

fsc_status fsc_buffer_read_at(fsc_interop *io, fsc_buffer buffer, void *to, size_t bytes, const char *where)
{
    WITH_SESSION(io, where, read_back(s, buffer, to, bytes));
}
