#include "server.h"

#include "assets/assets.h"
#include "base/os.h"
#include "connection.h"
#include "listener.h"

#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MOST_CONNECTIONS 64
#define MOST_HEADER_BYTES (16 << 10) /* a browser sends the cookies of every server on localhost */
#define REQUEST_SECONDS 5            /* for a request to arrive */
#define SCRIPT_PLACE "/* scripts */"

struct server {
    site site;
    listener listener;
    char url[512];
    struct lws_context *context;
    struct lws_vhost *vhost;
    os_thread *thread;
    atomic_bool stopping;
    connection connections[MOST_CONNECTIONS];
};

/* Silent connections cannot lock the user out: the oldest that has shown no token makes way. */
static connection *find_room(server *s)
{
    connection *oldest = NULL;
    for (connection *c = s->connections; c < s->connections + MOST_CONNECTIONS; c++) {
        if (!c->client)
            return c;
        if (!c->trusted && (!oldest || c->opened_at < oldest->opened_at))
            oldest = c;
    }
    if (oldest)
        lws_set_timeout(oldest->client, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    return oldest && !oldest->client ? oldest : NULL;
}

static void accept_client(server *s)
{
    const int yes = 1, socket = accept4(s->listener.socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return;
    connection *c = find_room(s);
    if (!c) {
        close(socket);
        return;
    }
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    *c = (connection){&s->site, lws_adopt_socket_vhost(s->vhost, socket), os_seconds()};
    if (c->client)
        lws_set_timeout(c->client, PENDING_TIMEOUT_HOLDING_AH, REQUEST_SECONDS);
}

static int on_event(struct lws *client, enum lws_callback_reasons reason, void *unused, void *in,
                    size_t length)
{
    (void)unused;
    server *s = client ? lws_context_user(lws_get_context(client)) : NULL;
    if (!s)
        return 0;
    if (reason == LWS_CALLBACK_RAW_RX_FILE)
        accept_client(s);
    for (connection *c = s->connections; c < s->connections + MOST_CONNECTIONS; c++) {
        if (reason == LWS_CALLBACK_EVENT_WAIT_CANCELLED && c->watcher)
            lws_callback_on_writable(c->client);
        if (c->client == client && reason != LWS_CALLBACK_WSI_DESTROY)
            return connection_handle(c, reason, in, length);
        if (c->client == client) {
            connection_end(c);
            c->client = NULL;
        }
    }
    return reason == LWS_CALLBACK_HTTP || reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE ? -1 : 0;
}

static void wake(void *user)
{
    lws_cancel_service(((server *)user)->context);
}

static void serve(void *argument)
{
    server *s = argument;
    while (!s->stopping && lws_service(s->context, 0) >= 0)
        continue;
}

/* One response, so that no other request needs the token. */
static char *assemble_page(void)
{
    const char *html = (const char *)asset_find("page", "index", ".html")->data,
               *place = strstr(html, SCRIPT_PLACE);
    char *page;
    return asprintf(&page, "%.*s%s%s%s", (int)(place - html), html,
                    (const char *)asset_find("page", "view", ".js")->data,
                    (const char *)asset_find("page", "socket", ".js")->data, place + strlen(SCRIPT_PLACE)) < 0
               ? NULL
               : page;
}

static bool start_library(server *s)
{
    static const struct lws_protocols protocols[] = {{"fieldscope", on_event, .tx_packet_size = 1 << 20},
                                                     {0}};
    static const lws_retry_bo_t idle_policy = {.secs_since_valid_ping = 30, .secs_since_valid_hangup = 90};
    const struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                   .protocols = protocols,
                                                   .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
                                                   .gid = -1, /* which is unsigned in later versions */
                                                   .uid = -1,
                                                   .user = s,
                                                   .fd_limit_per_thread = 2 * MOST_CONNECTIONS,
                                                   .max_http_header_data = MOST_HEADER_BYTES,
                                                   .timeout_secs = REQUEST_SECONDS,
                                                   .retry_and_idle_policy = &idle_policy};
    /* libwebsockets sets SIGPIPE to be ignored, which is the host's to decide. Our thread has it blocked. */
    struct sigaction hosts;
    sigaction(SIGPIPE, NULL, &hosts);
    lws_set_log_level(0, NULL);
    s->context = lws_create_context(&info);
    sigaction(SIGPIPE, &hosts, NULL);
    s->vhost = s->context ? lws_create_vhost(s->context, &info) : NULL;
    if (!s->vhost) {
        close(s->listener.socket);
        return false;
    }
    return lws_adopt_descriptor_vhost(s->vhost, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){s->listener.socket}, protocols[0].name,
                                      NULL) != NULL;
}

static fsc_status start(server *s, const char *host, int port, failure *why)
{
    TRY(listener_open(&s->listener, host, port, why));
    s->site.access.local_hosts_only = s->listener.loopback;
    if (!start_library(s) || !(s->site.page = assemble_page()))
        return FAIL(why, FSC_ERROR_UNAVAILABLE,
                    "the web server cannot start: memory or file descriptors have run out");
    TRY(access_choose_token(&s->site.access, s->context, why));
    TEXT_SET(s->url, "http://%s:%d/?token=%s", s->listener.host, s->listener.port, s->site.access.token);
    s->thread = os_thread_start(serve, s);
    return s->thread ? FSC_OK : FAIL(why, FSC_ERROR_MEMORY, "the web server's thread cannot start");
}

fsc_status server_open(server **out, stream *frames, const char *host, int port, failure *why)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the web server");
    s->site = (site){frames, .on_message = {wake, s}};
    const fsc_status status = start(s, host, port, why);
    if (status == FSC_OK)
        *out = s;
    else
        server_close(s);
    return status;
}

void server_close(server *s)
{
    if (!s)
        return;
    if (s->thread)
        stream_finish(s->site.stream);
    s->stopping = true;
    if (s->thread)
        wake(s);
    os_thread_join(s->thread);
    for (size_t i = 0; i < MOST_CONNECTIONS;
         i++) /* first, so that the stream wakes no context that is going */
        connection_end(&s->connections[i]);
    if (s->context)
        lws_context_destroy(s->context);
    free(s->site.page);
    free(s);
}

const char *server_url(const server *s)
{
    return s->url;
}

void server_keep_address(const server *s, long long *port)
{
    *port = s->listener.port;
    setenv(TOKEN_VARIABLE, s->site.access.token, 1);
}

void server_announce(const server *s)
{
    listener_announce(&s->listener, s->url);
}
