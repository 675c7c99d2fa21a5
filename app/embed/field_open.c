/* field.h: the calls that take a host's arrays, which are opening, resetting and writing. */
#include "array.h"
#include "base/handles.h"
#include "calls.h"
#include "hosted.h"

#include <stdlib.h>

typedef struct {
    simulation_settings settings;
    fsc_array arrays[MOST_STARTS];
    source sources[MOST_STARTS];
} request;

static fsc_status take_text(hosted *h, const char *what, const char *text, char *to, size_t size)
{
    if (text && strlen(text) >= size)
        return HOSTED_REFUSE(h, "%s is longer than %zu bytes", what, size - 1);
    text_format(to, size, "%s", text ? text : "");
    return FSC_OK;
}

static fsc_status refuse_array(hosted *h, const char *name, const array_verdict *verdict)
{
    const obstacle *cause = &h->device.obstacle;
    if (verdict->driver_result) {
        interop_call_begin(h->device.io, h->reporter.where);
        return interop_call_end(h->device.io, verdict->driver_result, "waiting for the array's stream");
    }
    if (!verdict->needs_cuda)
        return REPORT(&h->reporter, RULE_BAD_ARRAY, name, NULL, "for '%s': %s", name, verdict->why.text);
    return report(
        &h->reporter,
        (finding){RULE_BAD_ARRAY, name, .fix = cause->name ? cause->cure : "Copy the array to the host."},
        "the array for '%s' is in GPU memory, and this field computes on the CPU: %s", name,
        cause->name ? cause->reason : "it was opened that way");
}

static fsc_status describe(hosted *h, const char *name, const fsc_array *given, size_t size, fsc_array *array,
                           source *out)
{
    array_verdict verdict;
    if (!copy_versioned(array, sizeof *array, given, size))
        return HOSTED_REFUSE(h, "the array sets a member that is newer than this library");
    if (!array_describe(array, &verdict))
        return refuse_array(h, name, &verdict);
    *out = verdict.source;
    return FSC_OK;
}

static fsc_status acquire(hosted *h, const char *name, const fsc_array *array, source *out)
{
    const interop_cuda cuda = interop_cuda_of(h->device.io);
    array_access access = {.of_field = true};
    array_verdict verdict;
    if (cuda.cu)
        access = (array_access){true, *cuda.cu, cuda.context, h->device.info.device, .of_field = true};
    if (!array_describe(array, &verdict) || !array_acquire(array, &access, &verdict))
        return refuse_array(h, name, &verdict);
    *out = verdict.source;
    return FSC_OK;
}

static fsc_status take_starts(hosted *h, const fsc_start *starts, size_t count, size_t array_size, request *r)
{
    start_list *list = &r->settings.starts;
    if (count > MOST_STARTS || (count && !starts))
        return HOSTED_REFUSE(h, "there are %zu starts at %p; a field takes up to %d", count,
                             (const void *)starts, MOST_STARTS);
    for (list->count = 0; list->count < (int)count; list->count++) {
        const int i = list->count;
        if (!starts[i].name || !starts[i].array == !(starts[i].file && *starts[i].file))
            return HOSTED_REFUSE(h, "start %d needs a name, and either an array or a file", i);
        TRY(take_text(h, "a start's name", starts[i].name, list->items[i].name, sizeof list->items[i].name));
        TRY(take_text(h, "a start's path", starts[i].file, list->items[i].file, sizeof list->items[i].file));
        if (starts[i].array)
            TRY(describe(h, starts[i].name, starts[i].array, array_size, &r->arrays[i], &r->sources[i]));
    }
    return FSC_OK;
}

static fsc_status acquire_starts(hosted *h, request *r)
{
    for (int i = 0; i < r->settings.starts.count; i++)
        if (r->arrays[i].data)
            TRY(acquire(h, r->settings.starts.items[i].name, &r->arrays[i], &r->sources[i]));
    return FSC_OK;
}

static fsc_status take_settings(hosted *h, const fsc_field_desc *d, simulation_settings *s)
{
    s->embedded = true;
    s->slice = s->steps_per_frame = UNSET;
    if (!(d->source && *d->source) && !(d->resume && *d->resume))
        return HOSTED_REFUSE(h, "a field needs a source: a built-in field's name, or a .field file");
    TRY(take_text(h, "the source", d->source, s->source, sizeof s->source));
    TRY(take_text(h, "the checkpoint's path", d->resume, s->resume, sizeof s->resume));
    if ((d->width || d->height) &&
        (MIN(d->width, d->height) < 1 || MAX(d->width, d->height) > FIELD_MAX_SIDE))
        return HOSTED_REFUSE(h, "a field has 1 to %d cells a side, not %lld x %lld", FIELD_MAX_SIDE,
                             (long long)d->width, (long long)d->height);
    if (d->depth && (d->depth < 0 || !d->height || d->depth > FIELD_MAX_SIDE / d->height))
        return HOSTED_REFUSE(h,
                             "a depth goes with a width and a height, and times the height is at most %d; "
                             "these are %lld and %lld",
                             FIELD_MAX_SIDE, (long long)d->depth, (long long)d->height);
    if ((unsigned)d->boundary > FSC_BOUNDARY_CLAMP || (unsigned)d->compute > FSC_COMPUTE_CPU)
        return HOSTED_REFUSE(h, "%d is no fsc_boundary, or %d no fsc_compute", (int)d->boundary,
                             (int)d->compute);
    if (d->device && d->compute == FSC_COMPUTE_CPU)
        return HOSTED_REFUSE(h, "a device is for CUDA, and this field is to compute on the CPU");
    if (d->parameter_count > MAX_PARAMETER_VALUES || (d->parameter_count && !d->parameters))
        return HOSTED_REFUSE(h, "there are %zu parameters at %p; a field takes up to %d", d->parameter_count,
                             (const void *)d->parameters, MAX_PARAMETER_VALUES);
    s->size[0] = (int)d->width;
    s->size[1] = (int)d->height;
    s->size[2] = (int)d->depth;
    s->boundary = d->boundary == FSC_BOUNDARY_DEFAULT ? UNSET : d->boundary == FSC_BOUNDARY_CLAMP;
    s->seed = d->seed ? (long long)d->seed : UNSET;
    for (s->param_count = 0; s->param_count < (int)d->parameter_count; s->param_count++) {
        parameter_value *to = &s->params[s->param_count];
        TRY(take_text(h, "a parameter's name", d->parameters[s->param_count].name, to->name,
                      sizeof to->name));
        to->value = (float)d->parameters[s->param_count].value;
    }
    return FSC_OK;
}

