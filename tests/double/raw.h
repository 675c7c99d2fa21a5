/* The calls that only other people's programs make, and so only `fieldscope check` meets. Linux only. */
#ifndef FSC_DOUBLE_RAW_H
#define FSC_DOUBLE_RAW_H

#include "double.h"

typedef cu_copy_side copy_side;
typedef cu_copy_2d copy_2d;

/* CUlaunchConfig */
typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    cu_stream stream;
    void *attributes;
    unsigned attribute_count;
} launch_config;

/* As CUDA_REQUIRED. */
#define CUDA_RAW(X)                                                                                          \
    X(cuGetProcAddress, _v2, (const char *, void **, int, uint64_t, unsigned *))                             \
    X(cuCtxSetCurrent, , (cu_context))                                                                       \
    X(cuCtxCreate, _v2, (cu_context *, unsigned, int))                                                       \
    X(cuCtxDestroy, _v2, (cu_context))                                                                       \
    X(cuDevicePrimaryCtxReset, _v2, (int))                                                                   \
    X(cuStreamBeginCapture, _v2, (cu_stream, unsigned))                                                      \
    X(cuStreamEndCapture, , (cu_stream, void **))                                                            \
    X(cuStreamGetFlags, , (cu_stream, unsigned *))                                                           \
    X(cuStreamQuery, , (cu_stream))                                                                          \
    X(cuStreamWaitEvent, , (cu_stream, cu_event, unsigned))                                                  \
    X(cuMemcpyHtoD, _v2, (cu_pointer, const void *, size_t))                                                 \
    X(cuMemcpyDtoH, _v2, (void *, cu_pointer, size_t))                                                       \
    X(cuMemcpyDtoD, _v2, (cu_pointer, cu_pointer, size_t))                                                   \
    X(cuMemcpyHtoDAsync, _v2, (cu_pointer, const void *, size_t, cu_stream))                                 \
    X(cuMemcpyDtoHAsync, _v2, (void *, cu_pointer, size_t, cu_stream))                                       \
    X(cuMemcpyDtoDAsync, _v2, (cu_pointer, cu_pointer, size_t, cu_stream))                                   \
    X(cuMemcpy2D, _v2, (const copy_2d *))                                                                    \
    X(cuMemsetD8, _v2, (cu_pointer, unsigned char, size_t))                                                  \
    X(cuMemsetD32, _v2, (cu_pointer, unsigned, size_t))                                                      \
    X(cuMemsetD8Async, , (cu_pointer, unsigned char, size_t, cu_stream))                                     \
    X(cuThreadExchangeStreamCaptureMode, , (unsigned *))                                                     \
    X(cuFuncGetName, , (const char **, cu_function))                                                         \
    X(cuFuncGetParamInfo, , (cu_function, size_t, size_t *, size_t *))                                       \
    X(cuLaunchKernelEx, , (const launch_config *, cu_function, void **, void **))                            \
    X(cuLibraryLoadData, ,                                                                                   \
      (cu_module *, const void *, void *, void **, unsigned, void *, void **, unsigned))                     \
    X(cuLibraryUnload, , (cu_module))                                                                        \
    X(cuLibraryGetKernel, , (cu_function *, cu_module, const char *))                                        \
    X(cuKernelGetFunction, , (cu_function *, cu_function))                                                   \
    X(cuKernelGetName, , (const char **, cu_function))                                                       \
    X(cuKernelGetAttribute, , (int *, unsigned, cu_function, int))                                           \
    X(cuKernelGetParamInfo, , (cu_function, size_t, size_t *, size_t *))                                     \
    X(cuImportExternalMemory, , (void **, const void *))                                                     \
    X(cuGLRegisterBufferObject, , (unsigned))                                                                \
    X(cuGLUnregisterBufferObject, , (unsigned))                                                              \
    X(cuGLSetBufferObjectMapFlags, , (unsigned, unsigned))                                                   \
    X(cuGLMapBufferObject, _v2, (cu_pointer *, size_t *, unsigned))                                          \
    X(cuGLMapBufferObjectAsync, _v2, (cu_pointer *, size_t *, unsigned, cu_stream))                          \
    X(cuGLUnmapBufferObject, , (unsigned))                                                                   \
    X(cuGLUnmapBufferObjectAsync, , (unsigned, cu_stream))

CUDA_RAW(DECLARE)

#endif
