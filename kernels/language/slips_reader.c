#include "slips_reader.h"

#include <stdio.h>
#include <string.h>

#define MOST_DEPTH 100

bool reader_accept(reader *r, const char *text)
{
    const bool found = token_is(r->at, text);
    r->at += found;
    return found;
}

void reader_skip_brackets(reader *r)
{
    r->at = token_after_brackets(r->at);
}

bool reader_descend(reader *r)
{
    r->lost = r->lost || r->depth == MOST_DEPTH;
    r->depth += !r->lost;
    return !r->lost;
}

symbol *reader_declare(reader *r, const token *name, symbol_kind kind, c_type type)
{
    r->lost = r->lost || r->symbol_count == MOST_SYMBOLS;
    if (r->lost)
        return NULL;
    r->symbols[r->symbol_count] = (symbol){*name, kind, type};
    reader_mark_unset(r, &r->symbols[r->symbol_count], false);
    return &r->symbols[r->symbol_count++];
}

const symbol *reader_find(const reader *r, const token *name)
{
    for (int i = r->symbol_count - 1; i >= 0; i--)
        if (token_same(&r->symbols[i].name, name))
            return &r->symbols[i];
    return NULL;
}

void reader_forget_value(reader *r, const token *name)
{
    const symbol *named = name ? reader_find(r, name) : NULL;
    if (named) {
        symbol *s = &r->symbols[named - r->symbols];
        s->known = s->fraction = false;
        s->degree = 0;
    }
}

void reader_note_assignment(reader *r, const token *name)
{
    const symbol *named = name ? reader_find(r, name) : NULL;
    reader_forget_value(r, name);
    reader_mark_unset(r, named, false);
    if (named)
        r->symbols[named - r->symbols].assignments++;
}

bool reader_mark_unset(reader *r, const symbol *s, bool unset)
{
    if (!s)
        return false;
    uint64_t *word = &r->unset.words[(s - r->symbols) / 64];
    const uint64_t bit = 1ULL << (s - r->symbols) % 64, before = *word & bit;
    *word = unset ? *word | bit : *word & ~bit;
    return before != 0;
}

bool reader_at_type(const reader *r, const token *t)
{
    const symbol *known = reader_find(r, t);
    return known ? known->kind == SYMBOL_TYPE
                 : token_among(
                       t, "const static volatile inline extern register auto typedef HELPER void bool _Bool "
                          "char short int long signed unsigned float double CELL struct union enum");
}

static void read_enumerators(reader *r)
{
    const token *first = r->at;
    reader_skip_brackets(r);
    for (const token *t = first + 1; t < r->at; t++)
        if (t->kind == TOKEN_WORD && token_among(t - 1, "{ ,"))
            reader_declare(r, t, SYMBOL_VARIABLE, TYPE_INT);
}

c_type reader_read_type(reader *r)
{
    c_type type = TYPE_UNKNOWN;
    while (reader_at_type(r, r->at)) {
        const token *word = r->at++;
        const symbol *named = reader_find(r, word);
        const c_type said = named                                                        ? named->type
                            : token_among(word, "bool _Bool char short int long signed") ? TYPE_INT
                            : token_is(word, "unsigned")                                 ? TYPE_UNSIGNED
                            : token_is(word, "float")                                    ? TYPE_FLOAT
                            : token_is(word, "double")                                   ? TYPE_DOUBLE
                            : token_is(word, "CELL")                                     ? TYPE_CELL
                                                                                         : TYPE_UNKNOWN;
        type = MAX(type, said);
        if (!token_among(word, "struct union enum"))
            continue;
        r->at += r->at->kind == TOKEN_WORD;
        if (token_is(r->at, "{") && token_is(word, "enum"))
            read_enumerators(r);
        else if (token_is(r->at, "{"))
            reader_skip_brackets(r);
    }
    return type;
}

void slip_warn(reader *r, const token *at, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!r->lost && !at->unsure)
        equation_warn(r->info, r->path, at->line, "%s", message);
}

void slip_explain_error(reader *r, const token *at, const char *format, ...)
{
    equation_info *info = r->info;
    equation_cause cause = {at->line, at->use_line};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    bool wanted = !r->lost && !at->unsure && info->cause_count < EQUATION_MAX_CAUSES;
    for (int i = 0; i < info->cause_count; i++)
        wanted =
            wanted && (info->causes[i].line != cause.line || strcmp(info->causes[i].text, cause.text) != 0);
    if (wanted)
        info->causes[info->cause_count++] = cause;
}
