/* An ocean surface from a wind spectrum and cuFFT. The view reads the real parts of the complex result in
 * place.
 *
 *     nvcc ocean.cu $(pkg-config --cflags --libs fieldscope) -lcufft && ./a.out [FRAME.png] */
#include <fieldscope/view.h>

#include <chrono>
#include <cstdio>
#include <cufft.h>

constexpr int N = 512;
constexpr float METRES = 400, WIND = 11, GRAVITY = 9.81F, TURN = 6.2831853F;

/* Each wave has a Phillips amplitude and a scrambled phase, and travels at the speed of deep water. */
__global__ void spectrum(cufftComplex *waves, float seconds)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, column = i % N, row = i / N;
    const float kx = TURN / METRES * (column < N / 2 ? column : column - N),
                ky = TURN / METRES * (row < N / 2 ? row : row - N);
    const float k = fmaxf(hypotf(kx, ky), 1e-6F), longest = k * WIND * WIND / GRAVITY;
    const float amplitude =
        6e-4F * fmaxf(kx, 0) / (k * k * k) * expf(-0.5F / (longest * longest) - 0.5F * k * k);
    unsigned bits = i * 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
    const float phase = TURN * 0x1p-32F * (bits ^ bits >> 13) - sqrtf(GRAVITY * k) * seconds;
    waves[i] = {amplitude * cosf(phase), amplitude * sinf(phase)};
}

int main(int argc, char **argv)
{
    const bool brief = argc > 1;
    cufftComplex *sea;
    cufftHandle plan;
    if (cudaMalloc(&sea, N * N * sizeof *sea) || cufftPlan2d(&plan, N, N, CUFFT_C2C)) {
        fputs("this example needs a CUDA device\n", stderr);
        return 3;
    }
    fsc_view_desc desc = {};
    desc.title = "ocean";
    desc.low = -8; /* metres; a wide range keeps the waves low */
    desc.high = 8;
    desc.every_frame = true; /* the picture is the point here, not the solver's speed */
    desc.headless = brief;
    fsc_view *view = fsc_view_open(&desc);

    fsc_array heights = {};
    heights.data = sea;
    heights.width = heights.height = N;
    heights.element_stride = sizeof *sea;
    const auto start = std::chrono::steady_clock::now();
    bool good = view != nullptr;
    do {
        const std::chrono::duration<float> time = std::chrono::steady_clock::now() - start;
        spectrum<<<N * N / 256, 256>>>(sea, time.count());
        good = good && cufftExecC2C(plan, sea, sea, CUFFT_INVERSE) == CUFFT_SUCCESS;
    } while (good && fsc_view_show(view, &heights) && !brief);

    good = good && (!brief || fsc_view_save(view, argv[1]) == FSC_OK);
    fsc_view_close(view);
    cufftDestroy(plan);
    cudaFree(sea);
    return !good;
}
