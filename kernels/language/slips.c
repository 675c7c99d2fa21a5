/* Statements and declarations. */
#include "slips.h"

#include "declarations.h"
#include "slips_reader.h"

#include <math.h>
#include <stdlib.h>

/* Where a statement stands. */
typedef struct {
    c_type result;
    bool is_block_itself; /* whose own names cannot be declared again, as they can in an inner { } */
} setting;

static bool is_inside(const reader *r)
{
    return r->block || r->depth > 1;
}

static bool at_declaration(const reader *r)
{
    const token *t = r->at;
    /* Two names in a row start with a type that is not known here, such as size_t. */
    return reader_at_type(r, t) || (t->kind == TOKEN_WORD && t[1].kind == TOKEN_WORD && !reader_find(r, t) &&
                                    !token_among(t, "not goto elif elseif") && !token_among(t + 1, "and or"));
}

static bool at_label_or_goto(const token *t)
{
    return t->kind == TOKEN_WORD &&
           (token_is(t + 1, ":") || (token_is(t, "goto") && t[1].kind == TOKEN_WORD));
}

static c_type read_declared_type(reader *r)
{
    const c_type type = reader_read_type(r);
    while (r->at->kind == TOKEN_WORD && r->at[1].kind == TOKEN_WORD) {
        r->at++;
        if (reader_at_type(r, r->at))
            return reader_read_type(r);
    }
    return type;
}

/* Reads up to any parameters or initial value. NULL if there is no name. */
static symbol *read_declarator(reader *r, c_type type)
{
    bool plain = true;
    for (; token_among(r->at, "* & ( const"); r->at++)
        plain = false;
    if (r->at->kind != TOKEN_WORD)
        return NULL;
    const token *name = r->at++;
    int dimensions = 0;
    for (; token_is(r->at, "["); dimensions++)
        reader_skip_brackets(r);
    return reader_declare(r, name, dimensions ? SYMBOL_ARRAY : SYMBOL_VARIABLE,
                          plain && dimensions < 2 ? type : TYPE_UNKNOWN);
}

static void read_parameters(reader *r, symbol *declared)
{
    const token *opening = r->at;
    reader_skip_brackets(r);
    const token *after = r->at;
    r->at = opening;
    for (int i = 0; r->at < after && token_among(r->at, "( ,"); i++) {
        r->at++;
        const symbol *parameter = read_declarator(r, read_declared_type(r));
        if (parameter && parameter->kind == SYMBOL_VARIABLE && i < MOST_TYPED_PARAMETERS)
            declared->parameters[i] = parameter->type;
        while (r->at < after && !token_is(r->at, ","))
            reader_skip_brackets(r);
    }
    r->at = after;
    declared->kind = SYMBOL_FUNCTION;
}

static void read_initial_value(reader *r, symbol *declared)
{
    if (!token_is(r->at, "{")) {
        const value given = read_assignment(r);
        judge_conversion(r, given, declared->type);
        declared->known = (given.constant || given.known) && declared->type >= TYPE_INT;
        declared->number = declared->type < TYPE_FLOAT ? trunc(given.number) : given.number;
        declared->fraction = declared->type >= TYPE_FLOAT && given.fraction;
        declared->degree = declared->type == TYPE_INT ? given.degree : 0;
        judge_comma(r, r->at, false);
        return;
    }
    const c_type element = declared->type == TYPE_CELL ? TYPE_FLOAT : declared->type;
    const token *first = r->at;
    reader_skip_brackets(r);
    const token *after = r->at;
    for (r->at = first; !r->lost && r->at < after && token_among(r->at, "{ ,");) {
        r->at++;
        judge_conversion(r, read_assignment(r), element);
    }
    r->at = after;
}

// NOLINTBEGIN(misc-no-recursion): reader_descend bounds it
static void read_statement(reader *r, setting where);

