#include "reads.h"

#include "constant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_HELPERS 128
#define ALL_INPUTS ((1ULL << FSC_MAX_INPUTS) - 1)

/* A function of the user's, and the LETs that it takes from any CELL that it is given. */
typedef struct {
    const token *name, *body, *end;
    uint64_t lets;
} helper;

typedef struct {
    const field_text *file;
    const outline *outline;
    equation_info *info;
    read_sets *sets;
    helper helpers[MOST_HELPERS];
    int helper_count;
    uint64_t unlisted_lets; /* of the helpers that the list has no room for */

    const block_heading *heading; /* the block at hand */
    int block;
    uint64_t loose_lets; /* which it may take from a whole cell */
} finder;

/* The offsets from `low` to `high`. */
typedef struct {
    int low, high;
} offsets;

typedef struct {
    offsets along[3];
} box;
#define HERE ((box){{{0}}})

static bool is_member(const token *t)
{
    return token_among(t - 1, ". ->");
}

static bool is_call_of(const token *t, const char *name)
{
    return token_is(t, name) && token_is(t + 1, "(");
}

static int axes_of(const equation_info *info)
{
    return info->is_3d ? 3 : 2;
}

/* False unless that argument of the AT, counted from 0, is a constant. */
static bool constant_offset(const token *at, int argument, double *offset)
{
    const token *t = at + 2;
    for (int i = 0; i < argument; i++) {
        while (t->kind != TOKEN_END && !token_among(t, ", )"))
            t = token_after_brackets(t);
        if (!token_is(t++, ","))
            return false;
    }
    return constant_integer(&t, offset) && token_among(t, ", )");
}

/* The compiler would name our macro, and not the dimensions. */
static fsc_status check_arity(const finder *f, const token *call)
{
    const bool is_at = is_call_of(call, "AT");
    if ((!is_at && !is_call_of(call, "NOISE")) || token_count_arguments(call + 1) != 5 - axes_of(f->info))
        return FSC_OK;
    if (f->info->is_3d)
        return field_text_refuse(f->file, call->use_line, "in a 3D field, write %s",
                                 is_at ? "AT(dx, dy, dz)" : "NOISE(i, j, k)");
    return field_text_refuse(f->file, call->use_line,
                             "%.*s takes two arguments, or three in a file with DIMENSIONS(3)",
                             TOKEN_TEXT(call));
}

static bool has_branches_before(const token *at, const token *start)
{
    while (at > start && !token_among(at, "if ? for while switch && ||") &&
           !token_among(at, "INIT STEP SHOW LET MEASURE"))
        at--;
    return token_among(at, "if ? for while switch && ||");
}

static bool has_part_from_macro(const token *at)
{
    for (const token *t = at, *end = token_after_brackets(at + 1); t < end; t++)
        if (t->from_macro)
            return true;
    return false;
}

static fsc_status find_reach(const finder *f, const token *code)
{
    int *reach = &f->info->plan.reach;
    *reach = MAX(f->outline->declared_reach, 1);
    for (const token *t = code; t->kind != TOKEN_END; t++)
        TRY(check_arity(f, t));
    for (const token *t = code; t->kind != TOKEN_END; t++)
        for (int argument = 0; is_call_of(t, "AT") && argument < axes_of(f->info); argument++) {
            double offset;
            if (!constant_offset(t, argument, &offset))
                continue;
            if (fabs(offset) <= FSC_MAX_REACH)
                *reach = MAX(*reach, (int)fabs(offset));
            /* A number that a macro supplies may be in a branch that this very number rules out. */
            else if (!t->unsure && (!has_part_from_macro(t) || !has_branches_before(t, code)))
                return field_text_refuse(
                    f->file, t->use_line,
                    "AT reaches at most %d cells, not %g; a LET can carry a value further", FSC_MAX_REACH,
                    offset);
        }
    return FSC_OK;
}

static offsets offsets_of(const finder *f, const token *at, int argument)
{
    const int reach = f->info->plan.reach;
    double offset;
    const bool known = constant_offset(at, argument, &offset);
    if (f->heading->kind == BLOCK_LET && (!known || fabs(offset) > reach))
        f->sets->lets_may_overreach = true;
    if (!known)
        return (offsets){-reach, reach};
    return fabs(offset) > reach ? (offsets){0, 0} : (offsets){(int)offset, (int)offset};
}

