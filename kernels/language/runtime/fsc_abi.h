/* What the host passes to a compiled equation. NVRTC compiles this folder too, so it includes no system
 * header.
 */
#ifndef FSC_ABI_H
#define FSC_ABI_H

#define FSC_MAX_CHANNELS 32
#define FSC_MAX_INPUTS 16
#define FSC_MAX_LETS 64
#define FSC_MAX_REACH 4 /* of an AT */
#define FSC_MAX_SPAN (2 * FSC_MAX_REACH + 1)
#define FSC_MAX_PARAMS 32
#define FSC_OUT_OF_REACH 0x7FC0A7A7U /* the NaN of a cell whose equation went past its reach */

#ifdef __CUDACC__
#define FSC_INLINE static __device__ __forceinline__
#define FSC_UNROLL _Pragma("unroll")
#define FSC_NO_UNROLL _Pragma("unroll 1")
#define FSC_ONE_LOAD __align__(16)
#elif defined(_MSC_VER)
#define FSC_INLINE static __forceinline
#define FSC_UNROLL
#define FSC_NO_UNROLL
#define FSC_ONE_LOAD
#else
#define FSC_INLINE static inline __attribute__((always_inline, unused))
#define FSC_UNROLL _Pragma("GCC unroll 16")
#define FSC_NO_UNROLL
#define FSC_ONE_LOAD
#endif

/* The depths that fused kernels are built for; a run of steps is made up of them. */
#define FSC_DEPTHS(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12)
/* The columns that a strip gives up on each side, where a pass reaches so far and a lane owns so many. */
#define FSC_HALO(reach, columns) (((reach) + (columns)-1) / (columns) * (columns))

/* One pass over the state, which is planar: in[channel * plane + row * pitch + x]. The layers of a 3D field
 * follow each other as rows, so whatever does not look at neighbours can take it for a tall 2D one. */
typedef struct {
    const float *in;
    float *out;
    const float *inputs, *stages; /* laid out alike; `stages` holds the LETs for all but the fused kernels */
    long long pitch, plane;
    long long step;           /* steps done so far */
    unsigned long long given; /* for INIT: a bit for each channel and input that has its start already */
    int width, height;        /* the second counts all rows */
    int layer_height, depth;  /* in 2D, `height` again and 0 */
    int clamp;
    unsigned seed;
    int shown; /* a quantity or a block, as equation_info.h numbers them */
    float params[FSC_MAX_PARAMS];
} fsc_pass;

/* A rectangle of equal tiles, each of which is one warp's work in a fused kernel. */
typedef struct {
    int tiles;
    int first_strip, strips;
    int top, bottom, rows;
    int edge; /* they meet a clamped edge, or wrap around out of alignment, and take the slower code */
} fsc_band;

#define FSC_BANDS 5 /* four sides and the middle */
typedef struct {
    fsc_band bands[FSC_BANDS];
} fsc_tiling;

/* A fused pass in 3D: each block of threads walks through so many layers of one tile. */
#define FSC_LANES 16 /* threads across a tile */
typedef struct {
    int strips, bands, cuts, layers;
    int cap; /* the layers at each clamped end, which have blocks of their own after those of the cuts */
} fsc_tiling_3d;

typedef struct {
    int x, y, width, height;
} fsc_region;

/* A round brush dragged along a segment, in cells from the corner of `box`. */
typedef struct {
    fsc_region box;
    float x0, y0, x1, y1, radius, ink;
} fsc_stroke;

/* Bins and vertices hold (value - origin) * scale, so that float32 keeps the detail of any data. */
typedef struct {
    double origin, scale;
} fsc_units;

/* The cells behind one vertex. The first three are of the finite cells; if there are none, `mean` is NaN or
 * infinite. */
typedef struct FSC_ONE_LOAD {
    float low, high, mean;
    /* The share of its cells that are NaN or infinite. If there are none, minus the share that are absent. */
    float missing;
} fsc_bin;

