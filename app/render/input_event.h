/* Everything that a user does to a view. A window sends these, and so can anything else. */
#ifndef FSC_INPUT_EVENT_H
#define FSC_INPUT_EVENT_H

#include <stdbool.h>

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
    KEY_PAGE_DOWN,
    KEY_BACKSPACE,
    KEY_LAST = KEY_BACKSPACE
};

typedef enum { BUTTON_NONE, BUTTON_LEFT, BUTTON_OTHER } pointer_button;

typedef enum {
    INPUT_KEY,   /* key */
    INPUT_MOVE,  /* pixel */
    INPUT_PRESS, /* button, shift */
    INPUT_RELEASE,
    INPUT_SCROLL, /* turns */
    INPUT_LEAVE,  /* the pointer has left the picture */
    INPUT_RESIZE, /* size, scale */
    INPUT_MINIMISE,
    INPUT_RESTORE,
    INPUT_EXPOSE, /* the picture must be shown again */
    INPUT_CLOSE
} input_kind;

typedef struct {
    input_kind kind;
    int key;
    double pixel[2]; /* from the picture's top left corner; a pixel's centre is at a half */
    pointer_button button;
    bool shift;
    double turns; /* of the wheel, away from the user */
    int size[2];  /* pixels */
    float scale;  /* of text; 0 to suit the size */
} input_event;

typedef void (*input_listener)(void *user, const input_event *event);

#endif
