/* CUDA 12's runtime refuses a bad grid or block by itself, so the driver never hears of that launch. */
#include "detour.h"
#include "hook.h"
#include "launching.h"

#define INVALID_CONFIGURATION 9

/* A dim3 takes two registers: x and y, and then z. */
static void read_dim3(const call *c, int place, unsigned to[3])
{
    to[0] = call_unsigned(c, place);
    to[1] = (unsigned)((uint64_t)call_word(c, place) >> 32);
    to[2] = call_unsigned(c, place + 1);
}

static void refused(call *c)
{
    fsc_launch_desc shape = {.function = call_pointer(c, 1)};
    read_dim3(c, 2, shape.grid);
    read_dim3(c, 4, shape.block);
    findings_note_error("cudaErrorInvalidConfiguration");
    if (!launching_explain_shape(&shape))
        report(findings_about(NULL), (finding){RULE_BAD_LAUNCH},
               "a block has %u threads, which is more than this kernel's registers or launch bounds allow",
               shape.block[0] * shape.block[1] * shape.block[2]);
}

static word do_nothing(void)
{
    return 0;
}

/* Not through hook_call, which would hide the runtime's calls to the driver from the layer. */
static word launch(os_function original, const word *w)
{
    static hook refusal = {"cudaLaunchKernel", .after = refused, .real = (os_function)do_nothing};
    const unsigned before = launching_count();
    const word result = ((word(*)(word, word, word, word, word, word, word, word))original)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
    if ((unsigned)result == INVALID_CONFIGURATION && launching_count() == before)
        hook_call(&refusal, w);
    return result;
}

/* One for each copy of the function: the program and its libraries may each have a runtime. */
#define WRAPPER(n)                                                                                           \
    static word wrapper_##n(WORDS(WORD_PARAMETER))                                                           \
    {                                                                                                        \
        return launch(originals[n], (const word[]){WORDS(WORD_NAME)});                                       \
    }
#define WRAPPER_ADDRESS(n) (os_function) wrapper_##n,
#define EACH_COPY(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

static os_function originals[8];
EACH_COPY(WRAPPER)

static void watch(unsigned char *code)
{
    static const os_function wrappers[COUNT(originals)] = {EACH_COPY(WRAPPER_ADDRESS)};
    static size_t used;
    if (used < COUNT(originals) && (originals[used] = detour_install(code, wrappers[used])))
        used++;
}

__attribute__((constructor)) static void watch_runtimes(void)
{
    if (!findings_board)
        return;
    detour_find("cudaLaunchKernel", watch);
    detour_find("cudaLaunchKernel_ptsz", watch);
}
