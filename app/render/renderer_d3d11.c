#include "d3d11_pipeline.h"

#include "base/os.h"

#include <math.h>
#include <string.h>

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WIN32
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

#define RGBA DXGI_FORMAT_R8G8B8A8_UNORM

typedef enum {
    COLORMAP,
    ATLAS,
    CELLS,
    PICTURE,
    SAMPLED,
    DEPTH,
    STAGING,
    KINDS
} texture_kind; /* the first three are shader slots */

typedef struct {
    ID3D11Resource *resource;
    ID3D11ShaderResourceView *readable;
    ID3D11RenderTargetView *target;
    ID3D11DepthStencilView *depth;
    int width, height;
} texture;

typedef struct {
    texture colormap, cells;
    ID3D11Buffer *indices;
    uint64_t colormap_version, indices_version;
} layer_objects;

typedef struct {
    renderer base;
    d3d11_pipeline p;
    texture textures[KINDS]; /* but for a layer's two */
    layer_objects layers[MOST_LAYERS];
    ID3D11Buffer *quads;
    size_t quad_capacity;
    ID3D11Query *done;
    IDXGISwapChain *chain;
    int chain_width, chain_height, samples;
    uint64_t atlas_version;
} d3d11_renderer;

static void drop_texture(texture *t)
{
    RELEASE(t->readable);
    RELEASE(t->target);
    RELEASE(t->depth);
    RELEASE(t->resource);
    *t = (texture){0};
}

/* Makes it anew if the size differs, or if there are contents to put in it. */
static bool fit_texture(d3d11_renderer *d, texture *t, texture_kind which, int width, int height,
                        const void *contents)
{
    static const UINT bindings[KINDS] = {D3D11_BIND_SHADER_RESOURCE,
                                         D3D11_BIND_SHADER_RESOURCE,
                                         D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET,
                                         D3D11_BIND_RENDER_TARGET,
                                         D3D11_BIND_RENDER_TARGET,
                                         D3D11_BIND_DEPTH_STENCIL,
                                         0};
    if (t->width == width && t->height == height && !contents)
        return true;
    drop_texture(t);
    const D3D11_TEXTURE2D_DESC desc = {.Width = (UINT)width,
                                       .Height = (UINT)height,
                                       .MipLevels = 1,
                                       .ArraySize = 1,
                                       .Format = which == ATLAS   ? DXGI_FORMAT_R8_UNORM
                                                 : which == DEPTH ? DXGI_FORMAT_D24_UNORM_S8_UINT
                                                                  : RGBA,
                                       .SampleDesc.Count =
                                           which == SAMPLED || which == DEPTH ? (UINT)d->samples : 1,
                                       .Usage = which == STAGING ? D3D11_USAGE_STAGING : D3D11_USAGE_DEFAULT,
                                       .BindFlags = bindings[which],
                                       .CPUAccessFlags = which == STAGING ? D3D11_CPU_ACCESS_READ : 0};
    const D3D11_SUBRESOURCE_DATA start = {contents, (UINT)width * (which == ATLAS ? 1 : 4), 0};
    ID3D11Device *device = d->p.device;
    HRESULT result = ID3D11Device_CreateTexture2D(device, &desc, contents ? &start : NULL,
                                                  (ID3D11Texture2D **)&t->resource);
    if (SUCCEEDED(result) && (desc.BindFlags & D3D11_BIND_SHADER_RESOURCE))
        result = ID3D11Device_CreateShaderResourceView(device, t->resource, NULL, &t->readable);
    if (SUCCEEDED(result) && (desc.BindFlags & D3D11_BIND_RENDER_TARGET))
        result = ID3D11Device_CreateRenderTargetView(device, t->resource, NULL, &t->target);
    if (SUCCEEDED(result) && which == DEPTH)
        result = ID3D11Device_CreateDepthStencilView(device, t->resource, NULL, &t->depth);
    if (!d3d11_made(&d->base, result, "a texture"))
        return false;
    t->width = width;
    t->height = height;
    return true;
}

static bool fit_target(d3d11_renderer *d, texture_kind which, int width, int height)
{
    return fit_texture(d, &d->textures[which], which, width, height, NULL);
}

static bool d3d11_open(renderer *r)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    if (!d3d11_pipeline_open(&d->p, r))
        return false;
    d->samples = renderer_samples(r);
    return d3d11_made(
        r, ID3D11Device_CreateQuery(d->p.device, (&(D3D11_QUERY_DESC){D3D11_QUERY_EVENT, 0}), &d->done),
        "a query");
}

