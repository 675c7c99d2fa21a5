/* The CUDA driver API, loaded by name into one table, so that nothing links to it and the toolkit's headers
 * are not needed. tests/unit/prototypes.c checks these declarations against NVIDIA's. */
#ifndef FSC_DRIVER_H
#define FSC_DRIVER_H

#include "base/support.h"

#ifdef _WIN32
#define CUDA_LIBRARY "nvcuda.dll"
#else
#define CUDA_LIBRARY "libcuda.so.1"
#endif

typedef unsigned cu_result;
typedef unsigned long long cu_pointer;
typedef struct CUctx_st *cu_context;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUgraphicsResource_st *cu_resource;
typedef struct CUarray_st *cu_array;
struct ID3D11Device;
struct ID3D11Resource;
struct IDXGIAdapter;
struct IDirect3DDevice9;
struct IDirect3DResource9;

/* CUDA_ARRAY3D_DESCRIPTOR */
typedef struct {
    size_t width, height, depth;
    unsigned format, channels, flags;
} cu_array_desc;

typedef struct {
    size_t x_bytes, y;
    unsigned memory_type;
    void *host;
    cu_pointer device;
    cu_array array;
    size_t pitch;
} cu_copy_side;

/* CUDA_MEMCPY2D */
typedef struct {
    cu_copy_side from, to;
    size_t row_bytes, rows;
} cu_copy_2d;

/* CUDA_RESOURCE_DESC, of an array. */
typedef struct {
    unsigned type;
    cu_array array;
    int other_kinds[30];
    unsigned flags;
} cu_resource_desc;

/* CUDA_TEXTURE_DESC */
typedef struct {
    unsigned edges[3], filter;
    unsigned unused[22];
} cu_texture_desc;
struct CUDA_RESOURCE_VIEW_DESC_st;

