#include "diff/stats/past_releases.h"

#include "base/hash.h"
#include "base/text.h"
#include "diff/rows/grouping.h"
#include "diff/stats/process_stats.h"

enum { MOST_RELEASES = 20, MOST_GAUGE_PROCESSES = 8 };
enum { MOST_PROFILE_RELEASES = 10, MOST_PROFILE_PROCESSES = 4, PROFILE_ROW_BUDGET = 1500000 };

static const double least_row_share = 0.01;

struct error *release_cache_list(struct release_cache *cache, struct store *store,
                                 const char *service)
{
    if (cache->read)
        return NULL;
    TRY(store_list_releases(store, cache->arena, service, &cache->releases));
    cache->read = ARENA_ARRAY(cache->arena, struct past_release *, cache->releases.count);
    return NULL;
}

struct error *release_cache_side(struct release_cache *cache, struct arena *arena,
                                 const struct side *like, const struct release_info *release,
                                 struct side *out)
{
    series_list listed = cache->series ? *cache->series : like->service_series;
    if (!listed.count || !text_equal(listed.items[0].service, release->service))
        TRY(store_list_series(like->store, arena,
                              &(struct store_filter){release->service, release->name}, &listed));
    range_list ranges = ranges_of(arena, &listed, release->name, 0);
    size_t kept = 0;
    for (size_t i = 0; i < ranges.count; i++)
        if (!like->selector_parts || selector_matches(like->selector_parts, ranges.items[i].series))
            ranges.items[kept++] = ranges.items[i];
    ranges.count = kept;
    *out = side_of_store(arena, like->store, release->name, ranges);
    out->has_whole_lives = true;
    out->max_age_ns = like->max_age_ns;
    out->selector_parts = like->selector_parts;
    return NULL;
}

static struct error *read_release(struct release_cache *cache, const struct side *base,
                                  const struct side_query *query, size_t index)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side side;
    side_gauges gauges;
    TRY(release_cache_side(cache, cache->arena, base, &cache->releases.items[index], &side));
    TRY(side_read_gauges(&scratch, &side, query, MOST_GAUGE_PROCESSES, &gauges));
    struct past_release *release = cache->read[index] =
        ARENA_NEW(cache->arena, struct past_release);
    *release = (struct past_release){side.selector, query->max_age_ns, side.ranges,
                                     side_gauges_request_counter(&gauges)};
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        release->quantities[quantity] = side_quantity_of(cache->arena, &gauges, quantity);
    return NULL;
}

index_vector past_releases_choose(struct arena *arena, const release_list *releases,
                                  const char *newer, int64_t until_unix_ns)
{
    index_vector chosen = {0};
    for (uint32_t i = (uint32_t)releases->count; i-- > 0 && chosen.count < MOST_RELEASES;)
        if (releases->items[i].first_unix_ns <= until_unix_ns &&
            !text_equal(releases->items[i].name, newer))
            VECTOR_PUSH(arena, &chosen, i);
    return chosen;
}

struct error *past_releases_find(struct release_cache *cache, const struct inputs *inputs,
                                 const struct side_query *query, past_release_list *out)
{
    *out = (past_release_list){0};
    const struct side_summary *base = &inputs->sides[0].summary, *new = &inputs->sides[1].summary;
    if (!base->service || !text_equal(base->service, new->service) ||
        !inputs->sides[0].side->store || text_equal(base->release, new->release))
        return NULL;
    TRY(release_cache_list(cache, inputs->sides[0].side->store, base->service));
    index_vector chosen = past_releases_choose(inputs->arena, &cache->releases, new->release,
                                               MAX(base->first_unix_ns, new->first_unix_ns));
    /* The baseline alone teaches nothing. */
    for (size_t i = chosen.count; chosen.count > 1 && i-- > 0;) {
        uint32_t index = chosen.items[i];
        if (!cache->read[index] || cache->read[index]->max_age_ns != query->max_age_ns)
            TRY(read_release(cache, inputs->sides[0].side, query, index));
        if (cache->read[index]->ranges.count)
            VECTOR_PUSH(inputs->arena, out, cache->read[index]);
    }
    return NULL;
}

