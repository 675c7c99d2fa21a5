/* What a viewer draws with: a window or headless context, a renderer, the device, and the one vertex buffer
 * that the two share. Its owner lends the device to simulations and panes, and closes them first. */
#ifndef FSC_DISPLAY_H
#define FSC_DISPLAY_H

#include "device/device.h"
#include "render/renderer.h"

#define DEFAULT_WIDTH 1280
#define DEFAULT_HEIGHT 720
#define MAX_PICTURE_SIDE 16384

typedef struct {
    bool headless, vsync;
    bool served; /* headless, and browsers will choose the size */
    int size[2]; /* pixels; 0 for the default */
    bool has_position;
    int position[2];
    int detail; /* vertices along a side of the surface; 0 to suit the renderer */
    /* `graphics` may be the default, and `d3d_device` is filled in. `on_event` also hears "destroy-context".
     */
    device_settings device;
} display_settings;

/* Read-only outside display.c, and it must not be moved. */
typedef struct {
    display_settings settings; /* with the size and the detail filled in */
    reporter *reporter;
    canvas canvas;
    renderer *renderer;
    device device;
    fsc_buffer buffer;
    size_t capacity; /* in vertices */
    void *mapped;    /* NULL while the renderer has the buffer */
} display;

/* Takes the best path. A failure has been reported, and leaves nothing to close. */
fsc_status display_open(display *d, const display_settings *settings, const char *title, reporter *r);
void display_close(display *d); /* in the contract's order; accepts a zeroed one */

/* Reports a window that is lost. The device and the picture off screen outlive it. */
fsc_status display_check_window(const display *d);

/* To change device. A display can set its path aside and open another, and close either. */
typedef struct {
    device device;
    fsc_buffer buffer;
} display_path;
void display_swap_path(display *d, display_path *aside);
fsc_status display_open_path(display *d, int ordinal); /* close it even after a failure */
void display_close_path(display *d);

/* Each does nothing if the buffer is in that state already. */
fsc_status display_map(display *d, size_t vertex_count);
fsc_status display_unmap(display *d);

#endif
