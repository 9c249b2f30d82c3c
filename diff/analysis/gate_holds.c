#include "diff/analysis/gate_holds.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/deaths.h"
#include "diff/analysis/gate_sides.h"
#include "diff/analysis/warnings.h"
#include "diff/side/freshness.h"

static const int64_t longest_death_hold_ns = HOUR_NS;

/* Kubernetes waits up to five minutes before it starts a crashed container again. */
static const int64_t unscraped_death_hold_ns = 10 * MINUTE_NS;

static const char *find_wrong_release(struct arena *arena, struct side *const sides[2],
                                      const char *expected)
{
    struct side_summary base = side_summarize(sides[0]), new = side_summarize(sides[1]);
    if (expected && !text_equal(expected, new.release))
        return new.release ? arena_printf(arena, "waiting for %s; %s is %s", expected, new.selector,
                                          new.release)
                           : arena_printf(arena,
                                          "--expect %s needs a newer side that is one stored "
                                          "release, which %s is not",
                                          expected, new.selector);
    if (!side_is_within(sides[1], sides[0]))
        return NULL;
    if (base.release && base.snapshot_count == new.snapshot_count)
        return arena_printf(
            arena, "both sides are %s; a lone operand is the baseline, so put previous before it",
            base.release);
    return arena_printf(arena, "most of %s is in the baseline %s too; choose sides that are apart",
                        new.selector, base.selector);
}

static const char *find_youth(struct arena *arena, const struct side *side, int64_t min_age_ns)
{
    struct side running = side->means_now ? side_running(arena, side) : *side;
    int64_t age_ns = side_oldest_age_ns(&running, NULL, NULL);
    if (age_ns >= min_age_ns)
        return NULL;
    return arena_printf(arena,
                        "%s a process of %s to be %s old (--min-age); the oldest%s was seen for %s",
                        side->is_stored ? "waiting for" : "a pass needs", side->description,
                        duration_format(min_age_ns).text,
                        running.ranges.count < side->ranges.count ? " that still runs" : "",
                        duration_format(age_ns - age_ns % SECOND_NS).text);
}

static bool selects_namespace(const struct side *side)
{
    for (size_t i = 0; side->selector_parts && i < side->selector_parts->matchers.count; i++)
        if (text_equal(side->selector_parts->matchers.items[i].key, "namespace"))
            return true;
    return false;
}

/* Staging and production can be one service, and the first must not answer for the second. */
static const char *find_unreached_namespace(struct arena *arena, struct side *const sides[2],
                                            int64_t min_age_ns)
{
    if (!sides[1]->means_now || selects_namespace(sides[1]))
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct interner reached = {0};
    for (size_t i = 0; i < sides[1]->ranges.count; i++) {
        const struct series *series = sides[1]->ranges.items[i].series;
        const char *name = series_label(series, "namespace");
        if (name && series->last_unix_ns - series->started_unix_ns >= min_age_ns)
            interner_add_text(&scratch, &reached, name);
    }
    int64_t arrived_ns = side_summarize(sides[1]).first_unix_ns;
    for (size_t i = 0; reached.keys.count && i < sides[0]->ranges.count; i++) {
        const struct series *series = sides[0]->ranges.items[i].series;
        const char *name = series_label(series, "namespace");
        if (name && series->last_unix_ns >= arrived_ns &&
            interner_find_text(&reached, name) == NO_INDEX)
            return arena_printf(arena,
                                "waiting for %s in the namespace %s; to judge one namespace, put "
                                "{namespace=\"NAME\"} after both sides",
                                sides[1]->description, name);
    }
    return NULL;
}

/* Those of the side's last hour, newest first. A container that died before its first scrape counts
 * for a side that means "now". */
