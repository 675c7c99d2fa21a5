/* The equation's blocks as functions of one cell, then the engine for the compiler at hand. */
#undef next

/* Gives a block its scope. */
#if FSC_3D
#define FSC_PASS_PLACE(at_step)                                                                              \
    x, (z * pass->layer_height + y), at_step, x, y, pass->width, pass->layer_height, at_step, z, pass->depth
#else
#define FSC_PASS_PLACE(at_step) x, y, at_step, x, y, pass->width, pass->height, ((void)z, at_step)
#endif
#define FSC_PASS_SCOPE(patch, call, at_step)                                                                 \
    patch, call, FSC_PASS_PLACE(at_step) FSC_NAMED_VALUES(FSC_CENTRE(patch), pass->params)

FSC_INLINE void fsc_store(float *to, long long plane, fsc_cell cell)
{
#define FSC_X(index, name) to[(index)*plane] = cell.name;
    FSC_EACH_CHANNEL(FSC_X)
#undef FSC_X
}

FSC_INLINE const float *fsc_row_of(const fsc_span *span, int plane, int dy)
{
    if (plane < FSC_CHANNELS)
        return span->state.row[FSC_MAX_REACH + dy] + plane * span->state.plane;
    if (plane < FSC_CHANNELS + FSC_INPUTS)
        return span->inputs.row[FSC_MAX_REACH + dy] + (plane - FSC_CHANNELS) * span->inputs.plane;
    return span->stages.row[FSC_MAX_REACH + dy] + (plane - FSC_CHANNELS - FSC_INPUTS) * span->stages.plane;
}

/* The centre is passed to every block by name, whatever that reads, so all of it needs a value. */
FSC_INLINE void fsc_begin_patch(fsc_patch *patch)
{
    const fsc_cell zero = {0};
    FSC_CENTRE(patch) = zero;
}

#define FSC_READS_COLUMN(columns, dx) ((columns) >> (FSC_MAX_REACH + (dx)) & 1)

/* A cell that is not near an `edge` needs no folding. */
FSC_INLINE void fsc_find_columns(int *xs, const fsc_pass *pass, int x, bool edge)
{
    FSC_UNROLL
    for (int dx = -FSC_REACH; dx <= FSC_REACH; dx++)
        xs[FSC_REACH + dx] = edge ? fsc_offset(x, dx, pass->width, pass->clamp) : x + dx;
}

#define FSC_LOAD(index, name, dy, dz, columns)                                                               \
    FSC_UNROLL                                                                                               \
    for (int dx = -FSC_REACH; dx <= FSC_REACH; dx++)                                                         \
        if (FSC_READS_COLUMN(columns, dx))                                                                   \
            FSC_NEAR(&patch, dx, dy, dz).name = fsc_row_of(                                                  \
                span, index, dy)[((dz) ? span->layer[FSC_MAX_REACH + (dz)] : 0) + xs[FSC_REACH + dx]];

/* Declares `patch`, and loads what a block's FSC_READS_ macro names. */
#define FSC_LOAD_PATCH(reads)                                                                                \
    fsc_patch patch;                                                                                         \
    int xs[2 * FSC_REACH + 1];                                                                               \
    fsc_begin_patch(&patch);                                                                                 \
    fsc_find_columns(xs, pass, x, edge);                                                                     \
    reads(FSC_LOAD)

FSC_INLINE void fsc_uniform_patch(fsc_patch *patch, fsc_cell cell)
{
    const int side = 2 * FSC_REACH + 1;
    FSC_UNROLL
    for (int j = 0; j < side * (2 * FSC_Z_REACH + 1); j++) {
        FSC_UNROLL
        for (int i = 0; i < side; i++)
            patch->fsc_at[j / side][j % side][i] = cell;
    }
}

/* A LET that reached too far is a marked NaN. A function like fmax would lose that, so its readers look for
 * the mark themselves. */
