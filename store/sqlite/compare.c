#include "store/compare.h"

#include "embedded/sql_compare.h"
#include "store/sqlite/query.h"

struct cells {
    const struct row_pair *first, *end;
};

struct cells_table {
    sqlite3_vtab base;
    struct cells cells;
};

struct cells_cursor {
    sqlite3_vtab_cursor base;
    const struct row_pair *at, *end;
};

static int cells_connect(sqlite3 *handle, void *cells, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count;
    (void)arguments;
    (void)message;
    int code = sqlite3_declare_vtab(handle, "CREATE TABLE cells(key INT, base REAL, new REAL, "
                                            "base_noise REAL, new_noise REAL, objects REAL)");
    if (code != SQLITE_OK)
        return code;
    struct cells_table *table = memory_allocate(sizeof *table);
    table->cells = *(const struct cells *)cells;
    *out = &table->base;
    return SQLITE_OK;
}

static int cells_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* Saying that the rows come in order of key spares SQLite's sorter. */
static int cells_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    plan->orderByConsumed =
        plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == 0 && !plan->aOrderBy[0].desc;
    return SQLITE_OK;
}

static int cells_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    *out = memory_allocate(sizeof(struct cells_cursor));
    return SQLITE_OK;
}

static int cells_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int cells_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                       sqlite3_value **arguments)
{
    (void)plan;
    (void)plan_text;
    (void)count;
    (void)arguments;
    struct cells_cursor *cursor = (struct cells_cursor *)base;
    const struct cells_table *table = (const struct cells_table *)base->pVtab;
    cursor->at = table->cells.first;
    cursor->end = table->cells.end;
    return SQLITE_OK;
}

static int cells_next(sqlite3_vtab_cursor *cursor)
{
    ((struct cells_cursor *)cursor)->at++;
    return SQLITE_OK;
}

static int cells_are_done(sqlite3_vtab_cursor *base)
{
    const struct cells_cursor *cursor = (const struct cells_cursor *)base;
    return cursor->at == cursor->end;
}

static int cells_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const struct row_pair *cell = ((const struct cells_cursor *)cursor)->at;
    const double *const values[] = {
        NULL, &cell->base, &cell->new, &cell->base_noise, &cell->new_noise, &cell->objects};
    if (column)
        sqlite3_result_double(context, *values[column]);
    else
        sqlite3_result_int64(context, cell->key);
    return SQLITE_OK;
}

static int cells_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    const struct cells_cursor *cursor = (const struct cells_cursor *)base;
    *out = cursor->end - cursor->at;
    return SQLITE_OK;
}

static const sqlite3_module cells_module = {
    .xConnect = cells_connect,
    .xBestIndex = cells_plan,
    .xDisconnect = cells_disconnect,
    .xOpen = cells_open,
    .xClose = cells_close,
    .xFilter = cells_start,
    .xNext = cells_next,
    .xEof = cells_are_done,
    .xColumn = cells_column,
    .xRowid = cells_row_id,
};

struct error *store_compare(const struct row_pair *cells, size_t cell_count, size_t base_count,
                            size_t new_count, struct key_comparison *out)
{
    struct cells source = {cells, cells + cell_count};
    SCOPED(connection_close) struct connection connection = {0};
    TRY(connection_open(&connection, ":memory:", SQLITE_OPEN_READWRITE, "comparing"));
    int code = sqlite3_create_module(connection.handle, "cells", &cells_module, &source);
    if (code != SQLITE_OK)
        return connection_error(&connection, code);
    SCOPED(query_close)
    struct query query = QUERY(&connection, &sql_compare_files[SQL_COMPARE_MOMENTS],
                               BIND_REAL("base_count", (double)MAX(base_count, 1)),
                               BIND_REAL("new_count", (double)MAX(new_count, 1)));
    while (query_next(&query)) {
        struct key_comparison *row = &out[query_count(&query, "key")];
        row->base.mean = query_real(&query, "base");
        row->new.mean = query_real(&query, "new");
        row->base.square = query_real(&query, "base_square");
        row->new.square = query_real(&query, "new_square");
        row->base.noise = query_real(&query, "base_noise");
        row->new.noise = query_real(&query, "new_noise");
        row->delta_objects = query_real(&query, "delta_objects");
    }
    return query_finish(&query);
}
