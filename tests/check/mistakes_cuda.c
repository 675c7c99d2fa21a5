/* Launches and copies that come too late, on the wrong stream, or in an impossible shape. */
#include "cases.h"

static unsigned scratch[WORDS];

CASE(launch_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    FILL(words, 0, HALF, NULL);       // here: write-after-unmap
    release_buffer(buffer);
}

CASE(launch_into_the_middle_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));       // earlier
    FILL(words + BYTES / 2, 0, HALF, NULL); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(launch_a_struct_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    job work = {0, HALF, words};
    LAUNCH(fill_job, NULL, (void *[]){&work}); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(launch_a_library_kernel_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    CUfunction kernel = library_kernel("fill");
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));                     // earlier
    LAUNCH(kernel, NULL, FILL_ARGUMENTS(words, 0, HALF)); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(launch_with_a_configuration_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUlaunchConfig config = {{1, 1, 1}, {WORDS, 1, 1}};
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));                                       // earlier
    cu.LaunchKernelEx(&config, fill, FILL_ARGUMENTS(words, 0, HALF), NULL); // here: write-after-unmap
    release_buffer(buffer);
}

/* As PyCUDA passes them. */
CASE(launch_packed_parameters_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    job work = {0, HALF, words};
    void *extra[] = {(void *)1, &work, (void *)2, &(size_t){sizeof work}, NULL};
    cu.LaunchKernel(fill_job, 1, 1, 1, WORDS, 1, 1, 0, NULL, NULL, extra); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(copy_in_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    cu.MemcpyHtoD(words, scratch, 0); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(copy_out_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));            // earlier
    cu.MemcpyDtoHAsync(scratch, words, 0, NULL); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(copy_on_the_device_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    CUdeviceptr own;
    OK(cu.MemAlloc(&own, BYTES));
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));        // earlier
    cu.MemcpyDtoDAsync(words, own, 0, NULL); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(copy_of_any_kind_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));                   // earlier
    cu.MemcpyAsync(words, (uintptr_t)scratch, 0, NULL); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(set_bytes_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    cu.MemsetD8(words, 1, 0);         // here: write-after-unmap
    release_buffer(buffer);
}

CASE(set_words_after_unmap)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL));        // earlier
    cu.MemsetD32Async(words, HALF, 0, NULL); // here: write-after-unmap
    release_buffer(buffer);
}

CASE(keep_the_pointer_for_every_frame)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(UNMAP(buffer.resource, NULL)); // earlier
    for (int frame = 0; frame < 50; frame++) {
        FILL(words, 0, HALF, NULL); // here: write-after-unmap
        draw();
    }
    release_buffer(buffer);
}

CASE(launch_after_unmapping_a_buffer_object)
{
    start(CORE);
    const GLuint buffer = new_buffer(GL_ARRAY_BUFFER);
    CUdeviceptr words;
    size_t bytes;
    OK(cu.GLRegisterBufferObject(buffer));
    OK(cu.GLMapBufferObject(&words, &bytes, buffer));
    OK(cu.GLUnmapBufferObject(buffer)); // earlier
    FILL(words, 0, HALF, NULL);         // here: write-after-unmap
    OK(cu.GLUnregisterBufferObject(buffer));
}

CASE(copy_to_an_array_after_unmap)
{
    start(CORE);
    shared texture = share_texture();
    OK(MAP(texture.resource, NULL));
    const CUDA_MEMCPY2D copy = copy_to_array(array_of(texture.resource), HALF, 0);
    OK(UNMAP(texture.resource, NULL)); // earlier
    cu.Memcpy2D(&copy);                // here: write-after-unmap
    release_texture(texture);
}

CASE(launch_on_a_non_blocking_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work));   // earlier
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

