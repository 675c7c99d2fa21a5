#include "slips_reader.h"

#define FLOAT_FUNCTIONS                                                                                      \
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp log pow sqrt hypot ceil round fmod fabs fmin fmax " \
    "fma "                                                                                                   \
    "sinf cosf tanf asinf acosf atanf atan2f sinhf coshf tanhf expf logf powf sqrtf hypotf ceilf roundf "    \
    "fmodf "                                                                                                 \
    "fabsf fminf fmaxf fmaf erff erfcf exp2f log2f log10f expm1f log1pf cbrtf copysignf"
#define DOUBLE_FUNCTIONS "erf erfc exp2 log2 log10 expm1 log1p cbrt copysign"

static bool in_block(const reader *r, const char *names)
{
    return r->block && token_among(r->block, names);
}

static bool adjoins(const token *t, const char *next)
{
    return token_is(t + 1, next) && !t[1].after_space;
}

static value read_name(reader *r)
{
    const token *name = r->at++;
    const symbol *known = reader_find(r, name);
    if (!known && token_is(name, "PI"))
        return (value){TYPE_FLOAT, .constant = true, .number = 3.14159265358979};
    if (!known) {
        judge_undeclared(r, name);
        return (value){.name = name};
    }
    if (known->kind == SYMBOL_CHANNEL && in_block(r, "INIT") && !token_among(r->at, "= += -= *= /="))
        slip_warn(r, name,
                  "in INIT, '%.*s' is always 0" UNLESS_GIVEN "; write next.%.*s for what INIT has set so far",
                  TOKEN_TEXT(name), TOKEN_TEXT(name), TOKEN_TEXT(name));
    if ((known->kind == SYMBOL_CHANNEL || known->kind == SYMBOL_PLANE) && token_among(r->at, "[ ("))
        slip_explain_error(
            r, name, "'%.*s' is this cell's value, not an array; write AT(dx, dy).%.*s for a neighbour's",
            TOKEN_TEXT(name), TOKEN_TEXT(name));
    judge_reading(r, name);
    const bool whole = known->kind != SYMBOL_ARRAY && known->kind != SYMBOL_FUNCTION;
    return (value){whole ? known->type : TYPE_UNKNOWN,
                   .name = name,
                   .known = known->known,
                   .number = known->number,
                   .fraction = known->fraction,
                   .degree = known->kind == SYMBOL_GIVEN ? token_among(name, "x y z width height depth")
                                                         : known->degree,
                   .extent = known->kind == SYMBOL_GIVEN && token_among(name, "width height depth")};
}

static c_type parameter_type(const reader *r, const token *name, int index)
{
    const symbol *known = reader_find(r, name);
    if (known)
        return index < MOST_TYPED_PARAMETERS ? known->parameters[index] : TYPE_UNKNOWN;
    /* floor is not among these: floor(x / 8) means the division that it gets. */
    return token_among(name, FLOAT_FUNCTIONS " " DOUBLE_FUNCTIONS) ? TYPE_FLOAT : TYPE_UNKNOWN;
}

static c_type result_type(const reader *r, const token *name)
{
    const symbol *known = reader_find(r, name);
    if (known)
        return known->kind == SYMBOL_FUNCTION ? known->type : TYPE_UNKNOWN;
    if (token_among(name, FLOAT_FUNCTIONS " floor floorf LAP RANDOM NOISE"))
        return TYPE_FLOAT;
    return token_is(name, "AT")                  ? TYPE_CELL
           : token_among(name, DOUBLE_FUNCTIONS) ? TYPE_DOUBLE
                                                 : TYPE_UNKNOWN;
}

/* After a LAP or an AT off the centre, in INIT or BRUSH. INIT does see the neighbours of what it is given. */
static void judge_neighbours(reader *r, const token *name)
{
    const bool is_lap = token_is(name, "LAP");
    const token *read = is_lap ? name + 2 : r->at + token_is(r->at, ".");
    const int plane = plane_named(r->info, read);
    char unless[80] = "";
    if (in_block(r, "INIT") && (plane < 0 ? r->info->input_count > 0 : plane >= r->info->channel_count))
        return;
    if (in_block(r, "INIT") && plane >= 0)
        TEXT_SET(unless, UNLESS_GIVEN, TOKEN_TEXT(read));
    slip_warn(r, name, "%.*s sees only the cell itself, so %s%s; neighbours are for STEP and SHOW",
              TOKEN_TEXT(r->block), is_lap ? "LAP is always 0" : "this AT gives no neighbour", unless);
}

