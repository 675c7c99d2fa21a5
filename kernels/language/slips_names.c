/* The names that a block is given, and those that come from other languages. */
#include "slips_reader.h"

#include <string.h>

static const struct {
    const char *names, *advice;
} foreign[] = {{"abs", "fabs(a)"},
               {"min minimum", "fmin(a, b)"},
               {"max maximum", "fmax(a, b)"},
               {"clip clamp", "fmin(fmax(a, low), high)"},
               {"mod rem", "fmod(a, b), or a % b for integers"},
               {"power", "pow(a, b)"},
               {"ln", "log(a)"},
               {"sign", "(a > 0) - (a < 0)"},
               {"where", "condition ? a : b"},
               {"arcsin arccos arctan arctan2", "asin, acos, atan or atan2"},
               {"rand random", "RANDOM()"},
               {"pi", "PI"},
               {"True False", "true or false"},
               {"and", "&&"},
               {"or", "||"},
               {"not", "!"},
               {"elif elseif", "else if (condition)"},
               {"np numpy math", "functions by their bare names, as in sin(a), and PI"}};

static token word_of(const char *name)
{
    return (token){TOKEN_WORD, name, (int)strlen(name)};
}

bool name_is_given(const equation_info *info, const token *name)
{
    char text[EQUATION_NAME_SIZE + 1];
    TEXT_SET(text, "%.*s", TOKEN_TEXT(name));
    return token_among(name, "x y width height step") || (info->is_3d && token_among(name, "z depth")) ||
           equation_find_param(info, text) >= 0 || plane_named(info, name) >= 0;
}

static void judge_declared_name(reader *r, const macro_table *macros, const char *name, int line)
{
    token word = word_of(name);
    word.line = word.use_line = line;
    const macro *same = macros_find(macros, &word);
    if (same && same->defined && !same->has_parameters && !same->unsure)
        slip_explain_error(r, same->name, NAME_IS_A_MACRO, name, line);
    /* A C compiler shows for itself which names it has taken. These are the likely ones, for a user who has
     * only NVRTC, to which they are free. */
    if (token_among(&word, "NAN INFINITY HUGE_VAL M_PI M_E linux unix restrict"))
        slip_explain_error(r, &word, NAME_IS_TAKEN, name);
}

void judge_declared_names(reader *r, const macro_table *macros)
{
    for (int i = 0; i < equation_plane_count(r->info); i++)
        judge_declared_name(r, macros, equation_plane_name(r->info, i), equation_plane_line(r->info, i));
    for (int i = 0; i < r->info->param_count; i++)
        judge_declared_name(r, macros, r->info->params[i].name, r->info->params[i].line);
}

static void declare(reader *r, const char *name, symbol_kind kind, c_type type)
{
    const token word = word_of(name);
    reader_declare(r, &word, kind, type);
}

void declare_block_names(reader *r)
{
    static const char *const integers[] = {"x", "y", "width", "height", "step", "z", "depth"};
    for (size_t i = 0; i < COUNT(integers) - (r->info->is_3d ? 0 : 2); i++)
        declare(r, integers[i], SYMBOL_GIVEN, TYPE_INT);
    for (int i = 0; i < equation_plane_count(r->info); i++)
        declare(r, equation_plane_name(r->info, i),
                i < r->info->channel_count ? SYMBOL_CHANNEL : SYMBOL_PLANE, TYPE_FLOAT);
    for (int i = 0; i < r->info->param_count; i++) {
        const token word = word_of(r->info->params[i].name);
        symbol *declared = reader_declare(r, &word, SYMBOL_PARAM, TYPE_FLOAT);
        if (declared) {
            declared->known = true;
            declared->number = r->info->params[i].value;
        }
    }
    if (token_is(r->block, "BRUSH"))
        declare(r, "strength", SYMBOL_GIVEN, TYPE_FLOAT);
    if (token_among(r->block, "INIT STEP BRUSH"))
        declare(r, "next", SYMBOL_VARIABLE, TYPE_CELL);
}

