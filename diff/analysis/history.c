#include "diff/analysis/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/analysis/digest.h"
#include "diff/analysis/digest_key.h"
#include "diff/analysis/drift.h"
#include "diff/analysis/leaks.h"
#include "diff/rows/location.h"
#include "diff/side/default_metric.h"
#include "diff/side/metric.h"
#include "diff/stats/change_points.h"
#include "diff/stats/live_heap.h"
#include "diff/stats/verdict.h"

#include <math.h>

/* The values to read of all releases together. */
enum { ROW_BUDGET = 12000000, FEWEST_SHARING_RELEASES = 8, MOST_POINTS = 48 };

/* The processes to read of all releases together for the one row of `why`, and of each at least. */
enum { ROW_PROCESS_BUDGET = 256, LEAST_ROW_PROCESSES = 16 };

struct history_builder {
    struct arena *arena;
    struct diff_options options;
    struct inputs_plan plan;
    struct release_side *releases;
    struct arena *side_data; /* one for each release, so that they can go one by one */
    size_t release_count;
    struct release_cache cache;
    text_vector *warnings;
    bool has_matched_ages, has_sampled;
    bool had_values, has_values; /* before the filters and after them, in any release */

    bool is_rate; /* of the release that was described last */

    uint64_t *digest_keys; /* for each release; NULL if digests do not apply */
    digest_list digests;
    struct map digest_positions; /* by key */

    /* The rest is for following rows. */
    struct rename_history *rename_history; /* NULL if all rows count */
    bool has_matched;
    struct change_point_sums sums;
    double first_total;     /* before filters, for --normalize */
    struct comparison ends; /* the model and min_change of the last comparison */
};

static void history_builder_release(struct history_builder *builder)
{
    for (size_t i = 0; i < builder->release_count; i++)
        arena_release(&builder->side_data[i]);
}

static void add_to_change_points(struct history_builder *builder, size_t release,
                                 const struct grouping *grouping, size_t side)
{
    struct site_groups map = rename_history_map(builder->rename_history, release, grouping, side);
    process_list processes =
        processes_aggregate(grouping->inputs->arena, grouping->inputs, side, &map);
    change_point_sums_add(&builder->sums, release, &processes);
}

/* --normalize, for inputs of one release. */
static void scale_to_first(struct history_builder *builder, size_t release, struct input_side *side)
{
    builder->first_total = release ? builder->first_total : side->unfiltered_total;
    if (builder->options.normalizes && side->unfiltered_total != 0)
        side->scale = builder->first_total / side->unfiltered_total;
}

/* The mean over processes in each of a few stretches of time. */
static point_list trace_total(struct arena *arena, const struct grouping *grouping)
{
    const struct inputs *inputs = grouping->inputs;
    const struct input_side *side = &inputs->sides[0];
    struct site_groups map = grouping_map(grouping, 0);
    struct row_sums row_sums = row_sums_new(inputs->arena, map.key_count);
    double sums[MOST_POINTS] = {0}, weights[MOST_POINTS] = {0};
    int64_t first_ns = side->summary.first_unix_ns,
            stretch_ns = (side->summary.last_unix_ns - first_ns) / MOST_POINTS + 1;
    for (size_t i = 0; i < side->series_data.count; i++) {
        const struct series_data *data = side->series_data.items[i];
        struct columns columns = columns_find(data, inputs->measure.metric);
        double previous = 0;
        for (size_t at = 0; at < data->observation_count; at++) {
            row_sums_clear(&row_sums, true);
            row_sums_add(&row_sums, inputs->name_table.sides[0].stack_table, data, at, &columns,
                         &map);
            double value = row_sums.of[KEY_TOTAL].value,
                   weight = observation_weight(data, at, &columns, inputs->is_rate);
            int64_t point = MIN(MAX(data->observations[at].time_unix_ns - first_ns, 0) / stretch_ns,
                                MOST_POINTS - 1);
            sums[point] += weight > 0 ? (value - previous) * side->scale : 0;
            weights[point] += weight;
            previous = columns_are_differenced(&columns, inputs->is_rate) ? value : 0;
        }
    }
    point_list points = {0};
    for (int64_t i = 0; i < MOST_POINTS; i++)
        if (weights[i] > 0)
            VECTOR_PUSH(
                arena, &points,
                (struct point){first_ns + i * stretch_ns + stretch_ns / 2, sums[i] / weights[i]});
    return points;
}

