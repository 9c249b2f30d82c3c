/* The SQLite engine: how it keeps snapshots, and the state that all its files share.
 * schema/migrations/ defines the tables, and docs/glossary.md maps their names to the code's.
 *
 * The engine has three aims. A snapshot should take little room, which delta chains see to. A
 * report on a month should cost about as much as one on an hour, which buckets see to. And old data
 * should shrink without changing any mean, which is the job of retention.
 *
 * AN EXAMPLE
 *
 * One process has its heap scraped every 20 minutes. It allocates at three sites, A, B and C. (A
 * site is a stack with its sample labels and object size, and is stored once, in the dictionary
 * tables.) The process's heap snapshots are a series. Here is one metric of them, the bytes in use:
 *
 *     snapshot  time     A   B   C    its rows of changes
 *        1      09:00   10   4   1    A +10, B +4, C +1
 *        2      09:20   10   6   1    B +2
 *        3      09:40   10   8   1    B +2
 *        4      10:00   12   8   1    A +2
 *        5      10:20   12   8   1    none; it repeats snapshot 4, so it is stale
 *        6      10:40   12  10   1    B +2
 *        7      11:00   12  10   2    C +1
 *
 * DELTA CHAINS (delta_chain.h, packed_changes.h)
 *
 * Few sites change between two scrapes, so a snapshot is stored as its differences from the one
 * before. The seven snapshots form a delta chain, of 8 rows instead of 21. To read a snapshot, add
 * up the chain as far as it: in snapshot 4, B is 4 + 2 + 2 = 8.
 *
 * A long chain is slow to read, so a new one begins, with whole values, once a chain has gained
 * about eight times the rows of a whole snapshot. One also begins where the differences would be no
 * fewer than the values. A profile of deltas alone, such as a CPU profile, is always stored whole.
 *
 * "The one before" is the one that arrived before, among the snapshots of the same instance and
 * sample types (a stream). Chains know nothing of time or of restarts. So a snapshot of 09:10 that
 * is imported now is stored as its differences from snapshot 7, and no stored row changes.
 *
 * BUCKETS (bucket.h, write/rollup.h, cover.h)
 *
 * Reports want means over many snapshots. When an hour is over, its fresh snapshots are added up,
 * or rolled up, into the hour's bucket and into its parent, the day's. The table `bucket` has the
 * counts, and `rollup` the sums. Once snapshot 7 has arrived, there are three buckets:
 *
 *     bucket    snapshots   fresh    A   B   C
 *     hour 09   2, 3          2     20  14   2
 *     hour 10   4, 5, 6       2     24  18   2
 *     the day   both hours    4     44  32   4
 *
 * Snapshot 7 waits for its hour to end. Snapshot 1 is in no hour, because reports skip up to ten
 * minutes of a process as warm-up. Those minutes get buckets of their own, two minutes long, when
 * retention needs them. Buckets hold no counters, such as alloc_space: a rate comes from the
 * difference between two snapshots, not from a sum.
 *
 * A window is read from its cover, the fewest pieces that make it up. The cover of 09:25 to 11:00
 * is snapshot 3, hour 10 and snapshot 7, so the mean of B is (8 + 18 + 10) / 4 = 9. (A window as
 * short as this one is in fact read snapshot by snapshot; store/read_plan.h decides.)
 *
 * RETENTION (retention/removal.h)
 *
 * So far a bucket is only a short cut, which can be made again from its snapshots. Retention
 * deletes snapshots, always after rolling them up, and their bucket is then the only record.
 *
 * Downsampling, after --keep-raw, leaves each bucket its last fresh snapshot. It also spares pins,
 * imports and both ends of the series. Here it deletes snapshots 2, 4 and 5. Their rows are merged
 * forward into the next snapshot of the chain, which so keeps its values:
 *
 *     snapshot  time     A   B   C    its rows of changes
 *        1      09:00   10   4   1    A +10, B +4, C +1
 *        3      09:40   10   8   1    B +4
 *        6      10:40   12  10   1    A +2, B +2
 *        7      11:00   12  10   2    C +1
 *
 * The hours' sums are as they were, so a mean over whole hours is too. But a downsampled hour can
 * no longer be cut. It counts whole if its snapshots' mean time is in the window, and otherwise
 * only its remaining snapshots do. Hour 09 has the mean time 09:30, so for 09:25 to 11:00 the mean
 * of B is now (14 + 18 + 10) / 5 = 8.4.
 *
 * Expiry, after --keep, deletes the remaining snapshots and the day's bucket. What is left is the
 * series' summary: the other buckets, merged into longer ones when there are more than eight, and
 * two counter checkpoints. Those are whole copies of the first snapshot after warm-up and of the
 * last, here 3 and 7, and they keep the rates of the counters. --max-size expires the oldest
 * snapshots early, and if need be gives up more (retention/evict.c).
 *
 * WHAT IS KEPT IN MEMORY
 *
 * The file is the only truth: every write reads what it needs inside its write transaction. Two
 * things are remembered between write transactions, dictionary ids and the values of each stream's
 * last snapshot, and both can be forgotten at any time. */
