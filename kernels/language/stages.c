#include "stages.h"

#include <stdlib.h>

/* Values that a lane can keep in registers from row to row. Past ROOM, fewer warps fit on the GPU at once.
 * A wide stencil's halo grows fast with depth, so it is given more only for its first few steps, while it
 * would otherwise wait for memory. */
#define ROOM 112
#define ROOM_WHEN_NARROW 160
#define ROOM_WHEN_WIDE 192
#define DEEPEST_WHEN_WIDE 4
#define MOST_HALO_LANES 8 /* on each side, of 32 */
#define DEEPEST_IN_3D 4
#define MOST_SHARED_VECTORS (200 * 1024 / 16) /* a GPU with less takes a shallower pass */

static uint64_t lets_read(const read_sets *reads, const equation_info *info, int block)
{
    uint64_t lets = 0;
    for (int let = 0; let < info->let_count; let++)
        lets |= (uint64_t)(reads_extent(reads, block, equation_stored_count(info) + let) >= 0) << let;
    return lets;
}

static int first_of(uint64_t lets)
{
    int let = 0;
    while (!(lets >> let & 1))
        let++;
    return let;
}

/* Each LET that is `waiting` uses another, so following them must come round. */
static fsc_status refuse_cycle(const field_text *file, const equation_info *info, const uint64_t *uses,
                               uint64_t waiting)
{
    int start = first_of(waiting);
    for (uint64_t met = 0; !(met >> start & 1); start = first_of(uses[start] & waiting))
        met |= 1ULL << start;
    char chain[160] = "";
    int let = start;
    do {
        const int used = first_of(uses[let] & waiting);
        TEXT_ADD(chain, "%s%s uses %s", *chain ? ", " : "", info->lets[let],
                 used == let ? "itself" : info->lets[used]);
        let = used;
    } while (let != start);
    return field_text_refuse(file, info->let_lines[start],
                             "the LETs make a cycle: %s. What the last step left belongs in a channel",
                             chain);
}

static fsc_status put_in_order(const field_text *file, const read_sets *reads, equation_info *info)
{
    uint64_t uses[FSC_MAX_LETS] = {0}, waiting = 0;
    for (int let = 0; let < info->let_count; let++) {
        uses[let] = lets_read(reads, info, equation_let_block(info, let));
        waiting |= 1ULL << let;
    }
    for (int place = 0; place < info->let_count; place++) {
        int let = 0;
        while (let < info->let_count && (!(waiting >> let & 1) || uses[let] & waiting))
            let++;
        if (let == info->let_count)
            return refuse_cycle(file, info, uses, waiting);
        info->plan.order[place] = let;
        waiting &= ~(1ULL << let);
    }
    return FSC_OK;
}

static uint64_t lets_behind(const read_sets *reads, const equation_info *info, int block)
{
    const uint64_t direct = lets_read(reads, info, block);
    uint64_t all = 0;
    for (int let = 0; let < info->let_count; let++)
        all |= direct >> let & 1 ? info->plan.needs[equation_let_block(info, let)] : 0;
    return all;
}

static void find_needs(const read_sets *reads, equation_info *info)
{
    uint64_t *needs = info->plan.needs;
    const int quantities = equation_quantity_count(info);
    for (int place = 0; place < info->let_count; place++) {
        const int let = info->plan.order[place];
        needs[equation_let_block(info, let)] =
            1ULL << let | lets_behind(reads, info, equation_let_block(info, let));
    }
    for (int block = 0; block <= equation_step_block(info); block++)
        if (block < info->show_count || block >= quantities)
            needs[block] = lets_behind(reads, info, block);
    for (int i = 0; i < info->measure_count; i++)
        if (info->measures[i].reduction == FSC_BY_PROBE)
            needs[quantities + i] = needs[info->measures[i].quantity];
}

/* The blocks of a step, from STEP back to its first stage. -1 for a LET that it does not need. */
static int reader_at(const equation_info *info, const row_windows *w, int place, int *margin)
{
    const int step = equation_step_block(info);
    *margin = 0;
    if (place == 0)
        return step;
    const int let = info->plan.order[info->let_count - place];
    *margin = w->margins[equation_stored_count(info) + let];
    return info->plan.needs[step] >> let & 1 ? equation_let_block(info, let) : -1;
}

static void find_margins(const read_sets *reads, equation_info *info, row_windows *w)
{
    equation_plan *plan = &info->plan;
    plan->step_reach = 1;
    for (int place = 0, margin; place <= info->let_count; place++) {
        const int block = reader_at(info, w, place, &margin);
        for (int plane = 0; block >= 0 && plane < equation_plane_count(info); plane++) {
            const int extent = reads_extent(reads, block, plane);
            w->margins[plane] = MAX(w->margins[plane], extent < 0 ? 0 : margin + extent);
            plan->step_reach = MAX(plan->step_reach, w->margins[plane]);
        }
    }
    for (int channel = 0; channel < info->channel_count; channel++) /* which all arrive together */
        w->margins[channel] = plan->step_reach;
    for (int let = 0; let < info->let_count; let++)
        plan->margins[let] = w->margins[equation_stored_count(info) + let];
}

