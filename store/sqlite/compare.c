#include "store/compare.h"

#include "embedded/sql_compare.h"
#include "store/sqlite/query.h"

struct pairs {
    const struct row_pair *first, *end;
};

struct pairs_table {
    sqlite3_vtab base;
    struct pairs pairs;
};

struct pairs_cursor {
    sqlite3_vtab_cursor base;
    const struct row_pair *at, *end;
};

static int pairs_connect(sqlite3 *handle, void *pairs, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count;
    (void)arguments;
    (void)message;
    int code =
        sqlite3_declare_vtab(handle, "CREATE TABLE process_rows(key INT, base REAL, new REAL, "
                                     "base_noise REAL, new_noise REAL, objects REAL)");
    if (code != SQLITE_OK)
        return code;
    struct pairs_table *table = memory_allocate(sizeof *table);
    table->pairs = *(const struct pairs *)pairs;
    *out = &table->base;
    return SQLITE_OK;
}

static int pairs_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* Saying that the rows come in order of key spares SQLite's sorter. */
static int pairs_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    plan->orderByConsumed =
        plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == 0 && !plan->aOrderBy[0].desc;
    return SQLITE_OK;
}

static int pairs_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    *out = memory_allocate(sizeof(struct pairs_cursor));
    return SQLITE_OK;
}

static int pairs_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int pairs_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                       sqlite3_value **arguments)
{
    (void)plan;
    (void)plan_text;
    (void)count;
    (void)arguments;
    struct pairs_cursor *cursor = (struct pairs_cursor *)base;
    const struct pairs_table *table = (const struct pairs_table *)base->pVtab;
    cursor->at = table->pairs.first;
    cursor->end = table->pairs.end;
    return SQLITE_OK;
}

static int pairs_next(sqlite3_vtab_cursor *cursor)
{
    ((struct pairs_cursor *)cursor)->at++;
    return SQLITE_OK;
}

static int pairs_are_done(sqlite3_vtab_cursor *base)
{
    const struct pairs_cursor *cursor = (const struct pairs_cursor *)base;
    return cursor->at == cursor->end;
}

static int pairs_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const struct row_pair *pair = ((const struct pairs_cursor *)cursor)->at;
    const double *const values[] = {
        NULL, &pair->base, &pair->new, &pair->base_noise, &pair->new_noise, &pair->objects};
    if (column)
        sqlite3_result_double(context, *values[column]);
    else
        sqlite3_result_int64(context, pair->key);
    return SQLITE_OK;
}

static int pairs_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    const struct pairs_cursor *cursor = (const struct pairs_cursor *)base;
    *out = cursor->end - cursor->at;
    return SQLITE_OK;
}

static const sqlite3_module pairs_module = {
    .xConnect = pairs_connect,
    .xBestIndex = pairs_plan,
    .xDisconnect = pairs_disconnect,
    .xOpen = pairs_open,
    .xClose = pairs_close,
    .xFilter = pairs_start,
    .xNext = pairs_next,
    .xEof = pairs_are_done,
    .xColumn = pairs_column,
    .xRowid = pairs_row_id,
};

struct error *store_compare(const struct row_pair *pairs, size_t pair_count, size_t base_count,
                            size_t new_count, struct key_comparison *out, uint32_t *order,
                            size_t *out_count)
{
    struct pairs source = {pairs, pairs + pair_count};
    SCOPED(connection_close) struct connection connection = {0};
    TRY(connection_open(&connection, ":memory:", SQLITE_OPEN_READWRITE, "comparing"));
    int code = sqlite3_create_module(connection.handle, "process_rows", &pairs_module, &source);
    if (code != SQLITE_OK)
        return connection_error(&connection, code);
    SCOPED(query_close)
    struct query query = QUERY(&connection, &sql_compare_files[SQL_COMPARE_SIDES],
                               BIND_REAL("base_count", (double)MAX(base_count, 1)),
                               BIND_REAL("new_count", (double)MAX(new_count, 1)));
    for (*out_count = 0; query_next(&query); ++*out_count) {
        order[*out_count] = (uint32_t)query_count(&query, "key");
        struct key_comparison *row = &out[order[*out_count]];
        row->delta = query_real(&query, "delta");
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