#pragma once

#include "embedded/sql_sqlite.h"
#include "store/engine.h"
#include "store/rows.h"
#include "store/sqlite/last_values_cache.h"
#include "store/sqlite/query.h"

#include <sys/stat.h>

struct write_transaction {
    bool is_open;
    bool has_removed;
    bool has_sought_misdated;
    int64_t changes_before; /* the connection's count of changed rows, when the write transaction
                               began */
    int64_t revision, last_snapshot, uncollected_count;
    struct arena arena;
    struct map due_series; /* those in `due` */
    VECTOR(int64_t) due;   /* series to roll up before the commit */
};

struct sqlite_store {
    struct store store;
    struct connection connection;
    char *path; /* NULL for a scratch store */
    bool is_writable;
    int lock_descriptor;
    int64_t lock_wait_ns;
    bool is_frozen;            /* see files.h */
    struct stat frozen_status; /* when it was opened */
    int64_t log_limit_bytes;   /* past it, writes pause so that the log can be emptied */
    int64_t log_cap_bytes;     /* past it, they fail; or 0 */
    int64_t stuck_log_bytes;   /* the log's size when it could not be emptied; or 0 */

    int read_depth;
    int64_t deadline_monotonic_ns;

    struct write_transaction transaction;
    int64_t removal_count;       /* the file's, as of the last write transaction */
    int64_t last_scrape_unix_ns; /* the latest time that any has; or 0 if not known */
    struct arena id_arena;
    struct map ids; /* content hashes to dictionary ids */
    struct last_values_cache last_values;
    struct arena result_arena;
    struct retention_pass *retention_pass; /* between the steps of one pass */
};

extern const struct engine sqlite_engine;

/* For calls that only this engine has. Others fail with ERROR_UNSUPPORTED. */
MUST_USE struct error *sqlite_store_of(struct store *store, struct sqlite_store **out);

/* The same, for calls that need an open write transaction. */
MUST_USE struct error *sqlite_store_in_write(struct store *store, struct sqlite_store **out);

/* Statements by the name of their file in schema/sqlite/. */
#define DB_FILE(name) (&sql_sqlite_files[SQL_SQLITE_##name])
#define DB_QUERY(db, name, ...) QUERY(&(db)->connection, DB_FILE(name), __VA_ARGS__)
#define DB_RUN(db, name, ...) QUERY_RUN(&(db)->connection, DB_FILE(name), __VA_ARGS__)
#define DB_VALUE(db, name, out, ...) QUERY_VALUE(&(db)->connection, DB_FILE(name), out, __VA_ARGS__)
#define DB_INSERT(db, name, out_id, ...) \
    sqlite_store_insert(db, DB_FILE(name), BINDS(__VA_ARGS__), out_id)
#define DB_IDS(db, arena, name, out, ...) \
    sqlite_store_ids(db, arena, DB_FILE(name), BINDS(__VA_ARGS__), out)

#define BIND_WINDOW(window)                                \
    BIND_INTEGER("since_unix_ns", (window).since_unix_ns), \
        BIND_INTEGER("until_unix_ns", (window).until_unix_ns)

typedef VECTOR(int64_t) id_list;

MUST_USE struct error *sqlite_store_insert(struct sqlite_store *db,
                                           const struct embedded_file *file,
                                           const struct bind *binds, int64_t *out_id);

/* Adds the column `id` of every row to `out`. */
MUST_USE struct error *sqlite_store_ids(struct sqlite_store *db, struct arena *arena,
                                        const struct embedded_file *file, const struct bind *binds,
                                        id_list *out);

/* Moves to a row that the store's invariants promise. If it is not there, the store is damaged. */
MUST_USE struct error *sqlite_store_need_row(struct sqlite_store *db, struct query *query,
                                             const char *table);

/* Acts on each id that a query gives. It has ended by then, so the action may change its rows. */
typedef struct error *row_action(struct sqlite_store *db, int64_t id);
MUST_USE struct error *sqlite_store_each(struct sqlite_store *db, const struct embedded_file *file,
                                         const struct bind *binds, row_action *act);
#define DB_EACH(db, name, act, ...) sqlite_store_each(db, DB_FILE(name), BINDS(__VA_ARGS__), act)

MUST_USE struct error *sqlite_store_damaged(const struct sqlite_store *db, const char *table);

/* Has SQLite wait for db->lock_wait_ns where it finds the file locked. */
void sqlite_store_wait_for_locks(struct sqlite_store *db);

/* Commits the open write transaction if `error` is NULL, and otherwise rolls it back and returns
 * `error`. */
MUST_USE struct error *write_transaction_end(struct sqlite_store *db, struct error *error);

/* Has a series rolled up before the write transaction commits. */
void write_transaction_note_due(struct sqlite_store *db, int64_t series);

void sqlite_store_forget_ids(struct sqlite_store *db);
