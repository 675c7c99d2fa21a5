#include "report.h"

#include "base/os.h"
#include "io/json.h"

#include <stdlib.h>

double median_of(double *values, size_t count)
{
    sort_doubles(values, count);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

static void add_times(const journal *j, cJSON *report)
{
    static const struct {
        const char *name;
        size_t offset;
    } stages[] = {{"step", offsetof(stage_times, step)},
                  {"write", offsetof(stage_times, write)},
                  {"draw", offsetof(stage_times, draw)},
                  {"frame", offsetof(stage_times, frame)}};
    cJSON *ms = cJSON_AddObjectToObject(report, "ms");
    for (size_t s = 0; s < COUNT(stages); s++) {
        double values[JOURNAL_SAMPLES];
        for (size_t i = 0; i < j->sample_count; i++)
            memcpy(&values[i], (const char *)&j->samples[i] + stages[s].offset, sizeof values[i]);
        cJSON_AddNumberToObject(ms, stages[s].name, round(1e9 * median_of(values, j->sample_count)) / 1e6);
    }
    cJSON *seconds = cJSON_AddObjectToObject(report, "seconds");
    cJSON_AddNumberToObject(seconds, "first_frame", round(1e4 * j->first_frame_seconds) / 1e4);
    cJSON_AddNumberToObject(seconds, "snapshots", round(1e4 * j->snapshot_seconds) / 1e4);
    cJSON_AddNumberToObject(seconds, "run", round(1e4 * (os_seconds() - j->started_at)) / 1e4);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void add_diagnostics(const journal *j, cJSON *report)
{
    cJSON *list = cJSON_AddArrayToObject(report, "diagnostics");
    for (const journal_entry *e = j->entries; e < j->entries + j->entry_count; e++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        json_add_text(item, "rule", fsc_rule_at(e->rule)->name);
        json_add_text(item, "severity",
                      fsc_rule_at(e->rule)->severity == FSC_SEVERITY_WARNING ? "warning" : "error");
        json_add_text(item, "message", e->message);
        json_add_text(item, "label", or_null(e->label));
        json_add_text(item, "where", e->where);
        json_add_text(item, "earlier", or_null(e->earlier));
        json_add_text(item, "driver_error", or_null(e->driver_error));
        json_add_text(item, "fix", e->fix);
        cJSON_AddNumberToObject(item, "frame", (double)e->frame);
        cJSON_AddNumberToObject(item, "count", (double)e->count);
    }
    cJSON *unguarded = cJSON_AddObjectToObject(report, "unguarded");
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (j->unguarded[i][0])
            json_add_text(unguarded, fsc_rule_at(i)->name, j->unguarded[i]);
}

/* With all its digits, which a double may not have. */
static cJSON *exact_number(int type, number value, bool known)
{
    return known && isfinite(value) ? cJSON_CreateRaw(element_format(type, value).text) : cJSON_CreateNull();
}

static void add_picture(const pane_summary *s, cJSON *picture)
{
    const sample_totals *t = &s->totals;
    const int range_type = s->low == t->low && s->high == t->high ? t->type : FSC_F64;
    cJSON *range = cJSON_AddArrayToObject(picture, "range");
    cJSON_AddItemToArray(range, exact_number(range_type, s->low, t->any_finite || s->low < s->high));
    cJSON_AddItemToArray(range, exact_number(range_type, s->high, t->any_finite || s->low < s->high));
    cJSON_AddItemToObject(picture, "minimum", exact_number(t->type, t->low, t->any_finite));
    cJSON_AddItemToObject(picture, "maximum", exact_number(t->type, t->high, t->any_finite));
    cJSON_AddItemToObject(picture, "under_pointer", exact_number(t->type, t->probe, t->probed));
    json_add_text(picture, "scale", scale_names[s->scale.kind]);
    cJSON_AddNumberToObject(picture, "not_finite", (double)t->not_finite);
    cJSON_AddNumberToObject(picture, "blank", (double)t->absent);
}

static void add_panes(const run_facts *facts, cJSON *report)
{
    add_picture(&facts->panes[0].picture, cJSON_AddObjectToObject(report, "picture"));
    cJSON *list = cJSON_AddArrayToObject(report, "panes");
    for (int i = 0; i < facts->pane_count; i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        json_add_text(item, "title", or_null(facts->panes[i].title));
        add_picture(&facts->panes[i].picture, item);
    }
}

static void add_numbers(cJSON *object, int type, const named_number *numbers, int count)
{
    for (int i = 0; i < count; i++)
        cJSON_AddItemToObject(object, numbers[i].name, exact_number(type, numbers[i].value, true));
}

static void add_field(const run_facts *facts, cJSON *report)
{
    add_numbers(cJSON_AddObjectToObject(report, "parameters"), FSC_F32, facts->params, facts->param_count);
    cJSON_AddItemToObject(report, "seed", exact_number(FSC_U32, facts->seed, facts->has_field));
    json_add_text(report, "boundary", !facts->has_field ? NULL : facts->clamp ? "clamp" : "periodic");
    add_numbers(cJSON_AddObjectToObject(report, "measures"), FSC_F64, facts->measures, facts->measure_count);
    json_add_text(report, "until", or_null(facts->until));
}

fsc_status report_write(const journal *j, int exit_status, const char *path, failure *why)
{
    const run_facts *facts = &j->facts;
    cJSON *report = cJSON_CreateObject();
    json_add_text(report, "version", fsc_version());
    cJSON_AddNumberToObject(report, "exit_status", exit_status);
    json_add_text(report, "error", or_null(j->error.text));
    json_add_text(report, "source", or_null(facts->source));
    cJSON_AddItemToObject(report, "size", cJSON_CreateIntArray(facts->size, facts->size[2] ? 3 : 2));
    json_add_text(report, "compute", facts->compute);
    json_add_text(report, "transfer", facts->transfer);
    json_add_text(report, "graphics", facts->graphics);
    json_add_text(report, "device", or_null(facts->device));
    json_add_text(report, "renderer", or_null(facts->renderer));
    json_add_text(report, "fallback_reason", or_null(facts->fallback));
    json_add_text(report, "checks", facts->deep ? "deep" : "basic");
    cJSON_AddNumberToObject(report, "fusion_depth", facts->fusion_depth);
    cJSON_AddNumberToObject(report, "frames", (double)j->frames);
    cJSON_AddNumberToObject(report, "steps", (double)facts->step);
    cJSON_AddNumberToObject(report, "steps_this_run", (double)j->steps);
    add_field(facts, report);
    cJSON *calls = cJSON_AddObjectToObject(report, "calls");
    for (int i = 0; i < CALL_KINDS; i++)
        cJSON_AddNumberToObject(calls, call_names[i], (double)j->calls[i]);
    cJSON_AddItemToObject(report, "teardown", cJSON_CreateStringArray(j->teardown, (int)j->teardown_count));
    add_panes(facts, report);
    add_diagnostics(j, report);
    add_times(j, report);
    const fsc_status status = json_write(path, report, why);
    cJSON_Delete(report);
    return status;
}
