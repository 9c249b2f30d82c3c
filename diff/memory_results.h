/* The results of `memory`, `postmortem` and `fleet`. Sizes are bytes in one process. */
#pragma once

#include "diff/result.h"

struct process_memory {
    const struct series *series;
    memory_point_list points; /* at least one */
    double peak_rss, container_limit, gomemlimit;
};

struct memory_result {
    struct side_summary side;
    struct memory_parts parts; /* the last of the points */
    const char *change;        /* which part grew from the first point to the last; or NULL */
    memory_point_list points;  /* the mean of the processes that ran at each time */
    VECTOR(struct process_memory) processes; /* those that were seen last first */
    size_t other_count;
    text_vector warnings, notes;
};

/* All but the first are on the platform's word. */
enum death_cause { DEATH_UNKNOWN, DEATH_OOM, DEATH_EVICTED, DEATH_CRASH };

/* "unknown", "oom", "evicted" or "crash". */
const char *death_cause_name(enum death_cause cause);

/* A function at the end of its process, against that process's steady state. */
struct death_row {
    struct location location;
    double base, new;
};
typedef VECTOR(struct death_row) death_row_list;

struct death {
    const char *service, *instance;
    const char *release; /* NULL, and `process` 0, for a container that was never scraped */
    int64_t process;
    int64_t time_unix_ns; /* by the platform's word, else when it was last seen */
    int64_t started_unix_ns, last_seen_unix_ns;
    enum death_cause cause;
    const char *reason;                    /* a clause: "it restarted with the same release" */
    const struct termination *termination; /* or NULL */

    memory_point_list memory;
    struct memory_limit limit;
    int64_t onset_unix_ns;     /* 0 if nothing grew */
    const char *growth;        /* a clause on what grew; or NULL */
    const char *memory_change; /* which part of RSS did, and what to do; or NULL */
    death_row_list rows, goroutines;
    int64_t snapshot, snapshot_unix_ns; /* its last heap profile; or 0 */
};

struct postmortem_result {
    VECTOR(struct death) deaths; /* newest first */
    size_t other_count;
    size_t process_count; /* that were looked at */
    text_vector warnings, notes;
};

/* What to set. */
struct sizing {
    double limit, gomemlimit; /* NAN if there is no advice; the second also for what is not Go */
    const char *no_advice;    /* why not; or NULL */
};

struct fleet_change {
    const char *of; /* "rss" or "live"; NULL if it is not known */
    double base, new;
    const char *cause;  /* a function, or NULL */
    const char *reason; /* which part grew; or NULL */
};

/* A sentence of a service's `attention`, taken apart. */
struct trouble {
    const char *kind;   /* "death", "leak" or "gate" */
    const char *signal; /* of a gate; otherwise NULL */
    const char *cause;  /* a function, or NULL */
    const char *text;
};

struct fleet_service {
    const char *service, *release;
    int64_t last_unix_ns;
    size_t process_count, death_count;
    struct memory_parts parts; /* `live` is from the profiles if the gauges lack it */
    double peak_rss, container_limit, gomemlimit;
    text_vector attention;
    struct fleet_change change;
    struct sizing advice;
    VECTOR(struct trouble) troubles;
    const char *previous; /* the release before; or NULL */
};

struct fleet_result {
    int64_t since_unix_ns;
    VECTOR(struct fleet_service) services; /* those that need attention first, then by cost */
    text_vector warnings, notes;
};
