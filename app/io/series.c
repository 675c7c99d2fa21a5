#include "series.h"

#include "output.h"

#include <errno.h>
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

typedef struct {
    bool is_series;
    long long lines; /* up to the last that is the row; 0 if there is none, or the header differs */
    bool more;       /* after that one */
} old_file;

static old_file read_old(const char *path, const char *header, const char *row)
{
    char line[SERIES_LINE_BYTES] = "";
    old_file old = {.more = true};
    FILE *file = os_file_open(path, "r");
    if (!file)
        return old;
    const char *first = read_line(file, line) && strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;
    const bool same = row && strcmp(first, header) == 0;
    old.is_series = strncmp(first, "step,", 5) == 0;
    for (long long count = 2; same && read_line(file, line); count++)
        if (strcmp(line, row) == 0) {
            old.lines = count;
            old.more = ungetc(getc(file), file) != EOF;
        }
    fclose(file);
    return old;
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

fsc_status series_open(series *s, const char *path, const char *header, const char *first_row,
                       series_mode mode, failure *why)
{
    const bool standard = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    const os_file_info about = os_file_stat(path);
    const bool occupied = !standard && about.kind == OS_FILE && about.bytes > 0;
    const old_file old = occupied ? read_old(path, header, mode == SERIES_CONTINUE ? first_row : NULL)
                                  : (old_file){.more = true};
    *s = (series){.path = path};
    if (occupied && old.more && (mode != SERIES_REPLACE || !old.is_series)) {
        char real[OS_PATH_MAX];
        os_file_resolve(path, real);
        output_backup_name(path, s->kept_as);
        if (!os_file_replace(real, s->kept_as))
            return failed(s, why);
    }
    s->file = standard ? stdout : os_file_open(path, old.more ? "w" : "a");
    if (!s->file)
        return failed(s, why);
    if (!old.more)
        return FSC_OK;
    TRY(series_add(s, header, why));
    return old.lines ? copy_rows(s, old.lines, why) : series_add(s, first_row, why);
}

fsc_status series_add(series *s, const char *row, failure *why)
{
    return fprintf(s->file, "%s\n", row) > 0 && fflush(s->file) == 0 ? FSC_OK : failed(s, why);
}

fsc_status series_close(series *s, failure *why)
{
    FILE *file = s->file;
    s->file = NULL;
    return !file || file == stdout || fclose(file) == 0 ? FSC_OK : failed(s, why);
}
