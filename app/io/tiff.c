/* TIFF, through libtiff. Its axes are those of the pages, the samples of a pixel if there are several, the
 * rows and the columns. */
#include "formats.h"

#include "base/os.h"
#include "reader_library.h"
#include "tiff_stack.h"

#include <float.h>
#include <stdlib.h>

typedef void (*message_handler)(const char *module, const char *format, va_list arguments);

#define FUNCTIONS(X)                                                                                         \
    X(void *, TIFFOpen, (const char *, const char *))                                                        \
    X(void, TIFFClose, (void *))                                                                             \
    X(message_handler, TIFFSetErrorHandler, (message_handler))                                               \
    X(message_handler, TIFFSetWarningHandler, (message_handler))                                             \
    X(int, TIFFGetField, (void *, uint32_t, ...))                                                            \
    X(int, TIFFSetField, (void *, uint32_t, ...))                                                            \
    X(const void *, TIFFFindField, (void *, uint32_t, int))                                                  \
    X(int, TIFFFieldPassCount, (const void *))                                                               \
    X(int, TIFFReadDirectory, (void *))                                                                      \
    X(int, TIFFIsTiled, (void *))                                                                            \
    X(uint64_t, TIFFGetStrileByteCount, (void *, uint32_t))                                                  \
    X(ptrdiff_t, TIFFReadEncodedTile, (void *, uint32_t, void *, ptrdiff_t))                                 \
    X(ptrdiff_t, TIFFReadEncodedStrip, (void *, uint32_t, void *, ptrdiff_t))

static struct {
    FUNCTIONS(LIBRARY_MEMBER)
} lib;
static const char *const symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static reader_library library = {
    "libtiff",
    "Install libtiff-dev from your system, or Pillow beside a fieldscope from pip",
    "FIELDSCOPE_LIBTIFF",
    "libtiff.so.6 libtiff.so.5 libtiff.so tiff.dll libtiff-6.dll",
    symbols,
    COUNT(symbols)};

enum {
    TAG_SUBFILE = 254,
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_PHOTOMETRIC = 262,
    TAG_DESCRIPTION = 270,
    TAG_SAMPLES = 277,
    TAG_STRIP_ROWS = 278,
    TAG_PLANAR = 284,
    TAG_TILE_WIDTH = 322,
    TAG_TILE_HEIGHT = 323,
    TAG_FORMAT = 339,
    TAG_DEPTH = 32997,
    TAG_NO_DATA = 42113, /* GDAL's */
    TAG_JPEG_COLOURS = 65538
};
enum {
    SUBFILE_OVERVIEW = 1,
    SUBFILE_MASK = 4,
    COMPRESSION_JPEG = 7,
    PHOTOMETRIC_YCBCR = 6,
    PLANAR_SEPARATE = 2
};
enum { PAGE, SAMPLE, ROW, COLUMN, AXES };

static char last_error[512];

static void hear_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    text_format_list(last_error, sizeof last_error, format, arguments);
}

static fsc_status refuse(const char *path, failure *why)
{
    return FAIL(why, FSC_ERROR_ARGUMENT, "%s is truncated or damaged, or libtiff cannot decode it: %s", path,
                *last_error ? last_error : "its data ends early");
}

