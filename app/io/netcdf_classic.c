/* Checks a classic NetCDF file before its library sees it. That can crash or hang on a damaged count, and
 * gives zeros for whatever is missing from the file's end. */
#include "formats.h"

#include <stdlib.h>

#define LONGEST_NAME 256
enum { LIST_DIMENSIONS = 10, LIST_VARIABLES = 11, LIST_ATTRIBUTES = 12 };

typedef struct {
    FILE *file;
    double length; /* of the file */
    int version;
    bool damaged;
    double records, *dimensions, dimension_count;
    double end, record_end, record_bytes, last_record_bytes; /* the second is of the first record */
    int record_variables;
} header;

static double read_bytes(header *h, int count)
{
    double value = 0;
    for (int i = 0; i < count && !h->damaged; i++) {
        const int byte = getc(h->file);
        h->damaged = byte == EOF;
        value = 256 * value + byte;
    }
    return h->damaged ? 0 : value;
}

static double read_count(header *h, double most)
{
    const double count = read_bytes(h, h->version == 5 ? 8 : 4);
    h->damaged = h->damaged || count > most;
    return h->damaged ? 0 : count;
}

static double padded(double bytes)
{
    return 4 * ceil(bytes / 4);
}

static void skip(header *h, double bytes)
{
    h->damaged =
        h->damaged || bytes > fmin(h->length, 1 << 30) || fseek(h->file, (long)padded(bytes), SEEK_CUR) != 0;
}

static size_t read_list(header *h, int tag)
{
    const double found = read_bytes(h, 4), count = read_count(h, h->length / 8);
    h->damaged = h->damaged || (found != tag && (found != 0 || count != 0));
    return h->damaged ? 0 : (size_t)count;
}

static int read_item_bytes(header *h)
{
    static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const double type = read_bytes(h, 4);
    h->damaged = h->damaged || type < 1 || type > (h->version == 5 ? 11 : 6);
    return h->damaged ? 0 : sizes[(int)type];
}

static void skip_attributes(header *h)
{
    for (size_t left = read_list(h, LIST_ATTRIBUTES); left > 0 && !h->damaged; left--) {
        skip(h, read_count(h, LONGEST_NAME));
        const int item_bytes = read_item_bytes(h);
        skip(h, item_bytes * read_count(h, h->length));
    }
}

static void read_variable(header *h)
{
    double bytes = 1;
    bool has_records = false;
    skip(h, read_count(h, LONGEST_NAME));
    for (int axis = 0, axes = (int)read_count(h, 1024); axis < axes && !h->damaged; axis++) {
        const double length = h->dimensions[(size_t)read_count(h, h->dimension_count - 1)];
        has_records = has_records || length == 0;
        bytes *= fmax(length, 1);
    }
    skip_attributes(h);
    bytes *= read_item_bytes(h);
    read_count(h, INFINITY);
    const double end = read_bytes(h, h->version == 1 ? 4 : 8) + bytes;
    if (!has_records) {
        h->end = fmax(h->end, end);
        return;
    }
    h->record_end = fmax(h->record_end, end);
    h->record_bytes += padded(bytes);
    h->last_record_bytes = bytes;
    h->record_variables++;
}

fsc_status netcdf_check_classic(FILE *file, const char *path, failure *why)
{
    header h = {file, (double)os_file_stat(path).bytes};
    read_bytes(&h, 3);
    h.version = (int)read_bytes(&h, 1);
    h.records = read_count(&h, INFINITY);
    const size_t dimensions = read_list(&h, LIST_DIMENSIONS);
    h.dimension_count = (double)dimensions;
    if (!(h.dimensions = calloc(dimensions + 1, sizeof(double))))
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left to read %s", path);
    for (size_t i = 0; i < dimensions && !h.damaged; i++) {
        skip(&h, read_count(&h, LONGEST_NAME));
        h.dimensions[i] = read_count(&h, INFINITY);
    }
    skip_attributes(&h);
    for (size_t left = read_list(&h, LIST_VARIABLES); left > 0 && !h.damaged; left--)
        read_variable(&h);
    free(h.dimensions);
    if (h.damaged)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s is truncated or damaged: its NetCDF header makes no sense",
                    path);
    /* A lone variable's records are not padded. */
    const double record_bytes = h.record_variables == 1 ? h.last_record_bytes : h.record_bytes;
    const double needed = fmax(h.end, h.records > 0 ? h.record_end + (h.records - 1) * record_bytes : 0);
    if (needed > h.length)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s is truncated: its variables need %.0f bytes, and it has %.0f", path, needed,
                    h.length);
    return FSC_OK;
}
