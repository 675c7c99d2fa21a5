#include "allocating.h"

#include "driver_query.h"
#include "fresh.h"
#include "streams.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    cu_pointer address;
    cuda_context context;
    leak *leak;
} allocation;

static void *unfreed; /* only with --leaks */
static struct {
    cu_pointer address;
    const char *where;
} freed[64];
static size_t freed_count;

static int by_address(const void *a, const void *b)
{
    const cu_pointer first = ((const allocation *)a)->address, second = ((const allocation *)b)->address;
    return (first > second) - (first < second);
}

/* at: the size, or the place for a pitch; with that, the rows; the stream; 1 for managed memory, which gets
 * no poison since a program may ask for far more of it than it touches. */
static void allocated(call *c)
{
    const int *at = c->hook->at;
    const cu_pointer *address = call_pointer(c, 1);
    if (call_error(c) || !address)
        return;
    const size_t bytes =
        at[1] ? *(const size_t *)call_pointer(c, at[0]) * call_word(c, at[1]) : call_word(c, at[0]);
    shared_forget_memory(*address, *address + bytes);
    fresh_freed(*address, bytes); /* what was there went with its context */
    if (!at[3])
        fresh_allocated(*address, bytes, at[2] ? streams_argument(c, at[2]) : NULL);
    allocation *a = findings_board->leaks ? calloc(1, sizeof *a) : NULL;
    if (!a)
        return;
    char message[96];
    TEXT_SET(message, "%s of device memory was never freed", text_bytes((double)bytes).text);
    a->address = *address;
    allocation **listed = tsearch(a, &unfreed, by_address);
    if (!listed || *listed != a)
        free(a);
    if (listed) {
        findings_withdraw_leak(&(*listed)->leak); /* one at this address went with its context */
        (*listed)->context = cuda_contexts_current();
        (*listed)->leak = findings_post_leak(RULE_LEAKED_ALLOCATION, "", message);
    }
}

static void explain_refusal(const call *c, cu_pointer address)
{
    for (size_t age = 1; age <= MIN(freed_count, COUNT(freed)); age++) {
        const size_t i = (freed_count - age) % COUNT(freed);
        if (freed[i].address == address) {
            report(findings_about(NULL),
                   (finding){RULE_DOUBLE_RELEASE, .earlier = freed[i].where,
                             .driver_error = driver_error_of(c).text},
                   "this device memory was already freed, through this pointer or a copy of it");
            return;
        }
    }
    EACH_SHARED (s)
        if (s->start == address)
            report(findings_about(&s->blame),
                   (finding){RULE_BAD_ARGUMENT, s->state.label, NULL, s->state.mapped_at,
                             driver_error_of(c).text, "Unmap it instead; OpenGL owns the memory."},
                   "its mapped pointer is not an allocation, and cannot be freed");
}

static void was_freed(call *c)
{
    const cu_pointer address = call_word(c, 1);
    if (call_error(c) == CUE_INVALID_VALUE && address)
        explain_refusal(c, address);
    if (driver_is_gone(c) || call_error(c) || !address)
        return;
    streams_all_finished(); /* a free may wait for the whole device */
    fresh_freed(address, 1);
    freed[freed_count % COUNT(freed)].address = address;
    freed[freed_count++ % COUNT(freed)].where = findings_here();
    allocation **listed = tfind(&(allocation){address}, &unfreed, by_address), *a = listed ? *listed : NULL;
    if (a) {
        findings_withdraw_leak(&a->leak);
        tdelete(a, &unfreed, by_address);
        free(a);
    }
}

static cuda_context forgetting; /* since twalk passes its visitor nothing */

static void forget_one(const void *node, VISIT order, int depth)
{
    (void)order, (void)depth;
    allocation *a = *(allocation *const *)node;
    if (cuda_contexts_match(a->context, forgetting))
        findings_withdraw_leak(&a->leak);
}

void allocating_forget_context(cuda_context ended)
{
    forgetting = ended;
    twalk(unfreed, forget_one);
}

CUDA_HOOK(cuMemAlloc, _v2, 3020, .after = allocated, .at = {2})
CUDA_HOOK(cuMemAllocPitch, _v2, 3020, .after = allocated, .at = {2, 4})
CUDA_HOOK(cuMemAllocManaged, , 6000, .after = allocated, .at = {2, 0, 0, 1})
STREAM_HOOK(cuMemAllocAsync, , _ptsz, 11020, .after = allocated, .at = {2, 0, 3})
STREAM_HOOK(cuMemAllocFromPoolAsync, , _ptsz, 11020, .after = allocated, .at = {2, 0, 4})
CUDA_HOOK(cuMemFree, _v2, 3020, .after = was_freed)
STREAM_HOOK(cuMemFreeAsync, , _ptsz, 11020, .after = was_freed)
