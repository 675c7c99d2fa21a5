#include "preamble.h"

#include "translate.h"

#include <stdio.h>

typedef struct {
    const equation_info *info;
    char *out;
    size_t size, length;
} writer;

static void put(writer *w, const char *format, ...) PRINTF_LIKE(2);
static void put(writer *w, const char *format, ...)
{
    const bool fits = w->length < w->size;
    va_list arguments;
    va_start(arguments, format);
    w->length += (size_t)vsnprintf(fits ? w->out + w->length : NULL, fits ? w->size - w->length : 0, format,
                                   arguments);
    va_end(arguments);
}

static void write_counts(writer *w, const outline *o, const read_sets *reads, const row_windows *windows)
{
    const equation_info *info = w->info;
    int most_rows = 0;
    for (int plane = 0; plane < equation_plane_count(info); plane++)
        most_rows = MAX(most_rows, windows->rows[plane]);
    const struct {
        const char *name;
        int value;
    } counts[] = {{"3D", info->is_3d},
                  {"HAS_DIMENSIONS", o->has_dimensions},
                  {"THREADS", info->plan.threads},
                  {"ROWS", info->plan.rows},
                  {"RING_ROWS", info->plan.ring_rows},
                  {"CHANNELS", info->channel_count},
                  {"INPUTS", info->input_count},
                  {"LETS", info->let_count},
                  {"SHOWS", info->show_count},
                  {"HAS_INIT", info->has_init},
                  {"HAS_BRUSH", info->has_brush},
                  {"HAS_REACH", o->reach != NULL},
                  {"LETS_MAY_OVERREACH", reads->lets_may_overreach},
                  {"REACH", info->plan.reach},
                  {"STEP_REACH", info->plan.step_reach},
                  {"COLUMNS", info->plan.columns},
                  {"DEEPEST", info->plan.deepest},
                  {"LIVE_ROWS", windows->live_rows},
                  {"MOST_ROWS", most_rows}};
    for (size_t i = 0; i < COUNT(counts); i++)
        put(w, "#define FSC_%s %d\n", counts[i].name, counts[i].value);
    for (int i = 0; i < o->count; i++)
        if (token_among(o->headings[i].word, "MEASURE PROBE"))
            put(w, "#define FSC_HAS_%.*s\n", TOKEN_TEXT(o->headings[i].word));
}

static void write_planes(writer *w, const char *macro, int first, int end)
{
    put(w, "#define FSC_EACH_%s(fsc_x)", macro);
    for (int plane = first; plane < end; plane++)
        put(w, " fsc_x(%d, %s)", plane, equation_plane_name(w->info, plane));
    put(w, "\n");
}

static void write_names(writer *w)
{
    const equation_info *info = w->info;
    const int planes = equation_plane_count(info);
    write_planes(w, "CHANNEL", 0, info->channel_count);
    write_planes(w, "INPUT", info->channel_count, equation_stored_count(info));
    write_planes(w, "PLANE", 0, planes);
    put(w, "#define FSC_NAMED_ARGUMENTS ");
    for (int plane = 0; plane < planes; plane++)
        put(w, ", const float %s", equation_plane_name(info, plane));
    for (int i = 0; i < info->param_count; i++)
        put(w, ", const float %s", info->params[i].name);
    put(w, "\n#define FSC_NAMED_VALUES(fsc_here, fsc_params)");
    for (int plane = 0; plane < planes; plane++)
        put(w, ", (fsc_here).%s", equation_plane_name(info, plane));
    for (int i = 0; i < info->param_count; i++)
        put(w, ", (fsc_params)[%d]", i);
    put(w, "\n");
}

/* The last number is where a block starts in the random sequence. Each LET has its own start. SHOWs and
 * measures share one, so that a measure can sum what a SHOW displays. */
static void write_blocks(writer *w)
{
    const equation_info *info = w->info;
    const int quantities = equation_quantity_count(info);
    put(w, "#define FSC_EACH_SHOW(fsc_x)");
    for (int i = 0; i < info->show_count; i++)
        put(w, " fsc_x(%d, fsc_user_show_%s, 2U << 30)", i, info->shows[i]);
    put(w, "\n#define FSC_EACH_LET(fsc_x)");
    for (int i = 0; i < info->let_count; i++)
        put(w, " fsc_x(%d, fsc_user_let_%s, %dU << 22)", equation_let_block(info, i), info->lets[i], i + 1);
    put(w, "\n#define FSC_EACH_MEASURE(fsc_x)");
    for (int i = 0; i < info->measure_count; i++)
        if (info->measures[i].reduction != FSC_BY_PROBE)
            put(w, " fsc_x(%d, fsc_user_measure_%s, 2U << 30)", quantities + i, info->measures[i].name);
    put(w, "\n#define FSC_EACH_PROBE(fsc_x)");
    for (int i = 0; i < info->measure_count; i++)
        if (info->measures[i].reduction == FSC_BY_PROBE)
            put(w, " fsc_x(%d, fsc_user_probe_%s, %d)", quantities + i, info->measures[i].name,
                info->measures[i].quantity);
    put(w, "\n");
}

