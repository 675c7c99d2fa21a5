#include "video.h"

#include "format.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

fsc_status video_check(const char *path, failure *why)
{
    if (!format_video_extension(path))
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "a recording is a .mp4, .mkv, .mov, .webm, .avi or .gif file, not %s", path);
    char version[64];
    os_process *probe = os_process_start((const char *[]){"ffmpeg", "-version", NULL});
    if (probe && os_process_finish(probe, version, sizeof version).status == 0)
        return FSC_OK;
    return FAIL(
        why, FSC_ERROR_UNAVAILABLE,
        "recording needs ffmpeg on the PATH. Install it with `sudo apt install ffmpeg`, or on Windows "
        "`winget install ffmpeg`");
}

/* Players want 4:2:0, which wants even sides. */
#define TO_YUV(matrix)                                                                                       \
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=flags=bicubic+accurate_rnd:out_color_matrix=" matrix                \
    ",format=yuv420p"

static const char *filter_for(const char *path)
{
    /* A palette for each frame, since one for all would keep the whole run in memory. */
    if (text_ends_with(path, ".gif"))
        return "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none";
    if (text_ends_with(path, ".avi")) /* which has no tags for colour, and is taken as BT.601 */
        return TO_YUV("bt601");
    return TO_YUV(
        "bt709") ",setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
}

static fsc_status start(video *v, const char *path, const picture *frame, failure *why)
{
    char size[32], target[OS_PATH_MAX + 8];
    v->width = frame->width;
    v->height = frame->height;
    output_begin(&v->file, path);
    TEXT_SET(size, "%dx%d", v->width, v->height);
    TEXT_SET(target, "file:%s", v->file.scratch); /* so that no name is taken for an option or a protocol */
    const bool is_avi = text_ends_with(path, ".avi");
    v->row = malloc(4 * (size_t)v->width);
    /* A scheduler signals every process of a job, and ffmpeg must outlast that to finish the file. */
    v->encoder = v->row ? os_process_start_shielded((const char *[]){"ffmpeg",
                                                                     "-loglevel",
                                                                     "level+error",
                                                                     "-y",
                                                                     "-f",
                                                                     "rawvideo",
                                                                     "-pix_fmt",
                                                                     "rgb0",
                                                                     "-video_size",
                                                                     size,
                                                                     "-framerate",
                                                                     "30",
                                                                     "-i",
                                                                     "-",
                                                                     "-vf",
                                                                     filter_for(path),
                                                                     is_avi ? "-q:v" : "-crf",
                                                                     is_avi ? "2" : "18",
                                                                     target,
                                                                     NULL})
                        : NULL;
    return v->encoder ? FSC_OK : FAIL(why, FSC_ERROR_IO, "cannot start ffmpeg: %s", strerror(errno));
}

/* A frame of another size keeps its shape, between black bars. */
static void fit_row(const video *v, const picture *frame, int y)
{
    const double shrink = fmax((double)frame->width / v->width, (double)frame->height / v->height);
    const double row = floor(0.5 * frame->height + (y + 0.5 - 0.5 * v->height) * shrink);
    memset(v->row, 0, 4 * (size_t)v->width);
    for (int x = 0; x < v->width && row >= 0 && row < frame->height; x++) {
        const double column = floor(0.5 * frame->width + (x + 0.5 - 0.5 * v->width) * shrink);
        if (column >= 0 && column < frame->width)
            memcpy(v->row + 4 * (size_t)x, picture_row(frame, (int)row) + 4 * (size_t)column, 4);
    }
}

static bool feed(video *v, const picture *frame)
{
    const bool fits = frame->width == v->width && frame->height == v->height;
    bool fed = true;
    for (int y = 0; y < v->height && fed; y++) {
        if (!fits)
            fit_row(v, frame, y);
        fed = os_process_feed(v->encoder, fits ? picture_row(frame, y) : v->row, 4 * (size_t)v->width);
    }
    return fed;
}

static fsc_status judge(const video *v, bool all_fed, failure *why)
{
    char log[4096];
    const os_exit ended = os_process_finish(v->encoder, log, sizeof log);
    /* ffmpeg 5 ends with status 0 on a full disk, so its log counts too. */
    const char *error = strstr(log, "[error] ") ? strstr(log, "[error] ") : strstr(log, "[fatal] ");
    if (ended.status == 0 && all_fed && !error)
        return FSC_OK;
    const char *reason = error ? error + strlen("[error] ") : log;
    if (ended.crashed)
        return FAIL(why, FSC_ERROR_IO, "ffmpeg could not write %s: signal %d ended it", v->file.path,
                    ended.crashed);
    return FAIL(why, FSC_ERROR_IO, "ffmpeg could not write %s: %.*s", v->file.path,
                *reason ? (int)strcspn(reason, "\n") : 40,
                *reason ? reason : "it stopped early, and gave no reason");
}

static fsc_status finish(video *v, bool all_fed, failure *why)
{
    const fsc_status status = v->encoder ? output_end(&v->file, judge(v, all_fed, why), true, why) : FSC_OK;
    free(v->row);
    *v = (video){0};
    return status;
}

fsc_status video_add(video *v, const char *path, const picture *frame, failure *why)
{
    if (!v->encoder)
        TRY(start(v, path, frame, why));
    return feed(v, frame) ? FSC_OK : finish(v, false, why);
}

fsc_status video_close(video *v, failure *why)
{
    return finish(v, true, why);
}
