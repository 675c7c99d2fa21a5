#include "nvrtc_library.h"

#include "base/os.h"

#include <stdlib.h>
#include <string.h>

#define OLDEST_MAJOR 11

/* CUDA 11.2 to 11.8 share one name. Earlier ones lack functions that are needed here. */
#ifdef _WIN32
#define LIBRARY_NAME(major) (major) == 11 ? "nvrtc64_%d2_0.dll" : "nvrtc64_%d0_0.dll"
#define PATH_SEPARATOR ";"
#define BUILTINS_NAME "nvrtc-builtins64_%d%d.dll"
#else
#define LIBRARY_NAME(major) (major) == 11 ? "libnvrtc.so.%d.2" : "libnvrtc.so.%d"
#define PATH_SEPARATOR ":"
#define BUILTINS_NAME "libnvrtc-builtins.so.%d.%d"
#endif

static bool bind(void *library, const char *name, void *member)
{
    os_function function = os_library_symbol(library, name);
    memcpy(member, &function, sizeof function);
    return function != NULL;
}

/* An empty folder stands for the system's own search. */
static bool open_library(nvrtc *api, const char *folder, int major)
{
    TEXT_SET(api->path, "%s%s", folder, *folder ? "/" : "");
    TEXT_ADD(api->path, LIBRARY_NAME(major), major);
    void *library = os_library_open(api->path, OS_LOAD_PINNED);
#define BIND(name) bind(library, "nvrtc" #name, &api->name)
    const bool whole = BIND(Version) && BIND(GetNumSupportedArchs) && BIND(GetSupportedArchs) &&
                       BIND(GetErrorString) && BIND(CreateProgram) && BIND(CompileProgram) &&
                       BIND(DestroyProgram) && BIND(GetProgramLogSize) && BIND(GetProgramLog) &&
                       BIND(GetCUBINSize) && BIND(GetCUBIN) && BIND(GetPTXSize) && BIND(GetPTX);
    os_library_close(library);
    return whole && api->Version(&api->major, &api->minor) == 0 &&
           os_library_path((os_function)api->Version, api->path, sizeof api->path);
}

/* NVRTC opens its builtins by name alone. That fails where its folder is not searched, as with CUDA 13's
 * wheel, unless a library of that name is already loaded. */
static void load_builtins(const nvrtc *api)
{
    const int folder = (int)(path_last_part(api->path) - api->path);
    char path[OS_PATH_MAX];
    TEXT_SET(path, "%.*s" BUILTINS_NAME, folder, api->path, api->major, api->minor);
    os_library_close(os_library_open(path, OS_LOAD_PINNED));
}

/* The newest architecture that this NVRTC knows and the GPU can run; 0 if the GPU is older than them all. */
static int nearest_architecture(const nvrtc *api, int gpu)
{
    int known[128], count = 0, nearest = 0;
    if (api->GetNumSupportedArchs(&count) != 0 || count > (int)COUNT(known) ||
        api->GetSupportedArchs(known) != 0)
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= gpu)
            nearest = MAX(nearest, known[i]);
    return nearest;
}

static bool next_folder(const char **list, char *folder)
{
    if (!**list)
        return false;
    const size_t length = strcspn(*list, PATH_SEPARATOR);
    text_format(folder, OS_PATH_MAX, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] != '\0');
    return true;
}

/* Takes the newest whose output the driver can run, and that has not dropped the GPU. */
fsc_status nvrtc_load(nvrtc *api, equation_target target, failure *why)
{
    const char *named = getenv("FIELDSCOPE_NVRTC_PATH");
    char folders[4 * OS_PATH_MAX], folder[OS_PATH_MAX];
    TEXT_SET(folders, "%s" PATH_SEPARATOR PATH_SEPARATOR "%s" PATH_SEPARATOR "/usr/local/cuda/lib64",
             named ? named : "", FSC_CUDA_LIBRARY_FOLDER);
    const int newest = target.driver_version / 1000;
    char dropped_by[32] = "";
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        for (const char *rest = folders; next_folder(&rest, folder);) {
            if (!open_library(api, folder, major))
                continue;
            const int nearest = nearest_architecture(api, target.architecture);
            if (!nearest) {
                TEXT_SET(dropped_by, "%d.%d", api->major, api->minor);
                continue;
            }
            api->makes_ptx = nearest != target.architecture;
            TEXT_SET(api->architecture, "--gpu-architecture=%s_%d", api->makes_ptx ? "compute" : "sm",
                     nearest);
            load_builtins(api);
            return FSC_OK;
        }
    if (*dropped_by)
        return FAIL(why, FSC_ERROR_UNAVAILABLE,
                    "this GPU (sm_%d) is too old for NVRTC %s, and no older NVRTC was found (CUDA 12's goes "
                    "back to sm_50)",
                    target.architecture, dropped_by);
    return FAIL(why, FSC_ERROR_UNAVAILABLE,
                "NVRTC, which compiles field files for the GPU, was not found in a version from 11.2 to this "
                "driver's %d",
                newest);
}
