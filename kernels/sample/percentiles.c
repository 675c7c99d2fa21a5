/* Exact percentiles of a source, where it lies. */
#include "sampler.h"

#include "cpu_kernels.h"
#include "ranks.h"
#include "resident.h"

#define COUNT_BYTES (FSC_COUNTS * sizeof(unsigned long long))

static fsc_status count_digits(sampler *s, const source *from, fsc_counting c)
{
    const device *d = s->device;
    if (!from->on_device) {
        c.counts = memset(s->host_counts.pointer, 0, COUNT_BYTES);
        count_digits_on_cpu(&from->array, &c);
        return FSC_OK;
    }
    /* Few blocks, since each adds all its counts to the totals. */
    launch_shape shape = shape_for_cells(c.width, c.height);
    const unsigned blocks = 6U * (unsigned)d->cuda.multiprocessors;
    shape.grid[0] = MIN(shape.grid[0], blocks);
    shape.grid[1] = CLAMP(blocks / shape.grid[0], 1, shape.grid[1]);
    c.counts = s->counts.pointer;
    TRY(device_fill(d, c.counts, 0, COUNT_BYTES / 4));
    TRY(device_launch(d, s->count, shape, &from->array, &c));
    TRY(device_copy(d, s->host_counts.pointer, c.counts, COUNT_BYTES));
    return device_wait(d);
}

/* Each rank, among the values with its prefix, becomes one among those with the next digit too. */
static void take_digits(const unsigned long long *counts, fsc_counting *c, unsigned long long *ranks)
{
    for (int i = FSC_RANKS - 1; i >= 0; i--) {
        int first = 0;
        while (c->prefixes[first] != c->prefixes[i])
            first++;
        const unsigned long long *own = counts + (size_t)first * FSC_DIGITS;
        unsigned digit = 0;
        for (; digit + 1 < 1U << c->bits && ranks[i] >= own[digit]; digit++)
            ranks[i] -= own[digit];
        c->prefixes[i] = c->prefixes[i] << c->bits | digit;
    }
}

fsc_status sampler_percentiles(sampler *s, const source *from, const double percents[2], bool positive_only,
                               percentiles *out)
{
    source array = *from;
    if (!s->counts.id)
        TRY(fsc_alloc(s->device->io, &s->counts, &(fsc_alloc_desc){.label = "counts", .bytes = COUNT_BYTES}));
    if (!s->host_counts.id)
        TRY(fsc_alloc(s->device->io, &s->host_counts,
                      &(fsc_alloc_desc){"counts", FSC_MEMORY_PINNED, COUNT_BYTES}));
    if (array.field)
        TRY(source_make_resident(&array, s->device, NULL));
    const unsigned long long *counts = s->host_counts.pointer;
    const int type = fsc_cell_type(&array.array), lowest_bit = fsc_is_wide(type) ? 0 : 32;
    fsc_counting c = {from->width, from->height, positive_only, 64 - FSC_DIGIT_BITS, FSC_DIGIT_BITS};
    TRY(count_digits(s, &array, c));
    *out = (percentiles){.not_positive = counts[(size_t)FSC_NOT_POSITIVE]};
    for (int digit = 0; digit < FSC_DIGITS; digit++)
        out->counted += counts[digit];
    if (out->counted == 0)
        return FSC_OK;
    unsigned long long ranks[FSC_RANKS];
    number fractions[2];
    for (size_t end = 0; end < 2; end++) {
        const number place = (number)(out->counted - 1) * percents[end] / 100;
        ranks[2 * end] = (unsigned long long)place;
        ranks[2 * end + 1] = MIN(ranks[2 * end] + 1, out->counted - 1);
        fractions[end] = place - floorl(place);
    }
    for (take_digits(counts, &c, ranks); c.shift > lowest_bit; take_digits(counts, &c, ranks)) {
        c.bits = MIN(FSC_DIGIT_BITS, c.shift - lowest_bit);
        c.shift -= c.bits;
        TRY(count_digits(s, &array, c));
    }
    for (size_t end = 0; end < 2; end++) {
        const number below = value_of_key(type, c.prefixes[2 * end]),
                     above = value_of_key(type, c.prefixes[2 * end + 1]);
        out->ends[end] = below + 2 * fractions[end] * (above / 2 - below / 2);
    }
    return FSC_OK;
}
