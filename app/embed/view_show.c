/* view.h: showing and holding. What can be checked is checked on the caller's thread. */
#include "base/os.h"
#include "calls.h"
#include "pane_arrays.h"

#undef fsc_view_show
#undef fsc_view_hold

/* What the functions that are not told a size may read. It stays as it is when the struct grows. */
#define FIRST_ARRAY_SIZE (offsetof(fsc_array, stream) + sizeof(void *))

#define GESTURE_SECONDS 0.25

typedef enum { STAY_NEVER, STAY_WHILE_PAUSED, STAY_UNTIL_CLOSED } stay_kind;

/* As the host passed them. */
typedef struct {
    const fsc_pane *first;
    size_t count, pane_size, array_size;
} given_panes;

typedef struct {
    int count, at; /* the second is the pane that was last looked at */
    fsc_pane panes[MOST_PANES];
    pane_arrays arrays[MOST_PANES];
    pane_input inputs[MOST_PANES];
    array_access access;
    pane_verdict last;
    int ordinal; /* of the GPU that holds the arrays, or -1 */
    char subtitle[sizeof(embedded){0}.subtitle];
    const char *where;
    stay_kind stay;
    bool may_move; /* to the array's device, since the host named none */
    bool drawn;    /* once already */
    fsc_status status;
} show_call;

static void access_job(embedded *e, void *argument)
{
    show_call *call = argument;
    const interop_cuda cuda = interop_cuda_of(e->display.device.io);
    call->access = (array_access){0};
    call->may_move = e->display.settings.device.ordinal == 0;
    if (cuda.cu)
        call->access = (array_access){true, *cuda.cu, cuda.context, e->display.device.info.device};
}

static fsc_status follow_array(embedded *e, int ordinal)
{
    if (ordinal < 0 || ordinal == e->display.device.info.device)
        return FSC_OK;
    TRY(viewer_change_device(e->viewer, ordinal));
    e->has_frame = false;
    return FSC_OK;
}

static void move_job(embedded *e, void *argument)
{
    show_call *call = argument;
    begin_call(e, call->where);
    e->state.status = call->status = follow_array(e, call->last.verdict.ordinal);
    access_job(e, call);
}

static void refuse_job(embedded *e, void *argument)
{
    const show_call *call = argument;
    fsc_interop *io = e->display.device.io;
    char which[PANE_TITLE_SIZE + 48] = "";
    if (call->count > 1)
        TEXT_SET(which, call->panes[call->at].title ? "pane %d (%.100s): " : "pane %d: ", call->at,
                 call->panes[call->at].title);
    TEXT_ADD(which, "%s", pane_arrays_name(call->last.slot));
    begin_call(e, call->where);
    if (call->last.verdict.driver_result) {
        interop_call_begin(io, call->where);
        e->state.status =
            interop_call_end(io, call->last.verdict.driver_result, "waiting for the array's stream");
    } else if (call->last.verdict.needs_cuda) {
        const obstacle *cause = &e->display.device.obstacle;
        const char *fix = cause->name
                              ? cause->cure
                              : "Leave the view's `transfer` automatic, or copy the array to the host.";
        e->state.status =
            report(&e->reporter,
                   (finding){.rule = RULE_BAD_ARRAY, .label = e->title, .where = call->where, .fix = fix},
                   "%s%s: %s", which, call->last.verdict.why.text,
                   cause->name ? cause->reason : "it was opened that way");
    } else {
        e->state.status = report(
            &e->reporter,
            (finding){.rule = RULE_BAD_ARRAY, .label = e->title, .where = call->where, .fix = call->last.fix},
            "%s%s", which, call->last.verdict.why.text);
    }
}

static fsc_status draw_and_present(embedded *e, const show_call *call, bool recorded)
{
    viewer *v = e->viewer;
    e->frame_is_for_file = recorded || (!e->state.live && !e->remote.stream);
    TRY(viewer_map_ahead(v));
    TRY(viewer_draw(v, &(frame_desc){.inputs = call->inputs,
                                     .title = e->title,
                                     .subtitle = e->subtitle,
                                     .reproducible = e->frame_is_for_file}));
    if (recorded)
        TRY(recording_add(&e->recording, v));
    if (!viewer_closed(v))
        TRY(viewer_present(v));
    return e->remote.stream ? remote_fetch(&e->remote, v) : FSC_OK;
}

