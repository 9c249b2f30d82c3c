#include "diff/analysis/fleet_attention.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/course_reader.h"
#include "diff/analysis/drift.h"
#include "diff/analysis/gate.h"
#include "diff/analysis/gate_policy.h"
#include "diff/analysis/leaks.h"
#include "diff/analysis/postmortem.h"
#include "diff/stats/growth.h"
#include "diff/stats/live_heap.h"
#include "store/window.h"

#include <math.h>

enum { SCREENED_PROCESS_COUNT = 8 };

/* A signal is judged in full if its gauge rose by this share of the tolerance. */
static const double screening_share = 0.8;

static const double urgent_seconds = 3600;

/* The cause and the text are copied. */
static void add_trouble(struct service_review *review, struct trouble trouble)
{
    struct arena *arena = review->arena;
    ADD_MESSAGE(arena, &review->entry->attention, "%s: %s", trouble.kind, trouble.text);
    trouble.cause = trouble.cause ? arena_text(arena, trouble.cause) : NULL;
    trouble.text = arena_text(arena, trouble.text);
    VECTOR_PUSH(arena, &review->entry->troubles, trouble);
}

static struct error *find_deaths(struct service_review *review)
{
    const struct fleet_request *request = review->request;
    ending_list endings = {0};
    TRY(deaths_find(review->scratch,
                    &(struct death_search){request->store, review->entry->service, &review->lives,
                                           request->since_unix_ns, request->options},
                    &endings));
    review->entry->death_count = endings.count;
    if (!endings.count)
        return NULL;
    endings_sort(&endings);
    TRY(postmortem_examine(review->scratch, request->store, request->options, endings.items));
    const struct death *last = &endings.items[0].death;
    for (size_t i = 0; i < endings.count; i++)
        review->was_starved |= endings.items[i].death.cause == DEATH_OOM;
    review->was_starved |= last->growth != NULL;
    const char *text = arena_printf(
        review->scratch, "%s%s %s",
        endings.count > 1 ? arena_printf(review->scratch, "%zu times, last ", endings.count) : "",
        last->instance, death_describe(review->scratch, last));
    add_trouble(review, (struct trouble){
                            "death", NULL,
                            last->rows.count ? last->rows.items[0].location.name : NULL, text});
    return NULL;
}

static bool has_kind(const struct side *side, const char *kind)
{
    for (size_t i = 0; i < side->ranges.count; i++)
        if (side_range_has(side, &side->ranges.items[i], kind, NULL))
            return true;
    return false;
}

/* The processes in which to search for a leak: those whose gauges rise most, or all where the
 * gauges cannot tell. */
static struct error *choose_suspects(struct service_review *review, struct side *out)
{
    struct course_table table;
    TRY(course_read_gauges(&(struct course_source){review->scratch, &review->running,
                                                   review->request->options, .is_sketch = true},
                           &table));
    *out = review->running;
    bool is_blind = has_kind(out, "goroutineleak");
    for (size_t i = 0; i < table.process_count; i++)
        is_blind |= !table.rows.items[COURSE_LIVE].courses[i].points.count;
    if (is_blind)
        return NULL;
    const struct growth *growths = growth_find(&table, review->request->options);
    struct map chosen = {0};
    for (size_t row = 0; row < GAUGE_COURSE_COUNT; row++) {
        const struct rise *rise = growths[row].worst;
        bool is_new = row != COURSE_RSS || !chosen.count; /* RSS follows its parts */
        for (size_t i = 0;
             is_new && growths[row].status >= GROWTH_FILLING && i < rise->members.count; i++)
            map_insert(review->scratch, &chosen,
                       (uint64_t)table.processes[rise->members.items[i]]->process, NULL);
    }
    out->ranges = (range_list){0};
    for (size_t i = 0; i < review->running.ranges.count; i++)
        if (map_find(&chosen, (uint64_t)review->running.ranges.items[i].series->process))
            VECTOR_PUSH(review->scratch, &out->ranges, review->running.ranges.items[i]);
    return NULL;
}

