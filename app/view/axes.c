#include "axes.h"

#include "chart.h"

#define LABEL_CHARACTERS 8 /* that the left margin has room for */

void axes_add_margins(const overlay *o, float margins[4])
{
    margins[0] += LABEL_CHARACTERS * o->advance;
    margins[1] += o->line / 2;
    margins[3] += o->line + 2 * tick_length(o);
}

number axes_value(const pane *p, int axis, double cell)
{
    const look l = pane_drawn_look(p);
    const number start = l.extent[axis][0], end = l.extent[axis][1];
    return start == end ? cell - 0.5 : start + (end - start) * cell / pane_stage(p)->field[axis];
}

/* Along one axis, at a fixed place on the other. */
typedef struct {
    int axis;
    double from, to, across; /* cells */
    double outward[2];       /* a unit vector on the screen */
    double offset[2];        /* pixels that it is moved by */
    const lens *through;     /* for an edge of a box, which then starts at `corner` */
    double corner[3];
} edge;

static void locate(const pane *p, const edge *e, double along, double pixel[2])
{
    double cell[3];
    if (e->through) {
        memcpy(cell, e->corner, sizeof cell);
        cell[e->axis] = along / pane_stage(p)->field[e->axis];
        lens_project(e->through, cell, pixel);
        return;
    }
    cell[e->axis] = along;
    cell[!e->axis] = e->across;
    pane_project(p, cell, pixel);
    pixel[0] += e->offset[0];
    pixel[1] += e->offset[1];
}

/* Beyond the tick's end, in the direction that it points. */
static void draw_tick_label(overlay *o, const edge *e, const double end[2], uint32_t colour, const char *text)
{
    const double width = overlay_width(o, text), gap = 0.6 * tick_length(o);
    const double left = end[0] + gap * e->outward[0] + (CLAMP(1.5 * e->outward[0], -1, 1) - 1) * width / 2;
    const double top = end[1] + gap * e->outward[1] + (CLAMP(1.5 * e->outward[1], -1, 1) - 1) * o->line / 2;
    overlay_text(o, FONT_BODY, (float)fmax(fmin(left, o->width - width), 0), (float)top, (float)o->width + 1,
                 colour, text);
}

static void draw_edge(overlay *o, const pane *p, const edge *e)
{
    double start[2], end[2];
    locate(p, e, e->from, start);
    locate(p, e, e->to, end);
    const number first = axes_value(p, e->axis, e->from), last = axes_value(p, e->axis, e->to);
    const double room =
        fabs(end[0] - start[0]) / (10 * o->advance) + fabs(end[1] - start[1]) / (2.5 * o->line);
    if (!e->through)
        overlay_line(o, start, end, INK_DIM);
    if (first == last || room < 0.3)
        return;
    tick_set ticks = {0};
    for (int most = (int)CLAMP(room + 1, 2, MOST_TICKS); most <= MOST_TICKS && ticks.count < 2; most++)
        ticks = ticks_choose(fminl(first, last), fmaxl(first, last), most); /* one tick gives no scale */
    for (int i = 0; i < ticks.count; i++) {
        double foot[2];
        char text[2 * sizeof ticks.base_label.text];
        locate(p, e, e->from + (e->to - e->from) * (first < last ? ticks.at[i].place : 1 - ticks.at[i].place),
               foot);
        const double tip[2] = {foot[0] + tick_length(o) * e->outward[0],
                               foot[1] + tick_length(o) * e->outward[1]};
        ticks_label_whole(&ticks, i, text, sizeof text);
        if (foot[0] < 0 || foot[0] > o->width || foot[1] < 0 || foot[1] > o->height)
            continue;
        overlay_line(o, foot, tip, INK_DIM);
        if (ticks.base == 0 || i % 2 == 0 || e->axis == 1)
            draw_tick_label(o, e, tip, INK_PLAIN, text);
    }
}

/* Along the left and the bottom of what is visible. A zoomed picture runs on under them, behind a backing. */
static void draw_flat(overlay *o, const pane *p)
{
    const stage *s = pane_stage(p);
    const camera c = pane_drawn_look(p).camera;
    const double corners[2][2] = {{s->margin[0], s->margin[1]},
                                  {s->picture[0] - s->margin[2], s->picture[1] - s->margin[3]}};
    double low[2], high[2];
    camera_flat_place(&c, s, corners[0], low);
    camera_flat_place(&c, s, corners[1], high);
    if (low[0] > 0.01 * (high[0] - low[0]) / s->picture[0])
        overlay_box(o, 0, (float)corners[0][1], (float)corners[0][0], (float)corners[1][1], FILL_BAR);
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = fmax(low[axis], 0);
        high[axis] = fmin(high[axis], s->field[axis]);
    }
    const double half = fmaxf(roundf(o->scale), 1) / 2;
    draw_edge(o, p, &(edge){0, low[0], high[0], high[1], {0, 1}, {0, half}});
    draw_edge(o, p, &(edge){1, low[1], high[1], low[0], {-1, 0}, {-half, 0}});
}

