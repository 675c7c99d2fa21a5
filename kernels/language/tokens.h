/* A field file's text as the tokens of C. */
#ifndef FSC_TOKENS_H
#define FSC_TOKENS_H

#include "base/support.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_QUOTED, TOKEN_SIGN } token_kind;

typedef struct {
    token_kind kind;
    const char *text;
    int length;
    int line, column; /* where it is written */
    int use_line;     /* where the macro that it came from is used; else `line` */
    bool starts_line, after_space, from_macro;
    bool unsure; /* under a condition that only the compiler can decide */
    /* Unsure tokens with one number are kept or dropped together. 0 for sure ones, and TOKEN_ANY_BRANCH for
     * what comes of a macro that is itself under such a condition. */
    int branch;
    bool from_versions; /* that macro has more than one #define */
    bool final;         /* a macro's name within its own expansion */
} token;

#define TOKEN_ANY_BRANCH (-1)
#define TOKEN_TEXT(t) (t)->length, (t)->text /* for "%.*s" */

/* Zeroed is empty. Free `items`. */
typedef struct {
    token *items;
    int count, capacity;
    bool failed; /* a token was dropped for lack of memory */
} token_list;

void tokens_add(token_list *list, token t);

typedef struct {
    const char *path;
    failure *why;
    char *text;        /* with LF for line ends, spaces for comments, and continued lines joined */
    int *lines;        /* the file's line for each character of `text` */
    token_list tokens; /* the last is a TOKEN_END, which starts a line */
} field_text;

/* Set `path` and `why` first, and close it even after a failure. */
fsc_status field_text_read(field_text *file, const char *bytes, size_t length);
void field_text_close(field_text *file);
/* An error at a line of the file. */
fsc_status field_text_refuse(const field_text *file, int line, const char *format, ...) PRINTF_LIKE(3);
fsc_status field_text_out_of_memory(const field_text *file);

token token_scan(const char *text); /* the kind and length of the one that starts there */
bool token_is(const token *t, const char *text);
bool token_among(const token *t, const char *words); /* which are separated by spaces */
bool token_same(const token *a, const token *b);
bool token_is_directive(const token *t);           /* its # */
bool token_is_real(const token *t);                /* a decimal number with a point or an exponent */
const token *token_after_brackets(const token *t); /* past the partner of an opening one, or past any other */
int token_precedence(const token *t);         /* as a binary operator, from 1 for || to 10 for *; else 0 */
int token_count_arguments(const token *open); /* one more than the commas within that bracket */

#endif
