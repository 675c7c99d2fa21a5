#include "streams.h"

#include "driver_query.h"

#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_USE(use)                                                                                        \
    EACH_SHARED (s)                                                                                          \
        for (pending_use *use = s->uses; s->state.mapped && use < s->uses + MOST_USES; use++)                \
            if ((use)->where)
// NOLINTEND(bugprone-macro-parentheses)

cu_stream streams_argument(const call *c, int place)
{
    cu_stream given = call_pointer(c, place);
    return given ? given : c->hook->per_thread ? PER_THREAD_STREAM : LEGACY_STREAM;
}

static word id_of(cu_stream stream)
{
    return stream == PER_THREAD_STREAM ? (word)os_thread_id() : (word)stream;
}

/* It waits for the legacy stream, and that for it. */
static bool is_blocking(cu_stream stream)
{
    unsigned flags = 0;
    if (stream != LEGACY_STREAM && stream != PER_THREAD_STREAM && driver()->cuStreamGetFlags)
        driver()->cuStreamGetFlags(stream, &flags);
    return !(flags & CUSTREAM_NON_BLOCKING);
}

static bool is_followed_by(const pending_use *use, word id)
{
    for (int i = 0; i < use->count; i++)
        if (use->followers[i].id == id)
            return true;
    return false;
}

static bool comes_before(const pending_use *use, cu_stream stream)
{
    for (int i = 0; stream == LEGACY_STREAM && i < use->count; i++)
        if (use->followers[i].blocking)
            return true;
    return is_followed_by(use, id_of(stream)) ||
           (is_followed_by(use, id_of(LEGACY_STREAM)) && is_blocking(stream));
}

static void add_follower(pending_use *use, word id, bool blocking)
{
    if (use->count == MOST_FOLLOWERS) {
        use->where = NULL;
        return;
    }
    use->followers[use->count].id = id;
    use->followers[use->count++].blocking = blocking;
}

static void follow(pending_use *use, cu_stream stream)
{
    if (!is_followed_by(use, id_of(stream)))
        add_follower(use, id_of(stream), is_blocking(stream));
}

void streams_enqueue(cu_stream stream)
{
    EACH_USE (use)
        if (comes_before(use, stream))
            follow(use, stream);
}

void streams_use(shared *s, cu_stream stream)
{
    pending_use *place = NULL;
    for (pending_use *use = s->uses; use < s->uses + MOST_USES; use++) {
        if (use->where && use->followers[0].id == id_of(stream)) {
            if (use->count > 1) /* what followed the stream's earlier work does not follow this */
                use->where = findings_here();
            use->count = 1;
            return;
        }
        place = use->where ? place : use;
    }
    if (place) {
        *place = (pending_use){findings_here()};
        follow(place, stream);
    }
}

void streams_finished(cu_stream stream)
{
    EACH_USE (use)
        if (comes_before(use, stream))
            use->where = NULL;
}

void streams_all_finished(void)
{
    EACH_USE (use)
        use->where = NULL;
}

void streams_check_unmap(shared *s, cu_stream stream)
{
    for (const pending_use *use = s->uses; use < s->uses + MOST_USES; use++)
        if (use->where && !comes_before(use, stream))
            track_report_unordered(shared_tracker(s), &s->state, use->where);
    memset(s->uses, 0, sizeof s->uses);
}

static void stream_done(call *c)
{
    if (!call_error(c))
        streams_finished(streams_argument(c, 1));
    else
        driver_is_gone(c);
}

static void event_done(call *c)
{
    if (call_error(c)) {
        driver_is_gone(c);
        return;
    }
    EACH_USE (use)
        if (is_followed_by(use, call_word(c, 1)))
            use->where = NULL;
}

static void all_done(call *c)
{
    if (!call_error(c))
        streams_all_finished();
    else
        driver_is_gone(c);
}

static void drop_follower(pending_use *use, word id)
{
    for (int i = 1; i < use->count; i++)
        if (use->followers[i].id == id)
            use->followers[i] = use->followers[--use->count];
}

static void event_recorded(call *c)
{
    streams_enqueue(streams_argument(c, 2));
    EACH_USE (use) {
        drop_follower(use, call_word(c, 1)); /* an event stands only for its latest record */
        if (comes_before(use, streams_argument(c, 2)))
            add_follower(use, call_word(c, 1), false);
    }
}

static void event_awaited(call *c)
{
    EACH_USE (use)
        if (is_followed_by(use, call_word(c, 2)))
            follow(use, streams_argument(c, 1));
}

STREAM_HOOK(cuStreamSynchronize, , _ptsz, 2000, .after = stream_done)
STREAM_HOOK(cuStreamQuery, , _ptsz, 2000, .after = stream_done)
CUDA_HOOK(cuEventSynchronize, , 2000, .after = event_done)
CUDA_HOOK(cuEventQuery, , 2000, .after = event_done)
CUDA_HOOK(cuCtxSynchronize, , 2000, .after = all_done)
CUDA_HOOK(cuCtxSynchronize, _v2, 13000, .after = all_done)
STREAM_HOOK(cuEventRecord, , _ptsz, 2000, .after = event_recorded)
STREAM_HOOK(cuEventRecordWithFlags, , _ptsz, 11010, .after = event_recorded)
STREAM_HOOK(cuStreamWaitEvent, , _ptsz, 3020, .after = event_awaited)
/* These let a program order its work in ways that cannot be followed. */
STREAM_HOOK(cuLaunchHostFunc, , _ptsz, 10000, .after = stream_done)
STREAM_HOOK(cuStreamAddCallback, , _ptsz, 5000, .after = stream_done)
STREAM_HOOK(cuGraphLaunch, , _ptsz, 10000, .after = all_done)
CUDA_HOOK(cuCtxRecordEvent, , 12050, .after = all_done)
CUDA_HOOK(cuCtxWaitEvent, , 12050, .after = all_done)
STREAM_HOOK(cuWaitExternalSemaphoresAsync, , _ptsz, 10000, .after = all_done)
#define WAITS_ON_MEMORY(base, version)                                                                       \
    STREAM_HOOK(base, , _ptsz, version, .after = all_done)                                                   \
    STREAM_HOOK(base, _v2, _ptsz, 11070, .after = all_done)
WAITS_ON_MEMORY(cuStreamWaitValue32, 8000)
WAITS_ON_MEMORY(cuStreamWaitValue64, 9000)
WAITS_ON_MEMORY(cuStreamBatchMemOp, 8000)
