#include "controls.h"

#include "console.h"
#include "steering.h"

#define MOST_STEPS_PER_FRAME 100000

const char controls_question[] =
    "illegal-address makes a real wild write on the GPU. It ends this run's CUDA work, and can hang the "
    "GPU's drawing, for other programs too. Press Y to make it, or any other key not to.";

const help_line controls_help[] = {{".", "one step"},
                                   {"+ -", "more or fewer steps a frame"},
                                   {"R", "reset the field"},
                                   {"N", "next field"},
                                   {"Tab", "next quantity"},
                                   {"Shift drag", "paint; B makes a plain drag paint"},
                                   {"[ ]", "previous or next slice or file"},
                                   {"K", "save a checkpoint"},
                                   {"F", "the fault panel"},
                                   {"1-9, 0", "toggle a fault; clear them all"},
                                   {0}};

/* Keys arrive inside GLFW's callbacks, where contexts may not be made or destroyed, so they wait in line. */
bool controls_hear_key(void *user, int key)
{
    controls *c = user;
    /* Esc closes the panel, if it will be open by the time that this key's turn comes. */
    bool panel = c->panel;
    for (size_t i = 0; i < c->key_count; i++)
        panel = panel != (c->keys[i] == 'f');
    const bool answers = c->asking && c->key_count == 0;
    key = key == KEY_ESCAPE && panel && !answers ? 'f' : key;
    if (c->key_count < COUNT(c->keys))
        c->keys[c->key_count++] = key;
    /* In a series these go through the files, and so must not move a slice too. */
    const dataset *d = c->faults->subject ? subject_dataset(c->faults->subject) : NULL;
    const bool turns_page = key == '[' || key == ']' || key == KEY_PAGE_UP || key == KEY_PAGE_DOWN;
    return key == 'f' || answers || (turns_page && d && dataset_describe(d).is_series) ||
           (panel && (key == KEY_UP || key == KEY_DOWN || key == KEY_ENTER));
}

static void tell(controls *c, fsc_status status, const failure *why)
{
    if (status != FSC_OK && why->text[0]) {
        complain(0, "%s", why->text);
        viewer_toast(c->faults->viewer, "%s", why->text);
    }
}

static void toggle_fault(controls *c, rule_id fault)
{
    fault_board *b = c->faults;
    const char *blocker = fault_blocker(b, fault);
    b->chosen = fault;
    c->asking = !blocker && fault == RULE_ILLEGAL_ADDRESS && !lab_is_on(b->lab, fault);
    if (blocker)
        viewer_toast(b->viewer, "%s %s", fsc_rule_at(fault)->name, blocker);
    else if (c->asking)
        complain(0, "%s", controls_question);
    else
        fault_switch(b, fault, !lab_is_on(b->lab, fault));
}

static void hear_answer(controls *c, int key)
{
    c->asking = false;
    if (key == 'y')
        fault_switch(c->faults, RULE_ILLEGAL_ADDRESS, true);
}

static void next_field(controls *c)
{
    failure why;
    /* The checkpoints at intervals are only of what is shown. */
    if (subject_is_first(c->faults->subject) && *c->outputs->settings->checkpoint)
        outputs_checkpoint_now(c->outputs, &why);
    tell(c, subject_next_field(c->faults->subject, &why), &why);
}

static void act_on_field(controls *c, simulation *s, int key)
{
    viewer *v = c->faults->viewer;
    const long long speed = simulation_describe(s).steps_per_frame;
    failure why;
    if (key == '.') {
        viewer_set_paused(v, true);
        c->wants_step = true;
    } else if (key == '+' || key == '=') {
        simulation_set_steps_per_frame(s, MAX(MIN(2 * speed, MOST_STEPS_PER_FRAME), MAX(speed, 1)));
    } else if (key == '-') {
        simulation_set_steps_per_frame(s, MAX(speed / 2, 1));
    } else if (key == 'r') {
        tell(c, subject_reset(c->faults->subject, &why), &why);
    } else if (key == KEY_TAB) {
        subject_show_next_quantity(c->faults->subject);
    } else if (key == 'k') {
        outputs_checkpoint_now(c->outputs, &why);
        viewer_toast(v, "%s", why.text);
    }
}

static void act_on_data(controls *c, const dataset *d, int key)
{
    viewer *v = c->faults->viewer;
    failure why;
    const dataset_info info = dataset_describe(d);
    const int move = key == ']' || key == KEY_RIGHT || key == '.' ? 1
                     : key == '[' || key == KEY_LEFT              ? -1
                     : key == KEY_PAGE_DOWN                       ? 10
                     : key == KEY_PAGE_UP                         ? -10
                                                                  : 0;
    if (key == 'k' || key == 'r' || key == KEY_TAB)
        viewer_toast(v, "that key is for a computed field, and this is data");
    if (!move || (!info.is_series && mode_is_3d(pane_look(viewer_pane(v)).mode)))
        return;
    if (subject_is_playing(c->faults->subject))
        viewer_set_paused(v, true);
    /* A file that cannot be shown is passed over. */
    const int first = CLAMP(info.place + move, 0, info.places - 1), direction = move > 0 ? 1 : -1;
    for (int place = first; place >= 0 && place < info.places; place += direction) {
        const fsc_status status = subject_move(c->faults->subject, place, &why);
        tell(c, status, &why);
        if (status == FSC_OK || !why.text[0])
            break;
    }
}

static void act(controls *c, int key)
{
    fault_board *b = c->faults;
    if (c->asking)
        hear_answer(c, key);
    else if (key == 'f')
        c->panel = !c->panel;
    else if (c->panel && (key == KEY_UP || key == KEY_DOWN))
        b->chosen =
            fault_at((fault_place(b->chosen) + (key == KEY_DOWN ? 1 : FAULT_COUNT - 1)) % FAULT_COUNT);
    else if (b->journal->lost)
        c->wants_restart = c->wants_restart || key == 'r';
    else if (c->panel && key == KEY_ENTER)
        toggle_fault(c, b->chosen);
    else if (key >= '1' && key < '1' + KEYED_FAULTS)
        toggle_fault(c, (rule_id)(key - '1'));
    else if (key == '0')
        faults_clear(b);
    else if (key == 'n')
        next_field(c);
    else if (subject_simulation(b->subject))
        act_on_field(c, subject_simulation(b->subject), key);
    else
        act_on_data(c, subject_dataset(b->subject), key);
}

void controls_steer(controls *c)
{
    if (!c->faults->journal->lost)
        steering_exchange(viewer_dashboard(c->faults->viewer), c->faults->subject, &c->steered);
}

void controls_act(controls *c)
{
    controls_steer(c);
    /* One step or one toggle a frame, so that each is seen even when keys come faster than frames. */
    size_t done = 0;
    while (done < c->key_count) {
        const int key = c->keys[done++];
        act(c, key);
        if (c->wants_step || key == KEY_ENTER || key == 'y' || (key >= '0' && key <= '9'))
            break;
    }
    c->key_count -= done;
    memmove(c->keys, c->keys + done, c->key_count * sizeof c->keys[0]);
    if (done > 0)
        viewer_invalidate(c->faults->viewer);
}
