/* What state each shared resource is in, and whether a call is allowed in it.
 *
 * The tracker calls no driver. Its user looks at the graphics side, passes that in as an observation, asks
 * with a track_check function, makes the call, and then says what has happened. A check reports what it
 * refuses, and changes nothing. */
#ifndef FSC_TRACKER_H
#define FSC_TRACKER_H

#include "base/handles.h"
#include "diagnose/reporter.h"
#include "observation.h"

#include <fieldscope/interop.h>

#define LABEL_SIZE 64

/* Only the tracker writes to it. */
typedef struct {
    uint64_t id;
    char label[LABEL_SIZE];
    share_kind kind;
    int width, height; /* of an image */
    fsc_native native;
    bool caller_has_name; /* the caller gave `native`, or has asked for it */
    size_t bytes, used;
    bool registered; /* false only after a resize that failed */
    bool mapped;
    void *stream; /* of the map in progress */
    const char *registered_at, *mapped_at, *unmapped_at;
    uint64_t maps;
    double register_seconds;
    size_t releases_before; /* the tracker's released_count when it was added */
} resource;

/* Remembered so that a stale handle's diagnostic can name its object. */
typedef struct {
    uint64_t id;
    char label[LABEL_SIZE];
    const char *where;
} released_object;

/* An object that one call site has registered for a single map, some rounds in a row. */
typedef struct {
    const char *where;
    size_t bytes;
    fsc_native native;   /* zero for those that are made anew at each registration */
    size_t last_release; /* the tracker's released_count when the last round ended */
    unsigned rounds;
    double seconds;
} single_use_site;

/* Zeroed, with the first two members set, is empty. */
typedef struct {
    reporter *reporter;
    const char *api; /* the graphics API's name */
    handle_table resources;
    released_object released[32];
    size_t released_count;
    single_use_site single_use[256];
    size_t single_use_count;
} tracker;

const char *share_kind_name(share_kind kind); /* such as "texture" */

/* ---- Whether a call is allowed ---- */

/* A handle that finds nothing is reported under `stale_rule`. */
fsc_status track_find(tracker *t, uint64_t id, rule_id stale_rule, resource **out);
fsc_status track_report_stale(tracker *t, uint64_t id, rule_id rule);
fsc_status track_check_kind(tracker *t, const resource *r, bool given_as_image);

fsc_status track_check_context(tracker *t, const observation *seen, const char *label, const char *earlier);
/* Both the context and the graphics buffer are as they were at the registration. */
fsc_status track_check_intact(tracker *t, const resource *r, const observation *seen);

fsc_status track_check_register(tracker *t, fsc_native native, const name_observation *seen,
                                const char *label);
fsc_status track_check_use(tracker *t, const resource *r, size_t bytes);
/* These two judge batch[index], after the ones before it. */
fsc_status track_check_map(tracker *t, resource *const *batch, size_t index, const observation *seen);
fsc_status track_check_unmap(tracker *t, resource *const *batch, size_t index, const observation *seen);
fsc_status track_check_stream(tracker *t, const resource *r, bool capturing);
fsc_status track_check_graphics_read(tracker *t, const resource *r, const observation *seen);
fsc_status track_check_resize(tracker *t, const resource *r, size_t bytes, const observation *seen);
fsc_status track_check_image_resize(tracker *t, const resource *r, int width, int height,
                                    const observation *seen);
fsc_status track_check_release(tracker *t, const resource *r, const observation *seen);
/* `use` says who does what with it, as "glDrawArrays draws from it" does. */
fsc_status track_check_graphics_use(tracker *t, const resource *r, bool mapped_by_graphics,
                                    const char *graphics_mapped_at, const char *use);
fsc_status track_check_mapped(tracker *t, const resource *r, const char *use);
void track_report_late_use(tracker *t, const resource *r, const char *use);
void track_report_unordered(tracker *t, const resource *r, const char *used_at);
void track_report_leak(tracker *t, const resource *r);

/* ---- What has happened ---- */

bool track_add(tracker *t, resource *r, const char *label); /* false when out of memory */
void track_registered(resource *r, fsc_native native, size_t bytes, double seconds);
void track_shaped(resource *r, share_kind kind, int width, int height);
void track_labelled(resource *r, const char *label);
void track_name_known(resource *r);
void track_unregistered(resource *r);
void track_used(resource *r, size_t bytes);
void track_mapped(const tracker *t, resource *r, void *stream);
void track_unmapped(const tracker *t, resource *r);
/* Ahead of track_remove. Reports a call site that keeps registering one object for a single map. Those that
 * are `made_anew` for each registration count as one object if they have one size and follow each other. So
 * do the caller's own, after many more rounds. */
void track_released_cleanly(tracker *t, const resource *r, bool made_anew, double unregister_seconds);
void track_remove(tracker *t, const resource *r);
void track_remember_release(tracker *t, uint64_t id, const char *label); /* of any kind of object */

#endif
