#include "cpu_kernels.h"

#include "ranks.h"
#include "sampler.h"

#define GROUP 256 /* bins side by side that one thread fills at a time */
#define RUN 2048  /* cells fetched at a time */

static unsigned to_order(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static void fetch_elements(const fsc_strided *a, fsc_units units, int x, int y, int count, float *to,
                           fsc_extremes *seen)
{
    fsc_extremes so_far = *seen;
    fsc_slot slot;
    const int type = fsc_cell_type(a);
    const bool derived = fsc_is_derived(a);
    for (int i = 0; derived && i < count; i++) {
        fsc_cell_at(a, x + i, y, &slot);
        to[i] = type == FSC_F64 ? fsc_wide_element(FSC_F64, &slot, units, &so_far) : slot.narrow;
    }
#define FETCH(constant, name, kind, bytes)                                                                   \
    for (int i = 0; !derived && type == (constant) && i < count; i++)                                        \
        to[i] = fsc_is_wide(constant)                                                                        \
                    ? fsc_wide_element(constant, fsc_element_at(&a->first, x + i, y), units, &so_far)        \
                    : fsc_narrow_element(constant, fsc_element_at(&a->first, x + i, y));
    FSC_EACH_TYPE(FETCH)
    *seen = so_far;
}

/* The values of cells [x, x + count) of a row: in place if they lie there as floats, else in `scratch`. */
static const float *fetch(const source *from, fsc_units units, int x, int y, int count, float *scratch,
                          fsc_extremes *seen)
{
    if (from->field)
        return field_shown_cells(from->field, x, y, count, scratch);
    const fsc_layout *first = &from->array.first;
    if (first->type == FSC_F32 && first->column_stride == sizeof(float) && !fsc_is_derived(&from->array))
        return fsc_element_at(first, x, y);
    fetch_elements(&from->array, units, x, y, count, scratch, seen);
    return scratch;
}

/* As in fsc_totals.bad. */
static unsigned long long first_bad(const field *f, int x, int y, int count)
{
    unsigned long long first = 0;
    const field_info about = f ? field_describe(f) : (field_info){0};
    for (int channel = 0; channel < about.channels; channel++) {
        const float *row = field_row(f, channel, y) + x;
        int finite = 0;
        for (int i = 0; i < count; i++)
            finite += fsc_finite(row[i]);
        for (int i = 0; finite < count && i < count; i++)
            if (!fsc_finite(row[i]))
                first = MAX(first, ~((unsigned long long)y * (unsigned)about.width + (unsigned)(x + i)));
    }
    return first;
}

static void add_cells(fsc_tally *to, const float *values, int count, bool may_be_absent)
{
    float low = to->low, high = to->high;
    double sum = to->sum;
    for (int i = 0; i < count; i++) {
        const float finite = values[i] * 0 + values[i]; /* NaN otherwise, which neither comparison takes */
        low = fsc_smaller(finite, low);
        high = fsc_larger(finite, high);
        sum += values[i];
    }
    to->low = low;
    to->high = high;
    if (isfinite(sum)) {
        to->sum = sum;
        return;
    }
    for (int i = 0; i < count; i++) {
        to->sum += fsc_finite(values[i]) ? values[i] : 0;
        to->not_finite += !fsc_finite(values[i]);
        to->absent += may_be_absent && fsc_is_absent(values[i]);
        to->plain_sum += values[i];
    }
}

static fsc_totals gather_group(const source *from, const fsc_gather *g, int row, int first, int count)
{
    fsc_tally tallies[GROUP];
    fsc_extremes seen = {0};
    int starts[GROUP + 1] = {0};
    float scratch[RUN] = {0};
    fsc_totals totals = {0};
    for (int i = 0; i <= count; i++)
        starts[i] = g->region.x + fsc_bin_start(first + i, g->region.width, g->columns);
    for (int i = 0; i < count; i++)
        tallies[i] = (fsc_tally){INFINITY, -INFINITY};
    const int top = g->region.y + fsc_bin_start(row, g->region.height, g->rows);
    const int bottom = g->region.y + fsc_bin_start(row + 1, g->region.height, g->rows);

    for (int y = top; y < bottom; y++)
        for (int x = starts[0], bin = 0; x < starts[count]; x += RUN) {
            const int end = MIN(starts[count], x + RUN);
            const float *values = fetch(from, g->units, x, y, end - x, scratch, &seen);
            const unsigned long long bad = first_bad(from->field, x, y, end - x);
            totals.bad = MAX(totals.bad, bad);
            for (int at = x; at < end && bin < count;) {
                const int stop = MIN(starts[bin + 1], end);
                add_cells(&tallies[bin], values + (at - x), stop - at, !from->field);
                bin += stop == starts[bin + 1];
                at = stop;
            }
        }

    const fsc_units units = fsc_is_wide(fsc_cell_type(&from->array)) ? PLAIN_UNITS : g->units;
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        const fsc_tally t = tallies[i];
        totals.not_finite += g->counts ? t.not_finite : 0;
        totals.absent += g->counts ? t.absent : 0;
        low = fsc_smaller(low, t.low);
        high = fsc_larger(high, t.high);
        if (g->bins)
            g->bins[row * g->columns + first + i] =
                fsc_make_bin(&t, starts[i + 1] - starts[i], bottom - top, units);
    }
    if (low <= high) {
        totals.low = ~to_order(low);
        totals.high = to_order(high);
        totals.wide_low = seen.low;
        totals.wide_high = seen.high;
    }
    return totals;
}