static box box_of(const finder *f, const token *at)
{
    box cells = HERE;
    for (int axis = 0; axis < axes_of(f->info); axis++)
        cells.along[axis] = offsets_of(f, at, axis);
    return cells;
}

static void add_read(const finder *f, int plane, box cells)
{
    for (int k = cells.along[2].low; k <= cells.along[2].high; k++)
        for (int j = cells.along[1].low; j <= cells.along[1].high; j++)
            for (int i = cells.along[0].low; i <= cells.along[0].high; i++)
                f->sets->columns[f->block][plane][READ_ROW(j, k)] |= (uint16_t)(1U << (i + FSC_MAX_REACH));
}

static void add_cell(const finder *f, uint64_t lets, box cells)
{
    const int stored = equation_stored_count(f->info);
    for (int plane = 0; plane < equation_plane_count(f->info); plane++)
        if (plane < stored || lets >> (plane - stored) & 1)
            add_read(f, plane, cells);
}

/* The LETs that these tokens name as members, here or in a helper, other than straight after an AT. */
static uint64_t loose_lets(const finder *f, const token *from, const token *end)
{
    uint64_t lets = f->unlisted_lets;
    const token *after_at = end;
    for (const token *t = from + 1; t < end; t++) {
        const int let =
            is_member(t) && t - 1 != after_at ? plane_named(f->info, t) - equation_stored_count(f->info) : -1;
        lets |= let >= 0 ? 1ULL << let : 0;
        if (is_call_of(t, "AT"))
            after_at = token_after_brackets(t + 1);
        for (int i = 0; t->kind == TOKEN_WORD && i < f->helper_count; i++)
            lets |= token_same(t, f->helpers[i].name) ? f->helpers[i].lets : 0;
    }
    return lets;
}

static const token *body_of(const block_heading *h)
{
    const token *t = h->word;
    while (t->kind != TOKEN_END && !token_is(t, "{"))
        t++;
    return t;
}

static void find_helpers(finder *f, const token *code)
{
    for (const token *t = code; t->kind != TOKEN_END; t = token_after_brackets(t)) {
        const bool named =
            t->kind == TOKEN_WORD && token_is(t + 1, "(") && !token_among(t, "SHOW LET MEASURE");
        const token *body = named ? token_after_brackets(t + 1) : t;
        if (!named || !token_is(body, "{"))
            continue;
        const helper found = {t, body, token_after_brackets(body)};
        if (f->helper_count < MOST_HELPERS)
            f->helpers[f->helper_count++] = found;
        else
            f->unlisted_lets = loose_lets(f, found.body, found.end);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (helper *h = f->helpers; h < f->helpers + f->helper_count; h++) {
            const uint64_t lets = loose_lets(f, h->body, h->end);
            grew = grew || lets != h->lets;
            h->lets = lets;
        }
    }
}

static fsc_status read_plane(const finder *f, const token *name, box cells)
{
    const int plane = plane_named(f->info, name);
    const bool is_let = plane >= equation_stored_count(f->info);
    if (is_let && token_among(name - 1, "float double int CELL"))
        return field_text_refuse(f->file, name->use_line, "'%.*s' is a LET; give this variable another name",
                                 TOKEN_TEXT(name));
    if (is_let && token_among(f->heading->word, "INIT BRUSH"))
        return field_text_refuse(
            f->file, name->use_line,
            "%.*s cannot use the LET '%.*s', which is computed from the state; put what they "
            "share in a HELPER",
            TOKEN_TEXT(f->heading->word), TOKEN_TEXT(name));
    if (plane >= 0)
        add_read(f, plane, cells);
    return FSC_OK;
}

static const token *before_brackets(const token *t)
{
    while (token_is(t - 1, "("))
        t--;
    return t - 1;
}

/* For a "next.name". */
static bool may_be_assigned(const token *next)
{
    const token *after = next + 2;
    while (after->kind != TOKEN_END && (after == next + 2 || token_is(after, ")")))
        after++;
    return token_among(after, "= += -= *= /= ++ --") || token_among(before_brackets(next), "& ++ --");
}

