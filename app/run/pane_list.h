/* What --show names: a quantity of the field, a part of the data, or a file, for each pane. */
#ifndef FSC_PANE_LIST_H
#define FSC_PANE_LIST_H

#include "io/spec_list.h"
#include "view/pane_grid.h"

typedef struct {
    char names[MOST_PANES][1024];
    int count;
    bool of_files; /* each name is a source of its own */
} pane_list;

const char *pane_list_read(reading *r, pane_list *out); /* what it expects, or NULL */
/* The files of one pane, which is the only one if the list is empty. Close `out` even after a failure. */
fsc_status pane_list_files(const pane_list *l, int index, const char *const *sources, int source_count,
                           spec_list *out, failure *why);

#endif
