/* Several steps of a 3D field in one pass over memory.
 *
 * One block of threads walks along z through a tile of x and y. Each layer that is loaded lets every time
 * level advance one layer, and the last level's is stored. Tiles overlap on all sides by as far as the pass
 * reaches, so blocks never communicate. */
#include "fsc_slabs.cuh"

extern __shared__ fsc_vector fsc_shared[];

/* Runs before each pass where the width is no multiple of a vector, so that tiles can load whole vectors all
 * the same. The columns past the right edge go after each row, and those before the left edge at the end of
 * its padding. */
extern "C" __global__ void fsc_pad_rows(const fsc_pass p, const int halo)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, x = i < halo ? i - halo : p.width + i - halo;
    if (x >= FSC_HALO(p.width, FSC_COLUMNS) + halo)
        return;
    const int from = fsc_fold(x, p.width, p.clamp);
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < p.height; y += gridDim.y * blockDim.y)
        for (int plane = 0; plane < FSC_CHANNELS + FSC_INPUTS; plane++) {
            float *row = (float *)fsc_plane_start(&p, plane, FSC_CHANNELS, FSC_INPUTS) + y * p.pitch;
            row[x < 0 ? p.pitch + x : x] = row[from];
        }
}

/* Where in a row the vector that starts at column x lies. One that nothing needs is read from the start. */
FSC_INLINE int fsc_vector_place(const fsc_pass &p, int x, int halo)
{
    if (p.clamp)
        return x >= 0 && x < p.width ? x : 0;
    if (p.width % FSC_COLUMNS == 0)
        return fsc_fold(x, p.width, 0);
    return x < 0 ? (int)p.pitch + x : x < p.width + halo ? x : 0;
}

FSC_INLINE void fsc_load_layer(fsc_slab &slab, const fsc_pass &p, int z, const fsc_site &site)
{
    const float *layer = p.in + p.pitch * p.layer_height * z;
#define FSC_X(index, name) fsc_load_slab(slab.name, layer + (index)*p.plane, site);
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
}

/* `kept` has a bit for each row. Rows are padded to whole vectors, so the last one may run past the width. */
FSC_INLINE void fsc_store_layer(const fsc_slab &slab, const fsc_pass &p, int z, const fsc_site &site,
                                unsigned kept)
{
    float *layer = p.out + p.pitch * p.layer_height * z;
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
#define FSC_X(index, name)                                                                                   \
    if (kept >> r & 1)                                                                                       \
        *(fsc_vector *)(layer + (index)*p.plane + site.offsets[r]) = slab.name[r];
        FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
    }
}

/* Whether a tile's row is clear of its halo, of which it has none against a clamped edge. */
FSC_INLINE bool fsc_is_kept(const fsc_pass &p, int row, int y0, int halo)
{
    return (row >= halo || (p.clamp && y0 == 0)) &&
           (row < FSC_TILE_ROWS - halo || (p.clamp && y0 + FSC_TILE_ROWS == p.layer_height)) &&
           y0 + row < p.layer_height;
}

