/* Launches: what they are handed, and why one was refused. */
#include "launching.h"

#include "cuda_uses.h"
#include "driver_query.h"
#include "fresh.h"
#include "shadow.h"
#include "streams.h"
#include "surfaces.h"
#include "track/launches.h"

#include <string.h>

typedef struct {
    void *function;
    unsigned grid[3], block[3], shared_bytes;
    cu_stream stream;
    void **parameters, **extra;
    char user[LABEL_SIZE + 16]; /* such as "kernel 'wave'" */
} launch;

/* at: the function, the parameters, the extra ones. The shape is in the arguments, or in a CUlaunchConfig. */
static launch launch_of(const call *c)
{
    const int *at = c->hook->at;
    launch l = {call_pointer(c, at[0]), .parameters = call_pointer(c, at[1]),
                .extra = call_pointer(c, at[2])};
    const word *config = at[0] == 2 ? call_pointer(c, 1) : NULL;
    unsigned shape[7] = {0};
    for (int i = 0; i < 7 && at[0] == 1; i++)
        shape[i] = call_unsigned(c, 2 + i);
    if (config)
        memcpy(shape, config, sizeof shape);
    memcpy(l.grid, shape, sizeof l.grid);
    memcpy(l.block, shape + 3, sizeof l.block);
    l.shared_bytes = shape[6];
    l.stream = config && config[4] ? (cu_stream)config[4] : streams_argument(c, at[0] == 1 ? 9 : 0);
    return l;
}

typedef void (*word_visitor)(const launch *l, signature *kernel, word value, unsigned index);

/* Any aligned word may be a pointer, so those inside a struct are found too. Returns the next index. */
static unsigned scan(const launch *l, signature *kernel, const char *bytes, size_t count, unsigned index,
                     word_visitor visit)
{
    for (size_t at = 0; bytes && at + sizeof(word) <= count; at += sizeof(word)) {
        word value;
        memcpy(&value, bytes + at, sizeof value);
        visit(l, kernel, value, index++);
    }
    return index;
}

static void scan_arguments(const launch *l, word_visitor visit)
{
    enum { BUFFER = 1, BUFFER_SIZE = 2 };
    signature *kernel = signature_of(l->function);
    if (!kernel)
        return;
    unsigned index = 0;
    for (size_t i = 0; l->parameters && i < kernel->count; i++)
        index = scan(l, kernel, l->parameters[i], kernel->sizes[i], index, visit);
    const char *buffer = NULL;
    const size_t *size = NULL;
    for (void **pair = l->extra; pair && *pair; pair += 2) {
        buffer = (word)pair[0] == BUFFER ? pair[1] : buffer;
        size = (word)pair[0] == BUFFER_SIZE ? pair[1] : size;
    }
    scan(l, kernel, buffer, size ? *size : 0, index, visit);
}

static void check_argument(const launch *l, signature *kernel, word value, unsigned index)
{
    surfaces_check_argument(kernel, value, index, l->stream);
    cuda_check_value(value, l->user, l->stream);
}

static void note_argument(const launch *l, signature *kernel, word value, unsigned index)
{
    (void)l, (void)kernel, (void)index;
    fresh_note_argument(value);
}

static unsigned limit_of(const signature *kernel, unsigned attribute)
{
    const cuda_queries *cu = driver();
    void *function = kernel->function;
    int value = 0;
    if (kernel->is_kernel &&
        (!cu->cuKernelGetFunction || cu->cuKernelGetFunction(&function, kernel->function)))
        return UINT32_MAX;
    return cu->cuFuncGetAttribute && !cu->cuFuncGetAttribute(&value, attribute, function) ? (unsigned)value
                                                                                          : UINT32_MAX;
}

static _Thread_local unsigned launches_seen;

unsigned launching_count(void)
{
    return launches_seen;
}

bool launching_explain_shape(const fsc_launch_desc *shape)
{
    reporter *r = findings_about(NULL);
    const unsigned *grid = shape->grid;
    if (launches_check_shape(&(launch_log){r}, shape) != FSC_OK)
        return true;
    if (grid[1] == 0 || grid[2] == 0)
        report(r, (finding){RULE_BAD_LAUNCH, shape->name}, "a grid of %u x %u x %u has no blocks", grid[0],
               grid[1], grid[2]);
    return grid[1] == 0 || grid[2] == 0;
}

static void explain_refusal(const call *c, const launch *l)
{
    enum { MOST_THREADS = 0, OUT_OF_RESOURCES = 701 };
    if (call_error(c) != CUE_INVALID_VALUE && call_error(c) != OUT_OF_RESOURCES)
        return;
    const signature *kernel = signature_of(l->function);
    findings_note_error(driver_error_of(c).text);
    const finding about = {RULE_BAD_LAUNCH, kernel ? kernel->name : NULL};
    reporter *r = findings_about(NULL);
    fsc_launch_desc shape = {.name = about.label, .function = l->function, .shared_bytes = l->shared_bytes};
    memcpy(shape.grid, l->grid, sizeof shape.grid);
    memcpy(shape.block, l->block, sizeof shape.block);
    if (launching_explain_shape(&shape) || !kernel)
        return;
    const unsigned threads = l->block[0] * l->block[1] * l->block[2];
    if (threads > limit_of(kernel, MOST_THREADS))
        report(r, about, "a block has %u threads, and this kernel's registers or launch bounds allow %u",
               threads, limit_of(kernel, MOST_THREADS));
    else if (l->shared_bytes > limit_of(kernel, CUFUNC_MOST_SHARED))
        report(r, about, "it asks for %u bytes of shared memory, and this kernel may have %u",
               l->shared_bytes, limit_of(kernel, CUFUNC_MOST_SHARED));
    else
        report(r, about,
               "the driver refused it, though its grid, block and shared memory are within the limits");
}

static void launching(call *c)
{
    if (!findings_board->deep)
        return;
    const launch l = launch_of(c);
    scan_arguments(&l, note_argument);
    fresh_before_launch(l.stream);
}

static void launched(call *c)
{
    launches_seen++;
    if (!call_error(c) && !shared_any() && !shared_any_released() && !findings_board->deep)
        return;
    launch l = launch_of(c);
    const signature *kernel = call_error(c) ? NULL : signature_of(l.function);
    fresh_after_launch(kernel ? kernel->name : NULL, l.stream);
    if (!call_error(c)) {
        TEXT_SET(l.user, "kernel '%s'", kernel ? kernel->name : "");
        streams_enqueue(l.stream);
        scan_arguments(&l, check_argument);
        shadow_check_used(l.stream);
    } else if (!driver_is_gone(c)) {
        explain_refusal(c, &l);
    }
}

#define LAUNCH(base, version, ...)                                                                           \
    STREAM_HOOK(base, , _ptsz, version, .before = launching, .after = launched, .at = {__VA_ARGS__})
LAUNCH(cuLaunchKernel, 4000, 1, 10, 11)
LAUNCH(cuLaunchCooperativeKernel, 9000, 1, 10)
LAUNCH(cuLaunchKernelEx, 11060, 2, 3, 4)
