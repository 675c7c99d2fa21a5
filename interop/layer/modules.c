#include "modules.h"

#include "base/support.h"

#include <dlfcn.h>
#include <stdint.h>

static const char in_layer = 1;

const struct link_map *module_of(const void *address)
{
    Dl_info about;
    struct link_map *module = NULL;
    return dladdr1(address, &about, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

const struct link_map *module_of_layer(void)
{
    return module_of(&in_layer);
}

bool module_is_ahead(const struct link_map *module)
{
    const struct link_map *each = module_of_layer()->l_prev;
    while (each && each != module)
        each = each->l_prev;
    return each != NULL;
}

static bool holds(const struct dl_phdr_info *module, const void *address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)address - start < segment->p_memsz)
            return true;
    }
    return false;
}

typedef struct {
    const void *address;
    bool past_layer;
    module_place found;
} search;

static int visit(struct dl_phdr_info *module, size_t size, void *user)
{
    (void)size;
    search *s = user;
    if (holds(module, s->address))
        s->found = (module_place){module->dlpi_name, module->dlpi_addr, *module->dlpi_name && !s->past_layer};
    s->past_layer = s->past_layer || holds(module, &in_layer);
    return s->found.name != NULL;
}

module_place module_place_of(const void *address)
{
    search s = {address};
    dl_iterate_phdr(visit, &s);
    return s.found;
}

symbol_finder module_real_dlsym(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    static _Atomic(symbol_finder) real;
    for (size_t i = 0; !real && i < COUNT(versions); i++)
        real = (symbol_finder)(uintptr_t)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return real;
}
