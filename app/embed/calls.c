#include "calls.h"

#include "base/os.h"

fsc_status check_reachable(embedded *e)
{
    if (!e->unreachable)
        return FSC_OK;
    TRY(display_check_window(&e->display));
    return report(
        &e->reporter,
        (finding){.rule = RULE_UNAVAILABLE, .fix = "Close every view, and then open this one again."},
        "another view's display was lost, and the driver cannot leave that view's context");
}

void begin_call(embedded *e, const char *where)
{
    e->reporter.where = where;
    e->message[0] = '\0';
}

fsc_status report_missing(fsc_view *view, rule_id rule, const char *where)
{
    recipient host = {0};
    const bool inherited = hub_inherited((uintptr_t)view, &host);
    reporter r = {.callback = host.callback, .user = host.user, .where = where};
    if (inherited)
        return report(&r, (finding){.rule = RULE_UNAVAILABLE, .fix = FORK_FIX}, FORK_MESSAGE);
    if (view && hub_has_exited())
        return FSC_ERROR_MISUSE;
    return report(&r, (finding){.rule = rule, .fix = view ? NULL : "Check the result of fsc_view_open."},
                  "this fsc_view %s", view ? "was already closed" : "is NULL; did the open fail?");
}

int callers_device(void)
{
    void *driver = os_library_open(CUDA_LIBRARY, OS_FIND_LOADED);
    cu_result (*get)(int *) = (cu_result(*)(int *))os_library_symbol(driver, "cuCtxGetDevice");
    int ordinal = 0;
    const int device = get && get(&ordinal) == 0 ? FSC_DEVICE(ordinal) : 0;
    os_library_close(driver);
    return device;
}
