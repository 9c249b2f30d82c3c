/* The rows of processes and series: their counts and their release. The processes of an
 * instance follow one another in time, and snapshots of one moment always share a process. */
#pragma once

#include "store/sqlite/records.h"

struct process {
    int64_t id; /* 0 if there is none */
    int64_t identity_id;
    struct process_identity identity;
    int64_t first_unix_ns, last_unix_ns;
    size_t snapshot_count;
    bool is_followed;
};

/* The instance's last process to begin by a time, or failing that its first. */
MUST_USE struct error *process_find(struct sqlite_store *db, struct arena *arena, int64_t instance,
                                    int64_t time_unix_ns, struct process *out);

/* These two make rows that count no snapshots yet. */
MUST_USE struct error *process_add(struct sqlite_store *db, int64_t instance, int64_t identity,
                                   int64_t time_unix_ns, int64_t *out_id);
MUST_USE struct error *series_intern(struct sqlite_store *db, int64_t process,
                                     const struct snapshot *first, int64_t *out_id);

/* Works out the process's release anew. `out_is_new`, which may be NULL, says if that is its first
 * process. */
MUST_USE struct error *process_name(struct sqlite_store *db, int64_t id, bool *out_is_new);

/* After snapshots were moved or deleted: counts the process and its series anew, deletes what is
 * empty, and renews the release. */
MUST_USE struct error *process_refresh(struct sqlite_store *db, int64_t id);

/* Gives a snapshot its counter change from the one before it in its stream, which may have id 0,
 * and makes it stale or fresh to match. Values that the caller has need not be read: the others are
 * NULL. */
MUST_USE struct error *snapshot_relate(struct sqlite_store *db,
                                       const struct sample_types *sample_types,
                                       const struct snapshot *earlier,
                                       const struct rows *earlier_values, struct snapshot *snapshot,
                                       const struct rows *values);

/* Stores the series, counter change and staleness of `changed`, and keeps rollups and counts of
 * staleness true. A snapshot in a downsampled bucket stays as stale or fresh as it was summed. */
MUST_USE struct error *snapshot_update(struct sqlite_store *db, const struct snapshot *stored,
                                       const struct snapshot *changed);

/* The snapshots of the stream on either side of one, which need not be stored; id 0 for none. A
 * stored one with the same time and values counts as before it. */
MUST_USE struct error *snapshot_neighbours(struct sqlite_store *db, const struct snapshot *snapshot,
                                           struct snapshot *out_before, struct snapshot *out_after);
