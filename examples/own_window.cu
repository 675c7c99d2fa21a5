/* Your own GLFW window, GL buffer and kernel, with only interop.h between them.
 *
 *     nvcc own_window.cu $(pkg-config --cflags --libs fieldscope-interop glfw3 gl) && ./a.out [FRAMES] */
#include "wave_vertex.h"

#include <fieldscope/interop.h>

#define GL_GLEXT_PROTOTYPES
#include <GLFW/glfw3.h>
#include <cstdio>
#include <cstdlib>

__global__ void wave(wave_vertex *vertices, float time)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < VERTEX_COUNT)
        vertices[i] = wave_at(i, time);
}

static bool frame(fsc_interop *io, fsc_buffer buffer, bool on_gpu, float time)
{
    void *mapped;
    if (fsc_buffer_map(io, buffer, nullptr, &mapped) != FSC_OK)
        return false;
    wave_vertex *vertices = static_cast<wave_vertex *>(mapped);
    if (on_gpu)
        FSC_LAUNCH(io, nullptr, 0, wave<<<(VERTEX_COUNT + 255) / 256, 256>>>(vertices, time));
    for (int i = 0; !on_gpu && i < VERTEX_COUNT; i++)
        vertices[i] = wave_at(i, time);
    fsc_native native;
    if (fsc_buffer_unmap(io, buffer) != FSC_OK || fsc_buffer_for_draw(io, buffer, &native) != FSC_OK)
        return false;

    glClear(GL_COLOR_BUFFER_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, native.gl);
    glVertexPointer(3, GL_FLOAT, sizeof(wave_vertex), nullptr);
    glColorPointer(GL_BGRA, GL_UNSIGNED_BYTE, sizeof(wave_vertex),
                   reinterpret_cast<void *>(offsetof(wave_vertex, colour)));
    glDrawArrays(GL_POINTS, 0, VERTEX_COUNT);
    return true;
}

int main(int argc, char **argv)
{
    GLFWwindow *window = glfwInit() ? glfwCreateWindow(800, 600, "my own window", nullptr, nullptr) : nullptr;
    if (!window)
        return fputs("cannot open a window\n", stderr), 3;
    glfwMakeContextCurrent(window);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    fsc_buffer_desc desc = {};
    desc.label = "wave";
    glGenBuffers(1, &desc.native.gl);
    glBindBuffer(GL_ARRAY_BUFFER, desc.native.gl);
    glBufferData(GL_ARRAY_BUFFER, VERTEX_COUNT * sizeof(wave_vertex), nullptr, GL_DYNAMIC_DRAW);

    fsc_interop *io;
    fsc_interop_info info;
    fsc_buffer buffer = {};
    bool good = fsc_interop_open(&io, nullptr) == FSC_OK && fsc_interop_query(io, &info) == FSC_OK &&
                fsc_buffer_register(io, &buffer, &desc) == FSC_OK;
    if (good)
        printf("%s path\n", fsc_transfer_name(info.transfer));
    for (long n = 0; good && !glfwWindowShouldClose(window) && (argc < 2 || n < atol(argv[1])); n++) {
        good = frame(io, buffer, info.transfer != FSC_TRANSFER_HOST, static_cast<float>(glfwGetTime()));
        glfwSwapBuffers(window);
        glfwPollEvents();
    }

    /* The registration, then CUDA, then the buffer, and the context last. */
    fsc_buffer_release(io, buffer);
    fsc_interop_close(io);
    glDeleteBuffers(1, &desc.native.gl);
    glfwTerminate();
    return !good;
}
