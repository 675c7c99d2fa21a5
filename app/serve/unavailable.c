/* The Windows build, which has neither the web server nor the encoder. */
#include "encode.h"
#include "server.h"

fsc_status encode_check(failure *why)
{
    return FAIL(why, FSC_ERROR_UNAVAILABLE,
                "only the Linux build can serve a view to a browser or a notebook");
}

encoded encode_jpeg(const picture *frame)
{
    (void)frame;
    return (encoded){0};
}

encoded encode_png(const picture *frame)
{
    return encode_jpeg(frame);
}

fsc_status server_open(server **out, stream *s, const char *host, int port, failure *why)
{
    (void)out, (void)s, (void)host, (void)port;
    return encode_check(why);
}

void server_close(server *s)
{
    (void)s;
}

const char *server_url(const server *s)
{
    (void)s;
    return "";
}

void server_keep_address(const server *s, long long *port)
{
    (void)s;
    *port = 0;
}

void server_announce(const server *s)
{
    (void)s;
}
