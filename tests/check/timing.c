/* For measuring what `check` costs: run it with and without, and compare. */
#include "cases.h"

#include <time.h>

enum { ROUNDS = 15, FRAMES = 200 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

CASE(time_frames)
{
    start(CORE);
    const shared buffer = share_vertices();
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        const double began = seconds();
        for (int frame = 0; frame < FRAMES; frame++) {
            write_buffer(buffer.resource, HALF);
            gl.Clear(GL_COLOR_BUFFER_BIT);
            gl.DrawArrays(GL_POINTS, 0, 1);
        }
        gl.Finish();
        const double taken = seconds() - began;
        best = taken < best ? taken : best;
    }
    printf("%.1f microseconds a frame\n", 1e6 * best / FRAMES);
    release_buffer(buffer);
}

/* For scripts/endurance.py: 100,000 frames, with a new buffer for each thousand. */
CASE(time_a_long_run)
{
    start(CORE);
    for (int round = 0; round < 100; round++) {
        const shared buffer = share_vertices();
        for (int frame = 0; frame < 1000; frame++) {
            write_buffer(buffer.resource, HALF);
            gl.DrawArrays(GL_POINTS, 0, 1);
        }
        gl.Finish();
        release_buffer(buffer);
        printf("%d\n", 1000 * (round + 1));
        fflush(stdout);
    }
}

/* A million vertices in a thousand draws, each of which reaches from one end of the buffer to the other. */
CASE(time_scattered_draws)
{
    enum { DRAWS = 1000, EACH = 1000 };
    static unsigned indices[DRAWS][EACH];
    start(CORE);
    shared buffer = {new_buffer(GL_ARRAY_BUFFER)};
    new_vertex_array(buffer.name);
    gl.BufferData(GL_ARRAY_BUFFER, 16L * DRAWS * EACH, NULL, GL_DYNAMIC_DRAW);
    OK(REGISTER(buffer.resource, buffer.name));
    for (unsigned i = 0; i < DRAWS * EACH; i++)
        indices[i % DRAWS][i / DRAWS] = i;
    new_buffer(GL_ELEMENT_ARRAY_BUFFER);
    gl.BufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    double best = 1e9;
    for (int frame = 0; frame < 3; frame++) {
        const double began = seconds();
        OK(MAP(buffer.resource, NULL));
        OK(cu.MemsetD32(pointer_of(buffer.resource), 0x41000000, 4L * DRAWS * EACH)); /* out of view */
        OK(UNMAP(buffer.resource, NULL));
        for (size_t i = 0; i < DRAWS; i++)
            gl.DrawElements(GL_POINTS, EACH, GL_UNSIGNED_INT, (void *)(i * sizeof *indices));
        gl.Finish();
        const double taken = seconds() - began;
        best = taken < best ? taken : best;
    }
    printf("%.0f milliseconds a frame\n", 1e3 * best);
    release_buffer(buffer);
}
