/* The subcommands. Each takes the arguments after its name, and returns the exit status. */
#ifndef FSC_COMMANDS_H
#define FSC_COMMANDS_H

#include "io/json.h"
#include "options.h"
#include "run/console.h"

int command_run(int count, char **arguments);
int command_list(int count, char **arguments);
int command_explain(int count, char **arguments);
int command_new(int count, char **arguments);
int command_compare(int count, char **arguments);
int command_check(int count, char **arguments);
int command_doctor(int count, char **arguments);
int command_bench(int count, char **arguments);

void print_help(void);

/* The program starts these two itself. */
int command_restart(int count, char **arguments);
int command_unguarded(int count, char **arguments);

bool take_flag(int *count, char **arguments, const char *flag); /* removes it; true if it was there */
int print_json(cJSON *json);                                    /* and deletes it */

#endif