static uint32_t long_tag(void *tiff, uint32_t tag, uint32_t otherwise)
{
    lib.TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t short_tag(void *tiff, uint32_t tag, uint16_t otherwise)
{
    lib.TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

typedef struct {
    uint32_t width, height, samples, bits, format;
} page_kind;

static page_kind kind_of(void *tiff)
{
    return (page_kind){long_tag(tiff, TAG_WIDTH, 0), long_tag(tiff, TAG_HEIGHT, 0),
                       short_tag(tiff, TAG_SAMPLES, 1), short_tag(tiff, TAG_BITS, 1),
                       short_tag(tiff, TAG_FORMAT, 1)};
}

typedef struct {
    const char *path;
    void *tiff;
    page_kind kind;
    array_shape whole; /* with all four axes */
    tiff_stack stack;
    uint64_t unlike; /* pages passed over so far, previews apart */
} open_tiff;

static bool is_full_page(void *tiff)
{
    return !(long_tag(tiff, TAG_SUBFILE, 0) & (SUBFILE_OVERVIEW | SUBFILE_MASK));
}

/* Moves on to the next page that is like the first. */
static fsc_status next_page(open_tiff *t, bool *found, failure *why)
{
    do {
        last_error[0] = '\0';
        if (!(*found = lib.TIFFReadDirectory(t->tiff)))
            return *last_error ? refuse(t->path, why) : FSC_OK;
        const page_kind kind = kind_of(t->tiff);
        *found = is_full_page(t->tiff) && memcmp(&kind, &t->kind, sizeof kind) == 0;
        t->unlike += !*found && is_full_page(t->tiff);
    } while (!*found);
    return FSC_OK;
}

/* Opens it, again if need be, at its first page that is no preview. */
static fsc_status open_first_page(open_tiff *t, failure *why)
{
    if (t->tiff)
        lib.TIFFClose(t->tiff);
    last_error[0] = '\0';
    t->tiff = lib.TIFFOpen(t->path, "rm");
    while (t->tiff && !is_full_page(t->tiff) && lib.TIFFReadDirectory(t->tiff))
        continue;
    return t->tiff ? FSC_OK : refuse(t->path, why);
}

static int type_of(page_kind kind)
{
    if (kind.format == 1 && kind.bits < 16 && kind.bits != 8)
        return FSC_U16;
    return kind.format >= 1 && kind.format <= 3 && kind.bits % 8 == 0
               ? element_type_of("uif"[kind.format - 1], kind.bits / 8)
               : -1;
}

/* A strip or a tile. */
typedef struct {
    uint64_t width, height, samples, row_bytes;
    bool tiled;
    unsigned char *bytes;
    uint16_t *row; /* for samples that are no whole bytes */
    uint64_t page, plane, x, y;
} piece;

static void pick_row(const open_tiff *t, const picker *p, const piece *c, uint64_t row)
{
    const page_kind *kind = &t->kind;
    const unsigned char *bytes = c->bytes + row * c->row_bytes;
    const size_t count = (size_t)(MIN(c->width, kind->width - c->x) * c->samples);
    const bool packed = kind->bits % 8 != 0;
    for (size_t i = 0; packed && i < count; i++) {
        c->row[i] = 0;
        for (size_t bit = i * kind->bits; bit < (i + 1) * kind->bits; bit++)
            c->row[i] = (uint16_t)(c->row[i] << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1));
    }
    const uint64_t plane = c->page * (kind->samples / c->samples) + c->plane;
    picker_take(p, ((plane * kind->height + c->y + row) * kind->width + c->x) * c->samples,
                packed ? (const void *)c->row : bytes, count);
}

static fsc_status read_piece(const open_tiff *t, const picker *p, const piece *c, uint32_t number,
                             failure *why)
{
    const uint64_t rows = MIN(c->height, t->kind.height - c->y);
    const ptrdiff_t bytes = (ptrdiff_t)((c->tiled ? c->height : rows) * c->row_bytes);
    if (lib.TIFFGetStrileByteCount(t->tiff, number) == 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is sparse or damaged: it has no data at row %llu, column %llu", t->path,
                    (unsigned long long)c->y, (unsigned long long)c->x);
    last_error[0] = '\0';
    if ((c->tiled ? lib.TIFFReadEncodedTile : lib.TIFFReadEncodedStrip)(t->tiff, number, c->bytes, bytes) !=
        bytes)
        return refuse(t->path, why);
    for (uint64_t row = 0; row < rows; row++)
        pick_row(t, p, c, row);
    return FSC_OK;
}

static fsc_status read_pieces(const open_tiff *t, const picker *p, piece *c, failure *why)
{
    const selection *s = p->selection;
    uint32_t number = 0;
    for (c->plane = 0; c->plane < t->kind.samples; c->plane += c->samples)
        for (c->y = 0; c->y < t->kind.height; c->y += c->height)
            for (c->x = 0; c->x < t->kind.width; c->x += c->width, number++)
                if (selection_meets(s, SAMPLE, c->plane, c->samples) &&
                    selection_meets(s, ROW, c->y, c->height) && selection_meets(s, COLUMN, c->x, c->width))
                    TRY(read_piece(t, p, c, number, why));
    return FSC_OK;
}

static fsc_status read_page(const open_tiff *t, const selection *s, uint64_t page, void *to, failure *why)
{
    const bool separate = short_tag(t->tiff, TAG_PLANAR, 1) == PLANAR_SEPARATE,
               tiled = lib.TIFFIsTiled(t->tiff);
    if (short_tag(t->tiff, TAG_PHOTOMETRIC, 1) == PHOTOMETRIC_YCBCR &&
        !(short_tag(t->tiff, TAG_COMPRESSION, 1) == COMPRESSION_JPEG &&
          lib.TIFFSetField(t->tiff, TAG_JPEG_COLOURS, 1)))
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s holds YCbCr colour, which is read only where it is a JPEG",
                    t->path);
    const uint32_t strip_rows = long_tag(t->tiff, TAG_STRIP_ROWS, UINT32_MAX);
    piece c = {.width = tiled ? long_tag(t->tiff, TAG_TILE_WIDTH, 0) : t->kind.width,
               .height = tiled ? long_tag(t->tiff, TAG_TILE_HEIGHT, 0) : MIN(strip_rows, t->kind.height),
               .samples = separate ? 1 : t->kind.samples,
               .tiled = tiled,
               .page = page};
    c.row_bytes = (c.width * c.samples * t->kind.bits + 7) / 8;
    const double bytes = (double)c.row_bytes * (double)c.height;
    if (bytes == 0 || 16 * (double)c.row_bytes + bytes > (double)os_memory_available())
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is damaged, or too large: one of its strips or tiles takes %s", t->path,
                    text_bytes(bytes).text);
    picker p = {s, &t->whole, {PAGE, ROW, COLUMN, SAMPLE}, (size_t)element_types[type_of(t->kind)].bytes, to};
    if (c.samples == 1)
        memcpy(p.order, (int[]){PAGE, SAMPLE, ROW, COLUMN}, AXES * sizeof(int));
    c.bytes = calloc(1, (size_t)bytes);
    c.row = malloc((size_t)(c.width * c.samples) * sizeof *c.row);
    const fsc_status status = c.bytes && c.row
                                  ? read_pieces(t, &p, &c, why)
                                  : FAIL(why, FSC_ERROR_MEMORY, "no memory is left to read %s", t->path);
    free(c.bytes);
    free(c.row);
    return status;
}