static void read_whole_cell(const finder *f, const token *at, box cells)
{
    const bool has_lets = !token_among(f->heading->word, "INIT BRUSH");
    for (int let = 0; !has_lets && let < f->info->let_count; let++)
        if (f->loose_lets >> let & 1)
            equation_warn(f->info, f->file->path, at->use_line,
                          "%.*s has no LETs, so '%s' is 0 in this cell; put what they share in a HELPER",
                          TOKEN_TEXT(f->heading->word), f->info->lets[let]);
    add_cell(f, has_lets ? f->loose_lets : 0, cells);
}

static fsc_status read_next(const finder *f, const token *next)
{
    equation_info *info = f->info;
    const bool in_init = f->heading->kind == BLOCK_INIT;
    if (!token_is(next + 1, ".")) {
        info->set_by_init |= in_init ? ALL_INPUTS : 0;
        read_whole_cell(f, next, HERE);
        return FSC_OK;
    }
    const int input = plane_named(info, next + 2) - info->channel_count;
    if (input >= info->input_count)
        return field_text_refuse(f->file, next->use_line,
                                 "'%.*s' is a LET, which only its own block sets; `next` holds the channels",
                                 TOKEN_TEXT(next + 2));
    if (input >= 0 && !in_init)
        return field_text_refuse(
            f->file, next->use_line,
            "'%.*s' is an INPUT, which only INIT may set; to change it, list it in CHANNELS",
            TOKEN_TEXT(next + 2));
    info->set_by_init |= input >= 0 && may_be_assigned(next) ? 1ULL << input : 0;
    return FSC_OK;
}

static fsc_status read_token(const finder *f, const token *t)
{
    if (is_member(t))
        return FSC_OK;
    if (token_is(t, "next"))
        return read_next(f, t);
    if (is_call_of(t, "LAP")) {
        for (int axis = 0; axis < axes_of(f->info); axis++) {
            box line = HERE;
            line.along[axis] = (offsets){-1, 1};
            TRY(read_plane(f, t + 2, line));
        }
        return FSC_OK;
    }
    if (!is_call_of(t, "AT"))
        return read_plane(f, t, HERE);
    const token *after = token_after_brackets(t + 1);
    if (!token_is(after, ".")) {
        read_whole_cell(f, t, box_of(f, t));
        return FSC_OK;
    }
    if (token_is(before_brackets(t), "&")) /* (&AT(1, 0).f0)[i] reaches the other channels */
        add_cell(f, 0, box_of(f, t));
    return read_plane(f, after + 1, box_of(f, t));
}

static fsc_status check_place(const finder *f, const token *probe)
{
    for (const token *t = probe + 6, *end = token_after_brackets(probe + 1); t < end; t++)
        if (token_among(t, "x y AT LAP RANDOM") || (f->info->is_3d && token_is(t, "z")) ||
            plane_named(f->info, t) >= 0)
            return field_text_refuse(
                f->file, t->use_line,
                "a PROBE's place may use width, height, step and parameters, but not '%.*s'", TOKEN_TEXT(t));
    return FSC_OK;
}

static int block_of(const equation_info *info, const block_heading *h)
{
    switch (h->kind) {
    case BLOCK_SHOW:
        return h->index;
    case BLOCK_LET:
        return equation_let_block(info, h->index);
    case BLOCK_MEASURE:
        return equation_quantity_count(info) + h->index;
    case BLOCK_BRUSH: /* Its reads are never used, so they go under the first channel, which has no block. */
        return info->show_count;
    case BLOCK_INIT:
        return equation_init_block(info);
    default:
        return equation_step_block(info);
    }
}

static fsc_status read_block(finder *f, const block_heading *h)
{
    if (token_is(h->word, "PROBE"))
        return check_place(f, h->word);
    const token *body = body_of(h), *end = token_after_brackets(body);
    const offsets all = {-f->info->plan.reach, f->info->plan.reach};
    f->heading = h;
    f->block = block_of(f->info, h);
    f->loose_lets = f->info->let_count ? loose_lets(f, body, end) : 0;
    for (const token *t = body + 1; t < end; t++)
        TRY(read_token(f, t));
    if (f->sets->whole_box)
        add_cell(f, 0, (box){{all, all, f->info->is_3d ? all : (offsets){0}}});
    for (int channel = 0; h->kind == BLOCK_STEP && channel < f->info->channel_count; channel++)
        add_read(f, channel, HERE);
    return FSC_OK;
}

