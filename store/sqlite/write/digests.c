#include "store/digests.h"

#include "store/sqlite/sqlite_store.h"
#include "store/write.h"

struct error *store_list_digests(struct store *store, struct arena *arena, const char *service,
                                 digest_list *out)
{
    *out = (digest_list){0};
    if (store->engine != &sqlite_engine)
        return NULL;
    struct query query =
        DB_QUERY((struct sqlite_store *)store, DIGESTS_LIST, BIND_TEXT("service", service));
    while (query_next(&query)) {
        struct bytes content = query_blob(&query, "content");
        content.data = arena_copy(arena, content.data, content.size);
        VECTOR_PUSH(arena, out,
                    (struct digest){query_copy(&query, arena, "name"),
                                    (uint64_t)query_integer(&query, "key"), content});
    }
    return query_finish(&query);
}

static struct error *digests_write(struct sqlite_store *db, const char *service,
                                   const digest_list *digests)
{
    for (size_t i = 0; i < digests->count; i++)
        TRY(DB_RUN(db, DIGEST_SET, BIND_INTEGER("key", digests->items[i].key),
                   BIND_BLOB("content", digests->items[i].content), BIND_TEXT("service", service),
                   BIND_TEXT("release", digests->items[i].release)));
    return NULL;
}

struct error *store_put_digests(struct store *store, const char *service,
                                const digest_list *digests)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY(store_begin(store));
    return write_transaction_end(db, digests_write(db, service, digests));
}
