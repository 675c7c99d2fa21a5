#include "translate.h"

#include "preamble.h"
#include "slips.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const field_text *file;
    const char *at;
    char *out;
    int line;
} writer;

/* Breaks joined lines where they were broken, so that the compiler counts as the user does. */
static void write_up_to(writer *w, const char *end, bool blank)
{
    for (; w->at < end; w->at++) {
        for (; w->line < w->file->lines[w->at - w->file->text]; w->line++) {
            *w->out++ = '\\';
            *w->out++ = '\n';
        }
        *w->out++ = (char)(blank ? ' ' : *w->at);
        w->line += *w->at == '\n';
    }
}

/* Writes at most three bytes for each of the file's. */
static void write_body(const field_text *file, char *out)
{
    writer w = {.file = file, .at = file->text, .line = 1};
    w.out = out;
    for (const token *t = file->tokens.items; t->kind != TOKEN_END; t++) {
        if (t->text < w.at)
            continue;
        write_up_to(&w, t->text, false);
        if (token_is_directive(t) && token_is(t + 1, "include") && !t[1].starts_line)
            write_up_to(&w, t->text + strcspn(t->text, "\n"), true);
        write_up_to(&w, t->text + t->length, false);
        /* This keeps 0.5 from dragging an expression into double precision, which most GPUs do slowly. */
        if (token_is_real(t) && !isalpha((unsigned char)t->text[t->length - 1]))
            *w.out++ = 'f';
    }
    *w.out = '\0';
}

/* Undefines the file's macros, which could match names in the engine's code that follows. Each #undef is
 * shorter than its #define, so the file's length is room enough. */
static void forget_macros(const macro_table *macros, char *out, size_t size)
{
    for (int bucket = 0; bucket < MACRO_BUCKETS; bucket++)
        for (const macro *m = macros->buckets[bucket]; m; m = m->earlier) {
            const bool own = !token_among(m->name, "bool true false") && *m->name->text != '_' &&
                             strncmp(m->name->text, "FSC_", 4) != 0 && strncmp(m->name->text, "fsc_", 4) != 0;
            if (!own || !m->defined)
                continue;
            text_format(out, size, "\n#undef %.*s", TOKEN_TEXT(m->name));
            size -= strlen(out);
            out += strlen(out);
        }
}

static fsc_status write_program(const field_text *file, size_t length, const preprocessed *seen,
                                const outline *o, equation_info *info, read_sets *reads, char **program)
{
    static const char ending[] = "\n\n#include \"fsc_cell.h\"\n";
    row_windows windows;
    TRY(find_reads(file, seen, o, info, reads));
    TRY(plan_stages(file, reads, info, &windows));
    find_slips(file->path, seen, info);
    const size_t preamble = write_preamble(info, seen, o, reads, &windows, NULL, 0),
                 size = preamble + 4 * length + 1 + sizeof ending;
    char *out = malloc(size);
    if (!out)
        return field_text_out_of_memory(file);
    write_preamble(info, seen, o, reads, &windows, out, size);
    write_body(file, out + preamble);
    text_append(out, size, "\n");
    forget_macros(&seen->macros, out + strlen(out), size - strlen(out));
    text_append(out, size, "%s", ending);
    *program = out;
    return FSC_OK;
}

static void read_summary(const char *text, size_t length, equation_info *info)
{
    char start[2 * sizeof info->summary];
    TEXT_SET(start, "%.*s", (int)MIN(length, sizeof start), text);
    const char *at = start + (strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0),
               *first = at + strspn(at, "/* ");
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
        TEXT_SET(info->summary, "%.*s", (int)strcspn(first, "\r\n*"), first);
}

fsc_status translate_equation(const char *path, const char *text, size_t length, equation_info *info,
                              char **program, failure *why)
{
    field_text file = {.path = path, .why = why};
    preprocessed seen = {0};
    outline blocks = {.count = 0};
    *program = NULL;
    memset(info, 0, sizeof *info);
    read_summary(text, length, info);
    fsc_status status = field_text_read(&file, text, length);
    if (status == FSC_OK)
        status = preprocess(&file, &seen);
    if (status == FSC_OK) {
        status = read_declarations(&file, seen.code.items, info, &blocks);
        if (status != FSC_OK)
            blame_pasted_character(&file, seen.code.items);
    }
    if (status == FSC_OK) {
        read_sets *reads =
            calloc(1, sizeof *reads + (size_t)(equation_init_block(info) + 1) * sizeof reads->columns[0]);
        status = reads ? write_program(&file, length, &seen, &blocks, info, reads, program)
                       : field_text_out_of_memory(&file);
        free(reads);
    }
    preprocessed_close(&seen);
    field_text_close(&file);
    return status;
}
