/* Where C's numbers and operators differ from those of mathematics. */
#include "slips_reader.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POWER_ADVICE "write pow(a, b), or a * a for a square"
#define NOT_A_POWER "^ is exclusive or, not a power; " POWER_ADVICE

static bool is_integer(value v)
{
    return v.type == TYPE_INT || v.type == TYPE_UNSIGNED;
}

static bool is_real(value v)
{
    return v.type >= TYPE_FLOAT;
}

static c_type common_type(value a, value b)
{
    return a.type < TYPE_INT || b.type < TYPE_INT ? TYPE_UNKNOWN : MAX(a.type, b.type);
}

static bool fits_float(double number)
{
    return fabs(number) <= FLT_MAX;
}

static bool is_normal_float(double number)
{
    return fits_float(number) && fabs(number) >= FLT_MIN;
}

static bool has_number(value v)
{
    return v.constant || v.known;
}

value judge_number(reader *r, const token *t)
{
    if (judge_characters(r, t))
        return (value){TYPE_UNKNOWN};
    char *end;
    errno = 0;
    value v = {TYPE_INT, .constant = true, .number = text_to_double(t->text, &end),
               .literal = !t->from_macro};
    const bool vanished = errno == ERANGE;
    const char last = (char)tolower((unsigned char)t->text[t->length - 1]);
    if (!token_is_real(t)) {
        const bool decimal = t->text[0] != '0' || t->length == 1;
        if (memchr(t->text, 'p', (size_t)t->length) || memchr(t->text, 'P', (size_t)t->length))
            return (value){last == 'f' ? TYPE_FLOAT : TYPE_DOUBLE};
        /* Hexadecimal, or a suffix, shows someone who means bits and whole numbers. */
        return decimal && end == t->text + t->length ? v : (value){TYPE_UNSIGNED};
    }
    v.type = last == 'l' ? TYPE_DOUBLE : TYPE_FLOAT;
    if (v.type == TYPE_FLOAT && v.number > FLT_MAX * (1 + 0x1p-25))
        slip_warn(r, t,
                  "%.*s is too large for a float, which ends at 3.4e38, and counts as infinite; rescale the "
                  "equation",
                  TOKEN_TEXT(t));
    else if (v.type == TYPE_FLOAT && v.number < FLT_MIN * (1 - 0x1p-23) && (v.number != 0 || vanished))
        slip_warn(r, t, TOO_SMALL_FOR_FLOAT, TOKEN_TEXT(t));
    v.known = true;
    v.fraction = v.number != trunc(v.number);
    v.constant = last != 'f'; /* whoever writes the f knows what it is */
    return v;
}

static void warn_of_truncation(reader *r, const token *sign)
{
    slip_warn(r, sign,
              "this / divides two integers, and drops the remainder; write 4.0 / 3 or (float)x / width for a "
              "fraction, or (int)(a / b) if that is meant");
}

/* As many factors as the field has axes are let pass, since they may count its cells. */
static void judge_power_of_integers(reader *r, value v)
{
    if (v.degree > (r->info->is_3d ? 3 : 2))
        slip_warn(r, r->at - 1,
                  "this product of integers overflows once its factors pass %.0f; start it with a float, as "
                  "in 1.0 * x * x * x",
                  floor(pow(0x1p31, 1.0 / v.degree)));
}

value judge_conversion(reader *r, value v, c_type to)
{
    if (v.division && to >= TYPE_FLOAT)
        warn_of_truncation(r, v.division);
    if (to >= TYPE_FLOAT)
        judge_power_of_integers(r, v);
    if (v.power && to >= TYPE_FLOAT)
        slip_warn(r, v.power, NOT_A_POWER);
    if ((to == TYPE_INT || to == TYPE_UNSIGNED) && is_real(v) && (v.constant || v.literal) &&
        fabs(v.number - round(v.number)) > FLT_EPSILON * fabs(v.number))
        slip_warn(r, r->at - 1,
                  "an integer holds no fraction, so %g becomes %.0f; declare it float, or write (int) if "
                  "that is meant",
                  v.number, trunc(v.number) + 0.0);
    if (to == TYPE_DOUBLE && v.type == TYPE_FLOAT && v.constant && fits_float(v.number) &&
        (double)(float)v.number != v.number)
        slip_warn(
            r, r->at - 1,
            "literals are floats, so this double gets only 7 digits; write 0.1L for a literal with all of "
            "them");
    return (value){to, .extent = v.extent && to == TYPE_INT, .draw = v.draw};
}

