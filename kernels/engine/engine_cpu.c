/* The CPU engine: threads and a guard around the equation's sweeps along rows. cpu_bands.c fuses its steps.
 */
#include "engine.h"

#include <math.h>
#include <string.h>

static fsc_status cpu_use(field *f, const equation *e)
{
    const int threads = cpu_threads_for((double)f->pass.width * f->pass.height);
    f->threads = MIN(threads, f->pass.height);
    TRY(cpu_bands_plan(f, e));
    f->guard = e->builtin ? NULL : &f->crash;
    return FSC_OK;
}

static void cpu_close(field *f)
{
    fsc_free(f->device->io, f->rings);
}

typedef struct {
    fsc_sweep sweep;
    const fsc_pass *pass;
    const fsc_span *span;
} sweep_call;

static void call_sweep(const void *argument)
{
    const sweep_call *call = argument;
    call->sweep(call->pass, call->span);
}

typedef struct {
    const char *name;
    int planes; /* that it writes */
    bool in_step;
} block_facts;

static block_facts facts_of(const equation *e, const fsc_pass *p, fsc_sweep sweep)
{
    if (sweep == e->cpu->step)
        return (block_facts){"STEP", e->info.channel_count, true};
    if (sweep == e->cpu->init)
        return (block_facts){"INIT", p->shown < 0 ? e->info.channel_count : 1};
    if (p->shown >= equation_quantity_count(&e->info))
        return (block_facts){"MEASURE", 1};
    return p->shown < e->info.show_count ? (block_facts){"SHOW", 1} : (block_facts){"LET", 1, true};
}

static bool run_sweep(const field *f, const fsc_pass *p, fsc_sweep sweep, fsc_region cells, float *out)
{
    const block_facts block = facts_of(f->equation, p, sweep);
    fsc_span span;
    fsc_aim(&span, p, cells.y, f->equation->info.plan.reach, p->depth > 0);
    span.first = cells.x;
    span.count = cells.width;
    span.out = out;
    /* After one row has had to be stopped, each of the others would keep the user waiting as long. */
    const bool given_up = f->guard && f->guard->stuck == block.name;
    const unsigned before = block.in_step ? cpu_flush_subnormals() : 0;
    const bool survived =
        !given_up && guard_run(f->guard, block.name, call_sweep, &(sweep_call){sweep, p, &span});
    if (block.in_step)
        cpu_restore_subnormals(before);
    for (int plane = 0; !survived && plane < block.planes; plane++)
        for (int i = 0; i < cells.width; i++)
            out[plane * p->plane + i] = NAN;
    return survived;
}

static int fill_rows(const field *f, const fsc_pass *p, fsc_sweep sweep, long long part)
{
    int crashed = 0;
    for (long long y = p->height * part / f->threads; y < p->height * (part + 1) / f->threads; y++)
        crashed += !run_sweep(f, p, sweep, (fsc_region){0, (int)y, p->width}, p->out + y * p->pitch);
    return crashed;
}

bool engine_cpu_fill(const field *f, const fsc_pass *p, fsc_sweep sweep)
{
    /* Even a team of one can cost more to start than a small field takes to step. */
    if (f->threads == 1)
        return fill_rows(f, p, sweep, 0) == 0;
    int crashed = 0;
#pragma omp parallel for num_threads(f->threads) reduction(+ : crashed)
    for (int part = 0; part < f->threads; part++)
        crashed += fill_rows(f, p, sweep, part);
    return crashed == 0;
}

static fsc_status cpu_init(field *f, const fsc_pass *p)
{
    return engine_cpu_fill(f, p, f->equation->cpu->init) ? FSC_OK : FSC_ERROR_ARGUMENT;
}

static fsc_status cpu_show(field *f, const fsc_pass *p)
{
    return engine_cpu_fill(f, p, f->equation->cpu->show) ? FSC_OK : FSC_ERROR_ARGUMENT;
}

static fsc_status cpu_plain_step(field *f)
{
    return engine_cpu_fill(f, &f->pass, f->equation->cpu->step) ? FSC_OK : FSC_ERROR_ARGUMENT;
}

const float *field_shown_cells(const field *f, int x, int y, int count, float *scratch)
{
    const int plane = f->pass.shown - f->equation->info.show_count;
    if (plane >= 0)
        return field_row(f, plane, y) + x;
    run_sweep(f, &f->pass, f->equation->cpu->show, (fsc_region){x, y, count}, scratch);
    return scratch;
}

static double measure_part(const field *f, const fsc_pass *p, const fsc_measuring *m, int part)
{
    const int runs = (p->width + FSC_RUN - 1) / FSC_RUN;
    double total = fsc_empty_total(m->reduction);
    float values[FSC_RUN] = {0};
    for (long long run = part; run < (long long)runs * p->height; run += m->parts) {
        const int first = (int)(run % runs) * FSC_RUN, count = MIN(FSC_RUN, p->width - first);
        run_sweep(f, p, f->equation->cpu->show, (fsc_region){first, (int)(run / runs), count}, values);
        for (int i = 0; i < count; i++)
            total = fsc_add_cell(m->reduction, total, values[i]);
    }
    return total;
}

typedef struct {
    const fsc_cpu_code *code;
    const fsc_pass *pass;
    double *results;
} probe_call;

static void call_probe(const void *argument)
{
    const probe_call *call = argument;
    call->code->probe(call->pass, call->results);
}

void engine_cpu_measure(const field *f, const fsc_pass *p, const fsc_measuring *m)
{
    if (m->reduction == FSC_BY_PROBE) {
        guard_run(f->guard, "PROBE", call_probe, &(probe_call){f->equation->cpu, p, m->partials});
        return;
    }
#pragma omp parallel for num_threads(f->threads)
    for (int part = 0; part < m->parts; part++)
        m->partials[part] = measure_part(f, p, m, part);
}

static fsc_status cpu_measure(field *f, const fsc_pass *p, const fsc_measuring *m)
{
    engine_cpu_measure(f, p, m);
    return FSC_OK;
}

typedef struct {
    const fsc_cpu_code *code;
    const fsc_pass *pass;
    const fsc_stroke *stroke;
} brush_call;

static void call_brush(const void *argument)
{
    const brush_call *call = argument;
    call->code->brush(call->pass, call->stroke);
}

static fsc_status cpu_paint(field *f, const fsc_pass *in_place, const fsc_stroke *stroke)
{
    guard_run(f->guard, "BRUSH", call_brush, &(brush_call){f->equation->cpu, in_place, stroke});
    return FSC_OK;
}

static fsc_status cpu_copy(field *f, size_t bytes)
{
    const size_t share = bytes / (size_t)f->threads;
#pragma omp parallel for num_threads(f->threads)
    for (int part = 0; part < f->threads; part++)
        memcpy((char *)f->pass.out + share * (size_t)part, (const char *)f->pass.in + share * (size_t)part,
               share);
    return FSC_OK;
}

static fsc_status cpu_gather(const field *f, launch_shape shape, const fsc_gather *g, cpu_kernel on_cpu)
{
    return device_launch(f->device, (kernel){.on_cpu = on_cpu}, shape, f, g);
}

const engine engine_cpu = {cpu_use,        cpu_close,      cpu_init,  cpu_show, cpu_measure,
                           cpu_plain_step, cpu_bands_pass, cpu_paint, cpu_copy, cpu_gather};
