#include "journal.h"

#include "base/os.h"
#include "console.h"

const char *const call_names[CALL_KINDS] = {"register", "map", "unmap", "unregister"};

static journal_entry *entry_for(journal *j, const fsc_diagnostic *d)
{
    const uint64_t key = diagnostic_key(d);
    for (journal_entry *e = j->entries; e < j->entries + j->entry_count; e++)
        if (e->key == key)
            return e;
    if (j->entry_count == JOURNAL_ENTRIES)
        return NULL;
    journal_entry *entry = &j->entries[j->entry_count++];
    *entry = (journal_entry){.key = key, .rule = diagnostic_rule(d), .frame = j->frame};
    TEXT_SET(entry->label, "%s", d->label);
    place_copy(entry->where, sizeof entry->where, d->where);
    return entry;
}

static void hear_diagnostic(void *user, const fsc_diagnostic *d)
{
    journal *j = user;
    const rule_id rule = diagnostic_rule(d);
    j->faulted = j->faulted || rule_is_fault(rule) || rule == RULE_KERNEL_FAULT;
    journal_entry *entry = entry_for(j, d);
    if (!entry)
        return;
    if (d->count == 1)
        progress_clear();
    diagnostic_print(d);
    /* The first words stand, except for a measured cost, which improves, and a fault that has come back. */
    if (entry->heard == 0 || rule == RULE_REGISTER_EVERY_FRAME) {
        TEXT_SET(entry->message, "%s", d->message);
        place_copy(entry->earlier, sizeof entry->earlier, d->earlier);
        TEXT_SET(entry->driver_error, "%s", d->driver_error);
        TEXT_SET(entry->fix, "%s", d->fix);
    }
    entry->count = d->count;
    entry->heard = ++j->heard;
}

void journal_start(journal *j)
{
    j->reporter.callback = hear_diagnostic;
    j->reporter.user = j;
    j->reporter.where = "the program";
    j->started_at = os_seconds();
}

fsc_status journal_fail(journal *j, fsc_status status, const failure *why)
{
    if (status == FSC_OK)
        return status;
    const bool explained = why && why->text[0];
    if (explained)
        complain(0, "%s", why->text);
    if (j->status == FSC_OK) {
        const journal_entry *last = journal_latest(j, ANY_RULE);
        j->status = status;
        TEXT_SET(j->error.text, "%s", explained ? why->text : last ? last->message : fsc_status_name(status));
    }
    return status;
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

void journal_hear_event(void *its_reporter, const char *event)
{
    journal_event(((reporter *)its_reporter)->user, event);
}

void journal_frame(journal *j, const stage_times *times)
{
    if (j->frames == 0)
        j->first_frame_seconds = os_seconds() - j->started_at;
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
        if ((rule == ANY_RULE || (int)e->rule == rule) && e->heard > (latest ? latest->heard : 0))
            latest = e;
    return latest;
}

void journal_dismiss(journal *j, int rule)
{
    for (journal_entry *e = j->entries; e < j->entries + j->entry_count; e++)
        if (rule == ANY_RULE || (int)e->rule == rule)
            e->heard = 0;
}
