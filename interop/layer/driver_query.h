/* Questions to the CUDA driver, and the report of a failure that no rule explains. */
#ifndef FSC_DRIVER_QUERY_H
#define FSC_DRIVER_QUERY_H

#include "hook.h"

/* Any may be NULL. */
#define LAYER_CUDA(X)                                                                                        \
    X(cuGetErrorName, , (cu_result, const char **))                                                          \
    X(cuCtxGetCurrent, , (cu_context *))                                                                     \
    X(cuCtxGetDevice, , (int *))                                                                             \
    X(cuGLGetDevices, _v2, (unsigned *, int *, unsigned, unsigned))                                          \
    X(cuStreamIsCapturing, , (cu_stream, unsigned *))                                                        \
    X(cuStreamGetFlags, , (cu_stream, unsigned *))                                                           \
    X(cuGraphicsResourceGetMappedPointer, _v2, (cu_pointer *, size_t *, cu_resource))                        \
    X(cuPointerGetAttributes, , (unsigned, unsigned *, void **, cu_pointer))                                 \
    X(cuFuncGetParamInfo, , (void *, size_t, size_t *, size_t *))                                            \
    X(cuKernelGetParamInfo, , (void *, size_t, size_t *, size_t *))                                          \
    X(cuFuncGetName, , (const char **, void *))                                                              \
    X(cuKernelGetName, , (const char **, void *))                                                            \
    X(cuKernelGetFunction, , (void **, void *))                                                              \
    X(cuFuncGetAttribute, , (int *, unsigned, void *))

/* For deep checks. Every driver since CUDA 10.1 has them all. */
#define DEEP_CUDA(X)                                                                                         \
    X(cuThreadExchangeStreamCaptureMode, , (unsigned *))                                                     \
    X(cuMemAlloc, _v2, (cu_pointer *, size_t))                                                               \
    X(cuMemFree, _v2, (cu_pointer))                                                                          \
    X(cuMemsetD8Async, , (cu_pointer, unsigned char, size_t, cu_stream))                                     \
    X(cuMemsetD32Async, , (cu_pointer, unsigned, size_t, cu_stream))                                         \
    X(cuMemcpyDtoDAsync, _v2, (cu_pointer, cu_pointer, size_t, cu_stream))                                   \
    X(cuMemcpyDtoHAsync, _v2, (void *, cu_pointer, size_t, cu_stream))                                       \
    X(cuStreamCreate, , (cu_stream *, unsigned))                                                             \
    X(cuStreamDestroy, _v2, (cu_stream))                                                                     \
    X(cuStreamQuery, , (cu_stream))                                                                          \
    X(cuStreamSynchronize, , (cu_stream))

#define LEGACY_STREAM ((cu_stream)1)
#define PER_THREAD_STREAM ((cu_stream)2)

enum { INVALID_CONTEXT = 201 };

typedef struct {
    LAYER_CUDA(CUDA_MEMBER)
    DEEP_CUDA(CUDA_MEMBER)
} cuda_queries;

/* Ahead of the handlers of a CUDA call, and not under the layer's lock. */
void driver_load(os_function (*find)(const char *symbol));
const cuda_queries *driver(void);
cuda_error_text driver_error_of(const call *c);
bool driver_is_capturing(cu_stream stream);
/* False if the driver does not answer. It leaves `*type` at 0 for memory that it does not know. */
bool driver_memory_type(cu_pointer address, unsigned *type);

/* True if the call's error means that CUDA is gone, through a kernel's fault or because the process is
 * ending. The first fault is reported, and nothing after it. */
bool driver_is_gone(const call *c);
/* Reports a failed call, unless that has been explained. `cause` and `label` may be NULL. */
void driver_report_failure(const call *c, blame *subject, const char *label, const char *cause);

#endif