static void read_declaration(reader *r, setting where)
{
    const bool names_type = token_is(r->at, "typedef");
    const token *first = r->at;
    const c_type type = read_declared_type(r);
    bool lasting = !is_inside(r), is_const = false;
    for (const token *t = first; t < r->at; t++) {
        lasting = lasting || token_among(t, "static extern");
        is_const = is_const || token_is(t, "const");
    }
    do {
        const symbol *before = reader_find(r, r->at);
        if (before && before->kind >= SYMBOL_CHANNEL && where.is_block_itself)
            slip_explain_error(
                r, r->at,
                before->kind == SYMBOL_CHANNEL
                    ? "'%.*s' is a channel; set it through next, or give this variable another name"
                    : "'%.*s' is given to the block already; give this variable another name",
                TOKEN_TEXT(r->at));
        symbol *declared = read_declarator(r, type);
        if (!declared)
            return;
        const int outside = r->symbol_count;
        if (token_is(r->at, "("))
            read_parameters(r, declared);
        if (names_type) {
            declared->type = declared->kind == SYMBOL_VARIABLE ? declared->type : TYPE_UNKNOWN;
            declared->kind = SYMBOL_TYPE;
        }
        const bool has_body = declared->kind == SYMBOL_FUNCTION && token_is(r->at, "{");
        if (has_body)
            read_statement(r, (setting){declared->type});
        r->symbol_count = outside;
        if (has_body)
            return;
        declared->lasting = lasting && !is_const;
        declared->has_start = reader_accept(r, "=");
        if (declared->has_start)
            read_initial_value(r, declared);
        else
            reader_mark_unset(r, declared,
                              !lasting && declared->kind == SYMBOL_VARIABLE && declared->type >= TYPE_INT);
    } while (!r->lost && reader_accept(r, ","));
    reader_accept(r, ";");
}

static void read_statements(reader *r, setting where)
{
    const int outside = r->symbol_count;
    while (!r->lost && r->at->kind != TOKEN_END && !reader_accept(r, "}"))
        read_statement(r, where);
    r->symbol_count = outside;
}

/* The statement that `keyword` governs. */
static void read_governed(reader *r, setting where, const token *keyword)
{
    const token *body = r->at;
    read_statement(r, (setting){where.result});
    const token *following = r->at;
    const bool laid_out = body->starts_line && following->starts_line && !body->from_macro &&
                          !following->from_macro && !keyword->from_macro && following->kind != TOKEN_END;
    if (laid_out && !token_is(body, "{") && !token_among(following, "} else") &&
        following->column == body->column && body->column > keyword->column)
        slip_warn(
            r, following,
            "this line is indented as part of the '%.*s' on line %d, which takes only one statement; put "
            "{ } round them",
            TOKEN_TEXT(keyword), keyword->line);
}

static void read_branches(reader *r, setting where, const token *keyword)
{
    const symbol_set before = r->unset;
    read_governed(r, where, keyword);
    const symbol_set after_first = r->unset;
    r->unset = before;
    if (reader_accept(r, "else"))
        read_governed(r, where, r->at - 1);
    for (size_t i = 0; i < COUNT(before.words); i++)
        r->unset.words[i] |= after_first.words[i];
}

static void read_control(reader *r, setting where)
{
    const token *keyword = r->at++;
    const int outside = r->symbol_count;
    if (!reader_accept(r, "(")) {
        slip_explain_error(r, keyword,
                           token_is(keyword, "for")
                               ? "write for (int i = 0; i < n; i++) { ... }"
                               : "a condition goes in parentheses: write if (a < b) { ... }");
        return;
    }
    if (token_is(keyword, "for")) {
        read_statement(r, (setting){where.result});
        read_expression(r);
        reader_accept(r, ";");
    }
    const value condition = read_expression(r);
    if (condition.sign && token_is(condition.sign, "=") && token_is(keyword, "if"))
        slip_warn(r, condition.sign, "this = assigns; write == to compare");
    reader_accept(r, ")");
    if (token_is(r->at, ":"))
        slip_explain_error(r, r->at, "C has no colon here; put { } round the statements");
    if (token_is(keyword, "if") && token_is(r->at, ";") && !r->at->from_macro &&
        r->at->line == r->at[-1].line && !token_is(r->at + 1, "else"))
        slip_warn(r, r->at, "this ; ends the 'if', so what follows always runs; remove it");
    (token_is(keyword, "if") ? read_branches : read_governed)(r, where, keyword);
    r->symbol_count = outside;
}

/* A call alone, or after && or ||, may be there for what it does. A type that is not known here makes
 * size_t *p look like a product. */
static bool is_only_a_value(const token *first, value v)
{
    const bool computes = v.sign && token_precedence(v.sign) && !token_among(v.sign, "&& ||");
    const bool is_term = !v.sign && (v.name || v.constant || token_among(first, "+ - LAP AT"));
    return v.type >= TYPE_INT && (computes || is_term);
}

