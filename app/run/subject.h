/* What a run shows: a simulation, or data from a file. N moves it on through the built-in fields, and each
 * keeps its state for when N comes round to it again.
 *
 * Where a call fails with an empty `why`, the failure has been reported as a diagnostic. */
#ifndef FSC_SUBJECT_H
#define FSC_SUBJECT_H

#include "content.h"
#include "journal.h"
#include "view/viewer.h"

typedef struct subject subject;

/* Reads and checks all files and settings; it touches no device. `data_files` is as for content_load. The
 * first three must outlive the subject. */
fsc_status subject_load(const run_settings *settings, const spec_list *data_files, journal *j, subject **out,
                        failure *why);
/* Starts on the viewer's device, and gives the viewer its look and title. */
fsc_status subject_start(subject *s, viewer *v, failure *why);
void subject_close(subject *s); /* accepts NULL */

/* What is shown; one of these is NULL. Of several datasets, it is the one that leads. */
simulation *subject_simulation(const subject *s);
dataset *subject_dataset(const subject *s);

const char *subject_name(const subject *s);
const char *subject_title(const subject *s); /* the same, unless that is the title of one pane of several */
void subject_describe(const subject *s, char *text, size_t size); /* a line for the overlay */
/* Gives the inputs of a frame_desc, and the viewer its panes' titles. */
void subject_fill_panes(const subject *s, pane_input inputs[MOST_PANES]);
pane_input subject_pane_input(const subject *s, int index);
bool subject_has_moving_tracers(const subject *s); /* in data that itself stands still */
long long subject_steps_per_frame(const subject *s);
bool subject_is_first(const subject *s);

/* The same two for the source that was asked for, to which the checkpoint and the arrays belong. */
simulation *subject_first_simulation(const subject *s);
dataset *subject_first_dataset(const subject *s);

/* A failure leaves the present one running, and the next call passes over the one that failed. */
fsc_status subject_next_field(subject *s, failure *why);

/* For data alone. */
bool subject_is_playing(const subject *s);
fsc_status subject_move(subject *s, int place, failure *why);

/* For a simulation alone. */
void subject_show_next_quantity(subject *s); /* in the pane that is pointed at, or else the first */
void subject_paint(subject *s);              /* what the viewer's brush has, if anything */
fsc_status subject_reset(subject *s, failure *why);
fsc_status subject_roll_back(subject *s, failure *why); /* to simulation_mark */

const equation_errors *subject_errors(const subject *s);
void subject_follow_file(subject *s); /* call it often */
/* Pauses at a crash. The state is the last good one, so the run can wait for the file to be mended. */
void subject_wait_out_crash(subject *s, bool stepped);

#endif
