#include "cuda_contexts.h"

#include "driver_query.h"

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
