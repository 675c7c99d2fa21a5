/* What happened in a run: kept for the overlay, and written as the report. */
#ifndef FSC_JOURNAL_H
#define FSC_JOURNAL_H

#include "view/viewer.h"

#define CLEAR_LINE "\r\033[K" /* wipes the progress bar */
#define JOURNAL_ENTRIES 128
#define JOURNAL_SAMPLES 4096

typedef struct {
    rule_id rule;
    char message[1536], label[64], where[256], earlier[256], driver_error[200], fix[400];
    long long frame; /* of the first occurrence; 0 before any frame */
    uint64_t count;
    uint64_t heard; /* orders the entries by their last occurrence; 0 once dismissed from the overlay */
} journal_entry;

enum { CALL_REGISTER, CALL_MAP, CALL_UNMAP, CALL_UNREGISTER, CALL_KINDS };

/* Zeroed is empty. */
typedef struct {
    long long frame; /* in progress */
    long long frames, steps;
    journal_entry entries[JOURNAL_ENTRIES];
    size_t entry_count;
    uint64_t heard;
    bool faulted;
    char unguarded[FAULT_COUNT][256];

    uint64_t calls[CALL_KINDS];
    bool tearing_down;
    const char *teardown[32];
    size_t teardown_count;

    stage_times samples[JOURNAL_SAMPLES];
    size_t sample_count;
    unsigned thinning; /* every 2^thinning-th frame is sampled */
    double first_frame_seconds, snapshot_seconds, run_seconds;

    /* Copied, since the report is written after all else is closed. */
    char source[256], device[128], renderer[160], fallback[384];
    const char *transfer, *graphics; /* NULL if it never got that far */
    bool on_gpu, deep;
    int size[2], depth;
    long long step;
    failure error; /* what stopped the run, if anything */
} journal;

void journal_diagnostic(journal *j, const fsc_diagnostic *diagnostic); /* prints it, unless it is a repeat */
void journal_event(journal *j, const char *event);
void journal_frame(journal *j, const stage_times *times);
const journal_entry *journal_latest(const journal *j, int rule); /* of any rule if it is negative; or NULL */
void journal_dismiss(journal *j, int rule);                      /* likewise */
void journal_print_repeats(const journal *j);
fsc_status journal_write_report(const journal *j, int exit_status, const char *path, failure *why);

double median_of(double *values, size_t count); /* sorts them; 0 if there are none */

#endif
