/* The files of a series, from several names or from patterns. */
#ifndef FSC_SPEC_LIST_H
#define FSC_SPEC_LIST_H

#include "base/support.h"

/* Zeroed is empty. */
typedef struct {
    char **specs;      /* in natural order: 9 comes before 10 */
    char **real_paths; /* with links followed, and sorted */
    size_t count, capacity;
    bool shares_index; /* a named part has taken the index of its source */
} spec_list;

/* A choice within a spec: a member, a number along the first axis, or an index in brackets. */
typedef struct {
    const char *text; /* empty for none */
    bool is_beside;   /* the spec's own member is an array, and not the group to look in */
} spec_part;

bool spec_part_names_member(const char *text);

/* A name that is no file, and has * or ? in its path, is a pattern. Close the list even after a failure. */
fsc_status spec_list_fill(spec_list *l, const char *const *specs, int count, spec_part part, failure *why);
/* Or one that is named like those of a series, but for its numbers. */
bool spec_list_has_file(const spec_list *l, const char *path);
void spec_list_close(spec_list *l);

#endif
