/* What only a runtime-API program on a real GPU can show: runtime-test SCENARIO. */
#include <fieldscope/barrier.cuh>
#include <fieldscope/view.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <string>
#include <vector>

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "%s is false at %s\n", #condition, FSC_HERE), exit(1)))

constexpr int W = 333, H = 77;
static std::string heard;

static void listen(void *, const fsc_diagnostic *d)
{
    heard += std::string(d->rule) + "(" + d->label + ") ";
}

static void expect(const char *rules)
{
    if (heard != rules)
        fprintf(stderr, "heard '%s', not '%s'\n", heard.c_str(), rules), exit(1);
    heard.clear();
}

__host__ __device__ static int pattern(int x, int y)
{
    return (3 * x + 7 * y + x * y / 50) % 200;
}

/* After `delay` cycles, so that a reader who does not wait sees the old contents. */
template <class T> __global__ void draw(char *to, size_t pitch, size_t stride, long long delay)
{
    for (const long long start = clock64(); clock64() - start < delay;)
        ;
    for (int i = threadIdx.x; i < W * H; i += blockDim.x)
        *reinterpret_cast<T *>(to + i / W * pitch + i % W * stride) =
            static_cast<T>(static_cast<float>(pattern(i % W, i / W)));
}

__global__ void tiled(int count, fsc_barrier_log *log)
{
    if (static_cast<int>(threadIdx.x) >= count)
        return;
    FSC_SYNCTHREADS(log);
}

__global__ void heat(const float *in, float *out, int n)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i] + 0.2F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}

static fsc_view *open_view(bool headless)
{
    fsc_view_desc desc = {};
    desc.title = "test";
    desc.headless = headless;
    desc.width = headless ? 200 : 0; /* narrower than the array, so that cells are reduced */
    desc.height = headless ? 100 : 0;
    desc.mode = headless ? FSC_VIEW_FLAT : FSC_VIEW_SURFACE;
    desc.no_hud = headless;
    desc.transfer = FSC_TRANSFER_ZERO_COPY;
    desc.on_diagnostic = listen;
    fsc_view *view = fsc_view_open(&desc);
    CHECK(view);
    return view;
}

static std::vector<unsigned char> frame_of(fsc_view *view, const fsc_array &array)
{
    std::vector<unsigned char> rgb(3 * 200 * 100);
    CHECK(fsc_view_show(view, &array) &&
          fsc_view_read(view, rgb.data(), rgb.size(), nullptr, nullptr) == FSC_OK);
    return rgb;
}

template <class T>
static fsc_array drawn(void *memory, fsc_type type, size_t pitch, size_t stride, cudaStream_t stream)
{
    CHECK(cudaMemsetAsync(memory, 0, (H - 1) * pitch + (W - 1) * stride + sizeof(T), stream) == cudaSuccess);
    draw<T><<<1, 256, 0, stream>>>(static_cast<char *>(memory), pitch, stride, 40000000);
    return {memory, W, H, type, 0, static_cast<int64_t>(pitch), static_cast<int64_t>(stride), stream};
}

