#include "checkpoint.h"

#include "npz.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    npy_header header;
    int count;
    union {
        long long integer;
        float floats[CHECKPOINT_MAX_PARAMS];
        uint32_t wide[CHECKPOINT_MAX_PARAMS * CHECKPOINT_WORD_SIZE];
    } items;
} small_member;

static fsc_status begin(npz_reader *r, const char *name, failure *why)
{
    const long long index = npz_find(r, name);
    if (index < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is not a fieldscope checkpoint, or is damaged: it has no member '%s'", r->path, name);
    return npz_begin(r, index, why);
}

/* An item size of 0 allows any. */
static fsc_status read_small(npz_reader *r, const char *name, char kind, size_t item_bytes, int most,
                             small_member *m, failure *why)
{
    *m = (small_member){.count = 0};
    TRY(begin(r, name, why));
    TRY(npy_read_header(&r->stream, &m->header, why));
    const npy_header *h = &m->header;
    const uint64_t count = h->shape.axes ? h->shape.length[0] : 1;
    if (h->kind != kind || h->big_endian || h->shape.axes > 1 || count > (uint64_t)most ||
        (most == 1 && count == 0) || (item_bytes && h->item_bytes != item_bytes) ||
        h->item_bytes > sizeof m->items / MAX(count, 1))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is damaged: it is %s of '%s'", r->name,
                    shape_format(&h->shape).text, h->descr);
    m->count = (int)count;
    TRY(npy_read_bytes(&r->stream, &m->items, count * h->item_bytes, why));
    return npz_verify(r, why);
}

static fsc_status read_integer(npz_reader *r, const char *name, long long most, long long *out, failure *why)
{
    small_member m;
    TRY(read_small(r, name, 'i', sizeof *out, 1, &m, why));
    *out = m.items.integer;
    return *out >= 0 && *out <= most
               ? FSC_OK
               : FAIL(why, FSC_ERROR_ARGUMENT, "%s is damaged: it is %lld", r->name, *out);
}

static fsc_status read_strings(npz_reader *r, const char *name, char *first, size_t size, int most,
                               int *count, failure *why)
{
    small_member m;
    TRY(read_small(r, name, 'U', 0, most, &m, why));
    const size_t length = m.header.item_bytes / 4;
    for (size_t i = 0; i < (size_t)m.count; i++)
        text_from_utf32(m.items.wide + i * length, length, first + i * size, size);
    *count = m.count;
    return FSC_OK;
}

static fsc_status read_large(npz_reader *r, const char *name, data *out, failure *why)
{
    TRY(begin(r, name, why));
    TRY(npy_load(&r->stream, out, why));
    return npz_verify(r, why);
}

static fsc_status read_all(npz_reader *r, checkpoint *c, data *state, data *inputs, failure *why)
{
    long long version;
    TRY(read_integer(r, "fieldscope_checkpoint", INT64_MAX, &version, why));
    if (version < 1 || version > CHECKPOINT_VERSION)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is a checkpoint of format version %lld, and this fieldscope reads versions 1 to %d",
                    r->path, version, CHECKPOINT_VERSION);
    char boundary[16] = "";
    int one;
    small_member params;
    TRY(read_strings(r, "field", c->field, sizeof c->field, 1, &one, why));
    TRY(read_strings(r, "boundary", boundary, sizeof boundary, 1, &one, why));
    TRY(read_integer(r, "step", INT64_MAX / 2, &c->step, why));
    TRY(read_integer(r, "seed", UINT32_MAX, &c->seed, why));
    TRY(read_strings(r, "channels", (char *)c->channels, CHECKPOINT_WORD_SIZE, CHECKPOINT_MAX_CHANNELS,
                     &c->channel_count, why));
    TRY(read_strings(r, "parameter_names", (char *)c->param_names, CHECKPOINT_WORD_SIZE,
                     CHECKPOINT_MAX_PARAMS, &c->param_count, why));
    TRY(read_small(r, "parameters", 'f', sizeof(float), CHECKPOINT_MAX_PARAMS, &params, why));
    if (version >= 2 && npz_find(r, "input_names") >= 0) {
        TRY(read_strings(r, "input_names", (char *)c->inputs, CHECKPOINT_WORD_SIZE, CHECKPOINT_MAX_INPUTS,
                         &c->input_count, why));
        TRY(read_strings(r, "given_inputs", (char *)c->given, CHECKPOINT_WORD_SIZE, CHECKPOINT_MAX_INPUTS,
                         &c->given_count, why));
    }
    memcpy(c->params, params.items.floats, sizeof c->params);
    c->clamp = strcmp(boundary, "clamp") == 0;
    c->fingerprint = npz_fingerprint(r);
    if (!state)
        return FSC_OK;
    state->kind = inputs->kind = version == 3 ? DATA_SOLIDS : DATA_REALS;
    TRY(read_large(r, "state", state, why));
    if (c->input_count)
        TRY(read_large(r, "inputs", inputs, why));
    if (params.count != c->param_count || (!c->clamp && strcmp(boundary, "periodic") != 0) ||
        !data_as_channels(state, c->channel_count) ||
        (c->input_count && (!data_as_channels(inputs, c->input_count) || inputs->width != state->width ||
                            inputs->height != state->height || inputs->layers != state->layers)))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is damaged: its members do not agree with each other",
                    r->path);
    return FSC_OK;
}

fsc_status checkpoint_read(const char *path, checkpoint *c, data *state, data *inputs, failure *why)
{
    npz_reader r;
    memset(c, 0, sizeof *c);
    if (state)
        *state = *inputs = (data){0};
    if (os_file_stat(path).kind == OS_MISSING)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read the checkpoint %s: %s", path, strerror(errno));
    TRY(npz_open(&r, path, why));
    const fsc_status status = read_all(&r, c, state, inputs, why);
    npz_close(&r);
    if (status != FSC_OK && state) {
        free(state->values);
        free(inputs->values);
        *state = *inputs = (data){0};
    }
    return status;
}
