#include "diff/side/sampling.h"

#include "base/units.h"

/* What is left of the course of a process that is too large for its snapshots to come one by one.
 */
enum { COURSE_OBSERVATION_COUNT = 8 };

/* Time is counted in rows too, of which this many may be added up for each that may be kept. */
enum { WORK_PER_ROW = 2 };

/* Replaying a process's snapshots takes about this many times the rows of one, and a row of a
 * rollup this many times as long as theirs. */
enum { REPLAY_FACTOR = 3, ROLLUP_FACTOR = 3 };

static void ranges_thin(struct series_range *ranges, size_t *count, size_t wanted)
{
    size_t kept = MIN(*count, wanted);
    for (size_t i = 0; i < kept; i++)
        ranges[i] = ranges[(2 * i + 1) * *count / (2 * kept)];
    *count = kept;
}

static int64_t range_length_ns(const struct series_range *range)
{
    return range->snapshot ? 0 : range->until_unix_ns - range->since_unix_ns;
}

/* Its share of the series' fresh snapshots, going by time. */
static size_t range_snapshot_count(const struct series_range *range)
{
    const struct series *series = range->series;
    double life_ns = (double)(series->last_unix_ns - series->first_unix_ns + 1);
    return 1 + (size_t)((double)(series->snapshot_count - series->stale_count) *
                        (double)range_length_ns(range) / life_ns);
}

struct size {
    size_t row_count, observation_count;
};

static struct error *range_measure(struct store *store, struct series_range range,
                                   struct read_plan plan, struct size *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct dataset probe = {0};
    plan.only_measures = true;
    TRY(store_read(store, &scratch, &range, 1, &plan, &probe));
    *out = (struct size){1, probe.series_data[0].observation_count};
    for (size_t i = 0; i < out->observation_count; i++)
        out->row_count += probe.series_data[0].observations[i].row_count;
    return NULL;
}

struct sampling {
    struct store *store;
    struct read_budget budget;
    struct read_plan plan;
    const struct series_range *ranges;
    size_t count;
    struct series_range largest; /* the process that was seen most has met the most sites */
    size_t site_count;           /* of its last snapshot */
};

static bool is_too_short_for_rollups(const struct sampling *sampling)
{
    return range_length_ns(&sampling->largest) < 4 * HOUR_NS;
}

/* The rows of all the snapshots that would be read one by one, as a multiple of one's. */
static size_t count_raw_snapshots(const struct sampling *sampling)
{
    size_t count = 0;
    for (size_t i = 0; i < sampling->count; i++)
        count += MIN(range_snapshot_count(&sampling->ranges[i]), STORE_RAW_SNAPSHOT_COUNT);
    return count;
}

static struct error *measure_snapshot(struct sampling *sampling, int64_t time_unix_ns)
{
    struct series_range one = sampling->largest;
    struct size size;
    one.since_unix_ns = one.until_unix_ns = time_unix_ns;
    TRY(range_measure(sampling->store, one, sampling->plan, &size));
    sampling->site_count = size.row_count;
    return NULL;
}

/* A process meets more sites as it ages, but reading a late snapshot costs as much as reading all
 * before it. So of a short range the first is tried, and that settles all but a close case. */
static struct error *measure_sites(struct sampling *sampling, struct measured_snapshot *measured)
{
    enum { MOST_GROWTH = 8 };
    const struct series_range *range = &sampling->largest;
    sampling->site_count = measured->row_count;
    if (measured->series == range->series->id && measured->time_unix_ns == range->until_unix_ns)
        return NULL;
    bool is_settled = false;
    if (is_too_short_for_rollups(sampling)) {
        TRY(measure_snapshot(sampling, range->since_unix_ns));
        size_t row_count = sampling->site_count * count_raw_snapshots(sampling);
        is_settled = row_count > sampling->budget.row_count ||
                     row_count * MOST_GROWTH <= sampling->budget.row_count;
    }
    if (!is_settled)
        TRY(measure_snapshot(sampling, range->until_unix_ns));
    *measured =
        (struct measured_snapshot){range->series->id, range->until_unix_ns, sampling->site_count};
    return NULL;
}

