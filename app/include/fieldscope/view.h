/* Look at a 2D array, in GPU or host memory, in three calls:
 *
 *     fsc_view *view = fsc_view_open(&(fsc_view_desc){.title = "pressure"});
 *     while (fsc_view_show(view, &(fsc_array){.data = pressure, .width = nx, .height = ny}))
 *         advance(pressure);
 *     fsc_view_close(view);
 *
 * C++ has no such literals: fill in an `fsc_array array = {};` and pass its address.
 * Zero is the default of every struct member. Any thread may make any call, and several views may be open.
 * One thread of the library's owns all windows and graphics contexts, so yours are never touched; it ends
 * with the last close. If your program has GLFW windows of its own, use a headless view or interop.h instead.
 * Once a process has opened a view, a child that it forks can neither use that view nor open another.
 */
#ifndef FIELDSCOPE_VIEW_H
#define FIELDSCOPE_VIEW_H

#include <fieldscope/interop.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fsc_view fsc_view; /* a handle: once closed it is refused, never followed */

typedef enum fsc_view_mode {
    FSC_VIEW_SURFACE = 0,
    FSC_VIEW_FLAT,
    FSC_VIEW_WIRE,
    FSC_VIEW_POINTS,
    FSC_VIEW_LINE, /* a curve; of several rows, their mean and extremes */
    /* These three are for arrays with a depth, of which the others show one slice. */
    FSC_VIEW_VOLUME,
    FSC_VIEW_ISO,
    FSC_VIEW_SLICES
} fsc_view_mode;

typedef enum fsc_type {
    FSC_FLOAT32 = 0,
    FSC_FLOAT64,
    FSC_FLOAT16,
    FSC_INT32,
    FSC_UINT8,
    FSC_BFLOAT16,
    FSC_INT8,
    FSC_INT16,
    FSC_UINT16,
    FSC_UINT32,
    FSC_INT64,
    FSC_UINT64
} fsc_type;

/* What stands for a block of elements, where there are more than the picture can show. */
typedef enum fsc_reduce {
    FSC_REDUCE_AUTO = 0, /* the mean, unless the block holds a rare extreme */
    FSC_REDUCE_MEAN,
    FSC_REDUCE_MAX,
    FSC_REDUCE_MIN
} fsc_reduce;

#define FSC_SERVE(...) ((__VA_ARGS__) + 1) /* on that port; FSC_SERVE(0) takes any free one */
#define FSC_SERVE_LINKS (-1)               /* on no port: only over links, below */

typedef struct fsc_view_desc {
    const char *title;    /* UTF-8; copied */
    int headless;         /* nonzero: no window and no display; every show draws */
    int width, height;    /* in pixels; 1280 x 720 */
    fsc_view_mode mode;   /* left at 0, it follows the first vector field or 3D array */
    const char *colormap; /* viridis, or another of `fieldscope list colormaps` */
    float low, high;      /* the colour range; while they are equal it follows the data */
    int no_hud;           /* nonzero: no text and no colour bar */
    int every_frame;      /* nonzero: in a window too, every show draws */
    fsc_graphics graphics;
    fsc_transfer transfer; /* FSC_TRANSFER_HOST leaves CUDA alone, and takes only host arrays */
    fsc_checks checks;
    int device; /* FSC_DEVICE(ordinal); by default the view follows the arrays that it is shown */
    /* Called on a thread of the library's, one call at a time, while the call at fault waits. It may exit,
     * and may call anything here. It is not told of its own calls on this view, which leave the status alone.
     */
    fsc_diagnostic_fn on_diagnostic;
    void *user;
    double range[2]; /* in place of `low` and `high`, for a range that floats cannot hold */
    fsc_reduce reduce;
    const char *serve_host; /* the address to listen on; 127.0.0.1 */
    /* FSC_SERVE(port): no window; browsers watch instead, and set the size. The address is printed on stderr.
     * Shows are paced as in a window, whatever `headless` says, and are not drawn while nobody watches. Linux
     * only. */
    int serve;
} fsc_view_desc;

/* Element (x, y) is at (const char *)data + y * row_stride + x * element_stride, and in 3D, z * layer_stride
 * further. Row 0 is drawn at the top.
 */
typedef struct fsc_array {
    const void *data; /* device, managed or host memory */
    int64_t width, height;
    fsc_type type;
    int exact_strides;  /* nonzero: a stride of 0 repeats the row or element, instead of being the default */
    int64_t row_stride; /* bytes, and may be negative; by default width * element_stride */
    int64_t element_stride; /* likewise; by default the size of the type */
    void *stream;           /* the cudaStream_t or CUstream that writes the array */
    int64_t depth;          /* nonzero: a 3D array of so many layers */
    int64_t layer_stride;   /* by default height * row_stride */
} fsc_array;

#define FSC_MAX_PANES 16

