#include "base/process.h"
#include "commands.h"

#include <stdio.h>

#ifdef _WIN32
/* Asks a hybrid laptop's driver for the NVIDIA GPU. It counts only in an EXE. */
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
#endif

static int dispatch(int count, char **arguments)
{
    static const struct {
        const char *name;
        int (*run)(int, char **);
    } commands[] = {
        {"list", command_list},       {"explain", command_explain}, {"new", command_new},
        {"compare", command_compare}, {"doctor", command_doctor},   {"bench", command_bench},
        {"check", command_check},     {"restart", command_restart}, {"unguarded", command_unguarded}};
    /* After a checked program's name, --help is that program's. */
    const int ours = count > 0 && strcmp(arguments[0], "check") == 0 ? MIN(count, 2) : count;
    for (int i = 0; i < ours; i++) {
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0 ||
            strcmp(arguments[0], "help") == 0) {
            print_help();
            return 0;
        }
        if (strcmp(arguments[i], "--version") == 0) {
            printf("fieldscope %s\n", fsc_version());
            return 0;
        }
    }
    for (size_t i = 0; count > 0 && i < COUNT(commands); i++)
        if (strcmp(arguments[0], commands[i].name) == 0)
            return commands[i].run(count - 1, arguments + 1);
    return command_run(count, arguments);
}

int main(int count, char **arguments)
{
    arguments = os_program_start(&count, arguments);
    const int status = dispatch(count - 1, arguments + 1);
    return fflush(stdout) == 0 || status != 0 ? status
                                              : complain(EXIT_MACHINE, "cannot write to standard output");
}
