/* An embedded view's video. Failures are reported through the viewer's display, and end the recording. */
#ifndef FSC_RECORDING_H
#define FSC_RECORDING_H

#include "io/video.h"
#include "view/viewer.h"

/* Zeroed, nothing is being recorded. */
typedef struct {
    char path[OS_PATH_MAX];
    video video;
    picture frame;
} recording;

fsc_status recording_start(recording *r, reporter *to, const char *path); /* and ends any other */
fsc_status recording_add(recording *r, viewer *v);                        /* the last draw */
fsc_status recording_end(recording *r, reporter *to);

#endif