static void write_reads(writer *w, const read_sets *reads)
{
    const equation_info *info = w->info;
    const int step = equation_step_block(info);
    for (int block = 0; block <= equation_init_block(info); block++) {
        if (block >= info->show_count && block < equation_let_block(info, 0))
            continue;
        if (block < step)
            put(w, "#define FSC_READS_%d(fsc_x)", block);
        else
            put(w, "#define FSC_READS_%s(fsc_x)", block == step ? "OF_STEP" : "OF_INIT");
        for (int plane = 0; plane < equation_plane_count(info); plane++)
            for (int j = 0; j < READ_ROWS; j++)
                if (reads->columns[block][plane][j])
                    put(w, " fsc_x(%d, %s, %d, %d, %d)", plane, equation_plane_name(info, plane), READ_DY(j),
                        READ_DZ(j), reads->columns[block][plane][j]);
        put(w, "\n");
    }
}

static void write_windows(writer *w, const row_windows *windows)
{
    const equation_info *info = w->info;
    const int stored = equation_stored_count(info);
    put(w, "#define FSC_EACH_WINDOW(fsc_x)");
    for (int plane = 0; plane < equation_plane_count(info); plane++)
        put(w, " fsc_x(%s, %d, %d)", equation_plane_name(info, plane), windows->margins[plane],
            windows->rows[plane]);
    put(w, "\n#define FSC_EACH_RING(fsc_x)");
    for (int plane = 0; plane < equation_plane_count(info) && info->is_3d; plane++) {
        const ring_needs *ring = &windows->rings[plane];
        put(w, " fsc_x(%s, %d, %d, %d, %d)", equation_plane_name(info, plane), ring->reach,
            MAX(ring->slots, 1), ring->first, ring->at_once);
    }
    put(w, "\n#define FSC_EACH_STAGE(fsc_x)");
    for (int place = 0; place < info->let_count; place++) {
        const int let = info->plan.order[place];
        if (windows->rows[stored + let])
            put(w, " fsc_x(%d, %s)", equation_let_block(info, let), info->lets[let]);
    }
    put(w, "\n");
}

static void write_name_trials(writer *w)
{
    const int planes = equation_plane_count(w->info);
    put(w, "#line 1 \"%s\"\n", EQUATION_NAME_TRIALS);
    for (int i = 0; i < planes + w->info->param_count; i++) {
        const char *name = i < planes ? equation_plane_name(w->info, i) : w->info->params[i - planes].name;
        put(w, "FSC_INLINE float fsc_trial_%d(float %s) { return %s; }\n", i, name, name);
    }
}

/* With such a macro the compiler would take a branch whose reads were not seen, and so are not loaded. */
static void write_guards(writer *w, const token_list *absent)
{
    for (int i = 0; i < absent->count; i++) {
        const token *t = &absent->items[i];
        put(w,
            "#ifdef %.*s\n#line %d \"%s\"\n#error %.*s is defined outside this file, as by -D in CC; define "
            "it in the file\n#endif\n",
            TOKEN_TEXT(t), t->use_line, EQUATION_STAND_IN, TOKEN_TEXT(t));
    }
}

size_t write_preamble(const equation_info *info, const preprocessed *seen, const outline *o,
                      const read_sets *reads, const row_windows *windows, char *out, size_t size)
{
    writer w = {.info = info, .size = size};
    w.out = out;
    write_counts(&w, o, reads, windows);
    write_names(&w);
    write_blocks(&w);
    write_reads(&w, reads);
    write_windows(&w, windows);
    put(&w, "#include \"fsc_prelude.h\"\n");
    if (!reads->whole_box)
        write_guards(&w, &seen->absent);
    write_name_trials(&w);
    put(&w, "#line 1 \"%s\"\n", EQUATION_STAND_IN);
    return w.length;
}
