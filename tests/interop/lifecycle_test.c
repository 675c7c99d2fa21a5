#include "../../interop/share/gl.h"
#include "base/process.h"
#include "diagnose/reporter.h"
#include "share/internal.h"
#include "suite.h"

#include <GL/glew.h>
#include <signal.h>

static void frames_reach_the_graphics_buffer(void **state)
{
    (void)state;
    fsc_buffer buffer = new_buffer(BYTES);
    for (unsigned frame = 1; frame <= 3; frame++) {
        write_frame(buffer, frame, WORDS);
        assert_holds(buffer, frame, 0, WORDS);
    }
    assert_ok(fsc_buffer_release(io, buffer));
    assert_heard(events, "register map unmap map unmap map unmap unregister delete-buffer ");
}

static void a_callers_buffer_stays_the_callers(void **state)
{
    (void)state;
    fsc_native mine = {0}, drawn;
    fsc_buffer buffer;
    rig_allocate(&mine, BYTES);
    for (unsigned round = 1; round <= 2; round++) {
        assert_ok(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native = mine}));
        write_frame(buffer, round, WORDS);
        assert_holds(buffer, round, 0, WORDS);
        assert_ok(fsc_buffer_for_draw(io, buffer, &drawn));
        assert_true(drawn.gl == mine.gl && drawn.d3d == mine.d3d);
        assert_ok(fsc_buffer_release(io, buffer));
    }
    assert_null(strstr(heard.events, "delete-buffer"));
    assert_refused(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native = mine, .bytes = BYTES + 1}),
                   FSC_ERROR_ARGUMENT, "bad-argument");
    rig_delete(&mine);
}

static void a_batch_is_one_call_and_all_or_nothing(void **state)
{
    (void)state;
    const fsc_buffer pair[] = {new_buffer(BYTES), new_buffer(BYTES)}, twice[] = {pair[0], pair[0]};
    void *pointers[2];
    heard.events[0] = '\0';
    assert_ok(fsc_buffers_map(io, 2, pair, NULL, pointers));
    rig_fill(pointers[0], 1, WORDS);
    rig_fill(pointers[1], 2, WORDS);
    assert_refused(fsc_buffers_unmap(io, 2, twice), FSC_ERROR_MISUSE, "unmap-unmapped");
    assert_ok(fsc_buffers_unmap(io, 2, pair));
    assert_heard(events, "map unmap ");
    assert_holds(pair[0], 1, 0, WORDS);
    assert_holds(pair[1], 2, 0, WORDS);

    assert_refused(fsc_buffers_map(io, 2, twice, NULL, pointers), FSC_ERROR_MISUSE, "double-map");
    assert_ok(fsc_buffer_map(io, pair[1], NULL, pointers));
    assert_refused(fsc_buffers_map(io, 2, pair, NULL, pointers), FSC_ERROR_MISUSE, "double-map");
    write_frame(pair[0], 3, WORDS);
    assert_ok(fsc_buffer_unmap(io, pair[1]));
    assert_ok(fsc_buffer_release(io, pair[0]));
    assert_ok(fsc_buffer_release(io, pair[1]));
}

static void a_damaged_member_costs_the_others_nothing(void **state)
{
    (void)state;
    for (unsigned deep = 0; deep < 2; deep++) {
        fsc_native mine = {0};
        fsc_buffer three[3] = {new_buffer(BYTES)};
        three[2] = new_buffer(BYTES / 2);
        void *pointers[COUNT(three)];
        rig_allocate(&mine, BYTES);
        assert_ok(fsc_buffer_register(io, &three[1], &(fsc_buffer_desc){.native = mine}));
        assert_ok(fsc_interop_set_checks(io, deep ? FSC_CHECKS_DEEP : FSC_CHECKS_BASIC));
        assert_ok(fsc_buffers_map(io, COUNT(three), three, NULL, pointers));
        rig_fill(pointers[0], 5 + deep, WORDS);
        rig_fill(pointers[2], 7 + deep, WORDS / 2);
        rig_delete(&mine);
        assert_refused(fsc_buffers_unmap(io, COUNT(three), three), FSC_ERROR_MISUSE, "buffer-deleted-first");
        assert_holds(three[0], 5 + deep, 0, WORDS);
        assert_holds(three[2], 7 + deep, 0, WORDS / 2);
        assert_ok(fsc_buffer_release(io, three[0]));
        assert_refused(fsc_buffer_release(io, three[1]), FSC_ERROR_MISUSE, "buffer-deleted-first");
        assert_ok(fsc_buffer_release(io, three[2]));
    }
}

