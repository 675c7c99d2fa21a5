#include "series.h"

#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static fsc_status failed(const series *s, failure *why)
{
    return FAIL(why, FSC_ERROR_IO, "cannot write %s: %s", s->path, strerror(errno));
}

/* False at the end, and for a last line that a kill has cut short. */
static bool read_line(FILE *file, char *line)
{
    if (!fgets(line, SERIES_LINE_BYTES, file) || !strchr(line, '\n'))
        return false;
    line[strcspn(line, "\r\n")] = '\0';
    return true;
}

/* The lines up to the last row of that step, or 0. `more` tells whether anything follows it. */
static long long lines_to_keep(const char *path, const char *header, long long step, bool *more)
{
    char line[SERIES_LINE_BYTES];
    long long kept = 0;
    FILE *file = os_file_open(path, "r");
    if (!file)
        return 0;
    const bool same =
        read_line(file, line) && strcmp(line + (strncmp(line, "\xEF\xBB\xBF", 3) ? 0 : 3), header) == 0;
    for (long long count = 2; same && read_line(file, line); count++)
        if (*line && strtoll(line, NULL, 10) == step) {
            kept = count;
            *more = ungetc(getc(file), file) != EOF;
        }
    fclose(file);
    return kept;
}

static fsc_status copy_rows(series *s, long long lines, failure *why)
{
    char line[SERIES_LINE_BYTES];
    FILE *old = os_file_open(s->kept_as, "r");
    for (long long count = 0; old && count < lines && read_line(old, line); count++)
        if (count > 0)
            fprintf(s->file, "%s\n", line);
    if (old)
        fclose(old);
    return old && fflush(s->file) == 0 ? FSC_OK : failed(s, why);
}

fsc_status series_open(series *s, const char *path, const char *header, long long resumed_step, failure *why)
{
    const os_file_info old = os_file_stat(path);
    const bool precious = resumed_step >= 0 && old.kind == OS_FILE && old.bytes > 0;
    bool more = true;
    const long long lines = precious ? lines_to_keep(path, header, resumed_step, &more) : 0;
    *s = (series){.path = path, .continued = lines > 0};
    if (precious && more) {
        char real[OS_PATH_MAX];
        os_file_resolve(path, real);
        output_backup_name(path, s->kept_as);
        if (!os_file_replace(real, s->kept_as))
            return failed(s, why);
    }
    s->file = os_file_open(path, more ? "w" : "a");
    if (!s->file)
        return failed(s, why);
    if (more)
        TRY(series_add(s, header, why));
    return more && lines ? copy_rows(s, lines, why) : FSC_OK;
}

fsc_status series_add(series *s, const char *row, failure *why)
{
    return fprintf(s->file, "%s\n", row) > 0 && fflush(s->file) == 0 ? FSC_OK : failed(s, why);
}

fsc_status series_close(series *s, failure *why)
{
    FILE *file = s->file;
    s->file = NULL;
    return !file || fclose(file) == 0 ? FSC_OK : failed(s, why);
}
