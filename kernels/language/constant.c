#include "constant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DEPTH 64

typedef struct {
    const token *at;
    bool integer, failed;
    int depth;
} evaluator;

static bool accept(evaluator *e, const char *text)
{
    const bool found = !e->failed && token_is(e->at, text);
    e->at += found;
    return found;
}

static void expect(evaluator *e, const char *text)
{
    e->failed = !accept(e, text);
}

static double read_number(evaluator *e)
{
    char text[64], *end = text;
    TEXT_SET(text, "%.*s", TOKEN_TEXT(e->at));
    const double value = e->integer ? (double)strtoll(text, &end, 0) : text_to_double(text, &end);
    end += strspn(end, e->integer ? "lL" : "fFlL");
    e->failed = e->at->kind != TOKEN_NUMBER || end - text != e->at->length;
    e->at += !e->failed;
    return value;
}

// NOLINTBEGIN(misc-no-recursion): MOST_DEPTH bounds it
static double read_sum(evaluator *e);

static double read_call(evaluator *e)
{
    static const struct {
        const char *name;
        double (*function)(double);
    } functions[] = {{"sqrt", sqrt}, {"exp", exp}, {"log", log}, {"sin", sin}, {"cos", cos}, {"tan", tan}};
    const token *name = e->at++;
    expect(e, "(");
    const double first = read_sum(e);
    double result = NAN;
    for (size_t i = 0; i < COUNT(functions); i++)
        if (token_is(name, functions[i].name))
            result = functions[i].function(first);
    if (token_is(name, "pow")) {
        expect(e, ",");
        result = pow(first, read_sum(e));
    }
    expect(e, ")");
    return result;
}

static double read_factor(evaluator *e)
{
    double value;
    e->failed = e->failed || e->depth == MOST_DEPTH;
    if (e->failed)
        return 0;
    e->depth++;
    if (accept(e, "-")) {
        value = -read_factor(e);
    } else if (accept(e, "+")) {
        value = read_factor(e);
    } else if (accept(e, "(")) {
        value = read_sum(e);
        expect(e, ")");
    } else if (!e->integer && accept(e, "PI")) {
        value = acos(-1);
    } else if (!e->integer && token_among(e->at, "sqrt exp log sin cos tan pow")) {
        value = read_call(e);
    } else {
        value = read_number(e);
    }
    e->depth--;
    return value;
}

static double read_product(evaluator *e)
{
    double value = read_factor(e);
    while (!e->failed && token_among(e->at, e->integer ? "* / %" : "* /")) {
        const char sign = *e->at++->text;
        const double other = read_factor(e);
        value = sign == '*' ? value * other : sign == '/' ? value / other : fmod(value, other);
        value = e->integer ? trunc(value) : value;
    }
    return value;
}

static double read_sum(evaluator *e)
{
    double value = read_product(e);
    while (!e->failed && token_among(e->at, "+ -")) {
        const bool adds = token_is(e->at++, "+");
        const double other = read_product(e);
        value += adds ? other : -other;
    }
    return value;
}
// NOLINTEND(misc-no-recursion)

static bool evaluate(const token **at, bool integer, double *out)
{
    evaluator e = {*at, integer};
    *out = read_sum(&e);
    *at = e.at;
    return !e.failed;
}

bool constant_real(const token **at, double *out)
{
    return evaluate(at, false, out);
}

bool constant_integer(const token **at, double *out)
{
    const token *before = *at - 1;
    bool constant = evaluate(at, true, out) && isfinite(*out);
    for (const token *t = before + 1; t < *at; t++)
        constant =
            constant && t->branch != TOKEN_ANY_BRANCH && (t->branch == 0 || t->branch == before->branch);
    return constant;
}
