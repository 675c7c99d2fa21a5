/* `list`, `explain` and `new`: what the program can tell without running anything. */
#include "assets/assets.h"
#include "commands.h"
#include "diagnose/raw_fixes.h"
#include "io/output.h"
#include "lab/lab.h"
#include "view/colormap.h"

#include <stdlib.h>

static cJSON *add_entry(cJSON *list, const char *name, const char *summary)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list, entry);
    json_add_text(entry, "name", name);
    json_add_text(entry, "summary", summary);
    return entry;
}

/* A float as its shortest decimal, so that 0.2F prints as 0.2. */
static double tidy(float value)
{
    char text[32];
    TEXT_SET(text, "%.7g", value);
    return text_to_double(text, NULL);
}

static void describe_field(const equation *e, cJSON *list)
{
    const equation_info *info = &e->info;
    if (!list) {
        printf("%-15s%s\n%15sshows:", e->name, info->summary, "");
        for (int i = 0; i < equation_quantity_count(info); i++)
            printf(" %s", equation_quantity_name(info, i));
        printf("\n%15sparameters:", "");
        for (int i = 0; i < info->param_count; i++)
            printf(" %s=%g", info->params[i].name, info->params[i].value);
        if (info->measure_count)
            printf("\n%15smeasures:", "");
        for (int i = 0; i < info->measure_count; i++)
            printf(" %s", info->measures[i].name);
        puts("");
        return;
    }
    cJSON *entry = add_entry(list, e->name, info->summary);
    cJSON *channels = cJSON_AddArrayToObject(entry, "channels"),
          *shows = cJSON_AddArrayToObject(entry, "shows");
    cJSON *params = cJSON_AddArrayToObject(entry, "parameters");
    cJSON *inputs = cJSON_AddArrayToObject(entry, "inputs"),
          *measures = cJSON_AddArrayToObject(entry, "measures");
    for (int i = 0; i < info->input_count; i++)
        cJSON_AddItemToArray(inputs, cJSON_CreateString(info->inputs[i]));
    for (int i = 0; i < info->measure_count; i++)
        cJSON_AddItemToArray(measures, cJSON_CreateString(info->measures[i].name));
    for (int i = 0; i < info->channel_count; i++)
        cJSON_AddItemToArray(channels, cJSON_CreateString(info->channels[i]));
    for (int i = 0; i < equation_quantity_count(info); i++)
        cJSON_AddItemToArray(shows, cJSON_CreateString(equation_quantity_name(info, i)));
    for (int i = 0; i < info->param_count; i++) {
        cJSON *param = cJSON_CreateObject();
        cJSON_AddItemToArray(params, param);
        json_add_text(param, "name", info->params[i].name);
        cJSON_AddNumberToObject(param, "default", tidy(info->params[i].value));
        cJSON_AddNumberToObject(param, "lowest", tidy(info->params[i].low));
        cJSON_AddNumberToObject(param, "highest", tidy(info->params[i].high));
    }
}

static void list_fields(cJSON *list)
{
    for (const builtin_field *each = builtin_fields; each->name; each++) {
        equation *e;
        failure why;
        if (equation_open_builtin(each->name, &e, &why) == FSC_OK)
            describe_field(e, list);
        equation_close(e);
    }
}

static void list_faults(cJSON *list)
{
    for (int place = 0; place < FAULT_COUNT; place++) {
        const rule_id id = fault_at(place);
        const fsc_rule *fault = fsc_rule_at(id);
        const char key[2] = {(char)(id < KEYED_FAULTS ? '1' + id : 0), 0};
        if (!list) {
            printf("%1s %-24s%s%s\n", key, fault->name, fault->mistake,
                   fault_needs_cuda(id) ? " (needs CUDA)" : "");
            continue;
        }
        cJSON *entry = add_entry(list, fault->name, fault->mistake);
        json_add_text(entry, "key", *key ? key : NULL);
        json_add_text(entry, "fix", fault->fix);
        cJSON_AddBoolToObject(entry, "needs_cuda", fault_needs_cuda(id));
    }
}

static void list_colormaps(cJSON *list)
{
    for (int i = 0; i < colormap_count; i++)
        if (list)
            add_entry(list, colormaps[i].name, colormaps[i].summary);
        else
            printf("%-12s%s\n", colormaps[i].name, colormaps[i].summary);
}

int command_list(int count, char **arguments)
{
    static const char usage[] = "usage: fieldscope list fields|faults|colormaps [--json]";
    const bool json = take_flag(&count, arguments, "--json");
    const char *what = count == 1 ? arguments[0] : "";
    void (*list)(cJSON *) = strcmp(what, "fields") == 0      ? list_fields
                            : strcmp(what, "faults") == 0    ? list_faults
                            : strcmp(what, "colormaps") == 0 ? list_colormaps
                                                             : NULL;
    if (!list)
        return count ? complain(EXIT_USAGE, "cannot list '%s'; %s", arguments[count - 1], usage)
                     : complain(EXIT_USAGE, "%s", usage);
    cJSON *array = json ? cJSON_CreateArray() : NULL;
    list(array);
    return json ? print_json(array) : 0;
}

int command_explain(int count, char **arguments)
{
    const fsc_rule *found = count == 1 ? fsc_rule_find(arguments[0]) : NULL;
    if (!found) {
        char names[1024] = "";
        for (size_t i = 0; i < RULE_COUNT; i++)
            TEXT_ADD(names, "%s%s", i ? ", " : "", fsc_rule_at(i)->name);
        return count == 1 ? complain(EXIT_USAGE, "there is no rule '%s'; explain takes one of %s",
                                     arguments[0], names)
                          : complain(EXIT_USAGE, "explain takes one of %s", names);
    }
    printf("%s (%s)\n\nThe mistake: %s\nThe cause:   %s\nThe fix:     %s\n", found->name,
           found->severity == FSC_SEVERITY_WARNING ? "warning" : "error", found->mistake, found->cause,
           found->fix);
    const rule_id rule = (rule_id)(found - fsc_rule_at(0));
    if (strcmp(fix_in_raw_terms(rule), found->fix) != 0)
        printf("\nIn a program that calls CUDA itself: %s\n", fix_in_raw_terms(rule));
    if (rule_is_fault(rule))
        printf("\nSee it happen: fieldscope --inject %s\n", found->name);
    return 0;
}

static fsc_status write_asset(FILE *file, const void *what)
{
    const asset *text = what;
    return fwrite(text->data, 1, text->size, file) == text->size ? FSC_OK : FSC_ERROR_IO;
}

int command_new(int count, char **arguments)
{
    if (count != 1 || arguments[0][0] == '-' || !arguments[0][0])
        return complain(EXIT_USAGE, "usage: fieldscope new NAME.field");
    char path[OS_PATH_MAX];
    failure why;
    TEXT_SET(path, "%s%s", arguments[0], text_ends_with(arguments[0], ".field") ? "" : ".field");
    if (os_file_stat(path).kind != OS_MISSING)
        return complain(EXIT_USAGE, "%s already exists, and is left as it is", path);
    fsc_status status = output_check(path, &why);
    if (status == FSC_OK)
        status = output_write(path, write_asset, asset_find("templates", "starter", ".field"), &why);
    if (status != FSC_OK)
        return complain(exit_status_of(status), "%s", why.text);
    printf("Wrote %s. Run it with `fieldscope %s`; each time you save it, the window follows.\n", path, path);
    return 0;
}
