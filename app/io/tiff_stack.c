#include "tiff_stack.h"

#include <stdlib.h>
#include <string.h>

static void add_axis(tiff_stack *s, const char *name, uint64_t length)
{
    if (length > 1 && s->axes < MOST_STACK_AXES) {
        s->names[s->axes] = name;
        s->length[s->axes++] = length;
    }
}

static double page_count(const tiff_stack *s)
{
    double pages = 1;
    for (int i = 0; i < s->axes; i++)
        pages *= (double)s->length[i];
    return pages;
}

static uint64_t number_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

static void read_imagej(tiff_stack *s, const char *text, double pixels)
{
    add_axis(s, "time", number_after(text, "frames="));
    add_axis(s, "slice", number_after(text, "slices="));
    add_axis(s, "channel", number_after(text, "channels="));
    s->promised = (double)number_after(text, "images=") * pixels;
}

static void read_ome(tiff_stack *s, const char *text, const char *order, uint32_t samples)
{
    for (size_t i = strspn(order, "ZCT"); i-- > 0;) {
        char key[16];
        TEXT_SET(key, " Size%c=\"", order[i]);
        if (order[i] == 'C')
            add_axis(s, "channel", number_after(text, key) / MAX(samples, 1));
        else
            add_axis(s, order[i] == 'Z' ? "slice" : "time", number_after(text, key));
    }
}

static void read_shape(tiff_stack *s, const char *list, uint64_t pages)
{
    s->promised = 1;
    for (char *end;; list = end + strspn(end, ", ")) {
        const uint64_t length = strtoull(list, &end, 10);
        if (end == list)
            return;
        s->promised *= (double)length;
        if (page_count(s) < (double)pages)
            add_axis(s, "page", length);
    }
}

tiff_stack tiff_stack_of(const char *description, uint64_t pages, uint32_t samples, double pixels)
{
    static const char shape[] = "{\"shape\": [", order[] = "DimensionOrder=\"XY";
    const char *text = description ? description : "", *ome = strstr(text, order);
    tiff_stack s = {0};
    if (strncmp(text, "ImageJ=", 7) == 0)
        read_imagej(&s, text, pixels);
    else if (strncmp(text, shape, strlen(shape)) == 0)
        read_shape(&s, text + strlen(shape), pages);
    else if (ome)
        read_ome(&s, text, ome + strlen(order), samples);
    if (page_count(&s) != (double)pages) {
        s.axes = 0;
        add_axis(&s, "page", pages);
    }
    return s;
}
