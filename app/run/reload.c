/* Follows a field file while it is edited. Compiling happens on other threads, so the window never stalls. */
#include "run/run.h"

/* Reading the text, rather than watching the file, works however an editor saves and on any file system. */
#define LOOK_SECONDS 0.1

static void compile(void *argument)
{
    compile_job *job = argument;
    job->status = rule_compile(job->rule, job->target, job->part, &job->why);
    job->done = true;
}

static void start_job(run *r, rule_part part, rule *candidate)
{
    compile_job *job = &r->reloader.jobs[part];
    job->rule = candidate;
    job->part = part;
    job->target = subject_target(r->viewer);
    job->done = false;
    if (!(job->thread = os_thread_start(compile, job)))
        compile(job);
}

/* The job's rule, now the caller's, or NULL if it is not ready. */
static rule *collect(compile_job *job, bool wait)
{
    if (!job->rule || !(job->done || wait))
        return NULL;
    os_thread_join(job->thread);
    rule *compiled = job->rule;
    job->thread = NULL;
    job->rule = NULL;
    return compiled;
}

static void refuse(run *r, const failure *why)
{
    if (why->text[0])
        fprintf(stderr, "fieldscope: %s\n", why->text);
    r->reloader.error = *why;
    r->viewer->dirty = true;
}

/* A value that the user has dialled in stays, unless the edit was to that parameter's default. */
static void carry_settings(const rule_info *old, const fsc_pass *from, const rule_info *info, fsc_pass *to)
{
    for (int i = 0; i < info->param_count; i++) {
        const rule_param *param = &info->params[i];
        const int before = rule_find_param(old, param->name);
        const bool kept = before >= 0 && old->params[before].value == param->value;
        to->params[i] = kept ? CLAMP(from->params[before], param->low, param->high) : param->value;
    }
    const int shown = rule_find_quantity(info, rule_quantity_name(old, from->shown));
    to->shown = MAX(shown, 0);
    to->seed = from->seed;
    to->clamp = from->clamp;
}

static fsc_status swap_in(run *r, rule *next, failure *why)
{
    subject *s = r->subject;
    const fsc_pass before = s->field.pass;
    const bool keeps_state = rule_same_channels(&s->rule->info, &next->info);
    preferences suggested = {0};
    TRY(preferences_from_rule(&suggested, &next->info, next->path, why));
    why->text[0] = '\0';
    r->viewer->paused = r->viewer->paused && !r->crash.text[0];
    if (keeps_state) {
        TRY(field_use_rule(&s->field, next));
    } else {
        field fresh;
        TRY(subject_fits(r->viewer, next, s->wanted.size, why));
        TRY(field_open(&fresh, s->compute, next, before.width, before.height));
        field_close(&s->field);
        s->field = fresh;
    }
    carry_settings(&s->rule->info, &before, &next->info, &s->field.pass);
    rule_close(s->rule);
    s->rule = next;
    r->chosen_param = MIN(r->chosen_param, MAX(next->info.param_count - 1, 0));
    if (!keeps_state) {
        /* If --init no longer suits the channels, INIT alone must do. */
        if (subject_reset(s, r->viewer, why) != FSC_OK && s->options.init) {
            s->options.init = NULL;
            subject_reset(s, r->viewer, why);
        }
        run_state_replaced(r);
    }
    r->reloader.error.text[0] = r->crash.text[0] = '\0';
    viewer_toast(r->viewer, "reloaded%s", keeps_state ? "" : ", and reset: the channels have changed");
    fprintf(stderr, "fieldscope: reloaded %s at step %lld\n", next->path, s->field.pass.step);
    return FSC_OK;
}

static void take_results(run *r, const rule *current)
{
    reloader *l = &r->reloader;
    compile_job *fused = &l->jobs[PART_FUSED], *plain = &l->jobs[PART_PLAIN];
    rule *done = collect(fused, false);
    if (done && current && fused->status == FSC_OK && done->text_hash == current->text_hash &&
        !current->image[PART_FUSED]) {
        r->subject->rule->image[PART_FUSED] = done->image[PART_FUSED];
        done->image[PART_FUSED] = NULL;
        field_use_rule(&r->subject->field, current);
    }
    rule_close(done);

    done = collect(plain, false);
    if (done && current && (plain->status != FSC_OK || swap_in(r, done, &plain->why) != FSC_OK))
        refuse(r, &plain->why);
    if (done != r->subject->rule)
        rule_close(done);
}

void reload_poll(run *r)
{
    reloader *l = &r->reloader;
    const bool followed = r->subject->rule && !r->subject->rule->builtin && !r->lost;
    take_results(r, followed ? r->subject->rule : NULL);
    if (!followed || os_seconds() < l->next_look)
        return;
    const rule *current = r->subject->rule;
    const uint64_t hash = rule_file_hash(current->path), last = l->seen;
    l->next_look = os_seconds() + LOOK_SECONDS;
    l->seen = hash;
    l->tried = l->tried ? l->tried : current->text_hash;
    /* Twice the same, so that a save in progress is not taken for a broken file. */
    if (hash == 0 || hash != last)
        return;
    const bool changed = hash != l->tried;
    const bool untuned = r->viewer->compute.device && !current->image[PART_FUSED] &&
                         hash == current->text_hash && hash != l->tuned;
    const rule_part part = changed ? PART_PLAIN : PART_FUSED;
    if (!(changed || untuned) || l->jobs[part].rule)
        return;
    rule *candidate;
    failure why;
    l->tried = hash;
    l->tuned = changed ? 0 : hash;
    if (rule_open_file(current->path, &candidate, &why) == FSC_OK)
        start_job(r, part, candidate);
    else
        refuse(r, &why);
}

void reload_close(reloader *l)
{
    for (int part = 0; part < RULE_PARTS; part++)
        rule_close(collect(&l->jobs[part], true));
}
