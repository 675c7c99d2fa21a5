/* What happened in a run: kept for the overlay, and for the report. */
#ifndef FSC_JOURNAL_H
#define FSC_JOURNAL_H

#include "view/hud.h"

#define JOURNAL_ENTRIES 128
#define JOURNAL_SAMPLES 4096
#define ANY_RULE (-1)

typedef struct {
    uint64_t key;
    rule_id rule;
    char message[1536], label[64], where[256], earlier[256], driver_error[200], fix[400];
    long long frame; /* of the first occurrence; 0 before any frame */
    uint64_t count;
    uint64_t heard; /* orders the entries by their last occurrence; 0 once dismissed from the overlay */
} journal_entry;

#define CALL_KINDS 4
extern const char *const call_names[CALL_KINDS];

typedef struct {
    char name[EQUATION_NAME_SIZE];
    double value;
} named_number;

/* Copied, since the report is written after all else is closed. */
typedef struct {
    char source[256], device[128], renderer[160], fallback[384];
    const char *compute, *transfer, *graphics; /* NULL if the run never got that far */
    bool deep;
    int size[3], fusion_depth;
    long long step;
    struct {
        char title[PANE_TITLE_SIZE];
        pane_summary picture;
    } panes[MOST_PANES]; /* of the last frame */
    int pane_count;

    bool has_field; /* and then: */
    bool clamp;
    unsigned seed;
    named_number params[FSC_MAX_PARAMS], measures[EQUATION_MAX_MEASURES];
    int param_count, measure_count;
    char until[128]; /* the condition that ended the run */
} run_facts;

typedef struct {
    reporter reporter; /* whatever is reported here is printed, and entered below */
    journal_entry entries[JOURNAL_ENTRIES];
    size_t entry_count;
    uint64_t heard;
    char unguarded[RULE_COUNT][256];

    fsc_status status; /* of the first failure, which stops the run */
    failure error;
    bool faulted;
    bool lost; /* CUDA is poisoned, or the device is gone */

    long long frame; /* in progress */
    long long frames, steps;
    uint64_t calls[CALL_KINDS];
    bool tearing_down;
    const char *teardown[32];
    size_t teardown_count;

    stage_times samples[JOURNAL_SAMPLES];
    size_t sample_count;
    unsigned thinning; /* every 2^thinning-th frame is sampled */
    double started_at, first_frame_seconds, snapshot_seconds;
    run_facts facts;
} journal;

void journal_start(journal *j); /* on a zeroed one, which must not be moved afterwards */

/* Prints `why` unless it is NULL or empty, and keeps the first failure. Returns `status`. */
fsc_status journal_fail(journal *j, fsc_status status, const failure *why);
void journal_event(journal *j, const char *event);
void journal_hear_event(void *its_reporter, const char *event); /* the same, for device_settings */
void journal_frame(journal *j, const stage_times *times);

const journal_entry *journal_latest(const journal *j, int rule); /* or NULL */
void journal_dismiss(journal *j, int rule);

#endif
