#include "store/alerts.h"

#include "store/sqlite/sqlite_store.h"

struct error *store_list_alerts(struct store *store, struct arena *arena, alert_record_list *out)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    *out = (alert_record_list){0};
    struct query query = DB_QUERY(db, ALERTS_LIST);
    while (query_next(&query))
        VECTOR_PUSH(arena, out,
                    (struct alert_record){query_copy(&query, arena, "key"),
                                          query_copy(&query, arena, "state"),
                                          query_copy_optional(&query, arena, "document")});
    return query_finish(&query);
}

struct error *store_set_alert(struct store *store, const struct alert_record *record)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    if (!*record->state)
        return DB_RUN(db, ALERT_DELETE, BIND_TEXT("key", record->key));
    return DB_RUN(db, ALERT_SET, BIND_TEXT("key", record->key), BIND_TEXT("state", record->state),
                  BIND_TEXT("document", record->document));
}

struct error *store_add_notification(struct store *store, const char *receiver,
                                     int64_t time_unix_ns, const char *document)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    return DB_RUN(db, NOTIFICATION_ADD, BIND_TEXT("receiver", receiver),
                  BIND_INTEGER("time_unix_ns", time_unix_ns), BIND_TEXT("document", document));
}

struct error *store_list_notifications(struct store *store, struct arena *arena,
                                       const char *receiver, size_t count, notification_list *out,
                                       size_t *out_total)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    *out = (notification_list){0};
    *out_total = 0;
    struct query query = DB_QUERY(db, NOTIFICATIONS_LIST, BIND_TEXT("receiver", receiver),
                                  BIND_INTEGER("count", (int64_t)count));
    while (query_next(&query)) {
        *out_total = query_count(&query, "total");
        VECTOR_PUSH(arena, out,
                    (struct notification){query_integer(&query, "id"),
                                          query_integer(&query, "time_unix_ns"),
                                          query_copy(&query, arena, "document")});
    }
    return query_finish(&query);
}

struct error *store_remove_notifications(struct store *store, const char *receiver, int64_t last_id)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    return DB_RUN(db, NOTIFICATIONS_REMOVE, BIND_TEXT("receiver", receiver),
                  BIND_INTEGER("id", last_id));
}
