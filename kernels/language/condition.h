/* The value of an #if. */
#ifndef FSC_CONDITION_H
#define FSC_CONDITION_H

#include "macros.h"

/* UNSURE is left to the compiler: the condition names one of its macros, or is not valid. */
typedef enum { VERDICT_NO, VERDICT_YES, VERDICT_UNSURE } verdict;

/* Names that are taken to be undefined, because the file has not mentioned them, are added to `absent`. */
verdict condition_is_defined(const macro_table *macros, const token *name, token_list *absent);
/* `at` is expanded, and ends with a TOKEN_END. Words that count as 0 are added to `zeros`. */
verdict condition_evaluate(const macro_table *macros, const token *at, token_list *zeros, token_list *absent);

#endif
