#include "d3d.h"

#include "base/win32.h"

#include <d3d11.h>
#include <string.h>

static ID3D11Device *device_of(graphics *g)
{
    return (ID3D11Device *)((d3d_graphics *)g)->device;
}

static D3D11_BUFFER_DESC describe(void *buffer)
{
    D3D11_BUFFER_DESC desc;
    ID3D11Buffer_GetDesc((ID3D11Buffer *)buffer, &desc);
    return desc;
}

static HRESULT create(d3d_graphics *d, size_t bytes, void *like, void **out)
{
    D3D11_BUFFER_DESC desc =
        like ? describe(like)
             : (D3D11_BUFFER_DESC){.Usage = D3D11_USAGE_DEFAULT, .BindFlags = D3D11_BIND_VERTEX_BUFFER};
    desc.ByteWidth = (UINT)bytes;
    return ID3D11Device_CreateBuffer(device_of(&d->base), &desc, NULL, (ID3D11Buffer **)out);
}

static size_t measure(d3d_graphics *d, void *object)
{
    ID3D11Buffer *buffer;
    ID3D11Device *owner;
    TEXT_SET(d->base.error, "it is not an ID3D11Buffer");
    if (FAILED(IUnknown_QueryInterface((IUnknown *)object, &IID_ID3D11Buffer, (void **)&buffer)))
        return 0;
    const D3D11_BUFFER_DESC desc = describe(buffer);
    ID3D11Buffer_GetDevice(buffer, &owner);
    ID3D11Device_Release(owner);
    ID3D11Buffer_Release(buffer);
    const bool ours = owner == device_of(&d->base);
    TEXT_SET(d->base.error, "%s",
             ours ? "an immutable or staging buffer cannot be shared; use D3D11_USAGE_DEFAULT"
                  : "the buffer belongs to another device");
    return ours && (desc.Usage == D3D11_USAGE_DEFAULT || desc.Usage == D3D11_USAGE_DYNAMIC) ? desc.ByteWidth
                                                                                            : 0;
}

static HRESULT health(d3d_graphics *d)
{
    return ID3D11Device_GetDeviceRemovedReason(device_of(&d->base));
}

static cu_result register_object(const cuda_driver *cu, const graphics_buffer *b, cu_resource *out)
{
    return cu->cuGraphicsD3D11RegisterResource(out, b->native.d3d,
                                               b->kind == SHARE_BUFFER ? 0 : CUREGISTER_SURFACE);
}

static DXGI_ADAPTER_DESC adapter_of(graphics *g)
{
    DXGI_ADAPTER_DESC desc = {L"unknown"};
    IDXGIDevice *dxgi;
    IDXGIAdapter *adapter;
    if (FAILED(ID3D11Device_QueryInterface(device_of(g), &IID_IDXGIDevice, (void **)&dxgi)))
        return desc;
    if (SUCCEEDED(IDXGIDevice_GetAdapter(dxgi, &adapter))) {
        IDXGIAdapter_GetDesc(adapter, &desc);
        IDXGIAdapter_Release(adapter);
    }
    IDXGIDevice_Release(dxgi);
    return desc;
}

static bool attach(graphics *g, const fsc_interop_desc *desc)
{
    static const d3d_calls calls = {create,
                                    measure,
                                    health,
                                    register_object,
                                    {{&IID_ID3D11Texture2D, "a texture"},
                                     {&IID_ID3D11Texture3D, "a 3D texture"},
                                     {&IID_ID3D11View, "a view"}}};
    if (!d3d_attach(g, desc, &calls, &IID_ID3D11Device))
        return false;
    const D3D_FEATURE_LEVEL level = ID3D11Device_GetFeatureLevel(device_of(g));
    g->max_image_side = level >= D3D_FEATURE_LEVEL_11_0   ? 16384
                        : level >= D3D_FEATURE_LEVEL_10_0 ? 8192
                        : level >= D3D_FEATURE_LEVEL_9_3  ? 4096
                                                          : 2048;
    narrow(adapter_of(g).Description, g->renderer, sizeof g->renderer);
    return true;
}

