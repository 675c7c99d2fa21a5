/* A shared buffer or image. lifecycle.c and frame.c ask the tracker, and transfer.c moves the bytes. */
#ifndef FSC_BUFFER_H
#define FSC_BUFFER_H

#include "block.h"

typedef struct {
    resource state; /* first, so that what the tracker finds is the buffer */
    graphics_buffer storage;
    bool keep_contents;

    cu_resource registration; /* zero-copy */
    void *direct;             /* zero-copy: the graphics buffer, or the image's array, while mapped */
    /* What a map gives on the other paths. Under deep checks zero-copy gives it too, as a padded shadow: an
     * overrun or a late write then lands in memory of ours, where it does no harm and leaves evidence. */
    block work;
    cu_array work_array; /* in place of `work`, for an image on the device */
    block mirror;        /* `work` on the host, when that is on the device */

    bool examined; /* the map in progress, or the last one, is under deep checks */
    uint64_t checksum;
    size_t checksum_bytes; /* 0 when there is none */

    bool compared;          /* a launch on another stream is under way, */
    uint64_t before_launch; /* and this was the checksum before it */
    bool changed_elsewhere; /* by the launch that the session's hold is behind */
} buffer;

static inline bool is_image(const buffer *b)
{
    return b->storage.kind != SHARE_BUFFER;
}

fsc_status transfer_register(session *s, buffer *b);
void transfer_unregister(session *s, buffer *b, bool context_alive);
/* Gives each one's pointer, or its array if it is an image on the device. */
fsc_status transfer_map(session *s, resource **batch, size_t count, void *stream, void **pointers);
/* Reports what keeps the graphics API from copying or allocating it now, so that a call can be refused before
 * it changes anything. */
fsc_status transfer_check_can_copy(session *s, const buffer *b);
/* `publish` says for each whether what was written is kept; with NULL, none is. The buffers end up unmapped
 * unless the driver refuses. */
fsc_status transfer_unmap(session *s, resource **batch, size_t count, const bool *publish);
/* Of the bytes in use of one that is mapped under deep checks. It waits for the stream of the map. */
fsc_status transfer_checksum(session *s, buffer *b, uint64_t *out);
/* Reports a write since the last unmap, if that was under deep checks. */
fsc_status transfer_check_untouched(session *s, buffer *b);

fsc_status deep_before_write(session *s, buffer *b);
fsc_status deep_after_write(session *s, buffer *b, const void *written);

#endif
