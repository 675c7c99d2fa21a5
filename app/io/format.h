/* Whether a path suits what is to be written there. */
#ifndef FSC_FORMAT_H
#define FSC_FORMAT_H

#include "base/support.h"

typedef enum { FORMAT_PNG, FORMAT_NPY, FORMAT_NPZ, FORMAT_JSON, FORMAT_VIDEO, FORMAT_CSV } output_format;

const char *format_video_extension(const char *path); /* NULL unless it is named as a video */
/* FSC_ERROR_ARGUMENT if the file there holds data of another format. */
fsc_status format_check_contents(const char *path, output_format format, failure *why);
/* The same if a picture's or an array's name promises another format. */
fsc_status format_check_name(const char *path, output_format format, failure *why);

#endif
