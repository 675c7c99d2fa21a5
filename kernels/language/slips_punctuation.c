/* What comes of copying a formula from a paper: typeset characters, decimal commas, and missing signs. */
#include "slips.h"

#include "slips_reader.h"

#include <ctype.h>

#define PASTED "U+%04X, %s, is not part of C; write %s"

typedef struct {
    const char *name, *advice;
    unsigned code;
    bool fits_names; /* C allows it in one, so it is amiss only where nothing of that name is declared */
} lookalike;

static const lookalike lookalikes[] = {
    {"a minus sign from typeset text", "-", 0x2212},
    {"a dash", "-", 0x2013},
    {"a dash", "-", 0x2014},
    {"a typeset hyphen", "-", 0x2010},
    {"a typeset hyphen", "-", 0x2011},
    {"a multiplication sign", "*", 0x00D7},
    {"a multiplication dot", "*", 0x22C5},
    {"a multiplication dot", "*", 0x2219},
    {"a typeset asterisk", "*", 0x2217},
    {"a division sign", "/", 0x00F7},
    {"a typeset slash", "/", 0x2215},
    {"a typeset comparison", "<=", 0x2264},
    {"a typeset comparison", ">=", 0x2265},
    {"a typeset comparison", "!=", 0x2260},
    {"a root sign", "sqrt(a)", 0x221A},
    {"a nabla", "LAP(u), or differences of AT(dx, dy).u", 0x2207},
    {"a curly quote", "'", 0x2018},
    {"a curly quote", "'", 0x2019},
    {"a curly quote", "\"", 0x201C},
    {"a curly quote", "\"", 0x201D},
    {"a no-break space", "a plain space", 0x00A0},
    {"a no-break space", "a plain space", 0x202F},
    {"a thin space", "a plain space", 0x2009},
    {"a wide space", "a plain space", 0x3000},
    {"a multiplication dot", "*", 0x00B7, true},
    {"a superscript", "a * a, or pow(a, 2)", 0x00B2, true},
    {"a superscript", "pow(a, 3)", 0x00B3, true},
    {"a superscript", "pow(a, -1), or 1e-3 for a power of ten", 0x207B, true},
    {"the letter pi", "PI", 0x03C0, true},
    {"an invisible space", "the text again without it", 0x200B, true},
    {"an invisible mark", "the text again without it", 0xFEFF, true},
};

/* The character that starts there, if UTF-8 gives it two or three bytes; else 0. */
static unsigned decode(const unsigned char *at, int left)
{
    if (left >= 2 && (at[0] & 0xE0) == 0xC0)
        return (at[0] & 0x1FU) << 6 | (at[1] & 0x3FU);
    if (left >= 3 && (at[0] & 0xF0) == 0xE0)
        return (at[0] & 0x0FU) << 12 | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU);
    return 0;
}

static const lookalike *find_lookalike(const token *t, bool may_be_name)
{
    for (int i = 0; t->kind != TOKEN_QUOTED && i < t->length; i++) {
        const unsigned code = decode((const unsigned char *)t->text + i, t->length - i);
        for (size_t j = 0; code && j < COUNT(lookalikes); j++)
            if (lookalikes[j].code == code && !(may_be_name && lookalikes[j].fits_names))
                return &lookalikes[j];
    }
    return NULL;
}

static bool note_lookalike(reader *r, const token *t, bool may_be_name)
{
    const lookalike *found = find_lookalike(t, may_be_name);
    if (found)
        slip_explain_error(r, t, PASTED, found->code, found->name, found->advice);
    return found != NULL;
}

bool judge_characters(reader *r, const token *word)
{
    return note_lookalike(r, word, false);
}

bool judge_all_characters(reader *r)
{
    bool found = false;
    for (const token *t = r->at; t->kind != TOKEN_END; t++)
        if (note_lookalike(r, t, true))
            found = true;
    return found;
}

void blame_pasted_character(const field_text *file, const token *code)
{
    for (const token *t = code; t->kind != TOKEN_END; t++) {
        const lookalike *found = find_lookalike(t, t->kind == TOKEN_WORD);
        if (found) {
            field_text_refuse(file, t->line, PASTED, found->code, found->name, found->advice);
            return;
        }
    }
}

bool judge_comma(reader *r, const token *comma, bool compiles)
{
    if (!token_is(comma, ",") || comma[-1].kind != TOKEN_NUMBER || token_is_real(comma - 1) ||
        !isdigit((unsigned char)comma[1].text[0]) || comma->after_space || comma[1].after_space)
        return false;
    (compiles ? slip_warn
              : slip_explain_error)(r, comma, "a comma separates two things; for a decimal, write %.*s.%.*s",
                                    TOKEN_TEXT(comma - 1), TOKEN_TEXT(comma + 1));
    return true;
}

/* Only between things whose meaning is known: (size_t)x and sizeof x have such a gap too. */
void judge_gap(reader *r, value before)
{
    const token *following = r->at;
    if (before.type == TYPE_UNKNOWN || before.cast)
        return;
    const bool is_statement =
        token_among(following, "next if else for while do switch return break continue") ||
        reader_at_type(r, following);
    const bool is_operand = following->kind == TOKEN_NUMBER || reader_find(r, following) ||
                            token_among(following, "( AT LAP RANDOM NOISE PI") ||
                            (following->kind == TOKEN_WORD && token_is(following + 1, "(") &&
                             !token_among(following, "and or xor"));
    if (!is_statement && !is_operand)
        return;
    token last = following[-1];
    last.unsure = last.unsure || following->unsure;
    last.line = last.use_line;
    last.use_line = following->use_line; /* compilers blame either line */
    if (is_statement || (following->starts_line && !token_is(following, "(")))
        slip_explain_error(r, &last, "a ; is missing before '%.*s'; end each statement with one",
                           TOKEN_TEXT(following));
    else
        slip_explain_error(r, &last,
                           "a sign is missing before '%.*s'; write * for a product, or ; to end a statement",
                           TOKEN_TEXT(following));
}
