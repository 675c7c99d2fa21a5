/* Reduces a source to what a screen can show, and writes that as vertices. */
#ifndef FSC_SAMPLER_H
#define FSC_SAMPLER_H

#include "engine/field.h"
#include "units.h"
#include "vertex.h"

/* A quantity of a field, or else an array. */
typedef struct {
    int width, height;
    field *field;
    fsc_strided array;
    bool on_device; /* the array is in the memory of a device that has its own */
    int quantity;
    int layers; /* 0 in 2D; otherwise `height` counts the rows of them all */
} source;

static inline void source_size(const source *s, int size[3])
{
    size[0] = s->width;
    size[1] = s->height / MAX(s->layers, 1);
    size[2] = s->layers;
}

short_text source_spell_size(const source *s); /* "640 x 480" */
source source_of_field(field *f);              /* the quantity that it shows now */

/* Undoes the kernels' keys, which sort as their values do. A type that is not wide has a float's 32 bits. */
number value_of_key(int type, unsigned long long key);

/* Of the whole source, however little of it is visible. */
typedef struct {
    bool any_finite;
    int type; /* of the elements */
    number low, high;
    unsigned long long not_finite, absent; /* values; the first leaves out the second */
    bool healthy; /* a field's whole state is finite; if not, the first cell that is not: */
    int bad_x, bad_y;
    bool probed, probed_absent;
    number probe;
} sample_totals;

typedef struct {
    const device *device;
    size_t capacity;
    fsc_allocation bins, host_bins, excess, crowds, totals, host_totals, counts, host_counts;
    int turn; /* which of two totals is zeroed for the next use */
    cu_module module;
    kernel gather, gather_derived, find_detail, write, pick, count, warp;
} sampler;

/* With a capacity of 0 it gives only the totals of a field. */
fsc_status sampler_open(sampler *s, const device *d, size_t capacity);
void sampler_close(sampler *s); /* accepts a zeroed one */

typedef struct {
    fsc_region region;
    int columns, rows; /* of bins, within the capacity and the region */
    fsc_units units;
    const int *probe; /* a cell, or NULL */
    bool region_only; /* the totals need not be of the whole source */
} sample_request;

/* With no request it gives only the totals. It waits, so the source may change afterwards. */
fsc_status sampler_gather(sampler *s, const source *from, const sample_request *request, sample_totals *out);

/* Of the finite values, or the positive ones, interpolated as NumPy does it. */
typedef struct {
    number ends[2];
    unsigned long long counted, not_positive; /* the second only where those are left out */
} percentiles;

fsc_status sampler_percentiles(sampler *s, const source *from, const double percents[2], bool positive_only,
                               percentiles *out);
/* Copies the first bins to the host, and waits. For curves, which have at most one a pixel. */
fsc_status sampler_read_bins(const sampler *s, fsc_bin *to, int count);
/* Takes the last gather's bins onto a scale that is not linear. */
fsc_status sampler_warp(const sampler *s, fsc_warp warp, int bins);

/* Joins a mesh, whose range is now known, to the last gather's bins. The other two take that mesh. */
fsc_status sampler_find_detail(const sampler *s, fsc_mesh *mesh);
fsc_status sampler_write(const sampler *s, fsc_mesh mesh);
fsc_status sampler_pick(sampler *s, fsc_mesh mesh, fsc_ray ray, int *sample); /* -1 for a miss */

#endif
