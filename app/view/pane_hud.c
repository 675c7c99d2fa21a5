#include "pane_hud.h"

#include "axes.h"
#include "colormap.h"
#include "colour_bar.h"
#include "hud.h"
#include "pane_curves.h"
#include "ticks.h"

/* The part of the tile that is within the margins, and that a flat picture covers. */
static void find_picture(const overlay *o, const pane *p, float box[4])
{
    const stage *s = pane_stage(p);
    double corners[2][2] = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
    if (s->mode == FSC_VIEW_FLAT && pane_vertex_count(p) > 0) {
        pane_project(p, (double[]){0, 0}, corners[0]);
        pane_project(p, (double[]){s->field[0], s->field[1]}, corners[1]);
    }
    for (int axis = 0; axis < 2; axis++) {
        const double low = s->margin[axis], high = (axis ? o->height : o->width) - s->margin[axis + 2];
        box[axis] = (float)CLAMP(corners[0][axis], low, high);
        box[axis + 2] = (float)CLAMP(corners[1][axis], low, high);
    }
}

/* A picture that has been moved runs on under the margins, where it would meet its neighbours, or spoil a
 * figure. */
static void hide_overflow(overlay *o, const pane *p)
{
    const camera c = pane_drawn_look(p).camera;
    const int *margin = pane_stage(p)->margin;
    const float width = (float)o->width, height = (float)o->height;
    const float top = (float)margin[1], bottom = height - (float)margin[3];
    const uint32_t background = overlay_faded(o, FILL_BAR, 1);
    if (camera_shows_all(&c))
        return;
    overlay_box(o, 0, 0, width, top, background);
    overlay_box(o, 0, bottom, width, height, background);
    overlay_box(o, 0, top, (float)margin[0], bottom, background);
    overlay_box(o, width - (float)margin[2], top, width, bottom, background);
}

static float find_bar(const overlay *o, const pane *p, const float picture[4], bool tiled)
{
    return fminf(picture[2] + (tiled ? 0 : hud_padding(o)), (float)(o->width - pane_stage(p)->margin[2]));
}

static void draw_round_picture(const hud_layout *layout, const pane *p, const scene_layer *layer, bool tiled)
{
    overlay *o = layout->overlay;
    const look l = pane_drawn_look(p);
    const int *margin = pane_stage(p)->margin;
    const float pad = hud_padding(o), width = (float)o->width, bottom = (float)(o->height - margin[3]);
    const bool is_box = stage_is_box(pane_stage(p));
    float picture[4];
    find_picture(o, p, picture);
    if (is_box) /* which may run on under the margins, as the picture does */
        axes_draw(o, p);
    if (tiled || look_has_axes(&l) || l.profile != PROFILE_OFF)
        hide_overflow(o, p);
    const float beside[4] = {find_bar(o, p, picture, tiled), (float)margin[1], width, bottom};
    if (pane_given(p)->kind == FSC_KIND_RGB)
        colour_bar_draw_for_image(o, beside, pane_summarise(p), &l, pane_given(p)->count == 4);
    else
        colour_bar_draw(o, beside, pane_summarise(p), &l, (const uint8_t(*)[4])layer->colormap.data);
    if (tiled) {
        overlay_text(o, FONT_BODY, picture[0], picture[1] - 1.2F * o->line, width - pad, INK_BRIGHT,
                     pane_title(p));
    } else {
        overlay_box(o, 0, 0, width, beside[1], FILL_BAR);
        overlay_box(o, 0, bottom + (is_box ? 1.6F * o->line : 0), width, (float)o->height, FILL_BAR);
    }
    if (look_has_axes(&l) && !is_box)
        axes_draw(o, p);
    const float foot = (float)o->height - (tiled ? 0 : hud_bottom_height(o));
    if (l.profile != PROFILE_OFF && pane_curve(p)->count > 0)
        pane_draw_profile(layout, p,
                          (float[]){(float)margin[0], foot - (float)hud_profile_height(o, o->height),
                                    width - (float)margin[2], foot});
}

static void add_heights(char *text, size_t size, const char *name, number low, number high)
{
    text_append(text, size, "height%s%s: %s to ", *name ? ", " : "", name,
                ticks_spell_within(low, high - low).text);
    text_append(text, size, "%s", ticks_spell_within(high, high - low).text);
}

