#include "shared.h"

#include "driver_query.h"
#include "gl_copy.h"

#include <ctype.h>
#include <stdlib.h>

/* Each has the same place as in the tracker's list. */
static struct {
    cu_resource handle;
    uint64_t id;
    cu_pointer start;
    void *arrays[MOST_ARRAYS];
    blame blame;
} released[COUNT(findings_tracker.released)];
static size_t released_count;
static bool registration_failed;

bool shared_any(void)
{
    return findings_tracker.resources.live > 0;
}

shared *shared_by_handle(cu_resource handle)
{
    EACH_SHARED (s)
        if (handle && s->handle == handle)
            return s;
    return NULL;
}

shared *shared_by_name(const share_group *group, share_kind kind, unsigned name)
{
    shared *found = NULL;
    EACH_SHARED (s) {
        const bool same = name && s->name == name && s->state.kind == kind && s->group == group;
        if (same && !s->deleted && !s->blame.muted && (!found || s->state.mapped))
            found = s;
    }
    return found;
}

shared *shared_by_legacy_name(unsigned name)
{
    const share_group *current = contexts_current();
    shared *elsewhere = NULL;
    EACH_SHARED (s) {
        if (s->handle || s->name != name)
            continue;
        if (s->group == current)
            return s;
        elsewhere = s;
    }
    return elsewhere;
}

void shared_note_failed_registration(void)
{
    registration_failed = true;
}

bool shared_may_be_unknown(void)
{
    return registration_failed || (findings_board->unseen & UNSEEN_EGL_IMAGE);
}

shared *shared_expect(cu_resource handle, rule_id rule)
{
    shared *found = shared_by_handle(handle);
    if (found ||
        (findings_board->unseen & UNSEEN_EGL_IMAGE)) /* whose handles may be those of released ones */
        return found;
    if (!handle && !registration_failed)
        REPORT(findings_about(NULL), RULE_STALE_HANDLE, NULL, NULL,
               "the resource is null: it was never registered, or has been unregistered");
    for (size_t age = 1; handle && age <= MIN(released_count, COUNT(released)); age++) {
        const size_t i = (released_count - age) % COUNT(released);
        if (released[i].handle != handle)
            continue;
        findings_about(&released[i].blame);
        track_report_stale(&findings_tracker, released[i].id, rule);
        findings_about(NULL);
        break;
    }
    return NULL;
}

tracker *shared_tracker(shared *s)
{
    findings_about(s ? &s->blame : NULL);
    return &findings_tracker;
}

void shared_label(share_kind kind, unsigned name, char label[LABEL_SIZE])
{
    static const GLenum identifiers[] = {GL_BUFFER, GL_TEXTURE, GL_RENDERBUFFER};
    char own[LABEL_SIZE - sizeof "renderbuffer 4294967295 ()"] = "";
    if (contexts_current() && gl_open().version >= 43 && gl_exists(kind, name))
        gl.GetObjectLabel(identifiers[kind], name, sizeof own, NULL, own);
    for (char *each = own; *each; each++)
        *each = iscntrl((unsigned char)*each) ? '?' : *each;
    text_format(label, LABEL_SIZE, *own ? "%s %u (%s)" : "%s %u", share_kind_name(kind), name, own);
}

void shared_remove(shared *s)
{
    const size_t place = released_count++ % COUNT(released);
    released[place].handle = s->handle;
    released[place].id = s->state.id;
    released[place].start = s->start;
    memcpy(released[place].arrays, s->arrays, sizeof s->arrays);
    released[place].blame = (blame){.muted = s->blame.muted};
    findings_withdraw_leak(&s->leak);
    gl_copy_drop(s);
    track_remove(shared_tracker(NULL), &s->state);
    free(s);
}

/* Which context ended is not always certain, so a later use of these is left to the driver to refuse. */
void shared_forget_context(cuda_context ended)
{
    EACH_SHARED (s) {
        if (!cuda_contexts_match(s->context, ended))
            continue;
        s->handle = NULL;
        s->blame.muted = true;
        shared_remove(s);
    }
}