void judge_undeclared(reader *r, const token *name)
{
    if (judge_characters(r, name))
        return;
    if (!r->block && (name_is_given(r->info, name) || token_among(name, "next AT LAP RANDOM NOISE"))) {
        slip_explain_error(
            r, name, "'%.*s' exists only in a block, and a HELPER sees only its arguments; pass the value in",
            TOKEN_TEXT(name));
        return;
    }
    char text[EQUATION_NAME_SIZE + 1];
    TEXT_SET(text, "%.*s", TOKEN_TEXT(name));
    if (equation_find_measure(r->info, text) >= 0)
        slip_explain_error(r, name, "'%s' is a measure of the whole field, which no block can read", text);
    const int quantity = equation_find_quantity(r->info, text);
    if (quantity >= 0 && quantity < r->info->show_count && !token_is(name + 1, "("))
        slip_explain_error(r, name, "'%s' is a SHOW, which no block can read; make it a LET", text);
    if (token_is(name, "RANDOM") && !(token_is(name + 1, "(") && token_is(name + 2, ")")))
        slip_explain_error(r, name, "write RANDOM(), which lies in [0, 1), or a + (b - a) * RANDOM()");
    if (token_is(name, "LAP") && token_is(name + 1, "(") && reader_find(r, name + 2) &&
        plane_named(r->info, name + 2) < 0)
        slip_explain_error(
            r, name, "LAP needs the neighbours' '%.*s' too, so that must be a channel, an INPUT or a LET",
            TOKEN_TEXT(name + 2));
    if (token_among(name, "float double int bool") && token_is(name + 1, "("))
        slip_explain_error(r, name, "C converts with the type in parentheses; write (%.*s)(a)",
                           TOKEN_TEXT(name));
    if (r->block && token_is(name, "next"))
        slip_explain_error(r, name, "a %.*s has no 'next'; write return and the value", TOKEN_TEXT(r->block));
    for (size_t i = 0; i < COUNT(foreign); i++)
        if (token_among(name, foreign[i].names))
            slip_explain_error(r, name, "a field file has no '%.*s'; write %s", TOKEN_TEXT(name),
                               foreign[i].advice);
}

void judge_change(reader *r, const token *name)
{
    const symbol *s = name ? reader_find(r, name) : NULL;
    if (s && s->lasting)
        slip_warn(r, name,
                  "all cells share '%.*s' and change it in no fixed order, so the results are arbitrary; "
                  "declare it in the block, keep it in a channel, or work it out from 'step'",
                  TOKEN_TEXT(name));
}

void judge_reading(reader *r, const token *name)
{
    const symbol *s = reader_find(r, name);
    const token *following = name + 1;
    while (token_is(following, ")"))
        following++;
    if (token_is(following, "=") || token_is(name - 1, "sizeof"))
        return;
    if (s->kind == SYMBOL_ARRAY && !s->has_start && !token_is(name + 1, "[")) /* handed on, to be filled */
        judge_change(r, name);
    /* Assignments under several conditions are taken to cover all cases. */
    if (reader_mark_unset(r, s, false) && !token_is(name - 1, "&") && s->assignments < 2)
        slip_warn(r, name,
                  "'%.*s' may have been given no value by here, and C does not start it at 0; write %.*s = 0 "
                  "where it is declared",
                  TOKEN_TEXT(name), TOKEN_TEXT(name));
}

void judge_target(reader *r, value target)
{
    judge_change(r, target.name ? target.name : target.whole);
    const symbol *s = target.name ? reader_find(r, target.name) : NULL;
    if (s && s->kind == SYMBOL_CHANNEL)
        slip_explain_error(r, target.name,
                           "'%.*s' is the value from before, and is read-only; write next.%.*s = ...",
                           TOKEN_TEXT(target.name), TOKEN_TEXT(target.name));
    else if (s && s->kind > SYMBOL_CHANNEL)
        slip_explain_error(r, target.name, "'%.*s' is read-only; copy it into a variable of your own",
                           TOKEN_TEXT(target.name));
}
