#include "faults.h"

#include "console.h"

const char *fault_blocker(const fault_board *b, rule_id fault)
{
    if (b->remote && fault == RULE_ILLEGAL_ADDRESS)
        return "cannot be made from a browser";
    return b->journal->lost ? "needs a restart first"
                            : lab_blocker(b->lab, fault, subject_simulation(b->subject));
}

static fsc_status try_unguarded(fault_board *b, rule_id fault)
{
    failure outcome;
    TRY(journal_fail(b->journal, unguarded_run(viewer_display(b->viewer), fault, &outcome), &outcome));
    TEXT_SET(b->journal->unguarded[fault], "%s", outcome.text);
    complain(0, "unguarded, %s on the bare driver gave %s", fsc_rule_at(fault)->name, outcome.text);
    return FSC_OK;
}

fsc_status fault_switch(fault_board *b, rule_id fault, bool on)
{
    simulation *s = subject_simulation(b->subject);
    failure why;
    if (lab_is_on(b->lab, fault) == on || b->journal->lost)
        return FSC_OK;
    lab_switch(b->lab, fault, on);
    journal_dismiss(b->journal, (int)fault);
    viewer_invalidate(b->viewer);
    b->chosen = fault;
    /* Infinity does not go away by itself, so the state goes back to before it. */
    if (fault == RULE_NON_FINITE && s && !on)
        return journal_fail(b->journal, subject_roll_back(b->subject, &why), &why);
    if (fault == RULE_NON_FINITE && s && b->can_go_back)
        simulation_mark(s);
    return on && b->unguarded ? try_unguarded(b, fault) : FSC_OK;
}

void faults_clear(fault_board *b)
{
    const rule_id chosen = b->chosen;
    for (rule_id fault = 0; fault < RULE_COUNT; fault++)
        fault_switch(b, fault, false);
    b->chosen = chosen;
    if (!b->journal->lost)
        journal_dismiss(b->journal, ANY_RULE);
}
