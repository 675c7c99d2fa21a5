/* Single channels and inputs that are given, by a file, an array or a checkpoint. */
#include "simulation_state.h"

#include "dataset.h"
#include "io/data.h"

#include <stdlib.h>

uint64_t planes_of_inputs(const equation_info *info)
{
    return ((1ULL << info->input_count) - 1) << info->channel_count;
}

data_kind starts_kind(const simulation *s)
{
    return s->equation->info.is_3d ? DATA_SOLIDS : DATA_REALS;
}

long long starts_slice(const simulation *s)
{
    return s->equation->info.is_3d ? UNSET : s->settings.slice;
}

/* -1 unless it is a channel or an input. */
static int stored_plane(const equation_info *info, const char *name)
{
    const int plane = equation_find_plane(info, name);
    return plane < equation_stored_count(info) ? plane : -1;
}

fsc_status check_plane_name(const simulation *s, const char *name, failure *why)
{
    const equation_info *info = &s->equation->info;
    if (stored_plane(info, name) >= 0)
        return FSC_OK;
    return FAIL(
        why, FSC_ERROR_ARGUMENT, "%s has no channel or input '%s' to set; it has %s", s->equation->name, name,
        equation_list_quantities(info, info->show_count, info->show_count + equation_stored_count(info))
            .text);
}

fsc_status starts_check_names(simulation *s, failure *why)
{
    const start_list *starts = &s->settings.starts;
    equation_info *info = &s->equation->info;
    uint64_t named = 0;
    for (int i = 0; i < starts->count; i++) {
        const char *name = starts->items[i].name;
        const int plane = stored_plane(info, name);
        if (plane < 0)
            return check_plane_name(s, name, why);
        if (named >> plane & 1)
            return FAIL(why, FSC_ERROR_ARGUMENT, "'%s' is given two starts; give one", name);
        if (*s->settings.resume && !s->field && plane < info->channel_count)
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "the channel '%s' comes from %s; a resumed run can be given only inputs", name,
                        s->settings.resume);
        named |= 1ULL << plane;
        equation_withdraw_warnings(info, name);
    }
    for (int channel = 0; *s->settings.resume && channel < info->channel_count; channel++)
        equation_withdraw_warnings(info, info->channels[channel]);
    return FSC_OK;
}

static shape_text spell_shape(const int size[3])
{
    array_shape shape = {0};
    for (int axis = size[2] ? 2 : 1; axis >= 0; axis--)
        shape.length[shape.axes++] = (uint64_t)size[axis];
    return shape_format(&shape);
}

fsc_status check_plane_size(const simulation *s, const equation *e, int plane, const char *from,
                            const source *array, failure *why)
{
    const int *size = s->settings.size;
    int own[3];
    source_size(array, own);
    if (own[0] == size[0] && own[1] == size[1] && MAX(own[2], 1) == MAX(size[2], 1))
        return FSC_OK;
    const int last = size[2] ? 2 : 1;
    return FAIL(why, FSC_ERROR_ARGUMENT,
                "%s:%d: error: '%s' needs the field's shape %s, that is size %s, and %s has shape %s%s",
                e->path, equation_plane_line(&e->info, plane), equation_plane_name(&e->info, plane),
                spell_shape(size).text, text_size(size).text, from, spell_shape(own).text,
                own[0] == size[last] && own[last] == size[0] && !own[2] == !size[2] ? "; it may be transposed"
                                                                                    : "");
}

/* Its data is NULL if there is nothing to write. */
static source source_of_start(const simulation *s, int i)
{
    const data *file = &s->files[i];
    if (file->values)
        return data_as_source(file, file->slices > 1 ? s->settings.slice : 0);
    return s->arrays && !*s->settings.starts.items[i].file ? s->arrays[i] : (source){0};
}

static fsc_status load_file(simulation *s, const equation *e, int i, int plane, failure *why)
{
    const char *spec = s->settings.starts.items[i].file;
    data *file = &s->files[i];
    TRY(data_load_as(spec, &s->settings.raw, AS_FLOAT32, starts_kind(s), file, why));
    if (file->slices > 1 && starts_slice(s) == UNSET)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s:%d: error: '%s' needs a %dD array, and %s has shape %s%s",
                    e->path, equation_plane_line(&e->info, plane), equation_plane_name(&e->info, plane),
                    file->layers ? 3 : 2, spec, shape_format(&file->stored).text,
                    s->settings.embedded || file->layers ? "" : "; choose one with --slice");
    return file->slices > 1 ? check_slice(file, s->settings.slice, spec, why) : FSC_OK;
}

