/* What the program says on stderr, and how it ends. */
#ifndef FSC_CONSOLE_H
#define FSC_CONSOLE_H

#include "base/support.h"

enum { EXIT_DIFFERENT = 1, EXIT_USAGE = 2, EXIT_MACHINE = 3, EXIT_FAULT = 4, EXIT_SIGNAL = 128 };

int exit_status_of(fsc_status status);

/* Prints one line, and returns `exit_status`. */
int complain(int exit_status, const char *format, ...) PRINTF_LIKE(2);

/* On a terminal, a bar that the next line wipes. `seconds` have been spent on the frames so far. */
void progress_show(long long frames, long long total, double seconds);
void progress_say(const char *text); /* the same, where the end is not known */
void progress_clear(void);

#endif
