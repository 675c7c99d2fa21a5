/* view.h: the address of a served view, and links, over which a host carries the page's messages itself. */
#include "assets/assets.h"
#include "calls.h"

#include <stdlib.h>

struct fsc_link {
    watcher *watcher;
    message *last;
};

typedef struct {
    char *url;
    size_t size;
    fsc_link *link;
    fsc_status status;
} remote_call;

static void url_job(embedded *e, void *argument)
{
    remote_call *call = argument;
    if (e->remote.server)
        text_format(call->url, call->size, "%s", server_url(e->remote.server));
}

bool fsc_view_url(fsc_view *view, char *url, size_t size)
{
    if (!url || !size)
        return false;
    url[0] = '\0';
    hub_run((uintptr_t)view, url_job, &(remote_call){url, size});
    return url[0] != '\0';
}

static fsc_status join(embedded *e, fsc_link *link)
{
    failure why;
    const fsc_status opened = e->remote.stream ? FSC_OK : hub_open_stream(e, &why);
    if (opened != FSC_OK)
        return report_failure(&e->reporter, opened, &why);
    if (!link)
        return REPORT(&e->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a link");
    viewer_set_remote(e->viewer);
    link->watcher = stream_watch(e->remote.stream, WATCH_LIVE, (stream_alert){0});
    return link->watcher
               ? FSC_OK
               : report(&e->reporter, (finding){RULE_UNAVAILABLE, .fix = "Close one of its pages or links."},
                        "this view already has %d watchers", MOST_WATCHERS);
}

static void link_job(embedded *e, void *argument)
{
    remote_call *call = argument;
    begin_call(e, "fsc_link_open");
    call->status = join(e, call->link);
}

fsc_link *fsc_link_open(fsc_view *view)
{
    remote_call call = {.link = calloc(1, sizeof(fsc_link))};
    if (!hub_run((uintptr_t)view, link_job, &call))
        call.status = report_missing(view, RULE_STALE_HANDLE, "fsc_link_open");
    if (call.status == FSC_OK)
        return call.link;
    free(call.link);
    return NULL;
}

fsc_status fsc_link_send(fsc_link *link, const char *text)
{
    failure why;
    if (!link || !text)
        return FSC_ERROR_ARGUMENT;
    return hub_forked() ? FSC_ERROR_UNAVAILABLE : watcher_say(link->watcher, text, strlen(text), &why);
}

const void *fsc_link_receive(fsc_link *link, double seconds, size_t *bytes)
{
    if (!link || !bytes || hub_forked())
        return NULL;
    free(link->last);
    link->last = watcher_take(link->watcher, seconds);
    *bytes = link->last ? link->last->size : 0;
    return link->last ? link->last->bytes : NULL;
}

void fsc_link_close(fsc_link *link)
{
    if (!link || hub_forked())
        return;
    watcher_leave(link->watcher);
    free(link->last);
    free(link);
}

const char *fsc_link_script(void)
{
    return (const char *)asset_find("page", "view", ".js")->data;
}
