/* The parts of a declaration: its arguments, its names and its numbers. */
#ifndef FSC_ARGUMENTS_H
#define FSC_ARGUMENTS_H

#include "equation_info.h"
#include "tokens.h"

typedef char argument[48];

typedef struct {
    const field_text *file;
    const token *at;
    const token *word; /* that begins the declaration at hand */
    equation_info *info;
} scanner;

#define REFUSE(s, ...) field_text_refuse((s)->file, (s)->word->use_line, __VA_ARGS__)

fsc_status open_arguments(const scanner *s);
/* These two start on the '(' or ',' before the argument, and stop on the ',' or ')' after it. */
fsc_status read_argument(scanner *s, int index, argument out);              /* one run of characters */
fsc_status read_number_argument(scanner *s, float *out);                    /* a constant expression */
fsc_status read_arguments(scanner *s, argument *out, int most, int *count); /* all of "(a, b, c)" */

fsc_status check_spelling(const scanner *s, const char *name);
/* Copies it to `to` if it is free. A `variable` is given to blocks by that name. */
fsc_status claim_name(const scanner *s, const char *name, char *to, bool variable);

#endif
