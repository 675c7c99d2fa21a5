#include "curve.h"

#include <stdlib.h>

fsc_status curve_read(curve *c, const sampler *s, const sample_request *gathered, int axis)
{
    const int count = axis ? gathered->rows : gathered->columns;
    const int first = axis ? gathered->region.y : gathered->region.x;
    const int cells = axis ? gathered->region.height : gathered->region.width;
    fsc_bin *bins = malloc((size_t)count * sizeof *bins);
    free(c->points);
    *c = (curve){malloc((size_t)count * sizeof *c->points)};
    if (!bins || !c->points) {
        free(bins);
        return REPORT(s->device->reporter, RULE_OUT_OF_MEMORY, NULL, NULL,
                      "no host memory is left for a curve");
    }
    const fsc_status status = sampler_read_bins(s, bins, count);
    c->count = status == FSC_OK ? count : 0;
    for (int i = 0; i < c->count; i++)
        c->points[i] = (curve_point){
            units_undo(gathered->units, bins[i].low),
            isfinite(bins[i].mean) ? units_undo(gathered->units, bins[i].mean) : NAN,
            units_undo(gathered->units, bins[i].high),
            first + 0.5 * ((double)fsc_bin_start(i, cells, count) + fsc_bin_start(i + 1, cells, count)),
            bins[i].missing > 0,
            bins[i].missing < 0};
    free(bins);
    return status;
}

/* All but its x. */
static void merge(history *h, int to, curve_point other, long long finite)
{
    curve_point *p = &h->points[to];
    const long long before = h->finite[to];
    h->finite[to] += finite;
    p->has_gap = p->has_gap || other.has_gap;
    if (finite == 0)
        return;
    p->low = before ? fminl(p->low, other.low) : other.low;
    p->high = before ? fmaxl(p->high, other.high) : other.high;
    p->mean = before ? p->mean + (other.mean - p->mean) * finite / h->finite[to] : other.mean;
}

static void halve(history *h)
{
    for (int from = 0; from < h->count; from += 2) {
        h->points[from / 2] = h->points[from];
        h->finite[from / 2] = h->finite[from];
        merge(h, from / 2, h->points[from + 1], h->finite[from + 1]);
        h->points[from / 2].x += (h->points[from + 1].x - h->points[from / 2].x) / 2;
    }
    h->count /= 2;
    h->merges++;
    h->in_last *= 2;
}

void history_add(history *h, double x, double value)
{
    const bool finite = isfinite(value);
    const curve_point point = {value, finite ? value : NAN, value, x, !finite};
    if (h->count == HISTORY_POINTS && h->in_last == 1LL << h->merges)
        halve(h);
    if (h->count > 0 && h->in_last < 1LL << h->merges) {
        curve_point *last = &h->points[h->count - 1];
        merge(h, h->count - 1, point, finite);
        h->in_last++;
        last->x += (x - last->x) / (double)h->in_last;
    } else {
        h->points[h->count] = point;
        h->finite[h->count++] = finite;
        h->in_last = 1;
    }
    h->first_x = h->added++ ? h->first_x : x;
    h->last_x = x;
    h->last = value;
}
