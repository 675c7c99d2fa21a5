#include "preprocess.h"

#include "condition.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NESTED 200

/* From an #if to its #endif. */
typedef struct {
    const token *opening;
    verdict shown; /* the branch at hand, with the groups around it */
    verdict taken; /* whether any branch so far has been */
    int branch;    /* the line that starts it */
    bool after_else;
} group;

typedef struct {
    const field_text *file;
    preprocessed *out;
    token_list pending;            /* not expanded yet, since a macro's arguments may span a condition */
    group groups[MOST_NESTED + 1]; /* the first is the whole file */
    int depth;
} preprocessor;

static void expand_pending(preprocessor *p)
{
    if (p->pending.count)
        macros_expand(&p->out->macros, p->pending.items, p->pending.items + p->pending.count, &p->out->code);
    p->pending.count = 0;
}

static verdict judge(preprocessor *p, const token *word, const token *end)
{
    macro_table *macros = &p->out->macros;
    if (token_is(word, "else"))
        return VERDICT_YES;
    if (word + 1 == end)
        return VERDICT_UNSURE;
    if (!token_among(word, "if elif")) {
        const verdict defined = condition_is_defined(macros, word + 1, &p->out->absent);
        if (defined == VERDICT_UNSURE || token_among(word, "ifdef elifdef"))
            return defined;
        return defined == VERDICT_YES ? VERDICT_NO : VERDICT_YES;
    }
    token_list expanded = {0};
    macros_expand(macros, word + 1, end, &expanded);
    tokens_add(&expanded, (token){TOKEN_END, ""});
    macros->failed = macros->failed || expanded.failed;
    const verdict result = expanded.failed
                               ? VERDICT_UNSURE
                               : condition_evaluate(macros, expanded.items, &p->out->zeros, &p->out->absent);
    free(expanded.items);
    return result;
}

static void enter_branch(preprocessor *p, const token *word, const token *end)
{
    group *g = &p->groups[p->depth];
    const verdict outer = g[-1].shown;
    const verdict own = outer == VERDICT_NO || g->taken == VERDICT_YES ? VERDICT_NO : judge(p, word, end);
    const bool sure = outer == VERDICT_YES && g->taken == VERDICT_NO;
    g->shown = own == VERDICT_YES && !sure ? VERDICT_UNSURE : own;
    g->taken = own == VERDICT_NO ? g->taken : own;
    g->branch = word->line;
    g->after_else = token_is(word, "else");
}

static fsc_status follow_condition(preprocessor *p, const token *word, const token *end)
{
    if (token_among(word, "if ifdef ifndef")) {
        if (p->depth == MOST_NESTED)
            return field_text_refuse(p->file, word->line, "conditions nest more than %d deep", MOST_NESTED);
        p->groups[++p->depth] = (group){.opening = word, .taken = VERDICT_NO};
    }
    if (p->depth == 0)
        return field_text_refuse(p->file, word->line, "this #%.*s has no #if", TOKEN_TEXT(word));
    if (token_is(word, "endif"))
        p->depth--;
    else if (p->groups[p->depth].after_else)
        return field_text_refuse(p->file, word->line, "this #%.*s comes after the #else", TOKEN_TEXT(word));
    else
        enter_branch(p, word, end);
    return FSC_OK;
}

static fsc_status follow_directive(preprocessor *p, const token *word, const token *end)
{
    const verdict shown = p->groups[p->depth].shown;
    if (token_among(word, "if ifdef ifndef elif elifdef elifndef else endif"))
        return follow_condition(p, word, end);
    if (shown == VERDICT_NO)
        return FSC_OK;
    if (token_among(word, "define undef") && word + 1 < end) {
        expand_pending(p);
        macros_set(&p->out->macros, word + 1, end, token_is(word, "define"), shown == VERDICT_UNSURE);
    }
    if (token_among(word, "include include_next import") && strncmp(word[1].text, "<math.h>", 8) != 0)
        return field_text_refuse(p->file, word->line,
                                 "a field is one file, and cannot #include; math.h is already there");
    const bool known =
        word->kind == TOKEN_NUMBER ||
        token_among(word, "define undef include line pragma error warning ident sccs assert unassert");
    if (!known && shown == VERDICT_YES)
        return field_text_refuse(p->file, word->line, "there is no #%.*s; a comment starts with //",
                                 TOKEN_TEXT(word));
    if (token_is(word, "error") && shown == VERDICT_YES)
        return field_text_refuse(p->file, word->line, "#%.*s", (int)strcspn(word->text, "\n"), word->text);
    return FSC_OK;
}

static fsc_status follow_lines(preprocessor *p)
{
    const token *t = p->file->tokens.items;
    while (t->kind != TOKEN_END) {
        const token *end = t + 1;
        while (!end->starts_line)
            end++;
        const verdict shown = token_is_directive(t) ? VERDICT_NO : p->groups[p->depth].shown;
        if (token_is_directive(t) && t + 1 < end)
            TRY(follow_directive(p, t + 1, end));
        for (; t < end; t++) {
            token kept = *t;
            kept.unsure = shown == VERDICT_UNSURE;
            kept.branch = kept.unsure ? p->groups[p->depth].branch : 0;
            if (shown != VERDICT_NO)
                tokens_add(&p->pending, kept);
        }
    }
    expand_pending(p);
    tokens_add(&p->out->code, *t);
    const token *open = p->groups[p->depth].opening;
    return open ? field_text_refuse(p->file, open->line, "this #%.*s has no #endif", TOKEN_TEXT(open))
                : FSC_OK;
}

fsc_status preprocess(const field_text *file, preprocessed *out)
{
    preprocessor p = {.file = file, .out = out, .groups = {{.shown = VERDICT_YES}}};
    const fsc_status status = follow_lines(&p);
    free(p.pending.items);
    if (p.pending.failed || out->code.failed || out->absent.failed || out->macros.failed)
        return field_text_out_of_memory(file);
    if (out->macros.runaway_line)
        return field_text_refuse(file, out->macros.runaway_line,
                                 "the macros here expand to millions of words, or nest hundreds deep");
    return status;
}

void preprocessed_close(preprocessed *p)
{
    free(p->code.items);
    free(p->zeros.items);
    free(p->absent.items);
    macros_close(&p->macros);
}