/* A dynamic buffer can be written only through a map that discards all of it. */
static bool upload_discards(const graphics_buffer *b)
{
    return describe(b->native.d3d).Usage != D3D11_USAGE_DEFAULT;
}

static bool upload(graphics *g, const graphics_buffer *b, const void *from, size_t bytes)
{
    ID3D11DeviceContext *context;
    D3D11_MAPPED_SUBRESOURCE mapped;
    bool done = true;
    ID3D11Device_GetImmediateContext(device_of(g), &context);
    if (!upload_discards(b)) {
        ID3D11DeviceContext_UpdateSubresource(context, b->native.d3d, 0,
                                              (&(D3D11_BOX){0, 0, 0, (UINT)bytes, 1, 1}), from, 0, 0);
    } else if ((done = d3d_succeeded(
                    g,
                    ID3D11DeviceContext_Map(context, b->native.d3d, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped),
                    "Map"))) {
        memcpy(mapped.pData, from, bytes);
        ID3D11DeviceContext_Unmap(context, b->native.d3d, 0);
    }
    ID3D11DeviceContext_Release(context);
    return done;
}

static bool download(graphics *g, const graphics_buffer *b, void *to, size_t bytes)
{
    const D3D11_BUFFER_DESC desc = {
        .ByteWidth = (UINT)bytes, .Usage = D3D11_USAGE_STAGING, .CPUAccessFlags = D3D11_CPU_ACCESS_READ};
    ID3D11Buffer *made;
    ID3D11DeviceContext *context;
    D3D11_MAPPED_SUBRESOURCE mapped;
    if (!d3d_succeeded(g, ID3D11Device_CreateBuffer(device_of(g), &desc, NULL, &made),
                       "making a staging buffer"))
        return false;
    ID3D11Resource *staging = (ID3D11Resource *)made;
    ID3D11Device_GetImmediateContext(device_of(g), &context);
    ID3D11DeviceContext_CopySubresourceRegion(context, staging, 0, 0, 0, 0, b->native.d3d, 0,
                                              (&(D3D11_BOX){0, 0, 0, (UINT)bytes, 1, 1}));
    const bool done =
        d3d_succeeded(g, ID3D11DeviceContext_Map(context, staging, 0, D3D11_MAP_READ, 0, &mapped), "Map");
    if (done) {
        memcpy(to, mapped.pData, bytes);
        ID3D11DeviceContext_Unmap(context, staging, 0);
    }
    ID3D11DeviceContext_Release(context);
    ID3D11Resource_Release(staging);
    return done;
}

static bool cuda_device_of(graphics *g, const cuda_driver *cu, int *device, obstacle *why)
{
    const DXGI_ADAPTER_DESC adapter = adapter_of(g);
    if (adapter.VendorId == 0x1414 && adapter.DeviceId == 0x8C)
        return OBSTRUCT(why, "warp",
                        "Make the device on the NVIDIA adapter, not with D3D_DRIVER_TYPE_WARP; a remote "
                        "desktop may offer only WARP.",
                        "the Direct3D 11 device is WARP, Windows' software renderer");
    unsigned count = 0;
    const cu_result result = cu->cuD3D11GetDevices && cu->cuGraphicsD3D11RegisterResource
                                 ? cu->cuD3D11GetDevices(&count, device, 1, device_of(g), CULIST_ALL)
                                 : CUE_NO_DEVICE;
    return (!result && count > 0) || d3d_on_other_adapter(g, cu, result, why);
}

static const storage_api buffers = {D3D_BUFFER_MEMBERS, .upload = upload, .upload_discards = upload_discards,
                                    .download = download};

const graphics_api graphics_d3d11 = {D3D_SHARED_MEMBERS,  .name = "Direct3D 11",
                                     .attach = attach,    .cuda_device = cuda_device_of,
                                     .buffers = &buffers, .images = &d3d11_images};
