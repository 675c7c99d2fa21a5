/* What a stream is, for stream.c, watcher.c and sender.c. */
#ifndef FSC_STREAM_STATE_H
#define FSC_STREAM_STATE_H

#include "base/os.h"
#include "encode.h"
#include "stream.h"

#define MOST_IN_FLIGHT 2
#define MOST_EVENTS 1024

struct watcher {
    stream *stream;
    watcher *next;
    watch_kind kind;
    stream_alert alert;
    message *outbox;
    uint32_t sent, taken, acknowledged; /* messages put in the outbox, taken from it, and shown */
    uint64_t considered;                /* the last frame that was sent, or needed no sending */
    uint64_t showing;          /* the first frame that looked as its picture does; 0 if it has none */
    size_t png_sent, png_part; /* bytes */
    input_event size;          /* the last that it asked for; zeroed if none */
    bool pressing, done;
    bool lagging; /* it had no room when the sender last looked */
};

struct stream {
    bool resizes;
    os_thread *sender;
    picture drawn; /* the viewer's thread's own */

    os_mutex lock; /* over all below, and the watchers */
    os_condition changed;
    stream_alert alert;
    watcher *watchers;
    input_event events[MOST_EVENTS];
    size_t event_count;
    picture waiting; /* for the sender to swap out */
    uint64_t frames; /* that have been published */
    char title[256];
    bool alerted;
    bool ending, ended; /* no more frames will come; watchers have been told */
    bool released;      /* by the viewer, so that the last watcher frees it */
};

/* With the lock held. */
static inline void stream_alert_viewer(stream *s)
{
    s->alerted = true;
    os_wake_all(&s->changed);
    if (s->alert.call)
        s->alert.call(s->alert.user);
}

static inline uint32_t watcher_in_flight(const watcher *w)
{
    return w->sent - w->acknowledged;
}

/* These three are called with the lock held. */
void watcher_post(watcher *w, message_kind kind, const void *contents, size_t size);
void watcher_ask_for_frame(watcher *w); /* a new one, since the last will not do */
void watchers_end(stream *s);

void sender_run(void *argument); /* the argument is the stream */

#endif
