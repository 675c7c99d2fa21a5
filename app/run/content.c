#include "content.h"

#include "console.h"
#include "suggestions.h"

static fsc_status refuse_field_options(const run_settings *settings, failure *why)
{
    const simulation_settings *asked = &settings->simulation;
    const char *misplaced = *asked->init || asked->starts.count    ? "init"
                            : *settings->outputs.series            ? "series"
                            : settings->until.count                ? "until"
                            : *asked->resume                       ? "resume"
                            : *settings->outputs.checkpoint        ? "checkpoint"
                            : asked->param_count                   ? "set"
                            : settings->plot                       ? "plot"
                            : settings->sliders                    ? "sliders"
                            : settings->inject_at[RULE_NON_FINITE] ? "inject non-finite"
                                                                   : NULL;
    return misplaced
               ? FAIL(why, FSC_ERROR_ARGUMENT, "--%s is for a computed field, and %s is data to look at",
                      misplaced, asked->source)
               : FSC_OK;
}

/* A single picture stays as it is, beside others that have slices. */
static fsc_status choose_slice(const content *c, long long slice, failure *why)
{
    bool chosen = false;
    for (int i = 0; i < MOST_PARTS; i++)
        if (c->datasets[i] && dataset_describe(c->datasets[i]).slices > 1) {
            TRY(dataset_choose_slice(c->datasets[i], slice, why));
            chosen = true;
        }
    return chosen ? FSC_OK : dataset_choose_slice(c->datasets[0], slice, why);
}

static fsc_status load_part(content *c, int part, const run_settings *settings, const spec_list *files,
                            failure *why)
{
    const simulation_settings *asked = &settings->simulation;
    const data_kind kind = part >= MOST_PANES ? DATA_REALS : MAX(settings->read_as, DATA_NUMBERS);
    TRY(dataset_load(files, &asked->raw, asked->size, kind, part ? c->datasets[0] : NULL, &c->datasets[part],
                     why));
    const dataset_info own = dataset_describe(c->datasets[part]),
                       leader = dataset_describe(content_leading_dataset(c));
    if (own.places > 1 && own.places != leader.places)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s has %d slices or files and %s has %d, so their panes cannot move together",
                    leader.name, leader.places, own.name, own.places);
    return FSC_OK;
}

static fsc_status add_pane(content *c, int part, fsc_kind kind, const look *l, failure *why)
{
    if (c->pane_count == MOST_PANES)
        return FAIL(why, FSC_ERROR_ARGUMENT, "a picture has at most %d panes, and a complex array takes two",
                    MOST_PANES);
    c->part_of[c->pane_count] = part;
    c->kinds[c->pane_count] = kind;
    c->looks[c->pane_count] = *l;
    if (kind == FSC_KIND_PHASE)
        look_suit_angles(&c->looks[c->pane_count]);
    c->pane_count++;
    return FSC_OK;
}

static fsc_status check_companion(const content *c, int index, companion which, failure *why)
{
    const char *obstacle = companion_obstacle(c->kinds[index], which);
    const dataset_info own = dataset_describe(c->datasets[c->part_of[index]]),
                       other = dataset_describe(c->datasets[MOST_PANES + which]);
    if (obstacle)
        return FAIL(why, FSC_ERROR_ARGUMENT, "--%s cannot go with this --as: %s", companion_options[which],
                    obstacle);
    if (own.slices > 1 && other.slices > 1 && own.slices != other.slices)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--%s must be of the picture's size, but %s has %d slices and %s has %d",
                    companion_options[which], own.name, own.slices, other.name, other.slices);
    if (own.width != other.width || own.height != other.height)
        return FAIL(
            why, FSC_ERROR_ARGUMENT, "--%s must be of the picture's size, but %s is %dx%d and %s is %dx%d",
            companion_options[which], own.name, own.width, own.height, other.name, other.width, other.height);
    return FSC_OK;
}

static fsc_status check_companions(const content *c, failure *why)
{
    for (int i = 0; i < c->pane_count; i++)
        for (companion which = 0; which < COMPANIONS; which++)
            if (c->datasets[MOST_PANES + which])
                TRY(check_companion(c, i, which, why));
    return FSC_OK;
}

