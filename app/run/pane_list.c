#include "pane_list.h"

#include "io/data.h"

/* Up to a comma that is not within brackets. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    for (bool inside = false; text[length] && (inside || text[length] != ','); length++)
        inside = text[length] == '[' || (inside && text[length] != ']');
    return length;
}

const char *pane_list_read(reading *r, pane_list *out)
{
    int files = 0;
    out->count = 0;
    for (const char *name = r->text;; name++) {
        name += strspn(name, " ");
        const size_t length = name_length(name);
        size_t kept = length;
        while (kept > 0 && name[kept - 1] == ' ')
            kept--;
        if (out->count == MOST_PANES || kept == 0 || kept >= sizeof out->names[0]) {
            TEXT_SET(r->expected, "1 to %d names with commas between, each of 1 to %zu bytes", MOST_PANES,
                     sizeof out->names[0] - 1);
            return r->expected;
        }
        TEXT_SET(out->names[out->count], "%.*s", (int)kept, name);
        files += data_has_known_extension(out->names[out->count++]);
        name += length;
        if (!*name)
            break;
    }
    out->of_files = files > 0;
    return files == 0 || files == out->count ? NULL : "either files, or parts of the source, and not both";
}

fsc_status pane_list_files(const pane_list *l, int index, const char *const *sources, int source_count,
                           spec_list *out, failure *why)
{
    const char *name = l->count ? l->names[index] : "";
    return l->of_files ? spec_list_fill(out, &name, 1, "", why)
                       : spec_list_fill(out, sources, source_count, name, why);
}
