/* Correct uses of streams, pointers and launches. */
#include "cases.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

CASE(one_non_blocking_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream frame = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, frame));
    OK(UNMAP(buffer.resource, frame));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_an_event)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.EventRecord(done, work));
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

/* A copy into pageable memory returns only when it is done. Neither of these says which way it goes. */
CASE(ordered_by_copies_to_the_host)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    unsigned host[WORDS];
    for (int in_rows = 0; in_rows < 2; in_rows++) {
        OK(MAP(buffer.resource, NULL));
        OK(cu.StreamSynchronize(NULL));
        const CUdeviceptr words = pointer_of(buffer.resource);
        const CUDA_MEMCPY2D rows = {.from = {.type = UNIFIED, .device = words, .pitch = BYTES},
                                    .to = {.type = UNIFIED, .device = (uintptr_t)host, .pitch = BYTES},
                                    .row_bytes = BYTES,
                                    .rows = 1};
        OK(FILL(words, WORDS, HALF, work));
        OK(in_rows ? cu.Memcpy2DAsync(&rows, work) : cu.MemcpyAsync((uintptr_t)host, words, BYTES, work));
        OK(UNMAP(buffer.resource, NULL));
    }
    release_buffer(buffer);
}

CASE(ordered_through_a_third_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING), between = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.EventRecord(done, work));
    OK(cu.StreamWaitEvent(between, done, 0));
    OK(cu.EventRecord(done, between));
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_a_wait_for_the_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.StreamSynchronize(work));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_a_wait_for_the_context)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.CtxSynchronize());
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_a_wait_for_an_event)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.EventRecord(done, work));
    OK(cu.EventSynchronize(done));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_polling_the_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    while (cu.StreamQuery(work) == NOT_READY)
        sched_yield();
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_by_polling_an_event)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.EventRecord(done, work));
    while (cu.EventQuery(done) == NOT_READY)
        sched_yield();
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(ordered_and_then_destroyed)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    OK(cu.StreamSynchronize(NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(cu.EventRecord(done, work));
    OK(cu.StreamDestroy(work));
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(unmap_on_the_legacy_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(BLOCKING);
    OK(MAP(buffer.resource, LEGACY_STREAM));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, work));
    OK(UNMAP(buffer.resource, LEGACY_STREAM));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(work_on_the_legacy_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream frame = new_stream(BLOCKING);
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, LEGACY_STREAM));
    OK(UNMAP(buffer.resource, frame));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

/* A launch on the legacy stream waits for all blocking streams, and they for it. */
CASE(legacy_work_between_two_streams)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(BLOCKING), frame = new_stream(BLOCKING);
    CUdeviceptr own;
    OK(cu.MemAlloc(&own, BYTES));
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(cu.StreamSynchronize(frame));
    OK(FILL(words, WORDS, HALF, work));
    OK(FILL(own, WORDS, HALF, LEGACY_STREAM));
    OK(UNMAP(buffer.resource, frame));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(per_thread_work_and_a_legacy_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, LEGACY_STREAM));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, PER_THREAD_STREAM));
    OK(UNMAP(buffer.resource, LEGACY_STREAM));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(default_work_and_a_per_thread_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, PER_THREAD_STREAM));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, NULL));
    OK(UNMAP(buffer.resource, PER_THREAD_STREAM));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

/* A copy to the host has finished when it returns, whatever its stream. */
CASE(copy_out_and_wait)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream frame = new_stream(NON_BLOCKING);
    unsigned copy[WORDS];
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, WORDS, HALF, frame));
    OK(cu.StreamSynchronize(frame));
    OK(cu.MemcpyDtoH(copy, words, BYTES));
    OK(UNMAP(buffer.resource, frame));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(unrelated_work_on_another_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream other = new_stream(NON_BLOCKING);
    CUdeviceptr own;
    OK(cu.MemAlloc(&own, BYTES));
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(own, WORDS, QUARTER, other));
    OK(FILL(words, WORDS, HALF, NULL));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(unmap_on_the_stream_of_the_work)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    OK(cu.CtxSynchronize());
    OK(FILL(pointer_of(buffer.resource), WORDS, HALF, work));
    OK(UNMAP(buffer.resource, work));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

static void *fill_and_wait(void *words)
{
    OK(cu.CtxSetCurrent(cuda_context));
    OK(FILL(*(const CUdeviceptr *)words, WORDS, HALF, PER_THREAD_STREAM));
    OK(cu.StreamSynchronize(PER_THREAD_STREAM));
    return NULL;
}

