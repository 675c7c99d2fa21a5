/* The double's bookkeeping, devices, contexts, memory, streams and events. */
#include "double.h"

#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_BYTES ((size_t)2 << 30)

static os_mutex lock = OS_MUTEX_INIT;
static struct {
    char *start;
    size_t bytes;
    object_kind kind;
    cu_context owner;
} objects[1024];
static long live, retained, calls, fail_at, mapped, launches_unmapped;
static bool fail_for_good, spare_contexts, started, faulting, poisoned;
static double busy_until;
static struct CUctx_st {
    int unused;
} primaries[2];
struct CUstream_st {
    unsigned flags;
    bool capturing;
};
static _Thread_local cu_context stack[16];
static _Thread_local int depth;
static _Thread_local unsigned capture_mode;
static int global_captures;

bool capture_forbids_unsafe_calls(void)
{
    enum { RELAXED = 2 };
    return global_captures && capture_mode != RELAXED;
}

EXPORT void double_fail(long call, bool for_good)
{
    calls = 0;
    fail_at = call;
    fail_for_good = for_good;
}

EXPORT long double_calls(void)
{
    return calls;
}

EXPORT long double_live(void)
{
    return live + retained + depth;
}

static void write_log(void)
{
    FILE *log = getenv("DOUBLE_LOG") ? fopen(getenv("DOUBLE_LOG"), "w") : NULL;
    if (log) {
        fprintf(log, "%ld %ld %ld\n", calls, double_live(), launches_unmapped);
        fclose(log);
    }
}

bool playing(const char *problem)
{
    const char *chosen = getenv("DOUBLE_CUDA");
    return chosen && strcmp(chosen, problem) == 0;
}

