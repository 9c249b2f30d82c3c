#include "diff/stats/quantity.h"

#include "diff/stats/live_heap.h"

#include <math.h>

const struct quantity_info quantities[QUANTITY_COUNT] = {
    [QUANTITY_LIVE_HEAP] = {"live heap", "bytes", GAUGE_LIVE_HEAP_BYTES, 1, 0.03},
    [QUANTITY_DERIVED_HEAP] = {"live heap", "bytes", GAUGE_NEXT_GC_BYTES, 1, 0.03},
    [QUANTITY_ALLOCATION] = {"allocation", "bytes/second", GAUGE_ALLOCATED_BYTES, 1, 0.05},
    [QUANTITY_CPU] = {"CPU time", "nanoseconds/second", GAUGE_CPU_SECONDS, 1e9, 0.06},
    [QUANTITY_GOROUTINES] = {"goroutines", "count", GAUGE_GOROUTINES, 1, 0.10},
    [QUANTITY_RSS] = {"RSS", "bytes", GAUGE_RSS_BYTES, 1, 0.06},
    [QUANTITY_ANONYMOUS_RSS] = {"anonymous RSS", "bytes", GAUGE_RSS_ANON_BYTES, 1, 0.06},
    [QUANTITY_REQUESTS] = {"requests", "count/second", GAUGE_REQUESTS, 1, 0},
};

/* A level at a point, or a rate since the point before. */
struct sample {
    double value, traffic, weight;
    size_t reading_count;
};
typedef VECTOR(struct sample) sample_list;

static double seconds_between(const struct gauge_point *earlier, const struct gauge_point *later)
{
    return (double)(later->time_unix_ns - earlier->time_unix_ns) / 1e9;
}

/* NAN across a counter that was reset. */
static double rate_until(const gauge_point_list *points, size_t index, enum gauge gauge)
{
    if (!index)
        return NAN;
    const struct gauge_point *point = &points->items[index];
    double growth = point->of[gauge] - point[-1].of[gauge],
           seconds = seconds_between(point - 1, point);
    return growth >= 0 && seconds > 0 ? growth / seconds : NAN;
}

static struct sample sample_at(const gauge_point_list *points, size_t index, enum quantity quantity,
                               const char **refusal)
{
    const struct gauge_point *point = &points->items[index];
    enum gauge gauge = quantities[quantity].gauge;
    struct sample sample = {point->of[gauge], rate_until(points, index, GAUGE_REQUESTS),
                            (double)point->reading_count, point->reading_count};
    if (gauge_table[gauge].is_counter) {
        sample.value = rate_until(points, index, gauge);
        sample.weight = index ? seconds_between(point - 1, point) : 0;
    } else if (point->reading_count > 1 && index + 1 < points->count) {
        /* A mean of readings stands between two intervals, and a single one at the end of its own.
         */
        sample.traffic = (sample.traffic + rate_until(points, index + 1, GAUGE_REQUESTS)) / 2;
    }
    /* A page prints 0 for what its platform cannot measure. */
    if (quantity != QUANTITY_REQUESTS && point->of[gauge] <= 0)
        sample.value = NAN;
    if (quantity == QUANTITY_DERIVED_HEAP && !isnan(sample.value))
        *refusal = live_heap_derive(point->of, &sample.value) ?: *refusal;
    sample.value *= quantities[quantity].scale;
    return sample;
}

static void add_changes(const sample_list *samples, struct slope_sums *sums)
{
    for (size_t i = 1; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        double x = sample->traffic - sample[-1].traffic, y = sample->value - sample[-1].value;
        if (!isnan(x))
            slope_sums_add(sums, &(struct slope_sums){x * x, x * y, y * y, 1,
                                                      sample->traffic * sample->traffic});
    }
}

static struct sample mean_of(const struct sample *samples, size_t count)
{
    struct sample mean = {0};
    double traffic_weight = 0;
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        mean.value += sample->value * sample->weight;
        mean.traffic += isnan(sample->traffic) ? 0 : sample->traffic * sample->weight;
        mean.reading_count += sample->reading_count;
        mean.weight += sample->weight;
        traffic_weight += isnan(sample->traffic) ? 0 : sample->weight;
    }
    mean.value /= mean.weight;
    mean.traffic = traffic_weight > 0 ? mean.traffic / traffic_weight : NAN;
    return mean;
}

static struct scatter scatter_of(const struct sample *samples, size_t count, struct sample mean)
{
    struct scatter scatter = {.count = count};
    for (const struct sample *sample = samples; count > 1 && sample < samples + count; sample++) {
        double share = sample->weight / mean.weight * (double)count / (double)(count - 1);
        double x = isnan(sample->traffic) ? 0 : sample->traffic - mean.traffic,
               y = sample->value - mean.value;
        scatter.variance += share * y * y;
        scatter.traffic_variance += share * x * x;
        scatter.covariance += share * x * y;
    }
    return scatter;
}

