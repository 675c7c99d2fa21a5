/* How ImageJ, OME and tifffile fold several axes into a TIFF's pages, as its description says. */
#ifndef FSC_TIFF_STACK_H
#define FSC_TIFF_STACK_H

#include "array.h"

#define MOST_STACK_AXES 8

typedef struct {
    int axes; /* those longer than 1, slowest first */
    uint64_t length[MOST_STACK_AXES];
    const char *names[MOST_STACK_AXES];
    double promised; /* values in all, or 0 if it does not say */
} tiff_stack;

/* A plain row of pages unless the description, which may be NULL, accounts for them. */
tiff_stack tiff_stack_of(const char *description, uint64_t pages, uint32_t samples, double pixels);

#endif
