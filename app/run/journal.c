#include "run/journal.h"

#include "cli/commands.h"
#include "io/output.h"

#include <stdlib.h>

static const char *const call_names[CALL_KINDS] = {"register", "map", "unmap", "unregister"};

void journal_diagnostic(journal *j, const fsc_diagnostic *d)
{
    const rule_id rule = (rule_id)(fsc_rule_find(d->rule) - fsc_rule_at(0));
    j->faulted = j->faulted || rule < FAULT_COUNT || rule == RULE_KERNEL_FAULT;
    /* Counted here, because the lab's scratch contexts each start their own count. */
    journal_entry *entry = j->entries;
    while (
        entry < j->entries + j->entry_count &&
        !(entry->rule == rule && strcmp(entry->where, d->where) == 0 && strcmp(entry->label, d->label) == 0))
        entry++;
    if (entry == j->entries + JOURNAL_ENTRIES)
        return;
    if (entry == j->entries + j->entry_count) {
        char text[4096];
        fsc_diagnostic_format(d, text, sizeof text);
        fprintf(stderr, "%s%s", os_is_terminal(stderr) ? CLEAR_LINE : "", text);
        j->entry_count++;
        entry->rule = rule;
        entry->frame = j->frame;
        TEXT_SET(entry->label, "%s", d->label);
        TEXT_SET(entry->where, "%s", d->where);
    }
    /* The first words stand, except for a measured cost, which improves, and a fault that has come back. */
    if (entry->heard == 0 || rule == RULE_REGISTER_EVERY_FRAME) {
        TEXT_SET(entry->message, "%s", d->message);
        TEXT_SET(entry->earlier, "%s", d->earlier);
        TEXT_SET(entry->driver_error, "%s", d->driver_error);
        TEXT_SET(entry->fix, "%s", d->fix);
    }
    entry->count++;
    entry->heard = ++j->heard;
}

void journal_event(journal *j, const char *event)
{
    for (int i = 0; i < CALL_KINDS; i++)
        j->calls[i] += strcmp(event, call_names[i]) == 0;
    const bool repeated = j->teardown_count > 0 && strcmp(j->teardown[j->teardown_count - 1], event) == 0;
    if ((j->tearing_down || j->frame == 0) && !repeated && strcmp(event, "free") != 0 &&
        strcmp(event, "register") != 0 && j->teardown_count < COUNT(j->teardown))
        j->teardown[j->teardown_count++] = event;
}

void journal_frame(journal *j, const stage_times *times)
{
    if (j->frames++ % (1LL << j->thinning) != 0)
        return;
    j->samples[j->sample_count++] = *times;
    if (j->sample_count < JOURNAL_SAMPLES)
        return;
    j->sample_count /= 2;
    j->thinning++;
    for (size_t i = 0; i < j->sample_count; i++)
        j->samples[i] = j->samples[2 * i];
}

const journal_entry *journal_latest(const journal *j, int rule)
{
    const journal_entry *latest = NULL;
    for (const journal_entry *e = j->entries; e < j->entries + j->entry_count; e++)
        if ((rule < 0 || (int)e->rule == rule) && e->heard > (latest ? latest->heard : 0))
            latest = e;
    return latest;
}

void journal_dismiss(journal *j, int rule)
{
    for (journal_entry *e = j->entries; e < j->entries + j->entry_count; e++)
        if (rule < 0 || (int)e->rule == rule)
            e->heard = 0;
}

void journal_print_repeats(const journal *j)
{
    for (const journal_entry *e = j->entries; e < j->entries + j->entry_count; e++)
        if (e->count > 1)
            complain(0, "the %s at %s happened %llu times",
                     fsc_rule_at(e->rule)->severity == FSC_SEVERITY_WARNING ? "warning" : "error", e->where,
                     (unsigned long long)e->count);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_size);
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
    cJSON_AddNumberToObject(seconds, "run", round(1e4 * j->run_seconds) / 1e4);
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
    for (size_t i = 0; i < FAULT_COUNT; i++)
        if (j->unguarded[i][0])
            json_add_text(unguarded, fsc_rule_at(i)->name, j->unguarded[i]);
}

static fsc_status write_json(FILE *file, const void *json)
{
    char *text = cJSON_Print(json);
    const fsc_status status = !text                             ? FSC_ERROR_MEMORY
                              : fprintf(file, "%s\n", text) < 0 ? FSC_ERROR_IO
                                                                : FSC_OK;
    cJSON_free(text);
    return status;
}

fsc_status journal_write_report(const journal *j, int exit_status, const char *path, failure *why)
{
    cJSON *report = cJSON_CreateObject();
    json_add_text(report, "version", fsc_version());
    cJSON_AddNumberToObject(report, "exit_status", exit_status);
    json_add_text(report, "error", or_null(j->error.text));
    json_add_text(report, "source", or_null(j->source));
    cJSON_AddItemToObject(report, "size", cJSON_CreateIntArray(j->size, 2));
    json_add_text(report, "compute", !j->transfer ? NULL : j->on_gpu ? "cuda" : "cpu");
    json_add_text(report, "transfer", j->transfer);
    json_add_text(report, "graphics", j->graphics);
    json_add_text(report, "device", or_null(j->device));
    json_add_text(report, "renderer", or_null(j->renderer));
    json_add_text(report, "fallback_reason", or_null(j->fallback));
    json_add_text(report, "checks", j->deep ? "deep" : "basic");
    cJSON_AddNumberToObject(report, "fusion_depth", j->depth);
    cJSON_AddNumberToObject(report, "frames", (double)j->frames);
    cJSON_AddNumberToObject(report, "steps", (double)j->step);
    cJSON_AddNumberToObject(report, "steps_this_run", (double)j->steps);
    cJSON *calls = cJSON_AddObjectToObject(report, "calls");
    for (int i = 0; i < CALL_KINDS; i++)
        cJSON_AddNumberToObject(calls, call_names[i], (double)j->calls[i]);
    cJSON_AddItemToObject(report, "teardown", cJSON_CreateStringArray(j->teardown, (int)j->teardown_count));
    add_diagnostics(j, report);
    add_times(j, report);
    const fsc_status status = output_write(path, write_json, report, why);
    cJSON_Delete(report);
    return status;
}
