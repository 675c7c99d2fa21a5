/* A stand-in for NVIDIA's driver, found by name like the real one. Device memory is host memory, and kernels
 * run on the CPU. tests/interop/driver_test.c holds it to the real driver's behaviour.
 *
 * DOUBLE_CUDA=old-driver|old-gpu|no-device|unshared|register-fails plays a machine with that problem.
 * DOUBLE_CUDA=two-devices plays two, of which the first draws. A kernel cannot read the other's array.
 * DOUBLE_FAIL=N fails the Nth call, and N+ every call from then on.
 * DOUBLE_LOG=FILE gets at exit the number of calls, of objects left, and of launches while nothing was
 * mapped. */
#ifndef FSC_DOUBLE_H
#define FSC_DOUBLE_H

#include "cuda/driver.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum {
    INVALID_CONTEXT = 201,
    ALREADY_MAPPED = 208,
    NO_BINARY = 209,
    NOT_MAPPED = 211,
    NOT_MAPPED_AS_ARRAY = 212,
    NOT_MAPPED_AS_POINTER = 213,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_SUPPORTED = 801,
    CAPTURE_UNSUPPORTED = 900,
    UNKNOWN = 999
};

enum { SHARED_BYTES = 48 << 10 }; /* the most that a launch may ask for */

typedef enum {
    DEVICE_MEMORY,
    PINNED_MEMORY,
    MAPPED_MEMORY,
    STREAM,
    EVENT,
    MODULE,
    RESOURCE,
    ARRAY,
    MADE_CONTEXT
} object_kind;

/* Objects are counted, so that a leak shows. */
void *object_new(object_kind kind, size_t bytes);
bool object_delete(object_kind kind, void *object); /* false if there is no such object */
bool object_exists(object_kind kind, const void *object);
void *object_in(object_kind kind, cu_context context); /* any one; NULL if there is none */
cu_context primary_context(int device);

typedef enum { ANY_THREAD, IN_CONTEXT, WAITING } call_kind;
cu_result begin_call(call_kind kind); /* the error that this call must return, or 0 */
bool playing(const char *problem);
/* DOUBLE_VERSION is the driver's (12020), DOUBLE_ARCHITECTURE the GPU's (61), and DOUBLE_SPILL the bytes that
 * a pass of six steps spills. */
int played_number(const char *variable, int otherwise);
bool on_other_device(const void *memory); /* than the current context's */
void fault_later(void);                   /* the next wait poisons the process */
bool is_capturing(cu_stream stream);
bool capture_forbids_unsafe_calls(void); /* on any stream, such as an allocation or a map */
bool is_blocking(cu_stream stream);      /* ordered with the legacy stream */
void keep_busy(double seconds);
void count_mapped(int change);
void count_launch(void);

/* host_functions.c */
bool follows_host_function(const void *stream_or_event); /* one that is still running */
void finish_host_function(void);
void order_event_after(cu_event event, cu_stream stream);
void order_stream_after(cu_stream stream, cu_event event);

#define BEGIN(kind)                                                                                          \
    do {                                                                                                     \
        const cu_result refused = begin_call(kind);                                                          \
        if (refused)                                                                                         \
            return refused;                                                                                  \
    } while (0)

/* A release counts as made even when it is told to fail: the caller has done all that it can. */
cu_result release_call(object_kind kind, void *object);

/* Declared from the product's table, so that a definition with other parameters does not compile. */
#define DECLARE(name, suffix, parameters) EXPORT cu_result name##suffix parameters;
CUDA_REQUIRED(DECLARE)
CUDA_OPTIONAL(DECLARE)
CUDA_GL(DECLARE)
CUDA_D3D(DECLARE)

#endif