static void arrays()
{
    fsc_view *view = open_view(true);
    std::vector<float> host(W * H);
    for (int i = 0; i < W * H; i++)
        host[i] = static_cast<float>(pattern(i % W, i / W));
    const std::vector<unsigned char> expected = frame_of(view, {host.data(), W, H});

    char *device, *managed, *pinned, *pitched;
    size_t pitch;
    cudaStream_t side;
    CHECK(!cudaMalloc(&device, 16 * W * H) && !cudaMallocManaged(&managed, 4 * W * H) &&
          !cudaMallocHost(&pinned, 4 * W * H) && !cudaMallocPitch(&pitched, &pitch, 4 * W, H) &&
          !cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    for (cudaStream_t stream : {cudaStream_t(), side, cudaStreamPerThread})
        for (char *memory : {device, managed, pinned})
            CHECK(frame_of(view, drawn<float>(memory, FSC_FLOAT32, 4 * W, 4, stream)) == expected);
    CHECK(frame_of(view, drawn<float>(pitched, FSC_FLOAT32, pitch, 4, side)) == expected);
    CHECK(frame_of(view, drawn<float>(device + 8, FSC_FLOAT32, 16 * W, 16, side)) ==
          expected);                                                                      /* float4's z */
    CHECK(frame_of(view, drawn<float>(device, FSC_FLOAT32, 4, 4 * H, side)) == expected); /* transposed */
    CHECK(frame_of(view, drawn<double>(device, FSC_FLOAT64, 8 * W, 8, side)) == expected);
    CHECK(frame_of(view, drawn<__half>(device, FSC_FLOAT16, 2 * W, 2, side)) == expected);
    CHECK(frame_of(view, drawn<int>(device, FSC_INT32, 4 * W, 4, side)) == expected);
    CHECK(frame_of(view, drawn<unsigned char>(device, FSC_UINT8, W, 1, side)) == expected);
    expect("");

    const fsc_array too_tall = {device, W, 4 * H + 1}, freed = {device, W, H};
    CHECK(!fsc_view_show(view, &too_tall));
    CHECK(!cudaFree(pitched) && !cudaFree(device) && !cudaFree(managed) && !cudaFreeHost(pinned));
    CHECK(!fsc_view_show(view, &freed));
    expect("bad-array(test) bad-array(test) ");
    CHECK(frame_of(view, {host.data(), W, H}) == expected);
    fsc_view_close(view);
    CHECK(cudaStreamDestroy(side) == cudaSuccess);
}

static void launches(bool poison)
{
    fsc_interop_desc desc = {};
    desc.graphics = FSC_GRAPHICS_NONE;
    desc.checks = FSC_CHECKS_DEEP;
    desc.on_diagnostic = listen;
    fsc_interop *io;
    fsc_barrier_log *log;
    char *memory;
    CHECK(fsc_interop_open(&io, &desc) == FSC_OK && fsc_barrier_log_get(io, &log) == FSC_OK &&
          !cudaMalloc(&memory, 4 * W * H));
    CHECK(FSC_LAUNCH(io, nullptr, 0, tiled<<<2, 128>>>(128, log)) == FSC_OK);
    expect("");
    for (int count : {127, 64, 5}) { /* part of a warp, and whole warps */
        FSC_LAUNCH(io, nullptr, 0, tiled<<<2, 128>>>(count, log));
        expect("divergent-barrier(tiled) ");
    }
    CHECK(FSC_LAUNCH(io, nullptr, 0, tiled<<<1, 2048>>>(0, log)) == FSC_ERROR_MISUSE);
    expect("bad-launch(tiled) ");
    tiled<<<1, 2048>>>(0, log);
    CHECK(FSC_LAUNCH(io, nullptr, 0, tiled<<<1, 32>>>(32, log)) == FSC_OK);
    expect("unchecked-error() ");
    CHECK(FSC_LAUNCH(io, nullptr, 10, draw<float><<<1, 32>>>(memory, 4 * W, 4, 300000000)) ==
          FSC_ERROR_TIMEOUT);
    expect("kernel-timeout(draw<float>) ");
    if (poison) {
        CHECK(FSC_LAUNCH(io, nullptr, 0, draw<float><<<1, 32>>>(memory, 1ULL << 40, 4, 0)) == FSC_ERROR_LOST);
        expect("illegal-address(draw<float>) ");
    }
    fsc_interop_close(io);
    expect("");
}

/* Prints how much slower a 4096 x 4096 solver runs when it calls show at every step. */
static void overhead()
{
    constexpr int n = 4096, steps = 30000;
    float *memory;
    CHECK(cudaMalloc(&memory, 2 * sizeof(float) * n * n) == cudaSuccess);
    std::vector<float> start(2 * n * n);
    for (size_t i = 0; i < start.size(); i++)
        start[i] = sinf(0.004F * static_cast<float>(i % n)) * cosf(0.003F * static_cast<float>(i / n % n));
    CHECK(cudaMemcpy(memory, start.data(), 4 * start.size(), cudaMemcpyHostToDevice) == cudaSuccess);
    fsc_view *view = open_view(false);
    const fsc_array array = {memory, n, n};
    CHECK(fsc_view_show(view, &array));
    double seconds[2] = {0, 0};
    for (int round = 0; round < 4; round++) {
        const auto begun = std::chrono::steady_clock::now();
        for (int i = 0; i < steps; i++) {
            heat<<<dim3(n / 128, n / 2), dim3(128, 2)>>>(memory + i % 2 * n * n, memory + (1 - i % 2) * n * n,
                                                         n);
            CHECK(round % 2 == 0 || fsc_view_show(view, &array));
        }
        CHECK(cudaDeviceSynchronize() == cudaSuccess);
        seconds[round % 2] += std::chrono::duration<double>(std::chrono::steady_clock::now() - begun).count();
    }
    printf("%.3f s alone, %.3f s with show: %.1f%% more\n", seconds[0], seconds[1],
           100 * (seconds[1] / seconds[0] - 1));
    fsc_view_close(view);
}

int main(int argc, char **argv)
{
    const std::string scenario = argc > 1 ? argv[1] : "";
    if (scenario == "arrays")
        arrays();
    else if (scenario == "overhead")
        overhead();
    else if (scenario == "launches" || scenario == "poison")
        launches(scenario == "poison");
    else
        return 2;
}
