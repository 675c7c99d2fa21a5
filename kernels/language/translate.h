/* Reads a field file's declarations, and wraps its text into a program for either compiler. */
#ifndef FSC_TRANSLATE_H
#define FSC_TRANSLATE_H

#include "equation_info.h"

#define EQUATION_MAX_BYTES (1 << 20)
/* The file name that the compiler sees. No path then needs quoting, and a moved file stays cached. GCC quotes
 * from any file of that name in the current folder, so it is one that no file has. */
#define EQUATION_STAND_IN "<field file>"
/* Line N of this file uses the Nth name among the planes and then the parameters, and nothing else. An
 * error there shows that the compiler has a meaning of its own for that name. */
#define EQUATION_NAME_TRIALS "<field names>"

/* Errors name `path` and a line. Free *program. */
fsc_status translate_equation(const char *path, const char *text, size_t length, equation_info *info,
                              char **program, failure *why);

#endif