/* A kernel walks along y, or in 3D along z. At a clamped edge, a read falls back toward the reader's own
 * place. */
static void keep_for_read(row_windows *w, bool is_3d, int plane, int reader_margin, int row)
{
    const int along = is_3d ? READ_DZ(row) : READ_DY(row), own_age = w->margins[plane] - reader_margin;
    const int ages = own_age - MIN(along, 0) + 1;
    w->rows[plane] = MAX(w->rows[plane], ages);
    if (!is_3d || READ_DY(row) == 0)
        return;
    ring_needs *ring = &w->rings[plane];
    ring->reach = MAX(ring->reach, abs(READ_DY(row)));
    ring->slots = MAX(ring->slots, ages);
    ring->at_once = ring->at_once || own_age == MAX(along, 0);
}

static void find_rows(const read_sets *reads, const equation_info *info, row_windows *w)
{
    for (int place = 0, margin; place <= info->let_count; place++) {
        const int block = reader_at(info, w, place, &margin);
        for (int plane = 0; block >= 0 && plane < equation_plane_count(info); plane++)
            for (int row = 0; row < READ_ROWS; row++)
                if (reads->columns[block][plane][row])
                    keep_for_read(w, info->is_3d, plane, margin, row);
    }
    for (int plane = 0; plane < equation_plane_count(info); plane++) {
        const bool loaded_ahead =
            plane >= info->channel_count && plane < equation_stored_count(info) && !info->is_3d;
        w->live_rows += MAX(w->rows[plane] - !loaded_ahead, 0);
    }
}

static void choose_fusion(equation_info *info, const row_windows *w)
{
#define ENTRY(depth) depth,
    static const int depths[] = {FSC_DEPTHS(ENTRY)};
    equation_plan *plan = &info->plan;
    const bool wide = plan->step_reach > 1;
    plan->columns = info->channel_count <= 4 && w->live_rows <= 24 ? 4 : 2;
    for (size_t i = 0; i < COUNT(depths); i++) {
        const int depth = depths[i], room = !wide                        ? ROOM_WHEN_NARROW
                                            : depth <= DEEPEST_WHEN_WIDE ? ROOM_WHEN_WIDE
                                                                         : ROOM;
        if (depth * w->live_rows * plan->columns <= room &&
            depth * plan->step_reach <= MOST_HALO_LANES * plan->columns)
            plan->deepest = depth;
    }
}

/* A shape of block for 3D, and the values that each of its threads can keep in registers. */
typedef struct {
    int threads, rows, room;
} block_shape;

static int lay_out_rings(const equation_info *info, row_windows *w, int rows)
{
    int total = 0;
    for (int plane = 0; plane < equation_plane_count(info); plane++) {
        w->rings[plane].first = total;
        total += w->rings[plane].slots * MIN(2 * w->rings[plane].reach, rows);
    }
    return total;
}

/* What a pass gains, roughly: its steps, times the share of a tile that is not halo. 0 if it does not fit. */
static double worth_of(const equation_info *info, row_windows *w, block_shape shape, int depth)
{
    const int columns = FSC_LANES * info->plan.columns, rows = shape.threads / FSC_LANES * shape.rows;
    const int reach = depth * info->plan.step_reach, halo = FSC_HALO(reach, info->plan.columns);
    const int values = (depth * w->live_rows + 2 * info->channel_count) * shape.rows * info->plan.columns;
    const int vectors = depth * lay_out_rings(info, w, shape.rows) * shape.threads;
    if (values > shape.room || vectors > MOST_SHARED_VECTORS || 4 * reach > rows || 4 * halo > columns)
        return 0;
    return depth * (1 - 2.0 * halo / columns) * (1 - 2.0 * reach / rows);
}

static void choose_fusion_in_3d(equation_info *info, row_windows *w)
{
    static const block_shape shapes[] = {
        {384, 3, 120}, {256, 3, 192}, {384, 2, 120}, {256, 2, 192}, {256, 1, 192}};
    equation_plan *plan = &info->plan;
    block_shape best = shapes[0];
    double most = info->let_count ? 0 : 1; /* the plain kernel's, which needs a pass for each LET */
    plan->columns = 4;
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (int depth = 1; depth <= DEEPEST_IN_3D; depth++) {
            const double worth = worth_of(info, w, shapes[i], depth);
            if (worth <= most)
                continue;
            most = worth;
            best = shapes[i];
            plan->deepest = depth;
        }
    plan->threads = best.threads;
    plan->rows = best.rows;
    plan->ring_rows = lay_out_rings(info, w, best.rows);
}

fsc_status plan_stages(const field_text *file, const read_sets *reads, equation_info *info, row_windows *out)
{
    *out = (row_windows){.live_rows = 0};
    TRY(put_in_order(file, reads, info));
    find_needs(reads, info);
    find_margins(reads, info, out);
    find_rows(reads, info, out);
    if (info->is_3d)
        choose_fusion_in_3d(info, out);
    else
        choose_fusion(info, out);
    return FSC_OK;
}