CASE(launch_from_a_worker_thread)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, PER_THREAD_STREAM));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(cu.CtxSynchronize());
    on_other_thread(fill_and_wait, (void *)&words);
    OK(UNMAP(buffer.resource, PER_THREAD_STREAM));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(every_way_to_launch)
{
    start(CORE);
    shared buffer = share_vertices();
    CUfunction kernel = library_kernel("fill");
    const CUlaunchConfig config = {{1, 1, 1}, {1024, 1, 1}, 48 << 10};
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    job work = {WORDS, QUARTER, words};
    void *extra[] = {(void *)1, &work, (void *)2, &(size_t){sizeof work}, NULL};
    OK(LAUNCH(fill_job, NULL, (void *[]){&work}));
    OK(cu.LaunchKernel(fill_job, 1, 1, 1, WORDS, 1, 1, 0, NULL, NULL, extra));
    OK(LAUNCH(fill_bounded, NULL, FILL_ARGUMENTS(words, WORDS, QUARTER)));
    OK(cu.LaunchKernelEx(&config, fill, FILL_ARGUMENTS(words, WORDS, QUARTER), NULL));
    OK(LAUNCH(kernel, NULL, FILL_ARGUMENTS(words, WORDS, HALF)));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(every_way_to_copy)
{
    start(CORE);
    shared buffer = share_vertices();
    unsigned host[WORDS] = {0};
    CUdeviceptr own;
    OK(cu.MemAlloc(&own, BYTES));
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(cu.MemsetD8(words, 1, BYTES));
    OK(cu.MemcpyHtoD(words, host, BYTES));
    OK(cu.MemcpyHtoDAsync(words, host, BYTES, NULL));
    OK(cu.MemcpyDtoHAsync(host, words, BYTES, NULL));
    OK(cu.MemsetD32(own, HALF, WORDS));
    OK(cu.MemcpyDtoDAsync(words, own, BYTES, NULL));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

CASE(the_same_pointer_from_a_new_map)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUdeviceptr first = write_buffer(buffer.resource, QUARTER);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr second = pointer_of(buffer.resource);
    OK(FILL(second == first ? first : second, WORDS, HALF, NULL));
    OK(UNMAP(buffer.resource, NULL));
    expect_buffer(buffer.name, HALF);
    release_buffer(buffer);
}

/* An allocation may get the address that a mapped pointer had. */
CASE(allocate_where_a_buffer_was)
{
    start(CORE);
    for (int round = 0; round < 2; round++) {
        const shared buffer = share_vertices();
        write_buffer(buffer.resource, HALF);
        release_buffer(buffer);
    }
    for (size_t bytes = BYTES; bytes <= 8UL * BYTES; bytes += BYTES) {
        CUdeviceptr own;
        OK(cu.MemAlloc(&own, bytes));
        OK(FILL(own, WORDS, HALF, NULL));
    }
}

CASE(free_an_address_that_came_back)
{
    start(CORE);
    const shared buffer = share_vertices();
    for (int round = 0; round < 20; round++) {
        CUdeviceptr own;
        OK(cu.MemAlloc(&own, BYTES));
        OK(cu.MemFree(own));
    }
    release_buffer(buffer);
}

/* A mistake only with --leaks. */
CASE(leave_an_allocation_to_the_exit)
{
    start(CORE);
    const shared buffer = share_vertices();
    CUdeviceptr own;
    OK(cu.MemAlloc(&own, BYTES)); // here: leaked-allocation
    release_buffer(buffer);
    exit(0);
}

CASE(functions_of_other_versions)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUresult (*old_look_up)(const char *, void **, int, uint64_t);
    CUresult (*synchronize)(CUcontext); /* before CUDA 13 it has no parameter, and ignores this one */
    void *found;
    unsigned status = 0;
    int version;
    OK(cu.DriverGetVersion(&version));
    const CUresult empty = cu.GetProcAddress("", &found, version, 0, &status);
    printf("an empty name gives %u and %u\n", empty, status);
    OK(cu.GetProcAddress("cuGetProcAddress", &found, 11030, 0, NULL));
    memcpy(&old_look_up, &found, sizeof found);
    OK(old_look_up("cuCtxSynchronize", &found, version, 0));
    memcpy(&synchronize, &found, sizeof found);

    OK(MAP(buffer.resource, NULL));
    OK(synchronize(cuda_context));
    OK(FILL(pointer_of(buffer.resource), WORDS, HALF, work));
    OK(synchronize(cuda_context));
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}
