/* Where kernels run: an fsc_interop and one stream, or the CPU. Failures are reported as diagnostics. */
#ifndef FSC_COMPUTE_H
#define FSC_COMPUTE_H

#include "internal.h"

typedef struct {
    fsc_interop *io;
    const cuda_device *device; /* NULL on the CPU */
    cu_stream stream;
} compute;

/* Narrows what an fsc_interop asks for to what this build's kernels can run on. False, with the reason, for
 * a build without CUDA. */
bool compute_requirements(fsc_interop_desc *desc, obstacle *why);

fsc_status compute_open(compute *c, fsc_interop *io);
void compute_close(compute *c); /* waits, and leaves the fsc_interop open */

/* Between any two kinds of memory, in the stream. */
fsc_status compute_copy(const compute *c, void *to, const void *from, size_t bytes);
fsc_status compute_fill(const compute *c, void *to, uint32_t word, size_t words);
#define compute_wait(c) fsc_wait((c)->io, (c)->stream)

typedef struct {
    const char *name;
    cu_function function;
} kernel;

fsc_status compute_find(const compute *c, cu_module module, const char *name, kernel *out);
void compute_unload(const compute *c, cu_module *module);

typedef struct {
    unsigned grid[2], block[2];
} launch_shape;

launch_shape shape_for_cells(int columns, int rows); /* for FSC_EACH_CELL */
launch_shape shape_for_items(size_t count);

/* Launches with one or two arguments, given by address. */
#define compute_launch(c, k, shape, first, second) compute_launch_at(c, k, shape, first, second, FSC_HERE)
fsc_status compute_launch_at(const compute *c, kernel k, launch_shape shape, const void *first,
                             const void *second, const char *where);

int compute_threads(double cells); /* how many CPU threads such a job is worth */

#endif
