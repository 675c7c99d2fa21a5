/* The thread that decides what each watcher gets next, and encodes it once for all of them. */
#include "stream_state.h"

#include <stdlib.h>

#define REST_SECONDS 0.2  /* a picture that has not changed for this long is sent again, without loss */
#define FRESH_SECONDS 0.1 /* a frame that has waited longer for a slow watcher is dropped for a new one */
#define SMALLEST_PART (32 << 10) /* of a PNG */
#define RETRY_SECONDS 0.5        /* after memory ran out */

typedef struct {
    picture current, incoming;
    uint64_t frame;    /* the last that was taken */
    uint64_t contents; /* the first that looked like it */
    double taken_at, changed_at;
    encoded jpeg, png; /* of `current`, once somebody has needed them */
} sender;

static bool look_alike(const picture *a, const picture *b)
{
    return a->rgba && b->rgba && a->width == b->width && a->height == b->height &&
           memcmp(a->rgba, b->rgba, 4 * (size_t)a->width * (size_t)a->height) == 0;
}

static void swap(picture *a, picture *b)
{
    const picture first = *a;
    *a = *b;
    *b = first;
}

static void forget_encodings(sender *d)
{
    free(d->jpeg.bytes);
    free(d->png.bytes);
    d->jpeg = d->png = (encoded){0};
}

/* These two let go of the lock while they work, so the watchers may have changed when they return. */
static void take_frame(stream *s, sender *d)
{
    swap(&s->waiting, &d->incoming);
    d->frame = s->frames;
    d->taken_at = os_seconds();
    os_unlock(&s->lock);
    if (!look_alike(&d->incoming, &d->current)) {
        swap(&d->incoming, &d->current);
        forget_encodings(d);
        d->contents = d->frame;
        d->changed_at = os_seconds();
    }
    os_lock(&s->lock);
}

static void encode(stream *s, sender *d, encoded *wanted)
{
    os_unlock(&s->lock);
    *wanted = wanted == &d->png ? encode_png(&d->current) : encode_jpeg(&d->current);
    os_lock(&s->lock);
    if (!wanted->bytes)
        os_wait_for(&s->changed, &s->lock, RETRY_SECONDS);
}

/* A PNG goes in parts no larger than the JPEG, one at a time, so that it never holds up the next frame for
 * long. */
static void send_png_part(watcher *w, const encoded *png)
{
    const size_t left = png->size - w->png_sent, size = MIN(left, w->png_part);
    watcher_post(w, size < left ? MESSAGE_PNG_PART : MESSAGE_PNG_END, png->bytes + w->png_sent, size);
    w->png_sent += size;
}

/* Sends what it can, or returns the encoding that it needs first. */
static encoded *serve(watcher *w, sender *d, bool at_rest)
{
    const bool is_new = w->considered < d->frame;
    const bool was_lagging = w->lagging;
    w->lagging = watcher_in_flight(w) >= MOST_IN_FLIGHT;
    if (w->done || w->lagging)
        return NULL;
    if (was_lagging && is_new && !w->stream->ending && os_seconds() > d->taken_at + FRESH_SECONDS) {
        watcher_ask_for_frame(w);
        return NULL;
    }
    if (is_new && w->showing != d->contents) {
        encoded *file = w->kind == WATCH_ONCE ? &d->png : &d->jpeg;
        if (!file->bytes)
            return file;
        watcher_post(w, w->kind == WATCH_ONCE ? MESSAGE_PNG_END : MESSAGE_JPEG, file->bytes, file->size);
        w->showing = d->contents;
        w->png_sent = 0;
        w->png_part = MAX(file->size, (size_t)SMALLEST_PART);
    }
    if (is_new) {
        w->considered = d->frame;
        stream_alert_viewer(w->stream);
    }
    if (!at_rest || w->done || w->showing != d->contents || watcher_in_flight(w) > 0)
        return NULL;
    if (d->png.bytes && w->png_sent < d->png.size)
        send_png_part(w, &d->png);
    return d->png.bytes ? NULL : &d->png;
}

void sender_run(void *argument)
{
    stream *s = argument;
    sender d = {0};
    os_lock(&s->lock);
    while (!s->ended) {
        const double until_rest = d.changed_at + REST_SECONDS - os_seconds();
        encoded *needed = NULL;
        for (watcher *w = s->watchers; w && d.frame; w = w->next) {
            encoded *lacking = serve(w, &d, until_rest <= 0);
            needed = lacking && needed != &d.jpeg ? lacking : needed;
        }
        if (d.frame < s->frames)
            take_frame(s, &d);
        else if (needed)
            encode(s, &d, needed);
        else if (until_rest > 0)
            os_wait_for(&s->changed, &s->lock, until_rest);
        else
            os_wait(&s->changed, &s->lock);
    }
    os_unlock(&s->lock);
    forget_encodings(&d);
    free(d.current.rgba);
    free(d.incoming.rgba);
}
