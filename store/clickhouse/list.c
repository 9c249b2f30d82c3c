/* What is stored: services, releases, series and snapshots. A series' own row has its counts,
 * unless a window cuts it or several sources saw it. */
#include "base/text.h"
#include "store/clickhouse/cover.h"
#include "store/content_hash.h"
#include "store/list_helpers.h"

/* A series, with its times and counts within a window. */
struct match {
    const struct merged_series *merged;
    struct series series;
};
typedef VECTOR(struct match) match_vector;

static struct error *matches_find_snapshot(struct clickhouse_store *cluster, struct arena *arena,
                                           const struct store_filter *filter, match_vector *out)
{
    const struct merged_series *merged;
    struct block block;
    TRY(block_locate(cluster, filter->snapshot, &merged, &block));
    if (!merged || !merged_series_matches(merged, filter) ||
        !window_holds(window_of(filter->since_unix_ns, filter->until_unix_ns), block.start_unix_ns))
        return NULL;
    struct match match = {merged, merged->series};
    series_set_time_stats(&match.series, &block.time_stats);
    VECTOR_PUSH(arena, out, match);
    return NULL;
}

static struct error *matches_find(struct clickhouse_store *cluster, struct arena *arena,
                                  const struct store_filter *filter, match_vector *out)
{
    if (filter->snapshot)
        return matches_find_snapshot(cluster, arena, filter, out);
    SCOPED(arena_release) struct arena scratch = {0};
    merged_series_vector merged_list = {0};
    TRY(series_index_select(cluster, &scratch, filter, &merged_list));
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    struct block_cover *covers = ARENA_ARRAY(&scratch, struct block_cover, merged_list.count);
    for (size_t i = 0; i < merged_list.count; i++) {
        const struct merged_series *merged = merged_list.items[i];
        struct window own = merged_series_clip(cluster, merged, window);
        if (merged->source_count > 1 || own.since_unix_ns > merged->series.first_unix_ns ||
            own.until_unix_ns < merged->series.last_unix_ns)
            covers[i] = (struct block_cover){merged, window};
    }
    TRY(block_covers_find(cluster, &scratch, covers, merged_list.count, false));
    for (size_t i = 0; i < merged_list.count; i++) {
        struct match match = {merged_list.items[i], merged_list.items[i]->series};
        if (covers[i].merged)
            series_set_time_stats(&match.series, &covers[i].time_stats);
        if (match.series.snapshot_count)
            VECTOR_PUSH(arena, out, match);
    }
    return NULL;
}

static int match_compare_release(const void *left, const void *right)
{
    const struct series *a = &((const struct match *)left)->series;
    const struct series *b = &((const struct match *)right)->series;
    return strcmp(a->service, b->service) ?: strcmp(a->release, b->release)
           ?: COMPARE(a->process, b->process);
}

static int release_compare(const void *left, const void *right)
{
    const struct release_info *a = left, *b = right;
    return strcmp(a->service, b->service) ?: COMPARE(a->first_unix_ns, b->first_unix_ns)
           ?: strcmp(a->name, b->name);
}

struct error *clickhouse_store_list_releases(struct store *store, struct arena *arena,
                                             const char *service, release_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(arena_release) struct arena scratch = {0};
    match_vector matches = {0};
    TRY(matches_find(cluster, &scratch, &(struct store_filter){service}, &matches));
    VECTOR_SORT(&matches, match_compare_release);
    for (size_t i = 0; i < matches.count; i++) {
        const struct series *series = &matches.items[i].series;
        const struct series *before = i ? &matches.items[i - 1].series : NULL;
        enum release_source source = matches.items[i].merged->release_source;
        if (!before || !text_equal(before->service, series->service) ||
            !text_equal(before->release, series->release))
            VECTOR_PUSH(arena, out,
                        (struct release_info){arena_text(arena, series->service),
                                              arena_text(arena, series->release), source,
                                              INT64_MAX});
        struct release_info *release = &out->items[out->count - 1];
        release->source = MIN(release->source, source);
        release->first_unix_ns = MIN(release->first_unix_ns, series->first_unix_ns);
        release->last_unix_ns = MAX(release->last_unix_ns, series->last_unix_ns);
        release->process_count += !before || before->process != series->process;
        release->snapshot_count += series->snapshot_count;
    }
    VECTOR_SORT(out, release_compare);
    return NULL;
}

