#include "reader_library.h"

#include "base/os.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

static void *open_any(const char *files)
{
    void *library = NULL;
    for (size_t length; !library && *files; files += length + (files[length] == ' ')) {
        char name[64];
        length = strcspn(files, " ");
        TEXT_SET(name, "%.*s", (int)length, files);
        library = os_library_open(name, OS_LOAD_PINNED);
    }
    return library;
}

fsc_status reader_library_load(reader_library *l, void *functions, const char *path, failure *why)
{
    if (l->loaded)
        return FSC_OK;
    const char *named = getenv(l->variable);
    void *library = named && *named ? os_library_open(named, OS_LOAD_PINNED) : open_any(l->files);
    if (!library && named && *named) {
        char cause[512];
        os_load_failure(cause, sizeof cause);
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s needs %s, and what %s names cannot be loaded: %s", path,
                    l->what, l->variable, cause);
    }
    if (!library)
        return FAIL(why, FSC_ERROR_UNAVAILABLE,
                    "%s needs %s, which is not installed. %s, or set %s to the library's file", path, l->what,
                    l->cure, l->variable);
    for (size_t i = 0; i < l->symbol_count; i++) {
        char later[64];
        TEXT_SET(later, "%s2", l->symbols[i]);
        os_function function = os_library_symbol(library, l->symbols[i]);
        function = function ? function : os_library_symbol(library, later);
        if (!function)
            return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s needs a later %s: this one has no %s", path, l->what,
                        l->symbols[i]);
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
    }
    l->loaded = true;
    return FSC_OK;
}
