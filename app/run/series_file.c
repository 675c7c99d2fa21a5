#include "series_file.h"

#include "console.h"

fsc_status series_file_check(const simulation *s, failure *why)
{
    const equation *e = simulation_describe(s).equation;
    if (e->info.measure_count)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT,
                "--series: %s has nothing to write; its file needs a PROBE, or such as MEASURE(total, sum) { "
                "return %s; }",
                e->name, e->info.channels[0]);
}

static void format_row(series_file *f, const simulation *s, char *row)
{
    const simulation_info now = simulation_describe(s);
    int found = 0;
    text_format(row, SERIES_LINE_BYTES, "%lld", now.field.step);
    for (int i = 0; i < f->count; i++) {
        const int measure = equation_find_measure(&now.equation->info, f->names[i]);
        text_append(row, SERIES_LINE_BYTES, ",%s",
                    measure < 0 ? "" : element_format(FSC_F64, now.measures[measure]).text);
        found += measure >= 0;
    }
    if (found < now.equation->info.measure_count && !f->warned) {
        f->warned = true;
        complain(0, "%s keeps the columns that it began with, so the new measures are not in it",
                 f->csv.path);
    }
}

fsc_status series_file_open(series_file *f, const char *path, const simulation *s, series_mode mode,
                            failure *why)
{
    const equation_info *info = &simulation_describe(s).equation->info;
    char header[SERIES_LINE_BYTES] = "step", row[SERIES_LINE_BYTES];
    for (f->count = 0; f->count < info->measure_count; f->count++) {
        TEXT_SET(f->names[f->count], "%s", info->measures[f->count].name);
        TEXT_ADD(header, ",%s", f->names[f->count]);
    }
    format_row(f, s, row);
    TRY(series_open(&f->csv, path, header, row, mode, why));
    if (*f->csv.kept_as)
        complain(0, "%s held later rows or other work, which is kept as %s", path, f->csv.kept_as);
    return FSC_OK;
}

fsc_status series_file_add(series_file *f, const simulation *s, failure *why)
{
    char row[SERIES_LINE_BYTES];
    format_row(f, s, row);
    return series_add(&f->csv, row, why);
}
