/* view.h: changing the settings of an open view. */
#include "calls.h"

typedef struct {
    const char *name, *value;
    fsc_status status;
} set_call;

static fsc_status set(embedded *e, const char *name, const char *value)
{
    reading r = {value};
    const char *expected = NULL;
    int on = 0;
    if (strcmp(name, "title") == 0) {
        TEXT_SET(e->title, "%s", value);
        if (!e->unreachable && !canvas_loss(&e->display.canvas))
            canvas_set_title(&e->display.canvas, e->title);
    } else if (strcmp(name, "hud") == 0) {
        if (!(expected = READ_ONE_OF(&r, &on, "off", "on")))
            viewer_set_hud(e->viewer, on);
    } else if (!look_find_reader(name)) {
        return REPORT(&e->reporter, RULE_BAD_ARGUMENT, NULL, NULL,
                      "a view has no setting '%s'; it has title, hud, " LOOK_SETTINGS, name);
    } else {
        expected = host_looks_set(&e->looks, e->viewer, name, &r);
    }
    return expected ? REPORT(&e->reporter, RULE_BAD_ARGUMENT, NULL, NULL, "%s '%.300s': expected %s", name,
                             value, expected)
                    : FSC_OK;
}

static void set_job(embedded *e, void *argument)
{
    set_call *call = argument;
    begin_call(e, "fsc_view_set");
    call->status = set(e, call->name ? call->name : "", call->value ? call->value : "");
    e->frame_is_for_file = false;
}

fsc_status fsc_view_set(fsc_view *view, const char *name, const char *value)
{
    set_call call = {name, value};
    return hub_run((uintptr_t)view, set_job, &call) ? call.status
                                                    : report_missing(view, RULE_STALE_HANDLE, "fsc_view_set");
}