/* Computes layers [z0, z0 + layers) of the tile that starts, halo included, at (x0, y0). */
template <int DEPTH, fsc_meets EDGE>
FSC_INLINE void fsc_march(const fsc_pass &p, int x0, int y0, int z0, int layers)
{
    constexpr int reach = DEPTH * FSC_STEP_REACH, halo = FSC_HALO(reach, FSC_COLUMNS), phases = 3;
    const int column = threadIdx.x % FSC_LANES * FSC_COLUMNS, row = threadIdx.x / FSC_LANES * FSC_ROWS;
    const bool stores = column >= halo && column < FSC_TILE_COLUMNS - halo && x0 + column < p.width;
    fsc_site site;
    unsigned kept = 0;
    site.x = x0 + column;
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        site.xs[c] = fsc_fold(site.x + c, p.width, p.clamp);
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
        site.ys[r] = fsc_fold(y0 + row + r, p.layer_height, p.clamp);
        site.offsets[r] = site.ys[r] * (int)p.pitch + fsc_vector_place(p, site.x, halo);
        kept |= (stores && fsc_is_kept(p, row + r, y0, reach)) << r;
    }

    /* The first layers are read before they are made, and an equation may use a value as an index. */
    for (int i = 0; i < DEPTH * FSC_RING_ROWS; i++)
        fsc_shared[i * FSC_THREADS + threadIdx.x] = fsc_vector{};
    __syncthreads();

    fsc_walk<EDGE == FSC_SIDE_OR_END> loading = {z0 - reach, fsc_fold(z0 - reach, p.depth, p.clamp)};
    fsc_windows windows[DEPTH] = {};
    fsc_slab ahead;
    int zs[reach + 2] = {
        loading.advance(p.depth, p.clamp)}; /* the layer on its way, the last to arrive, and those before */
    fsc_load_layer(ahead, p, zs[0], site);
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
            fsc_load_layer(ahead, p, zs[0], site);
            FSC_UNROLL
            for (int r = 0; r < FSC_ROWS; r++)
                fsc_prefetch(p.in + p.pitch * p.layer_height * loading.at + site.offsets[r], p.plane);
            FSC_UNROLL
            for (int t = 0; t < DEPTH; t++)
                fsc_step_slab<EDGE>(p, windows[t], slab, site,
                                    {fsc_shared + t * FSC_RING_ROWS * FSC_THREADS,
                                     (unsigned)(done + 2 * reach), zs + 1 + t * FSC_STEP_REACH,
                                     z0 + done + reach - t * FSC_STEP_REACH, p.step + t});
            if ((unsigned)done < (unsigned)layers)
                fsc_store_layer(slab, p, z0 + done, site, kept);
            __syncthreads();
        }
    }
}

template <int DEPTH> FSC_INLINE void fsc_fused(const fsc_pass &p, const fsc_tiling_3d &tiling)
{
    constexpr int reach = DEPTH * FSC_STEP_REACH, halo = FSC_HALO(reach, FSC_COLUMNS);
    const int strip = blockIdx.x % tiling.strips, rest = blockIdx.x / tiling.strips;
    /* What a tile stores then starts on a whole sector of memory. */
    const int x0 = strip * (FSC_TILE_COLUMNS - 2 * halo) - halo;
    /* A clamped field is at least as tall as a tile, and the outer tiles lie against its top and bottom. */
    const int top = rest % tiling.bands * (FSC_TILE_ROWS - 2 * reach);
    const int y0 = p.clamp ? min(top, p.layer_height - FSC_TILE_ROWS) : top - reach;
    const int cut = rest / tiling.bands;
    if (cut >= tiling.cuts) {
        const int z0 = cut == tiling.cuts ? 0 : p.depth - tiling.cap;
        fsc_march<DEPTH, FSC_SIDE_OR_END>(p, x0, y0, z0, tiling.cap);
        return;
    }
    const int z0 = tiling.cap + cut * tiling.layers, layers = min(tiling.layers, p.depth - tiling.cap - z0);
    if (p.clamp && (x0 < 0 || x0 + FSC_TILE_COLUMNS >= p.width))
        fsc_march<DEPTH, FSC_SIDE>(p, x0, y0, z0, layers);
    else
        fsc_march<DEPTH, FSC_NO_EDGE>(p, x0, y0, z0, layers);
}

#define FSC_FUSED_KERNEL(depth)                                                                              \
    extern "C" __global__ void __launch_bounds__(FSC_THREADS, 1)                                             \
        fsc_step_##depth(const fsc_pass p, const fsc_tiling_3d tiling)                                       \
    {                                                                                                        \
        if constexpr ((depth) <= FSC_DEEPEST)                                                                \
            fsc_fused<depth>(p, tiling);                                                                     \
    }
FSC_DEPTHS(FSC_FUSED_KERNEL)
