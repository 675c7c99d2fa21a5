/* Mapping and unmapping, and asking for what is mapped. */
#include "driver_query.h"
#include "gl_copy.h"
#include "shadow.h"
#include "streams.h"

#include <string.h>

static bool listed_before(const cu_resource *handles, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (handles[i] == handles[index])
            return true;
    return false;
}

static void expect_all(call *c)
{
    const cu_resource *handles = call_pointer(c, 2);
    for (unsigned i = 0; handles && i < call_unsigned(c, 1); i++)
        shared_expect(handles[i], RULE_STALE_HANDLE);
}

/* One resource of a map or an unmap, which the driver has answered. */
static void judge(shared *s, const call *c, bool mapping, bool repeated, cu_stream stream)
{
    enum { CAPTURE_UNSUPPORTED = 900 };
    resource *const batch[] = {&s->state, &s->state};
    const observation seen = {.mapped_by_graphics = mapping && s->storage.mapped};
    findings_note_error(driver_error_of(c).text);
    if (!call_error(c) && !s->storage.mapped && !repeated && s->state.mapped != mapping)
        s->blame.blamed = false;
    shared_judge_context(s, c);
    if (!findings_call_explained() && seen.mapped_by_graphics && !s->state.mapped)
        track_check_graphics_use(shared_tracker(s), &s->state, true, s->graphics_mapped_at,
                                 "CUDA maps it too");
    if (!findings_call_explained())
        (mapping ? track_check_map : track_check_unmap)(shared_tracker(s), batch, repeated, &seen);
    if (!findings_call_explained() && call_error(c) == CAPTURE_UNSUPPORTED && !driver_is_capturing(stream))
        report(findings_about(&s->blame), (finding){RULE_MAP_IN_CAPTURE, s->state.label},
               "another stream is being captured into a graph, in a mode that forbids this call on every "
               "stream");
    if (!findings_call_explained())
        track_check_stream(shared_tracker(s), &s->state, call_error(c) == CAPTURE_UNSUPPORTED);
    if (call_error(c))
        return;
    if (mapping) {
        track_mapped(shared_tracker(s), &s->state, NULL);
        memset(s->uses, 0, sizeof s->uses);
        s->asked = false;
        gl_copy_drop(s);
    } else {
        streams_check_unmap(s, stream);
        s->shadow.open = false;
        track_unmapped(shared_tracker(s), &s->state);
    }
}

static void open_shadow(shared *s, cu_stream stream)
{
    cu_pointer pointer;
    size_t bytes;
    if (findings_board->deep && s->state.kind == SHARE_BUFFER &&
        !driver()->cuGraphicsResourceGetMappedPointer(&pointer, &bytes, s->handle))
        shadow_open(s, pointer, bytes, stream);
}

static void unmapping(call *c)
{
    const cu_resource *handles = call_pointer(c, 2);
    expect_all(c);
    for (unsigned i = 0; handles && i < call_unsigned(c, 1); i++) {
        shared *s = shared_by_handle(handles[i]);
        if (s)
            shadow_close(s, streams_argument(c, 3));
    }
}

/* A call that fails over one resource leaves the others, too, as the program does not expect. */
static void mute_batch(const call *c)
{
    const cu_resource *handles = call_pointer(c, 2);
    for (unsigned i = 0; handles && i < call_unsigned(c, 1); i++) {
        shared *s = shared_by_handle(handles[i]);
        if (s && !s->blame.blamed && call_unsigned(c, 1) > 1)
            s->blame = (blame){.blamed = true, .muted = s->blame.muted, .rule = RULE_DRIVER_ERROR};
    }
}

/* at: COUNT_MAP or COUNT_UNMAP. */
static void mapped_or_unmapped(call *c)
{
    const cu_resource *handles = call_pointer(c, 2);
    const bool mapping = c->hook->at[0] == COUNT_MAP;
    shared *first = NULL;
    findings_board->calls[c->hook->at[0]]++;
    if (driver_is_gone(c))
        return;
    for (unsigned i = 0; handles && i < call_unsigned(c, 1); i++) {
        shared *s = shared_by_handle(handles[i]);
        if (s)
            judge(s, c, mapping, call_error(c) && listed_before(handles, i), streams_argument(c, 3));
        if (s && mapping && !call_error(c))
            open_shadow(s, streams_argument(c, 3));
        first = first ? first : s;
    }
    if (first || !shared_may_be_unknown())
        driver_report_failure(c, first ? &first->blame : NULL, first ? first->state.label : NULL, NULL);
    if (call_error(c) && findings_call_blamed())
        mute_batch(c);
}

static void give_pointer(shared *s, cu_pointer *pointer, const size_t *bytes)
{
    if (!pointer)
        return;
    s->real = *pointer;
    if (s->shadow.open)
        *pointer = s->shadow.start;
    const cu_pointer end = *pointer + (bytes ? *bytes : s->storage.bytes);
    shared_forget_memory(*pointer, end);
    s->start = *pointer;
    s->end = end;
    s->asked = true;
}

static void unmapping_by_name(call *c)
{
    shared *s = shared_by_legacy_name(call_unsigned(c, c->hook->at[1]));
    if (s)
        shadow_close(s, streams_argument(c, c->hook->at[2]));
}

