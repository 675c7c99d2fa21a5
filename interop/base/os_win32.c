#include "os.h"

#include "win32.h"

#include <malloc.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>

struct os_thread {
    HANDLE handle;
    void (*run)(void *);
    void *argument;
};

double os_seconds(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

void os_sleep(double seconds)
{
    Sleep((DWORD)(1e3 * seconds));
}

void os_lock(os_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_unlock(os_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_wait(os_condition *condition, os_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void os_wait_for(os_condition *condition, os_mutex *mutex, double seconds)
{
    const DWORD milliseconds = seconds > 1e6 ? INFINITE : seconds > 0 ? (DWORD)(1e3 * seconds) + 1 : 0;
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, milliseconds, 0);
}

void os_wake_all(os_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static unsigned __stdcall thread_main(void *argument)
{
    os_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

os_thread *os_thread_start(void (*run)(void *), void *argument)
{
    os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (os_thread){.run = run, .argument = argument};
    thread->handle =
        (HANDLE)_beginthreadex(NULL, 8 << 20, thread_main, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void os_thread_join(os_thread *thread)
{
    if (thread) {
        WaitForSingleObject(thread->handle, INFINITE);
        CloseHandle(thread->handle);
    }
    free(thread);
}

bool os_thread_alive(const os_thread *thread)
{
    return WaitForSingleObject(thread->handle, 0) == WAIT_TIMEOUT;
}

uint64_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

unsigned os_process_id(void)
{
    return GetCurrentProcessId();
}

int os_processor_count(void)
{
    return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void *os_library_open(const char *name, os_load_mode mode)
{
    const wide_text wide = widen(name);
    HMODULE library = NULL, pinned;
    if (mode == OS_FIND_LOADED)
        GetModuleHandleExW(0, wide.text, &library);
    else
        library = LoadLibraryW(wide.text);
    if (library && mode != OS_LOAD)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (LPCWSTR)library, &pinned);
    return library;
}

os_function os_library_symbol(void *library, const char *name)
{
    return library ? (os_function)GetProcAddress(library, name) : NULL;
}

void os_library_close(void *library)
{
    if (library)
        FreeLibrary(library);
}

bool os_library_path(os_function member, char *out, size_t size)
{
    LPCWSTR address;
    HMODULE library;
    wide_text path;
    memcpy(&address, &member, sizeof address);
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                  GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                              address, &library) &&
           GetModuleFileNameW(library, path.text, sizeof path.text / sizeof *path.text) &&
           narrow(path.text, out, (int)size);
}

void os_library_pin(os_function member)
{
    LPCWSTR address;
    HMODULE pinned;
    memcpy(&address, &member, sizeof address);
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address,
                       &pinned);
}

uint64_t os_memory_available(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullAvailPhys : UINT64_MAX;
}

void *os_aligned_alloc(size_t bytes)
{
    return _aligned_malloc(bytes, 64);
}

void os_aligned_free(void *memory)
{
    _aligned_free(memory);
}

bool os_memory_readable(const void *start, size_t bytes)
{
    for (const char *at = start; at < (const char *)start + bytes;) {
        MEMORY_BASIC_INFORMATION region;
        if (!VirtualQuery(at, &region, sizeof region) || region.State != MEM_COMMIT ||
            (region.Protect & (PAGE_NOACCESS | PAGE_GUARD)))
            return false;
        at = (const char *)region.BaseAddress + region.RegionSize;
    }
    return true;
}

void os_at_exit(void (*hook)(void))
{
    (void)hook;
}

void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before;
    (void)in_parent;
    (void)in_child;
}

void os_drop_exit_hooks(void)
{
}

bool os_is_wsl(void)
{
    return false;
}
