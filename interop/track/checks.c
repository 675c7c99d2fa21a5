/* What is allowed in each state: every rule of the lifecycle, once, for every path and graphics API. */
#include "tracker.h"

const char *share_kind_name(share_kind kind)
{
    return kind == SHARE_BUFFER ? "buffer" : kind == SHARE_TEXTURE ? "texture" : "renderbuffer";
}

fsc_status track_report_stale(tracker *t, uint64_t id, rule_id rule)
{
    for (size_t i = 0; id && i < COUNT(t->released); i++)
        if (t->released[i].id == id)
            return REPORT(t->reporter, rule, t->released[i].label, t->released[i].where,
                          "it was already released, through this handle or a copy of it");
    return REPORT(t->reporter, rule, NULL, NULL, "the handle %s",
                  id ? "was released long ago, or belongs to another fsc_interop"
                     : "is zero; did making it fail?");
}

fsc_status track_find(tracker *t, uint64_t id, rule_id stale_rule, resource **out)
{
    *out = handles_find(&t->resources, id);
    if (*out)
        return FSC_OK;
    track_report_stale(t, id, stale_rule);
    return FSC_ERROR_MISUSE;
}

fsc_status track_check_kind(tracker *t, const resource *r, bool given_as_image)
{
    if (given_as_image == (r->kind != SHARE_BUFFER))
        return FSC_OK;
    return REPORT(t->reporter, RULE_WRONG_RESOURCE_KIND, r->label, r->registered_at,
                  "it is a %s, and its handle was given as %s", share_kind_name(r->kind),
                  given_as_image ? "an image's" : "a buffer's");
}

fsc_status track_check_context(tracker *t, const observation *seen, const char *label, const char *earlier)
{
    switch (seen->context) {
    case CONTEXT_USABLE:
        return FSC_OK;
    case CONTEXT_ELSEWHERE:
        return REPORT(t->reporter, RULE_WRONG_THREAD, label, earlier, "%s",
                      seen->unrelated_context
                          ? "the current OpenGL context does not share objects with that of the open"
                      : seen->on_its_thread
                          ? "its graphics context is no longer current on this thread"
                          : "this call came from another thread than the one that has its graphics context");
    case CONTEXT_MISSING:
        return REPORT(t->reporter, RULE_CONTEXT_DESTROYED_FIRST, label, earlier,
                      "its %s context was destroyed, or is no longer current, while it is still registered%s",
                      t->api,
                      seen->unrelated_context ? "; the current one does not share objects with it" : "");
    case CONTEXT_LOST:
        return report(t->reporter, (finding){RULE_DEVICE_LOST, label, NULL, earlier, seen->error, NULL},
                      "its %s device was lost, reset or removed", t->api);
    default:
        return REPORT(t->reporter, RULE_CONTEXT_DESTROYED_FIRST, label, earlier,
                      "its %s %s while it is still registered", t->api,
                      seen->context == CONTEXT_DISOWNED ? "device was released" : "context was destroyed");
    }
}

static fsc_status check_own_context(tracker *t, const resource *r, const observation *seen)
{
    return track_check_context(t, seen, r->label, r->registered_at);
}

static fsc_status report_reallocated_image(tracker *t, const resource *r, const observation *seen)
{
    return REPORT(t->reporter, RULE_BUFFER_REALLOCATED, r->label, r->registered_at,
                  "the %s was registered at %d x %d, and has since been reallocated at %d x %d%s",
                  share_kind_name(r->kind), r->width, r->height, seen->width, seen->height,
                  seen->other_format ? " in another format" : "");
}

static fsc_status check_native(tracker *t, const resource *r, const observation *seen)
{
    switch (seen->native) {
    case NATIVE_DELETED:
        return REPORT(t->reporter, RULE_BUFFER_DELETED_FIRST, r->label, r->registered_at,
                      "the %s %s was deleted while it is still registered", t->api, share_kind_name(r->kind));
    case NATIVE_REPLACED:
        if (r->kind != SHARE_BUFFER)
            return report_reallocated_image(t, r, seen);
        return REPORT(t->reporter, RULE_BUFFER_REALLOCATED, r->label, r->registered_at,
                      "it was registered with %zu bytes, and has since been reallocated with %zu", r->bytes,
                      seen->bytes);
    default:
        return FSC_OK;
    }
}

fsc_status track_check_intact(tracker *t, const resource *r, const observation *seen)
{
    TRY(check_own_context(t, r, seen));
    return r->registered ? check_native(t, r, seen) : FSC_OK;
}

