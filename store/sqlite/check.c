/* Each statement in schema/sqlite/check/ lists the rows that break one invariant. Besides those,
 * the values of every snapshot are added up and held against the hash taken when it arrived. */
#include "base/text.h"
#include "embedded/sql_sqlite_check.h"
#include "store/content_hash.h"
#include "store/maintenance.h"
#include "store/sqlite/packed_changes.h"
#include "store/sqlite/sqlite_store.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PROBLEM_COUNT = 20 }; /* of each sort */

/* Damage can stop a check half way, and then that is the finding. */
static struct error *check_finish(struct query *query, struct arena *arena, text_vector *out)
{
    int code = sqlite3_errcode(query->connection->handle);
    struct error *error = query_finish(query);
    if (!error || code != SQLITE_CORRUPT)
        return error;
    VECTOR_PUSH(arena, out, arena_text(arena, error->message));
    error_free(error);
    return NULL;
}

/* SQLite puts several findings in one row, a line each, under a heading. */
static void problem_add(struct arena *arena, const char *text, text_vector *out)
{
    char *rest = arena_text(arena, text);
    for (size_t count = 0; rest && count < MAX_PROBLEM_COUNT; count++) {
        const char *line = strsep(&rest, "\n");
        if (*line && !text_starts_with(line, "*** in database"))
            VECTOR_PUSH(arena, out, line);
    }
}

static struct error *check_run(struct sqlite_store *db, struct arena *arena,
                               const struct embedded_file *file, text_vector *out)
{
    struct query query = QUERY(&db->connection, file);
    for (size_t count = 0; count < MAX_PROBLEM_COUNT && query_next(&query); count++)
        problem_add(arena, query_text(&query, "problem"), out);
    return check_finish(&query, arena, out);
}

struct site_hashes {
    struct arena *arena;
    struct map by_id;
};

/* A missing site has the hash 0, and so spoils the sum. */
static struct error *changes_add_hash(struct sqlite_store *db, struct site_hashes *sites,
                                      struct bytes packed, uint64_t *sum)
{
    for (struct change_unpacker run = {packed}; change_unpacker_next(&run);) {
        bool is_new;
        uint64_t *hash = map_insert(sites->arena, &sites->by_id, (uint64_t)run.site, &is_new);
        if (is_new)
            TRY(DB_VALUE(db, SITE_HASH, (int64_t *)hash, BIND_INTEGER("id", run.site)));
        *sum += content_values_hash(*hash + run.first_column, run.values, run.count);
    }
    return NULL;
}

/* The hash is linear in the values, so it can be summed along a chain as they are. */
static struct error *check_values(struct sqlite_store *db, struct arena *arena, text_vector *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct site_hashes sites = {&scratch};
    SCOPED(query_close) struct query query = DB_QUERY(db, CHANGES_ALL);
    int64_t chain = 0;
    uint64_t sum = 0;
    size_t end = out->count + MAX_PROBLEM_COUNT;
    while (out->count < end && query_next(&query)) {
        int64_t id = query_integer(&query, "id");
        uint64_t wanted = (uint64_t)query_integer(&query, "hash");
        if (chain != query_integer(&query, "chain"))
            sum = 0;
        chain = query_integer(&query, "chain");
        TRY(changes_add_hash(db, &sites, query_blob(&query, "packed"), &sum));
        if (sum != wanted && !query.error)
            VECTOR_PUSH(
                arena, out,
                arena_printf(arena, "snapshot %" PRId64 " lacks the values it came with", id));
    }
    return check_finish(&query, arena, out);
}

static struct error *check_all(struct sqlite_store *db, struct arena *arena, text_vector *out)
{
    *out = (text_vector){0};
    TRY(check_run(db, arena, DB_FILE(INTEGRITY), out));
    if (out->count)
        return NULL;
    for (size_t i = 0; i < SQL_SQLITE_CHECK_FILE_COUNT; i++)
        TRY(check_run(db, arena, &sql_sqlite_check_files[i], out));
    return check_values(db, arena, out);
}

struct error *store_check(struct store *store, struct arena *arena, text_vector *out)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY(store_begin_read(store, 0));
    return read_transaction_conclude(store, check_all(db, arena, out));
}
