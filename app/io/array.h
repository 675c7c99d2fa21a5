/* An array that was read from a file. */
#ifndef FSC_IO_ARRAY_H
#define FSC_IO_ARRAY_H

#include "base/element.h"
#include "base/support.h"

#include <math.h>

#define MAX_AXES 32
#define DATA_MAX_SIDE 2000000000

typedef struct {
    int axes;
    uint64_t length[MAX_AXES];
} array_shape;

/* What becomes of an array as float32. */
typedef struct {
    size_t overflowed; /* finite values that are too large for it */
    bool coarse;       /* it rounds some by over a thousandth of their range */
    size_t pages;      /* of a TIFF, left out in any type for being unlike its first */
} float_loss;

typedef enum { AS_FLOAT32, AS_EXACT } data_precision;

/* What an array is read as. DATA_NUMBERS is DATA_REALS, or else complex ones, with two components.
 * DATA_SOLIDS are 3D arrays, each of which is one slice. */
typedef enum { DATA_REALS, DATA_SOLIDS, DATA_NUMBERS, DATA_COLOURS, DATA_VECTORS, DATA_POINTS } data_kind;

typedef struct {
    data_precision precision; /* these three are set before loading */
    data_kind kind;
    array_shape indexed; /* what the index was written for, if that is another array; then this one, whole */
    int type;            /* FSC_F32, unless that would not be exact enough */
    void *values;        /* (slices, height, width); free() it */
    int slices, height, width; /* points are one row */
    int components; /* of each cell, side by side; or if `planar`, one whole picture after another */
    int layers;     /* of a solid, whose `height` counts the rows of them all; otherwise 0 */
    bool planar, is_complex;
    bool was_whole; /* integers, in the file */
    float_loss loss;
    array_shape stored; /* the shape in the file */
    bool is_part;       /* or is raw: a .npy of it would not stand in for the file */
} data;

size_t data_slice_values(const data *d);
const void *data_element(const data *d, size_t index);

/* If the array was stored as (channels, H, W), takes it so, even where H or W is 1. */
bool data_as_channels(data *d, int channels);

/* Both set the shape from d->stored. The second also allocates the values of d->type. */
fsc_status data_choose_sides(data *d, const char *name, failure *why);
fsc_status data_allocate(data *d, const char *name, failure *why);

/* Of the finite values so far that float32 has a place for. */
typedef struct {
    number low, high, worst_error;
} rounding;
#define ROUNDING_START ((rounding){INFINITY, -INFINITY, 0})

void data_narrow(int type, const void *items, size_t count, float *out, rounding *r, float_loss *loss);

typedef struct {
    char text[96];
} shape_text;
shape_text shape_format(const array_shape *shape); /* as NumPy prints it */

/* Deflate cannot shrink anything by more than this, which bounds what a compressed file can truly hold. */
#define DEFLATE_MAX_RATIO 1032

#endif
