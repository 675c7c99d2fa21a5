/* Text and boxes, gathered as triangles for the renderer. Positions are pixels from the top left. */
#ifndef FSC_OVERLAY_H
#define FSC_OVERLAY_H

#include "renderer.h"

/* 0xRRGGBBAA */
#define INK_BRIGHT 0xF2F4F8FFU
#define INK_PLAIN 0xC3C9D5FFU
#define INK_DIM 0x8790A2FFU
#define INK_OFF 0x596070FFU
#define INK_ACCENT 0x7FD1FFFFU
#define INK_GOOD 0x86DD94FFU
#define INK_WARNING 0xFFCB6BFFU
#define INK_ERROR 0xFF8585FFU
#define INK_NOT_FINITE 0xFF55FFFFU
#define FILL_BAR 0x101218D8U
#define FILL_PANEL 0x181B24F4U
#define FILL_SELECTED 0x33405AFFU

typedef enum { FONT_BODY, FONT_TITLE, FONTS } font_id;

typedef struct {
    int width, height; /* of the picture, or of the tile that has been entered */
    int corner[2], picture[2];
    float scale;
    bool light;          /* the colours above then give way to their counterparts */
    float advance, line; /* of the body font, which is monospaced */
    overlay_vertex *vertices;
    size_t count, capacity;
    bool incomplete; /* memory ran out */
    uint8_t *atlas;
    int atlas_side;
    uint64_t atlas_version;
    struct overlay_glyphs *glyphs;
} overlay;

/* Empties the overlay. False when out of memory. */
bool overlay_begin(overlay *o, int width, int height, float scale);
void overlay_free(overlay *o);
/* In between, positions count from the tile's corner. */
void overlay_enter(overlay *o, pixel_box tile);
void overlay_leave(overlay *o);

void overlay_box(overlay *o, float left, float top, float right, float bottom, uint32_t colour);
void overlay_swatch(overlay *o, float left, float top, float right, float bottom,
                    uint32_t colour); /* in any theme */
void overlay_line(overlay *o, const double from[2], const double to[2], uint32_t colour);
/* With soft edges, and cut off at a box of left, top, right and bottom. */
void overlay_stroke(overlay *o, const double from[2], const double to[2], const float within[4], float width,
                    uint32_t colour);
uint32_t overlay_faded(const overlay *o, uint32_t colour, float opacity);
/* One line of UTF-8, cut short with dots at `right`. Returns where it ended. */
float overlay_text(overlay *o, font_id font, float left, float top, float right, uint32_t colour,
                   const char *text);
/* Wraps at `right`, for at most `lines`. Returns the bottom. With a colour of 0 it only measures. */
float overlay_paragraph(overlay *o, float left, float top, float right, int lines, uint32_t colour,
                        const char *text);
float overlay_width(const overlay *o, const char *text);

#endif
