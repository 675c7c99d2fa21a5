/* Reading a plain array, on the CPU and the GPU alike. */
#ifndef FSC_STRIDED_H
#define FSC_STRIDED_H

#include "base/element.h"
#include "language/runtime/fsc_abi.h"

typedef struct {
    const void *data;
    long long row_stride, column_stride; /* bytes */
    int type;
} fsc_strided;

/* Of the finite elements that were read, as in fsc_totals. */
typedef struct {
    unsigned long long high, low;
} fsc_extremes;

FSC_INLINE const void *fsc_element_at(const fsc_strided *array, int x, int y)
{
    return (const char *)array->data + y * array->row_stride + x * array->column_stride;
}

/* A wide element takes its units before it becomes a float, or its detail would be gone. */
FSC_INLINE float fsc_wide_element(int type, const void *at, fsc_units units, fsc_extremes *seen)
{
    const unsigned long long key = fsc_wide_key(type, at), lower_half = 0xFFFFFFFFULL;
    double shifted;
    if (type == FSC_F64) {
        const double value = *(const double *)at;
        if (value * 0 != 0)
            return (float)value;
        shifted = value - units.origin;
    } else if (type == FSC_I32 || type == FSC_U32) {
        shifted = (type == FSC_I32 ? (double)*(const int *)at : (double)key) - units.origin;
    } else {
        /* A double holds either half exactly. */
        const unsigned long long upper = key & ~lower_half;
        shifted = (type == FSC_I64 ? (double)(long long)(upper ^ FSC_TOP_BIT) : (double)upper) - units.origin;
        shifted += (double)(unsigned)(key & lower_half);
    }
    seen->high = key > seen->high ? key : seen->high;
    seen->low = ~key > seen->low ? ~key : seen->low;
    return fsc_saturate(shifted * units.scale);
}

/* Dense rows of floats, `pitch` apart. */
typedef struct {
    float *first;
    long long pitch;
    int width, height;
} fsc_target;

FSC_INLINE void fsc_convert_cell(const fsc_strided *from, const fsc_target *to, int x, int y)
{
    const void *at = fsc_element_at(from, x, y);
    const fsc_units plain = {0, 1};
    fsc_extremes unused = {0, 0};
    to->first[y * to->pitch + x] = from->type == FSC_F64 ? (float)*(const double *)at
                                   : fsc_is_wide(from->type)
                                       ? fsc_wide_element(from->type, at, plain, &unused)
                                       : fsc_narrow_element(from->type, at);
}

#endif
