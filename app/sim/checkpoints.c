/* Keeping the state: checkpoints on disk, and snapshots in host memory.
 *
 * A snapshot is only a copy, which is cheap and survives the poisoning of CUDA. It becomes a checkpoint file
 * when that happens, while the user is still reading the diagnosis. */
#include "simulation_state.h"

#include "base/os.h"

#include <stdlib.h>

#define LARGEST_SNAPSHOT ((size_t)2 << 30)
#define SNAPSHOT_SHARE 0.01 /* of the run's time */
#define SHORTEST_INTERVAL 1.0

_Static_assert(CHECKPOINT_MAX_CHANNELS >= FSC_MAX_CHANNELS, "a checkpoint holds any equation's channels");
_Static_assert(CHECKPOINT_MAX_INPUTS >= FSC_MAX_INPUTS, "and its inputs");
_Static_assert(CHECKPOINT_MAX_PARAMS >= FSC_MAX_PARAMS, "and its parameters");
_Static_assert(CHECKPOINT_WORD_SIZE >= EQUATION_NAME_SIZE, "and their names");

static checkpoint describe(const simulation *s, long long step)
{
    const equation_info *info = &s->equation->info;
    const field_settings settings = field_get_settings(s->field);
    checkpoint c = {.clamp = settings.clamp,
                    .step = step,
                    .seed = settings.seed,
                    .channel_count = info->channel_count,
                    .param_count = info->param_count,
                    .input_count = info->input_count};
    TEXT_SET(c.field, "%s", s->equation->name);
    for (int i = 0; i < info->channel_count; i++)
        TEXT_SET(c.channels[i], "%s", info->channels[i]);
    for (int i = 0; i < info->param_count; i++) {
        TEXT_SET(c.param_names[i], "%s", info->params[i].name);
        c.params[i] = settings.params[i];
    }
    for (int i = 0; i < info->input_count; i++) {
        TEXT_SET(c.inputs[i], "%s", info->inputs[i]);
        if (s->given_inputs >> (info->channel_count + i) & 1)
            text_format(c.given[c.given_count++], sizeof c.given[0], "%s", info->inputs[i]);
    }
    return c;
}

static fsc_status fetch_inputs(void *from, long long first_row, long long rows, float *to)
{
    const field_info f = field_describe(from);
    return field_read(from, (long long)f.channels * f.height + first_row, rows, to);
}

/* From a snapshot's values, or else from the field. */
static fsc_status write_arrays(simulation *s, const output *file, const checkpoint *c, const float *values,
                               failure *why)
{
    const field_info f = field_describe(s->field);
    float_array state = simulation_state(s), inputs = state;
    state.values = values;
    inputs.values = values ? values + (size_t)f.channels * (size_t)f.height * (size_t)f.width : NULL;
    inputs.shape.length[0] = (uint64_t)f.inputs;
    inputs.fetch = fetch_inputs;
    return checkpoint_write(file, c, &state, &inputs, why);
}

fsc_status simulation_has_blown_up(simulation *s, bool *out)
{
    const source whole = simulation_source(s);
    sample_totals totals;
    /* A fresh look, since the state may have moved on from the last frame. */
    TRY(sampler_gather(&s->totals, &whole, NULL, &totals));
    *out = !totals.healthy && (s->started_healthy || !totals.any_finite);
    return FSC_OK;
}

static bool same_parameters(const checkpoint *a, const checkpoint *b)
{
    bool same = a->param_count == b->param_count;
    for (int i = 0; same && i < a->param_count; i++)
        same = a->params[i] == b->params[i];
    return same;
}

/* True unless the file at `path` is the same as `next`, or is an earlier step of this very run. A change of
 * parameters starts another run, which may be on its way to a blow-up though it is still finite. */
static bool would_lose_work(const simulation *s, const char *path, const checkpoint *next)
{
    checkpoint old;
    failure unused;
    if (checkpoint_read(path, &old, NULL, NULL, &unused) != FSC_OK)
        return true;
    return old.fingerprint != next->fingerprint &&
           (old.fingerprint != s->ancestor || old.step > next->step || !same_parameters(&old, next));
}

fsc_status simulation_save(simulation *s, const char *path, save_outcome *out, failure *why)
{
    const bool occupied = os_file_stat(path).bytes > 0;
    *out = (save_outcome){0};
    why->text[0] = '\0';
    if (occupied)
        TRY(simulation_has_blown_up(s, &out->refused));
    if (out->refused)
        return FSC_OK;

    checkpoint saved = describe(s, field_describe(s->field).step);
    output file;
    output_begin(&file, path);
    fsc_status status = write_arrays(s, &file, &saved, NULL, why);
    if (status == FSC_OK && checkpoint_read(file.scratch, &saved, NULL, NULL, why) != FSC_OK)
        status = FSC_ERROR_IO;
    /* Asked again, since another run may have made the file during the write. */
    if (status == FSC_OK && os_file_stat(path).bytes > 0 && would_lose_work(s, path, &saved)) {
        output_backup_name(path, out->kept_as);
        file.keep_as = out->kept_as;
    }
    TRY(output_end(&file, status, true, why));
    s->ancestor = saved.fingerprint;
    return FSC_OK;
}

static void take_snapshot(simulation *s, snapshot *into)
{
    const field_info f = field_describe(s->field);
    const long long rows = (long long)(f.channels + f.inputs) * f.height;
    const size_t bytes = (size_t)rows * (size_t)f.width * sizeof(float);
    if (into->capacity != bytes) {
        free(into->values);
        *into = (snapshot){.values = bytes <= MIN(LARGEST_SNAPSHOT, os_memory_available() / 4) ? malloc(bytes)
                                                                                               : NULL};
        into->capacity = into->values ? bytes : 0;
    }
    /* A fault that is on its way must surface now, before the last good copy is overwritten. */
    if (!into->values || device_wait(s->device) != FSC_OK)
        return;
    into->valid = field_read(s->field, 0, rows, into->values) == FSC_OK;
    into->step = f.step;
}

double simulation_snapshot_when_due(simulation *s)
{
    const double start = os_seconds();
    if (!s->device->traits->own_memory || start < s->next_snapshot)
        return 0;
    const bool unchanged = s->latest.step == field_describe(s->field).step && !s->painted;
    if (s->latest.valid && (!s->healthy || unchanged))
        return 0;
    take_snapshot(s, &s->latest);
    const double cost = os_seconds() - start;
    s->painted = false;
    s->next_snapshot = start + fmax(cost / SNAPSHOT_SHARE, SHORTEST_INTERVAL);
    return cost;
}

bool simulation_has_snapshot(const simulation *s)
{
    return s->latest.valid;
}

fsc_status simulation_save_snapshot(simulation *s, const char *path, failure *why)
{
    const checkpoint saved = describe(s, s->latest.step);
    output file;
    output_begin(&file, path);
    return output_end(&file, write_arrays(s, &file, &saved, s->latest.values, why), true, why);
}

void simulation_mark(simulation *s)
{
    take_snapshot(s, &s->marked);
}

fsc_status simulation_roll_back(simulation *s, failure *why)
{
    const field_info f = field_describe(s->field);
    if (!s->marked.valid)
        return simulation_reset(s, why);
    why->text[0] = '\0';
    TRY(field_write(s->field, 0, (long long)f.channels * f.height, s->marked.values));
    field_set_step(s->field, s->marked.step);
    free(s->marked.values);
    s->marked = (snapshot){0};
    return simulation_look_at_health(s);
}