static struct error *find_leak(struct service_review *review, const struct acceptance *acceptance)
{
    struct side suspects;
    TRY(choose_suspects(review, &suspects));
    if (!has_kind(&suspects, "heap") && !has_kind(&suspects, "goroutine"))
        return NULL;
    struct leaks_result leaks;
    TRY(leaks_find(review->scratch, &suspects, review->request->options, LEAKS_FOR_FLEET, &leaks));
    /* Growth that cannot be called yet may be killed before it can. */
    bool is_urgent = leaks.verdict == VERDICT_INSUFFICIENT &&
                     leaks.collection_count >= leaks.needed_count &&
                     leaks.limit.seconds_left < urgent_seconds;
    const char *clause =
        leaks.verdict == VERDICT_LEAK || is_urgent ? leaks.summary : leaks.unjudged;
    review->is_growing = clause || leaks.total.status >= GROWTH_FILLING;
    for (size_t i = 0; i < leaks.others.count; i++)
        review->is_growing |= leaks.others.items[i].status >= GROWTH_FILLING;
    if (!clause || (acceptance && acceptance->excuses_leaks))
        return NULL;
    double seconds = leaks.limit.seconds_left;
    const char *text = arena_printf(
        review->scratch, "%s%s%s", clause, seconds < 1e9 ? "; its limit is reached in " : "",
        seconds < 1e9 ? duration_format((int64_t)ceil(seconds) * SECOND_NS).text : "");
    add_trouble(review, (struct trouble){"leak", NULL, leaks.cause, text});
    return NULL;
}

static struct error *open_release(struct service_review *review, const char *release,
                                  struct side *out)
{
    series_list series;
    TRY(store_list_series(review->request->store, review->scratch,
                          &(struct store_filter){review->entry->service, release}, &series));
    *out = side_of_store(review->scratch, review->request->store, release,
                         ranges_of(review->scratch, &series, NULL, 0));
    out->has_whole_lives = true;
    return NULL;
}

/* The mean of each gauge, which for a counter is that of its rate; NAN where it is absent. */
struct screen {
    double of[GAUGE_COUNT];
};

static struct error *read_screen(struct service_review *review, const struct side *side,
                                 int64_t max_age_ns, struct screen *out)
{
    life_list lives = lives_of(review->scratch, &side->ranges);
    struct side_query query = {.warmup_ns = -1, .max_age_ns = max_age_ns};
    range_list ranges = {0};
    for (size_t i = 0; i < lives.count; i++) {
        struct series_range range =
            side_settled_range(side, (struct series_range){lives.items[i].series}, &query);
        /* Whole hours come from rollups. */
        if (range.until_unix_ns - range.since_unix_ns > 4 * HOUR_NS) {
            range.since_unix_ns = time_floor(range.since_unix_ns, HOUR_NS) + HOUR_NS;
            range.until_unix_ns = time_floor(range.until_unix_ns, HOUR_NS) - 1;
        }
        if (range.until_unix_ns > range.since_unix_ns)
            VECTOR_PUSH(review->scratch, &ranges, range);
    }
    ranges_keep_evenly(&ranges, SCREENED_PROCESS_COUNT);
    struct gauge_set gauges[SCREENED_PROCESS_COUNT];
    TRY(store_read_gauges(side->store, ranges.items, ranges.count, gauges));
    for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < ranges.count; i++) {
            const struct gauge_summary *summary = &gauges[i].of[gauge];
            if (!summary->count)
                continue;
            sum += gauge_table[gauge].is_counter
                       ? (summary->maximum - summary->minimum) /
                             (double)(ranges.items[i].until_unix_ns - ranges.items[i].since_unix_ns)
                       : summary->mean;
            count++;
        }
        out->of[gauge] = sum / count;
    }
    out->of[GAUGE_LIVE_HEAP_BYTES] = live_heap_of(out->of);
    return NULL;
}

