/* An equation's kernels with one thread to a cell. They compile in a moment, and fsc_step_plain is the
 * reference that the fused kernels must match bit for bit. */
#include "fsc_gather.cuh"

/* Grids are at most 65535 blocks tall, so they stride down the rows. */
#define FSC_EACH_CELL(columns, rows)                                                                         \
    const int x = blockIdx.x * blockDim.x + threadIdx.x;                                                     \
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; x < (columns) && y < (rows);                         \
         y += gridDim.y * blockDim.y)

/* Writes into `out` with a function such as fsc_visit_step. */
#define FSC_VISIT_ALL(visit)                                                                                 \
    FSC_EACH_CELL (p.width, p.height) {                                                                      \
        fsc_span span;                                                                                       \
        fsc_aim(&span, &p, y, FSC_REACH, FSC_3D);                                                            \
        visit(&p, &span, x, true, p.out + y * p.pitch + x);                                                  \
    }

extern "C" __global__ void fsc_init(const fsc_pass p)
{
    FSC_VISIT_ALL(fsc_init_cell)
}

extern "C" __global__ void fsc_step_plain(const fsc_pass p)
{
    FSC_VISIT_ALL(fsc_visit_step)
}

extern "C" __global__ void fsc_brush(const fsc_pass p, const fsc_stroke stroke)
{
    FSC_EACH_CELL (stroke.box.width, stroke.box.height)
        fsc_brush_cell(&p, &stroke, x, y);
}

/* SHOWN is one of the equation's SHOWs, or -1 for the plane that the pass names. */
template <int SHOWN> struct fsc_state_source {
    const fsc_pass &p;

    __device__ float value(int x, int y) const
    {
        if (SHOWN >= 0)
            return fsc_quantity_at(&p, SHOWN, x, y);
        const int plane = FSC_CHANNELS + FSC_INPUTS + FSC_LETS > 1 ? p.shown - FSC_SHOWS : 0;
        return __ldg(fsc_plane_start(&p, plane, FSC_CHANNELS, FSC_INPUTS) + y * p.pitch + x);
    }

    __device__ bool healthy(int x, int y) const
    {
        float zero = 0;
        FSC_UNROLL
        for (int channel = 0; channel < FSC_CHANNELS; channel++)
            zero = fmaf(__ldg(p.in + channel * p.plane + y * p.pitch + x), 0.0F, zero);
        return zero == 0;
    }

    __device__ bool absent(float) const
    {
        return false; /* on a CPU, the NaN of a gap spreads unchanged through a state that it ruins */
    }
};

extern "C" __global__ void fsc_gather_state(const fsc_pass p, const fsc_gather g)
{
#define FSC_X(index, function, first_draw)                                                                   \
    if (p.shown == (index))                                                                                  \
        return fsc_gather_source(g, fsc_state_source<index>{p}, g.units);
    FSC_EACH_SHOW(FSC_X)
#undef FSC_X
    fsc_gather_source(g, fsc_state_source<-1>{p}, g.units);
}

/* A SHOW or a LET at full size, into the first plane of `out`. */
extern "C" __global__ void fsc_show(const fsc_pass p)
{
#define FSC_X(block, function, first_draw)                                                                   \
    if (p.shown == (block)) {                                                                                \
        FSC_VISIT_ALL(fsc_visit_##block)                                                                     \
    }
    FSC_EACH_SHOW(FSC_X)
    FSC_EACH_LET(FSC_X)
#undef FSC_X
}

/* One warp for each part. */
template <class Visit>
FSC_INLINE void fsc_measure_part(const fsc_pass &p, const fsc_measuring &m, Visit visit)
{
    const int part = blockIdx.x * blockDim.y + threadIdx.y, runs = (p.width + FSC_RUN - 1) / FSC_RUN;
    double total = fsc_empty_total(m.reduction);
    if (part >= m.parts)
        return;
    for (long long run = part; run < (long long)runs * p.height; run += m.parts) {
        const int first = (int)(run % runs) * FSC_RUN, end = min(first + FSC_RUN, p.width);
        fsc_span span;
        fsc_aim(&span, &p, (int)(run / runs), FSC_REACH, FSC_3D);
#pragma unroll 4
        for (int x = first + threadIdx.x; x < end; x += 32) {
            float value;
            visit(&span, x, &value);
            total = fsc_add_cell(m.reduction, total, value);
        }
    }
    for (int reach = 16; reach > 0; reach /= 2)
        total = fsc_join(m.reduction, total, __shfl_xor_sync(FSC_ALL_LANES, total, reach));
    if (threadIdx.x == 0)
        m.partials[part] = total;
}

/* A probe takes one thread. */
extern "C" __global__ void fsc_measure(const fsc_pass p, const fsc_measuring m)
{
#define FSC_X(block, function, first_draw)                                                                   \
    if (p.shown == (block))                                                                                  \
        fsc_measure_part(p, m, [&](const fsc_span *span, int x, float *out) {                                \
            fsc_visit_##block(&p, span, x, true, out);                                                       \
        });
    FSC_EACH_MEASURE(FSC_X)
#undef FSC_X
    fsc_probe_cell(&p, m.partials);
}
