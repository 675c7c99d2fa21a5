/* The program's own keys, and painting. */
#include "run/run.h"

#define BRUSH_SHARE 0.03 /* its radius, over the longer side of what is visible */
#define MOST_STEPS_PER_FRAME 100000

const help_line controls_help[] = {{".", "one step"},
                                   {"+ -", "more or fewer steps a frame"},
                                   {"R", "reset the field"},
                                   {"N", "next field"},
                                   {"Tab", "next quantity"},
                                   {"Up Down", "choose a parameter"},
                                   {"Left Right", "change it"},
                                   {"Shift drag", "paint; B makes a plain drag paint"},
                                   {"[ ]", "previous or next slice of 3D data"},
                                   {"K", "save a checkpoint"},
                                   {"F", "the fault panel"},
                                   {"1-9, 0", "toggle a fault; clear them all"},
                                   {0}};

/* Keys arrive inside GLFW's callbacks, where contexts may not be made or destroyed, so they wait in line. */
bool controls_hear_key(void *user, int key)
{
    run *r = user;
    /* Esc closes the panel, if it will be open by the time that this key's turn comes. */
    bool panel = r->panel;
    for (size_t i = 0; i < r->key_count; i++)
        panel = panel != (r->keys[i] == 'f');
    key = key == KEY_ESCAPE && panel ? 'f' : key;
    if (r->key_count < COUNT(r->keys))
        r->keys[r->key_count++] = key;
    return key == 'f';
}

static void tell(run *r, fsc_status status, const failure *why)
{
    if (status != FSC_OK && why->text[0]) {
        fprintf(stderr, "fieldscope: %s\n", why->text);
        viewer_toast(r->viewer, "%s", why->text);
    }
}

static void toggle_fault(run *r, rule_id fault)
{
    const char *blocker = fault_blocker(r, fault);
    r->chosen_fault = (int)fault;
    if (blocker)
        viewer_toast(r->viewer, "%s %s", fsc_rule_at(fault)->name, blocker);
    else
        fault_switch(r, fault, !r->lab.on[fault]);
}

static void clear_faults(run *r)
{
    const int chosen = r->chosen_fault;
    for (rule_id fault = 0; fault < FAULT_COUNT; fault++)
        fault_switch(r, fault, false);
    r->chosen_fault = chosen;
    if (!r->lost)
        journal_dismiss(&r->journal, -1);
}

/* Turn 0 is the source that was asked for; the other built-in fields follow it. */
static void next_field(run *r)
{
    const rule *current = r->subject->rule;
    int count = 0;
    if (r->field_turn == 0)
        r->first_builtin = -1;
    for (; builtin_fields[count].name; count++)
        if (r->field_turn == 0 && current && current->builtin &&
            strcmp(builtin_fields[count].name, current->name) == 0)
            r->first_builtin = count;
    const int own = r->first_builtin;
    const int turn = (r->field_turn + 1) % MAX(own >= 0 ? count : count + 1, 1);
    options o = r->options;
    if (o.owns_resume)
        o.resume = NULL;
    /* Coming back, take up what leaving saved; starting afresh would overwrite it. */
    if (o.checkpoint)
        o.resume = o.checkpoint, o.init = NULL, o.slice = UNSET, o.setting_count = 0;
    if (turn > 0) {
        failure unused;
        options_parse(0, NULL, &o, &unused);
        o.source = builtin_fields[own + turn < count ? own + turn : own + turn - count].name;
        memcpy(o.wanted.size, r->options.wanted.size, sizeof o.wanted.size);
        o.boundary = r->options.boundary;
        o.seed = r->options.seed;
    }
    /* The old field goes only once the new one runs. */
    failure why;
    subject *next = NULL;
    fsc_status status = subject_load(&o, &next, &why);
    if (status == FSC_OK)
        status = subject_start(next, r->viewer, &why);
    if (status == FSC_OK && r->field_turn == 0 && r->options.checkpoint)
        status = outputs_checkpoint(r, r->options.checkpoint, &why);
    tell(r, status, &why);
    subject_close(status == FSC_OK ? r->subject : next);
    if (status != FSC_OK)
        return;
    r->subject = next;
    r->field_turn = turn;
    r->reloader.error.text[0] = '\0';
    r->reloader.tried = 0;
    run_adopt_subject(r);
}

/* About a fiftieth of the value, in round numbers, so that presses step through 0.035, 0.036, 0.037. */
static void nudge_parameter(run *r, int direction)
{
    const rule_param *param = &r->subject->rule->info.params[r->chosen_param];
    float *value = &r->subject->field.pass.params[r->chosen_param];
    const double span = isfinite(param->high - param->low) ? param->high - param->low : 1;
    const double size = fmax(fabs(*value * (1 + 1e-4 * direction * (*value < 0 ? -1 : 1))),
                             param->value != 0 ? fabsf(param->value) / 10 : span / 10);
    const double unit = pow(10, floor(log10(size)) - 1);
    const double stepped =
        unit * (direction > 0 ? floor(*value / unit + 1.001) : ceil(*value / unit - 1.001));
    *value = (float)CLAMP(stepped, param->low, param->high);
}

