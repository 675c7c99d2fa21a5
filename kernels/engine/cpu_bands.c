/* Fused steps on the CPU. Each thread takes a band of rows through several steps at once, keeping a few rows
 * of each step and stage between in rings that stay in its cache. */
#include "engine.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#define FLUSH_SUBNORMALS 0x8040U
#else
#define _mm_getcsr() 0U
#define _mm_setcsr(state) (void)(state)
#define FLUSH_SUBNORMALS 0U
#endif

#define CPU_MAX_DEPTH 8
#define RING_BYTES (512 << 10)

unsigned cpu_flush_subnormals(void)
{
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | FLUSH_SUBNORMALS);
    return before;
}

void cpu_restore_subnormals(unsigned before)
{
    _mm_setcsr(before);
}

static long long ring_plane(const field *f)
{
    return f->pass.pitch + 16;
}

static int ring_rows(const equation_info *info)
{
    return 2 * info->plan.step_reach + 1;
}

/* Of one thread. Each level has a ring for its LETs, and then each but the last has one for its channels. */
static long long ring_floats(const field *f, const equation_info *info, int depth)
{
    return ring_plane(f) * ring_rows(info) * (depth * info->let_count + (depth - 1) * info->channel_count);
}

fsc_status cpu_bands_plan(field *f, const equation *e)
{
    const equation_info *info = &e->info;
    /* Bands overlap by their reach, so thin ones would mostly repeat their neighbours' work. */
    const int reaches = f->pass.height / f->threads / info->plan.step_reach;
    int depth = CLAMP(reaches / 16, 1, CPU_MAX_DEPTH);
    while (depth > 1 && ring_floats(f, info, depth) * (long long)sizeof(float) > RING_BYTES)
        depth--;
    if ((info->let_count && reaches < 4) ||
        info->is_3d) /* whose rings would be whole layers, too large for a cache */
        depth = 0;
    fsc_allocation rings = {0};
    const size_t floats = depth ? (size_t)(ring_floats(f, info, depth) * f->threads) : 0;
    if (floats)
        TRY(fsc_alloc(f->device->io, &rings,
                      &(fsc_alloc_desc){.label = "row rings", .bytes = floats * sizeof(float)}));
    fsc_free(f->device->io, f->rings);
    f->rings = rings;
    f->depth = depth;
    return FSC_OK;
}

typedef struct {
    const field *field;
    int index, depth;
} band;

typedef struct {
    float *first;
    long long slot_floats;
} ring;

/* A band at work. Rows are numbered on past the edges here, so they may be negative. */
typedef struct {
    const equation *equation;
    fsc_pass pass;
    int depth, slots;
    long long plane;
    ring lets[CPU_MAX_DEPTH], channels[CPU_MAX_DEPTH];
    int first_row; /* that slot 0 takes, and above all others */
} march;

static void start_march(const band *b, int top, march *m)
{
    const field *f = b->field;
    const equation_info *info = &f->equation->info;
    *m = (march){f->equation,     f->pass,       b->depth,
                 ring_rows(info), ring_plane(f), .first_row = top - b->depth * info->plan.step_reach};
    float *free_space =
        f->rings.pointer ? (float *)f->rings.pointer + ring_floats(f, info, f->depth) * b->index : NULL;
    for (int level = 0; free_space && level < b->depth; level++) {
        m->lets[level] = (ring){free_space, info->let_count * m->plane};
        free_space += m->slots * m->lets[level].slot_floats;
        m->channels[level] = (ring){free_space, level + 1 < b->depth ? info->channel_count * m->plane : 0};
        free_space += m->slots * m->channels[level].slot_floats;
    }
}