static struct error *describe_release(struct history_builder *builder, size_t index,
                                      struct history_service *service, struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side *side = &builder->releases[index].side;
    struct inputs inputs;
    struct grouping grouping;
    struct comparison comparison;
    TRY(inputs_open_calibrated(&scratch, &side, 1, &builder->options, builder->plan,
                               (struct calibration_request){0}, &inputs));
    grouping_build(&inputs, inputs.measure.by, DETAIL_FUNCTIONS, &grouping);
    if (builder->rename_history) {
        rename_history_learn(builder->rename_history, index, &grouping);
        builder->has_matched |=
            rename_history_keep(builder->rename_history, index, index, &grouping);
    }
    struct site_groups map = grouping_map(&grouping, 0);
    TRY(comparison_alone(&inputs, &map, &comparison));
    struct moments total = comparison.comparisons[KEY_TOTAL].new;
    size_t count = comparison.new.count;
    double reading[GAUGE_COUNT];
    side_data_mean_reading(inputs.sides[0].side_data, reading);
    *out = (struct history_release){
        .info = builder->releases[index].info,
        .total = count ? total.mean : NAN,
        .total_error =
            sqrt(process_variance(&comparison.model, total, count) / (double)MAX(count, 1)),
        .live_heap_bytes =
            live_heap_beside(reading, text_equal(inputs.measure.metric, "inuse_space")
                                          ? inputs.sides[0].unfiltered_total
                                          : NAN),
        .rss_bytes = reading[GAUGE_RSS_BYTES],
        .points = trace_total(builder->arena, &grouping)};
    out->info.process_count = inputs.sides[0].summary.process_count;
    out->info.snapshot_count = inputs.sides[0].summary.snapshot_count;
    if (inputs.is_rate || !service->measure.unit) {
        service->measure = inputs.measure;
        service->measure.metrics = (text_vector){0};
        service->measure.unit = arena_text(builder->arena, inputs.measure.unit);
    }
    builder->is_rate = inputs.is_rate;
    builder->has_sampled |= inputs.sides[0].side_data->unread_count > 0;
    builder->had_values |= inputs.sides[0].unfiltered_total != 0;
    builder->has_values |= inputs.sides[0].summary.total != 0;
    if (builder->rename_history && builder->release_count > 2) {
        scale_to_first(builder, index, &inputs.sides[0]);
        add_to_change_points(builder, index, &grouping, 0);
    }
    return NULL;
}

static const struct diff_row *copy_row(struct arena *arena, struct diff_row row)
{
    row.location = location_copy(arena, &row.location);
    row.renamed_from = arena_text(arena, row.renamed_from);
    return arena_copy(arena, &row, sizeof row);
}

static struct error *compare_releases(struct history_builder *builder, size_t base, size_t new,
                                      struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side *const sides[] = {&builder->releases[base].side, &builder->releases[new].side};
    struct inputs inputs;
    struct verdict_details details;
    TRY(inputs_open_calibrated(&scratch, sides, 2, &builder->options, builder->plan,
                               (struct calibration_request){&builder->cache}, &inputs));
    grouping_build(&inputs, inputs.measure.by, DETAIL_FUNCTIONS, &details.grouping);
    if (builder->rename_history)
        rename_history_keep(builder->rename_history, base, new, &details.grouping);
    /* Two releases alone may be cut to a like age, and their step must agree with their change. */
    for (size_t side = 0; builder->rename_history && builder->release_count == 2 && side < 2;
         side++)
        add_to_change_points(builder, side, &details.grouping, side);
    TRY(verdict_decide_grouped(&inputs, !builder->rename_history, &details));
    builder->ends =
        (struct comparison){details.comparison.model, .min_change = details.comparison.min_change};
    builder->ends.model.traffic = (struct traffic_shift){0};
    builder->has_matched_ages |= inputs.like_age_ns > 0;
    const char *warning = NULL;
    if (new == base + 1 && !builder->rename_history)
        TRY(leaks_describe_unseen(&inputs, &warning));
    if (warning)
        VECTOR_PUSH(builder->arena, builder->warnings, arena_text(builder->arena, warning));
    out->has_change = true;
    out->change = details.total;
    out->verdict = details.verdict;
    out->replaced = builder->releases[base].info.name;
    out->is_confident = details.doubt == DOUBT_NONE;
    out->deciding = verdict_deciding_change(&details);
    out->deciding.label = arena_text(builder->arena, out->deciding.label);
    out->traffic_ratio = inputs.calibration->traffic_ratio;
    out->cause = details.verdict == VERDICT_REGRESSED
                     ? arena_text(builder->arena, verdict_cause(&details))
                     : NULL;
    out->gauge = details.gauge
                     ? arena_copy(builder->arena, &details.gauge->estimate, sizeof *out->gauge)
                     : NULL;
    out->mover = details.mover_key == NO_INDEX || details.verdict == VERDICT_NO_CHANGE
                     ? NULL
                     : copy_row(builder->arena, verdict_row(&details, details.mover_key));
    return NULL;
}

