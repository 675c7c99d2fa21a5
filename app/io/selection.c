#include "selection.h"

#include <stdlib.h>
#include <string.h>

/* One, or up to three with colons between them. */
typedef struct {
    long long numbers[3];
    bool given[3];
    int colons;
} subscript;

static bool read_subscript(const char **text, subscript *out)
{
    *out = (subscript){.colons = 0};
    for (;; out->colons++) {
        char *end;
        const long long number = strtoll(*text, &end, 10);
        out->numbers[out->colons] = CLAMP(number, -(1LL << 61), 1LL << 61);
        out->given[out->colons] = end != *text;
        *text = end + strspn(end, " ");
        if (**text != ':' || out->colons == 2)
            break;
        ++*text;
    }
    const bool ends = **text == ',' || **text == '\0';
    *text += **text == ',';
    return ends && (out->colons || out->given[0]) && !(out->given[2] && out->numbers[2] == 0);
}

static void take_range(const subscript *given, long long length, int axis, selection *out)
{
    const long long step = given->given[2] ? given->numbers[2] : 1, back = step < 0;
    long long ends[2] = {back ? length - 1 : 0, back ? -1 : length};
    for (int i = 0; i < 2; i++)
        if (given->given[i])
            ends[i] = CLAMP(given->numbers[i] + (given->numbers[i] < 0 ? length : 0), -back, length - back);
    const long long stride = llabs(step), distance = back ? ends[0] - ends[1] : ends[1] - ends[0];
    const long long count = distance > 0 ? (distance + stride - 1) / stride : 0;
    out->start[axis] = (uint64_t)MAX(back && count ? ends[0] - (count - 1) * stride : ends[0], 0);
    out->count[axis] = (uint64_t)count;
    out->step[axis] = count > 1 ? (uint64_t)stride : 1;
    out->reversed[axis] = back;
}

/* As in Python, a comma may follow the last. */
static int count_subscripts(const char *text)
{
    int count = *text != '\0';
    for (; *text; text++)
        count += *text == ',' && text[1 + strspn(text + 1, " ")];
    return count;
}

/* Steps over a "..." and its comma, if they come next. */
static bool read_ellipsis(const char **text)
{
    if (strncmp(*text, "...", 3) != 0)
        return false;
    const char *after = *text + 3 + strspn(*text + 3, " ");
    if (*after && *after != ',')
        return false;
    after += *after == ',';
    *text = after + strspn(after, " ");
    return true;
}

fsc_status selection_read(const char *index, const array_shape *shape, const char *name, selection *out,
                          failure *why)
{
    *out = (selection){.axes = shape->axes};
    for (int axis = 0; axis < shape->axes; axis++) {
        out->count[axis] = shape->length[axis];
        out->step[axis] = 1;
    }
    const char *text = index;
    for (int axis = 0; *(text += strspn(text, " ")); axis++) {
        subscript given;
        if (read_ellipsis(&text))
            axis = MAX(axis, shape->axes - count_subscripts(text));
        if (!*text)
            break;
        if (!read_subscript(&text, &given))
            return FAIL(why, FSC_ERROR_ARGUMENT,
                        "%s[%s]: expected whole numbers and ranges, as in [3, :, 10:90:2]", name, index);
        if (axis >= shape->axes)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s[%s]: the shape is %s, which has fewer axes", name, index,
                        shape_format(shape).text);
        const long long length = (long long)MIN(shape->length[axis], 1ULL << 61);
        const long long place = given.numbers[0] + (given.numbers[0] < 0 ? length : 0);
        if (given.colons) {
            take_range(&given, length, axis, out);
            continue;
        }
        if (place < 0 || place >= length)
            return FAIL(why, FSC_ERROR_ARGUMENT, "%s[%s]: the shape is %s, so axis %d has no %lld", name,
                        index, shape_format(shape).text, axis, given.numbers[0]);
        out->start[axis] = (uint64_t)place;
        out->count[axis] = 1;
        out->dropped[axis] = true;
    }
    return FSC_OK;
}

void selection_drop_first_axes(selection *s, int count)
{
    s->axes -= count;
    for (int axis = 0; axis < s->axes; axis++) {
        s->start[axis] = s->start[axis + count];
        s->count[axis] = s->count[axis + count];
        s->step[axis] = s->step[axis + count];
        s->dropped[axis] = s->dropped[axis + count];
        s->reversed[axis] = s->reversed[axis + count];
    }
}

array_shape selection_shape(const selection *s)
{
    array_shape shape = {0};
    for (int axis = 0; axis < s->axes; axis++)
        if (!s->dropped[axis])
            shape.length[shape.axes++] = s->count[axis];
    return shape;
}

static uint64_t last_of(const selection *s, int axis)
{
    return s->start[axis] + (s->count[axis] - 1) * s->step[axis];
}

bool selection_meets(const selection *s, int axis, uint64_t first, uint64_t count)
{
    return first <= last_of(s, axis) && first + count > s->start[axis];
}

static uint64_t dense_stride(const selection *s, int axis)
{
    uint64_t stride = 1;
    while (++axis < s->axes)
        stride *= s->count[axis];
    return stride;
}

/* Where a line along the fastest axis goes. False if it is not chosen. */
static bool place_line(const picker *p, uint64_t line, uint64_t *offset)
{
    const selection *s = p->selection;
    *offset = 0;
    for (int i = s->axes - 2; i >= 0; i--) {
        const int axis = p->order[i];
        const uint64_t at = line % p->shape->length[axis];
        if (!selection_meets(s, axis, at, 1) || (at - s->start[axis]) % s->step[axis])
            return false;
        *offset += (at - s->start[axis]) / s->step[axis] * dense_stride(s, axis);
        line /= p->shape->length[axis];
    }
    return true;
}

void picker_take(const picker *p, uint64_t first, const void *items, size_t count)
{
    const selection *s = p->selection;
    const int fast = p->order[s->axes - 1];
    const uint64_t length = p->shape->length[fast], start = s->start[fast], step = s->step[fast],
                   stride = dense_stride(s, fast);
    for (uint64_t done = 0, offset; done < count;) {
        const uint64_t at = (first + done) % length, run = MIN(length - at, count - done);
        const uint64_t from = at > start ? (at - start + step - 1) / step : 0;
        const uint64_t end = at + run > start ? MIN((at + run - start + step - 1) / step, s->count[fast]) : 0;
        const uint64_t together = step == 1 && stride == 1 && end > from ? end - from : 1;
        const bool chosen = place_line(p, (first + done) / length, &offset);
        for (uint64_t k = from; chosen && k < end; k += together)
            memcpy(p->to + (offset + k * stride) * p->item_bytes,
                   (const char *)items + (done + start + k * step - at) * p->item_bytes,
                   together * p->item_bytes);
        done += run;
    }
}

void picker_span(const picker *p, uint64_t *first, uint64_t *end)
{
    *first = *end = 0;
    for (int i = 0; i < p->selection->axes; i++) {
        const int axis = p->order[i];
        *first = *first * p->shape->length[axis] + p->selection->start[axis];
        *end = *end * p->shape->length[axis] + last_of(p->selection, axis);
    }
    ++*end;
}
