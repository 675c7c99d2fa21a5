/* Compiles only if cuda/driver.h agrees with NVIDIA's headers. */
#include "cuda/driver.h"

#include <cuda.h>

#include <GL/gl.h>
#include <cudaGL.h>

#define SAME_TYPE(name, suffix, parameters)                                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name##suffix), cu_result parameters), #name);
#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(theirs) == (value), #theirs);

CUDA_REQUIRED(SAME_TYPE)
CUDA_GL(SAME_TYPE)
CUDA_CONSTANTS(SAME_VALUE)

#define SAME_MEMBER(our_type, ours, their_type, theirs)                                                      \
    _Static_assert(offsetof(our_type, ours) == offsetof(their_type, theirs) &&                               \
                       sizeof(__typeof__((our_type){0}.ours)) == sizeof(__typeof__((their_type){0}.theirs)), \
                   #theirs);
#define IN_ARRAY(ours, theirs) SAME_MEMBER(cu_array_desc, ours, CUDA_ARRAY3D_DESCRIPTOR, theirs)
#define IN_COPY(ours, theirs) SAME_MEMBER(cu_copy_2d, ours, CUDA_MEMCPY2D, theirs)
#define IN_BOTH_SIDES(ours, theirs) IN_COPY(from.ours, src##theirs) IN_COPY(to.ours, dst##theirs)

_Static_assert(sizeof(cu_array_desc) == sizeof(CUDA_ARRAY3D_DESCRIPTOR), "CUDA_ARRAY3D_DESCRIPTOR");
IN_ARRAY(width, Width)
IN_ARRAY(height, Height)
IN_ARRAY(depth, Depth)
IN_ARRAY(format, Format)
IN_ARRAY(channels, NumChannels)
IN_ARRAY(flags, Flags)

_Static_assert(sizeof(cu_copy_2d) == sizeof(CUDA_MEMCPY2D), "CUDA_MEMCPY2D");
IN_BOTH_SIDES(x_bytes, XInBytes)
IN_BOTH_SIDES(y, Y)
IN_BOTH_SIDES(memory_type, MemoryType)
IN_BOTH_SIDES(host, Host)
IN_BOTH_SIDES(device, Device)
IN_BOTH_SIDES(array, Array)
IN_BOTH_SIDES(pitch, Pitch)
IN_COPY(row_bytes, WidthInBytes)
IN_COPY(rows, Height)

_Static_assert(sizeof(cu_resource_desc) == sizeof(CUDA_RESOURCE_DESC), "CUDA_RESOURCE_DESC");
_Static_assert(CU_RESOURCE_TYPE_ARRAY == 0, "a zeroed one is of an array");
_Static_assert(offsetof(cu_resource_desc, array) == offsetof(CUDA_RESOURCE_DESC, res.array.hArray), "hArray");
_Static_assert(sizeof(cu_texture_desc) == sizeof(CUDA_TEXTURE_DESC), "CUDA_TEXTURE_DESC");
SAME_MEMBER(cu_texture_desc, filter, CUDA_TEXTURE_DESC, filterMode)

/* With their layouts shown to be the same, NVIDIA's structs can stand for ours. */
#define cu_array_desc CUDA_ARRAY3D_DESCRIPTOR
#define cu_resource_desc CUDA_RESOURCE_DESC
#define cu_texture_desc CUDA_TEXTURE_DESC
#define cu_copy_2d CUDA_MEMCPY2D
CUDA_OPTIONAL(SAME_TYPE)
