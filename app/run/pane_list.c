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

const char *const companion_options[COMPANIONS] = {"arrows",  "arrows", "tracers",
                                                   "tracers", "height", "mask"};

const char *companion_list_read(reading *r, companion first, companion_list *out)
{
    const int count = first < HEIGHT ? 2 : 1;
    const bool none = strcmp(r->text, "none") == 0;
    pane_list list = {0};
    if (!none && (pane_list_read(r, &list) || list.count != count))
        return count == 2 ? "two names as for --show, such as ux,uy or u.npy,v.npy or "
                            "'uv.npy[:,:,0],uv.npy[:,:,1]'; or none"
                          : "one name as for --show, such as terrain or land.npy; or none";
    for (int i = 0; i < count; i++) {
        TEXT_SET(out->names[(int)first + i], "%s", list.names[i]);
        out->is_file[(int)first + i] = list.of_files;
        out->declined[(int)first + i] = none;
    }
    return NULL;
}

fsc_status pane_list_files(spec_part name, bool is_file, const char *const *sources, int source_count,
                           spec_list *out, failure *why)
{
    return is_file ? spec_list_fill(out, &name.text, 1, (spec_part){""}, why)
                   : spec_list_fill(out, sources, source_count, name, why);
}
