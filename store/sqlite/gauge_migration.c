#include "store/sqlite/gauge_migration.h"

#include "base/units.h"
#include "store/gauge_packing.h"

#include <math.h>

static void result_pack(sqlite3_context *context, const struct gauge_stats *stats)
{
    SCOPED(buffer_release) struct buffer packed = {0};
    gauge_stats_pack(stats, stats->time_stats.first_unix_ns, &packed);
    sqlite3_result_blob64(context, buffer_text(&packed), packed.size, SQLITE_TRANSIENT);
}

/* pack_reading(the value of gauge 0, that of gauge 1, ...) */
static void pack_reading(sqlite3_context *context, int count, sqlite3_value **values)
{
    double reading[GAUGE_COUNT];
    gauge_reading_clear(reading);
    for (int i = 0; i < MIN(count, GAUGE_COUNT); i++)
        if (sqlite3_value_type(values[i]) != SQLITE_NULL)
            reading[i] = sqlite3_value_double(values[i]);
    struct gauge_stats stats = gauge_stats_at(0, reading, NULL);
    result_pack(context, &stats);
}

/* The arguments of the aggregate pack_rollup(): a row of moments, and then its bucket's columns. */
enum {
    GAUGE,
    COUNT,
    MEAN,
    SQUARES,
    MINIMUM,
    MAXIMUM,
    START,
    FIRST,
    LAST,
    FRESH,
    STALE,
    OFFSET_SUM
};

/* SQLite aligns an aggregate's memory to 8 bytes, so it holds no struct time_stats. */
struct rollup {
    struct gauge_moments of[GAUGE_COUNT];
    int64_t columns[OFFSET_SUM + 1];
};

static void pack_rollup_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct rollup *rollup = sqlite3_aggregate_context(context, sizeof *rollup);
    if (!rollup) {
        sqlite3_result_error_nomem(context);
        return;
    }
    for (int i = 0; i < count; i++)
        rollup->columns[i] = sqlite3_value_int64(values[i]);
    if ((uint64_t)rollup->columns[GAUGE] < GAUGE_COUNT)
        rollup->of[rollup->columns[GAUGE]] = (struct gauge_moments){
            rollup->columns[COUNT], sqlite3_value_double(values[MEAN]),
            sqlite3_value_double(values[SQUARES]), sqlite3_value_double(values[MINIMUM]),
            sqlite3_value_double(values[MAXIMUM])};
}

static void pack_rollup_finish(sqlite3_context *context)
{
    const struct rollup *rollup = sqlite3_aggregate_context(context, 0);
    if (!rollup)
        return;
    const int64_t *columns = rollup->columns;
    struct gauge_stats stats = {0};
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        stats.of[i] = rollup->of[i];
    __int128 start_sum_ms = (__int128)(columns[START] / MILLISECOND_NS) * columns[FRESH];
    gauge_stats_estimate_times(&stats, &(struct time_stats){columns[FIRST], columns[LAST],
                                                            columns[FRESH], columns[STALE],
                                                            start_sum_ms + columns[OFFSET_SUM]});
    result_pack(context, &stats);
}

struct error *gauge_migration_register_functions(struct connection *connection)
{
    int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    int code =
        sqlite3_create_function(connection->handle, "pack_reading", -1, flags, NULL, pack_reading,
                                NULL, NULL)
            ?: sqlite3_create_function(connection->handle, "pack_rollup", OFFSET_SUM + 1, flags,
                                       NULL, NULL, pack_rollup_step, pack_rollup_finish);
    return code == SQLITE_OK ? NULL : connection_error(connection, code);
}
