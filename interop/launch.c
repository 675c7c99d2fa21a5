/* Checked launches and waits, and whom to blame for an asynchronous error. */
#include "block.h"

#include <string.h>

#define MAX_BLOCK_THREADS 1024U /* on every CUDA device since sm_20 */

/* Room for every pending launch's name and place. */
typedef struct {
    char text[1200];
} suspects;

static suspects list_suspects(const session *s)
{
    suspects list = {""};
    for (size_t i = 0; i < s->pending_count; i++) {
        const pending_launch *launch = &s->pending[i];
        TEXT_ADD(list.text, "%s'%s' (%s", i ? ", " : "", launch->name, launch->where ? launch->where : "?");
        if (launch->count > 1)
            TEXT_ADD(list.text, ", %llu times", (unsigned long long)launch->count);
        TEXT_ADD(list.text, ")");
    }
    if (s->pending_overflow)
        TEXT_ADD(list.text, " and others");
    return list;
}

static finding accuse(const session *s, rule_id rule)
{
    if (s->blame_is_exact)
        return (finding){.rule = rule, .label = s->pending[0].name, .where = s->pending[0].where};
    const char *last = s->pending_count ? s->pending[s->pending_count - 1].where : NULL;
    return (finding){.rule = rule, .where = s->where, .earlier = last};
}

fsc_status launches_blame(session *s, cu_result result, const char *call)
{
    bool wild = result == CUE_ILLEGAL_ADDRESS;
    const char *deed = wild ? "used an illegal address" : "faulted";
    cuda_error_text error = cuda_error(&s->cu, result);
    finding what = accuse(s, wild ? RULE_ILLEGAL_ADDRESS : RULE_KERNEL_FAULT);
    what.driver_error = error.text;
    if (s->blame_is_exact)
        return report(&s->reporter, what, "this launch %s; CUDA is unusable until the process restarts",
                      deed);
    if (s->pending_count == 0)
        return report(
            &s->reporter, what,
            "a kernel %s; %s only noticed. No checked launch has run since the last good wait, so it "
            "was launched some other way",
            deed, call);
    return report(&s->reporter, what,
                  "a kernel %s; %s only noticed. Checked launches since the last good wait: %s. "
                  "FIELDSCOPE_CHECKS=deep names the one",
                  deed, call, list_suspects(s).text);
}

static void check_barriers(session *s)
{
    fsc_barrier_log *log = s->barrier_log;
    if (!log || !log->failed || !log->expected)
        return;
    suspects list = list_suspects(s);
    report(&s->reporter, accuse(s, RULE_DIVERGENT_BARRIER),
           "only %u of %u threads of block (%u, %u, %u) reached the barrier on line %u%s%s", log->arrived,
           log->expected, log->block[0], log->block[1], log->block[2], log->line,
           s->blame_is_exact || !s->pending_count ? "" : ", in one of: ", s->blame_is_exact ? "" : list.text);
    *log = (fsc_barrier_log){0};
}

fsc_status launches_wait(session *s, void *stream)
{
    if (!s->context)
        return FSC_OK;
    TRY(CU(s, cuStreamSynchronize, stream));
    check_barriers(s);
    size_t kept = 0;
    for (size_t i = 0; i < s->pending_count; i++)
        if (s->pending[i].stream != stream)
            s->pending[kept++] = s->pending[i];
    s->pending_count = kept;
    s->pending_overflow = s->pending_overflow && kept > 0;
    s->blame_is_exact = false;
    return FSC_OK;
}

fsc_status launches_finish(session *s)
{
    if (!s->context)
        return FSC_OK;
    TRY(session_check(s, s->cu.cuCtxSynchronize(), "cuCtxSynchronize"));
    check_barriers(s);
    s->pending_count = 0;
    s->pending_overflow = s->blame_is_exact = false;
    return FSC_OK;
}

bool launches_capturing(session *s, void *stream)
{
    unsigned capturing = 0;
    return s->context && CU(s, cuStreamIsCapturing, stream, &capturing) == FSC_OK && capturing;
}

static void remember(session *s, const char *name, void *stream)
{
    for (size_t i = 0; i < s->pending_count; i++) {
        pending_launch *launch = &s->pending[i];
        if (launch->where == s->where && launch->stream == stream &&
            strncmp(launch->name, name, LABEL_SIZE - 1) == 0) {
            launch->count++;
            return;
        }
    }
    if (s->pending_count == COUNT(s->pending)) {
        s->pending_overflow = true;
        return;
    }
    pending_launch *launch = &s->pending[s->pending_count++];
    *launch = (pending_launch){.where = s->where, .stream = stream, .count = 1};
    TEXT_SET(launch->name, "%s", name);
}

