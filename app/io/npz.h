/* NumPy's .npz archives, stored or compressed. */
#ifndef FSC_NPZ_H
#define FSC_NPZ_H

#include "base/files.h"
#include "npy.h"
#include "spec.h"

#include <zip.h>

/* With no member named, takes the archive's only 2D array, where real ones come before complex ones, or else
 * its only array. */
fsc_status npz_load(const spec_parts *spec, data *out, failure *why);

typedef struct {
    zip_t *zip;
    const char *path;
    zip_file_t *file; /* the member being read */
    char name[OS_PATH_MAX];
    npy_stream stream;
} npz_reader;

fsc_status npz_open(npz_reader *r, const char *path, failure *why);
uint64_t npz_fingerprint(const npz_reader *r); /* of all members, without reading them; never 0 */
void npz_close(npz_reader *r);
long long npz_find(const npz_reader *r, const char *member);        /* -1 if there is none */
fsc_status npz_begin(npz_reader *r, long long index, failure *why); /* sets up r->stream */
fsc_status npz_verify(npz_reader *r, failure *why); /* reads the rest of the member, and checks its CRC */

#endif
