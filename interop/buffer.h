/* A shared buffer. buffer.c holds its rules, transfer.c moves its bytes, and deep.c examines them. */
#ifndef FSC_BUFFER_H
#define FSC_BUFFER_H

#include "block.h"

typedef struct {
    uint64_t id;
    char label[LABEL_SIZE];
    graphics_buffer storage;
    size_t used;
    bool keep_contents;

    bool registered; /* false only after a resize that failed */
    bool mapped;
    void *stream;
    const char *registered_at, *mapped_at, *unmapped_at;
    uint64_t maps;
    double register_seconds;

    cu_resource resource; /* zero-copy */
    void *direct;         /* zero-copy: the graphics buffer, while mapped */
    /* What a map gives on the other paths. Under deep checks zero-copy gives it too, as a padded shadow: an
     * overrun or a late write then lands in memory of ours, where it does no harm and leaves evidence. */
    block work;
    block mirror; /* `work` on the host, when that is on the device */

    bool examined; /* the map in progress, or the last one, is under deep checks */
    uint64_t checksum;
    size_t checksum_bytes; /* 0 when there is none */
} buffer;

fsc_status transfer_register(session *s, buffer *b);
void transfer_unregister(session *s, buffer *b, bool context_alive);
fsc_status transfer_map(session *s, buffer **batch, size_t count, void *stream, void **pointers);
/* With `publish` false, what was written is dropped. The buffers end up unmapped unless the driver refuses.
 */
fsc_status transfer_unmap(session *s, buffer **batch, size_t count, bool publish);
/* Brings the first `bytes` of b->work to the host, and waits for them. */
fsc_status transfer_fetch(session *s, buffer *b, size_t bytes, const void **out);

fsc_status deep_before_write(session *s, buffer *b);
fsc_status deep_after_write(session *s, buffer *b, const void *written);
fsc_status deep_check_untouched(session *s, buffer *b);

#endif
