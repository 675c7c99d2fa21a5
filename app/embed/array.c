#include "array.h"

#include "base/os.h"

_Static_assert(FSC_FLOAT32 == (int)FSC_F32 && FSC_FLOAT64 == (int)FSC_F64 && FSC_FLOAT16 == (int)FSC_F16 &&
                   FSC_INT32 == (int)FSC_I32 && FSC_UINT8 == (int)FSC_U8 && FSC_UINT64 == (int)FSC_U64,
               "the kernels take an fsc_type");

#define REFUSE(out, ...) (TEXT_SET((out)->why.text, __VA_ARGS__), false)

bool array_describe(const fsc_array *array, array_verdict *out)
{
    out->driver_result = 0;
    out->needs_cuda = false;
    out->ordinal = -1;
    if (!array->data)
        return REFUSE(out, "the array's data is a null pointer");
    if ((unsigned)array->type >= FSC_TYPES)
        return REFUSE(out, "%d is no fsc_type", (int)array->type);
    if (MIN(array->width, array->height) < 1 || MAX(array->width, array->height) > FIELD_MAX_SIDE)
        return REFUSE(out, "an array has 1 to %d elements a side, not %lld x %lld", FIELD_MAX_SIDE,
                      (long long)array->width, (long long)array->height);
    const int64_t layers = MAX(array->depth, 1);
    if (array->depth < 0 || layers > FIELD_MAX_SIDE / array->height)
        return REFUSE(out, "an array's depth times its height is 0 to %d, not %lld times %lld",
                      FIELD_MAX_SIDE, (long long)array->depth, (long long)array->height);
    const int size = element_types[array->type].bytes;
    const long long across = array->element_stride || array->exact_strides ? array->element_stride : size;
    const bool dense = !array->row_stride && !array->exact_strides;
    const double row = fabs((double)across) * (double)array->width;
    const double layer = row + (dense ? row : fabs((double)array->row_stride)) * (double)array->height;
    if ((layer + fabs((double)array->layer_stride)) * (double)layers > 0x1p60)
        return REFUSE(out, "the array's shape and strides span more memory than any machine has");
    const long long down = dense ? across * array->width : array->row_stride;
    const long long on =
        array->layer_stride || array->exact_strides ? array->layer_stride : down * array->height;
    if (layers > 1 && on % size)
        return REFUSE(out, "the layer stride (%lld bytes) must be a multiple of %d for %s", on, size,
                      element_types[array->type].name);
    if ((uintptr_t)array->data % (unsigned)size || (array->width > 1 && across % size) ||
        (array->height > 1 && down % size))
        return REFUSE(out,
                      "the pointer %p and the strides (%lld and %lld bytes) must be multiples of %d for %s",
                      array->data, down, across, size, element_types[array->type].name);
    out->source = (source){.width = (int)array->width,
                           .height = (int)(array->height * layers),
                           .layers = (int)array->depth,
                           .array = {{array->data, down, across, (int)array->type}}};
    if (layers > 1 && on != down * array->height) {
        out->source.array.first.layer_rows = (int)array->height;
        out->source.array.first.layer_stride = on;
    }
    out->type_name = element_types[array->type].name;
    return true;
}

typedef struct {
    cu_context context;
    unsigned type, managed;
    int ordinal;
    cu_pointer start;
    size_t bytes;
} pointer_facts;

static cu_result examine(const cuda_driver *cu, const void *pointer, pointer_facts *f)
{
    unsigned asked[] = {CUPTR_CONTEXT, CUPTR_MEMORY_TYPE, CUPTR_IS_MANAGED,
                        CUPTR_DEVICE,  CUPTR_RANGE_START, CUPTR_RANGE_SIZE};
    void *answers[] = {&f->context, &f->type, &f->managed, &f->ordinal, &f->start, &f->bytes};
    return cu->cuPointerGetAttributes(COUNT(asked), asked, answers, cuda_address(pointer));
}

/* For a view without CUDA, which has not loaded the driver. */
static bool is_gpu_memory(const void *pointer)
{
    cuda_driver cu;
    obstacle unused;
    pointer_facts facts = {0};
    return cuda_load(&cu, &unused) && examine(&cu, pointer, &facts) == 0 && facts.type == CUMEM_DEVICE;
}

/* The legacy and per-thread default streams belong to a context: the array's, or else the view's. */
static bool wait_for_stream(const array_access *access, cu_context owner, void *stream, array_verdict *out)
{
    const cuda_driver *cu = &access->cu;
    unsigned capturing = 0;
    cu_context popped;
    if ((out->driver_result = cu->cuCtxPushCurrent(owner ? owner : access->context)) != 0)
        return false;
    out->driver_result = cu->cuStreamIsCapturing(stream, &capturing);
    if (!out->driver_result && !capturing)
        out->driver_result = cu->cuStreamSynchronize(stream);
    cu->cuCtxPopCurrent(&popped);
    return capturing
               ? REFUSE(out,
                        "the array's stream is being captured into a graph; show it after the graph's launch")
               : out->driver_result == 0;
}

bool array_acquire(const fsc_array *array, const array_access *access, array_verdict *out)
{
    source *s = &out->source;
    const fsc_layout *l = &s->array.first;
    const int rows = l->layer_rows ? l->layer_rows : s->height;
    const long long spans[] = {l->column_stride * (s->width - 1), l->row_stride * (rows - 1),
                               l->layer_stride * (s->layers - 1)};
    uintptr_t first = (uintptr_t)array->data, end = first + (uintptr_t)element_types[array->type].bytes;
    for (size_t axis = 0; axis < COUNT(spans); axis++) {
        first += (uintptr_t)MIN(spans[axis], 0);
        end += (uintptr_t)MAX(spans[axis], 0);
    }

    pointer_facts facts = {0};
    if (access->has_cuda && (out->driver_result = examine(&access->cu, array->data, &facts)) != 0)
        return false;
    s->on_device = facts.type == CUMEM_DEVICE || facts.managed;
    out->memory_name = facts.managed ? "managed" : s->on_device ? "device" : "host";
    if (s->on_device && (first < facts.start || first > end || end > facts.start + facts.bytes))
        return REFUSE(out, "%s %s with these strides covers bytes %lld to %lld of an allocation of %zu bytes",
                      source_spell_size(s).text, out->type_name, (long long)(first - facts.start),
                      (long long)(end - facts.start), facts.bytes);
    out->ordinal = s->on_device && !facts.managed ? facts.ordinal : -1;
    if (out->ordinal >= 0 && out->ordinal != access->ordinal)
        return REFUSE(out, "the array is on CUDA device %d and the %s was opened on %d; open it %s",
                      facts.ordinal, access->of_field ? "field" : "view", access->ordinal,
                      access->of_field ? "on the array's" : "with no device named");
    if (!s->on_device && (first > end || !os_memory_readable(cuda_pointer(first), end - first))) {
        out->needs_cuda = !access->has_cuda && is_gpu_memory(array->data);
        return REFUSE(out, "%s %s at %p is %s", source_spell_size(s).text, out->type_name, array->data,
                      out->needs_cuda ? "GPU memory, and this view is on the host path"
                                      : "not all readable: it was freed, or the shape runs past it");
    }
    /* Nothing asynchronous writes to host memory that CUDA has never heard of, unless the caller says so. */
    return !access->has_cuda || (!facts.type && !array->stream) ||
           wait_for_stream(access, facts.context, array->stream, out);
}
