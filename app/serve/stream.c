/* The viewer's side of a stream. */
#include "stream_state.h"

#include <stdlib.h>

#define LAST_FRAME_SECONDS 0.6
#define LAST_WORD_SECONDS 0.2
#define LOOK_SECONDS 0.005

fsc_status stream_open(stream **out, bool resizes, stream_alert alert, failure *why)
{
    TRY(encode_check(why));
    stream *s = malloc(sizeof *s);
    if (s) {
        *s =
            (stream){.resizes = resizes, .lock = OS_MUTEX_INIT, .changed = OS_CONDITION_INIT, .alert = alert};
        s->sender = os_thread_start(sender_run, s);
    }
    if (!s || !s->sender) {
        free(s);
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the thread that encodes frames");
    }
    *out = s;
    return FSC_OK;
}

void stream_close(stream *s)
{
    if (!s)
        return;
    os_lock(&s->lock);
    s->alert = (stream_alert){0};
    watchers_end(s);
    os_unlock(&s->lock);
    os_thread_join(s->sender);
    free(s->drawn.rgba);
    free(s->waiting.rgba);

    os_lock(&s->lock);
    s->released = true;
    const bool unused = !s->watchers;
    os_unlock(&s->lock);
    if (unused)
        free(s);
}

void stream_wait(stream *s, double seconds)
{
    const double deadline = os_seconds() + seconds;
    os_lock(&s->lock);
    while (!s->alerted && os_seconds() < deadline)
        os_wait_for(&s->changed, &s->lock, deadline - os_seconds());
    s->alerted = false;
    os_unlock(&s->lock);
}

static bool is_behind(const stream *s, const watcher *w)
{
    return s->ended ? w->outbox != NULL : !w->done && (w->considered < s->frames || watcher_in_flight(w) > 0);
}

static void wait_for_watchers(stream *s, double seconds)
{
    const double deadline = os_seconds() + seconds;
    for (const watcher *w = s->watchers; w && os_seconds() < deadline;) {
        if (is_behind(s, w)) {
            os_wait_for(&s->changed, &s->lock, LOOK_SECONDS);
            w = s->watchers; /* any of which may have left */
        } else {
            w = w->next;
        }
    }
}

void stream_finish(stream *s)
{
    os_lock(&s->lock);
    s->ending = true;
    wait_for_watchers(s, LAST_FRAME_SECONDS);
    watchers_end(s);
    wait_for_watchers(s, LAST_WORD_SECONDS);
    os_unlock(&s->lock);
}

bool stream_take_input(stream *s, viewer *v)
{
    bool by_user = false;
    os_lock(&s->lock);
    for (size_t i = 0; i < s->event_count; i++) {
        viewer_handle(v, &s->events[i]);
        by_user = by_user || s->events[i].kind != INPUT_EXPOSE;
    }
    s->event_count = 0;
    if (viewer_closed(v))
        watchers_end(s);
    os_unlock(&s->lock);
    return by_user;
}

bool stream_is_watched(stream *s)
{
    bool watched = false;
    os_lock(&s->lock);
    for (const watcher *w = s->watchers; w; w = w->next)
        watched = watched || !w->done;
    os_unlock(&s->lock);
    return watched;
}

/* One frame may be drawn while the last is being encoded. */
bool stream_wants_frame(stream *s)
{
    bool wanted = false;
    os_lock(&s->lock);
    for (const watcher *w = s->watchers; w; w = w->next)
        wanted = wanted || (!w->done && s->frames - w->considered <= (w->kind == WATCH_LIVE) &&
                            watcher_in_flight(w) < MOST_IN_FLIGHT);
    os_unlock(&s->lock);
    return wanted;
}

static void announce_title(stream *s, const char *title)
{
    char cut[sizeof s->title];
    TEXT_SET(cut, "%s", title);
    if (strcmp(cut, s->title) == 0)
        return;
    memcpy(s->title, cut, sizeof cut);
    for (watcher *w = s->watchers; w; w = w->next)
        if (w->kind == WATCH_LIVE)
            watcher_post(w, MESSAGE_TITLE, cut, strlen(cut));
}

fsc_status stream_publish(stream *s, viewer *v, const char *title)
{
    TRY(viewer_read(v, &s->drawn));

    os_lock(&s->lock);
    announce_title(s, title);
    const picture spare = s->waiting;
    s->waiting = s->drawn;
    s->drawn = spare;
    s->frames++;
    os_wake_all(&s->changed);
    os_unlock(&s->lock);
    return FSC_OK;
}
