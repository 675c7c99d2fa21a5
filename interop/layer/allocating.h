/* Device memory: a second free, and on request what is never freed. */
#ifndef FSC_ALLOCATING_H
#define FSC_ALLOCATING_H

#include "cuda_contexts.h"

void allocating_forget_context(cuda_context ended);

#endif