static void summarize_rows(struct arena *arena, const struct inputs *inputs,
                           struct past_profile *profile)
{
    struct grouping grouping;
    grouping_build(inputs, BY_OWNER, DETAIL_FUNCTIONS, &grouping);
    struct site_groups map = grouping_map(&grouping, 0);
    process_list processes = processes_aggregate(inputs->arena, inputs, 0, &map);
    const struct moments *rows = processes_moments(inputs->arena, &processes, map.key_count);
    profile->total = (struct release_value){rows[KEY_JUDGED], processes.count};
    for (uint32_t key = FIRST_ROW_KEY; key < map.key_count; key++) {
        if (key == map.unjudged_key || rows[key].mean <= least_row_share * rows[KEY_JUDGED].mean)
            continue;
        uint64_t name_hash = hash_text(grouping.keys.items[key].name, 0);
        *map_insert(arena, &profile->row_positions, name_hash, NULL) = profile->rows.count;
        VECTOR_PUSH(arena, &profile->rows,
                    (struct past_row){name_hash, {rows[key], processes.count}});
    }
}

static struct error *read_profile(struct arena *arena, const struct inputs *like,
                                  const struct past_release *release, struct past_profile *profile)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side side = side_of_store(&scratch, like->sides[0].side->store, release->name,
                                     (range_list){0}),
                *sides = &side;
    side.max_age_ns = release->max_age_ns;
    for (size_t i = 0; i < release->ranges.count; i++)
        if (side_range_has(&side, &release->ranges.items[i], profile->kind, profile->metric))
            VECTOR_PUSH(&scratch, &side.ranges, release->ranges.items[i]);
    ranges_keep_evenly(&side.ranges, MOST_PROFILE_PROCESSES);
    struct diff_options options = *like->options;
    options.kind = profile->kind;
    options.metric = profile->metric;
    struct inputs inputs;
    struct error *error =
        inputs_open(&scratch, &sides, 1, &options,
                    (struct inputs_plan){BY_OWNER, .wants_rate = like->is_rate}, &inputs);
    if (!error && inputs.is_rate == like->is_rate)
        summarize_rows(arena, &inputs, profile);
    if (error && error->kind != ERROR_NOT_FOUND)
        return error;
    error_free(error);
    return NULL;
}

struct error *past_release_profile(struct release_cache *cache, const struct inputs *inputs,
                                   struct past_release *release, const struct past_profile **out)
{
    for (size_t i = 0; i < release->profiles.count; i++) {
        *out = release->profiles.items[i];
        if (text_equal((*out)->kind, inputs->measure.kind) &&
            text_equal((*out)->metric, inputs->measure.metric))
            return NULL;
    }
    struct past_profile *profile = ARENA_NEW(cache->arena, struct past_profile);
    profile->kind = arena_text(cache->arena, inputs->measure.kind);
    profile->metric = arena_text(cache->arena, inputs->measure.metric);
    TRY(read_profile(cache->arena, inputs, release, profile));
    VECTOR_PUSH(cache->arena, &release->profiles, profile);
    *out = profile;
    return NULL;
}

size_t past_profiles_affordable(const struct inputs *inputs)
{
    const struct dataset *dataset = &inputs->sides[0].side_data->dataset;
    /* A site costs about as much as ten values, for its stack. */
    size_t cost = 1 + 10 * dataset->stack_table.sites.count;
    for (size_t i = 0; i < MIN(dataset->series_count, MOST_PROFILE_PROCESSES); i++)
        for (size_t at = 0; at < dataset->series_data[i].observation_count; at++)
            cost += dataset->series_data[i].observations[at].row_count;
    return MIN(MOST_PROFILE_RELEASES, PROFILE_ROW_BUDGET / cost);
}