// NOLINTBEGIN(misc-no-recursion): reader_descend bounds it
static value read_call(reader *r, const token *name)
{
    value result = {result_type(r, name)};
    bool off_centre = token_is(name, "LAP");
    if (token_among(name, "LAP sizeof"))
        reader_skip_brackets(r);
    else
        r->at++;
    for (int i = 0; !token_among(name, "LAP sizeof") && !reader_accept(r, ")"); i++) {
        const value argument = read_assignment(r);
        judge_conversion(r, argument, parameter_type(r, name, i));
        judge_draws(r, result, argument);
        result.draw = result.draw ? result.draw : argument.draw;
        if (token_is(name, "AT"))
            off_centre = off_centre || !argument.constant || argument.number != 0;
        if (token_is(name, "AT") && argument.type >= TYPE_FLOAT)
            slip_explain_error(r, name,
                               "the offsets of AT are integers; write (int) before one that is computed");
        if (token_is(name, "NOISE") && argument.fraction)
            slip_warn(r, name,
                      "NOISE takes integers, and drops any fraction; give it cells, as in NOISE(x / 8, y / "
                      "8), or write (int) if that is meant");
        if (!reader_accept(r, ",") && !token_is(r->at, ")"))
            break;
    }
    if (off_centre && in_block(r, "INIT BRUSH"))
        judge_neighbours(r, name);
    if (token_is(name, "RANDOM")) {
        result.draw = name;
        result.only_draw = true;
    }
    return result;
}

static value read_member(reader *r, value whole)
{
    const token *member = r->at + 1;
    r->at += 2;
    if (whole.type != TYPE_CELL)
        return (value){.draw = whole.draw};
    if (plane_named(r->info, member) < 0 && !judge_characters(r, member))
        slip_explain_error(
            r, member,
            "'%.*s' is not a channel; a cell holds only what CHANNELS lists, the INPUTs and the LETs",
            TOKEN_TEXT(member));
    return (value){TYPE_FLOAT, .draw = whole.draw};
}

static value read_suffixes(reader *r, value v)
{
    static const token nameless = {TOKEN_WORD, "", 0};
    while (!r->lost) {
        const symbol *known = v.name ? reader_find(r, v.name) : NULL;
        const token *whole = v.name ? v.name : v.whole;
        if (token_is(r->at, "(")) {
            if (!known || (known->kind != SYMBOL_CHANNEL && known->kind != SYMBOL_PLANE))
                judge_gap(r, v);
            v = read_call(r, v.name ? v.name : &nameless);
        } else if (reader_accept(r, "[")) {
            const value index = read_expression(r);
            reader_accept(r, "]");
            const bool element = known && known->kind == SYMBOL_ARRAY;
            v = (value){element ? known->type : TYPE_UNKNOWN, .whole = whole, .draw = index.draw};
        } else if (token_among(r->at, ". ->") && r->at[1].kind == TOKEN_WORD) {
            v = read_member(r, v);
            v.whole = whole;
        } else if (token_among(r->at, "++ --")) {
            judge_target(r, v);
            v = judge_unary(r, r->at++, v);
        } else {
            break;
        }
    }
    return v;
}

static value read_operand(reader *r);

static value read_bracketed(reader *r)
{
    r->at++;
    if (!reader_at_type(r, r->at) || token_is(r->at + 1, "(")) {
        value inner = read_expression(r);
        reader_accept(r, ")");
        inner.sign = NULL;
        return read_suffixes(r, inner);
    }
    c_type type = reader_read_type(r);
    for (; r->at->kind != TOKEN_END && !reader_accept(r, ")"); r->at++)
        type = TYPE_UNKNOWN;
    value operand = read_operand(r);
    if (type < TYPE_FLOAT) /* the fraction is dropped on purpose */
        operand.constant = operand.literal = false;
    value converted = judge_conversion(r, operand, type);
    converted.cast = true;
    return converted;
}