FSC_INLINE bool fsc_lets_overreached(const fsc_patch *patch)
{
    bool marked = false;
#define FSC_X(index, name)                                                                                   \
    if (FSC_LETS_MAY_OVERREACH && (index) >= FSC_CHANNELS + FSC_INPUTS)                                      \
        marked |= fsc_is_out_of_reach(FSC_CENTRE(patch).name);
    FSC_EACH_PLANE(FSC_X)
#undef FSC_X
    return marked;
}

FSC_INLINE void fsc_check_cell(fsc_cell *cell, const fsc_call *call)
{
#define FSC_X(index, name) cell->name = fsc_checked_value(call, cell->name);
    FSC_EACH_CHANNEL(FSC_X)
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X
}

/* Writes the channels, or the input that the pass names. Each kind of block draws other random numbers. */
FSC_INLINE void fsc_init_cell(const fsc_pass *pass, const fsc_span *span, int x, bool edge, float *out)
{
    fsc_cell cell = {0};
    fsc_call call = {pass->seed, 1U << 30, false, pass->given};
    FSC_LOAD_PATCH(FSC_READS_OF_INIT);
#if FSC_HAS_INIT
    const int y = span->y, z = span->z;
    fsc_user_init(&cell, FSC_PASS_SCOPE(&patch, &call, 0));
#endif
    fsc_check_cell(&cell, &call);
    fsc_with_given(&cell, &patch, &call);
#define FSC_X(index, name)                                                                                   \
    if (pass->shown == FSC_SHOWS + (index)) {                                                                \
        *out = cell.name;                                                                                    \
        return;                                                                                              \
    }
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X
    fsc_store(out, span->out_plane, cell);
}

FSC_INLINE fsc_cell fsc_step_cell(const fsc_pass *pass, const fsc_patch *patch, int x, int y, int z,
                                  long long step)
{
    fsc_cell cell = FSC_CENTRE(patch);
    fsc_call call = {pass->seed, 0, fsc_lets_overreached(patch), 0};
    fsc_user_step(&cell, FSC_PASS_SCOPE(patch, &call, step));
    fsc_check_cell(&cell, &call);
    return cell;
}

FSC_INLINE void fsc_visit_step(const fsc_pass *pass, const fsc_span *span, int x, bool edge, float *out)
{
    FSC_LOAD_PATCH(FSC_READS_OF_STEP);
    fsc_store(out, span->out_plane, fsc_step_cell(pass, &patch, x, span->y, span->z, span->step));
}

