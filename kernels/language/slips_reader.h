/* What the parts of find_slips share. */
#ifndef FSC_SLIPS_READER_H
#define FSC_SLIPS_READER_H

#include "declarations.h"
#include "macros.h"

#define MOST_SYMBOLS 512
#define MOST_TYPED_PARAMETERS 8

/* Arithmetic yields the later of its operands' types. */
typedef enum { TYPE_UNKNOWN, TYPE_CELL, TYPE_INT, TYPE_UNSIGNED, TYPE_FLOAT, TYPE_DOUBLE } c_type;
typedef enum {
    SYMBOL_VARIABLE,
    SYMBOL_ARRAY,
    SYMBOL_FUNCTION,
    SYMBOL_TYPE,
    SYMBOL_CHANNEL,
    SYMBOL_PLANE, /* an input or a LET */
    SYMBOL_PARAM,
    SYMBOL_GIVEN /* x, step and the like */
} symbol_kind;

typedef struct {
    token name;
    symbol_kind kind;
    c_type type; /* of an array's elements, or a function's result */
    c_type parameters[MOST_TYPED_PARAMETERS];
    bool known; /* it starts as `number`, and nothing has been assigned to it so far */
    double number;
    int degree;     /* as of a value, at its start */
    bool fraction;  /* likewise */
    bool lasting;   /* it is not const, and is static or outside all blocks and functions */
    bool has_start; /* its declaration gives it a value */
    int assignments;
} symbol;

typedef struct {
    uint64_t words[MOST_SYMBOLS / 64];
} symbol_set;

typedef struct {
    const char *path;
    equation_info *info;
    const token *at;
    const token *block; /* the word that heads it; NULL outside blocks */
    symbol symbols[MOST_SYMBOLS];
    int symbol_count;
    symbol_set unset; /* numbers that have been given no value on some way to here */
    int depth;
    bool lost; /* too deep, or too many symbols: no more is said */
} reader;

/* What is known of an expression. */
typedef struct {
    c_type type;
    bool constant;
    double number;         /* a constant's value, had its literals been doubles */
    bool known;            /* `number` holds, at least at first: from starting values and defaults */
    bool literal;          /* a number as written, with no macro */
    bool extent;           /* made of width, height and integer constants alone */
    bool cast;             /* so its type is what the user asked for */
    bool truth;            /* of a comparison or a logical operator */
    bool fraction;         /* a real that is made by a division, or from a number such as 0.1 */
    int degree;            /* of an int, as a polynomial in the coordinates and sizes */
    const token *name;     /* if it is only a name */
    const token *whole;    /* the name of what it is an element or a member of */
    const token *sign;     /* its outermost operator, unless it is in parentheses */
    const token *division; /* a / of integers, whose remainder is missed if this becomes a float */
    double divisor;        /* of `division`, if that is a constant */
    const token *power;    /* a ^ that was meant as one if this becomes a float */
    const token *draw;     /* a RANDOM() within it */
    bool only_draw;
} value;

/* slips_reader.c */
bool reader_accept(reader *r, const char *text);
void reader_skip_brackets(reader *r); /* from an opening one to past its partner */
bool reader_descend(reader *r);       /* if true, lower `depth` afterwards */
symbol *reader_declare(reader *r, const token *name, symbol_kind kind, c_type type); /* NULL when full */
const symbol *reader_find(const reader *r, const token *name);
void reader_forget_value(reader *r, const token *name);         /* accepts NULL */
void reader_note_assignment(reader *r, const token *name);      /* likewise */
bool reader_mark_unset(reader *r, const symbol *s, bool unset); /* accepts NULL; gives the mark before */
bool reader_at_type(const reader *r, const token *t);
c_type reader_read_type(reader *r);
void slip_warn(reader *r, const token *at, const char *format, ...) PRINTF_LIKE(3);
/* For what a compiler will refuse: these words then replace its own. */
void slip_explain_error(reader *r, const token *at, const char *format, ...) PRINTF_LIKE(3);

/* slips_arithmetic.c: each gives the result, and notes what is amiss */
value judge_number(reader *r, const token *t);
value judge_conversion(reader *r, value v, c_type to);
value judge_unary(reader *r, const token *sign, value v);
value judge_binary(reader *r, const token *sign, value a, value b);
value judge_choice(reader *r, value condition, value yes, value no);
void judge_draws(reader *r, value a, value b); /* that C may evaluate in either order */

/* slips_names.c */
bool name_is_given(const equation_info *info, const token *name); /* to every block */
void judge_declared_names(reader *r, const macro_table *macros);
void declare_block_names(reader *r);
void judge_undeclared(reader *r, const token *name);
void judge_change(reader *r, const token *name);  /* accepts NULL */
void judge_reading(reader *r, const token *name); /* of a variable */
void judge_target(reader *r, value target);       /* of an assignment */

/* slips_punctuation.c */
bool judge_characters(reader *r,
                      const token *word); /* of a number or an unknown name; true if one is amiss */
bool judge_all_characters(reader *r);     /* those that no name can hold */
bool judge_comma(reader *r, const token *comma, bool compiles); /* true if it stands for a decimal point */
void judge_gap(reader *r, value before);                        /* between that operand and the next token */

/* slips_expressions.c */
value read_expression(reader *r);
value read_assignment(reader *r); /* stops at a comma */

#endif
