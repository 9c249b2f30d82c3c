#include "store/sqlite/gauge_samples.h"

#include <math.h>

/* A new gauge needs a migration that adds its column. */
static const char *const columns[] = {
    [GAUGE_LIVE_HEAP_BYTES] = "live_heap_bytes",
    [GAUGE_NEXT_GC_BYTES] = "next_gc_bytes",
    [GAUGE_GOGC_PERCENT] = "gogc_percent",
    [GAUGE_MEMORY_LIMIT_BYTES] = "memory_limit_bytes",
    [GAUGE_RSS_BYTES] = "rss_bytes",
    [GAUGE_GOROUTINES] = "goroutines",
    [GAUGE_GC_PAUSE_COUNT] = "gc_pause_count",
    [GAUGE_GC_PAUSE_SECONDS] = "gc_pause_seconds",
    [GAUGE_GC_PAUSE_MAX_SECONDS] = "gc_pause_max_seconds",
    [GAUGE_SCHEDULER_WAIT_COUNT] = "scheduler_wait_count",
    [GAUGE_SCHEDULER_WAIT_SECONDS] = "scheduler_wait_seconds",
    [GAUGE_SCHEDULER_WAIT_MAX_SECONDS] = "scheduler_wait_max_seconds",
};
_Static_assert(COUNT_OF(columns) == GAUGE_COUNT, "every gauge has a column");

/* Far past any real reading, and low enough that no sum of squares is infinite. */
#define MAX_READING 1e100

struct error *gauge_samples_put(struct sqlite_store *db, int64_t snapshot, const double *gauges)
{
    struct bind binds[GAUGE_COUNT + 2] = {BIND_INTEGER("snapshot", snapshot)};
    bool has_any = false;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        bool is_read = fabs(gauges[i]) < MAX_READING;
        binds[1 + i] = is_read ? BIND_REAL(columns[i], gauges[i]) : BIND_TEXT(columns[i], NULL);
        has_any |= is_read;
    }
    return has_any ? query_run(&db->connection, DB_FILE(READING_ADD), binds) : NULL;
}

struct error *gauge_stats_add_snapshot(struct sqlite_store *db, struct gauge_stats *gauge_stats,
                                       int64_t snapshot)
{
    struct query query = DB_QUERY(db, READING_GET, BIND_INTEGER("snapshot", snapshot));
    bool has_row = query_next(&query);
    for (size_t i = 0; has_row && i < GAUGE_COUNT; i++) {
        if (query_is_null(&query, columns[i]))
            continue;
        double value = query_real(&query, columns[i]);
        gauge_moments_add(&gauge_stats->of[i], &(struct gauge_moments){1, value, 0, value, value});
    }
    return query_finish(&query);
}

struct error *gauge_stats_add_bucket(struct sqlite_store *db, struct gauge_stats *gauge_stats,
                                     int64_t bucket)
{
    struct query query = DB_QUERY(db, READING_ROLLUPS, BIND_INTEGER("bucket", bucket));
    while (query_next(&query)) {
        size_t gauge = query_count(&query, "gauge");
        struct gauge_moments moments = {query_integer(&query, "count"), query_real(&query, "mean"),
                                        query_real(&query, "squares"),
                                        query_real(&query, "minimum"),
                                        query_real(&query, "maximum")};
        if (gauge < GAUGE_COUNT)
            gauge_moments_add(&gauge_stats->of[gauge], &moments);
    }
    return query_finish(&query);
}

struct error *gauge_stats_write(struct sqlite_store *db, const struct gauge_stats *gauge_stats,
                                int64_t bucket)
{
    TRY(DB_RUN(db, READING_ROLLUPS_DELETE, BIND_INTEGER("bucket", bucket)));
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        const struct gauge_moments *moments = &gauge_stats->of[i];
        if (moments->count)
            TRY(DB_RUN(db, READING_ROLLUP_ADD, BIND_INTEGER("bucket", bucket),
                       BIND_INTEGER("gauge", i), BIND_INTEGER("count", moments->count),
                       BIND_REAL("mean", moments->mean), BIND_REAL("squares", moments->squares),
                       BIND_REAL("minimum", moments->minimum),
                       BIND_REAL("maximum", moments->maximum)));
    }
    return NULL;
}
