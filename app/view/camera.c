/* In the world, the point looked at is the origin, z is up, and at zoom 1 the field's longer side is 2 long.
 * Zooming enlarges the field rather than moving the eye, so that precision never runs out. */
#include "camera.h"

#include <cglm/cglm.h>

#define FIELD_OF_VIEW 0.52F
#define REACH 2.4         /* the field is cut off this far from the origin, which is mostly off screen */
#define ZOOMED_DETAIL 1.5 /* more vertices a side, when they are spread over all of that */
#define LOWEST_EYE 2      /* degrees above a surface */
#define WIRE_DETAIL 96
#define DOT_DETAIL 144

/* ---- Flat ---- */

static double pixels_per_cell(const camera *c, const stage *s, int axis)
{
    if (s->mode == FSC_VIEW_LINE)
        return (axis == 0 ? c->zoom : 1) * stage_side(s, axis) / s->field[axis];
    const double square = c->zoom * fmin(stage_side(s, 0) / s->field[0], stage_side(s, 1) / s->field[1]);
    /* A field that is all but a line is thickened until it shows. */
    const double least = s->margin[1] > 0 ? fmin(24, stage_side(s, axis)) : 1;
    return fmax(square, least / s->field[axis]);
}

static double flat_pixel(const camera *c, const stage *s, int axis, double cell)
{
    return floor(stage_centre(s, axis) +
                 (cell - c->centre[axis] * s->field[axis]) * pixels_per_cell(c, s, axis) + 0.5);
}

void camera_flat_place(const camera *c, const stage *s, const double pixel[2], double place[2])
{
    for (int axis = 0; axis < 2; axis++)
        place[axis] = c->centre[axis] * s->field[axis] +
                      (pixel[axis] - stage_centre(s, axis)) / pixels_per_cell(c, s, axis);
}

/* ---- Perspective ---- */

static double units_per_cell(const camera *c, const stage *s)
{
    return 2 * c->zoom / MAX(s->field[0], s->field[1]);
}

static double relief_units(const camera *c, const stage *s)
{
    return fmin(2 * s->relief * c->zoom, fmax(2 * s->relief, 0.6));
}

static float eye_distance(const stage *s)
{
    /* Far enough for the field's corners to fit across, and its depth and relief to fit from top to bottom.
     */
    const double across = 1.42 * s->picture[1] / stage_side(s, 0),
                 down = (0.9 + 0.6 * s->relief) * s->picture[1] / stage_side(s, 1);
    return (float)(fmax(across, down) / tan(0.5 * FIELD_OF_VIEW));
}

static double units_per_pixel(const stage *s)
{
    return 2 * eye_distance(s) * tan(0.5 * FIELD_OF_VIEW) / s->picture[1];
}

static void direction(double azimuth, double elevation, vec3 out)
{
    const float around = glm_rad((float)azimuth), up = glm_rad((float)elevation);
    glm_vec3_copy((vec3){sinf(around) * cosf(up), -cosf(around) * cosf(up), sinf(up)}, out);
}

static void mesh_transform(const camera *c, const stage *s, fsc_region region, mat4 out)
{
    const double unit = units_per_cell(c, s);
    const float relief = (float)relief_units(c, s), distance = eye_distance(s);
    mat4 model = GLM_MAT4_IDENTITY_INIT, view, lens, shift = GLM_MAT4_IDENTITY_INIT;
    glm_translate(model,
                  (vec3){(float)((region.x + 0.5 - c->centre[0] * s->field[0]) * unit),
                         (float)((c->centre[1] * s->field[1] - region.y - 0.5) * unit), -0.5F * relief});
    glm_scale(model, (vec3){(float)unit, (float)-unit, relief});
    vec3 eye;
    direction(c->azimuth, fmax(c->elevation, LOWEST_EYE), eye);
    glm_vec3_scale(eye, distance, eye);
    glm_lookat(eye, (vec3){0, 0, 0}, (vec3){0, 0, 1}, view);
    glm_perspective(FIELD_OF_VIEW, (float)s->picture[0] / (float)s->picture[1], 0.1F * distance, distance + 8,
                    lens);
    /* Centre on the free area, a little high, since perspective enlarges the near corner. */
    const double lift = 0.5 * cosf(glm_rad((float)c->elevation)) * stage_side(s, 1) / 4;
    glm_translate(shift, (vec3){(float)(2 * stage_centre(s, 0) / s->picture[0] - 1),
                                (float)(1 - 2 * (stage_centre(s, 1) - lift) / s->picture[1]), 0});
    glm_mat4_mulN((mat4 *[]){&shift, &lens, &view, &model}, 4, out);
}

/* ---- Both ---- */

size_t camera_most_vertices(int detail)
{
    const double side = ZOOMED_DETAIL * MAX(detail, DOT_DETAIL) + 2;
    return (size_t)(side * side);
}

