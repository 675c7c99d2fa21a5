/* field.h: arrays on loan. A loan shares the field's memory until the field would change it. */
#include "hosted.h"

#include <stdlib.h>

struct lent_memory {
    fsc_allocation allocation;
    int loans;
    bool holds_channels;
};

fsc_status loans_settle(hosted *h)
{
    const bool exposed = h->exposed;
    h->exposed = h->lent[0] || h->lent[1];
    return exposed ? device_wait_for_all(&h->device) : FSC_OK;
}

static fsc_status allocate(hosted *h, size_t bytes, fsc_allocation *out)
{
    return fsc_alloc(h->device.io, out, &(fsc_alloc_desc){.label = "array on loan", .bytes = bytes});
}

fsc_status loans_detach(hosted *h, bool inputs)
{
    field *f = simulation_source(h->simulation).field;
    TRY(loans_settle(h));
    if (!h->lent[inputs])
        return FSC_OK;
    fsc_allocation fresh = h->spare;
    if (inputs || !fresh.id)
        TRY(allocate(h, field_storage_bytes(f, inputs), &fresh));
    else
        h->spare = (fsc_allocation){0};
    const fsc_status status = field_move_storage(f, inputs, fresh);
    if (status == FSC_OK)
        h->lent[inputs] = NULL;
    else
        fsc_free(h->device.io, fresh);
    return status;
}

static void release(hosted *h, lent_memory *memory)
{
    h->exposed = true;
    if (--memory->loans > 0)
        return;
    if (memory == h->lent[0] || memory == h->lent[1])
        h->lent[memory == h->lent[1]] = NULL;
    else if (memory->holds_channels && !h->closed && !h->spare.id)
        h->spare = memory->allocation;
    else
        fsc_free(h->device.io, memory->allocation);
    free(memory);
}

/* Takes `fresh`, or frees it. */
static void share(hosted *h, bool inputs, lent_memory *fresh, loan *l)
{
    if (h->lent[inputs]) {
        free(fresh);
    } else {
        *fresh = (lent_memory){field_storage(simulation_source(h->simulation).field, inputs), 0, !inputs};
        h->lent[inputs] = fresh;
    }
    l->memory = h->lent[inputs];
    l->memory->loans++;
}

/* The place of a SHOW or a LET is used again by the next call. */
static fsc_status keep_copy(hosted *h, lent_memory *fresh, loan *l)
{
    const size_t bytes = (size_t)l->layout.pitch * (size_t)l->layout.height * sizeof(float);
    const float *computed = l->first;
    l->memory = fresh;
    fresh->loans = 1;
    TRY(allocate(h, bytes, &fresh->allocation));
    l->first = fresh->allocation.pointer;
    return device_copy(&h->device, fresh->allocation.pointer, computed, bytes);
}

static fsc_status lend(hosted *h, const char *name, loan *l)
{
    const simulation_info now = simulation_describe(h->simulation);
    const equation_info *info = &now.equation->info;
    field *f = simulation_source(h->simulation).field;
    const int quantity = name ? equation_find_quantity(info, name) : now.settings.shown,
              plane = quantity - info->show_count;
    const bool stored = plane >= 0 && plane < equation_stored_count(info);
    if (quantity < 0)
        return HOSTED_REFUSE(h, "%s has no quantity '%s'; it has %s", now.equation->name, name,
                             equation_list_quantities(info, 0, equation_quantity_count(info)).text);
    *l = (loan){h, .layout = {.pitch = field_pitch(f),
                              .width = now.field.width,
                              .height = now.field.height,
                              .depth = now.field.layers}};
    TRY(loans_settle(h));
    TRY(field_compute(f, quantity, NULL, &l->first));
    lent_memory *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return REPORT(&h->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a loan");
    if (stored)
        share(h, plane >= info->channel_count, fresh, l);
    else
        TRY(keep_copy(h, fresh, l));
    h->exposed = true;
    return device_wait(&h->device);
}

fsc_loan *fsc_field_borrow_at(fsc_field *handle, const char *name, fsc_array *out, size_t array_size)
{
    hosted *h = hosted_enter(handle, "fsc_field_borrow");
    if (!h)
        return NULL;
    loan *l = calloc(1, sizeof *l);
    const fsc_status status = !out ? HOSTED_REFUSE(h, "there is no fsc_array to describe the loan in")
                              : l  ? lend(h, name, l)
                                   : FSC_OK;
    fsc_loan *made = status == FSC_OK && l ? hosted_add_loan(l) : NULL;
    if (made && out) {
        const int64_t height = l->layout.height / MAX(l->layout.depth, 1),
                      row = l->layout.pitch * (int64_t)sizeof(float);
        const fsc_array array = {l->first,
                                 l->layout.width,
                                 height,
                                 FSC_FLOAT32,
                                 .row_stride = row,
                                 .element_stride = sizeof(float),
                                 .depth = l->layout.depth,
                                 .layer_stride = row * height};
        copy_versioned(out, array_size, &array, sizeof array);
    } else {
        if (status == FSC_OK)
            REPORT(&h->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left for a loan");
        if (l && l->memory)
            release(h, l->memory);
        free(l);
    }
    hosted_leave(h, status);
    return made;
}

static fsc_status read_loan(const loan *l, float *values, size_t count)
{
    const fsc_pass *layout = &l->layout;
    if (!values || count != (size_t)layout->width * (size_t)layout->height)
        return HOSTED_REFUSE(l->owner, "the array has %d rows of %d, and there is room for %zu floats",
                             layout->height, layout->width, values ? count : 0);
    TRY(device_wait_for_all(&l->owner->device));
    return rows_read(&l->owner->device, layout, l->first, layout->height, values);
}

fsc_status fsc_loan_read(fsc_loan *handle, float *values, size_t count)
{
    const loan *l = hosted_enter_loan(handle, false, "fsc_loan_read");
    return l ? hosted_leave(l->owner, read_loan(l, values, count)) : FSC_ERROR_MISUSE;
}

void fsc_loan_return(fsc_loan *handle)
{
    loan *l =
        handle && !hosted_is_inherited(handle) ? hosted_enter_loan(handle, true, "fsc_loan_return") : NULL;
    if (!l)
        return;
    hosted *h = l->owner;
    release(h, l->memory);
    free(l);
    hosted_leave(h, FSC_OK);
}
