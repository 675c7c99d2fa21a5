/* A watcher's side of a stream. */
#include "request.h"
#include "stream_state.h"

#include <stdlib.h>

static bool is_counted(int kind)
{
    return kind != MESSAGE_TITLE && kind != MESSAGE_CLOSED;
}

void watcher_post(watcher *w, message_kind kind, const void *contents, size_t size)
{
    message *m = w->done ? NULL : malloc(sizeof *m + MESSAGE_HEADER + size);
    if (!m)
        return;
    w->sent += is_counted(kind);
    w->done = kind == MESSAGE_CLOSED || w->kind == WATCH_ONCE;
    m->next = NULL;
    m->size = MESSAGE_HEADER + size;
    for (int i = 0; i < 4; i++) {
        m->bytes[i] = i == 0 ? (uint8_t)kind : 0;
        m->bytes[4 + i] = (uint8_t)(w->sent >> (8 * i));
    }
    memcpy(m->bytes + MESSAGE_HEADER, contents, size);
    message **last = &w->outbox;
    while (*last)
        last = &(*last)->next;
    *last = m;
    os_wake_all(&w->stream->changed);
    if (w->alert.call)
        w->alert.call(w->alert.user);
}

void watchers_end(stream *s)
{
    s->ended = true;
    for (watcher *w = s->watchers; w; w = w->next)
        watcher_post(w, MESSAGE_CLOSED, "", 0);
    os_wake_all(&s->changed);
}

/* Of several moves or sizes in a row, only the last matters. */
static bool queue_event(stream *s, input_event event)
{
    input_event *last = s->event_count ? &s->events[s->event_count - 1] : NULL;
    const bool replaces =
        event.kind == INPUT_MOVE || event.kind == INPUT_RESIZE || event.kind == INPUT_EXPOSE;
    if (last && last->kind == event.kind && replaces)
        *last = event;
    else if (s->event_count < MOST_EVENTS)
        s->events[s->event_count++] = event;
    else
        return false;
    stream_alert_viewer(s);
    return true;
}

static void empty_outbox(watcher *w)
{
    while (w->outbox) {
        message *first = w->outbox;
        w->outbox = first->next;
        free(first);
    }
}

void watcher_ask_for_frame(watcher *w)
{
    w->considered = w->stream->frames;
    queue_event(w->stream, (input_event){INPUT_EXPOSE});
}

static void start_afresh(watcher *w)
{
    stream *s = w->stream;
    if (w->done)
        return;
    empty_outbox(w);
    w->acknowledged = w->taken = w->sent;
    w->showing = 0;
    if (s->ended)
        watcher_post(w, MESSAGE_CLOSED, "", 0);
    else if (w->kind == WATCH_LIVE)
        watcher_post(w, MESSAGE_TITLE, s->title, strlen(s->title));
    watcher_ask_for_frame(w);
}

watcher *stream_watch(stream *s, watch_kind kind, stream_alert alert)
{
    int alike = 0;
    os_lock(&s->lock);
    for (const watcher *other = s->watchers; other; other = other->next)
        alike += other->kind == kind;
    watcher *w = alike < MOST_WATCHERS ? malloc(sizeof *w) : NULL;
    if (w) {
        *w = (watcher){s, s->watchers, kind, alert};
        s->watchers = w;
        start_afresh(w);
    }
    os_unlock(&s->lock);
    return w;
}

void watcher_leave(watcher *w)
{
    if (!w)
        return;
    stream *s = w->stream;
    os_lock(&s->lock);
    watcher **link = &s->watchers;
    while (*link != w)
        link = &(*link)->next;
    *link = w->next;
    if (w->pressing)
        queue_event(s, (input_event){INPUT_RELEASE});
    if (w->kind == WATCH_LIVE)
        queue_event(s, (input_event){INPUT_LEAVE});
    for (const watcher *other = s->watchers; other && w->size.size[0]; other = other->next)
        if (other->size.size[0])
            queue_event(s, other->size);
    const bool unused = s->released && !s->watchers;
    os_unlock(&s->lock);
    empty_outbox(w);
    free(w);
    if (unused)
        free(s);
}

static bool take_input(watcher *w, input_event event)
{
    if (w->done || (event.kind == INPUT_RESIZE && !w->stream->resizes))
        return true;
    if (event.kind == INPUT_RESIZE)
        w->size = event;
    if (event.kind == INPUT_PRESS || event.kind == INPUT_RELEASE)
        w->pressing = event.kind == INPUT_PRESS;
    return queue_event(w->stream, event);
}

fsc_status watcher_say(watcher *w, const char *text, size_t length, failure *why)
{
    stream *s = w->stream;
    request r;
    bool taken = true;
    TRY(request_parse(text, length, &r, why));
    os_lock(&s->lock);
    if (r.kind == REQUEST_INPUT) {
        taken = take_input(w, r.event);
    } else if (r.kind == REQUEST_HELLO) {
        start_afresh(w);
    } else if (r.kind == REQUEST_PING && !w->outbox) {
        watcher_post(w, MESSAGE_TITLE, s->title, strlen(s->title));
    } else if (r.kind == REQUEST_ACK && w->taken - r.number < w->taken - w->acknowledged) {
        w->acknowledged = r.number;
        stream_alert_viewer(s);
    }
    os_unlock(&s->lock);
    return taken ? FSC_OK
                 : FAIL(why, FSC_ERROR_MISUSE, "%d events are already waiting for the view", MOST_EVENTS);
}

message *watcher_take(watcher *w, double seconds)
{
    stream *s = w->stream;
    const double deadline = os_seconds() + seconds;
    os_lock(&s->lock);
    while (!w->outbox && os_seconds() < deadline)
        os_wait_for(&s->changed, &s->lock, deadline - os_seconds());
    message *first = w->outbox;
    if (first) {
        w->outbox = first->next;
        w->taken += is_counted(first->bytes[0]);
    }
    os_unlock(&s->lock);
    return first;
}
