#include "png_file.h"

#include "base/files.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SIDE 100000000

typedef struct {
    const char *name;
    uint64_t file_bytes;
    failure *why;
    /* One of these two is the destination. */
    picture *frame;
    data *heights;
    uint8_t *rows; /* heights only: one row, or all of an interlaced image */
} decoder;

static void on_error(png_structp png, png_const_charp message)
{
    const decoder *d = png_get_error_ptr(png);
    TEXT_SET(d->why->text, "%s is truncated, damaged, or not a PNG (%s)", d->name, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void row_to_heights(const uint8_t *row, int channels, bool wide, int width, float *out)
{
    for (int x = 0; x < width; x++) {
        double c[3] = {0};
        for (int i = 0; i < channels; i++, row += 1 + wide)
            c[i] = wide ? row[0] << 8 | row[1] : row[0];
        out[x] = (float)(channels == 1 ? c[0] : 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]); /* Rec. 709 */
    }
}

static bool keeps_colours(const decoder *d)
{
    return d->heights && d->heights->kind == DATA_COLOURS;
}

static fsc_status read_rows(png_structp png, png_infop info, decoder *d, int passes)
{
    const int width = (int)png_get_image_width(png, info), height = (int)png_get_image_height(png, info);
    const size_t pitch = png_get_rowbytes(png, info);
    const bool whole = d->frame || passes > 1;
    const int channels = png_get_channels(png, info), kept = keeps_colours(d) ? channels : 1;
    if (d->heights) {
        d->heights->stored =
            (array_shape){keeps_colours(d) ? 3 : 2, {(uint64_t)height, (uint64_t)width, (uint64_t)kept}};
        TRY(data_allocate(d->heights, d->name, d->why));
    }
    uint8_t *rows = calloc(whole ? (size_t)height : 1, pitch);
    if (!rows)
        return FAIL(d->why, FSC_ERROR_MEMORY, "no memory is left to read %s", d->name);
    if (d->frame)
        *d->frame = (picture){width, height, rows};
    else
        d->rows = rows;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < height; y++) {
            uint8_t *row = rows + (whole ? (size_t)y * pitch : 0);
            png_read_row(png, row, NULL);
            if (d->heights && pass == passes - 1)
                row_to_heights(row, channels / kept, png_get_bit_depth(png, info) == 16, width * kept,
                               (float *)d->heights->values + (size_t)y * (size_t)width * (size_t)kept);
        }
    return FSC_OK;
}

static fsc_status decode(png_structp png, png_infop info, FILE *file, decoder *d)
{
    if (setjmp(png_jmpbuf(png)))
        return FSC_ERROR_ARGUMENT;
    png_init_io(png, file);
    png_set_user_limits(png, MAX_SIDE, MAX_SIDE);
    png_read_info(png, info);
    if ((double)png_get_rowbytes(png, info) * png_get_image_height(png, info) >
        (double)d->file_bytes * DEFLATE_MAX_RATIO)
        return FAIL(d->why, FSC_ERROR_ARGUMENT,
                    "%s is truncated, or its header is wrong: %llu bytes cannot hold %u x %u pixels", d->name,
                    (unsigned long long)d->file_bytes, (unsigned)png_get_image_width(png, info),
                    (unsigned)png_get_image_height(png, info));
    png_set_expand(png);
    if (keeps_colours(d))
        png_set_gray_to_rgb(png);
    else
        png_set_strip_alpha(png);
    if (d->frame) {
        png_set_scale_16(png);
        png_set_gray_to_rgb(png);
        png_set_filler(png, 255, PNG_FILLER_AFTER);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    TRY(read_rows(png, info, d, passes));
    png_read_end(png, NULL);
    return FSC_OK;
}

static fsc_status load(FILE *file, decoder *d)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, d, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    const fsc_status status = info ? decode(png, info, file, d)
                                   : FAIL(d->why, FSC_ERROR_MEMORY, "no memory is left to read %s", d->name);
    png_destroy_read_struct(&png, &info, NULL);
    free(d->rows);
    return status;
}

fsc_status png_load_heights(FILE *file, const char *name, uint64_t file_bytes, data *out, failure *why)
{
    return load(file, &(decoder){.name = name, .file_bytes = file_bytes, .why = why, .heights = out});
}

fsc_status png_load_picture(const char *path, picture *out, failure *why)
{
    *out = (picture){0};
    FILE *file = os_file_open(path, "r");
    if (!file)
        return FAIL(why, FSC_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    const fsc_status status = load(
        file, &(decoder){.name = path, .file_bytes = os_file_stat(path).bytes, .why = why, .frame = out});
    fclose(file);
    if (status != FSC_OK) {
        free(out->rgba);
        *out = (picture){0};
    }
    return status;
}