value judge_unary(reader *r, const token *sign, value v)
{
    if (token_is(sign, "~") && (v.truth || is_real(v)))
        (v.truth ? slip_warn : slip_explain_error)(r, sign,
                                                   "~ flips the bits of an integer; write ! for 'not'");
    if (token_is(sign, "&") && v.type >= TYPE_INT)
        judge_change(r, v.name);
    if (token_is(sign, "&"))
        reader_forget_value(r, v.name);
    if (token_is(sign, "!"))
        return (value){TYPE_INT, .truth = true, .draw = v.draw};
    if (!token_among(sign, "+ -"))
        return (value){token_among(sign, "* &") ? TYPE_UNKNOWN : v.type, .draw = v.draw};
    v.number = token_is(sign, "-") ? -v.number : v.number;
    v.name = v.sign = NULL;
    v.only_draw = v.truth = false;
    return v;
}

void judge_draws(reader *r, value a, value b)
{
    if (a.draw && b.draw)
        slip_warn(
            r, b.draw,
            "C leaves open which of these two RANDOM() comes first, so compilers differ; draw each into a "
            "variable of its own");
}

static bool starts_within(const reader *r, const token *name, int lowest, int highest)
{
    const symbol *s = reader_find(r, name);
    return s && s->known && s->type == TYPE_INT && s->number >= lowest && s->number <= highest;
}

static bool is_comparison(const token *sign)
{
    return sign && token_among(sign, "== != < > <= >=");
}

/* inside & x == 0 is meant as C reads it, so the other operand must be something that is no condition. */
static void judge_bits_compared(reader *r, const token *sign, value a, value b)
{
    const bool masks = sign[1].kind == TOKEN_NUMBER, is_caret = token_is(sign, "^");
    const symbol *named = a.name ? reader_find(r, a.name) : NULL;
    const bool counts = named && named->kind == SYMBOL_GIVEN;
    const bool on_right = is_comparison(b.sign) && !a.truth && (masks ? !is_caret : counts);
    const bool on_left = is_comparison(a.sign) && b.literal && !is_caret;
    if (is_integer(a) && is_integer(b) && (on_right || on_left))
        slip_warn(r, sign, "C compares before it applies %c; put parentheses round (a %c b)", *sign->text,
                  *sign->text);
}

/* x ^ y, h ^ 61 and x ^ 1 are likelier to be meant. The exponent is the next token, since x^2 + 1 is x ^ (2 +
 * 1). Gives the sign back if it is in doubt, as before a loop's counter. */
static const token *judge_caret(reader *r, const token *sign, value a, value b)
{
    const token *exponent = sign + 1, *base = sign - 1;
    if (is_real(a) || is_real(b))
        slip_explain_error(r, sign, NOT_A_POWER);
    else if (a.type == TYPE_INT && (token_among(exponent, "2 3 4 5 6 7 8 9") || token_among(base, "2 10") ||
                                    starts_within(r, exponent, 2, 9)))
        slip_warn(r, sign, NOT_A_POWER);
    else if (a.type == TYPE_INT && (starts_within(r, exponent, 0, 1) || b.cast))
        return b.type == TYPE_INT && !a.cast ? sign : NULL;
    return NULL;
}

static bool spans_a_coordinate(value a, value b)
{
    return a.name && b.name && token_among(a.name, "x y z") && b.extent;
}

static void judge_quotient(reader *r, const token *sign, value a, value b, value *result)
{
    const bool exact = a.constant && b.constant && b.number != 0 && fmod(a.number, b.number) == 0;
    const bool always_zero =
        (a.literal && b.literal && fabs(a.number) < fabs(b.number)) || spans_a_coordinate(a, b);
    /* width / 2 is a place on the grid, and half a cell is not missed. */
    const bool place = a.extent && b.constant;
    result->number = trunc(result->number);
    if (exact || place || a.cast || b.cast || (b.constant && fabs(b.number) == 1) ||
        result->type == TYPE_UNSIGNED)
        return;
    if (always_zero) {
        warn_of_truncation(r, sign);
        return;
    }
    result->division = sign;
    result->divisor = b.constant ? b.number : 0;
}

