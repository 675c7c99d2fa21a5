/* Several steps of a 3D field in one pass over memory.
 *
 * One block of threads walks along z through a tile of x and y. Each layer that is loaded lets every time
 * level advance one layer, and the last level's is stored. Tiles overlap on all sides by as far as the pass
 * reaches, so blocks never communicate. */
#include "fsc_slabs.cuh"

extern __shared__ fsc_vector fsc_shared[];

template <bool EDGE>
FSC_INLINE void fsc_load_layer(fsc_slab &slab, const fsc_pass &p, int z, const fsc_site &site)
{
    const float *layer = p.in + p.pitch * p.layer_height * z;
#define FSC_X(index, name) fsc_load_slab<EDGE>(slab.name, layer + (index)*p.plane, p.width, site);
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
}

/* `kept` has a bit for each row. Rows are padded to whole vectors, so the last one may run past the width. */
template <bool EDGE>
FSC_INLINE void fsc_store_layer(const fsc_slab &slab, const fsc_pass &p, int z, const fsc_site &site,
                                unsigned kept)
{
    float *layer = p.out + p.pitch * p.layer_height * z;
    if (EDGE && p.clamp && site.is_ragged) {
        FSC_UNROLL
        for (int i = 0; i < FSC_ROWS * FSC_COLUMNS; i++) {
            const int r = i / FSC_COLUMNS, c = i % FSC_COLUMNS;
#define FSC_X(index, name)                                                                                   \
    if (kept >> r & 1)                                                                                       \
        (layer + (index)*p.plane + site.offsets[r])[c] = slab.name[r].column[c];
            FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
        }
        return;
    }
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
#define FSC_X(index, name)                                                                                   \
    if (kept >> r & 1)                                                                                       \
        *(fsc_vector *)(layer + (index)*p.plane + site.offsets[r]) = slab.name[r];
        FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
    }
}

/* Whether a place in a tile is clear of its halo, of which it has none against a clamped edge. */
FSC_INLINE bool fsc_is_kept(int place, int start, int span, int halo, int size, bool clamp)
{
    return (place >= halo || (clamp && start == 0)) &&
           (place < span - halo || (clamp && start + span == size)) && start + place < size;
}

/* Computes layers [z0, z0 + layers) of the tile that starts, halo included, at (x0, y0). */
template <int DEPTH, bool EDGE>
FSC_INLINE void fsc_march(const fsc_pass &p, int x0, int y0, int z0, int layers)
{
    constexpr int reach = DEPTH * FSC_STEP_REACH, halo = FSC_HALO(reach, FSC_COLUMNS), phases = 3;
    const int column = threadIdx.x % FSC_LANES * FSC_COLUMNS, row = threadIdx.x / FSC_LANES * FSC_ROWS;
    const bool stores = fsc_is_kept(column, x0, FSC_TILE_COLUMNS, halo, p.width, p.clamp);
    fsc_site site;
    unsigned kept = 0;
    site.is_ragged = !p.clamp || x0 % FSC_COLUMNS != 0;
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        site.xs[c] = EDGE || c == 0 ? fsc_fold(x0 + column + c, p.width, p.clamp) : site.xs[0] + c;
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
        site.ys[r] = fsc_fold(y0 + row + r, p.layer_height, p.clamp);
        site.offsets[r] = site.ys[r] * (int)p.pitch + site.xs[0];
        kept |= (stores && fsc_is_kept(row + r, y0, FSC_TILE_ROWS, reach, p.layer_height, p.clamp)) << r;
    }

    /* The first layers are read before they are made, and an equation may use a value as an index. */
    for (int i = 0; i < DEPTH * FSC_RING_ROWS; i++)
        fsc_shared[i * FSC_THREADS + threadIdx.x] = fsc_vector{};
    __syncthreads();

    fsc_walk<EDGE> loading = {z0 - reach, fsc_fold(z0 - reach, p.depth, p.clamp)};
    fsc_windows windows[DEPTH] = {};
    fsc_slab ahead;
    int zs[reach + 2] = {
        loading.advance(p.depth, p.clamp)}; /* the layer on its way, the last to arrive, and those before */
    fsc_load_layer<EDGE>(ahead, p, zs[0], site);
#pragma unroll 1
    for (int first = -2 * reach; first < layers; first += phases) {
        FSC_UNROLL
        for (int phase = 0; phase < phases; phase++) {
            const int done = first + phase;
            fsc_slab slab = ahead;
            FSC_UNROLL
            for (int k = reach + 1; k > 0; k--)
                zs[k] = zs[k - 1];
            zs[0] = loading.advance(p.depth, p.clamp);
            fsc_load_layer<EDGE>(ahead, p, zs[0], site);
            FSC_UNROLL
            for (int t = 0; t < DEPTH; t++)
                fsc_step_slab<EDGE>(p, windows[t], slab, site,
                                    {fsc_shared + t * FSC_RING_ROWS * FSC_THREADS,
                                     (unsigned)(done + 2 * reach), zs + 1 + t * FSC_STEP_REACH,
                                     z0 + done + reach - t * FSC_STEP_REACH, p.step + t});
            if ((unsigned)done < (unsigned)layers)
                fsc_store_layer<EDGE>(slab, p, z0 + done, site, kept);
            __syncthreads();
        }
    }
}

/* A clamped field is at least as large as a tile, and the outer tiles lie against its edges. */
FSC_INLINE int fsc_tile_start(int index, int span, int halo, int size, bool clamp)
{
    const int start = index * (span - 2 * halo);
    return clamp ? min(start, size - span) : start - halo;
}

template <int DEPTH> FSC_INLINE void fsc_fused(const fsc_pass &p, const fsc_pillars &tiling)
{
    constexpr int reach = DEPTH * FSC_STEP_REACH, halo = FSC_HALO(reach, FSC_COLUMNS);
    const int strip = blockIdx.x % tiling.strips, rest = blockIdx.x / tiling.strips;
    const int x0 = fsc_tile_start(strip, FSC_TILE_COLUMNS, halo, p.width, p.clamp);
    const int y0 = fsc_tile_start(rest % tiling.bands, FSC_TILE_ROWS, reach, p.layer_height, p.clamp);
    const int z0 = rest / tiling.bands * tiling.layers, layers = min(tiling.layers, p.depth - z0);
    const bool at_side = x0 <= 0 || x0 + FSC_TILE_COLUMNS >= p.width;
    const bool at_end = z0 < reach || z0 + layers + reach > p.depth;
    if (p.clamp ? at_side || at_end : at_side && p.width % FSC_COLUMNS != 0)
        fsc_march<DEPTH, true>(p, x0, y0, z0, layers);
    else
        fsc_march<DEPTH, false>(p, x0, y0, z0, layers);
}

#define FSC_FUSED_KERNEL(depth)                                                                              \
    extern "C" __global__ void __launch_bounds__(FSC_THREADS, 1)                                             \
        fsc_step_##depth(const fsc_pass p, const fsc_pillars tiling)                                         \
    {                                                                                                        \
        if constexpr ((depth) <= FSC_DEEPEST)                                                                \
            fsc_fused<depth>(p, tiling);                                                                     \
    }
FSC_DEPTHS(FSC_FUSED_KERNEL)