enum { MANY = 12 };

/* Registers them all from one line, and then maps each once and releases it. */
static void use_once(const fsc_native *natives, size_t count)
{
    fsc_buffer buffers[MANY];
    for (size_t i = 0; i < count; i++)
        assert_ok(
            fsc_buffer_register(io, &buffers[i], &(fsc_buffer_desc){.bytes = BYTES, .native = natives[i]}));
    for (size_t i = 0; i < count; i++) {
        write_frame(buffers[i], 1, WORDS);
        assert_ok(fsc_buffer_release(io, buffers[i]));
    }
}

static void buffers_that_live_together_are_one_round(void **state)
{
    (void)state;
    const fsc_native made_by_the_library[MANY] = {{0}};
    for (int round = 0; round < 3; round++) {
        assert_heard(rules, "");
        use_once(made_by_the_library, MANY);
    }
    assert_heard(rules, "register-every-frame ");
}

static void each_of_the_callers_buffers_has_its_own_rounds(void **state)
{
    (void)state;
    fsc_native mine[MANY] = {{0}};
    for (size_t i = 0; i < MANY; i++)
        rig_allocate(&mine[i], BYTES);
    for (size_t i = 0; i <= 2 * (size_t)MANY; i++) {
        assert_heard(rules, "");
        use_once(&mine[i % MANY], 1);
    }
    assert_heard(rules, "register-every-frame ");
    for (size_t i = 0; i < MANY; i++)
        rig_delete(&mine[i]);
}

static void another_buffer_in_each_frame_is_found_in_the_end(void **state)
{
    (void)state;
    fsc_native mine[100] = {{0}};
    for (size_t i = 0; i < COUNT(mine); i++) {
        assert_heard(rules, "");
        rig_allocate(&mine[i], BYTES);
        use_once(&mine[i], 1);
    }
    assert_heard(rules, "register-every-frame ");
    for (size_t i = 0; i < COUNT(mine); i++)
        rig_delete(&mine[i]);
}

static void a_diagnostic_names_both_calls_and_counts_repeats(void **state)
{
    (void)state;
    fsc_buffer buffer = new_buffer(BYTES);
    void *pointer;
    assert_ok(fsc_buffers_map_at(io, 1, &buffer, NULL, &pointer, "first.c:1"));
    heard.events[0] = '\0';
    for (uint64_t repeat = 1; repeat <= 3; repeat++) {
        assert_refused(fsc_buffers_map_at(io, 1, &buffer, NULL, &pointer, "second.c:2"), FSC_ERROR_MISUSE,
                       "double-map");
        assert_int_equal(heard.count, repeat);
    }
    assert_string_equal(heard.where, "second.c:2");
    assert_string_equal(heard.earlier, "first.c:1");
    assert_heard(events, ""); /* none of it reached the back end */
    assert_ok(fsc_buffer_unmap(io, buffer));
    assert_ok(fsc_buffer_release(io, buffer));
}

static void stale_handles_are_never_followed(void **state)
{
    (void)state;
    const fsc_buffer old = new_buffer(BYTES);
    void *pointer;
    assert_ok(fsc_buffer_release(io, old));
    const fsc_buffer heir = new_buffer(BYTES); /* in the same slot */
    assert_refused(fsc_buffer_map(io, old, NULL, &pointer), FSC_ERROR_MISUSE, "stale-handle");
    assert_refused(fsc_buffer_release(io, old), FSC_ERROR_MISUSE, "double-release");
    assert_refused(fsc_buffer_use(io, (fsc_buffer){0xDEADBEEF}, 4), FSC_ERROR_MISUSE, "stale-handle");

    fsc_interop *other;
    const fsc_interop_desc desc = listening_desc();
    assert_ok(fsc_interop_open(&other, &desc));
    assert_refused(fsc_buffer_map(other, heir, NULL, &pointer), FSC_ERROR_MISUSE, "stale-handle");
    assert_ok(fsc_interop_close(other));
    assert_int_equal(fsc_interop_close(other), FSC_ERROR_MISUSE);
    assert_int_equal(fsc_wait(other, NULL), FSC_ERROR_MISUSE);
    write_frame(heir, 5, WORDS);
    assert_ok(fsc_buffer_release(io, heir));
}

