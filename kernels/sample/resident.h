/* Brings a source to where kernels can read any cell of it. */
#ifndef FSC_RESIDENT_H
#define FSC_RESIDENT_H

#include "sampler.h"

/* Device memory that grows as needed, and is kept for the next frame. Zeroed is empty. */
typedef struct {
    fsc_allocation memory;
    size_t bytes;
} scratch;

fsc_status scratch_fit(scratch *s, const device *d, const char *label,
                       size_t bytes); /* may lose its contents */
void scratch_free(scratch *s, const device *d);

bool source_is_resident(const source *from); /* or is a field's, which lies there too */
/* Makes it an array in the device's memory. A field's SHOW is computed into `room`, and an array of the
 * host's is copied there. With no room, a SHOW lasts only until the field next computes one. It must not be a
 * derived one. */
fsc_status source_make_resident(source *s, const device *d, scratch *room);

#endif
