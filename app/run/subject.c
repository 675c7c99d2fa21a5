#include "subject.h"

#include "console.h"
#include "suggestions.h"

#include <stdlib.h>

struct subject {
    const run_settings *settings;
    journal *journal;
    viewer *viewer;
    content *now;
    int tried;         /* the place of the last that N went to, whether or not it could start */
    int first_builtin; /* the first source's place among the built-in fields, or -1 */
    int count;
    content all[]; /* the source that was asked for, then the built-in fields that follow it */
};

static void print_warnings(const equation *e)
{
    for (const char *line = e->info.warnings, *end; (end = strchr(line, '\n')); line = end + 1)
        complain(0, "%.*s", (int)(end - line), line);
}

static fsc_status start_content(content *c, const device *d, failure *why)
{
    const fsc_status status = content_start(c, d, why);
    if (c->simulation)
        print_warnings(simulation_describe(c->simulation).equation);
    return status;
}

static int place_among_builtins(const simulation *s)
{
    const equation *e = s ? simulation_describe(s).equation : NULL;
    for (int i = 0; e && e->builtin && builtin_fields[i].name; i++)
        if (strcmp(builtin_fields[i].name, e->name) == 0)
            return i;
    return -1;
}

static void print_loss(float_loss loss, const char *file, const char *destination)
{
    if (loss.pages)
        complain(0, "%s has %zu pages of another size or type than its first, which are left out", file,
                 loss.pages);
    if (loss.overflowed)
        complain(0, "%zu values in %s are too large for float32, and become infinity in %s", loss.overflowed,
                 file, destination);
    if (loss.coarse)
        complain(
            0, "%s has detail that float32 cannot hold, which is lost in %s; subtract its mean, or scale it",
            file, destination);
}

fsc_status subject_load(const run_settings *settings, const spec_list *data_files, journal *j, subject **out,
                        failure *why)
{
    int builtins = 0;
    while (builtin_fields[builtins].name)
        builtins++;
    subject *s = *out = calloc(1, sizeof *s + (size_t)(builtins + 1) * sizeof(content));
    if (!s)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left");
    s->settings = settings;
    s->journal = j;
    s->now = s->all;
    s->count = builtins + 1;
    const fsc_status status = content_load(s->now, settings, data_files, why);
    if (status != FSC_OK) {
        subject_close(s);
        *out = NULL;
        return status;
    }
    s->first_builtin = place_among_builtins(s->now->simulation);
    s->count -= s->first_builtin >= 0;
    const output_settings *o = &settings->outputs;
    for (int i = 0; i < settings->simulation.starts.count; i++)
        print_loss(simulation_describe(s->now->simulation).start_losses[i],
                   settings->simulation.starts.items[i].file, "a field");
    if (s->now->simulation)
        print_loss(simulation_describe(s->now->simulation).loss, settings->simulation.init,
                   "a field's state");
    for (int i = 0; i < MOST_PANES && s->now->datasets[i]; i++) {
        const dataset_info info = dataset_describe(s->now->datasets[i]);
        const bool dumped = i == 0 && (*o->field || *o->shown || *o->vertices);
        print_loss(dumped ? info.loss : (float_loss){.pages = info.loss.pages}, info.name, "a dump");
    }
    return FSC_OK;
}

static void forget_old_state(subject *s)
{
    s->now->errors.crash.text[0] = '\0';
    journal_dismiss(s->journal, RULE_NON_FINITE);
    viewer_invalidate(s->viewer);
}

/* The viewer has the right number of panes. */
static void set_up_viewer(subject *s)
{
    for (int i = 0; i < s->now->pane_count; i++)
        pane_set_look(viewer_panes(s->viewer)->panes[i], &s->now->looks[i]);
    viewer_allow_painting(s->viewer, s->now->simulation != NULL);
    canvas_set_title(&viewer_display(s->viewer)->canvas, subject_title(s));
    journal_dismiss(s->journal, RULE_NON_FINITE);
    viewer_invalidate(s->viewer);
}

fsc_status subject_start(subject *s, viewer *v, failure *why)
{
    s->viewer = v;
    TRY(start_content(s->now, &viewer_display(v)->device, why));
    TRY(content_suit_view(s->now, s->now->looks[0].mode, why));
    TRY(viewer_set_pane_count(v, s->now->pane_count, s->now->looks));
    set_up_viewer(s);
    return FSC_OK;
}

void subject_close(subject *s)
{
    for (int i = 0; s && i < s->count; i++)
        content_close(&s->all[i]);
    free(s);
}

simulation *subject_simulation(const subject *s)
{
    return s->now->simulation;
}

dataset *subject_dataset(const subject *s)
{
    return content_leading_dataset(s->now);
}

const char *subject_name(const subject *s)
{
    return s->now->simulation ? simulation_describe(s->now->simulation).equation->name
                              : dataset_describe(s->now->datasets[0]).name;
}

