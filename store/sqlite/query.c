#include "store/sqlite/query.h"

#include "base/allowance_check.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <sys/resource.h>

struct statement {
    sqlite3_stmt *handle;
    const char *file_name;
    const char **parameters, **columns;
    int parameter_count, column_count;
    bool is_open;
    struct statement *older;
};

/* 0 for none. */
static rlim_t file_size_limit_bytes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                                   : 0;
}

struct error *connection_error(const struct connection *connection, int code)
{
    sqlite3 *handle = connection->handle;
    bool is_latest = handle && (sqlite3_errcode(handle) & 0xff) == (code & 0xff);
    const char *message = is_latest ? sqlite3_errmsg(handle) : sqlite3_errstr(code);
    int system_code = is_latest ? sqlite3_system_errno(handle) : 0;
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        return error_new(ERROR_BUSY, "%s: locked by another program", connection->name);
    case SQLITE_INTERRUPT:
        return allowance_check()
                   ?: error_new(ERROR_TIMEOUT, "%s: the time limit passed", connection->name);
    case SQLITE_TOOBIG:
        return error_new(ERROR_IO, "%s: a value is past the size limit", connection->name);
    case SQLITE_CORRUPT:
        return error_new(ERROR_IO,
                         "%s is damaged or cut short (%s); restore a backup, or move it aside to "
                         "begin a new store",
                         connection->name, message);
    case SQLITE_IOERR:
        /* SQLite has often lost the system's reason by now. */
        if ((system_code == EFBIG || !system_code) && file_size_limit_bytes())
            return error_new(ERROR_IO,
                             "%s: %s: a file may not grow past this process's limit of %s; raise "
                             "it (ulimit -f), or set a lower --max-size",
                             connection->name, message,
                             value_format((double)file_size_limit_bytes(), "bytes").text);
        __attribute__((fallthrough));
    case SQLITE_CANTOPEN:
        if (system_code)
            return error_new(ERROR_IO, "%s: %s: %s", connection->name, message,
                             strerror(system_code));
        break;
    default:
        break;
    }
    return error_new(ERROR_IO, "%s: %s", connection->name, message);
}

struct error *connection_open(struct connection *connection, const char *path, int flags,
                              const char *name)
{
    *connection = (struct connection){0};
    connection->name = arena_text(&connection->arena, name);
    int code = sqlite3_open_v2(path, &connection->handle, flags | SQLITE_OPEN_NOMUTEX, NULL);
    /* A store may be somebody else's, and so may its triggers. */
    if (code == SQLITE_OK)
        code = sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
    return code == SQLITE_OK ? NULL : connection_error(connection, code);
}

void connection_close(struct connection *connection)
{
    for (struct statement *each = connection->newest_statement; each; each = each->older)
        sqlite3_finalize(each->handle);
    sqlite3_close(connection->handle);
    arena_release(&connection->arena);
    *connection = (struct connection){0};
}

struct error *connection_execute(struct connection *connection, const char *script)
{
    int code = sqlite3_exec(connection->handle, script, NULL, NULL, NULL);
    return code == SQLITE_OK ? NULL : connection_error(connection, code);
}

void connection_roll_back(struct connection *connection)
{
    /* The statement itself needs memory, which may be what has just run out. */
    for (int attempt = 0; attempt < 3 && !sqlite3_get_autocommit(connection->handle); attempt++)
        error_free(connection_execute(connection, "ROLLBACK"));
}

/* Copies the names once, because SQLite's own look-ups are too slow for every row. */
static bool statement_describe(struct arena *arena, struct statement *statement)
{
    statement->parameter_count = sqlite3_bind_parameter_count(statement->handle);
    statement->parameters = ARENA_ARRAY(arena, const char *, (size_t)statement->parameter_count);
    for (int i = 0; i < statement->parameter_count; i++) {
        const char *name = sqlite3_bind_parameter_name(statement->handle, i + 1);
        statement->parameters[i] = name ? arena_text(arena, name + 1) : "";
    }
    statement->column_count = sqlite3_column_count(statement->handle);
    statement->columns = ARENA_ARRAY(arena, const char *, (size_t)statement->column_count);
    for (int i = 0; i < statement->column_count; i++) {
        statement->columns[i] = arena_text(arena, sqlite3_column_name(statement->handle, i));
        if (!statement->columns[i])
            return false;
    }
    return true;
}

static struct error *statement_get(struct connection *connection, const struct embedded_file *file,
                                   struct statement **out)
{
    uint64_t *slot = map_insert(&connection->arena, &connection->statements, (uintptr_t)file, NULL);
    if (!*slot) {
        struct statement statement = {.file_name = file->name,
                                      .older = connection->newest_statement};
        int code = sqlite3_prepare_v3(connection->handle, file->text, (int)file->size + 1,
                                      SQLITE_PREPARE_PERSISTENT, &statement.handle, NULL);
        if (code != SQLITE_OK)
            return connection_error(connection, code);
        if (!statement_describe(&connection->arena, &statement)) {
            sqlite3_finalize(statement.handle);
            return connection_error(connection, SQLITE_NOMEM);
        }
        connection->newest_statement = arena_copy(&connection->arena, &statement, sizeof statement);
        *slot = (uintptr_t)connection->newest_statement;
    }
    *out = (struct statement *)(uintptr_t)*slot; /* NOLINT(performance-no-int-to-ptr) */
    return NULL;
}