/* Each is ordered with the legacy stream, but not with the other. */
CASE(launch_on_another_blocking_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(BLOCKING), frame = new_stream(BLOCKING);
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work));    // earlier
    OK(UNMAP(buffer.resource, frame)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(launch_on_the_legacy_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = LEGACY_STREAM, frame = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, frame));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work));    // earlier
    OK(UNMAP(buffer.resource, frame)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(copy_on_a_non_blocking_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(cu.MemcpyHtoDAsync(words, scratch, 0, work)); // earlier
    OK(UNMAP(buffer.resource, NULL));                // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(record_the_event_too_early)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(cu.EventRecord(done, work));
    OK(FILL(words, 0, HALF, work)); // earlier
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(record_the_event_again_elsewhere)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING), idle = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work)); // earlier
    OK(cu.EventRecord(done, work));
    OK(cu.EventRecord(done, idle));
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(launch_again_after_the_event)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING);
    CUevent done = new_event();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, QUARTER, work));
    OK(cu.EventRecord(done, work));
    OK(cu.StreamWaitEvent(NULL, done, 0));
    OK(FILL(words, 0, HALF, work));   // earlier
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(wait_for_the_wrong_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(NON_BLOCKING), idle = new_stream(NON_BLOCKING);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work)); // earlier
    OK(cu.StreamSynchronize(idle));
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

/* Right with the legacy default stream, and wrong with per-thread ones. */
CASE(rely_on_a_per_thread_default_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream work = new_stream(BLOCKING);
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    OK(FILL(words, 0, HALF, work));   // earlier
    OK(UNMAP(buffer.resource, NULL)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

static void *launch_on_its_own_stream(void *words)
{
    OK(cu.CtxSetCurrent(cuda_context));
    OK(FILL(*(const CUdeviceptr *)words, 0, HALF, PER_THREAD_STREAM)); // earlier
    return NULL;
}

CASE(launch_on_the_stream_of_another_thread)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, PER_THREAD_STREAM));
    const CUdeviceptr words = pointer_of(buffer.resource);
    on_other_thread(launch_on_its_own_stream, (void *)&words);
    OK(UNMAP(buffer.resource, PER_THREAD_STREAM)); // here: unordered-stream
    OK(cu.CtxSynchronize());
    release_buffer(buffer);
}

CASE(launch_too_many_threads)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernel(fill, 1, 1, 1, 64, 32, 1, 0, NULL, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(launch_past_the_bounds)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernel(fill_bounded, 1, 1, 1, 512, 1, 1, 0, NULL, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(launch_a_library_kernel_past_the_bounds)
{
    start(CORE);
    shared buffer = share_vertices();
    CUfunction kernel = library_kernel("fill_bounded");
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernel(kernel, 1, 1, 1, 512, 1, 1, 0, NULL, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(launch_an_empty_grid)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernel(fill, 0, 1, 1, WORDS, 1, 1, 0, NULL, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(launch_too_tall_a_grid)
{
    start(CORE);
    shared buffer = share_vertices();
    const CUlaunchConfig config = {{1, 70000, 1}, {WORDS, 1, 1}};
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernelEx(&config, fill, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(launch_with_too_much_shared_memory)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    void **arguments = FILL_ARGUMENTS(pointer_of(buffer.resource), 0, HALF);
    cu.LaunchKernel(fill, 1, 1, 1, WORDS, 1, 1, 100000, NULL, arguments, NULL); // here: bad-launch
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

#ifdef __x86_64__
/* It begins as CUDA 12's does, and refuses every launch without a word to the driver. */
typedef struct {
    unsigned x, y, z;
} dim3;
int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                     void *stream);
__asm__(".text; .type cudaLaunchKernel, @function; cudaLaunchKernel:"
        "push %rbp; mov %rsp, %rbp; push %r15; push %r14; mov %r9, %r14; push %r13;"
        "pop %r13; pop %r14; pop %r15; pop %rbp; mov $9, %eax; ret");

CASE(be_refused_by_the_runtime_itself)
{
    start(CORE);
    const dim3 grid = {3, 70000, 5}, block = {2, 4, 8};
    const int result = cudaLaunchKernel(fill, grid, block, NULL, 0, NULL); // here: bad-launch
    EXPECT(result == 9);
}
#endif

CASE(copy_within_the_device_on_an_unordered_stream)
{
    start(CORE);
    shared buffer = share_vertices();
    CUstream stream = new_stream(NON_BLOCKING);
    const CUdeviceptr own = new_memory(BYTES);
    OK(MAP(buffer.resource, NULL));
    OK(cu.MemcpyAsync(own, pointer_of(buffer.resource), 0, stream)); // earlier
    OK(UNMAP(buffer.resource, NULL));                                // here: unordered-stream
    OK(cu.StreamSynchronize(stream));
    release_buffer(buffer);
}
