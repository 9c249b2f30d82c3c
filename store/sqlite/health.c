/* The collector's own records: how each target answers, the gaps that it left, and alerts. */
#include "store/sqlite/database.h"
#include "store/sqlite/questions.h"
#include "store/write.h"

#define BIND_TARGET(outcome)                                                              \
    BIND_TEXT("service", (outcome)->service), BIND_TEXT("instance", (outcome)->instance), \
        BIND_TEXT("kind", (outcome)->kind), BIND_INTEGER("time_unix_ns", (outcome)->time_unix_ns)

struct error *store_note_scrape(struct store *store, const struct scrape_outcome *outcome)
{
    struct database *db;
    TRY(database_in_batch(store, &db));
    const char *url = outcome->url ? outcome->url : "";
    if (!outcome->error)
        return DB_RUN(db, TARGET_SUCCEEDED, BIND_TARGET(outcome), BIND_TEXT("url", url));
    TRY(DB_RUN(db, GAP_EXTEND, BIND_TARGET(outcome), BIND_TEXT("cause", outcome->error)));
    bool is_extended = sqlite3_changes(db->connection.handle) > 0;
    TRY(DB_RUN(db, TARGET_FAILED, BIND_TARGET(outcome), BIND_TEXT("url", url),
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
    struct database *db;
    TRY(database_in_batch(store, &db));
    return DB_RUN(db, GAP_ADD, BIND_TEXT("service", gap->service),
                  BIND_TEXT("instance", gap->instance), BIND_TEXT("kind", gap->kind),
                  BIND_TEXT("cause", gap->cause), BIND_INTEGER("first_unix_ns", gap->first_unix_ns),
                  BIND_INTEGER("last_unix_ns", gap->last_unix_ns),
                  BIND_INTEGER("scrape_count", gap->scrape_count));
}

struct error *database_list_targets(struct store *store, struct arena *arena, target_list *out)
{
    struct query query = DB_QUERY((struct database *)store, LIST_TARGETS);
    while (query_next(&query)) {
        struct target_info target = {
            .service = query_copy(&query, arena, "service"),
            .instance = query_copy(&query, arena, "instance"),
            .kind = query_copy(&query, arena, "kind"),
            .url = query_copy(&query, arena, "url"),
            .last_success_unix_ns = query_integer(&query, "last_success_unix_ns"),
            .last_error_unix_ns = query_integer(&query, "last_error_unix_ns"),
            .last_error = query_copy_optional(&query, arena, "last_error"),
            .success_count = query_count(&query, "success_count"),
            .error_count = query_count(&query, "error_count"),
            .failing_count = query_count(&query, "failing_count"),
        };
        VECTOR_PUSH(arena, out, target);
    }
    return query_finish(&query);
}

struct error *database_list_gaps(struct store *store, struct arena *arena,
                                 const struct store_filter *filter, size_t newest_count,
                                 gap_list *out)
{
    struct query query =
        DB_QUERY((struct database *)store, LIST_GAPS, BIND_TEXT("service", filter->service),
                 BIND_TEXT("kind", filter->kind),
                 BIND_WINDOW(window_of(filter->since_unix_ns, filter->until_unix_ns)),
                 BIND_INTEGER("newest_count", newest_count ? (int64_t)newest_count : -1));
    while (query_next(&query)) {
        struct gap_info gap = {
            .service = query_copy(&query, arena, "service"),
            .instance = query_copy(&query, arena, "instance"),
            .kind = query_copy(&query, arena, "kind"),
            .cause = query_copy(&query, arena, "cause"),
            .first_unix_ns = query_integer(&query, "first_unix_ns"),
            .last_unix_ns = query_integer(&query, "last_unix_ns"),
            .scrape_count = query_count(&query, "scrape_count"),
        };
        VECTOR_PUSH(arena, out, gap);
    }
    return query_finish(&query);
}

struct error *store_get_alert(struct store *store, struct arena *arena, const char *key,
                              const char **out)
{
    struct database *db;
    TRY(database_of(store, &db));
    struct query query = DB_QUERY(db, ALERT_GET, BIND_TEXT("key", key));
    *out = query_next(&query) ? query_copy(&query, arena, "state") : "";
    return query_finish(&query);
}

struct error *store_set_alert(struct store *store, const char *key, const char *state)
{
    struct database *db;
    TRY(database_in_batch(store, &db));
    if (!*state)
        return DB_RUN(db, ALERT_DELETE, BIND_TEXT("key", key));
    return DB_RUN(db, ALERT_SET, BIND_TEXT("key", key), BIND_TEXT("state", state));
}
