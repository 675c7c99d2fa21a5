/* libFuzzer's entry to the parser of what a browser sends. Whatever it accepts must be within the limits. */
#include "serve/request.h"
#include "view/served_size.h"

#include <math.h>
#include <stdlib.h>

static bool is_harmless(const input_event *e)
{
    const bool fits = e->size[0] > 0 && e->size[1] > 0 && MAX(e->size[0], e->size[1]) <= SERVED_MOST_SIDE &&
                      (double)e->size[0] * e->size[1] <= SERVED_MOST_PIXELS && e->scale >= 0.5 &&
                      e->scale <= 4;
    return e->kind <= INPUT_RESIZE && (e->kind != INPUT_RESIZE || fits) && e->key >= 0 &&
           e->key <= KEY_LAST && e->button <= BUTTON_OTHER && fabs(e->turns) <= 100 &&
           fabs(e->pixel[0]) + fabs(e->pixel[1]) < 3e5;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    request r;
    failure why;
    if (request_parse((const char *)bytes, count, &r, &why) == FSC_OK && r.kind == REQUEST_INPUT &&
        !is_harmless(&r.event))
        abort();
    return 0;
}
