/* The view's own kernels: the reduction and conversion of a plain array, the search for detail, the vertex
 * writer, and picking. */
#include "language/runtime/fsc_gather.cuh"
#include "ranks.h"
#include "vertex.h"

template <int TYPE, bool DERIVED> struct array_source {
    const fsc_strided &array;
    const fsc_units units;
    fsc_extremes *seen;

    __device__ const void *cell(int x, int y, fsc_slot *slot) const
    {
        return DERIVED ? fsc_cell_at(&array, x, y, slot) : fsc_element_at(&array.first, x, y);
    }

    __device__ float value(int x, int y) const
    {
        fsc_slot slot;
        const void *at = cell(x, y, &slot);
        return fsc_is_wide(TYPE) ? fsc_wide_element(TYPE, at, units, seen) : fsc_narrow_element(TYPE, at);
    }

    __device__ bool healthy(int, int) const
    {
        return true;
    }

    __device__ bool absent(float value) const
    {
        return (TYPE == FSC_F32 || TYPE == FSC_F64) && fsc_is_absent(value);
    }
};

template <int TYPE, bool DERIVED>
FSC_INLINE void gather_elements(const fsc_strided &array, const fsc_gather &g)
{
    fsc_extremes seen = {0, 0};
    fsc_slot slot;
    const array_source<TYPE, DERIVED> source = {array, g.units, &seen};
    fsc_gather_source(g, source, fsc_is_wide(TYPE) ? fsc_units{0, 1} : g.units);
    if (!fsc_is_wide(TYPE))
        return;
    for (int reach = 16; reach > 0; reach /= 2) {
        seen.high = max(seen.high, __shfl_xor_sync(FSC_ALL_LANES, seen.high, reach));
        seen.low = max(seen.low, __shfl_xor_sync(FSC_ALL_LANES, seen.low, reach));
    }
    if (threadIdx.x % 32 == 0) {
        fsc_raise(&g.totals->wide_high, seen.high);
        fsc_raise(&g.totals->wide_low, seen.low);
    }
    if (threadIdx.x + blockIdx.x + blockIdx.y == 0 && g.probe_x >= 0)
        g.totals->wide_probe = fsc_wide_key(TYPE, source.cell(g.probe_x, g.probe_y, &slot));
}

/* A kernel of its own, so that plain arrays do not pay for its registers. */
extern "C" __global__ void fsc_gather_derived(const fsc_strided array, const fsc_gather g)
{
    if (fsc_cell_type(&array) == FSC_F64)
        gather_elements<FSC_F64, true>(array, g);
    else
        gather_elements<FSC_F32, true>(array, g);
}

extern "C" __global__ void fsc_gather_array(const fsc_strided array, const fsc_gather g)
{
#define GATHER(constant, name, kind, bytes)                                                                  \
    case constant:                                                                                           \
        return gather_elements<constant, false>(array, g);
    switch (array.first.type) {
        FSC_EACH_TYPE(GATHER)
    }
}

FSC_INLINE fsc_crowd add_up_lanes(fsc_crowd sum, int lanes)
{
    for (int reach = lanes / 2; reach > 0; reach /= 2) {
        sum.excess += __shfl_xor_sync(FSC_ALL_LANES, sum.excess, reach);
        sum.excess4 += __shfl_xor_sync(FSC_ALL_LANES, sum.excess4, reach);
        sum.tint += __shfl_xor_sync(FSC_ALL_LANES, sum.tint, reach);
    }
    return sum;
}

/* A block for each tile, and a thread for each of its bins. */
extern "C" __global__ void fsc_find_detail(const fsc_mesh mesh)
{
    constexpr int WARPS = FSC_TILE * FSC_TILE / 32;
    __shared__ fsc_crowd of_warp[WARPS];
    const int across = fsc_tiles(mesh.columns);
    const int left = blockIdx.x % across * FSC_TILE, top = blockIdx.x / across * FSC_TILE;
    const int column = left + threadIdx.x % FSC_TILE, row = top + threadIdx.x / FSC_TILE;
    fsc_crowd sum = {0, 0, 0, 0};
    if (column < mesh.columns && row < mesh.rows)
        sum = fsc_find_excess(&mesh, column, row);
    if (__any_sync(FSC_ALL_LANES, sum.excess + sum.tint > 0))
        sum = add_up_lanes(sum, 32);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    sum = add_up_lanes(of_warp[threadIdx.x % WARPS], WARPS);
    sum.bins = min(FSC_TILE, mesh.columns - left) * min(FSC_TILE, mesh.rows - top);
    if (threadIdx.x == 0)
        mesh.crowds[blockIdx.x] = sum;
}

/* mesh.vertices is the mapped graphics buffer itself. */
extern "C" __global__ void __launch_bounds__(256, 4) fsc_write_vertices(const fsc_mesh mesh)
{
    const int offset = blockIdx.x * blockDim.x + threadIdx.x;
    if (offset >= mesh.count)
        return;
    const fsc_vertex v = fsc_make_vertex(&mesh, mesh.first + offset);
    ((float4 *)mesh.vertices)[mesh.first + offset] = make_float4(v.x, v.y, v.value, v.light);
}

extern "C" __global__ void fsc_pick(const fsc_mesh mesh, const fsc_ray ray)
{
    const int sample = blockIdx.x * blockDim.x + threadIdx.x;
    if (sample < FSC_RAY_SAMPLES && fsc_ray_is_under(&mesh, &ray, sample))
        fsc_raise(&ray.totals->pick, ~(unsigned long long)sample);
}

extern "C" __global__ void fsc_convert(const fsc_layout from, const fsc_target to)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; x < to.width && y < to.height;
         y += gridDim.y * blockDim.y)
        fsc_convert_cell(&from, &to, x, y);
}

extern "C" __global__ void fsc_warp_bins(const fsc_warp warp, const fsc_bin_list bins)
{
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < (unsigned)bins.count)
        fsc_warp_bin(warp, &bins.first[index]);
}

extern "C" __global__ void fsc_count_digits(const fsc_strided array, const fsc_counting c)
{
    __shared__ unsigned counts[FSC_COUNTS];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int i = thread; i < FSC_COUNTS; i += threads)
        counts[i] = 0;
    __syncthreads();
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < c.height; y += gridDim.y * blockDim.y)
        for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < c.width; x += gridDim.x * blockDim.x) {
            const int index = fsc_count_for(&array, &c, x, y);
            if (index >= 0)
                atomicAdd(&counts[index], 1);
        }
    __syncthreads();
    for (int i = thread; i < FSC_COUNTS; i += threads)
        if (counts[i])
            atomicAdd(&c.counts[i], (unsigned long long)counts[i]);
}