/* Tracers move on with each of the host's shows, skipped ones too, and while it holds. */
static void set_clock(embedded *e, show_call *call)
{
    view_state now;
    const bool is_new = !call->drawn || call->stay == STAY_UNTIL_CLOSED;
    if (is_new && !viewer_pacer(e->viewer)->paused && hub_peek(e->id, &now))
        e->clock += (double)now.skips + 1;
    for (int i = 0; i < call->count; i++)
        call->inputs[i].clock = e->clock;
}

static bool has_moving_tracers(const viewer *v)
{
    bool any = false;
    for (int i = 0; i < viewer_panes(v)->count; i++)
        any = any || pane_tracers(viewer_panes(v)->panes[i])->drawn;
    return any && !viewer_pacer(v)->paused;
}

static fsc_status draw(embedded *e, show_call *call)
{
    viewer *v = e->viewer;
    const double start = os_seconds();
    TRY(check_reachable(e));
    TRY(follow_array(e, call->ordinal)); /* another thread's array may have moved the view meanwhile */
    TRY(host_looks_apply(&e->looks, v, call->panes, call->inputs, call->count));
    TEXT_SET(e->subtitle, "%s", call->subtitle);
    set_clock(e, call);
    if (call->stay == STAY_UNTIL_CLOSED)
        viewer_forget_frame_rate(v);
    const bool keeping = e->state.unwanted;
    /* An array that is drawn again, for the user's sake, is no new frame of the video. */
    const bool recorded =
        e->state.recording && !call->drawn && !(call->stay == STAY_NEVER && viewer_pacer(v)->paused);
    view_state before;
    if (e->state.served && hub_peek(e->id, &before)) {
        e->remote.show_seconds = (start - e->remote.shown_at) / (double)(before.skips + 1);
    }
    const fsc_status status =
        keeping ? remote_keep(&e->remote, v, call->inputs) : draw_and_present(e, call, recorded);
    hub_note(e->id, 0, NOTE_SKIPPED | NOTE_REQUESTED);
    if (!keeping)
        viewer_end_frame(v, start, 0, true);
    e->remote.shown_at = os_seconds();
    e->state.needs_data = call->stay == STAY_UNTIL_CLOSED && has_moving_tracers(v);
    e->has_frame = true;
    return status;
}

static void show_job(embedded *e, void *argument)
{
    show_call *call = argument;
    begin_call(e, call->where);
    e->state.status = call->status = draw(e, call);
    call->drawn = true;
}

/* The host always has new data. A lost window is reported by trying to draw in it. */
static bool pacer_wants_frame(const view_state *state)
{
    if (state->lost || (state->notes & NOTE_REQUESTED) || (state->recording && !state->pacer.paused))
        return true;
    if (state->unwanted)
        return !state->pacer.paused && os_seconds() >= state->keep_after;
    /* A host queues its GPU work far ahead of the clock, and a frame must wait for all of it. */
    const double queued_until = state->pacer.ended_at + (double)(state->skips + 1) * state->show_seconds;
    const double now = state->skips ? MAX(os_seconds(), queued_until) : os_seconds();
    /* So while more input is likely, it is kept from getting far ahead. */
    const bool in_use = state->served && os_seconds() < state->input_at + GESTURE_SECONDS;
    return pacer_decide(&state->pacer, true, state->needs_data || in_use, now) >= PACE_REDRAW;
}

/* A pause must hold the caller, and a failure must not be hidden by a call that returns at once. */
static bool frame_is_due(const view_state *state)
{
    return state->pacer.paused || state->status != FSC_OK || pacer_wants_frame(state);
}

bool fsc_view_due(fsc_view *view)
{
    view_state state;
    if (!hub_peek((uintptr_t)view, &state) || state.closed || frame_is_due(&state))
        return true;
    if (state.served) /* whose watchers must not take the last picture for the host's last array */
        hub_note((uintptr_t)view, NOTE_SKIPPED | NOTE_ACTIVE, 0);
    return false;
}

void fsc_view_request_frame(fsc_view *view)
{
    hub_note((uintptr_t)view, NOTE_REQUESTED, 0);
}

bool fsc_view_paused(fsc_view *view)
{
    view_state state;
    return hub_peek((uintptr_t)view, &state) && state.pacer.paused && !state.closed && !state.lost;
}

