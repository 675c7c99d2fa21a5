#include "connection.h"

#include <stdlib.h>

/* For a frame to be drawn, and for a client to take the next piece of a response. */
#define PATIENCE_SECONDS 30
#define CLOSE (-1)

_Static_assert(LWS_PRE <= MESSAGE_HEADROOM, "libwebsockets writes its header in front of a message");

static const char *const common_headers[][2] = {
    {"cache-control:", "no-store"},
    {"referrer-policy:", "no-referrer"},
    {"x-content-type-options:", "nosniff"},
    {"content-security-policy:", "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
                                 "img-src 'self' data:; connect-src 'self' ws: wss:"}};

static bool write_headers(connection *c, unsigned status, const char *type, size_t size)
{
    uint8_t buffer[LWS_PRE + 1024], *start = buffer + LWS_PRE, *at = start, *end = buffer + sizeof buffer - 1;
    int failed = lws_add_http_common_headers(c->client, status, type, size, &at, end);
    for (size_t i = 0; i < COUNT(common_headers) && !failed; i++)
        failed = lws_add_http_header_by_name(c->client, (const uint8_t *)common_headers[i][0],
                                             (const uint8_t *)common_headers[i][1],
                                             (int)strlen(common_headers[i][1]), &at, end);
    return !failed && lws_finalize_write_http_header(c->client, start, &at, end) == 0;
}

static int write_piece(connection *c)
{
    uint8_t buffer[LWS_PRE + (32 << 10)];
    const size_t size = MIN(c->body_left, sizeof buffer - LWS_PRE);
    memcpy(buffer + LWS_PRE, c->body, size);
    c->body += size;
    c->body_left -= size;
    lws_set_timeout(c->client, PENDING_TIMEOUT_HTTP_CONTENT, PATIENCE_SECONDS);
    return lws_write(c->client, buffer + LWS_PRE, size, c->body_left ? LWS_WRITE_HTTP : LWS_WRITE_HTTP_FINAL);
}

/* It is short enough to go at once, and ends the connection. */
static int refuse(connection *c, unsigned status, const char *text)
{
    c->body = (const uint8_t *)text;
    c->body_left = strlen(text);
    if (write_headers(c, status, "text/plain; charset=utf-8", c->body_left))
        write_piece(c);
    return CLOSE;
}

static int respond(connection *c, const char *type, const void *body, size_t size)
{
    c->body = body;
    c->body_left = size;
    lws_callback_on_writable(c->client);
    return write_headers(c, HTTP_STATUS_OK, type, size) ? 0 : CLOSE;
}

static int admit(connection *c)
{
    const char *refusal = access_refusal(&c->site->access, c->client);
    c->trusted = !refusal;
    if (refusal)
        return refuse(c, HTTP_STATUS_FORBIDDEN, refusal);
    return lws_hdr_total_length(c->client, WSI_TOKEN_GET_URI) > 0
               ? 0
               : refuse(c, HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET is served.\n");
}

static int watch(connection *c, watch_kind kind)
{
    char full[64];
    TEXT_SET(full, "%d others are already %s.\n", MOST_WATCHERS,
             kind == WATCH_LIVE ? "watching" : "waiting for a frame");
    connection_end(c); /* whatever an earlier request on it has left */
    c->watcher = stream_watch(c->site->stream, kind, c->site->on_message);
    return c->watcher ? 0 : refuse(c, HTTP_STATUS_SERVICE_UNAVAILABLE, full);
}

static int hear_request(connection *c, const char *path)
{
    if (admit(c) != 0)
        return CLOSE;
    lws_set_timeout(c->client, PENDING_TIMEOUT_HTTP_CONTENT, PATIENCE_SECONDS);
    if (strcmp(path, "/") == 0)
        return respond(c, "text/html; charset=utf-8", c->site->page, strlen(c->site->page));
    if (strcmp(path, "/frame.png") == 0)
        return watch(c, WATCH_ONCE);
    return refuse(c, HTTP_STATUS_NOT_FOUND, "There is only / and /frame.png.\n");
}

static int hear_upgrade(connection *c, const char *protocol)
{
    if (admit(c) != 0)
        return CLOSE;
    return strcasecmp(protocol, "websocket") == 0
               ? watch(c, WATCH_LIVE)
               : refuse(c, HTTP_STATUS_BAD_REQUEST, "Only HTTP/1 is served.\n");
}

static int go_on_responding(connection *c)
{
    if (c->watcher && !c->still && (c->still = watcher_take(c->watcher, 0)))
        return c->still->bytes[0] == MESSAGE_PNG_END
                   ? respond(c, "image/png", c->still->bytes + MESSAGE_HEADER,
                             c->still->size - MESSAGE_HEADER)
                   : refuse(c, HTTP_STATUS_GONE, "The view is closed.\n");
    if (!c->body_left)
        return 0;
    if (write_piece(c) < 0)
        return CLOSE;
    if (c->body_left)
        return lws_callback_on_writable(c->client) < 0 ? CLOSE : 0;
    connection_end(c);
    return lws_http_transaction_completed(c->client) ? CLOSE : 0;
}

static int hang_up(connection *c, enum lws_close_status status, failure *why)
{
    lws_close_reason(c->client, status, (unsigned char *)why->text, strlen(why->text));
    return CLOSE;
}

/* A message comes in pieces, and the first one tells how long its frame is. */
static int hear_message(connection *c, const char *piece, size_t length)
{
    failure why;
    if (length + lws_remaining_packet_payload(c->client) > sizeof c->heard - c->heard_size) {
        TEXT_SET(why.text, "a message has at most %zu bytes", sizeof c->heard);
        return hang_up(c, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, &why);
    }
    if (length > 0)
        memcpy(c->heard + c->heard_size, piece, length);
    c->heard_size += length;
    if (!lws_is_final_fragment(c->client) || lws_remaining_packet_payload(c->client))
        return 0;
    const fsc_status status = watcher_say(c->watcher, c->heard, c->heard_size, &why);
    c->heard_size = 0;
    return status == FSC_OK ? 0 : hang_up(c, LWS_CLOSE_STATUS_POLICY_VIOLATION, &why);
}

static int send_message(connection *c)
{
    message *m = watcher_take(c->watcher, 0);
    if (!m)
        return 0;
    const int written = lws_write(c->client, m->bytes, m->size, LWS_WRITE_BINARY);
    free(m);
    lws_callback_on_writable(c->client);
    return written < 0 ? CLOSE : 0;
}

int connection_handle(connection *c, enum lws_callback_reasons reason, const void *in, size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return hear_request(c, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return go_on_responding(c);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return hear_upgrade(c, in);
    case LWS_CALLBACK_ESTABLISHED:
        lws_callback_on_writable(c->client);
        return c->watcher ? 0 : CLOSE;
    case LWS_CALLBACK_RECEIVE:
        return c->watcher ? hear_message(c, in, length) : CLOSE;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return c->watcher ? send_message(c) : CLOSE;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        connection_end(c);
        return 0;
    default:
        return 0;
    }
}

void connection_end(connection *c)
{
    watcher_leave(c->watcher);
    free(c->still);
    c->watcher = NULL;
    c->still = NULL;
    c->body_left = 0;
}
