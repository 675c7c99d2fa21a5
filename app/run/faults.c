/* Switching the lab's faults on and off within a run. */
#include "run/run.h"

#include "cli/commands.h"

const char *fault_blocker(const run *r, rule_id fault)
{
    if (r->lost)
        return "needs a restart first";
    if (fault_needs_cuda(fault) && !r->viewer->compute.device)
        return "needs CUDA, and this run computes on the CPU";
    if (fault == RULE_NON_FINITE && !r->lab.on[fault] && !(r->subject->rule && r->subject->healthy))
        return "needs a computed field that is finite so far";
    return NULL;
}

/* Infinity does not go away by itself, so the state goes back to before it. */
static fsc_status undo_blow_up(run *r)
{
    failure why;
    if (r->before_blow_up.valid)
        return run_fail(r, snapshot_restore(r, &r->before_blow_up), NULL);
    if (!r->subject->rule)
        return FSC_OK;
    run_state_replaced(r);
    return run_fail(r, subject_reset(r->subject, r->viewer, &why), &why);
}

fsc_status fault_switch(run *r, rule_id fault, bool on)
{
    if (r->lab.on[fault] == on || r->lost)
        return FSC_OK;
    lab_switch(&r->lab, fault, on);
    journal_dismiss(&r->journal, (int)fault);
    r->viewer->dirty = true;
    r->chosen_fault = (int)fault;
    if (fault == RULE_NON_FINITE && !on)
        return undo_blow_up(r);
    if (fault == RULE_NON_FINITE && !r->options.headless)
        snapshot_take(r, &r->before_blow_up);
    if (!on || !r->options.unguarded)
        return FSC_OK;
    failure outcome;
    TRY(run_fail(r, unguarded_run(r->viewer, fault, &outcome), &outcome));
    TEXT_SET(r->journal.unguarded[fault], "%s", outcome.text);
    complain(0, "unguarded, %s on the bare driver gave %s", fsc_rule_at(fault)->name, outcome.text);
    return FSC_OK;
}
