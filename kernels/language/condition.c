#include "condition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DEPTH 200

typedef struct {
    uint64_t bits;
    bool is_unsigned, unsure;
} integer;

typedef struct {
    const macro_table *macros;
    const token *at;
    token_list *zeros, *absent;
    int depth;
    bool invalid;
} reader;

/* What some compiler, its math.h or fsc_prelude.h defines. */
static bool may_be_predefined(const token *name)
{
    static const char *const prefixes[] = {"_", "FP_", "FSC_", "HUGE_VAL", "CUDA_", "CUDART_"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (strncmp(name->text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return token_among(
        name,
        "NAN INFINITY NULL linux unix WIN32 WIN64 WINNT WINVER bool true false "
        "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 "
        "isnan isinf isfinite isnormal signbit fpclassify");
}

verdict condition_is_defined(const macro_table *macros, const token *name, token_list *absent)
{
    const macro *m = macros_find(macros, name);
    if (m)
        return m->unsure ? VERDICT_UNSURE : m->defined ? VERDICT_YES : VERDICT_NO;
    if (token_among(name,
                    "CHANNELS PARAM DEFAULT CELL HELPER INIT STEP SHOW BRUSH AT LAP RANDOM NOISE PI next "
                    "sin cos tan asin acos atan atan2 sinh cosh tanh exp log pow sqrt hypot floor ceil round "
                    "fmod fabs fmin fmax fma"))
        return VERDICT_YES;
    if (name->kind != TOKEN_WORD || may_be_predefined(name))
        return VERDICT_UNSURE;
    tokens_add(absent, *name);
    return VERDICT_NO;
}

static bool accept(reader *r, const char *text)
{
    const bool found = token_is(r->at, text);
    r->at += found;
    return found;
}

static void expect(reader *r, const char *text)
{
    if (!accept(r, text))
        r->invalid = true;
}

static integer read_defined(reader *r)
{
    const bool bracketed = accept(r, "(");
    const verdict defined = condition_is_defined(r->macros, r->at, r->absent);
    r->at += r->at->kind == TOKEN_WORD;
    if (bracketed)
        expect(r, ")");
    return (integer){defined == VERDICT_YES, .unsure = defined == VERDICT_UNSURE};
}

static integer read_number(const token *t)
{
    char *end;
    const bool binary = t->text[0] == '0' && tolower((unsigned char)t->text[1]) == 'b';
    integer n = {binary ? strtoull(t->text + 2, &end, 2) : strtoull(t->text, &end, 0), .unsure = t->unsure};
    n.is_unsigned = n.bits > INT64_MAX;
    for (; end < t->text + t->length; end++) {
        n.is_unsigned = n.is_unsigned || *end == 'u' || *end == 'U';
        n.unsure = n.unsure || !strchr("uUlL", *end);
    }
    return n;
}

static integer read_simple(reader *r)
{
    const token *t = r->at;
    r->invalid = r->invalid || t->kind == TOKEN_END || t->kind == TOKEN_SIGN;
    r->at += !r->invalid;
    if (t->kind == TOKEN_NUMBER)
        return read_number(t);
    if (t->kind == TOKEN_QUOTED && t->length == 3 && t->text[0] == '\'')
        return (integer){(unsigned char)t->text[1], .unsure = t->unsure};
    if (token_among(t, "true false"))
        return (integer){token_is(t, "true"), .unsure = t->unsure};
    if (condition_is_defined(r->macros, t, r->absent) == VERDICT_UNSURE)
        return (integer){.unsure = true};
    tokens_add(r->zeros, *t);
    return (integer){.unsure = t->unsure};
}

static integer compare(const token *sign, integer a, integer b)
{
    const bool less = a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
    const char *holding = a.bits == b.bits ? "== <= >=" : less ? "!= < <=" : "!= > >=";
    return (integer){token_among(sign, holding), .unsure = a.unsure || b.unsure};
}

static integer connect(bool deciding, integer a, integer b)
{
    if ((!a.unsure && (a.bits != 0) == deciding) || (!b.unsure && (b.bits != 0) == deciding))
        return (integer){deciding};
    return (integer){!deciding, .unsure = a.unsure || b.unsure};
}

static integer divide(bool remainder, integer a, integer b)
{
    integer n = {0, a.is_unsigned || b.is_unsigned, a.unsure || b.unsure || b.bits == 0};
    const int64_t top = (int64_t)a.bits, bottom = (int64_t)b.bits;
    if (b.bits == 0)
        return n;
    if (n.is_unsigned)
        n.bits = remainder ? a.bits % b.bits : a.bits / b.bits;
    else if (bottom == -1) /* where the smallest integer would trap */
        n.bits = remainder ? 0 : 0 - a.bits;
    else
        n.bits = (uint64_t)(remainder ? top % bottom : top / bottom);
    return n;
}

static integer shift(bool left, integer a, integer b)
{
    const unsigned by = b.bits % 64;
    a.unsure = a.unsure || b.unsure || b.bits >= 64;
    a.bits = left ? a.bits << by : a.is_unsigned ? a.bits >> by : (uint64_t)((int64_t)a.bits >> by);
    return a;
}

static integer apply(const token *sign, integer a, integer b)
{
    if (token_among(sign, "== != < > <= >="))
        return compare(sign, a, b);
    if (token_among(sign, "&& ||"))
        return connect(token_is(sign, "||"), a, b);
    if (token_among(sign, "/ %"))
        return divide(token_is(sign, "%"), a, b);
    if (token_among(sign, "<< >>"))
        return shift(token_is(sign, "<<"), a, b);
    const uint64_t results[] = {a.bits + b.bits, a.bits - b.bits, a.bits * b.bits,
                                a.bits & b.bits, a.bits | b.bits, a.bits ^ b.bits};
    return (integer){results[strcspn("+-*&|", (char[]){sign->text[0], '\0'})], a.is_unsigned || b.is_unsigned,
                     a.unsure || b.unsure};
}

// NOLINTBEGIN(misc-no-recursion): to at most MOST_DEPTH
#define UNARY 11
static integer read_expression(reader *r, int lowest);

static integer read_operand(reader *r)
{
    const token *t = r->at;
    if (accept(r, "defined"))
        return read_defined(r);
    if (accept(r, "(")) {
        const integer inner = read_expression(r, 0);
        expect(r, ")");
        return inner;
    }
    if (!token_among(t, "+ - ! ~"))
        return read_simple(r);
    r->at++;
    integer n = read_expression(r, UNARY);
    if (token_is(t, "!"))
        return (integer){!n.bits, .unsure = n.unsure};
    n.bits = token_is(t, "-") ? 0 - n.bits : token_is(t, "~") ? ~n.bits : n.bits;
    return n;
}

/* Takes operators of precedence `lowest` and above; 0 includes ?:. */
static integer read_expression(reader *r, int lowest)
{
    r->invalid = r->invalid || r->depth == MOST_DEPTH;
    if (r->invalid)
        return (integer){0};
    r->depth++;
    integer n = read_operand(r);
    while (token_precedence(r->at) >= MAX(lowest, 1)) {
        const token *sign = r->at++;
        n = apply(sign, n, read_expression(r, token_precedence(sign) + 1));
    }
    if (lowest == 0 && accept(r, "?")) {
        const integer yes = read_expression(r, 0);
        expect(r, ":");
        const integer no = read_expression(r, 0), chosen = n.bits ? yes : no;
        n = (integer){chosen.bits, yes.is_unsigned || no.is_unsigned, n.unsure || chosen.unsure};
    }
    r->depth--;
    return n;
}
// NOLINTEND(misc-no-recursion)

verdict condition_evaluate(const macro_table *macros, const token *at, token_list *zeros, token_list *absent)
{
    reader r = {.macros = macros, .at = at, .zeros = zeros, .absent = absent};
    const integer n = read_expression(&r, 0);
    return r.invalid || r.at->kind != TOKEN_END || n.unsure ? VERDICT_UNSURE
           : n.bits                                         ? VERDICT_YES
                                                            : VERDICT_NO;
}
