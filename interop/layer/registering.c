/* Registering and unregistering. */
#include "driver_query.h"
#include "shadow.h"
#include "track/formats.h"

#include <stdlib.h>

typedef struct {
    share_kind kind;
    unsigned name;
    GLenum target;
    char label[LABEL_SIZE];
} subject;

/* at: the place for the handle, the name, an image's target. */
static subject subject_of(const call *c)
{
    const GLenum target = call_unsigned(c, c->hook->at[2]);
    subject s = {!c->hook->at[2]             ? SHARE_BUFFER
                 : target == GL_RENDERBUFFER ? SHARE_RENDERBUFFER
                                             : SHARE_TEXTURE,
                 call_unsigned(c, c->hook->at[1]), target};
    shared_label(s.kind, s.name, s.label);
    return s;
}

static bool is_on_a_cuda_device(void)
{
    unsigned count = 0;
    int device;
    return !driver()->cuGLGetDevices ||
           (!driver()->cuGLGetDevices(&count, &device, 1, CULIST_ALL) && count > 0);
}

static void explain_name(const subject *s, finding about)
{
    for (share_kind other = SHARE_BUFFER; other <= SHARE_RENDERBUFFER; other++)
        if (gl_exists(other, s->name)) {
            about.rule = RULE_WRONG_RESOURCE_KIND;
            report(findings_about(NULL), about, "there is no such %s; that name is a %s's",
                   share_kind_name(s->kind), share_kind_name(other));
            return;
        }
    about.fix = "Make it, bind it once and give it storage, in this context or one that shares with it, "
                "before registering it.";
    report(findings_about(NULL), about, "there is no such %s in the current context",
           share_kind_name(s->kind));
}

static void explain_refusal(const call *c, const subject *s)
{
    findings_note_error(driver_error_of(c).text);
    finding about = {RULE_BAD_ARGUMENT, s->label};
    if (!contexts_current()) {
        about.rule = RULE_WRONG_THREAD;
        report(findings_about(NULL), about, "no OpenGL context is current on this thread");
        return;
    }
    const bool may_ask = gl_open().version > 0;
    if (call_error(c) != INVALID_CONTEXT && call_error(c) != CUE_INVALID_GRAPHICS_CONTEXT &&
        !is_on_a_cuda_device()) {
        about.rule = RULE_WRONG_DEVICE;
        report(findings_about(NULL), about, "OpenGL is on %s, which CUDA cannot share with",
               gl.GetString ? (const char *)gl.GetString(GL_RENDERER) : "a device");
    } else if (may_ask && !gl_exists(s->kind, s->name)) {
        explain_name(s, about);
    } else if (may_ask && s->kind == SHARE_BUFFER && gl_describe(s->kind, 0, s->name).bytes == 0) {
        about.fix = "Call glBufferData before registering it.";
        report(findings_about(NULL), about, "it has no storage yet");
    } else if (may_ask && s->kind != SHARE_BUFFER &&
               (s->kind == SHARE_RENDERBUFFER || gl_bound(s->target) == s->name)) {
        /* Binding a texture to find out would raise an error if its target is another. */
        const gl_storage storage = gl_describe(s->kind, s->target, s->name);
        findings_about(NULL);
        if (storage.size[0] > 0)
            track_check_gl_format(&findings_tracker, s->label, (unsigned)storage.format);
    }
    driver_report_failure(c, NULL, s->label, NULL);
}

static void start_clock(call *c)
{
    c->started_at = os_seconds();
}