static bool is_selected(const tiff_stack *stack, const selection *s, uint64_t page)
{
    for (int axis = stack->axes - 1; axis >= 0; page /= stack->length[axis--]) {
        const uint64_t past = page % stack->length[axis] - s->start[axis];
        if (page % stack->length[axis] < s->start[axis] || past % s->step[axis] ||
            past / s->step[axis] >= s->count[axis])
            return false;
    }
    return true;
}

static fsc_status read_pages(void *file, const selection *given, void *to, failure *why)
{
    open_tiff *t = file;
    selection s = {AXES};
    size_t page_bytes = (size_t)element_types[type_of(t->kind)].bytes;
    uint64_t left = 1;
    for (int axis = 0; axis < t->stack.axes; axis++)
        left *= given->count[axis];
    for (int axis = 0, from = t->stack.axes; axis < AXES; axis++) {
        const bool is_there = axis >= ROW || (axis == SAMPLE && t->kind.samples > 1);
        s.start[axis] = is_there ? given->start[from] : 0;
        s.count[axis] = is_there ? given->count[from] : 1;
        s.step[axis] = is_there ? given->step[from] : 1;
        page_bytes *= (size_t)s.count[axis];
        from += is_there;
    }
    TRY(open_first_page(t, why));
    for (bool found = true; found; s.start[PAGE]++) {
        if (is_selected(&t->stack, given, s.start[PAGE])) {
            TRY(read_page(t, &s, s.start[PAGE], to, why));
            to = (char *)to + page_bytes;
            if (--left == 0)
                return FSC_OK;
        }
        TRY(next_page(t, &found, why));
    }
    return refuse(t->path, why);
}

