#include "diff/analysis/fleet.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/analysis.h"
#include "diff/analysis/fleet_attention.h"
#include "diff/analysis/memory_course.h"
#include "diff/analysis/sizing.h"
#include "diff/side/side_gauges.h"
#include "diff/stats/live_heap.h"

#include <math.h>

enum { SAMPLED_PROCESS_COUNT = 12 };

/* A rise over the period is explained from this share on. */
static const double telling_share = 0.1;

/* A service must be watched for this long before its peak means anything. */
static const int64_t least_watch_ns = 15 * MINUTE_NS;

/* The first or the last hour of a period. */
struct period_end {
    struct side side;
    double reading[GAUGE_COUNT];
    struct memory_parts parts;
};

/* Its series are cut to that hour, or to a quarter of a shorter life. Warm-up is left out, and so
 * are processes that have nothing else, unless all are like that. */
static struct side cut_to_end(const struct service_review *review, bool is_last)
{
    const life_list *lives = &review->lives;
    range_list ranges[2] = {0}; /* of the processes that are warm, and of the others */
    for (const struct life *life = lives->items; life < lives->items + lives->count; life++) {
        if (is_last ? !life_lasts_until(life, review->entry->last_unix_ns)
                    : life->first_unix_ns > lives->items[0].first_unix_ns + 3 * life->interval_ns)
            continue;
        struct series *series = arena_copy(review->scratch, life->series, sizeof *series);
        int64_t length_ns = MIN(HOUR_NS, (series->last_unix_ns - series->first_unix_ns) / 4);
        bool is_cold = series->last_unix_ns - series->started_unix_ns < 10 * MINUTE_NS;
        series->first_unix_ns =
            is_last ? series->last_unix_ns - length_ns : series_settled_unix_ns(series, -1);
        series->last_unix_ns = MIN(series->last_unix_ns, series->first_unix_ns + length_ns);
        VECTOR_PUSH(review->scratch, &ranges[is_cold],
                    (struct series_range){series, series->first_unix_ns, series->last_unix_ns});
    }
    range_list *kept = &ranges[!ranges[0].count];
    ranges_keep_evenly(kept, SAMPLED_PROCESS_COUNT);
    return side_of_store(review->scratch, review->request->store, is_last ? "now" : "before",
                         *kept);
}

/* The mean of the heap profiles' totals; NAN without any. */
static struct error *read_heap(const struct service_review *review, const struct side *side,
                               double *out)
{
    struct store_filter filter = {review->entry->service, NULL, "heap", INT64_MAX};
    for (size_t i = 0; i < side->ranges.count; i++) {
        filter.since_unix_ns = MIN(filter.since_unix_ns, side->ranges.items[i].since_unix_ns);
        filter.until_unix_ns = MAX(filter.until_unix_ns, side->ranges.items[i].until_unix_ns);
    }
    snapshot_list heaps;
    TRY(store_list_snapshots(side->store, review->scratch, &(struct snapshot_query){filter},
                             &heaps));
    double sum = 0, count = 0;
    for (const struct snapshot_info *heap = heaps.items; heap < heaps.items + heaps.count; heap++) {
        for (const struct series_range *range = side->ranges.items;
             range < side->ranges.items + side->ranges.count; range++) {
            if (heap->process != range->series->process ||
                !text_equal(heap->metric, "inuse_space") ||
                heap->time_unix_ns < range->since_unix_ns ||
                heap->time_unix_ns > range->until_unix_ns)
                continue;
            sum += (double)heap->total;
            count++;
        }
    }
    *out = sum / count;
    return NULL;
}

static struct error *read_end(const struct service_review *review, bool is_last,
                              struct period_end *out)
{
    out->side = cut_to_end(review, is_last);
    const range_list *ranges = &out->side.ranges;
    struct gauge_set gauges[SAMPLED_PROCESS_COUNT];
    TRY(store_read_gauges(out->side.store, ranges->items, ranges->count, gauges));
    gauge_sets_mean(gauges, ranges->count, out->reading);
    double live = live_heap_of(out->reading);
    if (isnan(live))
        TRY(read_heap(review, &out->side, &live));
    out->parts = memory_parts_or_rss(out->reading, live);
    out->parts.live = isnan(out->parts.live) ? live : out->parts.live;
    return NULL;
}

static struct error *describe_change(struct service_review *review, struct period_end ends[2])
{
    const struct memory_parts *before = &ends[0].parts, *after = &ends[1].parts;
    struct fleet_change *change = &review->entry->change;
    *change = isnan(after->rss - before->rss)
                  ? (struct fleet_change){"live", before->live, after->live}
                  : (struct fleet_change){"rss", before->rss, after->rss};
    change->of = isnan(change->new - change->base) ? NULL : change->of;
    if (!(change->new >= (1 + telling_share) * change->base))
        return NULL;
    change->reason =
        memory_change_explain(review->arena, before, after, ends[0].reading, ends[1].reading);
    if (!(after->live >= (1 + telling_share) * before->live))
        return NULL;
    struct diff_options options = *review->request->options;
    options.kind = "heap";
    options.warmup_ns = 0;
    options.has_findings = options.learns_noise = false;
    struct diff_result diff;
    struct error *error =
        diff_compare(review->scratch, (struct side *const[]){&ends[0].side, &ends[1].side}, 2,
                     &(struct compare_request){&options}, &diff);
    if (error && error->kind != ERROR_NOT_FOUND)
        return error;
    if (!error && diff.causes.count)
        change->cause = arena_text(review->arena, diff.causes.items[0].name);
    error_free(error);
    return NULL;
}

