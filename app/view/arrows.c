#include "arrows.h"

#include "ticks.h"

#include <stdlib.h>

#define SPACING 26            /* pixels between arrows, at the text's usual size */
#define LONGEST 0.95          /* arrow, over the distance between two */
#define ARROW_INK 0xFFFFFFFEU /* in any theme, since they lie on the colours */
#define OUTLIER 10            /* times the size that 19 arrows in 20 are within */
#define CUT_SHORT_INK 0xFF5A3CFFU
#define PLACES 5 /* across a block, among which an arrow looks for open cells */
#define ARROW_OUTLINE 0x00000090U

_Static_assert(sizeof(arrow_place) <= sizeof(fsc_bin), "places take the room of bins");

static double pixels_a_cell(const look *l, const stage *on, int axis)
{
    double places[2][2];
    camera_flat_place(&l->camera, on, (double[]){0, 0}, places[0]);
    camera_flat_place(&l->camera, on, (double[]){1, 1}, places[1]);
    return 1 / (places[1][axis] - places[0][axis]);
}

/* Blocks count from the field's corner, so that arrows stay with their cells while the camera pans. */
static void cover(int first, int count, int block, int cells, int *start, int *length, int *blocks)
{
    *start = first / block * block;
    *length = (int)MIN(((long long)first + count + block - 1) / block * block, cells) - *start;
    *blocks = MAX((int)lround((double)*length / block), 1);
}

/* Its size; NaN if it has no arrow. */
static double vector_at(const arrow_grid *a, int index, double parts[2])
{
    for (int axis = 0; axis < 2; axis++)
        parts[axis] = a->bins[axis * a->columns * a->rows + index].mean / a->units[axis].scale;
    return isfinite(parts[0]) && isfinite(parts[1]) ? hypot(parts[0], parts[1]) : NAN;
}

/* The largest vector, unless a few outliers would shrink all the others to nothing. */
static double choose_scale(const arrow_grid *a, double *sizes)
{
    size_t count = 0;
    for (int i = 0; i < a->columns * a->rows; i++) {
        sizes[count] = vector_at(a, i, (double[2]){0});
        count += sizes[count] > 0;
    }
    if (count == 0)
        return 0;
    sort_doubles(sizes, count);
    const double usual = sizes[count * 19 / 20];
    while (sizes[count - 1] > OUTLIER * usual)
        count--;
    return sizes[count - 1];
}

/* Bins are floats, which cannot hold every float64. */
static fsc_status choose_units(sampler *s, const source *from, fsc_units *out)
{
    sample_totals totals = {0};
    if (!from->field && fsc_cell_type(&from->array) == FSC_F64)
        TRY(sampler_gather(s, from, NULL, &totals));
    const number size = fmaxl(fabsl(totals.low), fabsl(totals.high));
    *out = (fsc_units){0, size > 0 ? ldexp(1, -CLAMP(ilogbl(size), -1000, 1000)) : 1};
    return FSC_OK;
}

