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

/* What --arrows, --tracers, --height and --mask name, as for --show. An empty name was not given. */
typedef struct {
    char names[COMPANIONS][1024];
    bool is_file[COMPANIONS];
    bool declined[COMPANIONS]; /* with "none", whatever the field suggests */
} companion_list;

extern const char *const companion_options[COMPANIONS];

/* These return what they expect, or NULL. The second reads a vector's y along with its x. */
const char *pane_list_read(reading *r, pane_list *out);
const char *companion_list_read(reading *r, companion first, companion_list *out);
/* The files that a name stands for; an empty one is the sources as they are. Close `out` even after a
 * failure. */
fsc_status pane_list_files(spec_part name, bool is_file, const char *const *sources, int source_count,
                           spec_list *out, failure *why);

#endif