static void save_checkpoint(run *r)
{
    char unused[64];
    failure why;
    output_unused_name("fieldscope-", ".npz", unused, sizeof unused);
    const char *path = r->options.checkpoint && r->field_turn == 0 ? r->options.checkpoint : unused;
    viewer_toast(r->viewer, "saved %s", path);
    tell(r, outputs_checkpoint(r, path, &why), &why);
}

static void act_on_field(run *r, int key)
{
    subject *s = r->subject;
    const rule_info *info = &s->rule->info;
    long long *speed = &s->wanted.steps_per_frame;
    failure why;
    if (key == '.') {
        r->viewer->paused = r->step_once = true;
    } else if (key == '+' || key == '=') {
        *speed = MAX(MIN(2 * *speed, MOST_STEPS_PER_FRAME), MAX(*speed, 1));
    } else if (key == '-') {
        *speed = MAX(*speed / 2, 1);
    } else if (key == 'r') {
        tell(r, subject_reset(s, r->viewer, &why), &why);
        run_state_replaced(r);
    } else if (key == KEY_TAB) {
        s->field.pass.shown = (s->field.pass.shown + 1) % rule_quantity_count(info);
        r->viewer->look.low = r->viewer->look.high = 0;
    } else if (key == 'k') {
        save_checkpoint(r);
    } else if ((key == KEY_UP || key == KEY_DOWN) && info->param_count) {
        r->chosen_param =
            (r->chosen_param + (key == KEY_DOWN ? 1 : info->param_count - 1)) % info->param_count;
    } else if ((key == KEY_LEFT || key == KEY_RIGHT) && info->param_count) {
        nudge_parameter(r, key == KEY_RIGHT ? 1 : -1);
    }
}

static void act_on_data(run *r, int key)
{
    subject *s = r->subject;
    const int move = key == ']' || key == KEY_RIGHT || key == '.' ? 1
                     : key == '[' || key == KEY_LEFT              ? -1
                     : key == KEY_PAGE_DOWN                       ? 10
                     : key == KEY_PAGE_UP                         ? -10
                                                                  : 0;
    if (key == 'k' || key == 'r' || key == KEY_TAB)
        viewer_toast(r->viewer, "that key is for a computed field, and this is data");
    if (move)
        subject_choose_slice(s, CLAMP(s->slice + move, 0, s->data.slices - 1));
}

static void act(run *r, int key)
{
    if (key == 'f')
        r->panel = !r->panel;
    else if (r->panel && (key == KEY_UP || key == KEY_DOWN))
        r->chosen_fault = (r->chosen_fault + (key == KEY_DOWN ? 1 : FAULT_COUNT - 1)) % FAULT_COUNT;
    else if (r->lost)
        r->restart = r->restart || key == 'r';
    else if (r->panel && key == KEY_ENTER)
        toggle_fault(r, (rule_id)r->chosen_fault);
    else if (key >= '1' && key < '1' + KEYED_FAULTS)
        toggle_fault(r, (rule_id)(key - '1'));
    else if (key == '0')
        clear_faults(r);
    else if (key == 'n')
        next_field(r);
    else if (r->subject->rule)
        act_on_field(r, key);
    else
        act_on_data(r, key);
}

void controls_act(run *r)
{
    /* One step or one toggle a frame, so that each is seen even when keys come faster than frames. */
    size_t done = 0;
    while (done < r->key_count) {
        const int key = r->keys[done++];
        act(r, key);
        if (r->step_once || key == KEY_ENTER || (key >= '0' && key <= '9'))
            break;
    }
    r->key_count -= done;
    memmove(r->keys, r->keys + done, r->key_count * sizeof r->keys[0]);
    r->viewer->dirty = r->viewer->dirty || done > 0;
}

void controls_paint(run *r)
{
    viewer *v = r->viewer;
    pointer_state *p = &v->pointer;
    const bool wanted = (p->painting || p->dabbed) && r->subject->rule && v->mesh.count > 0;
    p->dabbed = false;
    if (!wanted || viewer_locate_pointer(v) != FSC_OK || !p->on_field) {
        r->stroking = false;
        return;
    }
    const double radius = fmax(BRUSH_SHARE * MAX(v->drawn.region.width, v->drawn.region.height), 0.8);
    field_paint(&r->subject->field, r->stroking ? r->stroke_from : p->place, p->place, radius,
                v->high > v->low ? v->high : v->high + 1);
    memcpy(r->stroke_from, p->place, sizeof r->stroke_from);
    r->stroking = r->painted = true;
}
