#include "macros.h"

#include "runtime/fsc_abi.h"

#include <stdlib.h>
#include <string.h>

/* A few lines of macros can double their text without bound. */
#define MOST_WORK (1L << 22)
#define MOST_DEPTH 200

struct pasted_text {
    pasted_text *earlier;
    char text[];
};

typedef struct {
    const token *from, *end;
} token_span;

static size_t bucket_of(const token *name)
{
    return hash_bytes(0, name->text, (size_t)name->length) % MACRO_BUCKETS;
}

static macro *find(const macro_table *table, const token *name)
{
    macro *m = name->kind == TOKEN_WORD ? table->buckets[bucket_of(name)] : NULL;
    while (m && !token_same(m->name, name))
        m = m->earlier;
    return m;
}

const macro *macros_find(const macro_table *table, const token *name)
{
    return find(table, name);
}

void macros_set(macro_table *table, const token *name, const token *end, bool defined, bool unsure)
{
    if (name->kind != TOKEN_WORD) /* the compiler refuses it */
        return;
    macro *m = malloc(sizeof *m), **bucket = &table->buckets[bucket_of(name)];
    if (!m) {
        table->failed = true;
        return;
    }
    *m = (macro){*bucket, name, name + 1, end, .defined = defined, .unsure = unsure};
    const macro *before = find(table, name);
    m->has_versions = unsure && before && (before->defined || before->has_versions);
    m->has_parameters = m->body < end && token_is(m->body, "(") && !m->body->after_space;
    for (bool closed = !m->has_parameters; !closed && m->body < end; m->body++)
        closed = token_is(m->body, ")");
    *bucket = m;
}

void macros_close(macro_table *table)
{
    for (int i = 0; i < MACRO_BUCKETS; i++)
        while (table->buckets[i]) {
            macro *m = table->buckets[i];
            table->buckets[i] = m->earlier;
            free(m);
        }
    while (table->pasted) {
        pasted_text *p = table->pasted;
        table->pasted = p->earlier;
        free(p);
    }
}

static bool may_work(macro_table *table, long amount, const token *at)
{
    table->work += amount;
    if ((table->work > MOST_WORK || table->depth > MOST_DEPTH) && !table->runaway_line)
        table->runaway_line = at->use_line;
    return !table->runaway_line && !table->failed;
}

static void release(macro_table *table, token_list *list)
{
    table->failed = table->failed || list->failed;
    free(list->items);
}

/* `call` runs from the ( to the ). With `rest`, all the later arguments come too. */
static token_span nth_argument(const token_list *call, int index, bool rest)
{
    const token *last = &call->items[call->count - 1];
    token_span span = {index == 0 ? call->items + 1 : last, last};
    int depth = 0, commas = 0;
    for (const token *t = call->items + 1; t < last; t++) {
        depth += token_is(t, "(") - token_is(t, ")");
        if (depth > 0 || !token_is(t, ","))
            continue;
        commas++;
        if (commas == index)
            span.from = t + 1;
        if (commas == index + 1 && !rest)
            span.end = t;
    }
    return span;
}

/* False if `word` is none of the macro's parameters. */
static bool argument_for(const macro *m, const token_list *call, const token *word, token_span *out)
{
    int index = 0;
    for (const token *t = m->name + 2; call->count > 0 && word->kind == TOKEN_WORD && t < m->body; t++) {
        index += token_is(t, ",");
        if (token_same(t, word) || (token_is(t, "...") && token_is(word, "__VA_ARGS__"))) {
            *out = nth_argument(call, index, token_is(t, "...") || token_is(t + 1, "..."));
            return true;
        }
    }
    return false;
}

/* Makes one token of those at `index` - 1 and `index`, if they spell one. */
static void paste(macro_table *table, token_list *list, int index)
{
    token *left = &list->items[index - 1], *right = left + 1;
    const size_t size = (size_t)left->length + (size_t)right->length + 1;
    if (!may_work(table, (long)size, left))
        return;
    pasted_text *p = malloc(sizeof *p + size);
    if (!p) {
        table->failed = true;
        return;
    }
    p->earlier = table->pasted;
    table->pasted = p;
    text_format(p->text, size, "%.*s%.*s", TOKEN_TEXT(left), TOKEN_TEXT(right));
    const token whole = token_scan(p->text);
    if (p->text[whole.length] != '\0')
        return;
    left->kind = whole.kind;
    left->text = whole.text;
    left->length = whole.length;
    left->final = false;
    list->count--;
    memmove(right, right + 1, (size_t)(list->count - index) * sizeof *right);
}

