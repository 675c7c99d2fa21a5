/* What the fused kernels of 2D and 3D share: a lane owns a few columns, and gets those beside them by
 * shuffle. */

struct __align__(4 * FSC_COLUMNS) fsc_vector
{
    float column[FSC_COLUMNS];
};

/* How far each plane's newest row is ahead of the row that STEP makes, and whether STEP needs it at all. */
struct fsc_margins {
#define FSC_X(name, margin, rows) static constexpr int name = (rows) ? (margin) : -1;
    FSC_EACH_WINDOW(FSC_X)
#undef FSC_X
};

/* Walks along one axis of the field, and on past its edges. */
template <bool EDGE> struct fsc_walk {
    int unfolded, at;

    __device__ int advance(int size, int clamp)
    {
        const int now = at;
        unfolded++;
        at = EDGE && clamp ? min(max(unfolded, 0), size - 1) : at + 1 == size ? 0 : at + 1;
        return now;
    }
};

/* Brings a load's memory into the cache ahead of it, and takes no register for the wait. */
FSC_INLINE void fsc_prefetch(const float *first_plane, long long plane)
{
    FSC_UNROLL
    for (int channel = 0; channel < FSC_CHANNELS; channel++) {
#ifdef __CUDA_ARCH__
        asm volatile("prefetch.global.L2 [%0];" ::"l"(first_plane + channel * plane));
#else
        (void)*(const volatile float *)(first_plane +
                                        channel * plane); /* so that the tests see a stray index */
#endif
    }
}

/* Where a lane stands, for a block. `clamp` is false wherever no clamped edge can be near. */
struct fsc_place {
    const int *xs;
    int y, width, height;
    bool clamp;
};

/* A lane's columns of one row, from [FSC_REACH], and those beside them: as far as a block reads to the left,
 * and to the right. */
struct fsc_wide_row {
    float own[FSC_COLUMNS], left[FSC_REACH + FSC_COLUMNS], right[FSC_COLUMNS + FSC_REACH];

    __device__ __forceinline__ float at(int c, int dx) const
    {
        return dx == 0 ? own[c] : dx < 0 ? left[FSC_REACH + c + dx] : right[c + dx];
    }
};

/* From the lane's own columns. */
template <int READ> FSC_INLINE void fsc_widen(fsc_wide_row &wide, const fsc_place &at)
{
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        wide.left[FSC_REACH + c] = wide.right[c] = wide.own[c];
    /* Strips start on whole vectors, so only a lane's first column can be the left edge. */
    FSC_UNROLL
    for (int far = 1; far <= FSC_REACH; far++)
        if (READ & ((2 << (FSC_MAX_REACH - far)) - 1)) {
            const int lanes = (far + FSC_COLUMNS - 1) / FSC_COLUMNS;
            const float beside = __shfl_up_sync(0xFFFFFFFFU, wide.own[lanes * FSC_COLUMNS - far], lanes);
            wide.left[FSC_REACH - far] = at.clamp && at.xs[0] < far ? wide.left[FSC_REACH - far + 1] : beside;
        }
    FSC_UNROLL
    for (int c = 1; c < FSC_COLUMNS + FSC_REACH; c++)
        if (READ >> (FSC_MAX_REACH + (c < FSC_COLUMNS ? 1 : c - FSC_COLUMNS + 1))) {
            const float own = wide.own[c % FSC_COLUMNS];
            const float value = c < FSC_COLUMNS ? own : __shfl_down_sync(0xFFFFFFFFU, own, c / FSC_COLUMNS);
            wide.right[c] = at.clamp && at.xs[0] >= at.width - c ? wide.right[c - 1] : value;
        }
}

/* Gives `patches` what they read of one row of a plane, where `own_cell` is the lane's column c of that row.
 */
#define FSC_SPREAD(own_cell, name, dy, dz, columns)                                                          \
    {                                                                                                        \
        fsc_wide_row wide;                                                                                   \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            wide.own[c] = own_cell;                                                                          \
        fsc_widen<columns>(wide, at);                                                                        \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++) {                                                              \
            FSC_UNROLL                                                                                       \
            for (int dx = -FSC_REACH; dx <= FSC_REACH; dx++)                                                 \
                if (FSC_READS_COLUMN(columns, dx))                                                           \
                    FSC_NEAR(&patches[c], dx, dy, dz).name = wide.at(c, dx);                                 \
        }                                                                                                    \
    }
