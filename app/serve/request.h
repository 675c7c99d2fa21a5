/* What a watcher says: one line of text, a word and then whole numbers. assets/page/view.js is the other
 * side.
 *
 *     key CODE    move X Y    press BUTTON SHIFT    release    scroll HUNDREDTHS    leave
 *     size WIDTH HEIGHT PERCENT    ack NUMBER    hello    ping
 */
#ifndef FSC_REQUEST_H
#define FSC_REQUEST_H

#include "base/support.h"
#include "render/input_event.h"

#define REQUEST_MOST_BYTES 128

typedef enum {
    REQUEST_INPUT, /* event */
    REQUEST_ACK,   /* number: every message up to that one has been shown */
    REQUEST_HELLO, /* the watcher has no picture, and what is in flight may never arrive */
    REQUEST_PING
} request_kind;

typedef struct {
    request_kind kind;
    input_event event;
    uint32_t number;
} request;

/* The text comes from the network, and needs no terminator. `why` never quotes it. */
fsc_status request_parse(const char *text, size_t length, request *out, failure *why);

#endif
