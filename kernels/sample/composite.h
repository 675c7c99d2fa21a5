/* Vertices that are made of several reductions. The CPU and the GPU share this. */
#ifndef FSC_COMPOSITE_H
#define FSC_COMPOSITE_H

#include "vertex.h"

/* A surface with a height of its own. Both meshes have the same grid; the vertices are the first one's. */
typedef struct {
    fsc_mesh colour, height;
} fsc_raised;

/* The value packs two places in their ranges: the colour's times 1023, then 14 bits for the height's. */
FSC_INLINE void fsc_write_raised(const fsc_raised *job, int index)
{
    const fsc_vertex colour = fsc_make_vertex(&job->colour, index);
    fsc_vertex v = fsc_make_vertex(&job->height, index);
    const float place = colour.light < 0 ? 0 : fsc_level(job->colour.range, colour.value);
    v.value =
        16384 * floorf(1023 * place + 0.5F) + floorf(16383 * fsc_level(job->height.range, v.value) + 0.5F);
    if (v.light >= 0) {
        const float own = colour.light >= 0                  ? colour.light
                          : colour.light == FSC_LIGHT_ABSENT ? fsc_pack_light(0, 0, 1)
                                                             : fsc_pack_light(0, 1, 0);
        const int a = (int)own / 2, b = (int)v.light / 2;
        const int tint = a % 256 > b % 256 ? a % 256 : b % 256, absent = (a > b ? a : b) / 256;
        v.light = v.light - (float)(2 * b) + (float)(2 * tint + 512 * absent);
    }
    job->colour.vertices[index] = v;
}

/* Red, green and blue, each already multiplied by any alpha. */
typedef struct {
    fsc_mesh grid; /* for its sizes and vertices */
    const fsc_bin *channels[3], *alpha;
    float low, scale; /* from a channel to between 0 and 1 */
    float opaque;     /* the alpha that hides the background */
    float background[3];
} fsc_colours;

/* The value is the colour's three bytes, as a whole number. */
FSC_INLINE void fsc_write_colours(const fsc_colours *job, int index)
{
    const fsc_mesh *m = &job->grid;
    const float cover = job->alpha ? job->alpha[index].mean / job->opaque : 1;
    float packed = 0, faulty = 0, absent = 0;
    FSC_UNROLL
    for (int i = 0; i < 3; i++) {
        const fsc_bin bin = job->channels[i][index];
        const float own =
            fsc_smaller(fsc_larger((bin.mean / job->opaque - job->low * cover) * job->scale, 0), cover);
        packed = 256 * packed +
                 floorf(255 * fsc_unit_clamp(own + fsc_unit_clamp(1 - cover) * job->background[i]) + 0.5F);
        faulty = fsc_larger(faulty, bin.missing);
        absent = fsc_larger(absent, -bin.missing);
    }
    const float tint = faulty > 0 ? 0.5F + 0.5F * faulty : 0; /* so that a rare NaN shows */
    const fsc_vertex v = {fsc_bin_centre(index % m->columns, m->width, m->columns),
                          fsc_bin_centre(index / m->columns, m->height, m->rows), packed,
                          fsc_pack_light(1, tint, absent)};
    m->vertices[index] = v;
}

/* The plain mean of π and -π is 0, which is the opposite way. So a block's angle is that of its unit vectors'
 * mean. */
typedef struct {
    fsc_bin *angles;
    const fsc_bin *cosines, *sines;
    fsc_units units;
} fsc_angles;

FSC_INLINE void fsc_average_angles(const fsc_angles *job, int index)
{
    fsc_bin *bin = &job->angles[index];
    if (bin->low < bin->high)
        bin->low = bin->high = bin->mean =
            (float)((atan2f(job->sines[index].mean, job->cosines[index].mean) - job->units.origin) *
                    job->units.scale);
}

#endif
