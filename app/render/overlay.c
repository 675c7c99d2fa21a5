#include "overlay.h"

#include "assets/assets.h"

#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>
#include <string.h>

#define GLYPH_SLOTS 1024
#define FIRST_CAPACITY ((size_t)6 * 4096)

static const float font_pixels[FONTS] = {15, 22};

/* Each is rendered into the atlas when it is first drawn. */
struct overlay_glyphs {
    stbtt_fontinfo font;
    stbtt_pack_context packer;
    float advance[FONTS];
    bool full; /* the next frame starts a new atlas */
    int count;
    struct {
        uint32_t key; /* 0 while the slot is free */
        stbtt_packedchar packed;
    } slots[GLYPH_SLOTS];
};

static float font_size(const overlay *o, font_id font)
{
    return roundf(font_pixels[font] * o->scale);
}

static void free_atlas(overlay *o)
{
    if (o->scale > 0)
        stbtt_PackEnd(&o->glyphs->packer);
    free(o->atlas);
    o->atlas = NULL;
    o->scale = 0;
}

static bool start_atlas(overlay *o, float scale)
{
    const int side = scale <= 1.3F ? 512 : scale <= 2.6F ? 1024 : 2048;
    struct overlay_glyphs *g = o->glyphs;
    free_atlas(o);
    memset(g, 0, sizeof *g);
    if (!(o->atlas = calloc((size_t)side, (size_t)side)) ||
        !stbtt_InitFont(&g->font, asset_find("fonts", "mono", ".ttf")->data, 0) ||
        !stbtt_PackBegin(&g->packer, o->atlas, side, side - 2, 0, 1, NULL))
        return false;
    o->atlas[(size_t)side * (size_t)side - 1] = 255; /* boxes are drawn with this texel */
    o->atlas_side = side;
    o->atlas_version++;
    o->scale = scale;
    int width;
    stbtt_GetCodepointHMetrics(&g->font, ' ', &width, NULL);
    /* Whole pixels keep every glyph as crisp as it was rendered. */
    for (font_id font = 0; font < FONTS; font++)
        g->advance[font] = roundf((float)width * stbtt_ScaleForPixelHeight(&g->font, font_size(o, font)));
    o->advance = g->advance[FONT_BODY];
    o->line = roundf(19 * scale);
    return true;
}

/* NULL if there is no room for it. */
static const stbtt_packedchar *find_glyph(overlay *o, font_id font, uint32_t code)
{
    struct overlay_glyphs *g = o->glyphs;
    const uint32_t key = code * FONTS + font;
    size_t slot = key % GLYPH_SLOTS;
    while (g->slots[slot].key && g->slots[slot].key != key)
        slot = (slot + 1) % GLYPH_SLOTS;
    stbtt_packedchar *packed = &g->slots[slot].packed;
    if (g->slots[slot].key)
        return packed;
    const int drawn = stbtt_FindGlyphIndex(&g->font, (int)code) ? (int)code : '?';
    g->full = g->full || g->count + 1 == GLYPH_SLOTS ||
              !stbtt_PackFontRange(&g->packer, g->font.data, 0, font_size(o, font), drawn, 1, packed);
    if (g->full)
        return NULL;
    g->slots[slot].key = key;
    g->count++;
    o->atlas_version++;
    return packed;
}

bool overlay_begin(overlay *o, int width, int height, float scale)
{
    o->picture[0] = width;
    o->picture[1] = height;
    overlay_leave(o);
    o->count = 0;
    o->incomplete = false;
    if (!o->glyphs)
        o->glyphs = calloc(1, sizeof *o->glyphs);
    scale = CLAMP(scale, 0.7F, 5);
    return o->glyphs && ((scale == o->scale && !o->glyphs->full) || start_atlas(o, scale));
}

void overlay_free(overlay *o)
{
    free_atlas(o);
    free(o->vertices);
    free(o->glyphs);
    *o = (overlay){0};
}

