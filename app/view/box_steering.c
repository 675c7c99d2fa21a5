#include "box_steering.h"

#include "render/input_event.h"

#define LEVEL_STEP 0.04F /* of the colour range */
#define CLIP_STEP (1.0 / 32)
#define THINNEST_CLIP 1e-3

/* The clip's end that moves is the one nearer to the eye. */
static void move_along(const pane *p, look *l, double share)
{
    double *clip = l->clip[l->axis];
    const lens through = lens_of(&l->camera, pane_stage(p));
    if (l->mode == FSC_VIEW_SLICES)
        l->cuts[l->axis] = CLAMP(l->cuts[l->axis] + share, 0, 1);
    else if (through.ahead[l->axis] < 0)
        clip[1] = fmin(fmax(clip[1] + share, clip[0] + THINNEST_CLIP), 1);
    else
        clip[0] = fmax(fmin(clip[0] + share, clip[1] - THINNEST_CLIP), 0);
}

void slide_box(pane *p, const double moved[2])
{
    look l = pane_look(p);
    const lens through = lens_of(&l.camera, pane_stage(p));
    double ends[2][2];
    for (int end = 0; end < 2; end++) {
        double share[3] = {0.5, 0.5, 0.5};
        share[l.axis] = end;
        lens_project(&through, share, ends[end]);
    }
    const double way[2] = {ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]};
    move_along(p, &l, (moved[0] * way[0] + moved[1] * way[1]) / fmax(way[0] * way[0] + way[1] * way[1], 100));
    pane_set_look(p, &l);
}

static void step_slice(look *l, int axis, int cells, int steps, steering_note *said)
{
    const int cut = (int)CLAMP((long long)volume_cut(l, axis, cells) + steps, 0, cells - 1);
    l->cuts[axis] = (cut + 0.5) / cells;
    TEXT_SET(said->text, "slice %d along %c", cut, "xyz"[axis]);
}

static void change_strength(const pane *p, look *l, int steps, steering_note *said)
{
    const pane_summary *s = pane_summarise(p);
    if (l->mode != FSC_VIEW_ISO) {
        l->opacity = CLAMP(l->opacity * pow(1.5, steps), 1 / MOST_OPACITY, MOST_OPACITY);
        TEXT_SET(said->text, "opacity %.4g", l->opacity);
        return;
    }
    const double place = l->has_level ? scale_place(s->scale, s->low, s->high, l->level) : 0.5;
    const fsc_scale range = scale_range(s->scale, s->units, s->low, s->high);
    l->level = (double)scale_undo(
        s->scale, s->units,
        fsc_value_at_level(range, fsc_unit_clamp((float)place + LEVEL_STEP * (float)steps)));
    l->has_level = true;
    TEXT_SET(said->text, "level %.6g", l->level);
}

bool steer_box(const pane *p, int key, look *l, steering_note *said)
{
    const int steps = key == ']'             ? 1
                      : key == '['           ? -1
                      : key == KEY_PAGE_DOWN ? 10
                      : key == KEY_PAGE_UP   ? -10
                                             : 0;
    int slices;
    if (steps && pane_slice(p, &slices) >= 0) {
        step_slice(l, 2, slices, steps, said);
        return true;
    }
    if (!pane_volume(p))
        return false;
    if (key == 'e') {
        l->axis = (l->axis + 1) % 3;
        TEXT_SET(said->text, "[ ] and Shift drag now go along %c", "xyz"[l->axis]);
    } else if (key == 'u' || key == 'j') {
        change_strength(p, l, key == 'u' ? 1 : -1, said);
    } else if (steps && l->mode == FSC_VIEW_SLICES) {
        step_slice(l, l->axis, pane_stage(p)->field[l->axis], steps, said);
    } else if (steps) {
        const double *clip = l->clip[l->axis];
        move_along(p, l, steps * CLIP_STEP);
        TEXT_SET(said->text, "%c from %.3g to %.3g of the box", "xyz"[l->axis], clip[0], clip[1]);
    } else {
        return false;
    }
    return true;
}
