/* Programs with more than one mistake. */
#include "cases.h"

#include <stdlib.h>

static void delete_too_early(shared buffer)
{
    gl.DeleteBuffers(1, &buffer.name);
    OK(UNREGISTER(buffer.resource));
}

CASE(delete_three_buffers_in_one_helper)
{
    start(CORE);
    shared alone = {new_buffer(GL_ARRAY_BUFFER)};
    OK(REGISTER(alone.resource, alone.name));
    const shared pair[] = {share_vertices(), share_vertices()};
    delete_too_early(alone);
    delete_too_early(pair[0]);
    delete_too_early(pair[1]);
}

CASE(write_past_the_end_and_draw_while_mapped)
{
    start(CORE);
    shared buffer = share_vertices();
    OK(MAP(buffer.resource, NULL));
    const CUdeviceptr words = pointer_of(buffer.resource);
    expect_room(words, words, words + 64 + BYTES);
    OK(FILL(words + 64, WORDS, HALF, NULL));
    draw();
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(draw_labelled_buffers_while_mapped)
{
    start(CORE);
    shared early = {new_buffer(GL_ARRAY_BUFFER)};
    gl.ObjectLabel(GL_BUFFER, early.name, -1, "positions");
    OK(REGISTER(early.resource, early.name));
    shared late = share_vertices();
    gl.ObjectLabel(GL_BUFFER, late.name, 9, "%s\033[2J\nabove");
    OK(cu.GraphicsMapResources(2, (CUgraphicsResource[]){early.resource, late.resource}, NULL));
    gl.DrawArrays(GL_POINTS, 0, VERTICES);
    new_vertex_array(early.name);
    draw();
    OK(cu.GraphicsUnmapResources(2, (CUgraphicsResource[]){early.resource, late.resource}, NULL));
    release_buffer(early);
    release_buffer(late);
}

CASE(draw_four_columns_from_one_mapped_buffer)
{
    start(CORE);
    shared buffer = share_buffer(GL_ARRAY_BUFFER);
    use_matrix(buffer.name);
    for (GLuint location = 2; location < 5; location++)
        gl.VertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    OK(MAP(buffer.resource, NULL));
    draw();
    OK(UNMAP(buffer.resource, NULL));
    release_buffer(buffer);
}

CASE(fail_while_registered)
{
    start(CORE);
    share_vertices();
    exit(1);
}

/* All come from one stack, and only the second is left. */
CASE(leak_one_of_three)
{
    start(CORE);
    shared buffers[3];
    CUdeviceptr memory[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = share_vertices();
        memory[i] = new_memory((size_t)BYTES << i);
    }
    printf("buffer %u\n", buffers[1].name);
    for (int i = 0; i < 3; i += 2) {
        release_buffer(buffers[i]);
        OK(cu.MemFree(memory[i]));
    }
    exit(0);
}

/* ---- A mistake that leaves its object unusable, and then another one ---- */

static void draw_within_a_map(CUgraphicsResource resource)
{
    OK(MAP(resource, NULL));
    draw();
    OK(UNMAP(resource, NULL));
}

CASE(enlarge_and_draw_while_mapped)
{
    start(CORE);
    const shared buffer = share_vertices();
    gl.BufferData(GL_ARRAY_BUFFER, 2L * BYTES, NULL, GL_DYNAMIC_DRAW);
    draw_within_a_map(buffer.resource);
    release_buffer(buffer);
}

CASE(register_twice_and_draw_while_mapped)
{
    start(CORE);
    const shared buffer = share_vertices();
    CUgraphicsResource second;
    OK(REGISTER(second, buffer.name));
    draw_within_a_map(second);
    OK(UNREGISTER(second));
    release_buffer(buffer);
}

/* The name comes back as that of another buffer, which is no mistake. */
CASE(delete_and_never_unregister)
{
    start(COMPATIBILITY);
    shared buffer = share_vertices();
    gl.DeleteBuffers(1, &buffer.name);
    gl.BindBuffer(GL_ARRAY_BUFFER, buffer.name);
    gl.BufferData(GL_ARRAY_BUFFER, 2L * BYTES, NULL, GL_DYNAMIC_DRAW);
    OK(REGISTER(buffer.resource, buffer.name));
    release_buffer(buffer);
    exit(0);
}

CASE(map_a_pair_of_which_one_is_mapped)
{
    start(CORE);
    CUgraphicsResource pair[] = {share_vertices().resource, share_vertices().resource};
    OK(MAP(pair[0], NULL));
    cu.GraphicsMapResources(2, pair, NULL);
    UNMAP(pair[1], NULL);
    OK(UNMAP(pair[0], NULL));
    OK(UNREGISTER(pair[0]));
    OK(UNREGISTER(pair[1]));
}

/* Whether NVIDIA's driver shares these has not been tried, so this is no case for a GPU. */
CASE(register_formats_that_are_counts_of_channels)
{
    start(COMPATIBILITY);
    for (GLenum channels = 1; channels <= 4; channels++) {
        shared texture = {new_texture(channels)};
        OK(REGISTER_IMAGE(texture.resource, texture.name, GL_TEXTURE_2D));
        release_texture(texture);
    }
}