static struct process_quantity summarize(const sample_list *samples)
{
    enum { BATCH_COUNT = 5, FEWEST_IN_BATCH = 3 };
    struct sample mean = mean_of(samples->items, samples->count), batches[BATCH_COUNT];
    size_t batch_count = samples->count >= BATCH_COUNT * FEWEST_IN_BATCH ? BATCH_COUNT : 0;
    for (size_t i = 0; i < batch_count; i++) {
        size_t start = i * samples->count / BATCH_COUNT,
               end = (i + 1) * samples->count / BATCH_COUNT;
        batches[i] = mean_of(samples->items + start, end - start);
    }
    return (struct process_quantity){mean.value, mean.traffic,
                                     scatter_of(samples->items, samples->count, mean),
                                     scatter_of(batches, batch_count, mean), mean.reading_count};
}

/* Returns false if the process has no readings at all, or too few for a rate. */
static bool add_process(struct arena *arena, const struct process_gauges *gauges,
                        enum quantity quantity, struct side_quantity *side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    bool is_counter = gauge_table[quantities[quantity].gauge].is_counter;
    sample_list samples = {0};
    const char *refusal = NULL;
    size_t stated_count = 0;
    for (size_t i = 0; i < gauges->points.count; i++) {
        struct sample sample = sample_at(&gauges->points, i, quantity, &refusal);
        stated_count += isnan(gauges->points.items[i].of[quantities[quantity].gauge]) ? 0 : 1;
        if (!isnan(sample.value))
            VECTOR_PUSH(&scratch, &samples, sample);
    }
    /* What is left once the limit has taken the high readings would be too low. */
    if (refusal && 10 * samples.count < 9 * stated_count)
        side->refusal = refusal;
    else if (samples.count) {
        struct process_quantity process = summarize(&samples);
        /* The heap's gauges move only when its profile does, so a stale snapshot is no new reading.
         */
        const struct series *series = gauges->series;
        if (quantity == QUANTITY_LIVE_HEAP || quantity == QUANTITY_DERIVED_HEAP)
            process.observation_count =
                MIN(process.observation_count, series->snapshot_count - series->stale_count);
        VECTOR_PUSH(arena, &side->processes, process);
        add_changes(&samples, &side->slope_sums);
    }
    return samples.count || !is_counter || gauges->series->snapshot_count > 2;
}

struct side_quantity side_quantity_of(struct arena *arena, const side_gauges *gauges,
                                      enum quantity quantity)
{
    struct side_quantity side = {0};
    size_t count = 0;
    for (size_t i = 0; i < gauges->count; i++)
        count += add_process(arena, &gauges->items[i], quantity, &side);
    if (4 * side.processes.count <= 3 * count)
        return (struct side_quantity){.refusal = side.refusal};
    side.refusal = NULL;
    return side;
}

void slope_sums_add(struct slope_sums *sums, const struct slope_sums *more)
{
    sums->xx += more->xx;
    sums->xy += more->xy;
    sums->yy += more->yy;
    sums->count += more->count;
    sums->traffic_square += more->traffic_square;
}

double side_quantity_traffic(const struct side_quantity *side)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < side->processes.count; i++) {
        double traffic = side->processes.items[i].traffic;
        sum += isnan(traffic) ? 0 : traffic;
        count += !isnan(traffic);
    }
    return 4 * count > 3 * (double)side->processes.count ? sum / count : NAN;
}

/* Of a process's mean, without what traffic explains. */
static double variance_of_mean(const struct process_quantity *process,
                               const struct scatter *scatter, double slope)
{
    double rest = scatter->variance - 2 * slope * scatter->covariance +
                  slope * slope * scatter->traffic_variance;
    return fluctuation_variance(process->mean, fmax(0, fmin(rest, scatter->variance)),
                                MIN(scatter->count, process->observation_count),
                                process->observation_count);
}

struct moments side_quantity_moments(const struct side_quantity *side, double slope)
{
    struct moments moments = {0};
    double traffic = side_quantity_traffic(side), count = (double)side->processes.count,
           batched_noise = 0;
    for (const struct process_quantity *process = side->processes.items;
         process < side->processes.items + side->processes.count; process++) {
        double apart = process->traffic - traffic;
        double mean = process->mean - (isnan(apart) ? 0 : slope * apart);
        moments.mean += mean / count;
        moments.square += mean * mean / count;
        moments.noise += variance_of_mean(process, &process->points, slope) / count;
        batched_noise +=
            variance_of_mean(process, process->batches.count ? &process->batches : &process->points,
                             slope) /
            count;
    }
    /* A job that runs every few minutes swings the points widely, and cancels within a batch. */
    moments.noise = fmin(moments.noise, batched_noise);
    return moments;
}

size_t side_quantity_observations(const struct side_quantity *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->processes.count; i++)
        count += side->processes.items[i].observation_count;
    return count;
}
