/* Everything that a run writes, apart from the report. */
#ifndef FSC_OUTPUTS_H
#define FSC_OUTPUTS_H

#include "io/frame_queue.h"
#include "io/video.h"
#include "run_files.h"
#include "series_file.h"
#include "subject.h"

bool outputs_want_every_frame(const output_settings *settings); /* as a picture */

/* The first five are borrowed, and the rest starts as zero. Failures go into the journal. */
typedef struct {
    const output_settings *settings;
    const file_list *files;
    journal *journal;
    viewer *viewer;
    subject *subject;

    frame_queue *queue;
    video video;
    picture picture;
    double next_checkpoint;
    series_file series;
} outputs;

fsc_status outputs_start(outputs *o, bool resumed);
fsc_status outputs_frame(outputs *o); /* after each draw that counts */
void outputs_checkpoint_when_due(outputs *o);
/* Saves what is shown: the source that was asked for into --checkpoint, and otherwise into a new file. `said`
 * is for the user, and has been printed if it is a warning. */
void outputs_checkpoint_now(outputs *o, failure *said);

/* At the end. Each output is tried even if another has failed; call them in this order, the most precious
 * first. */
void outputs_write_state(outputs *o);
bool outputs_want_last_frame(const outputs *o);
fsc_status outputs_write_last_frame(outputs *o, char *path, failure *why); /* `path` is given its name */
void outputs_close(outputs *o);

#endif
