/* Something to draw on: a GLFW window, or a GL context with no display. Direct3D needs nothing when headless.
 */
#ifndef FSC_CANVAS_H
#define FSC_CANVAS_H

#include "base/support.h"
#include "input_event.h"

typedef struct GLFWwindow GLFWwindow;

typedef struct {
    bool gl, headless;
    bool hidden; /* a window that is never shown */
    bool vsync;
    bool smooth;           /* headless, but with a window's smooth edges */
    bool scale_to_monitor; /* the size is a suggestion, to be enlarged on a HiDPI screen */
    const char *title;     /* of what is shown, or NULL */
    int width, height;
    const int *position; /* or NULL */
    int cuda_ordinal;    /* headless: draw on this device if it can */
} canvas_desc;

/* It must not be moved while it is open. */
typedef struct canvas {
    canvas_desc desc; /* without its pointers */
    GLFWwindow *window;
    void *egl_display, *egl_context;
    input_listener listener;
    void *user;
    double density; /* pixels to a unit of the window; over 1 on some HiDPI screens */
    bool destroyed; /* its window was, by another program */
    struct canvas *next_guarded;
} canvas;

/* Opening activates. A thread cannot mix EGL and GLX contexts, so release one canvas before activating
 * another. */
fsc_status canvas_open(canvas *c, const canvas_desc *desc, failure *why);
void canvas_close(canvas *c); /* accepts a zeroed one */
bool canvas_activate(const canvas *c);
void canvas_release(const canvas *c);
/* Why the window can show nothing any more, or NULL. Its context can still draw off screen, and be closed. */
const char *canvas_loss(const canvas *c);
void canvas_swap(const canvas *c);
void canvas_hide(const canvas *c);
void canvas_set_title(const canvas *c, const char *subject);
void canvas_place(const canvas *c, int position[2], int size[2]); /* leaves them alone when headless */
bool canvas_has_display(void);
bool canvas_drivers_started(void); /* by any canvas of this process, or of one that it was forked from */
size_t canvas_screen_pixels(const canvas *c); /* of the largest monitor; 0 when headless */

/* A window sends its size at once, and its other events from within canvas_wait_events. NULL stops them. */
void canvas_listen(canvas *c, input_listener listener, void *user);

/* For all windows at once; call them only while there is one. */
void canvas_wait_events(double seconds);
void canvas_wake(void);            /* from any thread */
bool canvas_connection_lost(void); /* no event can come; from any thread */

/* canvas_x11.c */
bool x11_start_glfw(bool may_reconnect);

/* canvas_egl.c */
fsc_status egl_open(canvas *c, failure *why);
void egl_close(canvas *c);
bool egl_activate(const canvas *c);
void egl_release(void);

#endif
