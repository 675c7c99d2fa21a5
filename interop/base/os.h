/* Time, threads, libraries and memory. With files.h and process.h, all that differs between systems. */
#ifndef FSC_OS_H
#define FSC_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct {
    void *state;
} os_mutex, os_condition;
#define OS_MUTEX_INIT                                                                                        \
    {                                                                                                        \
        0                                                                                                    \
    }
#define OS_CONDITION_INIT                                                                                    \
    {                                                                                                        \
        0                                                                                                    \
    }
#define OS_LIBRARY_SUFFIX ".dll"
#else
#include <pthread.h>
typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define OS_CONDITION_INIT PTHREAD_COND_INITIALIZER
#define OS_LIBRARY_SUFFIX ".so"
#endif

typedef struct os_thread os_thread;
typedef void (*os_function)(void);

double os_seconds(void); /* monotonic */
void os_sleep(double seconds);

void os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);
void os_wait(os_condition *condition, os_mutex *mutex);
void os_wait_for(os_condition *condition, os_mutex *mutex, double seconds); /* at most about that long */
void os_wake_all(os_condition *condition);
os_thread *os_thread_start(void (*run)(void *), void *argument); /* NULL on failure */
void os_thread_join(os_thread *thread);                          /* accepts NULL */
bool os_thread_alive(const os_thread *thread); /* false once Windows has stopped it, at exit */
uint64_t os_thread_id(void);
unsigned os_process_id(void);
int os_processor_count(void);

typedef enum {
    OS_LOAD,        /* until os_library_close */
    OS_LOAD_PINNED, /* for good: drivers start threads and hooks that outlive an unload */
    OS_FIND_LOADED  /* only if the process has it already; pinned too */
} os_load_mode;
void *os_library_open(const char *name, os_load_mode mode);
os_function os_library_symbol(void *library, const char *name);
void os_library_close(void *library);
bool os_library_path(os_function member, char *out, size_t size); /* of the library that defines it */
void os_library_pin(os_function member); /* keeps the library that defines `member` loaded for good */

uint64_t os_memory_available(void); /* bytes that can be filled without swapping or being killed */
void *os_aligned_alloc(size_t bytes);
void os_aligned_free(void *memory);
bool os_memory_readable(const void *start, size_t bytes); /* samples the range; never faults */

/* Runs `hook` at exit while threads still live, or when this library is unloaded. Windows stops threads
 * first, so there it does nothing. */
void os_at_exit(void (*hook)(void));
/* Runs these around every fork, until this library is unloaded. */
void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
/* When the process exits, it will flush its streams but run none of the exit hooks that it has so far. */
void os_drop_exit_hooks(void);
bool os_is_wsl(void);

#endif
