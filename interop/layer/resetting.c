/* The end of a CUDA context, at which the driver releases everything that was made in it. */
#include "allocating.h"
#include "shared.h"
#include "signatures.h"

static cu_context primaries[64]; /* by device; NULL unless it was seen to be retained */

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
