#include "declarations.h"

#include "arguments.h"
#include "constant.h"

#include <math.h>
#include <string.h>

static fsc_status read_channels(scanner *s)
{
    argument names[FSC_MAX_CHANNELS];
    int count = 0;
    if (s->info->channel_count)
        return REFUSE(s, "a second CHANNELS; list them all in one");
    TRY(read_arguments(s, names, FSC_MAX_CHANNELS, &count));
    s->info->channels_line = s->word->use_line;
    for (; s->info->channel_count < count; s->info->channel_count++)
        TRY(claim_name(s, names[s->info->channel_count], s->info->channels[s->info->channel_count], true));
    return FSC_OK;
}

static fsc_status read_inputs(scanner *s)
{
    equation_info *info = s->info;
    argument names[FSC_MAX_INPUTS];
    int count = 0;
    TRY(read_arguments(s, names, FSC_MAX_INPUTS, &count));
    if (info->input_count + count > FSC_MAX_INPUTS)
        return REFUSE(s, "a field has at most %d inputs", FSC_MAX_INPUTS);
    for (int i = 0; i < count; i++) {
        TRY(claim_name(s, names[i], info->inputs[info->input_count], true));
        info->input_lines[info->input_count++] = s->word->use_line;
    }
    return FSC_OK;
}

static fsc_status read_param(scanner *s)
{
    argument name;
    int count = 0;
    float numbers[3] = {0, -INFINITY, INFINITY};
    TRY(open_arguments(s));
    TRY(read_argument(s, 0, name));
    for (; count < 3 && token_is(s->at, ","); count++)
        TRY(read_number_argument(s, &numbers[count]));
    if (!token_is(s->at++, ")") || (count != 1 && count != 3))
        return REFUSE(s, "write PARAM(name, default, lowest, highest), or PARAM(name, default)");
    if (s->info->param_count == FSC_MAX_PARAMS)
        return REFUSE(s, "a field has at most %d parameters", FSC_MAX_PARAMS);
    if (numbers[0] < numbers[1] || numbers[0] > numbers[2])
        return REFUSE(s, "the default of '%s' is outside its range of %g to %g", name, numbers[1],
                      numbers[2]);
    equation_param *param = &s->info->params[s->info->param_count];
    *param = (equation_param){"", numbers[0], numbers[1], numbers[2], s->word->use_line};
    TRY(claim_name(s, name, param->name, true));
    s->info->param_count++;
    return FSC_OK;
}

static void warn_of_second_default(const scanner *s, const char *key, int earlier_line)
{
    equation_warn(s->info, s->file->path, s->word->use_line,
                  "this DEFAULT for %s replaces the one on line %d", key, earlier_line);
}

static fsc_status read_own_hint(scanner *s, const char *name, const char *value)
{
    const char *key = strchr(name, '.') + 1;
    if (!token_among(&(token){TOKEN_WORD, key, (int)strlen(key)}, "colormap range scale"))
        return REFUSE(
            s, "a quantity can suggest its own colormap, range and scale, as in DEFAULT(u.range, 0:1)");
    if (s->info->own_hint_count == EQUATION_MAX_OWN_HINTS)
        return REFUSE(s, "a field has at most %d DEFAULTs for single quantities", EQUATION_MAX_OWN_HINTS);
    equation_own_hint *hint = &s->info->own_hints[s->info->own_hint_count++];
    TEXT_SET(hint->quantity, "%.*s", (int)(key - name - 1), name);
    TEXT_SET(hint->key, "%s", key);
    TEXT_SET(hint->value, "%s", value);
    hint->line = s->word->use_line;
    for (const equation_own_hint *h = s->info->own_hints; h < hint; h++)
        if (strcmp(h->quantity, hint->quantity) == 0 && strcmp(h->key, hint->key) == 0)
            warn_of_second_default(s, name, h->line);
    return FSC_OK;
}

static fsc_status read_default(scanner *s)
{
    argument words[3] = {""};
    int count = 0;
    TRY(read_arguments(s, words, 3, &count));
    if (count == 2 && strchr(words[0], '.'))
        return read_own_hint(s, words[0], words[1]);
    for (int i = 0; i < HINT_COUNT; i++)
        if (strcmp(words[0], equation_hint_names[i]) == 0 &&
            count == (i == HINT_ARROWS || i == HINT_TRACERS ? 3 : 2)) {
            if (s->info->hint_lines[i])
                warn_of_second_default(s, words[0], s->info->hint_lines[i]);
            TEXT_SET(s->info->hints[i], "%s%s%s", words[1], count == 3 ? "," : "", words[2]);
            s->info->hint_lines[i] = s->word->use_line;
            return FSC_OK;
        }
    return REFUSE(
        s, "write DEFAULT(key, value), with size, steps_per_frame, show, view, colormap, range, "
           "scale, relief, level, boundary, height, mask or tracer_step; or DEFAULT(tracers, x, y), and "
           "arrows likewise");
}

