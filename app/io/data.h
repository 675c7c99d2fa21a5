/* Loading an array from a file of any of the formats. */
#ifndef FSC_DATA_H
#define FSC_DATA_H

#include "array.h"
#include "base/parse.h"

/* Of files that have no header. Zeroed, there are none. */
typedef struct {
    int type;
    bool big_endian;
    int size[3]; /* width, height, slices */
} raw_layout;

const char *raw_read_layout(reading *r, raw_layout *out); /* what it expects, or NULL */

/* `spec` is as spec.h has it. `raw`, which may be NULL, is for a file whose extension is no other format's. A
 * bad file is FSC_ERROR_ARGUMENT, and a missing library FSC_ERROR_UNAVAILABLE. */
fsc_status data_load(const char *spec, const raw_layout *raw, data_precision precision, data *out,
                     failure *why);
/* The same, as something other than real numbers. */
fsc_status data_load_as(const char *spec, const raw_layout *raw, data_precision precision, data_kind kind,
                        data *out, failure *why);
/* The same, into what is zero but for the members that are set before loading. */
fsc_status data_load_into(const char *spec, const raw_layout *raw, data *out, failure *why);
void data_spec_path(const char *spec, char *path); /* the file alone; `path` holds OS_PATH_MAX */
bool data_has_known_extension(const char *spec);
/* Of a regular file; NULL unless we read its format. */
const char *data_extension_by_contents(const char *path);

#endif
