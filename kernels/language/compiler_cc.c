/* Builds an equation into a shared library with the system's C compiler. */
#include "compiler.h"

#include "base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORDS 64
#define HEADER_STAND_IN "<fieldscope>"

/* Without the first, a huge local array reaches past the end of the stack into other memory, and nothing
 * faults. The second notices a write just past a local array, once for each row. */
#ifdef _WIN32
#define PROBE_STACK ""
#else
#define PROBE_STACK "-fstack-clash-protection -fstack-protector-strong"
#endif

typedef struct {
    char text[OS_PATH_MAX];
    const char *words[MAX_WORDS];
    int count;
} command;

/* Adds words that are separated by spaces. Paths are added one by one, and never come through here. */
static void add_words(command *c, char *text)
{
    for (text += strspn(text, " "); *text && c->count < MAX_WORDS - 8; text += strspn(text, " ")) {
        c->words[c->count++] = text;
        text += strcspn(text, " ");
        if (*text)
            *text++ = '\0';
    }
}

/* The very flags that built-in fields get. */
static const char *flags_for(cpu_level level)
{
    static const char *const flags[CPU_LEVELS] = {FSC_EQUATION_FLAGS,
                                                  FSC_EQUATION_FLAGS " " FSC_EQUATION_FLAGS_AVX2,
                                                  FSC_EQUATION_FLAGS " " FSC_EQUATION_FLAGS_AVX512};
    return flags[level];
}

/* The command's first words: CC, which may be "ccache gcc", or else the first of the usual compilers. */
static fsc_status choose_compiler(command *c, failure *why)
{
    static const char *const usual[] = {"cc", "gcc", "clang"};
    char found[OS_PATH_MAX];
    const char *chosen = getenv("CC");
    TEXT_SET(c->text, "%s", chosen ? chosen : "");
    if (os_file_stat(c->text).kind == OS_FILE)
        c->words[c->count++] = c->text;
    else
        add_words(c, c->text);
    for (size_t i = 0; i < COUNT(usual) && c->count == 0; i++)
        if (os_process_find(usual[i], found))
            c->words[c->count++] = usual[i];
    return c->count
               ? FSC_OK
               : FAIL(why, FSC_ERROR_UNAVAILABLE,
                      "on the CPU, a field file needs a C compiler: install gcc (sudo apt install gcc), or "
                      "name one in CC");
}

/* The start of a program holds its build ID and the sizes of its parts, and all of a wrapper script. */
static uint64_t hash_program(const char *path)
{
    char start[16384];
    FILE *file = os_file_open(path, "r");
    const size_t length = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    return hash_bytes(os_file_stat(path).bytes, start, length);
}

/* Compilers differ in what C leaves open. The file behind a name shows an upgrade, or a cc that has become
 * another compiler, without the cost of running it. */
static void describe_command(const command *c, char *out, size_t size)
{
    out[0] = '\0';
    for (int i = 0; i < c->count; i++) {
        char found[OS_PATH_MAX];
        text_append(out, size, "%s ", c->words[i]);
        if (c->words[i][0] == '-' || !os_process_find(c->words[i], found))
            continue;
        text_append(out, size, "(%llx) ", (unsigned long long)hash_program(found));
    }
}

/* Sends the text with our headers in place of its #include lines, so that none has to be on disk. */
static void feed(os_process *compiler, const char *text) // NOLINT(misc-no-recursion): headers nest two deep
{
    static const char directive[] = "#include \"";
    for (const char *found; (found = strstr(text, directive));) {
        char name[64];
        const char *start = found + strlen(directive);
        TEXT_SET(name, "%.*s", (int)strcspn(start, "\"\n"), start);
        os_process_feed(compiler, text, (size_t)(found - text));
        text = start + strcspn(start, "\n");
        const asset *header = asset_find("runtime", name, "");
        if (header && !text_ends_with(name, ".cuh")) {
            static const char mark[] = "\n#line 1 \"" HEADER_STAND_IN "\"\n";
            os_process_feed(compiler, mark, strlen(mark));
            feed(compiler, (const char *)header->data);
        }
    }
    os_process_feed(compiler, text, strlen(text));
}

