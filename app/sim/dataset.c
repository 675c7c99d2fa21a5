#include "dataset.h"

#include "base/files.h"
#include "io/data.h"
#include "sample/resident.h"

#include <stdlib.h>

_Static_assert(DATA_MAX_SIDE <= FIELD_MAX_SIDE, "any array that loads can be shown");

struct dataset {
    const spec_list *files;
    raw_layout raw;
    data_kind kind;
    array_shape indexed; /* as in data */
    int file;
    char name[128];
    data data;
    int slice;
    bool shows_all;
    const device *device;
    scratch copy; /* of what is shown, on a device with memory of its own */
};

fsc_status check_slice(const data *d, long long slice, const char *name, failure *why)
{
    if (slice < d->slices)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "--slice %lld: %s has shape %s, so its slices are 0 to %d", slice,
                name, shape_format(&d->stored).text, d->slices - 1);
}

fsc_status check_size(const data *d, const int size[3], const char *option, const char *name, failure *why)
{
    const int own[3] = {d->width, d->height / MAX(d->layers, 1),
                        d->layers ? d->layers
                        : size[2] ? d->slices
                                  : 0};
    if (size[0] == 0 || memcmp(size, own, sizeof own) == 0)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s %s disagrees with %s, which is %s; leave %s out", option,
                text_size(size).text, name, text_size(own).text, option);
}

source data_as_source(const data *d, long long slice)
{
    const long long row = d->width * (long long)sizeof(float);
    const void *first = data_element(d, (size_t)(slice * d->height * d->width));
    return (source){.width = d->width,
                    .height = d->height,
                    .array = {{first, row, sizeof(float), FSC_F32}},
                    .layers = d->layers};
}

static fsc_status check_alike(const dataset *d, const data *next, const char *spec, failure *why)
{
    if (d->data.values && next->is_complex != d->data.is_complex)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s holds %s numbers, and the series does not", spec,
                    next->is_complex ? "complex" : "real");
    if (d->shows_all && next->slices != d->data.slices)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s has %d slices, and the series has %d", spec, next->slices,
                    d->data.slices);
    if (!d->data.values || d->kind == DATA_POINTS ||
        (next->width == d->data.width && next->height == d->data.height))
        return FSC_OK;
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s is %dx%d, and the series is %dx%d", spec, next->width,
                next->height, d->data.width, d->data.height);
}

static fsc_status load_file(dataset *d, int file, long long slice, failure *why)
{
    const char *spec = d->files->specs[file];
    data next = {AS_EXACT, d->kind, d->indexed};
    TRY(data_load_into(spec, &d->raw, &next, why));
    fsc_status status = check_slice(&next, slice, spec, why);
    if (status == FSC_OK)
        status = check_alike(d, &next, spec, why);
    free(status == FSC_OK ? d->data.values : next.values);
    TRY(status);
    char path[OS_PATH_MAX];
    data_spec_path(spec, path);
    TEXT_SET(d->name, "%s", spec + (path_last_part(path) - path));
    d->data = next;
    d->file = file;
    d->slice = (int)MAX(slice, 0);
    return FSC_OK;
}

static fsc_status load(dataset *d, const spec_list *files, const raw_layout *raw, const int size[3],
                       failure *why)
{
    d->files = files;
    d->raw = *raw;
    for (size_t i = 1; i < files->count; i++) {
        char path[OS_PATH_MAX];
        data_spec_path(files->specs[i], path);
        if (os_file_stat(path).kind != OS_FILE)
            return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: there is no such file", path);
    }
    TRY(load_file(d, 0, 0, why));
    return check_size(&d->data, size, "--size", files->specs[0], why);
}

fsc_status dataset_load(const spec_list *files, const raw_layout *raw, const int size[3], data_kind kind,
                        const dataset *first, dataset **out, failure *why)
{
    *out = calloc(1, sizeof **out);
    if (*out && first && files->shares_index)
        (*out)->indexed = first->data.indexed;
    if (*out)
        (*out)->kind = kind;
    const fsc_status status =
        *out ? load(*out, files, raw, size, why) : FAIL(why, FSC_ERROR_MEMORY, "no memory is left");
    if (status != FSC_OK) {
        dataset_close(*out);
        *out = NULL;
    }
    return status;
}

fsc_status dataset_choose_slice(dataset *d, long long slice, failure *why)
{
    TRY(check_slice(&d->data, slice, d->files->specs[0], why));
    d->slice = (int)MAX(slice, 0);
    return FSC_OK;
}

static size_t shown_bytes(const dataset *d)
{
    return (size_t)(d->shows_all ? d->data.slices : 1) * data_slice_values(&d->data) *
           (size_t)element_types[d->data.type].bytes;
}

static const void *slice_values(const dataset *d)
{
    return data_element(&d->data, (size_t)d->slice * data_slice_values(&d->data));
}

static const void *shown_values(const dataset *d)
{
    return d->shows_all ? d->data.values : slice_values(d);
}