fsc_status starts_load(simulation *s, const equation *e, uint64_t skipped, failure *why)
{
    const start_list *starts = &s->settings.starts;
    for (int i = 0; i < starts->count; i++) {
        const int plane = stored_plane(&e->info, starts->items[i].name);
        const char *file = starts->items[i].file;
        if (plane < 0 || skipped >> plane & 1)
            continue;
        if (*file)
            TRY(load_file(s, e, i, plane, why));
        const source array = source_of_start(s, i);
        if (s->settings.size[0] == 0) {
            source_size(&array, s->settings.size);
            s->settings.size[2] = e->info.is_3d ? MAX(array.layers, 1) : 0;
        }
        if (array.array.first.data)
            TRY(check_plane_size(s, e, plane, *file ? file : "its array", &array, why));
    }
    return FSC_OK;
}

fsc_status starts_write(simulation *s, const equation_info *info, field *to, uint64_t *given)
{
    for (int i = 0; i < s->settings.starts.count; i++) {
        const source array = source_of_start(s, i);
        const int plane = stored_plane(info, s->settings.starts.items[i].name);
        if (plane < 0 || !array.array.first.data)
            continue;
        TRY(converter_write(&s->converter, &array, to, plane));
        *given |= 1ULL << plane;
    }
    return FSC_OK;
}

void starts_drop(simulation *s)
{
    for (int i = 0; i < MOST_STARTS; i++) {
        free(s->files[i].values);
        s->files[i].values = NULL;
    }
    free(s->start.values);
    free(s->resumed_inputs.values);
    s->start.values = s->resumed_inputs.values = NULL;
    s->arrays = NULL;
}

fsc_status starts_check_inputs(const simulation *s, const equation *e, uint64_t given, failure *why)
{
    const equation_info *info = &e->info;
    for (int i = 0; i < s->settings.starts.count; i++) {
        const int plane = stored_plane(info, s->settings.starts.items[i].name);
        given |= plane >= 0 ? 1ULL << plane : 0;
    }
    for (int input = 0; input < info->input_count; input++) {
        const char *name = info->inputs[input];
        char how[96] = "give it an array when the field opens";
        if (!s->settings.embedded)
            TEXT_SET(how, "run with --init %s=FILE", name);
        if (!((given >> info->channel_count | info->set_by_init) >> input & 1))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s:%d: error: the input '%s' has no values: %s, or set next.%s in INIT", e->path,
                        info->input_lines[input], name, how, name);
    }
    return FSC_OK;
}

static int resumed_plane(const simulation *s, int saved)
{
    const int plane = stored_plane(&s->equation->info, s->resumed.inputs[saved]);
    return s->resumed_inputs.values && plane >= s->equation->info.channel_count ? plane : -1;
}

uint64_t starts_resumed_inputs(const simulation *s)
{
    uint64_t planes = 0;
    for (int saved = 0; saved < s->resumed.input_count; saved++) {
        const int plane = resumed_plane(s, saved);
        planes |= plane >= 0 ? 1ULL << plane : 0;
    }
    return planes;
}

fsc_status starts_write_resumed(simulation *s, uint64_t *given)
{
    const equation_info *info = &s->equation->info;
    for (int saved = 0; saved < s->resumed.input_count; saved++) {
        const int plane = resumed_plane(s, saved);
        if (plane < 0 || *given >> plane & 1)
            continue;
        const source array = data_as_source(&s->resumed_inputs, saved);
        TRY(converter_write(&s->converter, &array, s->field, plane));
        bool lasts = !(info->set_by_init >> (plane - info->channel_count) & 1);
        for (int i = 0; i < s->resumed.given_count; i++)
            lasts = lasts || strcmp(s->resumed.given[i], s->resumed.inputs[saved]) == 0;
        *given |= 1ULL << plane;
        s->given_inputs |= (uint64_t)lasts << plane;
    }
    return FSC_OK;
}
