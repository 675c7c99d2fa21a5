#include "settings.h"

#include "io/output.h"

#include <stdlib.h>

void run_settings_init(run_settings *s)
{
    *s = (run_settings){.simulation = SIMULATION_DEFAULTS,
                        .frames = UNSET,
                        .serve_port = UNSET,
                        .checks = FSC_CHECKS_BASIC,
                        .look = {DEFAULT_LOOK},
                        .outputs.checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS};
}

bool run_shows_data(const run_settings *s)
{
    const char *source = s->simulation.source;
    char path[OS_PATH_MAX];
    if (!*source || equation_is_builtin(source) || text_ends_with(source, ".field"))
        return false;
    data_spec_path(source, path);
    return data_has_known_extension(source) || strpbrk(path, "*?") || os_file_stat(path).kind != OS_MISSING ||
           s->simulation.raw.size[0];
}

static uint64_t seal_of(const run_settings *s)
{
    return hash_bytes(hash_bytes(sizeof *s, fsc_version(), strlen(fsc_version())), s, sizeof *s);
}

static fsc_status write_settings(FILE *file, const void *settings)
{
    const run_settings *s = settings;
    const uint64_t seal = seal_of(s);
    bool written = fwrite(s, sizeof *s, 1, file) && fwrite(&seal, sizeof seal, 1, file);
    for (int i = 0; i < s->source_count; i++)
        written = written && fwrite(s->sources[i], strlen(s->sources[i]) + 1, 1, file);
    return written ? FSC_OK : FSC_ERROR_IO;
}

/* They last as long as the process, as its arguments would. */
static bool read_sources(run_settings *s, FILE *file, size_t file_bytes)
{
    static const char **sources;
    const size_t count = (size_t)s->source_count;
    free((void *)sources);
    s->sources = sources = calloc(1, count * sizeof *sources + file_bytes + 1);
    if (!sources)
        return false;
    char *text = (char *)(sources + count), *end = text + fread(text, 1, file_bytes, file);
    for (size_t i = 0; i < count && text < end; i++, text += strlen(text) + 1)
        sources[i] = text;
    return count == 0 || sources[count - 1];
}

fsc_status run_settings_save(const run_settings *s, const char *path, failure *why)
{
    return output_write(path, write_settings, s, why);
}

fsc_status run_settings_load(run_settings *s, const char *path, failure *why)
{
    uint64_t seal = 0;
    FILE *file = os_file_open(path, "r");
    const bool whole = file && fread(s, sizeof *s, 1, file) && fread(&seal, sizeof seal, 1, file) &&
                       seal == seal_of(s) && read_sources(s, file, (size_t)os_file_stat(path).bytes);
    if (file)
        fclose(file);
    if (whole)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s does not hold settings that this build of fieldscope saved",
                path);
}
