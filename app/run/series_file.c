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

fsc_status series_file_open(series_file *f, const char *path, const simulation *s, bool resumed, failure *why)
{
    const simulation_info now = simulation_describe(s);
    const equation_info *info = &now.equation->info;
    char header[SERIES_LINE_BYTES] = "step";
    for (f->count = 0; f->count < info->measure_count; f->count++) {
        TEXT_SET(f->names[f->count], "%s", info->measures[f->count].name);
        TEXT_ADD(header, ",%s", f->names[f->count]);
    }
    TRY(series_open(&f->csv, path, header, resumed ? now.field.step : UNSET, why));
    if (*f->csv.kept_as)
        complain(0, "%s held later rows or another series, which is kept as %s", path, f->csv.kept_as);
    return f->csv.continued ? FSC_OK : series_file_add(f, s, why);
}

fsc_status series_file_add(series_file *f, const simulation *s, failure *why)
{
    const simulation_info now = simulation_describe(s);
    char row[SERIES_LINE_BYTES];
    int found = 0;
    TEXT_SET(row, "%lld", now.field.step);
    for (int i = 0; i < f->count; i++) {
        const int measure = equation_find_measure(&now.equation->info, f->names[i]);
        TEXT_ADD(row, ",%s", measure < 0 ? "" : element_format(FSC_F64, now.measures[measure]).text);
        found += measure >= 0;
    }
    if (found < now.equation->info.measure_count && !f->warned) {
        f->warned = true;
        complain(0, "%s keeps the columns that it began with, so the new measures are not in it",
                 f->csv.path);
    }
    return series_add(&f->csv, row, why);
}
