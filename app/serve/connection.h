/* One client of the server: its requests, or its socket. All of this runs on the server's thread. */
#ifndef FSC_CONNECTION_H
#define FSC_CONNECTION_H

#include "access.h"
#include "request.h"

/* What all connections share. */
typedef struct {
    stream *stream;
    access_rules access;
    stream_alert on_message;
    char *page;
} site;

typedef struct {
    const site *site;
    struct lws *client; /* NULL if this place is free */
    double opened_at;
    bool trusted; /* it has shown the token */
    watcher *watcher;
    message *still;
    const uint8_t *body; /* what is left of the response */
    size_t body_left;
    char heard[REQUEST_MOST_BYTES];
    size_t heard_size;
} connection;

/* As a callback of libwebsockets, and with its result. */
int connection_handle(connection *c, enum lws_callback_reasons reason, const void *in, size_t length);
void connection_end(connection *c);

#endif
