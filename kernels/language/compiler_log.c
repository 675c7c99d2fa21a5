#include "compiler.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ERRORS 8

typedef struct {
    long line;
    char text[400];
} error;

/* In the order of their lines. */
typedef struct {
    error items[MOST_ERRORS + EQUATION_MAX_CAUSES];
    int count;
} error_list;

/* The line of `file` that a log line is about, or 0. GCC and Clang write "file:12:", and NVRTC "file(12):".
 */
static long line_in(const char *file, const char *line)
{
    const size_t length = strlen(file);
    if (strncmp(line, file, length) != 0 || line[length] == '\0')
        return 0;
    return strtol(line + length + 1, NULL, 10);
}

static void add_error(error_list *list, long line, const char *text)
{
    int place = 0;
    for (; place < list->count && list->items[place].line <= line; place++)
        if (list->items[place].line == line && strcmp(list->items[place].text, text) == 0)
            return;
    memmove(&list->items[place + 1], &list->items[place], (size_t)(list->count - place) * sizeof(error));
    list->items[place].line = line;
    TEXT_SET(list->items[place].text, "%s", text);
    list->count++;
}

static void add_taken_name(error_list *list, const equation_info *info, long number)
{
    char text[sizeof list->items[0].text];
    const long param = number - 1 - equation_plane_count(info);
    if (number < 1 || param >= info->param_count)
        return;
    TEXT_SET(text, NAME_IS_TAKEN,
             param < 0 ? equation_plane_name(info, (int)number - 1) : info->params[param].name);
    add_error(list, param < 0 ? equation_plane_line(info, (int)number - 1) : info->params[param].line, text);
}

/* NVRTC has the functions of math.h, but not its constants. */
static const char *in_plainer_words(const char *message)
{
    static const char *const pairs[][2] = {
        {"identifier \"M_PI\" is undefined", "on the GPU there is no M_PI; write PI"},
        {"identifier \"NAN\" is undefined", "on the GPU there is no NAN; write nanf(\"\")"},
        {"identifier \"INFINITY\" is undefined",
         "on the GPU there is no INFINITY; write 3.4e38, about the largest float"}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (strcmp(message, pairs[i][0]) == 0)
            return pairs[i][1];
    return message;
}

static bool has_cause(const equation_info *info, long line)
{
    for (int i = 0; i < info->cause_count; i++)
        if (info->causes[i].line == line || info->causes[i].use_line == line)
            return true;
    return false;
}

/* Takes the errors that are in `file`, which is one of the two that stand for the user's. */
static void read_errors(const equation_info *info, const char *log, const char *file, error_list *list)
{
    static const char mark[] = "error: ";
    char message[sizeof list->items[0].text] = "";
    for (const char *at = log; *at && list->count < MOST_ERRORS;) {
        char line[600];
        const size_t length = strcspn(at, "\r\n");
        TEXT_SET(line, "%.*s", (int)length, at);
        at += length + (at[length] != '\0');
        if (strstr(line, mark))
            TEXT_SET(message, "%s", strstr(line, mark) + strlen(mark));
        else if (strstr(line, ": warning") || strstr(line, ": In function"))
            message[0] = '\0';
        /* GCC places an error inside one of our macros in our header, and names the user's line in a note. */
        const long number = line_in(file, line);
        if (message[0] && number && strcmp(file, EQUATION_NAME_TRIALS) == 0)
            add_taken_name(list, info, number);
        else if (message[0] && number && !has_cause(info, number))
            add_error(list, number, in_plainer_words(message));
        if (line_in(EQUATION_STAND_IN, line) || line_in(EQUATION_NAME_TRIALS, line))
            message[0] = '\0';
    }
}

fsc_status explain_log(const equation *e, const char *log, failure *why)
{
    const equation_info *info = &e->info;
    error_list list = {.count = 0};
    /* A name that is taken breaks every block, and those errors would only mislead. */
    read_errors(info, log, EQUATION_NAME_TRIALS, &list);
    if (list.count == 0)
        read_errors(info, log, EQUATION_STAND_IN, &list);
    for (int i = 0; i < info->cause_count; i++)
        add_error(&list, info->causes[i].line, info->causes[i].text);
    why->text[0] = '\0';
    for (int i = 0; i < list.count; i++)
        TEXT_ADD(why->text, "%s%s:%ld: error: %s", i ? "\n" : "", e->path, list.items[i].line,
                 list.items[i].text);
    return list.count ? FSC_ERROR_ARGUMENT
                      : FAIL(why, FSC_ERROR_ARGUMENT, "%s does not compile:\n%s", e->path, log);
}
