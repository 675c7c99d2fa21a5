/* `--help`. cmake/ManPage.cmake makes the man page of it: there, an option's text starts in column 36, and a
 * heading is letters and spaces. */
#include "commands.h"
#include "option_table.h"

static const char usage[] =
    "fieldscope shows a 2D or 3D field live from GPU memory, and explains CUDA-graphics mistakes.\n"
    "\n"
    "Usage\n"
    "  fieldscope [SOURCE] [options]    run a field, or look at data\n"
    "  fieldscope new NAME.field        write a starter for an equation of your own\n"
    "  fieldscope list fields|faults|colormaps [--json]\n"
    "                                   list what is built in\n"
    "  fieldscope doctor [--json] [--device N]\n"
    "                                   test this machine, and say how to get the fastest path\n"
    "  fieldscope check [--checks basic|deep] [--leaks] [--ignore RULE[,RULE]] [--report F.json]\n"
    "                   -- PROGRAM [ARGS]\n"
    "                                   name the CUDA-OpenGL mistakes of any program (Linux)\n"
    "  fieldscope explain RULE          give the cause and the fix behind a diagnostic\n"
    "  fieldscope compare A B [--tolerance T] [--diff OUT.png]\n"
    "                                   compare two frames, or two arrays\n"
    "  fieldscope bench [transfer|frame|stencil [--only FIELD]] [--json] [--quick]\n"
    "                                   time this machine\n"
    "  fieldscope --help | --version\n"
    "\n"
    "Sources\n"
    "  a built-in field                 see `fieldscope list fields` (" DEFAULT_FIELD ")\n"
    "  X.field                          an equation of your own\n"
    "  X.npy, X.png, X.tif              an array or a picture\n"
    "  X.npz, X.h5, X.nc, X.mat         a file of arrays; X.h5:NAME chooses one\n"
    "  'X.npy[3, ::2]'                  a part of an array\n"
    "  A.npy B.npy, or 'X*.npy'         a series of files\n"
    "\n"
    "Defaults are in parentheses, and * marks those for which a field may suggest its own.\n"
    "In the window, H lists the keys.";

static const char exit_statuses[] =
    "\n"
    "Exit status\n"
    "  1        compare found a difference\n"
    "  2        a bad option, input or output path\n"
    "  3        this machine cannot do it\n"
    "  4        a fault was diagnosed by check, or in a run with --frames or --headless\n"
    "  128 + N  stopped by signal N";

static void print_entry(const option *entry)
{
    char spelt[64];
    if (entry->name) {
        TEXT_SET(spelt, "--%s %s", entry->name, entry->value ? entry->value : "");
        printf("  %-33s%s\n", spelt, entry->help);
        return;
    }
    printf("\n%s\n", entry->help);
    if (entry->value)
        printf("  %s\n", entry->value);
}

void print_help(void)
{
    puts(usage);
    for (size_t i = 0; i < option_count; i++)
        print_entry(&option_table[i]);
    puts(exit_statuses);
}
