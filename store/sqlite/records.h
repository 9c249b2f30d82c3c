/* The rows of the tables `snapshot`, `series` and `layout`, as the engine handles them. */
#pragma once

#include "store/process_identity.h"
#include "store/sqlite/sqlite_store.h"
#include "store/write.h"

struct snapshot {
    int64_t id, stream, series, chain, identity;
    int64_t bucket; /* or 0 */
    int64_t time_unix_ns, duration_ns;
    int64_t progress, hash; /* after the time, these give a stream its order */
    enum counter_change counter_change;
    enum transport transport;
    bool is_stale, is_pinned;
};
typedef VECTOR(struct snapshot) snapshot_vector;

/* From a query for every column of the table. */
struct snapshot snapshot_from_row(struct query *query);

/* These finish such a query. One adds all its rows to `out`; the other gives the first, or id 0. */
MUST_USE struct error *snapshots_collect(struct query query, struct arena *arena,
                                         snapshot_vector *out);
MUST_USE struct error *snapshot_first(struct query query, struct snapshot *out);

struct series_record {
    int64_t id; /* 0 if there is no such series */
    int64_t process, stream;
    int64_t first_unix_ns, last_unix_ns;
    bool is_followed; /* a later process of its instance has begun */
    struct sample_types sample_types;
};

MUST_USE struct error *series_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                                   struct series_record *out);

/* The part of a window that a series reaches into. */
struct window series_clip(const struct series_record *series, struct window window);

/* What the statements about a series' snapshots within a window take. */
#define BIND_SERIES_WINDOW(record, window)                                          \
    BIND_INTEGER("stream", (record)->stream), BIND_INTEGER("series", (record)->id), \
        BIND_WINDOW(series_clip(record, window))

/* Adds the series' snapshots within the window to `out`, oldest first. */
MUST_USE struct error *series_snapshots(struct sqlite_store *db, struct arena *arena,
                                        const struct series_record *series, struct window window,
                                        snapshot_vector *out);

/* From a query with the columns of list_series.sql. It has neither labels nor sample types yet. */
struct series series_from_row(struct query *query, struct arena *arena);

MUST_USE struct error *instance_labels_load(struct sqlite_store *db, struct arena *arena,
                                            int64_t instance, struct label_set *out);

MUST_USE struct error *sample_types_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                                         struct sample_types *out);
MUST_USE struct error *sample_types_intern(struct sqlite_store *db,
                                           const struct sample_types *sample_types,
                                           int64_t *out_id);