static const char *const reductions[] = {
    [FSC_AUTO] = "mean", [FSC_MEAN] = "mean", [FSC_MAX] = "maximum", [FSC_MIN] = "minimum"};

static void describe_slices(const volume *v, char *text, size_t size)
{
    const fsc_cast *job = &v->job;
    char hidden[16] = "";
    for (int axis = 0; axis < 3; axis++) {
        const float plane = (float)job->cuts[axis] + 0.5F;
        if (plane < job->low[axis] || plane > job->high[axis])
            TEXT_ADD(hidden, "%s%c", *hidden ? ", " : "", "xyz"[axis]);
    }
    if (*hidden) /* first, since a narrow pane cuts the end off */
        text_append(text, size, "%s outside the clip: ", hidden);
    text_append(text, size, "slices through cell %d, %d, %d", job->cuts[0], job->cuts[1], job->cuts[2]);
    if (volume_has_cells_under_a_pixel(v))
        text_append(text, size, "; %s of each pixel's cells", reductions[job->reduce]);
}

static void describe_volume(const pane *p, const look *l, char *text, size_t size)
{
    const volume *v = pane_volume(p);
    const sample_totals *t = &pane_summarise(p)->totals;
    if (v->job.style == FSC_CAST_ISO)
        text_append(text, size, "isosurface at %s%s", ticks_spell_within(v->level, t->high - t->low).text,
                    t->low < v->level && v->level <= t->high ? "" : ", which the values do not cross");
    else if (v->job.style == FSC_CAST_SLICES)
        describe_slices(v, text, size);
    else if (v->job.style == FSC_CAST_VOLUME)
        text_append(text, size, "volume, opacity %.4g", l->opacity);
    else if (v->job.style == FSC_CAST_MEAN && v->job.solid.warp.kind != FSC_LINEAR)
        text_append(text, size, "mean of the logarithms along each ray");
    else
        text_append(text, size, "%s along each ray", reductions[l->reduce]);
    text_append(text, size, "%s%s%s", look_is_clipped(l) ? "; clipped" : "",
                l->box[0] > 0 ? "; not to scale" : "",
                v->mark_count ? "; dots are lone cells, seen through the rest" : "");
}

static void draw_disc(overlay *o, const double at[2], float radius, uint32_t colour)
{
    for (int row = (int)-radius; row <= (int)radius; row++) {
        const float half = roundf(sqrtf(radius * radius - (float)(row * row)));
        const float x = floorf((float)at[0]), y = floorf((float)at[1]) + (float)row;
        overlay_swatch(o, x - half, y, x + half + 1, y + 1, colour);
    }
}

/* They are part of the picture, and so are drawn without the bars too. */
static void draw_marks(overlay *o, const pane *p, const uint8_t (*colours)[4])
{
    const volume *v = pane_volume(p);
    const look l = pane_drawn_look(p);
    const lens through = lens_of(&l.camera, pane_stage(p));
    for (const fsc_mark *m = v->marks; m < v->marks + v->mark_count; m++) {
        const uint8_t *c = colours[lroundf(fsc_unit_clamp(m->place) * (COLORMAP_ENTRIES - 1))];
        double at[2];
        volume_project_mark(m, &through, pane_stage(p), at);
        if (at[0] < 0 || at[1] < 0 || at[0] >= o->width || at[1] >= o->height)
            continue;
        draw_disc(o, at, 5.5F * o->scale, 0xFFFFFFFFU);
        draw_disc(o, at, 4.4F * o->scale, 0x000000FFU);
        draw_disc(o, at, 3.3F * o->scale, isnan(m->place) ? 0xFF00FFFFU : colormap_ink(c));
    }
}

static void describe_cloud(const pane *p, const look *l, char *text, size_t size)
{
    const cloud *c = pane_cloud(p);
    text_append(text, size, "%d point%s%s", c->count, c->count == 1 ? "" : "s",
                c->cut_off ? ", some past the axes" : "");
    if (c->job.order == FSC_HIGHER_ON_TOP || c->job.order == FSC_LOWER_ON_TOP)
        text_append(text, size, "; %s on top", c->job.order == FSC_HIGHER_ON_TOP ? "highest" : "lowest");
    if (c->unplaced)
        text_append(text, size, "; %llu NaN/inf coordinates", c->unplaced);
    text_append(text, size, "%s%s", stage_is_box(pane_stage(p)) && look_is_clipped(l) ? "; clipped" : "",
                c->stretched ? "; not to scale" : "");
}

