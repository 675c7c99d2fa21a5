/* `compare`: the size and place of the largest difference between two frames or two arrays. */
#include "commands.h"
#include "io/data.h"
#include "io/file_list.h"
#include "io/png_file.h"
#include "view/colormap.h"

#include <stdlib.h>

/* A frame's three colours are its slices. */
typedef struct {
    const char *path;
    data array;
    picture frame;
} operand;

static fsc_status load(operand *o, failure *why)
{
    if (!text_ends_with(o->path, ".png"))
        return data_load(o->path, NULL, AS_EXACT, &o->array, why);
    TRY(png_load_picture(o->path, &o->frame, why));
    o->array = (data){.slices = 3,
                      .height = o->frame.height,
                      .width = o->frame.width,
                      .stored = {2, {(uint64_t)o->frame.height, (uint64_t)o->frame.width}}};
    return FSC_OK;
}

static number value_at(const operand *o, int slice, size_t cell)
{
    if (o->frame.rgba)
        return o->frame.rgba[4 * cell + (size_t)slice];
    const data *d = &o->array;
    return element_value(d->type,
                         data_element(d, (size_t)slice * (size_t)d->width * (size_t)d->height + cell));
}

/* The largest over the slices. NaN equals NaN, and is infinitely far from anything else. */
static number difference_at(const operand *pair, size_t cell, int *slice)
{
    number largest = 0;
    for (int s = 0; s < pair[0].array.slices; s++) {
        const number a = value_at(&pair[0], s, cell), b = value_at(&pair[1], s, cell);
        const number gap = a == b || (isnan(a) && isnan(b)) ? 0 : isnan(a - b) ? INFINITY : fabsl(a - b);
        if (gap > largest) {
            largest = gap;
            *slice = s;
        }
    }
    return largest;
}

static fsc_status write_difference(const operand *pair, number largest_finite, const char *path, failure *why)
{
    const size_t cells = (size_t)pair[0].array.width * (size_t)pair[0].array.height;
    const picture image = {pair[0].array.width, pair[0].array.height, malloc(4 * cells)};
    if (!image.rgba)
        return FAIL(why, FSC_ERROR_MEMORY, "no memory is left for the difference image");
    uint8_t colours[COLORMAP_ENTRIES][4];
    colormap_load(colormap_find("magma"), colours);
    for (size_t cell = 0; cell < cells; cell++) {
        int slice;
        const number gap = difference_at(pair, cell, &slice);
        /* Equal is black, and even the least difference stands clear of it. */
        const int entry =
            isfinite(gap) && gap > 0 ? 48 + (int)(207 * gap / largest_finite) : COLORMAP_ENTRIES - 1;
        memcpy(image.rgba + 4 * cell, gap == 0 ? (uint8_t[4]){0} : colours[entry], 4);
    }
    const fsc_status status = png_write(path, &image, why);
    free(image.rgba);
    return status;
}

static int compare(const operand *pair, double tolerance, const char *diff_path)
{
    const data *a = &pair[0].array, *b = &pair[1].array;
    if (a->slices != b->slices || a->height != b->height || a->width != b->width) {
        printf("different shapes: %s is %s, and %s is %s\n", pair[0].path, shape_format(&a->stored).text,
               pair[1].path, shape_format(&b->stored).text);
        return EXIT_DIFFERENT;
    }
    const size_t width = (size_t)a->width, cells = width * (size_t)a->height;
    size_t worst_cell = 0, over = 0;
    number worst = 0, worst_finite = 0;
    int worst_slice = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        int slice = 0;
        const number gap = difference_at(pair, cell, &slice);
        over += gap > tolerance;
        worst_finite = isfinite(gap) ? fmaxl(worst_finite, gap) : worst_finite;
        if (gap > worst) {
            worst = gap;
            worst_cell = cell;
            worst_slice = slice;
        }
    }
    if (worst == 0) {
        puts("identical: the largest difference is 0");
    } else {
        printf("%s: the largest difference is %.9Lg, at row %zu, column %zu",
               over ? "different" : "within tolerance", worst, worst_cell / width, worst_cell % width);
        if (pair[0].frame.rgba)
            printf(", in %s", (const char *[]){"red", "green", "blue"}[worst_slice]);
        else if (a->slices > 1)
            printf(", in slice %d", worst_slice);
        printf(" (%s and %s); %zu of %zu %s differ by more than %g\n",
               element_format(a->type, value_at(&pair[0], worst_slice, worst_cell)).text,
               element_format(b->type, value_at(&pair[1], worst_slice, worst_cell)).text, over, cells,
               pair[0].frame.rgba ? "pixels" : "cells", tolerance);
    }
    failure why;
    if (diff_path && write_difference(pair, worst_finite, diff_path, &why) != FSC_OK)
        return complain(EXIT_MACHINE, "%s", why.text);
    return over ? EXIT_DIFFERENT : 0;
}

static bool is_option(const char *argument, const char *name)
{
    return strcspn(argument, "=") == strlen(name) && strncmp(argument, name, strlen(name)) == 0;
}

int command_compare(int count, char **arguments)
{
    static const char usage[] = "usage: fieldscope compare A B [--tolerance T] [--diff OUT.png]";
    operand pair[2] = {{0}, {0}};
    const char *diff_path = NULL;
    double tolerance = 0;
    int operands = 0;
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i], *equals = strchr(argument, '=');
        const bool is_diff = is_option(argument, "--diff");
        if ((is_diff || is_option(argument, "--tolerance")) && (equals || i + 1 < count)) {
            const char *value = equals ? equals + 1 : arguments[++i];
            if (is_diff)
                diff_path = value;
            else if (!parse_number(value, &tolerance) || tolerance < 0)
                return complain(EXIT_USAGE, "--tolerance '%s': expected a number of 0 or more", value);
        } else if (argument[0] == '-' || operands == 2) {
            return complain(EXIT_USAGE, "unexpected '%s'; %s", argument, usage);
        } else {
            pair[operands++].path = argument;
        }
    }
    if (operands != 2)
        return complain(EXIT_USAGE, "%s", usage);
    if (text_ends_with(pair[0].path, ".png") != text_ends_with(pair[1].path, ".png"))
        return complain(EXIT_USAGE, "compare takes two PNG frames or two arrays, not one of each");
    failure why;
    file_list files = {.outputs = {{"diff", diff_path, FORMAT_PNG}}};
    file_list_add_input(&files, "", pair[0].path);
    file_list_add_input(&files, "", pair[1].path);
    char path[OS_PATH_MAX];
    fsc_status status = file_list_check(&files, 0, 1, &why);
    if (status == FSC_OK && diff_path)
        status = file_list_path(&files, 0, 1, path, &why);
    for (int i = 0; i < 2 && status == FSC_OK; i++)
        status = load(&pair[i], &why);
    const int result = status == FSC_OK ? compare(pair, tolerance, diff_path ? path : NULL)
                                        : complain(exit_status_of(status), "%s", why.text);
    for (int i = 0; i < 2; i++) {
        free(pair[i].array.values);
        free(pair[i].frame.rgba);
    }
    return result;
}