int played_number(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static bool is_device(int device)
{
    return device == 0 || (device == 1 && playing("two-devices"));
}

static cu_context current(void)
{
    return depth ? stack[depth - 1] : NULL;
}

cu_context primary_context(int device)
{
    return &primaries[device == 1];
}

static int device_of(cu_context context)
{
    return context == &primaries[1];
}

/* COUNT(objects) if there is none. */
static size_t object_holding(cu_pointer pointer)
{
    size_t i = 0;
    while (i < COUNT(objects) &&
           !(objects[i].start && pointer - cuda_address(objects[i].start) < objects[i].bytes))
        i++;
    return i;
}

bool on_other_device(const void *memory)
{
    const size_t i = object_holding(cuda_address(memory));
    return i < COUNT(objects) && device_of(objects[i].owner) != device_of(current());
}

void *object_new(object_kind kind, size_t bytes)
{
    char *start = bytes < MEMORY_BYTES ? os_aligned_alloc(bytes) : NULL;
    size_t slot = 0;
    os_lock(&lock);
    while (objects[slot].start)
        slot++;
    objects[slot].start = start;
    objects[slot].bytes = bytes;
    objects[slot].kind = kind;
    objects[slot].owner = current();
    live += start != NULL;
    os_unlock(&lock);
    return start;
}

bool object_delete(object_kind kind, void *object)
{
    bool found = false;
    os_lock(&lock);
    for (size_t i = 0; object && i < COUNT(objects) && !found; i++)
        if ((found = objects[i].start == object && objects[i].kind == kind))
            objects[i].start = NULL;
    live -= found;
    os_unlock(&lock);
    if (found)
        os_aligned_free(object);
    return found;
}

bool object_exists(object_kind kind, const void *object)
{
    bool found = false;
    os_lock(&lock);
    for (size_t i = 0; object && i < COUNT(objects) && !found; i++)
        found = objects[i].start == object && objects[i].kind == kind;
    os_unlock(&lock);
    return found;
}

void *object_in(object_kind kind, cu_context context)
{
    void *found = NULL;
    os_lock(&lock);
    for (size_t i = 0; i < COUNT(objects) && !found; i++)
        found = objects[i].kind == kind && objects[i].owner == context ? objects[i].start : NULL;
    os_unlock(&lock);
    return found;
}

cu_result begin_call(call_kind kind)
{
    os_lock(&lock);
    const char *plan = started || atexit(write_log) != 0 ? NULL : getenv("DOUBLE_FAIL");
    if (plan) {
        double_fail(strtol(plan, NULL, 10), strchr(plan, '+'));
        spare_contexts = true; /* a whole program pushes and pops too often to try each */
    }
    started = true;
    const bool fails = ++calls == fail_at || (fail_for_good && calls > fail_at);
    poisoned = poisoned || (faulting && kind == WAITING);
    os_unlock(&lock);
    if (fails)
        return UNKNOWN;
    if (kind != ANY_THREAD && depth == 0)
        return INVALID_CONTEXT;
    if (kind == WAITING && busy_until > os_seconds())
        os_sleep(busy_until - os_seconds() + 1e-3);
    return kind != ANY_THREAD && poisoned ? CUE_ILLEGAL_ADDRESS : 0;
}

cu_result release_call(object_kind kind, void *object)
{
    const cu_result refused = begin_call(IN_CONTEXT);
    return object_delete(kind, object) ? refused : CUE_INVALID_VALUE;
}

void fault_later(void)
{
    faulting = true;
}

void keep_busy(double seconds)
{
    busy_until = MAX(busy_until, os_seconds()) + seconds;
}

void count_mapped(int change)
{
    os_lock(&lock);
    mapped += change;
    os_unlock(&lock);
}

void count_launch(void)
{
    os_lock(&lock);
    launches_unmapped += mapped == 0;
    os_unlock(&lock);
}

cu_result cuInit(unsigned flags)
{
    BEGIN(ANY_THREAD);
    return flags ? CUE_INVALID_VALUE : playing("no-device") ? CUE_NO_DEVICE : 0;
}

cu_result cuDriverGetVersion(int *version)
{
    *version = playing("old-driver") ? 10020 : played_number("DOUBLE_VERSION", 13000);
    return begin_call(ANY_THREAD);
}

cu_result cuGetErrorName(cu_result error, const char **name)
{
    static const char *const names[] = {
        [1] = "CUDA_ERROR_INVALID_VALUE",         [2] = "CUDA_ERROR_OUT_OF_MEMORY",
        [201] = "CUDA_ERROR_INVALID_CONTEXT",     [208] = "CUDA_ERROR_ALREADY_MAPPED",
        [211] = "CUDA_ERROR_NOT_MAPPED",          [219] = "CUDA_ERROR_INVALID_GRAPHICS_CONTEXT",
        [212] = "CUDA_ERROR_NOT_MAPPED_AS_ARRAY", [213] = "CUDA_ERROR_NOT_MAPPED_AS_POINTER",
        [400] = "CUDA_ERROR_INVALID_HANDLE",      [900] = "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED",
        [700] = "CUDA_ERROR_ILLEGAL_ADDRESS",     [999] = "CUDA_ERROR_UNKNOWN"};
    *name = error < COUNT(names) ? names[error] : NULL;
    return *name ? 0 : CUE_INVALID_VALUE;
}

cu_result cuDeviceGetCount(int *count)
{
    *count = 1 + is_device(1);
    return begin_call(ANY_THREAD);
}

cu_result cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return begin_call(ANY_THREAD);
}

cu_result cuDeviceGetName(char *name, int size, int device)
{
    text_format(name, (size_t)size, "Test Double %d", device);
    return begin_call(ANY_THREAD);
}

cu_result cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    /* Threads in a block; a block's three sides; a grid's; bytes of shared memory. */
    static const int launch_limits[] = {0, 1024, 1024, 1024, 64, INT32_MAX, 65535, 65535, SHARED_BYTES};
    const int architecture = playing("old-gpu") ? 30 : played_number("DOUBLE_ARCHITECTURE", 120);
    *value = attribute == CUDEV_MULTIPROCESSORS ? 4
             : attribute == CUDEV_MOST_SHARED   ? 1024 * played_number("DOUBLE_SHARED_KIB", 227)
             : attribute == CUDEV_MAJOR         ? architecture / 10
             : attribute == CUDEV_MINOR         ? architecture % 10
             : attribute < COUNT(launch_limits) ? launch_limits[attribute]
                                                : 0;
    return is_device(device) ? begin_call(ANY_THREAD) : CUE_INVALID_VALUE;
}

