/* Pictures that take more than one reduction: colour images, angles, and surfaces with a height of their own.
 */
#ifndef FSC_BLEND_H
#define FSC_BLEND_H

#include "pane_input.h"
#include "reduction.h"
#include "sample/painter_set.h"

/* Zeroed is empty. Each is opened when it is first needed. */
typedef struct {
    reduction more[MOST_COMPONENTS - 1]; /* green, blue and alpha; or an angle's cosine and sine */
    reduction height;
    fsc_colours colours;
    number probes[MOST_COMPONENTS]; /* of a colour image */
} blend;

void blend_close(blend *b);

/* Two components as one source, under the input's mask. */
source blend_combine(const pane_input *in, int combine, const source *first, const source *second);

/* `main` takes the red, and the totals and range of all three. */
fsc_status blend_sample_colours(blend *b, reduction *main, const pane_input *in, sample_request request,
                                const look *l);
/* These two follow the last gather of `main`. The first comes before its finish. */
fsc_status blend_average_angles(blend *b, const reduction *main, const pane_input *in, painter_set *painters);
fsc_status blend_sample_height(blend *b, const reduction *main, const pane_input *in, const look *l,
                               const stage *on);

#endif
