#include "equation_info.h"

#include <stdio.h>
#include <string.h>

const char *const equation_hint_names[HINT_COUNT] = {
    "size",     "steps_per_frame", "show",   "view",    "colormap",    "range",  "relief", "level",
    "boundary", "scale",           "arrows", "tracers", "tracer_step", "height", "mask"};

int equation_stored_count(const equation_info *info)
{
    return info->channel_count + info->input_count;
}

int equation_plane_count(const equation_info *info)
{
    return equation_stored_count(info) + info->let_count;
}

const char *equation_plane_name(const equation_info *info, int plane)
{
    const int input = plane - info->channel_count, let = input - info->input_count;
    return let >= 0 ? info->lets[let] : input >= 0 ? info->inputs[input] : info->channels[plane];
}

int equation_plane_line(const equation_info *info, int plane)
{
    const int input = plane - info->channel_count, let = input - info->input_count;
    return let >= 0 ? info->let_lines[let] : input >= 0 ? info->input_lines[input] : info->channels_line;
}

int equation_quantity_count(const equation_info *info)
{
    return info->show_count + equation_plane_count(info);
}

const char *equation_quantity_name(const equation_info *info, int index)
{
    return index < info->show_count ? info->shows[index]
                                    : equation_plane_name(info, index - info->show_count);
}

int equation_let_block(const equation_info *info, int let)
{
    return info->show_count + equation_stored_count(info) + let;
}

int equation_step_block(const equation_info *info)
{
    return equation_quantity_count(info) + info->measure_count;
}

int equation_init_block(const equation_info *info)
{
    return equation_step_block(info) + 1;
}

int equation_find_quantity(const equation_info *info, const char *name)
{
    for (int i = 0; i < equation_quantity_count(info); i++)
        if (strcmp(equation_quantity_name(info, i), name) == 0)
            return i;
    return -1;
}

int equation_find_plane(const equation_info *info, const char *name)
{
    const int plane = equation_find_quantity(info, name) - info->show_count;
    return MAX(plane, -1);
}

int equation_find_measure(const equation_info *info, const char *name)
{
    for (int i = 0; i < info->measure_count; i++)
        if (strcmp(info->measures[i].name, name) == 0)
            return i;
    return -1;
}

int equation_find_param(const equation_info *info, const char *name)
{
    for (int i = 0; i < info->param_count; i++)
        if (strcmp(info->params[i].name, name) == 0)
            return i;
    return -1;
}

bool equation_same_storage(const equation_info *a, const equation_info *b)
{
    bool same = a->channel_count == b->channel_count && a->input_count == b->input_count;
    for (int i = 0; same && i < equation_stored_count(a); i++)
        same = strcmp(equation_plane_name(a, i), equation_plane_name(b, i)) == 0;
    return same;
}

static void add_name(name_list *list, bool first, const char *name)
{
    if (first)
        TEXT_SET(list->text, "%s", name);
    else
        TEXT_ADD(list->text, ", %s", name);
}

name_list equation_list_quantities(const equation_info *info, int first, int end)
{
    name_list list = {"none"};
    for (int i = first; i < end; i++)
        add_name(&list, i == first, equation_quantity_name(info, i));
    return list;
}

name_list equation_list_measures(const equation_info *info)
{
    name_list list = {"none"};
    for (int i = 0; i < info->measure_count; i++)
        add_name(&list, i == 0, info->measures[i].name);
    return list;
}

name_list equation_list_params(const equation_info *info)
{
    name_list list = {"none"};
    for (int i = 0; i < info->param_count; i++)
        add_name(&list, i == 0, info->params[i].name);
    return list;
}

void equation_warn(equation_info *info, const char *path, int line, const char *format, ...)
{
    char message[320], entry[sizeof info->warnings];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    TEXT_SET(entry, "%s:%d: warning: %s\n", path, line, message);
    if (!strstr(info->warnings, entry) && strlen(info->warnings) + strlen(entry) + 1 < sizeof info->warnings)
        TEXT_ADD(info->warnings, "%s", entry);
}

void equation_withdraw_warnings(equation_info *info, const char *channel)
{
    char phrase[80];
    TEXT_SET(phrase, UNLESS_GIVEN, (int)strlen(channel), channel);
    for (char *found; (found = strstr(info->warnings, phrase));) {
        const char *after = strchr(found, '\n') + 1;
        while (found > info->warnings && found[-1] != '\n')
            found--;
        memmove(found, after, strlen(after) + 1);
    }
}
