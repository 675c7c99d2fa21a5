/* Opening, closing and entering an fsc_interop. */
#include "session.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* The open sessions, so that a closed fsc_interop is refused like any other stale handle. */
static os_mutex registry_lock = OS_MUTEX_INIT;
static handle_table registry;

static session *find(fsc_interop *io)
{
    os_lock(&registry_lock);
    session *s = handles_find(&registry, (uintptr_t)io);
    os_unlock(&registry_lock);
    return s;
}

static fsc_status report_closed(fsc_interop *io, rule_id rule, const char *where)
{
    reporter to_stderr = {0};
    return report(&to_stderr, (finding){.rule = rule, .where = where}, "this fsc_interop %s",
                  io ? "was already closed" : "is NULL; did the open fail?");
}

static fsc_status push_context(session *s)
{
    if (!s->context)
        return FSC_OK;
    cu_result result = s->cu.cuCtxPushCurrent(s->context);
    s->pushed = result == 0;
    return session_check(s, result, "cuCtxPushCurrent");
}

static void pop_context(session *s)
{
    cu_context popped;
    if (s->pushed)
        CU(s, cuCtxPopCurrent, &popped);
    s->pushed = false;
}

fsc_status session_enter(fsc_interop *io, const char *where, session **out)
{
    session *s = *out = find(io);
    if (!s) {
        report_closed(io, RULE_STALE_HANDLE, where);
        return FSC_ERROR_MISUSE;
    }
    os_lock(&s->lock);
    s->where = where;
    fsc_status status = push_context(s);
    /* With CUDA lost, the graphics side can still be drawn from and cleaned up. */
    if (status == FSC_OK || s->lost)
        return FSC_OK;
    os_unlock(&s->lock);
    return status;
}

fsc_status session_leave(session *s, fsc_status status)
{
    if (s->graphics && s->graphics->stray_error) {
        REPORT(s, RULE_UNCHECKED_ERROR, NULL, NULL, "an earlier OpenGL call, not this one, left error 0x%04X",
               s->graphics->stray_error);
        s->graphics->stray_error = 0;
    }
    pop_context(s);
    os_unlock(&s->lock);
    return status;
}

fsc_status session_check(session *s, cu_result result, const char *call)
{
    if (result == 0)
        return FSC_OK;
    /* At exit the driver may shut down before a static destructor closes us; that is nobody's mistake. */
    if (s->lost || result == CUE_DEINITIALIZED) {
        s->lost = true;
        return FSC_ERROR_LOST;
    }
    if (cuda_poisons(result)) {
        s->lost = true;
        return launches_blame(s, result, call);
    }
    cuda_error_text error = cuda_error(&s->cu, result);
    rule_id rule = result == CUE_OUT_OF_MEMORY ? RULE_OUT_OF_MEMORY : RULE_DRIVER_ERROR;
    return report(&s->reporter, (finding){.rule = rule, .where = s->where, .driver_error = error.text},
                  "%s failed", call);
}

fsc_status session_graphics_failed(session *s, const char *label)
{
    graphics *g = s->graphics;
    rule_id rule = g->out_of_memory ? RULE_OUT_OF_MEMORY : RULE_DRIVER_ERROR;
    g->out_of_memory = false;
    return report(&s->reporter,
                  (finding){.rule = rule, .label = label, .where = s->where, .driver_error = g->error},
                  "%s refused the operation on this buffer", g->api->name);
}

fsc_status session_take_desc(session *s, void *to, size_t to_size, const void *from, size_t from_size)
{
    if (copy_versioned(to, to_size, from, from_size))
        return FSC_OK;
    return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL,
                  "the description sets a member that is newer than fieldscope %s", fsc_version());
}

void session_event(session *s, const char *event)
{
    if (s->desc.on_event)
        s->desc.on_event(s->desc.user, event);
}

void session_bury(session *s, uint64_t id, const char *label)
{
    tombstone *grave = &s->released[s->release_count++ % COUNT(s->released)];
    *grave = (tombstone){.id = id, .where = s->where};
    TEXT_SET(grave->label, "%s", label);
}

fsc_status session_report_stale(session *s, uint64_t id, rule_id rule)
{
    for (size_t i = 0; id && i < COUNT(s->released); i++)
        if (s->released[i].id == id)
            return REPORT(s, rule, s->released[i].label, s->released[i].where,
                          "it was already released, through this handle or a copy of it");
    return REPORT(s, rule, NULL, NULL, "the handle %s",
                  id ? "was released long ago, or belongs to another fsc_interop"
                     : "is zero; did making it fail?");
}

static fsc_status attach_graphics(session *s)
{
    const graphics_api *api = &graphics_gl;
    switch (s->desc.graphics) {
    case FSC_GRAPHICS_NONE:
        return FSC_OK;
    case FSC_GRAPHICS_DEFAULT:
    case FSC_GRAPHICS_GL:
        break;
    case FSC_GRAPHICS_D3D11:
    case FSC_GRAPHICS_D3D9:
#ifdef _WIN32
        api = s->desc.graphics == FSC_GRAPHICS_D3D11 ? &graphics_d3d11 : &graphics_d3d9;
        break;
#else
        return REPORT(s, RULE_UNAVAILABLE, NULL, NULL, "Direct3D needs the Windows build");
#endif
    default:
        return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "%d is no fsc_graphics", (int)s->desc.graphics);
    }
    s->graphics = calloc(1, api->size);
    if (!s->graphics)
        return REPORT(s, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left");
    s->graphics->api = api;
    s->graphics->thread = os_thread_id();
    if (api->attach(s->graphics, &s->desc))
        return FSC_OK;
    fsc_status status = REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "%s", s->graphics->error);
    free(s->graphics);
    s->graphics = NULL;
    return status;
}

