#include "d3d11_pipeline.h"

#include "assets/assets.h"
#include "base/os.h"
#include "d3d_adapter.h"
#include "indices.h"

#include <d3dcompiler.h>
#include <limits.h>

#define MICROSOFT_VENDOR 0x1414

bool d3d11_made(renderer *r, HRESULT result, const char *what)
{
    if (FAILED(result))
        TEXT_SET(r->error, "Direct3D 11 gave HRESULT 0x%08lX for %s", (unsigned long)result, what);
    return SUCCEEDED(result);
}

bool d3d11_make_buffer(const d3d11_pipeline *p, renderer *r, UINT binding, const void *contents, size_t bytes,
                       ID3D11Buffer **buffer)
{
    const D3D11_BUFFER_DESC desc = {
        .ByteWidth = (UINT)MIN(bytes, UINT_MAX), .Usage = D3D11_USAGE_DEFAULT, .BindFlags = binding};
    const D3D11_SUBRESOURCE_DATA start = {.pSysMem = contents};
    RELEASE(*buffer);
    return d3d11_made(r, ID3D11Device_CreateBuffer(p->device, &desc, contents ? &start : NULL, buffer),
                      "a buffer");
}

static bool open_device(d3d11_pipeline *p, renderer *r)
{
    static const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_10_1};
    DXGI_ADAPTER_DESC desc = {0};
    D3D_FEATURE_LEVEL level = 0;
    IDXGIAdapter *adapter = d3d11_choose_adapter(r->canvas->desc.cuda_ordinal);
    if (adapter)
        IDXGIAdapter_GetDesc(adapter, &desc);
    HRESULT result =
        D3D11CreateDevice(adapter, adapter ? D3D_DRIVER_TYPE_UNKNOWN : D3D_DRIVER_TYPE_HARDWARE, NULL, 0,
                          levels, COUNT(levels), D3D11_SDK_VERSION, &p->device, &level, &p->context);
    RELEASE(adapter);
    r->software = FAILED(result) || desc.VendorId == MICROSOFT_VENDOR;
    if (FAILED(result))
        result = D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, levels, COUNT(levels),
                                   D3D11_SDK_VERSION, &p->device, &level, &p->context);
    r->d3d_device = p->device;
    r->max_side = level >= D3D_FEATURE_LEVEL_11_0 ? 16384 : 8192;
    return d3d11_made(r, result, "the device");
}

static ID3DBlob *compile(renderer *r, const char *entry, const char *profile)
{
    void *library = os_library_open("d3dcompiler_47.dll", OS_LOAD_PINNED);
    const pD3DCompile compiler = (pD3DCompile)os_library_symbol(library, "D3DCompile");
    const asset *text = asset_find("shaders", "scene", ".hlsl");
    ID3DBlob *code = NULL, *log = NULL;
    os_library_close(library);
    if (!compiler ||
        FAILED(compiler(text->data, text->size, "scene.hlsl", NULL, NULL, entry, profile, 0, 0, &code, &log)))
        TEXT_SET(r->error, "%s does not compile: %.*s", entry, log ? (int)ID3D10Blob_GetBufferSize(log) : 64,
                 log ? (const char *)ID3D10Blob_GetBufferPointer(log) : "d3dcompiler_47.dll is missing");
    RELEASE(log);
    return code;
}

static bool build_pass(d3d11_pipeline *p, renderer *r, d3d11_pass pass)
{
    static const D3D11_INPUT_ELEMENT_DESC plain[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 0, D3D11_INPUT_PER_VERTEX_DATA, 0},
        {"COLOR", 0, DXGI_FORMAT_R8G8B8A8_UNORM, 0, offsetof(overlay_vertex, colour),
         D3D11_INPUT_PER_VERTEX_DATA, 0}};
    static const D3D11_INPUT_ELEMENT_DESC instanced[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 0, D3D11_INPUT_PER_INSTANCE_DATA, 1},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 1, 0, D3D11_INPUT_PER_VERTEX_DATA, 0}};
    static const struct {
        const char *vertex, *pixel;
        const D3D11_INPUT_ELEMENT_DESC *elements;
        UINT count;
    } passes[PASSES] = {{"mesh_vertex", "shaded_pixel", plain, 1},
                        {"dot_vertex", "shaded_pixel", instanced, 2},
                        {"cell_vertex", "cell_pixel", plain, 1},
                        {"overlay_vertex", "flat_pixel", plain, 2},
                        {"overlay_vertex", "overlay_pixel", plain, 2}};
    ID3DBlob *vertex = compile(r, passes[pass].vertex, "vs_4_0"),
             *pixel = vertex ? compile(r, passes[pass].pixel, "ps_4_0") : NULL;
    const bool built =
        pixel &&
        d3d11_made(r,
                   ID3D11Device_CreateVertexShader(p->device, ID3D10Blob_GetBufferPointer(vertex),
                                                   ID3D10Blob_GetBufferSize(vertex), NULL, &p->vertex[pass]),
                   "a vertex shader") &&
        d3d11_made(r,
                   ID3D11Device_CreatePixelShader(p->device, ID3D10Blob_GetBufferPointer(pixel),
                                                  ID3D10Blob_GetBufferSize(pixel), NULL, &p->pixel[pass]),
                   "a pixel shader") &&
        d3d11_made(r,
                   ID3D11Device_CreateInputLayout(p->device, passes[pass].elements, passes[pass].count,
                                                  ID3D10Blob_GetBufferPointer(vertex),
                                                  ID3D10Blob_GetBufferSize(vertex), &p->layout[pass]),
                   "an input layout");
    RELEASE(vertex);
    RELEASE(pixel);
    return built;
}

