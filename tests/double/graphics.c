/* The double's registrations. A mapped pointer is memory of its own, copied from the graphics buffer at the
 * map and back at the unmap, through the library's own back ends. */
#include "registration.h"

#include "../../interop/share/gl.h"
#include "base/os.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static cu_result list_device(unsigned *count, int *devices)
{
    BEGIN(ANY_THREAD);
    *count = !playing("unshared");
    *devices = 0;
    return *count ? 0 : UNKNOWN;
}

static bool has_context(cu_resource r)
{
    const context_state state = r->graphics->api->context(r->graphics);
    return state == CONTEXT_USABLE || state == CONTEXT_DISOWNED || state == CONTEXT_LOST;
}

static void forget(cu_resource r)
{
    const bool usable = has_context(r);
    storage_calls(r->graphics, &r->buffer)->drop(r->graphics, &r->buffer);
    r->graphics->api->detach(r->graphics, usable);
    free(r->graphics);
    object_delete(MAPPED_MEMORY, r->memory);
    object_delete(RESOURCE, r);
}

cu_result enrol(cu_resource *out, const graphics_api *api, void *device, graphics_buffer object)
{
    BEGIN(IN_CONTEXT);
    graphics *g = playing("register-fails") || playing("unshared") ? NULL : calloc(1, api->size);
    if (!g)
        return UNKNOWN;
    g->api = api;
    g->thread = os_thread_id();
    if (!api->attach(g, &(fsc_interop_desc){.d3d_device = device})) {
        free(g);
        return CUE_INVALID_GRAPHICS_CONTEXT;
    }
    cu_resource r = object_new(RESOURCE, sizeof *r);
    *r = (struct CUgraphicsResource_st){.graphics = g, .buffer = object};
    const bool exists = storage_calls(g, &object)->adopt(g, &r->buffer);
    const graphics_image *image = &r->buffer.image;
    if (object.kind != SHARE_BUFFER && !image->format)
        r->buffer.bytes = (size_t)image->width * (size_t)image->height * UNLISTED_PIXEL_BYTES;
    if (!exists || r->buffer.bytes == 0) {
        forget(r);
        return exists ? CUE_OUT_OF_MEMORY : INVALID_HANDLE;
    }
    r->memory = object_new(MAPPED_MEMORY, r->buffer.bytes + 4096); /* a small overrun lands in padding */
    *out = r;
    return 0;
}

void set_access(cu_resource r, unsigned flags)
{
    r->read_only = flags == FLAG_READ_ONLY;
    r->discard = flags == CUMAP_WRITE_DISCARD;
}

cu_result cuGLGetDevices_v2(unsigned *count, int *devices, unsigned most, unsigned list)
{
    return most && list ? list_device(count, devices) : CUE_INVALID_VALUE;
}

cu_result cuGraphicsGLRegisterBuffer(cu_resource *out, unsigned name, unsigned flags)
{
    if (flags > CUMAP_WRITE_DISCARD)
        return CUE_INVALID_VALUE;
    const cu_result result = enrol(out, &graphics_gl, NULL, (graphics_buffer){.native.gl = name});
    if (!result)
        set_access(*out, flags);
    return result;
}

cu_result cuGraphicsUnregisterResource(cu_resource r)
{
    if (!r)
        return INVALID_HANDLE;
    if (!object_exists(RESOURCE, r))
        raise(SIGSEGV); /* the driver follows the dead handle */
    const cu_result refused = begin_call(IN_CONTEXT),
                    answer = !refused && r->mapped ? ALREADY_MAPPED : refused;
    if (!refused && !has_context(r))
        return CUE_INVALID_GRAPHICS_CONTEXT;
    forget(r);
    return answer;
}

cu_result cuGraphicsResourceSetMapFlags_v2(cu_resource r, unsigned flags)
{
    BEGIN(IN_CONTEXT);
    if (flags > CUMAP_WRITE_DISCARD)
        return CUE_INVALID_VALUE;
    if (r->mapped)
        return ALREADY_MAPPED;
    set_access(r, flags);
    return 0;
}

/* The back end takes the program's pending OpenGL error before a copy, which a driver has no need to do. */
static void put_back_gl_error(graphics *g)
{
    if (g->api == &graphics_gl)
        gl_put_back_error((gl_graphics *)g, g->stray_error);
    g->stray_error = 0;
}

static cu_result map_or_unmap(unsigned count, cu_resource *resources, cu_stream stream, bool to_cuda)
{
    BEGIN(IN_CONTEXT);
    if (is_capturing(stream) || capture_forbids_unsafe_calls())
        return CAPTURE_UNSUPPORTED;
    for (unsigned i = 0; i < count; i++) {
        if (!object_exists(RESOURCE, resources[i]))
            return INVALID_HANDLE;
        if (resources[i]->mapped == to_cuda)
            return to_cuda ? ALREADY_MAPPED : NOT_MAPPED;
        if (!has_context(resources[i]))
            return CUE_INVALID_GRAPHICS_CONTEXT;
    }
    for (unsigned i = 0; i < count; i++) {
        cu_resource r = resources[i];
        const storage_api *api = storage_calls(r->graphics, &r->buffer);
        observation seen = {0};
        r->mapped = to_cuda;
        count_mapped(to_cuda ? 1 : -1);
        /* Like the driver, it says nothing when the buffer is gone. */
        api->inspect(r->graphics, &r->buffer, &seen);
        if (seen.native != NATIVE_INTACT || (r->array.memory && !r->buffer.image.format))
            continue;
        if (!to_cuda && !r->read_only)
            api->upload(r->graphics, &r->buffer, r->memory, r->buffer.bytes);
        else if (to_cuda && !r->discard)
            api->download(r->graphics, &r->buffer, r->memory, r->buffer.bytes);
        put_back_gl_error(r->graphics);
    }
    return 0;
}

