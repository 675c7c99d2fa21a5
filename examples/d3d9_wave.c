/* A Direct3D 9Ex program whose vertex buffer of positions and colours is filled by a CUDA kernel: registered
 * once, and torn down in order. Run it as d3d9_wave.exe [FRAMES], in the folder that holds d3d9_wave.fatbin.
 */
#include "wave_vertex.h"

#include <fieldscope/interop.h>

#include <d3d9.h>
#include <stdio.h>
#include <stdlib.h>

#define FORMAT (D3DFVF_XYZ | D3DFVF_DIFFUSE)

__declspec(dllexport) DWORD NvOptimusEnablement = 1;

/* With the toolkit's cuda.h and cuda.lib these would be plain calls. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `types` is a parameter list
#define CU(name, types) ((int(*) types)(void (*)(void))GetProcAddress(GetModuleHandleA("nvcuda.dll"), #name))

/* Direct3D 9 shares only with a CUDA context made for the device, which is left current. NULL without CUDA.
 */
static void *make_context(IDirect3DDevice9Ex *device)
{
    void *context = NULL;
    if (LoadLibraryA("nvcuda.dll") && !CU(cuInit, (unsigned))(0))
        CU(cuD3D9CtxCreate_v2, (void **, int *, unsigned, void *))(&context, NULL, 0, device);
    return context;
}

static void *load_kernel(void)
{
    void *module, *kernel = NULL;
    if (!CU(cuModuleLoad, (void **, const char *))(&module, "d3d9_wave.fatbin"))
        CU(cuModuleGetFunction, (void **, void *, const char *))(&kernel, module, "wave");
    return kernel;
}

static IDirect3DDevice9Ex *make_device(HWND window)
{
    IDirect3D9Ex *api;
    IDirect3DDevice9Ex *device = NULL;
    D3DPRESENT_PARAMETERS present = {.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_DISCARD};
    if (FAILED(Direct3DCreate9Ex(D3D_SDK_VERSION, &api)))
        return NULL;
    IDirect3D9Ex_CreateDeviceEx(api, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, NULL, &device);
    IDirect3D9Ex_Release(api);
    return device;
}

static bool frame(IDirect3DDevice9Ex *device, fsc_interop *io, fsc_buffer buffer, void *kernel, float time)
{
    void *mapped;
    fsc_native native;
    if (fsc_buffer_map(io, buffer, NULL, &mapped) != FSC_OK)
        return false;
    if (kernel)
        fsc_launch(io, &(fsc_launch_desc){.name = "wave",
                                          .function = kernel,
                                          .grid = {(VERTEX_COUNT + 255) / 256},
                                          .block = {256},
                                          .arguments = (void *[]){&mapped, &time}});
    for (int i = 0; !kernel && i < VERTEX_COUNT; i++)
        ((wave_vertex *)mapped)[i] = wave_at(i, time);
    if (fsc_buffer_unmap(io, buffer) != FSC_OK || fsc_buffer_for_draw(io, buffer, &native) != FSC_OK)
        return false;

    IDirect3DDevice9Ex_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0xFF000000, 1, 0);
    IDirect3DDevice9Ex_BeginScene(device);
    IDirect3DDevice9Ex_SetRenderState(device, D3DRS_LIGHTING, FALSE);
    IDirect3DDevice9Ex_SetFVF(device, FORMAT);
    IDirect3DDevice9Ex_SetStreamSource(device, 0, native.d3d, 0, sizeof(wave_vertex));
    IDirect3DDevice9Ex_DrawPrimitive(device, D3DPT_POINTLIST, 0, VERTEX_COUNT);
    IDirect3DDevice9Ex_SetStreamSource(device, 0, NULL, 0, 0);
    IDirect3DDevice9Ex_EndScene(device);
    return SUCCEEDED(IDirect3DDevice9Ex_Present(device, NULL, NULL, NULL, NULL));
}

int main(int argc, char **argv)
{
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "wave"});
    HWND window = CreateWindowA("wave", "Direct3D 9Ex wave", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 50, 50, 800,
                                600, NULL, NULL, NULL, NULL);
    IDirect3DDevice9Ex *device = make_device(window);
    IDirect3DVertexBuffer9 *vertices;
    if (!device || FAILED(IDirect3DDevice9Ex_CreateVertexBuffer(device, VERTEX_COUNT * sizeof(wave_vertex), 0,
                                                                FORMAT, D3DPOOL_DEFAULT, &vertices, NULL)))
        return fputs("cannot make a Direct3D 9Ex device and buffer\n", stderr), 3;

    fsc_interop *io;
    fsc_interop_info info;
    fsc_buffer buffer = {0};
    void *context = make_context(device), *kernel = NULL;
    bool good = fsc_interop_open(
                    &io, &(fsc_interop_desc){.graphics = FSC_GRAPHICS_D3D9,
                                             .transfer = context ? FSC_TRANSFER_ZERO_COPY : FSC_TRANSFER_HOST,
                                             .d3d_device = device}) == FSC_OK &&
                fsc_interop_query(io, &info) == FSC_OK &&
                fsc_buffer_register(io, &buffer,
                                    &(fsc_buffer_desc){.label = "wave", .native.d3d = vertices}) == FSC_OK;
    if (good)
        printf("%s path\n", fsc_transfer_name(info.transfer));
    if (good && context && !(good = (kernel = load_kernel()) != NULL))
        fputs("cannot load d3d9_wave.fatbin\n", stderr);
    for (long n = 0; good && IsWindow(window) && (argc < 2 || n < strtol(argv[1], NULL, 10)); n++) {
        good = frame(device, io, buffer, kernel, 0.02F * (float)n);
        for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
            DispatchMessageA(&message);
    }

    /* The registration, then CUDA, then the buffer, and the device last. */
    fsc_buffer_release(io, buffer);
    fsc_interop_close(io);
    if (context)
        CU(cuCtxDestroy_v2, (void *))(context);
    IDirect3DVertexBuffer9_Release(vertices);
    IDirect3DDevice9Ex_Release(device);
    return !good;
}