/* Such an array is shown as slices or as a picture, as any other is, which is seldom what was meant. */
static void hint_at_kind(const dataset_info *d, const run_settings *s)
{
    const int short_side = 4, long_side = 16;
    const bool as_slices = s->play || s->simulation.slice != UNSET;
    const char *hint = NULL;
    if (s->read_as != DATA_REALS || mode_is_3d(s->look.look.mode) || d->is_complex || d->height < long_side)
        return;
    if (d->width >= 2 && d->width <= short_side && d->slices == 1 && s->look.look.mode != FSC_VIEW_LINE)
        hint = "a narrow picture. If its rows are points, add --as points";
    else if (d->width >= 2 && d->width <= short_side && d->slices >= long_side)
        hint = d->width == 2 ? "narrow slices. If it is a vector field, add --as vector"
                             : "narrow slices. If it is a colour image, add --as rgb";
    else if (d->slices >= 2 && d->slices <= short_side && d->width >= long_side && !as_slices)
        hint = d->slices == 2 ? "slices. If it is a vector field, add --as vector"
                              : "slices. If it is a colour image, add --as rgb";
    if (hint)
        complain(0, "%s has shape %s, and is shown as %s; --as scalar says that it is not", d->name,
                 shape_format(d->stored).text, hint);
}

static void aim_at_slice(content *c, long long slice, int slices)
{
    for (int i = 0; i < c->pane_count && slice != UNSET; i++)
        c->looks[i].cuts[2] = ((double)slice + 0.5) / slices;
}

/* What asked for a view, for a message: --level implies iso, and a field may suggest any. */
static short_text name_view(const look_choices *asked, fsc_view_mode mode)
{
    short_text out = {"--level"};
    if (mode != FSC_VIEW_ISO || !asked->look.has_level)
        TEXT_SET(out.text, asked->has_mode ? "--view %s" : "the view '%s'", view_mode_names[mode]);
    return out;
}

static fsc_status load_data(content *c, const run_settings *settings, const spec_list *files, failure *why)
{
    static const fsc_kind kinds[] = {
        [DATA_COLOURS] = FSC_KIND_RGB, [DATA_VECTORS] = FSC_KIND_VECTOR, [DATA_POINTS] = FSC_KIND_POINTS};
    TRY(refuse_field_options(settings, why));
    for (int part = 0; part < MOST_PARTS; part++)
        if (files[part].count)
            TRY(load_part(c, part, settings, &files[part], why));
    for (int part = 0; part < MOST_PANES && c->datasets[part]; part++) {
        const bool is_complex = dataset_describe(c->datasets[part]).is_complex;
        TRY(add_pane(c, part, is_complex ? FSC_KIND_MAGNITUDE : kinds[settings->read_as],
                     &settings->look.look, why));
        if (is_complex)
            TRY(add_pane(c, part, FSC_KIND_PHASE, &settings->look.look, why));
    }
    TRY(choose_slice(c, settings->simulation.slice, why));
    TRY(check_companions(c, why));
    const dataset_info first = dataset_describe(c->datasets[0]);
    if (mode_is_3d(c->looks[0].mode) && (first.slices == 1 || first.components > 1))
        return FAIL(
            why, FSC_ERROR_ARGUMENT, "%s is for a 3D array of real numbers, and %s has shape %s%s",
            name_view(&settings->look, c->looks[0].mode).text, first.name, shape_format(first.stored).text,
            first.is_complex                                  ? " of complex ones"
            : first.stored->axes > 2 && first.components == 1 ? ", whose axes of length 1 do not count"
                                                              : "");
    if (mode_is_3d(c->looks[0].mode) && settings->play && !first.is_series)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--view %s shows all the slices at once, so --play needs a series of files",
                    view_mode_names[c->looks[0].mode]);
    aim_at_slice(c, settings->simulation.slice, first.slices);
    hint_at_kind(&first, settings);
    return FSC_OK;
}

