#include "verdict.h"

#include "io/json.h"

#include <stdio.h>
#include <string.h>

#define MOST_NOTES 8
#define EARLIER_FRAMES 3 /* that are printed */

static const char *const call_names[BOARD_COUNTS] = {"register", "map", "unmap", "unregister"};

static unsigned posts_of(const verdict *v)
{
    const unsigned taken = v->board->taken;
    return MIN(taken, BOARD_POSTS);
}

static long long count_of(const verdict *v, const mistake *m)
{
    long long count = 0;
    for (unsigned i = 0; i < posts_of(v); i++)
        count += v->of_post[i] == m ? v->board->posts[i].count : 0;
    return count;
}

static void print(const mistake *m)
{
    const board_post *p = m->first;
    const fsc_rule *rule = fsc_rule_at(p->rule);
    char text[8192], earlier[1280] = "";
    for (int i = 0; i < MIN(m->earlier.depth, EARLIER_FRAMES); i++)
        TEXT_ADD(earlier, "%s%s", i ? ", from " : "", m->earlier.frames[i].place);
    fsc_diagnostic_format(&(fsc_diagnostic){rule->name, rule->severity, p->message, p->label,
                                            m->stack.frames[0].place, earlier, p->driver_error, p->fix, 1},
                          text, sizeof text);
    for (int i = 0; m->stack.depth > 1 && i < m->stack.depth; i++) {
        const source_frame *frame = &m->stack.frames[i];
        const bool named = strncmp(frame->place, frame->function, strlen(frame->function)) != 0;
        TEXT_ADD(text, "  %-8s%s%s%s\n", i ? "" : "stack", named ? frame->function : "", named ? ", " : "",
                 frame->place);
    }
    fputs(text, stderr);
}

/* At one line, two objects make two mistakes only if their earlier calls differ too. */
static bool is_repeat(const mistake *m, const mistake *of)
{
    return m->first->rule == of->first->rule &&
           strcmp(m->stack.frames[0].place, of->stack.frames[0].place) == 0 &&
           (strcmp(m->first->label, of->first->label) == 0 ||
            strcmp(m->earlier.frames[0].place, of->earlier.frames[0].place) == 0);
}

static const mistake *take(verdict *v, const board_post *p)
{
    mistake *m = &v->mistakes[v->count];
    *m = (mistake){p, symbols_resolve(&p->where), symbols_resolve(&p->earlier)};
    for (const mistake *other = v->mistakes; other < m; other++)
        if (is_repeat(m, other))
            return other;
    v->count++;
    print(m);
    return m;
}

static bool stands(const board_post *p, program_state state)
{
    return p->standing == POST_CERTAIN ||
           (p->count > 0 &&
            (state == PROGRAM_SUCCEEDED || (state == PROGRAM_FAILED && p->standing == POST_DOUBTFUL)));
}

void verdict_update(verdict *v, program_state state)
{
    v->state = state;
    for (unsigned i = 0; i < posts_of(v); i++) {
        const board_post *p = &v->board->posts[i];
        if (v->read[i] || !p->ready || !stands(p, state))
            continue;
        v->read[i] = true;
        if (p->rule < RULE_COUNT && !v->settings->ignored[p->rule])
            v->of_post[i] = take(v, p);
    }
}

static long long times_ignored(const verdict *v, rule_id rule)
{
    long long count = 0;
    for (unsigned i = 0; v->settings->ignored[rule] && i < posts_of(v); i++)
        count += v->read[i] && v->board->posts[i].rule == rule ? v->board->posts[i].count : 0;
    return count;
}

static bool has_unjudged_leaks(const verdict *v)
{
    for (unsigned i = 0; v->state == PROGRAM_FAILED && i < posts_of(v); i++)
        if (v->board->posts[i].standing == POST_LEAK && v->board->posts[i].count > 0)
            return true;
    return false;
}

/* Sentences on what was not checked; it ends with NULL. */
static void list_notes(const verdict *v, const char *notes[MOST_NOTES])
{
    const board *b = v->board;
    int count = 0;
    if (b->unseen & UNSEEN_EXTERNAL)
        notes[count++] = "the program uses external memory or semaphores, as Vulkan interop does, and those "
                         "are not checked";
    if (b->unseen & UNSEEN_EGL_IMAGE)
        notes[count++] = "the program registers EGL images or VDPAU surfaces, and those are not checked";
    if (b->unseen & UNSEEN_ARGUMENTS)
        notes[count++] = "this driver is older than CUDA 12.4, so kernels' arguments are not checked";
    if (b->unseen & UNSEEN_CONTENTS)
        notes[count++] = "deep checks left some contents unread, since a stream stayed busy, the GPU's "
                         "memory ran out or CUDA failed";
    if (!v->count && has_unjudged_leaks(v))
        notes[count++] =
            "the program failed, so the objects that it did not release are not counted as leaks";
    if (b->taken > BOARD_POSTS)
        notes[count++] = "there were too many findings and registrations to keep, so some are missing";
    if (b->processes && !b->calls[COUNT_REGISTER] && !b->calls[COUNT_MAP])
        notes[count++] =
            "no interop call between CUDA and OpenGL was seen: the program made none, or something "
            "that started it dropped LD_PRELOAD";
    notes[count] = NULL;
}

