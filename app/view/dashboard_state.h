/* What a dashboard is, for its three files. */
#ifndef FSC_DASHBOARD_STATE_H
#define FSC_DASHBOARD_STATE_H

#include "base/os.h"
#include "dashboard.h"

typedef struct {
    slider settings;
    bool moved;
    /* As it was last drawn, or else zero. */
    pixel_box caption, track;
} slider_row;

typedef struct {
    char name[DASHBOARD_NAME_SIZE];
    history values;
} plot_row;

struct dashboard {
    os_mutex lock; /* over all the rest */
    slider_row sliders[MOST_SLIDERS];
    plot_row plots[MOST_PLOTS];
    int counts[PARTS];
    bool hidden[PARTS];
    bool changed;

    pixel_box box; /* as it was last drawn */
    int scrolled;  /* rows */
    bool reveals_chosen;
    int chosen;
    bool dragging, typing; /* in the chosen one */
    char typed[32];
};

static inline int dashboard_rows(const dashboard *d, dashboard_part part)
{
    return d->hidden[part] ? 0 : d->counts[part];
}

/* A track over two decades or more is logarithmic. */
static inline bool slider_is_logarithmic(const slider *s)
{
    return s->low > 0 && s->high >= 100 * s->low;
}

#endif
