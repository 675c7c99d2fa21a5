/* view.h: recording a video. */
#include "calls.h"

typedef struct {
    const char *path;
    fsc_status status;
} record_call;

static void record_job(embedded *e, void *argument)
{
    record_call *call = argument;
    begin_call(e, "fsc_view_record");
    call->status = call->path ? recording_start(&e->recording, &e->reporter, call->path)
                              : recording_end(&e->recording, &e->reporter);
}

fsc_status fsc_view_record(fsc_view *view, const char *path)
{
    record_call call = {path};
    return hub_run((uintptr_t)view, record_job, &call)
               ? call.status
               : report_missing(view, RULE_STALE_HANDLE, "fsc_view_record");
}