static fsc_status check_not_mapped_by_graphics(tracker *t, const resource *r, const observation *seen)
{
    return seen->mapped_by_graphics ? REPORT(t->reporter, RULE_MAPPED_BY_GRAPHICS, r->label, NULL,
                                             "it is still mapped by glMapBuffer or glMapBufferRange")
                                    : FSC_OK;
}

static fsc_status check_usable(tracker *t, const resource *r, const observation *seen)
{
    TRY(track_check_intact(t, r, seen));
    TRY(check_not_mapped_by_graphics(t, r, seen));
    return r->registered ? FSC_OK
                         : REPORT(t->reporter, RULE_BAD_ARGUMENT, r->label, NULL,
                                  "its last resize failed; resize it again or release it");
}

static const resource *find_native(const tracker *t, share_kind kind, fsc_native native)
{
    for (size_t i = 0; i < t->resources.capacity; i++) {
        const resource *r = t->resources.slots[i].object;
        if (r && r->kind == kind && r->native.gl == native.gl && r->native.d3d == native.d3d)
            return r;
    }
    return NULL;
}

fsc_status track_check_register(tracker *t, fsc_native native, const name_observation *seen,
                                const char *label)
{
    const resource *twin = find_native(t, seen->wanted, native);
    const char *kind = share_kind_name(seen->wanted);
    const bool may_be_meant = twin ? twin->caller_has_name : seen->is_that_kind && !seen->made_by_library;
    if (*seen->other_kinds && !may_be_meant)
        return report(t->reporter, (finding){RULE_WRONG_RESOURCE_KIND, label, .fix = seen->fix},
                      "`native` names %s, and no %s %s of yours", seen->other_kinds, t->api,
                      seen->target                   ? seen->target
                      : seen->wanted == SHARE_BUFFER ? "vertex buffer"
                                                     : kind);
    if (twin)
        return REPORT(t->reporter, RULE_DOUBLE_REGISTER, label, twin->registered_at,
                      "this %s is already registered, as '%s'", kind, twin->label);
    if (seen->made_by_library)
        return REPORT(t->reporter, RULE_DOUBLE_REGISTER, label, NULL,
                      "this %s was made and registered by another fsc_interop", kind);
    return FSC_OK;
}

fsc_status track_check_use(tracker *t, const resource *r, size_t bytes)
{
    if (r->mapped)
        return REPORT(t->reporter, RULE_BAD_ARGUMENT, r->label, r->mapped_at,
                      "say how much is in use before the map");
    if (bytes > r->bytes)
        return REPORT(t->reporter, RULE_BUFFER_OVERRUN, r->label, r->registered_at,
                      "it holds %zu bytes, and %zu would be written", r->bytes, bytes);
    return FSC_OK;
}

static bool listed_before(resource *const *batch, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (batch[i] == batch[index])
            return true;
    return false;
}

fsc_status track_check_map(tracker *t, resource *const *batch, size_t index, const observation *seen)
{
    const resource *r = batch[index];
    TRY(check_usable(t, r, seen));
    if (r->mapped)
        return REPORT(t->reporter, RULE_DOUBLE_MAP, r->label, r->mapped_at, "it is already mapped");
    if (listed_before(batch, index))
        return REPORT(t->reporter, RULE_DOUBLE_MAP, r->label, NULL, "it is listed twice in this call");
    return FSC_OK;
}

/* A buffer that was damaged while mapped may still be unmapped, or it could never be released. */
fsc_status track_check_unmap(tracker *t, resource *const *batch, size_t index, const observation *seen)
{
    const resource *r = batch[index];
    TRY(check_own_context(t, r, seen));
    if (!r->mapped || listed_before(batch, index))
        return REPORT(t->reporter, RULE_UNMAP_UNMAPPED, r->label, r->unmapped_at, "%s",
                      r->mapped ? "it is listed twice in this call"
                      : r->maps ? "it is already unmapped"
                                : "it has never been mapped");
    if (r->stream != batch[0]->stream)
        return REPORT(t->reporter, RULE_BAD_ARGUMENT, r->label, r->mapped_at,
                      "it was mapped on another stream than '%s'; unmap them in separate calls",
                      batch[0]->label);
    return check_not_mapped_by_graphics(t, r, seen);
}

fsc_status track_check_stream(tracker *t, const resource *r, bool capturing)
{
    return capturing ? REPORT(t->reporter, RULE_MAP_IN_CAPTURE, r->label, NULL,
                              "the stream is being captured into a graph")
                     : FSC_OK;
}

