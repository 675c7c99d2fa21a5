/* Reduces a source to bins and totals in one pass over memory. A source has
 *     float value(int x, int y)   and   bool healthy(int x, int y),   false where its state is not finite,
 * and bool absent(float value),   true for one that stands for missing data. */
#ifndef FSC_GATHER_CUH
#define FSC_GATHER_CUH

#include "fsc_abi.h"

#define FSC_ALL_LANES 0xFFFFFFFFU

/* Unsigned keys in the order of the floats. */
FSC_INLINE unsigned fsc_order(float value)
{
    const unsigned bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

template <class T> FSC_INLINE void fsc_raise(T *total, T value)
{
    /* Most warps have nothing new to add, and a read is far cheaper than an atomic. */
    if (value > *(volatile T *)total)
        atomicMax(total, value);
}

/* One lane's share of a bin: every `lanes`th column. Row by row, so that each line of memory is used up while
 * it is in the cache. */
template <class Source>
FSC_INLINE fsc_tally fsc_tally_cells(const Source &source, int x0, int x1, int y0, int y1, int lanes,
                                     bool *healthy)
{
    fsc_tally tally = {__int_as_float(0x7F800000), __int_as_float(0xFF800000), 0, 0, 0, 0};
    unsigned not_finite = 0, absent = 0;
#pragma unroll 1
    for (int y = y0; y < y1; y++) {
#pragma unroll 4
        for (int x = x0; x < x1; x += lanes) {
            const float value = source.value(x, y);
            /* NaN for a value that is not finite, which fminf and fmaxf then ignore. */
            const float finite = fmaf(value, 0.0F, value);
            tally.low = fminf(tally.low, finite);
            tally.high = fmaxf(tally.high, finite);
            tally.sum += finite == finite ? value : 0.0F;
            not_finite += finite != finite;
            absent += source.absent(value);
            tally.plain_sum += value;
            *healthy &= source.healthy(x, y);
        }
    }
    tally.not_finite = not_finite;
    tally.absent = absent;
    return tally;
}

template <class Source>
FSC_INLINE void fsc_find_bad(const fsc_gather &g, const Source &source, int x0, int x1, int y0, int y1)
{
#pragma unroll 1
    for (int y = y0; y < y1; y++)
#pragma unroll 1
        for (int x = x0; x < x1; x += g.lanes)
            if (!source.healthy(x, y)) {
                fsc_raise(&g.totals->bad, ~((unsigned long long)y * g.width + x));
                return;
            }
}

/* Blocks run across the bins' columns, and stride down their rows. `units` are what remains to be applied to
 * the source's values. */
template <class Source>
FSC_INLINE void fsc_gather_source(const fsc_gather &g, const Source &source, fsc_units units)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int column = thread >> (__ffs(g.lanes) - 1), lane = thread & (g.lanes - 1);
    const bool inside = column < g.columns;
    const int x0 = inside ? g.region.x + fsc_bin_start(column, g.region.width, g.columns) : 0;
    const int x1 = inside ? g.region.x + fsc_bin_start(column + 1, g.region.width, g.columns) : 0;
    const int band = (g.rows + gridDim.y - 1) / gridDim.y,
              last_row = min((int)(blockIdx.y + 1) * band, g.rows);
    float low = __int_as_float(0x7F800000), high = -low;
    unsigned long long not_finite = 0, absent = 0;

    int y1 = g.region.y + fsc_bin_start(min((int)blockIdx.y * band, g.rows), g.region.height, g.rows);
    for (int row = blockIdx.y * band; row < last_row; row++) {
        const int y0 = y1;
        y1 = g.region.y + fsc_bin_start(row + 1, g.region.height, g.rows);
        bool healthy = true;
        fsc_tally tally = fsc_tally_cells(source, x0 + lane, x1, y0, y1, g.lanes, &healthy);
        if (!healthy)
            fsc_find_bad(g, source, x0 + lane, x1, y0, y1);
        for (int reach = g.lanes / 2; reach > 0; reach /= 2) {
            tally.low = fminf(tally.low, __shfl_xor_sync(FSC_ALL_LANES, tally.low, reach));
            tally.high = fmaxf(tally.high, __shfl_xor_sync(FSC_ALL_LANES, tally.high, reach));
            tally.sum += __shfl_xor_sync(FSC_ALL_LANES, tally.sum, reach);
        }
        not_finite += tally.not_finite;
        absent += tally.absent;
        if (__any_sync(FSC_ALL_LANES, tally.not_finite != 0))
            for (int reach = g.lanes / 2; reach > 0; reach /= 2) {
                tally.not_finite += __shfl_xor_sync(FSC_ALL_LANES, tally.not_finite, reach);
                tally.absent += __shfl_xor_sync(FSC_ALL_LANES, tally.absent, reach);
                tally.plain_sum += __shfl_xor_sync(FSC_ALL_LANES, tally.plain_sum, reach);
            }
        low = fminf(low, tally.low);
        high = fmaxf(high, tally.high);
        if (inside && lane == 0 && g.bins)
            g.bins[row * g.columns + column] = fsc_make_bin(&tally, x1 - x0, y1 - y0, units);
    }

    for (int reach = 16; reach > 0; reach /= 2) {
        low = fminf(low, __shfl_xor_sync(FSC_ALL_LANES, low, reach));
        high = fmaxf(high, __shfl_xor_sync(FSC_ALL_LANES, high, reach));
        not_finite += __shfl_xor_sync(FSC_ALL_LANES, not_finite, reach);
        absent += __shfl_xor_sync(FSC_ALL_LANES, absent, reach);
    }
    if (threadIdx.x % 32 == 0 && absent && g.counts)
        atomicAdd(&g.totals->absent, absent);
    if (threadIdx.x % 32 == 0 && not_finite && g.counts)
        atomicAdd(&g.totals->not_finite, not_finite);
    if (threadIdx.x % 32 == 0 && low <= high) {
        fsc_raise(&g.totals->high, fsc_order(high));
        fsc_raise(&g.totals->low, ~fsc_order(low));
    }
    if (thread != 0 || blockIdx.y != 0)
        return;
    *g.next_totals = fsc_totals{};
    if (g.probe_x >= 0)
        g.totals->probe = source.value(g.probe_x, g.probe_y);
}

#endif