/* Looks at `likely` first: binds are mostly listed in the statement's order. */
static int name_find(const char *const *names, int count, int likely, const char *name)
{
    if (likely < count && strcmp(names[likely], name) == 0)
        return likely;
    for (int i = 0; i < count; i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return i;
    return -1;
}

static int bind_one(sqlite3_stmt *handle, int position, const struct bind *bind)
{
    switch (bind->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(handle, position, bind->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(handle, position, bind->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(handle, position, bind->text, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(handle, position,
                                   bind->blob.size ? (const void *)bind->blob.data : "",
                                   bind->blob.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(handle, position);
    }
}

static struct error *query_misused(const struct query *query, const char *fault, const char *name)
{
    return error_new(ERROR_IO, "%s: internal error in %s: %s%s", query->connection->name,
                     query->statement->file_name, fault, name);
}

static struct error *query_bind(struct query *query, const struct bind *binds)
{
    const struct statement *statement = query->statement;
    int count = 0;
    for (; binds[count].name; count++) {
        const struct bind *bind = &binds[count];
        int index = name_find(statement->parameters, statement->parameter_count, count, bind->name);
        if (index < 0)
            return query_misused(query, "no parameter ", bind->name);
        query->has_borrowed |= bind->type == SQLITE_TEXT || bind->type == SQLITE_BLOB;
        int code = bind_one(statement->handle, index + 1, bind);
        if (code != SQLITE_OK)
            return connection_error(query->connection, code);
    }
    if (count != statement->parameter_count)
        return query_misused(query, "a parameter is not bound", "");
    return NULL;
}

struct query query_open(struct connection *connection, const struct embedded_file *file,
                        const struct bind *binds)
{
    struct query query = {.connection = connection};
    query.error = statement_get(connection, file, &query.statement);
    if (!query.statement)
        return query;
    if (query.statement->is_open) {
        query.error = query_misused(&query, "opened twice", "");
        query.statement = NULL;
        return query;
    }
    query.statement->is_open = true;
    query.error = query_bind(&query, binds);
    return query;
}

bool query_next(struct query *query)
{
    if (query->error || query->is_done || !query->statement)
        return false;
    int code = sqlite3_step(query->statement->handle);
    if (code == SQLITE_ROW)
        return true;
    query->is_done = true;
    if (code != SQLITE_DONE)
        query->error = connection_error(query->connection, code);
    return false;
}

struct error *query_finish(struct query *query)
{
    struct error *error = query->error;
    if (query->statement) {
        int code = sqlite3_reset(query->statement->handle);
        if (code != SQLITE_OK && !error)
            error = connection_error(query->connection, code);
        /* A reset keeps the binds, and SQLite may read them for as long as it has them. */
        if (query->has_borrowed)
            sqlite3_clear_bindings(query->statement->handle);
        query->statement->is_open = false;
    }
    *query = (struct query){0};
    return error;
}

void query_close(struct query *query)
{
    error_free(query_finish(query));
}

/* An unknown name is an error, and gives some column that exists. */
static int column_find(struct query *query, const char *column)
{
    const struct statement *statement = query->statement;
    int count = statement->column_count;
    int index = name_find(statement->columns, count, count, column);
    if (index < 0 && !query->error)
        query->error = query_misused(query, "no column ", column);
    return MAX(index, 0);
}

bool query_is_null(struct query *query, const char *column)
{
    return sqlite3_column_type(query->statement->handle, column_find(query, column)) == SQLITE_NULL;
}

int64_t query_integer(struct query *query, const char *column)
{
    return sqlite3_column_int64(query->statement->handle, column_find(query, column));
}

void query_integers(struct query *query, int64_t *out)
{
    const struct statement *statement = query->statement;
    for (int i = 0; i < statement->column_count; i++)
        out[i] = sqlite3_column_int64(statement->handle, i);
}

size_t query_count(struct query *query, const char *column)
{
    return (size_t)query_integer(query, column);
}

double query_real(struct query *query, const char *column)
{
    return sqlite3_column_double(query->statement->handle, column_find(query, column));
}

const char *query_text(struct query *query, const char *column)
{
    int index = column_find(query, column);
    bool is_null = sqlite3_column_type(query->statement->handle, index) == SQLITE_NULL;
    const char *text = (const char *)sqlite3_column_text(query->statement->handle, index);
    if (!text && !query->error)
        query->error = is_null ? error_new(ERROR_IO, "%s: damaged: a row lacks its %s",
                                           query->connection->name, column)
                               : connection_error(query->connection, SQLITE_NOMEM);
    return text ? text : "";
}

struct bytes query_blob(struct query *query, const char *column)
{
    int index = column_find(query, column);
    const uint8_t *data = sqlite3_column_blob(query->statement->handle, index);
    int size = sqlite3_column_bytes(query->statement->handle, index);
    return (struct bytes){data, data ? (size_t)size : 0};
}

const char *query_copy(struct query *query, struct arena *arena, const char *column)
{
    return arena_text(arena, query_text(query, column));
}

const char *query_copy_optional(struct query *query, struct arena *arena, const char *column)
{
    return query_is_null(query, column) ? NULL : query_copy(query, arena, column);
}

struct error *query_value(struct connection *connection, const struct embedded_file *file,
                          const struct bind *binds, int64_t *out)
{
    struct query query = query_open(connection, file, binds);
    *out = query_next(&query) ? sqlite3_column_int64(query.statement->handle, 0) : 0;
    while (query_next(&query))
        continue;
    return query_finish(&query);
}

struct error *query_run(struct connection *connection, const struct embedded_file *file,
                        const struct bind *binds)
{
    int64_t unused;
    return query_value(connection, file, binds, &unused);
}
