#include "io/png_file.h"

#include "io/output.h"

#include <png.h>

static void on_error(png_structp png, png_const_charp message)
{
    (void)message; /* errno says more */
    png_longjmp(png, 1);
}

static fsc_status encode(png_structp png, png_infop info, FILE *file, const picture *frame)
{
    if (setjmp(png_jmpbuf(png)))
        return FSC_ERROR_IO;
    png_init_io(png, file);
    /* Several times faster than libpng's defaults, for files about a third larger. */
    png_set_compression_level(png, 1);
    png_set_compression_buffer_size(png, 256 << 10); /* fewer writes */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_IHDR(png, info, (png_uint_32)frame->width, (png_uint_32)frame->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < frame->height; y++)
        png_write_row(png, picture_row(frame, y));
    png_write_end(png, NULL);
    return FSC_OK;
}

static fsc_status write_frame(FILE *file, const void *what)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    const fsc_status status = info ? encode(png, info, file, what) : FSC_ERROR_MEMORY;
    png_destroy_write_struct(&png, &info);
    return status;
}

fsc_status png_write(const char *path, const picture *frame, failure *why)
{
    return output_write(path, write_frame, frame, why);
}