static fsc_status read_reach(scanner *s, outline *o)
{
    double cells;
    s->at++;
    if (o->reach)
        return REFUSE(s, "a second REACH; one holds for the whole file");
    if (!constant_integer(&s->at, &cells) || !token_is(s->at++, ")") || cells < 1 || cells > FSC_MAX_REACH)
        return REFUSE(s,
                      "write REACH(n), with n from 1 to %d: AT reaches no further. LETs can carry a value on",
                      FSC_MAX_REACH);
    o->reach = s->word;
    o->declared_reach = (int)cells;
    return FSC_OK;
}

static fsc_status read_dimensions(scanner *s, outline *o)
{
    double count;
    s->at++;
    if (o->has_dimensions)
        return REFUSE(s, "a second DIMENSIONS; one holds for the whole file");
    if (!constant_integer(&s->at, &count) || !token_is(s->at++, ")") || (count != 2 && count != 3))
        return REFUSE(s, "write DIMENSIONS(3) or DIMENSIONS(2); a 1D field is a 2D one with a single row");
    o->has_dimensions = true;
    s->info->is_3d = count == 3;
    return FSC_OK;
}

/* Checked last, since DIMENSIONS may come after the declaration that takes such a name. */
static fsc_status check_names_of_3d(const field_text *file, const equation_info *info)
{
    static const char *const names[] = {"z", "depth"};
    for (size_t i = 0; i < COUNT(names) && info->is_3d; i++) {
        const int plane = equation_find_plane(info, names[i]), param = equation_find_param(info, names[i]);
        if (plane >= 0 || param >= 0)
            return field_text_refuse(
                file, plane >= 0 ? equation_plane_line(info, plane) : info->params[param].line,
                "the name '%s' already means something in a 3D field; choose another", names[i]);
    }
    return FSC_OK;
}

static const block_heading *last_heading(const outline *o, block_kind kind, int index)
{
    for (int i = o->count - 1; i >= 0; i--)
        if (o->headings[i].kind == kind && o->headings[i].index == index)
            return &o->headings[i];
    return NULL;
}

/* The compiler may see only one of the two. If it sees both, it says so. */
static bool is_alternative(const scanner *s, const outline *o, block_kind kind, int index)
{
    const block_heading *earlier = last_heading(o, kind, index);
    return earlier && earlier->word->unsure && s->word->unsure;
}

static fsc_status add_heading(const scanner *s, outline *o, block_kind kind, int index)
{
    if (o->count == MOST_HEADINGS)
        return REFUSE(s, "a field has at most %d blocks, with all their versions", MOST_HEADINGS);
    o->headings[o->count++] = (block_heading){kind, index, s->word};
    return FSC_OK;
}

static fsc_status read_block(const scanner *s, outline *o, block_kind kind)
{
    if (last_heading(o, kind, 0) && !is_alternative(s, o, kind, 0))
        return REFUSE(s, "a second %.*s block", TOKEN_TEXT(s->word));
    return add_heading(s, o, kind, 0);
}

static fsc_status read_show(scanner *s, outline *o)
{
    argument name = "";
    int count = 0;
    TRY(read_arguments(s, &name, 1, &count));
    const int same = equation_find_quantity(s->info, name);
    if (is_alternative(s, o, BLOCK_SHOW, same))
        return add_heading(s, o, BLOCK_SHOW, same);
    if (s->info->show_count == EQUATION_MAX_SHOWS)
        return REFUSE(s, "a field has at most %d SHOW blocks", EQUATION_MAX_SHOWS);
    TRY(claim_name(s, name, s->info->shows[s->info->show_count], false));
    return add_heading(s, o, BLOCK_SHOW, s->info->show_count++);
}

static bool has_body(const scanner *s)
{
    return token_is(s->at, "{") || s->word->unsure;
}

