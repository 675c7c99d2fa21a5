/* The window's keyboard, mouse and size. */
#include "view/viewer.h"

#include "platform/os.h"
#include "view/colormap.h"

#include <ctype.h>
#include <stdio.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define TOAST_SECONDS 3

/* Any event may change the picture. */
static viewer *touched(GLFWwindow *window)
{
    viewer *v = glfwGetWindowUserPointer(window);
    v->dirty = true;
    return v;
}

static void press(viewer *v, int key)
{
    if (v->desc.on_key && v->desc.on_key(v->desc.view.user, key))
        return;
    switch (key) {
    case KEY_ESCAPE:
    case 'q':
        v->closed = true;
        break;
    case ' ':
        v->paused = !v->paused;
        v->last_frame_at = 0;
        break;
    case 'v':
        v->look.mode = (v->look.mode + 1) % COUNT(view_mode_names);
        viewer_toast(v, "view: %s", view_mode_names[v->look.mode]);
        break;
    case 'c':
        v->look.colormap = (v->look.colormap + 1) % colormap_count;
        viewer_toast(v, "colour map: %s", colormaps[v->look.colormap].name);
        break;
    case 'a':
        if (v->look.low < v->look.high)
            v->look.low = v->look.high = 0;
        else
            v->look.low = v->low, v->look.high = v->high;
        viewer_toast(v, "colour range: %s", v->look.low < v->look.high ? "held" : "automatic");
        break;
    case 'b':
        v->brush = v->can_paint && !v->brush;
        viewer_toast(v, "the left button %s", v->brush ? "paints" : "moves the camera");
        break;
    case 'h':
    case '?':
        v->help = !v->help;
        break;
    case 'o':
        v->look.hud = !v->look.hud;
        break;
    case 's':
        v->wants_screenshot = true;
        break;
    case 'z':
    case KEY_HOME:
        v->look.camera = CAMERA_HOME;
        break;
    default:
        break;
    }
}

/* Letters come as characters, so that they follow the keyboard's layout. */
static void on_character(GLFWwindow *window, unsigned character)
{
    if (character < 128)
        press(touched(window), tolower((int)character));
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    (void)modifiers;
    static const int keys[][2] = {
        {GLFW_KEY_UP, KEY_UP},           {GLFW_KEY_DOWN, KEY_DOWN},          {GLFW_KEY_LEFT, KEY_LEFT},
        {GLFW_KEY_RIGHT, KEY_RIGHT},     {GLFW_KEY_ENTER, KEY_ENTER},        {GLFW_KEY_KP_ENTER, KEY_ENTER},
        {GLFW_KEY_TAB, KEY_TAB},         {GLFW_KEY_ESCAPE, KEY_ESCAPE},      {GLFW_KEY_HOME, KEY_HOME},
        {GLFW_KEY_PAGE_UP, KEY_PAGE_UP}, {GLFW_KEY_PAGE_DOWN, KEY_PAGE_DOWN}};
    for (size_t i = 0; i < COUNT(keys) && action != GLFW_RELEASE; i++)
        if (keys[i][0] == key)
            press(touched(window), keys[i][1]);
}

static void on_move(GLFWwindow *window, double x, double y)
{
    viewer *v = touched(window);
    pointer_state *p = &v->pointer;
    int width;
    glfwGetWindowSize(window, &width, NULL);
    const double density = width > 0 ? (double)v->width / width : 1; /* over 1 on some HiDPI screens */
    const double now[2] = {(x + 0.5) * density, (y + 0.5) * density},
                 moved[2] = {now[0] - p->pixel[0], now[1] - p->pixel[1]};
    p->pixel[0] = now[0];
    p->pixel[1] = now[1];
    p->inside = now[0] >= 0 && now[1] >= 0 && now[0] < v->width && now[1] < v->height;
    if (p->button < 0 || p->painting || v->stage.field[0] == 0)
        return;
    if (p->button == GLFW_MOUSE_BUTTON_LEFT && v->stage.mode != FSC_VIEW_FLAT)
        camera_orbit(&v->look.camera, &v->stage, moved);
    else
        camera_pan(&v->look.camera, &v->stage, moved);
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    viewer *v = touched(window);
    const bool down = action == GLFW_PRESS;
    v->pointer.button = down ? button : -1;
    v->pointer.painting = down && v->can_paint && button == GLFW_MOUSE_BUTTON_LEFT &&
                          (v->brush || (modifiers & GLFW_MOD_SHIFT));
    v->pointer.dabbed |= v->pointer.painting;
}

static void on_scroll(GLFWwindow *window, double across, double along)
{
    (void)across;
    viewer *v = touched(window);
    if (v->stage.field[0] > 0)
        camera_zoom(&v->look.camera, &v->stage, pow(1.25, along), v->pointer.pixel);
}

static void on_enter(GLFWwindow *window, int entered)
{
    if (!entered)
        touched(window)->pointer.inside = false;
}

static void on_close(GLFWwindow *window)
{
    touched(window)->closed = true;
}

static void on_damage(GLFWwindow *window)
{
    touched(window);
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    (void)width;
    (void)height;
    touched(window);
}

void viewer_listen(viewer *v)
{
    GLFWwindow *window = v->canvas.window;
    if (v->canvas.desc.headless)
        return;
    glfwSetWindowUserPointer(window, v);
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_move);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_scroll);
    glfwSetCursorEnterCallback(window, on_enter);
    glfwSetWindowCloseCallback(window, on_close);
    glfwSetWindowRefreshCallback(window, on_damage);
    glfwSetFramebufferSizeCallback(window, on_resize);
}

void viewer_measure(viewer *v)
{
    if (v->canvas.desc.headless) {
        v->scale = fmaxf(fminf((float)v->height / 864, (float)v->width / 1536), v->width < 800 ? 0.8F : 1);
        return;
    }
    int width, height;
    glfwGetFramebufferSize(v->canvas.window, &width, &height);
    glfwGetWindowContentScale(v->canvas.window, &v->scale, NULL);
    /* A minimised window has no pixels; frames go on at the last size. */
    if (width > 0 && height > 0) {
        v->width = MIN(width, v->renderer->max_side);
        v->height = MIN(height, v->renderer->max_side);
    }
}

bool viewer_minimised(const viewer *v)
{
    return !v->canvas.desc.headless && glfwGetWindowAttrib(v->canvas.window, GLFW_ICONIFIED);
}

void viewer_window_place(const viewer *v, int position[2], int size[2])
{
    glfwGetWindowPos(v->canvas.window, &position[0], &position[1]);
    glfwGetWindowSize(v->canvas.window, &size[0], &size[1]);
}

void viewer_retitle(viewer *v, const char *subject)
{
    char title[256];
    TEXT_SET(title, "%s - fieldscope", subject);
    if (!v->canvas.desc.headless)
        glfwSetWindowTitle(v->canvas.window, title);
}

void viewer_toast(viewer *v, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v->toast, sizeof v->toast, format, arguments);
    va_end(arguments);
    v->toast_until = os_seconds() + TOAST_SECONDS;
    v->dirty = true;
}

bool viewer_needs_draw(viewer *v)
{
    if (v->toast[0] && os_seconds() > v->toast_until) {
        v->toast[0] = '\0';
        v->dirty = true;
    }
    return v->dirty;
}
