/* A 3D array as a volume, an isosurface or three slices. */
#ifndef FSC_VOLUME_H
#define FSC_VOLUME_H

#include "lens.h"
#include "reduction.h"
#include "sample/solid_copy.h"

/* Zeroed is empty. */
typedef struct {
    solid_copy copy;
    scratch tints, found, picked;
    fsc_tint sent[FSC_TINTS];
    fsc_cast job;
    number level;                                    /* of the isosurface */
    fsc_mark marks[FSC_MARK_KINDS * FSC_MOST_MARKS]; /* lone cells, to be drawn over the picture */
    int mark_count;
    int pointed[3]; /* the cell under the pointer */
} volume;

void volume_close(volume *v, const device *d);
void volume_shape_stage(const source *cells, const look *l, stage *out);
int volume_cut(const look *l, int axis, int cells); /* the cell that a slice goes through */

/* Makes the job ready to cast on the summary's grid. `cells` is resident, and may have a mask. */
fsc_status volume_aim(volume *v, painter_set *painters, const source *cells, const pane_summary *values,
                      const look *l, const stage *on);
/* Finds the cell that is seen at a pixel of the tile, and puts its value in the totals. */
fsc_status volume_probe(volume *v, painter_set *painters, reduction *values, const source *cells,
                        const look *l, const stage *on, const double pixel[2]);
void volume_project_mark(const fsc_mark *mark, const lens *through, const stage *on, double pixel[2]);
bool volume_has_cells_under_a_pixel(const volume *v); /* at the middle of the box */

#endif