cu_result cuGraphicsMapResources(unsigned count, cu_resource *resources, cu_stream stream)
{
    return map_or_unmap(count, resources, stream, true);
}

cu_result cuGraphicsUnmapResources(unsigned count, cu_resource *resources, cu_stream stream)
{
    return map_or_unmap(count, resources, stream, false);
}

cu_result cuGraphicsResourceGetMappedPointer_v2(cu_pointer *pointer, size_t *bytes, cu_resource r)
{
    BEGIN(IN_CONTEXT);
    if (!r->mapped)
        return NOT_MAPPED;
    if (r->array.memory)
        return NOT_MAPPED_AS_POINTER;
    *pointer = cuda_address(r->memory);
    *bytes = r->buffer.bytes;
    return 0;
}

#ifndef _WIN32
static void empty_context(cu_context context)
{
    for (cu_resource r; (r = object_in(RESOURCE, context));) {
        count_mapped(-r->mapped);
        forget(r);
    }
    while (object_delete(DEVICE_MEMORY, object_in(DEVICE_MEMORY, context)))
        continue;
}

EXPORT cu_result cuDevicePrimaryCtxReset_v2(int device)
{
    BEGIN(ANY_THREAD);
    empty_context(primary_context(device));
    return 0;
}

/* Always on the first device. */
EXPORT cu_result cuCtxCreate_v2(cu_context *context, unsigned flags, int device)
{
    return flags || device ? CUE_INVALID_VALUE : cuCtxPushCurrent_v2(*context = object_new(MADE_CONTEXT, 1));
}

EXPORT cu_result cuCtxDestroy_v2(cu_context context)
{
    cu_context current;
    if (!object_exists(MADE_CONTEXT, context))
        return INVALID_CONTEXT;
    empty_context(context);
    cuCtxGetCurrent(&current);
    if (current == context)
        cuCtxPopCurrent_v2(&current);
    object_delete(MADE_CONTEXT, context);
    return 0;
}
#else
/* These follow NVIDIA's reference; no real driver has been compared with them. */
#include <d3d11.h>
#include <d3d9.h>

static cu_context bound_context;
static IDirect3DDevice9 *bound_device;

/* tests/interop/adapter_test.c names its adapters "CUDA N" and "no CUDA". Any other is device 0. */
static cu_result device_of_adapter(int *device, const char *name)
{
    BEGIN(ANY_THREAD);
    if (playing("unshared") || strncmp(name, "no CUDA", 7) == 0)
        return CUE_NO_DEVICE;
    *device = strncmp(name, "CUDA ", 5) == 0 ? name[5] - '0' : 0;
    return 0;
}

cu_result cuD3D11GetDevice(int *device, IDXGIAdapter *adapter)
{
    char name[32] = "";
    IDXGIAdapter_GetPrivateData(adapter, &IID_IDXGIAdapter, &(UINT){sizeof name}, name);
    return device_of_adapter(device, name);
}

cu_result cuD3D9GetDevice(int *device, const char *adapter)
{
    return device_of_adapter(device, adapter);
}

cu_result cuD3D11GetDevices(unsigned *count, int *devices, unsigned most, ID3D11Device *device, unsigned list)
{
    return most && list && device ? list_device(count, devices) : CUE_INVALID_VALUE;
}

cu_result cuD3D9GetDevices(unsigned *count, int *devices, unsigned most, IDirect3DDevice9 *device,
                           unsigned list)
{
    return most && list && device ? list_device(count, devices) : CUE_INVALID_VALUE;
}

cu_result cuGraphicsD3D11RegisterResource(cu_resource *out, ID3D11Resource *object, unsigned flags)
{
    ID3D11Device *device;
    D3D11_RESOURCE_DIMENSION dimension;
    ID3D11Resource_GetDevice(object, &device);
    ID3D11Device_Release(device);
    ID3D11Resource_GetType(object, &dimension);
    const bool texture = dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D;
    if (flags && !(texture && flags == CUREGISTER_SURFACE))
        return CUE_INVALID_VALUE;
    const graphics_buffer held = {.native.d3d = object, .kind = texture ? SHARE_TEXTURE : SHARE_BUFFER};
    return texture ? enrol_image(out, &graphics_d3d11, device, held, flags)
                   : enrol(out, &graphics_d3d11, device, held);
}

EXPORT cu_result cuD3D9CtxCreate_v2(cu_context *context, int *ordinal, unsigned flags,
                                    IDirect3DDevice9 *device)
{
    (void)ordinal, (void)flags;
    bound_device = device;
    IDirect3DDevice9_AddRef(device);
    return cuCtxPushCurrent_v2(*context = bound_context = object_new(MADE_CONTEXT, 1));
}

EXPORT cu_result cuCtxDestroy_v2(cu_context context)
{
    IDirect3DDevice9_Release(bound_device);
    object_delete(MADE_CONTEXT, context);
    bound_context = NULL;
    return cuCtxPopCurrent_v2(&context);
}

cu_result cuD3D9GetDirect3DDevice(IDirect3DDevice9 **device)
{
    cu_context current;
    cuCtxGetCurrent(&current);
    *device = bound_device;
    return current && current == bound_context ? 0 : INVALID_CONTEXT;
}

cu_result cuGraphicsD3D9RegisterResource(cu_resource *out, IDirect3DResource9 *buffer, unsigned flags)
{
    IDirect3DDevice9 *device;
    if (cuD3D9GetDirect3DDevice(&device))
        return INVALID_CONTEXT;
    return flags ? CUE_INVALID_VALUE
                 : enrol(out, &graphics_d3d9, device, (graphics_buffer){.native.d3d = buffer});
}
#endif
