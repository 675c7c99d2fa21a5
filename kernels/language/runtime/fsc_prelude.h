/* The words that a field file is written in; docs/fields.md describes them. preamble.c defines the FSC_
 * macros used here, and translate.c puts the file's text between this header and fsc_cell.h. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
/* Threading turns an equation's conditions into branches that cannot be vectorised. */
#pragma GCC optimize("no-thread-jumps", "fp-contract=off", "no-math-errno", "no-trapping-math")
#endif

#include "fsc_abi.h"

#ifdef __CUDACC__
/* These are long, and a fused kernel would inline them hundreds of times, taking a minute to compile. */
#define FSC_OUTLINE(name, parameters, ...)                                                                   \
    static __device__ __noinline__ float fsc_##name parameters                                               \
    {                                                                                                        \
        return name(__VA_ARGS__);                                                                            \
    }
FSC_OUTLINE(sinf, (float a), a)
FSC_OUTLINE(cosf, (float a), a)
FSC_OUTLINE(tanf, (float a), a)
FSC_OUTLINE(powf, (float a, float b), a, b)
#define sinf(a) fsc_sinf(a)
#define cosf(a) fsc_cosf(a)
#define tanf(a) fsc_tanf(a)
#define powf(a, b) fsc_powf(a, b)
#if __CUDACC_VER_MAJOR__ < 12 /* which has templates of these names */
#define surface fsc_surface
#define texture fsc_texture
#endif
#else
#include <math.h>
#include <stdbool.h>
#endif

/* fminf and fmaxf are library calls on the CPU, which would keep the loop from being vectorised. */
#ifdef __CUDACC__
#define fsc_min fminf
#define fsc_max fmaxf
#else
FSC_INLINE float fsc_min(float a, float b)
{
    return (a < b) | (b != b) ? a : b;
}

FSC_INLINE float fsc_max(float a, float b)
{
    return (a > b) | (b != b) ? a : b;
}
#endif

/* Single precision, whatever the arguments' types. */
#define sin(a) sinf(a)
#define cos(a) cosf(a)
#define tan(a) tanf(a)
#define asin(a) asinf(a)
#define acos(a) acosf(a)
#define atan(a) atanf(a)
#define atan2(a, b) atan2f(a, b)
#define sinh(a) sinhf(a)
#define cosh(a) coshf(a)
#define tanh(a) tanhf(a)
#define exp(a) expf(a)
#define log(a) logf(a)
#define pow(a, b) powf(a, b)
#define sqrt(a) sqrtf(a)
#define hypot(a, b) hypotf(a, b)
#define floor(a) floorf(a)
#define ceil(a) ceilf(a)
#define round(a) roundf(a)
#define fmod(a, b) fmodf(a, b)
#define fabs(a) fabsf(a)
#define fmin(a, b) fsc_min(a, b)
#define fmax(a, b) fsc_max(a, b)
#define fma(a, b, c) fmaf(a, b, c)

#define FSC_X(index, name) float name;
typedef struct {
    FSC_EACH_PLANE(FSC_X)
} fsc_cell;
#undef FSC_X

#define FSC_Z_REACH (FSC_3D ? FSC_REACH : 0)

/* Only what the block reads is set. Members that the macros below name have our prefix, since those are
 * expanded among the file's own macros. */
typedef struct {
    fsc_cell fsc_at[2 * FSC_Z_REACH + 1][2 * FSC_REACH + 1][2 * FSC_REACH + 1];
} fsc_patch;

typedef struct {
    unsigned fsc_seed, draws;
    bool out_of_reach;        /* an AT went past FSC_REACH */
    unsigned long long given; /* as in fsc_pass; 0 outside INIT */
} fsc_call;

#define FSC_NEAR(patch, dx, dy, dz) (patch)->fsc_at[FSC_Z_REACH + (dz)][FSC_REACH + (dy)][FSC_REACH + (dx)]
#define FSC_CENTRE(patch) FSC_NEAR(patch, 0, 0, 0)

/* Each mention of `next` puts back what is given, so that INIT reads the data, and not what it wrote there.
 */
FSC_INLINE fsc_cell *fsc_with_given(fsc_cell *cell, const fsc_patch *patch, const fsc_call *call)
{
#define FSC_X(index, name)                                                                                   \
    if (call->given >> (index)&1)                                                                            \
        cell->name = FSC_CENTRE(patch).name;
    if (call->given) {
        FSC_EACH_CHANNEL(FSC_X)
        FSC_EACH_INPUT(FSC_X)
    }
#undef FSC_X
    return cell;
}

/* An offset as an index into the patch. For a constant, all of this folds away. */
FSC_INLINE int fsc_reach(fsc_call *call, long long offset)
{
    const bool within = offset >= -FSC_REACH && offset <= FSC_REACH;
    call->out_of_reach |= !within;
    return within ? (int)offset + FSC_REACH : FSC_REACH;
}

FSC_INLINE float fsc_checked_value(const fsc_call *call, float value)
{
#ifdef __CUDACC__
    return call->out_of_reach ? __uint_as_float(FSC_OUT_OF_REACH) : value;
#else
    const union {
        unsigned bits;
        float value;
    } mark = {FSC_OUT_OF_REACH};
    return call->out_of_reach ? mark.value : value;
#endif
}

