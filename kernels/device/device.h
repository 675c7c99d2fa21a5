/* Where kernels run: a CUDA device and one stream, or the CPU. That choice is made once, in device.c; other
 * code goes through these calls, or looks its own back end up by `kind`. Failures are reported as
 * diagnostics. */
#ifndef FSC_DEVICE_H
#define FSC_DEVICE_H

#include "diagnose/reporter.h"
#include "share/internal.h"

typedef enum { DEVICE_CPU, DEVICE_CUDA, DEVICE_KINDS } device_kind;

typedef struct {
    const char *name;        /* as --compute spells it */
    const char *memory_name; /* "GPU" or "host" */
    bool own_memory;         /* which the host cannot read directly, and which a kernel fault takes away */
    double values_a_second;  /* roughly, that a simple equation updates */
} device_traits;

/* Read-only outside this folder. */
typedef struct {
    device_kind kind;
    const device_traits *traits;
    reporter *reporter; /* NULL if it was only attached */
    fsc_interop *io;
    fsc_interop_info info;
    obstacle obstacle; /* why the path is not zero-copy */
    cuda_device cuda;  /* these three are zero on the CPU */
    int driver_version;
    cu_stream stream;
} device;

typedef struct {
    fsc_transfer transfer;
    fsc_checks checks;
    int ordinal;           /* FSC_DEVICE(n), which never falls back; 0 for the one that draws */
    int preferred_ordinal; /* the same, but a build without CUDA may take the CPU */
    obstacle against_cuda; /* if it has a name, a reason for an automatic choice to take the CPU */
    fsc_graphics graphics; /* whose context is current; FSC_GRAPHICS_NONE to draw nothing */
    void *d3d_device;
    fsc_event_fn on_event; /* is given the reporter as its `user` */
} device_settings;

/* The reporter must outlive the device. After a failure there is nothing to close. */
fsc_status device_open(device *d, const device_settings *settings, reporter *r);
void device_close(device *d); /* waits; accepts a zeroed one */

/* The same on an fsc_interop that stays the caller's. */
fsc_status device_attach(device *d, fsc_interop *io);
void device_detach(device *d);

/* Narrows what an fsc_interop asks for to what this build's kernels can run on. False, with the reason, for
 * a build without CUDA. */
bool device_requirements(fsc_interop_desc *desc, obstacle *why);
void device_set_checks(device *d, fsc_checks checks);

/* FSC_ERROR_MEMORY, with nothing reported, if `bytes` are not free for an array of that name and size. */
fsc_status device_check_room(const device *d, double bytes, const char *name, const int size[3],
                             failure *why);

/* Between any two kinds of memory, in the stream. */
fsc_status device_copy(const device *d, void *to, const void *from, size_t bytes);
fsc_status device_fill(const device *d, void *to, uint32_t word, size_t words);
#define device_wait(d) fsc_wait((d)->io, (d)->stream)
fsc_status device_wait_for_all(const device *d); /* for the work in every stream, a host's too */

/* Does on the CPU what a whole launch of its kernel does, given the same arguments by address. */
typedef void (*cpu_kernel)(const void *first, const void *second);

typedef struct {
    const char *name;
    cpu_kernel on_cpu; /* NULL for one that needs CUDA */
    cu_function function;
} kernel;

/* On the CPU these three have nothing to do, and the module stays NULL. `name` is of embedded device code. */
fsc_status device_load(const device *d, const char *name, cu_module *out);
fsc_status device_find(const device *d, cu_module module, const char *name, cpu_kernel on_cpu, kernel *out);
void device_unload(const device *d, cu_module *module);

typedef struct {
    unsigned grid[2], block[2];
    size_t shared_bytes;
} launch_shape;

launch_shape shape_for_cells(int columns, int rows); /* for FSC_EACH_CELL */
launch_shape shape_for_items(size_t count);

/* Launches with one or two arguments, given by address. */
#define device_launch(d, k, shape, first, second) device_launch_at(d, k, shape, first, second, FSC_HERE)
fsc_status device_launch_at(const device *d, kernel k, launch_shape shape, const void *first,
                            const void *second, const char *where);

int cpu_threads_for(double cells); /* how many such a job is worth */
void cpu_forget_threads(void);     /* in a forked child, where OpenMP would wait for the parent's */

#endif
