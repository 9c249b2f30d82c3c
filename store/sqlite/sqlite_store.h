/* The SQLite engine's own state, and what all its files share. docs/store.md describes the format,
 * and schema/migrations/ defines it.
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
    struct site_sums *site_sums; /* where the SQL function site_sums() adds */

    struct write_transaction transaction;
    int64_t removal_count; /* the file's, as of the last write transaction */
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
