/* One step of one layer in a fused 3D kernel: the layer arrives, each LET makes one of its own, and then STEP
 * does.
 *
 * A thread owns a slab of a few rows and columns, and keeps each plane's last few layers of it in registers.
 * The rows that the threads above and below it read go into a ring in shared memory as well. Most are read a
 * layer later, after the one barrier that each layer has; only a read across a diagonal needs a barrier of
 * its own.
 *
 * A tile is always clamped along y, which costs next to nothing. That gives junk in its halo, and the right
 * values where it has been laid against a clamped edge. */
#include "fsc_lanes.cuh"

/* The clamped edges that a block may meet. Each kind has slower code than the one before. */
enum fsc_meets { FSC_NO_EDGE, FSC_SIDE, FSC_SIDE_OR_END };

#define FSC_TILE_COLUMNS (FSC_LANES * FSC_COLUMNS)
#define FSC_TILE_ROWS (FSC_THREADS / FSC_LANES * FSC_ROWS)

struct fsc_slab {
#define FSC_X(index, name) fsc_vector name[FSC_ROWS];
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
};

/* [age][row], where age 0 is the newest layer. */
struct fsc_windows {
#define FSC_X(name, margin, ages) fsc_vector name[(ages) ? (ages) : 1][FSC_ROWS];
    FSC_EACH_WINDOW(FSC_X)
#undef FSC_X
};

/* A plane's ring. Each slot has the rows that lie within REACH of the slab's top or bottom. */
template <int REACH, int SLOTS, int FIRST, bool AT_ONCE> struct fsc_ring {
    static constexpr int rows = 2 * REACH < FSC_ROWS ? 2 * REACH : FSC_ROWS;
    static constexpr int slots = SLOTS;
    static constexpr bool is_read_at_once = AT_ONCE;

    static __device__ __forceinline__ bool holds(int row)
    {
        return row < REACH || row >= FSC_ROWS - REACH;
    }

    static __device__ __forceinline__ int slot_row(int row)
    {
        return (row < REACH ? row : row - (FSC_ROWS - rows)) * FSC_THREADS;
    }

    static __device__ __forceinline__ unsigned place(unsigned turn, int age, int row)
    {
        return (FIRST + (turn + SLOTS - age) % SLOTS * rows) * FSC_THREADS + slot_row(row);
    }
};

struct fsc_rings {
#define FSC_X(name, reach, slots, first, at_once) typedef fsc_ring<reach, slots, first, at_once> name;
    FSC_EACH_RING(FSC_X)
#undef FSC_X
};

/* Where a thread stands. */
struct fsc_site {
    int xs[FSC_COLUMNS], ys[FSC_ROWS];
    int offsets[FSC_ROWS]; /* of its rows' first columns, within a layer */
    int x;                 /* xs[0], before it was brought inside the field */
};

/* One time level of one layer. zs[0] is the layer that has just arrived, and zs[k] is k layers further back.
 */
struct fsc_level {
    fsc_vector *rings;
    unsigned turn;
    const int *zs;
    int unfolded; /* zs[0], before it was brought inside the field */
    long long step;
};

FSC_INLINE void fsc_load_slab(fsc_vector (&rows)[FSC_ROWS], const float *layer, const fsc_site &site)
{
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++)
        rows[r] = *(const fsc_vector *)(layer + site.offsets[r]);
}

template <class Ring>
FSC_INLINE void fsc_share(const fsc_vector (&rows)[FSC_ROWS], int age, const fsc_level &level)
{
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++)
        if (Ring::holds(r))
            level.rings[Ring::place(level.turn, age, r) + threadIdx.x] = rows[r];
}

/* At a clamped end, the first layer stands for all those before it, and the last for all that follow. */
template <class Ring, int AGES>
FSC_INLINE void fsc_clamp_ends(fsc_vector (&window)[AGES][FSC_ROWS], int z, int depth, const fsc_level &level)
{
    if ((unsigned)(z - 1) < (unsigned)(depth - 1))
        return;
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
        if (z > 0)
            window[0][r] = window[AGES > 1][r];
        FSC_UNROLL
        for (int age = 1; age < AGES && z <= 0; age++)
            window[age][r] = window[0][r];
    }
    __syncthreads();
    FSC_UNROLL
    for (int age = 1; age < Ring::slots && z <= 0; age++)
        fsc_share<Ring>(window[0], age, level);
    __syncthreads();
}

/* In a loop that is unrolled as often as a window has ages, these moves are only a renaming of registers. */
template <class Ring, int MARGIN, fsc_meets EDGE, int AGES>
FSC_INLINE void fsc_arrive(fsc_vector (&window)[AGES][FSC_ROWS], const fsc_vector (&rows)[FSC_ROWS],
                           const fsc_pass &p, const fsc_level &level)
{
    FSC_UNROLL
    for (int r = 0; r < FSC_ROWS; r++) {
        FSC_UNROLL
        for (int age = AGES - 1; age > 0; age--)
            window[age][r] = window[age - 1][r];
        window[0][r] = rows[r];
    }
    if (EDGE == FSC_SIDE_OR_END && AGES > 1)
        fsc_clamp_ends<Ring>(window, level.unfolded - (FSC_STEP_REACH - MARGIN), p.depth, level);
    fsc_share<Ring>(window[0], 0, level);
}

