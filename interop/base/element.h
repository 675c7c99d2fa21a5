/* The types of an array's elements, for host and device code. */
#ifndef FSC_ELEMENT_H
#define FSC_ELEMENT_H

#include <string.h>

#ifdef __CUDACC__
#define FSC_SHARED static __device__ __forceinline__
#else
#define FSC_SHARED static inline
#endif

/* In the order of fsc_type in view.h: the constant, NumPy's name and kind, and the size. */
#define FSC_EACH_TYPE(X)                                                                                     \
    X(FSC_F32, "float32", 'f', 4)                                                                            \
    X(FSC_F64, "float64", 'f', 8)                                                                            \
    X(FSC_F16, "float16", 'f', 2)                                                                            \
    X(FSC_I32, "int32", 'i', 4)                                                                              \
    X(FSC_U8, "uint8", 'u', 1)                                                                               \
    X(FSC_BF16, "bfloat16", 'V', 2)                                                                          \
    X(FSC_I8, "int8", 'i', 1)                                                                                \
    X(FSC_I16, "int16", 'i', 2)                                                                              \
    X(FSC_U16, "uint16", 'u', 2)                                                                             \
    X(FSC_U32, "uint32", 'u', 4)                                                                             \
    X(FSC_I64, "int64", 'i', 8)                                                                              \
    X(FSC_U64, "uint64", 'u', 8)

#define FSC_TYPE_CONSTANT(constant, name, kind, bytes) constant,
enum { FSC_EACH_TYPE(FSC_TYPE_CONSTANT) FSC_TYPES };

#define FSC_TOP_BIT (1ULL << 63)

/* The one NaN, in each width, that stands for a value known to be missing. Arithmetic never makes it. */
#define FSC_ABSENT 0x7FC0D1E5U
#define FSC_ABSENT_WIDE 0x7FF81A3CA0000000ULL

/* A wide type has values that float32 has not. */
FSC_SHARED int fsc_is_wide(int type)
{
    return type == FSC_F64 || type == FSC_I32 || type == FSC_U32 || type == FSC_I64 || type == FSC_U64;
}

FSC_SHARED float fsc_float_of_bits(unsigned bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FSC_SHARED int fsc_is_absent(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits == FSC_ABSENT;
}

FSC_SHARED double fsc_absent_wide(void)
{
    const unsigned long long bits = FSC_ABSENT_WIDE;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FSC_SHARED int fsc_is_absent_wide(double value)
{
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    return bits == FSC_ABSENT_WIDE;
}

FSC_SHARED float fsc_half_to_float(unsigned short half)
{
    const unsigned exponent = (half >> 10) & 31U, fraction = half & 1023U;
    float size = fsc_float_of_bits((exponent == 31 ? 255U : exponent + 112U) << 23 | fraction << 13);
    if (exponent == 0)
        size = (float)fraction * (1.0F / 16777216);
    return half >> 15 ? -size : size;
}

FSC_SHARED float fsc_narrow_element(int type, const void *at)
{
    switch (type) {
    case FSC_F32:
        return *(const float *)at;
    case FSC_F16:
        return fsc_half_to_float(*(const unsigned short *)at);
    case FSC_BF16:
        return fsc_float_of_bits((unsigned)*(const unsigned short *)at << 16);
    case FSC_I8:
        return (float)*(const signed char *)at;
    case FSC_I16:
        return (float)*(const short *)at;
    case FSC_U16:
        return (float)*(const unsigned short *)at;
    default:
        return (float)*(const unsigned char *)at;
    }
}

/* A wide element, exactly, as a key that sorts as the values do. */
FSC_SHARED unsigned long long fsc_wide_key(int type, const void *at)
{
    unsigned long long bits;
    if (type == FSC_I32)
        return (unsigned long long)(long long)*(const int *)at ^ FSC_TOP_BIT;
    if (type == FSC_U32)
        return *(const unsigned *)at;
    if (type != FSC_F64)
        return *(const unsigned long long *)at ^ (type == FSC_I64 ? FSC_TOP_BIT : 0);
    const double value = *(const double *)at;
    memcpy(&bits, &value, sizeof bits);
    return bits & FSC_TOP_BIT ? ~bits : bits | FSC_TOP_BIT;
}

#ifndef __CUDACC__
/* Holds any element exactly, 64-bit integers included; with MSVC, those beyond 2^53 are rounded. */
typedef long double number;

typedef struct {
    const char *name;
    char kind;
    int bytes;
} element_type;

extern const element_type element_types[FSC_TYPES];

number element_value(int type, const void *at);
number element_of_key(int type, unsigned long long key);

typedef struct {
    char text[40];
} number_text;
/* With the digits that it takes to tell the value from all others of its type. */
number_text element_format(int type, number value);
#endif

#endif
