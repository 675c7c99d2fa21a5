#include "pane_state.h"

#define HURRIED_PIXELS 3 /* across each ray's square */

static fsc_status make_resident(pane *p, source *s)
{
    pane_input *in = &p->input;
    const ptrdiff_t room = s >= in->with ? MOST_COMPONENTS + (s - in->with) : s - in->parts;
    return s->width > 0 ? source_make_resident(s, p->painters.device, &p->rooms[room]) : FSC_OK;
}

/* For a field that is shown through a copy: its health is then checked apart, by way of a channel, which
 * takes no computing. */
static void keep_state(pane *p)
{
    p->state = p->input.parts[0];
    while (field_needs_room(p->state.field, p->state.quantity))
        p->state.quantity++;
}

static fsc_status take_slice(pane *p, source *s)
{
    if (!s->layers)
        return FSC_OK;
    if (s->field)
        TRY(make_resident(p, s));
    fsc_layout *array = &s->array.first;
    s->height /= s->layers;
    s->layers = 0;
    array->data = fsc_element_at(array, 0, p->slice * s->height);
    array->layer_rows = 0;
    return FSC_OK;
}

/* For a 2D view of a 3D input. */
static fsc_status take_slices(pane *p)
{
    pane_input *in = &p->input;
    p->slices = in->parts[0].layers;
    p->slice = volume_cut(&p->look, 2, p->slices);
    if (in->parts[0].field)
        keep_state(p);
    for (int i = 0; i < in->count; i++)
        TRY(take_slice(p, &in->parts[i]));
    for (companion i = 0; i < COMPANIONS; i++)
        TRY(take_slice(p, &in->with[i]));
    return FSC_OK;
}

static fsc_status prepare_volume(pane *p)
{
    pane_input *in = &p->input;
    const source whole = in->parts[0];
    const bool is_stored =
        whole.field && !field_needs_room(whole.field, whole.quantity) && !pane_input_has(in, MASK);
    if (whole.field && !is_stored)
        keep_state(p);
    TRY(make_resident(p, &in->with[MASK]));
    TRY(whole.field && in->is_alone ? source_make_resident(in->parts, p->painters.device, NULL)
                                    : make_resident(p, in->parts));
    p->cells = blend_combine(in, FSC_ALONE, in->parts, NULL);
    p->shown = is_stored ? whole : p->cells; /* one pass over a field gives its range and its health */
    p->stage.mode = p->look.mode;
    p->main.summary.upright = false;
    volume_shape_stage(&p->cells, &p->look, &p->stage);
    return FSC_OK;
}

static bool wants_tracers(const pane *p)
{
    return pane_input_has(&p->input, TRACER_X) && !p->look.hides_tracers &&
           pane_drawn_look(p).mode == FSC_VIEW_FLAT;
}

/* Without a mask, the gaps in an array hide the flow there, which is often a fill value. */
static bool gaps_hide_flow(const pane_input *in)
{
    const int type = in->parts[0].array.first.type;
    return !pane_input_has(in, MASK) && !in->parts[0].field && (type == FSC_F32 || type == FSC_F64) &&
           (pane_input_has(in, ARROW_X) || pane_input_has(in, TRACER_X));
}

/* A kernel that reads several arrays needs them all in one memory, and a field's quantities as arrays. */
static fsc_status bring_together(pane *p)
{
    pane_input *in = &p->input;
    bool any_resident = wants_tracers(p) || source_is_resident(in->parts);
    for (companion i = 0; i < COMPANIONS; i++)
        any_resident = any_resident || source_is_resident(&in->with[i]);
    const bool all =
        in->kind == FSC_KIND_POINTS || (any_resident && (pane_input_has(in, MASK) || gaps_hide_flow(in)));
    if (all && in->parts[0].field)
        keep_state(p);
    for (int i = 0; i < in->count && all; i++)
        TRY(make_resident(p, &in->parts[i]));
    for (companion i = 0; i < COMPANIONS; i++)
        if (i == TRACER_X || i == TRACER_Y ? wants_tracers(p) : all)
            TRY(make_resident(p, &in->with[i]));
    return FSC_OK;
}