static bool is_among(const token *word, const token *from, const token *end)
{
    while (from < end && !token_same(from, word))
        from++;
    return from < end;
}

static bool may_read(const finder *f, const macro_table *macros, const macro *m)
{
    for (const token *t = m->body; t < m->end; t++) {
        if (t->kind == TOKEN_WORD && is_among(t, m->name + 1, m->body))
            continue;
        const macro *inner = macros_find(macros, t);
        const bool is_number = inner && inner->end == inner->body + 1 && inner->body->kind == TOKEN_NUMBER;
        if (token_among(t, "AT LAP next . -> ##") || plane_named(f->info, t) >= 0 || (inner && !is_number))
            return true;
    }
    /* An argument that this version drops may be read by another. */
    for (const token *parameter = m->name + 1; parameter < m->body; parameter++)
        if (parameter->kind == TOKEN_WORD && !is_among(parameter, m->body, m->end))
            return true;
    return false;
}

/* Of a macro whose #if depends on the compiler, only the last version has been expanded here. */
static const macro *find_unsure_reader(const finder *f, const macro_table *macros)
{
    for (int bucket = 0; bucket < MACRO_BUCKETS; bucket++)
        for (const macro *m = macros->buckets[bucket]; m; m = m->earlier)
            if ((m->unsure || macros_find(macros, m->name)->unsure) && may_read(f, macros, m))
                return m;
    return NULL;
}

/* Blocks would read such a plane under the name that the macro gives, which is not looked for here. */
static fsc_status check_planes_are_no_macros(const finder *f, const macro_table *macros)
{
    for (int plane = 0; plane < equation_plane_count(f->info); plane++) {
        const char *name = equation_plane_name(f->info, plane);
        const macro *m = macros_find(macros, &(token){TOKEN_WORD, name, (int)strlen(name)});
        if (m && m->defined && !m->has_parameters)
            return field_text_refuse(f->file, m->name->line, NAME_IS_A_MACRO, name,
                                     equation_plane_line(f->info, plane));
    }
    return FSC_OK;
}

fsc_status find_reads(const field_text *file, const preprocessed *seen, const outline *o, equation_info *info,
                      read_sets *out)
{
    finder f = {file, o, info, out};
    TRY(find_reach(&f, seen->code.items));
    const macro *unsure = find_unsure_reader(&f, &seen->macros);
    if (unsure && info->let_count)
        return field_text_refuse(
            file, unsure->name->line,
            "'%.*s' reads the field, and its #if depends on the compiler, so the LETs cannot be "
            "put in order; put that #if round the code instead",
            TOKEN_TEXT(unsure->name));
    if (info->let_count)
        find_helpers(&f, seen->code.items);
    /* A box of 3 x 3 costs nothing, since the compiler drops what is not read. It cannot drop
     * what 3D kernels put in shared memory. */
    out->whole_box = unsure || (!info->is_3d && info->let_count == 0 && info->plan.reach == 1);
    if (!out->whole_box)
        TRY(check_planes_are_no_macros(&f, &seen->macros));
    for (int i = 0; i < o->count; i++)
        TRY(read_block(&f, &o->headings[i]));
    f.block = equation_init_block(info); /* INIT hands on what is given */
    add_cell(&f, 0, HERE);
    for (f.block = 0; out->lets_may_overreach && f.block <= equation_step_block(info); f.block++)
        for (int plane = equation_stored_count(info); plane < equation_plane_count(info); plane++)
            if (reads_extent(out, f.block, plane) >= 0)
                add_read(&f, plane, HERE);
    return FSC_OK;
}

int reads_extent(const read_sets *r, int block, int plane)
{
    int extent = -1;
    for (int row = 0; row < READ_ROWS; row++)
        for (int i = 0; r->columns[block][plane][row] >> i; i++)
            if (r->columns[block][plane][row] >> i & 1)
                extent = MAX(extent, MAX(abs(i - FSC_MAX_REACH), MAX(abs(READ_DY(row)), abs(READ_DZ(row)))));
    return extent;
}