static void forget_side_data(struct side *side)
{
    arena_release(side->arena);
    side->side_data[0] = side->side_data[1] = NULL;
}

/* The position of the release that one replaced; or of the one before it, if that is not listed. */
static size_t find_replaced(const struct history_builder *builder, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (text_equal(builder->releases[i].info.name, builder->releases[index].replaced))
            return i;
    return index - 1;
}

static struct error *find_drift(struct history_builder *builder,
                                const struct history_release *overall, struct history_service *out)
{
    size_t newest = builder->release_count - 1;
    acceptance_list acceptances;
    release_list listed = {0};
    TRY(store_list_acceptances(builder->releases[0].side.store, builder->arena, out->service,
                               &acceptances));
    for (size_t i = 0; i <= newest; i++)
        VECTOR_PUSH(builder->arena, &listed, builder->releases[i].info);
    size_t anchor = drift_find_anchor(&listed, newest, &acceptances);
    struct history_release since = *overall;
    if (anchor + 1 >= newest)
        return NULL;
    if (anchor)
        TRY(compare_releases(builder, anchor, newest, &since));
    struct drift drift = {listed.items[anchor].name, since.deciding, since.cause};
    out->drift = since.verdict == VERDICT_REGRESSED
                     ? arena_copy(builder->arena, &drift, sizeof drift)
                     : NULL;
    return NULL;
}

static struct error *digests_open(struct history_builder *builder)
{
    struct arena *arena = builder->arena;
    const struct release_side *releases = builder->releases;
    TRY(release_cache_list(&builder->cache, releases[0].side.store, releases[0].info.service));
    struct digest_keys keys = digest_keys_new(&builder->cache, &builder->options, builder->plan);
    builder->digest_keys = ARENA_ARRAY(arena, uint64_t, builder->release_count);
    for (size_t i = 1; i < builder->release_count; i++) {
        size_t base = find_replaced(builder, i);
        builder->digest_keys[i] =
            digest_key(&keys, &releases[base].side, &releases[i].side, base + 1 == i);
    }
    TRY(store_list_digests(builder->releases[0].side.store, arena,
                           builder->releases[0].info.service, &builder->digests));
    for (size_t i = 0; i < builder->digests.count; i++)
        *map_insert(arena, &builder->digest_positions, builder->digests.items[i].key, NULL) = i;
    return NULL;
}

static bool digest_find(const struct history_builder *builder, size_t index,
                        struct release_digest *out)
{
    if (!builder->digest_keys || index + 1 == builder->release_count)
        return false;
    const uint64_t *position = map_find(&builder->digest_positions, builder->digest_keys[index]);
    return position &&
           digest_unpack(builder->arena, builder->digests.items[*position].content, out);
}