static source choose_shown(const pane_input *in)
{
    if (in->kind == FSC_KIND_POINTS)
        return cloud_values(in);
    if (in->kind == FSC_KIND_SCALAR || in->kind == FSC_KIND_RGB)
        return blend_combine(in, FSC_ALONE, in->parts, NULL);
    return blend_combine(in, in->kind == FSC_KIND_PHASE ? FSC_ANGLE : FSC_MAGNITUDE, &in->parts[0],
                         &in->parts[1]);
}

static fsc_status prepare_plane_or_cloud(pane *p)
{
    if (p->input.parts[0].layers)
        TRY(take_slices(p));
    TRY(bring_together(p));
    p->shown = choose_shown(&p->input);
    p->stage.mode = pane_drawn_look(p).mode;
    const bool upright = p->main.summary.upright = p->stage.mode == FSC_VIEW_LINE && p->shown.width == 1;
    p->stage.field[upright] = p->shown.width;
    p->stage.field[!upright] = p->shown.height;
    p->stage.field[2] = 0;
    return pane_cloud(p) ? cloud_measure(&p->cloud, &p->main.sampler, &p->input, &p->look, &p->stage)
                         : FSC_OK;
}

/* A vector is its own arrows, unless it is given another way to show. */
static bool is_own_arrows(const pane_input *in)
{
    return in->kind == FSC_KIND_VECTOR && !pane_input_has(in, ARROW_X) && !pane_input_has(in, TRACER_X);
}

static void note_left_out(pane *p)
{
    const pane_input *in = &p->input;
    const look *l = &p->look, usual = DEFAULT_LOOK;
    const bool is_flat = p->stage.mode == FSC_VIEW_FLAT, is_box = stage_is_box(&p->stage);
    /* Each 3D view has settings of its own, which are kept for it while another is on. */
    const bool never_3d = !pane_volume(p) && p->slice < 0 && !in->has_more_slices;
    const bool reduces =
        pane_cloud(p) ? !is_box && l->reduce != FSC_MEAN : !(pane_volume(p) && l->mode == FSC_VIEW_ISO);
    const struct {
        const char *name;
        bool left_out;
    } all[] = {{"arrows", (pane_input_has(in, ARROW_X) || is_own_arrows(in)) && !is_flat},
               {"tracers", pane_input_has(in, TRACER_X) && !l->hides_tracers && !is_flat},
               {"height", pane_input_has(in, HEIGHT) && !pane_is_raised(p)},
               {"profile", l->profile != PROFILE_OFF &&
                               (pane_drawn_look(p).profile == PROFILE_OFF || p->stage.mode == FSC_VIEW_LINE)},
               {"reduce", l->reduce != FSC_AUTO && !reduces},
               {"clip", look_is_clipped(l) && !is_box},
               {"box", l->box[0] > 0 && !is_box},
               {"opacity", never_3d && l->opacity != usual.opacity},
               {"cuts", never_3d && (l->cuts[0] != usual.cuts[0] || l->cuts[1] != usual.cuts[1] ||
                                     l->cuts[2] != usual.cuts[2])}};
    p->left_out[0] = '\0';
    for (size_t i = 0; i < COUNT(all); i++)
        if (all[i].left_out)
            TEXT_ADD(p->left_out, "%s%s", *p->left_out ? ", " : "not in this view: ", all[i].name);
}

fsc_status pane_prepare(pane *p, const pane_input *in)
{
    const bool is_volume = in->parts[0].layers && mode_is_3d(p->look.mode) && in->kind == FSC_KIND_SCALAR;
    p->input = *in;
    p->sampled_look = p->look;
    TEXT_SET(p->height_name, "%s", in->height_name ? in->height_name : "");
    p->state = p->cells = (source){0};
    p->slice = -1;
    TRY(is_volume ? prepare_volume(p) : prepare_plane_or_cloud(p));
    note_left_out(p);
    return FSC_OK;
}

/* Along the visible part of one row or column. */
static fsc_status gather_profile(pane *p, sample_request request)
{
    sampler *s = &p->main.sampler;
    const bool of_column = p->look.profile == PROFILE_COLUMN;
    const int lines = of_column ? p->shown.width : p->shown.height;
    const int most = (int)MIN((size_t)p->stage.picture[0], s->capacity);
    const int at = p->main.summary.profile_at =
        p->look.profile_at < 0 ? lines / 2 : MIN(p->look.profile_at, lines - 1);
    const fsc_region r = request.region;
    const fsc_units units = p->main.summary.units;
    request = of_column ? (sample_request){{at, r.y, 1, r.height}, 1, MIN(r.height, most), units, NULL, true}
                        : (sample_request){{r.x, at, r.width, 1}, MIN(r.width, most), 1, units, NULL, true};
    TRY(sampler_gather(s, &p->shown, &request, &(sample_totals){0}));
    return curve_read(&p->curve, s, &request, of_column);
}

