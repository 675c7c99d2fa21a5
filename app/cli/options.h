/* The command line, as plain settings. */
#ifndef FSC_OPTIONS_H
#define FSC_OPTIONS_H

#include "run/settings.h"

/* Reads on past a mistake, so that --report is known in any case. */
fsc_status options_parse(int count, char **arguments, run_settings *out, failure *why);

#endif
