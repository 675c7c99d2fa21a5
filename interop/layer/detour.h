/* Stepping into a function that no look-up leads to, such as one of the static CUDA runtime, by rewriting its
 * first instructions. Only before the program has threads, and only on x86-64. */
#ifndef FSC_DETOUR_H
#define FSC_DETOUR_H

#include "base/os.h"

/* Calls `found` with each definition of `symbol` in the program and the libraries that it was linked to. */
void detour_find(const char *symbol, void (*found)(unsigned char *code));

/* Makes `code` jump to `replacement`, and returns what to call for the original. NULL, with nothing changed,
 * if it starts in a way that is not understood or the system forbids it. */
os_function detour_install(unsigned char *code, os_function replacement);

#endif
