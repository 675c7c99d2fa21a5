#include "listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void describe(listener *l)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char address[64] = "", port[8] = "";
    getsockname(l->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, address, sizeof address, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    l->port = (int)strtol(port, NULL, 10);
    l->loopback = strncmp(address, "127.", 4) == 0 || strcmp(address, "::1") == 0;
    TEXT_SET(l->host, bound.ss_family == AF_INET6 ? "[%s]" : "%s", address);
    if (strcmp(address, "0.0.0.0") == 0 || strcmp(address, "::") == 0) /* every address, so this one too */
        TEXT_SET(l->host, "%s", bound.ss_family == AF_INET6 ? "[::1]" : "127.0.0.1");
}

fsc_status listener_open(listener *l, const char *host, int port, failure *why)
{
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    char service[16];
    host = host && *host ? host : "127.0.0.1";
    TEXT_SET(service, "%d", port);
    const int unknown = getaddrinfo(host, service, &wanted, &found);
    if (unknown)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot listen on '%.300s': %s", host, gai_strerror(unknown));
    const int yes = 1, s = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool listening = s >= 0 && setsockopt(s, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                           bind(s, found->ai_addr, found->ai_addrlen) == 0 && listen(s, SOMAXCONN) == 0;
    const int error = errno;
    freeaddrinfo(found);
    if (!listening && s >= 0)
        close(s);
    if (!listening)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "cannot listen on port %d of %s: %s%s", port, host,
                    strerror(error),
                    error == EADDRINUSE || error == EACCES ? "; port 0 takes any free one" : "");
    l->socket = s;
    describe(l);
    return FSC_OK;
}

void listener_announce(const listener *l, const char *url)
{
    char machine[256] = "SERVER", strings[4096];
    struct passwd entry, *user = NULL;
    gethostname(machine, sizeof machine - 1);
    getpwuid_r(getuid(), &entry, strings, sizeof strings, &user);
    if (!l->loopback)
        fputs(
            "fieldscope: warning: this port is open to the network, where the token and the pictures travel "
            "unencrypted\n",
            stderr);
    fprintf(stderr,
            "fieldscope: watch at %s\nfieldscope: from another machine, first run: ssh -L %d:%s:%d %s%s%s\n",
            url, l->port, l->host, l->port, user ? user->pw_name : "", user ? "@" : "", machine);
    fflush(stderr);
}