static fsc_region visible_region(const camera *c, const stage *s)
{
    if (stage_is_box(s))
        return (fsc_region){0, 0, s->field[0], s->field[1]};
    double low[2], high[2];
    int first[2], count[2];
    const bool is_line = s->mode == FSC_VIEW_LINE;
    camera_flat_place(c, s, (double[]){is_line ? s->margin[0] : 0, 0}, low);
    camera_flat_place(c, s, (double[]){s->picture[0] - (is_line ? s->margin[2] : 0), s->picture[1]}, high);
    for (int axis = 0; axis < 2; axis++) {
        if (is_line) { /* a curve runs on to the next cell, and is of all rows */
            low[axis] = axis == 0 ? low[axis] - 1 : 0;
            high[axis] = axis == 0 ? high[axis] + 1 : s->field[axis];
        } else if (s->mode != FSC_VIEW_FLAT) {
            low[axis] = c->centre[axis] * s->field[axis] - REACH / units_per_cell(c, s);
            high[axis] = c->centre[axis] * s->field[axis] + REACH / units_per_cell(c, s);
        }
        first[axis] = (int)fmin(fmax(floor(low[axis]), 0), s->field[axis] - 1);
        count[axis] = (int)fmin(fmax(ceil(high[axis]), first[axis] + 1), s->field[axis]) - first[axis];
    }
    return (fsc_region){first[0], first[1], count[0], count[1]};
}

static void flat_rectangle(const camera *c, const stage *s, fsc_region r, double out[4])
{
    out[0] = flat_pixel(c, s, 0, r.x);
    out[1] = flat_pixel(c, s, 1, r.y);
    out[2] = fmax(flat_pixel(c, s, 0, r.x + r.width), out[0] + 1);
    out[3] = fmax(flat_pixel(c, s, 1, r.y + r.height), out[1] + 1);
}

static coverage fit_coverage(fsc_region r, double columns, double rows, size_t capacity)
{
    const double fit = fmin(sqrt((double)capacity / (columns * rows)), 1);
    rows = CLAMP(floor(rows * fit), 1, (double)capacity);
    columns = CLAMP(floor(fmin(columns, (double)capacity / rows)), 1, columns);
    return (coverage){r, (int)columns, (int)rows};
}

coverage camera_cover_pixels(const camera *c, const stage *s, coverage bins, bool whole_tile, size_t capacity)
{
    double box[4] = {0, 0, s->picture[0], s->picture[1]};
    if (!whole_tile)
        flat_rectangle(c, s, bins.region, box);
    return fit_coverage(bins.region, box[2] - box[0], box[3] - box[1], capacity);
}

coverage camera_cover(const camera *c, const stage *s, int detail, size_t capacity)
{
    const fsc_region r = visible_region(c, s);
    double columns = r.width, rows = r.height;
    if (stage_is_flat(s)) {
        /* No vertex may be narrower than a pixel, or the spike in it could be skipped. */
        double rectangle[4];
        flat_rectangle(c, s, r, rectangle);
        columns = fmin(columns, rectangle[2] - rectangle[0]);
        rows = s->mode == FSC_VIEW_LINE ? 1 : fmin(rows, rectangle[3] - rectangle[1]);
    } else {
        const double spread = CLAMP(0.5 * fmax(columns, rows) * units_per_cell(c, s), 1, ZOOMED_DETAIL);
        const bool sparse = s->mode != FSC_VIEW_SURFACE && columns > 1 && rows > 1;
        const double side = spread * (!sparse ? detail : s->mode == FSC_VIEW_WIRE ? WIRE_DETAIL : DOT_DETAIL);
        /* Reducing by under a fifth would save little, and beat against the cells. */
        const double shrink = side / (sparse ? fmax(columns, rows) : sqrt(columns * rows));
        if (shrink < 0.8) {
            rows = fmin(fmax(ceil(rows * shrink - 1e-6), 2), rows);
            columns = fmin(fmax(ceil((sparse ? columns * shrink : side * side / rows) - 1e-6), 2), columns);
        }
    }
    return fit_coverage(r, columns, rows, capacity);
}

void camera_constants(const camera *c, const stage *s, coverage drawn, scene_constants *out)
{
    mat4 transform;
    double rectangle[4];
    mesh_transform(c, s, drawn.region, transform);
    memcpy(out->transform, transform, sizeof transform);
    flat_rectangle(c, s, drawn.region, rectangle);
    const double grid[4] = {drawn.columns, drawn.rows, s->picture[0], s->picture[1]};
    for (int i = 0; i < 4; i++) {
        out->rectangle[i] = (float)rectangle[i];
        out->grid[i] = (float)grid[i];
    }
    const double spacing = units_per_cell(c, s) * drawn.region.width / drawn.columns;
    const double pixel = 2.0 * eye_distance(s) / s->picture[1];
    const double radius = CLAMP(0.3 * spacing / tan(0.5 * FIELD_OF_VIEW), 0.8 * pixel, 12 * pixel);
    out->range[2] = (float)(radius * s->picture[1] / s->picture[0]);
    out->range[3] = (float)radius;
}

