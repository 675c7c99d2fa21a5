/* A subject on its device. */
#include "run/subject.h"

#include "platform/os.h"

#include <stdlib.h>

rule_target subject_target(const viewer *v)
{
    const interop_cuda cuda = interop_cuda_of(v->io);
    return cuda.cu ? (rule_target){cuda.device->architecture, cuda.cu->version} : (rule_target){0};
}

static fsc_status check_room(const viewer *v, double bytes, const char *name, const int size[2], failure *why)
{
    size_t room = 0, total;
    if (v->compute.device)
        TRY(DRIVER(v->io, cuMemGetInfo, &room, &total));
    else
        room = os_memory_available();
    if (bytes <= (double)room)
        return FSC_OK;
    return FAIL(why, FSC_ERROR_MEMORY,
                "%s at %dx%d needs %s of %s memory, and %s are free; use a smaller size", name, size[0],
                size[1], text_bytes(bytes).text, v->compute.device ? "GPU" : "host",
                text_bytes((double)room).text);
}

fsc_status subject_fits(const viewer *v, const rule *r, const int size[2], failure *why)
{
    return check_room(v, field_bytes(r->info.channel_count, size[0], size[1]), r->name, size, why);
}

static size_t slice_cells(const subject *s)
{
    return (size_t)s->data.width * (size_t)s->data.height;
}

static const float *slice_values(const subject *s)
{
    return s->data.values + (size_t)s->slice * slice_cells(s);
}

fsc_status subject_choose_slice(subject *s, int slice)
{
    s->slice = slice;
    return s->slice_copy.id ? compute_copy(s->compute, s->slice_copy.pointer, slice_values(s),
                                           slice_cells(s) * sizeof(float))
                            : FSC_OK;
}

source subject_source(const subject *s)
{
    if (s->rule)
        return source_of_field(&s->field);
    return (source){.width = s->data.width,
                    .height = s->data.height,
                    .on_device = s->slice_copy.id != 0,
                    .array = {s->slice_copy.id ? s->slice_copy.pointer : slice_values(s),
                              s->data.width * (long long)sizeof(float), sizeof(float), FSC_F32}};
}

fsc_status subject_take_pulse(subject *s, viewer *v)
{
    const source whole = subject_source(s);
    sample_totals totals;
    TRY(sampler_gather(&v->sampler, &whole, (fsc_region){0}, 0, 0, NULL, &totals));
    s->healthy = totals.healthy;
    s->healthy_step = s->field.pass.step;
    return FSC_OK;
}

fsc_status subject_take_crash(subject *s, failure *why)
{
    guard *g = s->rule ? s->rule->guard : NULL;
    const char *cause = g ? atomic_exchange(&g->cause, NULL) : NULL;
    return cause ? FAIL(why, FSC_ERROR_ARGUMENT, "%s: error: at step %lld, %s %s", s->rule->path,
                        s->field.pass.step, g->block, cause)
                 : FSC_OK;
}

bool subject_strayed(subject *s, int x, int y)
{
    const fsc_pass *p = &s->field.pass;
    unsigned bits = 0;
    return compute_copy(s->compute, &bits, p->in + y * p->pitch + x, sizeof bits) == FSC_OK &&
           compute_wait(s->compute) == FSC_OK && bits == FSC_STRAYED;
}

/* Runs INIT, lays any loaded state over it, and lets go of that. */
static fsc_status set_state(subject *s, viewer *v, long long step)
{
    TRY(field_reset(&s->field));
    if (s->data.values) {
        const int planes = s->options.slice == UNSET ? s->data.slices : 1;
        TRY(field_write(&s->field, 0, (long long)planes * s->data.height, slice_values(s)));
        free(s->data.values);
        s->data.values = NULL;
    }
    s->field.pass.step = step;
    return subject_take_pulse(s, v);
}

