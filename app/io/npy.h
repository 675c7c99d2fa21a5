/* NumPy's .npy format, versions 1 to 3. */
#ifndef FSC_NPY_H
#define FSC_NPY_H

#include "array.h"

#include <stdio.h>

typedef struct {
    size_t (*read)(void *from, void *to, size_t bytes); /* returns how many it could */
    void *from;
    uint64_t remaining; /* the most that can follow */
    const char *name;
    const char *index; /* the part to load, as for selection_read; NULL or empty for all */
    FILE *seekable;    /* `from` again, if it is a file */
} npy_stream;

typedef struct {
    char descr[24]; /* such as "<f4"; "structured" for a list of fields */
    char kind;
    size_t item_bytes;
    bool big_endian, fortran;
    array_shape shape;
} npy_header;

npy_stream npy_stream_of_file(FILE *file, uint64_t bytes, const char *name, const char *index);
fsc_status npy_read_header(npy_stream *in, npy_header *header, failure *why);
fsc_status npy_read_bytes(npy_stream *in, void *to, size_t bytes, failure *why);
fsc_status npy_load(npy_stream *in, data *out, failure *why); /* free out->values, after a failure too */
fsc_status npy_load_values(npy_stream *in, const npy_header *h, data *out,
                           failure *why); /* after the header */

#define NPY_HEADER_BYTES 128
void npy_make_header(char out[NPY_HEADER_BYTES], const char *descr, const array_shape *shape);

/* Floats that may live elsewhere, such as on the GPU, and are fetched a few rows at a time. */
typedef struct {
    array_shape shape;
    const float *values; /* or, if that is NULL: */
    fsc_status (*fetch)(void *from, long long first_row, long long rows, float *to);
    void *from;
} float_array;

/* Reads a float_array from start to end. */
typedef struct {
    const float_array *array;
    long long next_row;
    float *buffer; /* free() it */
} float_cursor;
fsc_status float_cursor_next(float_cursor *c, const void **bytes,
                             size_t *count); /* a count of 0 is the end */

fsc_status npy_write(const char *path, const float_array *array, failure *why);

#endif
