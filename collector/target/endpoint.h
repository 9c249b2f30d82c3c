/* One URL that serves one kind of profile, and what Go's net/http/pprof means by its paths,
 * parameters and errors. */
#pragma once

#include "base/http.h"
#include "base/url.h"
#include "profile/profile.h"

#define PPROF_DIRECTORY "/debug/pprof/"

struct sample_type {
    const char *name, *unit;
};
typedef VECTOR(struct sample_type) sample_type_list;

struct endpoint {
    const char *url;       /* may hold secrets */
    const char *shown_url; /* does not */
    const char *kind;
    const char *name;            /* in the configuration, or NULL */
    bool imposes_kind;           /* the content cannot tell it, or the user named it */
    bool has_delta_counters;     /* godeltaprof subtracts them itself */
    bool forces_gc;              /* so gauges are read after it, not beside it */
    int64_t duration_ns;         /* for how long the server records before it answers */
    int64_t least_interval_ns;   /* for a profile that is too dear for every round; or 0 */
    sample_type_list kept_types; /* empty keeps all */
};

/* `name` is what a configuration calls the profile, or NULL. */
struct endpoint endpoint_new(struct arena *arena, const struct url *url, const char *name);

/* The kind that a path or a profile's name stands for, or NULL. */
const char *endpoint_known_kind(const char *path);

/* Adds gc=1 where it works: on a snapshot of /heap, and on godeltaprof's /delta_heap. /allocs
 * ignores it, and so becomes /heap, which is the same profile. */
void endpoint_force_gc(struct arena *arena, struct url *url);

/* Whether the path stops at or before /debug/pprof/, and so leaves the profile to be chosen. */
bool endpoint_is_open(const char *path);

/* The path before /debug/pprof/, or else before its last segment; without a final slash. */
const char *endpoint_root(struct arena *arena, const char *path);

/* NULL if the reply may hold a profile. Passes on Go's own complaints, with advice. */
MUST_USE struct error *endpoint_check_reply(const struct http_reply *reply);

/* Refuses a profile that cannot be what the endpoint serves. */
MUST_USE struct error *endpoint_check_kind(const struct endpoint *endpoint,
                                           const struct profile *profile);

/* Drops the columns that the endpoint does not keep. Fails if none is left. */
MUST_USE struct error *endpoint_keep_types(const struct endpoint *endpoint,
                                           struct profile *profile);
