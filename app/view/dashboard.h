/* Sliders and plots, in a column beside the panes. Any thread may make these calls. */
#ifndef FSC_DASHBOARD_H
#define FSC_DASHBOARD_H

#include "layout.h"
#include "render/input_event.h"

#define MOST_SLIDERS 32
#define MOST_PLOTS 32
#define DASHBOARD_NAME_SIZE 64

typedef struct dashboard dashboard;

typedef struct {
    char name[DASHBOARD_NAME_SIZE];
    double value;
    double low, high;   /* the ends of its track */
    double least, most; /* what may be typed; these may be infinite */
    double usual;       /* with the limits, it sets how far a key moves a small value */
} slider;

typedef enum { PART_SLIDERS, PART_PLOTS, PARTS } dashboard_part;

dashboard *dashboard_open(void);    /* NULL when out of memory */
void dashboard_close(dashboard *d); /* accepts NULL */
void dashboard_clear(dashboard *d);
void dashboard_show(dashboard *d, dashboard_part part, bool shown); /* at first both are */
bool dashboard_shows(dashboard *d, dashboard_part part);            /* even if it is empty */
bool dashboard_is_visible(dashboard *d);
bool dashboard_has_changed(dashboard *d); /* visibly, since it was drawn */

/* Each is added if its name is new. False if there is no room for it. */
bool dashboard_set_slider(dashboard *d, const slider *s);
/* An x of NaN is one more than the last. One that has gone back starts the plot again, and one that stands
 * adds nothing. */
bool dashboard_plot(dashboard *d, const char *name, double x, double value);
void dashboard_clear_plots(dashboard *d);

bool dashboard_slider_value(dashboard *d, const char *name, double *out); /* false if there is none */
/* The same, but false unless the user has changed it since the last such call. */
bool dashboard_take_change(dashboard *d, const char *name, double *out);
int dashboard_chosen(dashboard *d); /* the slider that keys act on */

/* ---- dashboard_draw.c and dashboard_input.c ---- */

void dashboard_draw(dashboard *d, const hud_layout *layout); /* call it for a frame without one too */

bool dashboard_is_typing(dashboard *d);
/* True if the event was the dashboard's. `pixel` is the pointer's, and `complaint` may get a line for the
 * user. */
bool dashboard_handle(dashboard *d, const input_event *event, const double pixel[2], failure *complaint);

#endif