/* Draws, and then for as long as the caller is held, draws again whenever the user moves something. */
static bool draw_and_stay(uint64_t id, show_call *call)
{
    view_state state = {.needs_data = true};
    for (;;) {
        if (((state.needs_data && !state.unwanted) || state.lost) &&
            (!hub_run(id, show_job, call) || call->status != FSC_OK))
            return false;
        if (!hub_peek(id, &state))
            return false;
        const bool holding = call->stay == STAY_UNTIL_CLOSED;
        if (state.closed || !state.live ||
            !(holding || (state.pacer.paused && call->stay == STAY_WHILE_PAUSED)))
            return holding || !state.closed;
        os_sleep(SHORTEST_REST / 2);
    }
}

/* False after a diagnostic, or if the view was closed meanwhile. */
static bool acquire(uint64_t id, show_call *call)
{
    const fsc_array *array = &call->arrays[call->at].arrays[call->last.slot];
    array_verdict *verdict = &call->last.verdict;
    if (array_describe(array, verdict) && array_acquire(array, &call->access, verdict))
        return true;
    const bool elsewhere = verdict->ordinal >= 0 && verdict->ordinal != call->access.ordinal;
    if (elsewhere && call->ordinal >= 0) {
        TEXT_SET(verdict->why.text,
                 "the array is on CUDA device %d and an earlier one is on %d; copy them to one",
                 verdict->ordinal, call->ordinal);
    } else if (elsewhere && call->may_move) {
        if (!hub_run(id, move_job, call) || call->status != FSC_OK)
            return false;
        if (array_acquire(array, &call->access, verdict))
            return true;
    }
    hub_run(id, refuse_job, call);
    return false;
}

static void add_to_subtitle(show_call *call)
{
    const array_verdict *verdict = &call->last.verdict;
    char about[sizeof call->subtitle];
    short_text size = source_spell_size(&verdict->source);
    if (call->panes[call->at].kind == FSC_KIND_POINTS)
        TEXT_SET(size.text, "%d point%s", verdict->source.width, verdict->source.width == 1 ? "" : "s");
    const fsc_pane *given = &call->panes[call->at];
    const bool is_complex = given->kind == FSC_KIND_MAGNITUDE || given->kind == FSC_KIND_PHASE;
    const bool is_converted =
        given->were_integers && element_types[verdict->source.array.first.type].kind == 'f';
    TEXT_SET(about, "%s  %s%s in %s memory", size.text, is_complex ? "pairs of " : "",
             is_converted ? "integers" : verdict->type_name, verdict->memory_name);
    const bool alike = call->at == 0 || strcmp(about, call->subtitle) == 0;
    TEXT_SET(call->subtitle, "%s", alike ? about : "arrays of several sizes or kinds");
}

static bool acquire_all(uint64_t id, show_call *call)
{
    if (!hub_run(id, access_job, call))
        return false;
    call->ordinal = -1;
    for (call->at = 0; call->at < call->count; call->at++) {
        pane_input *in = &call->inputs[call->at];
        *in = (pane_input){call->panes[call->at].kind, .was_whole = call->panes[call->at].were_integers != 0};
        for (int slot = 0; slot < ARRAYS_A_PANE; slot++) {
            if (!call->arrays[call->at].given[slot])
                continue;
            call->last.slot = slot;
            if (!acquire(id, call))
                return false;
            *pane_arrays_place(in, slot) = call->last.verdict.source;
            in->count += slot < MOST_COMPONENTS;
            call->ordinal = MAX(call->ordinal, call->last.verdict.ordinal);
            if (slot == 0)
                add_to_subtitle(call);
        }
    }
    return true;
}

static bool describe_pane(const void *from, given_panes given, show_call *call)
{
    fsc_pane *p = &call->panes[call->at];
    if (copy_versioned(p, sizeof *p, from, given.pane_size))
        return pane_arrays_describe(p, given.array_size, &call->arrays[call->at], &call->last);
    call->last = (pane_verdict){.verdict.why = {"the pane sets a member that is newer than this library"}};
    return false;
}

