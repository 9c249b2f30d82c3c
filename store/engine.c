/* Finds a store, picks its engine, and passes each question on, within a read transaction. */
#include "store/engine.h"
#include "base/allowance_check.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

#define SYSTEM_HOME "/var/lib/pprof-diff"
#define SYSTEM_STORE SYSTEM_HOME "/history.db"

/* NULL for a user without a home, and for the system service's. The XDG rules say to ignore a
 * relative path. */
static const char *user_store(struct arena *arena)
{
    const char *data = getenv("XDG_DATA_HOME");
    if (data && *data == '/')
        return arena_printf(arena, "%s/pprof-diff/history.db", data);
    const char *home = getenv("HOME");
    if (text_is_empty(home) || text_equal(home, SYSTEM_HOME))
        return NULL;
    return arena_printf(arena, "%s/.local/share/pprof-diff/history.db", home);
}

const char *store_locate(struct arena *arena, const char *given)
{
    if (given)
        return given;
    const char *chosen = getenv("PPROF_DIFF_DB");
    if (!text_is_empty(chosen))
        return arena_text(arena, chosen);
    const char *own = user_store(arena);
    return own && (file_exists(own) || !file_exists(SYSTEM_STORE)) ? own : SYSTEM_STORE;
}

/* Whether the user's store was chosen only because the system service's cannot be seen. */
static bool is_kept_from_system_store(const char *location)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char *own = user_store(&arena);
    return own && text_equal(location, own) && eaccess(SYSTEM_STORE, F_OK) != 0 && errno == EACCES;
}

bool store_is_cluster(const char *location)
{
    return text_starts_with(location, "clickhouse://") ||
           text_starts_with(location, "clickhouses://");
}

struct error *store_open(const char *location, enum store_access access, struct store **out)
{
    if (!*location)
        return error_new(ERROR_USAGE, "the path of the store is empty");
    const char *scheme_end = strstr(location, "://");
    if (store_is_cluster(location))
        return clickhouse_store_open(location, access, out);
    if (scheme_end)
        return error_new(ERROR_UNSUPPORTED, "a store cannot be a %.*s:// URL",
                         (int)(scheme_end - location), location);
    struct error *error = sqlite_store_open(location, access, out);
    if (error && error->kind == ERROR_NOT_FOUND && is_kept_from_system_store(location))
        return error_wrap(error, "reading %s needs the group pprof-diff", SYSTEM_STORE);
    return error;
}

void store_close(struct store **store)
{
    if (*store)
        (*store)->engine->close(*store);
    *store = NULL;
}

const char *release_source_name(enum release_source source)
{
    static const char *const names[] = {"label", "mark",     "endpoint",   "build_info",
                                        "pod",   "build ID", "fingerprint"};
    return (size_t)source < COUNT_OF(names) ? names[source] : "unknown";
}

struct error *store_begin_read(struct store *store, int64_t deadline_monotonic_ns)
{
    TRY(allowance_check());
    return store->engine->begin_read(store, deadline_monotonic_ns);
}

void store_end_read(struct store *store)
{
    store->engine->end_read(store);
}

struct error *read_transaction_conclude(struct store *store, struct error *error)
{
    error = store->engine->conclude(store, error);
    store_end_read(store);
    return error;
}

#define ASK(store, question, ...) \
    (store_begin_read(store, 0)   \
         ?: read_transaction_conclude(store, (store)->engine->question(store, __VA_ARGS__)))

struct error *store_list_services(struct store *store, struct arena *arena, service_list *out)
{
    *out = (service_list){0};
    return ASK(store, list_services, arena, out);
}

struct error *store_list_releases(struct store *store, struct arena *arena, const char *service,
                                  release_list *out)
{
    *out = (release_list){0};
    return ASK(store, list_releases, arena, service, out);
}

struct error *store_list_snapshots(struct store *store, struct arena *arena,
                                   const struct snapshot_query *query, snapshot_list *out)
{
    *out = (snapshot_list){0};
    return ASK(store, list_snapshots, arena, query, out);
}

struct error *store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                  struct profile **out)
{
    return ASK(store, read_snapshot, arena, id, out);
}

struct error *store_list_series(struct store *store, struct arena *arena,
                                const struct store_filter *filter, series_list *out)
{
    *out = (series_list){0};
    return ASK(store, list_series, arena, filter, out);
}

struct error *store_read(struct store *store, struct arena *arena,
                         const struct series_range *ranges, size_t range_count,
                         const struct read_plan *plan, struct dataset *out)
{
    *out = (struct dataset){0};
    return ASK(store, read, arena, ranges, range_count, plan, out);
}

struct error *store_list_acceptances(struct store *store, struct arena *arena, const char *service,
                                     acceptance_list *out)
{
    *out = (acceptance_list){0};
    return ASK(store, list_acceptances, arena, service, out);
}

struct error *store_list_targets(struct store *store, struct arena *arena, target_list *out)
{
    *out = (target_list){0};
    return ASK(store, list_targets, arena, out);
}

struct error *store_list_gaps(struct store *store, struct arena *arena,
                              const struct store_filter *filter, size_t newest_count, gap_list *out)
{
    *out = (gap_list){0};
    return ASK(store, list_gaps, arena, filter, newest_count, out);
}

struct error *store_list_terminations(struct store *store, struct arena *arena,
                                      const struct store_filter *filter, termination_list *out)
{
    *out = (termination_list){0};
    return ASK(store, list_terminations, arena, filter, out);
}

struct error *store_describe(struct store *store, struct arena *arena, struct store_info *out)
{
    return ASK(store, describe, arena, out);
}