/* False if the release must be read. */
static bool recall_release(struct history_builder *builder, size_t index,
                           struct history_release *out)
{
    struct release_digest digest;
    if (!index || !digest_find(builder, index, &digest) || digest.is_rate != builder->is_rate)
        return false;
    *out = digest.release;
    out->info = builder->releases[index].info;
    out->info.process_count = digest.release.info.process_count;
    out->info.snapshot_count = digest.release.info.snapshot_count;
    builder->has_sampled |= digest.has_sampled;
    builder->has_matched_ages |= digest.has_matched_ages;
    builder->had_values |= digest.had_values;
    builder->has_values |= digest.has_values;
    if (digest.warning)
        VECTOR_PUSH(builder->arena, builder->warnings, digest.warning);
    return true;
}

static struct error *read_release(struct history_builder *builder, size_t index,
                                  struct history_service *service, struct history_release *out)
{
    TRY(describe_release(builder, index, service, out));
    if (!index)
        return NULL;
    size_t replaced = find_replaced(builder, index);
    TRY(compare_releases(builder, replaced, index, out));
    if (replaced > 0)
        forget_side_data(&builder->releases[replaced].side);
    return NULL;
}

static struct error *digests_make(struct history_builder *builder, struct digest_job *job)
{
    struct history_service service = {0};
    for (size_t i = 1; i + 1 < builder->release_count; i++) {
        struct release_digest digest;
        forget_side_data(&builder->releases[i > 1 ? i - 2 : 0].side);
        if (digest_find(builder, i, &digest))
            continue;
        job->has_more = job->made.count && clock_monotonic_ns() > job->deadline_monotonic_ns;
        if (job->has_more)
            break;
        builder->has_sampled = builder->has_matched_ages = false;
        builder->had_values = builder->has_values = false;
        builder->warnings->count = 0;
        TRY(read_release(builder, i, &service, &digest.release));
        digest =
            (struct release_digest){digest.release,
                                    builder->warnings->count ? builder->warnings->items[0] : NULL,
                                    builder->is_rate,
                                    builder->has_sampled,
                                    builder->has_matched_ages,
                                    builder->had_values,
                                    builder->has_values};
        VECTOR_PUSH(builder->arena, &job->made,
                    (struct digest){builder->releases[i].info.name, builder->digest_keys[i],
                                    digest_pack(builder->arena, &digest)});
    }
    return NULL;
}

static struct error *trace_releases(struct history_builder *builder, struct history_service *out)
{
    size_t count = builder->release_count;
    *out = (struct history_service){.service = builder->releases[0].info.service};
    builder->sums = change_point_sums_new(builder->arena, count);
    for (size_t i = 0; i < count; i++) {
        struct history_release release;
        if (!recall_release(builder, i, &release))
            TRY(read_release(builder, i, out, &release));
        if (i > 1)
            forget_side_data(&builder->releases[i - 1].side);
        VECTOR_PUSH(builder->arena, &out->releases, release);
    }
    if (count > 2) {
        struct history_release overall;
        TRY(compare_releases(builder, 0, count - 1, &overall));
        TRY(find_drift(builder, &overall, out));
        forget_side_data(&builder->releases[count - 1].side);
        out->has_overall = true;
        out->overall = overall.change;
        out->overall_gauge = overall.gauge;
        out->overall_deciding = overall.deciding;
        out->overall_verdict = overall.verdict;
    }
    return NULL;
}

static struct error *follow_rows(struct history_builder *builder, struct followed followed,
                                 struct history_service *out)
{
    struct rename_history *rename_history = builder->rename_history =
        ARENA_NEW(builder->arena, struct rename_history);
    TRY_WRAP(rename_history_open(builder->arena, followed, builder->options.by,
                                 builder->release_count, rename_history),
             "--function");
    TRY(trace_releases(builder, out));
    if ((builder->options.pairs_renames && rename_history_pair_renames(rename_history)) ||
        rename_history->has_late_pattern)
        TRY(trace_releases(builder, out));
    if (builder->release_count > 1)
        change_points_find(&builder->sums, rename_history, &builder->ends,
                           (size_t)builder->options.top_count, out);
    if (followed.pattern && !builder->has_matched)
        ADD_MESSAGE(builder->arena, builder->warnings,
                    "no row of %s matches '%s'; for all that a function calls, use --focus",
                    out->service, followed.pattern);
    return regex_check(rename_history->pattern);
}