static void resizing_keeps_the_handle_and_mends_a_reallocation(void **state)
{
    (void)state;
    fsc_native mine = {0};
    fsc_buffer buffer;
    void *pointer;
    rig_allocate(&mine, BYTES);
    const fsc_buffer_desc desc = rig_buffer_desc("mine", &mine);
    assert_ok(fsc_buffer_register(io, &buffer, &desc));
    assert_ok(fsc_buffer_resize(io, buffer, 2 * (size_t)BYTES));
    assert_heard(events, "register unregister register ");
    write_frame(buffer, 6, 2 * (size_t)WORDS);
    assert_holds(buffer, 6, 0, 2 * (size_t)WORDS);

    rig_allocate(&mine, 3 * (size_t)BYTES);
    assert_refused(fsc_buffer_map(io, buffer, NULL, &pointer), FSC_ERROR_MISUSE, "buffer-reallocated");
    assert_ok(fsc_buffer_resize(io, buffer, 3 * (size_t)BYTES));
    write_frame(buffer, 7, 3 * (size_t)WORDS);
    assert_holds(buffer, 7, 0, 3 * (size_t)WORDS);
    assert_ok(fsc_buffer_release(io, buffer));
    rig_delete(&mine);
}

static void partial_writes_are_fine_when_declared(void **state)
{
    (void)state;
    fsc_buffer kept, part = new_buffer(BYTES);
    assert_ok(fsc_buffer_register(io, &kept, &(fsc_buffer_desc){.bytes = BYTES, .keep_contents = true}));
    write_frame(kept, 1, WORDS);
    assert_ok(fsc_interop_set_checks(io, FSC_CHECKS_DEEP));
    write_frame(kept, 2, 10);
    assert_holds(kept, 2, 0, 10);
    assert_holds(kept, 1, 10, WORDS - 10);
    assert_ok(fsc_buffer_use(io, part, 40));
    write_frame(part, 3, 10);
    assert_holds(part, 3, 0, 10);
    assert_heard(rules, "");
    write_frame(part, 3, 9);
    assert_heard(rules, "unwritten-vertices ");
    assert_contains(heard.message, "4 of the 40 bytes");
    assert_refused(fsc_buffer_use(io, part, BYTES + 1), FSC_ERROR_MISUSE, "buffer-overrun");
    assert_ok(fsc_buffer_release(io, kept));
    assert_ok(fsc_buffer_release(io, part));
}

static void deep_checks_guard_allocations(void **state)
{
    (void)state;
    fsc_allocation table;
    assert_ok(fsc_interop_set_checks(io, FSC_CHECKS_DEEP));
    assert_ok(fsc_alloc(io, &table, &(fsc_alloc_desc){.bytes = BYTES}));
    rig_fill(table.pointer, 1, WORDS + 3);
    assert_ok(fsc_free(io, table));
    assert_heard(rules, "buffer-overrun ");
    assert_contains(heard.message, "12 bytes past");
    assert_refused(fsc_free(io, table), FSC_ERROR_MISUSE, "double-release");
}

static void close_releases_what_is_left_in_order(void **state)
{
    (void)state;
    fsc_buffer buffer = new_buffer(BYTES);
    fsc_allocation table;
    void *pointer;
    assert_ok(
        fsc_alloc_at(io, &table, &(fsc_alloc_desc){.bytes = BYTES}, sizeof(fsc_alloc_desc), "maker.c:9"));
    assert_ok(fsc_buffer_map(io, buffer, NULL, &pointer));
    heard.events[0] = '\0';
    assert_ok(fsc_interop_close(io));
    io = NULL;
    assert_heard(rules, "leaked-registration leaked-allocation ");
    assert_contains(heard.message, "maker.c:9");
    const fsc_interop_desc desc = rig_desc();
    const bool borrowed = desc.graphics == FSC_GRAPHICS_D3D9 && desc.transfer == FSC_TRANSFER_ZERO_COPY;
    assert_heard(events, rig_has_cuda() && !borrowed
                             ? "finish unmap unregister delete-buffer free release-cuda "
                             : "finish unmap unregister delete-buffer free ");
}