fsc_status track_check_graphics_read(tracker *t, const resource *r, const observation *seen)
{
    TRY(check_usable(t, r, seen));
    return r->mapped ? REPORT(t->reporter, RULE_DRAW_WHILE_MAPPED, r->label, r->mapped_at,
                              "it is still mapped, so %s may not read it", t->api)
                     : FSC_OK;
}

/* `fixed` says what keeps it from having the new size, and is empty if nothing does. */
static fsc_status check_resize(tracker *t, const resource *r, const char *fixed, const observation *seen)
{
    TRY(check_own_context(t, r, seen));
    if (seen->native != NATIVE_REPLACED) /* which a resize mends */
        TRY(check_native(t, r, seen));
    if (*fixed)
        return REPORT(t->reporter, RULE_BAD_ARGUMENT, r->label, r->registered_at,
                      "%s; release it, and register a new %s", fixed, share_kind_name(r->kind));
    return r->mapped ? REPORT(t->reporter, RULE_UNREGISTER_WHILE_MAPPED, r->label, r->mapped_at,
                              "it is still mapped, so it was not resized")
                     : FSC_OK;
}

fsc_status track_check_resize(tracker *t, const resource *r, size_t bytes, const observation *seen)
{
    char fixed[80] = "";
    if (seen->fixed_size && bytes != seen->bytes)
        TEXT_SET(fixed, "glBufferStorage fixed its size at %zu bytes", seen->bytes);
    return check_resize(t, r, fixed, seen);
}

fsc_status track_check_image_resize(tracker *t, const resource *r, int width, int height,
                                    const observation *seen)
{
    char fixed[80] = "";
    if (seen->fixed_size && (width != seen->width || height != seen->height || seen->other_format))
        TEXT_SET(fixed, "glTexStorage2D fixed its format, and its size at %d x %d", seen->width,
                 seen->height);
    return check_resize(t, r, fixed, seen);
}

fsc_status track_check_release(tracker *t, const resource *r, const observation *seen)
{
    /* In both cases the context may yet come back, and the buffer with it. */
    if (seen->context == CONTEXT_ELSEWHERE || seen->context == CONTEXT_MISSING)
        return check_own_context(t, r, seen);
    if (r->mapped && seen->context == CONTEXT_USABLE)
        return REPORT(t->reporter, RULE_UNREGISTER_WHILE_MAPPED, r->label, r->mapped_at,
                      "it is still mapped, so it was not released");
    return FSC_OK;
}

fsc_status track_check_graphics_use(tracker *t, const resource *r, bool mapped_by_graphics,
                                    const char *graphics_mapped_at, const char *use)
{
    if (r->mapped)
        return REPORT(t->reporter, RULE_DRAW_WHILE_MAPPED, r->label, r->mapped_at,
                      "CUDA still has it mapped, and %s", use);
    return mapped_by_graphics ? REPORT(t->reporter, RULE_MAPPED_BY_GRAPHICS, r->label, graphics_mapped_at,
                                       "%s still has it mapped, and %s", t->api, use)
                              : FSC_OK;
}

fsc_status track_check_mapped(tracker *t, const resource *r, const char *use)
{
    const finding about = {RULE_WRITE_AFTER_UNMAP, r->label,
                           .earlier = r->maps ? r->unmapped_at : r->registered_at, .fix = "Map it first."};
    return r->mapped ? FSC_OK : report(t->reporter, about, "it %s while it is not mapped", use);
}

void track_report_late_use(tracker *t, const resource *r, const char *use)
{
    REPORT(t->reporter, RULE_WRITE_AFTER_UNMAP, r->label, r->unmapped_at, "%s %s", use,
           r->mapped ? "from an earlier map, and the buffer has moved since" : "after the unmap");
}

void track_report_unordered(tracker *t, const resource *r, const char *used_at)
{
    REPORT(t->reporter, RULE_UNORDERED_STREAM, r->label, used_at,
           "it was used on another stream, and nothing makes this unmap wait for that");
}

void track_report_leak(tracker *t, const resource *r)
{
    REPORT(t->reporter, RULE_LEAKED_REGISTRATION, r->label, r->registered_at,
           "the %s registered at %s was never released%s; releasing it now", share_kind_name(r->kind),
           r->registered_at ? r->registered_at : "an unknown place",
           r->mapped ? ", and is still mapped" : "");
}
