/* What the overlay says: a bar above and below, passing messages, and the help. */
#ifndef FSC_HUD_H
#define FSC_HUD_H

#include "display.h"
#include "layout.h"

typedef struct {
    double step, write, draw, frame; /* seconds */
} stage_times;

typedef struct {
    const char *keys, *action;
} help_line;

typedef struct {
    const char *title, *subtitle;
    const display *display;
    const pane_grid *grid;
    bool paused;
    stage_times times;
    double frame_period; /* 0 if it is not known */
} hud_content;

void hud_draw_bars(const hud_layout *layout, const hud_content *content);
void hud_draw_label(overlay *o, float x, float y, uint32_t colour, const char *text); /* kept in sight */
void hud_draw_toast(const hud_layout *layout, const char *text);
void hud_draw_warning(const hud_layout *layout, int below, const char *text); /* above so many others */
void hud_draw_help(overlay *o, const help_line *more); /* which ends with a zeroed line, or is NULL */

#endif