static void d3d11_close(renderer *r)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    for (int i = 0; i < KINDS; i++)
        drop_texture(&d->textures[i]);
    for (layer_objects *own = d->layers; own < d->layers + MOST_LAYERS; own++) {
        drop_texture(&own->colormap);
        drop_texture(&own->cells);
        RELEASE(own->indices);
    }
    RELEASE(d->quads);
    RELEASE(d->done);
    RELEASE(d->chain);
    d3d11_pipeline_close(&d->p);
}

static void set_constants(const d3d11_renderer *d, const scene_constants *constants)
{
    ID3D11DeviceContext_UpdateSubresource(d->p.context, (ID3D11Resource *)d->p.constants, 0, NULL, constants,
                                          0, 0);
}

static bool upload(d3d11_renderer *d, const scene_layer *l, layer_objects *own)
{
    set_constants(d, &l->constants);
    return (!scene_data_changed(&l->colormap, &own->colormap_version) ||
            fit_texture(d, &own->colormap, COLORMAP, COLORMAP_ENTRIES, 1, l->colormap.data)) &&
           (!scene_data_changed(&l->indices, &own->indices_version) ||
            d3d11_make_buffer(&d->p, &d->base, D3D11_BIND_INDEX_BUFFER, l->indices.data,
                              l->indices.count * sizeof(uint32_t), &own->indices));
}

static void aim(const d3d11_renderer *d, const layer_objects *own, const texture *at, pixel_box tile,
                bool with_depth)
{
    /* A texture cannot be read and drawn on at once. */
    ID3D11ShaderResourceView *readable[] = {own->colormap.readable, d->textures[ATLAS].readable, NULL};
    const D3D11_VIEWPORT viewport = {(float)tile.left,
                                     (float)tile.top,
                                     (float)(tile.right - tile.left),
                                     (float)(tile.bottom - tile.top),
                                     0,
                                     1};
    ID3D11DeviceContext_PSSetShaderResources(d->p.context, 0, COUNT(readable), readable);
    ID3D11DeviceContext_OMSetRenderTargets(d->p.context, 1, &at->target,
                                           with_depth ? d->textures[DEPTH].depth : NULL);
    ID3D11DeviceContext_RSSetViewports(d->p.context, 1, &viewport);
}

static void feed(const d3d11_renderer *d, ID3D11Buffer *vertices, UINT stride, int first)
{
    const UINT offset = (UINT)first * stride;
    ID3D11DeviceContext_IASetVertexBuffers(d->p.context, 0, 1, &vertices, &stride, &offset);
}

