/* Stepping into another program's calls.
 *
 * Every hooked function takes only integers and pointers, so one wrapper serves them all: it takes sixteen
 * words and passes them on. Words past the real arguments are junk that the real function ignores. No
 * prototype here can therefore be wrong in a way that changes a call.
 *
 * Nothing that holds the layer's lock may call dlopen, dlsym or dladdr. They take the dynamic linker's lock,
 * which another thread holds while it runs a library's constructor, and that may make a hooked call. */
#ifndef FSC_HOOK_H
#define FSC_HOOK_H

#include "base/os.h"
#include "cuda/driver.h"
#include "findings.h"

#include <string.h>

typedef uintptr_t word; /* of a 32-bit argument, the upper half is junk */
typedef struct call call;

typedef struct {
    const char *symbol;
    os_function wrapper;
    const char *name; /* for cuGetProcAddress, which gives this symbol from CUDA version `since` */
    int since;
    bool per_thread;                          /* its stream 0 is the thread's own */
    void (*before)(call *), (*after)(call *); /* either may be NULL; they run under the layer's lock */
    void (*unlocked)(call *);                 /* runs just ahead of `after`, without that lock */
    int at[4];         /* places of arguments, from 1, for handlers that serve several functions */
    const char *shape; /* or, for many arguments, a letter for each, which the handler defines */
    _Atomic(os_function) real;
} hook;

struct call {
    const hook *hook;
    const word *arguments;
    word result;
    double started_at;
    uint64_t note; /* from `before` to `after` */
};

#define WORDS(X)                                                                                             \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#define WORD_PARAMETER(n) word w##n
#define WORD_NAME(n) w##n
#define EXPORTED __attribute__((visibility("default")))

word hook_call(hook *h, const word *arguments);

/* The other arguments initialise members of the hook. */
#define HOOK(symbol, ...)                                                                                    \
    EXPORTED word wrap_##symbol(WORDS(WORD_PARAMETER)) __asm__(#symbol);                                     \
    static hook hook_##symbol = {#symbol, (os_function)wrap_##symbol, __VA_ARGS__};                          \
    static hook *const listed_##symbol __attribute__((used, section("fsc_hooks"))) = &hook_##symbol;         \
    word wrap_##symbol(WORDS(WORD_PARAMETER))                                                                \
    {                                                                                                        \
        return hook_call(&hook_##symbol, (const word[]){WORDS(WORD_NAME)});                                  \
    }
#define CUDA_HOOK(base, suffix, version, ...)                                                                \
    HOOK(base##suffix, .name = #base, .since = (version), __VA_ARGS__)
/* Also its twin for per-thread default streams, whose symbol ends in `twin`. */
#define STREAM_HOOK(base, suffix, twin, version, ...)                                                        \
    CUDA_HOOK(base, suffix, version, __VA_ARGS__)                                                            \
    HOOK(base##suffix##twin, .name = #base, .since = (version), .per_thread = true, __VA_ARGS__)

/* Argument `place`, from 1; 0 for place 0. */
static inline word call_word(const call *c, int place)
{
    return place ? c->arguments[place - 1] : 0;
}

/* The argument that has this letter in the hook's shape; 0 if none has. */
static inline word call_named(const call *c, char letter)
{
    const char *found = strchr(c->hook->shape, letter);
    return found ? c->arguments[found - c->hook->shape] : 0;
}

static inline unsigned call_unsigned(const call *c, int place)
{
    return (unsigned)call_word(c, place);
}

static inline void *call_pointer(const call *c, int place)
{
    return (void *)call_word(c, place);
}

static inline cu_result call_error(const call *c)
{
    return (cu_result)c->result;
}

hook *hook_by_symbol(const char *symbol);
hook *hook_by_cuda_name(const char *name, int version, bool per_thread);
/* What to hand to a program that has looked up `real`. Either argument may be NULL. Not under the lock. */
os_function hook_substitute(hook *h, os_function real);

/* This thread is not inside a hooked call, whose own calls are the driver's business. */
bool hook_is_idle(void);
/* In the libraries that are loaded; NULL if none has it. Not under the lock. */
os_function hook_find_real(const char *symbol);

#endif
