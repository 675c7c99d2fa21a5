#include "contexts.h"

#include "hook.h"

#include <stdlib.h>

typedef struct context {
    struct context *next;
    void *handle, *display;
    share_group *group; /* which is never freed, since a registration may outlive it */
    bool destroyed;     /* it stays usable for as long as it is current */
} context;

typedef struct {
    const char *current_name, *find_name;
    void *(*_Atomic current)(void);
    os_function (*_Atomic find)(const char *);
} binding;

enum { GLX, EGL };
static binding bindings[] = {{"glXGetCurrentContext", "glXGetProcAddressARB"},
                             {"eglGetCurrentContext", "eglGetProcAddress"}};
static context *contexts;
/* Contexts that were made out of sight are taken to share, and to live. */
static share_group unseen = {.contexts = 1};

static context *find(const void *handle)
{
    context *each = contexts;
    while (each && each->handle != handle)
        each = each->next;
    return each;
}

share_group *contexts_current(void)
{
    for (size_t i = 0; i < COUNT(bindings); i++) {
        const void *handle = bindings[i].current ? bindings[i].current() : NULL;
        const context *known = handle ? find(handle) : NULL;
        if (handle)
            return known ? known->group : &unseen;
    }
    return NULL;
}

os_function contexts_gl_function(const char *name)
{
    for (size_t i = 0; i < COUNT(bindings); i++)
        if (bindings[i].current && bindings[i].find && bindings[i].current())
            return bindings[i].find(name);
    return NULL;
}

static void load_binding(call *c)
{
    binding *b = &bindings[c->hook->symbol[0] == 'e' ? EGL : GLX];
    if (!c->result || b->current)
        return;
    b->find = (os_function(*)(const char *))hook_find_real(b->find_name);
    b->current = (void *(*)(void))hook_find_real(b->current_name);
}

/* at: the context to share with. */
static void created(call *c)
{
    void *handle = (void *)c->result, *partner = call_pointer(c, c->hook->at[0]);
    if (!handle)
        return;
    context *made = find(handle);
    if (!made) {
        if (!(made = calloc(1, sizeof *made)))
            return;
        made->next = contexts;
        contexts = made;
    }
    share_group *group = !partner ? calloc(1, sizeof *group) : find(partner) ? find(partner)->group : NULL;
    *made = (context){made->next, handle, call_pointer(c, 1), group ? group : &unseen};
    made->group->contexts++;
}

/* at: the context, or 0 for all of the display's. */
static void destroying(call *c)
{
    const int place = c->hook->at[0];
    for (context *each = contexts; each; each = each->next) {
        if (each->destroyed ||
            (place ? each->handle != call_pointer(c, place) : each->display != call_pointer(c, 1)))
            continue;
        each->destroyed = true;
        if (--each->group->contexts == 0)
            each->group->ended_at = findings_here();
    }
}

HOOK(glXCreateContext, .unlocked = load_binding, .after = created, .at = {3})
HOOK(glXCreateNewContext, .unlocked = load_binding, .after = created, .at = {4})
HOOK(glXCreateContextWithConfigSGIX, .unlocked = load_binding, .after = created, .at = {4})
HOOK(glXCreateContextAttribsARB, .unlocked = load_binding, .after = created, .at = {3})
HOOK(eglCreateContext, .unlocked = load_binding, .after = created, .at = {3})
HOOK(glXDestroyContext, .before = destroying, .at = {2})
HOOK(eglDestroyContext, .before = destroying, .at = {2})
HOOK(eglTerminate, .before = destroying)