/* What an array's elements are. All but the first have several components. */
typedef enum fsc_kind {
    FSC_KIND_SCALAR = 0,
    FSC_KIND_RGB,       /* 3, or 4 with alpha; always flat */
    FSC_KIND_VECTOR,    /* x and y: drawn as its size, under arrows */
    FSC_KIND_POINTS,    /* one row of x, y; or x, y, z; or x, y, z, value */
    FSC_KIND_MAGNITUDE, /* of a complex number's real and imaginary parts */
    FSC_KIND_PHASE      /* likewise; by default from -pi to pi, in a cyclic map */
} fsc_kind;

/* A float32 NaN with these bits is drawn as missing, and not as a blow-up. So is a double converted from it.
 */
#define FSC_MISSING_BITS 0x7FC0D1E5U

/* One of several arrays in a picture. Its texts are UTF-8, and are copied. */
typedef struct fsc_pane {
    const fsc_array *array;
    const char *title;
    const char *colormap, *range, *scale, *label; /* spelt as for fsc_view_set; NULL or "" takes the view's */
    /* Both or neither: a vector field of the array's size, which the flat view draws as arrows. Positive is
     * to the right and up, or where there is an extent for both axes, along those. */
    const fsc_array *arrow_x, *arrow_y;
    const fsc_array *tracer_x, *tracer_y; /* likewise, drawn as particles that move on at each show */
    const fsc_array *height;              /* of the surface, which `array` then only colours */
    const fsc_array *mask;                /* cells where it is not 0 are solid or missing */
    /* `array` describes the first component, and each next one is `component_stride` bytes on. By default
     * they are as few as the kind takes, and side by side; the array's default strides then leave room for
     * them. */
    fsc_kind kind;
    int components;
    int64_t component_stride;
    int64_t were_integers; /* not 0 if colours that are floats run from 0 to 255, as integers do */
} fsc_pane;

/* Returns NULL after a diagnostic: no display, an explicit path that cannot be had, or a bad member. `desc`
 * may be NULL. */
FSC_API fsc_view *fsc_view_open(const fsc_view_desc *desc);

/* Draws the array as it is after the work now in its stream; you may overwrite it once this returns. In a
 * window it returns at once unless a frame is due, and while the user has paused, it does not return.
 * False once the window was closed, or after a diagnostic; fsc_view_status tells which. A bad array leaves
 * the view usable. Once the display is lost, every show fails with FSC_ERROR_UNAVAILABLE. */
FSC_API bool fsc_view_show(fsc_view *view, const fsc_array *array);

/* False while a show would return at once: a chance to skip work that only prepares the array. */
FSC_API bool fsc_view_due(fsc_view *view);

/* Makes the next show draw, due or not, so that its frame can be saved or read. */
FSC_API void fsc_view_request_frame(fsc_view *view);

/* As fsc_view_show, but it returns during a pause too, for a host that must stay responsive. Offer the array
 * again for as long as fsc_view_paused; it is then drawn only when the user moves something. */
#define fsc_view_offer(...) fsc_view_offer_at(__VA_ARGS__, sizeof(fsc_array), FSC_HERE)
FSC_API bool fsc_view_offer_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where);
FSC_API bool fsc_view_paused(fsc_view *view);

/* Shows the array until the window is closed. Headless, it draws once. False only after a diagnostic. */
FSC_API bool fsc_view_hold(fsc_view *view, const fsc_array *array);

/* As show, offer and hold, with (view, panes, count): 1 to FSC_MAX_PANES arrays side by side, under one
 * camera and one cursor. They may differ in size, type and memory, but those on a GPU must be on the same
 * one. */
#define fsc_view_show_panes(...)                                                                             \
    fsc_view_show_panes_at(__VA_ARGS__, sizeof(fsc_pane), sizeof(fsc_array), FSC_HERE)
#define fsc_view_offer_panes(...)                                                                            \
    fsc_view_offer_panes_at(__VA_ARGS__, sizeof(fsc_pane), sizeof(fsc_array), FSC_HERE)
#define fsc_view_hold_panes(...)                                                                             \
    fsc_view_hold_panes_at(__VA_ARGS__, sizeof(fsc_pane), sizeof(fsc_array), FSC_HERE)
FSC_API bool fsc_view_show_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                                    size_t array_size, const char *where);
FSC_API bool fsc_view_offer_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                                     size_t array_size, const char *where);
FSC_API bool fsc_view_hold_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                                    size_t array_size, const char *where);

/* Changes a setting. Most wait for the next show. Values are spelt as on the command line. The names are
 * title, hud (on or off), view, colormap, range, scale, reduce, relief, camera, extent, label, theme,
 * profile, arrow-scale, tracer-count, tracer-step, level, opacity, clip, cuts and box:
 *
 *     fsc_view_set(view, "scale", "log");
 *     fsc_view_set(view, "range", "p1:p99");
 *
 * A bad name or value changes nothing, and is a diagnostic. */