static bool build_states(d3d11_pipeline *p, renderer *r)
{
    const D3D11_RASTERIZER_DESC rasterizer = {.FillMode = D3D11_FILL_SOLID,
                                              .CullMode = D3D11_CULL_NONE,
                                              .DepthClipEnable = TRUE,
                                              .MultisampleEnable = renderer_samples(r) > 1};
    const D3D11_BLEND_DESC blend = {.RenderTarget[0] = {TRUE, D3D11_BLEND_SRC_ALPHA,
                                                        D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD,
                                                        D3D11_BLEND_ZERO, D3D11_BLEND_ONE, D3D11_BLEND_OP_ADD,
                                                        D3D11_COLOR_WRITE_ENABLE_ALL}};
    float corners[DOT_CORNERS][2];
    dot_corners(corners);
    for (int i = 0; i < 2; i++) {
        const D3D11_SAMPLER_DESC sampler = {
            i ? D3D11_FILTER_MIN_MAG_MIP_POINT : D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_TEXTURE_ADDRESS_CLAMP,
            D3D11_TEXTURE_ADDRESS_CLAMP, D3D11_TEXTURE_ADDRESS_CLAMP,
            .ComparisonFunc = D3D11_COMPARISON_NEVER};
        if (!d3d11_made(r, ID3D11Device_CreateSamplerState(p->device, &sampler, &p->samplers[i]),
                        "a sampler"))
            return false;
    }
    return d3d11_made(r, ID3D11Device_CreateRasterizerState(p->device, &rasterizer, &p->rasterizer),
                      "the rasterizer state") &&
           d3d11_made(r, ID3D11Device_CreateBlendState(p->device, &blend, &p->blend), "the blend state") &&
           d3d11_make_buffer(p, r, D3D11_BIND_CONSTANT_BUFFER, NULL, sizeof(scene_constants),
                             &p->constants) &&
           d3d11_make_buffer(p, r, D3D11_BIND_VERTEX_BUFFER, corners, sizeof corners, &p->corners);
}

bool d3d11_pipeline_open(d3d11_pipeline *p, renderer *r)
{
    bool good = open_device(p, r) && build_states(p, r);
    for (d3d11_pass pass = 0; good && pass < PASSES; pass++)
        good = build_pass(p, r, pass);
    return good;
}

void d3d11_pipeline_close(d3d11_pipeline *p)
{
    for (int pass = 0; pass < PASSES; pass++) {
        RELEASE(p->vertex[pass]);
        RELEASE(p->pixel[pass]);
        RELEASE(p->layout[pass]);
    }
    RELEASE(p->samplers[0]);
    RELEASE(p->samplers[1]);
    RELEASE(p->rasterizer);
    RELEASE(p->blend);
    RELEASE(p->constants);
    RELEASE(p->corners);
    if (p->context) {
        ID3D11DeviceContext_ClearState(p->context);
        ID3D11DeviceContext_Flush(p->context);
    }
    RELEASE(p->context);
    RELEASE(p->device);
}

void d3d11_pipeline_use(const d3d11_pipeline *p, d3d11_pass pass, D3D11_PRIMITIVE_TOPOLOGY topology)
{
    ID3D11DeviceContext *c = p->context;
    const UINT stride = 2 * sizeof(float), offset = 0;
    ID3D11DeviceContext_IASetInputLayout(c, p->layout[pass]);
    ID3D11DeviceContext_IASetPrimitiveTopology(c, topology);
    ID3D11DeviceContext_IASetVertexBuffers(c, 1, 1, &p->corners, &stride, &offset);
    ID3D11DeviceContext_VSSetShader(c, p->vertex[pass], NULL, 0);
    ID3D11DeviceContext_VSSetConstantBuffers(c, 0, 1, &p->constants);
    ID3D11DeviceContext_RSSetState(c, p->rasterizer);
    ID3D11DeviceContext_PSSetShader(c, p->pixel[pass], NULL, 0);
    ID3D11DeviceContext_PSSetConstantBuffers(c, 0, 1, &p->constants);
    ID3D11DeviceContext_PSSetSamplers(c, 0, 2, p->samplers);
    ID3D11DeviceContext_OMSetBlendState(c, pass == PASS_OVERLAY ? p->blend : NULL, NULL, UINT_MAX);
}
