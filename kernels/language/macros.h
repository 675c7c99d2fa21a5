/* A field file's own macros. The compiler expands them for itself; this is to see what it will see. */
#ifndef FSC_MACROS_H
#define FSC_MACROS_H

#include "tokens.h"

#define MACRO_BUCKETS 256

typedef struct macro {
    struct macro *earlier;
    const token *name, *body, *end;
    bool defined;      /* false for an #undef */
    bool unsure;       /* as in a token */
    bool has_versions; /* the compiler may keep an earlier #define of the name */
    bool has_parameters, expanding;
} macro;

typedef struct pasted_text pasted_text;

/* Zeroed is empty. It borrows the tokens that it is given. */
typedef struct {
    macro *buckets[MACRO_BUCKETS];
    pasted_text *pasted;
    long work;
    int depth;
    int braces;       /* that are open in what has been expanded */
    int runaway_line; /* where expansion was given up as too large or too deep, or 0 */
    bool failed;      /* for lack of memory */
} macro_table;

/* Takes in a #define or #undef, from its name to the `end` of its line. */
void macros_set(macro_table *table, const token *name, const token *end, bool defined, bool unsure);
const macro *macros_find(const macro_table *table, const token *name); /* its last #define or #undef */
/* Appends to `out`, whose tokens are good until the table is closed. */
void macros_expand(macro_table *table, const token *from, const token *end, token_list *out);
void macros_close(macro_table *table);

#endif
