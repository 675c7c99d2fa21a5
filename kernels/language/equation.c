#include "equation.h"

#include "assets/assets.h"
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

bool equation_is_builtin(const char *name)
{
    return find_builtin(name) != NULL;
}

fsc_status equation_open_text(const char *path, const char *text, size_t length, equation **out, failure *why)
{
    equation *e = calloc(1, sizeof *e);
    fsc_status status = FAIL(why, FSC_ERROR_MEMORY, "no memory is left to read %s", path);
    if (e && (e->path = strdup(path)))
        status = translate_equation(path, text, length, &e->info, &e->program, why);
    if (status != FSC_OK) {
        equation_close(e);
        return status;
    }
    const char *base = path_last_part(path);
    TEXT_SET(e->name, "%.*s", (int)(strlen(base) - (text_ends_with(base, ".field") ? 6 : 0)), base);
    e->text_hash = hash_bytes(0, text, length);
    *out = e;
    return FSC_OK;
}

fsc_status equation_open_builtin(const char *name, equation **out, failure *why)
{
    *out = NULL;
    const builtin_field *builtin = find_builtin(name);
    if (!builtin)
        return FAIL(why, FSC_ERROR_ARGUMENT, "there is no built-in field '%s'", name);
    const asset *text = asset_find("fields", name, ".field"), *image = asset_find("device", name, ".fatbin");
    TRY(equation_open_text(text->name, (const char *)text->data, text->size, out, why));
    (*out)->builtin = true;
    (*out)->cpu = builtin->cpu[cpu_best_level()]();
    (*out)->image[PART_PLAIN] = (*out)->image[PART_FUSED] = image ? image->data : NULL;
    return FSC_OK;
}

fsc_status equation_open_file(const char *path, equation **out, failure *why)
{
    *out = NULL;
    size_t length;
    char *text = read_whole_file(path, EQUATION_MAX_BYTES, &length);
    if (!text)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read the field file %s: %s", path, strerror(errno));
    fsc_status status = equation_open_text(path, text, length, out, why);
    free(text);
    return status;
}

uint64_t equation_file_hash(const char *path)
{
    size_t length;
    char *text = read_whole_file(path, EQUATION_MAX_BYTES, &length);
    uint64_t hash = text ? hash_bytes(0, text, length) : 0;
    free(text);
    return hash;
}

bool equation_is_compiled(const equation *e, equation_target target, equation_part part)
{
    return target.architecture ? e->image[part] != NULL : e->cpu != NULL;
}

fsc_status equation_compile(equation *e, equation_target target, equation_part part, failure *why)
{
    if (equation_is_compiled(e, target, part))
        return FSC_OK;
    TRY(target.architecture ? compile_for_cuda(e, target, part, why) : compile_for_cpu(e, why));
    /* NVRTC reads C++, and so lets through some of what a C compiler refuses. */
    for (int i = 0; target.architecture && i < e->info.cause_count; i++)
        equation_warn(&e->info, e->path, e->info.causes[i].line, "this will not compile on the CPU: %s",
                      e->info.causes[i].text);
    return FSC_OK;
}

void equation_take_part(equation *e, equation *from, equation_part part)
{
    e->image[part] = from->image[part];
    from->image[part] = NULL;
}

fsc_status equation_refuse_hint(const equation *e, equation_hint hint, const char *expected, failure *why)
{
    return expected ? FAIL(why, FSC_ERROR_ARGUMENT, "%s:%d: error: DEFAULT(%s, %s): expected %s", e->path,
                           e->info.hint_lines[hint], equation_hint_names[hint], e->info.hints[hint], expected)
                    : FSC_OK;
}

void equation_close(equation *e)
{
    if (!e)
        return;
    for (int part = 0; !e->builtin && part < EQUATION_PARTS; part++)
        free((void *)e->image[part]);
    os_library_close(e->library);
    free(e->program);
    free(e->path);
    free(e);
}
