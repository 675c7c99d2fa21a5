/* Reads a field file's declarations, and finds its blocks. */
#ifndef FSC_DECLARATIONS_H
#define FSC_DECLARATIONS_H

#include "equation_info.h"
#include "tokens.h"

/* Words that declare something only where they start a statement outside all blocks, and have a '(' after
 * them. Elsewhere a file may use them as names of its own. */
#define CONTEXTUAL_WORDS "DIMENSIONS INPUT LET MEASURE PROBE REACH"

typedef enum { BLOCK_INIT, BLOCK_STEP, BLOCK_BRUSH, BLOCK_SHOW, BLOCK_LET, BLOCK_MEASURE } block_kind;

typedef struct {
    block_kind kind;
    int index;         /* among its kind */
    const token *word; /* that heads it */
} block_heading;

/* A block may have two versions, between which the compiler chooses. */
#define MOST_HEADINGS (2 * EQUATION_MAX_BLOCKS)

typedef struct {
    block_heading headings[MOST_HEADINGS]; /* in the file's order */
    int count;
    const token *reach; /* the REACH, or NULL */
    int declared_reach;
    bool has_dimensions;
} outline;

/* `code` is preprocessed, and `out` starts zeroed. */
fsc_status read_declarations(const field_text *file, const token *code, equation_info *info, outline *out);
int plane_named(const equation_info *info, const token *t); /* -1 if there is none */

#endif
