/* One run of the program, shared by the files of this folder. */
#ifndef FSC_RUN_H
#define FSC_RUN_H

#include "io/frame_queue.h"
#include "io/video.h"
#include "lab/lab.h"
#include "platform/os.h"
#include "run/journal.h"
#include "run/subject.h"

#include <stdatomic.h>

/* A copy of the state in host memory, where it outlives CUDA. */
typedef struct {
    float *values;
    size_t capacity;
    bool valid;
    long long step;
} snapshot;

typedef struct {
    os_thread *thread;
    atomic_bool done;
    rule *rule;
    rule_target target;
    rule_part part;
    fsc_status status;
    failure why;
} compile_job;

typedef struct {
    double next_look;
    uint64_t seen, tried; /* hashes of the file's text */
    uint64_t tuned;       /* the last whose fused kernels were attempted */
    compile_job jobs[RULE_PARTS];
    failure error; /* shown until a save compiles */
} reloader;

typedef struct {
    int argument_count;
    char **arguments;
    options options;
    long long frame_limit; /* 0 for none */
    double started_at;
    journal journal;
    fsc_status status; /* the first failure that decides the exit status */

    viewer *viewer;
    subject *subject;
    lab lab;
    reloader reloader;
    failure crash;     /* of the rule, which paused the window; shown until it next steps or reloads */
    bool lost;         /* CUDA is poisoned, or the device is gone */
    bool reproducible; /* of the frame being drawn */

    /* controls.c */
    int keys[64];
    size_t key_count;
    int chosen_param, chosen_fault;
    int first_builtin; /* the index of the source that was asked for, or -1 */
    int field_turn;    /* presses of N since that source; --checkpoint belongs to it alone */
    bool panel, step_once, restart;
    bool stroking;
    double stroke_from[2];

    /* snapshot.c */
    snapshot latest, before_blow_up;
    double next_snapshot;
    bool painted; /* since the last one */
    char restart_file[OS_PATH_MAX];

    /* outputs.c */
    bool numbered_frames;
    char fallback_picture[64];
    frame_queue *queue;
    video video;
    picture picture;
    double next_checkpoint, next_progress;
    bool progress_shown;
} run;

/* Prints `why` unless it is empty, and keeps the first failure for the exit status. Returns `status`. */
fsc_status run_fail(run *r, fsc_status status, const failure *why);
void run_adopt_subject(run *r); /* sets the viewer up for r->subject */
void run_state_replaced(run *r);

/* loop.c */
void run_loop(run *r);
fsc_status run_draw(run *r, bool with_source, bool reproducible);

/* controls.c */
bool controls_hear_key(void *user, int key);
void controls_act(run *r);
void controls_paint(run *r);
extern const help_line controls_help[];

/* faults.c */
const char *fault_blocker(const run *r, rule_id fault); /* why it cannot be made here, or NULL */
fsc_status fault_switch(run *r, rule_id fault, bool on);

/* panels.c */
void panels_draw(void *user, viewer *v);

/* reload.c */
void reload_poll(run *r);
void reload_close(reloader *l);

/* snapshot.c */
void snapshot_take(run *r, snapshot *into);
fsc_status snapshot_restore(run *r, snapshot *from);
void snapshot_when_due(run *r);
void snapshot_write_for_restart(run *r);
char **restart_arguments(run *r); /* while the viewer is open; one allocation */

/* outputs.c */
fsc_status outputs_check(run *r, failure *why);
bool outputs_may_report(const run *r);
bool outputs_want_every_frame(const run *r);
fsc_status outputs_frame(run *r);
void outputs_progress(run *r);
fsc_status outputs_checkpoint(run *r, const char *path, failure *why);
void outputs_finish(run *r);

#endif
