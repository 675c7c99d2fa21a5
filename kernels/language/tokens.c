#include "tokens.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tokens_add(token_list *list, token t)
{
    if (list->count == list->capacity) {
        const int capacity = 2 * list->capacity + 16;
        token *items = realloc(list->items, (size_t)capacity * sizeof *items);
        if (!items) {
            list->failed = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = t;
}

fsc_status field_text_refuse(const field_text *file, int line, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    return FAIL(file->why, FSC_ERROR_ARGUMENT, "%s:%d: error: %s", file->path, line, message);
}

fsc_status field_text_out_of_memory(const field_text *file)
{
    return FAIL(file->why, FSC_ERROR_MEMORY, "no memory is left to read %s", file->path);
}

/* Drops a byte-order mark, and turns CRLF and CR into LF. */
static void normalise(char *out, const char *text, size_t length)
{
    for (size_t i = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < length; i++)
        if (text[i] != '\r')
            *out++ = text[i];
        else if (i + 1 == length || text[i + 1] != '\n')
            *out++ = '\n';
    *out = '\0';
}

/* The length of a backslash that ends a line, with that line end; else 0. */
static size_t continuation(const char *at)
{
    const size_t length = *at == '\\' ? 1 + strspn(at + 1, " \t") : 0;
    return length && at[length] == '\n' ? length + 1 : 0;
}

/* One that is never closed ends with its line, as an apostrophe in prose under #if 0 must. */
static const char *end_of_quoted(const char *at)
{
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* A // comment ends with its line even after a backslash, so a drawing in one cannot swallow code. */
static fsc_status blank_comments(const field_text *file)
{
    int line = 1;
    char first = '\0'; /* of the line, as the preprocessor counts lines */
    for (char *at = file->text; *at;) {
        const bool comment = at[0] == '/' && (at[1] == '/' || at[1] == '*');
        const char *end = at + MAX(continuation(at), 1);
        if (comment && at[1] == '*') {
            end = strstr(at + 2, "*/");
            if (!end)
                return field_text_refuse(file, line, "this comment is never closed");
            end += 2;
        } else if (comment) {
            end = at + strcspn(at, "\n");
        } else if (*at == '"' || *at == '\'') {
            end = end_of_quoted(at);
        }
        if (*at == '\n')
            first = '\0';
        else if (!first && !comment && !isspace((unsigned char)*at) && !continuation(at))
            first = *at;
        for (; at < end; at++) {
            file->lines[at - file->text] = line;
            line += *at == '\n';
            if (comment && (*at != '\n' || first == '#')) /* a directive goes on past a comment's lines */
                *at = ' ';
        }
    }
    return FSC_OK;
}

static void join_lines(const field_text *file)
{
    size_t to = 0;
    for (size_t from = 0; file->text[from];) {
        const size_t skipped = continuation(file->text + from);
        if (!skipped) {
            file->lines[to] = file->lines[from];
            file->text[to++] = file->text[from];
        }
        from += MAX(skipped, 1);
    }
    file->text[to] = '\0';
}

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

token token_scan(const char *text)
{
    static const char *const signs[] = {"...", "<<=", ">>=", "##", "->", "++", "--", "<<",
                                        ">>",  "<=",  ">=",  "==", "!=", "&&", "||", "+=",
                                        "-=",  "*=",  "/=",  "%=", "&=", "|=", "^="};
    token t = {.kind = TOKEN_SIGN, .text = text, .length = 1};
    if (isdigit((unsigned char)text[text[0] == '.'])) {
        t.kind = TOKEN_NUMBER;
        while (in_word(text[t.length]) || text[t.length] == '.' ||
               ((text[t.length] == '+' || text[t.length] == '-') && strchr("eEpP", text[t.length - 1])))
            t.length++;
    } else if (in_word(*text)) {
        t.kind = TOKEN_WORD;
        while (in_word(text[t.length]))
            t.length++;
    } else if (*text == '"' || *text == '\'') {
        t.kind = TOKEN_QUOTED;
        t.length = (int)(end_of_quoted(text) - text);
    } else {
        for (size_t i = 0; i < COUNT(signs) && t.length == 1; i++)
            if (strncmp(text, signs[i], strlen(signs[i])) == 0)
                t.length = (int)strlen(signs[i]);
    }
    return t;
}

static void split(field_text *file)
{
    const char *line_start = file->text, *previous_end = NULL;
    int line = 1;
    for (const char *at = file->text; *at;) {
        if (*at == '\n')
            line_start = at + 1;
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        token t = token_scan(at);
        line = file->lines[at - file->text];
        t.line = t.use_line = line;
        t.column = (int)(at - line_start);
        t.starts_line = !previous_end || previous_end < line_start;
        t.after_space = at != previous_end;
        tokens_add(&file->tokens, t);
        at += t.length;
        previous_end = at;
    }
    tokens_add(&file->tokens, (token){TOKEN_END, "", .line = line, .use_line = line, .starts_line = true});
}

fsc_status field_text_read(field_text *file, const char *bytes, size_t length)
{
    if (memchr(bytes, 0, length))
        return FAIL(file->why, FSC_ERROR_ARGUMENT,
                    "%s is not text in UTF-8 (UTF-16 and binary files cannot be compiled)", file->path);
    file->text = calloc(length + 1, 1);
    file->lines = calloc(length + 1, sizeof *file->lines);
    if (!file->text || !file->lines)
        return field_text_out_of_memory(file);
    normalise(file->text, bytes, length);
    TRY(blank_comments(file));
    join_lines(file);
    split(file);
    return file->tokens.failed ? field_text_out_of_memory(file) : FSC_OK;
}

void field_text_close(field_text *file)
{
    free(file->text);
    free(file->lines);
    free(file->tokens.items);
}

bool token_is(const token *t, const char *text)
{
    return strncmp(t->text, text, (size_t)t->length) == 0 && text[t->length] == '\0';
}

bool token_among(const token *t, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (length == (size_t)t->length && memcmp(words, t->text, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool token_same(const token *a, const token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}

bool token_is_directive(const token *t)
{
    return t->starts_line && token_is(t, "#");
}

bool token_is_real(const token *t)
{
    if (t->kind != TOKEN_NUMBER)
        return false;
    const size_t digits = strspn(t->text, "0123456789");
    return digits < (size_t)t->length && strchr(".eE", t->text[digits]);
}

const token *token_after_brackets(const token *t)
{
    for (int depth = 0; t->kind != TOKEN_END;) {
        depth += token_among(t, "( [ {") - token_among(t, ") ] }");
        t++;
        if (depth <= 0)
            break;
    }
    return t;
}

int token_precedence(const token *t)
{
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (int i = 0; t->kind == TOKEN_SIGN && i < (int)COUNT(levels); i++)
        if (token_among(t, levels[i]))
            return i + 1;
    return 0;
}

int token_count_arguments(const token *open)
{
    int count = 1;
    for (const token *t = open + 1, *end = token_after_brackets(open); t < end; t = token_after_brackets(t))
        count += token_is(t, ",");
    return count;
}