/* The signals that the gauges do not clear, at equal traffic or without regard to it. */
static void list_suspects(struct arena *arena, const struct screen screens[3],
                          const struct side *new, text_vector *out)
{
    static const struct {
        enum signal_kind signal;
        enum gauge gauge;
        const char *kind; /* that can tell where the gauge is absent */
    } tests[] = {
        {SIGNAL_HEAP, GAUGE_LIVE_HEAP_BYTES, "heap"},
        {SIGNAL_ALLOC, GAUGE_ALLOCATED_BYTES, "heap"},
        {SIGNAL_CPU, GAUGE_CPU_SECONDS, "cpu"},
        {SIGNAL_GOROUTINES, GAUGE_GOROUTINES, "goroutine"},
        {SIGNAL_MUTEX, GAUGE_COUNT, "mutex"},
        {SIGNAL_BLOCK, GAUGE_COUNT, "block"},
        {SIGNAL_MEMORY, GAUGE_RSS_BYTES, ""},
        {SIGNAL_DRIFT, GAUGE_LIVE_HEAP_BYTES, "heap"},
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        const double *before = screens[tests[i].signal == SIGNAL_DRIFT ? 2 : 0].of,
                     *after = screens[1].of;
        enum gauge gauge = tests[i].gauge;
        double ratio = gauge == GAUGE_COUNT ? NAN : after[gauge] / before[gauge];
        ratio /= fmin(1, after[GAUGE_REQUESTS] / before[GAUGE_REQUESTS]);
        if (isnan(ratio) ? has_kind(new, tests[i].kind)
                         : ratio > 1 + screening_share * signal_default_tolerance(tests[i].signal))
            VECTOR_PUSH(arena, out, signal_name(tests[i].signal));
    }
}

static struct error *screen_deploy(struct service_review *review, const struct side sides[2],
                                   const acceptance_list *acceptances, text_vector *out)
{
    int64_t age_ns = side_oldest_age_ns(&sides[1], NULL, NULL);
    struct screen screens[3]; /* the two sides, and the anchor of drift */
    TRY(read_screen(review, &sides[0], age_ns, &screens[0]));
    TRY(read_screen(review, &sides[1], 0, &screens[1]));
    release_list releases;
    TRY(store_list_releases(sides[0].store, review->scratch, review->entry->service, &releases));
    size_t newest = 0;
    while (newest + 1 < releases.count &&
           !text_equal(releases.items[newest].name, review->rollout.current))
        newest++;
    const char *anchor = releases.items[drift_find_anchor(&releases, newest, acceptances)].name;
    screens[2] = screens[1];
    if (!text_equal(anchor, review->rollout.current) &&
        !text_equal(anchor, review->rollout.previous)) {
        struct side side;
        TRY(open_release(review, anchor, &side));
        TRY(read_screen(review, &side, age_ns, &screens[2]));
    }
    list_suspects(review->scratch, screens, &sides[1], out);
    return NULL;
}

static struct error *judge_deploy(struct service_review *review, const acceptance_list *acceptances)
{
    if (!review->rollout.previous)
        return NULL;
    struct side *sides = ARENA_ARRAY(review->scratch, struct side, 2);
    text_vector suspects = {0};
    TRY(open_release(review, review->rollout.previous, &sides[0]));
    TRY(open_release(review, review->rollout.current, &sides[1]));
    TRY(screen_deploy(review, sides, acceptances, &suspects));
    if (!suspects.count)
        return NULL;
    struct gate_options gate = *review->request->gate;
    gate.signals = text_join(review->scratch, suspects.items, suspects.count, ",");
    struct scorecard card;
    TRY(gate_decide(
        review->scratch, (struct side *const[]){&sides[0], &sides[1]},
        &(struct gate_request){review->request->options, &gate, review->entry->last_unix_ns},
        &card));
    for (const struct signal *signal = card.signals.items;
         signal < card.signals.items + card.signals.count; signal++) {
        if (signal->outcome != SIGNAL_FAILED)
            continue;
        const char *text = arena_printf(
            review->scratch, "%s fails on %s: %s%s%s", review->rollout.current, signal->name,
            signal->reason, signal->cause ? "; the cause is " : "", signal->cause ?: "");
        add_trouble(review, (struct trouble){"gate", signal->name, signal->cause, text});
    }
    return NULL;
}

struct error *fleet_find_trouble(struct service_review *review)
{
    acceptance_list acceptances;
    TRY(store_list_acceptances(review->request->store, review->scratch, review->entry->service,
                               &acceptances));
    TRY(find_deaths(review));
    TRY(find_leak(review, acceptance_find(&acceptances, review->rollout.current)));
    return judge_deploy(review, &acceptances);
}
