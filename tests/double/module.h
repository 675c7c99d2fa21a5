/* A module and its kernels, for the files that load, describe and play them. */
#ifndef FSC_DOUBLE_MODULE_H
#define FSC_DOUBLE_MODULE_H

#include "double.h"

#include "engine/engine.h"

struct CUfunc_st {
    char name[32];
    struct CUmod_st *module;
    unsigned shared_bytes; /* that it has been allowed, if it asked */
    bool of_library;       /* a CUkernel, which can be launched, but which the cuFunc calls refuse */
};

struct CUmod_st {
    equation equation; /* with no code, if it is not a field's */
    void *library;     /* that holds its real kernels, built with warp.cuh; or NULL */
    struct CUfunc_st functions[16];
    int count;
};

/* What a compiler would have recorded about a kernel. */
typedef struct {
    const char *name;
    int most_threads;
    struct {
        size_t offset, bytes;
    } parameters[4];                /* ends at one of no bytes */
    void (*play)(void **arguments); /* NULL for the product's own */
} kernel_signature;

const kernel_signature *signature_of(cu_function function); /* NULL if it is not listed */
cu_result play_test_kernel(const kernel_signature *signature, void **arguments, void **extra);

#endif