static value judge_arithmetic(reader *r, const token *sign, value a, value b)
{
    const char op = sign->text[0];
    value result = {common_type(a, b), .constant = a.constant && b.constant && (op != '/' || b.number != 0)};
    result.known = has_number(a) && has_number(b) && (op != '/' || b.number != 0);
    if (result.known)
        result.number = op == '+'   ? a.number + b.number
                        : op == '-' ? a.number - b.number
                        : op == '*' ? a.number * b.number
                                    : a.number / b.number;
    if (result.type == TYPE_FLOAT && result.constant && strchr("+-", op) && a.number != 0 && b.number != 0 &&
        fmin(fabs(a.number), fabs(b.number)) < 0x1p-25 * fabs(result.number)) {
        slip_warn(
            r, sign,
            "literals are floats, with 7 digits, so the smaller of these is lost; in a double, write them "
            "as 1.0L and 1e-10L");
        result.constant = false;
    }
    if (result.type == TYPE_FLOAT && result.known && strchr("*/", op) && is_normal_float(a.number) &&
        is_normal_float(b.number) && !is_normal_float(result.number)) {
        slip_warn(r, sign,
                  "this %c gives %.2g, but floats reach only from 1.2e-38 to 3.4e38; reorder the factors, or "
                  "rescale the equation",
                  op, result.number);
        result.constant = result.known = false;
    }
    result.fraction = is_real(result) && (op == '/' || a.fraction || b.fraction);
    if (!is_integer(result))
        return result;
    result.extent = (a.extent || b.extent) && (a.extent || a.constant) && (b.extent || b.constant);
    if (result.type == TYPE_INT)
        result.degree = op == '*' ? MIN(a.degree + b.degree, 31) : MAX(a.degree, b.degree);
    const value quotient = a.division ? a : b, other = a.division ? b : a;
    /* x / 8 * 8 rounds down on purpose. */
    if (op != '*' || !other.constant || other.number != quotient.divisor) {
        result.division = quotient.division;
        result.divisor = quotient.divisor;
    }
    if (op == '/')
        judge_quotient(r, sign, a, b, &result);
    return result;
}

static value judge_comparison(reader *r, const token *sign, value a)
{
    if (a.sign && token_precedence(a.sign) == token_precedence(sign))
        slip_warn(
            r, sign,
            "comparisons do not chain: this one is given the 0 or 1 of the first; write a %.*s b && b %.*s c",
            TOKEN_TEXT(a.sign), TOKEN_TEXT(sign));
    return (value){TYPE_INT, .truth = true};
}

value judge_binary(reader *r, const token *sign, value a, value b)
{
    const bool in_order = token_among(sign, "&& || and or");
    const bool compares = is_comparison(sign), computes = token_among(sign, "+ - * /");
    if (!in_order && !(a.only_draw && b.only_draw && token_among(sign, "+ *")))
        judge_draws(r, a, b);
    if (compares || computes) {
        judge_conversion(r, a, common_type(a, b));
        judge_conversion(r, b, common_type(a, b));
    }
    if (compares)
        judge_power_of_integers(r, a.degree > b.degree ? a : b);
    const token *power = token_is(sign, "^") ? judge_caret(r, sign, a, b) : NULL;
    if (token_among(sign, "& | ^"))
        judge_bits_compared(r, sign, a, b);
    if (token_is(sign, "%") && (is_real(a) || is_real(b)))
        slip_explain_error(r, sign, "%% takes only integers; write fmod(a, b), which has the sign of a");
    if (token_among(sign, "& |") && (is_real(a) || is_real(b)))
        slip_explain_error(r, sign, "%c takes only integers; between conditions, write %c%c", *sign->text,
                           *sign->text, *sign->text);
    value result = computes   ? judge_arithmetic(r, sign, a, b)
                   : compares ? judge_comparison(r, sign, a)
                   : in_order ? (value){TYPE_INT, .truth = true}
                              : (value){is_integer(a) && is_integer(b) ? common_type(a, b) : TYPE_UNKNOWN,
                                        .truth = a.truth && b.truth};
    result.sign = sign;
    result.power = power;
    result.draw = a.draw ? a.draw : b.draw;
    return result;
}

value judge_choice(reader *r, value condition, value yes, value no)
{
    value result = {common_type(yes, no), .draw = condition.draw ? condition.draw
                                                  : yes.draw     ? yes.draw
                                                                 : no.draw};
    judge_conversion(r, yes, result.type);
    judge_conversion(r, no, result.type);
    if (is_integer(result))
        result.division = yes.division ? yes.division : no.division;
    return result;
}
