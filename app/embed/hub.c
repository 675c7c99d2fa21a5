#include "hub.h"

#include "base/handles.h"
#include "base/os.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* With no frame from the host for this long, the hub answers the mouse by itself. */
#define IDLE_SECONDS 0.05
#define REMOTE_SECONDS 0.02 /* between looks at whether watchers have waited too long */
#define EXIT_WAIT_SECONDS 2

static struct {
    os_mutex turn; /* held by the one caller that has the hub's attention */
    os_mutex lock; /* over everything below, and each view's `shared` */
    os_condition changed;
    os_thread *thread;
    handle_table views;
    int windows, streams;
    bool alerted;     /* by a stream */
    embedded *active; /* whose context is current */

    _Atomic(hub_job) job;
    embedded *subject;
    void *argument;
    atomic_bool stop;
    bool exited;
    bool forked; /* set only while the process has one thread */
    unsigned hooked;
} hub = {.turn = OS_MUTEX_INIT, .lock = OS_MUTEX_INIT, .changed = OS_CONDITION_INIT};

/* Nonzero while this thread holds a lock of the hub's, or is the hub. An exit from there, as from a signal
 * handler, must not wait for itself. */
static _Thread_local volatile int inside;

static void take(os_mutex *mutex)
{
    inside++;
    os_lock(mutex);
}

static void give_back(os_mutex *mutex)
{
    os_unlock(mutex);
    inside--;
}

static void activate(embedded *e)
{
    if (e == hub.active)
        return;
    if (hub.active)
        canvas_release(&hub.active->display.canvas);
    hub.active = e->viewer && canvas_activate(&e->display.canvas) ? e : NULL;
    e->unreachable =
        e->viewer && !hub.active && (canvas_loss(&e->display.canvas) || canvas_connection_lost());
}

static void publish(embedded *e)
{
    if (e->viewer) {
        e->state.served = e->display.settings.served;
        e->state.live = e->state.served || !e->display.settings.headless;
        e->state.recording = e->recording.path[0];
        e->state.unwanted = e->state.served && !e->every_frame && !e->state.recording &&
                            !stream_wants_frame(e->remote.stream);
        e->state.keep_after = e->remote.keep_after;
        e->state.input_at = e->remote.input_at;
        e->state.show_seconds = e->remote.show_seconds;
        e->state.closed = viewer_closed(e->viewer);
        e->state.lost = canvas_loss(&e->display.canvas) != NULL;
        e->state.pacer = *viewer_pacer(e->viewer);
    }
    take(&hub.lock);
    e->shared = e->state;
    give_back(&hub.lock);
}

/* Keeps a window alive between the host's calls. The host's array is out of reach, so this moves the camera
 * over the last vertices; zooming sharpens at the next show. */
static void redraw_if_idle(embedded *e)
{
    viewer *v = e->viewer;
    if (e->display.settings.headless || e->state.closed || canvas_loss(&e->display.canvas) ||
        !viewer_needs_draw(v))
        return;
    e->state.needs_data = true;
    if (viewer_closed(v)) {
        canvas_hide(&e->display.canvas);
    } else if (os_seconds() > viewer_pacer(v)->ended_at + IDLE_SECONDS) {
        activate(e);
        viewer_draw(v, &(frame_desc){.title = e->title, .subtitle = e->subtitle, .between_shows = true});
        viewer_present(v);
        e->remote.unsent = true;
    }
}

/* The same for watchers. */
static void answer_watchers(embedded *e)
{
    viewer *v = e->viewer;
    if (e->remote.fetched) {
        activate(e);
        remote_publish(&e->remote, v, e->title);
    }
    if (stream_take_input(e->remote.stream, v))
        e->remote.input_at = os_seconds();
    take(&hub.lock);
    const remote_scene scene = {e->title, e->subtitle, e->notes & NOTE_SKIPPED, e->notes & NOTE_ACTIVE};
    e->notes &= ~(unsigned)NOTE_ACTIVE;
    give_back(&hub.lock);
    e->state.needs_data = e->state.needs_data || viewer_needs_draw(v);
    if (!remote_is_neglected(&e->remote, v, &scene))
        return;
    activate(e);
    e->frame_is_for_file = false;
    if (!e->unreachable)
        remote_redraw(&e->remote, v, &scene);
}

/* Only this thread changes the table of views, so it may read it without the lock. */
static void attend_to_views(void)
{
    for (size_t i = 0; i < hub.views.capacity; i++) {
        embedded *e = hub.views.slots[i].object;
        if (!e)
            continue;
        if (e->remote.stream)
            answer_watchers(e);
        redraw_if_idle(e);
        publish(e);
    }
}

