#include "store/sqlite/format.h"

#include "embedded/sql_migrations.h"
#include "embedded/sql_sqlite.h"
#include "store/sqlite/gauge_migration.h"

enum { APPLICATION_ID = 0x70706466 }; /* "ppdf" */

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

static struct error *format_advance(struct connection *connection,
                                    const struct migrations *migrations)
{
    /* Another program may have migrated while this one waited. */
    size_t version = 0;
    TRY(format_identify(connection, migrations, &version));
    for (; version < migrations->count; version++)
        TRY_WRAP(connection_execute(connection, migrations->files[version].text),
                 "migrating to format %zu", version + 1);
    SCOPED(arena_release) struct arena arena = {0};
    return connection_execute(
        connection,
        arena_printf(&arena, "PRAGMA application_id = %d; PRAGMA user_version = %zu; COMMIT",
                     APPLICATION_ID, version));
}

struct error *format_migrate(struct connection *connection, const struct migrations *migrations)
{
    TRY(gauge_migration_register_functions(connection));
    TRY(connection_execute(connection, "BEGIN IMMEDIATE"));
    struct error *error = format_advance(connection, migrations);
    connection_roll_back(connection);
    return error;
}