static bool draw_quads(d3d11_renderer *d, d3d11_pass pass, const overlay_vertex *vertices, size_t count)
{
    const size_t bytes = count * sizeof *vertices;
    if (bytes > d->quad_capacity) {
        d->quad_capacity =
            d3d11_make_buffer(&d->p, &d->base, D3D11_BIND_VERTEX_BUFFER, NULL, 2 * bytes, &d->quads)
                ? 2 * bytes
                : 0;
        if (!d->quad_capacity)
            return false;
    }
    ID3D11DeviceContext_UpdateSubresource(d->p.context, (ID3D11Resource *)d->quads, 0,
                                          (&(D3D11_BOX){0, 0, 0, (UINT)bytes, 1, 1}), vertices, 0, 0);
    d3d11_pipeline_use(&d->p, pass,
                       pass == PASS_FLAT ? D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP
                                         : D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    feed(d, d->quads, sizeof *vertices, 0);
    ID3D11DeviceContext_Draw(d->p.context, (UINT)count, 0);
    return true;
}

static texture_kind mesh_target(const d3d11_renderer *d)
{
    return d->samples > 1 ? SAMPLED : PICTURE;
}

static bool draw_flat(d3d11_renderer *d, const scene *s, const scene_layer *l, layer_objects *own)
{
    if (!fit_texture(d, &own->cells, CELLS, l->columns, l->rows, NULL))
        return false;
    aim(d, own, &own->cells, (pixel_box){0, 0, l->columns, l->rows}, false);
    d3d11_pipeline_use(&d->p, PASS_CELLS, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
    feed(d, s->vertices.d3d, SCENE_VERTEX_BYTES, l->first);
    ID3D11DeviceContext_Draw(d->p.context, (UINT)(l->columns * l->rows), 0);

    const float *r = l->constants.rectangle;
    const overlay_vertex quad[] = {{r[0], r[1]}, {r[2], r[1]}, {r[0], r[3]}, {r[2], r[3]}};
    aim(d, own, &d->textures[scene_has_mesh(s) ? mesh_target(d) : PICTURE], l->tile, false);
    ID3D11DeviceContext_PSSetShaderResources(d->p.context, CELLS, 1, &own->cells.readable);
    return draw_quads(d, PASS_FLAT, quad, COUNT(quad));
}

static bool clear_for_meshes(d3d11_renderer *d, const scene *s)
{
    if (!fit_target(d, mesh_target(d), s->width, s->height) || !fit_target(d, DEPTH, s->width, s->height))
        return false;
    if (mesh_target(d) == SAMPLED)
        ID3D11DeviceContext_ClearRenderTargetView(d->p.context, d->textures[SAMPLED].target,
                                                  scene_background(s->light));
    ID3D11DeviceContext_ClearDepthStencilView(d->p.context, d->textures[DEPTH].depth, D3D11_CLEAR_DEPTH, 1,
                                              0);
    return true;
}

static bool draw_mesh(d3d11_renderer *d, const scene *s, const scene_layer *l, layer_objects *own)
{
    ID3D11DeviceContext *c = d->p.context;
    const UINT count = (UINT)(l->columns * l->rows);
    aim(d, own, &d->textures[mesh_target(d)], l->tile, true);
    feed(d, s->vertices.d3d, SCENE_VERTEX_BYTES, l->first);
    d3d11_pipeline_use(&d->p, l->shape == SHAPE_DOTS ? PASS_DOTS : PASS_MESH,
                       l->shape == SHAPE_LINES    ? D3D11_PRIMITIVE_TOPOLOGY_LINELIST
                       : l->shape == SHAPE_PIXELS ? D3D11_PRIMITIVE_TOPOLOGY_POINTLIST
                                                  : D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    ID3D11DeviceContext_IASetIndexBuffer(c, own->indices, DXGI_FORMAT_R32_UINT, 0);
    if (l->shape == SHAPE_DOTS)
        ID3D11DeviceContext_DrawInstanced(c, DOT_CORNERS, count, 0, 0);
    else if (l->shape == SHAPE_PIXELS)
        ID3D11DeviceContext_Draw(c, count, 0);
    else
        ID3D11DeviceContext_DrawIndexed(c, (UINT)l->indices.count, 0, 0);
    return true;
}

static bool draw_overlay(d3d11_renderer *d, const scene *s)
{
    const scene_constants constants = scene_overlay_constants(s);
    const int side = (int)s->atlas.count;
    if (scene_data_changed(&s->atlas, &d->atlas_version) &&
        !fit_texture(d, &d->textures[ATLAS], ATLAS, side, side, s->atlas.data))
        return false;
    set_constants(d, &constants);
    aim(d, d->layers, &d->textures[PICTURE], (pixel_box){0, 0, s->width, s->height}, false);
    return draw_quads(d, PASS_OVERLAY, s->overlay, s->overlay_count);
}

static bool finish(d3d11_renderer *d)
{
    HRESULT result;
    BOOL done;
    feed(d, NULL, 0, 0); /* the shared buffer must not stay bound while CUDA has it */
    ID3D11DeviceContext_End(d->p.context, (ID3D11Asynchronous *)d->done);
    while ((result = ID3D11DeviceContext_GetData(d->p.context, (ID3D11Asynchronous *)d->done, &done,
                                                 sizeof done, 0)) == S_FALSE)
        os_sleep(0);
    return d3d11_made(&d->base, result, "the frame");
}

static bool d3d11_draw(renderer *r, const scene *s)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    const bool mesh = scene_has_mesh(s);
    if (!fit_target(d, PICTURE, s->width, s->height) || (mesh && !clear_for_meshes(d, s)))
        return false;
    ID3D11DeviceContext_ClearRenderTargetView(d->p.context, d->textures[PICTURE].target,
                                              scene_background(s->light));
    for (int i = 0; i < s->layer_count; i++) {
        const scene_layer *l = &s->layers[i];
        if (l->shape != SHAPE_NONE &&
            !(upload(d, l, &d->layers[i]) &&
              (l->shape == SHAPE_FLAT ? draw_flat : draw_mesh)(d, s, l, &d->layers[i])))
            return false;
    }
    if (mesh && mesh_target(d) == SAMPLED)
        ID3D11DeviceContext_ResolveSubresource(d->p.context, d->textures[PICTURE].resource, 0,
                                               d->textures[SAMPLED].resource, 0, RGBA);
    return (s->overlay_count == 0 || draw_overlay(d, s)) && finish(d);
}

static bool d3d11_fetch(renderer *r)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    const texture *picture = &d->textures[PICTURE], *staging = &d->textures[STAGING];
    if (!fit_target(d, STAGING, picture->width, picture->height))
        return false;
    ID3D11DeviceContext_CopyResource(d->p.context, staging->resource, picture->resource);
    return true;
}

static bool d3d11_read(renderer *r, uint8_t *to, int channels)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    const texture *staging = &d->textures[STAGING];
    D3D11_MAPPED_SUBRESOURCE mapped;
    if (!d3d11_made(r,
                    ID3D11DeviceContext_Map(d->p.context, staging->resource, 0, D3D11_MAP_READ, 0, &mapped),
                    "reading the picture back"))
        return false;
    const size_t width = (size_t)staging->width;
    for (size_t y = 0; y < (size_t)staging->height; y++)
        renderer_copy_row(to + y * width * (size_t)channels, channels,
                          (const uint8_t *)mapped.pData + y * mapped.RowPitch, width);
    ID3D11DeviceContext_Unmap(d->p.context, staging->resource, 0);
    return true;
}