/* The picture's own bins come last, since they must stay. */
static fsc_status gather_all(pane *p, sample_request request)
{
    reduction *main = &p->main;
    const bool is_line = p->stage.mode == FSC_VIEW_LINE;
    sample_totals health;
    if (pane_drawn_look(p).profile != PROFILE_OFF && !is_line)
        TRY(gather_profile(p, request));
    TRY(pane_volume(p) ? sampler_gather(&main->sampler, &p->shown, NULL, &main->summary.totals)
                       : reduction_gather(main, &p->shown, request));
    if (p->state.field) {
        TRY(sampler_gather(&main->sampler, &p->state, NULL, &health));
        main->summary.totals.healthy = health.healthy;
        main->summary.totals.bad_x = health.bad_x;
        main->summary.totals.bad_y = health.bad_y;
    }
    return is_line ? curve_read(&p->curve, &main->sampler, &main->request, main->summary.upright) : FSC_OK;
}

static coverage cover_pixels(const pane *p)
{
    return camera_cover_pixels(&p->look.camera, &p->stage, p->cover, pane_is_pixels(p),
                               p->main.sampler.capacity);
}

static fsc_status sample_flows(pane *p)
{
    pane_input flows = p->input;
    const pane_input *in = &flows;
    const look l = pane_flow_look(p);
    if (gaps_hide_flow(in)) {
        flows.with[MASK] = in->parts[0];
        flows.with[MASK].array.first.only_gaps = true;
    }
    const source *parts = is_own_arrows(in) ? in->parts : &in->with[ARROW_X];
    const source masked[2] = {blend_combine(in, FSC_ALONE, &parts[0], NULL),
                              blend_combine(in, FSC_ALONE, &parts[1], NULL)};
    TRY(arrows_sample(&p->arrows, &p->main.sampler, masked, &l, &p->stage, p->cover.region));
    p->tracers.drawn = false;
    return wants_tracers(p)
               ? tracers_move(&p->tracers, &p->main.sampler, &p->painters, in, &l, &p->stage, cover_pixels(p))
               : FSC_OK;
}

fsc_status pane_sample(pane *p, field_place probe)
{
    const bool upright = p->main.summary.upright;
    const size_t capacity = p->main.sampler.capacity;
    const coverage cover = p->cover = camera_cover(&p->look.camera, &p->stage, p->detail, capacity);
    const fsc_region r = cover.region;
    p->probed_cell[0] = probe.on_field ? (int)probe.cell[upright] : -1;
    p->probed_cell[1] = probe.on_field ? (int)probe.cell[!upright] : -1;
    const int *cell = probe.on_field ? p->probed_cell : NULL;
    const sample_request request =
        pane_cloud(p) ? cloud_request(&p->input, capacity)
        : upright     ? (sample_request){{0, r.x, 1, r.width}, 1, cover.columns, .probe = cell}
                      : (sample_request){r, cover.columns, cover.rows, .probe = cell};
    p->curve.count = 0;
    if (pane_volume(p))
        pane_input_keep_only_mask(&p->input);
    TRY(sample_flows(p));
    if (p->input.kind == FSC_KIND_RGB)
        return blend_sample_colours(&p->blend, &p->main, &p->input, request, &p->look);
    TRY(gather_all(p, request));
    return reduction_find_range(&p->main, &p->shown, &p->look);
}

void pane_share_range(pane *p, pane *const *all, int count)
{
    const reduction *others[MOST_LAYERS];
    const look *looks[MOST_LAYERS];
    int ranged = 0;
    for (int i = 0; i < count; i++) {
        others[ranged] = &all[i]->main;
        looks[ranged] = &all[i]->look;
        ranged += all[i]->input.kind != FSC_KIND_RGB;
    }
    if (p->input.kind != FSC_KIND_RGB)
        reduction_share_range(&p->main, &p->look, others, looks, ranged);
}

