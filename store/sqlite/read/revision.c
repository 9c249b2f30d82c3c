#include "store/revision.h"

#include "base/hash.h"
#include "store/sqlite/sqlite_store.h"

static struct error *revision_read(struct sqlite_store *db, struct store_revision *out)
{
    SCOPED(query_close) struct query query = DB_QUERY(db, REVISION);
    TRY(sqlite_store_need_row(db, &query, "meta"));
    out->outline = hash_text(query_text(&query, "outline"), 0);
    out->content = out->outline + (uint64_t)query_integer(&query, "revision");
    return query_finish(&query);
}

struct error *store_read_revision(struct store *store, struct store_revision *out)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY(store_begin_read(store, 0));
    return read_transaction_conclude(store, revision_read(db, out));
}