static void merge(fsc_totals *into, fsc_totals part)
{
    into->low = MAX(into->low, part.low);
    into->high = MAX(into->high, part.high);
    into->wide_low = MAX(into->wide_low, part.wide_low);
    into->wide_high = MAX(into->wide_high, part.wide_high);
    into->not_finite += part.not_finite;
    into->absent += part.absent;
    into->bad = MAX(into->bad, part.bad);
}

static void gather(const source *from, const fsc_gather *g)
{
    const int groups = (g->columns + GROUP - 1) / GROUP;
#pragma omp parallel num_threads(cpu_threads_for((double)g->region.width * g->region.height))
    {
        fsc_totals mine = {0};
#pragma omp for nowait
        for (int job = 0; job < groups * g->rows; job++) {
            const int first = job % groups * GROUP;
            merge(&mine, gather_group(from, g, job / groups, first, MIN(GROUP, g->columns - first)));
        }
#pragma omp critical
        merge(g->totals, mine);
    }
    float scratch;
    *g->next_totals = (fsc_totals){0};
    if (g->probe_x >= 0 && fsc_is_wide(fsc_cell_type(&from->array)))
        g->totals->wide_probe = fsc_wide_key(
            fsc_cell_type(&from->array), fsc_cell_at(&from->array, g->probe_x, g->probe_y, &(fsc_slot){0}));
    else if (g->probe_x >= 0)
        g->totals->probe = *fetch(from, g->units, g->probe_x, g->probe_y, 1, &scratch, &(fsc_extremes){0});
}

void gather_field_on_cpu(const void *field, const void *g)
{
    gather(&(source){.field = (void *)field}, g);
}

void gather_array_on_cpu(const void *array, const void *g)
{
    gather(&(source){.array = *(const fsc_strided *)array}, g);
}

void find_detail_on_cpu(const void *mesh, const void *unused)
{
    (void)unused;
    const fsc_mesh m = *(const fsc_mesh *)mesh;
    const int across = fsc_tiles(m.columns), tiles = across * fsc_tiles(m.rows);
#pragma omp parallel for num_threads(cpu_threads_for((double)m.columns *m.rows))
    for (int tile = 0; tile < tiles; tile++) {
        const int left = tile % across * FSC_TILE, top = tile / across * FSC_TILE;
        fsc_crowd sum = {0};
        for (int row = top; row < MIN(top + FSC_TILE, m.rows); row++)
            for (int column = left; column < MIN(left + FSC_TILE, m.columns); column++)
                fsc_add_crowd(&sum, fsc_find_excess(&m, column, row), 1);
        m.crowds[tile] = sum;
    }
}

void write_vertices_on_cpu(const void *mesh, const void *unused)
{
    (void)unused;
    const fsc_mesh m = *(const fsc_mesh *)mesh;
#pragma omp parallel for num_threads(cpu_threads_for(m.count))
    for (int i = m.first; i < m.first + m.count; i++)
        m.vertices[i] = fsc_make_vertex(&m, i);
}

void pick_on_cpu(const void *mesh, const void *ray)
{
    fsc_totals *totals = ((const fsc_ray *)ray)->totals;
    for (int i = 0; i < FSC_RAY_SAMPLES && !totals->pick; i++)
        if (fsc_ray_is_under(mesh, ray, i))
            totals->pick = ~(unsigned long long)i;
}

void convert_on_cpu(const void *array, const void *target)
{
    const fsc_target *to = target;
    for (int y = 0; y < to->height; y++)
        for (int x = 0; x < to->width; x++)
            fsc_convert_cell(array, to, x, y);
}

void count_digits_on_cpu(const void *array, const void *counting)
{
    const fsc_counting *c = counting;
#pragma omp parallel num_threads(cpu_threads_for((double)c->width * c->height))
    {
        unsigned long long counts[FSC_COUNTS] = {0};
#pragma omp for
        for (int y = 0; y < c->height; y++)
            for (int x = 0; x < c->width; x++) {
                const int index = fsc_count_for(array, c, x, y);
                if (index >= 0)
                    counts[index]++;
            }
#pragma omp critical
        for (int i = 0; i < FSC_COUNTS; i++)
            c->counts[i] += counts[i];
    }
}

void warp_on_cpu(const void *warp, const void *bins)
{
    const fsc_bin_list *list = bins;
    for (int i = 0; i < list->count; i++)
        fsc_warp_bin(*(const fsc_warp *)warp, &list->first[i]);
}