/* All but the count and the probes are maxima over unsigned keys, so that zeroed means empty. */
typedef struct {
    unsigned high, low; /* fsc_order() of the largest finite value, and its complement for the smallest */
    unsigned long long wide_high, wide_low, wide_probe; /* the same for a wide type, as fsc_wide_key() */
    unsigned long long not_finite, absent;              /* values; the first counts the second too */
    /* The complement of y * width + x, for the first cell whose state is not finite. */
    unsigned long long bad;
    /* The complement of the first sample of the pick ray that is under the surface. */
    unsigned long long pick;
    float probe;
} fsc_totals;

/* Reduces a region to columns x rows bins. */
typedef struct {
    fsc_region region;
    int columns, rows;
    int lanes;  /* threads that share a bin: a power of two up to 32 */
    int width;  /* of the whole source */
    int counts; /* its values that are not finite go into the totals */
    fsc_units units;
    fsc_bin *bins; /* NULL to get only the totals */
    fsc_totals *totals;
    fsc_totals *next_totals; /* are zeroed for the next gather, which saves it a launch */
    int probe_x, probe_y;    /* a cell whose value is wanted; probe_x < 0 for none */
} fsc_gather;

typedef enum { FSC_BY_SUM, FSC_BY_MEAN, FSC_BY_MIN, FSC_BY_MAX, FSC_BY_RMS, FSC_BY_PROBE } fsc_reduction;

/* A measure cuts the rows into runs, and deals them out to `parts`, whose number depends on the size alone.
 * So its additions are always in the same order. A probe leaves its value, x, y and z instead. */
#define FSC_RUN 1024
typedef struct {
    double *partials;
    fsc_reduction reduction;
    int parts;
} fsc_measuring;

/* The first plane of some, at the rows from y - FSC_MAX_REACH on. Only those within reach are set. */
typedef struct {
    const float *row[FSC_MAX_SPAN];
    long long plane;
} fsc_rows;

/* The cells [first, first + count) of row y, which are written from out[0]. */
typedef struct {
    fsc_rows state, inputs, stages;
    float *out;
    long long out_plane;
    long long step;
    int y, z, first, count;
    long long layer[FSC_MAX_SPAN]; /* in 3D, from a row to the same one at z - FSC_MAX_REACH and on */
} fsc_span;

/* An equation built for the CPU. The host supplies the threads and the boundary rows. `init` writes the
 * channels, or the input that the pass names; `show` writes the SHOW, LET or MEASURE that it names. */
typedef void (*fsc_sweep)(const fsc_pass *, const fsc_span *);
typedef struct {
    fsc_sweep init, step, show;
    void (*brush)(const fsc_pass *, const fsc_stroke *);
    void (*probe)(const fsc_pass *, double *results);
} fsc_cpu_code;

/* The first cell of bin `index`, when `cells` are shared among `bins`. */
FSC_INLINE int fsc_bin_start(int index, int cells, int bins)
{
    if (cells < 65536)
        return (int)((unsigned)index * (unsigned)cells / (unsigned)bins);
    return (int)((long long)index * cells / bins);
}

/* What is finite stays so, however far out of the colour range it is. */
FSC_INLINE float fsc_saturate(double value)
{
    const double most = 3.4028234663852886e38;
    return (float)(value > most ? most : value < -most ? -most : value);
}

/* Some cells, on their way to being a bin. */
typedef struct {
    float low, high;
    double sum; /* so that the order of the additions does not show, and the CPU and the GPU agree */
    unsigned long long not_finite, absent; /* the first counts the second too */
    float plain_sum;                       /* of all the cells, which tells infinity from NaN */
} fsc_tally;

FSC_INLINE fsc_bin fsc_make_bin(const fsc_tally *t, int columns, int rows, fsc_units units)
{
    const double cells = (double)columns * rows;
    const unsigned long long faulty = t->not_finite - t->absent;
    fsc_bin bin = {t->low, t->high, t->plain_sum, faulty ? 1.0F : -1.0F};
    if (t->low > t->high)
        return bin;
    const double mean = t->sum / (t->not_finite ? cells - (double)t->not_finite : cells);
    bin.mean = (float)mean;
    bin.missing = t->not_finite ? (faulty ? (float)faulty : -(float)t->absent) / (float)cells : 0;
    if (units.origin != 0 || units.scale != 1) {
        bin.low = fsc_saturate((t->low - units.origin) * units.scale);
        bin.high = fsc_saturate((t->high - units.origin) * units.scale);
        bin.mean = fsc_saturate((mean - units.origin) * units.scale);
    }
    return bin;
}

