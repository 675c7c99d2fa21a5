#include "backend.h"

#include "assets/assets.h"

static fsc_status free_memory(const device *d, size_t *bytes)
{
    size_t total;
    return DRIVER(d->io, cuMemGetInfo, bytes, &total);
}

static fsc_status copy(const device *d, void *to, const void *from, size_t bytes)
{
    return DRIVER(d->io, cuMemcpyAsync, cuda_address(to), cuda_address(from), bytes, d->stream);
}

static fsc_status fill(const device *d, void *to, uint32_t word, size_t words)
{
    return words ? DRIVER(d->io, cuMemsetD32Async, cuda_address(to), word, words, d->stream) : FSC_OK;
}

static fsc_status load(const device *d, const char *name, cu_module *out)
{
    return DRIVER(d->io, cuModuleLoadData, out, asset_find("device", name, ".fatbin")->data);
}

static fsc_status launch(const device *d, kernel k, launch_shape shape, const void *first, const void *second,
                         const char *where)
{
    void *arguments[] = {(void *)first, (void *)second};
    const fsc_launch_desc desc = {.name = k.name,
                                  .function = k.function,
                                  .grid = {shape.grid[0], shape.grid[1]},
                                  .block = {shape.block[0], shape.block[1]},
                                  .shared_bytes = shape.shared_bytes,
                                  .stream = d->stream,
                                  .arguments = arguments};
    return fsc_launch_at(d->io, &desc, sizeof desc, where);
}

const device_backend backend_cuda = {{"cuda", "GPU", true, 1e12}, free_memory, copy, fill, load, launch};
