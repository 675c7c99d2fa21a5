#include "content.h"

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
    for (int i = 0; i < c->part_count; i++)
        if (dataset_describe(c->datasets[i]).slices > 1) {
            TRY(dataset_choose_slice(c->datasets[i], slice, why));
            chosen = true;
        }
    return chosen ? FSC_OK : dataset_choose_slice(c->datasets[0], slice, why);
}

static fsc_status load_data(content *c, const run_settings *settings, const spec_list *files, failure *why)
{
    const simulation_settings *asked = &settings->simulation;
    TRY(refuse_field_options(settings, why));
    for (int i = 0; i < c->pane_count; i++)
        c->looks[i] = settings->look.look;
    for (int i = 0; i < c->part_count; i++) {
        TRY(dataset_load(&files[i], &asked->raw, asked->size, &c->datasets[i], why));
        const dataset_info own = dataset_describe(c->datasets[i]),
                           leader = dataset_describe(content_leading_dataset(c));
        if (own.places > 1 && own.places != leader.places)
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s has %d slices or files and %s has %d, so their panes cannot move together",
                        leader.name, leader.places, own.name, own.places);
    }
    TRY(choose_slice(c, asked->slice, why));
    for (int i = 0; i < c->part_count && c->part_count > c->pane_count; i++) {
        const dataset_info own = dataset_describe(c->datasets[i]),
                           y = dataset_describe(c->datasets[c->part_count - 1]);
        if (own.width != y.width || own.height != y.height)
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "--arrows must be of the picture's size, but %s is %dx%d and %s is %dx%d", own.name,
                        own.width, own.height, y.name, y.width, y.height);
    }
    return FSC_OK;
}

static fsc_status load_field(content *c, const run_settings *settings, failure *why)
{
    TRY(simulation_load(&settings->simulation, &c->simulation, why));
    for (int i = 0; i < c->pane_count; i++) {
        const simulation_info info = simulation_describe(c->simulation);
        int quantity = info.settings.shown;
        look_choices suggested;
        if (i > 0)
            TRY(simulation_find_quantity(c->simulation, "show", settings->panes.names[i], &quantity, why));
        TRY(suggestions_read(info.equation, quantity, &suggested, why));
        TEXT_SET(c->quantities[i], "%s", equation_quantity_name(&info.equation->info, quantity));
        c->looks[i] = look_combine(&settings->look, &suggested);
    }
    for (int i = c->pane_count; i < c->part_count; i++) {
        int unused;
        TRY(simulation_find_quantity(c->simulation, "arrows", settings->arrows.names[i - c->pane_count],
                                     &unused, why));
        TEXT_SET(c->quantities[i], "%s", settings->arrows.names[i - c->pane_count]);
    }
    return FSC_OK;
}

fsc_status content_load(content *c, const run_settings *settings, const spec_list *data_files, failure *why)
{
    c->pane_count = MAX(settings->panes.count, 1);
    c->part_count = c->pane_count + settings->arrows.count;
    return data_files ? load_data(c, settings, data_files, why) : load_field(c, settings, why);
}

fsc_status content_start(content *c, const device *d, failure *why)
{
    why->text[0] = '\0';
    for (int i = 0; i < c->part_count && c->datasets[i]; i++)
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
    for (int i = 0; i < c->part_count; i++)
        dataset_close(c->datasets[i]);
    *c = (content){0};
}

source content_source(const content *c, int index)
{
    if (!c->simulation)
        return dataset_source(c->datasets[index]);
    source shown = simulation_source(c->simulation);
    shown.quantity = content_quantity(c, index);
    return shown;
}

bool content_has_arrows(const content *c)
{
    for (int i = c->pane_count; i < c->part_count && c->simulation; i++)
        if (equation_find_quantity(&simulation_describe(c->simulation).equation->info, c->quantities[i]) < 0)
            return false;
    return c->part_count > c->pane_count;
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

dataset *content_leading_dataset(const content *c)
{
    for (int i = 0; i < c->part_count && c->datasets[i]; i++)
        if (dataset_describe(c->datasets[i]).places > 1)
            return c->datasets[i];
    return c->datasets[0];
}

fsc_status content_move(content *c, int place, failure *why)
{
    const int before = dataset_describe(content_leading_dataset(c)).place;
    fsc_status status = FSC_OK;
    int tried = 0;
    for (; tried < c->part_count && status == FSC_OK; tried++)
        if (dataset_describe(c->datasets[tried]).places > 1)
            status = dataset_move(c->datasets[tried], place, why);
    /* Panes of different times must not stand side by side. */
    failure unused;
    for (int i = 0; status != FSC_OK && i < tried - 1; i++)
        if (dataset_describe(c->datasets[i]).places > 1)
            dataset_move(c->datasets[i], before, &unused);
    return status;
}
