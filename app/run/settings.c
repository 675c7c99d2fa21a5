#include "settings.h"

#include "io/output.h"

void run_settings_init(run_settings *s)
{
    *s = (run_settings){.simulation = SIMULATION_DEFAULTS,
                        .frames = UNSET,
                        .serve_port = UNSET,
                        .checks = FSC_CHECKS_BASIC,
                        .look = {DEFAULT_LOOK},
                        .outputs.checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS};
}

static uint64_t seal_of(const run_settings *s)
{
    return hash_bytes(hash_bytes(sizeof *s, fsc_version(), strlen(fsc_version())), s, sizeof *s);
}

static fsc_status write_settings(FILE *file, const void *settings)
{
    const uint64_t seal = seal_of(settings);
    return fwrite(settings, sizeof(run_settings), 1, file) && fwrite(&seal, sizeof seal, 1, file)
               ? FSC_OK
               : FSC_ERROR_IO;
}

fsc_status run_settings_save(const run_settings *s, const char *path, failure *why)
{
    return output_write(path, write_settings, s, why);
}

fsc_status run_settings_load(run_settings *s, const char *path, failure *why)
{
    uint64_t seal = 0;
    FILE *file = os_file_open(path, "r");
    const bool whole = file && fread(s, sizeof *s, 1, file) && fread(&seal, sizeof seal, 1, file);
    if (file)
        fclose(file);
    if (whole && seal == seal_of(s))
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s does not hold settings that this build of fieldscope saved",
                path);
}
