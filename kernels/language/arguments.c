#include "arguments.h"

#include "constant.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

fsc_status open_arguments(const scanner *s)
{
    return token_is(s->at, "(") ? FSC_OK
                                : REFUSE(s, "%.*s needs its arguments in parentheses", TOKEN_TEXT(s->word));
}

fsc_status read_argument(scanner *s, int index, argument out)
{
    const token *first = ++s->at;
    const int line = first->use_line;
    size_t length = 0;
    out[0] = '\0';
    for (; s->at->kind != TOKEN_END && !token_among(s->at, ", ( ) /") &&
           (s->at == first || !s->at->after_space);
         s->at++) {
        length += (size_t)s->at->length;
        text_append(out, sizeof(argument), "%.*s", TOKEN_TEXT(s->at));
    }
    if (length == 0 || length >= sizeof(argument))
        return field_text_refuse(s->file, line, "argument %d of %.*s is %s", index + 1, TOKEN_TEXT(s->word),
                                 length                 ? "too long"
                                 : token_is(s->at, "(") ? "in parentheses"
                                                        : "missing");
    if (!token_among(s->at, ", )"))
        return field_text_refuse(s->file, line,
                                 "expected ',' or ')' after '%s'; %.*s takes plain names and numbers", out,
                                 TOKEN_TEXT(s->word));
    return FSC_OK;
}

fsc_status read_arguments(scanner *s, argument *out, int most, int *count)
{
    TRY(open_arguments(s));
    for (*count = 0; !token_is(s->at, ")"); ++*count) {
        if (*count == most)
            return field_text_refuse(s->file, s->at[1].use_line, "%.*s takes at most %d argument%s",
                                     TOKEN_TEXT(s->word), most, most == 1 ? "" : "s");
        TRY(read_argument(s, *count, out[*count]));
    }
    s->at++;
    return FSC_OK;
}

static fsc_status refuse_expression(const scanner *s)
{
    const token *t = s->at;
    if (t->kind == TOKEN_END || token_among(t, ", ) ; { }") || t->use_line != t[-1].use_line)
        return REFUSE(s, "a number or a ')' is missing from this %.*s", TOKEN_TEXT(s->word));
    const bool is_value = t->kind != TOKEN_SIGN && !token_is(t, "M_PI");
    return field_text_refuse(
        s->file, t->use_line, "'%.*s' %s; %.*s takes constants: numbers, PI, + - * /, " CONSTANT_FUNCTIONS,
        TOKEN_TEXT(t), is_value ? "is not a plain, finite number" : "cannot be used here",
        TOKEN_TEXT(s->word));
}

fsc_status read_number_argument(scanner *s, float *out)
{
    const token *first = ++s->at;
    double value;
    if (!constant_real(&s->at, &value) || !token_among(s->at, ", )"))
        return refuse_expression(s);
    char text[128] = "";
    for (const token *t = first; t < s->at; t++)
        TEXT_ADD(text, "%s%.*s", t > first && t->after_space ? " " : "", TOKEN_TEXT(t));
    for (const token *t = first; t < s->at; t++)
        if (t->from_versions)
            equation_warn(
                s->info, s->file->path, s->word->use_line,
                "this %.*s takes its macro's last #define, %s, whatever the #if says: that depends on the "
                "compiler, and declarations are the same for all compilers",
                TOKEN_TEXT(s->word), text);
    /* A number alone is rounded once, as the compiler rounds it. */
    const bool alone = s->at - first == 1 + token_among(first, "+ -") && s->at[-1].kind == TOKEN_NUMBER;
    errno = 0;
    *out = alone && !strchr(text, ' ') ? text_to_float(text) : (float)value;
    const bool underflows = errno == ERANGE || value != 0;
    if (!isfinite(*out) && !alone && !isfinite(value))
        return REFUSE(s, "%s is not a finite number", text);
    if (!isfinite(*out))
        return REFUSE(s, "%s is too large for a float, which ends at 3.4e38; rescale the equation", text);
    if (fabsf(*out) < FLT_MIN && underflows)
        equation_warn(s->info, s->file->path, s->word->use_line, TOO_SMALL_FOR_FLOAT, (int)strlen(text),
                      text);
    return FSC_OK;
}

fsc_status check_spelling(const scanner *s, const char *name)
{
    bool plain = isalpha((unsigned char)name[0]) && strlen(name) < EQUATION_NAME_SIZE;
    for (const char *c = name; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || *c == '_');
    return plain ? FSC_OK
                 : REFUSE(s, "'%s' is no name: use a letter, then up to %d letters, digits and _", name,
                          EQUATION_NAME_SIZE - 2);
}

fsc_status claim_name(const scanner *s, const char *name, char *to, bool variable)
{
    static const char taken[] =
        "x y width height step next strength AT LAP RANDOM NOISE PI INIT STEP SHOW BRUSH "
        "CELL HELPER PARAM CHANNELS DEFAULT auto bool break case char class const continue default "
        "delete do double else enum false float for if int long new not or and return short "
        "signed static struct switch this true union unsigned void while fmaf";
    const token word = {TOKEN_WORD, name, (int)strlen(name)};
    TRY(check_spelling(s, name));
    if (variable &&
        (token_among(&word, taken) || strncmp(name, "fsc_", 4) == 0 || strncmp(name, "FSC_", 4) == 0))
        return REFUSE(s, "the name '%s' already means something in a field file; choose another", name);
    if (equation_find_quantity(s->info, name) >= 0 || equation_find_param(s->info, name) >= 0)
        return REFUSE(s, "'%s' is declared twice", name);
    text_format(to, EQUATION_NAME_SIZE, "%s", name);
    return FSC_OK;
}
