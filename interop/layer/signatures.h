/* What the driver knows about a kernel's name and parameters. */
#ifndef FSC_SIGNATURES_H
#define FSC_SIGNATURES_H

#include "hook.h"

#define MOST_PARAMETERS 64

typedef struct {
    void *function;
    bool is_kernel; /* a CUkernel, which the runtime launches in place of a CUfunction */
    char name[LABEL_SIZE];
    size_t count, sizes[MOST_PARAMETERS];
    /* For surfaces.c, with a bit for each of the first 64 words of the arguments. */
    uint64_t not_handles, handles_in_a_map;
    board_post *doubt;
    unsigned doubted_word;
} signature;

signature *signature_of(void *function); /* NULL for a null function, or when out of memory */
void signatures_forget(void); /* when functions are unloaded, since later ones may get their handles */

#endif
