/* What an fsc_interop is, for the files of this folder. */
#ifndef FSC_SESSION_H
#define FSC_SESSION_H

#include "graphics/graphics.h"
#include "handles.h"
#include "platform/os.h"
#include "reporter.h"

#define LABEL_SIZE 64

/* A checked launch that no wait has yet shown to be good. */
typedef struct {
    char name[LABEL_SIZE];
    const char *where;
    void *stream;
    uint64_t count;
} pending_launch;

/* A released object, remembered so that a stale handle's diagnostic can name it. */
typedef struct {
    uint64_t id;
    char label[LABEL_SIZE];
    const char *where;
} tombstone;

/* A call site whose registrations were released after a single map. */
typedef struct {
    const char *where;
    size_t bytes;
    unsigned rounds;
    double seconds;
} churn;

typedef struct {
    os_mutex lock;
    uint64_t id;
    fsc_interop_desc desc;
    const char *opened_at;
    const char *where; /* the call in progress */
    reporter reporter;

    fsc_transfer transfer;
    obstacle fallback;
    bool deep, deep_forced;
    graphics *graphics; /* NULL with FSC_GRAPHICS_NONE */

    cuda_driver cu;
    cuda_device device;
    int ordinal;
    cu_context context; /* NULL on the host path */
    bool retained;      /* it is the primary context, and not one of the caller's */
    bool pushed;
    bool lost;

    handle_table buffers, allocations;
    tombstone released[32];
    size_t release_count;
    churn churn[8];
    size_t churn_count;

    pending_launch pending[16];
    size_t pending_count;
    bool pending_overflow;
    bool blame_is_exact; /* all work before the one pending launch is known to be good */
    cu_event started, ended;
    fsc_barrier_log *barrier_log;
} session;

/* Locks the session and makes its CUDA context current. Unless it fails, session_leave must follow. */
fsc_status session_enter(fsc_interop *io, const char *where, session **out);
fsc_status session_leave(session *s, fsc_status status);

/* The body of a public function: runs `call`, which names the session `s`. */
#define WITH_SESSION(io, where, call)                                                                        \
    session *s;                                                                                              \
    TRY(session_enter(io, where, &s));                                                                       \
    return session_leave(s, call)

/* Reports at the call in progress. */
#define REPORT(s, id, object, before, ...)                                                                   \
    report(&(s)->reporter,                                                                                   \
           (finding){.rule = (id), .label = (object), .where = (s)->where, .earlier = (before)},             \
           __VA_ARGS__)

/* Calls the driver, and reports a failure under the call's name. */
#define CU(s, name, ...) session_check(s, (s)->cu.name(__VA_ARGS__), #name)
fsc_status session_check(session *s, cu_result result, const char *call);
fsc_status session_graphics_failed(session *s, const char *label);
fsc_status session_take_desc(session *s, void *to, size_t to_size, const void *from, size_t from_size);
void session_event(session *s, const char *event);
void session_bury(session *s, uint64_t id, const char *label);
fsc_status session_report_stale(session *s, uint64_t id, rule_id rule);

/* path.c */
fsc_status path_choose(session *s);

/* launch.c */
fsc_status launches_wait(session *s, void *stream);
fsc_status launches_finish(session *s); /* waits for every stream */
fsc_status launches_blame(session *s, cu_result result, const char *call);
bool launches_capturing(session *s, void *stream);
void launches_close(session *s);

/* buffer.c and allocation.c: release what is left, reporting it. */
bool buffers_may_close(session *s);
void buffers_close(session *s);
void allocations_close(session *s);

#endif
