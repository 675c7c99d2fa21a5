/* Reading a plain array, on the CPU and the GPU alike. */
#ifndef FSC_STRIDED_H
#define FSC_STRIDED_H

#include "base/element.h"
#include "language/runtime/fsc_abi.h"

#include <math.h>

typedef struct {
    const void *data;
    long long row_stride, column_stride; /* bytes */
    int type;
    int only_gaps; /* as a mask, it hides the cells where it is itself absent */
    /* Rows are counted on through the layers of a 3D array. These are 0 where that leaves them evenly spaced.
     */
    int layer_rows;
    long long layer_stride;
} fsc_layout;

/* What is made of an element and its counterpart in a second array. */
enum { FSC_ALONE, FSC_MAGNITUDE, FSC_ANGLE, FSC_COSINE, FSC_SINE, FSC_PRODUCT, FSC_COLUMN_NUMBER };

typedef struct {
    fsc_layout first, second;
    fsc_layout mask; /* if it has data, cells are absent where it is not 0 */
    int combine;
} fsc_strided;

/* Of the finite elements that were read, as in fsc_totals. */
typedef struct {
    unsigned long long high, low;
} fsc_extremes;

FSC_INLINE const void *fsc_element_at(const fsc_layout *array, int x, int y)
{
    const int z = array->layer_rows ? y / array->layer_rows : 0;
    return (const char *)array->data + z * array->layer_stride +
           (y - z * array->layer_rows) * array->row_stride + x * array->column_stride;
}

FSC_INLINE double fsc_number_of(int type, const void *at)
{
    switch (type) {
    case FSC_F64:
        return *(const double *)at;
    case FSC_I32:
        return *(const int *)at;
    case FSC_U32:
        return *(const unsigned *)at;
    case FSC_I64:
        return (double)*(const long long *)at;
    case FSC_U64:
        return (double)*(const unsigned long long *)at;
    default: {
        const float value = fsc_narrow_element(type, at);
        return fsc_is_absent(value) ? fsc_absent_wide() : value;
    }
    }
}

FSC_INLINE double fsc_number_at(const fsc_layout *array, int x, int y)
{
    return fsc_number_of(array->type, fsc_element_at(array, x, y));
}

FSC_INLINE int fsc_is_masked(const fsc_layout *mask, int x, int y)
{
    if (!mask->data)
        return 0;
    if (mask->type == FSC_F32 && !mask->only_gaps)
        return *(const float *)fsc_element_at(mask, x, y) != 0;
    const double value = fsc_number_at(mask, x, y);
    return mask->only_gaps ? fsc_is_absent_wide(value) : value != 0;
}

FSC_INLINE int fsc_is_derived(const fsc_strided *array)
{
    return array->combine != FSC_ALONE || array->mask.data;
}

/* The type of what fsc_cell_at points to. */
FSC_INLINE int fsc_cell_type(const fsc_strided *array)
{
    if (!fsc_is_derived(array))
        return array->first.type;
    return fsc_is_wide(array->first.type) || fsc_is_wide(array->second.type) ||
                   array->combine == FSC_COLUMN_NUMBER
               ? FSC_F64
               : FSC_F32;
}

FSC_INLINE double fsc_derive(const fsc_strided *array, int x, int y)
{
    if (fsc_is_masked(&array->mask, x, y))
        return fsc_absent_wide();
    if (array->combine == FSC_COLUMN_NUMBER)
        return x;
    const double a = fsc_number_at(&array->first, x, y);
    if (array->combine == FSC_ALONE)
        return a;
    const double b = fsc_number_at(&array->second, x, y);
    if (fsc_is_absent_wide(a) || fsc_is_absent_wide(b))
        return fsc_absent_wide();
    if (array->combine == FSC_PRODUCT)
        return a * b;
    if (a * 0 + b * 0 != 0)
        return fabs(a) + fabs(b);
    const int wide = fsc_cell_type(array) == FSC_F64;
    if (array->combine == FSC_ANGLE)
        return wide ? atan2(b, a) : atan2f((float)b, (float)a);
    const double size = wide ? hypot(a, b) : sqrt(a * a + b * b);
    if (array->combine == FSC_MAGNITUDE)
        return size;
    return size > 0 ? (array->combine == FSC_COSINE ? a : b) / size : 0;
}

typedef union {
    float narrow;
    double wide;
} fsc_slot;

/* The element itself, or what is derived from it, which goes in the slot. */
FSC_INLINE const void *fsc_cell_at(const fsc_strided *array, int x, int y, fsc_slot *slot)
{
    if (!fsc_is_derived(array))
        return fsc_element_at(&array->first, x, y);
    const double value = fsc_derive(array, x, y);
    if (fsc_cell_type(array) == FSC_F64)
        slot->wide = value;
    else if (fsc_is_absent_wide(value))
        slot->narrow = fsc_float_of_bits(FSC_ABSENT);
    else
        slot->narrow = value * 0 == 0 ? fsc_saturate(value) : (float)value;
    return slot;
}

/* A wide element takes its units before it becomes a float, or its detail would be gone. */
FSC_INLINE float fsc_wide_element(int type, const void *at, fsc_units units, fsc_extremes *seen)
{
    const unsigned long long key = fsc_wide_key(type, at), lower_half = 0xFFFFFFFFULL;
    double shifted;
    if (type == FSC_F64) {
        const double value = *(const double *)at;
        if (value * 0 != 0)
            return fsc_is_absent_wide(value) ? fsc_float_of_bits(FSC_ABSENT) : (float)value;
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
    int first_row; /* of the array */
} fsc_target;

FSC_INLINE void fsc_convert_cell(const fsc_layout *from, const fsc_target *to, int x, int y)
{
    const void *at = fsc_element_at(from, x, to->first_row + y);
    const fsc_units plain = {0, 1};
    fsc_extremes unused = {0, 0};
    const float value = from->type == FSC_F64     ? (float)*(const double *)at
                        : fsc_is_wide(from->type) ? fsc_wide_element(from->type, at, plain, &unused)
                                                  : fsc_narrow_element(from->type, at);
    /* A CPU would spread an absent value's own bits through a field, and the blow-up would pass for a gap. */
    to->first[y * to->pitch + x] = fsc_is_absent(value) ? fsc_float_of_bits(0x7FC00000U) : value;
}

#endif
