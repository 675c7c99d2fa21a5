/* What a viewer is, for viewer.c, input.c and frame.c. */
#ifndef FSC_VIEWER_STATE_H
#define FSC_VIEWER_STATE_H

#include "transfer_hook.h"

typedef struct {
    double pixel[2];
    bool inside;
    pointer_button held;
    bool painting, slides; /* the second: a drag moves a slice or the clip */
    bool began_painting;   /* since the last stroke was taken: a click can be over within one frame */
    double pressed_at[2];
    bool continues; /* the next stroke starts at `stroke_end` */
    double stroke_end[2];
    int pane; /* that a button was pressed in, or -1 */
} pointer_state;

struct viewer {
    display *display;
    pane_grid grid;
    dashboard *dashboard;
    pacer pacer;
    overlay overlay;
    transfer_hook hook;
    void *hook_user;
    bool (*on_key)(void *user, int key);
    void *key_user;

    /* What the user has done. */
    pointer_state pointer;
    bool hud, help, closed, remote;
    bool can_paint, brush; /* the source takes strokes; the left button makes them */
    bool wants_screenshot;
    bool out_of_date;
    int size[2];
    float scale;
    char toast[256];
    double toast_until;
    double moving_until; /* the camera or a slice is taken to be in motion */

    /* The last frame. */
    int drawn_size[2];
    bool fetched, hurried;
    vertex_source vertices; /* with 0 rows if there is nothing to draw */
    bool first_pane_alone;  /* a hook wrote them */
    double drawn_at;
    stage_times times, smoothed;
    double last_frame_at, frame_period;
};

#endif
