/* Works out what C's preprocessor leaves of a field file. The compiler is still given the whole text, so that
 * its messages have the user's lines and its own macros work. Where a condition depends on one of those,
 * every branch that might be taken is kept, with its tokens marked as unsure. */
#ifndef FSC_PREPROCESS_H
#define FSC_PREPROCESS_H

#include "macros.h"

typedef struct {
    token_list code;   /* no directives, the file's macros expanded, and a TOKEN_END */
    token_list zeros;  /* words in conditions that are no macros */
    token_list absent; /* those of them, and names asked about, that a -D could define all the same */
    macro_table macros;
} preprocessed;

/* `out` starts zeroed, and borrows from `file`. Close it even after a failure. */
fsc_status preprocess(const field_text *file, preprocessed *out);
void preprocessed_close(preprocessed *p);

#endif