/* Takes the measure from the newest release that has it, and moves those that have it to the front.
 */
static struct error *keep_measurable(struct history_builder *builder, size_t count)
{
    struct release_side *releases = builder->releases;
    struct arena *arena = builder->arena;
    struct side all = side_of_store(arena, releases[0].side.store,
                                    arena_printf(arena, "the service %s", releases[0].info.service),
                                    (range_list){0});
    for (size_t i = 0; i < count; i++)
        for (size_t range = 0; range < releases[i].side.ranges.count; range++)
            VECTOR_PUSH(arena, &all.ranges, releases[i].side.ranges.items[range]);
    struct measure measure;
    TRY(metric_choose(arena, (struct side *const[]){&all}, 1, &builder->options, &measure));
    TRY(default_metric_check(arena, (struct side *const[]){&all}, 1, &builder->options, &measure,
                             builder->warnings));
    builder->options.unit = measure.unit;
    builder->options.kind = measure.kind;
    builder->options.metric = measure.metric;
    builder->side_data = ARENA_ARRAY(arena, struct arena, count);
    for (size_t i = 0; i < count; i++) {
        struct side *side = &releases[i].side;
        bool has_metric = false;
        for (const struct series_range *range = side->ranges.items;
             range < side->ranges.items + side->ranges.count; range++) {
            bool has = side_range_has(side, range, measure.kind, measure.metric);
            has_metric |= has;
            /* One unit for all: a release with a lone snapshot must not show a sum among rates. */
            builder->plan.wants_rate |= has && range->series->snapshot_count > 1;
        }
        if (!has_metric) {
            ADD_MESSAGE(arena, builder->warnings, "%s has no %s %s and is left out", side->selector,
                        measure.kind, measure.metric);
            continue;
        }
        side->arena = &builder->side_data[builder->release_count];
        releases[builder->release_count++] = releases[i];
    }
    return NULL;
}

static void add_messages(const struct history_builder *builder, const char *service,
                         struct history_result *result)
{
    struct arena *arena = builder->arena;
    if (builder->had_values && !builder->has_values)
        ADD_MESSAGE(arena, &result->warnings, "the filters leave nothing of %s", service);
    if (builder->has_sampled)
        ADD_MESSAGE(arena, &result->notes,
                    "Of the larger releases of %s, an even sample of the processes was read.",
                    service);
    if (builder->has_matched_ages)
        ADD_MESSAGE(
            arena, &result->notes,
            "Where one release of %s ran much longer than the next, the change is between "
            "processes of like age, so it differs from that of the totals (--match-ages off "
            "takes all).",
            service);
}

/* Each release's share of the budget; or 0 for the usual. Digests rest on it, so it changes only
 * when the number of releases has doubled. */
static size_t share_rows(size_t release_count)
{
    size_t share = ROW_BUDGET;
    for (size_t count = release_count; count > 1; count /= 2)
        share /= 2;
    return release_count < FEWEST_SHARING_RELEASES ? 0 : share;
}

struct error *history_trace(struct arena *arena, struct release_side *releases, size_t count,
                            struct history_source source, const struct diff_options *options,
                            struct followed followed, struct history_result *result)
{
    SCOPED(history_builder_release)
    struct history_builder builder = {
        .arena = arena,
        .options = *options,
        .releases = releases,
        .cache = {arena, source.all_series},
        .warnings = &result->warnings,
        .plan = {.default_by = BY_OWNER, .row_budget = share_rows(count)}};
    struct history_service service;
    if (followed.name)
        builder.plan.process_budget = MAX(ROW_PROCESS_BUDGET / count, LEAST_ROW_PROCESSES);
    TRY(keep_measurable(&builder, count));
    if (source.uses_digests && builder.release_count >= FEWEST_DIGESTED_RELEASES)
        TRY(digests_open(&builder));
    if (source.job)
        return digests_make(&builder, source.job);
    TRY(followed.pattern || followed.name ? follow_rows(&builder, followed, &service)
                                          : trace_releases(&builder, &service));
    VECTOR_PUSH(arena, &result->services, service);
    add_messages(&builder, service.service, result);
    return NULL;
}