/* Copies and checks the shapes. If that fails, the verdict says why. */
static bool describe_all(given_panes given, show_call *call)
{
    array_verdict *verdict = &call->last.verdict;
    call->count = call->at = 0;
    if (!given.first || given.count < 1 || given.count > MOST_PANES) {
        call->last = (pane_verdict){.fix = "Pass the panes and their count."};
        TEXT_SET(verdict->why.text, "a picture has 1 to %d panes, not %zu", MOST_PANES,
                 given.first ? given.count : 0);
        return false;
    }
    for (call->count = (int)given.count; call->at < call->count; call->at++)
        if (!describe_pane((const char *)given.first + (size_t)call->at * given.pane_size, given, call))
            return false;
    return true;
}

static bool show_panes(fsc_view *view, given_panes given, const char *where, stay_kind stay)
{
    const bool holding = stay == STAY_UNTIL_CLOSED;
    const uint64_t id = (uintptr_t)view;
    view_state state;
    if (!hub_peek(id, &state)) {
        report_missing(view, RULE_STALE_HANDLE, where);
        return false;
    }
    if (state.closed && state.status == FSC_OK && !(state.notes & NOTE_REQUESTED)) {
        hub_note(id, 0, NOTE_SKIPPED); /* the host learns here that the window's last frame stands */
        return holding;
    }
    show_call call; /* left unzeroed: it is large, and most calls return in the next few lines */
    call.where = where;
    call.stay = stay;
    call.drawn = false;
    const bool usable = describe_all(given, &call);
    const bool due =
        stay == STAY_NEVER && state.pacer.paused ? pacer_wants_frame(&state) : frame_is_due(&state);
    if (usable && !holding && !due) {
        if (stay != STAY_NEVER || !state.served || !state.pacer.paused) /* that is the same array again */
            hub_note(id, NOTE_SKIPPED | NOTE_ACTIVE, 0);
        return true;
    }

    if (usable)
        return acquire_all(id, &call) && draw_and_stay(id, &call);
    hub_run(id, refuse_job, &call);
    return false;
}

bool fsc_view_show_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                            size_t array_size, const char *where)
{
    return show_panes(view, (given_panes){panes, count, pane_size, array_size}, where, STAY_WHILE_PAUSED);
}

bool fsc_view_offer_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                             size_t array_size, const char *where)
{
    return show_panes(view, (given_panes){panes, count, pane_size, array_size}, where, STAY_NEVER);
}

bool fsc_view_hold_panes_at(fsc_view *view, const fsc_pane *panes, size_t count, size_t pane_size,
                            size_t array_size, const char *where)
{
    return show_panes(view, (given_panes){panes, count, pane_size, array_size}, where, STAY_UNTIL_CLOSED);
}

static bool show(fsc_view *view, const fsc_array *array, size_t size, const char *where, stay_kind stay)
{
    return show_panes(view, (given_panes){&(fsc_pane){array}, 1, sizeof(fsc_pane), size}, where, stay);
}

bool fsc_view_show_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where)
{
    return show(view, array, array_size, where, STAY_WHILE_PAUSED);
}

bool fsc_view_hold_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where)
{
    return show(view, array, array_size, where, STAY_UNTIL_CLOSED);
}

bool fsc_view_offer_at(fsc_view *view, const fsc_array *array, size_t array_size, const char *where)
{
    return show(view, array, array_size, where, STAY_NEVER);
}

bool fsc_view_show(fsc_view *view, const fsc_array *array)
{
    return show(view, array, FIRST_ARRAY_SIZE, "fsc_view_show", STAY_WHILE_PAUSED);
}

bool fsc_view_hold(fsc_view *view, const fsc_array *array)
{
    return show(view, array, FIRST_ARRAY_SIZE, "fsc_view_hold", STAY_UNTIL_CLOSED);
}

int fsc_view_show_simple(fsc_view *view, const void *data, int64_t width, int64_t height, int type,
                         int64_t row_stride, int64_t element_stride, void *stream)
{
    return fsc_view_show(
        view, &(fsc_array){data, width, height, (fsc_type)type, 0, row_stride, element_stride, stream});
}

int fsc_view_hold_simple(fsc_view *view, const void *data, int64_t width, int64_t height, int type,
                         int64_t row_stride, int64_t element_stride, void *stream)
{
    return fsc_view_hold(
        view, &(fsc_array){data, width, height, (fsc_type)type, 0, row_stride, element_stride, stream});
}