static fsc_status out_of_memory(const sampler *s)
{
    return REPORT(s->device->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for arrows");
}

static bool has_blank_cells(const arrow_grid *a, int index)
{
    return a->bins[index].missing < 0 || a->bins[a->columns * a->rows + index].missing < 0;
}

static void centre_arrows(arrow_grid *a)
{
    for (int i = 0; i < a->columns * a->rows; i++)
        a->places[i] = (arrow_place){{0.5F + fsc_bin_centre(i % a->columns, a->region.width, a->columns),
                                      0.5F + fsc_bin_centre(i / a->columns, a->region.height, a->rows)},
                                     -INFINITY};
}

/* Of a block's finer bins, takes the nearest to its centre that is mostly open, or else the most open. */
static void move_to_open_cells(arrow_grid *a, const fsc_bin *fine, int columns, int rows)
{
    const fsc_region r = a->region;
    for (int k = 0; k < columns * rows; k++) {
        const float x = 0.5F + fsc_bin_centre(k % columns, r.width, columns),
                    y = 0.5F + fsc_bin_centre(k / columns, r.height, rows);
        const double across = (double)x * a->columns / r.width, down = (double)y * a->rows / r.height;
        const int i = MIN((int)down, a->rows - 1) * a->columns + MIN((int)across, a->columns - 1);
        const float merit = (fine[k].missing < -0.45F ? fine[k].missing : 0) -
                            0.1F * (float)hypot(fmod(across, 1) - 0.5, fmod(down, 1) - 0.5);
        if (has_blank_cells(a, i) && merit > a->places[i].merit)
            a->places[i] = (arrow_place){{x, y}, merit};
    }
}

/* The centre of a block that is partly blank may lie in a wall. */
static fsc_status place_arrows(arrow_grid *a, sampler *s, const source *part, sample_request request)
{
    bool any_blank = false;
    centre_arrows(a);
    for (int i = 0; i < a->columns * a->rows; i++)
        any_blank = any_blank || has_blank_cells(a, i);
    request.columns = MIN(PLACES * a->columns, a->region.width);
    request.rows = MIN(PLACES * a->rows, a->region.height);
    const size_t count = (size_t)request.columns * (size_t)request.rows;
    if (!any_blank || count > s->capacity)
        return FSC_OK;
    fsc_bin *fine = malloc(count * sizeof *fine);
    if (!fine)
        return out_of_memory(s);
    fsc_status status = sampler_gather(s, part, &request, &(sample_totals){0});
    if (status == FSC_OK && (status = sampler_read_bins(s, fine, (int)count)) == FSC_OK)
        move_to_open_cells(a, fine, request.columns, request.rows);
    free(fine);
    return status;
}

fsc_status arrows_sample(arrow_grid *a, sampler *s, const source parts[2], const look *l, const stage *on,
                         fsc_region visible)
{
    free(a->bins);
    *a = (arrow_grid){.given = parts[0].width > 0};
    if (!a->given || on->mode != FSC_VIEW_FLAT)
        return FSC_OK;
    sample_request request = {.region_only = true};
    fsc_region *r = &request.region;
    const double finest = fmin(pixels_a_cell(l, on, 0), pixels_a_cell(l, on, 1));
    a->block = (int)fmin(ceil(SPACING * on->text_scale / finest), FIELD_MAX_SIDE);
    cover(visible.x, visible.width, a->block, on->field[0], &r->x, &r->width, &request.columns);
    cover(visible.y, visible.height, a->block, on->field[1], &r->y, &r->height, &request.rows);
    const size_t count = (size_t)request.columns * (size_t)request.rows;
    if (count > s->capacity) /* a window that has outgrown the screen many times over */
        return FSC_OK;
    a->bins = malloc(3 * count * sizeof *a->bins); /* the last third is for sorting, and then the places */
    if (!a->bins)
        return out_of_memory(s);
    for (size_t axis = 0; axis < 2; axis++) {
        sample_totals unused;
        TRY(choose_units(s, &parts[axis], &a->units[axis]));
        request.units = a->units[axis];
        TRY(sampler_gather(s, &parts[axis], &request, &unused));
        TRY(sampler_read_bins(s, a->bins + axis * count, (int)count));
    }
    a->region = *r;
    a->columns = request.columns;
    a->rows = request.rows;
    a->automatic_scale = choose_scale(a, (double *)(a->bins + 2 * count));
    a->places = (arrow_place *)(a->bins + 2 * count);
    return place_arrows(a, s, &parts[1], request);
}

static void draw_arrow(overlay *o, const double middle[2], const double span[2], const float within[4],
                       uint32_t colour)
{
    const double length = hypot(span[0], span[1]), head = fmin(0.4, 7 * o->scale / length);
    const double tail[2] = {middle[0] - span[0] / 2, middle[1] - span[1] / 2};
    const double tip[2] = {middle[0] + span[0] / 2, middle[1] + span[1] / 2};
    for (int pass = 0; pass < 2; pass++) {
        const float width = (pass ? 1.3F : 3) * o->scale;
        const uint32_t ink = pass ? colour : ARROW_OUTLINE;
        overlay_stroke(o, tail, tip, within, width, ink);
        for (int side = -1; side <= 1; side += 2)
            overlay_stroke(o, tip,
                           (double[]){tip[0] - head * (span[0] + 0.5 * side * span[1]),
                                      tip[1] - head * (span[1] - 0.5 * side * span[0])},
                           within, width, ink);
    }
}

static void draw_cross(overlay *o, const double at[2], const float within[4])
{
    const double arm = 3 * o->scale;
    for (int side = -1; side <= 1; side += 2)
        overlay_stroke(o, (double[]){at[0] - arm, at[1] - side * arm},
                       (double[]){at[0] + arm, at[1] + side * arm}, within, 1.5F * o->scale, INK_NOT_FINITE);
}

/* In pixels a unit. An arrow points where the flow goes in the picture, whose axes may be reversed or
 * stretched. */
static double stretch_of(const look *l, const stage *on, int axis)
{
    return pixels_a_cell(l, on, axis) * look_cells_per_unit(l, on, axis);
}

static double scale_of(const arrow_grid *a, const look *l)
{
    return l->arrow_scale > 0 ? l->arrow_scale : a->automatic_scale;
}

static double longest_of(const arrow_grid *a, const look *l, const stage *on)
{
    return LONGEST * a->block * fmin(pixels_a_cell(l, on, 0), pixels_a_cell(l, on, 1));
}

void arrows_draw(overlay *o, const arrow_grid *a, const look *l, const stage *on, const float within[4])
{
    if (a->rows == 0)
        return;
    const double stretch[2] = {stretch_of(l, on, 0), stretch_of(l, on, 1)};
    const double scale = scale_of(a, l), longest = longest_of(a, l, on);
    const fsc_region r = a->region;
    for (int i = 0; i < a->columns * a->rows; i++) {
        double parts[2], middle[2];
        const double size = vector_at(a, i, parts), length = size > 0 ? longest * fmin(size / scale, 1) : 0;
        const double cell[2] = {(double)r.x + a->places[i].cell[0], (double)r.y + a->places[i].cell[1]};
        const double heading = atan2(parts[1] / size * stretch[1], parts[0] / size * stretch[0]);
        camera_project(&l->camera, on, r, cell, middle);
        if (isnan(size) && !has_blank_cells(a, i))
            draw_cross(o, middle, within);
        else if (length >= 1)
            draw_arrow(o, middle, (double[]){length * cos(heading), length * sin(heading)}, within,
                       size > 1.001 * scale ? CUT_SHORT_INK : ARROW_INK);
    }
}

/* Returns the width of its sample arrow and the gap after it. The text is empty if there is no legend. */
static float plan_legend(const overlay *o, const arrow_grid *a, const look *l, const stage *on,
                         short_text *out)
{
    TEXT_SET(out->text, "%s",
             !a->given || on->mode != FSC_VIEW_FLAT ? ""
             : a->rows                              ? "no arrows"
                                                    : "too many arrows");
    if (!a->rows || !(scale_of(a, l) > 0))
        return 0;
    const double longest = longest_of(a, l, on), length = fmin(longest, 60 * o->scale);
    TEXT_SET(out->text, "%.3g, y %s", scale_of(a, l) * length / longest,
             stretch_of(l, on, 1) < 0 ? "up" : "down");
    return (float)length + o->advance;
}

float arrows_legend_width(const overlay *o, const arrow_grid *a, const look *l, const stage *on)
{
    short_text words;
    const float arrow = plan_legend(o, a, l, on, &words);
    return *words.text ? arrow + overlay_width(o, words.text) + 2 * o->advance : 0;
}

void arrows_draw_legend(overlay *o, const arrow_grid *a, const look *l, const stage *on, float left,
                        float top)
{
    short_text words;
    const float arrow = plan_legend(o, a, l, on, &words), length = arrow - o->advance;
    if (arrow > 0)
        draw_arrow(o, (double[]){left + length / 2, top + o->line / 2}, (double[]){length, 0},
                   (float[]){0, 0, (float)o->width, (float)o->height}, ARROW_INK);
    overlay_text(o, FONT_BODY, left + arrow, top, (float)o->width, INK_PLAIN, words.text);
}
