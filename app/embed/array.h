/* Checks a host program's array, finds out where it lives, and waits for the work that writes it. */
#ifndef FSC_ARRAY_H
#define FSC_ARRAY_H

#include "sample/sampler.h"

#include <fieldscope/view.h>

/* A copy of what is needed from the view, since this runs on the caller's thread: default streams are per
 * thread. */
typedef struct {
    bool has_cuda;
    cuda_driver cu;
    cu_context context;
    int ordinal;
    bool of_field; /* and not of a view */
} array_access;

typedef struct {
    source source;
    const char *type_name, *memory_name;
    int ordinal;             /* of the one device that can read the array, or -1 */
    cu_result driver_result; /* from the wait, which is where a fault of the host's kernels surfaces */
    bool needs_cuda;         /* it is in GPU memory, and the view has no CUDA */
    failure why;
} array_verdict;

/* The shape alone; it takes nanoseconds. */
bool array_describe(const fsc_array *array, array_verdict *out);
/* Then the memory and the stream. */
bool array_acquire(const fsc_array *array, const array_access *access, array_verdict *out);

#endif
