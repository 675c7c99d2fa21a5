/* An equation's CPU code: loops along part of one row, which the compiler vectorises. */

#ifdef _MSC_VER
#define FSC_INDEPENDENT __pragma(loop(ivdep))
#elif defined(__clang__)
#define FSC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define FSC_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* It works on copies, which the compiler knows that no store can change. */
#define FSC_SWEEP(name, visit)                                                                               \
    static void name(const fsc_pass *given_pass, const fsc_span *given_span)                                 \
    {                                                                                                        \
        const fsc_pass pass = *given_pass;                                                                   \
        const fsc_span span = *given_span;                                                                   \
        const int end = span.first + span.count;                                                             \
        const int inner = span.first > FSC_REACH ? span.first : FSC_REACH;                                   \
        const int inner_end = end < pass.width - FSC_REACH ? end : pass.width - FSC_REACH;                   \
        FSC_INDEPENDENT                                                                                      \
        for (int x = inner; x < inner_end; x++)                                                              \
            visit(&pass, &span, x, false, span.out + (x - span.first));                                      \
        for (int x = span.first; x < end; x++) {                                                             \
            x = x == inner && inner < inner_end ? inner_end : x;                                             \
            if (x < end)                                                                                     \
                visit(&pass, &span, x, true, span.out + (x - span.first));                                   \
        }                                                                                                    \
    }

static void fsc_cpu_init(const fsc_pass *pass, const fsc_span *span)
{
    for (int i = 0; i < span->count; i++)
        fsc_init_cell(pass, span, span->first + i, true, span->out + i);
}

FSC_SWEEP(fsc_cpu_step, fsc_visit_step)

#define FSC_X(block, function, first_draw) FSC_SWEEP(fsc_sweep_##block, fsc_visit_##block)
FSC_EACH_SHOW(FSC_X)
FSC_EACH_LET(FSC_X)
FSC_EACH_MEASURE(FSC_X)
#undef FSC_X

static void fsc_cpu_show(const fsc_pass *pass, const fsc_span *span)
{
#define FSC_X(block, function, first_draw)                                                                   \
    if (pass->shown == (block))                                                                              \
        fsc_sweep_##block(pass, span);
    FSC_EACH_SHOW(FSC_X)
    FSC_EACH_LET(FSC_X)
    FSC_EACH_MEASURE(FSC_X)
#undef FSC_X
}

static void fsc_cpu_probe(const fsc_pass *pass, double *results)
{
    fsc_probe_cell(pass, results);
}

static void fsc_cpu_brush(const fsc_pass *pass, const fsc_stroke *stroke)
{
    for (int j = 0; j < stroke->box.height; j++)
        for (int i = 0; i < stroke->box.width; i++)
            fsc_brush_cell(pass, stroke, i, j);
}

/* Built-in fields name this after the field and the instruction set. */
#ifndef FSC_CPU_ENTRY
#define FSC_CPU_ENTRY fsc_cpu_entry
#ifdef _WIN32
__declspec(dllexport) const fsc_cpu_code *FSC_CPU_ENTRY(void);
#else
/* Called after a write past a local array. The C library's aborts; a bad access is reported as a wild index.
 */
__attribute__((visibility("hidden"), used)) void __stack_chk_fail(void)
{
    static volatile char *volatile nowhere;
    for (;;)
        *nowhere = 0;
}
#endif
#endif

const fsc_cpu_code *FSC_CPU_ENTRY(void)
{
    static const fsc_cpu_code equation = {fsc_cpu_init, fsc_cpu_step, fsc_cpu_show, fsc_cpu_brush,
                                          fsc_cpu_probe};
    return &equation;
}