/* For each block that returns a value: fsc_value_N of a patch, and fsc_visit_N, which loads one. */
#define FSC_X(block, function, first_draw)                                                                   \
    FSC_INLINE float fsc_value_##block(const fsc_pass *pass, const fsc_patch *patch, int x, int y, int z,    \
                                       long long step)                                                       \
    {                                                                                                        \
        fsc_call call = {pass->seed, first_draw, fsc_lets_overreached(patch), 0};                            \
        const float value = function(FSC_PASS_SCOPE(patch, &call, step));                                    \
        return fsc_checked_value(&call, value);                                                              \
    }                                                                                                        \
    FSC_INLINE void fsc_visit_##block(const fsc_pass *pass, const fsc_span *span, int x, bool edge,          \
                                      float *out)                                                            \
    {                                                                                                        \
        FSC_LOAD_PATCH(FSC_READS_##block);                                                                   \
        *out = fsc_value_##block(pass, &patch, x, span->y, span->z, span->step);                             \
    }
FSC_EACH_SHOW(FSC_X)
FSC_EACH_LET(FSC_X)
FSC_EACH_MEASURE(FSC_X)
#undef FSC_X

FSC_INLINE float fsc_quantity_at(const fsc_pass *pass, int quantity, int x, int y)
{
    if (quantity >= FSC_SHOWS)
        return fsc_plane_start(pass, quantity - FSC_SHOWS, FSC_CHANNELS, FSC_INPUTS)[y * pass->pitch + x];
    float value = 0;
    fsc_span span;
    fsc_aim(&span, pass, y, FSC_REACH, FSC_3D);
#define FSC_X(block, function, first_draw)                                                                   \
    if (quantity == (block))                                                                                 \
        fsc_visit_##block(pass, &span, x, true, &value);
    FSC_EACH_SHOW(FSC_X)
#undef FSC_X
    return value;
}

/* Gives the value, x, y and z of the probe that the pass names. Outside the field it leaves the value alone.
 */
FSC_INLINE void fsc_probe_cell(const fsc_pass *pass, double *results)
{
#define FSC_X(block, function, quantity)                                                                     \
    if (pass->shown == (block)) {                                                                            \
        const int x = 0, y = 0, z = 0;                                                                       \
        fsc_patch patch;                                                                                     \
        fsc_call call = {pass->seed, 0, false, 0};                                                           \
        fsc_begin_patch(&patch);                                                                             \
        function(results + 1, FSC_PASS_SCOPE(&patch, &call, pass->step));                                    \
        if (fsc_holds_place(pass, results + 1))                                                              \
            results[0] = fsc_quantity_at(pass, quantity, (int)results[1],                                    \
                                         (int)results[3] * pass->layer_height + (int)results[2]);            \
    }
    FSC_EACH_PROBE(FSC_X)
#undef FSC_X
}

/* Paints cell (i, j) of the stroke's box, in place. */
FSC_INLINE void fsc_brush_cell(const fsc_pass *pass, const fsc_stroke *stroke, int i, int j)
{
    const float dx = stroke->x1 - stroke->x0, dy = stroke->y1 - stroke->y0;
    const float px = (float)i + 0.5F - stroke->x0, py = (float)j + 0.5F - stroke->y0;
    const float along = fminf(fmaxf((px * dx + py * dy) / fmaxf(dx * dx + dy * dy, 1e-6F), 0.0F), 1.0F);
    const float ox = px - along * dx, oy = py - along * dy;
    const float inside = 1.0F - (ox * ox + oy * oy) / (stroke->radius * stroke->radius);
    if (inside <= 0)
        return;
    const int x = stroke->box.x + i, row = stroke->box.y + j;
    float *address = pass->out + row * pass->pitch + x;
#if FSC_HAS_BRUSH
    const int z = FSC_3D ? row / pass->layer_height : 0, y = row - z * pass->layer_height;
    fsc_cell cell = {0};
#define FSC_X(index, name)                                                                                   \
    cell.name = fsc_plane_start(pass, index, FSC_CHANNELS, FSC_INPUTS)[row * pass->pitch + x];
    FSC_EACH_CHANNEL(FSC_X)
    FSC_EACH_INPUT(FSC_X)
#undef FSC_X
    fsc_patch patch;
    fsc_call call = {pass->seed, 3U << 30, false, 0};
    fsc_uniform_patch(&patch, cell);
    fsc_user_brush(&cell, inside * inside, FSC_PASS_SCOPE(&patch, &call, pass->step));
    fsc_check_cell(&cell, &call);
    fsc_store(address, pass->plane, cell);
#else
    if (pass->shown > FSC_SHOWS && pass->shown < FSC_SHOWS + FSC_CHANNELS)
        address += (pass->shown - FSC_SHOWS) * pass->plane;
    *address += inside * inside * (stroke->ink - *address);
#endif
}

#ifdef __CUDACC__
#ifndef FSC_ONLY_FUSED
#include "fsc_plain.cuh"
#endif
#if !defined(FSC_ONLY_PLAIN) && FSC_3D
#include "fsc_fused_3d.cuh"
#elif !defined(FSC_ONLY_PLAIN)
#include "fsc_fused.cuh"
#endif
#else
#include "fsc_cpu.h"
#endif