void shared_forget_memory(cu_pointer start, cu_pointer end)
{
    EACH_SHARED (s)
        if (s->start < end && start < s->end)
            s->start = s->end = 0;
    for (size_t i = 0; i < COUNT(released); i++)
        if (released[i].start >= start && released[i].start < end)
            released[i].start = 0;
}

bool shared_any_released(void)
{
    return released_count > 0;
}

/* Memory is also made by calls that have no hook. */
static bool is_unknown_to_the_driver(cu_pointer address)
{
    unsigned type;
    return driver_memory_type(address, &type) && !type;
}

static void report_released(size_t place, const char *user, const char *what)
{
    const released_object *was = &findings_tracker.released[place];
    REPORT(findings_about(&released[place].blame), RULE_WRITE_AFTER_UNMAP, was->label, was->where,
           "%s is handed its %s after it was unregistered", user, what);
}

void shared_check_released_pointer(word value, const char *user)
{
    for (size_t i = 0; value && i < MIN(released_count, COUNT(released)); i++)
        if (released[i].start == value && is_unknown_to_the_driver(value))
            report_released(i, user, "pointer");
}

void shared_check_released_array(word array, const char *user)
{
    if (!array || (findings_board->unseen & UNSEEN_EGL_IMAGE)) /* whose arrays come from calls with no hook */
        return;
    for (size_t i = 0; i < MIN(released_count, COUNT(released)); i++)
        for (int j = 0; j < MOST_ARRAYS; j++)
            if ((word)released[i].arrays[j] == array)
                report_released(i, user, "array");
}

bool shared_was_released(uint64_t id)
{
    for (size_t i = 0; id && i < COUNT(released); i++)
        if (released[i].id == id)
            return !released[i].blame.muted;
    return false;
}

void shared_report_released(uint64_t id, const char *user, const char *what)
{
    for (size_t i = 0; i < COUNT(released); i++)
        if (released[i].id == id)
            report_released(i, user, what);
}

void shared_note_array(shared *owner, void *array)
{
    int place = MOST_ARRAYS - 1;
    EACH_SHARED (s)
        for (int i = 0; i < MOST_ARRAYS; i++)
            if (s->arrays[i] == array) {
                s->arrays[i] = NULL;
                place = s == owner ? i : place;
            }
    for (size_t i = 0; i < COUNT(released); i++)
        for (int j = 0; j < MOST_ARRAYS; j++)
            if (released[i].arrays[j] == array)
                released[i].arrays[j] = NULL;
    if (!owner)
        return;
    memmove(owner->arrays + 1, owner->arrays, (size_t)place * sizeof *owner->arrays);
    owner->arrays[0] = array;
}

/* Only a call that failed is judged, since drivers differ in what they let another context do. */
void shared_judge_context(shared *s, const call *c)
{
    if (!call_error(c) || !s->group || driver_is_gone(c))
        return;
    if (s->group == contexts_current()) {
        if (call_error(c) == INVALID_CONTEXT && s->thread != os_thread_id())
            report(findings_about(&s->blame),
                   (finding){RULE_WRONG_THREAD, s->state.label, NULL, s->state.registered_at,
                             .fix = "Call cuCtxSetCurrent, or cudaSetDevice, on this thread first."},
                   "this thread has its OpenGL context, but not its CUDA context");
        return;
    }
    const bool destroyed = s->group->contexts == 0;
    const observation seen = {.context = destroyed ? CONTEXT_DESTROYED : CONTEXT_ELSEWHERE,
                              .on_its_thread = s->thread == os_thread_id()};
    track_check_context(shared_tracker(s), &seen, s->state.label,
                        destroyed ? s->group->ended_at : s->state.registered_at);
    if (findings_call_blamed())
        findings_withdraw_leak(&s->leak);
}
