/* The value of a constant expression in a field file. */
#ifndef FSC_CONSTANT_H
#define FSC_CONSTANT_H

#include "tokens.h"

/* Each reads as far as the expression goes, and leaves *at after it. False, with *at on the token at fault,
 * if it is not constant. */

/* Numbers, PI, + - * / and a few functions of math.h, all in double: 1 / 3 is a third. */
bool constant_real(const token **at, double *out);
/* Integers and + - * / %, as C has them. It follows a bracket or a comma, and every compiler that sees that
 * must see all of it. */
bool constant_integer(const token **at, double *out);

#define CONSTANT_FUNCTIONS "sqrt, exp, log, sin, cos, tan and pow"

#endif
