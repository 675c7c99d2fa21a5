#include "bench/bench.h"
#include "commands.h"

int command_bench(int count, char **arguments)
{
    static const struct {
        const char *name;
        fsc_status (*run)(bench *);
    } suites[] = {{"transfer", bench_transfer}, {"frame", bench_frame}, {"stencil", bench_stencil}};
    bench b = {.json = take_flag(&count, arguments, "--json")};
    b.quick = take_flag(&count, arguments, "--quick");
    const bool has_only =
        count >= 3 && strcmp(arguments[0], "stencil") == 0 && strcmp(arguments[1], "--only") == 0;
    if (has_only) {
        b.only = arguments[2];
        count -= 2;
        memmove(arguments + 1, arguments + 3, (size_t)(count - 1) * sizeof *arguments);
    }
    failure why;
    run_settings settings;
    b.settings = &settings;
    if (options_parse(count, arguments, &settings, &why) != FSC_OK)
        return complain(EXIT_USAGE, "%s", why.text);
    const char *wanted = settings.simulation.source;
    cJSON *report = cJSON_CreateObject();
    b.results = cJSON_AddArrayToObject(report, "results");
    fsc_status status = FSC_OK;
    for (size_t i = 0; i < COUNT(suites) && status == FSC_OK; i++)
        if (!*wanted || strcmp(wanted, suites[i].name) == 0) {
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
    if (has_only && status == FSC_ERROR_ARGUMENT)
        return EXIT_USAGE;
    return status != FSC_OK || b.wrong ? EXIT_MACHINE : 0;
}