static fsc_status choose_companions(content *c, const run_settings *settings, failure *why)
{
    const companion_list *asked = &settings->with;
    /* A bare picture is nothing but cells, and dumped vertices are nothing but the shown quantity. */
    const bool dumped = *settings->outputs.vertices;
    const bool has_flow = *asked->names[ARROW_X] || *asked->names[TRACER_X];
    for (companion i = 0; i < COMPANIONS; i++) {
        c->takes_suggestion[i] = !*asked->names[i] && !asked->declined[i] && !dumped &&
                                 (i >= HEIGHT || !(settings->no_hud || has_flow));
        if (*asked->names[i])
            TRY(simulation_find_quantity(c->simulation, companion_options[i], asked->names[i], &(int){0},
                                         why));
        TEXT_SET(c->quantities[MOST_PANES + i], "%s", asked->names[i]);
    }
    return FSC_OK;
}

static fsc_status load_field(content *c, const run_settings *settings, failure *why)
{
    if (settings->read_as > DATA_NUMBERS)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "--as is for data to look at; a field has --show, --arrows and --tracers");
    TRY(simulation_load(&settings->simulation, &c->simulation, why));
    for (int i = 0; i < MAX(settings->panes.count, 1); i++) {
        const simulation_info info = simulation_describe(c->simulation);
        int quantity = info.settings.shown;
        look_choices suggested;
        if (i > 0)
            TRY(simulation_find_quantity(c->simulation, "show", settings->panes.names[i], &quantity, why));
        TRY(suggestions_read(info.equation, quantity, &suggested, why));
        TEXT_SET(c->quantities[i], "%s", equation_quantity_name(&info.equation->info, quantity));
        const look l = look_combine(&settings->look, &suggested);
        TRY(add_pane(c, i, FSC_KIND_SCALAR, &l, why));
    }
    const simulation_info info = simulation_describe(c->simulation);
    if (mode_is_3d(c->looks[0].mode) && !info.field.layers)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is for a 3D field, and %s is 2D",
                    name_view(&settings->look, c->looks[0].mode).text, info.equation->name);
    if (info.field.layers)
        aim_at_slice(c, settings->simulation.slice, info.field.layers);
    return choose_companions(c, settings, why);
}

fsc_status content_load(content *c, const run_settings *settings, const spec_list *data_files, failure *why)
{
    return data_files ? load_data(c, settings, data_files, why) : load_field(c, settings, why);
}

fsc_status content_start(content *c, const device *d, failure *why)
{
    why->text[0] = '\0';
    for (int i = 0; i < MOST_PARTS; i++)
        if (c->datasets[i])
            TRY(dataset_start(c->datasets[i], d, why));
    if (c->simulation) {
        TRY(simulation_start(c->simulation, d, why));
        c->reloader = reloader_open(c->simulation);
    }
    return FSC_OK;
}

void content_close(content *c)
{
    reloader_close(c->reloader);
    simulation_close(c->simulation);
    for (int i = 0; i < MOST_PARTS; i++)
        dataset_close(c->datasets[i]);
    *c = (content){0};
}

fsc_status content_suit_view(content *c, fsc_view_mode mode, failure *why)
{
    for (int i = 0; i < MOST_PARTS; i++)
        if (c->datasets[i])
            TRY(dataset_show_all(c->datasets[i], mode_is_3d(mode), why));
    return FSC_OK;
}

static pane_input input_of_data(const content *c, int index)
{
    const dataset *d = c->datasets[c->part_of[index]];
    pane_input in = {c->kinds[index], dataset_describe(d).components,
                     .was_whole = dataset_describe(d).was_whole};
    for (int i = 0; i < in.count; i++)
        in.parts[i] = dataset_source(d, i);
    for (companion i = 0; i < COMPANIONS; i++)
        if (c->datasets[MOST_PANES + i])
            in.with[i] = dataset_source(c->datasets[MOST_PANES + i], 0);
    in.has_more_slices = dataset_describe(d).slices > 1 && in.count == 1;
    /* A mask of one slice holds for them all. */
    source *mask = &in.with[MASK];
    if (in.parts[0].layers && mask->width && !mask->layers) {
        mask->array.first.layer_rows = mask->height;
        mask->height = in.parts[0].height;
        mask->layers = in.parts[0].layers;
    }
    if (pane_input_has(&in, HEIGHT))
        in.height_name = dataset_describe(c->datasets[MOST_PANES + HEIGHT]).name;
    return in;
}