/* Along the two nearer sides of the surface's foot. */
static void draw_in_perspective(overlay *o, const pane *p)
{
    const fsc_region r = pane_summarise(p)->drawn.region;
    const double low[2] = {r.x, r.y}, high[2] = {r.x + r.width, r.y + r.height};
    for (int axis = 0; axis < 2; axis++) {
        edge sides[2] = {{axis, low[axis], high[axis], low[!axis]},
                         {axis, low[axis], high[axis], high[!axis]}};
        double middles[2][2];
        for (int i = 0; i < 2; i++)
            locate(p, &sides[i], (low[axis] + high[axis]) / 2, middles[i]);
        const int nearer = middles[1][1] > middles[0][1];
        const double away[2] = {middles[nearer][0] - middles[!nearer][0],
                                middles[nearer][1] - middles[!nearer][1]};
        for (int i = 0; i < 2; i++)
            sides[nearer].outward[i] = away[i] / fmax(hypot(away[0], away[1]), 1e-9);
        draw_edge(o, p, &sides[nearer]);
    }
}

/* An edge of the box, of the four along that axis, and where its middle is drawn. */
static edge edge_of_box(const pane *p, const lens *through, int axis, int which, double middle[2])
{
    edge e = {axis, 0, pane_stage(p)->field[axis], .through = through};
    e.corner[(axis + 1) % 3] = which & 1;
    e.corner[(axis + 2) % 3] = which >> 1;
    locate(p, &e, e.to / 2, middle);
    return e;
}

static int count_faces_in_sight(const edge *e)
{
    const int a = (e->axis + 1) % 3, b = (e->axis + 2) % 3;
    return lens_faces(e->through, a, e->corner[a] > 0) + lens_faces(e->through, b, e->corner[b] > 0);
}

/* The edges behind the box are left out, since they would be drawn over what hides them. */
static void draw_box_edge(overlay *o, const pane *p, const edge *e, const double clip[3][2], uint32_t ink)
{
    const stage *s = pane_stage(p);
    const float within[4] = {0, 0, (float)s->picture[0], (float)s->picture[1]};
    double ends[2][2], share[3];
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < 3; axis++)
            share[axis] = clip[axis][axis == e->axis ? end : e->corner[axis] > 0];
        lens_project(e->through, share, ends[end]);
    }
    if (count_faces_in_sight(e) > 0)
        overlay_stroke(o, ends[0], ends[1], within, o->scale, ink);
}

/* Its ticks go on an edge of the outline: the lowest for x and y, and the leftmost for z. */
static void draw_box_axis(overlay *o, const pane *p, const lens *through, int axis)
{
    const look l = pane_drawn_look(p);
    edge best = {0};
    double best_middle[2] = {0}, most = -INFINITY, centre[2], ends[2][2];
    for (int which = 0; which < 4; which++) {
        double middle[2];
        const edge e = edge_of_box(p, through, axis, which, middle);
        const double worth = (axis == 2 ? -middle[0] : middle[1]) + (count_faces_in_sight(&e) == 1 ? 1e9 : 0);
        draw_box_edge(o, p, &e, (const double[3][2]){{0, 1}, {0, 1}, {0, 1}},
                      overlay_faded(o, INK_DIM, 0.7F));
        if (look_is_clipped(&l))
            draw_box_edge(o, p, &e, l.clip, overlay_faded(o, INK_WARNING, 0.6F));
        if (worth > most) {
            most = worth;
            best = e;
            memcpy(best_middle, middle, sizeof middle);
        }
    }
    lens_project(through, (double[]){0.5, 0.5, 0.5}, centre);
    locate(p, &best, best.from, ends[0]);
    locate(p, &best, best.to, ends[1]);
    const double normal[2] = {ends[0][1] - ends[1][1], ends[1][0] - ends[0][0]};
    const double side = normal[0] * (best_middle[0] - centre[0]) + normal[1] * (best_middle[1] - centre[1]);
    for (int i = 0; i < 2; i++)
        best.outward[i] = copysign(1, side) * normal[i] / fmax(hypot(normal[0], normal[1]), 1e-9);
    draw_edge(o, p, &best);
    const double beyond[2] = {best_middle[0] + 6 * o->advance * best.outward[0],
                              best_middle[1] + 1.7 * o->line * best.outward[1]};
    draw_tick_label(o, &best, beyond, INK_BRIGHT, (char[]){"xyz"[axis], '\0'});
}

void axes_draw(overlay *o, const pane *p)
{
    const camera c = pane_drawn_look(p).camera;
    const lens through = lens_of(&c, pane_stage(p));
    for (int axis = 0; axis < 3 && pane_vertex_count(p) > 0 && stage_is_box(pane_stage(p)); axis++)
        draw_box_axis(o, p, &through, axis);
    if (pane_vertex_count(p) > 0 && !stage_is_box(pane_stage(p)))
        (pane_stage(p)->mode == FSC_VIEW_FLAT ? draw_flat : draw_in_perspective)(o, p);
}