FSC_INLINE bool fsc_is_out_of_reach(float value)
{
#ifdef __CUDACC__
    return __float_as_uint(value) == FSC_OUT_OF_REACH;
#else
    const union {
        float value;
        unsigned bits;
    } cell = {value};
    return cell.bits == FSC_OUT_OF_REACH;
#endif
}

FSC_INLINE unsigned fsc_mix(unsigned bits)
{
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6BU; /* the multipliers are MurmurHash3's */
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35U;
    return bits ^ (bits >> 16);
}

FSC_INLINE float fsc_noise(unsigned key, int i, int j)
{
    unsigned bits = fsc_mix(fsc_mix(fsc_mix(key + 0x9E3779B9U) + (unsigned)j) ^ (unsigned)i * 0x9E3779B1U);
    return (float)(int)(bits >> 8) * (1.0F / 16777216);
}

FSC_INLINE float fsc_random(fsc_call *call, int x, int y, long long step)
{
    unsigned key = fsc_mix(fsc_mix(call->fsc_seed) + ++call->draws) + (unsigned)(step >> 32);
    return fsc_noise(fsc_mix(key) + (unsigned)step, x, y);
}

/* Only a 3D field takes these names. */
#if FSC_3D
#define FSC_SCOPE_OF_3D , const int z, const int depth
#else
#define FSC_SCOPE_OF_3D
#endif
/* RANDOM has its own copy of the place and the step, because a block may give their names to variables. */
#define FSC_SCOPE                                                                                            \
    const fsc_patch *fsc_near, fsc_call *fsc_this_call, const int fsc_random_x, const int fsc_random_y,      \
        const long long fsc_random_step, const int x, const int y, const int width, const int height,        \
        const long long step FSC_SCOPE_OF_3D FSC_NAMED_ARGUMENTS

#define CHANNELS(...)
#define PARAM(...)
#define DEFAULT(...)
#define CELL fsc_cell
#define HELPER FSC_INLINE
#define INIT FSC_INLINE void fsc_user_init(fsc_cell *fsc_next, FSC_SCOPE)
#define STEP FSC_INLINE void fsc_user_step(fsc_cell *fsc_next, FSC_SCOPE)
#define SHOW(name) FSC_INLINE float fsc_user_show_##name(FSC_SCOPE)
#define BRUSH FSC_INLINE void fsc_user_brush(fsc_cell *fsc_next, const float strength, FSC_SCOPE)

/* A file that does not use these declarations may have its own meaning for their words. */
#if FSC_INPUTS
#define INPUT(...)
#endif
#if FSC_HAS_REACH
#define REACH(...)
#endif
#if FSC_HAS_DIMENSIONS
#define DIMENSIONS(...)
#endif
#if FSC_LETS
#define LET(name) FSC_INLINE float fsc_user_let_##name(FSC_SCOPE)
#endif
#ifdef FSC_HAS_MEASURE
#define MEASURE(name, reduction) FSC_INLINE float fsc_user_measure_##name(FSC_SCOPE)
#endif
#ifdef FSC_HAS_PROBE
#define PROBE(name, quantity, ...)                                                                           \
    FSC_INLINE void fsc_user_probe_##name(double *fsc_place, FSC_SCOPE)                                      \
    {                                                                                                        \
        fsc_set_place(fsc_place, __VA_ARGS__ FSC_LAST_OF_PLACE);                                             \
    }
#if FSC_3D
#define FSC_LAST_OF_PLACE
#else
#define FSC_LAST_OF_PLACE , 0
#endif
FSC_INLINE void fsc_set_place(double *place, double column, double row, double layer)
{
    place[0] = column;
    place[1] = row;
    place[2] = layer;
}
#endif

#define next (*fsc_with_given(fsc_next, fsc_near, fsc_this_call))
/* The | refuses an offset that is no integer, and the & a LAP of anything but a name. */
#define FSC_INDEX(offset) fsc_reach(fsc_this_call, (offset) | 0)
#if FSC_3D
#define AT(dx, dy, dz) (fsc_near->fsc_at[FSC_INDEX(dz)][FSC_INDEX(dy)][FSC_INDEX(dx)])
#define LAP(c)                                                                                               \
    ((void)&(AT(0, 0, 0).c), fmaf(-6.0F, AT(0, 0, 0).c,                                                      \
                                  (AT(-1, 0, 0).c + AT(1, 0, 0).c) + (AT(0, -1, 0).c + AT(0, 1, 0).c) +      \
                                      (AT(0, 0, -1).c + AT(0, 0, 1).c)))
#define NOISE(i, j, k) fsc_noise(fsc_mix(fsc_this_call->fsc_seed) + (unsigned)(int)(k), i, j)
#else
#define AT(dx, dy) (fsc_near->fsc_at[0][FSC_INDEX(dy)][FSC_INDEX(dx)])
#define LAP(c)                                                                                               \
    ((void)&(AT(0, 0).c), fmaf(-4.0F, AT(0, 0).c, (AT(-1, 0).c + AT(1, 0).c) + AT(0, -1).c + AT(0, 1).c))
#define NOISE(i, j) fsc_noise(fsc_this_call->fsc_seed, i, j)
#endif
#define RANDOM() fsc_random(fsc_this_call, fsc_random_x, fsc_random_y, fsc_random_step)
#define PI 3.14159265358979F
