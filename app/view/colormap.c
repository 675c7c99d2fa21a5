#include "colormap.h"

#include "assets/assets.h"

#include <stdlib.h>
#include <string.h>

const colormap colormaps[] = {
    {"viridis", "blue through green to yellow, perceptually even", false},
    {"magma", "black through purple to pale yellow, perceptually even", false},
    {"grey", "black to white", false},
    {"coolwarm", "diverging: blue, white, red; the automatic range is centred on zero if it spans zero",
     true},
    {"inferno", "black through red to pale yellow, perceptually even", false},
    {"plasma", "blue through magenta to yellow, perceptually even", false},
    {"cividis", "blue through grey to yellow, alike with and without colour blindness", false},
    {"turbo", "a smooth rainbow, for telling values apart; not even", false},
    {"rdbu", "diverging: dark red, white, dark blue; the automatic range is centred as for coolwarm", true},
    {"twilight", "cyclic, for angles and phases: both ends are the same pale grey", false},
};
const int colormap_count = COUNT(colormaps);

int colormap_find(const char *name)
{
    const bool reversed = text_ends_with(name, "_r");
    char plain[32];
    TEXT_SET(plain, "%.*s", (int)strlen(name) - (reversed ? 2 : 0), name);
    name = strcmp(plain, "gray") == 0        ? "grey"
           : strcmp(plain, "diverging") == 0 ? "coolwarm"
           : strcmp(plain, "RdBu") == 0      ? "rdbu"
                                             : plain;
    for (int i = 0; i < colormap_count; i++)
        if (strcmp(colormaps[i].name, name) == 0)
            return reversed ? colormap_count + i : i;
    return -1;
}

const colormap *colormap_at(int index)
{
    return &colormaps[index % colormap_count];
}

void colormap_names(char *text, size_t size)
{
    text[0] = '\0';
    for (int i = 0; i < colormap_count; i++)
        text_append(text, size, "%s%s", i ? ", " : "", colormaps[i].name);
    text_append(text, size, ", and each with _r for its reverse");
}

void colormap_load(int index, uint8_t rgba[COLORMAP_ENTRIES][4])
{
    /* A line of credit, then colours in hexadecimal. */
    const char *text =
        strchr((const char *)asset_find("colormaps", colormap_at(index)->name, ".txt")->data, '\n');
    unsigned long stops[COLORMAP_ENTRIES + 1] = {0};
    int count = 0;
    for (char *end; count < COLORMAP_ENTRIES; count++, text = end) {
        stops[count] = strtoul(text, &end, 16);
        if (end == text)
            break;
    }
    const int last = COLORMAP_ENTRIES - 1;
    for (int i = 0; i <= last; i++) {
        const int stop = i * MAX(count - 1, 0) / last, part = i * MAX(count - 1, 0) % last;
        uint8_t *entry = rgba[index < colormap_count ? i : last - i];
        for (int c = 0; c < 3; c++) {
            const int from = (int)(stops[stop] >> (16 - 8 * c) & 255),
                      to = (int)(stops[stop + 1] >> (16 - 8 * c) & 255);
            entry[c] = (uint8_t)((from * (last - part) + to * part + last / 2) / last);
        }
        entry[3] = 255;
    }
}
