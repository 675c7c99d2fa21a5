/* The one thread that owns every embedded view's window and context. It runs while any view is open. */
#ifndef FSC_HUB_H
#define FSC_HUB_H

#include "delivery.h"
#include "pane_settings.h"
#include "recording.h"
#include "remote.h"

/* What callers note on a view, without waiting for the hub. */
enum {
    NOTE_SKIPPED = 1,   /* the last show returned without drawing */
    NOTE_REQUESTED = 2, /* the next show must draw */
    NOTE_ACTIVE = 4     /* a show was skipped since the hub last looked */
};

/* What a caller's thread may know of a view without waiting for the hub. */
typedef struct {
    bool live;                                 /* a window, or served: somebody may be looking */
    bool served, unwanted;                     /* no watcher has room for a frame */
    double keep_after, show_seconds, input_at; /* see remote.h */
    bool closed, recording;
    bool lost; /* its window is */
    unsigned notes;
    uint64_t skips;  /* shows, since the last that was drawn or kept */
    bool needs_data; /* the user has moved something since the last frame with data */
    pacer pacer;
    fsc_status status;
} view_state;

typedef struct {
    uint64_t id;
    reporter reporter;
    display display;
    viewer *viewer;
    recipient host;
    queued_diagnostic *undelivered;
    bool unreachable; /* after the loss of a window, its context cannot be made current */
    bool silent;
    bool muted;     /* the job in progress was asked for by the callback */
    unsigned notes; /* these two are under the hub's lock */
    uint64_t skips;
    bool has_frame;
    bool frame_is_for_file; /* the last draw is of the last show, and without timings or the pointer */
    bool every_frame;
    remote remote;
    host_looks looks;
    double clock; /* shows so far */
    recording recording;
    char title[128], subtitle[128];
    char message[2048]; /* the last diagnostic */
    view_state state;   /* the hub's own; `shared` is its copy for other threads */
    view_state shared;
} embedded;

/* Runs on the hub's thread with the view's context current, while the caller waits. Its diagnostics are
 * delivered after it, when the hub is free for other calls. */
typedef void (*hub_job)(embedded *e, void *argument);

/* `job` makes e->display and e->viewer, or neither. Returns the view's id, or 0. */
uint64_t hub_open(hub_job job, void *argument);
bool hub_close(uint64_t id); /* these four are false if there is no such view */
bool hub_run(uint64_t id, hub_job job, void *argument);
bool hub_peek(uint64_t id, view_state *out);
/* On the caller's thread, under the hub's lock, so the job must be brief. */
typedef void (*dashboard_job)(dashboard *d, void *argument);
bool hub_with_dashboard(uint64_t id, dashboard_job job, void *argument);
void hub_note(uint64_t id, unsigned set, unsigned clear); /* NOTE_SKIPPED also counts, and clears, `skips` */
fsc_status hub_open_stream(embedded *e, failure *why);    /* from a job; makes e->remote.stream */
bool hub_has_exited(void); /* views were closed by exit, so a later close is no mistake */

/* This process was forked from one that had started the graphics drivers, whose threads it lacks. No view
 * opens, and those that it inherited are not found, except by hub_inherited. */
bool hub_forked(void);
bool hub_inherited(uint64_t id, recipient *out);

#endif