static fsc_status need_cuda(session *s)
{
    if (s->context)
        return s->lost ? FSC_ERROR_LOST : FSC_OK;
    return REPORT(s, RULE_UNAVAILABLE, NULL, NULL,
                  "kernels need CUDA, and this fsc_interop is on the host path");
}

/* Waiting would break a graph capture, so captured launches get neither budgets nor deep checks. */
static bool watched(session *s, void *stream, double budget_ms)
{
    return (s->deep || budget_ms > 0) && !launches_capturing(s, stream);
}

static fsc_status before_launch(session *s, void *stream, double budget_ms)
{
    TRY(need_cuda(s));
    s->blame_is_exact = false;
    if (!watched(s, stream, budget_ms))
        return FSC_OK;
    if (s->deep)
        TRY(launches_finish(s));
    if (budget_ms <= 0)
        return FSC_OK;
    if (!s->started)
        TRY(CU(s, cuEventCreate, &s->started, 0));
    if (!s->ended)
        TRY(CU(s, cuEventCreate, &s->ended, 0));
    return CU(s, cuEventRecord, s->started, stream);
}

static fsc_status enforce_budget(session *s, const char *name, void *stream, double budget_ms)
{
    TRY(CU(s, cuEventRecord, s->ended, stream));
    TRY(CU(s, cuEventSynchronize, s->started)); /* work that was queued earlier is not this kernel's time */
    const double start = os_seconds();
    cu_result result;
    while ((result = s->cu.cuEventQuery(s->ended)) == CUE_NOT_READY) {
        double spent = os_seconds() - start;
        if (1e3 * spent > budget_ms)
            return REPORT(s, RULE_KERNEL_TIMEOUT, name, NULL, "it is still running after its budget of %g ms",
                          budget_ms);
        if (spent > 1e-3)
            os_sleep(2e-4);
    }
    return session_check(s, result, "cuEventQuery");
}

static fsc_status after_launch(session *s, const char *name, void *stream, double budget_ms)
{
    remember(s, name, stream);
    if (!watched(s, stream, budget_ms))
        return FSC_OK;
    s->blame_is_exact = s->deep && s->pending_count == 1;
    fsc_status status = budget_ms > 0 ? enforce_budget(s, name, stream, budget_ms) : FSC_OK;
    if (status == FSC_OK)
        status = launches_wait(s, stream);
    s->blame_is_exact = false;
    return status;
}

static fsc_status check_shape(session *s, const fsc_launch_desc *d)
{
    const unsigned *grid = d->grid, *block = d->block;
    const double threads = (double)block[0] * block[1] * block[2];
    if (!d->function)
        return REPORT(s, RULE_BAD_LAUNCH, d->name, NULL, "its function is NULL");
    if (threads < 1 || threads > MAX_BLOCK_THREADS || block[2] > 64)
        return REPORT(s, RULE_BAD_LAUNCH, d->name, NULL,
                      "a block of %u x %u x %u has %.0f threads; it may have 1 to %u, and be 64 deep",
                      block[0], block[1], block[2], threads, MAX_BLOCK_THREADS);
    if (grid[0] < 1 || grid[0] > INT32_MAX || grid[1] > 65535 || grid[2] > 65535)
        return REPORT(s, RULE_BAD_LAUNCH, d->name, NULL,
                      "a grid of %u x %u x %u is outside the limits of 1 to 2147483647 x 65535 x 65535",
                      grid[0], grid[1], grid[2]);
    if (d->shared_bytes > INT32_MAX)
        return REPORT(s, RULE_BAD_LAUNCH, d->name, NULL, "no device has %zu bytes of shared memory",
                      d->shared_bytes);
    return FSC_OK;
}

static fsc_status report_refusal(session *s, const char *name, const char *error)
{
    return report(&s->reporter,
                  (finding){.rule = RULE_BAD_LAUNCH, .label = name, .where = s->where, .driver_error = error},
                  "the driver refused this launch, so the kernel did not run");
}