/* What is in the picture besides its colours, or was given and is not. */
static void describe_extras(const pane *p, const look *l, char *text, size_t size)
{
    const tracers *t = pane_tracers(p);
    const pane_summary *height = &pane_blend(p)->height.summary;
    int slices;
    text[0] = '\0';
    if (pane_cloud(p))
        describe_cloud(p, l, text, size);
    if (pane_volume(p))
        describe_volume(p, l, text, size);
    if (pane_slice(p, &slices) >= 0)
        text_append(text, size, "slice %d (0 to %d)", pane_slice(p, &slices), slices - 1);
    if (*text && (pane_is_raised(p) || t->drawn))
        text_append(text, size, "; ");
    if (pane_is_raised(p))
        add_heights(text, size, pane_height_name(p), height->low, height->high);
    if (pane_is_raised(p) && height->totals.not_finite)
        text_append(text, size, ", and %llu NaN/inf", height->totals.not_finite);
    if (t->drawn)
        text_append(text, size, "tracers, y %s%s",
                    look_cells_per_unit(l, pane_stage(p), 1) < 0 ? "up" : "down",
                    t->timed ? "" : ", not to time");
    if (*pane_left_out(p))
        text_append(text, size, "%s%s", *text ? "; " : "", pane_left_out(p));
}

/* Under the picture. One that is too long for that goes under the colour bar too, and starts further left. */
static void draw_caption(overlay *o, const pane *p, const look *l, const float picture[4], bool tiled)
{
    char text[320];
    const stage *s = pane_stage(p);
    const look flow = pane_flow_look(p);
    const char *gaps = pane_tracers(p)->drawn && pane_tracers(p)->meets_nan ? " NaN/inf in the flow" : "";
    describe_extras(p, &flow, text, sizeof text);
    const float legend = arrows_legend_width(o, pane_arrows(p), &flow, s);
    const float width = legend + overlay_width(o, text) + overlay_width(o, gaps);
    const float left = fminf(picture[0], fmaxf((float)o->width - width - o->advance, hud_padding(o)));
    float top = picture[3] + (look_has_axes(l) || stage_is_box(s) ? 1.8F : 0.25F) * o->line;
    if (picture[0] + width > find_bar(o, p, picture, tiled) + hud_padding(o))
        top = fmaxf(top, (float)(o->height - s->margin[3]) + 0.25F * o->line);
    arrows_draw_legend(o, pane_arrows(p), &flow, s, left, top);
    const float end = overlay_text(o, FONT_BODY, left + legend, top, (float)o->width, INK_PLAIN, text);
    overlay_text(o, FONT_BODY, end, top, (float)o->width, INK_NOT_FINITE, gaps);
}

void pane_hud_draw(const hud_layout *layout, const pane_grid *g, const scene *s)
{
    for (int i = 0; i < g->count; i++) {
        const look l = pane_drawn_look(g->panes[i]), flow = pane_flow_look(g->panes[i]);
        float picture[4];
        overlay_enter(layout->overlay, g->tiles[i]);
        find_picture(layout->overlay, g->panes[i], picture);
        if (s->layers[i].shape != SHAPE_NONE)
            arrows_draw(layout->overlay, pane_arrows(g->panes[i]), &flow, pane_stage(g->panes[i]), picture);
        if (s->layers[i].shape != SHAPE_NONE && pane_volume(g->panes[i]))
            draw_marks(layout->overlay, g->panes[i], (const uint8_t(*)[4])s->layers[i].colormap.data);
        if (pane_stage(g->panes[i])->mode == FSC_VIEW_LINE)
            pane_draw_line(layout, g->panes[i]);
        else if (layout->bars)
            draw_round_picture(layout, g->panes[i], &s->layers[i], pane_grid_is_tiled(g));
        if (layout->bars && s->layers[i].shape != SHAPE_NONE)
            draw_caption(layout->overlay, g->panes[i], &l, picture, pane_grid_is_tiled(g));
    }
    overlay_leave(layout->overlay);
}

