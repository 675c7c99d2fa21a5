/* Several steps in one pass over memory, for any equation.
 *
 * One warp walks down a tile. Each lane owns a few columns, and keeps a few rows of them in registers for
 * every time level and stage. Each row that is loaded lets every level advance one row, and the last level's
 * row is stored. Tiles overlap on all sides by as far as the pass reaches, so warps never communicate. What
 * the equation does not read, such as diagonal neighbours or its position, the compiler removes.
 */
#include "fsc_stages.cuh"

/* Twelve warps to a multiprocessor (168 registers each) hide latency better than eight with more registers,
 * unless the windows would not fit. */
#define FSC_IS_LARGE(depth) ((depth)*FSC_LIVE_ROWS * FSC_COLUMNS > (FSC_STEP_REACH > 1 ? 96 : 112))
#define FSC_ROWS_PREFETCHED (FSC_STEP_REACH > 1 ? 3 : 4)

/* EDGE is for tiles that meet a clamped edge, or wrap around out of alignment. */
#define FSC_LOAD_COLUMNS(start, name)                                                                        \
    {                                                                                                        \
        fsc_vector vector;                                                                                   \
        if (!EDGE)                                                                                           \
            vector = *(const fsc_vector *)((start) + xs[0]);                                                 \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            loaded.cell[c].name = EDGE ? (start)[xs[c]] : vector.column[c];                                  \
    }

template <bool EDGE> FSC_INLINE fsc_row fsc_load_row(const fsc_pass &p, const int *xs, int y)
{
    const float *row = p.in + y * p.pitch;
    fsc_row loaded = {};
#define FSC_X(index, name) FSC_LOAD_COLUMNS(row + (index)*p.plane, name)
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
    return loaded;
}

/* Gives a row the inputs that were loaded for it, and loads the next. Each level loads them again, from the
 * cache, which takes fewer registers than handing them on. ys[0] is the row that will arrive next. */
template <bool EDGE>
FSC_INLINE void fsc_pass_inputs(const fsc_pass &p, fsc_row &row, fsc_row &loaded, const int *xs,
                                const int *ys)
{
#define FSC_X(index, name)                                                                                   \
    if constexpr (fsc_margins::name >= 0) {                                                                  \
        const float *start =                                                                                 \
            p.inputs + ((index)-FSC_CHANNELS) * p.plane + ys[FSC_STEP_REACH - fsc_margins::name] * p.pitch;  \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            row.cell[c].name = loaded.cell[c].name;                                                          \
        FSC_LOAD_COLUMNS(start, name)                                                                        \
    }
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X
}

/* Rows are padded to whole vectors, so the last one may run past the width. */
FSC_INLINE void fsc_store_row(float *to, long long plane, const fsc_row &row)
{
#define FSC_X(index, name)                                                                                   \
    {                                                                                                        \
        fsc_vector vector;                                                                                   \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            vector.column[c] = row.cell[c].name;                                                             \
        *(fsc_vector *)(to + (index)*plane) = vector;                                                        \
    }
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
}

