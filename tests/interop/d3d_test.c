/* What only Direct3D has. Wine cannot lose a device or offer WARP, so those answers are patched into the
 * objects. */
#include "suite.h"

#include <d3d11.h>
#include <d3d9.h>

static bool is_eleven(void)
{
    return rig_desc().graphics == FSC_GRAPHICS_D3D11;
}

static HRESULT STDMETHODCALLTYPE removed(ID3D11Device *device)
{
    (void)device;
    return DXGI_ERROR_DEVICE_REMOVED;
}

static HRESULT STDMETHODCALLTYPE lost(IDirect3DDevice9Ex *device, HWND window)
{
    (void)device, (void)window;
    return D3DERR_DEVICELOST;
}

static HRESULT STDMETHODCALLTYPE describe_warp(IDXGIAdapter *adapter, DXGI_ADAPTER_DESC *desc)
{
    (void)adapter;
    *desc = (DXGI_ADAPTER_DESC){L"Microsoft Basic Render Driver", 0x1414, 0x8C};
    return S_OK;
}

void swap_method(const void *entry, void (**function)(void))
{
    DWORD protection;
    void (*held)(void);
    assert_true(VirtualProtect((void *)entry, sizeof held, PAGE_EXECUTE_READWRITE, &protection));
    memcpy(&held, entry, sizeof held);
    memcpy((void *)entry, function, sizeof held);
    *function = held;
}

static ULONG references(void *object)
{
    IUnknown_AddRef((IUnknown *)object);
    return IUnknown_Release((IUnknown *)object);
}

static void a_lost_device_is_named_and_cleaned_up_in_order(void **state)
{
    (void)state;
    void *device = rig_desc().d3d_device, *pointer;
    const ULONG before = references(device);
    fsc_buffer buffer = new_buffer(BYTES);
    assert_ok(fsc_buffer_map(io, buffer, NULL, &pointer));
    const void *entry = is_eleven() ? (const void *)&((ID3D11Device *)device)->lpVtbl->GetDeviceRemovedReason
                                    : (const void *)&((IDirect3DDevice9Ex *)device)->lpVtbl->CheckDeviceState;
    void (*method)(void) = is_eleven() ? (void (*)(void))removed : (void (*)(void))lost;
    swap_method(entry, &method);
    heard.events[0] = '\0';
    const fsc_status unmapped = fsc_buffer_unmap(io, buffer), released = fsc_buffer_release(io, buffer);
    swap_method(entry, &method);
    assert_int_equal(unmapped, FSC_ERROR_LOST);
    assert_int_equal(released, FSC_ERROR_LOST);
    assert_heard(rules, "device-lost device-lost ");
    assert_contains(heard.driver_error, is_eleven() ? "0x887A0005" : "0x88760868");
    assert_heard(events, "unmap unregister delete-buffer ");
    assert_int_equal(references(device), before);
}

static void releasing_a_registered_buffer_is_noticed(void **state)
{
    (void)state;
    fsc_native mine = {0};
    fsc_buffer buffer;
    void *pointer;
    rig_allocate(&mine, BYTES);
    assert_ok(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native = mine}));
    assert_refused(fsc_buffer_resize(io, buffer, 16), FSC_ERROR_ARGUMENT, "bad-argument");
    write_frame(buffer, 1, WORDS);
    rig_delete(&mine);
    assert_refused(fsc_buffer_map(io, buffer, NULL, &pointer), FSC_ERROR_MISUSE, "buffer-deleted-first");
    assert_refused(fsc_buffer_release(io, buffer), FSC_ERROR_MISUSE, "buffer-deleted-first");
}

static void a_texture_is_refused(void **state)
{
    (void)state;
    void *device = rig_desc().d3d_device, *texture = NULL;
    fsc_buffer buffer;
    const D3D11_TEXTURE2D_DESC desc = {
        16, 16, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1, 0}, .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    if (is_eleven())
        ID3D11Device_CreateTexture2D((ID3D11Device *)device, &desc, NULL, (ID3D11Texture2D **)&texture);
    else
        IDirect3DDevice9_CreateTexture((IDirect3DDevice9 *)device, 16, 16, 1, 0, D3DFMT_A8R8G8B8,
                                       D3DPOOL_DEFAULT, (IDirect3DTexture9 **)&texture, NULL);
    assert_refused(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native.d3d = texture}),
                   FSC_ERROR_ARGUMENT, "wrong-resource-kind");
    assert_contains(heard.message, "a texture");
    assert_int_equal(IUnknown_Release((IUnknown *)texture), 0);
    assert_refused(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native.gl = 1}), FSC_ERROR_ARGUMENT,
                   "bad-argument");
    assert_contains(heard.message, "OpenGL");
}

static void a_write_only_buffer_is_named(void **state)
{
    (void)state;
    IDirect3DVertexBuffer9 *mine;
    fsc_buffer buffer;
    unsigned word;
    if (is_eleven())
        skip();
    assert_int_equal(IDirect3DDevice9_CreateVertexBuffer((IDirect3DDevice9 *)rig_desc().d3d_device, BYTES,
                                                         D3DUSAGE_WRITEONLY, 0, D3DPOOL_DEFAULT, &mine, NULL),
                     S_OK);
    assert_ok(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native.d3d = mine}));
    assert_refused(fsc_buffer_read(io, buffer, &word, sizeof word), FSC_ERROR_ARGUMENT, "bad-argument");
    assert_contains(heard.message, "D3DUSAGE_WRITEONLY");
    assert_ok(fsc_buffer_release(io, buffer));
    IDirect3DVertexBuffer9_Release(mine);
}

