#include "format.h"

#include "base/files.h"
#include "data.h"

#include <string.h>

static const struct {
    const char *extension, *magic, *name;
} formats[] = {
    [FORMAT_PNG] = {".png", "\x89PNG", "a PNG picture"}, [FORMAT_NPY] = {".npy", "\x93NUMPY", "a .npy array"},
    [FORMAT_NPZ] = {".npz", "PK\3\4", "a checkpoint"},   [FORMAT_JSON] = {".json", "{", "a JSON report"},
    [FORMAT_VIDEO] = {".mp4", NULL, "a video"},          [FORMAT_CSV] = {".csv", "step,", "a series"}};

static bool starts_as(const char *start, output_format format)
{
    const char *magic = formats[format].magic;
    return magic && strncmp(start, magic, strlen(magic)) == 0;
}

const char *format_video_extension(const char *path)
{
    static const char *const videos[] = {".mp4", ".mkv", ".mov", ".webm", ".avi", ".gif"};
    for (size_t i = 0; i < COUNT(videos); i++)
        if (text_ends_with(path, videos[i]))
            return videos[i];
    return NULL;
}

/* The extension, if it is another format's. Any name will do that promises nothing, such as out.1. */
static const char *other_extension(const char *path, output_format format)
{
    static const char *const others[] = {
        ".png",  ".jpg", ".jpeg", ".bmp", ".tif",  ".tiff", ".webp",  ".ppm", ".pgm", ".exr",
        ".svg",  ".pdf", ".eps",  ".ps",  ".html", ".npy",  ".npz",   ".csv", ".tsv", ".txt",
        ".json", ".h5",  ".hdf5", ".nc",  ".mat",  ".fits", ".vtk",   ".vti", ".obj", ".ply",
        ".stl",  ".pt",  ".pkl",  ".raw", ".gz",   ".zip",  ".field", ".py",  ".m",   ".jl",
        ".c",    ".cpp", ".cu",   ".h",   ".f90",  ".sh",   ".md",    ".tex"};
    if (format != FORMAT_VIDEO && format_video_extension(path))
        return format_video_extension(path);
    for (size_t i = 0; i < COUNT(others); i++)
        if (text_ends_with(path, others[i]) && strcmp(others[i], formats[format].extension) != 0)
            return others[i];
    return NULL;
}

/* The extension of the kind of file that this is, unless it may be replaced by that format. */
static const char *other_contents(const char *path, output_format format)
{
    char start[8] = "", real[OS_PATH_MAX];
    FILE *file = os_file_stat(path).kind == OS_FILE ? os_file_open(path, "r") : NULL;
    const size_t length = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file)
        fclose(file);
    if (length == 0 || starts_as(start, format))
        return NULL;
    os_file_resolve(path, real);
    const char *held = data_extension_by_contents(real);
    return held ? held : other_extension(real, format);
}

fsc_status format_check_contents(const char *path, output_format format, failure *why)
{
    const char *held = other_contents(path, format);
    if (held)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is a %s file, and will not be replaced by %s", path, held,
                    formats[format].name);
    return FSC_OK;
}

fsc_status format_check_name(const char *path, output_format format, failure *why)
{
    const bool is_text = text_ends_with(path, ".txt");
    if (format == FORMAT_CSV && !is_text && other_extension(path, format))
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: a series is written as CSV; name it .csv",
                    path);
    if (format <= FORMAT_NPY && other_extension(path, format))
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot write %s: %s; name it %s", path,
                    format == FORMAT_PNG ? "pictures are written as PNG"
                                         : "arrays are written in NumPy's format",
                    formats[format].extension);
    return FSC_OK;
}
