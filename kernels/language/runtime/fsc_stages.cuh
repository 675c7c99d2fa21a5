/* One step of one row in a fused kernel: the row arrives, each LET makes a row of its own, and then STEP
 * does. Each plane has a window of its last few rows in registers. Side neighbours come by shuffle. */

#include "fsc_lanes.cuh"

struct fsc_row {
    fsc_cell cell[FSC_COLUMNS];
};

/* [age][column], where age 0 is the newest row. */
struct fsc_windows {
#define FSC_X(name, margin, rows) float name[(rows) ? (rows) : 1][FSC_COLUMNS];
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

/* For a block's FSC_READS_ macro: fills in the patches of all the lane's columns. */
#define FSC_TAKE(index, name, dy, dz, columns)                                                               \
    FSC_SPREAD((fsc_vertical<fsc_margins::name - margin, dy>(w.name, c, at)), name, dy, 0, columns)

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
            w.name[0][c] = fsc_value_##block(&p, &patches[c], xs[c], at.y, 0, step);                         \
    }
    FSC_EACH_STAGE(FSC_X)
#undef FSC_X

    FSC_TAKE_PATCHES(FSC_READS_OF_STEP, 0)
    fsc_row stepped;
    FSC_UNROLL
    for (int c = 0; c < FSC_COLUMNS; c++)
        stepped.cell[c] = fsc_step_cell(&p, &patches[c], xs[c], at.y, 0, step);
    return stepped;
}