/* Computes rows [y0, y0 + rows) of the strip whose columns, halo included, start at x0. */
template <int DEPTH, bool EDGE> FSC_INLINE void fsc_march(const fsc_pass &p, int x0, int y0, int rows)
{
    constexpr int reach = DEPTH * FSC_STEP_REACH, halo_lanes = FSC_HALO(reach, FSC_COLUMNS) / FSC_COLUMNS;
    /* Rows loaded before they are needed. Many channels have enough in flight with one. Edges and large
     * windows need the registers, and the second prefetch instead. */
    constexpr int lead = FSC_CHANNELS <= 2 && !EDGE && !FSC_IS_LARGE(DEPTH) ? 3 : 1;
    constexpr bool prefetches = FSC_CHANNELS <= 2 && FSC_IS_LARGE(DEPTH);
    constexpr int phases = EDGE || FSC_MOST_ROWS <= 3 || FSC_LETS > 4 ? 3 : FSC_MOST_ROWS <= 6 ? 6 : 9;
    const int lane = threadIdx.x, x = x0 + lane * FSC_COLUMNS;
    const bool stores = lane >= halo_lanes && lane < 32 - halo_lanes && x < p.width;
    int xs[FSC_COLUMNS];
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        xs[c] = EDGE || c == 0 ? fsc_fold(x + c, p.width, p.clamp) : xs[0] + c;

    fsc_walk<EDGE> loading = {y0 - reach, fsc_fold(y0 - reach, p.height, p.clamp)}, arriving = loading;
    const int far = y0 - reach + FSC_ROWS_PREFETCHED;
    fsc_walk<EDGE> coming = {far, fsc_fold(far, p.height, p.clamp)};
    fsc_row ahead[lead], inputs[DEPTH] = {};
    fsc_windows windows[DEPTH] = {};
    int ys[reach + 2] = {
        arriving.at}; /* the row that arrives next, the one that just has, and those before */
    FSC_UNROLL
    for (int i = 0; i < lead; i++)
        ahead[i] = fsc_load_row<EDGE>(p, xs, loading.advance(p.height, p.clamp));
    fsc_pass_inputs<EDGE>(p, ahead[0], inputs[0], xs, ys);

    float *out = p.out + (y0 - 2LL * reach) * p.pitch + x;
#pragma unroll 1
    for (int done = -2 * reach; done < rows; done += phases) {
        FSC_UNROLL
        for (int phase = 0; phase < phases; phase++) {
            fsc_row row = ahead[phase % lead];
            ahead[phase % lead] = fsc_load_row<EDGE>(p, xs, loading.advance(p.height, p.clamp));
            if (prefetches)
                fsc_prefetch(p.in + coming.advance(p.height, p.clamp) * p.pitch + xs[0], p.plane);
            FSC_UNROLL
            for (int k = reach + 1; k > 1; k--)
                ys[k] = ys[k - 1];
            ys[1] = arriving.advance(p.height, p.clamp);
            ys[0] = arriving.at;
            FSC_UNROLL
            for (int t = 0; t < DEPTH; t++) {
                fsc_pass_inputs<EDGE>(p, row, inputs[t], xs, ys + t * FSC_STEP_REACH);
                row = fsc_step_row<EDGE>(p, windows[t], row, xs, ys + 1 + t * FSC_STEP_REACH, p.step + t);
            }
            if (stores && (unsigned)(done + phase) < (unsigned)rows)
                fsc_store_row(out, p.plane, row);
            out += p.pitch;
        }
    }
}

/* One warp to a block, which lets the compiler keep everything about the tile in uniform registers. */
template <int DEPTH> FSC_INLINE void fsc_fused(const fsc_pass &p, const fsc_tiling &tiling)
{
    constexpr int halo = FSC_HALO(DEPTH * FSC_STEP_REACH, FSC_COLUMNS);
    int tile = blockIdx.x;
    fsc_band band = tiling.bands[0];
    FSC_UNROLL
    for (int i = 1; i < FSC_BANDS; i++)
        if (tile >= band.tiles) {
            tile -= band.tiles;
            band = tiling.bands[i];
        }
    const int x0 = (band.first_strip + tile % band.strips) * (32 * FSC_COLUMNS - 2 * halo) - halo;
    const int y0 = band.top + tile / band.strips * band.rows, rows = min(band.rows, band.bottom - y0);
    if (band.edge)
        fsc_march<DEPTH, true>(p, x0, y0, rows);
    else
        fsc_march<DEPTH, false>(p, x0, y0, rows);
}

#define FSC_FUSED_KERNEL(depth)                                                                              \
    extern "C" __global__ void __launch_bounds__(32, FSC_IS_LARGE(depth) ? 8 : 12)                           \
        fsc_step_##depth(const fsc_pass p, const fsc_tiling tiling)                                          \
    {                                                                                                        \
        if constexpr ((depth) <= FSC_DEEPEST)                                                                \
            fsc_fused<depth>(p, tiling);                                                                     \
    }
FSC_DEPTHS(FSC_FUSED_KERNEL)
