#include "grid.h"

#include "base/os.h"

#include <math.h>
#include <stdlib.h>

#define BLOCK_ITEMS 2048
#define MOST_LISTED 40

int element_type_of(char kind, size_t bytes)
{
    for (int type = 0; type < FSC_TYPES; type++)
        if (element_types[type].kind == kind && (size_t)element_types[type].bytes == bytes)
            return type;
    return -1;
}

static bool is_missing(const packing *p, number value)
{
    bool missing = (p->has_low && value < p->low) || (p->has_high && value > p->high);
    for (int i = 0; i < p->missing_count; i++)
        missing = missing || value == p->missing[i] || (isnan(value) && isnan(p->missing[i]));
    return missing;
}

static double unpack(const packing *p, number value)
{
    if (is_missing(p, value))
        return fsc_absent_wide();
    if (!p->scaled)
        return (double)value;
    /* Each operation is rounded, as in NumPy. */
    const volatile double product = p->in_float ? (float)value * (float)p->scale : (double)value * p->scale;
    return p->in_float ? (float)product + (float)p->offset : product + p->offset;
}

static bool needs_unpacking(const grid *g, const char *items, size_t count)
{
    const packing *p = &g->packing;
    const size_t bytes = (size_t)element_types[g->type].bytes;
    bool needs = p->scaled;
    for (size_t i = 0; !needs && (p->missing_count || p->has_low || p->has_high) && i < count; i++)
        needs = is_missing(p, element_value(g->type, items + i * bytes));
    return needs;
}

/* Goes through what was read in the order of the result. */
typedef struct {
    const selection *selection;
    long long strides[MAX_AXES], offset; /* in items */
    uint64_t at[MAX_AXES];
} walk;

static walk start_walk(const selection *s, bool transposed)
{
    walk w = {s};
    long long stride = 1;
    for (int stored = s->axes - 1; stored >= 0; stored--) {
        const int axis = transposed && stored >= s->axes - 2 ? 2 * s->axes - 3 - stored : stored;
        w.strides[axis] = s->reversed[axis] ? -stride : stride;
        w.offset += s->reversed[axis] ? stride * (long long)(s->count[axis] - 1) : 0;
        stride *= (long long)s->count[axis];
    }
    return w;
}

static long long walk_on(walk *w)
{
    const long long offset = w->offset;
    for (int axis = w->selection->axes - 1; axis >= 0; axis--) {
        w->offset += w->strides[axis];
        if (++w->at[axis] < w->selection->count[axis])
            break;
        w->offset -= w->strides[axis] * (long long)w->at[axis];
        w->at[axis] = 0;
    }
    return offset;
}

static fsc_status convert(const grid *g, const selection *s, const char *items, size_t total, data *out,
                          failure *why)
{
    const size_t bytes = (size_t)element_types[g->type].bytes;
    const bool unpacks = needs_unpacking(g, items, total);
    const bool wide = fsc_is_wide(g->type) || (g->packing.scaled && !g->packing.in_float);
    const int type = unpacks ? FSC_F64 : g->type;
    out->type = out->precision == AS_EXACT && wide ? type : FSC_F32;
    out->was_whole = out->was_whole || (element_types[g->type].kind != 'f' && !g->packing.scaled);
    TRY(data_allocate(out, g->name, why));
    walk w = start_walk(s, g->transposed);
    rounding rounded = ROUNDING_START;
    double block[BLOCK_ITEMS];
    const char *item = NULL;
    for (size_t done = 0; done < total; done += BLOCK_ITEMS) {
        const size_t count = MIN(BLOCK_ITEMS, total - done);
        for (size_t i = 0; i < count; i++) {
            const bool imaginary = g->is_complex && i % 2 == 1;
            item = imaginary ? item + bytes : items + (size_t)walk_on(&w) * (g->is_complex ? 2 : 1) * bytes;
            if (unpacks)
                block[i] = unpack(&g->packing, element_value(g->type, item));
            else
                memcpy((char *)block + i * bytes, item, bytes);
        }
        void *to = (void *)data_element(out, done);
        float floats[BLOCK_ITEMS];
        data_narrow(type, block, count, out->type == FSC_F32 ? to : floats, &rounded, &out->loss);
        if (out->type != FSC_F32)
            memcpy(to, block, count * (size_t)element_types[type].bytes);
    }
    return FSC_OK;
}

#define SWAP_LAST_TWO(type, array, axes)                                                                     \
    do {                                                                                                     \
        const type last = (array)[(axes)-1];                                                                 \
        (array)[(axes)-1] = (array)[(axes)-2];                                                               \
        (array)[(axes)-2] = last;                                                                            \
    } while (0)

