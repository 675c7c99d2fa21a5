/* The view, on the thread that opened it: a canvas, a renderer, the shared buffer, a camera and an overlay.
 * The program drives one directly, and view.h drives them from its own thread. */
#ifndef FSC_VIEWER_H
#define FSC_VIEWER_H

#include "io/png_file.h"
#include "reporter.h"
#include "view/camera.h"
#include "view/indices.h"
#include "view/overlay.h"

#define DEFAULT_WIDTH 1280
#define DEFAULT_HEIGHT 720
#define DEFAULT_RELIEF 0.14
#define MAX_PICTURE_SIDE 16384

extern const char *const view_mode_names[4];

/* Printable keys are their lower-case ASCII codes. */
enum {
    KEY_UP = 256,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_ENTER,
    KEY_TAB,
    KEY_ESCAPE,
    KEY_HOME,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN
};

typedef struct {
    fsc_view_desc view;
    bool vsync;
    const int *position;
    int preferred_device;  /* stands in for view.device, but lets a build without CUDA take the host path */
    int detail;            /* vertices along a side of the surface; 0 to suit the renderer */
    fsc_event_fn on_event; /* hears interop.h's events, and "destroy-context" */
    /* Hears each key before the viewer does, from within canvas_wait_events; true if it took it. */
    bool (*on_key)(void *user, int key);
    const char *where;
} viewer_desc;

/* How the source is shown. The user changes this by keyboard and mouse. */
typedef struct {
    fsc_view_mode mode;
    int colormap;
    float low, high; /* equal for an automatic range */
    double relief;
    bool hud;
    camera camera;
} look;

typedef struct {
    double step, write, draw, frame; /* seconds */
} stage_times;

typedef struct {
    const char *keys, *action;
} help_line;

typedef struct viewer viewer;

typedef struct {
    const source *source; /* NULL to draw the last vertices again */
    const char *title, *subtitle;
    bool reproducible;     /* leave timings and the pointer out of the overlay */
    const help_line *help; /* more lines for the help, ending with a zeroed one */
    /* Takes the place of viewer_transfer; it gives the buffer to draw, and may lower the rows drawn. */
    fsc_status (*transfer)(void *user, viewer *v, fsc_native *out, int *rows);
    void (*decorate)(void *user, viewer *v); /* adds to v->overlay, even when the HUD is off */
    void *user;
} frame_desc;

typedef struct {
    double pixel[2];
    bool inside;
    int button; /* held, or -1 */
    bool painting;
    bool dabbed; /* painting began since this was last cleared: a click can be over within one frame */
    bool on_field;
    double place[2]; /* in cells, if on the field */
} pointer_state;

struct viewer {
    viewer_desc desc;
    reporter reporter;
    canvas canvas;
    renderer *renderer;
    fsc_interop *io;
    fsc_interop_info info;
    obstacle obstacle; /* why the path is not zero-copy */
    compute compute;
    sampler sampler;
    fsc_buffer buffer;
    void *mapped; /* NULL while the renderer has the buffer */
    int detail;

    look look;
    pointer_state pointer;
    bool paused, help, closed;
    bool can_paint, brush; /* the source takes strokes; the left button makes them */
    bool dirty;            /* the picture is out of date */
    bool wants_screenshot;
    int width, height; /* of the picture */
    float scale;
    char toast[256];
    double toast_until;

    /* The last frame. */
    stage stage;
    coverage drawn;
    fsc_mesh mesh;
    sample_totals totals;
    float low, high;
    fsc_native vertices;
    int rows_drawn; /* 0 if there is nothing to draw */
    stage_times times, smoothed;
    double last_frame_at, frame_period;

    overlay overlay;
    uint8_t colours[COLORMAP_ENTRIES][4];
    int loaded_colormap;
    mesh_indices indices;
};

/* Every failure has been reported through desc->view.on_diagnostic. */
fsc_status viewer_open(viewer **out, const viewer_desc *desc);
void viewer_close(viewer *v); /* in the contract's order; accepts NULL */

/* Writes the vertices and draws off screen. Unless CUDA is lost, a failed write still draws what it can. */
fsc_status viewer_draw(viewer *v, const frame_desc *frame);
fsc_status viewer_present(viewer *v);            /* and saves the screenshot, if one was asked for */
fsc_status viewer_read(viewer *v, picture *out); /* reuses or replaces out->rgba, which is yours to free */
fsc_status viewer_save(viewer *v, const char *path);
fsc_status viewer_locate_pointer(viewer *v); /* sets v->pointer's place in the field */
void viewer_count_frame(viewer *v);          /* folds v->times into the overlay's figures */

/* A map needs a turn of the graphics context on the GPU. Right after a draw that context is still loaded, so
 * mapping before a frame's first kernel saves two context switches. Follow it with a viewer_draw that has no
 * `transfer`, or give the frame up with viewer_unmap. */
fsc_status viewer_map_ahead(viewer *v);
fsc_status viewer_unmap(viewer *v); /* if it is mapped */

/* The heart of a frame: map, write, unmap. */
fsc_status viewer_transfer(viewer *v, fsc_native *out);
fsc_status viewer_write(viewer *v, void *vertices, int first, int count); /* part of v->mesh */

/* input.c */
void viewer_listen(viewer *v);
void viewer_measure(viewer *v); /* brings the size and scale up to date */
bool viewer_minimised(const viewer *v);
void viewer_window_place(const viewer *v, int position[2], int size[2]);
void viewer_retitle(viewer *v, const char *subject);
void viewer_toast(viewer *v, const char *format, ...) PRINTF_LIKE(2); /* a line that shows for a moment */
bool viewer_needs_draw(viewer *v);

/* hud.c */
void hud_margins(const viewer *v, int margin[4]);
void hud_draw(viewer *v, const frame_desc *frame);
float hud_second_line(const viewer *v); /* the top of the line under the title, which is the caller's */
float hud_padding(const viewer *v);

#endif
