/* Finding the values of given ranks, a digit of their keys at a time. The CPU and the GPU share this. */
#ifndef FSC_RANKS_H
#define FSC_RANKS_H

#include "strided.h"

#define FSC_RANKS 4 /* two percentiles, each between two values */
#define FSC_DIGIT_BITS 11
#define FSC_DIGITS (1 << FSC_DIGIT_BITS)
#define FSC_NOT_POSITIVE (FSC_RANKS * FSC_DIGITS) /* the last of the counts */
#define FSC_COUNTS (FSC_NOT_POSITIVE + 1)

/* One pass counts the digits that follow each prefix. Of equal prefixes, only the first is counted. */
typedef struct {
    int width, height;
    int positive_only;
    int shift, bits; /* of the digit */
    unsigned long long prefixes[FSC_RANKS];
    unsigned long long *counts;
} fsc_counting;

/* Which count an element adds to; -1 for none. A narrow element's key is the top half of the 64 bits. */
FSC_INLINE int fsc_count_for(const fsc_strided *array, const fsc_counting *c, int x, int y)
{
    fsc_slot slot;
    const void *at = fsc_cell_at(array, x, y, &slot);
    const int type = fsc_cell_type(array);
    unsigned long long key, zero = type == FSC_U32 || type == FSC_U64 ? 0 : FSC_TOP_BIT;
    if (fsc_is_wide(type)) {
        if (type == FSC_F64 && *(const double *)at * 0 != 0)
            return -1;
        key = fsc_wide_key(type, at);
    } else {
        const float value = fsc_narrow_element(type, at);
        unsigned bits;
        if (!fsc_finite(value))
            return -1;
        memcpy(&bits, &value, sizeof bits);
        key = (unsigned long long)(bits >> 31 ? ~bits : bits | 0x80000000U) << 32;
    }
    if (c->positive_only && key <= zero)
        return FSC_NOT_POSITIVE;
    key >>= c->shift;
    FSC_UNROLL
    for (int rank = 0; rank < FSC_RANKS; rank++)
        if (key >> c->bits == c->prefixes[rank])
            return rank * FSC_DIGITS + (int)(key & ((1U << c->bits) - 1));
    return -1;
}

#endif
