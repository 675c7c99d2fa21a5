/* An embedded view's watchers, in browsers or at the end of links. All of this runs on the hub's thread. */
#ifndef FSC_REMOTE_H
#define FSC_REMOTE_H

#include "serve/server.h"

/* Zeroed, the view has no watchers and never had. */
typedef struct {
    stream *stream;
    server *server;
    bool unsent;          /* the last vertices have not been published */
    bool fetched;         /* for remote_publish */
    double shown_at;      /* when the last show that was not skipped ended */
    double show_seconds;  /* from one of the host's shows to the next, GPU work included */
    double input_at;      /* when a watcher last did something */
    bool said_stale;      /* the last frame says that a show was skipped */
    double waiting_since; /* for a show to answer the watchers; 0 if they want nothing */
    double keep_after;    /* the time from which a show that nobody wants is kept for later watchers */
} remote;

typedef struct {
    const char *title, *subtitle;
    bool stale;       /* the last show was skipped */
    bool host_active; /* it has offered an array since the last call */
} remote_scene;

void remote_close(remote *r);
/* After a show's draw: fetches it if anybody has room for it. The host need not wait for the rest. */
fsc_status remote_fetch(remote *r, viewer *v);
void remote_publish(remote *r, viewer *v, const char *title);
/* A show that nobody wants: its vertices are written, for whoever comes later, and nothing is drawn. */
fsc_status remote_keep(remote *r, viewer *v, const pane_input *inputs);
/* Whether watchers have waited too long for a show, so that remote_redraw must answer them. */
bool remote_is_neglected(remote *r, viewer *v, const remote_scene *s);
void remote_redraw(remote *r, viewer *v, const remote_scene *s);

#endif
