/* Video, by piping frames to ffmpeg. */
#ifndef FSC_VIDEO_H
#define FSC_VIDEO_H

#include "base/process.h"
#include "output.h"
#include "png_file.h"

/* Zeroed until the first frame. */
typedef struct {
    os_process *encoder;
    output file;
    int width, height;
    uint8_t *row;
} video;

fsc_status video_check(const char *path, failure *why); /* the extension, and that ffmpeg runs */
/* The first frame sets the size; later ones of another size are fitted into it. */
fsc_status video_add(video *v, const char *path, const picture *frame, failure *why);
fsc_status video_close(video *v, failure *why);

#endif