static void read_no_data(void *tiff, grid *g)
{
    const void *field = lib.TIFFFindField(tiff, TAG_NO_DATA, 0);
    const char *text = NULL;
    uint32_t count = 63;
    char copy[64], *end;
    /* Only later versions know the tag, and the others count its bytes. */
    if (field && lib.TIFFFieldPassCount(field))
        lib.TIFFGetField(tiff, TAG_NO_DATA, &count, &text);
    else if (field)
        lib.TIFFGetField(tiff, TAG_NO_DATA, &text);
    TEXT_SET(copy, "%.*s", (int)MIN(count, 63), text ? text : "");
    const number value = strtold(copy, &end);
    g->packing.missing[0] = g->type == FSC_F32 ? (float)value : g->type == FSC_F64 ? (double)value : value;
    g->packing.missing_count = end != copy;
    if (g->type == FSC_F32 && fabsl(fabsl(value) / FLT_MAX - 1) < 1e-5) /* written with too few digits */
        g->packing.missing[g->packing.missing_count++] = copysignl(FLT_MAX, value);
}

/* Starts at the first page. */
static fsc_status count_pages(open_tiff *t, failure *why)
{
    const bool deep = long_tag(t->tiff, TAG_DEPTH, 1) > 1;
    const double pixels = (double)t->kind.width * t->kind.height;
    const char *description = NULL;
    t->whole = (array_shape){AXES, {0, t->kind.samples, t->kind.height, t->kind.width}};
    for (bool found = true; found; t->whole.length[PAGE]++)
        TRY(next_page(t, &found, why));
    const uint64_t pages = t->whole.length[PAGE];
    TRY(open_first_page(t, why));
    lib.TIFFGetField(t->tiff, TAG_DESCRIPTION, &description);
    t->stack = tiff_stack_of(description, pages, t->kind.samples, pixels);
    /* Past 4 GiB, ImageJ lists only the first page. */
    if (deep || t->stack.promised > (double)pages * t->kind.samples * pixels)
        return FAIL(
            why, FSC_ERROR_ARGUMENT,
            "%s is a stack that lists only %llu of its images; save it as BigTIFF, with a page for each",
            t->path, (unsigned long long)pages);
    return FSC_OK;
}

static fsc_status load(open_tiff *t, const spec_parts *spec, data *out, failure *why)
{
    TRY(open_first_page(t, why));
    t->kind = kind_of(t->tiff);
    grid g = {.type = type_of(t->kind), .read = read_pages, .file = t};
    if (g.type < 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s holds %s of %u bits; integers, and floats of 16, 32 or 64 bits, can be read", t->path,
                    t->kind.format > 4 ? "complex numbers" : "samples", (unsigned)t->kind.bits);
    read_no_data(t->tiff, &g);
    TRY(count_pages(t, why));
    for (; g.shape.axes < t->stack.axes; g.shape.axes++) {
        TEXT_ADD(g.axis_names, "%s, ", t->stack.names[g.shape.axes]);
        g.shape.length[g.shape.axes] = t->stack.length[g.shape.axes];
    }
    TEXT_ADD(g.axis_names, "%srow, column", t->kind.samples > 1 ? "sample, " : "");
    for (int axis = t->kind.samples > 1 ? SAMPLE : ROW; axis < AXES; axis++)
        g.shape.length[g.shape.axes++] = t->whole.length[axis];
    TEXT_SET(g.name, "%s", t->path);
    const size_t unlike = (size_t)t->unlike;
    TRY(grid_load(&g, spec->index, out, why));
    out->loss.pages = unlike;
    return FSC_OK;
}

fsc_status tiff_load(const spec_parts *spec, data *out, failure *why)
{
    TRY(reader_library_load(&library, &lib, spec->path, why));
    /* These are the whole process's, and a host may have its own. */
    const message_handler errors = lib.TIFFSetErrorHandler(hear_error),
                          warnings = lib.TIFFSetWarningHandler(NULL);
    open_tiff t = {spec->path};
    const fsc_status status = load(&t, spec, out, why);
    if (t.tiff)
        lib.TIFFClose(t.tiff);
    lib.TIFFSetErrorHandler(errors);
    lib.TIFFSetWarningHandler(warnings);
    return status;
}