/* Whether the fault is not the field's: the compiler lacks its assembler or math.h, or the disk is full. */
static bool failed_by_itself(const char *log)
{
    if (strstr(log, EQUATION_STAND_IN) || strstr(log, EQUATION_NAME_TRIALS) ||
        strstr(log, "undefined reference"))
        return false;
    return !strstr(log, HEADER_STAND_IN) || strstr(log, "fatal error");
}

static fsc_status build(const equation *e, command *c, const char *path, failure *why)
{
    char output[OS_PATH_MAX], log[16384];
    cache_scratch_name(path, OS_LIBRARY_SUFFIX, output);
    c->words[c->count] = output;
    os_process *compiler = os_process_start(c->words);
    if (!compiler)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "cannot run the C compiler '%s' (CC chooses it): %s",
                    c->words[0], strerror(errno));
    feed(compiler, e->program);
    const os_exit end = os_process_finish(compiler, log, sizeof log);
    size_t length = 0;
    char *library = end.status == 0 ? read_whole_file(output, SIZE_MAX - 1, &length) : NULL;
    const bool stored = library && cache_write(path, library, length);
    const bool failed = end.status != 0 || (end.unknown && !library);
    free(library);
    os_file_remove(output);
    if (end.crashed)
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "the C compiler '%s' was ended by signal %d", c->words[0],
                    end.crashed);
    if (failed && failed_by_itself(log))
        return FAIL(why, FSC_ERROR_UNAVAILABLE, "the C compiler '%s' failed, and found no fault in %s:\n%s",
                    c->words[0], e->path, log);
    if (failed)
        return explain_log(e, log, why);
    return stored ? FSC_OK : FAIL(why, FSC_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

static fsc_status explain_load(const equation *e, const char *path, failure *why)
{
    static const char undefined[] = "undefined symbol: ";
    char reason[OS_PATH_MAX];
    os_load_failure(reason, sizeof reason);
    const char *name = strstr(reason, undefined);
    if (name)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s: error: '%s' is declared and used, but never defined",
                    e->path, name + strlen(undefined));
    if (os_forbids_code(path))
        return FAIL(why, FSC_ERROR_UNAVAILABLE,
                    "%s compiled, but the cache that holds %s is on a file system mounted noexec; set "
                    "XDG_CACHE_HOME to a folder where programs may run",
                    e->path, path);
    return FAIL(why, FSC_ERROR_UNAVAILABLE, "%s compiled, but %s does not load: %s", e->path, path, reason);
}

fsc_status compile_for_cpu(equation *e, failure *why)
{
    command c = {.count = 0};
    char flags[512], settings[4 * OS_PATH_MAX], path[OS_PATH_MAX];
    size_t length;
    TRY(choose_compiler(&c, why));
    TEXT_SET(flags,
             "%s " PROBE_STACK " -std=gnu11 -shared -fPIC -Werror=implicit-function-declaration "
             "-Werror=return-type -x c - -lm -o",
             flags_for(cpu_best_level()));
    add_words(&c, flags);
    describe_command(&c, settings, sizeof settings);
    if (!cache_path(e, settings, OS_LIBRARY_SUFFIX, path))
        return FAIL(why, FSC_ERROR_IO, "there is no folder to compile %s into; set XDG_CACHE_HOME to one",
                    e->path);
    char *cached = cache_read(path, &length);
    if (!cached)
        TRY(build(e, &c, path, why));
    free(cached);
    e->library = os_library_open(path, OS_LOAD);
    os_function entry = os_library_symbol(e->library, "fsc_cpu_entry");
    if (!entry)
        return explain_load(e, path, why);
    e->cpu = ((const fsc_cpu_code *(*)(void))entry)();
    return FSC_OK;
}