/* A swap chain must come from the factory that made the device's adapter. */
static HRESULT make_chain(d3d11_renderer *d, UINT width, UINT height)
{
    IDXGIDevice *dxgi = NULL;
    IDXGIAdapter *adapter = NULL;
    IDXGIFactory *factory = NULL;
    DXGI_SWAP_CHAIN_DESC desc = {.BufferDesc = {.Width = width, .Height = height, .Format = RGBA},
                                 .SampleDesc.Count = 1,
                                 .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                 .BufferCount = 1,
                                 .OutputWindow = glfwGetWin32Window(d->base.canvas->window),
                                 .Windowed = TRUE,
                                 .SwapEffect = DXGI_SWAP_EFFECT_DISCARD};
    HRESULT result = ID3D11Device_QueryInterface(d->p.device, &IID_IDXGIDevice, (void **)&dxgi);
    if (SUCCEEDED(result))
        result = IDXGIDevice_GetAdapter(dxgi, &adapter);
    if (SUCCEEDED(result))
        result = IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory, (void **)&factory);
    if (SUCCEEDED(result))
        result = IDXGIFactory_CreateSwapChain(factory, (IUnknown *)d->p.device, &desc, &d->chain);
    if (SUCCEEDED(result))
        IDXGIFactory_MakeWindowAssociation(factory, desc.OutputWindow, DXGI_MWA_NO_ALT_ENTER);
    RELEASE(factory);
    RELEASE(adapter);
    RELEASE(dxgi);
    return result;
}

static bool d3d11_present(renderer *r)
{
    d3d11_renderer *d = (d3d11_renderer *)r;
    const texture *picture = &d->textures[PICTURE];
    ID3D11Resource *back;
    if (picture->width != d->chain_width || picture->height != d->chain_height) {
        const UINT width = (UINT)picture->width, height = (UINT)picture->height;
        if (!d3d11_made(r,
                        d->chain ? IDXGISwapChain_ResizeBuffers(d->chain, 0, width, height, RGBA, 0)
                                 : make_chain(d, width, height),
                        "the swap chain"))
            return false;
        d->chain_width = picture->width;
        d->chain_height = picture->height;
    }
    if (!d3d11_made(r, IDXGISwapChain_GetBuffer(d->chain, 0, &IID_ID3D11Texture2D, (void **)&back),
                    "the back buffer"))
        return false;
    ID3D11DeviceContext_CopyResource(d->p.context, back, picture->resource);
    RELEASE(back);
    return d3d11_made(r, IDXGISwapChain_Present(d->chain, r->canvas->desc.vsync, 0), "presenting");
}

const renderer_api renderer_d3d11 = {.name = "d3d11",
                                     .graphics = FSC_GRAPHICS_D3D11,
                                     .size = sizeof(d3d11_renderer),
                                     .open = d3d11_open,
                                     .close = d3d11_close,
                                     .draw = d3d11_draw,
                                     .fetch = d3d11_fetch,
                                     .read = d3d11_read,
                                     .present = d3d11_present};
