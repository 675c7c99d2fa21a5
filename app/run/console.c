#include "console.h"

#include "base/files.h"

#include <math.h>

#define CLEAR_LINE "\r\033[K"
#define PROGRESS_CELLS 30

static bool progress_shown;

int exit_status_of(fsc_status status)
{
    return status == FSC_OK ? 0 : status == FSC_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_MACHINE;
}

void progress_clear(void)
{
    if (progress_shown)
        fputs(CLEAR_LINE, stderr);
    progress_shown = false;
}

int complain(int exit_status, const char *format, ...)
{
    char text[sizeof(failure) + 256];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    progress_clear();
    fprintf(stderr, "fieldscope: %s\n", text);
    fflush(stderr);
    return exit_status;
}

void progress_show(long long frames, long long total, double seconds)
{
    if (!os_is_terminal(stderr))
        return;
    const double done = (double)frames / (double)total;
    char bar[PROGRESS_CELLS + 1] = "";
    for (int i = 0; i < PROGRESS_CELLS; i++)
        bar[i] = i < done * PROGRESS_CELLS ? '#' : '.';
    fprintf(stderr, CLEAR_LINE "[%s] %3.0f%%  frame %lld of %lld", bar, floor(100 * done), frames, total);
    if (seconds > 0.5)
        fprintf(stderr, "  %.0f s left", seconds * (1 - done) / done);
    progress_shown = true;
}

void progress_say(const char *text)
{
    if (!os_is_terminal(stderr))
        return;
    fprintf(stderr, CLEAR_LINE "%s", text);
    progress_shown = true;
}
