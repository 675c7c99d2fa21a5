/* The double's copies and fills. Each is finished when the call returns. */
#include "raw.h"
#include "registration.h"

#include <string.h>

cu_result cuMemcpyHtoDAsync_v2(cu_pointer to, const void *from, size_t bytes, cu_stream stream)
{
    return cuMemcpyAsync(to, cuda_address(from), bytes, stream);
}

cu_result cuMemcpyDtoHAsync_v2(void *to, cu_pointer from, size_t bytes, cu_stream stream)
{
    return cuMemcpyAsync(cuda_address(to), from, bytes, stream);
}

cu_result cuMemcpyDtoDAsync_v2(cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream)
{
    return cuMemcpyAsync(to, from, bytes, stream);
}

cu_result cuMemcpyHtoD_v2(cu_pointer to, const void *from, size_t bytes)
{
    return cuMemcpyHtoDAsync_v2(to, from, bytes, NULL);
}

cu_result cuMemcpyDtoH_v2(void *to, cu_pointer from, size_t bytes)
{
    return cuMemcpyDtoHAsync_v2(to, from, bytes, NULL);
}

cu_result cuMemcpyDtoD_v2(cu_pointer to, cu_pointer from, size_t bytes)
{
    return cuMemcpyDtoDAsync_v2(to, from, bytes, NULL);
}

cu_result cuMemsetD8_v2(cu_pointer to, unsigned char byte, size_t count)
{
    BEGIN(IN_CONTEXT);
    memset(cuda_pointer(to), byte, count);
    return 0;
}

cu_result cuMemsetD8Async(cu_pointer to, unsigned char byte, size_t count, cu_stream stream)
{
    (void)stream;
    return cuMemsetD8_v2(to, byte, count);
}

cu_result cuMemsetD32_v2(cu_pointer to, unsigned word, size_t count)
{
    return cuMemsetD32Async(to, word, count, NULL);
}

static char *row_of(const copy_side *side, size_t row)
{
    const size_t y = side->y + row;
    if (side->memory_type == CUMEM_ARRAY)
        return side->array->memory + y * side->array->row_bytes + side->x_bytes;
    char *start = side->memory_type == CUMEM_HOST ? side->host : cuda_pointer(side->device);
    return start + y * side->pitch + side->x_bytes;
}

/* A registration holds its array within itself. */
static bool is_array(cu_array array)
{
    return object_exists(ARRAY, array) ||
           object_exists(RESOURCE, (char *)array - offsetof(struct CUgraphicsResource_st, array));
}

static bool fits(const copy_side *side, const copy_2d *copy)
{
    return side->memory_type != CUMEM_ARRAY ||
           (is_array(side->array) && side->x_bytes + copy->row_bytes <= side->array->row_bytes &&
            side->y + copy->rows <= side->array->rows);
}

cu_result cuMemcpy2D_v2(const copy_2d *copy)
{
    BEGIN(IN_CONTEXT);
    if (!fits(&copy->from, copy) || !fits(&copy->to, copy))
        return CUE_INVALID_VALUE;
    for (size_t row = 0; row < copy->rows; row++)
        memcpy(row_of(&copy->to, row), row_of(&copy->from, row), copy->row_bytes);
    return 0;
}

cu_result cuMemcpy2DAsync_v2(const copy_2d *copy, cu_stream stream)
{
    (void)stream;
    return cuMemcpy2D_v2(copy);
}
