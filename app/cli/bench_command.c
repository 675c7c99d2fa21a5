#include "bench/bench.h"
#include "commands.h"

/* Removes each "--only FIELD". Gives NULL if there was none, and "" unless there was exactly one field. */
static const char *take_only(int *count, char **arguments)
{
    const char *field = NULL;
    int kept = 0;
    for (int i = 0; i < *count; i++) {
        const char *given;
        if (strncmp(arguments[i], "--only=", 7) == 0) {
            given = arguments[i] + 7;
        } else if (strcmp(arguments[i], "--only") == 0) {
            given = ++i < *count ? arguments[i] : "";
        } else {
            arguments[kept++] = arguments[i];
            continue;
        }
        field = field ? "" : given;
    }
    *count = kept;
    return field;
}

int command_bench(int count, char **arguments)
{
    static const struct {
        const char *name;
        fsc_status (*run)(bench *);
    } suites[] = {{"transfer", bench_transfer}, {"frame", bench_frame}, {"stencil", bench_stencil}};
    bench b = {.json = take_flag(&count, arguments, "--json")};
    b.quick = take_flag(&count, arguments, "--quick");
    b.only = take_only(&count, arguments);
    if (b.only && !*b.only)
        return complain(EXIT_USAGE, "--only takes one field's name, as in: bench stencil --only heat");
    failure why;
    run_settings settings;
    b.settings = &settings;
    if (options_parse(count, arguments, &settings, &why) != FSC_OK)
        return complain(EXIT_USAGE, "%s", why.text);
    const char *wanted = b.only && !*settings.simulation.source ? "stencil" : settings.simulation.source;
    if (b.only && strcmp(wanted, "stencil") != 0)
        return complain(EXIT_USAGE, "--only is for the suite stencil, not %s", wanted);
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
    if (b.only && status == FSC_ERROR_ARGUMENT)
        return EXIT_USAGE;
    return status != FSC_OK || b.wrong ? EXIT_MACHINE : 0;
}