static fsc_status read_selection(const grid *g, selection s, size_t *total, char **items, failure *why)
{
    double bytes = element_types[g->type].bytes * (g->is_complex ? 2 : 1);
    for (int axis = 0; axis < s.axes; axis++)
        bytes *= (double)s.count[axis];
    const double available = (double)os_memory_available();
    if (2 * bytes > available || !(*items = malloc((size_t)bytes)))
        return FAIL(why, FSC_ERROR_MEMORY,
                    "%s has shape %s, which takes %s to read, and %s are free; choose a part, as in [0] or "
                    "[::10, ::10]",
                    g->name, shape_format(&g->shape).text, text_bytes(2 * bytes).text,
                    text_bytes(available).text);
    *total = (size_t)bytes / (size_t)element_types[g->type].bytes;
    if (g->transposed) {
        SWAP_LAST_TWO(uint64_t, s.start, s.axes);
        SWAP_LAST_TWO(uint64_t, s.count, s.axes);
        SWAP_LAST_TWO(uint64_t, s.step, s.axes);
    }
    return g->read(g->file, &s, *items, why);
}

static bool ends_with(const array_shape *longer, const array_shape *shorter)
{
    return shorter->axes > 0 && longer->axes > shorter->axes &&
           memcmp(longer->length + longer->axes - shorter->axes, shorter->length,
                  (size_t)shorter->axes * sizeof *shorter->length) == 0;
}

/* An index for (time, y, x) chooses the same rows and columns of a (y, x), as in NumPy's broadcasting. */
static fsc_status select_part(const char *index, const array_shape *indexed, const array_shape *shape,
                              const char *name, selection *out, failure *why)
{
    if (ends_with(shape, indexed) && strncmp(index + strspn(index, " "), "...", 3) != 0)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "[%s] would mean other axes in %s, of shape %s, than in the first array, of shape %s; "
                    "give each its own index",
                    index, name, shape_format(shape).text, shape_format(indexed).text);
    const int extra = ends_with(indexed, shape) ? indexed->axes - shape->axes : 0;
    TRY(selection_read(index, extra ? indexed : shape, name, out, why));
    selection_drop_first_axes(out, extra);
    return FSC_OK;
}

fsc_status grid_load(const grid *g, const char *index, data *out, failure *why)
{
    array_shape shape = g->shape;
    selection s;
    if (g->transposed)
        SWAP_LAST_TWO(uint64_t, shape.length, shape.axes);
    fsc_status status = select_part(index, &out->indexed, &shape, g->name, &s, why);
    out->indexed = shape;
    if (status == FSC_OK) {
        char name[OS_PATH_MAX];
        TEXT_SET(name, *index ? "%s[%s]" : "%s%s", g->name, index);
        out->stored = selection_shape(&s);
        out->is_complex = g->is_complex;
        status = data_choose_sides(out, name, why);
    }
    if (status != FSC_OK && *g->axis_names)
        TEXT_ADD(why->text, ". Its axes are %s", g->axis_names);
    TRY(status);
    char *items = NULL;
    size_t total = 0;
    status = read_selection(g, s, &total, &items, why);
    if (status == FSC_OK)
        status = convert(g, &s, items, total, out, why);
    free(items);
    return status;
}

void catalogue_add(catalogue *c, const char *name, const array_shape *shape, int type, bool auxiliary)
{
    int long_axes = 0;
    for (int i = 0; shape && i < shape->axes; i++)
        long_axes += shape->length[i] > 1;
    if (++c->count <= MOST_LISTED && !shape)
        TEXT_ADD(c->list, "\n  %-20s cannot be opened; name it to learn why", name);
    else if (c->count <= MOST_LISTED)
        TEXT_ADD(c->list, "\n  %-20s %s %s", name, shape_format(shape).text,
                 type < 0 ? "cannot be shown" : element_types[type].name);
    if (type >= 0) {
        c->numeric++;
        TEXT_SET(c->last_numeric, "%s", name);
    }
    c->unopened += !shape;
    if (type >= 0 && long_axes >= 2 && !auxiliary) {
        c->grids++;
        TEXT_SET(c->last_grid, "%s", name);
    }
}

fsc_status catalogue_choose(catalogue *c, const spec_parts *spec, const char **member, failure *why)
{
    if (c->count > MOST_LISTED)
        TEXT_ADD(c->list, "\n  and %d more", c->count - MOST_LISTED);
    const char *list = c->count ? c->list : " none";
    if (*spec->member)
        return FAIL(why, FSC_ERROR_ARGUMENT, "%s has no array '%s'. Its arrays:%s", spec->path, spec->member,
                    list);
    if ((c->grids != 1 && c->numeric != 1) || c->unopened)
        return FAIL(why, FSC_ERROR_ARGUMENT,
                    "%s does not have exactly one grid; choose with %s:NAME. Its arrays:%s", spec->path,
                    spec->path, list);
    *member = c->grids == 1 ? c->last_grid : c->last_numeric;
    return FSC_OK;
}
