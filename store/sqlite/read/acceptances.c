#include "store/sqlite/read/acceptances.h"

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
