#include "diff/side/freshness.h"

#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

const char *side_find_staleness(struct arena *arena, const struct side *side, const char *kind,
                                int64_t now_unix_ns, int64_t max_age_ns)
{
    int64_t newest_ns = 0, interval_ns = 0;
    size_t most_count = 1;
    for (size_t i = 0; side->means_now && i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        if (!side_range_has(side, &side->ranges.items[i], kind, NULL))
            continue;
        newest_ns = MAX(newest_ns, series->last_unix_ns);
        if (series->snapshot_count <= most_count)
            continue;
        most_count = series->snapshot_count;
        interval_ns = (series->last_unix_ns - series->first_unix_ns) / (int64_t)(most_count - 1);
    }
    int64_t limit_ns = max_age_ns ? max_age_ns : MAX(5 * MINUTE_NS, 3 * interval_ns),
            age_ns = now_unix_ns - newest_ns;
    if (!newest_ns || llabs(age_ns) <= limit_ns)
        return NULL;
    if (age_ns < 0)
        return arena_printf(arena, "the newest snapshot of %s is dated %s ahead; a clock is wrong",
                            side->description, duration_format(-age_ns).text);
    return arena_printf(arena, "the newest %s of %s is %s old, past the --max-age of %s",
                        kind ? arena_printf(arena, "%s profile", kind) : "snapshot",
                        side->description, duration_format(age_ns).text,
                        duration_format(limit_ns).text);
}

struct error *side_service_newest(const struct side *side, int64_t *out_unix_ns)
{
    SCOPED(arena_release) struct arena scratch = {0};
    release_list releases;
    TRY(store_list_releases(side->store, &scratch, side->ranges.items[0].series->service,
                            &releases));
    *out_unix_ns = 0;
    for (size_t i = 0; i < releases.count; i++)
        *out_unix_ns = MAX(*out_unix_ns, releases.items[i].last_unix_ns);
    return NULL;
}

/* Of the endpoints of one instance, which are next to each other. Moves *index past them. */
struct instance_health {
    const struct target_info *first;
    bool has_answered, is_failing;
    bool is_polled; /* it has not left discovery */
};

static struct instance_health next_instance(const target_list *targets, size_t *index)
{
    struct instance_health health = {&targets->items[*index], false, true};
    for (; *index < targets->count &&
           text_equal(targets->items[*index].service, health.first->service) &&
           text_equal(targets->items[*index].instance, health.first->instance);
         ++*index) {
        const struct target_info *target = &targets->items[*index];
        health.has_answered |= target->success_count > 0;
        if (target->left_unix_ns)
            continue;
        health.first = health.is_polled ? health.first : target;
        health.is_polled = true;
        health.is_failing &= target->failing_count > 0;
    }
    return health;
}

/* When an instance's oldest gap began; INT64_MAX without one. */
static int64_t first_failure_ns(const gap_list *gaps, const char *instance)
{
    for (size_t i = 0; i < gaps->count; i++)
        if (text_equal(gaps->items[i].instance, instance))
            return gaps->items[i].first_unix_ns;
    return INT64_MAX;
}

struct error *side_find_silent_target(struct arena *arena, const struct side *side,
                                      const char **out)
{
    *out = NULL;
    if (!side->means_now)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    const char *service = side->ranges.items[0].series->service;
    struct interner instances = {0};
    int64_t arrived_ns = INT64_MAX;
    for (size_t i = 0; i < side->ranges.count; i++) {
        interner_add_text(&scratch, &instances, side->ranges.items[i].series->instance);
        arrived_ns = MIN(arrived_ns, side->ranges.items[i].series->first_unix_ns);
    }
    target_list targets;
    gap_list gaps;
    TRY(store_list_targets(side->store, &scratch, &targets));
    TRY(store_list_gaps(side->store, &scratch,
                        &(struct store_filter){service, .since_unix_ns = arrived_ns}, 0, &gaps));
    const struct target_info *failing = NULL;
    bool is_any_answering = false;
    for (size_t i = 0; i < targets.count;) {
        struct instance_health health = next_instance(&targets, &i);
        const struct target_info *target = health.first;
        if (!health.is_polled || !text_equal(target->service, service))
            continue;
        int64_t failed_ns = health.is_failing && !health.has_answered
                                ? first_failure_ns(&gaps, target->instance)
                                : INT64_MAX;
        if (failed_ns > arrived_ns && failed_ns != INT64_MAX)
            *out = arena_printf(arena, "%s was added after %s arrived, and has never answered: %s",
                                target->instance, side->description, target->last_error);
        if (interner_find_text(&instances, target->instance) != NO_INDEX) {
            failing = health.is_failing ? target : failing;
            is_any_answering |= !health.is_failing;
        }
    }
    if (failing && !is_any_answering)
        *out = arena_printf(arena, "no instance of %s answers now; %s: %s", side->description,
                            failing->instance, failing->last_error);
    return NULL;
}
