/* How ranges become gauge summaries and points. An engine only finds the packed pieces. */
#include "store/engine.h"
#include "store/gauge_packing.h"

/* Bounds the memory for pieces, while a cluster still gets few requests. */
enum { RANGES_PER_SEARCH = 128 };

/* Leaves out what another request counter than the process's counted. */
static struct error *piece_unpack(const struct gauge_search *search, size_t index,
                                  struct gauge_stats *out)
{
    const struct gauge_piece *piece = &search->pieces.items[index];
    const struct series *series = search->range->series;
    if (!gauge_stats_unpack(piece->packed, piece->window, out))
        return error_new(ERROR_IO, "the stored gauges of %s are damaged", series->instance);
    if (out->request_counter_tag != request_counter_tag(series->request_counter))
        out->of[GAUGE_REQUESTS] = (struct gauge_moments){0};
    return NULL;
}

static struct error *search_sum(const struct gauge_search *search, struct gauge_stats *out)
{
    *out = (struct gauge_stats){0};
    for (size_t i = 0; i < search->pieces.count; i++) {
        struct gauge_stats piece;
        TRY(piece_unpack(search, i, &piece));
        gauge_stats_add(out, &piece);
    }
    return NULL;
}

static int piece_compare(const void *left, const void *right)
{
    const struct window *a = &((const struct gauge_piece *)left)->window;
    const struct window *b = &((const struct gauge_piece *)right)->window;
    return COMPARE(a->since_unix_ns, b->since_unix_ns)
               ?: COMPARE(a->until_unix_ns, b->until_unix_ns);
}

static struct error *searches_run(struct store *store, struct arena *arena,
                                  struct gauge_search *searches, size_t count)
{
    TRY(store->engine->find_gauges(store, arena, searches, count));
    for (size_t i = 0; i < count; i++)
        VECTOR_SORT(&searches[i].pieces, piece_compare);
    return NULL;
}

/* Finds the fewest pieces of each range. */
static struct error *searches_begin(struct store *store, struct arena *arena,
                                    const struct series_range *ranges, size_t count,
                                    struct gauge_search **out)
{
    *out = ARENA_ARRAY(arena, struct gauge_search, count);
    for (size_t i = 0; i < count; i++)
        (*out)[i].range = &ranges[i];
    return searches_run(store, arena, *out, count);
}

static struct error *ranges_summarize(struct store *store, const struct series_range *ranges,
                                      size_t range_count, struct gauge_set *out)
{
    for (size_t done = 0; done < range_count; done += RANGES_PER_SEARCH) {
        SCOPED(arena_release) struct arena scratch = {0};
        size_t count = MIN(range_count - done, RANGES_PER_SEARCH);
        struct gauge_search *searches;
        TRY(searches_begin(store, &scratch, ranges + done, count, &searches));
        for (size_t i = 0; i < count; i++) {
            struct gauge_stats sum;
            TRY(search_sum(&searches[i], &sum));
            out[done + i] = gauge_stats_summarize(&sum);
        }
    }
    return NULL;
}

static int point_compare(const void *left, const void *right)
{
    return COMPARE(((const struct gauge_point *)left)->time_unix_ns,
                   ((const struct gauge_point *)right)->time_unix_ns);
}

/* A point for the pieces of each slice. */
static struct error *search_trace(const struct gauge_search *search, struct arena *arena,
                                  gauge_point_list *out)
{
    struct gauge_stats sum = {0};
    size_t slice = 0;
    for (size_t i = 0; i < search->pieces.count; i++) {
        struct gauge_stats piece;
        TRY(piece_unpack(search, i, &piece));
        size_t own_slice = slices_find(&search->slices, &piece.time_stats);
        if (i && own_slice > slice) {
            VECTOR_PUSH(arena, out, gauge_stats_mean(&sum));
            sum = (struct gauge_stats){0};
        }
        slice = MAX(slice, own_slice);
        gauge_stats_add(&sum, &piece);
    }
    if (search->pieces.count)
        VECTOR_PUSH(arena, out, gauge_stats_mean(&sum));
    VECTOR_SORT(out, point_compare);
    return NULL;
}

static struct error *search_plan(struct gauge_search *search, size_t max_point_count)
{
    struct gauge_stats sum;
    TRY(search_sum(search, &sum));
    size_t reading_count = (size_t)sum.time_stats.fresh_count;
    time_stats_clip(&sum.time_stats,
                    window_of(search->range->since_unix_ns, search->range->until_unix_ns));
    search->slices = reading_count <= max_point_count
                         ? SLICES_OF_EACH_TIME
                         : slices_at_most(max_point_count, &sum.time_stats);
    search->is_done = reading_count == search->pieces.count; /* nothing is left to divide */
    if (!search->is_done)
        search->pieces.count = 0;
    return NULL;
}

static struct error *ranges_trace(struct store *store, struct arena *arena,
                                  const struct series_range *ranges, size_t range_count,
                                  size_t max_point_count, gauge_point_list *out)
{
    for (size_t done = 0; done < range_count; done += RANGES_PER_SEARCH) {
        SCOPED(arena_release) struct arena scratch = {0};
        size_t count = MIN(range_count - done, RANGES_PER_SEARCH);
        struct gauge_search *searches;
        TRY(searches_begin(store, &scratch, ranges + done, count, &searches));
        for (size_t i = 0; i < count; i++)
            TRY(search_plan(&searches[i], MAX(max_point_count, 1)));
        TRY(searches_run(store, &scratch, searches, count));
        for (size_t i = 0; i < count; i++) {
            out[done + i] = (gauge_point_list){0};
            TRY(search_trace(&searches[i], arena, &out[done + i]));
        }
    }
    return NULL;
}

struct error *store_read_gauges(struct store *store, const struct series_range *ranges,
                                size_t range_count, struct gauge_set *out)
{
    TRY(store_begin_read(store, 0));
    return read_transaction_conclude(store, ranges_summarize(store, ranges, range_count, out));
}

struct error *store_read_gauge_points(struct store *store, struct arena *arena,
                                      const struct series_range *ranges, size_t range_count,
                                      size_t max_point_count, gauge_point_list *out)
{
    TRY(store_begin_read(store, 0));
    return read_transaction_conclude(
        store, ranges_trace(store, arena, ranges, range_count, max_point_count, out));
}
