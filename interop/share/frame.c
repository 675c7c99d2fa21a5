#include "frame.h"

#include "order.h"
#include "pixel_format.h"

/* The buffers come first. */
static share_handle member(const fsc_batch *batch, size_t index)
{
    return index < batch->buffer_count ? (share_handle){batch->buffers[index].id, false}
                                       : (share_handle){batch->images[index - batch->buffer_count].id, true};
}

static fsc_status find_member(session *s, const fsc_batch *batch, size_t index, resource **out,
                              observation *seen)
{
    buffer *b;
    TRY(lifecycle_find(s, member(batch, index), &b, seen));
    *out = &b->state;
    return FSC_OK;
}

static fsc_pixels pixels_of(const session *s, const buffer *b, void *mapped)
{
    const graphics_image *image = &b->storage.image;
    return (fsc_pixels){.array = s->context ? mapped : NULL,
                        .pointer = s->context ? NULL : mapped,
                        .pitch = s->context ? 0 : image_row_bytes(image),
                        .width = image->width,
                        .height = image->height,
                        .format = image->format,
                        .pixel_bytes = (int)fsc_format_bytes(image->format)};
}

fsc_status frame_map(session *s, const fsc_batch *batch, void *stream, size_t pixels_size)
{
    const size_t count = batch->buffer_count + batch->image_count;
    resource *found[FSC_MAX_BATCH] = {0};
    void *mapped[FSC_MAX_BATCH];
    for (size_t i = 0; i < count; i++) {
        observation seen;
        TRY(find_member(s, batch, i, &found[i], &seen));
        TRY(track_check_map(&s->tracker, found, i, &seen));
    }
    if (s->lost)
        return FSC_ERROR_LOST;
    TRY(track_check_stream(&s->tracker, found[0], session_capturing(s, stream)));
    TRY(transfer_map(s, found, count, stream, mapped));
    for (size_t i = 0; i < count; i++) {
        if (i < batch->buffer_count) {
            batch->pointers[i] = mapped[i];
            continue;
        }
        const fsc_pixels pixels = pixels_of(s, (buffer *)found[i], mapped[i]);
        copy_versioned((char *)batch->pixels + (i - batch->buffer_count) * pixels_size, pixels_size, &pixels,
                       sizeof pixels);
    }
    return FSC_OK;
}

fsc_status frame_unmap(session *s, const fsc_batch *batch)
{
    const size_t count = batch->buffer_count + batch->image_count;
    resource *found[FSC_MAX_BATCH] = {0};
    bool publish[FSC_MAX_BATCH];
    fsc_status damage = FSC_OK;
    void *stream = NULL;
    for (size_t i = 0; i < count; i++) {
        observation seen;
        TRY(find_member(s, batch, i, &found[i], &seen));
        TRY(track_check_unmap(&s->tracker, found, i, &seen));
        const fsc_status intact = track_check_intact(&s->tracker, found[i], &seen);
        publish[i] = intact == FSC_OK;
        if (publish[i] && s->transfer != FSC_TRANSFER_ZERO_COPY)
            TRY(transfer_check_can_copy(s, (buffer *)found[i]));
        damage = intact != FSC_OK ? intact : damage;
        stream = found[i]->stream;
    }
    TRY(track_check_stream(&s->tracker, found[0], session_capturing(s, stream)));
    const fsc_status tested = order_before_unmap(s, found, count);
    TRY(transfer_unmap(s, found, count, publish));
    return damage != FSC_OK ? damage : tested;
}

static fsc_status find_readable(session *s, share_handle handle, const void *destination, buffer **out)
{
    observation seen;
    TRY(lifecycle_find(s, handle, out, &seen));
    TRY(track_check_graphics_read(&s->tracker, &(*out)->state, &seen));
    if (destination)
        return FSC_OK;
    REPORT(&s->reporter, RULE_BAD_ARGUMENT, (*out)->state.label, NULL, "the destination is NULL");
    return FSC_ERROR_ARGUMENT;
}

fsc_status frame_for_draw(session *s, share_handle handle, fsc_native *out)
{
    buffer *b;
    TRY(find_readable(s, handle, out, &b));
    *out = b->storage.native;
    track_name_known(&b->state);
    return FSC_OK;
}

fsc_status frame_read(session *s, share_handle handle, void *to, size_t bytes)
{
    buffer *b;
    TRY(find_readable(s, handle, to, &b));
    const graphics_buffer *from = &b->storage;
    if (is_image(b) && bytes < from->bytes)
        return REPORT(&s->reporter, RULE_BAD_ARGUMENT, b->state.label, NULL,
                      "its %d x %d pixels take %zu bytes, and there is room for %zu", from->image.width,
                      from->image.height, from->bytes, bytes);
    if (!is_image(b) && bytes > from->bytes)
        return REPORT(&s->reporter, RULE_BAD_ARGUMENT, b->state.label, NULL,
                      "it holds %zu bytes, and %zu were asked for", from->bytes, bytes);
    if (bytes && !storage_calls(s->graphics, from)->download(s->graphics, from, to, MIN(bytes, from->bytes)))
        return session_graphics_failed(s, &b->state);
    return FSC_OK;
}
