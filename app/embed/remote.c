#include "remote.h"

#include "base/os.h"

#define PATIENCE_SECONDS 0.05
#define STALE_PATIENCE_SECONDS 0.6 /* for a host such as Python to offer the skipped array again */
#define KEEP_SHARE 0.001           /* of the host's time */
#define KEEP_BURST_SECONDS 3.0     /* so much of that share can be saved up */

void remote_close(remote *r)
{
    server_close(r->server);
    stream_close(r->stream);
    *r = (remote){0};
}

static void note_show(remote *r)
{
    r->waiting_since = 0;
    r->said_stale = false;
}

fsc_status remote_fetch(remote *r, viewer *v)
{
    note_show(r);
    r->unsent = !stream_wants_frame(r->stream);
    if (!r->unsent)
        TRY(viewer_fetch(v));
    r->fetched = !r->unsent;
    return FSC_OK;
}

void remote_publish(remote *r, viewer *v, const char *title)
{
    r->fetched = false;
    r->keep_after = 0; /* whoever has looked may look again */
    stream_publish(r->stream, v, title);
}

fsc_status remote_keep(remote *r, viewer *v, const pane_input *inputs)
{
    const double start = os_seconds();
    const bool is_first = pane_vertex_count(viewer_pane(v)) == 0; /* and pays for starting up */
    const fsc_status status = viewer_draw(v, &(frame_desc){.inputs = inputs, .vertices_only = true});
    const double end = os_seconds();
    note_show(r);
    r->unsent = true;
    if (!is_first)
        r->keep_after = MAX(r->keep_after, end - KEEP_BURST_SECONDS) + (end - start) / KEEP_SHARE;
    return status;
}

bool remote_is_neglected(remote *r, viewer *v, const remote_scene *s)
{
    const double now = os_seconds();
    const bool wanted =
        (viewer_needs_draw(v) || r->unsent || s->stale != r->said_stale) && stream_wants_frame(r->stream);
    if (s->host_active)
        r->waiting_since = 0;
    if (wanted && r->waiting_since == 0)
        r->waiting_since = now;
    return wanted && now > r->waiting_since + (s->stale ? STALE_PATIENCE_SECONDS : PATIENCE_SECONDS);
}

void remote_redraw(remote *r, viewer *v, const remote_scene *s)
{
    const char *warning = pane_vertex_count(viewer_pane(v)) == 0 ? "Nothing has been shown yet"
                          : s->stale ? "An earlier array: the last show was skipped, to save time"
                                     : NULL;
    r->unsent = false;
    r->said_stale = s->stale;
    const frame_desc frame = {
        .title = s->title, .subtitle = s->subtitle, .warning = warning, .between_shows = true};
    if (viewer_draw(v, &frame) == FSC_OK && viewer_present(v) == FSC_OK)
        remote_publish(r, v, s->title);
}