struct error *clickhouse_store_list_services(struct store *store, struct arena *arena,
                                             service_list *out)
{
    release_list releases = {0};
    TRY(clickhouse_store_list_releases(store, arena, NULL, &releases));
    for (size_t i = 0; i < releases.count; i++) {
        const struct release_info *release = &releases.items[i];
        if (!i || !text_equal(release[-1].service, release->service))
            VECTOR_PUSH(arena, out,
                        (struct service_info){release->service, release->first_unix_ns});
        struct service_info *service = &out->items[out->count - 1];
        service->last_unix_ns = MAX(service->last_unix_ns, release->last_unix_ns);
        service->release_count++;
        service->process_count += release->process_count;
        service->snapshot_count += release->snapshot_count;
    }
    return NULL;
}

/* Makes the series outlive the read transaction, but for its sample types. */
static void series_detach(struct arena *arena, struct series *series)
{
    series->service = arena_text(arena, series->service);
    series->release = arena_text(arena, series->release);
    series->instance = arena_text(arena, series->instance);
    series->binary = arena_text(arena, series->binary);
    series->request_counter = arena_text(arena, series->request_counter);
    struct label *labels = ARENA_ARRAY(arena, struct label, series->labels.count);
    for (size_t i = 0; i < series->labels.count; i++)
        labels[i] = (struct label){arena_text(arena, series->labels.items[i].key),
                                   arena_text(arena, series->labels.items[i].text), .unit = ""};
    series->labels.items = labels;
}

struct error *clickhouse_store_list_series(struct store *store, struct arena *arena,
                                           const struct store_filter *filter, series_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(arena_release) struct arena scratch = {0};
    match_vector matches = {0};
    TRY(matches_find(cluster, &scratch, filter, &matches));
    struct map first_with_sample_types = {0};
    for (size_t i = 0; i < matches.count; i++) {
        struct series series = matches.items[i].series;
        series_detach(arena, &series);
        bool is_new;
        uint64_t *first = map_insert(&scratch, &first_with_sample_types,
                                     content_sample_types_hash(series.sample_types), &is_new);
        if (is_new)
            *first = i;
        series.sample_types = is_new ? sample_types_copy(arena, series.sample_types)
                                     : out->items[*first].sample_types;
        VECTOR_PUSH(arena, out, series);
    }
    series_sort(out);
    return NULL;
}

struct listing {
    struct clickhouse_store *cluster;
    const struct snapshot_query *query;
    merged_series_vector merged_list;
    struct arena *arena;
    snapshot_list *out;
};

static void listing_add(const struct listing *listing, const struct merged_series *merged,
                        const block_vector *blocks)
{
    const struct snapshot_query *query = listing->query;
    const struct sample_types *sample_types = merged->series.sample_types;
    const struct metric *metric =
        &sample_types->metrics[sample_types_preferred_metric(sample_types)];
    struct arena *arena = listing->arena;
    struct snapshot_info snapshot = {
        .process = merged->series.process,
        .service = arena_text(arena, merged->series.service),
        .release = arena_text(arena, merged->series.release),
        .instance = arena_text(arena, merged->series.instance),
        .kind = arena_text(arena, sample_types->kind),
        .metric = arena_text(arena, metric->name),
        .unit = arena_text(arena, metric->unit),
    };
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *block = &blocks->items[i];
        if ((query->filter.snapshot && block->id != (uint64_t)query->filter.snapshot) ||
            (query->step_ns && i + 1 < blocks->count &&
             block[1].start_unix_ns / query->step_ns == block->start_unix_ns / query->step_ns))
            continue;
        snapshot.id = (int64_t)block->id;
        snapshot.time_unix_ns = block->start_unix_ns;
        snapshot.total = block->total;
        snapshot.is_stale = block->time_stats.stale_count;
        snapshot.is_pinned = block->is_pinned;
        VECTOR_PUSH(arena, listing->out, snapshot);
        /* The newest is often asked for next. */
        struct snapshot_place *place = &listing->cluster->place;
        if (block->start_unix_ns >= place->time_unix_ns)
            *place = (struct snapshot_place){snapshot.id, block->stream, block->start_unix_ns,
                                             merged->series.service};
    }
}

