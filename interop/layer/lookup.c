/* Every way in which a program or its loader asks for a function by name. */
#include "hook.h"
#include "modules.h"

#include <dlfcn.h>

#define PER_THREAD_FLAG 2 /* CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM */

static bool is_wrapper(const hook *h, const void *found)
{
    return (uintptr_t)found == (uintptr_t)h->wrapper;
}

/* RTLD_DEFAULT would start at the layer, which is linked to prefer its own symbols. */
static void *global_scope(void)
{
    return dlopen(NULL, RTLD_LAZY);
}

/* A library that was opened privately has its own dependencies in its default scope too. */
static void *find_in_dependencies(const struct link_map *caller, const char *symbol)
{
    void *library = dlopen(caller->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    dlclose(library); /* first, since it would clear dlerror; the caller is running, so it stays loaded */
    return module_real_dlsym()(library, symbol);
}

/* A name is found only if it would be without the layer, since loaders choose a library by what they find. */
static __attribute__((noinline)) void *find_hooked(void *handle, hook *h, const void *return_address)
{
    void *found = module_real_dlsym()(handle == RTLD_DEFAULT ? global_scope() : handle, h->symbol);
    if (is_wrapper(h, found))
        found = module_real_dlsym()(RTLD_NEXT, h->symbol);
    const struct link_map *caller = !found && handle == RTLD_DEFAULT ? module_of(return_address) : NULL;
    if (caller && *caller->l_name)
        found = find_in_dependencies(caller, h->symbol);
    /* A stand-in that is ahead of the layer calls the wrapper, which must not call it back. */
    if (found && module_is_ahead(module_of(found)))
        return found;
    return (void *)(uintptr_t)hook_substitute(h, (os_function)(uintptr_t)found);
}

/* RTLD_NEXT would give that caller a wrapper with nothing behind it. */
static __attribute__((noinline)) bool is_only_ours(const hook *h, const void *return_address)
{
    return module_is_ahead(module_of(return_address)) &&
           is_wrapper(h, module_real_dlsym()(global_scope(), h->symbol)) &&
           !module_real_dlsym()(RTLD_NEXT, h->symbol);
}

/* glibc takes RTLD_NEXT and RTLD_DEFAULT from where the return address is, so the last call must be a jump.
 * This file is always compiled with the optimisation that makes it one. */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name)
{
    hook *h = hook_is_idle() ? hook_by_symbol(name) : NULL;
    if (h && handle != RTLD_NEXT)
        return find_hooked(handle, h, __builtin_return_address(0));
    if (h && is_only_ours(h, __builtin_return_address(0)))
        return NULL;
    return module_real_dlsym()(handle, name);
}

static void found_for_cuda(call *c)
{
    os_function *out = call_pointer(c, 2);
    hook *h =
        hook_by_cuda_name(call_pointer(c, 1), (int)call_unsigned(c, 3), call_word(c, 4) & PER_THREAD_FLAG);
    if (!call_error(c) && out)
        *out = hook_substitute(h, *out);
}

static void found_for_gl(call *c)
{
    c->result = (word)hook_substitute(hook_by_symbol(call_pointer(c, 1)), (os_function)c->result);
}

CUDA_HOOK(cuGetProcAddress, , 11030, .unlocked = found_for_cuda)
CUDA_HOOK(cuGetProcAddress, _v2, 12000, .unlocked = found_for_cuda)
HOOK(glXGetProcAddress, .unlocked = found_for_gl)
HOOK(glXGetProcAddressARB, .unlocked = found_for_gl)
HOOK(eglGetProcAddress, .unlocked = found_for_gl)
