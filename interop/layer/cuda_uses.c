#include "cuda_uses.h"

#include "driver_query.h"
#include "shadow.h"
#include "streams.h"

static bool is_pointer_into(const shared *s, word value)
{
    return value >= s->start && value < s->end;
}

shared *cuda_owner_of(word value)
{
    EACH_SHARED (s) {
        if (is_pointer_into(s, value))
            return s;
        for (int i = 0; value && s->state.kind != SHARE_BUFFER && i < MOST_ARRAYS; i++)
            if ((word)s->arrays[i] == value)
                return s;
    }
    return NULL;
}

/* Keeping the pointer of an earlier map is a mistake only once the driver has moved the buffer. */
static bool has_moved(shared *s)
{
    cu_pointer now = 0;
    size_t bytes;
    if (s->asked || !s->handle || !driver()->cuGraphicsResourceGetMappedPointer ||
        driver()->cuGraphicsResourceGetMappedPointer(&now, &bytes, s->handle))
        return false;
    s->asked = now == s->real;
    return !s->asked;
}

void cuda_check_use(shared *s, word value, const char *user, cu_stream stream)
{
    const bool pointer = is_pointer_into(s, value);
    if (driver_is_capturing(stream)) /* nothing runs until the graph's launch */
        return;
    if (s->state.mapped && !(pointer && has_moved(s))) {
        streams_use(s, stream);
        shadow_note_use(s, user);
        return;
    }
    char use[160];
    TEXT_SET(use, "%s is handed its %s", user, pointer ? "pointer" : "array");
    track_report_late_use(shared_tracker(s), &s->state, use);
}

void cuda_check_value(word value, const char *user, cu_stream stream)
{
    shared *s = cuda_owner_of(value);
    if (s) {
        cuda_check_use(s, value, user, stream);
        return;
    }
    shadow_note_near_use(value, user);
    shared_check_released_pointer(value, user);
}

/* For a copy that does not say which way it goes. The answer matters only while something is mapped. */
static bool may_be_on_host(word address)
{
    bool matters = false;
    EACH_SHARED (s)
        matters = matters || s->state.mapped;
    unsigned type;
    return matters && !cuda_owner_of(address) &&
           !(driver_memory_type(address, &type) && type == CUMEM_DEVICE);
}

/* Whether a copy counts as a wait for its stream. */
enum { NO_WAIT, WAITS, WAITS_IF_TO_HOST };

/* at: the destination, the source, the stream, whether it waits. */
static void copying(call *c)
{
    cu_stream stream = streams_argument(c, c->hook->at[2]);
    streams_enqueue(stream);
    cuda_check_value(call_word(c, c->hook->at[0]), c->hook->name, stream);
    cuda_check_value(call_word(c, c->hook->at[1]), c->hook->name, stream);
    /* In names such as cuMemcpyHtoA and cuMemcpyAtoD, an A marks the side that is an array. */
    if (strstr(c->hook->name, "toA"))
        shared_check_released_array(call_word(c, c->hook->at[0]), c->hook->name);
    if (strstr(c->hook->name, "Ato"))
        shared_check_released_array(call_word(c, c->hook->at[1]), c->hook->name);
}

/* A copy with no stream may return only when it is done, and so may any that involves pageable memory. */
static void copied(call *c)
{
    const int waits = c->hook->at[3];
    shadow_check_used(streams_argument(c, c->hook->at[2]));
    if (!driver_is_gone(c) &&
        (waits == WAITS || (waits == WAITS_IF_TO_HOST && may_be_on_host(call_word(c, c->hook->at[0])))))
        streams_finished(streams_argument(c, c->hook->at[2]));
}

/* at: the words from the start of CUDA_MEMCPY2D or 3D to its source's kind of memory, and to its
 * destination's; the stream. After the kind come the host's pointer, the device's and the array. */
static void copying_box(call *c)
{
    const word *box = call_pointer(c, 1);
    cu_stream stream = streams_argument(c, c->hook->at[2]);
    streams_enqueue(stream);
    for (int end = 0; box && end < 2; end++) {
        const word *side = box + c->hook->at[end];
        const unsigned type = (unsigned)side[0];
        if (type != CUMEM_HOST)
            cuda_check_value(side[type == CUMEM_ARRAY ? 3 : 2], c->hook->name, stream);
        if (type == CUMEM_ARRAY)
            shared_check_released_array(side[3], c->hook->name);
        if (type == CUMEM_HOST || (type == CUMEM_UNIFIED && may_be_on_host(side[2])))
            c->note = true;
    }
}

