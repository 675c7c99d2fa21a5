/* One source of a run, as its panes show it: quantities of a simulation, or a dataset for each.
 *
 * Where a call fails with an empty `why`, the failure has been reported as a diagnostic. */
#ifndef FSC_CONTENT_H
#define FSC_CONTENT_H

#include "settings.h"
#include "sim/dataset.h"
#include "sim/reload.h"

/* A part is what --show names or, from MOST_PANES on, a companion. */
#define MOST_PARTS (MOST_PANES + COMPANIONS)

/* What keeps the user's equation from running, until it is mended. Each may be empty. */
typedef struct {
    failure crash, reload;
} equation_errors;

/* Zeroed, it has not been loaded. */
typedef struct {
    int pane_count;
    int part_of[MOST_PANES]; /* a complex array has two panes */
    fsc_kind kinds[MOST_PANES];
    bool takes_suggestion[COMPANIONS]; /* from the field's file */
    look looks[MOST_PANES];            /* while it is not the one shown */
    dataset *datasets[MOST_PARTS];     /* NULL where there is none */
    simulation *simulation;
    /* By name, so that they outlast a reload. The first is the simulation's own business. */
    char quantities[MOST_PARTS][EQUATION_NAME_SIZE];
    reloader *reloader;
    equation_errors errors;
} content;

/* `data_files` has a list for each part, which must outlive the content, or is NULL for a field. */
fsc_status content_load(content *c, const run_settings *settings, const spec_list *data_files, failure *why);
fsc_status content_start(content *c, const device *d, failure *why);
void content_close(content *c);

fsc_status content_suit_view(content *c, fsc_view_mode mode, failure *why); /* before its inputs are taken */
/* For a pane in that view. A companion whose quantity a reload has taken away is left out. */
pane_input content_input(const content *c, int index, fsc_view_mode mode);

/* For a simulation. */
int content_quantity(const content *c, int index);
void content_show(content *c, int index, int quantity);

/* For data. The first dataset that has several slices or files stands for them all. */
dataset *content_leading_dataset(const content *c);
fsc_status content_move(content *c, int place, failure *why); /* all of them, or none */

#endif
