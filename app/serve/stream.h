/* A viewer's frames on their way to those who watch, and their input on its way back, over any transport.
 *
 * The viewer's thread draws only when a watcher has room, and never waits for one. A thread of the stream's
 * own encodes the latest frame. */
#ifndef FSC_STREAM_H
#define FSC_STREAM_H

#include "view/viewer.h"

#define MOST_WATCHERS 8

typedef struct stream stream;
typedef struct watcher watcher;

/* It is called on any thread, with the stream's lock held. */
typedef struct {
    void (*call)(void *user); /* or NULL */
    void *user;
} stream_alert;

/* ---- The viewer's side ---- */

/* `alert` hears that there is input, or room for a frame. With `resizes`, the picture follows the watchers'
 * size. */
fsc_status stream_open(stream **out, bool resizes, stream_alert alert, failure *why);
void stream_close(stream *s); /* accepts NULL. Watchers that remain are told, and must still leave */
/* Lets the last frame reach the watchers, and then the news that it is the last. It waits under a second. */
void stream_finish(stream *s);
void stream_wait(stream *s, double seconds);  /* or until there is an alert */
bool stream_take_input(stream *s, viewer *v); /* true if somebody did something */
bool stream_is_watched(stream *s);
bool stream_wants_frame(stream *s);
/* Reads the last draw back, for when a frame is wanted. A failure has been reported. */
fsc_status stream_publish(stream *s, viewer *v, const char *title);

/* ---- A watcher's side; any thread ---- */

typedef enum {
    WATCH_LIVE,
    WATCH_ONCE /* it gets one whole PNG, of the next frame, and says nothing */
} watch_kind;

typedef enum {
    MESSAGE_JPEG = 'J',
    MESSAGE_PNG_PART = 'P', /* a JPEG ends a PNG that is incomplete */
    MESSAGE_PNG_END = 'E',
    MESSAGE_TITLE = 'T', /* also the answer to a ping. This and the next are not acknowledged */
    MESSAGE_CLOSED = 'X'
} message_kind;

enum { MESSAGE_HEADER = 8, MESSAGE_HEADROOM = 32 };

typedef struct message {
    struct message *next;
    size_t size;
    uint8_t headroom[MESSAGE_HEADROOM]; /* for a transport's own header */
    uint8_t bytes[]; /* the kind, three zeros, its number in little-endian order; then the contents */
} message;

/* NULL if MOST_WATCHERS of that kind are there. `alert` hears that there is a message. */
watcher *stream_watch(stream *s, watch_kind kind, stream_alert alert);
void watcher_leave(watcher *w);                                                    /* accepts NULL */
fsc_status watcher_say(watcher *w, const char *text, size_t length, failure *why); /* see request.h */
message *watcher_take(watcher *w, double seconds); /* yours to free; NULL if none came in that time */

#endif