static size_t raw_count_of(const struct read_plan *plan)
{
    return plan->raw_count ?: STORE_RAW_SNAPSHOT_COUNT;
}

/* How many of the processes the budget is enough for, if one that is not read raw is that large. */
static size_t count_affordable(const struct sampling *sampling, struct size sums)
{
    size_t row_count = 1, work = 0;
    for (size_t i = 0; i < sampling->count; i++) {
        const struct series_range *range = &sampling->ranges[i];
        if (range_snapshot_count(range) <= raw_count_of(&sampling->plan)) {
            row_count += range_snapshot_count(range) * sampling->site_count;
            continue;
        }
        row_count += sums.row_count;
        work += REPLAY_FACTOR * sampling->site_count;
        if (!sampling->plan.wants_counters)
            work += ROLLUP_FACTOR * sums.row_count / sums.observation_count *
                    store_count_rollups(&sampling->plan, range_length_ns(range));
    }
    double share = (double)sampling->budget.row_count / (double)MAX(row_count, work / WORK_PER_ROW);
    return MAX((size_t)(MIN(share, 1) * (double)sampling->count),
               sampling->budget.least_process_count);
}

static void limit_detail(struct sampling *sampling)
{
    struct read_plan *plan = &sampling->plan;
    size_t affordable_count = sampling->budget.row_count / sampling->site_count;
    if (count_raw_snapshots(sampling) <= affordable_count)
        return;
    plan->raw_count = MAX(MIN(affordable_count / sampling->count, STORE_RAW_SNAPSHOT_COUNT),
                          plan->observation_count + 1);
    /* While a range is too short for rollups, more sums cost hardly more time. */
    if (!plan->wants_counters && is_too_short_for_rollups(sampling))
        plan->observation_count = MAX(plan->observation_count, COURSE_OBSERVATION_COUNT);
}

static struct error *limit_processes(struct sampling *sampling, size_t least_observation_count,
                                     size_t *out)
{
    /* A sum has a row for every site at most, and none at least. That often settles it. */
    size_t observation_count = sampling->plan.observation_count + sampling->plan.wants_counters;
    struct size sums = {observation_count * sampling->site_count, MAX(observation_count, 1)};
    *out = count_affordable(sampling, sums);
    if (sampling->plan.wants_counters || *out >= count_affordable(sampling, (struct size){0, 1}))
        return NULL;
    TRY(range_measure(sampling->store, sampling->largest, sampling->plan, &sums));
    *out = count_affordable(sampling, sums);
    if (*out < sampling->count && least_observation_count < observation_count) {
        sampling->plan.observation_count = least_observation_count;
        *out = count_affordable(
            sampling, (struct size){sums.row_count * least_observation_count / observation_count,
                                    least_observation_count});
    }
    return NULL;
}

struct error *sampling_fit(struct store *store, struct read_budget budget,
                           struct measured_snapshot *measured, struct read_plan *plan,
                           struct series_range *ranges, size_t *count)
{
    ranges_thin(ranges, count, budget.process_count);
    struct sampling sampling = {store, budget, *plan, ranges, *count, ranges[0]};
    for (size_t i = 1; i < *count; i++)
        if (range_snapshot_count(&ranges[i]) > range_snapshot_count(&sampling.largest))
            sampling.largest = ranges[i];
    if (*count <= budget.least_process_count &&
        range_snapshot_count(&sampling.largest) <= plan->observation_count + 1)
        return NULL;
    size_t wanted_count;
    TRY(measure_sites(&sampling, measured));
    limit_detail(&sampling);
    TRY(limit_processes(&sampling, MAX(plan->observation_count, 1), &wanted_count));
    ranges_thin(ranges, count, wanted_count);
    *plan = sampling.plan;
    return NULL;
}
