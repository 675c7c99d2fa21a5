/* Who may make a request. Others have accounts on the machine, and any web page can aim a browser at it. */
#ifndef FSC_ACCESS_H
#define FSC_ACCESS_H

#include "server.h"

#include <libwebsockets.h>

typedef struct {
    char token[TOKEN_MOST_BYTES + 1];
    bool local_hosts_only;
} access_rules;

fsc_status access_choose_token(access_rules *a, struct lws_context *context, failure *why);
const char *access_refusal(const access_rules *a, struct lws *client); /* NULL if its request may go ahead */

#endif
