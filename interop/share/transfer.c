/* The three paths: how bytes get from what a map gives into the graphics buffer or image. */
#include "array.h"
#include "buffer.h"
#include "deep_image.h"

static bool zero_copy(const session *s)
{
    return s->transfer == FSC_TRANSFER_ZERO_COPY;
}

static bool uses_arrays(const session *s, const buffer *b)
{
    return s->context && is_image(b);
}

static void *work_side(const buffer *b)
{
    return b->work_array ? (void *)b->work_array : b->work.pointer;
}

static fsc_status make_work(session *s, buffer *b)
{
    if (!work_side(b))
        TRY(uses_arrays(s, b)
                ? array_make(s, &b->work_array, &b->storage.image, b->state.label)
                : block_alloc(s, &b->work, FSC_MEMORY_COMPUTE, b->storage.bytes, true, b->state.label));
    if (s->context && !b->mirror.pointer)
        TRY(block_alloc(s, &b->mirror, FSC_MEMORY_PINNED, b->storage.bytes, false, b->state.label));
    return FSC_OK;
}

static void *host_side(const buffer *b)
{
    return b->mirror.pointer ? b->mirror.pointer : b->work.pointer;
}

/* Between two of b->direct, work_side and host_side, in the stream of the map. */
static fsc_status copy(session *s, const buffer *b, void *to, void *from, size_t bytes)
{
    if (!uses_arrays(s, b))
        return block_copy(s, to, from, bytes, b->state.stream);
    const array_side target = {to, to == host_side(b)}, source = {from, from == host_side(b)};
    return array_copy(s, target, source, &b->storage.image, b->state.stream);
}

static fsc_status register_with_cuda(session *s, buffer *b)
{
    cu_result result = storage_calls(s->graphics, &b->storage)
                           ->cuda_register(s->graphics, &s->cu, &b->storage, &b->registration);
    if (result)
        b->registration = NULL;
    TRY(session_check(s, result,
                      is_image(b) ? "registering the image with CUDA" : "registering the buffer with CUDA"));
    /* Direct3D takes this only as a map flag, not at registration. */
    return b->keep_contents ? FSC_OK
                            : CU(s, cuGraphicsResourceSetMapFlags, b->registration, CUMAP_WRITE_DISCARD);
}

fsc_status transfer_register(session *s, buffer *b)
{
    session_event(s, "register");
    const double start = os_seconds();
    const fsc_status status = zero_copy(s) ? register_with_cuda(s, b) : make_work(s, b);
    track_registered(&b->state, b->storage.native, b->storage.bytes, os_seconds() - start);
    track_shaped(&b->state, b->storage.kind, b->storage.image.width, b->storage.image.height);
    if (status != FSC_OK)
        transfer_unregister(s, b, true);
    return status;
}

void transfer_unregister(session *s, buffer *b, bool context_alive)
{
    if (!b->state.registered)
        return;
    if (context_alive) {
        session_event(s, "unregister");
        if (b->registration)
            session_check(s,
                          storage_calls(s->graphics, &b->storage)
                              ->cuda_unregister(s->graphics, &s->cu, &b->storage, b->registration),
                          "cuGraphicsUnregisterResource");
    }
    block_free(s, &b->work);
    array_free(s, &b->work_array);
    block_free(s, &b->mirror);
    b->registration = NULL;
    track_unregistered(&b->state);
    b->checksum_bytes = 0;
}

/* Brings the first `bytes` of the work area to the host, and waits for them. */
static fsc_status fetch(session *s, buffer *b, size_t bytes, const void **out)
{
    *out = host_side(b);
    TRY(copy(s, b, host_side(b), work_side(b), bytes));
    return session_wait(s, b->state.stream);
}

fsc_status transfer_checksum(session *s, buffer *b, uint64_t *out)
{
    const void *now;
    TRY(fetch(s, b, b->state.used, &now));
    *out = hash_bytes(0, now, b->state.used);
    return FSC_OK;
}

fsc_status transfer_check_untouched(session *s, buffer *b)
{
    const size_t bytes = b->checksum_bytes;
    if (bytes == 0)
        return FSC_OK;
    b->checksum_bytes = 0;
    const void *now;
    TRY(session_finish(s)); /* the late write may be in any stream */
    TRY(fetch(s, b, bytes, &now));
    if (hash_bytes(0, now, bytes) != b->checksum)
        REPORT(&s->reporter, RULE_WRITE_AFTER_UNMAP, b->state.label, b->state.unmapped_at,
               "its contents changed after the unmap, so something still writes through the old %s",
               uses_arrays(s, b) ? "array" : "pointer");
    return FSC_OK;
}

static void list_resources(resource **batch, size_t count, cu_resource *resources)
{
    for (size_t i = 0; i < count; i++)
        resources[i] = ((buffer *)batch[i])->registration;
}