static void serve(void *unused)
{
    (void)unused;
    inside++;
    take(&hub.lock);
    while (!hub.stop) {
        const bool has_events = hub.windows > 0 && !canvas_connection_lost();
        if (!hub.job && !has_events && !hub.streams) {
            os_wait(&hub.changed, &hub.lock);
            continue;
        }
        if (!hub.job && !has_events && !hub.alerted)
            os_wait_for(&hub.changed, &hub.lock, REMOTE_SECONDS);
        const hub_job job = hub.job;
        const bool in_haste = job || hub.alerted;
        hub.alerted = false;
        give_back(&hub.lock);
        if (has_events)
            canvas_wait_events(in_haste ? 0 : IDLE_SECONDS);
        if (has_events || hub.streams)
            attend_to_views();
        if (job) {
            activate(hub.subject);
            job(hub.subject, hub.argument);
            publish(hub.subject);
        }
        take(&hub.lock);
        if (job) {
            hub.alerted = hub.alerted || hub.streams; /* it may have fetched a frame */
            hub.job = (hub_job)NULL;
            os_wake_all(&hub.changed);
        }
    }
    give_back(&hub.lock);
}

static void hear_alert(void *unused)
{
    (void)unused;
    take(&hub.lock);
    hub.alerted = true;
    os_wake_all(&hub.changed);
    if (hub.windows > 0)
        canvas_wake();
    give_back(&hub.lock);
}

fsc_status hub_open_stream(embedded *e, failure *why)
{
    TRY(stream_open(&e->remote.stream, e->state.served, (stream_alert){hear_alert}, why));
    hub.streams++;
    return FSC_OK;
}

/* With hub.turn held. */
static void submit(embedded *e, hub_job job, void *argument)
{
    take(&hub.lock);
    hub.job = job;
    hub.subject = e;
    hub.argument = argument;
    os_wake_all(&hub.changed);
    if (hub.windows > 0)
        canvas_wake();
    while (hub.job)
        os_wait(&hub.changed, &hub.lock);
    give_back(&hub.lock);
}

static embedded *find(uint64_t id)
{
    take(&hub.lock);
    embedded *e = hub_has_exited() ? NULL : handles_find(&hub.views, id);
    give_back(&hub.lock);
    return e;
}

static void close_job(embedded *e, void *unused)
{
    (void)unused;
    take(&hub.lock);
    const remote_scene last = {e->title, e->subtitle, e->notes & NOTE_SKIPPED};
    hub.windows -= e->id && !e->display.settings.headless;
    handles_remove(&hub.views, e->id);
    give_back(&hub.lock);
    recording_end(&e->recording, &e->reporter);
    e->silent = e->unreachable; /* what cannot be released then is no mistake of the host's */
    if (e->viewer && e->remote.server && !e->unreachable && stream_is_watched(e->remote.stream))
        remote_redraw(&e->remote, e->viewer, &last);
    hub.streams -= e->remote.stream != NULL;
    remote_close(&e->remote);
    viewer_close(e->viewer);
    e->viewer = NULL;
    display_close(&e->display);
    if (!e->host.callback)
        reporter_print_repeats(&e->reporter);
    hub.active = NULL;
}

static void discard(embedded *e, delivery *last)
{
    submit(e, close_job, NULL);
    delivery_prepare(last, e->id, e->host, &e->undelivered);
    free(e);
    if (hub.views.live > 0)
        return;
    take(&hub.lock);
    hub.stop = true;
    os_wake_all(&hub.changed);
    give_back(&hub.lock);
    os_thread_join(hub.thread);
    hub.thread = NULL;
    hub.stop = false;
}

/* No view can be closed from inside, but the drivers should not be shut down in the middle of a frame. */
static void stop_after_job(void)
{
    const double deadline = os_seconds() + EXIT_WAIT_SECONDS;
    while (hub.job && os_seconds() < deadline)
        os_sleep(1e-3);
    hub.stop = true;
}

static void close_all(void)
{
    if (hub.forked)
        return;
    if (inside) {
        stop_after_job();
        return;
    }
    take(&hub.turn);
    for (embedded *e; (e = handles_any(&hub.views));) {
        hub.exited = true;
        delivery last;
        discard(e, &last);
        delivery_print(&last); /* the callback's code or data may be gone by now */
    }
    give_back(&hub.turn);
}

/* Exit hooks run last-registered first, and ours must run before those of the drivers. They register theirs
 * on first use, so ours goes in again after the first open and the first frame of each kind of view. */
static void hook_exit(const embedded *e)
{
    const unsigned kind =
        1U << (e->display.settings.headless + 2 * e->has_frame + 4 * e->display.device.kind);
    if (!(hub.hooked & kind))
        os_at_exit(close_all);
    hub.hooked |= kind;
}

/* With the lock held across a fork, the child's table of views is whole. */
static void before_fork(void)
{
    take(&hub.lock);
}

static void after_fork_in_parent(void)
{
    give_back(&hub.lock);
}

