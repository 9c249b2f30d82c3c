#include "diff/analysis/gate_sides.h"

#include "base/map.h"
#include "diff/side/lives.h"
#include "diff/stats/comparison.h"

static struct side side_with(const struct side *side, range_list ranges)
{
    struct side part = *side;
    if (side->store && ranges.count)
        part.ranges = ranges;
    return part;
}

static struct side keep_processes(struct arena *arena, const struct side *side,
                                  const struct map *processes)
{
    range_list kept = {0};
    for (size_t i = 0; i < side->ranges.count; i++)
        if (map_find(processes, (uint64_t)side->ranges.items[i].series->process))
            VECTOR_PUSH(arena, &kept, side->ranges.items[i]);
    return side_with(side, kept);
}

struct side side_running(struct arena *arena, const struct side *side)
{
    if (!side->store)
        return *side;
    SCOPED(arena_release) struct arena scratch = {0};
    life_list lives = lives_of(&scratch, &side->ranges);
    int64_t newest_ns = side_summarize(side).last_unix_ns;
    struct map running = {0};
    for (const struct life *life = lives.items; life < lives.items + lives.count; life++)
        if (life_lasts_until(life, newest_ns))
            map_insert(&scratch, &running, (uint64_t)life->series->process, NULL);
    return keep_processes(arena, side, &running);
}

struct side side_without_young(struct arena *arena, const struct side *side, int64_t age_ns)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map old_enough = {0};
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        if (series->last_unix_ns - series->started_unix_ns >= age_ns)
            map_insert(&scratch, &old_enough, (uint64_t)series->process, NULL);
    }
    return keep_processes(arena, side, &old_enough);
}

struct side side_as_deployed(struct arena *arena, const struct side *side, int64_t age_ns)
{
    if (!side->means_now)
        return side_without_young(arena, side, age_ns);
    struct side running = side_running(arena, side);
    if (side_oldest_age_ns(&running, NULL, NULL) < age_ns)
        return running;
    SCOPED(arena_release) struct arena scratch = {0};
    int64_t began_ns = side_summarize(&running).first_unix_ns;
    struct map overlapping = {0};
    for (size_t i = 0; i < side->ranges.count; i++)
        if (side->ranges.items[i].series->last_unix_ns >= began_ns)
            map_insert(&scratch, &overlapping, (uint64_t)side->ranges.items[i].series->process,
                       NULL);
    struct side deployed = keep_processes(arena, side, &overlapping);
    return side_without_young(arena, &deployed, age_ns);
}

bool side_cut_to_age(struct side *side, const struct side *other)
{
    static const double unlike_ratio = 1.25;
    int64_t age_ns = side_oldest_age_ns(other, NULL, NULL);
    side->max_age_ns = 0;
    if (side->has_whole_lives &&
        (double)side_oldest_age_ns(side, NULL, NULL) > unlike_ratio * (double)age_ns &&
        side_has_young_data(side, NULL, NULL, age_ns))
        side->max_age_ns = age_ns;
    return side->max_age_ns > 0;
}

/* The series as if only its last `count` fresh snapshots up to `until_ns` had been listed. */
static struct series series_tail(struct series series, int64_t until_ns, size_t count)
{
    size_t fresh_count = series.snapshot_count - series.stale_count;
    if (fresh_count <= count)
        return series;
    int64_t interval_ns = (series.last_unix_ns - series.first_unix_ns) / (int64_t)(fresh_count - 1);
    series.last_unix_ns = MIN(series.last_unix_ns, until_ns);
    series.first_unix_ns = MAX(series.first_unix_ns, series.last_unix_ns + interval_ns / 4 -
                                                         (int64_t)count * interval_ns);
    series.stale_count = series.stale_count * count / fresh_count;
    series.snapshot_count = count + series.stale_count;
    return series;
}

struct side side_tail(struct arena *arena, const struct side *side)
{
    size_t process_count = side_summarize(side).process_count,
           count = MAX(2, (FEW_OBSERVATIONS + process_count - 1) / process_count);
    range_list tails = {0};
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series_range *range = &side->ranges.items[i];
        struct series *tail = ARENA_NEW(arena, struct series);
        *tail = series_tail(*range->series,
                            side->max_age_ns ? range->series->started_unix_ns + side->max_age_ns
                                             : INT64_MAX,
                            count);
        if (tail->first_unix_ns <= tail->last_unix_ns)
            VECTOR_PUSH(arena, &tails,
                        (struct series_range){tail, tail->first_unix_ns, tail->last_unix_ns,
                                              range->snapshot});
    }
    return side_with(side, tails);
}

bool side_is_within(const struct side *side, const struct side *other)
{
    if (!side->is_stored || !other->is_stored)
        return false;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map places = {0};
    for (size_t i = 0; i < other->ranges.count; i++)
        *map_insert(&scratch, &places, (uint64_t)other->ranges.items[i].series->id, NULL) = i;
    double shared_ns = 0, whole_ns = 0;
    for (const struct series_range *range = side->ranges.items;
         range < side->ranges.items + side->ranges.count; range++) {
        const uint64_t *place = map_find(&places, (uint64_t)range->series->id);
        const struct series_range *twin = place ? &other->ranges.items[*place] : NULL;
        whole_ns += (double)(range->until_unix_ns - range->since_unix_ns + 1);
        if (twin)
            shared_ns += (double)MAX(0, MIN(range->until_unix_ns, twin->until_unix_ns) -
                                            MAX(range->since_unix_ns, twin->since_unix_ns) + 1);
    }
    return 2 * shared_ns > whole_ns;
}
