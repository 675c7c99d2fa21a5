#include "driver.h"

#include "base/os.h"

#include <stdlib.h>
#include <string.h>

#define INSTALL_DRIVER                                                                                       \
    "Install NVIDIA's driver if this machine has an NVIDIA GPU; start a container with --gpus all."

typedef struct {
    const char *symbol;
    size_t offset;
} entry_point;

#define ENTRY(name, suffix, parameters) {#name #suffix, offsetof(cuda_driver, name)},
static const entry_point required[] = {CUDA_REQUIRED(ENTRY)};
static const entry_point optional[] = {CUDA_OPTIONAL(ENTRY) CUDA_GL(ENTRY) CUDA_D3D(ENTRY)};

/* Returns the first symbol that is missing. */
static const char *resolve(cuda_driver *cu, void *library, const entry_point *entries, size_t count)
{
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++) {
        os_function function = os_library_symbol(library, entries[i].symbol);
        memcpy((char *)cu + entries[i].offset, &function, sizeof function);
        if (!function && !missing)
            missing = entries[i].symbol;
    }
    return missing;
}

bool cuda_load(cuda_driver *cu, obstacle *why)
{
    *cu = (cuda_driver){0};
    void *library = os_library_open(CUDA_LIBRARY, OS_LOAD_PINNED);
    if (!library)
        return OBSTRUCT(why, "no-driver", INSTALL_DRIVER, "no NVIDIA driver (%s was not found)",
                        CUDA_LIBRARY);
    const char *missing = resolve(cu, library, required, COUNT(required));
    resolve(cu, library, optional, COUNT(optional));
    os_library_close(library);
    if (missing)
        return OBSTRUCT(why, "driver-too-old", "Update NVIDIA's driver.",
                        "the NVIDIA driver is too old: it lacks %s", missing);

    cu_result result = cu->cuInit(0);
    if (!result)
        result = cu->cuDriverGetVersion(&cu->version);
    if (!result)
        result = cu->cuDeviceGetCount(&cu->device_count);
    if (result == CUE_STUB_LIBRARY)
        return OBSTRUCT(why, "no-driver", INSTALL_DRIVER, "no NVIDIA driver (%s is the toolkit's stub)",
                        CUDA_LIBRARY);
    if (result == CUE_NO_DEVICE || (!result && cu->device_count == 0))
        return OBSTRUCT(why, "no-device",
                        "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES lets it through.",
                        "the NVIDIA driver sees no CUDA device%s",
                        getenv("CUDA_VISIBLE_DEVICES") ? " (CUDA_VISIBLE_DEVICES is set)" : "");
    if (result)
        return OBSTRUCT(why, "driver-failed", "Run nvidia-smi; after a driver update, restart the machine.",
                        "the NVIDIA driver did not start: %s", cuda_error(cu, result).text);
    return true;
}

cu_result cuda_describe(const cuda_driver *cu, int ordinal, cuda_device *out)
{
    int major = 0, minor = 0;
    cu_result result = cu->cuDeviceGet(&out->handle, ordinal);
    if (!result)
        result = cu->cuDeviceGetName(out->name, sizeof out->name, out->handle);
    if (!result)
        result = cu->cuDeviceTotalMem(&out->memory, out->handle);
    if (!result)
        result = cu->cuDeviceGetAttribute(&out->multiprocessors, CUDEV_MULTIPROCESSORS, out->handle);
    if (!result)
        result = cu->cuDeviceGetAttribute(&out->shared_bytes, CUDEV_MOST_SHARED, out->handle);
    if (!result)
        result = cu->cuDeviceGetAttribute(&major, CUDEV_MAJOR, out->handle);
    if (!result)
        result = cu->cuDeviceGetAttribute(&minor, CUDEV_MINOR, out->handle);
    out->architecture = 10 * major + minor;
    return result;
}

bool cuda_poisons(cu_result result)
{
    return result == 226 || result == 700 || result == 702 || result == 710 ||
           (result >= 714 && result <= 719) || result == 721 || result == 810 || result == 911;
}

cuda_error_text cuda_error(const cuda_driver *cu, cu_result result)
{
    const char *name = NULL;
    cuda_error_text error;
    if (cu->cuGetErrorName(result, &name) || !name)
        name = "CUDA error";
    TEXT_SET(error.text, "%s (%u)", name, result);
    return error;
}
