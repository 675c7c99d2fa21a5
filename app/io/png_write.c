/* libpng writes the container, and libdeflate the pixels, which it does faster than zlib. */
#include "png_file.h"

#include "format.h"
#include "output.h"

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static void on_error(png_structp png, png_const_charp message)
{
    (void)message; /* errno says more */
    png_longjmp(png, 1);
}

/* Each row is its filter's number, then RGB less the row above. It writes one byte past the end. */
static void filter_rows(const picture *frame, uint8_t *restrict out)
{
    enum { RUN = 1024 };
    uint8_t change[RUN];
    const size_t bytes = 4 * (size_t)frame->width;
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = picture_row(frame, y), *above = picture_row(frame, MAX(y - 1, 0));
        const uint8_t mask = y > 0 ? 255 : 0; /* above the first row, all is zero */
        *out++ = PNG_FILTER_VALUE_UP;
        for (size_t done = 0; done < bytes; done += RUN) {
            const size_t count = MIN((size_t)RUN, bytes - done);
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                change[i] = (uint8_t)(row[done + i] - (above[done + i] & mask));
            for (size_t i = 0; i < count; i += 4, out += 3)
                memcpy(out, change + i, 4); /* the next pixel covers the alpha */
        }
    }
}

/* The compressed pixels, to be freed; NULL if memory has run out. */
static uint8_t *compress(const picture *frame, size_t *length)
{
    const size_t bytes = (size_t)frame->height * (1 + 3 * (size_t)frame->width);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, bytes) : 0;
    uint8_t *packed = compressor ? malloc(room + bytes + 1) : NULL;
    if (packed) {
        filter_rows(frame, packed + room);
        *length = libdeflate_zlib_compress(compressor, packed + room, bytes, packed, room);
    }
    libdeflate_free_compressor(compressor);
    return packed;
}

static fsc_status write_chunks(png_structp png, png_infop info, const picture *frame, const uint8_t *packed,
                               size_t length)
{
    if (setjmp(png_jmpbuf(png)))
        return FSC_ERROR_IO;
    png_set_IHDR(png, info, (png_uint_32)frame->width, (png_uint_32)frame->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    /* Readers limit the size of a chunk. */
    const size_t most = 1 << 20;
    for (size_t done = 0; done < length; done += most)
        png_write_chunk(png, (png_const_bytep) "IDAT", packed + done, MIN(most, length - done));
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return FSC_OK;
}

fsc_status png_write_to(FILE *file, const void *frame)
{
    size_t length = 0;
    uint8_t *packed = compress(frame, &length);
    png_structp png = packed ? png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL) : NULL;
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (info)
        png_init_io(png, file);
    const fsc_status status = info ? write_chunks(png, info, frame, packed, length) : FSC_ERROR_MEMORY;
    png_destroy_write_struct(&png, &info);
    free(packed);
    return status;
}

fsc_status png_write(const char *path, const picture *frame, failure *why)
{
    TRY(format_check_contents(path, FORMAT_PNG, why));
    TRY(format_check_name(path, FORMAT_PNG, why));
    return output_write(path, png_write_to, frame, why);
}
