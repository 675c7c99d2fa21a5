#include "request.h"

#include "base/parse.h"
#include "view/served_size.h"

#include <math.h>
#include <string.h>

#define FARTHEST_PIXEL 1e5 /* a drag goes on outside the picture */
#define MOST_TURNS 100

static const struct {
    const char *word;
    int numbers;
    request_kind kind;
    input_kind input;
} forms[] = {{"hello", 0, REQUEST_HELLO},
             {"ping", 0, REQUEST_PING},
             {"ack", 1, REQUEST_ACK},
             {"key", 1, REQUEST_INPUT, INPUT_KEY},
             {"move", 2, REQUEST_INPUT, INPUT_MOVE},
             {"press", 2, REQUEST_INPUT, INPUT_PRESS},
             {"release", 0, REQUEST_INPUT, INPUT_RELEASE},
             {"scroll", 1, REQUEST_INPUT, INPUT_SCROLL},
             {"leave", 0, REQUEST_INPUT, INPUT_LEAVE},
             {"size", 3, REQUEST_INPUT, INPUT_RESIZE}};

static bool is_key(double code)
{
    return is_whole_within(code, KEY_UP, KEY_LAST) ||
           (is_whole_within(code, ' ', '~') && !is_whole_within(code, 'A', 'Z'));
}

static bool is_size(const double *n)
{
    return is_whole_within(n[0], 1, SERVED_MOST_SIDE) && is_whole_within(n[1], 1, SERVED_MOST_SIDE) &&
           n[0] * n[1] <= SERVED_MOST_PIXELS && is_whole_within(n[2], 50, 400);
}

/* False if a number is out of its range. */
static bool fill_event(input_event *e, const double *n)
{
    if (e->kind == INPUT_KEY && is_key(n[0]))
        e->key = (int)n[0];
    else if (e->kind == INPUT_MOVE && fmax(fabs(n[0]), fabs(n[1])) <= FARTHEST_PIXEL)
        *e = (input_event){INPUT_MOVE, .pixel = {n[0] + 0.5, n[1] + 0.5}};
    else if (e->kind == INPUT_PRESS && is_whole_within(n[0], BUTTON_LEFT, BUTTON_OTHER) &&
             is_whole_within(n[1], 0, 1))
        *e = (input_event){INPUT_PRESS, .button = (pointer_button)n[0], .shift = n[1] == 1};
    else if (e->kind == INPUT_SCROLL && fabs(n[0]) <= 100 * MOST_TURNS)
        e->turns = n[0] / 100;
    else if (e->kind == INPUT_RESIZE && is_size(n))
        *e = (input_event){INPUT_RESIZE, .size = {(int)n[0], (int)n[1]}, .scale = (float)n[2] / 100};
    else
        return e->kind == INPUT_RELEASE || e->kind == INPUT_LEAVE;
    return true;
}

static bool fill(request *r, const double *n)
{
    if (r->kind != REQUEST_ACK)
        return r->kind != REQUEST_INPUT || fill_event(&r->event, n);
    if (!is_whole_within(n[0], 0, UINT32_MAX))
        return false;
    r->number = (uint32_t)n[0];
    return true;
}

/* Only whole ones, since the host's locale may have another decimal point. */
static bool read_numbers(const char *text, int count, double *out)
{
    if (count == 0 || !*text)
        return count == 0 && !*text;
    return !text[strspn(text, " -0123456789")] && parse_numbers(text + 1, " ", count, out);
}

fsc_status request_parse(const char *text, size_t length, request *out, failure *why)
{
    char line[REQUEST_MOST_BYTES + 1] = "";
    double numbers[3] = {0};
    if (length > REQUEST_MOST_BYTES)
        return FAIL(why, FSC_ERROR_ARGUMENT, "a message has at most %d bytes", REQUEST_MOST_BYTES);
    if (length > 0)
        memcpy(line, text, length);
    const size_t word = strcspn(line, " ");
    for (size_t i = 0; i < COUNT(forms) && strlen(line) == length; i++) {
        if (strlen(forms[i].word) != word || strncmp(line, forms[i].word, word) != 0)
            continue;
        const int count = forms[i].numbers;
        if (!read_numbers(line + word, count, numbers))
            return FAIL(why, FSC_ERROR_ARGUMENT, "'%s' takes %d whole numbers", forms[i].word, count);
        *out = (request){forms[i].kind, {forms[i].input}};
        if (fill(out, numbers))
            return FSC_OK;
        return forms[i].input == INPUT_RESIZE
                   ? FAIL(why, FSC_ERROR_ARGUMENT,
                          "a picture has at most %d pixels, %d a side, and a scale of 50 to 400%%",
                          SERVED_MOST_PIXELS, SERVED_MOST_SIDE)
                   : FAIL(why, FSC_ERROR_ARGUMENT, "a number of '%s' is out of range", forms[i].word);
    }
    return FAIL(why, FSC_ERROR_ARGUMENT, "the message is of no known kind");
}