typedef struct {
    char text[MOST_COMPONENTS * sizeof(number_text) + 8];
} probe_text;

static probe_text probed_value(const pane *p)
{
    const sample_totals *t = &pane_summarise(p)->totals;
    const bool is_image = pane_given(p)->kind == FSC_KIND_RGB;
    probe_text out = {""};
    if (t->probed_absent)
        return (probe_text){"no value"};
    for (int i = 0; i < (is_image ? pane_given(p)->count : 1); i++)
        TEXT_ADD(out.text, "%s%s", i ? ", " : "",
                 element_format(t->type, is_image ? pane_blend(p)->probes[i] : t->probe).text);
    return out;
}

static void draw_pointer(overlay *o, const pane *p, const double cell[2], const double pixel[2])
{
    const look l = pane_drawn_look(p);
    const bool is_line = pane_stage(p)->mode == FSC_VIEW_LINE;
    char text[320];
    const int *voxel = pane_volume(p) ? pane_volume(p)->pointed : NULL;
    if (voxel)
        TEXT_SET(text, "%s  at slice %d, row %d, column %d", probed_value(p).text, voxel[2], voxel[1],
                 voxel[0]);
    else if (pane_cloud(p))
        TEXT_SET(text, "%s  at point %d", probed_value(p).text, pane_cloud(p)->pointed);
    else if (is_line)
        TEXT_SET(text, "%s  at %d", probed_value(p).text, (int)cell[0]);
    else
        TEXT_SET(text, "%s  at row %d, column %d", probed_value(p).text, (int)cell[1], (int)cell[0]);
    for (int axis = 0; axis < (voxel ? 3 : 2 - is_line) && !pane_cloud(p); axis++)
        if (l.extent[axis][0] != l.extent[axis][1])
            TEXT_ADD(text, "%c %c %.6Lg", axis ? ',' : ';', "xyz"[axis],
                     axes_value(p, axis, (voxel ? voxel[axis] : floor(cell[axis])) + 0.5));
    hud_draw_label(o, (float)pixel[0] + hud_padding(o), (float)pixel[1] + 1.5F * hud_padding(o), INK_BRIGHT,
                   text);
}

/* In a pane that the pointer is not in. A surface has only the value, since its height there is not known. */
static void draw_echo(overlay *o, const pane *p, const double cell[2])
{
    const bool is_line = pane_stage(p)->mode == FSC_VIEW_LINE;
    const float arm = 7 * o->scale;
    float box[4];
    double at[2];
    find_picture(o, p, box);
    if (!stage_is_flat(pane_stage(p))) {
        hud_draw_label(o, box[0], box[1], INK_BRIGHT, probed_value(p).text);
        return;
    }
    pane_project(p, cell, at);
    if (at[0] < box[0] || at[0] > box[2] || (!is_line && (at[1] < box[1] || at[1] > box[3])))
        return;
    at[1] = is_line ? box[1] : at[1];
    for (int pass = 0; pass < 2; pass++) {
        const float width = (pass ? 1.5F : 4) * o->scale;
        const uint32_t ink = pass ? INK_BRIGHT : FILL_BAR;
        overlay_stroke(o, (double[]){at[0], at[1] - arm}, (double[]){at[0], is_line ? box[3] : at[1] + arm},
                       box, width, ink);
        if (!is_line)
            overlay_stroke(o, (double[]){at[0] - arm, at[1]}, (double[]){at[0] + arm, at[1]}, box, width,
                           ink);
    }
    hud_draw_label(o, (float)at[0] + hud_padding(o), (float)at[1] + 1.5F * hud_padding(o), INK_BRIGHT,
                   probed_value(p).text);
}

void pane_hud_draw_cursor(const hud_layout *layout, const pane_grid *g, const double pixel[2])
{
    overlay *o = layout->overlay;
    const int pointed = pane_grid_find(g, pixel);
    for (int i = 0; i < g->count; i++) {
        overlay_enter(o, g->tiles[i]);
        if (i != pointed && g->cursor[i].on_field)
            draw_echo(o, g->panes[i], g->cursor[i].cell);
    }
    overlay_leave(o);
    if (pointed >= 0 && pane_summarise(g->panes[pointed])->totals.probed)
        draw_pointer(o, g->panes[pointed], g->cursor[pointed].cell, pixel);
}