void overlay_enter(overlay *o, pixel_box tile)
{
    o->corner[0] = tile.left;
    o->corner[1] = tile.top;
    o->width = tile.right - tile.left;
    o->height = tile.bottom - tile.top;
}

void overlay_leave(overlay *o)
{
    overlay_enter(o, (pixel_box){0, 0, o->picture[0], o->picture[1]});
}

static uint32_t themed(const overlay *o, uint32_t colour)
{
    static const uint32_t pairs[][2] = {
        {INK_BRIGHT, 0x101218FFU},  {INK_PLAIN, 0x2A303CFFU},  {INK_DIM, 0x5A6274FFU},
        {INK_OFF, 0xA0A6B4FFU},     {INK_ACCENT, 0x0B63A8FFU}, {INK_GOOD, 0x1B7A34FFU},
        {INK_WARNING, 0x9A5B00FFU}, {INK_ERROR, 0xC22121FFU},  {INK_NOT_FINITE, 0xB800B8FFU},
        {FILL_BAR, 0xFFFFFFD8U},    {FILL_PANEL, 0xEEF0F4F4U}, {FILL_SELECTED, 0xC9D6EEFFU}};
    for (size_t i = 0; o->light && i < COUNT(pairs); i++)
        if (pairs[i][0] == colour)
            return pairs[i][1];
    return colour;
}

uint32_t overlay_faded(const overlay *o, uint32_t colour, float opacity)
{
    return (themed(o, colour) & 0xFFFFFF00U) | (uint32_t)(255 * opacity);
}

static bool make_room(overlay *o)
{
    if (o->count + 6 <= o->capacity)
        return true;
    const size_t capacity = MAX(2 * o->capacity, FIRST_CAPACITY);
    overlay_vertex *larger = realloc(o->vertices, capacity * sizeof *larger);
    if (larger) {
        o->vertices = larger;
        o->capacity = capacity;
    }
    o->incomplete = o->incomplete || !larger;
    return larger != NULL;
}

static void add_quad(overlay *o, const stbtt_aligned_quad *q, uint32_t colour)
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 1}};
    if (colour == 0 || !make_room(o))
        return;
    for (int i = 0; i < 6; i++)
        o->vertices[o->count++] = (overlay_vertex){
            (float)o->corner[0] + (corners[i][0] ? q->x1 : q->x0),
            (float)o->corner[1] + (corners[i][1] ? q->y1 : q->y0),
            corners[i][0] ? q->s1 : q->s0,
            corners[i][1] ? q->t1 : q->t0,
            {(uint8_t)(colour >> 24), (uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour}};
}

void overlay_swatch(overlay *o, float left, float top, float right, float bottom, uint32_t colour)
{
    const float solid = 1 - 0.5F / (float)o->atlas_side;
    add_quad(o,
             &(stbtt_aligned_quad){roundf(left), roundf(top), solid, solid, roundf(right), roundf(bottom),
                                   solid, solid},
             colour);
}

void overlay_box(overlay *o, float left, float top, float right, float bottom, uint32_t colour)
{
    overlay_swatch(o, left, top, right, bottom, themed(o, colour));
}

typedef struct {
    double ends[2][2];
    double normal[2]; /* of length 1 */
} segment;

/* False if none of it is within the box. */
static bool cut_segment(const double from[2], const double to[2], const float box[4], segment *out)
{
    const double span[2] = {to[0] - from[0], to[1] - from[1]}, length = hypot(span[0], span[1]);
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 2; axis++) {
        if (span[axis] == 0) {
            leave = from[axis] < box[axis] || from[axis] > box[axis + 2] ? 0 : leave;
            continue;
        }
        const double a = (box[axis] - from[axis]) / span[axis], b = (box[axis + 2] - from[axis]) / span[axis];
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    if (!(length > 0 && enter < leave))
        return false;
    *out = (segment){{{from[0] + enter * span[0], from[1] + enter * span[1]},
                      {from[0] + leave * span[0], from[1] + leave * span[1]}},
                     {-span[1] / length, span[0] / length}};
    return true;
}

