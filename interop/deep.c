/* Deep checks on a buffer's contents. They run on the host, so the library needs no kernels of its own. */
#include "buffer.h"

typedef struct {
    size_t count, first;
} sighting;

static sighting search(const uint32_t *words, size_t count, uint32_t poison)
{
    sighting found = {0};
    for (size_t i = 0; i < count; i++)
        found.count += words[i] == poison;
    while (found.count && words[found.first] != poison)
        found.first++;
    return found;
}

fsc_status deep_before_write(session *s, buffer *b)
{
    return b->keep_contents ? FSC_OK : block_fill(s, &b->work, POISON_UNWRITTEN, b->used, b->stream);
}

fsc_status deep_after_write(session *s, buffer *b, const void *written)
{
    TRY(block_check_guard(s, &b->work, b->stream, b->label, b->mapped_at));
    sighting unwritten = search(written, b->keep_contents ? 0 : b->used / 4, POISON_UNWRITTEN);
    if (unwritten.count)
        REPORT(s, RULE_UNWRITTEN_VERTICES, b->label, b->mapped_at,
               "%zu of the %zu bytes in use were not written after the map; the first is at byte %zu",
               4 * unwritten.count, b->used, 4 * unwritten.first);
    sighting stale = search(written, b->used / 4, POISON_FRESH);
    if (stale.count)
        REPORT(s, RULE_STALE_STATE, b->label, b->mapped_at,
               "%zu bytes came from an allocation that nothing had written yet; the first is at byte %zu",
               4 * stale.count, 4 * stale.first);
    b->checksum = hash_bytes(0, written, b->used);
    b->checksum_bytes = b->used;
    return FSC_OK;
}

fsc_status deep_check_untouched(session *s, buffer *b)
{
    size_t bytes = b->checksum_bytes;
    if (bytes == 0)
        return FSC_OK;
    b->checksum_bytes = 0;
    const void *now;
    TRY(launches_finish(s)); /* the late write may be in any stream */
    TRY(transfer_fetch(s, b, bytes, &now));
    if (hash_bytes(0, now, bytes) != b->checksum)
        REPORT(s, RULE_WRITE_AFTER_UNMAP, b->label, b->unmapped_at,
               "its contents changed after the unmap, so something still writes through the old pointer");
    return FSC_OK;
}