const char *subject_title(const subject *s)
{
    if (!s->now->datasets[1])
        return subject_name(s);
    const char *name = path_last_part(s->settings->simulation.source);
    return s->settings->panes.of_files || dataset_describe(subject_dataset(s)).is_series ? "fieldscope"
                                                                                         : name;
}

void subject_describe(const subject *s, char *text, size_t size)
{
    if (!s->now->simulation) {
        const dataset_info info = dataset_describe(subject_dataset(s));
        text_format(text, size, "%d x %d", info.width, info.height);
        for (int i = 0; i < MOST_PANES && s->now->datasets[i]; i++) {
            const dataset_info own = dataset_describe(s->now->datasets[i]);
            if (own.width != info.width || own.height != info.height)
                text_format(text, size, "of several sizes");
        }
        if (s->now->kinds[0] == FSC_KIND_POINTS)
            text_format(text, size, "points");
        if (info.slices > 1 && mode_is_3d(pane_look(viewer_pane(s->viewer)).mode))
            text_append(text, size, " x %d", info.slices);
        else if (info.slices > 1)
            text_append(text, size, "  slice %d (0 to %d)", info.slice, info.slices - 1);
        if (info.is_series)
            text_append(text, size, "  file %d of %d", info.place + 1, info.places);
        return;
    }
    const simulation_info info = simulation_describe(s->now->simulation);
    const bool tiled = s->now->pane_count > 1;
    const source whole = simulation_source(s->now->simulation);
    text_format(text, size, "%s%s%s  step %lld  %lld step%s a frame",
                tiled ? "" : equation_quantity_name(&info.equation->info, info.settings.shown),
                tiled ? "" : "  ", source_spell_size(&whole).text, info.field.step, info.steps_per_frame,
                info.steps_per_frame == 1 ? "" : "s");
}

static const char *title_of_part(const subject *s, int index)
{
    const content *c = s->now;
    if (s->settings->panes.count < 2 || c->pane_count == 1)
        return "";
    if (c->simulation)
        return equation_quantity_name(&simulation_describe(c->simulation).equation->info,
                                      content_quantity(c, index));
    /* Files of one name are often told apart by their folders. */
    const dataset_info info = dataset_describe(c->datasets[index]);
    return info.is_series ? s->settings->panes.of_files ? info.spec : info.name
                          : s->settings->panes.names[index];
}

pane_input subject_pane_input(const subject *s, int index)
{
    pane_input in = content_input(s->now, index, pane_look(viewer_pane(s->viewer)).mode);
    if (!s->now->simulation)
        in.clock = (double)s->journal->frame;
    return in;
}

/* A view that there is no room for gives way to the flat one. */
static void suit_view(const subject *s)
{
    pane *first = viewer_pane(s->viewer);
    look l = pane_look(first);
    failure why;
    if (content_suit_view(s->now, l.mode, &why) == FSC_OK)
        return;
    viewer_toast(s->viewer, "%s", why.text);
    l.mode = FSC_VIEW_FLAT;
    pane_set_look(first, &l);
    content_suit_view(s->now, l.mode, &why);
}

void subject_fill_panes(const subject *s, pane_input inputs[MOST_PANES])
{
    suit_view(s);
    for (int i = 0; i < s->now->pane_count; i++) {
        const fsc_kind kind = s->now->kinds[i];
        const char *name = title_of_part(s, s->now->part_of[i]);
        const char *aspect = kind == FSC_KIND_MAGNITUDE ? "magnitude" : kind == FSC_KIND_PHASE ? "phase" : "";
        char title[PANE_TITLE_SIZE];
        TEXT_SET(title, "%s%s%s", name, *name && *aspect ? ", " : "", aspect);
        pane_set_title(viewer_panes(s->viewer)->panes[i], title);
        inputs[i] = subject_pane_input(s, i);
    }
}

bool subject_has_moving_tracers(const subject *s)
{
    return !s->now->simulation && pane_tracers(viewer_pane(s->viewer))->drawn;
}

long long subject_steps_per_frame(const subject *s)
{
    return s->now->simulation ? simulation_describe(s->now->simulation).steps_per_frame : 0;
}

bool subject_is_first(const subject *s)
{
    return s->now == s->all;
}

simulation *subject_first_simulation(const subject *s)
{
    return s->all[0].simulation;
}

dataset *subject_first_dataset(const subject *s)
{
    return s->all[0].datasets[0];
}

static void settings_for_builtin(const run_settings *first, const char *name, run_settings *out)
{
    run_settings_init(out);
    TEXT_SET(out->simulation.source, "%s", name);
    equation *e = NULL;
    if (equation_open_builtin(name, &e, &(failure){""}) == FSC_OK &&
        e->info.is_3d == (first->simulation.size[2] > 0))
        memcpy(out->simulation.size, first->simulation.size, sizeof out->simulation.size);
    equation_close(e);
    out->simulation.boundary = first->simulation.boundary;
    out->simulation.seed = first->simulation.seed;
    out->look.look.light = first->look.look.light;
}

