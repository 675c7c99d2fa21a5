#include "symbols.h"

#include "base/files.h"
#include "diagnose/reporter.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FRAMES (4 * BOARD_FRAMES) /* with those that were inlined */

#define LIBRARY_MODULES                                                                                      \
    "/lib(cuda|cudart|GL|GLX|EGL|OpenGL|GLEW|glut|glfw|SDL2?-[0-9.]*|epoxy|ffi[-0-9a-f]*)\\.so"
#define LIBRARY_FUNCTIONS                                                                                    \
    "^(_ZL?[0-9]+)?(cuda(Graphics|GL|Launch|Mem|Malloc|Free|Stream|Event|Device|Create)|__cuda|libcudart_)"  \
    "|__device_stub_"
/* The interpreter, and what is installed for it. */
#define PYTHON_FILES                                                                                         \
    "/(lib)?python[0-9.]*(\\.so[0-9.]*)?$|/lib(64)?/python[0-9.]+/|/(site|dist)-packages/|/libffi"
#define PYTHON_INSIDES "^<(shim|frozen)"
#define CPP_HEADERS "/include/c\\+\\+/"

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's own name
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

typedef struct {
    int depth;
    source_frame frames[MOST_FRAMES];
    bool of_library[MOST_FRAMES], of_python[MOST_FRAMES], has_line[MOST_FRAMES];
} whole_stack;

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

/* A C++ name may hold parentheses of its own, as in `operator()`. */
static int length_before_parameters(const char *name)
{
    const char *end = strrchr(name, ')');
    for (int open = 0; end && end > name; end--) {
        open += (*end == ')') - (*end == '(');
        if (open == 0)
            return (int)(end - name);
    }
    return (int)strlen(name);
}

static source_frame *add_frame(whole_stack *s, const char *module, const char *symbol)
{
    const int index = MIN(s->depth, MOST_FRAMES - 1);
    source_frame *frame = &s->frames[index];
    char *plain = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    const char *name = plain ? plain : symbol;
    TEXT_SET(frame->function, "%.*s", length_before_parameters(name), name);
    free(plain);
    s->of_library[index] = matches(LIBRARY_MODULES, module) || matches(LIBRARY_FUNCTIONS, symbol);
    s->of_python[index] = matches(PYTHON_FILES, module);
    s->has_line[index] = true;
    s->depth = index + 1;
    return frame;
}

static void set_place(source_frame *frame, const char *file, int line)
{
    char whole[OS_PATH_MAX + 16];
    TEXT_SET(whole, "%s:%d", file, line);
    place_copy(frame->place, sizeof frame->place, whole);
}

/* Clang leaves out the index that libdw's own search needs. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, bias)) && dwarf_haspc(unit, address - *bias) <= 0) {
    }
    return unit;
}

static Dwarf_Word number_of(Dwarf_Die *scope, unsigned attribute)
{
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(scope, attribute, &(Dwarf_Attribute){0}), &value);
    return value;
}

/* A frame for each function that was inlined at the address. `file` and `line` move out to the last one's
 * caller. */
static void add_inlined(whole_stack *s, const char *module, Dwarf_Die *unit, Dwarf_Addr address,
                        const char **file, int *line)
{
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    Dwarf_Files *files = NULL;
    const int count =
        dwarf_getscopes(unit, address, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *name = dwarf_diename(&scopes[i]),
                   *caller = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
        source_frame *frame = add_frame(s, module, name ? name : "");
        set_place(frame, *file, *line);
        *file = caller ? caller : "?";
        *line = (int)number_of(&scopes[i], DW_AT_call_line);
    }
    free(innermost);
    free(scopes);
}

static void add_address(whole_stack *s, const char *path, Dwarf_Addr address)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    if (session)
        dwfl_report_end(session, NULL, NULL);
    GElf_Off offset = address;
    Dwarf_Addr bias = 0;
    const char *symbol =
        module ? dwfl_module_addrinfo(module, address, &offset, &(GElf_Sym){0}, NULL, NULL, NULL) : NULL;
    Dwarf_Die *unit = module ? unit_at(module, address, &bias) : NULL;
    Dwarf_Line *source = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = source ? dwarf_linesrc(source, NULL, NULL) : NULL, *slash = strrchr(path, '/');
    int line = 0;
    if (file && dwarf_lineno(source, &line) == 0)
        add_inlined(s, path, unit, address - bias, &file, &line);
    source_frame *frame = add_frame(s, path, symbol ? symbol : "");
    s->has_line[s->depth - 1] = file != NULL;
    if (file)
        set_place(frame, file, line);
    else
        TEXT_SET(frame->place, "%s+0x%llx (%s)", frame->function,
                 (unsigned long long)(symbol ? offset : address), slash ? slash + 1 : path);
    dwfl_end(session);
}

/* nvcc gives each kernel a host function of the same name, which calls a stub that is named after it. */
static bool is_kernel_wrapper(const whole_stack *s, int index)
{
    const char *stub = s->frames[index - 1].function, *name = s->frames[index].function;
    const char *last_part = strrchr(name, ':')   ? strrchr(name, ':') + 1
                            : strrchr(name, ' ') ? strrchr(name, ' ') + 1
                                                 : name;
    char bare[sizeof s->frames[0].function];
    TEXT_SET(bare, "%.*s", (int)strcspn(last_part, "<"), last_part);
    return strstr(stub, "__device_stub_") && *bare && strstr(stub, bare);
}

/* The frames of installed packages are left out until one of the program's own, if there is any. */
static void add_python(const python_stack *stack, source_stack *out)
{
    const int depth = MIN(stack->depth, BOARD_PYTHON_FRAMES);
    int first = 0;
    while (first < depth && matches(PYTHON_FILES "|" PYTHON_INSIDES, stack->frames[first].file))
        first++;
    for (int i = first < depth ? first : 0; i < depth && out->depth < SHOWN_FRAMES; i++) {
        if (matches(PYTHON_INSIDES, stack->frames[i].file))
            continue;
        source_frame *frame = &out->frames[out->depth++];
        TEXT_SET(frame->place, "%s:%d", stack->frames[i].file, stack->frames[i].line);
        TEXT_SET(frame->function, "%s", stack->frames[i].function);
    }
}

source_stack symbols_resolve(const board_stack *stack)
{
    static whole_stack whole;
    whole.depth = 0;
    for (int i = 0; i < MIN(stack->depth, BOARD_FRAMES); i++) {
        add_address(&whole, stack->frames[i].module, stack->frames[i].address);
        if (strcmp(whole.frames[whole.depth - 1].function, "main") == 0)
            break; /* the C library's debug information is slow to read */
    }
    /* Frames with no name may lie among the libraries'. One with a name is the program's, even if a library
     * called it. */
    int first = 0;
    for (int i = 0; i < whole.depth && (whole.of_library[i] || !*whole.frames[i].function); i++)
        first = whole.of_library[i] && (i == first || matches(LIBRARY_FUNCTIONS, whole.frames[i].function))
                    ? i + 1
                    : first;
    if (first > 0 && first < whole.depth && is_kernel_wrapper(&whole, first))
        first++;
    first = first < whole.depth ? first : 0;
    source_stack out = {0};
    for (int i = first; i < whole.depth && out.depth < SHOWN_FRAMES; i++) {
        /* Under Python, only an extension of the program's own comes before its lines. */
        if (stack->python.depth && (whole.of_python[i] || whole.of_library[i] || !whole.has_line[i]))
            break;
        if (!matches(CPP_HEADERS, whole.frames[i].place))
            out.frames[out.depth++] = whole.frames[i];
    }
    add_python(&stack->python, &out);
    return out;
}