static fsc_status read_let(scanner *s, outline *o)
{
    equation_info *info = s->info;
    argument name;
    TRY(read_argument(s, 0, name));
    if (!token_is(s->at++, ")") || !has_body(s))
        return REFUSE(s, "write LET(%s) { return ...; }", name);
    const int same = equation_find_plane(info, name) - equation_stored_count(info);
    if (is_alternative(s, o, BLOCK_LET, same))
        return add_heading(s, o, BLOCK_LET, same);
    if (info->let_count == FSC_MAX_LETS)
        return REFUSE(s, "a field has at most %d LET blocks", FSC_MAX_LETS);
    TRY(claim_name(s, name, info->lets[info->let_count], true));
    info->let_lines[info->let_count] = s->word->use_line;
    return add_heading(s, o, BLOCK_LET, info->let_count++);
}

/* Measures have names of their own, so that one may be called after the channel that it sums. */
static fsc_status add_measure(const scanner *s, outline *o, const char *name, fsc_reduction reduction)
{
    equation_info *info = s->info;
    const int same = equation_find_measure(info, name);
    TRY(check_spelling(s, name));
    if (is_alternative(s, o, BLOCK_MEASURE, same) && info->measures[same].reduction == reduction)
        return add_heading(s, o, BLOCK_MEASURE, same);
    if (same >= 0)
        return REFUSE(s, "'%s' is declared twice", name);
    if (strcmp(name, "step") == 0)
        return REFUSE(s, "'step' is the first column of a series; choose another name");
    if (info->measure_count == EQUATION_MAX_MEASURES)
        return REFUSE(s, "a field has at most %d measures and probes", EQUATION_MAX_MEASURES);
    equation_measure *m = &info->measures[info->measure_count];
    *m = (equation_measure){.reduction = reduction, .line = s->word->use_line};
    TEXT_SET(m->name, "%s", name);
    return add_heading(s, o, BLOCK_MEASURE, info->measure_count++);
}

static fsc_status read_measure(scanner *s, outline *o)
{
    static const char *const names[FSC_BY_PROBE] = {[FSC_BY_SUM] = "sum",
                                                    [FSC_BY_MEAN] = "mean",
                                                    [FSC_BY_MIN] = "min",
                                                    [FSC_BY_MAX] = "max",
                                                    [FSC_BY_RMS] = "rms"};
    argument words[2];
    int count = 0;
    TRY(read_arguments(s, words, 2, &count));
    for (fsc_reduction r = 0; count == 2 && has_body(s) && r < FSC_BY_PROBE; r++)
        if (strcmp(words[1], names[r]) == 0)
            return add_measure(s, o, words[0], r);
    return REFUSE(s, "write MEASURE(name, sum) { return ...; }, with sum, mean, min, max or rms");
}

/* Its quantity may be declared further down, and is looked up afterwards. */
static fsc_status read_probe(scanner *s, outline *o)
{
    const token *end = token_after_brackets(s->at);
    int commas = 0;
    for (const token *t = s->at + 1; t < end; t = token_after_brackets(t))
        commas += token_is(t, ",") && !token_among(t + 1, ", )");
    argument name;
    TRY(read_argument(s, 0, name));
    if ((commas != 3 && commas != 4) || s->at != s->word + 3 || !token_is(s->at + 2, ",") ||
        !token_is(end - 1, ")") || token_is(end, "{"))
        return REFUSE(
            s, "write PROBE(name, quantity, x, y), with the name of a channel or a SHOW, and no block");
    s->at = end;
    return add_measure(s, o, name, FSC_BY_PROBE);
}

static fsc_status find_probed(const field_text *file, equation_info *info, const block_heading *probe)
{
    const token *given = probe->word + 4;
    if (token_count_arguments(probe->word + 1) != (info->is_3d ? 5 : 4))
        return field_text_refuse(file, given->use_line, "write PROBE(name, quantity, x, y%s)",
                                 info->is_3d ? ", z" : "");
    argument name;
    TEXT_SET(name, "%.*s", TOKEN_TEXT(given));
    info->measures[probe->index].quantity = equation_find_quantity(info, name);
    if (info->measures[probe->index].quantity >= 0)
        return FSC_OK;
    return field_text_refuse(file, given->use_line, "there is no '%s' to probe; the field has %s", name,
                             equation_list_quantities(info, 0, equation_quantity_count(info)).text);
}

static fsc_status read_contextual(scanner *s, outline *o)
{
    if (token_is(s->word, "DIMENSIONS"))
        return read_dimensions(s, o);
    if (token_is(s->word, "INPUT"))
        return read_inputs(s);
    if (token_is(s->word, "LET"))
        return read_let(s, o);
    if (token_is(s->word, "MEASURE"))
        return read_measure(s, o);
    return token_is(s->word, "PROBE") ? read_probe(s, o) : read_reach(s, o);
}

