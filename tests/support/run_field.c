/* run-field FILE cpu|cuda: steps a field file with no graphics, once for each line of stdin:
 *
 *   WxH[xD] periodic|clamp fused|plain OUT.npy STEPS [STEPS ...]
 *
 * Each number of steps is one call. It prints the depth and the measures. */
#include "sim/simulation.h"

#include <stdlib.h>

static const char *next_word(char *line)
{
    const char *word = strtok(line, " \r\n");
    return word ? word : "";
}

static fsc_status run_steps(simulation *s, const device *d, failure *why)
{
    TRY(simulation_start(s, d, why));
    field *f = simulation_source(s).field;
    field_settings settings = field_get_settings(f);
    settings.plain_only = strcmp(next_word(NULL), "plain") == 0;
    field_set_settings(f, &settings);
    const char *out = next_word(NULL);
    for (const char *steps; *(steps = next_word(NULL));)
        TRY(field_advance(f, strtol(steps, NULL, 10)));
    TRY(simulation_measure(s));
    const simulation_info now = simulation_describe(s);
    printf("%d", now.field.fusion_depth);
    for (int i = 0; i < now.equation->info.measure_count; i++)
        printf(" %.17g", now.measures[i]);
    puts("");
    const float_array state = simulation_state(s);
    return npy_write(out, &state, why);
}

static fsc_status run_line(const char *file, const device *d, char *line, failure *why)
{
    simulation_settings settings = SIMULATION_DEFAULTS;
    simulation *s;
    TEXT_SET(settings.source, "%s", file);
    simulation_read_size(&(reading){next_word(line)}, settings.size);
    settings.boundary = strcmp(next_word(NULL), "clamp") == 0;
    TRY(simulation_load(&settings, &s, why));
    const fsc_status status = run_steps(s, d, why);
    simulation_close(s);
    return status;
}

int main(int count, char **arguments)
{
    static reporter to_stderr;
    if (count != 3)
        return 2;
    const device_settings wanted = {.transfer = strcmp(arguments[2], "cpu") == 0 ? FSC_TRANSFER_HOST
                                                                                 : FSC_TRANSFER_CUDA,
                                    .checks = FSC_CHECKS_DEEP,
                                    .graphics = FSC_GRAPHICS_NONE};
    device d;
    failure why = {""};
    char line[256];
    fsc_status status = device_open(&d, &wanted, &to_stderr);
    while (status == FSC_OK && fgets(line, sizeof line, stdin))
        status = run_line(arguments[1], &d, line, &why);
    if (status != FSC_OK)
        fprintf(stderr, "%s\n", why.text);
    device_close(&d);
    return status != FSC_OK || to_stderr.distinct != 0;
}
