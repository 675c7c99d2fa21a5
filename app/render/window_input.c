/* GLFW's callbacks, as input events. */
#include "canvas.h"

#include <ctype.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

static void send_event(GLFWwindow *window, input_event event)
{
    const canvas *c = glfwGetWindowUserPointer(window);
    if (c->listener)
        c->listener(c->user, &event);
}

/* Letters come as characters, so that they follow the keyboard's layout. */
static void on_character(GLFWwindow *window, unsigned character)
{
    if (character < 128)
        send_event(window, (input_event){INPUT_KEY, .key = tolower((int)character)});
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    (void)modifiers;
    static const int keys[][2] = {{GLFW_KEY_UP, KEY_UP},
                                  {GLFW_KEY_DOWN, KEY_DOWN},
                                  {GLFW_KEY_LEFT, KEY_LEFT},
                                  {GLFW_KEY_RIGHT, KEY_RIGHT},
                                  {GLFW_KEY_ENTER, KEY_ENTER},
                                  {GLFW_KEY_KP_ENTER, KEY_ENTER},
                                  {GLFW_KEY_TAB, KEY_TAB},
                                  {GLFW_KEY_ESCAPE, KEY_ESCAPE},
                                  {GLFW_KEY_HOME, KEY_HOME},
                                  {GLFW_KEY_PAGE_UP, KEY_PAGE_UP},
                                  {GLFW_KEY_PAGE_DOWN, KEY_PAGE_DOWN},
                                  {GLFW_KEY_BACKSPACE, KEY_BACKSPACE}};
    for (size_t i = 0; i < COUNT(keys) && action != GLFW_RELEASE; i++)
        if (keys[i][0] == key)
            send_event(window, (input_event){INPUT_KEY, .key = keys[i][1]});
}

static void on_move(GLFWwindow *window, double x, double y)
{
    const canvas *c = glfwGetWindowUserPointer(window);
    send_event(window, (input_event){INPUT_MOVE, .pixel = {(x + 0.5) * c->density, (y + 0.5) * c->density}});
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    send_event(window, (input_event){action == GLFW_PRESS ? INPUT_PRESS : INPUT_RELEASE,
                                     .button = button == GLFW_MOUSE_BUTTON_LEFT ? BUTTON_LEFT : BUTTON_OTHER,
                                     .shift = modifiers & GLFW_MOD_SHIFT});
}

static void on_scroll(GLFWwindow *window, double across, double along)
{
    (void)across;
    send_event(window, (input_event){INPUT_SCROLL, .turns = along});
}

static void on_enter(GLFWwindow *window, int entered)
{
    if (!entered)
        send_event(window, (input_event){INPUT_LEAVE});
}

static void on_close(GLFWwindow *window)
{
    send_event(window, (input_event){INPUT_CLOSE});
}

static void on_expose(GLFWwindow *window)
{
    send_event(window, (input_event){INPUT_EXPOSE});
}

static void on_minimise(GLFWwindow *window, int minimised)
{
    send_event(window, (input_event){minimised ? INPUT_MINIMISE : INPUT_RESTORE});
}

static void send_size(GLFWwindow *window)
{
    canvas *c = glfwGetWindowUserPointer(window);
    input_event event = {INPUT_RESIZE};
    int width;
    glfwGetFramebufferSize(window, &event.size[0], &event.size[1]);
    glfwGetWindowContentScale(window, &event.scale, NULL);
    glfwGetWindowSize(window, &width, NULL);
    c->density = width > 0 ? (double)event.size[0] / width : 1;
    send_event(window, event);
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    (void)width;
    (void)height;
    send_size(window);
}

static void on_rescale(GLFWwindow *window, float across, float down)
{
    (void)across;
    (void)down;
    send_size(window);
}

void canvas_listen(canvas *c, input_listener listener, void *user)
{
    GLFWwindow *window = c->window;
    c->listener = listener;
    c->user = user;
    if (c->desc.headless || !listener)
        return;
    glfwSetWindowUserPointer(window, c);
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_move);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_scroll);
    glfwSetCursorEnterCallback(window, on_enter);
    glfwSetWindowCloseCallback(window, on_close);
    glfwSetWindowRefreshCallback(window, on_expose);
    glfwSetWindowIconifyCallback(window, on_minimise);
    glfwSetFramebufferSizeCallback(window, on_resize);
    glfwSetWindowContentScaleCallback(window, on_rescale);
    send_size(window);
}
