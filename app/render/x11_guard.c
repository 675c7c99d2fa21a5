#include "x11_guard.h"

#include "base/os.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <X11/Xlibint.h>
#include <stdatomic.h>
#include <sys/socket.h>

/* The wheel may meet a libX11 before 1.7, which ends the process when the display is lost. */
#pragma weak XSetIOErrorExitHandler

/* Weak, since a GLFW that was built for Wayland alone has neither. */
__attribute__((weak)) Display *glfwGetX11Display(void);
__attribute__((weak)) Window glfwGetX11Window(GLFWwindow *window);

#define ERROR_CODES 256

typedef Bool (*event_converter)(Display *, XEvent *, xEvent *);
typedef Bool (*error_converter)(Display *, XErrorEvent *, xError *);

static struct {
    _Atomic(Display *) display; /* GLFW's, while any canvas is guarded */
    atomic_bool lost;
    canvas *canvases;
    _Atomic(XIOErrorHandler) hosts_first, hosts_latest;
    event_converter on_destroy;
    error_converter on_error[ERROR_CODES];
} guard;

/* ---- The connection ---- */

/* Xlib has one of these for the whole process, so the host's connections are passed on to the host's. */
static int on_io_error(Display *display)
{
    static _Thread_local bool passing_on;
    if (display == guard.display) {
        guard.lost = true;
        return 0;
    }
    /* A handler that the host installed over ours may pass the error back. */
    if (passing_on)
        return guard.hosts_first(display);
    passing_on = true;
    const int result = guard.hosts_latest(display);
    passing_on = false;
    return result;
}

/* Xlib locks the display for good before it calls this, in the belief that the process is about to end. */
static void instead_of_exit(Display *display, void *unused)
{
    (void)unused;
    XUnlockDisplay(display);
}

/* The host holds a pointer to our handler, and may call it after it has unloaded us. */
static void stay_loaded(void)
{
    os_library_pin((os_function)on_io_error);
}

/* True if another handler was in its place. */
static bool install_io_handler(void)
{
    const XIOErrorHandler found = XSetIOErrorHandler(on_io_error);
    if (found == on_io_error)
        return false;
    guard.hosts_latest = found;
    if (!guard.hosts_first)
        guard.hosts_first = found;
    return true;
}

static void remove_io_handler(void)
{
    if (install_io_handler())
        stay_loaded();
    XSetIOErrorHandler(guard.hosts_latest);
}

/* ---- Its windows ---- */

static bool note_destroyed(XID window)
{
    bool ours = false;
    for (canvas *c = guard.canvases; c; c = c->next_guarded)
        if (c->window && glfwGetX11Window(c->window) == window)
            ours = c->destroyed = true;
    return ours;
}

static Bool convert_destroy_event(Display *display, XEvent *event, xEvent *wire)
{
    note_destroyed(wire->u.destroyNotify.window);
    return guard.on_destroy(display, event, wire);
}

/* False drops the error. Others must get through, since GLFW and Mesa provoke some to see what works. */
static Bool convert_error(Display *display, XErrorEvent *error, xError *wire)
{
    if (error->error_code == BadWindow || error->error_code == BadDrawable)
        note_destroyed(error->resourceid);
    for (const canvas *c = guard.canvases; c; c = c->next_guarded)
        if (c->destroyed)
            return False;
    const error_converter usual = guard.on_error[error->error_code];
    return !usual || usual(display, error, wire);
}

/* ---- Guarding ---- */

static void install(void)
{
    Display *display = glfwGetX11Display ? glfwGetX11Display() : NULL;
    if (!display)
        return;
    guard.display = display;
    install_io_handler();
    if (XSetIOErrorExitHandler)
        XSetIOErrorExitHandler(display, instead_of_exit, NULL);
    guard.on_destroy = XESetWireToEvent(display, DestroyNotify, convert_destroy_event);
    for (int code = 1; code < ERROR_CODES; code++)
        guard.on_error[code] = XESetWireToError(display, code, convert_error);
}

static void uninstall(void)
{
    Display *display = guard.display;
    if (!display)
        return;
    for (int code = 1; code < ERROR_CODES; code++)
        XESetWireToError(display, code, guard.on_error[code]);
    XESetWireToEvent(display, DestroyNotify, guard.on_destroy);
    if (XSetIOErrorExitHandler)
        XSetIOErrorExitHandler(display, NULL, NULL);
    remove_io_handler();
    guard.display = NULL;
}

static void wait_for_server(void)
{
    if (guard.display && !guard.lost)
        XSync(guard.display, False);
}

void x11_guard_begin(canvas *c)
{
    if (!guard.canvases)
        install();
    c->next_guarded = guard.canvases;
    guard.canvases = c;
}

void x11_guard_end(canvas *c)
{
    canvas **link = &guard.canvases;
    while (*link && *link != c)
        link = &(*link)->next_guarded;
    if (!*link)
        return;
    wait_for_server(); /* for the errors that its last requests may bring */
    *link = c->next_guarded;
    if (!guard.canvases)
        uninstall();
}

bool x11_guard_in_use(void)
{
    return guard.canvases != NULL;
}

/* Nothing empties a lost connection's buffer, and a request that finds it full prints a line or crashes. */
static void drop_requests(Display *display)
{
    display->bufptr = display->buffer;
    display->bufmax = display->buffer + BUFSIZE; /* the least that Xlib allocates */
}

void x11_guard_poll(void)
{
    if (guard.display && guard.lost)
        drop_requests(guard.display);
    if (!guard.display || guard.lost)
        return;
    /* A toolkit that starts after us installs a handler that exits, whichever connection broke. */
    if (install_io_handler())
        stay_loaded();
    XPending(guard.display);
}

bool x11_connection_lost(void)
{
    return guard.lost;
}

bool x11_connection_works(void)
{
    canvas none = {0};
    x11_guard_begin(&none);
    x11_guard_end(&none);
    return !guard.lost;
}

void x11_cut_connection(void)
{
    Display *display = guard.display;
    if (display)
        shutdown(ConnectionNumber(display), SHUT_RDWR);
}

void x11_drop_connection(void)
{
    install();
    glfwTerminate();
    remove_io_handler();
    guard.display = NULL;
    guard.lost = false;
}
