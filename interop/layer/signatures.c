#include "signatures.h"

#include "driver_query.h"

#include <search.h>
#include <stdlib.h>

static void *signatures;

static int by_function(const void *a, const void *b)
{
    const word first = (word)((const signature *)a)->function,
               second = (word)((const signature *)b)->function;
    return (first > second) - (first < second);
}

/* The plain name within a C++ symbol such as _Z4wavePf. */
static void set_name(signature *s, const char *symbol)
{
    char *rest = NULL;
    const long length = strncmp(symbol, "_Z", 2) == 0 ? strtol(symbol + 2, &rest, 10) : 0;
    TEXT_SET(s->name, "%.*s", length > 0 ? (int)length : LABEL_SIZE, length > 0 ? rest : symbol);
}

signature *signature_of(void *function)
{
    const cuda_queries *cu = driver();
    signature **found = tfind(&(signature){function}, &signatures, by_function), *s;
    if (found || !function || !(s = calloc(1, sizeof *s)))
        return found ? *found : NULL;
    const char *name = NULL;
    s->function = function;
    s->is_kernel = cu->cuFuncGetName && cu->cuFuncGetName(&name, function) && cu->cuKernelGetName &&
                   !cu->cuKernelGetName(&name, function);
    set_name(s, name ? name : "a kernel");
    cu_result (*describe)(void *, size_t, size_t *, size_t *) =
        s->is_kernel ? cu->cuKernelGetParamInfo : cu->cuFuncGetParamInfo;
    size_t offset;
    while (describe && s->count < MOST_PARAMETERS &&
           !describe(function, s->count, &offset, &s->sizes[s->count]))
        s->count++;
    if (!describe)
        findings_board->unseen |= UNSEEN_ARGUMENTS;
    if (tsearch(s, &signatures, by_function))
        return s;
    free(s);
    return NULL;
}

void signatures_forget(void)
{
    tdestroy(signatures, free);
    signatures = NULL;
}

static void unloaded(call *c)
{
    (void)c;
    signatures_forget();
}

CUDA_HOOK(cuModuleUnload, , 2000, .after = unloaded)
CUDA_HOOK(cuLibraryUnload, , 12000, .after = unloaded)
