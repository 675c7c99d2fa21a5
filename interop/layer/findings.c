#include "findings.h"

#include "diagnose/raw_fixes.h"
#include "modules.h"
#include "python.h"

#include <execinfo.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_FRAMES 10 /* the most that the layer adds to a stack */

typedef struct {
    char where[8]; /* first, so that a `where` is its site */
    int depth;
    void *frames[BOARD_FRAMES + OWN_FRAMES];
    python_stack python;
    board_post *posts[RULE_COUNT];
    LIST_HEAD(, leak) leaks;
} site;

struct leak {
    LIST_ENTRY(leak) neighbours;
    site *from;
    board_post *post;
    char label[LABEL_SIZE], message[96];
};

static void hear(void *unused, const fsc_diagnostic *d);

board *findings_board;
static reporter layer_reporter = {.callback = hear};
tracker findings_tracker = {&layer_reporter, "OpenGL"};

static void *sites;
static bool silenced, blamed_for[RULE_COUNT];
static atomic_ullong calls;
static _Thread_local struct {
    site *here;
    blame *subject;
    board_post **doubt;
    uint64_t call;
    bool explained, blamed;
    char driver_error[96];
} now;

/* Before the layer's other constructors. */
__attribute__((constructor(101))) static void open_board(void)
{
    const char *path = getenv(BOARD_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    struct stat about;
    board *mapped = fstat(file, &about) == 0 && about.st_size == sizeof(board)
                        ? mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    if (mapped == MAP_FAILED)
        return;
    mapped->processes++;
    findings_board = mapped;
}

void findings_begin_call(void)
{
    now.call = ++calls;
    now.here = NULL;
    now.subject = NULL;
    now.explained = now.blamed = false;
    now.driver_error[0] = '\0';
}

/* The first backtrace opens libgcc_s. */
void findings_load_unwinder(void)
{
    static atomic_bool loaded;
    void *frame;
    if (loaded)
        return;
    backtrace(&frame, 1);
    loaded = true;
}

void findings_note_error(const char *driver_error)
{
    TEXT_SET(now.driver_error, "%s", driver_error);
}

static int compare_sites(const void *a, const void *b)
{
    const site *first = a, *second = b;
    const int order = memcmp(first->frames, second->frames, sizeof first->frames);
    return order ? order : memcmp(&first->python, &second->python, sizeof first->python);
}

static site *site_here(void)
{
    static site unknown = {"?"};
    if (now.here)
        return now.here;
    site key = {"site"};
    key.depth = backtrace(key.frames, COUNT(key.frames));
    python_read_stack(&key.python);
    site **found = tfind(&key, &sites, compare_sites), *made = found ? NULL : malloc(sizeof key);
    if (made) {
        *made = key;
        if (!(found = tsearch(made, &sites, compare_sites)))
            free(made);
    }
    return now.here = found ? *found : &unknown;
}

const char *findings_here(void)
{
    return site_here()->where;
}

reporter *findings_about(blame *subject)
{
    now.subject = subject;
    layer_reporter.where = findings_here();
    return &layer_reporter;
}

bool findings_call_explained(void)
{
    return now.explained;
}

bool findings_call_blamed(void)
{
    return now.blamed;
}

bool findings_include(rule_id rule)
{
    return blamed_for[rule];
}

void findings_silence(void)
{
    silenced = true;
}

/* Addresses mean nothing outside this process, so they go as places in files. */
static void write_stack(const site *from, board_stack *to)
{
    to->python = from->python;
    for (int i = 0; i < from->depth && to->depth < BOARD_FRAMES; i++) {
        const module_place module = module_place_of(from->frames[i]);
        if (!module.name || module.preloaded)
            continue;
        char *path = realpath(*module.name ? module.name : "/proc/self/exe", NULL);
        TEXT_SET(to->frames[to->depth].module, "%s", path ? path : module.name);
        to->frames[to->depth++].address = (uintptr_t)from->frames[i] - module.base - 1;
        free(path);
    }
}

static board_post *post(rule_id rule, const fsc_diagnostic *d, post_standing standing)
{
    /* register-every-frame is found at a release, but the line to change is the registration's. */
    const bool swapped = rule == RULE_REGISTER_EVERY_FRAME;
    const char *earlier = swapped ? d->where : d->earlier;
    site *where = (site *)(swapped ? d->earlier : d->where);
    board_post *p = where->posts[rule];
    if (p && p->standing != standing)
        p = NULL;
    if (!p) {
        const unsigned index = findings_board->taken++;
        if (index >= BOARD_POSTS)
            return NULL;
        p = where->posts[rule] = &findings_board->posts[index];
        p->rule = rule;
        p->standing = standing;
        TEXT_SET(p->label, "%s", d->label);
        TEXT_SET(p->message, "%s", d->message);
        TEXT_SET(p->driver_error, "%s", *d->driver_error ? d->driver_error : now.driver_error);
        TEXT_SET(p->fix, "%s", d->fix == fsc_rule_at(rule)->fix ? fix_in_raw_terms(rule) : d->fix);
        write_stack(where, &p->where);
        if (*earlier)
            write_stack((const site *)earlier, &p->earlier);
    }
    p->count++;
    p->ready = true;
    return p;
}

/* No later map or unmap puts the object right. */
static bool is_lasting(rule_id rule)
{
    return rule == RULE_CONTEXT_DESTROYED_FIRST || rule == RULE_BUFFER_DELETED_FIRST ||
           rule == RULE_BUFFER_REALLOCATED || rule == RULE_UNREGISTER_WHILE_MAPPED;
}

static bool is_about_contents(rule_id rule)
{
    return rule == RULE_UNWRITTEN_VERTICES || rule == RULE_NON_FINITE || rule == RULE_STALE_STATE;
}

/* The same mistake in a later call is a repeat, which is counted. Wrong contents upset no call. */
static bool is_consequence(const blame *b, rule_id rule, const char *where)
{
    if (b->muted || (b->call == now.call && b->rule == rule))
        return true;
    if (!b->blamed || (b->rule == rule && b->where == where))
        return false;
    return is_about_contents(rule) || !(is_about_contents(b->rule) || b->rule == RULE_BUFFER_OVERRUN);
}

static void hear(void *unused, const fsc_diagnostic *d)
{
    (void)unused;
    const rule_id rule = diagnostic_rule(d);
    blame *b = now.subject;
    const bool consequence = b && is_consequence(b, rule, d->where), counts = !findings_board->ignored[rule];
    now.explained = true;
    now.blamed = now.blamed || counts;
    board_post *posted =
        silenced || consequence ? NULL : post(rule, d, now.doubt ? POST_DOUBTFUL : POST_CERTAIN);
    if (now.doubt) {
        *now.doubt = posted;
        return;
    }
    blamed_for[rule] = blamed_for[rule] || (posted && counts);
    if (b && !consequence)
        *b = (blame){.blamed = counts, .rule = rule, .where = d->where, .call = now.call};
    if (b && counts && is_lasting(rule))
        b->muted = true;
}

static void describe(const leak *l)
{
    TEXT_SET(l->post->label, "%s", l->label);
    TEXT_SET(l->post->message, "%s", l->message);
}

leak *findings_post_leak(rule_id rule, const char *label, const char *message)
{
    site *here = site_here();
    const fsc_diagnostic d = {.message = message,
                              .label = label,
                              .where = here->where,
                              .earlier = "",
                              .driver_error = "",
                              .fix = fsc_rule_at(rule)->fix};
    leak *l = malloc(sizeof *l);
    board_post *posted = l ? post(rule, &d, POST_LEAK) : NULL;
    if (!posted) {
        free(l);
        return NULL;
    }
    *l = (leak){.post = posted, .from = here};
    TEXT_SET(l->label, "%s", label);
    TEXT_SET(l->message, "%s", message);
    LIST_INSERT_HEAD(&here->leaks, l, neighbours);
    describe(l);
    return l;
}

void findings_withdraw_leak(leak **posted)
{
    leak *l = *posted;
    if (!l)
        return;
    l->post->count--;
    LIST_REMOVE(l, neighbours);
    if (!LIST_EMPTY(&l->from->leaks))
        describe(LIST_FIRST(&l->from->leaks));
    free(l);
    *posted = NULL;
}

void findings_hold_back(board_post **doubt)
{
    now.doubt = doubt;
}

void findings_withdraw(board_post *doubt)
{
    if (doubt)
        doubt->count = 0;
}