static struct error *listing_add_window(const struct listing *listing, struct window window)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const merged_series_vector *merged_list = &listing->merged_list;
    struct block_query query = {BLOCK_SNAPSHOT, .only_pinned = listing->query->only_pinned};
    query.step_ns = listing->query->filter.snapshot ? 0 : listing->query->step_ns;
    for (size_t i = 0; i < merged_list->count; i++)
        VECTOR_PUSH(&scratch, &query.stream_ranges,
                    (struct stream_range){
                        merged_list->items[i]->stream,
                        merged_series_clip(listing->cluster, merged_list->items[i], window)});
    block_vector fetched;
    TRY(blocks_fetch(listing->cluster, &scratch, &query, &fetched));
    for (size_t i = 0; i < merged_list->count; i++) {
        const struct merged_series *merged = merged_list->items[i];
        block_vector own = blocks_of(&scratch, &fetched, merged,
                                     merged_series_clip(listing->cluster, merged, window));
        if (own.count)
            listing_add(listing, merged, &own);
    }
    return NULL;
}

struct error *clickhouse_store_list_snapshots(struct store *store, struct arena *arena,
                                              const struct snapshot_query *query,
                                              snapshot_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(arena_release) struct arena scratch = {0};
    struct listing listing = {cluster, query, .arena = arena, .out = out};
    struct store_filter filter = query->filter;
    if (filter.snapshot) {
        match_vector only = {0};
        TRY(matches_find_snapshot(cluster, &scratch, &filter, &only));
        if (!only.count)
            return NULL;
        filter.since_unix_ns = filter.until_unix_ns = only.items[0].series.first_unix_ns;
        VECTOR_PUSH(&scratch, &listing.merged_list, only.items[0].merged);
    } else {
        TRY(series_index_select(cluster, &scratch, &filter, &listing.merged_list));
    }
    struct window left = {INT64_MAX, 0};
    for (size_t i = 0; i < listing.merged_list.count; i++) {
        struct window own =
            merged_series_clip(cluster, listing.merged_list.items[i],
                               window_of(filter.since_unix_ns, filter.until_unix_ns));
        left = (struct window){MIN(left.since_unix_ns, own.since_unix_ns),
                               MAX(left.until_unix_ns, own.until_unix_ns)};
    }
    /* The newest few are found by going back in ever longer stretches. */
    size_t wanted_count = query->newest_count ?: SIZE_MAX;
    int64_t reach_ns = query->newest_count ? FIRST_REACH_NS : INT64_MAX;
    for (; !window_is_empty(left) && out->count < wanted_count; reach_ns = reach_widen(reach_ns)) {
        int64_t since_ns = time_floor(MAX(left.until_unix_ns - reach_ns, 0), query->step_ns ?: 1);
        struct window stretch = {MAX(since_ns, left.since_unix_ns), left.until_unix_ns};
        TRY(listing_add_window(&listing, stretch));
        left.until_unix_ns = stretch.since_unix_ns - 1;
    }
    snapshots_keep_newest(out, query->newest_count);
    return NULL;
}
