/* The evidence that two snapshots come from different processes: what each says of its origin, and
 * how the counters change from one to the next. */
#pragma once

#include "store/rows.h"
#include "store/store.h"

/* 0 and NULL are unknown, and agree with anything. */
struct process_identity {
    int64_t executable;
    int64_t load_address;
    int64_t started_unix_ns;
    const char *found_release; /* by the transport; a label is part of the instance instead */
    enum release_source found_source;
    const char *request_counter; /* may change within a process */
};

/* Why `later` cannot be of the same process as `earlier`, in a few words; or NULL if it can. */
const char *identity_conflict(const struct process_identity *earlier,
                              const struct process_identity *later);

/* Adds what `other` knows, and takes its request counter as the later one. Keeps its pointers. */
void identity_merge(struct process_identity *identity, const struct process_identity *other);

uint64_t identity_hash(const struct process_identity *identity);

/* These numbers are stored. */
enum counter_change {
    COUNTERS_ADVANCE = 0,
    COUNTERS_REPEAT = 1, /* a heap whose totals have not changed */
    COUNTERS_FALL = 2,   /* some site's counter is lower, or a heap of deltas has begun anew */
};

/* False if every change between profiles of these sample types is COUNTERS_ADVANCE. */
bool counter_change_can_tell(const struct sample_types *sample_types);

/* The change that a difference of rows, later less earlier, amounts to. */
enum counter_change counter_change_of(const struct sample_types *sample_types,
                                      const struct rows *difference);

/* Allocations that come as deltas have no counter that a restart would reset, and the session of
 * pyroscope-go stays the same on one host. But a first profile shows itself: all that is in use was
 * allocated within it. This gives the bytes in use that must be older than the profile's interval,
 * counting at most SURELY_CARRIED_BYTES for a site, or -1 if its sample types cannot tell. */
int64_t heap_carried_bytes(const struct sample_types *sample_types, const struct rows *values);

/* If as much was carried before, and nothing is now, that is no accident of sampling. */
#define SURELY_CARRIED_BYTES (4 * MIB)
