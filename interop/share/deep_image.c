/* A 32-bit float can hold a NaN that no arithmetic makes, but in the other formats any bits may be a real
 * pixel. Those are filled with noise, and only a stretch of it that chance cannot explain is evidence. */
#include "deep_image.h"

#include "pixel_format.h"

#include <string.h>

#define STRETCH_BYTES 8

typedef struct {
    const unsigned char *pixels;
    int width, height;
    size_t pixel_bytes;
    bool floats;
} picture;

typedef struct {
    size_t count;
    int x, y; /* of the first */
} matches;

static picture picture_of(const graphics_image *image, const void *pixels)
{
    return (picture){pixels, image->width, image->height, fsc_format_bytes(image->format),
                     pixel_format_of(image->format)->cuda == CUFORMAT_F32};
}

static uint32_t poison_word(const picture *p, size_t index)
{
    if (p->floats)
        return POISON_UNWRITTEN;
    uint64_t bits = (index + POISON_UNWRITTEN) * 0x6C8E9CF570932BD5U;
    bits = (bits ^ bits >> 31) * 0x3D4D51C2D82B14B1U;
    return (uint32_t)(bits >> 32);
}

void deep_image_poison(const graphics_buffer *image, void *pixels)
{
    const picture p = picture_of(&image->image, pixels);
    for (size_t at = 0; at < image->bytes; at += 4) {
        const uint32_t word = poison_word(&p, at / 4);
        memcpy((char *)pixels + at, &word, MIN(sizeof word, image->bytes - at));
    }
}

static size_t offset_of(const picture *p, int x, int y)
{
    return ((size_t)y * (size_t)p->width + (size_t)x) * p->pixel_bytes;
}

static bool holds_poison(const picture *p, int x, int y)
{
    if (x < 0 || y < 0 || x >= p->width || y >= p->height)
        return false;
    const size_t start = offset_of(p, x, y);
    for (size_t at = start; at < start + p->pixel_bytes; at++) {
        const uint32_t word = poison_word(p, at / 4);
        if (p->pixels[at] != ((const unsigned char *)&word)[at % 4])
            return false;
    }
    return true;
}

static bool is_in_stretch(const picture *p, int x, int y, int dx, int dy)
{
    size_t bytes = p->pixel_bytes;
    for (int i = 1; bytes < STRETCH_BYTES && holds_poison(p, x + i * dx, y + i * dy); i++)
        bytes += p->pixel_bytes;
    for (int i = 1; bytes < STRETCH_BYTES && holds_poison(p, x - i * dx, y - i * dy); i++)
        bytes += p->pixel_bytes;
    return bytes >= STRETCH_BYTES;
}

static bool has_channel(const picture *p, int x, int y, uint32_t word)
{
    const unsigned char *pixel = p->pixels + offset_of(p, x, y);
    for (size_t at = 0; at < p->pixel_bytes; at += 4)
        if (memcmp(pixel + at, &word, 4) == 0)
            return true;
    return false;
}

static bool is_unwritten(const picture *p, int x, int y)
{
    if (p->floats)
        return has_channel(p, x, y, POISON_UNWRITTEN);
    return holds_poison(p, x, y) && (is_in_stretch(p, x, y, 1, 0) || is_in_stretch(p, x, y, 0, 1));
}

static bool is_stale(const picture *p, int x, int y)
{
    return has_channel(p, x, y, POISON_FRESH);
}

static matches search(const picture *p, bool (*wanted)(const picture *, int, int))
{
    matches found = {0};
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            if (wanted(p, x, y))
                found = found.count ? (matches){found.count + 1, found.x, found.y} : (matches){1, x, y};
    return found;
}

fsc_status deep_image_examine(session *s, buffer *b, const void *written)
{
    const resource *r = &b->state;
    const picture p = picture_of(&b->storage.image, written);
    const char *kind = share_kind_name(r->kind);
    TRY(block_check_guard(s, &b->work, r->stream, r->label, r->mapped_at)); /* an array has none */
    const matches unwritten = b->keep_contents ? (matches){0} : search(&p, is_unwritten);
    if (unwritten.count)
        report(&s->reporter,
               (finding){RULE_UNWRITTEN_VERTICES, r->label, .earlier = r->mapped_at,
                         .fix = "Round the grid up, and write every channel; or set keep_contents."},
               "%zu of the %s's %d x %d pixels were not written after the map; the first is at (%d, %d)",
               unwritten.count, kind, p.width, p.height, unwritten.x, unwritten.y);
    const matches stale = p.floats ? search(&p, is_stale) : (matches){0};
    if (stale.count)
        REPORT(&s->reporter, RULE_STALE_STATE, r->label, r->mapped_at,
               "%zu of the %s's pixels came from an allocation that nothing had written yet; the first is at "
               "(%d, %d)",
               stale.count, kind, stale.x, stale.y);
    return FSC_OK;
}