FSC_INLINE int fsc_finite(float value)
{
    return value - value == 0.0F; // NOLINT(misc-redundant-expression): false for NaN and infinity
}

/* The index of a neighbour at most one cell past either edge. */
FSC_INLINE int fsc_neighbour(int index, int size, int clamp)
{
    if (index < 0)
        return clamp ? 0 : size - 1;
    if (index >= size)
        return clamp ? size - 1 : 0;
    return index;
}

/* An index any distance past either edge. */
FSC_INLINE int fsc_fold(int index, int size, int clamp)
{
    if (index >= 0 && index < size)
        return index;
    if (clamp)
        return index < 0 ? 0 : size - 1;
    index %= size;
    return index < 0 ? index + size : index;
}

FSC_INLINE int fsc_offset(int index, int offset, int size, int clamp)
{
    if (offset == 0)
        return index;
    return offset == 1 || offset == -1 ? fsc_neighbour(index + offset, size, clamp)
                                       : fsc_fold(index + offset, size, clamp);
}

/* Aims a span at a row of the pass's own planes. */
FSC_INLINE void fsc_aim(fsc_span *span, const fsc_pass *pass, int row, int reach, int is_3d)
{
    const int height = is_3d ? pass->layer_height : pass->height;
    const int z = is_3d ? (int)((unsigned)row / (unsigned)height) : 0, y = row - z * height;
    span->state.plane = span->inputs.plane = span->stages.plane = span->out_plane = pass->plane;
    span->step = pass->step;
    span->y = y;
    span->z = z;
    FSC_UNROLL
    for (int d = -FSC_MAX_REACH; d <= FSC_MAX_REACH; d++)
        if (d >= -reach && d <= reach) {
            const long long start = (z * height + fsc_offset(y, d, height, pass->clamp)) * pass->pitch;
            span->state.row[FSC_MAX_REACH + d] = pass->in + start;
            span->inputs.row[FSC_MAX_REACH + d] = pass->inputs + start;
            span->stages.row[FSC_MAX_REACH + d] = pass->stages + start;
            if (is_3d)
                span->layer[FSC_MAX_REACH + d] =
                    pass->pitch * height * (fsc_offset(z, d, pass->depth, pass->clamp) - z);
        }
}

FSC_INLINE const float *fsc_plane_start(const fsc_pass *pass, int plane, int channels, int inputs)
{
    if (plane < channels)
        return pass->in + plane * pass->plane;
    plane -= channels;
    return plane < inputs ? pass->inputs + plane * pass->plane
                          : pass->stages + (plane - inputs) * pass->plane;
}

FSC_INLINE int fsc_holds_place(const fsc_pass *pass, const double place[3])
{
    return place[0] >= 0 && place[0] < pass->width && place[1] >= 0 && place[1] < pass->layer_height &&
           place[2] >= 0 && place[2] < (pass->depth ? pass->depth : 1);
}

/* The total of no cells. */
FSC_INLINE double fsc_empty_total(fsc_reduction reduction)
{
    const double beyond_floats = 1e300;
    return reduction == FSC_BY_MIN ? beyond_floats : reduction == FSC_BY_MAX ? -beyond_floats : 0;
}

/* NaN stays, in a minimum or maximum too. */
FSC_INLINE double fsc_join(fsc_reduction reduction, double total, double more)
{
    if (reduction != FSC_BY_MIN && reduction != FSC_BY_MAX)
        return total + more;
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN
    return (reduction == FSC_BY_MIN ? more < total : more > total) || more != more ? more : total;
}

FSC_INLINE double fsc_add_cell(fsc_reduction reduction, double total, double value)
{
    return fsc_join(reduction, total, reduction == FSC_BY_RMS ? value * value : value);
}

#endif