/* A row counted from the slab's first, which may be another thread's. */
template <class Ring, int AGES>
FSC_INLINE fsc_vector fsc_row_at(const fsc_vector (&window)[AGES][FSC_ROWS], int age, int row,
                                 const fsc_level &level)
{
    const int slabs = (row + FSC_MAX_REACH * FSC_ROWS) / FSC_ROWS - FSC_MAX_REACH;
    if (slabs == 0)
        return window[age][row];
    const int thread = (int)threadIdx.x + slabs * FSC_LANES, lane = threadIdx.x % FSC_LANES;
    const int inside = Ring::slot_row(row - slabs * FSC_ROWS) + thread;
    const int at_edge = slabs < 0 ? lane : Ring::slot_row(FSC_ROWS - 1) + FSC_THREADS - FSC_LANES + lane;
    return level.rings[Ring::place(level.turn, age, 0) + ((unsigned)thread < FSC_THREADS ? inside : at_edge)];
}

/* For a block's FSC_READS_ macro: fills in the patches of one row of the slab. */
#define FSC_TAKE(index, name, dy, dz, columns)                                                               \
    {                                                                                                        \
        const fsc_vector own =                                                                               \
            fsc_row_at<fsc_rings::name>(w.name, fsc_margins::name - margin - (dz), r + (dy), level);         \
        FSC_SPREAD(own.column[c], name, dy, dz, columns)                                                     \
    }

/* Runs `action` for each cell (c, r) of the slab, with its patch in patches[c]. */
#define FSC_EACH_PATCH(reads, block_margin, action)                                                          \
    FSC_UNROLL                                                                                               \
    for (int r = 0; r < FSC_ROWS; r++) {                                                                     \
        constexpr int margin = block_margin;                                                                 \
        const int z = level.zs[FSC_STEP_REACH - margin];                                                     \
        const fsc_place at = {&site.x, site.ys[r], p.width, p.layer_height, EDGE != FSC_NO_EDGE};            \
        fsc_patch patches[FSC_COLUMNS];                                                                      \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            fsc_begin_patch(&patches[c]);                                                                    \
        reads(FSC_TAKE) FSC_UNROLL                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            action;                                                                                          \
    }

FSC_INLINE void fsc_put_cell(fsc_slab &slab, int r, int c, const fsc_cell &cell)
{
#define FSC_X(index, name) slab.name[r].column[c] = cell.name;
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
}

/* Replaces the slab that has arrived by the one that STEP makes. Each level loads the inputs again, from the
 * cache. */
template <fsc_meets EDGE>
FSC_INLINE void fsc_step_slab(const fsc_pass &p, fsc_windows &w, fsc_slab &slab, const fsc_site &site,
                              const fsc_level &level)
{
    [[maybe_unused]] fsc_vector made[FSC_ROWS];
    bool must_wait = false;
#define FSC_X(index, name)                                                                                   \
    fsc_arrive<fsc_rings::name, fsc_margins::name, EDGE>(w.name, slab.name, p, level);                       \
    must_wait |= fsc_rings::name::is_read_at_once;
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
#define FSC_X(index, name)                                                                                   \
    if constexpr (fsc_margins::name >= 0) {                                                                  \
        const long long first_row =                                                                          \
            (long long)level.zs[FSC_STEP_REACH - fsc_margins::name] * p.layer_height;                        \
        fsc_load_slab(made, p.inputs + ((index)-FSC_CHANNELS) * p.plane + first_row * p.pitch, site);        \
        fsc_arrive<fsc_rings::name, fsc_margins::name, EDGE>(w.name, made, p, level);                        \
        must_wait |= fsc_rings::name::is_read_at_once;                                                       \
    }
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X
    if (must_wait)
        __syncthreads();

#define FSC_X(block, name)                                                                                   \
    FSC_EACH_PATCH(FSC_READS_##block, fsc_margins::name,                                                     \
                   made[r].column[c] = fsc_value_##block(&p, &patches[c], site.xs[c], at.y, z, level.step))  \
    fsc_arrive<fsc_rings::name, fsc_margins::name, EDGE>(w.name, made, p, level);                            \
    if (fsc_rings::name::is_read_at_once)                                                                    \
        __syncthreads();
    FSC_EACH_STAGE(FSC_X)
#undef FSC_X

    FSC_EACH_PATCH(FSC_READS_OF_STEP, 0,
                   fsc_put_cell(slab, r, c, fsc_step_cell(&p, &patches[c], site.xs[c], at.y, z, level.step)))
}
