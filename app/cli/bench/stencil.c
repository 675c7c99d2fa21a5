/* Stepping: the fused engine, the plain kernel, and what memory bandwidth allows at one step a pass. */
#include "bench.h"

#include <stdlib.h>

#define CHECK_STEPS 29 /* takes passes of several depths */

#define FUSED_SECONDS 3.0
#define PLAIN_SECONDS 0.3 /* which is bound by memory, and stays under the power limit */

typedef enum { PERIODIC, ODD, CLAMPED, EVERY_EDGE = CLAMPED } edges;

/* A GPU draws less power on cells that are all alike, so each field is timed from the start that keeps it
 * busiest. */
typedef enum {
    PAINTED,
    PAINTED_FOR_CHECK, /* paint dies out in it, while its own seeds spread */
    OWN_START          /* busy all over, and paint would blow it up */
} start_kind;

typedef struct {
    const char *field;
    int size[3];
    edges last; /* it is run with each kind up to that */
    start_kind start;
} stencil_case;

static const stencil_case gpu_cases[] = {{"heat", {8192, 8192}, EVERY_EDGE},
                                         {"gray-scott", {8192, 8192}, EVERY_EDGE, PAINTED_FOR_CHECK},
                                         {"cahn-hilliard", {8192, 8192}, EVERY_EDGE},
                                         {"wide-wave", {8192, 8192}, EVERY_EDGE, OWN_START},
                                         {"acoustic", {8192, 8192}},
                                         {"cavity", {4096, 4096}},
                                         {"heat", {512, 512}},
                                         {"heat-3d", {512, 512, 512}, EVERY_EDGE},
                                         {"gray-scott-3d", {512, 512, 512}, EVERY_EDGE, PAINTED_FOR_CHECK},
                                         {"taylor-green", {256, 256, 256}, EVERY_EDGE, OWN_START}};
static const stencil_case cpu_cases[] = {
    {"heat", {2048, 2048}},          {"gray-scott", {2048, 2048}},
    {"cahn-hilliard", {2048, 2048}}, {"wide-wave", {2048, 2048}, .start = OWN_START},
    {"cavity", {512, 512}},          {"heat-3d", {160, 160, 160}}};
static const stencil_case quick_cases[] = {
    {"heat", {300, 200}, EVERY_EDGE}, {"cavity", {64, 64}}, {"heat-3d", {41, 30, 20}}};

typedef struct {
    const device *device;
    field *field;
    int steps;
    bool plain;
} stepping;

static fsc_status step(void *context)
{
    const stepping *s = context;
    field_settings settings = field_get_settings(s->field);
    settings.plain_only = s->plain;
    field_set_settings(s->field, &settings);
    TRY(field_advance(s->field, s->steps));
    return device_wait(s->device);
}

/* Moves the bytes that one step a pass must, and computes nothing. */
static fsc_status copy(void *context)
{
    const stepping *s = context;
    for (int i = 0; i < s->steps; i++)
        TRY(field_copy_state(s->field));
    return device_wait(s->device);
}

/* From the same state, both engines must give the same bits, and these must be finite and new. */
static fsc_status verify(bench *b, const char *name, const device *d, field *f)
{
    const field_info info = field_describe(f);
    const long long rows = (long long)info.channels * info.height;
    const size_t count = (size_t)rows * (size_t)info.width;
    float *start = malloc(count * sizeof(float)), *end = calloc(count, sizeof(float));
    uint64_t hashes[2] = {0, 1};
    fsc_status status = start && end ? field_read(f, 0, rows, start) : FSC_ERROR_MEMORY;
    for (int plain = 0; plain < 2 && status == FSC_OK; plain++) {
        field_set_step(f, 0);
        if ((status = field_write(f, 0, rows, start)) == FSC_OK &&
            (status = step(&(stepping){d, f, CHECK_STEPS, plain})) == FSC_OK)
            status = field_read(f, 0, rows, end);
        hashes[plain] = hash_bytes(0, end, count * sizeof(float));
    }
    size_t finite = 0, changed = 0;
    for (size_t i = 0; status == FSC_OK && i < count; i++) {
        finite += (size_t)fsc_finite(end[i]);
        changed += end[i] != start[i];
    }
    if (status == FSC_OK)
        bench_verify(b, name, hashes[0] == hashes[1] && finite == count && changed > count / 2);
    free(start);
    free(end);
    return status;
}