/* A strip beside a segment, between two distances from it. Its second side may fade to nothing. */
static void add_ribbon(overlay *o, const segment *s, const double aside[2], bool fades, uint32_t colour)
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {0, 1},
                                      {1, 0}, {1, 1}, {0, 1}}; /* the end, and the side */
    const size_t first = o->count;
    overlay_box(o, 0, 0, 0, 0, colour);
    for (size_t i = 0; first + i < o->count; i++) {
        overlay_vertex *vertex = &o->vertices[first + i];
        vertex->x += (float)(s->ends[corners[i][0]][0] + aside[corners[i][1]] * s->normal[0]);
        vertex->y += (float)(s->ends[corners[i][0]][1] + aside[corners[i][1]] * s->normal[1]);
        if (fades && corners[i][1])
            vertex->colour[3] = 0;
    }
}

void overlay_line(overlay *o, const double from[2], const double to[2], uint32_t colour)
{
    const double half = fmaxf(roundf(o->scale), 1) / 2;
    segment s;
    if (cut_segment(from, to, (float[]){0, 0, (float)o->width, (float)o->height}, &s))
        add_ribbon(o, &s, (double[]){-half, half}, false, colour);
}

void overlay_stroke(overlay *o, const double from[2], const double to[2], const float within[4], float width,
                    uint32_t colour)
{
    const double core = fmax(width - 1, 0) / 2;
    segment s;
    if (!cut_segment(from, to, within, &s))
        return;
    add_ribbon(o, &s, (double[]){-core, core}, false, colour);
    add_ribbon(o, &s, (double[]){core, core + 1}, true, colour);
    add_ribbon(o, &s, (double[]){-core, -core - 1}, true, colour);
}

static float put(overlay *o, font_id font, float x, float top, uint32_t colour, uint32_t code)
{
    const stbtt_packedchar *packed = code > ' ' && colour ? find_glyph(o, font, code) : NULL;
    float pen_x = roundf(x), pen_y = roundf(top + 0.95F * font_pixels[font] * o->scale);
    if (packed) {
        stbtt_aligned_quad quad;
        stbtt_GetPackedQuad(packed, o->atlas_side, o->atlas_side, 0, &pen_x, &pen_y, &quad, 1);
        add_quad(o, &quad, themed(o, colour));
    }
    return x + o->glyphs->advance[font];
}

static int characters(const char *text)
{
    int count = 0;
    for (; *text; count++)
        text_next_character(&text);
    return count;
}

float overlay_width(const overlay *o, const char *text)
{
    return (float)characters(text) * o->advance;
}

float overlay_text(overlay *o, font_id font, float left, float top, float right, uint32_t colour,
                   const char *text)
{
    const int room = (int)((right - left) / o->glyphs->advance[font]), length = characters(text);
    for (int i = 0; i < MIN(length, room) && *text; i++) {
        const uint32_t code = text_next_character(&text);
        left = put(o, font, left, top, colour, length > room && i >= room - 2 ? '.' : code);
    }
    return left;
}

float overlay_paragraph(overlay *o, float left, float top, float right, int lines, uint32_t colour,
                        const char *text)
{
    const int room = CLAMP((int)((right - left) / o->advance), 8, 250);
    for (; *text && lines > 0; lines--) {
        const char *end = text, *space = NULL;
        /* The last line runs on a little, so that it ends in dots. */
        for (int i = 0; *end && *end != '\n' && i < room + (lines == 1); i++) {
            space = *end == ' ' ? end : space;
            text_next_character(&end);
        }
        if (lines > 1 && *end && *end != '\n' && *end != ' ' && space && space > text)
            end = space;
        char line[1024];
        TEXT_SET(line, "%.*s", (int)(end - text), text);
        overlay_text(o, FONT_BODY, left, top, right, colour, line);
        top += o->line;
        text = end + (*end == '\n' || *end == ' ');
    }
    return top;
}
