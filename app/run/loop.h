/* The frame loop. */
#ifndef FSC_LOOP_H
#define FSC_LOOP_H

#include "outputs.h"
#include "panels.h"
#include "restart.h"
#include "serve/stream.h"

#define UNTIL_MET (MOST_STEPS + 1)

/* run.c fills in the pointers, which are borrowed, and the frame limit. */
typedef struct {
    const run_settings *settings;
    controls *controls;
    fault_board *faults; /* through which it reaches the viewer, the subject and the journal too */
    outputs *outputs;
    restart_files *restart;
    stream *watchers;      /* NULL unless it is served */
    long long frame_limit; /* 0 for none; UNTIL_MET for a batch that only --until ends */
    double next_progress, next_measure, next_served_frame;
    int nan_frames; /* in a row, in which --until had nothing but NaN to go by */
} frame_loop;

/* Takes input, and draws a frame if one is due. False once the run is over. */
bool loop_turn(frame_loop *l);
/* The last frame, without timings or the pointer. A served run may not have drawn it yet. */
fsc_status loop_redraw_for_file(frame_loop *l);

#endif