/* What the reader cannot follow, as in (size_t)x, leaves a rest that looks like a statement. */
static bool starts_surely(const reader *r, const token *first)
{
    return is_inside(r) && token_among(first - 1, "; { } else");
}

static void read_simple_statement(reader *r)
{
    const token *first = r->at;
    if (token_among(first, "# %") && first[1].kind == TOKEN_WORD) {
        slip_explain_error(r, first, "a comment starts with //");
        while (r->at->kind != TOKEN_END && r->at->line == first->line)
            r->at++;
        return;
    }
    const value v = read_expression(r);
    if (v.sign && token_is(v.sign, "==") && token_is(r->at, ";"))
        slip_warn(r, v.sign, "this == compares, and changes nothing; write = to assign");
    else if (starts_surely(r, first) && is_only_a_value(first, v) && token_is(r->at, ";"))
        slip_warn(r, first, "this value is computed and then dropped; %s",
                  token_among(first, "+ - *") ? "remove the ; before it if it continues that statement"
                                              : "assign it, as in next.u = ...");
    if (!reader_accept(r, ";") && r->at == first && first->kind != TOKEN_END && !token_is(first, "}"))
        r->at++;
}

static void read_statement(reader *r, setting where)
{
    if (!reader_descend(r))
        return;
    const token *first = r->at;
    if (reader_accept(r, "{")) {
        read_statements(r, (setting){where.result});
    } else if (token_among(first, "if while for switch")) {
        read_control(r, where);
    } else if (reader_accept(r, "return")) {
        judge_conversion(r, read_expression(r), where.result);
        reader_accept(r, ";");
    } else if (at_label_or_goto(first)) {
        r->at += 2;
    } else if (token_among(first, "else do case")) {
        r->at++;
    } else if (at_declaration(r)) {
        read_declaration(r, where);
    } else {
        read_simple_statement(r);
    }
    if (token_among(first, "return break continue goto")) /* no way leads on from here */
        r->unset = (symbol_set){0};
    r->depth--;
}
// NOLINTEND(misc-no-recursion)

static void read_block(reader *r)
{
    const int outside = r->symbol_count;
    r->block = r->at++;
    if (token_is(r->at, "("))
        reader_skip_brackets(r);
    declare_block_names(r);
    if (reader_accept(r, "{"))
        read_statements(r, (setting){TYPE_FLOAT, .is_block_itself = true});
    r->symbol_count = outside;
    r->block = NULL;
}

/* Its place is rounded down anyway, so a remainder is missed only once it is multiplied. */
static void read_probe(reader *r)
{
    const int outside = r->symbol_count;
    const token *after = token_after_brackets(r->at + 1);
    r->block = r->at;
    declare_block_names(r);
    for (int commas = 0; r->at < after && commas < 2; r->at++)
        commas += token_is(r->at, ",");
    for (bool more = r->at < after; more && !r->lost; more = reader_accept(r, ",")) {
        const value place = read_assignment(r);
        judge_conversion(r, place, place.sign && token_is(place.sign, "*") ? TYPE_FLOAT : TYPE_UNKNOWN);
    }
    r->at = after;
    r->symbol_count = outside;
    r->block = NULL;
}

void find_slips(const char *path, const preprocessed *seen, equation_info *info)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return;
    r->path = path;
    r->info = info;
    r->at = seen->code.items;
    r->lost = judge_all_characters(r); /* with operators in disguise, the rest would be misread */
    judge_declared_names(r, &seen->macros);
    for (int i = 0; i < seen->zeros.count; i++)
        if (name_is_given(info, &seen->zeros.items[i]))
            slip_warn(
                r, &seen->zeros.items[i],
                "#if is decided before the field runs, and takes '%.*s' for 0; write if (...) in a block",
                TOKEN_TEXT(&seen->zeros.items[i]));
    while (!r->lost && r->at->kind != TOKEN_END) {
        const bool contextual = token_among(r->at, CONTEXTUAL_WORDS) && token_is(r->at + 1, "(");
        if (token_among(r->at, contextual ? "LET MEASURE" : "INIT STEP SHOW BRUSH")) {
            read_block(r);
        } else if (contextual && token_is(r->at, "PROBE")) {
            read_probe(r);
        } else if (contextual || token_among(r->at, "CHANNELS PARAM DEFAULT")) {
            r->at++;
            reader_skip_brackets(r);
        } else if (!reader_accept(r, "}")) {
            read_statement(r, (setting){TYPE_UNKNOWN});
        }
    }
    free(r);
}