static void add(const call *c, const subject *what, double seconds)
{
    const cu_resource *handle = call_pointer(c, c->hook->at[0]);
    share_group *group = contexts_current();
    shared *s = calloc(1, sizeof *s), *spent = handle ? shared_by_handle(*handle) : NULL;
    if (spent)
        shared_remove(spent);
    const fsc_native native = {.gl = what->name, .d3d = group ? &group->kinds[what->kind] : NULL};
    shared *twin = group ? shared_by_name(group, what->kind, what->name) : NULL;
    tracker *t = shared_tracker(NULL);
    if (twin)
        track_check_register(t, native, &(name_observation){.wanted = what->kind}, what->label);
    const bool blamed = twin && findings_call_blamed();
    if (blamed)
        findings_withdraw_leak(&twin->leak); /* the new handle has most likely overwritten it */
    if (!s || !track_add(t, &s->state, what->label)) {
        free(s);
        return;
    }
    s->handle = handle ? *handle : NULL;
    s->name = what->name;
    s->target = what->target;
    s->group = group;
    s->context = cuda_contexts_current();
    s->thread = os_thread_id();
    s->blame.muted = blamed;
    s->access = handle && what->kind == SHARE_BUFFER ? call_unsigned(c, 3) : 0;
    if (group && gl_open().version && gl_exists(what->kind, s->name))
        s->storage = gl_describe(what->kind, what->target, s->name);
    track_shaped(&s->state, what->kind, s->storage.size[0], s->storage.size[1]);
    track_registered(&s->state, native,
                     s->state.kind == SHARE_BUFFER ? s->storage.bytes
                                                   : (size_t)s->storage.size[0] * (size_t)s->storage.size[1],
                     seconds);
    if (s->storage.size[0] > 0)
        track_check_gl_format(t, what->label, (unsigned)s->storage.format);
    if (!blamed)
        s->leak = findings_post_leak(RULE_LEAKED_REGISTRATION, what->label,
                                     "it was still registered when the program ended");
}

static void registered(call *c)
{
    const double seconds = os_seconds() - c->started_at;
    const subject what = subject_of(c);
    findings_board->calls[COUNT_REGISTER]++;
    if (!call_error(c)) {
        add(c, &what, seconds);
        return;
    }
    shared_note_failed_registration();
    if (!driver_is_gone(c))
        explain_refusal(c, &what);
}

/* at: 1 if the argument is a name. A handle that is spent crashes the driver, so that is said first. */
static void unregistering(call *c)
{
    const shared *s = c->hook->at[0]       ? shared_by_legacy_name(call_unsigned(c, 1))
                      : call_pointer(c, 1) ? shared_expect(call_pointer(c, 1), RULE_DOUBLE_RELEASE)
                                           : NULL;
    findings_board->calls[COUNT_UNREGISTER]++;
    c->note = s ? s->state.id : 0;
    start_clock(c);
}

static void unregistered(call *c)
{
    const double seconds = os_seconds() - c->started_at;
    shared *s = handles_find(&findings_tracker.resources, c->note);
    if (!s) {
        if (!shared_may_be_unknown())
            driver_report_failure(c, NULL, NULL, "it is not registered");
        return;
    }
    findings_note_error(driver_error_of(c).text);
    findings_withdraw_leak(&s->leak);
    shared_judge_context(s, c);
    if (!findings_call_explained())
        track_check_release(shared_tracker(s), &s->state, &(observation){0});
    driver_report_failure(c, &s->blame, s->state.label, NULL);
    if (call_error(c))
        return;
    track_released_cleanly(shared_tracker(s), &s->state, false, seconds);
    shadow_free(s);
    shared_remove(s);
}

/* at: the flag for the board. */
static void out_of_sight(call *c)
{
    findings_board->unseen |= (unsigned)c->hook->at[0];
}

CUDA_HOOK(cuGraphicsGLRegisterBuffer, , 3000, .before = start_clock, .after = registered, .at = {1, 2})
CUDA_HOOK(cuGraphicsGLRegisterImage, , 3000, .before = start_clock, .after = registered, .at = {1, 2, 3})
CUDA_HOOK(cuGLRegisterBufferObject, , 2000, .before = start_clock, .after = registered, .at = {0, 1})
CUDA_HOOK(cuGraphicsUnregisterResource, , 3000, .before = unregistering, .after = unregistered)
CUDA_HOOK(cuGLUnregisterBufferObject, , 2000, .before = unregistering, .after = unregistered, .at = {1})
CUDA_HOOK(cuImportExternalMemory, , 10000, .before = out_of_sight, .at = {UNSEEN_EXTERNAL})
CUDA_HOOK(cuImportExternalSemaphore, , 10000, .before = out_of_sight, .at = {UNSEEN_EXTERNAL})
CUDA_HOOK(cuGraphicsEGLRegisterImage, , 7000, .before = out_of_sight, .at = {UNSEEN_EGL_IMAGE})
CUDA_HOOK(cuGraphicsVDPAURegisterVideoSurface, , 3010, .before = out_of_sight, .at = {UNSEEN_EGL_IMAGE})
CUDA_HOOK(cuGraphicsVDPAURegisterOutputSurface, , 3010, .before = out_of_sight, .at = {UNSEEN_EGL_IMAGE})
