/* Part of an array, as NumPy's brackets choose it. */
#ifndef FSC_SELECTION_H
#define FSC_SELECTION_H

#include "array.h"

/* Along each axis it rises from `start`, whichever way it was asked for. */
typedef struct {
    int axes;
    uint64_t start[MAX_AXES], count[MAX_AXES], step[MAX_AXES];
    bool dropped[MAX_AXES]; /* chosen by one number */
    bool reversed[MAX_AXES];
} selection;

/* `index` is what stands between the brackets, and may be empty for all. */
fsc_status selection_read(const char *index, const array_shape *shape, const char *name, selection *out,
                          failure *why);
void selection_drop_first_axes(selection *s, int count);
array_shape selection_shape(const selection *s);
/* Whether it may hold any of [first, first + count) along that axis. */
bool selection_meets(const selection *s, int axis, uint64_t first, uint64_t count);

/* Takes a selection out of an array that comes in pieces, and makes it dense, with its last axis fastest. */
typedef struct {
    const selection *selection;
    const array_shape *shape;
    int order[MAX_AXES]; /* the axes as they are stored, the slowest first */
    size_t item_bytes;
    char *to;
} picker;

void picker_take(const picker *p, uint64_t first, const void *items, size_t count); /* `first` counts items */
void picker_span(const picker *p, uint64_t *first, uint64_t *end); /* that holds all it wants */

#endif