/* `slot` is the row's own. */
static void aim_at_ring(const march *m, ring r, int row, int slot, fsc_rows *out)
{
    const int reach = MIN(m->equation->info.plan.reach, m->slots / 2);
    out->plane = m->plane;
    for (int dy = -reach; dy <= reach; dy++) {
        const int other = slot + (m->pass.clamp ? CLAMP(row + dy, 0, m->pass.height - 1) - row : dy);
        out->row[FSC_MAX_REACH + dy] = r.first + (other < 0          ? other + m->slots
                                                  : other < m->slots ? other
                                                                     : other - m->slots) *
                                                     r.slot_floats;
    }
}

/* Makes a row of a LET or, for -1, of the channels. */
static void make_row(march *m, int level, int let, int row, int slot)
{
    const equation *e = m->equation;
    fsc_pass *p = &m->pass;
    const int y = fsc_fold(row, p->height, p->clamp);
    fsc_span span;
    fsc_aim(&span, p, y, level == 0 || e->info.input_count ? e->info.plan.reach : -1, false);
    span.first = 0;
    span.count = p->width;
    span.step += level;
    span.out = p->out + y * p->pitch;
    if (level > 0)
        aim_at_ring(m, m->channels[level - 1], row, slot, &span.state);
    if (e->info.let_count)
        aim_at_ring(m, m->lets[level], row, slot, &span.stages);
    if (let >= 0 || level + 1 < m->depth) {
        const ring to = let >= 0 ? m->lets[level] : m->channels[level];
        span.out_plane = m->plane;
        span.out = to.first + slot * to.slot_floats + MAX(let, 0) * m->plane;
    }
    if (let >= 0)
        p->shown = equation_let_block(&e->info, let);
    (let >= 0 ? e->cpu->show : e->cpu->step)(p, &span);
    guard_note_progress();
}

static void step_band(const void *argument)
{
    const band *b = argument;
    const equation_info *info = &b->field->equation->info;
    const uint64_t needed = info->plan.needs[equation_step_block(info)];
    const int height = b->field->pass.height, reach = info->plan.step_reach;
    const int top = (int)((long long)height * b->index / b->field->threads);
    const int bottom = (int)((long long)height * (b->index + 1) / b->field->threads);
    march m;
    start_march(b, top, &m);
    for (int last = top - 2 * b->depth * reach; last < bottom; last++)
        for (int level = 0; level < b->depth; level++)
            for (int place = 0; place <= info->let_count; place++) {
                const int let = place < info->let_count ? info->plan.order[place] : -1;
                const int ahead = (b->depth - 1 - level) * reach + (let >= 0 ? info->plan.margins[let] : 0);
                const int row = last + ahead;
                if ((let < 0 || needed >> let & 1) && row >= top - ahead &&
                    (!m.pass.clamp || (row >= 0 && row < height)))
                    make_row(&m, level, let, row, (row - m.first_row) % m.slots);
            }
}

static bool run_band(const field *f, int index, int depth)
{
    const unsigned before = cpu_flush_subnormals();
    const char *block = f->equation->info.let_count ? "STEP or a LET" : "STEP";
    const bool survived = guard_run(f->guard, block, step_band, &(band){f, index, depth});
    cpu_restore_subnormals(before);
    return survived;
}

static bool run_bands(const field *f, int depth)
{
    /* Even a team of one can cost more to start than a small field takes to step. */
    if (f->threads == 1)
        return run_band(f, 0, depth);
    int crashed = 0;
#pragma omp parallel for num_threads(f->threads) reduction(+ : crashed)
    for (int index = 0; index < f->threads; index++)
        crashed += !run_band(f, index, depth);
    return !crashed;
}

fsc_status cpu_bands_pass(field *f, long long most, int *done)
{
    *done = f->crash.stuck ? 1 : (int)MIN(most, f->depth);
    if (run_bands(f, *done))
        return FSC_OK;
    if (*done == 1)
        return FSC_ERROR_ARGUMENT;
    /* Single steps get as near to the crash as can be. */
    *done = 1;
    return run_bands(f, 1) ? FSC_OK : FSC_ERROR_ARGUMENT;
}
