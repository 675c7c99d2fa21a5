/* A field's measures and probes. The device reduces each to partial results, which are joined here. */
#include "engine.h"

#include <math.h>

#define MOST_PARTS 4096
#define PROBE_RESULTS 4

static int parts_of(const fsc_pass *p)
{
    const long long runs = (long long)p->height * ((p->width + FSC_RUN - 1) / FSC_RUN);
    return (int)MIN(runs, MOST_PARTS);
}

static fsc_status reduce(field *f, int measure, const double **partials)
{
    const equation_info *info = &f->equation->info;
    const device *d = f->device;
    const size_t bytes = MOST_PARTS * sizeof(double);
    if (!f->partials.id)
        TRY(fsc_alloc(d->io, &f->partials, &(fsc_alloc_desc){.label = "measures", .bytes = bytes}));
    if (!f->host_partials.id)
        TRY(fsc_alloc(d->io, &f->host_partials, &(fsc_alloc_desc){"measures", FSC_MEMORY_PINNED, bytes}));
    const fsc_measuring m = {f->partials.pointer, info->measures[measure].reduction, parts_of(&f->pass)};
    const size_t count = m.reduction == FSC_BY_PROBE ? PROBE_RESULTS : (size_t)m.parts;
    fsc_pass pass = f->pass;
    pass.shown = equation_quantity_count(info) + measure;
    if (m.reduction == FSC_BY_PROBE)
        TRY(device_fill(d, m.partials, 0xFFFFFFFFU, 2 * count)); /* NaN */
    TRY(f->engine->measure(f, &pass, &m));
    TRY(device_copy(d, f->host_partials.pointer, m.partials, count * sizeof(double)));
    *partials = f->host_partials.pointer;
    return device_wait(d);
}

static fsc_status take_probe(const field *f, const equation_measure *probe, const double *results,
                             failure *why)
{
    const fsc_pass *p = &f->pass;
    char layer[32] = "";
    if (fsc_holds_place(p, results + 1) || !why || field_has_crashed(f))
        return FSC_OK;
    if (p->depth)
        TEXT_SET(layer, ", z = %.10g", results[3]);
    return FAIL(why, FSC_ERROR_ARGUMENT,
                "%s:%d: error: the probe '%s' is at x = %.10g, y = %.10g%s, outside the field of %s",
                f->equation->path, probe->line, probe->name, results[1], results[2], layer,
                text_size((int[]){p->width, p->layer_height, p->depth}).text);
}

static fsc_status measure_prepared(field *f, int measure, double *value, failure *why)
{
    const equation_measure *m = &f->equation->info.measures[measure];
    const double *partials, cells = (double)f->pass.width * f->pass.height;
    TRY(reduce(f, measure, &partials));
    *value = partials[0];
    if (m->reduction == FSC_BY_PROBE)
        return take_probe(f, m, partials, why);
    for (int part = 1; part < parts_of(&f->pass); part++)
        *value = fsc_join(m->reduction, *value, partials[part]);
    *value = m->reduction == FSC_BY_MEAN  ? *value / cells
             : m->reduction == FSC_BY_RMS ? sqrt(*value / cells)
                                          : *value;
    return FSC_OK;
}

fsc_status field_measure_one(field *f, int measure, double *value, failure *why)
{
    TRY(field_prepare(f, equation_quantity_count(&f->equation->info) + measure));
    return measure_prepared(f, measure, value, why);
}

fsc_status field_measure(field *f, double *values, failure *why)
{
    const equation_info *info = &f->equation->info;
    uint64_t lets = 0;
    for (int i = 0; i < info->measure_count; i++)
        lets |= info->plan.needs[equation_quantity_count(info) + i];
    const fsc_status status = field_compute_lets(f, lets);
    if (status != FSC_OK && !field_has_crashed(f))
        return status;
    for (int i = 0; i < info->measure_count; i++)
        TRY(measure_prepared(f, i, &values[i], why));
    return FSC_OK;
}