static fsc_status read_declaration(scanner *s, outline *o, bool starts_statement)
{
    const token *word = s->word;
    const bool contextual = starts_statement && token_among(word, CONTEXTUAL_WORDS) && token_is(s->at, "(");
    if (word->unsure && token_among(word, contextual ? "DIMENSIONS INPUT REACH" : "CHANNELS PARAM DEFAULT"))
        equation_warn(s->info, s->file->path, word->use_line,
                      "this %.*s counts whether or not its #if holds: that depends on the compiler, and "
                      "declarations are the same for all compilers",
                      TOKEN_TEXT(word));
    if (contextual)
        return read_contextual(s, o);
    if (token_is(word, "CHANNELS"))
        return read_channels(s);
    if (token_is(word, "PARAM"))
        return read_param(s);
    if (token_is(word, "SHOW"))
        return read_show(s, o);
    if (token_is(word, "DEFAULT"))
        return read_default(s);
    if (token_among(word, "INIT STEP BRUSH"))
        return read_block(s, o,
                          token_is(word, "INIT")   ? BLOCK_INIT
                          : token_is(word, "STEP") ? BLOCK_STEP
                                                   : BLOCK_BRUSH);
    return FSC_OK;
}

/* This puts a plain mistake into plain words. The macro itself catches the same in any disguise. */
static fsc_status check_laplacian(scanner *s)
{
    const token *t = s->at;
    if (!token_is(t, "(") || token_is(t + 1 + (t[1].kind == TOKEN_WORD), ")"))
        return FSC_OK;
    return REFUSE(s, "LAP takes the name of one channel, INPUT or LET. Give an expression a name: "
                     "LET(w) { return ...; }, and then LAP(w)");
}

static fsc_status scan(scanner *s, outline *o)
{
    int depth = 0, opened_line = 0;
    for (bool starts_statement = true; s->at->kind != TOKEN_END;) {
        s->word = s->at++;
        if (depth == 0)
            opened_line = s->word->use_line;
        depth += token_is(s->word, "{") - token_is(s->word, "}");
        if (depth < 0)
            return REFUSE(s, "this '}' closes nothing");
        if (token_is(s->word, "LAP"))
            TRY(check_laplacian(s));
        else if (depth == 0)
            TRY(read_declaration(s, o, starts_statement));
        else if (token_among(s->word, "CHANNELS PARAM DEFAULT") && token_is(s->at, "("))
            equation_warn(s->info, s->file->path, s->word->use_line,
                          "a %.*s inside { } does nothing; move it out of the block", TOKEN_TEXT(s->word));
        starts_statement = s->at != s->word + 1 || token_among(s->word, "} ;");
    }
    return depth > 0 ? field_text_refuse(s->file, opened_line, "this '{' is never closed") : FSC_OK;
}

int plane_named(const equation_info *info, const token *t)
{
    for (int plane = 0; t->kind == TOKEN_WORD && plane < equation_plane_count(info); plane++)
        if (token_is(t, equation_plane_name(info, plane)))
            return plane;
    return -1;
}

fsc_status read_declarations(const field_text *file, const token *code, equation_info *info, outline *out)
{
    TRY(scan(&(scanner){.file = file, .at = code, .info = info}, out));
    TRY(check_names_of_3d(file, info));
    if (info->channel_count == 0)
        return field_text_refuse(file, 1,
                                 "the file has no CHANNELS(name, ...); `fieldscope new` writes a starter");
    for (const block_heading *h = out->headings; h < out->headings + out->count; h++)
        if (token_is(h->word, "PROBE"))
            TRY(find_probed(file, info, h));
    for (const equation_own_hint *h = info->own_hints; h < info->own_hints + info->own_hint_count; h++)
        if (equation_find_quantity(info, h->quantity) < 0)
            return field_text_refuse(file, h->line, "there is no '%s' to show; the field has %s", h->quantity,
                                     equation_list_quantities(info, 0, equation_quantity_count(info)).text);
    info->has_init = last_heading(out, BLOCK_INIT, 0) != NULL;
    info->has_brush = last_heading(out, BLOCK_BRUSH, 0) != NULL;
    return last_heading(out, BLOCK_STEP, 0)
               ? FSC_OK
               : field_text_refuse(file, 1, "the file has no STEP { ... } block");
}
