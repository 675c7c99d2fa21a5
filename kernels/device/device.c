#include "backend.h"

#include "base/os.h"

#include <omp.h>

static const device_backend *const backends[DEVICE_KINDS] = {&backend_cpu, &backend_cuda};

bool device_requirements(fsc_interop_desc *desc, obstacle *why)
{
    desc->min_driver = FSC_CUDA_MIN_DRIVER;
    desc->min_architecture = FSC_CUDA_MIN_ARCHITECTURE;
    return FSC_CUDA_MIN_DRIVER > 0 ||
           OBSTRUCT(why, "no-toolkit",
                    "Build again with a working nvcc on the PATH, or with scripts/run or a plain `pip "
                    "install .`, which fetch NVIDIA's compiler.",
                    "this build has no CUDA kernels, because no CUDA toolkit was found");
}

fsc_status device_attach(device *d, fsc_interop *io)
{
    /* OpenMP's idle threads would run on in unmapped code if it were unloaded with us. */
    os_library_pin((os_function)omp_get_max_threads);
    const interop_cuda cuda = interop_cuda_of(io);
    const device_kind kind = cuda.cu ? DEVICE_CUDA : DEVICE_CPU;
    *d = (device){
        .kind = kind, .traits = &backends[kind]->traits, .io = io, .obstacle = *interop_obstacle(io)};
    TRY(fsc_interop_query(io, &d->info));
    if (!cuda.cu)
        return FSC_OK;
    d->cuda = *cuda.device;
    d->driver_version = cuda.cu->version;
    return DRIVER(io, cuStreamCreate, &d->stream, CUSTREAM_NON_BLOCKING);
}

void device_detach(device *d)
{
    if (d->stream) {
        device_wait(d);
        DRIVER(d->io, cuStreamDestroy, d->stream);
    }
    *d = (device){0};
}

fsc_status device_open(device *d, const device_settings *settings, reporter *r)
{
    *d = (device){0};
    fsc_interop_desc desc = {.graphics = settings->graphics,
                             .transfer = settings->transfer,
                             .checks = settings->checks,
                             .device = settings->ordinal ? settings->ordinal : settings->preferred_ordinal,
                             .d3d_device = settings->d3d_device,
                             .on_diagnostic = reporter_relay,
                             .on_event = settings->on_event,
                             .user = r};
    const bool automatic = settings->transfer == FSC_TRANSFER_AUTO && !settings->ordinal;
    obstacle why = {0};
    if (settings->transfer != FSC_TRANSFER_HOST && !device_requirements(&desc, &why) && !automatic)
        return report(r, (finding){.rule = RULE_UNAVAILABLE, .fix = why.cure}, "CUDA is not available: %s",
                      why.reason);
    if (automatic && !why.name)
        why = settings->against_cuda;
    if (why.name)
        desc.transfer = FSC_TRANSFER_HOST;

    fsc_interop *io;
    TRY(fsc_interop_open_at(&io, &desc, sizeof desc, r->where));
    const fsc_status status = device_attach(d, io);
    d->reporter = r;
    if (why.name)
        d->obstacle = why;
    if (status != FSC_OK)
        device_close(d);
    return status;
}

void device_close(device *d)
{
    fsc_interop *io = d->io;
    device_detach(d);
    fsc_interop_close(io);
}

void device_set_checks(device *d, fsc_checks checks)
{
    fsc_interop_set_checks(d->io, checks);
    fsc_interop_query(d->io, &d->info);
}

fsc_status device_check_room(const device *d, double bytes, const char *name, const int size[3], failure *why)
{
    size_t room = 0;
    why->text[0] = '\0';
    TRY(backends[d->kind]->free_memory(d, &room));
    if (bytes <= (double)room)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_MEMORY, "%s at %s needs %s of %s memory, and %s are free; use a smaller size",
                name, text_size(size).text, text_bytes(bytes).text, d->traits->memory_name,
                text_bytes((double)room).text);
}

fsc_status device_copy(const device *d, void *to, const void *from, size_t bytes)
{
    return backends[d->kind]->copy(d, to, from, bytes);
}

fsc_status device_fill(const device *d, void *to, uint32_t word, size_t words)
{
    return backends[d->kind]->fill(d, to, word, words);
}

fsc_status device_wait_for_all(const device *d)
{
    return d->stream ? interop_call_end(d->io, interop_call_begin(d->io, FSC_HERE)->cuCtxSynchronize(),
                                        "cuCtxSynchronize")
                     : FSC_OK;
}

fsc_status device_load(const device *d, const char *name, cu_module *out)
{
    return backends[d->kind]->load(d, name, out);
}

fsc_status device_find(const device *d, cu_module module, const char *name, cpu_kernel on_cpu, kernel *out)
{
    *out = (kernel){.name = name, .on_cpu = on_cpu};
    return module ? DRIVER(d->io, cuModuleGetFunction, &out->function, module, name) : FSC_OK;
}

void device_unload(const device *d, cu_module *module)
{
    if (*module)
        DRIVER(d->io, cuModuleUnload, *module);
    *module = NULL;
}

fsc_status device_launch_at(const device *d, kernel k, launch_shape shape, const void *first,
                            const void *second, const char *where)
{
    return backends[d->kind]->launch(d, k, shape, first, second, where);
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

int cpu_threads_for(double cells)
{
    /* Idle OpenMP threads spin for a while, taking the cores that a software renderer needs next. */
    const double worth = cells / 65536, most = omp_get_max_threads();
    return (int)CLAMP(worth, 1, most);
}

void cpu_forget_threads(void)
{
    omp_set_num_threads(1);
}