static void copied_box(call *c)
{
    shadow_check_used(streams_argument(c, c->hook->at[2]));
    if (!driver_is_gone(c) && c->note)
        streams_finished(streams_argument(c, c->hook->at[2]));
}

#define COPY(base, suffix, version, to, from, waits)                                                         \
    STREAM_HOOK(base, suffix, _ptds, version, .before = copying, .after = copied, .at = {to, from, 0, waits})
#define ASYNC_COPY(base, suffix, version, to, from, stream, waits)                                           \
    STREAM_HOOK(base, suffix, _ptsz, version, .before = copying, .after = copied,                            \
                .at = {to, from, stream, waits})
#define BOX_COPY(base, twin, source, destination, stream)                                                    \
    STREAM_HOOK(base, _v2, twin, 3020, .before = copying_box, .after = copied_box,                           \
                .at = {source, destination, stream})

COPY(cuMemcpy, , 4000, 1, 2, WAITS)
COPY(cuMemcpyPeer, , 4000, 1, 3, NO_WAIT)
COPY(cuMemcpyHtoD, _v2, 3020, 1, 0, WAITS)
COPY(cuMemcpyDtoH, _v2, 3020, 0, 2, WAITS)
COPY(cuMemcpyDtoD, _v2, 3020, 1, 2, NO_WAIT)
COPY(cuMemcpyHtoA, _v2, 3020, 1, 0, WAITS)
COPY(cuMemcpyAtoH, _v2, 3020, 0, 2, WAITS)
COPY(cuMemcpyDtoA, _v2, 3020, 1, 3, NO_WAIT)
COPY(cuMemcpyAtoD, _v2, 3020, 1, 2, NO_WAIT)
COPY(cuMemcpyAtoA, _v2, 3020, 1, 3, NO_WAIT)
COPY(cuMemsetD8, _v2, 3020, 1, 0, NO_WAIT)
COPY(cuMemsetD16, _v2, 3020, 1, 0, NO_WAIT)
COPY(cuMemsetD32, _v2, 3020, 1, 0, NO_WAIT)
COPY(cuMemsetD2D8, _v2, 3020, 1, 0, NO_WAIT)
COPY(cuMemsetD2D32, _v2, 3020, 1, 0, NO_WAIT)
ASYNC_COPY(cuMemcpyAsync, , 4000, 1, 2, 4, WAITS_IF_TO_HOST)
ASYNC_COPY(cuMemcpyPeerAsync, , 4000, 1, 3, 6, NO_WAIT)
ASYNC_COPY(cuMemcpyHtoDAsync, _v2, 3020, 1, 0, 4, NO_WAIT)
ASYNC_COPY(cuMemcpyDtoHAsync, _v2, 3020, 0, 2, 4, WAITS)
ASYNC_COPY(cuMemcpyDtoDAsync, _v2, 3020, 1, 2, 4, NO_WAIT)
ASYNC_COPY(cuMemcpyHtoAAsync, _v2, 3020, 1, 0, 5, NO_WAIT)
ASYNC_COPY(cuMemcpyAtoHAsync, _v2, 3020, 0, 2, 5, WAITS)
ASYNC_COPY(cuMemsetD8Async, , 3020, 1, 0, 4, NO_WAIT)
ASYNC_COPY(cuMemsetD16Async, , 3020, 1, 0, 4, NO_WAIT)
ASYNC_COPY(cuMemsetD32Async, , 3020, 1, 0, 4, NO_WAIT)
ASYNC_COPY(cuMemsetD2D8Async, , 3020, 1, 0, 6, NO_WAIT)
ASYNC_COPY(cuMemsetD2D32Async, , 3020, 1, 0, 6, NO_WAIT)
BOX_COPY(cuMemcpy2D, _ptds, 2, 9, 0)
BOX_COPY(cuMemcpy2DUnaligned, _ptds, 2, 9, 0)
BOX_COPY(cuMemcpy2DAsync, _ptsz, 2, 9, 2)
BOX_COPY(cuMemcpy3D, _ptds, 4, 15, 0)
BOX_COPY(cuMemcpy3DAsync, _ptsz, 4, 15, 2)
