#include "encode.h"

#include <stdlib.h>
#include <turbojpeg.h>

#define JPEG_QUALITY 80

fsc_status encode_check(failure *why)
{
    (void)why;
    return FSC_OK;
}

encoded encode_jpeg(const picture *frame)
{
    unsigned long size = tjBufSize(frame->width, frame->height, TJSAMP_420);
    unsigned char *bytes = malloc(size);
    tjhandle compressor = tjInitCompress();
    const bool done = bytes && compressor &&
                      tjCompress2(compressor, frame->rgba, frame->width, 0, frame->height, TJPF_RGBX, &bytes,
                                  &size, TJSAMP_420, JPEG_QUALITY, TJFLAG_NOREALLOC) == 0;
    if (compressor)
        tjDestroy(compressor);
    if (!done)
        free(bytes);
    return done ? (encoded){bytes, size} : (encoded){0};
}

encoded encode_png(const picture *frame)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    const bool written = memory && png_write_to(memory, frame) == FSC_OK;
    if (memory && fclose(memory) == 0 && written)
        return (encoded){(uint8_t *)bytes, size};
    free(bytes);
    return (encoded){0};
}