static void close_there(void *status)
{
    *(fsc_status *)status = fsc_interop_close(io);
}

static void close_from_the_wrong_thread_is_refused(void **state)
{
    (void)state;
    fsc_buffer buffer = new_buffer(BYTES);
    fsc_status status = FSC_OK;
    rig_on_other_thread(close_there, &status);
    assert_refused(status, FSC_ERROR_MISUSE, "wrong-thread");
    write_frame(buffer, 1, WORDS);
    assert_ok(fsc_buffer_release(io, buffer));
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    fsc_buffer buffer;
    fsc_allocation table;
    assert_refused(fsc_buffer_register(io, &buffer, NULL), FSC_ERROR_ARGUMENT, "bad-argument");
    assert_refused(fsc_buffer_register(io, &buffer, &(fsc_buffer_desc){.native.gl = 987654}),
                   FSC_ERROR_ARGUMENT, "bad-argument");
    assert_refused(fsc_alloc(io, &table, NULL), FSC_ERROR_ARGUMENT, "bad-argument");
    assert_refused(fsc_buffers_map(io, 0, &buffer, NULL, &table.pointer), FSC_ERROR_ARGUMENT, "bad-argument");
    assert_refused(fsc_buffer_map(io, buffer, NULL, &table.pointer), FSC_ERROR_MISUSE, "stale-handle");
    assert_ok(fsc_buffer_release(io, buffer)); /* a failed register leaves it zero */
    assert_ok(fsc_free(io, table));
}

static void structs_can_grow(void **state)
{
    (void)state;
    struct {
        fsc_buffer_desc known;
        size_t future;
    } newer = {{.bytes = BYTES}, 0};
    fsc_buffer buffer;
    assert_ok(fsc_buffer_register_at(io, &buffer, &newer.known, sizeof newer, FSC_HERE));
    assert_ok(fsc_buffer_release(io, buffer));
    newer.future = 1;
    assert_refused(fsc_buffer_register_at(io, &buffer, &newer.known, sizeof newer, FSC_HERE),
                   FSC_ERROR_ARGUMENT, "bad-argument");
    newer.known.native.gl = 987654; /* past the end of an older caller's struct */
    assert_ok(fsc_buffer_register_at(io, &buffer, &newer.known, offsetof(fsc_buffer_desc, native), FSC_HERE));
    assert_ok(fsc_buffer_release(io, buffer));
}

static cu_context current_context(void)
{
    cu_context context = NULL;
    if (rig_has_cuda())
        ((cu_result(*)(cu_context *))rig_driver_symbol("cuCtxGetCurrent"))(&context);
    return context;
}

static void the_callers_state_is_left_alone(void **state)
{
    (void)state;
    const bool gl = rig_desc().graphics == FSC_GRAPHICS_GL;
    static const GLenum targets[] = {GL_COPY_WRITE_BUFFER, GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER};
    static const GLenum bindings[] = {GL_COPY_WRITE_BUFFER, GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER_BINDING};
    fsc_native mine = {0};
    rig_allocate(&mine, BYTES);
    for (size_t i = 0; gl && i < COUNT(targets); i++)
        glBindBuffer(targets[i], mine.gl);
    cu_context before = current_context();
    if (gl)
        glEnable(0x1234); /* an error of the caller's own */

    fsc_buffer buffer = new_buffer(BYTES);
    assert_heard(rules, gl ? "unchecked-error " : "");
    write_frame(buffer, 1, WORDS);
    assert_holds(buffer, 1, 0, WORDS);
    assert_ok(fsc_buffer_resize(io, buffer, 16));
    assert_ok(fsc_buffer_release(io, buffer));
    assert_ptr_equal(current_context(), before);
    for (size_t i = 0; gl && i < COUNT(targets); i++) {
        GLint bound = 0;
        glGetIntegerv(bindings[i], &bound);
        assert_int_equal(bound, mine.gl);
    }
    rig_delete(&mine);
}

