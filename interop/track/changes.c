/* How a resource's state changes. */
#include "tracker.h"

/* Registrations in a row from one call site, each mapped once, that count as one for every frame. */
#define SINGLE_USE_ROUNDS 3
#define ROUNDS_OF_ANY_OBJECT 100 /* more than a program fills one by one as it starts */

bool track_add(tracker *t, resource *r, const char *label)
{
    track_labelled(r, label);
    r->registered_at = t->reporter->where;
    r->releases_before = t->released_count;
    r->id = handles_add(&t->resources, r);
    return r->id != 0;
}

void track_registered(resource *r, fsc_native native, size_t bytes, double seconds)
{
    r->native = native;
    r->bytes = bytes;
    r->used = bytes;
    r->registered = true;
    r->register_seconds = seconds;
}

void track_shaped(resource *r, share_kind kind, int width, int height)
{
    r->kind = kind;
    r->width = width;
    r->height = height;
}

void track_labelled(resource *r, const char *label)
{
    TEXT_SET(r->label, "%s", label);
}

void track_name_known(resource *r)
{
    r->caller_has_name = true;
}

void track_unregistered(resource *r)
{
    r->registered = false;
}

void track_used(resource *r, size_t bytes)
{
    r->used = bytes;
}

void track_mapped(const tracker *t, resource *r, void *stream)
{
    r->mapped = true;
    r->stream = stream;
    r->mapped_at = t->reporter->where;
    r->maps++;
}

void track_unmapped(const tracker *t, resource *r)
{
    r->mapped = false;
    r->stream = NULL; /* the caller may destroy it now */
    r->unmapped_at = t->reporter->where;
}

static single_use_site *find_site(tracker *t, const single_use_site *like)
{
    for (single_use_site *site = t->single_use; site < t->single_use + COUNT(t->single_use); site++)
        if (site->where == like->where && site->bytes == like->bytes && site->native.gl == like->native.gl &&
            site->native.d3d == like->native.d3d)
            return site;
    return NULL;
}

/* A full table loses an entry at random. Were it the oldest, a frame with more objects than fit would push
 * each out before it came round again. */
static single_use_site *make_room(tracker *t)
{
    const size_t made = t->single_use_count++;
    const uint64_t place = made < COUNT(t->single_use) ? made : hash_bytes(0, &made, sizeof made) >> 32;
    return &t->single_use[place % COUNT(t->single_use)];
}

/* Of that object, or of any if `native` is zeroed. True if it was reported. */
static bool count_round(tracker *t, const resource *r, fsc_native native, unsigned enough,
                        double unregister_seconds)
{
    const single_use_site first = {r->registered_at, r->bytes, native};
    single_use_site *site = find_site(t, &first);
    if (r->maps != 1) {
        if (site)
            *site = (single_use_site){0};
        return false;
    }
    if (site && r->releases_before <= site->last_release) /* it lived beside the last round's object */
        return false;
    if (!site) {
        site = make_room(t);
        *site = first;
    }
    site->last_release = t->released_count;
    /* The first registration also pays for starting the driver's interop, so it is left out. */
    if (site->rounds > 0)
        site->seconds += r->register_seconds + unregister_seconds;
    site->rounds++;
    if (site->rounds >= enough)
        REPORT(
            t->reporter, RULE_REGISTER_EVERY_FRAME, r->label, r->registered_at,
            "it was registered, mapped once and released %u times in a row, at a cost of %.3f ms each time",
            site->rounds, 1e3 * site->seconds / (site->rounds - 1));
    return site->rounds >= enough;
}

void track_released_cleanly(tracker *t, const resource *r, bool made_anew, double unregister_seconds)
{
    if (made_anew || !count_round(t, r, r->native, SINGLE_USE_ROUNDS, unregister_seconds))
        count_round(t, r, (fsc_native){0}, made_anew ? SINGLE_USE_ROUNDS : ROUNDS_OF_ANY_OBJECT,
                    unregister_seconds);
}

void track_remember_release(tracker *t, uint64_t id, const char *label)
{
    released_object *entry = &t->released[t->released_count++ % COUNT(t->released)];
    *entry = (released_object){.id = id, .where = t->reporter->where};
    TEXT_SET(entry->label, "%s", label);
}

void track_remove(tracker *t, const resource *r)
{
    track_remember_release(t, r->id, r->label);
    handles_remove(&t->resources, r->id);
}
