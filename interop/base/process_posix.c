#include "process.h"

#include "files.h"
#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct os_process {
    pid_t id;
    int input;
    int output; /* a file in memory: unlike a pipe it never fills, so the child cannot block on it */
};

static bool spawn(os_process *process, const char *const *arguments, int input, const sigset_t *blocked)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->output, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error =
        posix_spawnp(&process->id, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0;
}

static os_process *start(const char *const *arguments, const sigset_t *blocked)
{
    os_process *process = malloc(sizeof *process);
    int ends[2];
    /* Unlike a pipe, a socket can be ended while a fork of this process still holds it. */
    if (!process || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        free(process);
        return NULL;
    }
    process->input = ends[1];
    process->output =
        (int)syscall(SYS_memfd_create, "output", MFD_CLOEXEC); /* glibc before 2.27 lacks the function */
    bool started = process->output >= 0 && spawn(process, arguments, ends[0], blocked);
    close(ends[0]);
    if (started)
        return process;
    close(process->input);
    if (process->output >= 0)
        close(process->output);
    free(process);
    return NULL;
}

os_process *os_process_start(const char *const *arguments)
{
    sigset_t none;
    sigemptyset(&none);
    return start(arguments, &none);
}

os_process *os_process_start_shielded(const char *const *arguments)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    return start(arguments, &endings);
}

bool os_process_feed(os_process *process, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = send(process->input, (const char *)bytes + done, count - done, MSG_NOSIGNAL);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

os_exit os_process_finish(os_process *process, char *output, size_t size)
{
    int status = 0;
    shutdown(process->input, SHUT_WR);
    close(process->input);
    pid_t ended;
    while ((ended = waitpid(process->id, &status, 0)) < 0 && errno == EINTR)
        ;
    ssize_t length = pread(process->output, output, size - 1, 0);
    output[length > 0 ? length : 0] = '\0';
    close(process->output);
    free(process);
    if (ended < 0)
        return (os_exit){.unknown = true};
    return WIFSIGNALED(status) ? (os_exit){-1, WTERMSIG(status)} : (os_exit){WEXITSTATUS(status), 0};
}

bool os_process_find(const char *name, char *out)
{
    const char *folder = getenv("PATH");
    if (strchr(name, '/'))
        folder = "";
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        const int length = (int)strcspn(folder, ":");
        text_format(out, OS_PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (os_file_stat(out).kind == OS_FILE && access(out, X_OK) == 0)
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

void os_load_failure(char *out, size_t size)
{
    const char *text = dlerror();
    snprintf(out, size, "%s", text ? text : "the loader gives no reason");
}

bool os_forbids_code(const char *path)
{
    struct statvfs about;
    return statvfs(path, &about) == 0 && (about.f_flag & ST_NOEXEC);
}

bool os_program_path(char *out)
{
    ssize_t length = readlink("/proc/self/exe", out, OS_PATH_MAX - 1);
    out[length > 0 ? length : 0] = '\0';
    return length > 0;
}

void os_program_replace(const char *const *arguments)
{
    fflush(NULL);
    execv(arguments[0], (char *const *)arguments);
}

char **os_program_start(int *count,
                        char **arguments) // NOLINT(readability-non-const-parameter): Windows sets it
{
    (void)count;
    /* A closed pipe or a file size limit should fail the write, so that teardown still runs. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* a parent may have left it ignored, which loses every child's status */
    return arguments;
}

static atomic_int caught;

static void on_signal(int number)
{
    caught = number;
}

void os_catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

int os_caught_signal(void)
{
    return caught;
}

bool os_has_display(void)
{
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
}
