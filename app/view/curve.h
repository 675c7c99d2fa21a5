/* Values along a line, with no more points than a chart can show. Each point keeps the extremes of the values
 * that it stands for. */
#ifndef FSC_CURVE_H
#define FSC_CURVE_H

#include "sample/sampler.h"

typedef struct {
    number low, mean, high; /* of the finite values; `mean` is NaN if there are none */
    double x;
    bool has_gap, has_blank; /* some are not finite; some are absent, and the rest finite */
} curve_point;

/* Zeroed is empty. */
typedef struct {
    curve_point *points;
    int count;
} curve;

/* From the bins that a request has just gathered, in one row or one column. x is in cells. */
fsc_status curve_read(curve *c, const sampler *s, const sample_request *gathered, int axis);

#define HISTORY_POINTS 256

/* A curve that grows for ever, by merging its points in pairs. Zeroed is empty. */
typedef struct {
    curve_point points[HISTORY_POINTS];
    long long finite[HISTORY_POINTS]; /* values, behind each */
    int count, merges;
    long long in_last; /* values behind the last point */
    long long added;
    double first_x, last_x, last;
} history;

void history_add(history *h, double x, double value); /* x must rise */

#endif
