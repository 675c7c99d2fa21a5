/* The subcommands. Each takes the arguments after its name, and returns the exit status. */
#ifndef FSC_COMMANDS_H
#define FSC_COMMANDS_H

#include "cli/options.h"

#include <cjson/cJSON.h>

int command_run(int count, char **arguments);
int command_list(int count, char **arguments);
int command_explain(int count, char **arguments);
int command_new(int count, char **arguments);
int command_compare(int count, char **arguments);
int command_doctor(int count, char **arguments);
int command_bench(int count, char **arguments);
int command_unguarded(int count, char **arguments);

/* Prints one line to stderr, and returns `exit_status`. */
int complain(int exit_status, const char *format, ...) PRINTF_LIKE(2);
bool take_flag(int *count, char **arguments, const char *flag); /* removes it; true if it was there */
int print_json(cJSON *json);                                    /* and deletes it */
void json_add_text(cJSON *object, const char *key,
                   const char *text); /* null for NULL, and always valid UTF-8 */

#endif