static fsc_status upload(dataset *d)
{
    if (!d->device || !d->device->traits->own_memory)
        return FSC_OK;
    TRY(scratch_fit(&d->copy, d->device, "slice", shown_bytes(d)));
    TRY(device_copy(d->device, d->copy.memory.pointer, shown_values(d), shown_bytes(d)));
    return device_wait(d->device);
}

fsc_status dataset_move(dataset *d, int place, failure *why)
{
    if (d->files->count == 1)
        d->slice = place;
    else if (place != d->file)
        TRY(load_file(d, place, d->slice, why));
    why->text[0] = '\0';
    return upload(d);
}

fsc_status dataset_start(dataset *d, const device *on, failure *why)
{
    d->device = on;
    if (!on->traits->own_memory)
        return FSC_OK;
    TRY(device_check_room(on, (double)shown_bytes(d), d->name, (int[]){d->data.width, d->data.height, 0},
                          why));
    return upload(d);
}

fsc_status dataset_show_all(dataset *d, bool all, failure *why)
{
    const int size[3] = {d->data.width, d->data.height, d->data.slices};
    all = all && d->data.slices > 1 && d->data.components == 1;
    if (all == d->shows_all)
        return FSC_OK;
    if (all && size_rows(size) > FIELD_MAX_SIDE)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is %s, and a 3D view takes at most %d rows in all", d->name,
                    text_size(size).text, FIELD_MAX_SIDE);
    why->text[0] = '\0';
    if (all && d->device->traits->own_memory)
        TRY(device_check_room(d->device, (double)shown_bytes(d) * size[2] - (double)d->copy.bytes, d->name,
                              size, why));
    d->shows_all = all;
    return upload(d);
}

void dataset_close(dataset *d)
{
    if (!d)
        return;
    scratch_free(&d->copy, d->device);
    free(d->data.values);
    free(d);
}

dataset_info dataset_describe(const dataset *d)
{
    const bool is_series = d->files->count > 1;
    return (dataset_info){d->name,
                          d->data.width,
                          d->data.height,
                          d->data.slices,
                          d->slice,
                          d->data.loss,
                          is_series,
                          is_series ? (int)d->files->count : d->data.slices,
                          is_series ? d->file : d->slice,
                          d->files->specs[d->file],
                          d->data.components,
                          d->data.is_complex,
                          d->data.was_whole,
                          &d->data.stored};
}

source dataset_source(const dataset *d, int component)
{
    const data *a = &d->data;
    const long long bytes = element_types[a->type].bytes, across = a->planar ? bytes : bytes * a->components;
    const char *first = d->copy.bytes ? d->copy.memory.pointer : shown_values(d);
    first += component * (a->planar ? bytes * a->width * a->height : bytes);
    return (source){.width = a->width,
                    .height = a->height * (d->shows_all ? a->slices : 1),
                    .layers = d->shows_all ? a->slices : 0,
                    .on_device = d->copy.bytes != 0,
                    .array = {{first, a->width * across, across, a->type}}};
}

/* Its components stay where the file has them. */
static array_shape slice_shape(const data *d)
{
    array_shape s = {0};
    if (d->components > 1 && d->planar)
        s.length[s.axes++] = (uint64_t)d->components;
    if (d->kind != DATA_POINTS)
        s.length[s.axes++] = (uint64_t)d->height;
    s.length[s.axes++] = (uint64_t)d->width;
    if (d->components > 1 && !d->planar)
        s.length[s.axes++] = (uint64_t)d->components;
    return s;
}

static void fetch(const data *d, size_t skipped, long long first_row, long long rows, float *to)
{
    const size_t row = (size_t)(d->planar || d->components == 1 ? d->width : d->components);
    for (size_t i = 0; i < (size_t)rows * row; i++)
        to[i] = (float)element_value(d->type, data_element(d, skipped + (size_t)first_row * row + i));
}

static fsc_status fetch_all(void *from, long long first_row, long long rows, float *to)
{
    fetch(&((const dataset *)from)->data, 0, first_row, rows, to);
    return FSC_OK;
}

static fsc_status fetch_shown(void *from, long long first_row, long long rows, float *to)
{
    const dataset *d = from;
    fetch(&d->data, (size_t)d->slice * data_slice_values(&d->data), first_row, rows, to);
    return FSC_OK;
}

float_array dataset_all(const dataset *d)
{
    const array_shape one = slice_shape(&d->data);
    return (float_array){
        {one.axes + 1, {(uint64_t)d->data.slices, one.length[0], one.length[1], one.length[2]}},
        d->data.type == FSC_F32 ? d->data.values : NULL,
        fetch_all,
        (void *)d};
}

float_array dataset_shown(const dataset *d)
{
    if (d->shows_all)
        return dataset_all(d);
    return (float_array){slice_shape(&d->data), d->data.type == FSC_F32 ? slice_values(d) : NULL, fetch_shown,
                         (void *)d};
}
