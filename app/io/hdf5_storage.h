/* Datasets whose values lie in other files. Where those are absent, HDF5 gives a fill value and no error. */
#ifndef FSC_HDF5_STORAGE_H
#define FSC_HDF5_STORAGE_H

#include "hdf5_library.h"
#include "selection.h"

/* FSC_ERROR_ARGUMENT if that part of the dataset needs a virtual source that cannot be opened or is too
 * small, or if one of its external files is cut short. */
fsc_status hdf5_check_storage(hid set, const selection *part, const char *name, failure *why);

#endif
