#include "painters.h"

#define ENTRY(name, job_type, independent)                                                                   \
    extern "C" __global__ void __launch_bounds__(256)                                                        \
        fsc_each_##name(const job_type job, const fsc_items items)                                           \
    {                                                                                                        \
        const unsigned offset = blockIdx.x * blockDim.x + threadIdx.x;                                       \
        if (offset < (unsigned)items.count)                                                                  \
            fsc_##name(&job, items.first + (int)offset);                                                     \
    }
FSC_EACH_PAINTER(ENTRY)