static fsc_status open_field(hosted *h, const fsc_field_desc *d, size_t array_size, request *r)
{
    static const fsc_transfer transfers[] = {FSC_TRANSFER_AUTO, FSC_TRANSFER_CUDA, FSC_TRANSFER_HOST};
    failure why = {""};
    TRY(take_settings(h, d, &r->settings));
    TRY(take_starts(h, d->starts, d->start_count, array_size, r));
    TRY(hosted_explain(h, simulation_load_arrays(&r->settings, r->sources, &h->simulation, &why), &why));
    device_settings wanted = {
        .transfer = transfers[d->compute], .ordinal = d->device, .graphics = FSC_GRAPHICS_NONE};
    if (d->compute != FSC_COMPUTE_CPU)
        wanted.preferred_ordinal = callers_device();
    if (d->compute == FSC_COMPUTE_AUTO && !d->device)
        wanted.against_cuda = simulation_cuda_obstacle(h->simulation);
    if (wanted.against_cuda.name)
        wanted.preferred_ordinal = 0;
    TRY(device_open(&h->device, &wanted, &h->reporter));
    TRY(acquire_starts(h, r));
    TRY(hosted_explain(h, simulation_start(h->simulation, &h->device, &why), &why));
    TEXT_SET(h->warnings, "%s", simulation_describe(h->simulation).equation->info.warnings);
    for (int i = 0; i < r->settings.starts.count; i++) {
        const float_loss loss = simulation_describe(h->simulation).start_losses[i];
        if (loss.overflowed || loss.coarse)
            TEXT_ADD(h->warnings, "%s has %s that float32 cannot hold; subtract its mean, or scale it\n",
                     r->settings.starts.items[i].file, loss.overflowed ? "large values" : "detail");
    }
    if (wanted.against_cuda.name)
        TEXT_ADD(h->warnings, "this field computes on the CPU: %s. %s\n", wanted.against_cuda.reason,
                 wanted.against_cuda.cure);
    h->stop = d->stop;
    return FSC_OK;
}

static request *new_request(hosted *h)
{
    request *r = calloc(1, sizeof *r);
    if (!r)
        REPORT(&h->reporter, RULE_OUT_OF_MEMORY, NULL, NULL, "no host memory is left");
    return r;
}

fsc_field *fsc_field_open_at(const fsc_field_desc *given, size_t desc_size, size_t array_size,
                             const char *where)
{
    fsc_field_desc desc;
    const bool understood = copy_versioned(&desc, sizeof desc, given, desc_size);
    hosted *h = hosted_create((recipient){desc.on_diagnostic, desc.user}, where);
    if (!h)
        return NULL;
    request *r = new_request(h);
    const fsc_status status =
        !r           ? FSC_ERROR_MEMORY
        : understood ? open_field(h, &desc, array_size, r)
                     : HOSTED_REFUSE(h, "the description sets a member that is newer than this library");
    fsc_field *handle = status == FSC_OK ? handle_to_pointer(h->id) : NULL;
    free(r);
    if (!handle)
        hosted_close(h);
    hosted_leave(h, status);
    return handle;
}

static fsc_status reset(hosted *h, const fsc_start *starts, size_t count, size_t array_size, request *r)
{
    failure why = {""};
    TRY(take_starts(h, starts, count, array_size, r));
    TRY(acquire_starts(h, r));
    TRY(loans_detach(h, false));
    TRY(loans_detach(h, true));
    h->unchecked_steps = 0;
    return hosted_explain(h, simulation_reset_from(h->simulation, &r->settings.starts, r->sources, &why),
                          &why);
}

fsc_status fsc_field_reset_at(fsc_field *handle, const fsc_start *starts, size_t count, size_t array_size,
                              const char *where)
{
    hosted *h = hosted_enter(handle, where);
    if (!h)
        return FSC_ERROR_MISUSE;
    request *r = new_request(h);
    const fsc_status status = r ? reset(h, starts, count, array_size, r) : FSC_ERROR_MEMORY;
    free(r);
    return hosted_leave(h, status);
}

static fsc_status write_plane(hosted *h, const char *name, const fsc_array *given, size_t array_size)
{
    const equation_info *info = &simulation_describe(h->simulation).equation->info;
    fsc_array array;
    source from;
    failure why = {""};
    TRY(describe(h, name, given, array_size, &array, &from));
    TRY(acquire(h, name, &array, &from));
    TRY(loans_detach(h, equation_find_plane(info, name) >= info->channel_count));
    return hosted_explain(h, simulation_write(h->simulation, name, &from, &why), &why);
}

fsc_status fsc_field_write_at(fsc_field *handle, const char *name, const fsc_array *array, size_t array_size,
                              const char *where)
{
    hosted *h = hosted_enter(handle, where);
    return h ? hosted_leave(h, write_plane(h, name ? name : "", array, array_size)) : FSC_ERROR_MISUSE;
}
