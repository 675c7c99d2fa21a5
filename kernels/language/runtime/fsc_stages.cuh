/* One step of one row in a fused kernel: the row arrives, each LET makes a row of its own, and then STEP
 * does. Each plane has a window of its last few rows in registers. Side neighbours come by shuffle. */

struct fsc_row {
    fsc_cell cell[FSC_COLUMNS];
};

/* [age][column], where age 0 is the newest row. */
struct fsc_windows {
#define FSC_X(name, margin, rows) float name[(rows) ? (rows) : 1][FSC_COLUMNS];
    FSC_EACH_WINDOW(FSC_X)
#undef FSC_X
};

/* How far each plane's newest row is ahead of the row that STEP makes, and whether STEP needs it at all. */
struct fsc_margins {
#define FSC_X(name, margin, rows) static constexpr int name = (rows) ? (margin) : -1;
    FSC_EACH_WINDOW(FSC_X)
#undef FSC_X
};

/* In a loop that is unrolled as often as a window has rows, these moves are only a renaming of registers. */
template <int ROWS> FSC_INLINE void fsc_age(float (&window)[ROWS][FSC_COLUMNS])
{
    FSC_UNROLL
    for (int age = ROWS - 1; age > 0; age--) {
        FSC_UNROLL
        for (int c = 0; c < FSC_COLUMNS; c++)
            window[age][c] = window[age - 1][c];
    }
}

/* Where a lane stands, for a block. `clamp` is false wherever no clamped edge can be near. */
struct fsc_place {
    const int *xs;
    int y, width, height;
    bool clamp;
};

/* The row DY from the reader's own, which has that AGE. Past a clamped edge it is the last one inside. */
template <int AGE, int DY, int ROWS>
FSC_INLINE float fsc_vertical(const float (&window)[ROWS][FSC_COLUMNS], int c, const fsc_place &at)
{
    if constexpr (DY == 0) {
        return window[AGE][c];
    } else {
        const float nearer = fsc_vertical<AGE, (DY < 0 ? DY + 1 : DY - 1)>(window, c, at),
                    wanted = window[AGE - DY][c];
        return at.clamp && (DY < 0 ? at.y < -DY : at.y >= at.height - DY) ? nearer : wanted;
    }
}

/* A lane's columns of one row, from [FSC_REACH], and those beside them: as far as a block reads to the left,
 * and to the right. */
struct fsc_wide_row {
    float own[FSC_COLUMNS], left[FSC_REACH + FSC_COLUMNS], right[FSC_COLUMNS + FSC_REACH];

    __device__ __forceinline__ float at(int c, int dx) const
    {
        return dx == 0 ? own[c] : dx < 0 ? left[FSC_REACH + c + dx] : right[c + dx];
    }
};

template <int AGE, int DY, int READ, int ROWS>
FSC_INLINE void fsc_widen(fsc_wide_row &wide, const float (&window)[ROWS][FSC_COLUMNS], const fsc_place &at)
{
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        wide.own[c] = wide.left[FSC_REACH + c] = wide.right[c] = fsc_vertical<AGE, DY>(window, c, at);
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

/* For a block's FSC_READS_ macro: fills in the patches of all the lane's columns. */
#define FSC_TAKE(index, name, dy, columns)                                                                   \
    {                                                                                                        \
        fsc_wide_row wide;                                                                                   \
        fsc_widen<fsc_margins::name - margin, dy, columns>(wide, w.name, at);                                \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++) {                                                              \
            FSC_UNROLL                                                                                       \
            for (int dx = -FSC_REACH; dx <= FSC_REACH; dx++)                                                 \
                if (FSC_READS_COLUMN(columns, dx))                                                           \
                    patches[c].at[FSC_REACH + (dy)][FSC_REACH + dx].name = wide.at(c, dx);                   \
        }                                                                                                    \
    }

#define FSC_TAKE_PATCHES(reads, block_margin)                                                                \
    constexpr int margin = block_margin;                                                                     \
    const fsc_place at = {xs, ys[FSC_STEP_REACH - margin], p.width, p.height, EDGE && p.clamp};              \
    fsc_patch patches[FSC_COLUMNS];                                                                          \
    FSC_UNROLL                                                                                               \
    for (int c = 0; c < FSC_COLUMNS; c++)                                                                    \
        fsc_begin_patch(&patches[c]);                                                                        \
    reads(FSC_TAKE)

/* `arrived` has the channels of row ys[0], and each input at its own margin. ys[k] is k rows further up. */
template <bool EDGE>
FSC_INLINE fsc_row fsc_step_row(const fsc_pass &p, fsc_windows &w, const fsc_row &arrived, const int *xs,
                                const int *ys, long long step)
{
#define FSC_X(index, name)                                                                                   \
    fsc_age(w.name);                                                                                         \
    FSC_UNROLL                                                                                               \
    for (int c = 0; c < FSC_COLUMNS; c++)                                                                    \
        w.name[0][c] = arrived.cell[c].name;
    FSC_EACH_CHANNEL(FSC_X)
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X

#define FSC_X(block, name)                                                                                   \
    {                                                                                                        \
        FSC_TAKE_PATCHES(FSC_READS_##block, fsc_margins::name)                                               \
        fsc_age(w.name);                                                                                     \
        FSC_UNROLL                                                                                           \
        for (int c = 0; c < FSC_COLUMNS; c++)                                                                \
            w.name[0][c] = fsc_value_##block(&p, &patches[c], xs[c], at.y, step);                            \
    }
    FSC_EACH_STAGE(FSC_X)
#undef FSC_X

    FSC_TAKE_PATCHES(FSC_READS_OF_STEP, 0)
    fsc_row stepped;
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        stepped.cell[c] = fsc_step_cell(&p, &patches[c], xs[c], at.y, step);
    return stepped;
}
