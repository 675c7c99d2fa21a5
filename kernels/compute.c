#include "compute.h"

#include <omp.h>
#include <string.h>

bool compute_requirements(fsc_interop_desc *desc, obstacle *why)
{
    desc->min_driver = FSC_CUDA_MIN_DRIVER;
    desc->min_architecture = FSC_CUDA_MIN_ARCHITECTURE;
    return FSC_CUDA_MIN_DRIVER > 0 ||
           OBSTRUCT(why, "no-toolkit",
                    "Build again where nvcc is on the PATH; scripts/run fetches it if there is a driver.",
                    "this build has no CUDA kernels, because no CUDA toolkit was found");
}

fsc_status compute_open(compute *c, fsc_interop *io)
{
    *c = (compute){.io = io, .device = interop_cuda_of(io).device};
    return c->device ? DRIVER(io, cuStreamCreate, &c->stream, CUSTREAM_NON_BLOCKING) : FSC_OK;
}

void compute_close(compute *c)
{
    if (c->stream) {
        compute_wait(c);
        DRIVER(c->io, cuStreamDestroy, c->stream);
    }
    c->stream = NULL;
}

fsc_status compute_copy(const compute *c, void *to, const void *from, size_t bytes)
{
    if (c->device)
        return DRIVER(c->io, cuMemcpyAsync, cuda_address(to), cuda_address(from), bytes, c->stream);
    memcpy(to, from, bytes);
    return FSC_OK;
}

fsc_status compute_fill(const compute *c, void *to, uint32_t word, size_t words)
{
    if (c->device && words)
        return DRIVER(c->io, cuMemsetD32Async, cuda_address(to), word, words, c->stream);
    for (size_t i = 0; i < words; i++)
        memcpy((uint32_t *)to + i, &word, sizeof word);
    return FSC_OK;
}

fsc_status compute_find(const compute *c, cu_module module, const char *name, kernel *out)
{
    out->name = name;
    return DRIVER(c->io, cuModuleGetFunction, &out->function, module, name);
}

void compute_unload(const compute *c, cu_module *module)
{
    if (*module)
        DRIVER(c->io, cuModuleUnload, *module);
    *module = NULL;
}

launch_shape shape_for_cells(int columns, int rows)
{
    const unsigned across = columns > 32 ? 128 : 32, down = 256 / across;
    return (launch_shape){
        {((unsigned)columns + across - 1) / across, MIN(((unsigned)rows + down - 1) / down, 65535)},
        {across, down}};
}

launch_shape shape_for_items(size_t count)
{
    return (launch_shape){{(unsigned)((count + 255) / 256), 1}, {256, 1}};
}

fsc_status compute_launch_at(const compute *c, kernel k, launch_shape shape, const void *first,
                             const void *second, const char *where)
{
    void *arguments[] = {(void *)first, (void *)second};
    const fsc_launch_desc desc = {.name = k.name,
                                  .function = k.function,
                                  .grid = {shape.grid[0], shape.grid[1]},
                                  .block = {shape.block[0], shape.block[1]},
                                  .stream = c->stream,
                                  .arguments = arguments};
    return fsc_launch_at(c->io, &desc, sizeof desc, where);
}

int compute_threads(double cells)
{
    /* Idle OpenMP threads spin for a while, taking the cores that a software renderer needs next. */
    const double worth = cells / 65536, most = omp_get_max_threads();
    return (int)CLAMP(worth, 1, most);
}
