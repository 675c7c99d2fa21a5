#include "recording.h"

#include <stdlib.h>

fsc_status recording_start(recording *r, reporter *to, const char *path)
{
    failure why;
    fsc_status status = video_check(path, &why);
    if (status == FSC_OK && output_check(path, &why) != FSC_OK)
        status = FSC_ERROR_IO;
    if (status != FSC_OK)
        return report_failure(to, status, &why);
    TRY(recording_end(r, to));
    os_file_resolve(path, r->path); /* the host may change its folder meanwhile */
    return FSC_OK;
}

fsc_status recording_add(recording *r, viewer *v)
{
    failure why;
    TRY(viewer_read(v, &r->frame));
    const fsc_status status = video_add(&r->video, r->path, &r->frame, &why);
    if (status == FSC_OK)
        return FSC_OK;
    recording_end(r, viewer_display(v)->reporter);
    return report_failure(viewer_display(v)->reporter, status, &why);
}

fsc_status recording_end(recording *r, reporter *to)
{
    failure why;
    const fsc_status status = video_close(&r->video, &why);
    free(r->frame.rgba);
    *r = (recording){0};
    return status == FSC_OK ? FSC_OK : report_failure(to, status, &why);
}
