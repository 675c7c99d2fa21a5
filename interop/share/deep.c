/* Deep checks on a buffer's contents. They run on the host, so the library needs no kernels of its own. */
#include "buffer.h"

typedef struct {
    size_t count, first;
} matches;

static matches search(const uint32_t *words, size_t count, uint32_t poison)
{
    matches found = {0};
    for (size_t i = 0; i < count; i++)
        found.count += words[i] == poison;
    while (found.count && words[found.first] != poison)
        found.first++;
    return found;
}

fsc_status deep_before_write(session *s, buffer *b)
{
    return b->keep_contents ? FSC_OK
                            : block_fill(s, &b->work, POISON_UNWRITTEN, b->state.used, b->state.stream);
}

fsc_status deep_after_write(session *s, buffer *b, const void *written)
{
    TRY(block_check_guard(s, &b->work, b->state.stream, b->state.label, b->state.mapped_at));
    matches unwritten = search(written, b->keep_contents ? 0 : b->state.used / 4, POISON_UNWRITTEN);
    if (unwritten.count)
        REPORT(&s->reporter, RULE_UNWRITTEN_VERTICES, b->state.label, b->state.mapped_at,
               "%zu of the %zu bytes in use were not written after the map; the first is at byte %zu",
               4 * unwritten.count, b->state.used, 4 * unwritten.first);
    matches stale = search(written, b->state.used / 4, POISON_FRESH);
    if (stale.count)
        REPORT(&s->reporter, RULE_STALE_STATE, b->state.label, b->state.mapped_at,
               "%zu bytes came from an allocation that nothing had written yet; the first is at byte %zu",
               4 * stale.count, 4 * stale.first);
    return FSC_OK;
}
