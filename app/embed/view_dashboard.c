/* view.h: sliders and plots. Only a refusal waits for the hub. */
#include "calls.h"

typedef struct {
    const char *where, *name;
    double low, high, value, x;
    bool done;
    char refusal[256];
    fsc_status status;
} dashboard_call;

static void refuse_job(embedded *e, void *argument)
{
    dashboard_call *call = argument;
    begin_call(e, call->where);
    call->status = REPORT(&e->reporter, RULE_BAD_ARGUMENT, NULL, NULL, "%s", call->refusal);
}

static fsc_status make_call(fsc_view *view, dashboard_job job, dashboard_call *call)
{
    const bool named = call->name && *call->name && strlen(call->name) < DASHBOARD_NAME_SIZE;
    if (!named)
        TEXT_SET(call->refusal, "a name has 1 to %d bytes, which '%.100s' has not", DASHBOARD_NAME_SIZE - 1,
                 call->name ? call->name : "");
    const bool found = !named || hub_with_dashboard((uintptr_t)view, job, call);
    if (call->done)
        return FSC_OK;
    return found && hub_run((uintptr_t)view, refuse_job, call)
               ? call->status
               : report_missing(view, RULE_STALE_HANDLE, call->where);
}

static void set_slider(dashboard *d, void *argument)
{
    dashboard_call *call = argument;
    slider s = {
        .value = call->value, call->low, call->high, call->low, call->high, call->low > 0 ? call->low : 0};
    TEXT_SET(s.name, "%s", call->name);
    if (!(isfinite(s.low) && isfinite(s.high) && s.low < s.high))
        TEXT_SET(call->refusal, "the ends of slider '%s' must be finite and rising, not %g and %g", s.name,
                 s.low, s.high);
    else if (!(s.value >= s.low && s.value <= s.high))
        TEXT_SET(call->refusal, "slider '%s' is from %g to %g, and cannot be %g", s.name, s.low, s.high,
                 s.value);
    else if (dashboard_set_slider(d, &s))
        call->done = true;
    else
        TEXT_SET(call->refusal, "a view has at most %d sliders, and so no room for '%s'", MOST_SLIDERS,
                 s.name);
}

fsc_status fsc_view_slider(fsc_view *view, const char *name, double low, double high, double value)
{
    return make_call(view, set_slider, &(dashboard_call){"fsc_view_slider", name, low, high, value});
}

static void read_slider(dashboard *d, void *argument)
{
    dashboard_call *call = argument;
    call->done = dashboard_slider_value(d, call->name, &call->value);
    if (!call->done)
        TEXT_SET(call->refusal, "this view has no slider '%s'", call->name);
}

double fsc_view_slider_value(fsc_view *view, const char *name)
{
    dashboard_call call = {"fsc_view_slider_value", name};
    return make_call(view, read_slider, &call) == FSC_OK ? call.value : NAN;
}

static void plot(dashboard *d, void *argument)
{
    dashboard_call *call = argument;
    call->done = !isinf(call->x) && dashboard_plot(d, call->name, call->x, call->value);
    if (isinf(call->x))
        TEXT_SET(call->refusal, "the x of plot '%s' is infinite", call->name);
    else if (!call->done)
        TEXT_SET(call->refusal, "a view has at most %d plots, and so no room for '%s'", MOST_PLOTS,
                 call->name);
}

fsc_status fsc_view_plot(fsc_view *view, const char *name, double x, double value)
{
    return make_call(view, plot, &(dashboard_call){"fsc_view_plot", name, .value = value, .x = x});
}
