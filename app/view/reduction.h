/* One source, reduced to bins and fitted to a range. A pane has one for its colours, and may have more. */
#ifndef FSC_REDUCTION_H
#define FSC_REDUCTION_H

#include "look.h"

/* What the last sample found; zero before the first. */
typedef struct {
    coverage drawn;  /* its columns and rows are of vertices, which may be more than the bins */
    double block[2]; /* cells across and down a bin; 0 where there is no grid */
    sample_totals totals;
    number low, high; /* the colour range */
    fsc_units units;  /* of the vertices' values */
    colour_scale scale;
    unsigned long long not_positive; /* values, on a log scale */
    int reduce, profile_at;
    bool by_percentiles;
    bool shared;  /* the range is also that of other panes */
    bool centred; /* on zero, for a diverging colour map */
    bool upright; /* a single column, laid on its side for the line view */
    bool packed;  /* the vertices' values are not the source's */
} pane_summary;

typedef struct {
    number low, high;
} span;

typedef struct {
    sampler sampler;
    pane_summary summary;
    /* What it brings to a shared range: its range alone, and its percentiles, even if they are equal. */
    span own, ranked;
    sample_request request;
    fsc_mesh mesh;
} reduction;

/* It is zeroed, or already open. Close its sampler. */
fsc_status reduction_open(reduction *r, const device *d, size_t capacity);

/* The request's units are replaced by the reduction's own. */
fsc_status reduction_gather(reduction *r, const source *from, sample_request request);
/* Puts one cell's value in the totals. It overwrites the bins. */
fsc_status reduction_probe(reduction *r, const source *from, int x, int y);
fsc_status reduction_find_range(reduction *r, const source *from, const look *l);
/* Once all have found theirs: a range that is shared comes to span those of its like. */
void reduction_share_range(reduction *r, const look *l, const reduction *const *all, const look *const *looks,
                           int count);
/* The units follow from the range, and that from the gather. True if they changed, so that it must be done
 * again. */
bool reduction_fit_units(reduction *r);
/* Takes the bins onto the scale, and makes the mesh. */
fsc_status reduction_finish(reduction *r, coverage cover, const look *l, const stage *on);
/* Whether that map would have been given the range that was found for `sampled`. */
bool reduction_suits_colormap(const reduction *r, const look *sampled, int colormap);

#endif
