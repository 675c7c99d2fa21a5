#include "checkpoint.h"

#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#define FIXED_TIME 946771200 /* so that the same run gives the same bytes */

typedef struct {
    zip_t *zip;
    bool good;
} writer;

/* An array that libzip pulls while it closes the archive. */
typedef struct {
    char header[NPY_HEADER_BYTES];
    uint64_t bytes;
    float_cursor cursor;
    const char *pending;
    size_t pending_bytes;
    fsc_status fetched;
} large_member;

static void add_source(writer *w, const char *name, zip_source_t *source)
{
    const zip_int64_t index = source ? zip_file_add(w->zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    w->good = w->good && index >= 0 &&
              zip_set_file_compression(w->zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
              zip_file_set_mtime(w->zip, (zip_uint64_t)index, FIXED_TIME, 0) == 0;
}

/* A count of -1 makes a scalar. */
static void add_small(writer *w, const char *name, const char *descr, int count, const void *items,
                      size_t bytes)
{
    char *member = malloc(NPY_HEADER_BYTES + bytes);
    zip_source_t *source = NULL;
    if (member) {
        npy_make_header(member, descr, &(array_shape){count >= 0, {(uint64_t)MAX(count, 0)}});
        memcpy(member + NPY_HEADER_BYTES, items, bytes);
        source = zip_source_buffer(w->zip, member, NPY_HEADER_BYTES + bytes, 1);
    }
    if (!source)
        free(member);
    add_source(w, name, source);
}

/* NumPy's strings are UTF-32, padded to one length. */
static void add_strings(writer *w, const char *name, const char *first, size_t length, int count)
{
    uint32_t wide[CHECKPOINT_MAX_PARAMS * CHECKPOINT_WORD_SIZE] = {0};
    const size_t strings = (size_t)(count < 0 ? 1 : count);
    for (size_t i = 0; i < strings; i++)
        text_to_utf32(first + i * length, wide + i * length);
    char descr[16];
    TEXT_SET(descr, "<U%zu", length);
    add_small(w, name, descr, count, wide, strings * length * sizeof wide[0]);
}

static zip_int64_t pull_array(large_member *w, char *to, size_t wanted)
{
    const void *bytes;
    if (w->pending_bytes == 0) {
        if ((w->fetched = float_cursor_next(&w->cursor, &bytes, &w->pending_bytes)) != FSC_OK)
            return -1;
        w->pending = bytes;
    }
    const size_t count = MIN(wanted, w->pending_bytes);
    if (count > 0) {
        memcpy(to, w->pending, count);
        w->pending += count;
        w->pending_bytes -= count;
    }
    return (zip_int64_t)count;
}

static zip_int64_t serve_array(void *user, void *buffer, zip_uint64_t length, zip_source_cmd_t command)
{
    large_member *w = user;
    switch (command) {
    case ZIP_SOURCE_OPEN:
        w->pending = w->header;
        w->pending_bytes = sizeof w->header;
        w->cursor.next_row = 0;
        return 0;
    case ZIP_SOURCE_READ:
        return pull_array(w, buffer, length);
    case ZIP_SOURCE_STAT:
        zip_stat_init(buffer);
        ((zip_stat_t *)buffer)->valid = ZIP_STAT_SIZE;
        ((zip_stat_t *)buffer)->size = sizeof w->header + w->bytes;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        memcpy(buffer, (int[]){ZIP_ER_READ, EIO}, 2 * sizeof(int));
        return 2 * sizeof(int);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    default:
        return 0;
    }
}

static void add_large(writer *w, const char *name, large_member *member)
{
    const array_shape *shape = &member->cursor.array->shape;
    npy_make_header(member->header, "<f4", shape);
    member->bytes = sizeof(float);
    for (int axis = 0; axis < shape->axes; axis++)
        member->bytes *= shape->length[axis];
    add_source(w, name, zip_source_function(w->zip, serve_array, member));
}

fsc_status checkpoint_write(const output *to, const checkpoint *c, const float_array *state,
                            const float_array *inputs, failure *why)
{
    const char *path = to->path;
    if (to->direct)
        return FAIL(why, FSC_ERROR_IO, "cannot write %s: a checkpoint must be a regular file", path);
    int code = 0;
    writer w = {.zip = zip_open(to->scratch, ZIP_CREATE | ZIP_TRUNCATE, &code), .good = true};
    large_member large[] = {{.cursor.array = state}, {.cursor.array = inputs}};
    if (!w.zip)
        return output_failed(to, why);
    const long long version = state->shape.axes == 4                                           ? 3
                              : c->input_count || c->channel_count > CHECKPOINT_1_MAX_CHANNELS ? 2
                                                                                               : 1;
    add_small(&w, "fieldscope_checkpoint.npy", "<i8", -1, &version, sizeof version);
    add_strings(&w, "field.npy", c->field, sizeof c->field, -1);
    add_strings(&w, "boundary.npy", c->clamp ? "clamp" : "periodic", sizeof "periodic", -1);
    add_small(&w, "step.npy", "<i8", -1, &c->step, sizeof c->step);
    add_small(&w, "seed.npy", "<i8", -1, &c->seed, sizeof c->seed);
    add_strings(&w, "channels.npy", (const char *)c->channels, CHECKPOINT_WORD_SIZE, c->channel_count);
    add_strings(&w, "parameter_names.npy", (const char *)c->param_names, CHECKPOINT_WORD_SIZE,
                c->param_count);
    add_small(&w, "parameters.npy", "<f4", c->param_count, c->params, (size_t)c->param_count * sizeof(float));
    add_large(&w, "state.npy", &large[0]);
    if (c->input_count) {
        add_strings(&w, "input_names.npy", (const char *)c->inputs, CHECKPOINT_WORD_SIZE, c->input_count);
        add_strings(&w, "given_inputs.npy", (const char *)c->given, CHECKPOINT_WORD_SIZE, c->given_count);
        add_large(&w, "inputs.npy", &large[1]);
    }

    fsc_status status = FSC_OK;
    if (!w.good || zip_close(w.zip) != 0) {
        const fsc_status fetched = large[0].fetched != FSC_OK ? large[0].fetched : large[1].fetched;
        status = FAIL(why, fetched != FSC_OK ? fetched : FSC_ERROR_IO, "cannot write %s: %s", path,
                      fetched != FSC_OK ? fsc_status_name(fetched) : zip_strerror(w.zip));
        zip_discard(w.zip);
    }
    free(large[0].cursor.buffer);
    free(large[1].cursor.buffer);
    return status;
}
