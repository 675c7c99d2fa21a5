/* A caller's own points. To the camera they lie on a grid of very many cells, which spans their extent. */
#ifndef FSC_CLOUD_H
#define FSC_CLOUD_H

#include "blend.h"
#include "lens.h"
#include "sample/resident.h"

/* Zeroed is empty. */
typedef struct {
    double extent[3][2]; /* as in a look */
    int count;
    bool cut_off;                /* by the user's extent */
    bool stretched;              /* its axes are not to one scale */
    unsigned long long unplaced; /* coordinates that are not finite */
    int pointed;                 /* the point under the pointer, or -1 */
    scratch tops;
    fsc_dots job;
} cloud;

/* Their colours: the last component, or for points with only two, their numbers. */
source cloud_values(const pane_input *in);
sample_request cloud_request(const pane_input *in, size_t capacity); /* for the totals of any component */

/* All of these need resident components. This one gives a stage that has its mode its cells, and overwrites
 * the sampler's bins. */
fsc_status cloud_measure(cloud *c, sampler *s, const pane_input *in, const look *l, stage *out);
/* Draws the region's points on a grid over the whole tile, once `values` has its range and units. */
fsc_status cloud_draw(cloud *c, painter_set *painters, const pane_input *in, const pane_summary *values,
                      const look *l, const stage *on);
/* Finds the point at a pixel of the tile, and puts its value in the totals. */
fsc_status cloud_probe(cloud *c, reduction *values, const pane_input *in, const stage *on,
                       const double pixel[2]);

#endif
