/* Panes, an overlay and the user's input, on a display that it borrows. It belongs to the display's thread.
 * The program drives one directly, and view.h drives them from a thread of its own. */
#ifndef FSC_VIEWER_H
#define FSC_VIEWER_H

#include "dashboard.h"
#include "hud.h"
#include "io/png_file.h"
#include "pacer.h"

typedef struct viewer viewer;

typedef struct {
    look look;
    bool no_hud;
    pacing pacing;
    /* Hears each key before the viewer does; true if it took it. */
    bool (*on_key)(void *user, int key);
    void *user;
} viewer_settings;

/* Every failure, here and below, has been reported through the display's reporter. */
fsc_status viewer_open(viewer **out, display *d, const viewer_settings *settings);
void viewer_close(viewer *v); /* accepts NULL */

/* Computes on another CUDA device from now on, with the same look. A failure changes nothing. */
fsc_status viewer_change_device(viewer *v, int ordinal);

display *viewer_display(const viewer *v);
/* New panes have that look, but for what they share with the others. A failure changes nothing. */
fsc_status viewer_set_pane_count(viewer *v, int count, const look *l);
const pane_grid *viewer_panes(const viewer *v);
pane *viewer_pane(const viewer *v);       /* the first, whose look has what they all share */
int viewer_pointed_pane(const viewer *v); /* -1 if the pointer is in none */
dashboard *viewer_dashboard(const viewer *v);
const pacer *viewer_pacer(const viewer *v);
bool viewer_closed(const viewer *v); /* by the user */
bool viewer_has_hud(const viewer *v);
void viewer_set_hud(viewer *v, bool on);
void viewer_set_paused(viewer *v, bool paused);
/* Esc then closes only the help, since browsers and notebooks use it too. */
void viewer_set_remote(viewer *v);
void viewer_toast(viewer *v, const char *format, ...) PRINTF_LIKE(2); /* a line that shows for a moment */
void viewer_invalidate(viewer *v);
bool viewer_needs_draw(viewer *v);

/* ---- Input ---- */

/* The one entry for input. The display's window, if it has one, is already connected to it. */
void viewer_handle(viewer *v, const input_event *event);

/* A segment of the brush's path, in cells. */
typedef struct {
    int pane, layer;
    double from[2], to[2], radius;
    float ink; /* the top of the colour range */
} brush_stroke;

void viewer_allow_painting(viewer *v, bool allowed);
bool viewer_take_stroke(viewer *v, brush_stroke *out); /* what was painted since the last call, if anything */

/* ---- Frames ---- */

typedef struct {
    const pane_input *inputs; /* one for each pane; NULL to draw the last vertices again */
    const char *title, *subtitle;
    const char *warning;   /* that the picture is not what it seems; shown even with the HUD off */
    bool between_shows;    /* a change that needs inputs is said to wait for them */
    bool vertices_only;    /* nothing is drawn */
    bool reproducible;     /* leave timings and the pointer out of the overlay */
    const help_line *help; /* more lines for the help, ending with a zeroed one */
    void (*decorate)(const void *user,
                     const hud_layout *layout); /* adds to the overlay, even with the HUD off */
    const void *user;
} frame_desc;

/* A map needs a turn of the graphics context on the GPU. Right after a draw that context is still loaded, so
 * mapping before a frame's first kernel saves two context switches. Follow it with viewer_draw, or give the
 * frame up with display_unmap. */
fsc_status viewer_map_ahead(viewer *v);
/* Writes the vertices and draws off screen. Unless CUDA is lost, a failed write still draws what it can. */
fsc_status viewer_draw(viewer *v, const frame_desc *frame);
/* In place of a frame: it brings only the first pane's summary up to date, and the picture is then out of
 * date. */
fsc_status viewer_measure(viewer *v, const pane_input *first);
fsc_status viewer_present(viewer *v); /* and saves the screenshot, if one was asked for */
/* Tells the pacer. A frame that is `counted` goes into the overlay's timings too. */
stage_times viewer_end_frame(viewer *v, double started_at, double step_seconds, bool counted);
void viewer_forget_frame_rate(viewer *v);

/* Of the last draw. */
void viewer_picture_size(const viewer *v, int size[2]); /* 0 before the first */
fsc_status viewer_fetch(viewer *v);                     /* the GPU's part of a read, for doing it ahead */
fsc_status viewer_read_into(viewer *v, uint8_t *to, int channels); /* 3 or 4 */
fsc_status viewer_read(viewer *v, picture *out); /* reuses or replaces out->rgba, which is yours to free */
fsc_status viewer_save(viewer *v, const char *path);
fsc_status viewer_read_vertices(viewer *v, fsc_vertex *out); /* the first pane's, through the graphics API */

#endif
