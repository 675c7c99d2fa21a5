#include "rule.h"

#include "assets.h"
#include "compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const builtin_field *find_builtin(const char *name)
{
    for (const builtin_field *each = builtin_fields; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

bool rule_is_builtin(const char *name)
{
    return find_builtin(name) != NULL;
}

static fsc_status make_rule(const char *path, const char *text, size_t length, rule **out, failure *why)
{
    rule *r = calloc(1, sizeof *r);
    fsc_status status = FAIL(why, FSC_ERROR_MEMORY, "no memory is left to read %s", path);
    if (r && (r->path = strdup(path)))
        status = translate_rule(path, text, length, &r->info, &r->program, why);
    if (status != FSC_OK) {
        rule_close(r);
        return status;
    }
    const char *base = path;
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\')
            base = c + 1;
    TEXT_SET(r->name, "%.*s", (int)(strlen(base) - (text_ends_with(base, ".field") ? 6 : 0)), base);
    r->text_hash = hash_bytes(0, text, length);
    *out = r;
    return FSC_OK;
}

fsc_status rule_open_builtin(const char *name, rule **out, failure *why)
{
    *out = NULL;
    const builtin_field *builtin = find_builtin(name);
    if (!builtin)
        return FAIL(why, FSC_ERROR_ARGUMENT, "there is no built-in field '%s'", name);
    const asset *text = asset_find("fields", name, ".field"), *image = asset_find("device", name, ".fatbin");
    TRY(make_rule(text->name, (const char *)text->data, text->size, out, why));
    (*out)->builtin = true;
    (*out)->cpu = builtin->cpu[cpu_best_level()]();
    (*out)->image[PART_PLAIN] = (*out)->image[PART_FUSED] = image ? image->data : NULL;
    return FSC_OK;
}

fsc_status rule_open_file(const char *path, rule **out, failure *why)
{
    *out = NULL;
    size_t length;
    char *text = read_whole_file(path, RULE_MAX_BYTES, &length);
    if (!text)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read the field file %s: %s", path, strerror(errno));
    fsc_status status = make_rule(path, text, length, out, why);
    free(text);
    return status;
}

uint64_t rule_file_hash(const char *path)
{
    size_t length;
    char *text = read_whole_file(path, RULE_MAX_BYTES, &length);
    uint64_t hash = text ? hash_bytes(0, text, length) : 0;
    free(text);
    return hash;
}

fsc_status rule_compile(rule *r, rule_target target, rule_part part, failure *why)
{
    if (target.architecture == 0)
        return r->cpu ? FSC_OK : compile_for_cpu(r, why);
    return r->image[part] ? FSC_OK : compile_for_cuda(r, target, part, why);
}

void rule_close(rule *r)
{
    if (!r)
        return;
    for (int part = 0; !r->builtin && part < RULE_PARTS; part++)
        free((void *)r->image[part]);
    os_library_close(r->library);
    free(r->guard);
    free(r->program);
    free(r->path);
    free(r);
}