cu_result cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = MEMORY_BYTES;
    return is_device(device) ? begin_call(ANY_THREAD) : CUE_INVALID_VALUE;
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, int device)
{
    BEGIN(ANY_THREAD);
    *context = primary_context(device);
    retained++;
    return is_device(device) ? 0 : CUE_INVALID_VALUE;
}

cu_result cuDevicePrimaryCtxRelease_v2(int device)
{
    retained--;
    return is_device(device) ? begin_call(ANY_THREAD) : CUE_INVALID_VALUE;
}

cu_result cuCtxPushCurrent_v2(cu_context context)
{
    if (!spare_contexts)
        BEGIN(ANY_THREAD);
    stack[depth++] = context;
    return 0;
}

cu_result cuCtxPopCurrent_v2(cu_context *context)
{
    if (depth == 0)
        return INVALID_CONTEXT;
    *context = stack[--depth];
    return spare_contexts ? 0 : begin_call(ANY_THREAD);
}

EXPORT cu_result cuCtxSetCurrent(cu_context context)
{
    if (depth > 0)
        depth--;
    if (context)
        stack[depth++] = context;
    return 0;
}

cu_result cuCtxGetCurrent(cu_context *context)
{
    *context = current();
    return 0;
}

cu_result cuCtxGetDevice(int *device)
{
    *device = device_of(current());
    return depth ? 0 : INVALID_CONTEXT;
}

cu_result cuCtxSynchronize(void)
{
    finish_host_function();
    return begin_call(WAITING);
}

cu_result cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    *free_bytes = *total = MEMORY_BYTES;
    for (size_t i = 0; i < COUNT(objects); i++)
        *free_bytes -= objects[i].start ? MIN(objects[i].bytes, *free_bytes) : 0;
    return begin_call(IN_CONTEXT);
}

cu_result cuMemAlloc_v2(cu_pointer *pointer, size_t bytes)
{
    BEGIN(IN_CONTEXT);
    if (capture_forbids_unsafe_calls())
        return CAPTURE_UNSUPPORTED;
    if (bytes == 0)
        return CUE_INVALID_VALUE;
    *pointer = cuda_address(object_new(DEVICE_MEMORY, bytes));
    return *pointer ? 0 : CUE_OUT_OF_MEMORY;
}

cu_result cuMemFree_v2(cu_pointer pointer)
{
    return release_call(DEVICE_MEMORY, cuda_pointer(pointer));
}

cu_result cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    (void)flags;
    BEGIN(IN_CONTEXT);
    *pointer = object_new(PINNED_MEMORY, bytes);
    return *pointer ? 0 : CUE_OUT_OF_MEMORY;
}

cu_result cuMemFreeHost(void *pointer)
{
    return release_call(PINNED_MEMORY, pointer);
}

cu_result cuMemcpyAsync(cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream)
{
    (void)stream;
    BEGIN(IN_CONTEXT);
    memcpy(cuda_pointer(to), cuda_pointer(from), bytes);
    return 0;
}

cu_result cuMemsetD32Async(cu_pointer to, unsigned word, size_t count, cu_stream stream)
{
    (void)stream;
    BEGIN(IN_CONTEXT);
    for (size_t i = 0; i < count; i++)
        ((unsigned *)cuda_pointer(to))[i] = word;
    return 0;
}

