/* Reads how each target answers, and the gaps that it left. */
#include "store/sqlite/read/engine_api.h"
#include "store/sqlite/sqlite_store.h"

struct error *sqlite_store_list_targets(struct store *store, struct arena *arena, target_list *out)
{
    struct query query = DB_QUERY((struct sqlite_store *)store, LIST_TARGETS);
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
            .left_unix_ns = query_integer(&query, "left_unix_ns"),
            .config_path = query_copy_optional(&query, arena, "config_path"),
            .component = query_copy_optional(&query, arena, "component"),
        };
        VECTOR_PUSH(arena, out, target);
    }
    return query_finish(&query);
}

struct error *sqlite_store_list_gaps(struct store *store, struct arena *arena,
                                     const struct store_filter *filter, size_t newest_count,
                                     gap_list *out)
{
    struct query query =
        DB_QUERY((struct sqlite_store *)store, LIST_GAPS, BIND_TEXT("service", filter->service),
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