static fsc_status read_checks(session *s)
{
    const char *forced = getenv("FIELDSCOPE_CHECKS");
    s->deep_forced = forced && strcmp(forced, "deep") == 0;
    s->deep = s->deep_forced || s->desc.checks == FSC_CHECKS_DEEP;
    if (forced && *forced && !s->deep_forced && strcmp(forced, "basic") != 0)
        return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "FIELDSCOPE_CHECKS is '%s'; it takes basic or deep",
                      forced);
    return FSC_OK;
}

static void destroy(session *s)
{
    pop_context(s);
    if (s->context && s->retained) {
        session_event(s, "release-cuda");
        CU(s, cuDevicePrimaryCtxRelease, s->device.handle);
    }
    if (s->graphics)
        s->graphics->api->detach(s->graphics, s->graphics->api->context(s->graphics) == CONTEXT_USABLE);
    reporter_finish(&s->reporter);
    free(s->graphics);
    free(s);
}

static fsc_status start(session *s)
{
    TRY(read_checks(s));
    TRY(attach_graphics(s));
    TRY(path_choose(s));
    os_lock(&registry_lock);
    s->id = handles_add(&registry, s);
    os_unlock(&registry_lock);
    return s->id ? FSC_OK : REPORT(s, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left");
}

fsc_status fsc_interop_open_at(fsc_interop **out, const fsc_interop_desc *desc, size_t desc_size,
                               const char *where)
{
    fsc_interop_desc known;
    bool understood = copy_versioned(&known, sizeof known, desc, desc_size);
    reporter early = {.callback = known.on_diagnostic, .user = known.user};
    if (out)
        *out = NULL;
    if (!out || !understood)
        return report(&early, (finding){.rule = RULE_BAD_ARGUMENT, .where = where}, "%s",
                      out ? "the description sets a member that is newer than this library"
                          : "`out` is NULL");
    session *s = malloc(sizeof *s);
    if (!s)
        return report(&early, (finding){.rule = RULE_OUT_OF_MEMORY, .where = where},
                      "no host memory is left");
    *s = (session){.lock = OS_MUTEX_INIT,
                   .desc = known,
                   .opened_at = where,
                   .where = where,
                   .reporter = early,
                   .ordinal = -1};
    fsc_status status = start(s);
    if (status == FSC_OK)
        *out = handle_to_pointer(s->id);
    else
        destroy(s);
    return status;
}

fsc_status fsc_interop_close_at(fsc_interop *io, const char *where)
{
    if (!io)
        return FSC_OK;
    session *s = find(io);
    if (!s)
        return report_closed(io, RULE_DOUBLE_RELEASE, where);
    s->where = where;
    if (!buffers_may_close(s))
        return FSC_ERROR_MISUSE;
    os_lock(&registry_lock);
    handles_remove(&registry, s->id);
    os_unlock(&registry_lock);

    fsc_status status = push_context(s);
    if (s->buffers.live || s->allocations.live || s->pending_count) {
        session_event(s, "finish");
        status = launches_finish(s);
    }
    buffers_close(s);
    allocations_close(s);
    launches_close(s);
    destroy(s);
    return status;
}

static fsc_status query(session *s, fsc_interop_info *info, size_t info_size)
{
    if (!info)
        return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "`info` is NULL");
    const fsc_interop_info ours = {.transfer = s->transfer,
                                   .checks = s->deep ? FSC_CHECKS_DEEP : FSC_CHECKS_BASIC,
                                   .device = s->ordinal,
                                   .lost = s->lost,
                                   .device_name = s->context ? s->device.name : "CPU",
                                   .renderer = s->graphics ? s->graphics->renderer : "",
                                   .fallback_reason = s->fallback.reason,
                                   .fallback_cure = s->fallback.name ? s->fallback.cure : ""};
    copy_versioned(info, info_size, &ours, sizeof ours);
    return FSC_OK;
}

fsc_status fsc_interop_query_at(fsc_interop *io, fsc_interop_info *info, size_t info_size, const char *where)
{
    session *s = find(io);
    if (!s)
        return report_closed(io, RULE_STALE_HANDLE, where);
    os_lock(&s->lock);
    s->where = where;
    return session_leave(s, query(s, info, info_size));
}

static fsc_status set_checks(session *s, fsc_checks checks)
{
    s->deep = s->deep_forced || checks == FSC_CHECKS_DEEP;
    return FSC_OK;
}

fsc_status fsc_interop_set_checks_at(fsc_interop *io, fsc_checks checks, const char *where)
{
    WITH_SESSION(io, where, set_checks(s, checks));
}

interop_cuda interop_cuda_of(fsc_interop *io)
{
    session *s = find(io);
    return s->context ? (interop_cuda){&s->cu, &s->device, s->context} : (interop_cuda){0};
}

const obstacle *interop_obstacle(fsc_interop *io)
{
    return &find(io)->fallback;
}

graphics *interop_graphics(fsc_interop *io)
{
    return find(io)->graphics;
}

const cuda_driver *interop_call_begin(fsc_interop *io, const char *where)
{
    session *s = find(io);
    os_lock(&s->lock);
    s->where = where;
    push_context(s);
    return &s->cu;
}

fsc_status interop_call_end(fsc_interop *io, cu_result result, const char *call)
{
    session *s = find(io);
    return session_leave(s, session_check(s, result, call));
}
