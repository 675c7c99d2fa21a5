#include "access.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN_LEAST_BYTES 32
#define TOKEN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

fsc_status access_choose_token(access_rules *a, struct lws_context *context, failure *why)
{
    const char *given = getenv(TOKEN_VARIABLE);
    unsigned char random[24];
    memset(a->token, 0, sizeof a->token);
    if (given && *given) {
        const size_t length = strspn(given, TOKEN_LETTERS);
        TEXT_SET(a->token, "%s", given);
        return given[length] || length < TOKEN_LEAST_BYTES || length > TOKEN_MOST_BYTES
                   ? FAIL(why, FSC_ERROR_ARGUMENT,
                          TOKEN_VARIABLE " must be %d to %d letters, digits, - and _", TOKEN_LEAST_BYTES,
                          TOKEN_MOST_BYTES)
                   : FSC_OK;
    }
    if ((size_t)lws_get_random(context, random, sizeof random) != sizeof random)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "the system gives no random bytes for a token");
    for (size_t i = 0; i < sizeof random; i++)
        TEXT_ADD(a->token, "%02x", random[i]);
    return FSC_OK;
}

/* Any port will do, since a tunnel may change it. A name of somebody else's that leads here is DNS rebinding.
 */
static bool is_local(const char *host)
{
    char name[64];
    struct in_addr address;
    TEXT_SET(name, "%.*s", (int)(host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":")), host);
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static bool is_same_site(const char *origin, const char *host)
{
    const char *rest = strstr(origin, "://");
    return rest && strcasecmp(rest + 3, host) == 0;
}

static bool has_token(const access_rules *a, struct lws *client)
{
    static const char name[] = "token=";
    char argument[sizeof name + TOKEN_MOST_BYTES], given[sizeof a->token] = "";
    const int bytes = lws_hdr_total_length(client, WSI_TOKEN_HTTP_URI_ARGS);
    for (int i = 0; i < bytes && !*given; i++)
        if (lws_hdr_copy_fragment(client, argument, sizeof argument, WSI_TOKEN_HTTP_URI_ARGS, i) > 0 &&
            strncmp(argument, name, strlen(name)) == 0)
            TEXT_SET(given, "%s", argument + strlen(name));
    return lws_timingsafe_bcmp(given, a->token, sizeof given) == 0;
}

const char *access_refusal(const access_rules *a, struct lws *client)
{
    char host[300], origin[320];
    if (lws_hdr_copy(client, host, sizeof host, WSI_TOKEN_HOST) <= 0 ||
        (a->local_hosts_only && !is_local(host)))
        return "This server answers only to the names localhost and 127.0.0.1.\n";
    const int origin_bytes = lws_hdr_copy(client, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    if (origin_bytes < 0 || (origin_bytes > 0 && !is_same_site(origin, host)))
        return "This request comes from another site's page.\n";
    return has_token(a, client)
               ? NULL
               : "The token is missing or wrong. Open the whole address that fieldscope printed.\n";
}
