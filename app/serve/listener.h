/* The socket that browsers connect to, and how to reach it. */
#ifndef FSC_LISTENER_H
#define FSC_LISTENER_H

#include "base/support.h"

typedef struct {
    int socket, port;
    bool loopback;
    char host[300]; /* as a URL has it */
} listener;

/* `host` is a name or an address, and 127.0.0.1 if NULL or empty. Port 0 is any free one. */
fsc_status listener_open(listener *l, const char *host, int port, failure *why);
void listener_announce(const listener *l, const char *url); /* on stderr */

#endif
