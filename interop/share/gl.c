/* The OpenGL back end's table, and its side of CUDA. */
#include "gl.h"

#include <string.h>

static bool gl_attach(graphics *g, const fsc_interop_desc *desc)
{
    (void)desc;
    gl_graphics *gl = (gl_graphics *)g;
    if (!gl_load(gl))
        return false;
    gl_mark_group(gl);
    if (gl_context(g) == CONTEXT_USABLE)
        return true;
    TEXT_SET(g->error, "the OpenGL context cannot make objects; was it lost in a reset?");
    return false;
}

static void gl_detach(graphics *g, bool usable)
{
    gl_graphics *gl = (gl_graphics *)g;
    gl_forget_made(gl, NULL);
    if (usable)
        gl->DeleteShader(gl->marker.shader);
}

bool graphics_is_software(const char *renderer)
{
    return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe") || strstr(renderer, "Basic Render") ||
           strstr(renderer, "GDI Generic");
}

#define PRIME                                                                                                \
    "On a hybrid laptop, run with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia (on "         \
    "Windows, "                                                                                              \
    "choose the NVIDIA GPU in the graphics settings)."

static bool gl_cuda_device(graphics *g, const cuda_driver *cu, int *device, obstacle *why)
{
    unsigned count = 0;
    cu_result result = cu->cuGLGetDevices && cu->cuGraphicsGLRegisterBuffer
                           ? cu->cuGLGetDevices(&count, device, 1, CULIST_ALL)
                           : CUE_NO_DEVICE;
    if (!result && count > 0)
        return true;
    if (os_is_wsl())
        return OBSTRUCT(why, "wsl2", "Keep the staged path, or use the Windows build for zero-copy.",
                        "WSL2 cannot share buffers between CUDA and OpenGL");
    if (result == CUE_INVALID_GRAPHICS_CONTEXT && strstr(g->renderer, "NVIDIA"))
        return OBSTRUCT(why, "mixed-gl-bindings",
                        "Keep headless (EGL) and windowed (GLX) contexts in separate processes.",
                        "CUDA does not accept this context on %s; it serves only the first of EGL and GLX "
                        "that a process uses",
                        g->renderer);
    if (!graphics_is_software(g->renderer))
        return OBSTRUCT(why, "other-gpu", PRIME " On a desktop, plug the monitor into the NVIDIA card.",
                        "OpenGL is on another GPU (%s); CUDA answered %s", g->renderer,
                        cuda_error(cu, result).text);
    /* Headless, glvnd would have offered NVIDIA's device if its vendor file and library were there. */
    if (((gl_graphics *)g)->egl_display && !os_library_open("libEGL_nvidia.so.0", OS_FIND_LOADED))
        return OBSTRUCT(
            why, "no-nvidia-egl",
            "Start the container with NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility, and check "
            "that /usr/share/glvnd/egl_vendor.d/10_nvidia.json names libEGL_nvidia.so.0.",
            "NVIDIA's EGL vendor file or library is missing, so OpenGL is on %s", g->renderer);
    return OBSTRUCT(why, "software-gl", "Under VNC or ssh -X, use VirtualGL or --headless. " PRIME,
                    "OpenGL is rendered in software (%s)", g->renderer);
}

static cu_result gl_cuda_register(graphics *g, const cuda_driver *cu, graphics_buffer *b, cu_resource *out)
{
    (void)g;
    if (b->kind == SHARE_BUFFER)
        return cu->cuGraphicsGLRegisterBuffer(out, b->native.gl, 0);
    return cu->cuGraphicsGLRegisterImage(out, b->native.gl, b->image.gl_target, CUREGISTER_SURFACE);
}

static cu_result gl_cuda_unregister(graphics *g, const cuda_driver *cu, graphics_buffer *b,
                                    cu_resource resource)
{
    (void)g;
    (void)b;
    return cu->cuGraphicsUnregisterResource(resource);
}

static const storage_api buffers = {.identify = gl_identify,
                                    .adopt = gl_adopt,
                                    .allocate = gl_allocate,
                                    .drop = gl_drop,
                                    .inspect = gl_inspect,
                                    .upload = gl_upload,
                                    .download = gl_download,
                                    .cuda_register = gl_cuda_register,
                                    .cuda_unregister = gl_cuda_unregister};

static const storage_api images = {.identify = gl_image_identify,
                                   .adopt = gl_image_adopt,
                                   .allocate = gl_image_allocate,
                                   .drop = gl_image_drop,
                                   .inspect = gl_image_inspect,
                                   .can_copy = gl_image_can_copy,
                                   .upload = gl_image_upload,
                                   .download = gl_image_download,
                                   .cuda_register = gl_cuda_register,
                                   .cuda_unregister = gl_cuda_unregister};

const graphics_api graphics_gl = {.name = "OpenGL",
                                  .size = sizeof(gl_graphics),
                                  .attach = gl_attach,
                                  .detach = gl_detach,
                                  .context = gl_context,
                                  .cuda_device = gl_cuda_device,
                                  .buffers = &buffers,
                                  .images = &images};
