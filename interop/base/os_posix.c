#include "os.h"

#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

struct os_thread {
    pthread_t handle;
    void (*run)(void *);
    void *argument;
};

double os_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void os_sleep(double seconds)
{
    struct timespec span = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    nanosleep(&span, NULL);
}

void os_lock(os_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void os_unlock(os_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void os_wait(os_condition *condition, os_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void os_wait_for(os_condition *condition, os_mutex *mutex, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const long long nanoseconds = until.tv_nsec + (long long)(1e9 * CLAMP(seconds, 0, 1e6));
    until.tv_sec += (time_t)(nanoseconds / 1000000000);
    until.tv_nsec = (long)(nanoseconds % 1000000000);
    pthread_cond_timedwait(condition, mutex, &until);
}

void os_wake_all(os_condition *condition)
{
    pthread_cond_broadcast(condition);
}

static void *thread_main(void *argument)
{
    os_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

os_thread *os_thread_start(void (*run)(void *), void *argument)
{
    os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (os_thread){.run = run, .argument = argument};
    /* The host's signal handlers should run on the host's threads. */
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGPIPE); /* a write to a display that has gone must fail, and not end the host */
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failed = pthread_create(&thread->handle, NULL, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failed) {
        free(thread);
        return NULL;
    }
    return thread;
}

void os_thread_join(os_thread *thread)
{
    if (thread)
        pthread_join(thread->handle, NULL);
    free(thread);
}

uint64_t os_thread_id(void)
{
    return (uint64_t)pthread_self();
}

unsigned os_process_id(void)
{
    return (unsigned)getpid();
}

int os_processor_count(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

void *os_library_open(const char *name, os_load_mode mode)
{
    int flags = RTLD_NOW | RTLD_LOCAL;
    if (mode != OS_LOAD)
        flags |= RTLD_NODELETE;
    if (mode == OS_FIND_LOADED)
        flags |= RTLD_NOLOAD;
    return dlopen(name, flags);
}

os_function os_library_symbol(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    os_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

void os_library_close(void *library)
{
    if (library)
        dlclose(library);
}

bool os_library_path(os_function member, char *out, size_t size)
{
    void *address;
    Dl_info info;
    memcpy(&address, &member, sizeof address);
    return dladdr(address, &info) && info.dli_fname &&
           (size_t)snprintf(out, size, "%s", info.dli_fname) < size;
}

void os_library_pin(os_function member)
{
    void *address;
    Dl_info info;
    memcpy(&address, &member, sizeof address);
    if (dladdr(address, &info) && info.dli_fname)
        os_library_close(os_library_open(info.dli_fname, OS_FIND_LOADED));
}

/* The number after `key` in a kernel text file, or `otherwise`. */
static uint64_t read_figure(const char *path, const char *key, uint64_t otherwise)
{
    FILE *file = fopen(path, "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end;
        uint64_t figure = strtoull(line + strlen(key), &end, 10);
        if (end != line + strlen(key))
            otherwise = figure;
        break;
    }
    if (file)
        fclose(file);
    return otherwise;
}

uint64_t os_memory_available(void)
{
    uint64_t available = read_figure("/proc/meminfo", "MemAvailable:", UINT64_MAX / 1024) * 1024;
    uint64_t limit = read_figure("/sys/fs/cgroup/memory.max", "", UINT64_MAX);
    uint64_t used = read_figure("/sys/fs/cgroup/memory.stat", "anon ", 0);
    if (limit == UINT64_MAX) {
        limit = read_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", UINT64_MAX);
        used = read_figure("/sys/fs/cgroup/memory/memory.stat", "total_rss ", 0);
    }
    uint64_t allowed = limit > used ? limit - used : 0;
    return allowed < available ? allowed : available;
}

void *os_aligned_alloc(size_t bytes)
{
    void *memory;
    return posix_memalign(&memory, 64, bytes) == 0 ? memory : NULL;
}

void os_aligned_free(void *memory)
{
    free(memory);
}

bool os_memory_readable(const void *start, size_t bytes)
{
    /* write() answers EFAULT where reading the byte ourselves would raise a signal. */
    int ends[2];
    if (pipe(ends) != 0)
        return true;
    const size_t samples = 16, gap = (bytes - 1) / samples;
    bool readable = true;
    for (size_t i = 0; i <= samples && readable; i++) {
        const char *byte = (const char *)start + (i == samples ? bytes - 1 : i * gap);
        readable = write(ends[1], byte, 1) == 1 || errno != EFAULT;
    }
    close(ends[0]);
    close(ends[1]);
    return readable;
}

void os_at_exit(void (*hook)(void))
{
    atexit(hook);
}

void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

void os_drop_exit_hooks(void)
{
    /* Hooks run last-registered first, and are passed the status. These two are libc's own functions, so they
     * outlast an unload of this library. */
    typedef void (*exit_hook)(int, void *);
    on_exit((exit_hook)(os_function)_exit, NULL);
    on_exit((exit_hook)(os_function)fcloseall, NULL);
}

bool os_is_wsl(void)
{
    struct utsname system;
    return getenv("WSL_DISTRO_NAME") || (uname(&system) == 0 && strstr(system.release, "microsoft"));
}

bool os_thread_alive(const os_thread *thread)
{
    (void)thread;
    return true;
}
