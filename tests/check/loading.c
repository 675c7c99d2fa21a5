/* Calls that are made while another thread is inside dlopen, and so holds the dynamic linker's lock. */
#include "cases.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t constructing;

/* The pause lets the other thread reach the linker's lock. Then comes a call that `check` watches. */
__attribute__((visibility("default"))) void run_in_constructor(void)
{
    sem_post(&constructing);
    usleep(50000);
    cu.StreamQuery(NULL);
}

static void *load_a_library(void *unused)
{
    void *library = dlopen(getenv("RAW_PLUGIN"), RTLD_NOW);
    EXPECT(library);
    dlclose(library);
    return unused;
}

static void while_loading(void (*step)(void))
{
    pthread_t loader;
    alarm(20); /* which ends a deadlock */
    EXPECT(sem_init(&constructing, 0, 0) == 0);
    EXPECT(pthread_create(&loader, NULL, load_a_library, NULL) == 0);
    sem_wait(&constructing);
    step();
    EXPECT(pthread_join(loader, NULL) == 0);
}

static void allocate_and_free(void)
{
    OK(cu.MemFree(new_memory(BYTES)));
}

static void launch_too_many_threads(void)
{
    EXPECT(cu.LaunchKernel(fill, 1, 1, 1, 2048, 1, 1, 0, NULL, FILL_ARGUMENTS(0, 0, HALF), NULL) != 0);
}

static void look_up_for_cuda(void)
{
    void *found;
    OK(cu.GetProcAddress("cuArray3DCreate", &found, 12000, 0, NULL));
}

static void look_up_for_gl(void)
{
    EXPECT(gl_extension("glBufferDataARB"));
}

CASE(take_the_first_stack_while_loading)
{
    start_cuda();
    while_loading(allocate_and_free);
}

CASE(ask_the_driver_first_while_loading)
{
    start_cuda();
    while_loading(launch_too_many_threads);
}

CASE(look_up_functions_while_loading)
{
    start(CORE);
    while_loading(look_up_for_cuda);
    while_loading(look_up_for_gl);
}

CASE(make_a_mistake_while_loading)
{
    start(CORE);
    const shared buffer = share_vertices();
    write_buffer(buffer.resource, HALF);
    while_loading(launch_too_many_threads);
    release_buffer(buffer);
}
