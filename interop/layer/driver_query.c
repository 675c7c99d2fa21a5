#include "driver_query.h"

static cuda_queries queries;

/* Threads that come together each look the functions up, since one that waited for another could deadlock. */
void driver_load(os_function (*find)(const char *symbol))
{
    static os_mutex storing = OS_MUTEX_INIT;
    static atomic_bool loaded;
    if (loaded)
        return;
    cuda_queries cu;
#define CUDA_LOAD(name, suffix, parameters)                                                                  \
    cu.name = (cu_result(*) parameters)find(#name #suffix); // NOLINT(bugprone-macro-parentheses)
    LAYER_CUDA(CUDA_LOAD)
    DEEP_CUDA(CUDA_LOAD)
    os_lock(&storing);
    if (!loaded && cu.cuGetErrorName) {
        queries = cu;
        loaded = true;
    }
    os_unlock(&storing);
}

const cuda_queries *driver(void)
{
    return &queries;
}

cuda_error_text driver_error_of(const call *c)
{
    if (!call_error(c) || !driver()->cuGetErrorName)
        return (cuda_error_text){""};
    return cuda_error(&(cuda_driver){.cuGetErrorName = driver()->cuGetErrorName}, call_error(c));
}

bool driver_is_capturing(cu_stream stream)
{
    unsigned capturing = 0;
    /* Asking about the legacy stream would spoil another stream's capture. */
    return stream && stream != LEGACY_STREAM && driver()->cuStreamIsCapturing &&
           !driver()->cuStreamIsCapturing(stream, &capturing) && capturing;
}

bool driver_memory_type(cu_pointer address, unsigned *type)
{
    *type = 0;
    return driver()->cuPointerGetAttributes &&
           !driver()->cuPointerGetAttributes(1, &(unsigned){CUPTR_MEMORY_TYPE}, &(void *){type}, address);
}

bool driver_is_gone(const call *c)
{
    const cu_result error = call_error(c);
    if (!cuda_poisons(error))
        return error == CUE_DEINITIALIZED;
    report(findings_about(NULL),
           (finding){.rule = error == CUE_ILLEGAL_ADDRESS ? RULE_ILLEGAL_ADDRESS : RULE_KERNEL_FAULT,
                     .driver_error = driver_error_of(c).text},
           "an earlier kernel faulted, and %s only noticed; CUDA is unusable until the process restarts",
           c->hook->name);
    findings_silence();
    return true;
}

static const char *likely_cause(cu_result error)
{
    enum {
        NOT_INITIALIZED = 3,
        OPERATING_SYSTEM = 304,
        INVALID_HANDLE = 400,
        CONTEXT_DESTROYED = 709,
        UNKNOWN = 999
    };
    switch (error) {
    case CUE_INVALID_VALUE:
        return "an argument, such as a flag, a target or a level, is not one that it takes";
    case CUE_OUT_OF_MEMORY:
        return "the GPU's memory has run out";
    case NOT_INITIALIZED:
        return "cuInit has not been called in this process, or it is a fork";
    case INVALID_CONTEXT:
        return "no CUDA context is current on this thread, or another one than at the registration";
    case CUE_INVALID_GRAPHICS_CONTEXT:
        return "the OpenGL context is not current, or is of EGL where CUDA has first met GLX, or the reverse";
    case INVALID_HANDLE:
    case CONTEXT_DESTROYED:
        return "a handle was never made, or went with its CUDA context, as at cudaDeviceReset";
    case OPERATING_SYSTEM:
    case UNKNOWN:
        return "OpenGL is not on the GPU that CUDA is using";
    default:
        return NULL;
    }
}

void driver_report_failure(const call *c, blame *subject, const char *label, const char *cause)
{
    if (!call_error(c) || findings_call_explained() || driver_is_gone(c))
        return;
    cause = cause ? cause : likely_cause(call_error(c));
    report(findings_about(subject),
           (finding){.rule = RULE_DRIVER_ERROR, .label = label, .driver_error = driver_error_of(c).text},
           "%s failed%s%s", c->hook->name, cause ? "; most likely " : "", cause ? cause : "");
}
