#include "check.h"

#include "base/files.h"
#include "base/os.h"
#include "base/process.h"
#include "verdict.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAYER "libfieldscope-check.so"
#define LOOK_NANOSECONDS 20000000

/* A private folder that holds the board, and a link to the layer, since LD_PRELOAD takes no path with a
 * space. */
typedef struct {
    char folder[64], board_path[96], link[128];
    board *board;
} workspace;

static fsc_status find_layer(char *path, failure *why)
{
    static const char *const folders[] = {".", FSC_LAYER_FOLDER};
    char program[OS_PATH_MAX] = "";
    os_program_path(program);
    const char *slash = strrchr(program, '/');
    for (size_t i = 0; slash && i < COUNT(folders); i++) {
        text_format(path, OS_PATH_MAX, "%.*s/%s/" LAYER, (int)(slash - program), program, folders[i]);
        if (os_file_stat(path).kind == OS_FILE)
            return FSC_OK;
    }
    return FAIL(why, FSC_ERROR_UNAVAILABLE,
                LAYER " is neither beside %s nor in " FSC_LAYER_FOLDER " from there", program);
}

static fsc_status open_workspace(workspace *w, failure *why)
{
    char layer[OS_PATH_MAX], value[2 * OS_PATH_MAX];
    TRY(find_layer(layer, why));
    TEXT_SET(w->folder, "/tmp/fieldscope-check-XXXXXX");
    if (!mkdtemp(w->folder))
        return FAIL(why, FSC_ERROR_IO, "cannot make a folder in /tmp: %s", strerror(errno));
    TEXT_SET(w->board_path, "%s/board", w->folder);
    TEXT_SET(w->link, "%s/" LAYER, w->folder);
    const int file = open(w->board_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* Taking the space now keeps a full disk from crashing the program later. */
    errno = file < 0 ? errno : posix_fallocate(file, 0, sizeof(board));
    void *mapped =
        errno ? MAP_FAILED : mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    if (mapped == MAP_FAILED || symlink(layer, w->link) != 0)
        return FAIL(why, FSC_ERROR_IO, "cannot write in %s: %s", w->folder, strerror(errno));
    w->board = mapped;
    const char *others = getenv("LD_PRELOAD");
    TEXT_SET(value, "%s%s%s", others ? others : "", others && *others ? ":" : "",
             strpbrk(layer, " :") ? w->link : layer);
    setenv("LD_PRELOAD", value, true);
    /* AddressSanitizer would otherwise refuse to start behind a preloaded library. */
    const char *options = getenv("ASAN_OPTIONS");
    TEXT_SET(value, "verify_asan_link_order=0:%s", options ? options : "");
    setenv("ASAN_OPTIONS", value, true);
    setenv(BOARD_VARIABLE, w->board_path, true);
    return FSC_OK;
}

static void close_workspace(workspace *w)
{
    if (w->board)
        munmap(w->board, sizeof(board));
    unlink(w->link);
    unlink(w->board_path);
    rmdir(w->folder);
}

/* Returns the status from waitpid. A signal from the terminal reaches the program by itself; others are
 * passed on. */
static int watch(pid_t program, const sigset_t *signals, verdict *v)
{
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        siginfo_t sent;
        const int number = sigtimedwait(signals, &sent, &(struct timespec){0, LOOK_NANOSECONDS});
        if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(program, number);
        verdict_update(v, PROGRAM_RUNNING);
    }
    return status;
}

static int start(char **arguments, sigset_t *signals, pid_t *out)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t before;
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaddset(signals, watched[i]);
    sigprocmask(SIG_BLOCK, signals, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    sigset_t ignored_here; /* since the start of this program, which the other must not inherit */
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawnp(out, arguments[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void run(const check_settings *settings, verdict *v, check_result *result)
{
    const char *name = settings->program[0];
    sigset_t signals;
    pid_t program;
    const int error = start(settings->program, &signals, &program);
    if (error) {
        result->outcome = CHECK_NOT_STARTED;
        TEXT_SET(result->why.text, "cannot start %s: %s%s", name, strerror(error),
                 error == ENOENT && !strchr(name, '/') && os_file_stat(name).kind == OS_FILE
                     ? "; write ./ before its name"
                     : "");
        return;
    }
    const int status = watch(program, &signals, v);
    char ending[96];
    result->program_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (WIFEXITED(status))
        TEXT_SET(ending, "exited with %d", WEXITSTATUS(status));
    else
        TEXT_SET(ending, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (v->board->processes == 0) {
        result->outcome = CHECK_NOT_OBSERVED;
        TEXT_SET(result->why.text,
                 "%s %s, and could not be observed: a static, setuid or 32-bit program takes no preloaded "
                 "library, and one that lacks its own libraries never starts",
                 name, ending);
        return;
    }
    /* A program that fails has most likely skipped its clean-up because of that. */
    verdict_update(v, result->program_status == 0 ? PROGRAM_SUCCEEDED : PROGRAM_FAILED);
    verdict_summarise(v, ending);
    result->diagnosed = v->count > 0;
}

check_result check_program(const check_settings *settings)
{
    static verdict v;
    check_result result = {CHECK_RAN};
    workspace w = {""};
    failure why;
    if (open_workspace(&w, &result.why) != FSC_OK) {
        result.outcome = CHECK_NOT_OBSERVED;
        close_workspace(&w);
        return result;
    }
    w.board->leaks = settings->leaks;
    w.board->deep = settings->deep;
    memcpy(w.board->ignored, settings->ignored, sizeof settings->ignored);
    v.settings = settings;
    v.board = w.board;
    run(settings, &v, &result);
    if (settings->report && verdict_report(&v, &result, &why) != FSC_OK && result.outcome == CHECK_RAN) {
        result.outcome = CHECK_NOT_OBSERVED;
        result.why = why;
    }
    close_workspace(&w);
    return result;
}
