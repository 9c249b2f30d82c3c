#include "store/sqlite/write/pins.h"

#include "base/units.h"
#include "store/maintenance.h"

enum { PINNED_FRESH_COUNT = 3 };

struct error *process_unpin(struct sqlite_store *db, int64_t id)
{
    return DB_RUN(db, PROCESS_UNPIN, BIND_INTEGER("process", id));
}

struct error *process_pin(struct sqlite_store *db, int64_t id)
{
    TRY(process_unpin(db, id));
    SCOPED(arena_release) struct arena arena = {0};
    id_list ids = {0};
    TRY(DB_IDS(db, &arena, PROCESS_SERIES, &ids, BIND_INTEGER("process", id)));
    for (size_t i = 0; i < ids.count; i++) {
        struct series_record series;
        TRY(series_load(db, &arena, ids.items[i], &series));
        TRY(DB_RUN(db, SERIES_PIN, BIND_SERIES_WINDOW(&series, ALL_TIME),
                   BIND_INTEGER("fresh_count", PINNED_FRESH_COUNT)));
        write_transaction_note_due(db, series.id);
    }
    return DB_RUN(db, PROCESS_TOUCH, BIND_INTEGER("revision", db->transaction.revision),
                  BIND_INTEGER("id", id));
}

struct error *store_pin_last(struct store *store, const char *service, const char *instance)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    int64_t process;
    TRY(DB_VALUE(db, PROCESS_NEWEST, &process, BIND_TEXT("service", service),
                 BIND_TEXT("name", instance), BIND_INTEGER("before_unix_ns", INT64_MAX)));
    return process ? process_pin(db, process) : NULL;
}

struct error *pushers_pin_ended(struct sqlite_store *db, const struct origin *origin)
{
    return DB_EACH(db, PROCESSES_REPLACED, process_pin, BIND_TEXT("service", origin->service),
                   BIND_TEXT("name", origin->instance));
}

struct error *store_pin_silent(struct store *store, int64_t now_unix_ns)
{
    /* Pushes carry their sender's time, and may be retried for a while. */
    static const int64_t slack_ns = 2 * MINUTE_NS;
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY(store_begin(store));
    return write_transaction_end(db, DB_EACH(db, PROCESSES_SILENT, process_pin,
                                             BIND_INTEGER("now_unix_ns", now_unix_ns),
                                             BIND_INTEGER("slack_ns", slack_ns)));
}
