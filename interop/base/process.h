/* Child processes, started from an argument list and never through a shell, and this process's own state. */
#ifndef FSC_PROCESS_H
#define FSC_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct os_process os_process;

typedef struct {
    int status;  /* the exit status, if it exited */
    int crashed; /* else the signal or exception that ended it */
    /* The host ignores SIGCHLD, or has reaped the child itself. Both of the above are then 0, so the child
     * must be judged by what it made. */
    bool unknown;
} os_exit;

/* Searches the PATH for arguments[0]; the list ends with NULL. The child's stdout and stderr are captured,
 * and Ctrl+C does not reach it. NULL if it could not be started. */
os_process *os_process_start(const char *const *arguments);
/* The same, but SIGINT, SIGTERM and SIGHUP do not reach it. It must end when its stdin does. */
os_process *os_process_start_shielded(const char *const *arguments);
bool os_process_feed(os_process *process, const void *bytes, size_t count); /* to its stdin */
/* Closes its stdin, waits, and gives the start of what it printed. */
os_exit os_process_finish(os_process *process, char *output, size_t size);
/* The file that os_process_start would run for `name`. `out` holds OS_PATH_MAX. */
bool os_process_find(const char *name, char *out);

/* Why os_library_open has just failed on this thread, in the system's words. */
void os_load_failure(char *out, size_t size);
bool os_forbids_code(const char *path); /* its file system is mounted noexec */

/* For the program alone: libraries leave these to their host. */
bool os_program_path(char *out);                       /* `out` holds OS_PATH_MAX */
void os_program_replace(const char *const *arguments); /* returns only on failure */
char **os_program_start(int *count, char **arguments); /* gives the arguments in UTF-8 */
void os_catch_signals(void);
int os_caught_signal(void); /* SIGINT, SIGTERM or SIGHUP, once one has arrived; else 0 */
bool os_has_display(void);

#endif