void verdict_summarise(const verdict *v, const char *ending)
{
    const char *notes[MOST_NOTES];
    list_notes(v, notes);
    for (const char **note = notes; *note; note++)
        fprintf(stderr, "fieldscope: note: %s\n", *note);
    for (const mistake *m = v->mistakes; m < v->mistakes + v->count; m++)
        if (count_of(v, m) > 1)
            fprintf(stderr, "fieldscope: [%s] at %s happened %lld times\n", fsc_rule_at(m->first->rule)->name,
                    m->stack.frames[0].place, count_of(v, m));
    bool any_ignored = false;
    for (rule_id rule = 0; rule < RULE_COUNT; rule++) {
        const long long times = times_ignored(v, rule);
        if (times)
            fprintf(stderr, "fieldscope: [%s] was ignored %lld time%s\n", fsc_rule_at(rule)->name, times,
                    times == 1 ? "" : "s");
        any_ignored = any_ignored || times;
    }
    char text[512];
    if (v->count)
        TEXT_SET(text, "%zu mistake%s found", v->count, v->count == 1 ? "" : "s");
    else
        TEXT_SET(text, "%s",
                 *notes        ? "nothing found in what could be checked"
                 : any_ignored ? "nothing else found"
                               : "no mistakes found");
    for (int i = 0; i < BOARD_COUNTS; i++)
        TEXT_ADD(text, "%s%s %llu", i ? ", " : " (calls: ", call_names[i],
                 (unsigned long long)v->board->calls[i]);
    fprintf(stderr, "fieldscope: %s); the program %s\n", text, ending);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void add_stack(cJSON *item, const char *name, const source_stack *stack)
{
    cJSON *places = cJSON_AddArrayToObject(item, name);
    for (int i = 0; i < stack->depth; i++)
        cJSON_AddItemToArray(places, json_text(stack->frames[i].place));
}

static cJSON *describe(const verdict *v, const mistake *m)
{
    const board_post *p = m->first;
    cJSON *item = cJSON_CreateObject();
    json_add_text(item, "rule", fsc_rule_at(p->rule)->name);
    json_add_text(item, "severity",
                  fsc_rule_at(p->rule)->severity == FSC_SEVERITY_WARNING ? "warning" : "error");
    json_add_text(item, "message", p->message);
    json_add_text(item, "label", or_null(p->label));
    json_add_text(item, "where", m->stack.frames[0].place);
    json_add_text(item, "earlier", or_null(m->earlier.frames[0].place));
    json_add_text(item, "driver_error", or_null(p->driver_error));
    json_add_text(item, "fix", p->fix);
    cJSON_AddNullToObject(item, "frame"); /* another program's frames cannot be counted */
    cJSON_AddNumberToObject(item, "count", (double)count_of(v, m));
    add_stack(item, "stack", &m->stack);
    add_stack(item, "earlier_stack", &m->earlier);
    return item;
}

fsc_status verdict_report(const verdict *v, const check_result *result, failure *why)
{
    cJSON *report = cJSON_CreateObject();
    json_add_text(report, "version", fsc_version());
    json_add_text(report, "error", or_null(result->why.text));
    cJSON_AddItemToObject(report, "program_status",
                          result->outcome == CHECK_NOT_STARTED ? cJSON_CreateNull()
                                                               : cJSON_CreateNumber(result->program_status));
    cJSON *calls = cJSON_AddObjectToObject(report, "calls"),
          *list = cJSON_AddArrayToObject(report, "diagnostics");
    for (int i = 0; i < BOARD_COUNTS; i++)
        cJSON_AddNumberToObject(calls, call_names[i], (double)v->board->calls[i]);
    for (size_t i = 0; i < v->count; i++)
        cJSON_AddItemToArray(list, describe(v, &v->mistakes[i]));
    cJSON *ignored = cJSON_AddObjectToObject(report, "ignored");
    for (rule_id rule = 0; rule < RULE_COUNT; rule++)
        if (times_ignored(v, rule))
            cJSON_AddNumberToObject(ignored, fsc_rule_at(rule)->name, (double)times_ignored(v, rule));
    const char *notes[MOST_NOTES];
    list_notes(v, notes);
    list = cJSON_AddArrayToObject(report, "notes");
    for (const char **note = notes; *note; note++)
        cJSON_AddItemToArray(list, json_text(*note));
    const fsc_status status = json_write(v->settings->report, report, why);
    cJSON_Delete(report);
    return status;
}