/* A suggestion is for the views that can show it. */
static int find_companion(const content *c, const equation_info *info, companion which, fsc_view_mode mode)
{
    const bool suits = which == MASK ||
                       (which == HEIGHT ? mode != FSC_VIEW_FLAT && mode != FSC_VIEW_LINE && !mode_is_3d(mode)
                                        : mode == FSC_VIEW_FLAT);
    if (c->takes_suggestion[which])
        return suits ? suggested_companion(info, which) : -1;
    return equation_find_quantity(info, c->quantities[MOST_PANES + which]);
}

/* The file knows the direction and the step of its own flow, and of no other pair of quantities. */
static bool is_suggested_flow(const pane_input *in, const equation_info *info, companion x)
{
    bool same = false;
    for (companion own = ARROW_X; own <= TRACER_X && pane_input_has(in, x); own += 2)
        same = same || (in->with[x].quantity == suggested_companion(info, own) &&
                        in->with[x + 1].quantity == suggested_companion(info, own + 1));
    return same;
}

pane_input content_input(const content *c, int index, fsc_view_mode mode)
{
    if (!c->simulation)
        return input_of_data(c, index);
    const simulation_info now = simulation_describe(c->simulation);
    const equation_info *info = &now.equation->info;
    pane_input in = pane_input_of(simulation_source(c->simulation));
    in.parts[0].quantity = content_quantity(c, index);
    in.clock = (double)now.field.step;
    for (companion i = 0; i < COMPANIONS; i++) {
        const int quantity = find_companion(c, info, i, mode);
        if (quantity < 0 || (i < HEIGHT && find_companion(c, info, i ^ 1, mode) < 0))
            continue;
        in.with[i] = in.parts[0];
        in.with[i].quantity = quantity;
    }
    if (pane_input_has(&in, HEIGHT))
        in.height_name = equation_quantity_name(info, in.with[HEIGHT].quantity);
    in.flow_is_own = is_suggested_flow(&in, info, ARROW_X) || is_suggested_flow(&in, info, TRACER_X);
    if (is_suggested_flow(&in, info, TRACER_X) || !*info->hints[HINT_TRACERS])
        in.tracer_step = suggested_tracer_step(info, now.settings.params);
    return in;
}

int content_quantity(const content *c, int index)
{
    const simulation_info now = simulation_describe(c->simulation);
    const int named =
        index > 0 ? equation_find_quantity(&now.equation->info, c->quantities[index]) : now.settings.shown;
    return MAX(named, 0);
}

void content_show(content *c, int index, int quantity)
{
    if (index == 0)
        simulation_show(c->simulation, quantity);
    else
        TEXT_SET(c->quantities[index], "%s",
                 equation_quantity_name(&simulation_describe(c->simulation).equation->info, quantity));
}

static bool moves(const dataset *d)
{
    return d && dataset_describe(d).places > 1;
}

dataset *content_leading_dataset(const content *c)
{
    for (int i = 0; i < MOST_PARTS; i++)
        if (moves(c->datasets[i]))
            return c->datasets[i];
    return c->datasets[0];
}

fsc_status content_move(content *c, int place, failure *why)
{
    const int before = dataset_describe(content_leading_dataset(c)).place;
    fsc_status status = FSC_OK;
    for (int i = 0; i < MOST_PARTS && status == FSC_OK; i++)
        if (moves(c->datasets[i]))
            status = dataset_move(c->datasets[i], place, why);
    if (status == FSC_OK)
        status = check_companions(c, why); /* the files of a series of points may differ in length */
    /* Panes of different times must not stand side by side. */
    failure unused;
    for (int i = 0; status != FSC_OK && i < MOST_PARTS; i++)
        if (moves(c->datasets[i]) && dataset_describe(c->datasets[i]).place != before)
            dataset_move(c->datasets[i], before, &unused);
    return status;
}
