#include "bench.h"

#include "assets/assets.h"
#include "base/os.h"
#include "run/report.h"

#include <stdio.h>

#define SETTLING_SPELLS 8
#define TIMED_SPELLS 15

void bench_add(bench *b, const char *name, const char *variant, const char *unit, const double quartiles[3],
               double ratio)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(b->results, item);
    json_add_text(item, "suite", b->suite);
    json_add_text(item, "case", name);
    json_add_text(item, "variant", variant);
    json_add_text(item, "unit", unit);
    cJSON_AddNumberToObject(item, "median", quartiles[1]);
    cJSON_AddNumberToObject(item, "lower_quartile", quartiles[0]);
    cJSON_AddNumberToObject(item, "upper_quartile", quartiles[2]);
    cJSON_AddNumberToObject(item, "speedup", ratio);
    if (b->json)
        return;
    char spread[48];
    TEXT_SET(spread, "%.4g to %.4g", quartiles[0], quartiles[2]);
    printf("%-9s %-31s %-27s %9.4g %-11s %-20s %7.3fx\n", b->suite, name, variant, quartiles[1], unit, spread,
           ratio);
    fflush(stdout);
}

static void add_all(bench *b, const char *name, contender *contenders, int count, int rounds)
{
    const double baseline = median_of(contenders[count - 1].samples, (size_t)rounds);
    for (contender *c = contenders; c < contenders + count; c++) {
        const double median = median_of(c->samples, (size_t)rounds);
        bench_add(b, name, c->name, c->work > 0 ? c->unit : "ms",
                  (double[]){c->samples[rounds / 4], median, c->samples[rounds - 1 - rounds / 4]},
                  c->work > 0 ? median / baseline : baseline / median);
    }
}

/* Calls it once, and again until `seconds` have passed. A round before the first leaves a sample that the
 * first replaces. */
static fsc_status take_sample(contender *c, int round, double seconds)
{
    const double start = os_seconds();
    double taken;
    int calls = 0;
    do {
        TRY(c->once(c->context));
        calls++;
    } while ((taken = os_seconds() - start) < seconds);
    c->samples[MAX(round, 0)] = c->work > 0 ? c->work * calls / taken : 1e3 * taken / calls;
    return FSC_OK;
}

fsc_status bench_race(bench *b, const char *name, contender *contenders, int count, int rounds)
{
    const int warm_ups = b->quick ? 1 : MAX(rounds / 8, 2);
    rounds = b->quick ? 3 : MIN(rounds, (int)COUNT(contenders->samples));
    for (int round = -warm_ups; round < rounds; round++)
        for (int turn = 0; turn < count; turn++)
            TRY(take_sample(&contenders[round % 2 ? count - 1 - turn : turn], round, 0));
    add_all(b, name, contenders, count, rounds);
    return FSC_OK;
}

fsc_status bench_sustain(bench *b, const char *name, contender *contenders, int count)
{
    const int settling = b->quick ? 1 : SETTLING_SPELLS, rounds = b->quick ? 3 : TIMED_SPELLS;
    for (contender *c = contenders; c < contenders + count; c++)
        for (int round = -settling; round < rounds; round++)
            TRY(take_sample(c, round, b->quick ? 0 : c->seconds / (settling + rounds)));
    add_all(b, name, contenders, count, rounds);
    return FSC_OK;
}

void bench_verify(bench *b, const char *name, bool correct)
{
    if (!correct)
        complain(0, "%s, %s: the result is wrong, so its times mean nothing", b->suite, name);
    b->wrong = b->wrong || !correct;
}

fsc_status bench_open_display(bench *b, display *d)
{
    const display_settings settings = {.headless = true,
                                       .size = {b->quick ? 480 : 1920, b->quick ? 270 : 1080},
                                       .device = {.graphics = b->settings->graphics,
                                                  .transfer = b->settings->transfer,
                                                  .ordinal = b->settings->device}};
    TRY(display_open(d, &settings, NULL, &b->reporter));
    if (b->device[0])
        return FSC_OK;
    TEXT_SET(b->device, "%s", d->device.info.device_name);
    TEXT_SET(b->renderer, "%s", d->device.info.renderer);
    if (d->device.kind == DEVICE_CPU)
        TEXT_ADD(b->device, ", %d threads, %s", cpu_threads_for(1e12), cpu_level_name(cpu_best_level()));
    if (!b->json)
        printf("fieldscope %s on %s; %s draws\n\n%-9s %-31s %-27s %9s %-11s %-20s %8s\n", fsc_version(),
               b->device, b->renderer, "suite", "case", "variant", "median", "", "quartiles", "speed-up");
    return FSC_OK;
}

static fsc_status compile_own(const device *d, const asset *text, equation **e, failure *why)
{
    TRY(equation_open_text(text->name, (const char *)text->data, text->size, e, why));
    TRY(equation_compile(*e, field_target(d), PART_PLAIN, why));
    return equation_compile(*e, field_target(d), PART_FUSED, why);
}

fsc_status bench_open_field(const display *d, const char *name, const int size[3], equation **e, field **f)
{
    failure why;
    const fsc_status status = equation_is_builtin(name)
                                  ? equation_open_builtin(name, e, &why)
                                  : compile_own(&d->device, asset_find("bench", name, ".field"), e, &why);
    if (status == FSC_ERROR_UNAVAILABLE)
        complain(0, "%s is left out: %s", name, why.text);
    if (status != FSC_OK)
        return status == FSC_ERROR_UNAVAILABLE ? status : report_failure(d->reporter, status, &why);
    TRY(field_open(f, &d->device, *e, size));
    return field_reset(*f);
}

fsc_status bench_roughen(const device *d, field *f)
{
    const field_info about = field_describe(f);
    const int layers = MAX(about.layers, 1), rows = about.height / layers;
    const double gap = MAX(rows / 48.0, 2);
    for (int layer = 0; layer < layers; layer++)
        for (int stroke = 0; stroke < 48; stroke++)
            TRY(field_paint(f, layer, (double[]){0, stroke * gap},
                            (double[]){about.width, (stroke + 1) * gap}, 0.7 * gap, 1));
    return device_wait(d);
}
