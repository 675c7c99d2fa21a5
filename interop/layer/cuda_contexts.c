#include "cuda_contexts.h"

#include "allocating.h"
#include "driver_query.h"
#include "shared.h"
#include "signatures.h"

static cu_context primaries[64]; /* by device; NULL unless it was seen to be retained */

cuda_context cuda_contexts_current(void)
{
    const cuda_queries *cu = driver();
    cuda_context current;
    const bool known = cu->cuCtxGetCurrent && cu->cuCtxGetDevice && !cu->cuCtxGetCurrent(&current.handle) &&
                       !cu->cuCtxGetDevice(&current.device);
    return known ? current : (cuda_context){NULL, -1};
}

bool cuda_contexts_match(cuda_context context, cuda_context ended)
{
    return !context.handle ||
           (ended.handle ? context.handle == ended.handle : context.device == ended.device);
}

static void forget(cuda_context ended)
{
    shared_forget_context(ended);
    allocating_forget_context(ended);
    signatures_forget();
}

static void retained(call *c)
{
    const unsigned device = call_unsigned(c, 2);
    if (!call_error(c) && device < COUNT(primaries))
        primaries[device] = *(const cu_context *)call_pointer(c, 1);
}

static void was_reset(call *c)
{
    const unsigned device = call_unsigned(c, 1);
    if (call_error(c) || device >= COUNT(primaries))
        return;
    forget((cuda_context){primaries[device], (int)device});
    primaries[device] = NULL;
}

static void destroyed(call *c)
{
    if (!call_error(c))
        forget((cuda_context){call_pointer(c, 1), -1});
}

CUDA_HOOK(cuDevicePrimaryCtxRetain, , 7000, .after = retained)
CUDA_HOOK(cuDevicePrimaryCtxReset, , 7000, .after = was_reset)
CUDA_HOOK(cuDevicePrimaryCtxReset, _v2, 11000, .after = was_reset)
CUDA_HOOK(cuCtxDestroy, _v2, 4000, .after = destroyed)
