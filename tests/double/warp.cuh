/* Lets a C++ compiler build an equation's real kernels for the double, which finds them through
 * DOUBLE_KERNELS. Each thread is a fibre, and a shuffle passes the turn on within its warp. A warp runs on
 * alone to the next barrier, so one that is missing shows. */
#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstring>
#include <sys/mman.h>
#include <ucontext.h>

#define __CUDACC__
#define __CUDACC_VER_MAJOR__ 13
#define __device__
#define __global__
#define __shared__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

using std::max;
using std::min;

struct dim3 {
    unsigned x, y;
};
static dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace warp
{
const int LANES = 32, THREADS = 384;
static jmp_buf launcher, fibres[THREADS]; /* swapcontext would make a system call for each turn */
static enum { RUNNING, AT_BARRIER, FINISHED } states[THREADS];
static int thread, lane;
static unsigned shuffles[THREADS];
static unsigned long long offered[2][LANES];

static void pass_turn(jmp_buf from, jmp_buf to)
{
    if (!_setjmp(from))
        _longjmp(to, 1);
}

/* Every lane has offered its value by the time that this one has its turn again. */
template <class T> T exchange(T value, int from)
{
    const unsigned turn = shuffles[thread]++ % 2;
    memcpy(&offered[turn][lane], &value, sizeof value);
    pass_turn(fibres[thread], launcher);
    if (from >= 0 && from < LANES)
        memcpy(&value, &offered[turn][from], sizeof value);
    return value;
}

static void wait_for_block()
{
    states[thread] = AT_BARRIER;
    pass_turn(fibres[thread], launcher);
}
} // namespace warp

#define __syncthreads warp::wait_for_block
#define __shfl_up_sync(mask, value, lanes) warp::exchange(value, warp::lane - (lanes))
#define __shfl_down_sync(mask, value, lanes) warp::exchange(value, warp::lane + (lanes))
#define __shfl_xor_sync(mask, value, lanes) warp::exchange(value, warp::lane ^ (lanes))
#define __ldg(address) (*(address))
#define __ffs __builtin_ffs
#define __uint_as_float(bits) __builtin_bit_cast(float, bits)
#define __int_as_float(bits) __builtin_bit_cast(float, bits)
#define __float_as_uint(value) __builtin_bit_cast(unsigned, value)
#define atomicMax(total, value) (*(total) = max(*(total), value))
#define atomicAdd(total, value) (*(total) += (value))

static bool __any_sync(unsigned, bool value)
{
    for (int lanes = warp::LANES / 2; lanes > 0; lanes /= 2)
        value |= __shfl_xor_sync(0, value, lanes);
    return value;
}

#include PROGRAM

#if FSC_3D
const size_t SHARED_BYTES = 256 << 10;
fsc_vector fsc_shared[SHARED_BYTES / sizeof(fsc_vector)];
#endif

namespace warp
{
static void (*kernel)(const fsc_pass &, const void *);
static void *entry;
static fsc_pass pass;
static const void *second;

template <class Second> void call(const fsc_pass &p, const void *argument)
{
    ((void (*)(fsc_pass, Second))entry)(p, *(const Second *)argument);
}

static void run_lane()
{
    for (;;) {
        states[thread] = FINISHED;
        pass_turn(fibres[thread], launcher);
        kernel(pass, second);
    }
}

__attribute__((constructor)) static void start_fibres()
{
    static char stacks[THREADS][1 << 20];
    for (thread = 0; thread < THREADS; thread++) {
        ucontext_t start;
        getcontext(&start);
        start.uc_stack = {stacks[thread], 0, sizeof stacks[thread]};
        makecontext(&start, run_lane, 0);
        if (!_setjmp(launcher))
            setcontext(&start);
    }
}

static void run_warp(int first, int end)
{
    while (std::count(states + first, states + end, RUNNING))
        for (thread = first; thread < end; thread++) {
            lane = thread - first;
            threadIdx = {thread % blockDim.x, thread / blockDim.x};
            if (states[thread] == RUNNING)
                pass_turn(launcher, fibres[thread]);
        }
}

static void run_block()
{
    const int threads = blockDim.x * blockDim.y;
    std::fill_n(states, threads, AT_BARRIER);
    std::fill_n(shuffles, threads, 0);
    while (std::count(states, states + threads, AT_BARRIER)) {
        std::replace(states, states + threads, AT_BARRIER, RUNNING);
        for (int first = 0; first < threads; first += LANES)
            run_warp(first, min(first + LANES, threads));
    }
}

/* A copy of some planes that touches unmapped memory at its start or at its end, so that a stray index
 * faults. */
struct fenced {
    static const size_t FENCE = 1 << 28, PAGE = 1 << 16;
    size_t bytes, room;
    char *whole;
    float *copy;

    fenced(const float *from, size_t floats, bool at_end)
        : bytes(4 * floats), room((bytes + PAGE - 1) / PAGE * PAGE)
    {
        whole = (char *)mmap(nullptr, room + 2 * FENCE, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        mprotect(whole + FENCE, room, PROT_READ | PROT_WRITE);
        copy = (float *)memcpy(whole + FENCE + (at_end ? room - bytes : 0), from, bytes);
    }
    ~fenced()
    {
        munmap(whole, room + 2 * FENCE);
    }
};

static void run_grid()
{
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
        for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
            run_block();
}

static unsigned shared_bytes;

static void run_fused()
{
    static bool at_end;
    at_end = !at_end;
    float *const out = pass.out;
    const fenced in(pass.in, FSC_CHANNELS * pass.plane, at_end),
        written(out, FSC_CHANNELS * pass.plane, at_end), inputs(pass.inputs, FSC_INPUTS * pass.plane, at_end);
    pass.in = in.copy;
    pass.out = written.copy;
    pass.inputs = inputs.copy;
    pass.stages = nullptr;
#if FSC_3D
    char *const beyond = (char *)fsc_shared + shared_bytes, *const end = (char *)fsc_shared + SHARED_BYTES;
    std::fill(beyond, end, -1);
    run_grid();
    if (std::count(beyond, end, -1) != end - beyond)
        __builtin_trap();
#else
    run_grid();
#endif
    memcpy(out, written.copy, written.bytes);
}
} // namespace warp

extern "C" void play_kernel(void *entry, const char *name, const unsigned *shape, void **arguments)
{
    const bool fused = strncmp(name, "fsc_step_", 9) == 0 && strcmp(name, "fsc_step_plain") != 0;
    gridDim = {shape[0], shape[1]};
    blockDim = {shape[2], shape[3]};
    warp::entry = entry;
    warp::shared_bytes = shape[4];
    warp::pass = *(const fsc_pass *)arguments[0];
    warp::second = arguments[1];
    warp::kernel = [](const fsc_pass &p, const void *) { ((void (*)(fsc_pass))warp::entry)(p); };
    if (fused)
        warp::kernel = FSC_3D ? warp::call<fsc_tiling_3d> : warp::call<fsc_tiling>;
    else if (strcmp(name, "fsc_measure") == 0)
        warp::kernel = warp::call<fsc_measuring>;
    else if (strcmp(name, "fsc_gather_state") == 0)
        warp::kernel = warp::call<fsc_gather>;
    else if (strcmp(name, "fsc_pad_rows") == 0)
        warp::kernel = warp::call<int>;
    else if (strcmp(name, "fsc_brush") == 0)
        warp::kernel = warp::call<fsc_stroke>;
    (fused ? warp::run_fused : warp::run_grid)();
}
