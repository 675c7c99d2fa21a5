#include "hdf5_library.h"

#include <string.h>

hdf5_functions hdf5;
static const char *const symbols[] = {HDF5_FUNCTIONS(LIBRARY_SYMBOL)};
static reader_library library = {
    "HDF5",
    "Install libhdf5-dev from your system, or h5py beside a fieldscope from pip",
    "FIELDSCOPE_LIBHDF5",
    "libhdf5_serial.so libhdf5.so libhdf5_serial.so.310 libhdf5_serial.so.103 libhdf5.so.320 libhdf5.so.310 "
    "libhdf5.so.200 libhdf5.so.103 hdf5.dll",
    symbols,
    COUNT(symbols)};

#define WALK_OUTWARD 0
#define CAUSE_BYTES 300

/* The innermost says most, unless a filter is missing. */
static int hear_error(unsigned depth, const hdf5_error *entry, void *text)
{
    if (entry->text && (depth == 0 || strstr(entry->text, "required filter")))
        text_format(text, CAUSE_BYTES, "%.*s", (int)strcspn(entry->text, "\n"), entry->text);
    return 0;
}

fsc_status hdf5_refuse(const char *name, failure *why)
{
    char cause[CAUSE_BYTES] = "";
    hdf5.H5Ewalk2(0, WALK_OUTWARD, hear_error, cause);
    const char *meaning = strstr(cause, "required filter")
                              ? "is compressed in a way that needs a plug-in; set HDF5_PLUGIN_PATH"
                          : strstr(cause, "lock") && !strstr(cause, "block")
                              ? "is being written; HDF5_USE_FILE_LOCKING=FALSE reads it all the same"
                          : strstr(cause, "external")    ? "links to a file that cannot be opened"
                          : strstr(cause, "bad version") ? "is damaged, or needs a later HDF5"
                                                         : "is truncated or damaged";
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s %s (HDF5 says: %s)", name, meaning, cause);
}

bool hdf5_is_unreadable(void)
{
    char cause[CAUSE_BYTES] = "";
    hdf5.H5Ewalk2(0, WALK_OUTWARD, hear_error, cause);
    return !strstr(cause, "not found") && !strstr(cause, "doesn't exist") && !strstr(cause, "not a dataset");
}

void hdf5_release(const hid *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] > 0)
            hdf5.H5Idec_ref(ids[i]);
}

fsc_status hdf5_begin_visit(const char *path, hdf5_visit *v, failure *why)
{
    TRY(reader_library_load(&library, &hdf5, path, why));
    if (hdf5.H5open() < 0)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s needs HDF5, which failed to start", path);
    hdf5.H5Eget_auto2(0, &v->printer, &v->printer_data);
    hdf5.H5Eset_auto2(0, NULL, NULL);
    v->file = hdf5.H5Fopen(path, 0, 0);
    return FSC_OK;
}

void hdf5_end_visit(const hdf5_visit *v)
{
    hdf5_release(&v->file, 1);
    hdf5.H5Eset_auto2(0, v->printer, v->printer_data);
}
