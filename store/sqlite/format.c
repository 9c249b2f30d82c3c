#include "store/sqlite/format.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "embedded/sql_migrations.h"
#include "embedded/sql_sqlite.h"
#include "store/sqlite/compact_migration.h"
#include "store/sqlite/gauge_migration.h"

enum { APPLICATION_ID = 0x70706466 }; /* "ppdf" */
enum { INSTRUCTIONS_BETWEEN_LOOKS = 100000 };

const struct migrations store_migrations = {sql_migrations_files, SQL_MIGRATIONS_FILE_COUNT};

static struct error *too_new(enum error_kind kind, const struct connection *connection,
                             int64_t version, const struct migrations *migrations)
{
    return error_new(kind,
                     "%s has format %lld, which is newer than this pprof-diff reads (%zu); "
                     "upgrade pprof-diff",
                     connection->name, (long long)version, migrations->count);
}

struct error *format_check_current(struct connection *connection)
{
    int64_t version;
    TRY(QUERY_VALUE(connection, &sql_sqlite_files[SQL_SQLITE_FORMAT_NUMBER], &version));
    if (version > (int64_t)store_migrations.count)
        return too_new(ERROR_IO, connection, version, &store_migrations);
    return NULL;
}

struct error *format_identify(struct connection *connection, const struct migrations *migrations,
                              size_t *out_version)
{
    SCOPED(query_close)
    struct query query = QUERY(connection, &sql_sqlite_files[SQL_SQLITE_FORMAT]);
    if (!query_next(&query)) {
        if (sqlite3_errcode(connection->handle) == SQLITE_NOTADB)
            return error_new(ERROR_BAD_INPUT, "%s is not a pprof-diff store", connection->name);
        return query_finish(&query);
    }
    int64_t application = query_integer(&query, "application_id");
    int64_t version = query_integer(&query, "user_version");
    bool is_empty = !application && !version && !query_integer(&query, "has_tables");
    if (!is_empty && (application != APPLICATION_ID || version < 1))
        return error_new(ERROR_BAD_INPUT,
                         "%s is another program's SQLite database, not a pprof-diff store",
                         connection->name);
    if (version > (int64_t)migrations->count)
        return too_new(ERROR_BAD_INPUT, connection, version, migrations);
    *out_version = (size_t)version;
    return query_finish(&query);
}

/* What a person is told of a migration. */
struct progress {
    struct connection *connection;
    size_t version, statement, statement_count;
    int64_t due_ns, page_bytes;
    bool is_upgrade; /* and not the making of a new store */
    bool has_spoken;
};

static int progress_show(void *context)
{
    struct progress *progress = context;
    int64_t now_ns = clock_monotonic_ns();
    if (now_ns < progress->due_ns)
        return 0;
    int page_count, unused;
    sqlite3_db_status(progress->connection->handle, SQLITE_DBSTATUS_CACHE_MISS, &page_count,
                      &unused, false);
    log_message("upgrading %s to format %zu: step %zu of %zu, %s read%s",
                progress->connection->name, progress->version, progress->statement,
                progress->statement_count,
                value_format((double)page_count * (double)progress->page_bytes, "bytes").text,
                progress->has_spoken ? "" : "; if this is stopped, the store stays as it was");
    progress->has_spoken = true;
    progress->due_ns = now_ns + 2 * SECOND_NS;
    return 0;
}

/* The script's next statement, with the comments before it; NULL if there is none. */
static const char *statement_take(struct arena *arena, const char **script)
{
    for (const char *end = *script; *end;) {
        end += strcspn(end, ";");
        end += *end == ';';
        const char *statement = arena_text_part(arena, *script, (size_t)(end - *script));
        if (sqlite3_complete(statement) || (!*end && statement[strspn(statement, "\n")])) {
            *script = end;
            return statement;
        }
    }
    return NULL;
}

static struct error *migration_run(struct progress *progress, const char *script)
{
    SCOPED(arena_release) struct arena arena = {0};
    text_vector statements = {0};
    for (const char *statement; (statement = statement_take(&arena, &script));)
        VECTOR_PUSH(&arena, &statements, statement);
    progress->statement_count = statements.count;
    for (progress->statement = 0; progress->statement < statements.count;)
        TRY(connection_execute(progress->connection, statements.items[progress->statement++]));
    return NULL;
}

static struct error *format_advance(struct progress *progress, const struct migrations *migrations)
{
    struct connection *connection = progress->connection;
    /* Another program may have migrated while this one waited. */
    size_t version = 0;
    TRY(format_identify(connection, migrations, &version));
    TRY(QUERY_VALUE(connection, &sql_sqlite_files[SQL_SQLITE_PAGE_BYTES], &progress->page_bytes));
    progress->is_upgrade = version > 0 && version < migrations->count;
    while (version < migrations->count) {
        progress->version = ++version;
        TRY_WRAP(migration_run(progress, migrations->files[version - 1].text),
                 "migrating to format %zu", version);
    }
    SCOPED(arena_release) struct arena arena = {0};
    return connection_execute(
        connection,
        arena_printf(&arena, "PRAGMA application_id = %d; PRAGMA user_version = %zu; COMMIT",
                     APPLICATION_ID, version));
}

struct error *format_migrate(struct connection *connection, const struct migrations *migrations)
{
    TRY(gauge_migration_register_functions(connection));
    TRY(compact_migration_register_functions(connection));
    TRY(connection_execute(connection, "BEGIN IMMEDIATE"));
    struct progress progress = {connection, .due_ns = clock_monotonic_ns() + SECOND_NS};
    sqlite3_progress_handler(connection->handle, INSTRUCTIONS_BETWEEN_LOOKS, progress_show,
                             &progress);
    struct error *error = format_advance(&progress, migrations);
    sqlite3_progress_handler(connection->handle, 0, NULL, NULL);
    if (!error && progress.is_upgrade)
        log_message("upgraded %s to format %zu, which older versions cannot open", connection->name,
                    migrations->count);
    connection_roll_back(connection);
    return error;
}