static fsc_status finish_volume(pane *p, const double *pixel)
{
    pane_summary *s = &p->main.summary;
    const int coarseness = p->input.is_hurried ? HURRIED_PIXELS : 1;
    reduction_fit_units(&p->main);
    s->drawn = cover_pixels(p);
    s->drawn.columns = (s->drawn.columns + coarseness - 1) / coarseness;
    s->drawn.rows = (s->drawn.rows + coarseness - 1) / coarseness;
    s->block[0] = s->block[1] = 0;
    s->packed = true;
    TRY(volume_aim(&p->volume, &p->painters, &p->cells, s, &p->look, &p->stage));
    return pixel ? volume_probe(&p->volume, &p->painters, &p->main, &p->cells, &p->look, &p->stage, pixel)
                 : FSC_OK;
}

static fsc_status finish_cloud(pane *p, const double *pixel)
{
    pane_summary *s = &p->main.summary;
    reduction_fit_units(&p->main);
    s->drawn = cover_pixels(p);
    s->block[0] = s->block[1] = 0;
    p->main.mesh = (fsc_mesh){.range = scale_range(s->scale, s->units, s->low, s->high)};
    TRY(cloud_draw(&p->cloud, &p->painters, &p->input, s, &p->look, &p->stage));
    return pixel ? cloud_probe(&p->cloud, &p->main, &p->input, &p->stage, pixel) : FSC_OK;
}

fsc_status pane_finish_sample(pane *p, const double *pixel)
{
    const fsc_kind kind = p->input.kind;
    reduction *main = &p->main;
    look l = p->look;
    p->sampled_stage = p->stage;
    main->summary.packed = kind == FSC_KIND_RGB || pane_is_raised(p);
    if (pane_is_pixels(p))
        return (pane_cloud(p) ? finish_cloud : finish_volume)(p, pixel);
    if (kind != FSC_KIND_RGB && reduction_fit_units(main))
        TRY(gather_all(p, main->request));
    if (kind == FSC_KIND_PHASE)
        TRY(blend_average_angles(&p->blend, main, &p->input, &p->painters));
    if (kind == FSC_KIND_PHASE && p->stage.mode == FSC_VIEW_LINE)
        TRY(curve_read(&p->curve, &main->sampler, &main->request, main->summary.upright));
    if (kind == FSC_KIND_PHASE || kind == FSC_KIND_RGB) /* which have no extremes */
        l.reduce = FSC_MEAN;
    TRY(reduction_finish(main, p->cover, &l, &p->stage));
    if (p->tracers.drawn)
        main->summary.drawn = cover_pixels(p);
    return pane_is_raised(p) ? blend_sample_height(&p->blend, main, &p->input, &p->look, &p->stage) : FSC_OK;
}

fsc_status pane_write(pane *p, void *vertices, int first, int count)
{
    fsc_mesh mesh = p->main.mesh;
    mesh.vertices = vertices;
    mesh.first = first;
    mesh.count = count;
    if (pane_volume(p)) {
        p->volume.job.vertices = vertices;
        p->volume.job.in_patches = count == pane_vertex_count(p);
        TRY(painter_run(&p->painters, PAINT_cast_ray, &p->volume.job, first, count));
        return device_wait(p->painters.device); /* it reads the array, which its owner may change next */
    }
    if (pane_cloud(p)) {
        p->cloud.job.vertices = vertices;
        TRY(painter_run(&p->painters, PAINT_write_dots, &p->cloud.job, first, count));
        return device_wait(p->painters.device); /* it reads the points, which their owner may change next */
    }
    if (p->input.kind == FSC_KIND_RGB) {
        p->blend.colours.grid = mesh;
        return painter_run(&p->painters, PAINT_write_colours, &p->blend.colours, first, count);
    }
    if (p->tracers.drawn) {
        const fsc_traced job = tracers_over(&p->tracers, mesh);
        return painter_run(&p->painters, PAINT_write_traced, &job, first, count);
    }
    if (pane_is_raised(p))
        return painter_run(&p->painters, PAINT_write_raised, (&(fsc_raised){mesh, p->blend.height.mesh}),
                           first, count);
    return sampler_write(&p->main.sampler, mesh);
}