void camera_set_lighting(const camera *c, const stage *s, fsc_mesh *mesh)
{
    vec3 sun, eye, halfway;
    direction(c->azimuth - 65, 48, sun); /* over the left shoulder, wherever the eye goes */
    direction(c->azimuth, fmax(c->elevation, LOWEST_EYE), eye);
    glm_vec3_add(sun, eye, halfway);
    glm_vec3_normalize(halfway);
    for (int i = 0; i < 3; i++) {
        mesh->sun[i] = i == 1 ? -sun[i] : sun[i]; /* rows run against the world's y */
        mesh->halfway[i] = i == 1 ? -halfway[i] : halfway[i];
    }
    const double vertices_a_pixel = mesh->columns / (mesh->width * units_per_cell(c, s)) * units_per_pixel(s);
    const bool reduced = mesh->columns < mesh->width || mesh->rows < mesh->height;
    mesh->spread = !stage_is_flat(s) && reduced ? (int)fmin(vertices_a_pixel + 0.5, 6) : 0;
    mesh->relief = stage_is_flat(s) ? 0 : (float)(relief_units(c, s) / units_per_cell(c, s));
}

void camera_project(const camera *c, const stage *s, fsc_region drawn, const double cell[2], double pixel[2])
{
    mat4 transform;
    vec3 place;
    mesh_transform(c, s, drawn, transform);
    glm_project((vec3){(float)(cell[0] - drawn.x - 0.5), (float)(cell[1] - drawn.y - 0.5), 0}, transform,
                (vec4){0, 0, (float)s->picture[0], (float)s->picture[1]}, place);
    pixel[0] = stage_is_flat(s) ? flat_pixel(c, s, 0, cell[0]) : place[0];
    pixel[1] = stage_is_flat(s) ? flat_pixel(c, s, 1, cell[1]) : s->picture[1] - (double)place[1];
}

void camera_orbit(camera *c, const stage *s, const double moved[2])
{
    c->azimuth = fmod(c->azimuth - 220 * moved[0] / s->picture[1], 360);
    c->elevation =
        CLAMP(c->elevation + 220 * moved[1] / s->picture[1], stage_is_box(s) ? -89 : LOWEST_EYE, 89);
}

void camera_pan(camera *c, const stage *s, const double moved[2])
{
    double cells[2] = {moved[0] / pixels_per_cell(c, s, 0), moved[1] / pixels_per_cell(c, s, 1)};
    if (s->mode == FSC_VIEW_LINE)
        cells[1] = 0;
    for (int axis = 0; axis < 2 && stage_is_box(s); axis++)
        cells[axis] = s->field[axis] * moved[axis] / (c->zoom * fmin(stage_side(s, 0), stage_side(s, 1)));
    if (!stage_is_flat(s) && !stage_is_box(s)) {
        const double scale = units_per_pixel(s) / units_per_cell(c, s);
        const double turn = glm_rad((float)c->azimuth), right = scale * moved[0];
        const double near = scale * moved[1] / fmax(sinf(glm_rad((float)c->elevation)), 0.3);
        cells[0] = right * cos(turn) + near * sin(turn);
        cells[1] = near * cos(turn) - right * sin(turn);
    }
    for (int axis = 0; axis < 2; axis++)
        c->centre[axis] = CLAMP(c->centre[axis] - cells[axis] / s->field[axis], 0, 1);
}

void camera_zoom(camera *c, const stage *s, double factor, const double pixel[2])
{
    const double closest =
        fmax(MAX(MAX(s->field[0], s->field[1]), s->field[2]) / 6.0, 2); /* a handful of cells */
    const double before = c->zoom;
    c->zoom = CLAMP(before * factor, 0.4, closest);
    /* Slide so that what was under the pointer stays there. */
    const double slide = 1 - c->zoom / before;
    camera_pan(c, s,
               (double[]){slide * (pixel[0] - stage_centre(s, 0)), slide * (pixel[1] - stage_centre(s, 1))});
}

bool camera_ray(const camera *c, const stage *s, coverage drawn, const double pixel[2], fsc_ray *ray)
{
    /* Undo the transform from the mesh's unit box, where the numbers are all of one size. */
    mat4 transform;
    mesh_transform(c, s, drawn.region, transform);
    glm_translate(transform, (vec3){-0.5F, -0.5F, 0});
    glm_scale(transform, (vec3){(float)drawn.region.width, (float)drawn.region.height, 1});
    vec4 viewport = {0, 0, (float)s->picture[0], (float)s->picture[1]};
    vec3 ends[2];
    for (int i = 0; i < 2; i++)
        glm_unproject((vec3){(float)pixel[0], (float)(s->picture[1] - pixel[1]), (float)i}, transform,
                      viewport, ends[i]);
    float enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        const float span = ends[1][axis] - ends[0][axis], floor = axis == 2 ? -0.01F : 0;
        const float a = (floor - ends[0][axis]) / span, b = (1 - ends[0][axis]) / span;
        enter = fmaxf(enter, fminf(a, b));
        leave = fminf(leave, fmaxf(a, b));
    }
    for (int axis = 0; axis < 3; axis++) {
        const float span = ends[1][axis] - ends[0][axis];
        ray->start[axis] = ends[0][axis] + enter * span;
        ray->step[axis] = (leave - enter) * span / (FSC_RAY_SAMPLES - 1);
    }
    return enter < leave && isfinite(ray->start[0] + ray->start[1] + ray->start[2]);
}
