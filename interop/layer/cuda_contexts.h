/* Which of the program's CUDA contexts an object belongs to. */
#ifndef FSC_CUDA_CONTEXTS_H
#define FSC_CUDA_CONTEXTS_H

#include "cuda/driver.h"

typedef struct {
    cu_context handle; /* NULL if the driver would not say */
    int device;        /* then -1 */
} cuda_context;

cuda_context cuda_contexts_current(void);
/* `ended` may lack its handle or its device. What is not known is taken to match. */
bool cuda_contexts_match(cuda_context context, cuda_context ended);

#endif