static struct error *find_recent_deaths(struct arena *arena, const struct side *side,
                                        const struct diff_options *options, ending_list *out)
{
    struct side_summary summary = side_summarize(side);
    *out = (ending_list){0};
    if (!summary.service)
        return NULL;
    int64_t since_ns = MAX(summary.first_unix_ns, summary.last_unix_ns - longest_death_hold_ns);
    series_list series;
    TRY(store_list_series(
        side->store, arena,
        &(struct store_filter){summary.service, .since_unix_ns = since_ns - longest_death_hold_ns},
        &series));
    range_list ranges = ranges_of(arena, &series, NULL, 0);
    life_list lives = lives_of(arena, &ranges);
    ending_list all = {0};
    TRY(deaths_find(arena,
                    &(struct death_search){side->store, summary.service, &lives, since_ns, options},
                    &all));
    struct map own = {0};
    for (size_t i = 0; i < side->ranges.count; i++)
        map_insert(arena, &own, (uint64_t)side->ranges.items[i].series->process, NULL);
    for (const struct ending *end = all.items; end < all.items + all.count; end++)
        if (end->life ? map_find(&own, (uint64_t)end->death.process) &&
                            end->death.last_seen_unix_ns <= summary.last_unix_ns
                      : side->means_now)
            VECTOR_PUSH(arena, out, *end);
    endings_sort(out);
    return NULL;
}

/* A replacement that dies at the same age does so within twice that age. */
static bool is_too_recent(const struct ending *end, int64_t newest_unix_ns, int64_t min_age_ns)
{
    const struct death *death = &end->death;
    int64_t hold_ns = end->life
                          ? MAX(2 * (death->time_unix_ns - death->started_unix_ns), min_age_ns)
                          : unscraped_death_hold_ns;
    return newest_unix_ns - death->time_unix_ns < hold_ns;
}

static struct error *find_deaths(struct arena *arena, struct side *const sides[2],
                                 const struct diff_options *options, int64_t min_age_ns,
                                 struct holds *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    ending_list base, new;
    TRY(find_recent_deaths(&scratch, sides[1], options, &new));
    if (!new.count)
        return NULL;
    TRY(find_recent_deaths(&scratch, sides[0], options, &base));
    int64_t newest_ns = side_summarize(sides[1]).last_unix_ns;
    bool is_recent = false;
    for (size_t i = 0; i < new.count; i++)
        is_recent |= is_too_recent(&new.items[i], newest_ns, min_age_ns);
    const struct death *last = &new.items[0].death;
    const char *text = arena_printf(
        arena, "%s died at %s UTC: %s%s; 'pprof-diff postmortem' has more", last->instance,
        time_format(last->time_unix_ns).text, last->reason,
        new.count > 1 ? arena_printf(&scratch, " (%zu deaths within an hour)", new.count) : "");
    if (is_recent && new.count > base.count)
        out->deaths = text;
    ADD_MESSAGE(arena, &out->warnings, "%s.", text);
    return NULL;
}

struct error *holds_find(struct arena *arena, struct side *const sides[2],
                         const struct diff_options *options, const struct gate_options *gate,
                         int64_t now_unix_ns, struct holds *out)
{
    const char *staleness = NULL;
    for (size_t side = 0; side < 2; side++)
        staleness = side_find_staleness(arena, sides[side], NULL, now_unix_ns, gate->max_age_ns)
                        ?: staleness;
    /* With --expect, old data are still of the right deploy, which may have died of its fault. */
    *out = (struct holds){find_wrong_release(arena, sides, gate->expected_release)};
    if (!out->wrong_data && !gate->expected_release)
        out->wrong_data = staleness;
    if (out->wrong_data)
        return NULL;
    out->youth = find_youth(arena, sides[1], gate->min_age_ns);
    out->was_ever_old = side_oldest_age_ns(sides[1], NULL, NULL) >= gate->min_age_ns;
    TRY(side_find_silent_target(arena, sides[1], &out->missing));
    out->missing = staleness ?: out->missing;
    if (!out->missing)
        out->missing = find_unreached_namespace(arena, sides, gate->min_age_ns);
    return find_deaths(arena, sides, options, gate->min_age_ns, out);
}