static struct error *advise(struct service_review *review)
{
    struct fleet_service *entry = review->entry;
    double peak_live = NAN;
    for (size_t i = 0; i < review->lives.count; i++) {
        const struct series *series = review->lives.items[i].series;
        struct gauge_set gauges;
        TRY(store_read_gauges(
            review->request->store,
            &(struct series_range){series, series->first_unix_ns, series->last_unix_ns}, 1,
            &gauges));
        if (gauges.of[GAUGE_RSS_BYTES].count)
            entry->peak_rss = fmax(entry->peak_rss, gauges.of[GAUGE_RSS_BYTES].maximum);
        if (gauges.of[GAUGE_LIVE_HEAP_BYTES].count)
            peak_live = fmax(peak_live, gauges.of[GAUGE_LIVE_HEAP_BYTES].maximum);
    }
    const char *no_advice = isnan(entry->parts.rss) ? "RSS is not collected"
                            : review->is_growing    ? "it is still growing"
                            : review->was_starved   ? "it died before it showed how much it needs"
                            : side_oldest_age_ns(&review->running, NULL, NULL) < least_watch_ns
                                ? "its processes are too young"
                                : NULL;
    entry->advice = no_advice ? (struct sizing){NAN, NAN, no_advice}
                              : sizing_advise(entry, fmax(peak_live, entry->parts.live));
    return NULL;
}

static struct error *review_service(struct arena *arena, const struct fleet_request *request,
                                    struct fleet_service *entry)
{
    SCOPED(arena_release) struct arena scratch = {0};
    series_list series;
    TRY(store_list_series(
        request->store, &scratch,
        &(struct store_filter){entry->service, .since_unix_ns = request->since_unix_ns}, &series));
    if (!series.count)
        return NULL;
    range_list all = ranges_of(&scratch, &series, NULL, 0), running = {0};
    struct service_review review = {
        arena, &scratch, request, entry, lives_of(&scratch, &all), rollout_find(&series)};
    const struct life *end = review.lives.items + review.lives.count;
    entry->release = arena_text(arena, review.rollout.current);
    entry->previous = review.rollout.previous ? arena_text(arena, review.rollout.previous) : NULL;
    for (const struct life *life = review.lives.items; life < end; life++)
        entry->last_unix_ns = MAX(entry->last_unix_ns, life->last_unix_ns);
    for (const struct life *life = review.lives.items; life < end; life++) {
        if (!life_lasts_until(life, entry->last_unix_ns))
            continue;
        entry->process_count++;
        for (size_t i = 0; i < life->ranges.count; i++)
            VECTOR_PUSH(&scratch, &running, life->ranges.items[i]);
    }
    review.running = side_of_store(&scratch, request->store, entry->service, running);
    struct period_end ends[2];
    TRY(read_end(&review, false, &ends[0]));
    TRY(read_end(&review, true, &ends[1]));
    entry->parts = ends[1].parts;
    entry->container_limit = ends[1].reading[GAUGE_CONTAINER_LIMIT_BYTES];
    entry->gomemlimit = ends[1].reading[GAUGE_MEMORY_LIMIT_BYTES];
    TRY(fleet_find_trouble(&review));
    TRY(advise(&review));
    return describe_change(&review, ends);
}

static double cost_of(const struct fleet_service *entry)
{
    return fmax(0, isnan(entry->parts.rss) ? entry->parts.live : entry->parts.rss) *
           (double)entry->process_count;
}

static int compare_services(const void *left, const void *right)
{
    const struct fleet_service *a = left, *b = right;
    return COMPARE(!a->attention.count, !b->attention.count)
               ?: COMPARE(cost_of(b), cost_of(a)) ?: strcmp(a->service, b->service);
}

/* Data that one service's analysis cannot use must not hide the others. */
static bool ends_review(const struct error *error)
{
    return error->kind == ERROR_IO || error->kind == ERROR_BUSY || error->kind == ERROR_TIMEOUT;
}

struct error *fleet_review_service(struct arena *arena, const struct fleet_request *request,
                                   const char *service, struct fleet_entry *out)
{
    *out = (struct fleet_entry){{service, .parts = {NAN, NAN, NAN, NAN, NAN, NAN}, .peak_rss = NAN,
                                 .container_limit = NAN, .gomemlimit = NAN,
                                 .advice = {NAN, NAN, "it could not be reviewed"}}};
    struct error *error = review_service(arena, request, &out->row);
    if (!error || ends_review(error))
        return error;
    out->warning = arena_printf(arena, "%s was not reviewed in full: %s", service, error->message);
    error_free(error);
    return NULL;
}

struct fleet_result fleet_tabulate(struct arena *arena, int64_t since_unix_ns,
                                   const struct fleet_entry *entries, size_t count)
{
    struct fleet_result fleet = {since_unix_ns};
    for (const struct fleet_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->warning)
            VECTOR_PUSH(arena, &fleet.warnings, entry->warning);
        if (entry->row.release)
            VECTOR_PUSH(arena, &fleet.services, entry->row);
    }
    VECTOR_SORT(&fleet.services, compare_services);
    if (count > fleet.services.count)
        ADD_MESSAGE(arena, &fleet.notes,
                    "Services with no data in this period: %zu. An earlier --since lists them.",
                    count - fleet.services.count);
    return fleet;
}
