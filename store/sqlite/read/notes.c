#include "store/sqlite/read/notes.h"

#include "store/sqlite/read/engine_api.h"
#include "store/sqlite/sqlite_store.h"

struct acceptance acceptance_from_row(struct query *query, struct arena *arena)
{
    return (struct acceptance){.service = query_copy(query, arena, "service"),
                               .release = query_copy(query, arena, "release"),
                               .reason = query_copy(query, arena, "reason"),
                               .excuses_leaks = query_integer(query, "excuses_leaks"),
                               .time_unix_ns = query_integer(query, "time_unix_ns")};
}

struct error *sqlite_store_list_acceptances(struct store *store, struct arena *arena,
                                            const char *service, acceptance_list *out)
{
    struct query query =
        DB_QUERY((struct sqlite_store *)store, LIST_ACCEPTANCES, BIND_TEXT("service", service));
    while (query_next(&query))
        VECTOR_PUSH(arena, out, acceptance_from_row(&query, arena));
    return query_finish(&query);
}

struct termination termination_from_row(struct query *query, struct arena *arena)
{
    return (struct termination){.service = query_copy(query, arena, "service"),
                                .instance = query_copy(query, arena, "instance"),
                                .time_unix_ns = query_integer(query, "time_unix_ns"),
                                .has_left_discovery = query_integer(query, "has_left_discovery"),
                                .reason = query_copy(query, arena, "reason"),
                                .exit_code = query_integer(query, "exit_code"),
                                .restart_count = query_integer(query, "restart_count")};
}

struct error *sqlite_store_list_terminations(struct store *store, struct arena *arena,
                                             const struct store_filter *filter,
                                             termination_list *out)
{
    struct query query = DB_QUERY(
        (struct sqlite_store *)store, LIST_TERMINATIONS, BIND_TEXT("service", filter->service),
        BIND_WINDOW(window_of(filter->since_unix_ns, filter->until_unix_ns)));
    while (query_next(&query))
        VECTOR_PUSH(arena, out, termination_from_row(&query, arena));
    return query_finish(&query);
}