static void a_dynamic_buffer_keeps_what_is_not_in_use(void **state)
{
    (void)state;
    const D3D11_BUFFER_DESC desc = {BYTES, D3D11_USAGE_DYNAMIC, D3D11_BIND_VERTEX_BUFFER,
                                    D3D11_CPU_ACCESS_WRITE};
    ID3D11Buffer *mine;
    fsc_buffer buffer;
    if (!is_eleven())
        skip();
    assert_int_equal(ID3D11Device_CreateBuffer((ID3D11Device *)rig_desc().d3d_device, &desc, NULL, &mine),
                     S_OK);
    assert_ok(
        fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native.d3d = mine, .keep_contents = true}));
    write_frame(buffer, 1, WORDS);
    assert_ok(fsc_buffer_use(io, buffer, 40));
    write_frame(buffer, 2, 10);
    assert_holds(buffer, 2, 0, 10);
    assert_holds(buffer, 1, 10, WORDS - 10);
    assert_ok(fsc_buffer_release(io, buffer));
    ID3D11Buffer_Release(mine);
}

static void assert_staged_because(void *device, const char *rule, const char *reason)
{
    fsc_interop_desc desc = listening_desc();
    fsc_interop *other;
    fsc_interop_info info;
    desc.d3d_device = device;
    desc.transfer = FSC_TRANSFER_ZERO_COPY;
    assert_int_equal(fsc_interop_open(&other, &desc), FSC_ERROR_UNAVAILABLE);
    assert_heard(rules, rule);
    assert_contains(heard.message, reason);
    desc.transfer = FSC_TRANSFER_AUTO;
    assert_ok(fsc_interop_open(&other, &desc));
    assert_ok(fsc_interop_query(other, &info));
    assert_int_equal(info.transfer, FSC_TRANSFER_STAGED);
    assert_contains(info.fallback_reason, reason);
    assert_ok(fsc_interop_close(other));
}

static void warp_is_named(void)
{
    IDXGIDevice *dxgi;
    IDXGIAdapter *adapter;
    assert_int_equal(
        IUnknown_QueryInterface((IUnknown *)rig_desc().d3d_device, &IID_IDXGIDevice, (void **)&dxgi), S_OK);
    assert_int_equal(IDXGIDevice_GetAdapter(dxgi, &adapter), S_OK);
    void (*method)(void) = (void (*)(void))describe_warp;
    swap_method(&adapter->lpVtbl->GetDesc, &method);
    assert_staged_because(rig_desc().d3d_device, "wrong-device ", "WARP");
    swap_method(&adapter->lpVtbl->GetDesc, &method);
    IDXGIAdapter_Release(adapter);
    IDXGIDevice_Release(dxgi);
}

static void other_nines_are_named(void)
{
    IDirect3D9Ex *extended;
    assert_int_equal(Direct3DCreate9Ex(D3D_SDK_VERSION, &extended), S_OK);
    IDirect3D9 *plain = Direct3DCreate9(D3D_SDK_VERSION);
    const struct {
        IDirect3D9 *api;
        DWORD flags;
        const char *reason;
    } cases[] = {{plain, D3DCREATE_HARDWARE_VERTEXPROCESSING, "plain Direct3D 9"},
                 {(IDirect3D9 *)extended, D3DCREATE_SOFTWARE_VERTEXPROCESSING, "in software"},
                 {(IDirect3D9 *)extended, D3DCREATE_HARDWARE_VERTEXPROCESSING, "was not made for this"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        IDirect3DDevice9 *device;
        D3DPRESENT_PARAMETERS present = {16, 16, .SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
        assert_int_equal(IDirect3D9_CreateDevice(cases[i].api, 0, D3DDEVTYPE_HAL, GetDesktopWindow(),
                                                 cases[i].flags, &present, &device),
                         S_OK);
        assert_staged_because(device, "unavailable ", cases[i].reason);
        assert_int_equal(IDirect3DDevice9_Release(device), 0);
    }
    IDirect3D9_Release(plain);
    IDirect3D9Ex_Release(extended);
}

static void devices_that_cannot_share_are_named(void **state)
{
    (void)state;
    if (is_eleven())
        warp_is_named();
    else
        other_nines_are_named();
    _putenv("DOUBLE_CUDA=unshared");
    assert_staged_because(rig_desc().d3d_device, "wrong-device ", "another adapter");
    _putenv("DOUBLE_CUDA=");
}

int d3d_tests(void)
{
    const struct CMUnitTest always[] = {
        WITH_INTEROP(a_lost_device_is_named_and_cleaned_up_in_order),
        WITH_INTEROP(releasing_a_registered_buffer_is_noticed), WITH_INTEROP(a_texture_is_refused),
        WITH_INTEROP(a_dynamic_buffer_keeps_what_is_not_in_use), WITH_INTEROP(a_write_only_buffer_is_named)};
    const struct CMUnitTest with_double[] = {WITH_INTEROP(devices_that_cannot_share_are_named)};
    return cmocka_run_group_tests_name("Direct3D", always, NULL, NULL) +
           (rig_driver_symbol("double_fail")
                ? cmocka_run_group_tests_name("Direct3D and CUDA", with_double, NULL, NULL)
                : 0);
}
