#include "pane_arrays.h"

_Static_assert(FSC_MISSING_BITS == FSC_ABSENT, "view.h gives the kernels' bits");

#define REFUSE(out, cure, ...)                                                                               \
    ((out)->verdict = (array_verdict){0}, (out)->fix = (cure),                                               \
     TEXT_SET((out)->verdict.why.text, __VA_ARGS__), false)

const char *pane_arrays_name(int slot)
{
    static const char *const names[COMPANIONS] = {"the arrows' x: ",  "the arrows' y: ", "the tracers' x: ",
                                                  "the tracers' y: ", "the height: ",    "the mask: "};
    return slot < MOST_COMPONENTS ? "" : names[slot - MOST_COMPONENTS];
}

source *pane_arrays_place(pane_input *in, int slot)
{
    return slot < MOST_COMPONENTS ? &in->parts[slot] : &in->with[slot - MOST_COMPONENTS];
}

static bool copy_array(const fsc_array *from, size_t size, fsc_array *to, pane_verdict *out)
{
    if (!copy_versioned(to, sizeof *to, from, size))
        return REFUSE(out, NULL, "the array sets a member that is newer than this library");
    return array_describe(to, &out->verdict);
}

static bool split_components(const fsc_pane *p, pane_arrays *all, pane_verdict *out)
{
    static const struct {
        const char *name;
        int fewest, most;
    } kinds[] = {{"a scalar", 1, 1}, {"a colour", 3, 4},         {"a vector", 2, 2},
                 {"a point", 2, 4},  {"a complex number", 2, 2}, {"a complex number", 2, 2}};
    if ((unsigned)p->kind >= COUNT(kinds))
        return REFUSE(out, NULL, "%d is no fsc_kind", (int)p->kind);
    const int count = p->components ? p->components : kinds[p->kind].fewest;
    fsc_array first = all->arrays[0];
    if (count < kinds[p->kind].fewest || count > kinds[p->kind].most)
        return REFUSE(out, "Set the pane's `kind` and `components` to suit each other.",
                      "%s cannot have %d components", kinds[p->kind].name, count);
    if (p->kind == FSC_KIND_POINTS && (first.height != 1 || first.depth))
        return REFUSE(out, "Give their number as the width, and a height of 1.",
                      "points are one row, not %lld", (long long)first.height);
    const int64_t size = element_types[first.type].bytes;
    const bool side_by_side = !p->component_stride && !first.exact_strides;
    const int64_t stride = side_by_side ? size : p->component_stride;
    if (stride == size && !first.element_stride && !first.exact_strides)
        first.element_stride = count * size;
    for (int i = 0; i < count; i++) {
        all->given[i] = true;
        all->arrays[i] = first;
        all->arrays[i].data = cuda_pointer(cuda_address(first.data) + (uint64_t)i * (uint64_t)stride);
        if (count > 1 && !array_describe(&all->arrays[i], &out->verdict))
            return false;
    }
    return true;
}

bool pane_arrays_describe(const fsc_pane *p, size_t array_size, pane_arrays *out, pane_verdict *refused)
{
    const fsc_array *const with[COMPANIONS] = {p->arrow_x,  p->arrow_y, p->tracer_x,
                                               p->tracer_y, p->height,  p->mask};
    const fsc_array *own = out->arrays;
    memset(out->given, 0, sizeof out->given);
    refused->slot = 0;
    refused->fix = NULL;
    if (!copy_array(p->array, array_size, out->arrays, refused) || !split_components(p, out, refused))
        return false;
    for (companion i = 0; i < COMPANIONS; i++) {
        const int slot = refused->slot = MOST_COMPONENTS + (int)i;
        fsc_array *array = &out->arrays[slot];
        out->given[slot] = with[i] || (i < HEIGHT && with[i ^ 1]);
        if (!out->given[slot])
            continue;
        if (companion_obstacle(p->kind, i))
            return REFUSE(refused, "Give it a pane of its own.", "%s", companion_obstacle(p->kind, i));
        if (!copy_array(with[i], array_size, array, refused))
            return false;
        if (array->depth != own->depth)
            return REFUSE(refused, "Give it an element for each cell.",
                          "its depth is %lld, and that of the array under it %lld", (long long)array->depth,
                          (long long)own->depth);
        if (array->width != own->width || array->height != own->height)
            return REFUSE(refused, "Give it an element for each cell.",
                          "it is %lld x %lld, and the array under it %lld x %lld", (long long)array->width,
                          (long long)array->height, (long long)own->width, (long long)own->height);
    }
    return true;
}
