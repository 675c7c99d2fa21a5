/* The program and its libraries, as the dynamic linker has them. */
#ifndef FSC_MODULES_H
#define FSC_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

const struct link_map *module_of(const void *address); /* NULL if none holds it */
const struct link_map *module_of_layer(void);
/* It is searched before the layer: the program itself, or a library that someone else preloads. */
bool module_is_ahead(const struct link_map *module);

typedef struct {
    const char *name; /* empty for the program; NULL if no module holds the address */
    uintptr_t base;
    bool preloaded; /* the layer, or a library that is ahead of it */
} module_place;

/* Unlike the others, it never waits for a library's constructor, so it may be called under the layer's lock.
 */
module_place module_place_of(const void *address);

typedef void *(*symbol_finder)(void *, const char *);
symbol_finder module_real_dlsym(void); /* the C library's, and not the layer's */

#endif
