/* The readers behind data_load. A bad file is FSC_ERROR_ARGUMENT. Free out->values, after a failure too. */
#ifndef FSC_FORMATS_H
#define FSC_FORMATS_H

#include "data.h"
#include "grid.h"

#include <stdio.h>

/* The libraries of these three are not thread-safe, so callers take turns. */
fsc_status tiff_load(const spec_parts *spec, data *out, failure *why);
fsc_status hdf5_load(const spec_parts *spec, bool from_matlab, data *out, failure *why);
bool hdf5_is_netcdf(const char *path);
fsc_status netcdf_load(const spec_parts *spec, data *out, failure *why);

fsc_status netcdf_check_classic(FILE *file, const char *path, failure *why);
fsc_status raw_load(FILE *file, const spec_parts *spec, const raw_layout *layout, data *out, failure *why);

#define MAGIC_BYTES 160
/* Says what the file looks like, by its first bytes or its name, and how Python would show it. */
fsc_status refuse_foreign(const char *path, const char magic[MAGIC_BYTES], failure *why);

#endif
