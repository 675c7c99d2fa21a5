/* `bench`: the product's own code beside fair baselines, in one run. */
#ifndef FSC_BENCH_H
#define FSC_BENCH_H

#include "io/json.h"
#include "run/console.h"
#include "run/settings.h"
#include "view/viewer.h"

typedef struct {
    const run_settings *settings; /* only the path is taken from them */
    reporter reporter;
    const char *suite;
    const char *only; /* the one field of the stencil suite, or NULL */
    cJSON *results;
    char device[128], renderer[160];
    bool json, quick; /* quick: small sizes, to test the benchmark itself */
    bool wrong;
} bench;

/* One way of doing a case. */
typedef struct {
    const char *name;
    fsc_status (*once)(void *context); /* returns when the work is done */
    void *context;
    double work; /* units of the rate in one call; 0 to report milliseconds */
    const char *unit;
    double seconds; /* that bench_sustain runs it for */
    double samples[400];
} contender;

/* Warms each up, then times them in turn, so that all meet the same clocks and neighbours. The last is the
 * baseline that ratios refer to. */
fsc_status bench_race(bench *b, const char *name, contender *contenders, int count, int rounds);
/* Runs each alone and without a pause, and times the later part. By then a GPU has reached its power limit,
 * and has the clock that a long run gets. */
fsc_status bench_sustain(bench *b, const char *name, contender *contenders, int count);
void bench_add(bench *b, const char *name, const char *variant, const char *unit, const double quartiles[3],
               double ratio);
void bench_verify(bench *b, const char *name, bool correct);
fsc_status bench_open_display(bench *b, display *d);
/* A built-in field, or one of assets/bench. The caller closes both, even after a failure.
 * FSC_ERROR_UNAVAILABLE, where there is no compiler for it, has had a note and no diagnostic. */
fsc_status bench_open_field(const display *d, const char *name, const int size[3], equation **e, field **f);
fsc_status bench_roughen(const device *d,
                         field *f); /* paints strokes all over, so that no large part is constant or zero */

fsc_status bench_transfer(bench *b);
fsc_status bench_frame(bench *b);
fsc_status bench_stencil(bench *b);

#endif