static void after_fork_in_child(void)
{
    hub.forked = hub.thread || canvas_drivers_started();
    hub.turn = (os_mutex)OS_MUTEX_INIT;
    give_back(&hub.lock);
    delivery_forget_other_threads();
    /* Mesa's and NVIDIA's exit hooks wait for threads that the child lacks, and hang or crash. They cannot be
     * removed singly. */
    if (canvas_drivers_started())
        os_drop_exit_hooks();
}

static void hook_fork(void)
{
    static atomic_flag hooked = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&hooked))
        os_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

typedef struct {
    hub_job job;
    void *argument;
    delivery *diagnostics;
} wrapped_job;

static void open_job(embedded *e, void *argument)
{
    const wrapped_job *o = argument;
    o->job(e, o->argument);
    if (!e->viewer)
        return;
    hub.active = e;
    take(&hub.lock);
    e->id = handles_add(&hub.views, e);
    hub.windows += e->id && !e->display.settings.headless;
    give_back(&hub.lock);
    if (e->id)
        delivery_prepare(o->diagnostics, e->id, e->host, &e->undelivered);
}

uint64_t hub_open(hub_job job, void *argument)
{
    if (hub.forked)
        return 0;
    hook_fork();
    embedded *e = calloc(1, sizeof *e);
    delivery diagnostics = {0};
    uint64_t id = 0;
    take(&hub.turn);
    if (e && !hub.thread)
        hub.thread = os_thread_start(serve, NULL);
    if (e && hub.thread) {
        submit(e, open_job, &(wrapped_job){job, argument, &diagnostics});
        if ((id = e->id) != 0)
            hook_exit(e);
        else
            discard(e, &diagnostics);
    } else {
        free(e);
    }
    give_back(&hub.turn);
    delivery_make(&diagnostics);
    return id;
}

bool hub_close(uint64_t id)
{
    if (hub.forked)
        return false;
    if (inside) /* an exit hook of the host's */
        return true;
    delivery diagnostics = {0};
    take(&hub.turn);
    embedded *e = find(id);
    const bool found = e != NULL;
    if (found)
        discard(e, &diagnostics);
    give_back(&hub.turn);
    delivery_make(&diagnostics);
    delivery_end(id);
    return found;
}

static void run_job(embedded *e, void *argument)
{
    const wrapped_job *o = argument;
    o->job(e, o->argument);
    delivery_prepare(o->diagnostics, e->id, e->host, &e->undelivered);
}

/* A call from within the view's own callback. Its failure must not call that again, without end, nor hide
 * the status of the call that is being explained. */
static void run_nested_job(embedded *e, void *argument)
{
    const wrapped_job *o = argument;
    const fsc_status status = e->state.status;
    char message[sizeof e->message];
    memcpy(message, e->message, sizeof message);
    e->muted = true;
    o->job(e, o->argument);
    e->muted = false;
    e->state.status = status;
    memcpy(e->message, message, sizeof message);
}

bool hub_run(uint64_t id, hub_job job, void *argument)
{
    if (hub.forked)
        return false;
    delivery diagnostics = {0};
    const hub_job wrapper = delivery_is_calling(id) ? run_nested_job : run_job;
    take(&hub.turn);
    embedded *e = find(id);
    if (e) {
        submit(e, wrapper, &(wrapped_job){job, argument, &diagnostics});
        hook_exit(e);
    }
    give_back(&hub.turn);
    delivery_make(&diagnostics);
    return e != NULL;
}

bool hub_peek(uint64_t id, view_state *out)
{
    take(&hub.lock);
    const embedded *e = hub.forked ? NULL : handles_find(&hub.views, id);
    if (e) {
        *out = e->shared;
        out->notes = e->notes;
        out->skips = e->skips;
    }
    give_back(&hub.lock);
    return e != NULL;
}

bool hub_with_dashboard(uint64_t id, dashboard_job job, void *argument)
{
    take(&hub.lock);
    const embedded *e = hub.forked ? NULL : handles_find(&hub.views, id);
    if (e)
        job(viewer_dashboard(e->viewer), argument);
    give_back(&hub.lock);
    return e != NULL;
}

void hub_note(uint64_t id, unsigned set, unsigned clear)
{
    take(&hub.lock);
    embedded *e = handles_find(&hub.views, id);
    if (e) {
        e->notes = (e->notes & ~clear) | set;
        e->skips = clear & NOTE_SKIPPED ? 0 : e->skips + ((set & NOTE_SKIPPED) != 0);
    }
    give_back(&hub.lock);
}

bool hub_has_exited(void)
{
    return hub.thread ? !os_thread_alive(hub.thread) : hub.exited;
}

bool hub_forked(void)
{
    return hub.forked;
}

bool hub_inherited(uint64_t id, recipient *out)
{
    const embedded *e = hub.forked ? handles_find(&hub.views, id) : NULL;
    if (e)
        *out = e->host;
    return e != NULL;
}
