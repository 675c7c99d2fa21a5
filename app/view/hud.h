/* What the overlay says: a bar above and below, the colour bar, the value under the pointer, and the help. */
#ifndef FSC_HUD_H
#define FSC_HUD_H

#include "display.h"
#include "pane.h"
#include "render/overlay.h"

typedef struct {
    double step, write, draw, frame; /* seconds */
} stage_times;

typedef struct {
    const char *keys, *action;
} help_line;

/* The overlay of the frame being drawn. */
typedef struct {
    overlay *overlay;
    int margin[4];     /* left, top, right, bottom: the pixels that the bars take */
    bool bars;         /* they are switched on */
    bool help;         /* it is about to be drawn over everything */
    bool reproducible; /* timings and the pointer are left out */
    bool field_drawn;
    bool axes;
} hud_layout;

typedef struct {
    const char *title, *subtitle;
    const display *display;
    const pane *pane;
    const uint8_t (*colours)[4];
    bool paused;
    stage_times times;
    double frame_period; /* 0 if it is not known */
    const double *pointer_pixel;
    field_place pointer;
} hud_content;

float hud_padding(const overlay *o);
float hud_second_line(const overlay *o); /* the top of the line under the title, which is the caller's */
void hud_set_margins(hud_layout *layout);
void hud_draw_bars(const hud_layout *layout, const hud_content *content);
void hud_draw_toast(const hud_layout *layout, const char *text);
void hud_draw_warning(const hud_layout *layout, const char *text);
void hud_draw_help(overlay *o, const help_line *more); /* which ends with a zeroed line, or is NULL */

#endif
