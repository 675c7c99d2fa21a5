/* A stream's page, socket and still picture over HTTP, on a thread of its own. */
#ifndef FSC_SERVER_H
#define FSC_SERVER_H

#include "stream.h"

#define TOKEN_VARIABLE "FIELDSCOPE_TOKEN" /* in place of a random one */
#define TOKEN_MOST_BYTES 128
#define MOST_PORT 65535

typedef struct server server;

/* The stream must outlive it. `host` is 127.0.0.1 if NULL or empty, and port 0 is any free one. */
fsc_status server_open(server **out, stream *s, const char *host, int port, failure *why);
void server_close(server *s);            /* accepts NULL */
const char *server_url(const server *s); /* with the token */
/* For a process that is about to replace itself: gives the port, and puts the token in the environment. */
void server_keep_address(const server *s, long long *port);
void server_announce(const server *s); /* on stderr */

#endif