FSC_API fsc_status fsc_view_set(fsc_view *view, const char *name, const char *value);

/* Sliders and plots stand beside the picture, up to 32 of each, with names of 1 to 63 bytes. These three do
 * not wait for a frame, and so can be called at every step.
 *
 * The first adds a slider, or sets the one of that name. Its value must lie from `low` to `high`, and stays
 * there. */
FSC_API fsc_status fsc_view_slider(fsc_view *view, const char *name, double low, double high, double value);
/* NaN after a diagnostic. */
FSC_API double fsc_view_slider_value(fsc_view *view, const char *name);
/* Appends to a curve. An `x` of NAN counts from 0; one that goes back starts the curve again, and one that
 * repeats is passed over. */
FSC_API fsc_status fsc_view_plot(fsc_view *view, const char *name, double x, double value);

/* Starts a video, through ffmpeg: .mp4, .mkv, .mov, .webm, .avi or .gif. Every show then draws, and adds one
 * frame, at 30 a second. The file appears when the recording ends: at a call with a NULL path or another one,
 * which says whether it could be written, or at the close. */
FSC_API fsc_status fsc_view_record(fsc_view *view, const char *path);

/* Writes the frame of the last show as a PNG, whole or not at all. Its overlay leaves out timings. It fails
 * if a window skipped that show; see fsc_view_request_frame. */
FSC_API fsc_status fsc_view_save(fsc_view *view, const char *path);

/* Gives the size of that frame, and its pixels as RGB from the top left if `rgb` is not NULL. It fails if
 * `bytes` is under 3 * width * height; a window's size can change between two calls. */
FSC_API fsc_status fsc_view_read(fsc_view *view, unsigned char *rgb, size_t bytes, int *width, int *height);

/* How the last show, hold, save or read ended. `message`, if not NULL, gets its diagnostic or "". */
FSC_API fsc_status fsc_view_status(fsc_view *view, char *message, size_t size);

/* The path in use: FSC_TRANSFER_ZERO_COPY, FSC_TRANSFER_STAGED or FSC_TRANSFER_HOST. */
FSC_API fsc_transfer fsc_view_transfer(fsc_view *view);

/* Tears down in order. Accepts NULL. Views that are open at exit or unload are closed then; on Windows the
 * DLL stays loaded instead. */
FSC_API void fsc_view_close(fsc_view *view);

/* The address of a served view, with its token, in at most 512 bytes. False, and "", if it has no port. */
FSC_API bool fsc_view_url(fsc_view *view, char *url, size_t size);

/* A link is one more watcher of any view, whose messages you carry yourself, as the notebook widget does. The
 * other end runs showView, from the JavaScript of fsc_link_script. A link may outlive its view, and is then
 * sent one last message, whose first byte is 'X'. One thread may receive while others send; close it after
 * both. */
typedef struct fsc_link fsc_link;
FSC_API fsc_link *fsc_link_open(fsc_view *view); /* NULL after a diagnostic */
FSC_API fsc_status fsc_link_send(fsc_link *link,
                                 const char *text); /* what the script sent; anything else is refused */
/* The next message for the script, which lasts until the next call; NULL if none came in that time. */
FSC_API const void *fsc_link_receive(fsc_link *link, double seconds, size_t *bytes);
FSC_API void fsc_link_close(fsc_link *link); /* accepts NULL */
FSC_API const char *fsc_link_script(void);

/* For foreign-function callers: the same with only scalars and pointers. `message` may be NULL. */
FSC_API fsc_view *fsc_view_open_simple(const char *title, int headless, int width, int height, int mode,
                                       const char *colormap, float low, float high, int no_hud, char *message,
                                       size_t size);
FSC_API int fsc_view_show_simple(fsc_view *view, const void *data, int64_t width, int64_t height, int type,
                                 int64_t row_stride, int64_t element_stride, void *stream);
FSC_API int fsc_view_hold_simple(fsc_view *view, const void *data, int64_t width, int64_t height, int type,
                                 int64_t row_stride, int64_t element_stride, void *stream);

/* Compiled code reaches the first three through these, which know your line and the size of your structs.
 * Looked up by name, they read the structs as far as the members above. */
FSC_API fsc_view *fsc_view_open_at(const fsc_view_desc *desc, size_t desc_size, const char *where);
FSC_API bool fsc_view_show_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where);
FSC_API bool fsc_view_hold_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where);
#define fsc_view_open(...) fsc_view_open_at((__VA_ARGS__), sizeof(fsc_view_desc), FSC_HERE)
#define fsc_view_show(...) fsc_view_show_at(__VA_ARGS__, sizeof(fsc_array), FSC_HERE)
#define fsc_view_hold(...) fsc_view_hold_at(__VA_ARGS__, sizeof(fsc_array), FSC_HERE)

#ifdef __cplusplus
}
#endif
#endif
