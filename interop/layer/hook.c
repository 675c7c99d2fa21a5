#include "hook.h"

#include "driver_query.h"
#include "modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The linker gathers every HOOK between these. */
extern hook *const first_hook[] __asm__("__start_fsc_hooks"), *const end_of_hooks[] __asm__(
                                                                  "__stop_fsc_hooks");

static os_mutex lock = OS_MUTEX_INIT;
static _Thread_local bool busy;

static void take_lock(void)
{
    os_lock(&lock);
}

static void give_lock(void)
{
    os_unlock(&lock);
}

__attribute__((constructor)) static void survive_forks(void)
{
    os_at_fork(take_lock, give_lock, give_lock);
}

bool hook_is_idle(void)
{
    return findings_board && !busy;
}

os_function hook_find_real(const char *symbol)
{
    /* A plugin's or a Python module's libraries are not in the global scope. */
    static const char *const libraries[] = {CUDA_LIBRARY,     "libGLX.so.0", "libEGL.so.1",
                                            "libOpenGL.so.0", "libGL.so.1",  "libGLESv2.so.2"};
    void *found = module_real_dlsym()(RTLD_NEXT, symbol);
    for (size_t i = 0; !found && i < COUNT(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        found = library ? module_real_dlsym()(library, symbol) : NULL;
        if (library && !found)
            dlclose(library);
    }
    return (os_function)(uintptr_t)found;
}

hook *hook_by_symbol(const char *symbol)
{
    for (hook *const *each = first_hook; symbol && each < end_of_hooks; each++)
        if (strcmp((*each)->symbol, symbol) == 0)
            return *each;
    return NULL;
}

hook *hook_by_cuda_name(const char *name, int version, bool per_thread)
{
    hook *best = NULL;
    for (hook *const *each = first_hook; name && each < end_of_hooks; each++) {
        hook *h = *each;
        if (!h->name || strcmp(h->name, name) != 0 || h->since > version || (h->per_thread && !per_thread))
            continue;
        if (!best || h->since > best->since || (h->since == best->since && h->per_thread))
            best = h;
    }
    return best;
}

os_function hook_substitute(hook *h, os_function real)
{
    if (!h || !real || real == h->wrapper)
        return real;
    if (!h->real) {
        os_library_pin(real); /* since the wrapper keeps it, even if the program unloads and loads it again */
        h->real = real;
    }
    return h->wrapper;
}

static void run(void (*handler)(call *), call *c)
{
    if (!handler)
        return;
    const int programs_errno = errno;
    handler(c);
    errno = programs_errno;
}

static void run_locked(void (*handler)(call *), call *c)
{
    if (!handler)
        return;
    take_lock();
    run(handler, c);
    give_lock();
}

/* Whatever the handlers will need from the dynamic linker. */
static void prepare(call *c)
{
    if (!c->hook->before && !c->hook->after)
        return;
    findings_load_unwinder();
    if (c->hook->name)
        driver_load(hook_find_real);
}

#define WORD_AT(n) arguments[n]

word hook_call(hook *h, const word *arguments)
{
    if (!h->real)
        h->real = hook_find_real(h->symbol);
    word (*real)(WORDS(WORD_PARAMETER)) = (word(*)(WORDS(WORD_PARAMETER)))h->real;
    if (!real) /* only a weak reference gets here, which would have been null without us */
        return 0;
    if (!hook_is_idle())
        return real(WORDS(WORD_AT));
    call c = {h, arguments};
    busy = true;
    findings_begin_call();
    run(prepare, &c);
    run_locked(h->before, &c);
    c.result = real(WORDS(WORD_AT));
    run(h->unlocked, &c);
    run_locked(h->after, &c);
    busy = false;
    return c.result;
}
