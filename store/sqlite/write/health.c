/* The collector's own records: how each target answers, the gaps that it left, and how it ended. */
#include "store/sqlite/sqlite_store.h"
#include "store/write.h"

#define BIND_TARGET(outcome)                                                              \
    BIND_TEXT("service", (outcome)->service), BIND_TEXT("instance", (outcome)->instance), \
        BIND_TEXT("kind", (outcome)->kind), BIND_INTEGER("time_unix_ns", (outcome)->time_unix_ns)

struct error *store_note_scrape(struct store *store, const struct scrape_outcome *outcome)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    struct bind url = BIND_TEXT("url", outcome->url ? outcome->url : "");
    struct bind config = BIND_TEXT("config_path", outcome->config_path);
    struct bind component = BIND_TEXT("component", outcome->component);
    if (!outcome->error)
        return DB_RUN(db, TARGET_SUCCEEDED, BIND_TARGET(outcome), url, config, component);
    TRY(DB_RUN(db, GAP_EXTEND, BIND_TARGET(outcome), BIND_TEXT("cause", outcome->error)));
    bool is_extended = sqlite3_changes(db->connection.handle) > 0;
    TRY(DB_RUN(db, TARGET_FAILED, BIND_TARGET(outcome), url, config, component,
               BIND_TEXT("cause", outcome->error)));
    if (is_extended)
        return NULL;
    struct gap_info gap = {outcome->service, outcome->instance,     outcome->kind,
                           outcome->error,   outcome->time_unix_ns, outcome->time_unix_ns,
                           .scrape_count = 1};
    return store_note_gap(store, &gap);
}

struct error *store_note_gap(struct store *store, const struct gap_info *gap)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    return DB_RUN(db, GAP_ADD, BIND_TEXT("service", gap->service),
                  BIND_TEXT("instance", gap->instance), BIND_TEXT("kind", gap->kind),
                  BIND_TEXT("cause", gap->cause), BIND_INTEGER("first_unix_ns", gap->first_unix_ns),
                  BIND_INTEGER("last_unix_ns", gap->last_unix_ns),
                  BIND_INTEGER("scrape_count", gap->scrape_count));
}

struct error *store_note_termination(struct store *store, const struct termination *termination)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    return DB_RUN(db, TERMINATION_ADD, BIND_TEXT("service", termination->service),
                  BIND_TEXT("instance", termination->instance),
                  BIND_INTEGER("time_unix_ns", termination->time_unix_ns),
                  BIND_INTEGER("has_left_discovery", termination->has_left_discovery),
                  BIND_TEXT("reason", termination->reason),
                  BIND_INTEGER("exit_code", termination->exit_code),
                  BIND_INTEGER("restart_count", termination->restart_count),
                  BIND_INTEGER("revision", db->transaction.revision));
}

struct error *store_note_departure(struct store *store, const struct departure *departure)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    TRY(DB_RUN(db, TARGET_LEFT, BIND_TARGET(departure)));
    if (departure->kind || !sqlite3_changes(db->connection.handle))
        return NULL;
    TRY(store_note_termination(store, &(struct termination){departure->service, departure->instance,
                                                            departure->time_unix_ns, true, ""}));
    return store_pin_last(store, departure->service, departure->instance);
}
