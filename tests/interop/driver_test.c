/* What the bare driver does. This runs against the real one and the double, so that they cannot drift apart.
 */
#include "suite.h"

enum { INVALID_CONTEXT = 201, ALREADY_MAPPED = 208, NOT_MAPPED = 211, INVALID_HANDLE = 400 };

static const cuda_driver *cu;
static fsc_native mine;
static cu_resource resource;

static int enrol(void **state)
{
    (void)state;
    cu = rig_enter();
    rig_allocate(&mine, BYTES);
    return (int)cu->cuGraphicsGLRegisterBuffer(&resource, mine.gl, 0);
}

static int unregister(void **state)
{
    (void)state;
    const cu_result result = cu->cuGraphicsUnregisterResource(resource);
    rig_delete(&mine);
    rig_leave();
    return (int)result;
}

static void calls_out_of_order_fail(void **state)
{
    (void)state;
    cu_pointer pointer;
    size_t bytes;
    assert_int_equal(cu->cuGraphicsUnmapResources(1, &resource, NULL), NOT_MAPPED);
    assert_int_equal(cu->cuGraphicsResourceGetMappedPointer(&pointer, &bytes, resource), NOT_MAPPED);
    assert_int_equal(cu->cuGraphicsMapResources(1, &resource, NULL), 0);
    assert_int_equal(cu->cuGraphicsMapResources(1, &resource, NULL), ALREADY_MAPPED);
    assert_int_equal(cu->cuGraphicsUnmapResources(1, &resource, NULL), 0);
    assert_string_equal(cuda_error(cu, ALREADY_MAPPED).text, "CUDA_ERROR_ALREADY_MAPPED (208)");
}

static void silent_mistakes_stay_silent(void **state)
{
    (void)state;
    cu_resource twin;
    cu_pointer pointer;
    size_t bytes = 0;
    assert_int_equal(cu->cuGraphicsGLRegisterBuffer(&twin, mine.gl, 0), 0);
    assert_int_equal(cu->cuGraphicsUnregisterResource(twin), 0);
    rig_allocate(&mine, 2 * (size_t)BYTES);
    assert_int_equal(cu->cuGraphicsMapResources(1, &resource, NULL), 0);
    assert_int_equal(cu->cuGraphicsResourceGetMappedPointer(&pointer, &bytes, resource), 0);
    assert_int_equal(bytes, BYTES);
    assert_int_equal(cu->cuGraphicsUnmapResources(1, &resource, NULL), 0);
    rig_delete(&mine);
}

static void bad_buffers_are_refused(void **state)
{
    (void)state;
    cu_resource other;
    fsc_native empty = {0};
    rig_allocate(&empty, 0);
    assert_int_equal(cu->cuGraphicsGLRegisterBuffer(&other, empty.gl, 0), CUE_OUT_OF_MEMORY);
    assert_int_equal(cu->cuGraphicsGLRegisterBuffer(&other, 987654, 0), INVALID_HANDLE);
    rig_delete(&empty);
}

static void map_there(void *results)
{
    ((cu_result *)results)[0] = cu->cuGraphicsMapResources(1, &resource, NULL);
    rig_enter();
    ((cu_result *)results)[1] = cu->cuGraphicsMapResources(1, &resource, NULL);
    rig_leave();
}

static void another_thread_cannot_map(void **state)
{
    (void)state;
    cu_result results[2] = {0, 0};
    rig_on_other_thread(map_there, results);
    assert_int_equal(results[0], INVALID_CONTEXT);
    assert_int_equal(results[1], CUE_INVALID_GRAPHICS_CONTEXT);
}

static void pointers_are_known_until_freed(void **state)
{
    (void)state;
    cu_pointer memory, start = 0;
    unsigned type = 0, asked[] = {CUPTR_MEMORY_TYPE, CUPTR_RANGE_START, CUPTR_RANGE_SIZE};
    size_t bytes = 0;
    void *answers[] = {&type, &start, &bytes};
    assert_int_equal(cu->cuMemAlloc(&memory, (size_t)1 << 50), CUE_OUT_OF_MEMORY);
    assert_int_equal(cu->cuMemAlloc(&memory, BYTES), 0);
    assert_int_equal(cu->cuPointerGetAttributes(3, asked, answers, memory + 8), 0);
    assert_true(type == CUMEM_DEVICE && start == memory && bytes == BYTES);
    assert_int_equal(cu->cuMemFree(memory), 0);
    type = 0;
    assert_int_equal(cu->cuPointerGetAttributes(3, asked, answers, memory + 8), 0);
    assert_int_equal(type, 0);
    assert_int_equal(cu->cuMemFree(memory), CUE_INVALID_VALUE);
}

static void unregistering_while_mapped_fails_and_still_spends_the_handle(void **state)
{
    (void)state;
    assert_int_equal(cu->cuGraphicsMapResources(1, &resource, NULL), 0);
    assert_int_equal(unregister(NULL), ALREADY_MAPPED); /* a second try would crash */
}

#define REGISTERED(test) cmocka_unit_test_setup_teardown(test, enrol, unregister)

int driver_tests(void)
{
    const struct CMUnitTest tests[] = {
        REGISTERED(calls_out_of_order_fail),
        REGISTERED(silent_mistakes_stay_silent),
        REGISTERED(bad_buffers_are_refused),
        REGISTERED(another_thread_cannot_map),
        REGISTERED(pointers_are_known_until_freed),
        cmocka_unit_test_setup(unregistering_while_mapped_fails_and_still_spends_the_handle, enrol)};
    return cmocka_run_group_tests_name("the bare driver", tests, NULL, NULL);
}