/* at: COUNT_MAP or COUNT_UNMAP, the name, the stream. */
static void mapped_or_unmapped_by_name(call *c)
{
    const bool mapping = c->hook->at[0] == COUNT_MAP;
    shared *s = shared_by_legacy_name(call_unsigned(c, c->hook->at[1]));
    findings_board->calls[c->hook->at[0]]++;
    if (driver_is_gone(c))
        return;
    /* The unmaps have no twin for per-thread streams, so which default is meant cannot be known. */
    if (s && !mapping && !call_word(c, c->hook->at[2]))
        streams_finished(PER_THREAD_STREAM);
    if (s)
        judge(s, c, mapping, false, streams_argument(c, c->hook->at[2]));
    if (s && mapping && !call_error(c)) {
        cu_pointer *pointer = call_pointer(c, 1);
        const size_t *bytes = call_pointer(c, 2);
        if (pointer && bytes)
            shadow_open(s, *pointer, *bytes, streams_argument(c, c->hook->at[2]));
        give_pointer(s, pointer, bytes);
    }
    if (s || !shared_may_be_unknown())
        driver_report_failure(c, s ? &s->blame : NULL, s ? s->state.label : NULL,
                              s ? NULL : "the buffer is not registered");
}

/* at: the resource. */
static void expect_one(call *c)
{
    shared_expect(call_pointer(c, c->hook->at[0]), RULE_STALE_HANDLE);
}

/* The resource, if the call went well. */
static shared *check_answer(const call *c, bool wants_buffer)
{
    shared *s = shared_by_handle(call_pointer(c, c->hook->at[0]));
    if (!s || !call_error(c) || driver_is_gone(c))
        return call_error(c) ? NULL : s;
    findings_note_error(driver_error_of(c).text);
    if (wants_buffer != (s->state.kind == SHARE_BUFFER))
        REPORT(findings_about(&s->blame), RULE_WRONG_RESOURCE_KIND, s->state.label, s->state.registered_at,
               "a %s has no %s", share_kind_name(s->state.kind),
               wants_buffer ? "pointer, only an array" : "array, only a pointer");
    else
        track_check_mapped(shared_tracker(s), &s->state,
                           wants_buffer ? "is asked for its pointer" : "is asked for its array");
    driver_report_failure(c, &s->blame, s->state.label, NULL);
    return NULL;
}

static void gave_pointer(call *c)
{
    shared *s = check_answer(c, true);
    if (s)
        give_pointer(s, call_pointer(c, 1), call_pointer(c, 2));
}

static void gave_array(call *c)
{
    shared *s = check_answer(c, false);
    void *const *array = call_pointer(c, 1);
    if (!call_error(c) && array)
        shared_note_array(s, *array);
}

/* at: the resource, or 0 if the first argument is a name. */
static void flags_set(call *c)
{
    shared *s =
        c->hook->at[0] ? shared_by_handle(call_pointer(c, 1)) : shared_by_legacy_name(call_unsigned(c, 1));
    if (s && !call_error(c))
        s->access = call_unsigned(c, 2);
    if (s)
        driver_report_failure(c, &s->blame, s->state.label,
                              s->state.mapped ? "because it is mapped; set the flags before the map" : NULL);
}

STREAM_HOOK(cuGraphicsMapResources, , _ptsz, 3000, .before = expect_all, .after = mapped_or_unmapped,
            .at = {COUNT_MAP})
STREAM_HOOK(cuGraphicsUnmapResources, , _ptsz, 3000, .before = unmapping, .after = mapped_or_unmapped,
            .at = {COUNT_UNMAP})
STREAM_HOOK(cuGLMapBufferObject, _v2, _ptds, 3020, .after = mapped_or_unmapped_by_name, .at = {COUNT_MAP, 3})
STREAM_HOOK(cuGLMapBufferObjectAsync, _v2, _ptsz, 3020, .after = mapped_or_unmapped_by_name,
            .at = {COUNT_MAP, 3, 4})
CUDA_HOOK(cuGLUnmapBufferObject, , 2000, .before = unmapping_by_name, .after = mapped_or_unmapped_by_name,
          .at = {COUNT_UNMAP, 1})
CUDA_HOOK(cuGLUnmapBufferObjectAsync, , 2030, .before = unmapping_by_name,
          .after = mapped_or_unmapped_by_name, .at = {COUNT_UNMAP, 1, 2})
CUDA_HOOK(cuGraphicsResourceGetMappedPointer, _v2, 3020, .before = expect_one, .after = gave_pointer,
          .at = {3})
CUDA_HOOK(cuGraphicsSubResourceGetMappedArray, , 3000, .before = expect_one, .after = gave_array, .at = {2})
CUDA_HOOK(cuGraphicsResourceGetMappedMipmappedArray, , 5000, .before = expect_one, .after = gave_array,
          .at = {2})
CUDA_HOOK(cuGraphicsResourceSetMapFlags, _v2, 6050, .before = expect_one, .after = flags_set, .at = {1})
CUDA_HOOK(cuGraphicsResourceSetMapFlags, , 3000, .before = expect_one, .after = flags_set, .at = {1})
CUDA_HOOK(cuGLSetBufferObjectMapFlags, , 2030, .after = flags_set)
