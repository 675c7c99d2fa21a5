/* Snapshots, and the restart from one after CUDA is poisoned.
 *
 * A snapshot is only a copy to host memory, which is cheap and survives the poisoning. It becomes a
 * checkpoint file when that happens, while the user is still reading the diagnosis. */
#include "run/run.h"

#include "view/colormap.h"

#include <stdlib.h>

#define LARGEST_SNAPSHOT ((size_t)2 << 30)
#define SNAPSHOT_SHARE 0.01 /* of the run's time */
#define SHORTEST_INTERVAL 1.0

static long long state_rows(const subject *s)
{
    return (long long)s->rule->info.channel_count * s->field.pass.height;
}

void snapshot_take(run *r, snapshot *into)
{
    subject *s = r->subject;
    const size_t bytes = (size_t)state_rows(s) * (size_t)s->field.pass.width * sizeof(float);
    if (into->capacity != bytes) {
        free(into->values);
        *into = (snapshot){.values = bytes <= MIN(LARGEST_SNAPSHOT, os_memory_available() / 4) ? malloc(bytes)
                                                                                               : NULL};
        into->capacity = into->values ? bytes : 0;
    }
    /* A fault that is on its way must surface now, before the last good copy is overwritten. */
    if (!into->values || compute_wait(s->compute) != FSC_OK)
        return;
    into->valid = field_read(&s->field, 0, state_rows(s), into->values) == FSC_OK;
    into->step = s->field.pass.step;
}

fsc_status snapshot_restore(run *r, snapshot *from)
{
    subject *s = r->subject;
    TRY(field_write(&s->field, 0, state_rows(s), from->values));
    s->field.pass.step = from->step;
    free(from->values);
    *from = (snapshot){0};
    return subject_take_pulse(s, r->viewer);
}

void snapshot_when_due(run *r)
{
    const subject *s = r->subject;
    const double start = os_seconds();
    if (r->frame_limit || r->lost || !r->viewer->compute.device || !s->rule || start < r->next_snapshot)
        return;
    if (r->latest.valid && (!s->healthy || (r->latest.step == s->field.pass.step && !r->painted)))
        return;
    snapshot_take(r, &r->latest);
    const double cost = os_seconds() - start;
    r->painted = false;
    r->journal.snapshot_seconds += cost;
    r->next_snapshot = start + fmax(cost / SNAPSHOT_SHARE, SHORTEST_INTERVAL);
}

void snapshot_write_for_restart(run *r)
{
    if (!r->latest.valid || !os_cache_folder(r->restart_file)) {
        r->restart_file[0] = '\0';
        return;
    }
    TEXT_ADD(r->restart_file, "/restart-%u.npz", os_process_id());
    checkpoint saved = subject_checkpoint(r->subject);
    float_array state = subject_state(r->subject);
    failure why;
    saved.step = r->latest.step;
    state.values = r->latest.values;
    if (checkpoint_write(r->restart_file, NULL, &saved, &state, &why) != FSC_OK) {
        fprintf(stderr, "fieldscope: %s\n", why.text);
        r->restart_file[0] = '\0';
    }
}

#define ADDED_WORDS (32 + FSC_MAX_PARAMS)
#define ADDED_TEXT ((size_t)5 * OS_PATH_MAX)

typedef struct {
    char **words, *text, *end;
    int count;
} word_list;

static void add_word(word_list *list, const char *format, ...) PRINTF_LIKE(2);
static void add_word(word_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(list->text, (size_t)(list->end - list->text), format, arguments);
    va_end(arguments);
    list->words[list->count++] = list->text;
    list->text = MIN(list->text + strlen(list->text) + 1, list->end - 1);
}

static void add_look(word_list *list, const viewer *v)
{
    const look *l = &v->look;
    int position[2], size[2];
    viewer_window_place(v, position, size);
    add_word(list, "--position=%d,%d", position[0], position[1]);
    add_word(list, "--resolution=%dx%d", size[0], size[1]);
    add_word(list, "--view=%s", view_mode_names[l->mode]);
    add_word(list, "--colormap=%s", colormaps[l->colormap].name);
    add_word(list, "--relief=%.17g", l->relief);
    add_word(list, "--camera=%.17g,%.17g,%.17g,%.17g,%.17g", l->camera.azimuth, l->camera.elevation,
             l->camera.zoom, l->camera.centre[0], l->camera.centre[1]);
    if (l->low < l->high)
        add_word(list, "--range=%.9g:%.9g", l->low, l->high);
    else
        add_word(list, "--range=auto");
    if (!l->hud)
        add_word(list, "--no-hud");
}

char **restart_arguments(run *r)
{
    const subject *s = r->subject;
    const size_t slots = (size_t)r->argument_count + ADDED_WORDS;
    char program[OS_PATH_MAX];
    char **words = os_program_path(program) ? calloc(1, slots * sizeof *words + ADDED_TEXT) : NULL;
    if (!words)
        return NULL;
    word_list list = {words, (char *)(words + slots), (char *)(words + slots) + ADDED_TEXT, 0};
    add_word(&list, "%s", program);
    for (int i = 0; i < r->argument_count; i++)
        words[list.count++] = r->arguments[i];
    add_word(&list, "--restart=%s", r->restart_file);
    if (r->field_turn > 0)
        add_word(&list, "--restart-elsewhere");
    add_word(&list, "%s", !s->rule ? s->options.source : s->rule->builtin ? s->name : s->rule->path);
    add_look(&list, r->viewer);
    if (!s->rule) {
        add_word(&list, "--slice=%d", s->slice);
        return words;
    }
    const rule_info *info = &s->rule->info;
    add_word(&list, "--show=%s", rule_quantity_name(info, s->field.pass.shown));
    add_word(&list, "--steps-per-frame=%lld", s->wanted.steps_per_frame);
    for (int i = 0; i < info->param_count; i++)
        add_word(&list, "--set=%s=%.9g", info->params[i].name, s->field.pass.params[i]);
    return words;
}