/* A field that blew up during the timing would have drawn less power. */
static fsc_status verify_middle_row(bench *b, const char *name, field *f)
{
    const field_info info = field_describe(f);
    float *row = malloc((size_t)info.width * sizeof *row);
    const fsc_status status = row ? field_read(f, info.height / 2, 1, row) : FSC_ERROR_MEMORY;
    bool finite = true;
    for (int x = 0; status == FSC_OK && x < info.width; x++)
        finite = finite && fsc_finite(row[x]);
    bench_verify(b, name, finite);
    free(row);
    return status;
}

static fsc_status race_field(bench *b, const char *name, const device *d, field *f, start_kind start)
{
    const field_info info = field_describe(f);
    char fused[32];
    TEXT_SET(fused, info.fusion_depth ? "fused, %d steps a pass" : "not fused", info.fusion_depth);
    const double cells = 1e-9 * info.width * info.height;
    /* Whole passes, and enough of them to hide the wait that ends a call. */
    const int calls_worth =
        b->quick || d->kind == DEVICE_CPU ? 1 : (int)CLAMP(0.3 / (cells * info.channels), 1, 100);
    const int steps = 24 * calls_worth, fewer = 6 * calls_worth;
    stepping ways[] = {{d, f, steps, false}, {d, f, fewer, true}};
    contender contenders[] = {
        {fused, step, &ways[0], cells * steps, "Gupdates/s", FUSED_SECONDS},
        {"ceiling from the copy rate", copy, &ways[1], cells * fewer, "Gupdates/s", PLAIN_SECONDS},
        {"plain, one step a pass", step, &ways[1], cells * fewer, "Gupdates/s", PLAIN_SECONDS}};
    if (start != OWN_START)
        TRY(bench_roughen(d, f));
    TRY(verify(b, name, d, f));
    if (start == PAINTED_FOR_CHECK)
        TRY(field_reset(f));
    TRY(bench_sustain(b, name, contenders, COUNT(contenders)));
    return verify_middle_row(b, name, f);
}

static fsc_status run_case(bench *b, const display *d, const stencil_case *c, edges kind)
{
    static const int to_odd[3] = {-1, 1, -3};
    int size[3];
    char name[48];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = c->size[axis] + (kind == ODD && c->size[axis] ? to_odd[axis] : 0);
    TEXT_SET(name, "%s %s%s", c->field, text_size(size).text, kind == CLAMPED ? " clamp" : "");
    equation *e = NULL;
    field *f = NULL;
    fsc_status status = bench_open_field(d, c->field, size, &e, &f);
    const bool left_out = status == FSC_ERROR_UNAVAILABLE && !f;
    if (status == FSC_OK) {
        field_settings settings = field_get_settings(f);
        settings.clamp = kind == CLAMPED;
        field_set_settings(f, &settings);
        status = race_field(b, name, &d->device, f, c->start);
    }
    field_close(f);
    equation_close(e);
    return left_out ? FSC_OK : status;
}

fsc_status bench_stencil(bench *b)
{
    display d;
    TRY(bench_open_display(b, &d));
    const bool gpu = d.device.kind == DEVICE_CUDA;
    const stencil_case *cases = b->quick ? quick_cases : gpu ? gpu_cases : cpu_cases;
    const size_t count = b->quick ? COUNT(quick_cases) : gpu ? COUNT(gpu_cases) : COUNT(cpu_cases);
    fsc_status status = FSC_OK;
    bool found = false;
    for (const stencil_case *c = cases; c < cases + count; c++) {
        if (b->only && strcmp(b->only, c->field) != 0)
            continue;
        found = true;
        for (edges kind = PERIODIC; kind <= c->last && status == FSC_OK; kind++)
            status = run_case(b, &d, c, kind);
    }
    if (!found) {
        char names[256] = "";
        for (const stencil_case *c = cases; c < cases + count; c++)
            TEXT_ADD(names, "%s%s", *names ? ", " : "", c->field);
        complain(0, "--only: %s, bench has no case of '%s'; it has %s",
                 b->quick ? "with --quick"
                 : gpu    ? "on a GPU"
                          : "on the CPU",
                 b->only, names);
        status = FSC_ERROR_ARGUMENT;
    }
    display_close(&d);
    return status;
}