// NOLINTNEXTLINE(misc-no-recursion): arguments are expanded first, to at most MOST_DEPTH
static void substitute(macro_table *table, const macro *m, const token_list *call, token_list *out)
{
    int operand_start = 0; /* of what a following ## pastes onto */
    for (const token *t = m->body; t < m->end && may_work(table, 1 + call->count / 8, t); t++) {
        if (token_is(t, "##"))
            continue;
        const bool after_paste = token_is(t - 1, "##"),
                   before_paste = t + 1 < m->end && token_is(t + 1, "##");
        const int start = out->count;
        token piece = *t;
        token_span given;
        if (m->has_parameters && token_is(t, "#") && t + 1 < m->end) {
            tokens_add(out, (token){TOKEN_QUOTED, "\"\"", 2, .line = t->line});
            t++;
        } else if (!argument_for(m, call, t, &given)) {
            tokens_add(out, piece);
        } else if (after_paste || before_paste) {
            for (; given.from < given.end && may_work(table, 1, t); given.from++)
                tokens_add(out, *given.from);
        } else {
            macros_expand(table, given.from, given.end, out);
        }
        if (out->count > start)
            out->items[start].after_space = piece.after_space;
        if (!after_paste)
            operand_start = start;
        else if (start > operand_start && out->count > start)
            paste(table, out, start);
    }
}

/* `waiting` is a stack with the next token on top. A TOKEN_END in it, whose text is a macro's name, marks
 * where the expansion of that macro ends. Gives the next token without taking it, or NULL. */
static const token *peek(const macro_table *table, token_list *waiting)
{
    for (; waiting->count > 0; waiting->count--) {
        token top = waiting->items[waiting->count - 1];
        if (top.kind != TOKEN_END)
            return &waiting->items[waiting->count - 1];
        top.kind = TOKEN_WORD;
        find(table, &top)->expanding = false;
    }
    return NULL;
}

/* Moves "(...)" from the stack. If that is never closed, all that is left is moved, and this is false. */
static bool take_call(macro_table *table, token_list *waiting, token_list *call)
{
    const token *t = peek(table, waiting);
    if (!t || !token_is(t, "("))
        return false;
    for (int depth = 0; (t = peek(table, waiting));) {
        tokens_add(call, *t);
        waiting->count--;
        depth += token_is(t, "(") - token_is(t, ")");
        if (depth == 0)
            return !call->failed;
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void replace(macro_table *table, macro *m, const token *use, token_list *waiting, token_list *out)
{
    token_list call = {0}, result = {0};
    if (!m->has_parameters || take_call(table, waiting, &call)) {
        substitute(table, m, &call, &result);
        tokens_add(waiting, (token){TOKEN_END, m->name->text, m->name->length});
        m->expanding = true;
    } else {
        tokens_add(out, *use);
        for (int i = 0; i < call.count; i++)
            tokens_add(out, call.items[i]);
    }
    for (int i = result.count - 1; i >= 0; i--) {
        token t = result.items[i];
        t.use_line = use->use_line;
        t.from_macro = true;
        t.unsure = t.unsure || use->unsure || m->unsure;
        t.branch = m->unsure || use->branch == TOKEN_ANY_BRANCH ? TOKEN_ANY_BRANCH
                   : t.branch                                   ? t.branch
                                                                : use->branch;
        t.from_versions = t.from_versions || use->from_versions || m->has_versions;
        t.after_space = i == 0 ? use->after_space : t.after_space;
        tokens_add(waiting, t);
    }
    release(table, &call);
    release(table, &result);
}

/* The names that a declaration or `defined` is given stay as they are written; a PARAM's numbers do not. */
static bool is_taken_literally(const macro_table *table, const token_list *out)
{
    for (int back = 1; back <= MIN(out->count, 2 * FSC_MAX_CHANNELS); back++) {
        const token *t = &out->items[out->count - back];
        if (back == 1 && token_is(t, "defined"))
            return true;
        if (token_is(t, ")"))
            return false;
        if (token_is(t, "(") && back < out->count)
            return token_among(t - 1,
                               back == 1 ? "CHANNELS DEFAULT SHOW PARAM defined" : "CHANNELS DEFAULT") ||
                   (table->braces == 0 && table->depth == 1 &&
                    token_among(t - 1, back == 1 ? "MEASURE LET PROBE" : "MEASURE"));
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
void macros_expand(macro_table *table, const token *from, const token *end, token_list *out)
{
    token_list waiting = {0};
    table->depth++;
    while (end > from)
        tokens_add(&waiting, *--end);
    for (const token *next; (next = peek(table, &waiting));) {
        token t = *next;
        macro *m = find(table, &t);
        waiting.count--;
        if (!may_work(table, 1, &t))
            continue;
        t.final = t.final || (m && m->expanding);
        if (m && m->defined && !t.final && !is_taken_literally(table, out)) {
            replace(table, m, &t, &waiting, out);
            continue;
        }
        tokens_add(out, t);
        if (table->depth == 1)
            table->braces += token_is(&t, "{") - token_is(&t, "}");
    }
    table->depth--;
    release(table, &waiting);
}
