/* The SQLite engine's own state, and what all its files share. docs/store.md describes the format,
 * and schema/migrations/ defines it.
 *
 * The file is the only truth: every write reads what it needs inside its batch. Two things are
 * remembered between batches, dictionary ids and the values of each stream's last snapshot, and
 * both can be forgotten at any time. */
#pragma once

#include "embedded/sql_sqlite.h"
#include "store/engine.h"
#include "store/rows.h"
#include "store/sqlite/last_values_cache.h"
#include "store/sqlite/query.h"

#include <sys/stat.h>

struct batch {
    bool is_open;
    bool has_removed;
    int64_t changes_before; /* the connection's count of changed rows, when the batch began */
    int64_t revision, last_snapshot, unswept_count;
    struct arena arena;
    struct map due_series; /* those in `due` */
    VECTOR(int64_t) due;   /* series to roll up before the commit */
};

struct database {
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

    int view_depth;
    int64_t deadline_monotonic_ns;
    struct tally *tally; /* where the SQL function tally() adds */

    struct batch batch;
    int64_t removal_count; /* the file's, as of the last batch */
    struct arena id_arena;
    struct map ids; /* content hashes to dictionary ids */
    struct tips tips;
    struct arena receipt_arena;
    struct pruning *pruning; /* between the steps of one pass */
};

extern const struct engine sqlite_engine;

/* For calls that only this engine has. Others fail with ERROR_UNSUPPORTED. */
MUST_USE struct error *database_of(struct store *store, struct database **out);

/* The same, for calls that need an open batch. */
MUST_USE struct error *database_in_batch(struct store *store, struct database **out);

/* Statements by the name of their file in schema/sqlite/. */
#define DB_FILE(name) (&sql_sqlite_files[SQL_SQLITE_##name])
#define DB_QUERY(db, name, ...) QUERY(&(db)->connection, DB_FILE(name), __VA_ARGS__)
#define DB_RUN(db, name, ...) QUERY_RUN(&(db)->connection, DB_FILE(name), __VA_ARGS__)
#define DB_VALUE(db, name, out, ...) QUERY_VALUE(&(db)->connection, DB_FILE(name), out, __VA_ARGS__)
#define DB_INSERT(db, name, out_id, ...) \
    database_insert(db, DB_FILE(name), BINDS(__VA_ARGS__), out_id)
#define DB_IDS(db, arena, name, out, ...) \
    database_ids(db, arena, DB_FILE(name), BINDS(__VA_ARGS__), out)

#define BIND_WINDOW(window)                                \
    BIND_INTEGER("since_unix_ns", (window).since_unix_ns), \
        BIND_INTEGER("until_unix_ns", (window).until_unix_ns)

typedef VECTOR(int64_t) id_list;

MUST_USE struct error *database_insert(struct database *db, const struct embedded_file *file,
                                       const struct bind *binds, int64_t *out_id);

/* Adds the column `id` of every row to `out`. */
MUST_USE struct error *database_ids(struct database *db, struct arena *arena,
                                    const struct embedded_file *file, const struct bind *binds,
                                    id_list *out);

/* Moves to a row that the store's invariants promise. If it is not there, the store is damaged. */
MUST_USE struct error *database_need_row(struct database *db, struct query *query,
                                         const char *table);

/* Acts on each id that a query gives. It has ended by then, so the action may change its rows. */
typedef struct error *row_action(struct database *db, int64_t id);
MUST_USE struct error *database_each(struct database *db, const struct embedded_file *file,
                                     const struct bind *binds, row_action *act);
#define DB_EACH(db, name, act, ...) database_each(db, DB_FILE(name), BINDS(__VA_ARGS__), act)

MUST_USE struct error *database_damaged(const struct database *db, const char *table);

/* Has SQLite wait for db->lock_wait_ns where it finds the file locked. */
void database_wait_for_locks(struct database *db);

/* Commits the open batch if `error` is NULL, and otherwise rolls it back and returns `error`. */
MUST_USE struct error *batch_end(struct database *db, struct error *error);

/* Has a series rolled up before the batch commits. */
void batch_note_due(struct database *db, int64_t series);

void database_forget_ids(struct database *db);