static unsigned errors_left, (*real_get_error)(void);

/* Mesa keeps one error, but OpenGL lets a driver keep one of each kind. */
static unsigned get_one_of_two_errors(void)
{
    return errors_left ? GL_INVALID_ENUM + --errors_left : real_get_error();
}

static void two_pending_gl_errors_are_both_the_callers(void **state)
{
    (void)state;
    if (rig_desc().graphics != FSC_GRAPHICS_GL)
        skip();
    gl_graphics *gl = (gl_graphics *)interop_graphics(io);
    real_get_error = gl->GetError;
    gl->GetError = get_one_of_two_errors;
    errors_left = 2;
    assert_ok(fsc_buffer_release(io, new_buffer(BYTES)));
    assert_heard(rules, "unchecked-error ");
}

static void the_summary_keeps_the_end_of_a_long_place(void **state)
{
    (void)state;
    static reporter repeats;
    char where[400] = "";
    for (int i = 0; i < 100; i++)
        TEXT_ADD(where, "\xC3\xA9/");
    TEXT_ADD(where, "a_main.c:1234");
    repeats = (reporter){listening_desc().on_diagnostic, &heard, where};
    REPORT(&repeats, RULE_DOUBLE_MAP, NULL, NULL, "it is already mapped");
    assert_heard(rules, "double-map ");
    assert_contains(repeats.seen[0].where, "/a_main.c:1234");
    assert_memory_equal(repeats.seen[0].where, ".../", 4);
}

#ifndef _WIN32
static os_exit run_a_failing_child(void)
{
    char output[8];
    os_process *child = os_process_start((const char *[]){"false", NULL});
    assert_non_null(child);
    return os_process_finish(child, output, sizeof output);
}

static void a_host_may_ignore_its_children(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    const os_exit in_a_host = run_a_failing_child();
    os_program_start(&(int){0}, NULL);
    const os_exit in_the_program = run_a_failing_child();
    signal(SIGCHLD, SIG_DFL);
    assert_true(in_a_host.unknown);
    assert_false(in_the_program.unknown);
    assert_int_equal(in_the_program.status, 1);
}
#endif

int lifecycle_tests(void)
{
    const struct CMUnitTest tests[] = {WITH_INTEROP(frames_reach_the_graphics_buffer),
                                       WITH_INTEROP(a_callers_buffer_stays_the_callers),
                                       WITH_INTEROP(a_batch_is_one_call_and_all_or_nothing),
                                       WITH_INTEROP(a_damaged_member_costs_the_others_nothing),
                                       WITH_INTEROP(buffers_that_live_together_are_one_round),
                                       WITH_INTEROP(each_of_the_callers_buffers_has_its_own_rounds),
                                       WITH_INTEROP(another_buffer_in_each_frame_is_found_in_the_end),
                                       WITH_INTEROP(a_diagnostic_names_both_calls_and_counts_repeats),
                                       WITH_INTEROP(stale_handles_are_never_followed),
                                       WITH_INTEROP(resizing_keeps_the_handle_and_mends_a_reallocation),
                                       WITH_INTEROP(partial_writes_are_fine_when_declared),
                                       WITH_INTEROP(deep_checks_guard_allocations),
                                       WITH_INTEROP(close_releases_what_is_left_in_order),
                                       WITH_INTEROP(close_from_the_wrong_thread_is_refused),
                                       WITH_INTEROP(bad_arguments_are_named),
                                       WITH_INTEROP(structs_can_grow),
                                       WITH_INTEROP(the_callers_state_is_left_alone),
#ifndef _WIN32
                                       cmocka_unit_test(a_host_may_ignore_its_children),
#endif

                                       WITH_INTEROP(the_summary_keeps_the_end_of_a_long_place),
                                       WITH_INTEROP(two_pending_gl_errors_are_both_the_callers)};
    return cmocka_run_group_tests_name("lifecycle", tests, NULL, NULL);
}
