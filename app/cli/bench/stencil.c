/* Stepping: the fused engine, the plain kernel, and what memory bandwidth allows at one step a pass. */
#include "bench.h"

#include <stdlib.h>

#define CHECK_STEPS 29 /* takes passes of several depths */

typedef struct {
    const char *field;
    int size[3];
    bool clamp;
    int steps;        /* in one timing */
    bool starts_busy; /* all over, and painting it would blow it up */
} stencil_case;

static const stencil_case gpu_cases[] = {{"heat", {8192, 8192}, false, 240},
                                         {"heat", {8191, 8193}, false, 240},
                                         {"heat", {8192, 8192}, true, 240},
                                         {"gray-scott", {8192, 8192}, false, 120},
                                         {"gray-scott", {8191, 8193}, false, 120},
                                         {"gray-scott", {8192, 8192}, true, 120},
                                         {"cahn-hilliard", {8192, 8192}, false, 120},
                                         {"acoustic", {8192, 8192}, false, 48},
                                         {"cavity", {4096, 4096}, false, 48},
                                         {"heat", {512, 512}, false, 2400},
                                         {"heat-3d", {512, 512, 512}, false, 120},
                                         {"heat-3d", {511, 513, 509}, false, 120},
                                         {"heat-3d", {512, 512, 512}, true, 120},
                                         {"gray-scott-3d", {512, 512, 512}, false, 48},
                                         {"gray-scott-3d", {511, 513, 509}, false, 48},
                                         {"gray-scott-3d", {512, 512, 512}, true, 48},
                                         {"taylor-green", {256, 256, 256}, false, 24, true},
                                         {"taylor-green", {255, 257, 253}, false, 24, true}};
static const stencil_case cpu_cases[] = {{"heat", {2048, 2048}, false, 48},
                                         {"gray-scott", {2048, 2048}, false, 24},
                                         {"cahn-hilliard", {2048, 2048}, false, 24},
                                         {"cavity", {512, 512}, false, 24},
                                         {"heat-3d", {160, 160, 160}, false, 24}};
static const stencil_case quick_cases[] = {
    {"heat", {301, 200}, true, 24}, {"cavity", {64, 64}, false, 24}, {"heat-3d", {41, 30, 20}, false, 24}};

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

static fsc_status race_field(bench *b, const device *d, field *f, const stencil_case *c)
{
    char name[48], fused[32];
    TEXT_SET(name, "%s %s%s", c->field, text_size(c->size).text, c->clamp ? " clamp" : "");
    field_settings settings = field_get_settings(f);
    settings.clamp = c->clamp;
    field_set_settings(f, &settings);
    if (!c->starts_busy)
        TRY(bench_roughen(d, f));
    TRY(verify(b, name, d, f));
    TEXT_SET(fused, field_describe(f).depth ? "fused, %d steps a pass" : "too large to fuse",
             field_describe(f).depth);
    const double cells = 1e-9 * c->size[0] * (double)size_rows(c->size);
    const int fewer = cells > 1e-3 ? c->steps / 4 : c->steps;
    stepping ways[] = {{d, f, c->steps, false}, {d, f, fewer, true}};
    contender contenders[] = {
        {.name = fused, .once = step, .context = &ways[0], .work = cells * c->steps, .unit = "Gupdates/s"},
        {.name = "ceiling from the copy rate",
         .once = copy,
         .context = &ways[1],
         .work = cells * fewer,
         .unit = "Gupdates/s"},
        {.name = "plain, one step a pass",
         .once = step,
         .context = &ways[1],
         .work = cells * fewer,
         .unit = "Gupdates/s"}};
    return bench_race(b, name, contenders, COUNT(contenders), 15);
}

fsc_status bench_stencil(bench *b)
{
    display d;
    TRY(bench_open_display(b, &d));
    const bool gpu = d.device.kind == DEVICE_CUDA;
    const stencil_case *cases = b->quick ? quick_cases : gpu ? gpu_cases : cpu_cases;
    const size_t count = b->quick ? COUNT(quick_cases) : gpu ? COUNT(gpu_cases) : COUNT(cpu_cases);
    fsc_status status = FSC_OK;
    for (const stencil_case *c = cases; c < cases + count && status == FSC_OK; c++) {
        equation *e = NULL;
        field *f = NULL;
        status = bench_open_field(&d, c->field, c->size, &e, &f);
        if (status == FSC_OK)
            status = race_field(b, &d.device, f, c);
        field_close(f);
        equation_close(e);
    }
    display_close(&d);
    return status;
}
