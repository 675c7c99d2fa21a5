/* An array in an open file of any format, and how part of it becomes data. */
#ifndef FSC_GRID_H
#define FSC_GRID_H

#include "selection.h"
#include "spec.h"

#define MOST_MISSING 8

/* What stored numbers stand for. Zeroed, they stand for themselves. */
typedef struct {
    number missing[MOST_MISSING]; /* these become NaN, as does what is outside the valid range */
    int missing_count;
    bool has_low, has_high;
    number low, high;
    bool scaled, in_float; /* the second: all of the arithmetic is float32 */
    double scale, offset;
} packing;

typedef struct {
    char name[OS_PATH_MAX]; /* with its member, for messages */
    char axis_names[256];   /* or empty */
    array_shape shape;
    int type;
    bool transposed; /* its last two axes are stored the other way round, and `shape` is as stored */
    bool is_complex; /* each item is two numbers of that type */
    packing packing;
    /* Writes the selection densely, in that type and this machine's byte order. It is never empty. */
    fsc_status (*read)(void *file, const selection *s, void *to, failure *why);
    void *file;
} grid;

fsc_status grid_load(const grid *g, const char *index, data *out, failure *why);

/* The arrays of a file that holds several. It starts zeroed. */
typedef struct {
    char list[3000];
    int count, grids, numeric, unopened;
    char last_grid[1024], last_numeric[1024];
} catalogue;

/* `type` is -1 for what cannot be shown, and `shape` NULL for what cannot be opened. An `auxiliary` one is
 * listed, but never chosen over a grid. */
void catalogue_add(catalogue *c, const char *name, const array_shape *shape, int type, bool auxiliary);
/* The only grid, or else the only array of numbers. If the spec names a member, that has not been found. */
fsc_status catalogue_choose(catalogue *c, const spec_parts *spec, const char **member, failure *why);

int element_type_of(char kind, size_t bytes); /* NumPy's kind; -1 if there is none */

#endif