static value read_operand_by_kind(reader *r)
{
    const token *t = r->at;
    if (token_among(t, "+ - ! ~ * & ++ -- not")) {
        if (token_is(t, "not"))
            judge_undeclared(r, t);
        r->at++;
        const value operand = read_operand(r);
        if (token_among(t, "++ --"))
            judge_target(r, operand);
        return judge_unary(r, t, operand);
    }
    if (token_is(t, "("))
        return read_bracketed(r);
    if (t->kind == TOKEN_WORD)
        return read_suffixes(r, read_name(r));
    if (t->kind == TOKEN_NUMBER)
        return judge_number(r, r->at++);
    if (token_is(t, "{"))
        reader_skip_brackets(r);
    r->at += t->kind == TOKEN_QUOTED;
    return (value){TYPE_UNKNOWN};
}

static value read_operand(reader *r)
{
    if (!reader_descend(r))
        return (value){TYPE_UNKNOWN};
    const value v = read_operand_by_kind(r);
    r->depth--;
    return v;
}

/* Steps over the first half of an operator that C lacks, so that the rest reads as C. */
static void judge_foreign_operator(reader *r)
{
    const token *t = r->at;
    if (token_is(t, ".") && (adjoins(t, "*") || adjoins(t, "/") || adjoins(t, "^"))) {
        slip_explain_error(
            r, t,
            "a block is for one cell, so operators take no dot; write * or /, and pow(a, b) for a power");
        r->at++;
    } else if (token_is(t, "~") && adjoins(t, "=")) {
        slip_explain_error(r, t, "C has no ~=; write !=");
    }
}

static int precedence_of(const token *t)
{
    return token_is(t, "or") ? 1 : token_is(t, "and") ? 2 : token_precedence(t);
}

static value read_binary(reader *r, int lowest)
{
    value left = read_operand(r);
    judge_gap(r, left);
    judge_foreign_operator(r);
    while (!r->lost && precedence_of(r->at) >= lowest) {
        const token *sign = r->at++;
        if (sign->kind == TOKEN_WORD)
            judge_undeclared(r, sign);
        const bool doubled = token_is(sign, "*") && adjoins(sign, "*");
        r->at += doubled;
        value right = read_binary(r, precedence_of(sign) + 1);
        if (doubled && right.type >= TYPE_INT) /* and so no pointer */
            slip_explain_error(r, sign, "C has no **; write pow(a, b), or a * a for a square");
        if (doubled)
            right = (value){.draw = right.draw};
        left = judge_binary(r, sign, left, right);
    }
    return left;
}

static value read_assigned(reader *r, value target)
{
    const token *sign = r->at++;
    judge_target(r, target);
    if (token_is(sign, "=")) /* h = x ^ h goes on from a value that a loop has changed */
        reader_forget_value(r, target.name);
    value given = read_assignment(r);
    reader_note_assignment(r, target.name);
    if (token_among(sign, "*= /=") && target.type < TYPE_FLOAT) /* a factor keeps its fraction */
        given.constant = given.literal = false;
    if (token_is(sign, "%=") && (target.type >= TYPE_FLOAT || given.type >= TYPE_FLOAT))
        slip_explain_error(r, sign, "%% takes only integers; write fmod(a, b), which has the sign of a");
    if (target.type == TYPE_CELL && given.type >= TYPE_INT)
        slip_explain_error(r, sign, "this sets a whole cell to a number; name a channel, as in next.%s = ...",
                           r->info->channels[0]);
    if (target.type >= TYPE_INT && given.type == TYPE_CELL)
        slip_explain_error(r, sign, "this takes a whole cell for a number; name a channel, as in AT(1, 0).%s",
                           r->info->channels[0]);
    value result = judge_conversion(r, given, target.type);
    result.sign = sign;
    return result;
}

value read_assignment(reader *r)
{
    if (!reader_descend(r))
        return (value){TYPE_UNKNOWN};
    value v = read_binary(r, 1);
    if (reader_accept(r, "?")) {
        const value yes = read_expression(r);
        reader_accept(r, ":");
        v = judge_choice(r, v, yes, read_assignment(r));
    } else if (token_among(r->at, "= += -= *= /= %= &= |= ^= <<= >>=")) {
        v = read_assigned(r, v);
    }
    r->depth--;
    return v;
}

value read_expression(reader *r)
{
    const token *first = r->at;
    value v = read_assignment(r);
    while (!r->lost && reader_accept(r, ",")) {
        const bool is_point = r->at - 1 != first && judge_comma(r, r->at - 1, true);
        v = read_assignment(r);
        if (is_point)
            v = (value){TYPE_UNKNOWN};
    }
    return v;
}
// NOLINTEND(misc-no-recursion)