static fsc_status start_field(subject *s, viewer *v, failure *why)
{
    const options *o = &s->options;
    TRY(subject_fits(v, s->rule, s->wanted.size, why));
    for (rule_part part = 0; part < RULE_PARTS; part++)
        TRY(rule_compile(s->rule, subject_target(v), part, why));
    why->text[0] = '\0';
    TRY(field_open(&s->field, &v->compute, s->rule, s->wanted.size[0], s->wanted.size[1]));
    fsc_pass *pass = &s->field.pass;
    memcpy(pass->params, s->params, sizeof pass->params);
    pass->clamp = o->resume ? s->resumed.clamp : o->boundary > 0;
    pass->seed = (unsigned)(o->resume ? s->resumed.seed : MAX(o->seed, 0));
    pass->shown = s->wanted.show ? rule_find_quantity(&s->rule->info, s->wanted.show) : 0;
    s->wanted.show = NULL; /* it may point into a rule that a reload replaces */
    TRY(set_state(s, v, s->resumed.step));
    return subject_take_crash(s, why);
}

fsc_status subject_start(subject *s, viewer *v, failure *why)
{
    why->text[0] = '\0';
    s->compute = &v->compute;
    if (s->rule)
        return start_field(s, v, why);
    if (!v->compute.device)
        return FSC_OK;
    const size_t bytes = slice_cells(s) * sizeof(float);
    TRY(check_room(v, (double)bytes, s->name, s->wanted.size, why));
    TRY(fsc_alloc(v->io, &s->slice_copy, &(fsc_alloc_desc){.label = "slice", .bytes = bytes}));
    return subject_choose_slice(s, s->slice);
}

fsc_status subject_reset(subject *s, viewer *v, failure *why)
{
    if (s->options.init) {
        /* The file may have changed since. */
        s->options.wanted.size[0] = s->field.pass.width;
        s->options.wanted.size[1] = s->field.pass.height;
        const fsc_status status = subject_load_init(s, why);
        if (status != FSC_OK) {
            free(s->data.values);
            s->data.values = NULL;
            return status;
        }
    }
    why->text[0] = '\0';
    return set_state(s, v, 0);
}

void subject_close(subject *s)
{
    if (!s)
        return;
    field_close(&s->field);
    if (s->slice_copy.id)
        fsc_free(s->compute->io, s->slice_copy);
    rule_close(s->rule);
    free(s->data.values);
    free(s);
}

static fsc_status fetch_state(void *from, long long first_row, long long rows, float *to)
{
    return field_read(from, first_row, rows, to);
}

static fsc_status fetch_shown(void *from, long long first_row, long long rows, float *to)
{
    return field_read_shown(from, first_row, rows, to);
}

float_array subject_state(subject *s)
{
    const source whole = subject_source(s);
    const int planes = s->rule ? s->rule->info.channel_count : s->data.slices;
    return (float_array){{3, {(uint64_t)planes, (uint64_t)whole.height, (uint64_t)whole.width}},
                         s->rule ? NULL : s->data.values,
                         fetch_state,
                         &s->field};
}

float_array subject_shown(subject *s)
{
    const source whole = subject_source(s);
    return (float_array){{2, {(uint64_t)whole.height, (uint64_t)whole.width}},
                         s->rule ? NULL : slice_values(s),
                         fetch_shown,
                         &s->field};
}

checkpoint subject_checkpoint(const subject *s)
{
    const rule_info *info = &s->rule->info;
    const fsc_pass *pass = &s->field.pass;
    checkpoint c = {.clamp = pass->clamp,
                    .step = pass->step,
                    .seed = pass->seed,
                    .channel_count = info->channel_count,
                    .param_count = info->param_count};
    TEXT_SET(c.field, "%s", s->name);
    memcpy(c.channels, info->channels, sizeof c.channels);
    memcpy(c.params, pass->params, sizeof c.params);
    for (int i = 0; i < info->param_count; i++)
        TEXT_SET(c.param_names[i], "%s", info->params[i].name);
    return c;
}
