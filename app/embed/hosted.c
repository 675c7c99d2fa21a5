#include "hosted.h"

#include "base/handles.h"

#include <stdlib.h>

static struct {
    os_mutex lock;
    handle_table fields, loans;
    bool watches_forks;
} table = {OS_MUTEX_INIT};

static void lock_table(void)
{
    os_lock(&table.lock);
}

static void unlock_table(void)
{
    os_unlock(&table.lock);
}

static void after_fork_in_child(void)
{
    cpu_forget_threads();
    unlock_table();
}

static void on_diagnostic(void *user, const fsc_diagnostic *diagnostic)
{
    hosted *h = user;
    if (h->host.callback && !h->closed)
        delivery_queue(&h->undelivered, diagnostic);
    else
        diagnostic_print(diagnostic);
}

static hosted *begin(hosted *h, const char *where)
{
    os_lock(&h->lock);
    h->reporter.where = where;
    return h;
}

hosted *hosted_create(recipient host, const char *where)
{
    hosted *h = calloc(1, sizeof *h);
    lock_table();
    if (!table.watches_forks)
        os_at_fork(lock_table, unlock_table, after_fork_in_child);
    table.watches_forks = true;
    if (h) {
        h->lock = (os_mutex)OS_MUTEX_INIT;
        h->process = os_process_id();
        h->users = 2;
        h->host = host;
        h->reporter.callback = on_diagnostic;
        h->reporter.user = h;
        h->id = handles_add(&table.fields, h);
    }
    unlock_table();
    if (h && h->id)
        return begin(h, where);
    free(h);
    reporter r = {.callback = host.callback, .user = host.user, .where = where};
    REPORT(&r, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a field");
    return NULL;
}

/* `h` is NULL unless it is a parent process's. */
static void refuse_handle(const hosted *h, const void *handle, const char *type, const char *where)
{
    reporter r = {.callback = h ? h->host.callback : NULL, .user = h ? h->host.user : NULL, .where = where};
    if (h)
        report(&r,
               (finding){RULE_UNAVAILABLE, .fix = "Open the field in the child, or start that with spawn."},
               "this %s was made before a fork, and belongs to the parent process", type);
    else
        REPORT(&r, RULE_STALE_HANDLE, NULL, NULL, "this %s %s", type,
               handle ? "is no longer open" : "is NULL");
}

hosted *hosted_enter(fsc_field *handle, const char *where)
{
    lock_table();
    hosted *h = handles_find(&table.fields, (uintptr_t)handle);
    const bool usable = h && h->process == os_process_id();
    if (usable)
        h->users++;
    unlock_table();
    if (usable && !begin(h, where)->closed)
        return h;
    if (usable) /* another thread closed it during the wait */
        hosted_leave(h, FSC_OK);
    refuse_handle(usable ? NULL : h, handle, "fsc_field", where);
    return NULL;
}

static loan *find_loan(fsc_loan *handle, bool takes_it)
{
    lock_table();
    loan *l = handles_find(&table.loans, (uintptr_t)handle);
    if (l && takes_it)
        handles_remove(&table.loans, (uintptr_t)handle);
    unlock_table();
    return l;
}

loan *hosted_enter_loan(fsc_loan *handle, bool ends_it, const char *where)
{
    lock_table();
    loan *l = handles_find(&table.loans, (uintptr_t)handle);
    hosted *h = l ? l->owner : NULL;
    const bool usable = h && h->process == os_process_id();
    if (usable)
        h->users++;
    unlock_table();
    if (usable) {
        begin(h, where);
        l = find_loan(handle, ends_it); /* again, since another thread may have returned it during the wait */
        lock_table();
        h->users -= l && ends_it;
        unlock_table();
        if (l)
            return l;
        hosted_leave(h, FSC_OK);
    }
    refuse_handle(usable ? NULL : h, handle, "fsc_loan", where);
    return NULL;
}

fsc_loan *hosted_add_loan(loan *l)
{
    lock_table();
    const uint64_t id = handles_add(&table.loans, l);
    l->owner->users += id != 0;
    unlock_table();
    return handle_to_pointer(id);
}

bool hosted_is_inherited(const void *handle)
{
    lock_table();
    const loan *l = handles_find(&table.loans, (uintptr_t)handle);
    const hosted *h = l ? l->owner : handles_find(&table.fields, (uintptr_t)handle);
    const bool inherited = h && h->process != os_process_id();
    unlock_table();
    return inherited;
}

void hosted_close(hosted *h)
{
    h->closed = true;
    lock_table();
    handles_remove(&table.fields, h->id);
    h->users--;
    unlock_table();
}

fsc_status hosted_leave(hosted *h, fsc_status status)
{
    if (h->closed && h->simulation && !h->lent[0] && !h->lent[1]) {
        if (h->spare.id)
            fsc_free(h->device.io, h->spare);
        simulation_close(h->simulation);
        h->simulation = NULL;
    }
    delivery diagnostics;
    delivery_prepare(&diagnostics, h->id, h->host, &h->undelivered);
    os_unlock(&h->lock);
    lock_table();
    const bool unused = --h->users == 0;
    unlock_table();
    if (unused) {
        device_close(&h->device);
        free(h);
    }
    delivery_make(&diagnostics);
    return status;
}

fsc_status hosted_explain(hosted *h, fsc_status status, const failure *why)
{
    return status != FSC_OK && why->text[0] ? report_failure(&h->reporter, status, why) : status;
}