/* Our name, NVIDIA's name, the value. */
#define CUDA_CONSTANTS(X)                                                                                    \
    X(CUE_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                                                        \
    X(CUE_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                        \
    X(CUE_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED, 4)                                                        \
    X(CUE_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                                         \
    X(CUE_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                              \
    X(CUE_INVALID_GRAPHICS_CONTEXT, CUDA_ERROR_INVALID_GRAPHICS_CONTEXT, 219)                                \
    X(CUE_NOT_READY, CUDA_ERROR_NOT_READY, 600)                                                              \
    X(CUE_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                  \
    X(CUDEV_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                   \
    X(CUDEV_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                         \
    X(CUDEV_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                         \
    X(CUDEV_MOST_SHARED, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                          \
    X(CUFUNC_MOST_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                \
    X(CUFUNC_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                             \
    X(CUPTR_CONTEXT, CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                                        \
    X(CUPTR_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                \
    X(CUPTR_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                  \
    X(CUPTR_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                  \
    X(CUPTR_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                          \
    X(CUPTR_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                 \
    X(CUMEM_HOST, CU_MEMORYTYPE_HOST, 1)                                                                     \
    X(CUMEM_ARRAY, CU_MEMORYTYPE_ARRAY, 3)                                                                   \
    X(CUMEM_DEVICE, CU_MEMORYTYPE_DEVICE, 2)                                                                 \
    X(CUMEM_UNIFIED, CU_MEMORYTYPE_UNIFIED, 4)                                                               \
    X(CUHOST_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                           \
    X(CUSTREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                      \
    X(CUMAP_WRITE_DISCARD, CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD, 2)                                  \
    X(CUREGISTER_SURFACE, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST, 4)                                        \
    X(CUARRAY_SURFACE, CUDA_ARRAY3D_SURFACE_LDST, 2)                                                         \
    X(CUFORMAT_U8, CU_AD_FORMAT_UNSIGNED_INT8, 0x01)                                                         \
    X(CUFORMAT_U16, CU_AD_FORMAT_UNSIGNED_INT16, 0x02)                                                       \
    X(CUFORMAT_U32, CU_AD_FORMAT_UNSIGNED_INT32, 0x03)                                                       \
    X(CUFORMAT_I8, CU_AD_FORMAT_SIGNED_INT8, 0x08)                                                           \
    X(CUFORMAT_I16, CU_AD_FORMAT_SIGNED_INT16, 0x09)                                                         \
    X(CUFORMAT_I32, CU_AD_FORMAT_SIGNED_INT32, 0x0A)                                                         \
    X(CUFORMAT_F16, CU_AD_FORMAT_HALF, 0x10)                                                                 \
    X(CUFORMAT_F32, CU_AD_FORMAT_FLOAT, 0x20)                                                                \
    X(CUADDRESS_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, 1)                                                          \
    X(CUFILTER_LINEAR, CU_TR_FILTER_MODE_LINEAR, 1)                                                          \
    X(CULIST_ALL, CU_GL_DEVICE_LIST_ALL, 1)

#define CUDA_ENUMERATE(ours, theirs, value) ours = (value),
enum { CUDA_CONSTANTS(CUDA_ENUMERATE) };

/* The name, the suffix of the exported symbol, the parameters. */
#define CUDA_REQUIRED(X)                                                                                     \
    X(cuInit, , (unsigned))                                                                                  \
    X(cuDriverGetVersion, , (int *))                                                                         \
    X(cuGetErrorName, , (cu_result, const char **))                                                          \
    X(cuDeviceGetCount, , (int *))                                                                           \
    X(cuDeviceGet, , (int *, int))                                                                           \
    X(cuDeviceGetName, , (char *, int, int))                                                                 \
    X(cuDeviceGetAttribute, , (int *, unsigned, int))                                                        \
    X(cuDeviceTotalMem, _v2, (size_t *, int))                                                                \
    X(cuDevicePrimaryCtxRetain, , (cu_context *, int))                                                       \
    X(cuDevicePrimaryCtxRelease, _v2, (int))                                                                 \
    X(cuCtxPushCurrent, _v2, (cu_context))                                                                   \
    X(cuCtxPopCurrent, _v2, (cu_context *))                                                                  \
    X(cuCtxGetCurrent, , (cu_context *))                                                                     \
    X(cuCtxGetDevice, , (int *))                                                                             \
    X(cuCtxSynchronize, , (void))                                                                            \
    X(cuMemGetInfo, _v2, (size_t *, size_t *))                                                               \
    X(cuMemAlloc, _v2, (cu_pointer *, size_t))                                                               \
    X(cuMemFree, _v2, (cu_pointer))                                                                          \
    X(cuMemHostAlloc, , (void **, size_t, unsigned))                                                         \
    X(cuMemFreeHost, , (void *))                                                                             \
    X(cuMemcpyAsync, , (cu_pointer, cu_pointer, size_t, cu_stream))                                          \
    X(cuMemsetD32Async, , (cu_pointer, unsigned, size_t, cu_stream))                                         \
    X(cuPointerGetAttributes, , (unsigned, unsigned *, void **, cu_pointer))                                 \
    X(cuStreamCreate, , (cu_stream *, unsigned))                                                             \
    X(cuStreamDestroy, _v2, (cu_stream))                                                                     \
    X(cuStreamSynchronize, , (cu_stream))                                                                    \
    X(cuStreamIsCapturing, , (cu_stream, unsigned *))                                                        \
    X(cuEventCreate, , (cu_event *, unsigned))                                                               \
    X(cuEventDestroy, _v2, (cu_event))                                                                       \
    X(cuEventRecord, , (cu_event, cu_stream))                                                                \
    X(cuEventQuery, , (cu_event))                                                                            \
    X(cuEventSynchronize, , (cu_event))                                                                      \
    X(cuModuleLoadData, , (cu_module *, const void *))                                                       \
    X(cuModuleUnload, , (cu_module))                                                                         \
    X(cuModuleGetFunction, , (cu_function *, cu_module, const char *))                                       \
    X(cuFuncGetAttribute, , (int *, unsigned, cu_function))                                                  \
    X(cuFuncSetAttribute, , (cu_function, unsigned, int))                                                    \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *, cu_function, int, size_t))                      \
    X(cuLaunchKernel, ,                                                                                      \
      (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu_stream,         \
       void **, void **))                                                                                    \
    X(cuGraphicsUnregisterResource, , (cu_resource))                                                         \
    X(cuGraphicsResourceSetMapFlags, _v2, (cu_resource, unsigned))                                           \
    X(cuGraphicsMapResources, , (unsigned, cu_resource *, cu_stream))                                        \
    X(cuGraphicsUnmapResources, , (unsigned, cu_resource *, cu_stream))                                      \
    X(cuGraphicsResourceGetMappedPointer, _v2, (cu_pointer *, size_t *, cu_resource))

/* A program that shares only buffers runs without these. */
#define CUDA_OPTIONAL(X)                                                                                     \
    X(cuArray3DCreate, _v2, (cu_array *, const cu_array_desc *))                                             \
    X(cuArrayDestroy, , (cu_array))                                                                          \
    X(cuTexObjectCreate, ,                                                                                   \
      (unsigned long long *, const cu_resource_desc *, const cu_texture_desc *,                              \
       const struct CUDA_RESOURCE_VIEW_DESC_st *))                                                           \
    X(cuTexObjectDestroy, , (unsigned long long))                                                            \
    X(cuSurfObjectCreate, , (unsigned long long *, const cu_resource_desc *))                                \
    X(cuSurfObjectDestroy, , (unsigned long long))                                                           \
    X(cuMemcpy2DAsync, _v2, (const cu_copy_2d *, cu_stream))                                                 \
    X(cuGraphicsSubResourceGetMappedArray, , (cu_array *, cu_resource, unsigned, unsigned))                  \
    X(cuLaunchHostFunc, , (cu_stream, void (*)(void *), void *))

#define CUDA_GL(X)                                                                                           \
    X(cuGLGetDevices, _v2, (unsigned *, int *, unsigned, unsigned))                                          \
    X(cuGraphicsGLRegisterBuffer, , (cu_resource *, unsigned, unsigned))                                     \
    X(cuGraphicsGLRegisterImage, , (cu_resource *, unsigned, unsigned, unsigned))

#define CUDA_D3D(X)                                                                                          \
    X(cuD3D11GetDevice, , (int *, struct IDXGIAdapter *))                                                    \
    X(cuD3D11GetDevices, , (unsigned *, int *, unsigned, struct ID3D11Device *, unsigned))                   \
    X(cuGraphicsD3D11RegisterResource, , (cu_resource *, struct ID3D11Resource *, unsigned))                 \
    X(cuD3D9GetDevice, , (int *, const char *))                                                              \
    X(cuD3D9GetDevices, , (unsigned *, int *, unsigned, struct IDirect3DDevice9 *, unsigned))                \
    X(cuD3D9GetDirect3DDevice, , (struct IDirect3DDevice9 **))                                               \
    X(cuGraphicsD3D9RegisterResource, , (cu_resource *, struct IDirect3DResource9 *, unsigned))

#define CUDA_MEMBER(name, suffix, parameters)                                                                \
    cu_result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct cuda_driver {
    CUDA_REQUIRED(CUDA_MEMBER)
    CUDA_OPTIONAL(CUDA_MEMBER) /* may be NULL */
    CUDA_GL(CUDA_MEMBER)       /* may be NULL */
    CUDA_D3D(CUDA_MEMBER)      /* may be NULL */
    int version, device_count;
} cuda_driver;

/* Something that stands between this machine and the fastest path. */
typedef struct {
    const char *name; /* stable, such as "no-driver"; NULL when nothing is in the way */
    char reason[384];
    const char *cure;
} obstacle;

#define OBSTRUCT(out, id, remedy, ...)                                                                       \
    ((out)->name = (id), (out)->cure = (remedy), TEXT_SET((out)->reason, __VA_ARGS__), false)

typedef struct {
    int handle, architecture, multiprocessors;
    int shared_bytes; /* the most that a block can be given */
    size_t memory;
    char name[128];
} cuda_device;

/* Loads and initialises the driver; true if it has a device. The library stays loaded for good. */
bool cuda_load(cuda_driver *cu, obstacle *why);
cu_result cuda_describe(const cuda_driver *cu, int ordinal, cuda_device *out);
bool cuda_poisons(cu_result result); /* only a new process recovers */

typedef struct {
    char text[80];
} cuda_error_text;
cuda_error_text cuda_error(const cuda_driver *cu, cu_result result);

static inline cu_pointer cuda_address(const void *pointer)
{
    return (cu_pointer)(uintptr_t)pointer;
}

static inline void *cuda_pointer(cu_pointer address)
{
    return (void *)(uintptr_t)address;
}

#endif