static fsc_status start_builtin(subject *s, int place, failure *why)
{
    const int builtins = s->count - (s->first_builtin < 0);
    run_settings settings;
    settings_for_builtin(s->settings, builtin_fields[(s->first_builtin + place) % builtins].name, &settings);
    fsc_status status = content_load(&s->all[place], &settings, NULL, why);
    if (status == FSC_OK)
        status = start_content(&s->all[place], &viewer_display(s->viewer)->device, why);
    if (status != FSC_OK)
        content_close(&s->all[place]);
    return status;
}

fsc_status subject_next_field(subject *s, failure *why)
{
    s->tried = (s->tried + 1) % s->count;
    content *next = &s->all[s->tried];
    if (next->pane_count == 0)
        TRY(start_builtin(s, s->tried, why));
    for (int i = 0; i < s->now->pane_count; i++)
        s->now->looks[i] = pane_look(viewer_panes(s->viewer)->panes[i]);
    why->text[0] = '\0';
    TRY(viewer_set_pane_count(s->viewer, next->pane_count, next->looks));
    s->now = next;
    set_up_viewer(s);
    return FSC_OK;
}

bool subject_is_playing(const subject *s)
{
    return !s->now->simulation && s->settings->play;
}

fsc_status subject_move(subject *s, int place, failure *why)
{
    TRY(content_move(s->now, place, why));
    if (dataset_describe(subject_dataset(s)).is_series)
        canvas_set_title(&viewer_display(s->viewer)->canvas, subject_title(s));
    return FSC_OK;
}

void subject_show_next_quantity(subject *s)
{
    const equation *e = simulation_describe(s->now->simulation).equation;
    const int index = MAX(viewer_pointed_pane(s->viewer), 0), before = content_quantity(s->now, index);
    const int next = (before + 1) % equation_quantity_count(&e->info);
    pane *p = viewer_panes(s->viewer)->panes[index];
    look l = pane_look(p);
    content_show(s->now, index, next);
    suggestions_follow(e, before, next, subject_is_first(s) ? &s->settings->look : &(look_choices){0}, &l);
    pane_set_look(p, &l);
}

void subject_paint(subject *s)
{
    brush_stroke stroke;
    if (!viewer_take_stroke(s->viewer, &stroke))
        return;
    const int first = content_quantity(s->now, 0);
    simulation_show(s->now->simulation, content_quantity(s->now, stroke.pane)); /* which the brush goes by */
    simulation_paint(s->now->simulation, stroke.layer, stroke.from, stroke.to, stroke.radius, stroke.ink);
    simulation_show(s->now->simulation, first);
}

fsc_status subject_reset(subject *s, failure *why)
{
    forget_old_state(s);
    return simulation_reset(s->now->simulation, why);
}

fsc_status subject_roll_back(subject *s, failure *why)
{
    forget_old_state(s);
    return simulation_roll_back(s->now->simulation, why);
}

const equation_errors *subject_errors(const subject *s)
{
    return &s->now->errors;
}

static fsc_status take_equation(subject *s, equation *next, failure *why)
{
    look_choices unused;
    bool kept_state;
    TRY(suggestions_read(next, 0, &unused, why));
    TRY(simulation_replace_equation(s->now->simulation, next, &kept_state, why));
    if (s->now->errors.crash.text[0])
        viewer_set_paused(s->viewer, false);
    if (!kept_state)
        forget_old_state(s);
    s->now->errors.reload.text[0] = s->now->errors.crash.text[0] = '\0';
    viewer_toast(s->viewer, "reloaded%s",
                 kept_state ? "" : ", and reset: no channel is left of the old ones");
    print_warnings(next);
    complain(0, "reloaded %s at step %lld", next->path, simulation_describe(s->now->simulation).field.step);
    return FSC_OK;
}

void subject_follow_file(subject *s)
{
    equation *next = NULL;
    failure why;
    fsc_status status = s->now->reloader ? reloader_poll(s->now->reloader, &next, &why) : FSC_OK;
    if (next)
        status = take_equation(s, next, &why);
    if (status == FSC_OK)
        return;
    equation_close(next);
    if (why.text[0])
        complain(0, "%s", why.text);
    s->now->errors.reload = why;
    viewer_invalidate(s->viewer);
}

void subject_wait_out_crash(subject *s, bool stepped)
{
    failure why;
    if (simulation_take_crash(s->now->simulation, &why) == FSC_OK) {
        if (stepped)
            s->now->errors.crash.text[0] = '\0';
        return;
    }
    viewer_set_paused(s->viewer, true);
    if (strcmp(why.text, s->now->errors.crash.text) != 0) {
        complain(0, "%s", why.text);
        s->now->errors.crash = why;
        viewer_invalidate(s->viewer);
    }
}
