#include "bench/bench.h"

#include "platform/os.h"
#include "run/journal.h"

#include <stdio.h>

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
    printf("%-9s %-27s %-27s %9.4g %-11s %-20s %7.3fx\n", b->suite, name, variant, quartiles[1], unit, spread,
           ratio);
    fflush(stdout);
}

fsc_status bench_race(bench *b, const char *name, contender *contenders, int count, int rounds)
{
    const int warm_ups = b->quick ? 1 : MAX(rounds / 8, 2);
    rounds = b->quick ? 3 : MIN(rounds, (int)COUNT(contenders->samples));
    for (int round = -warm_ups; round < rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            contender *c = &contenders[round % 2 ? count - 1 - turn : turn];
            const double start = os_seconds();
            TRY(c->once(c->context));
            const double seconds = os_seconds() - start;
            c->samples[MAX(round, 0)] = c->work > 0 ? c->work / seconds : 1e3 * seconds;
        }
    const double baseline = median_of(contenders[count - 1].samples, (size_t)rounds);
    for (contender *c = contenders; c < contenders + count; c++) {
        const double median = median_of(c->samples, (size_t)rounds);
        bench_add(b, name, c->name, c->work > 0 ? c->unit : "ms",
                  (double[]){c->samples[rounds / 4], median, c->samples[rounds - 1 - rounds / 4]},
                  c->work > 0 ? median / baseline : baseline / median);
    }
    return FSC_OK;
}

void bench_verify(bench *b, const char *name, bool correct)
{
    if (!correct)
        complain(0, "%s, %s: the result is wrong, so its times mean nothing", b->suite, name);
    b->wrong = b->wrong || !correct;
}

fsc_status bench_open_viewer(bench *b, fsc_transfer transfer, viewer **out)
{
    const fsc_view_desc view = {.headless = true,
                                .width = b->quick ? 320 : 1920,
                                .height = b->quick ? 180 : 1080,
                                .graphics = b->options.graphics,
                                .transfer = transfer,
                                .device = b->options.device};
    TRY(viewer_open(out, &(viewer_desc){.view = view}));
    if (b->device[0])
        return FSC_OK;
    const viewer *v = *out;
    TEXT_SET(b->device, "%s", v->info.device_name);
    TEXT_SET(b->renderer, "%s", v->info.renderer);
    if (!v->compute.device)
        TEXT_ADD(b->device, ", %d threads, %s", compute_threads(1e12), cpu_level_name(cpu_best_level()));
    if (!b->json)
        printf("fieldscope %s on %s; %s draws\n\n%-9s %-27s %-27s %9s %-11s %-20s %8s\n", fsc_version(),
               b->device, b->renderer, "suite", "case", "variant", "median", "", "quartiles", "speed-up");
    return FSC_OK;
}

fsc_status bench_open_field(viewer *v, const char *name, const int size[2], rule **r, field *f)
{
    failure why;
    *f = (field){0};
    const fsc_status status = rule_open_builtin(name, r, &why);
    if (status != FSC_OK)
        return report_failure(&v->reporter, status, &why, FSC_HERE);
    TRY(field_open(f, &v->compute, *r, size[0], size[1]));
    return field_reset(f);
}

fsc_status bench_roughen(field *f)
{
    const int size[2] = {f->pass.width, f->pass.height};
    const double gap = MAX(size[1] / 48.0, 2);
    for (int stroke = 0; stroke < 48; stroke++)
        TRY(field_paint(f, (double[]){0, stroke * gap}, (double[]){size[0], (stroke + 1) * gap}, 0.7 * gap,
                        1));
    return compute_wait(f->compute);
}

int command_bench(int count, char **arguments)
{
    static const struct {
        const char *name;
        fsc_status (*run)(bench *);
    } suites[] = {{"transfer", bench_transfer}, {"frame", bench_frame}, {"stencil", bench_stencil}};
    bench b = {.json = take_flag(&count, arguments, "--json")};
    b.quick = take_flag(&count, arguments, "--quick");
    failure why;
    if (options_parse(count, arguments, &b.options, &why) != FSC_OK)
        return complain(EXIT_USAGE, "%s", why.text);
    const char *wanted = b.options.source;
    cJSON *report = cJSON_CreateObject();
    b.results = cJSON_AddArrayToObject(report, "results");
    fsc_status status = FSC_OK;
    for (size_t i = 0; i < COUNT(suites) && status == FSC_OK; i++)
        if (!wanted || strcmp(wanted, suites[i].name) == 0) {
            b.suite = suites[i].name;
            status = suites[i].run(&b);
        }
    json_add_text(report, "version", fsc_version());
    json_add_text(report, "device", b.device);
    json_add_text(report, "renderer", b.renderer);
    cJSON_AddBoolToObject(report, "correct", !b.wrong);
    if (b.json && b.suite && status == FSC_OK)
        return print_json(report) || b.wrong ? EXIT_MACHINE : 0;
    cJSON_Delete(report);
    if (!b.suite)
        return complain(EXIT_USAGE, "there is no suite '%s'; there are transfer, frame and stencil", wanted);
    return status != FSC_OK || b.wrong ? EXIT_MACHINE : 0;
}