cu_result cuPointerGetAttributes(unsigned count, unsigned *attributes, void **answers,
                                 cu_pointer pointer) // NOLINT(readability-non-const-parameter)
{
    BEGIN(ANY_THREAD);
    const size_t i = object_holding(pointer);
    for (unsigned a = 0; a < count && i < COUNT(objects); a++)
        if (attributes[a] == CUPTR_MEMORY_TYPE)
            *(unsigned *)answers[a] = objects[i].kind == PINNED_MEMORY ? 1 : CUMEM_DEVICE;
        else if (attributes[a] == CUPTR_DEVICE)
            *(int *)answers[a] = device_of(objects[i].owner);
        else if (attributes[a] == CUPTR_RANGE_START)
            *(cu_pointer *)answers[a] = cuda_address(objects[i].start);
        else if (attributes[a] == CUPTR_RANGE_SIZE)
            *(size_t *)answers[a] = objects[i].bytes;
    return 0;
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags)
{
    BEGIN(IN_CONTEXT);
    *stream = object_new(STREAM, sizeof **stream);
    **stream = (struct CUstream_st){.flags = flags};
    return 0;
}

cu_result cuStreamDestroy_v2(cu_stream stream)
{
    return release_call(STREAM, stream);
}

cu_result cuStreamSynchronize(cu_stream stream)
{
    if (follows_host_function(stream))
        finish_host_function();
    return begin_call(WAITING);
}

/* 0, 1 and 2 stand for the default, legacy and per-thread streams. */
static bool is_created(cu_stream stream)
{
    return (uintptr_t)stream > 2;
}

bool is_blocking(cu_stream stream)
{
    return !is_created(stream) || !(stream->flags & CUSTREAM_NON_BLOCKING);
}

bool is_capturing(cu_stream stream)
{
    return is_created(stream) && stream->capturing;
}

EXPORT cu_result cuStreamGetFlags(cu_stream stream, unsigned *flags)
{
    *flags = is_created(stream) ? stream->flags : 0;
    return begin_call(IN_CONTEXT);
}

EXPORT cu_result cuStreamQuery(cu_stream stream)
{
    return busy_until > os_seconds() || follows_host_function(stream) ? CUE_NOT_READY
                                                                      : begin_call(IN_CONTEXT);
}

EXPORT cu_result cuStreamWaitEvent(cu_stream stream, cu_event event, unsigned flags)
{
    (void)flags;
    order_stream_after(stream, event);
    return object_exists(EVENT, event) ? begin_call(IN_CONTEXT) : INVALID_HANDLE;
}

cu_result cuStreamIsCapturing(cu_stream stream, unsigned *capturing)
{
    *capturing = is_capturing(stream);
    return begin_call(IN_CONTEXT);
}

EXPORT cu_result cuStreamBeginCapture_v2(cu_stream stream, unsigned mode)
{
    global_captures += mode == 0;
    stream->capturing = true;
    return 0;
}

EXPORT cu_result cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    const unsigned before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

EXPORT cu_result cuStreamEndCapture(cu_stream stream, void **graph)
{
    global_captures = MAX(global_captures - 1, 0);
    stream->capturing = false;
    *graph = NULL;
    return 0;
}

cu_result cuEventCreate(cu_event *event, unsigned flags)
{
    (void)flags;
    BEGIN(IN_CONTEXT);
    *event = object_new(EVENT, sizeof(double));
    return 0;
}

cu_result cuEventDestroy_v2(cu_event event)
{
    return release_call(EVENT, event);
}

cu_result cuEventRecord(cu_event event, cu_stream stream)
{
    order_event_after(event, stream);
    *(double *)event = busy_until;
    return begin_call(IN_CONTEXT);
}

cu_result cuEventQuery(cu_event event)
{
    return *(double *)event > os_seconds() || follows_host_function(event) ? CUE_NOT_READY
                                                                           : begin_call(IN_CONTEXT);
}

cu_result cuEventSynchronize(cu_event event)
{
    while (*(double *)event > os_seconds() || follows_host_function(event))
        os_sleep(1e-3);
    return begin_call(IN_CONTEXT);
}
