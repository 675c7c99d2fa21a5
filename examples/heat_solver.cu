/* A runtime-API solver of your own, with the three calls added.
 *
 *     nvcc heat_solver.cu $(pkg-config --cflags --libs fieldscope) && ./a.out [FRAME.png] */
#include <fieldscope/view.h>

#include <cstdio>
#include <utility>

constexpr int N = 1024;

/* A plate that is cold at the edges, with a hot spot going round on it. */
__global__ void advance(const float *in, float *out, int step)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              i = y * N + x;
    if (x == 0 || y == 0 || x >= N - 1 || y >= N - 1)
        return;
    const float dx = x - N * (0.5F + 0.3F * __cosf(step * 3e-4F)),
                dy = y - N * (0.5F + 0.3F * __sinf(step * 4e-4F));
    out[i] = dx * dx + dy * dy < 400
                 ? 1
                 : in[i] + 0.24F * (in[i - 1] + in[i + 1] + in[i - N] + in[i + N] - 4 * in[i]);
}

int main(int argc, char **argv)
{
    const bool brief = argc > 1;
    float *memory;
    if (cudaMalloc(&memory, 2 * N * N * sizeof(float)) || cudaMemset(memory, 0, 2 * N * N * sizeof(float))) {
        fprintf(stderr, "this example needs a CUDA device: %s\n", cudaGetErrorString(cudaGetLastError()));
        return 3;
    }
    float *in = memory, *out = memory + N * N;

    fsc_view_desc desc = {};
    desc.title = "temperature";
    desc.colormap = "magma";
    desc.headless = brief;
    fsc_view *view = fsc_view_open(&desc);

    fsc_array array = {};
    array.width = array.height = N;
    for (int step = 0; view && !(brief && step > 20000); step++) {
        advance<<<dim3(N / 32, N / 8), dim3(32, 8)>>>(in, out, step);
        std::swap(in, out);
        array.data = in;
        /* In a window this draws only when a frame is due, so it can be called at every step. */
        if ((!brief || step == 20000) && !fsc_view_show(view, &array))
            break;
    }
    const bool failed = !view || (brief && fsc_view_save(view, argv[1]) != FSC_OK);
    fsc_view_close(view);
    cudaFree(memory);
    return failed;
}
