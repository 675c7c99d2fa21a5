/* What the subcommands share. */
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

int complain(int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("fieldscope: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return exit_status;
}

int print_json(cJSON *json)
{
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    if (!text)
        return complain(EXIT_MACHINE, "no memory is left");
    puts(text);
    cJSON_free(text);
    return 0;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    if (!text) {
        cJSON_AddNullToObject(object, key);
        return;
    }
    /* A file name can be any bytes, and a message can have been cut inside a character. */
    char clean[sizeof(failure)] = "";
    for (size_t used = 0; *text; used += strlen(clean + used)) {
        const uint32_t code = text_next_character(&text);
        text_from_utf32(&code, 1, clean + used, sizeof clean - used);
    }
    cJSON_AddStringToObject(object, key, clean);
}

bool take_flag(int *count, char **arguments, const char *flag)
{
    int kept = 0;
    for (int i = 0; i < *count; i++)
        if (strcmp(arguments[i], flag) != 0)
            arguments[kept++] = arguments[i];
    const bool found = kept < *count;
    *count = kept;
    return found;
}