static fsc_status load_contents(session *s, buffer *b)
{
    if (zero_copy(s))
        return copy(s, b, work_side(b), b->direct, b->storage.bytes);
    if (!storage_calls(s->graphics, &b->storage)
             ->download(s->graphics, &b->storage, host_side(b), b->storage.bytes))
        return session_graphics_failed(s, &b->state);
    return copy(s, b, work_side(b), host_side(b), b->storage.bytes);
}

static fsc_status find_direct(session *s, buffer *b)
{
    cu_array array;
    cu_pointer address;
    size_t bytes;
    if (is_image(b)) {
        TRY(CU(s, cuGraphicsSubResourceGetMappedArray, &array, b->registration, 0, 0));
        b->direct = array;
    } else {
        TRY(CU(s, cuGraphicsResourceGetMappedPointer, &address, &bytes, b->registration));
        b->direct = cuda_pointer(address);
    }
    return FSC_OK;
}

/* An array cannot be filled in place. */
static fsc_status poison_image(session *s, buffer *b)
{
    if (b->keep_contents)
        return FSC_OK;
    deep_image_poison(&b->storage, host_side(b));
    return copy(s, b, work_side(b), host_side(b), b->storage.bytes);
}

static fsc_status open_for_writing(session *s, buffer *b, void **pointer)
{
    if (zero_copy(s)) {
        TRY(find_direct(s, b));
        *pointer = b->direct;
        if (!b->examined)
            return FSC_OK;
    }
    TRY(make_work(s, b));
    *pointer = work_side(b);
    if (b->keep_contents)
        TRY(load_contents(s, b));
    if (!b->examined)
        return FSC_OK;
    return is_image(b) ? poison_image(s, b) : deep_before_write(s, b);
}

fsc_status transfer_map(session *s, resource **batch, size_t count, void *stream, void **pointers)
{
    for (size_t i = 0; i < count; i++) {
        buffer *b = (buffer *)batch[i];
        TRY(transfer_check_untouched(s, b));
        b->examined = s->deep;
        b->compared = b->changed_elsewhere = false;
    }
    session_event(s, "map");
    if (zero_copy(s)) {
        cu_resource resources[FSC_MAX_BATCH];
        list_resources(batch, count, resources);
        TRY(CU(s, cuGraphicsMapResources, (unsigned)count, resources, stream));
    }
    fsc_status status = FSC_OK;
    for (size_t i = 0; i < count; i++) {
        track_mapped(&s->tracker, batch[i], stream);
        if (status == FSC_OK)
            status = open_for_writing(s, (buffer *)batch[i], &pointers[i]);
    }
    if (status != FSC_OK)
        transfer_unmap(s, batch, count, NULL);
    return status;
}

fsc_status transfer_check_can_copy(session *s, const buffer *b)
{
    const storage_api *calls = storage_calls(s->graphics, &b->storage);
    return !calls->can_copy || calls->can_copy(s->graphics, &b->storage)
               ? FSC_OK
               : session_graphics_failed(s, &b->state);
}

static fsc_status publish_one(session *s, buffer *b)
{
    if (zero_copy(s) && !b->examined)
        return FSC_OK;
    const void *written;
    TRY(fetch(s, b, b->state.used, &written));
    if (b->examined) {
        TRY(is_image(b) ? deep_image_examine(s, b, written) : deep_after_write(s, b, written));
        b->checksum = hash_bytes(0, written, b->state.used);
        b->checksum_bytes = b->state.used;
    }
    if (zero_copy(s))
        return copy(s, b, b->direct, work_side(b), b->state.used);
    const storage_api *calls = storage_calls(s->graphics, &b->storage);
    /* Past the bytes in use, `written` still holds the old contents that the map loaded. */
    const bool whole = b->keep_contents && calls->upload_discards && calls->upload_discards(&b->storage);
    if (b->state.used &&
        !calls->upload(s->graphics, &b->storage, written, whole ? b->storage.bytes : b->state.used))
        return session_graphics_failed(s, &b->state);
    return FSC_OK;
}

fsc_status transfer_unmap(session *s, resource **batch, size_t count, const bool *publish)
{
    fsc_status status = FSC_OK;
    for (size_t i = 0; publish && i < count && status != FSC_ERROR_LOST; i++) {
        const fsc_status published = publish[i] ? publish_one(s, (buffer *)batch[i]) : FSC_OK;
        status = published != FSC_OK ? published : status;
    }
    session_event(s, "unmap");
    if (zero_copy(s)) {
        cu_resource resources[FSC_MAX_BATCH];
        list_resources(batch, count, resources);
        fsc_status unmapped = CU(s, cuGraphicsUnmapResources, (unsigned)count, resources, batch[0]->stream);
        if (unmapped != FSC_OK && !s->lost)
            return unmapped;
        if (status == FSC_OK)
            status = unmapped;
    }
    for (size_t i = 0; i < count; i++)
        track_unmapped(&s->tracker, batch[i]);
    return status;
}