static fsc_status launch(session *s, const fsc_launch_desc *given, size_t size)
{
    fsc_launch_desc d;
    TRY(session_take_desc(s, &d, sizeof d, given, size));
    d.name = d.name ? d.name : "kernel";
    for (int axis = 1; axis < 3; axis++) {
        d.grid[axis] = MAX(d.grid[axis], 1);
        d.block[axis] = MAX(d.block[axis], 1);
    }
    TRY(check_shape(s, &d));
    TRY(before_launch(s, d.stream, d.budget_ms));
    cu_result result =
        s->cu.cuLaunchKernel(d.function, d.grid[0], d.grid[1], d.grid[2], d.block[0], d.block[1], d.block[2],
                             (unsigned)d.shared_bytes, d.stream, d.arguments, NULL);
    if (result && !cuda_poisons(result) && result != CUE_DEINITIALIZED)
        return report_refusal(s, d.name, cuda_error(&s->cu, result).text);
    TRY(session_check(s, result, "cuLaunchKernel"));
    return after_launch(s, d.name, d.stream, d.budget_ms);
}

fsc_status fsc_launch_at(fsc_interop *io, const fsc_launch_desc *desc, size_t desc_size, const char *where)
{
    WITH_SESSION(io, where, launch(s, desc, desc_size));
}

static bool is_error(const char *runtime_error)
{
    return runtime_error && strcmp(runtime_error, "cudaSuccess") != 0;
}

static fsc_status begin_runtime(session *s, void *stream, double budget_ms, const char *error)
{
    TRY(need_cuda(s));
    /* A wait tells a kernel's fault, which it blames properly, from a call that merely failed. */
    if (is_error(error) && (launches_capturing(s, stream) || launches_finish(s) == FSC_OK))
        report(&s->reporter,
               (finding){.rule = RULE_UNCHECKED_ERROR, .where = s->where, .driver_error = error},
               "an earlier CUDA runtime call, not this launch, failed");
    return before_launch(s, stream, budget_ms);
}

void fsc_launch_begin_at(fsc_interop *io, void *stream, double budget_ms, const char *runtime_error,
                         const char *where)
{
    session *s;
    if (session_enter(io, where, &s) == FSC_OK)
        session_leave(s, begin_runtime(s, stream, budget_ms, runtime_error));
}

static fsc_status end_runtime(session *s, void *stream, double budget_ms, const char *error, const char *text)
{
    char name[LABEL_SIZE];
    text = text ? text : "kernel";
    const char *chevrons = strstr(text, "<<");
    TEXT_SET(name, "%.*s", chevrons ? (int)(chevrons - text) : LABEL_SIZE, text);
    TRY(need_cuda(s));
    if (!is_error(error))
        return after_launch(s, name, stream, s->ended ? budget_ms : 0);
    if (!launches_capturing(s, stream))
        TRY(launches_finish(s));
    return report_refusal(s, name, error);
}

fsc_status fsc_launch_end_at(fsc_interop *io, void *stream, double budget_ms, const char *runtime_error,
                             const char *launch, const char *where)
{
    WITH_SESSION(io, where, end_runtime(s, stream, budget_ms, runtime_error, launch));
}

fsc_status fsc_wait_at(fsc_interop *io, void *stream, const char *where)
{
    WITH_SESSION(io, where, launches_wait(s, stream));
}

static fsc_status barrier_log(session *s, fsc_barrier_log **out)
{
    if (!out)
        return REPORT(s, RULE_BAD_ARGUMENT, NULL, NULL, "`out` is NULL");
    *out = NULL;
    TRY(need_cuda(s));
    if (!s->barrier_log) {
        block log;
        TRY(block_alloc(s, &log, FSC_MEMORY_PINNED, sizeof(fsc_barrier_log), false, "barrier log"));
        s->barrier_log = log.pointer;
        *s->barrier_log = (fsc_barrier_log){0};
    }
    *out = s->barrier_log;
    return FSC_OK;
}

fsc_status fsc_barrier_log_get_at(fsc_interop *io, fsc_barrier_log **out, const char *where)
{
    WITH_SESSION(io, where, barrier_log(s, out));
}

void launches_close(session *s)
{
    if (s->barrier_log) {
        launches_finish(s);
        CU(s, cuMemFreeHost, s->barrier_log);
    }
    if (s->started)
        CU(s, cuEventDestroy, s->started);
    if (s->ended)
        CU(s, cuEventDestroy, s->ended);
}
